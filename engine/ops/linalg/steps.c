#include "ops/linalg/steps.h"

#include "ops/linalg/matrices.h"
#include "runtime/budget.h"
#include "runtime/launch.h"

extern const char embedded_linalg_factor_cl[];

enum {
  GPU_GROUP = 1024,
  GPU_ITEMS = 64,
  BUNDLE_GROUP = 256,
  BUNDLE = 8, /* the columns of a group */
  MOST_ROWS_FOR_AN_ITEM = 16,
  MOST_ROWS_FOR_A_SMALL_GROUP = 128
};

typedef enum Job { LU, CHOLESKY, SWAP, TRIANGULAR } Job;

typedef struct Variant {
  Job job;
  clune_dtype dtype;
  int teams, panel;
} Variant;

static void write_prelude(Text *text, const void *data) {
  static const char *const jobs[] = {"LU", "CHOLESKY", "SWAP", "TRIANGULAR"};
  const Variant *variant = data;
  text_format(text, "#define %s\n#define TEAMS %d\n#define PANEL %d\n#define BUNDLE %d\n",
              jobs[variant->job], variant->teams, variant->panel, BUNDLE);
  matrices_write_numbers(text, variant->dtype);
}

/* The kernel's first arguments are the memory, the count, the rows and the columns. `depth` is the
 * work for each element. */
static clune_status launch(clune_context *context, Job job, const Region *region, double depth,
                           Argument *arguments, size_t count) {
  static const char *const labels[] = {"lu", "cholesky", "swap_rows", "solve_triangular"};
  const int64_t *dims = region->layout.shape.dims;
  bool gpu = context->traits.gpu_shaped, by_columns = job >= SWAP;
  Variant variant = {job, region->dtype, gpu && dims[1] > MOST_ROWS_FOR_AN_ITEM,
                     (int)panel_width(region->dtype)};
  if (gpu && !variant.teams) variant.panel = MOST_ROWS_FOR_AN_ITEM;
  size_t group = !gpu                                    ? 1
                 : !variant.teams                        ? GPU_ITEMS
                 : by_columns                            ? BUNDLE_GROUP
                 : dims[1] > MOST_ROWS_FOR_A_SMALL_GROUP ? GPU_GROUP
                                                         : GPU_ITEMS;
  KernelRecipe recipe = {.name = "factor",
                         .label = labels[job],
                         .source = embedded_linalg_factor_cl,
                         .key = &variant,
                         .key_size = sizeof variant,
                         .group = group,
                         .write = write_prelude,
                         .data = &variant,
                         .insists = true};
  Kernel *kernel = NULL;
  TRY(kernel_get(context, &recipe, &kernel));
  TRY(budget_allow(context, (double)shape_size(&region->layout.shape) * depth));
  int64_t items = dims[0] * (by_columns ? divide_up(dims[2], variant.teams ? BUNDLE : 1) : 1);
  cl_int rows = (cl_int)dims[1], columns = (cl_int)dims[2];
  arguments[0] = MEMORY_ARGUMENT(region->memory);
  arguments[1] = ARGUMENT(dims[0]);
  arguments[2] = ARGUMENT(rows);
  arguments[3] = ARGUMENT(columns);
  return launch_groups(context, kernel, arguments, count,
                       (size_t)(variant.teams ? items : divide_up(items, (int64_t)kernel->group)));
}

clune_status step_panel(const Factors *factors, int64_t first, int64_t width) {
  const Region *matrices = &factors->matrices;
  int64_t columns = matrices->layout.shape.dims[2];
  cl_int place[] = {(cl_int)first, (cl_int)width};
  Argument arguments[] = {[4] = ARGUMENT(place[0]),
                          ARGUMENT(place[1]),
                          MEMORY_ARGUMENT(factors->pivots),
                          MEMORY_ARGUMENT(factors->order),
                          MEMORY_ARGUMENT(factors->signs)};
  double depth = (double)(width * width) / (double)(columns + 1);
  TRY(launch(factors->context, LU, matrices, depth, arguments, COUNT_OF(arguments)));
  if (width == columns) return CLUNE_OK;
  return launch(factors->context, SWAP, matrices, depth, arguments, COUNT_OF(arguments) - 2);
}

clune_status step_cholesky(clune_context *context, const Region *matrices) {
  Argument arguments[4];
  return launch(context, CHOLESKY, matrices, (double)matrices->layout.shape.dims[1], arguments,
                COUNT_OF(arguments));
}

static cl_long4 pack_layout(const Layout *layout) {
  return (cl_long4){{layout->strides[0], layout->strides[1], layout->strides[2], layout->offset}};
}

clune_status step_solve(clune_context *context, const Region *triangles, const Region *x,
                        bool upper, bool unit_diagonal) {
  cl_long4 layouts[] = {pack_layout(&x->layout), pack_layout(&triangles->layout)};
  cl_int flags[] = {upper, unit_diagonal};
  Argument arguments[] = {[4] = ARGUMENT(layouts[0]),
                          MEMORY_ARGUMENT(triangles->memory),
                          ARGUMENT(layouts[1]),
                          ARGUMENT(flags[0]),
                          ARGUMENT(flags[1])};
  return launch(context, TRIANGULAR, x, (double)x->layout.shape.dims[1], arguments,
                COUNT_OF(arguments));
}
