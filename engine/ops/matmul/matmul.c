#include "clune/matmul.h"

#include "clune/elementwise.h"
#include "clune/reduce.h"
#include "ops/common/arguments.h"
#include "ops/matmul/product.h"

#include <inttypes.h>
#include <stdlib.h>

/* A kernel gives each sum to one item. Long sums that are too few for that go to a reduction. */
enum { LONG_DEPTH = 1024, FEW_SUMS = 16, VECTOR_DEPTH = 64 };

/* Both operands are views of at least two axes, in the product's dtype. */
typedef struct Work {
  clune_context *context;
  clune_array *left, *right, *terms, *result;
  clune_shape shape; /* of the result */
  Product product;
} Work;

static clune_shape batch_of(const clune_array *array) {
  clune_shape batch = array->layout.shape;
  batch.ndim = batch.ndim > 2 ? batch.ndim - 2 : 0;
  return batch;
}

static clune_status find_shapes(const clune_array *a, const clune_array *b, Work *work) {
  const clune_shape *left = &a->layout.shape, *right = &b->layout.shape;
  Product *product = &work->product;
  if (!left->ndim || !right->ndim)
    return INVALID(work->context, "both operands need an axis, got shapes %s and %s: scale with *",
                   shape_text(left).text, shape_text(right).text);
  product->depth = left->dims[left->ndim - 1];
  product->rows = left->ndim > 1 ? left->dims[left->ndim - 2] : 1;
  product->columns = right->ndim > 1 ? right->dims[right->ndim - 1] : 1;
  int64_t right_depth = right->dims[right->ndim > 1 ? right->ndim - 2 : 0];
  if (product->depth != right_depth)
    return INVALID(work->context,
                   "shapes %s and %s do not multiply: the left has %" PRId64
                   " columns, and the right %" PRId64 " rows",
                   shape_text(left).text, shape_text(right).text, product->depth, right_depth);
  clune_shape right_batch = batch_of(b);
  product->batch = batch_of(a);
  if (shape_broadcast(&product->batch, &right_batch, &work->context->error) != CLUNE_OK)
    return INVALID(work->context,
                   "shapes %s and %s do not multiply: the axes before the last two must broadcast",
                   shape_text(left).text, shape_text(right).text);
  work->shape = product->batch;
  if (left->ndim > 1) work->shape.dims[work->shape.ndim++] = product->rows;
  if (right->ndim > 1) work->shape.dims[work->shape.ndim++] = product->columns;
  return shape_check(&work->shape, &work->context->error);
}

/* Replaces an operand by the result of a call on it. */
static clune_status replace(clune_array **operand, clune_status status, clune_array **result) {
  TRY(status);
  clune_array_release(*operand);
  *operand = *result;
  return CLUNE_OK;
}

static clune_status add_axis(clune_array **operand, int axis) {
  clune_array *next = NULL;
  return replace(operand, clune_expand_dims(*operand, axis, &next), &next);
}

static clune_status take_operand(clune_array *array, clune_dtype dtype, int missing_axis,
                                 clune_array **operand) {
  TRY(array->dtype == dtype ? clune_view(array, operand) : clune_astype(array, dtype, operand));
  return array->layout.shape.ndim == 1 ? add_axis(operand, missing_axis) : CLUNE_OK;
}

static bool suits_reduction(const Product *product) {
  bool vector = product->rows == 1 || product->columns == 1;
  if (product->batch.ndim == MOST_BATCH_AXES) return false;
  if (vector) return product->depth > VECTOR_DEPTH;
  return product->depth >= LONG_DEPTH && product->rows * product->columns <= FEW_SUMS;
}

static bool lies_by_columns(const clune_array *matrices) {
  const int64_t *strides = &matrices->layout.strides[matrices->layout.shape.ndim - 2];
  return llabs(strides[0]) == 1 && llabs(strides[1]) > 1;
}

