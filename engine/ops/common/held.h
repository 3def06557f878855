/* Temporary arrays that are released together, so that a chain of array calls can use TRY. */
#ifndef OPS_COMMON_HELD_H
#define OPS_COMMON_HELD_H

#include "array/node.h"

/* Starts as {context}. No chain holds more than there is room for. */
typedef struct Held {
  clune_context *context;
  int count;
  clune_array *arrays[40];
} Held;

/* The place for a call's result. */
static inline clune_array **held_next(Held *held) {
  return &held->arrays[held->count++];
}

static inline clune_array *held_last(const Held *held) {
  return held->arrays[held->count - 1];
}

static inline clune_operand integer_operand(int64_t value) {
  return clune_scalar_operand(clune_integer(value));
}

/* Hands one of the arrays over to the caller, unless `result` is NULL. */
void held_give(Held *held, const clune_array *array, clune_array **result);

/* Releases the rest, and returns `status`. */
clune_status held_release(Held *held, clune_status status);

/* A new array, and its memory for a kernel to fill. */
clune_status held_new(Held *held, clune_shape shape, clune_dtype dtype, clune_array **made,
                      cl_mem *memory);

/* Each of these replaces `*array` by a result that is held. */
clune_status held_reshape(Held *held, clune_array **array, clune_shape shape);
clune_status held_swap_with_last(Held *held, clune_array **array, int axis);
clune_status held_flatten(Held *held, clune_array **array);
clune_status held_cast(Held *held, clune_array **array, clune_dtype dtype);
/* Floats of 16 bits become what they are computed as. */
static inline clune_status held_widen(Held *held, clune_array **array) {
  return held_cast(held, array, dtype_computed((*array)->dtype));
}
clune_status held_slice(Held *held, clune_array **array, int64_t start, int64_t count);
/* `*array` is the first operand. */
clune_status held_unary(Held *held, clune_array **array, clune_op op);
clune_status held_binary(Held *held, clune_array **array, clune_op op, clune_operand other);
clune_status held_where(Held *held, clune_array **array, clune_operand yes, clune_operand no);
/* Adds one element before or after a 1-D array. */
clune_status held_extend(Held *held, clune_array **array, bool before, clune_scalar value);
/* Along `axis`, by indices that are known to be in range. */
clune_status held_take(Held *held, clune_array **array, clune_array *indices, int axis);

#endif
