/* A batch of matrix products in device memory. */
#ifndef OPS_MATMUL_PRODUCT_H
#define OPS_MATMUL_PRODUCT_H

#include "array/array.h"
#include "base/text.h"

enum { MOST_BATCH_AXES = CLUNE_MAX_AXES - 2 };

/* In elements. */
typedef struct Matrices {
  cl_mem memory;
  int64_t offset, row_stride, column_stride;
  int64_t batch_strides[MOST_BATCH_AXES];
} Matrices;

/* The {rows, depth} of `left` times the {depth, columns} of `right`. No size is 0. */
typedef struct Product {
  clune_dtype dtype;
  int64_t rows, columns, depth;
  clune_shape batch;
  Matrices left, right;
  Matrices output; /* dense at offset 0; with `subtract`, any whose column stride is 1 */
  bool subtract;   /* from the output, which the operands must not overlap */
  bool conjugate;  /* the right operand */
  bool lower;      /* what lies above the output's diagonal may become anything */
  bool fast;       /* TF32 is exact enough */
} Product;

/* Whether a kernel for floats of 16 bits takes it, by all but its output. */
clune_status product_stays_narrow(clune_context *context, const Product *product, bool *stays);

/* Whether a kernel may take it that is quicker than a reduction, by its sizes and dtype. */
bool product_is_thin(const clune_context *context, const Product *product);

/* The right's transpose times the left's, into the output's. */
Product product_transposed(const Product *product);

clune_status product_run(clune_context *context, const Product *wanted);

/* The last two axes of a region, with the others broadcast to `batch`. */
Matrices matrices_of(const Region *region, const clune_shape *batch);

static inline Matrices matrices_transposed(Matrices matrices) {
  int64_t row_stride = matrices.row_stride;
  matrices.row_stride = matrices.column_stride;
  matrices.column_stride = row_stride;
  return matrices;
}

/* Starts the definitions of a kernel's source: T, the element type, and its arithmetic. */
void product_write_types(Text *text, clune_dtype dtype);

#endif
