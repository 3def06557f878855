#include "ops/common/arguments.h"

clune_status origin_check(clune_context *context, int origin) {
  if (origin == 0 || origin == 1) return CLUNE_OK;
  return INVALID(context, "the origin must be 0 or 1, got %d", origin);
}

clune_status mask_check(const clune_array *array, const clune_array *mask) {
  clune_context *context = array->context;
  TRY(array_check_in(context, mask));
  if (mask->dtype != CLUNE_BOOL)
    return INVALID(context, "a mask must be a bool array, not %s", dtype_name(mask->dtype));
  clune_shape leading = array->layout.shape;
  if (leading.ndim > mask->layout.shape.ndim) leading.ndim = mask->layout.shape.ndim;
  if (shape_equal(&leading, &mask->layout.shape)) return CLUNE_OK;
  return INVALID(context, "a mask of shape %s does not match the leading axes of shape %s",
                 shape_text(&mask->layout.shape).text, shape_text(&array->layout.shape).text);
}

Bounds bounds_of_values(const clune_array *array) {
  Bounds bounds = array->storage->bounds;
  if (!bounds.known && array->storage->pending) return node_bounds(array->storage->pending);
  return (Bounds){bounds.known, bounds.low, bounds.high};
}
