/* Your own elementwise operations, reductions and scans, from snippets of OpenCL C. They run in the
 * same templates as the built-in ones, and take views and pending arrays in the same way.
 *
 *   clune_operation_desc desc = {.kind = CLUNE_OPERATION_REDUCE, .inputs = "float x, float y",
 *                                .map = "(x - y) * (x - y)", .combine = "a + b", .neutral = "0"};
 *   clune_operation_new(context, &desc, &distance);
 *   clune_operand inputs[] = {clune_array_operand(p), clune_array_operand(q)};
 *   clune_operation_reduce(distance, inputs, 2, NULL, &result);
 */
#ifndef CLUNE_OPERATION_H
#define CLUNE_OPERATION_H

#include "kernel.h"
#include "reduce.h"
#include "scan.h"

#define CLUNE_MAX_OPERATION_INPUTS 15
#define CLUNE_MAX_OPERATION_OUTPUTS 8

typedef struct clune_operation clune_operation;

typedef enum clune_operation_kind {
  CLUNE_OPERATION_MAP,
  CLUNE_OPERATION_REDUCE,
  CLUNE_OPERATION_SCAN
} clune_operation_kind;

/* Every snippet sees the pointer inputs and `n`, the number of elements. All but `combine` and
 * `neutral` also see the value inputs and `i`, the row-major position. Both numbers are long.
 * Nothing here is used after the call. */
typedef struct clune_operation_desc {
  clune_operation_kind kind;
  const char *name; /* for messages and profiles */
  const char *preamble;
  const clune_define *defines;
  size_t define_count;

  /* Such as "float x, const int *table". A value takes a number or an array, which is broadcast and
   * converted. A pointer takes a whole array of its dtype, and may write to it unless const. */
  const char *inputs;

  /* A map: values such as "float r, int k", and the statements that set them. */
  const char *outputs, *body;

  /* A reduction or a scan. A vector type adds a last axis to the result. */
  const char *type; /* by default the first input's */
  const char *map;  /* an element's value; by default the first input */
  /* Of `a` and `b`. It is associative, and for a reduction also commutative. */
  const char *combine;
  const char *neutral;

  /* A scan. Both may be NULL. */
  const char *segment; /* true where the scan starts afresh */
  /* Statements that write through pointers, in place of a result. They see `item` and `previous`:
   * the scan with and without the element. */
  const char *store;
  uint64_t reserved[8];
} clune_operation_desc;

/* Checks the declarations. The snippets are compiled by the first call, whose CLUNE_BUILD message
 * quotes the faulty one. */
CLUNE_API clune_status clune_operation_new(clune_context *context, const clune_operation_desc *desc,
                                           clune_operation **operation);

/* NULL is allowed. */
CLUNE_API void clune_operation_release(clune_operation *operation);

typedef struct clune_operation_variable {
  const char *name;
  clune_dtype dtype; /* CLUNE_AUTO for a pointer to a struct */
  bool pointer, writable;
} clune_operation_variable;

typedef struct clune_operation_info {
  clune_operation_kind kind;
  const char *name;
  const clune_operation_variable *inputs;
  size_t input_count;
  size_t result_count; /* a map's outputs; 0 for a scan with `store`; otherwise 1 */
  int components;      /* of a vector `type`, or 0 */
  uint64_t reserved[4];
} clune_operation_info;

/* It lasts as long as the operation. */
CLUNE_API const clune_operation_info *clune_operation_describe(const clune_operation *operation);

/* The shape that a call runs over: the one that the value inputs broadcast to, or if none of those
 * is an array, the first pointer's. */
CLUNE_API clune_status clune_operation_shape(clune_operation *operation,
                                             const clune_operand *inputs, size_t count,
                                             clune_shape *shape);

/* The calls queue their work and do not wait. */

/* `results` has room for one array an output. */
CLUNE_API clune_status clune_operation_map(clune_operation *operation, const clune_operand *inputs,
                                           size_t count, clune_array **results);

/* `desc`, which may be NULL, gives only `axes` and `keepdims`. */
CLUNE_API clune_status clune_operation_reduce(clune_operation *operation,
                                              const clune_operand *inputs, size_t count,
                                              const clune_reduce_desc *desc, clune_array **result);

/* `desc`, which may be NULL, gives only `axis`, `exclusive` and `out`; with `store` only the first.
 * `result` is as for clune_scan; with `store` it is not used. */
CLUNE_API clune_status clune_operation_scan(clune_operation *operation, const clune_operand *inputs,
                                            size_t count, const clune_scan_desc *desc,
                                            clune_array **result);

#define CLUNE_MAX_FUNCTION_INPUTS 16

/* An OpenCL C function of scalars that gives one, and touches no memory. Its source may share a
 * kernel with any other's, so all the names and macros that it defines must be its own. */
typedef struct clune_function_desc {
  const char *name, *source;
  const clune_dtype *inputs; /* what each operand is converted to */
  size_t input_count;
  clune_dtype result;
  bool loops; /* tells the scheduler not to work out a value twice */
  uint64_t reserved[4];
} clune_function_desc;

/* Applies it to operands that broadcast. Like clune_apply, it fuses with the expressions round it,
 * so a mistake in the source shows when the result is computed. The context keeps each distinct
 * source until it closes. */
CLUNE_API clune_status clune_apply_function(clune_context *context, const clune_function_desc *desc,
                                            const clune_operand *operands, clune_array **result);

#endif
