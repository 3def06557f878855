#include "clune/matmul.h"

#include "clune/elementwise.h"
#include "clune/reduce.h"
#include "ops/common/arguments.h"
#include "ops/common/held.h"
#include "ops/matmul/product.h"

#include <inttypes.h>
#include <stdlib.h>

/* A kernel gives each sum to one item. Long sums that are too few for that go to a reduction. */
enum { LONG_DEPTH = 1024, FEW_SUMS = 16, VECTOR_DEPTH = 64 };

/* Both operands are views of at least two axes, in the product's dtype. */
typedef struct Work {
  Held held; /* its last array is the result */
  clune_array *left, *right;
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
    return INVALID(work->held.context,
                   "both operands need an axis, got shapes %s and %s: scale with *",
                   shape_text(left).text, shape_text(right).text);
  product->depth = left->dims[left->ndim - 1];
  product->rows = left->ndim > 1 ? left->dims[left->ndim - 2] : 1;
  product->columns = right->ndim > 1 ? right->dims[right->ndim - 1] : 1;
  int64_t right_depth = right->dims[right->ndim > 1 ? right->ndim - 2 : 0];
  if (product->depth != right_depth)
    return INVALID(work->held.context,
                   "shapes %s and %s do not multiply: the left has %" PRId64
                   " columns, and the right %" PRId64 " rows",
                   shape_text(left).text, shape_text(right).text, product->depth, right_depth);
  clune_shape right_batch = batch_of(b);
  product->batch = batch_of(a);
  if (shape_broadcast(&product->batch, &right_batch, &work->held.context->error) != CLUNE_OK)
    return INVALID(work->held.context,
                   "shapes %s and %s do not multiply: the axes before the last two must broadcast",
                   shape_text(left).text, shape_text(right).text);
  work->shape = product->batch;
  if (left->ndim > 1) work->shape.dims[work->shape.ndim++] = product->rows;
  if (right->ndim > 1) work->shape.dims[work->shape.ndim++] = product->columns;
  return shape_check(&work->shape, &work->held.context->error);
}

static clune_status add_axis(Held *held, clune_array **operand, int axis) {
  TRY(clune_expand_dims(*operand, axis, held_next(held)));
  *operand = held_last(held);
  return CLUNE_OK;
}

/* Always a view of its own, since follow_memory changes it. */
static clune_status take_operand(Held *held, clune_array *array, clune_dtype dtype,
                                 int missing_axis, clune_array **operand) {
  TRY(held_cast(held, &array, dtype));
  TRY(clune_view(array, held_next(held)));
  *operand = held_last(held);
  return array->layout.shape.ndim == 1 ? add_axis(held, operand, missing_axis) : CLUNE_OK;
}

static bool suits_reduction(const Work *work) {
  const Product *product = &work->product;
  /* A reduction would spare storing a pending matrix. */
  if (product_is_thin(work->held.context, product) &&
      !storage_is_pending((product->columns == 1 ? work->left : work->right)->storage))
    return false;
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

static clune_status widen(Work *work) {
  work->product.fast |= dtype_is_narrow(work->product.dtype); /* TF32 holds every such float */
  work->product.dtype = dtype_computed(work->product.dtype);
  TRY(held_widen(&work->held, &work->left));
  return held_widen(&work->held, &work->right);
}

/* The terms {rows, depth, columns} are never stored: they fuse into the sum. */
static clune_status multiply_by_reduction(Work *work) {
  Held *held = &work->held;
  follow_memory(work);
  TRY(widen(work));
  clune_dtype dtype = work->product.dtype;
  TRY(add_axis(held, &work->left, -1));
  TRY(add_axis(held, &work->right, -3));
  TRY(held_binary(held, &work->left, CLUNE_MULTIPLY, clune_array_operand(work->right)));
  clune_reduce_desc desc = {.axes = &(clune_axes){1, {-2}}, .dtype = dtype};
  TRY(clune_reduce(work->left, dtype == CLUNE_BOOL ? CLUNE_ANY : CLUNE_SUM, &desc,
                   held_next(held)));
  clune_array *sums = held_last(held);
  return clune_reshape(sums, &work->shape, held_next(held));
}

/* The kernels take any strides, but a large product repays a copy that makes one of them 1. */
static clune_status compact(Held *held, clune_array **operand, int64_t reuse) {
  const Layout *layout = &(*operand)->layout;
  int64_t rows = layout->strides[layout->shape.ndim - 2];
  int64_t columns = layout->strides[layout->shape.ndim - 1];
  if (reuse < 128 || (rows == 1 && columns > 0) || (columns == 1 && rows > 0)) return CLUNE_OK;
  TRY(clune_copy(*operand, held_next(held)));
  *operand = held_last(held);
  return CLUNE_OK;
}

static clune_status multiply_by_blocks(Work *work) {
  Product *product = &work->product;
  TRY(compact(&work->held, &work->left, product->columns));
  TRY(compact(&work->held, &work->right, product->rows));
  Region left, right, output;
  TRY(array_region(work->left, &left));
  TRY(array_region(work->right, &right));
  product->left = matrices_of(&left, &product->batch);
  product->right = matrices_of(&right, &product->batch);
  bool stays = true;
  if (dtype_is_narrow(product->dtype))
    TRY(product_stays_narrow(work->held.context, product, &stays));
  if (!stays) {
    TRY(widen(work));
    return multiply_by_blocks(work);
  }
  TRY(array_new(work->held.context, &work->shape, product->dtype, held_next(&work->held), &output));
  clune_shape full = product->batch;
  full.dims[full.ndim++] = product->rows;
  full.dims[full.ndim++] = product->columns;
  output.layout = layout_dense(&full);
  product->output = matrices_of(&output, &product->batch);
  return product_run(work->held.context, product);
}

static clune_status multiply(clune_array *a, clune_array *b, Work *work) {
  Product *product = &work->product;
  TRY(find_shapes(a, b, work));
  TRY(dtype_promote(a->dtype, b->dtype, &product->dtype, &work->held.context->error));
  if (product->depth == 0 || shape_size(&work->shape) == 0)
    return clune_full(work->held.context, &work->shape, clune_bool(false), product->dtype,
                      held_next(&work->held));
  clune_dtype dtype = product->dtype;
  TRY(take_operand(&work->held, a, dtype, 0, &work->left));
  TRY(take_operand(&work->held, b, dtype, 1, &work->right));
  TRY(suits_reduction(work) ? multiply_by_reduction(work) : multiply_by_blocks(work));
  clune_array *sums = held_last(&work->held);
  return held_cast(&work->held, &sums, dtype);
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
  Work work = {{a->context}, .product.fast = precision == CLUNE_PRECISION_FAST};
  clune_status status = multiply(a, b, &work);
  if (status == CLUNE_OK) held_give(&work.held, held_last(&work.held), result);
  return held_release(&work.held, status);
}
