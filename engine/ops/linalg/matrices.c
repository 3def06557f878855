#include "ops/linalg/matrices.h"

clune_status matrix_batch_of(clune_array *array, bool square, Matrices *matrices) {
  TRY(array_check(array));
  const clune_shape *shape = &array->layout.shape;
  if (shape->ndim < 2 || (square && shape->dims[shape->ndim - 1] != shape->dims[shape->ndim - 2]))
    return INVALID(array->context, "needs %smatrices, got shape %s", square ? "square " : "",
                   shape_text(shape).text);
  if (!dtype_is_inexact(array->dtype))
    return INVALID(array->context, "needs floats or complex numbers, got %s",
                   dtype_name(array->dtype));
  if (dtype_is_narrow(array->dtype))
    return INVALID(array->context, "%s is too coarse for factors; convert it with astype",
                   dtype_name(array->dtype));
  *matrices = (Matrices){*shape, 0, shape->dims[shape->ndim - 2], shape->dims[shape->ndim - 1]};
  matrices->batch.ndim -= 2;
  matrices->count = shape_size(&matrices->batch);
  if (matrices->rows <= INT32_MAX && matrices->columns <= INT32_MAX &&
      matrices->rows * matrices->columns <= INT32_MAX)
    return CLUNE_OK;
  return INVALID(array->context, "a matrix may have 2^31 - 1 elements, got shape %s",
                 shape_text(shape).text);
}

clune_shape matrices_shape(const Matrices *matrices, int64_t rows, int64_t columns) {
  clune_shape shape = matrices->batch;
  if (rows >= 0) shape.dims[shape.ndim++] = rows;
  if (columns >= 0) shape.dims[shape.ndim++] = columns;
  return shape;
}