/* A vector is its own transpose, so A' v is v A, which reads A as it lies in memory. */
static void follow_memory(Work *work) {
  const Product *product = &work->product;
  clune_array *left = work->left, *right = work->right;
  if ((product->rows == 1) == (product->columns == 1)) return;
  if (!lies_by_columns(product->rows == 1 ? right : left)) return;
  left->layout = layout_swap_with_last(&left->layout, left->layout.shape.ndim - 2);
  right->layout = layout_swap_with_last(&right->layout, right->layout.shape.ndim - 2);
  work->left = right;
  work->right = left;
}

/* The terms {rows, depth, columns} are never stored: they fuse into the sum. */
static clune_status multiply_by_reduction(Work *work) {
  clune_dtype dtype = work->product.dtype;
  clune_array *next = NULL;
  follow_memory(work);
  TRY(add_axis(&work->left, -1));
  TRY(add_axis(&work->right, -3));
  clune_operand factors[] = {clune_array_operand(work->left), clune_array_operand(work->right)};
  TRY(clune_apply(work->context, CLUNE_MULTIPLY, factors, &work->terms));
  clune_reduce_desc desc = {.axes = &(clune_axes){1, {-2}}, .dtype = dtype};
  TRY(clune_reduce(work->terms, dtype == CLUNE_BOOL ? CLUNE_ANY : CLUNE_SUM, &desc, &work->result));
  return replace(&work->result, clune_reshape(work->result, &work->shape, &next), &next);
}

/* The kernels take any strides, but a large product repays a copy that makes one of them 1. */
static clune_status compact(clune_array **operand, int64_t reuse) {
  const Layout *layout = &(*operand)->layout;
  int64_t rows = layout->strides[layout->shape.ndim - 2];
  int64_t columns = layout->strides[layout->shape.ndim - 1];
  if (reuse < 128 || (rows == 1 && columns > 0) || (columns == 1 && rows > 0)) return CLUNE_OK;
  clune_array *next = NULL;
  return replace(operand, clune_copy(*operand, &next), &next);
}

static clune_status multiply_by_blocks(Work *work) {
  Product *product = &work->product;
  TRY(compact(&work->left, product->columns));
  TRY(compact(&work->right, product->rows));
  Region left, right, output;
  TRY(array_region(work->left, &left));
  TRY(array_region(work->right, &right));
  TRY(array_new(work->context, &work->shape, product->dtype, &work->result, &output));
  clune_shape full = product->batch;
  full.dims[full.ndim++] = product->rows;
  full.dims[full.ndim++] = product->columns;
  output.layout = layout_dense(&full);
  product->left = matrices_of(&left, &product->batch);
  product->right = matrices_of(&right, &product->batch);
  product->output = matrices_of(&output, &product->batch);
  return product_run(work->context, product);
}

static clune_status multiply(clune_array *a, clune_array *b, Work *work) {
  Product *product = &work->product;
  TRY(find_shapes(a, b, work));
  TRY(dtype_promote(a->dtype, b->dtype, &product->dtype, &work->context->error));
  if (product->depth == 0 || shape_size(&work->shape) == 0)
    return clune_full(work->context, &work->shape, clune_bool(false), product->dtype,
                      &work->result);
  TRY(take_operand(a, product->dtype, 0, &work->left));
  TRY(take_operand(b, product->dtype, 1, &work->right));
  return suits_reduction(product) ? multiply_by_reduction(work) : multiply_by_blocks(work);
}

clune_status clune_matmul(clune_array *a, clune_array *b, clune_array **result) {
  return clune_matmul_with(a, b, NULL, result);
}

clune_status clune_matmul_with(clune_array *a, clune_array *b, const clune_matmul_desc *desc,
                               clune_array **result) {
  TRY(array_check(a));
  TRY(array_check_in(a->context, b));
  TRY(result_check(a->context, result));
  clune_precision precision = desc ? desc->precision : CLUNE_PRECISION_FULL;
  if (precision != CLUNE_PRECISION_FULL && precision != CLUNE_PRECISION_FAST)
    return INVALID(a->context, "%d is no precision", (int)precision);
  Work work = {a->context, .product.fast = precision == CLUNE_PRECISION_FAST};
  clune_status status = multiply(a, b, &work);
  clune_array_release(work.left);
  clune_array_release(work.right);
  clune_array_release(work.terms);
  return array_deliver(status, work.result, result);
}
