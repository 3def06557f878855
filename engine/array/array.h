/* Array handles, and the ways in which operations get at their values. */
#ifndef ARRAY_ARRAY_H
#define ARRAY_ARRAY_H

#include "array/storage.h"
#include "clune/array.h"
#include "clune/views.h"

struct clune_array {
  clune_context *context;
  Storage *storage;
  clune_dtype dtype;
  bool read_only;   /* a broadcast view, or a view of one */
  int argument;     /* of that capture, which it is a view of; or -1 */
  uint64_t capture; /* the one that it was made in, or stands in for an argument of */
  Layout layout;
};

/* While a tape records: notes an array from outside, whose values each replay must look at. */
clune_status capture_use(const clune_array *array);

/* Public calls start with these. NULL is CLUNE_INVALID. */
static inline clune_status array_check(const clune_array *array) {
  if (!array) return CLUNE_INVALID;
  TRY(context_check(array->context));
  return array->context->tape ? capture_use(array) : CLUNE_OK;
}

clune_status array_check_in(clune_context *context, const clune_array *array);
/* array_check, and that a row-major position is inside, or that host memory is the array's size. */
clune_status array_check_position(const clune_array *array, int64_t position);
clune_status array_check_bytes(const clune_array *array, const void *elements, size_t bytes);

/* A new dense array with no values yet, and its memory, which a kernel may write without the
 * barrier until the array is first used. Checks the shape and resolves the dtype. */
clune_status array_new(clune_context *context, const clune_shape *shape, clune_dtype dtype,
                       clune_array **result, Region *region);

/* Dense arrays over a buffer or a node. Each takes over the reference, also on failure. The node
 * must be newly made: no other array may have it. */
clune_status array_from_buffer(Buffer *buffer, const clune_shape *shape, clune_array **result);
clune_status array_from_node(Node *node, clune_array **result);

/* Another view of the same storage. */
clune_status array_view(clune_array *array, const Layout *layout, clune_array **result);

/* Whether the view is its whole storage, in order. */
bool array_is_whole(const clune_array *array);

/* Computes and uploads the values if need be. The region is for reading, until the next write. */
clune_status array_region(clune_array *array, Region *region);

/* The same as a dense region at offset 0. `holder` is a view, or a copy if that takes one: release
 * it once the work is queued. */
clune_status array_dense_region(clune_array *array, clune_array **holder, Region *region);

/* The start of the storage if the host knows its values, else NULL. Index it by the layout. */
const void *array_host_values(clune_array *array);

/* A new dense array that lives on the host until a kernel needs it, for the caller to fill. Only
 * for sizes that size_suits_host allows. */
clune_status array_new_on_host(clune_context *context, const clune_shape *shape, clune_dtype dtype,
                               clune_array **result, void **values);

/* The usual end of a call that makes an array: hands it over, or releases it after a failure. */
clune_status array_deliver(clune_status status, clune_array *made, clune_array **result);

#endif
