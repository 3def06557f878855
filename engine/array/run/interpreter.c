/* The interpreter for a dtype T holds every value as a T, so it also takes the dtypes that a T
 * holds exactly: bool, the parts of a complex T, and floats of 16 bits. Loads and stores convert
 * any dtype. */
#include "array/run/interpreter.h"

#include "array/run/spelling.h"
#include "runtime/launch.h"

#include <stdio.h>

extern const char embedded_array_border_cl[];
extern const char embedded_array_interpreter_cl[];

enum { GPU_GROUP = 64, CPU_SHARE = 1024 };

/* These and the structs mirror kernels/array/interpreter.cl. All arguments fit in 1 KiB. */
enum { AXES = 3, PORTS = 8, INSTRUCTIONS = 72, CONSTANT_BYTES = 256 };
enum { DO_LOAD, DO_STORE, DO_CONSTANT, DO_MOVE, DO_TO_BOOL, DO_TO_REAL, DO_FIRST_OP };
enum { VARIANTS = 3 }; /* an operation on T, on bools, or on the parts of T */
_Static_assert(DO_FIRST_OP + VARIANTS * CLUNE_OP_END <= 256, "an opcode is one byte");

typedef struct ProgramPort {
  cl_int offset, strides[AXES], shift[AXES], extent[AXES];
  cl_uchar dtype, mode, outside, unused;
} ProgramPort;

typedef struct Instruction {
  cl_uchar code, a, b, c;
} Instruction;

typedef struct Bytecode {
  _Alignas(8) unsigned char constants[CONSTANT_BYTES];
  cl_int size, count, lengths[AXES], unused;
  ProgramPort ports[PORTS];
  Instruction instructions[INSTRUCTIONS];
} Bytecode;

const Extent interpreter_limits = {.parts = 1,
                                   .steps = INSTRUCTIONS - PORTS,
                                   .ports = PORTS,
                                   .memories = PORTS,
                                   .constants = CONSTANT_BYTES / sizeof(double),
                                   .borders = PORTS};

static clune_dtype variant_dtype(clune_dtype dtype, int variant) {
  return variant == 0 ? dtype : variant == 1 ? CLUNE_BOOL : dtype_real(dtype);
}

static bool holds(clune_dtype dtype, clune_dtype other) {
  return dtype_computed(other) == dtype || other == CLUNE_BOOL || other == dtype_real(dtype);
}

/* No operation takes floats of 16 bits, so the two opcodes that round to them are free ones: those
 * of operations on the parts of a T, where T is real. */
static int rounding_opcode(clune_dtype narrow) {
  return DO_FIRST_OP + VARIANTS * (int)(narrow - CLUNE_FLOAT16) + 2;
}

/* 0 if the interpreter for `dtype` lacks the operation. Of the operations on a complex dtype's
 * parts it has only the one that joins them: the rest would double its compile time. */
static int opcode(clune_dtype dtype, clune_op op, clune_dtype operands) {
  if (!operation_spelling(op, operands) || !holds(dtype, operation_result(op, operands))) return 0;
  for (int variant = 0; variant < VARIANTS; variant++)
    if (operands == variant_dtype(dtype, variant) && (variant < 2 || op == CLUNE_COMPLEX))
      return DO_FIRST_OP + VARIANTS * (int)op + variant;
  return 0;
}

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

static int outside_of(const Plan *plan, const Port *port) {
  return port->border == NONE ? NONE : plan->borders[port->border].outside;
}

static bool can_run(const Plan *plan, int index, clune_dtype dtype) {
  const Step *step = &plan->steps[index];
  switch (step->kind) {
  case STEP_OP: return opcode(dtype, step->op, step_operand_dtype(plan, step));
  case STEP_CAST:
    if (step->dtype == dtype) return true;
    return holds(dtype, step_operand_dtype(plan, step)) &&
           (holds(dtype, step->dtype) || is_only_stored(plan, index));
  case STEP_SCALAR: return holds(dtype, step->dtype);
  case STEP_LOAD:
    return holds(dtype, step->dtype) || outside_of(plan, &plan->ports[step->source]) == NONE;
  default: return false;
  }
}

static bool is_result(const Plan *plan, int step) {
  for (int k = plan->parts[0].first_output; k < plan->used.ports; k++)
    if (plan->ports[k].step == step) return true;
  return false;
}

static bool fits(const Plan *plan, clune_dtype dtype) {
  int outputs = plan->used.ports - plan->parts[0].first_output;
  return plan->used.ports <= PORTS && plan->used.steps + outputs <= INSTRUCTIONS &&
         (size_t)plan->used.constants * dtype_size(dtype) <= CONSTANT_BYTES;
}

Interpretation interpreter_examine(const Plan *plan) {
  static const Interpretation never = {CLUNE_AUTO, NONE};
  if (plan->wide || plan->parts[0].shape.ndim > AXES) return never;
  Interpretation choice = {choose_dtype(plan), NONE};
  for (int k = plan->used.steps - 1; k >= 0; k--) {
    const Step *step = &plan->steps[k];
    bool runs = can_run(plan, k, choice.dtype);
    if (is_result(plan, k) &&
        (!runs || (!step_is_operation(step) && !holds(choice.dtype, step->dtype))))
      return never;
    if (!runs && choice.first == NONE) choice.first = k;
  }
  choice.fits = fits(plan, choice.dtype);
  return choice;
}

