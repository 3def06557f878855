/* When a product goes to kernels/matmul/thin.cl. */
#include "ops/matmul/method.h"

extern const char embedded_matmul_thin_cl[];

enum {
  FEW_ROWS = 8,
  LEAST_SIDE = 64,
  MOST_DEPTH = 1 << 14, /* a longer sum would drift */
  WORK_FOR_ONE = 1 << 17,
  CACHED_BYTES = 4096 /* of each row of the right, and of the result */
};

typedef struct Key {
  clune_dtype dtype;
  int dots;
} Key;

static void write_thin(Text *text, const void *data) {
  const Key *key = data;
  text_format(text, "#define DOTS %d\n", key->dots);
  panels_write_types(text, key->dtype);
}

bool product_is_thin(const clune_context *context, const Product *product) {
  bool is_wide = product->rows <= FEW_ROWS && product->columns >= LEAST_SIDE;
  bool is_tall = product->columns == 1 && product->rows >= LEAST_SIDE;
  return !context->traits.gpu_shaped && (is_wide || is_tall) && product->depth >= LEAST_SIDE / 2 &&
         product->depth <= MOST_DEPTH && dtype_kind(product->dtype) == CLUNE_KIND_FLOAT &&
         !dtype_is_narrow(product->dtype);
}

static bool suits_dots(const Product *product) {
  return product->columns == 1 && product->left.column_stride == 1 &&
         product->right.row_stride == 1;
}

static bool suits_rows(const Product *product) {
  return product->rows <= FEW_ROWS && product->right.column_stride == 1 &&
         product->output.column_stride == 1;
}

clune_status offer_thin(clune_context *context, Product *product, Method *method) {
  if (!product_is_thin(context, product)) return CLUNE_OK;
  Product turned = product_transposed(product);
  if (!suits_dots(product) && !suits_rows(product)) {
    if (!suits_dots(&turned) && !suits_rows(&turned)) return CLUNE_OK;
    *product = turned;
  }
  Key key = {product->dtype, suits_dots(product)};
  int64_t batches = shape_size(&product->batch), side = key.dots ? product->rows : product->columns;
  int64_t parts = divide_up(context->traits.compute_units, batches);
  if (parts > side * product->depth / WORK_FOR_ONE + 1)
    parts = side * product->depth / WORK_FOR_ONE + 1;
  if (!key.dots) parts *= divide_up(side * (int64_t)dtype_size(key.dtype), parts * CACHED_BYTES);
  *method = (Method){.groups = batches * parts, .down = parts, .across = parts, .slices = 1};
  KernelRecipe recipe = {"matmul",   NULL, embedded_matmul_thin_cl, &key, sizeof key, 1,
                         write_thin, &key};
  return kernel_get(context, &recipe, &method->kernel);
}
