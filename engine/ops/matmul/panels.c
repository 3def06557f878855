/* Cuts a product up for a CPU's cores and caches. */
#include "ops/matmul/method.h"

extern const char embedded_matmul_panels_cl[], embedded_matmul_total_cl[],
    embedded_matmul_vectors_cl[];

enum {
  VECTOR_BYTES = 64,
  PANEL_DEPTH = 256,
  PANEL_BYTES = 1536, /* of one depth: the whole panel stays in a second cache of 512 KiB */
  COLUMN_STEP = 32,   /* a multiple of every strip */
  ROW_STEP = 24,      /* a multiple of every bundle of rows */
  BAND = 96,
  WORK_FOR_ONE = 1 << 18
};

static size_t at_least_a_word(size_t size) {
  return size < 4 ? 4 : size;
}

void panels_write_types(Text *text, clune_dtype dtype) {
  product_write_types(text, dtype);
  text_format(text, "#define LANES %zu\n%s",
              VECTOR_BYTES / at_least_a_word(dtype_size(dtype_real(dtype))),
              embedded_matmul_vectors_cl);
}

static void write_panels(Text *text, const void *data) {
  text_format(text, "#define PANEL_DEPTH %d\n#define BY_ROWS 1\n", PANEL_DEPTH);
  panels_write_types(text, *(const clune_dtype *)data);
  text_add(text, embedded_matmul_total_cl);
}

clune_status panels_kernel(clune_context *context, clune_dtype dtype, const char *name,
                           Kernel **kernel) {
  KernelRecipe recipe = {name,         NULL,  embedded_matmul_panels_cl, &dtype, sizeof dtype, 1,
                         write_panels, &dtype};
  return kernel_get(context, &recipe, kernel);
}

static int64_t even_share(int64_t count, int64_t parts, int64_t step) {
  return divide_up(divide_up(count, parts), step) * step;
}

/* By how much to multiply the tasks so that the workers get equal shares. */
static int64_t balancing_factor(int64_t tasks, int64_t workers) {
  int64_t factor = 1;
  while (tasks * factor % workers && tasks * factor < 8 * workers) factor++;
  return factor;
}

clune_status choose_panels(clune_context *context, const Product *product, Method *method) {
  int64_t rows = product->rows, columns = product->columns, depth = product->depth;
  int64_t batches = shape_size(&product->batch), slices = 1, down = 1;
  double work = (double)batches * (double)rows * (double)columns * (double)depth;
  int64_t workers = work <= WORK_FOR_ONE ? 1 : context->traits.compute_units;
  int64_t across =
      divide_up(columns, PANEL_BYTES / (int64_t)at_least_a_word(dtype_size(product->dtype)));
  /* The longest side is cut, which packs the least twice. A triangle's panels are unequal. */
  int64_t factor = balancing_factor(batches * (product->lower ? 1 : across), workers);
  if (!product->subtract && depth >= factor * PANEL_DEPTH &&
      depth >= 4 * (rows > columns ? rows : columns))
    slices = factor;
  else if (product->lower || rows >= columns / across)
    down = factor;
  else
    across *= factor;
  int64_t width = even_share(columns, across, COLUMN_STEP);
  int64_t bands = divide_up(divide_up(rows, BAND), down) * down;
  int64_t band = even_share(rows, bands, ROW_STEP);
  *method = (Method){.down = down,
                     .across = divide_up(columns, width),
                     .panel_width = (int)width,
                     .band = (int)band};
  method_slice(method, depth, slices, 8);
  int64_t tasks = batches * method->slices * down * method->across;
  method->groups = tasks < workers ? tasks : workers;
  /* Six rows take the room of eight. */
  method->scratch_each = (method->slice_depth < PANEL_DEPTH ? method->slice_depth : PANEL_DEPTH) *
                         (width + band / 6 * 8);
  method->scratch_bytes =
      (size_t)(method->groups * method->scratch_each) * dtype_size(product->dtype);
  return panels_kernel(context, product->dtype, "matmul", &method->kernel);
}
