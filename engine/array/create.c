/* New arrays from values and from other arrays. */
#include "array/node.h"
#include "array/schedule/schedule.h"
#include "runtime/tape.h"

#include <stdlib.h>

clune_status clune_empty(clune_context *context, const clune_shape *shape, clune_dtype dtype,
                         clune_array **result) {
  TRY(context_check(context));
  schedule_relieve(context);
  return array_new(context, shape, dtype, result, NULL);
}

clune_status clune_full(clune_context *context, const clune_shape *shape, clune_scalar value,
                        clune_dtype dtype, clune_array **result) {
  clune_operand operand = clune_scalar_operand(value);
  if (dtype == CLUNE_AUTO) TRY(clune_result_type(context, &operand, 1, &dtype));
  clune_array *array = NULL;
  TRY(clune_empty(context, shape, dtype, &array));
  Buffer *buffer = array->storage->buffer;
  clune_status status = buffer_suits_host(buffer) ? buffer_start_on_host(buffer) : CLUNE_OK;
  if (!status) status = clune_assign(array, operand);
  return array_deliver(status, array, result);
}

clune_status clune_from_host(clune_context *context, const clune_shape *shape, clune_dtype dtype,
                             const void *elements, clune_array **result) {
  clune_array *array = NULL;
  TRY(clune_empty(context, shape, dtype, &array));
  size_t bytes = (size_t)shape_size(shape) * dtype_size(array->dtype);
  array->storage->buffer->is_literal = true;
  return array_deliver(clune_write(array, elements, bytes), array, result);
}

static clune_status broadcast_copy(clune_array *array, clune_dtype dtype, const clune_shape *shape,
                                   clune_array **result) {
  Node *source = NULL, *copy = NULL;
  TRY(node_of_array(array, &source));
  clune_status status = node_copy(source, dtype, shape, &copy);
  node_release(source);
  TRY(status);
  TRY(array_from_node(copy, result));
  Bounds bounds = array->storage->bounds;
  bounds.distinct &= !array->read_only && shape_size(shape) == clune_array_size(array);
  if (bounds.known && dtype_is_integer(dtype) && !scalar_side(clune_integer(bounds.low), dtype) &&
      !scalar_side(clune_integer(bounds.high), dtype))
    (*result)->storage->bounds = bounds;
  return CLUNE_OK;
}

clune_status clune_astype(clune_array *array, clune_dtype dtype, clune_array **result) {
  TRY(array_check(array));
  TRY(context_resolve_dtype(array->context, &dtype));
  const void *known = dtype == array->dtype ? array_host_values(array) : NULL;
  if (!known || !size_suits_host(array->context, clune_array_size(array)))
    return broadcast_copy(array, dtype, &array->layout.shape, result);
  void *values = NULL;
  TRY(array_new_on_host(array->context, &array->layout.shape, dtype, result, &values));
  Layout dense = layout_dense(&array->layout.shape);
  layout_copy(values, &dense, known, &array->layout, dtype_size(dtype));
  return CLUNE_OK;
}

clune_status clune_copy(clune_array *array, clune_array **result) {
  return clune_astype(array, clune_array_dtype(array), result);
}

clune_status clune_copy_to(clune_array *array, clune_context *target, clune_array **result) {
  TRY(context_check(target));
  if (!array) return INVALID(target, "the array is missing");
  if (array->context == target) return clune_copy(array, result);
  TRY(tape_refuse_wait(target, "a copy from another context", NULL));
  size_t bytes = (size_t)clune_array_size(array) * dtype_size(array->dtype);
  void *elements = malloc(bytes + 1);
  if (!elements) return NO_MEMORY(target);
  clune_status status = clune_read(array, elements, bytes);
  if (status)
    error_write(&target->error, "%s", clune_error(array->context));
  else
    status = clune_from_host(target, &array->layout.shape, array->dtype, elements, result);
  free(elements);
  return status;
}

static clune_status spread_line(clune_array *line, const clune_shape *as, const clune_shape *grid,
                                clune_array **result) {
  clune_array *shaped = NULL;
  TRY(clune_reshape(line, as, &shaped));
  clune_status status = broadcast_copy(shaped, shaped->dtype, grid, result);
  clune_array_release(shaped);
  return status;
}

clune_status clune_meshgrid(clune_array *x, clune_array *y, clune_array **x_grid,
                            clune_array **y_grid) {
  TRY(array_check(x));
  TRY(array_check_in(x->context, y));
  clune_shape grid = {2, {clune_array_size(y), clune_array_size(x)}};
  TRY(shape_check(&grid, &x->context->error));
  clune_array *rows = NULL;
  TRY(spread_line(x, &(clune_shape){1, {grid.dims[1]}}, &grid, &rows));
  return array_deliver(spread_line(y, &(clune_shape){2, {grid.dims[0], 1}}, &grid, y_grid), rows,
                       x_grid);
}
