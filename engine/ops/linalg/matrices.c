#include "ops/linalg/matrices.h"

extern const char embedded_linalg_numbers_cl[];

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

clune_status held_transpose(Held *held, clune_array **array) {
  return held_swap_with_last(held, array, (*array)->layout.shape.ndim - 2);
}

void matrices_write_numbers(Text *text, clune_dtype dtype) {
  text_format(text, "#define COMPLEX %d\ntypedef %s T;\ntypedef %s Real;\n%s",
              dtype_is_complex(dtype), dtype_kernel_type(dtype, 1).text, dtype_table[dtype].part,
              embedded_linalg_numbers_cl);
}

clune_status right_sides_of(clune_array *right, const clune_array *squares, const Matrices *left,
                            Matrices *matrices) {
  clune_context *context = squares->context;
  TRY(array_check_in(context, right));
  TRY(matrix_batch_of(right, false, matrices));
  if (right->dtype != squares->dtype || matrices->rows != left->rows ||
      !shape_equal(&left->batch, &matrices->batch))
    return INVALID(context, "%s of shape %s does not fit %s of shape %s", dtype_name(right->dtype),
                   shape_text(&right->layout.shape).text, dtype_name(squares->dtype),
                   shape_text(&squares->layout.shape).text);
  return CLUNE_OK;
}
