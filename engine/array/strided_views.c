/* Views whose strides are sums or repeats of their array's. */
#include "array/array.h"

#include <inttypes.h>

/* What is left of `length` after `skipped` elements, which may be negative. */
static int64_t left_after(int64_t length, int64_t skipped) {
  return skipped <= 0 ? length : skipped < length ? length - skipped : 0;
}

clune_status clune_diagonal(clune_array *array, int64_t offset, int row_axis, int column_axis,
                            clune_array **result) {
  TRY(array_check(array));
  const Layout *from = &array->layout;
  clune_axes axes;
  TRY(axes_resolve(&(clune_axes){2, {row_axis, column_axis}}, from->shape.ndim, &axes,
                   &array->context->error));
  row_axis = axes.axes[0];
  column_axis = axes.axes[1];
  Layout layout = {.offset = from->offset};
  for (int axis = 0; axis < from->shape.ndim; axis++) {
    if (axis == row_axis || axis == column_axis) continue;
    layout.strides[layout.shape.ndim] = from->strides[axis];
    layout.shape.dims[layout.shape.ndim++] = from->shape.dims[axis];
  }
  int64_t below = offset < -CLUNE_MAX_ELEMENTS ? CLUNE_MAX_ELEMENTS : -offset;
  int64_t rows = left_after(from->shape.dims[row_axis], below);
  int64_t columns = left_after(from->shape.dims[column_axis], offset);
  if (rows && columns)
    layout.offset +=
        offset > 0 ? offset * from->strides[column_axis] : below * from->strides[row_axis];
  layout.strides[layout.shape.ndim] = from->strides[row_axis] + from->strides[column_axis];
  layout.shape.dims[layout.shape.ndim++] = rows < columns ? rows : columns;
  return array_view(array, &layout, result);
}

clune_status clune_windows(clune_array *array, int axis, int64_t size, int64_t step,
                           clune_array **result) {
  TRY(array_check(array));
  clune_context *context = array->context;
  Layout layout = array->layout;
  TRY(axis_resolve(axis, layout.shape.ndim, &axis, &context->error));
  int64_t length = layout.shape.dims[axis];
  if (size < 1 || size > length)
    return INVALID(context, "a window of %" PRId64 " does not fit an axis of size %" PRId64, size,
                   length);
  if (step < 1) return INVALID(context, "the step must be at least 1, got %" PRId64, step);
  if (layout.shape.ndim == CLUNE_MAX_AXES)
    return INVALID(context, "an array has at most %d axes", CLUNE_MAX_AXES);
  layout.strides[layout.shape.ndim] = layout.strides[axis];
  layout.shape.dims[layout.shape.ndim++] = size;
  layout.shape.dims[axis] = (length - size) / step + 1;
  if (layout.shape.dims[axis] > 1) layout.strides[axis] *= step;
  TRY(shape_check(&layout.shape, &context->error));
  TRY(array_view(array, &layout, result));
  (*result)->read_only = true;
  return CLUNE_OK;
}
