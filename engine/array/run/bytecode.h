/* A plan as a program for an interpreter. The one for a dtype T holds every value as a T, so it
 * also takes the dtypes that a T holds exactly: bool, the parts of a complex T, and floats of 16
 * bits. */
#ifndef ARRAY_RUN_BYTECODE_H
#define ARRAY_RUN_BYTECODE_H

#include "array/run/plan.h"
#include "runtime/kernel.h"

/* These mirror kernels/array/bytecode.cl. */
enum { AXES = 3, PORTS = 8, INSTRUCTIONS = 72, CONSTANT_BYTES = 256 };
enum {
  DO_LOAD,
  DO_STORE,
  DO_CONSTANT,
  DO_MOVE,
  DO_TO_BOOL,
  DO_TO_REAL,
  DO_TO_FLOAT16,
  DO_TO_BFLOAT16,
  DO_FIRST_OP
};
enum { VARIANTS = 3 }; /* an operation on T, on bools, or on the parts of T */
_Static_assert(DO_FIRST_OP + VARIANTS * CLUNE_OP_END <= 256, "an opcode is one byte");

clune_dtype bytecode_variant(clune_dtype dtype, int variant);
bool bytecode_holds(clune_dtype dtype, clune_dtype other);
/* 0 if the interpreter for `dtype` lacks the operation. */
int bytecode_operation(clune_dtype dtype, clune_op op, clune_dtype operands);
/* The opcode that rounds to a float of 16 bits. */
int bytecode_rounding(clune_dtype narrow);
bool bytecode_fits(const Plan *plan, clune_dtype dtype);

/* Defines T, and all that kernels/array/bytecode.cl does. */
void bytecode_write_source(clune_dtype dtype, Text *text);
/* A group takes `share` elements. */
clune_status bytecode_launch(const Plan *plan, clune_dtype dtype, Kernel *kernel, int64_t share);

#endif
