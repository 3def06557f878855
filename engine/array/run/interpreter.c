#include "array/run/interpreter.h"

#include "array/run/bytecode.h"
#include "array/run/spelling.h"
#include "array/run/strips.h"
#include "runtime/transfer.h"

#include <stdio.h>

extern const char embedded_array_interpreter_cl[];

enum { GPU_GROUP = 64, CPU_SHARE = 1024 };

/* The dtype of the last real arithmetic; failing that, of a conversion, and by preference the
 * default float, whose interpreter is the likeliest to be built already. */
static clune_dtype choose_dtype(const Plan *plan) {
  clune_dtype usual = plan->context->settings.default_float, found = CLUNE_BOOL;
  for (int k = plan->used.steps - 1; k >= 0; k--) {
    const Step *step = &plan->steps[k];
    if (step->kind == STEP_OP && step->op == CLUNE_COMPLEX) return step->dtype;
    if (step->kind == STEP_OP && step_operand_dtype(plan, step) != CLUNE_BOOL)
      return step_operand_dtype(plan, step);
    if (found != usual && step->dtype != CLUNE_BOOL) found = dtype_computed(step->dtype);
  }
  return found == CLUNE_BOOL ? usual : found;
}

static bool is_only_stored(const Plan *plan, int step) {
  for (int later = step + 1; later < plan->used.steps; later++)
    for (int k = 0; k < plan->steps[later].operand_count; k++)
      if (plan->steps[later].operands[k] == step) return false;
  return true;
}

static bool can_run(const Plan *plan, int index, clune_dtype dtype) {
  const Step *step = &plan->steps[index];
  switch (step->kind) {
  case STEP_OP: return bytecode_operation(dtype, step->op, step_operand_dtype(plan, step));
  case STEP_CAST:
    if (step->dtype == dtype) return true;
    return bytecode_holds(dtype, step_operand_dtype(plan, step)) &&
           (bytecode_holds(dtype, step->dtype) || is_only_stored(plan, index));
  case STEP_SCALAR: return bytecode_holds(dtype, step->dtype);
  case STEP_LOAD:
    return bytecode_holds(dtype, step->dtype) ||
           port_outside(plan, &plan->ports[step->source]) == NONE;
  default: return false;
  }
}

static bool is_result(const Plan *plan, int step) {
  for (int k = plan->parts[0].first_output; k < plan->used.ports; k++)
    if (plan->ports[k].step == step) return true;
  return false;
}

Interpretation interpreter_examine(const Plan *plan) {
  static const Interpretation never = {CLUNE_AUTO, NONE};
  if (plan->wide || plan->parts[0].shape.ndim > AXES) return never;
  Interpretation choice = {choose_dtype(plan), NONE};
  for (int k = plan->used.steps - 1; k >= 0; k--) {
    const Step *step = &plan->steps[k];
    bool runs = can_run(plan, k, choice.dtype);
    if (is_result(plan, k) &&
        (!runs || (!step_is_operation(step) && !bytecode_holds(choice.dtype, step->dtype))))
      return never;
    if (!runs && choice.first == NONE) choice.first = k;
  }
  choice.fits = bytecode_fits(plan, choice.dtype);
  return choice;
}

typedef struct Dialect {
  clune_dtype dtype;
  const clune_context *context;
} Dialect;

static void write_transfers(Text *text, const Dialect *dialect, bool store) {
  text_add(text, store ? "#define STORE_CASES" : "#define LOAD_CASES");
  for (clune_dtype other = CLUNE_BOOL; other < CLUNE_DTYPE_END; other++) {
    if (dtype_needs_float64(other) && !dialect->context->info.float64) continue;
    char element[64];
    snprintf(element, sizeof element, "((global %s *)memory)[place]",
             dtype_kernel_type(other, 1).text);
    text_format(text, " \\\n  case %d: %s = ", other, store ? element : "result");
    if (store)
      spell_cast(text, "value", dialect->dtype, other, 1);
    else
      spell_cast(text, element, other, dialect->dtype, 1);
    text_add(text, "; break;");
  }
  text_add(text, "\n");
}

