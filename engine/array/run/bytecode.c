#include "array/run/bytecode.h"

#include "array/graph/operations.h"
#include "array/run/interpreter.h"
#include "runtime/launch.h"

extern const char embedded_array_border_cl[], embedded_array_bytecode_cl[];

/* As in the kernel. All arguments fit in 1 KiB. */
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

clune_dtype bytecode_variant(clune_dtype dtype, int variant) {
  return variant == 0 ? dtype : variant == 1 ? CLUNE_BOOL : dtype_real(dtype);
}

bool bytecode_holds(clune_dtype dtype, clune_dtype other) {
  return dtype_computed(other) == dtype || other == CLUNE_BOOL || other == dtype_real(dtype);
}

int bytecode_rounding(clune_dtype narrow) {
  return narrow == CLUNE_FLOAT16 ? DO_TO_FLOAT16 : DO_TO_BFLOAT16;
}

/* Of the operations on a complex dtype's
 * parts it has only the one that joins them: the rest would double its compile time. */
int bytecode_operation(clune_dtype dtype, clune_op op, clune_dtype operands) {
  if (!operation_spelling(op, operands) || !bytecode_holds(dtype, operation_result(op, operands)))
    return 0;
  for (int variant = 0; variant < VARIANTS; variant++)
    if (operands == bytecode_variant(dtype, variant) && (variant < 2 || op == CLUNE_COMPLEX))
      return DO_FIRST_OP + VARIANTS * (int)op + variant;
  return 0;
}

bool bytecode_fits(const Plan *plan, clune_dtype dtype) {
  int outputs = plan->used.ports - plan->parts[0].first_output;
  return plan->used.ports <= PORTS && plan->used.steps + outputs <= INSTRUCTIONS &&
         (size_t)plan->used.constants * dtype_size(dtype) <= CONSTANT_BYTES;
}

static Instruction encode_step(const Plan *plan, const Step *step, clune_dtype dtype) {
  if (!step_is_operation(step))
    return (Instruction){step->kind == STEP_SCALAR ? DO_CONSTANT : DO_LOAD,
                         .c = (cl_uchar)step->source};
  int code = DO_MOVE;
  if (step->kind == STEP_OP)
    code = bytecode_operation(dtype, step->op, step_operand_dtype(plan, step));
  else if (step->dtype == CLUNE_BOOL)
    code = DO_TO_BOOL;
  else if (dtype_is_narrow(step->dtype) && bytecode_holds(dtype, step->dtype))
    code = bytecode_rounding(step->dtype);
  else if (step->dtype != dtype && step->dtype == dtype_real(dtype))
    code = DO_TO_REAL;
  return (Instruction){(cl_uchar)code, (cl_uchar)step->operands[0], (cl_uchar)step->operands[1],
                       (cl_uchar)step->operands[2]};
}

static void encode_port(const Plan *plan, const Port *port, ProgramPort *encoded) {
  const PortBorder *border = port_border(plan, port);
  encoded->offset = (cl_int)port->offset;
  encoded->dtype = port_is_index(port) ? CLUNE_AUTO : port->dtype;
  if (port_outside(plan, port) != NONE) encoded->outside = (cl_uchar)border->outside;
  int ndim = plan->parts[0].shape.ndim;
  for (int axis = 0, own = AXES - ndim; axis < ndim; axis++, own++) {
    encoded->strides[own] = (cl_int)port->strides[axis];
    if (!border || !(border->axes >> axis & 1)) continue;
    encoded->mode = (cl_uchar)border->kind;
    encoded->shift[own] = (cl_int)border->shift[axis];
    encoded->extent[own] = (cl_int)border->extent[axis];
  }
}

static void encode(const Plan *plan, clune_dtype dtype, Bytecode *code) {
  const Part *part = plan->parts;
  code->size = (cl_int)part->size;
  for (int own = 0, axis = part->shape.ndim - AXES; own < AXES; own++, axis++)
    code->lengths[own] = axis < 0 ? 1 : (cl_int)part->shape.dims[axis];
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

void bytecode_write_source(clune_dtype dtype, Text *text) {
  text_format(text, "typedef %s T;\ntypedef %s Part;\n#define COMPLEX %d\n",
              dtype_kernel_type(dtype, 1).text, dtype_table[dtype].part, dtype_is_complex(dtype));
  text_format(text, "typedef int FusedOffset;\n#define WIDTH 1\n%s%s", embedded_array_border_cl,
              embedded_array_bytecode_cl);
}

clune_status bytecode_launch(const Plan *plan, clune_dtype dtype, Kernel *kernel, int64_t share) {
  Bytecode code = {0};
  encode(plan, dtype, &code);
  Argument arguments[PORTS + 1] = {ARGUMENT(code)};
  for (int k = 0; k < PORTS; k++) {
    bool has_memory = k < plan->used.ports && !port_is_index(&plan->ports[k]);
    const Port *port = &plan->ports[has_memory ? k : plan->parts[0].first_output];
    arguments[k + 1] = MEMORY_ARGUMENT(plan->memories[port->memory].handle);
  }
  int64_t groups = divide_up(plan->parts[0].size, share);
  return launch_groups(plan->context, kernel, arguments, COUNT_OF(arguments), (size_t)groups);
}
