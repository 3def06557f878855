#include "array/run/strips.h"

#include "array/run/bytecode.h"
#include "array/run/interpreter.h"
#include "array/run/spelling.h"

extern const char embedded_array_strips_cl[];

enum { LANES = 8, STRIP_BYTES = 512, SHARE = 1 << 15 };
/* In the units of strips_work. */
enum { LANE_BY_LANE = 16, ROW_START = 32, LAUNCH = 1 << 17 };

static const bool known[CLUNE_OP_END] = {
    [CLUNE_ADD] = true,     [CLUNE_SUBTRACT] = true, [CLUNE_MULTIPLY] = true,
    [CLUNE_DIVIDE] = true,  [CLUNE_NEGATIVE] = true, [CLUNE_ABS] = true,
    [CLUNE_MINIMUM] = true, [CLUNE_MAXIMUM] = true,  [CLUNE_CLIP] = true,
    [CLUNE_WHERE] = true,   [CLUNE_LT] = true,       [CLUNE_LE] = true,
    [CLUNE_GT] = true,      [CLUNE_GE] = true,       [CLUNE_EQ] = true,
    [CLUNE_NE] = true};

static bool is_known(const Plan *plan, const Step *step, clune_dtype dtype) {
  if (step->kind == STEP_OP) return known[step->op] && step_operand_dtype(plan, step) == dtype;
  return step->dtype == dtype;
}

bool strips_can_run(const Plan *plan, clune_dtype dtype) {
  if (plan->context->traits.gpu_shaped || dtype_kind(dtype) != CLUNE_KIND_FLOAT) return false;
  for (const Port *port = plan->ports; port < plan->ports + plan->used.ports; port++)
    if (port->dtype != dtype) return false;
  for (const Step *step = plan->steps; step < plan->steps + plan->used.steps; step++)
    if (!is_known(plan, step, dtype)) return false;
  return true;
}

int64_t strips_work(const Plan *plan) {
  const Part *part = plan->parts;
  int last = part->shape.ndim - 1;
  int64_t each = plan->used.steps, rows = last > 0 ? part->size / part->shape.dims[last] : 1;
  for (const Port *port = plan->ports; port < plan->ports + plan->used.ports; port++) {
    const PortBorder *border = port_border(plan, port);
    if (port->access == ACCESS_STRIDED || (border && border->axes >> last)) each += LANE_BY_LANE;
  }
  return part->size * each + rows * plan->used.steps * ROW_START +
         LAUNCH * divide_up(plan->used.steps, interpreter_limits.steps);
}

static void write_case(Text *text, clune_dtype dtype, clune_op op) {
  const Operation *operation = &operation_table[op];
  Text call = {0};
  text_format(&call, "fused_%s_%s(", operation->name, dtype_name(dtype));
  spell_cast(&call, "a", dtype, operation->rule & SELECTS ? CLUNE_BOOL : dtype, LANES);
  for (int k = 1; k < operation->arity; k++) text_format(&call, ", %c", 'a' + k);
  text_add(&call, ")");
  text_format(text, " \\\n  STRIP_CASE(%d, ", bytecode_operation(dtype, op, dtype));
  spell_cast(text, text_string(&call), operation_result(op, dtype), dtype, LANES);
  text_add(text, ")");
  text->failed |= call.failed;
  text_free(&call);
}

typedef struct Dialect {
  clune_dtype dtype;
  const Traits *traits;
} Dialect;

static void write_strips(Text *text, const void *data) {
  const Dialect *dialect = data;
  clune_dtype dtype = dialect->dtype;
  Speller speller = {text, dialect->traits};
  for (clune_op op = 0; op < CLUNE_OP_END; op++)
    if (known[op]) spell_function(&speller, op, dtype, LANES);
  text_format(text, "typedef %s V;\n#define LANES %d\n#define STRIP %zu\n#define STRIP_CASES",
              dtype_kernel_type(dtype, LANES).text, LANES, STRIP_BYTES / dtype_size(dtype));
  for (clune_op op = 0; op < CLUNE_OP_END; op++)
    if (known[op]) write_case(text, dtype, op);
  text_add(text, "\n");
  bytecode_write_source(dtype, text);
}

clune_status strips_run(const Plan *plan, clune_dtype dtype) {
  KernelRecipe recipe = {.name = "interpret_strips",
                         .label = "elementwise",
                         .source = embedded_array_strips_cl,
                         .key = &dtype,
                         .key_size = sizeof dtype,
                         .group = 1,
                         .write = write_strips,
                         .data = &(Dialect){dtype, &plan->context->traits}};
  Kernel *kernel = NULL;
  TRY(kernel_get(plan->context, &recipe, &kernel));
  return bytecode_launch(plan, dtype, kernel, SHARE);
}