static void write_operation_case(Text *text, clune_dtype dtype, clune_op op, clune_dtype operands) {
  const Operation *operation = &operation_table[op];
  clune_dtype result = operation_result(op, operands);
  text_format(text, " \\\n  case %d: { %s r = fused_%s_%s(",
              bytecode_operation(dtype, op, operands), dtype_kernel_type(result, 1).text,
              operation->name, dtype_name(operands));
  for (int k = 0; k < operation->arity; k++) {
    const char name[] = {(char)('a' + k), '\0'};
    if (k) text_add(text, ", ");
    spell_cast(text, name, dtype, k == 0 && operation->rule & SELECTS ? CLUNE_BOOL : operands, 1);
  }
  text_add(text, "); return ");
  spell_cast(text, "r", result, dtype, 1);
  text_add(text, "; }");
}

static void write_conversion(Text *text, const char *name, clune_dtype from, clune_dtype through,
                             clune_dtype to) {
  text_format(text, "static T %s(%s a) {\n  %s b = ", name, dtype_kernel_type(from, 1).text,
              dtype_kernel_type(through, 1).text);
  spell_cast(text, "a", from, through, 1);
  text_add(text, ";\n  return ");
  spell_cast(text, "b", through, to, 1);
  text_add(text, ";\n}\n");
}

static void write_interpreter(Text *text, const void *data) {
  const Dialect *dialect = data;
  clune_dtype dtype = dialect->dtype;
  Speller speller = {text, &dialect->context->traits};
  Text cases = {0};
  for (clune_op op = 0; op < CLUNE_OP_END; op++)
    for (int variant = 0; variant < VARIANTS; variant++) {
      clune_dtype operands = bytecode_variant(dtype, variant);
      if (bytecode_operation(dtype, op, operands) != DO_FIRST_OP + VARIANTS * (int)op + variant)
        continue;
      spell_function(&speller, op, operands, 1);
      write_operation_case(&cases, dtype, op, operands);
    }
  spell_narrow_functions(&speller, 1);
  for (clune_dtype other = CLUNE_BOOL; other < CLUNE_DTYPE_END; other++)
    if (dtype_is_narrow(other) && bytecode_holds(dtype, other))
      text_format(&cases, " \\\n  case %d: return %s(%s(a));", bytecode_rounding(other),
                  dtype_table[other].coding.load, dtype_table[other].coding.store);
  text_format(text, "#define OPERATION_CASES%s\n", text_string(&cases));
  text->failed |= cases.failed;
  text_free(&cases);
  bytecode_write_source(dtype, text);
  write_conversion(text, "through_bool", dtype, CLUNE_BOOL, dtype);
  write_conversion(text, "through_real", dtype, dtype_real(dtype), dtype);
  write_conversion(text, "from_index", CLUNE_INT32, CLUNE_INT64, dtype);
  write_transfers(text, dialect, false);
  write_transfers(text, dialect, true);
}

bool plan_is_dense_copy(const Plan *plan) {
  return plan->used.steps == 1 && plan->used.ports == 2 && plan->steps[0].kind == STEP_LOAD &&
         !port_is_index(plan->ports) && plan->ports[0].access == ACCESS_DENSE &&
         plan->ports[1].access == ACCESS_DENSE;
}

static clune_status copy_by_driver(const Plan *plan) {
  const Port *from = &plan->ports[0], *to = &plan->ports[1];
  size_t size = dtype_size(from->dtype);
  return transfer_copy(plan->context, plan->memories[from->memory].handle,
                       (size_t)from->offset * size, plan->memories[to->memory].handle,
                       (size_t)to->offset * size, (size_t)plan->parts[0].size * size);
}

clune_status interpreter_run(const Plan *plan, Interpretation choice) {
  clune_dtype dtype = choice.dtype;
  if (choice.runner == BY_DRIVER) return copy_by_driver(plan);
  if (choice.runner == BY_STRIPS) return strips_run(plan, dtype);
  clune_context *context = plan->context;
  bool gpu = context->traits.gpu_shaped;
  KernelRecipe recipe = {.name = "interpret",
                         .source = embedded_array_interpreter_cl,
                         .key = &dtype,
                         .key_size = sizeof dtype,
                         .group = gpu ? GPU_GROUP : 1,
                         .write = write_interpreter,
                         .data = &(Dialect){dtype, context}};
  Kernel *kernel = NULL;
  TRY(kernel_get(context, &recipe, &kernel));
  return bytecode_launch(plan, dtype, kernel, gpu ? (int64_t)kernel->group : CPU_SHARE);
}
