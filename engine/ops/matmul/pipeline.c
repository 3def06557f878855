/* When a product goes to kernels/matmul/pipeline.cl. */
#include "ops/matmul/method.h"

extern const char embedded_matmul_pipeline_cl[];

/* The instructions' sums round towards zero, which a deeper product would show. */
enum { SIDE = 128, GROUP = 128, PACK_BYTES = 16, LEAST_DEPTH = 32, MOST_DEPTH = 1 << 16 };

typedef struct Key {
  clune_dtype dtype;
  int left_by_depth, right_by_depth;
} Key;

static void write_pipeline(Text *text, const void *data) {
  const Key *key = data;
  text_format(text, "#define FACTORS \"%s\"\n", key->dtype == CLUNE_BFLOAT16 ? "bf16" : "f16");
  text_format(text, "#define LEFT_BY_DEPTH %d\n#define RIGHT_BY_DEPTH %d\n", key->left_by_depth,
              key->right_by_depth);
  product_write_types(text, CLUNE_UINT16);
}

/* Whether {rows, columns} matrices lie in whole packs, along either axis. */
static bool is_packed(const Product *product, Matrices matrices, int64_t rows, int64_t columns) {
  bool by_rows = matrices.column_stride == 1;
  int64_t all =
      matrices.offset | (by_rows ? matrices.row_stride | columns : matrices.column_stride | rows);
  for (int axis = 0; axis < product->batch.ndim; axis++) all |= matrices.batch_strides[axis];
  return (by_rows || matrices.row_stride == 1) &&
         all % (PACK_BYTES / (int)dtype_size(product->dtype)) == 0;
}

static int64_t count_tiles(const Product *product) {
  return shape_size(&product->batch) * divide_up(product->rows, SIDE) *
         divide_up(product->columns, SIDE);
}

bool suits_pipeline(const clune_context *context, const Product *product) {
  int64_t rows = product->rows, columns = product->columns, depth = product->depth;
  return dtype_is_narrow(product->dtype) && context->traits.nvidia &&
         context->traits.generation >= 8 && context->traits.max_group >= GROUP &&
         !product->subtract && depth >= LEAST_DEPTH && depth <= MOST_DEPTH && rows >= SIDE / 2 &&
         columns >= SIDE / 2 && (rows | columns) < INT32_MAX / 2 && columns % 2 == 0 &&
         3 * count_tiles(product) >= (int64_t)context->traits.compute_units &&
         is_packed(product, product->left, rows, depth) &&
         is_packed(product, product->right, depth, columns);
}

clune_status choose_pipeline(clune_context *context, const Product *product, Method *method) {
  Key key = {product->dtype, product->left.column_stride == 1, product->right.column_stride != 1};
  *method = (Method){.groups = count_tiles(product),
                     .down = divide_up(product->rows, SIDE),
                     .across = divide_up(product->columns, SIDE),
                     .slices = 1};
  KernelRecipe recipe = {"matmul",       NULL, embedded_matmul_pipeline_cl, &key, sizeof key, GROUP,
                         write_pipeline, &key};
  return kernel_get(context, &recipe, &method->kernel);
}