static Instruction encode_step(const Plan *plan, const Step *step, clune_dtype dtype) {
  if (!step_is_operation(step))
    return (Instruction){step->kind == STEP_SCALAR ? DO_CONSTANT : DO_LOAD,
                         .c = (cl_uchar)step->source};
  int code = DO_MOVE;
  if (step->kind == STEP_OP)
    code = opcode(dtype, step->op, step_operand_dtype(plan, step));
  else if (step->dtype == CLUNE_BOOL)
    code = DO_TO_BOOL;
  else if (dtype_is_narrow(step->dtype) && holds(dtype, step->dtype))
    code = rounding_opcode(step->dtype);
  else if (step->dtype != dtype && step->dtype == dtype_real(dtype))
    code = DO_TO_REAL;
  return (Instruction){(cl_uchar)code, (cl_uchar)step->operands[0], (cl_uchar)step->operands[1],
                       (cl_uchar)step->operands[2]};
}

static void encode_port(const Plan *plan, const Port *port, ProgramPort *encoded) {
  const PortBorder *border = port_border(plan, port);
  encoded->offset = (cl_int)port->offset;
  encoded->dtype = port_is_index(port) ? CLUNE_AUTO : port->dtype;
  if (outside_of(plan, port) != NONE) encoded->outside = (cl_uchar)border->outside;
  for (int axis = 0; axis < plan->parts[0].shape.ndim; axis++) {
    encoded->strides[axis] = (cl_int)port->strides[axis];
    if (!border || !(border->axes >> axis & 1)) continue;
    encoded->mode = (cl_uchar)border->kind;
    encoded->shift[axis] = (cl_int)border->shift[axis];
    encoded->extent[axis] = (cl_int)border->extent[axis];
  }
}

static void encode(const Plan *plan, clune_dtype dtype, Bytecode *code) {
  const Part *part = plan->parts;
  code->size = (cl_int)part->size;
  for (int axis = 0; axis < AXES; axis++)
    code->lengths[axis] = axis < part->shape.ndim ? (cl_int)part->shape.dims[axis] : 1;
  for (int k = 0; k < plan->used.constants; k++)
    clune_scalar_store(clune_scalar_load(plan->constants[k].dtype, &plan->constants[k].value),
                       dtype, code->constants + (size_t)k * dtype_size(dtype), NULL);
  for (int k = 0; k < plan->used.ports; k++) encode_port(plan, &plan->ports[k], &code->ports[k]);
  for (int k = 0; k < plan->used.steps; k++)
    code->instructions[code->count++] = encode_step(plan, &plan->steps[k], dtype);
  for (int k = part->first_output; k < plan->used.ports; k++)
    code->instructions[code->count++] =
        (Instruction){DO_STORE, (cl_uchar)plan->ports[k].step, .c = (cl_uchar)k};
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
  text_format(text, " \\\n  case %d: { %s r = fused_%s_%s(", opcode(dtype, op, operands),
              dtype_kernel_type(result, 1).text, operation->name, dtype_name(operands));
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
      clune_dtype operands = variant_dtype(dtype, variant);
      if (opcode(dtype, op, operands) != DO_FIRST_OP + VARIANTS * (int)op + variant) continue;
      spell_function(&speller, op, operands, 1);
      write_operation_case(&cases, dtype, op, operands);
    }
  spell_narrow_functions(&speller, 1);
  for (clune_dtype other = CLUNE_BOOL; other < CLUNE_DTYPE_END; other++)
    if (dtype_is_narrow(other) && holds(dtype, other))
      text_format(&cases, " \\\n  case %d: return %s(%s(a));", rounding_opcode(other),
                  dtype_table[other].coding.load, dtype_table[other].coding.store);
  text_format(text, "#define OPERATION_CASES%s\n", text_string(&cases));
  text->failed |= cases.failed;
  text_free(&cases);
  text_format(text, "typedef %s T;\ntypedef %s Part;\n#define COMPLEX %d\n",
              dtype_kernel_type(dtype, 1).text, dtype_table[dtype].part, dtype_is_complex(dtype));
  write_conversion(text, "through_bool", dtype, CLUNE_BOOL, dtype);
  write_conversion(text, "through_real", dtype, dtype_real(dtype), dtype);
  write_conversion(text, "from_index", CLUNE_INT32, CLUNE_INT64, dtype);
  write_transfers(text, dialect, false);
  write_transfers(text, dialect, true);
  text_add(text, "typedef int FusedOffset;\n#define WIDTH 1\n");
  text_add(text, embedded_array_border_cl);
}

clune_status interpreter_run(const Plan *plan, clune_dtype dtype) {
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
  Bytecode code = {0};
  encode(plan, dtype, &code);
  Argument arguments[PORTS + 1] = {ARGUMENT(code)};
  for (int k = 0; k < PORTS; k++) {
    bool has_memory = k < plan->used.ports && !port_is_index(&plan->ports[k]);
    const Port *port = &plan->ports[has_memory ? k : plan->parts[0].first_output];
    arguments[k + 1] = MEMORY_ARGUMENT(plan->memories[port->memory].handle);
  }
  int64_t groups = divide_up(plan->parts[0].size, gpu ? (int64_t)kernel->group : CPU_SHARE);
  return launch_groups(context, kernel, arguments, COUNT_OF(arguments), (size_t)groups);
}
