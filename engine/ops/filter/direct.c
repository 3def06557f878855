#include "ops/filter/direct.h"

#include "runtime/launch.h"

extern const char embedded_array_border_cl[], embedded_filter_correlate_cl[];

enum { Z, Y, X };
enum { GPU_GROUP = 128, LONG_ROW = 32, MANY_ROWS = 32, CPU_SHARE_WORK = 1 << 17 };

/* As in the kernel. */
typedef struct Filter {
  cl_long size[3], made[3], taps[3], before[3], inner;
  cl_long units, share, first_weight;
  cl_int mode, job;
} Filter;

/* All that decides the kernel's text. The size of the weights is no part of it. */
typedef struct Variant {
  clune_dtype dtype;
  int wide, lanes, run;
} Variant;

static void write_prelude(Text *text, const void *data) {
  const Variant *variant = data;
  text_format(text, "#define T %s\ntypedef %s FusedOffset;\n", dtype_table[variant->dtype].part,
              variant->wide ? "long" : "int");
  text_format(text, "#define LANES %d\n#define WIDTH LANES\n#define RUN %d\n", variant->lanes,
              variant->run);
  if (dtype_is_inexact(variant->dtype))
    text_format(text, "#define EPSILON %s_EPSILON\n",
                dtype_size(variant->dtype) == 8 ? "DBL" : "FLT");
  text_add(text, embedded_array_border_cl);
}

static int64_t size_of_axes(const clune_shape *shape, int first, int end) {
  int64_t size = 1;
  for (int axis = first; axis < end; axis++) size *= shape->dims[axis];
  return size;
}

/* Fits the filtered axes to the kernel's, and returns the size of the batch. An axis without
 * weights is put to use as x if that makes long rows, or else as y. */
static int64_t arrange(const Footprint *footprint, bool as_given, Filter *filter) {
  const clune_shape *size = &footprint->size;
  int64_t batch = size_of_axes(size, 0, footprint->first);
  int slot = X;
  filter->inner = size_of_axes(size, footprint->last + 1, size->ndim);
  if (!as_given && footprint->last - footprint->first < 2 && filter->inner >= LONG_ROW) {
    filter->size[X] = filter->made[X] = filter->inner;
    filter->inner = 1;
    slot = Y;
  }
  for (int axis = footprint->last; axis >= footprint->first; axis--, slot--) {
    filter->size[slot] = size->dims[axis];
    filter->made[slot] = footprint->made.dims[axis];
    filter->taps[slot] = footprint->taps.dims[axis];
    filter->before[slot] = footprint->border.before[axis];
  }
  if (slot != Y || batch < MANY_ROWS) return batch;
  filter->size[Y] = filter->made[Y] = batch;
  return 1;
}

static Variant choose_variant(const Traits *traits, const Footprint *footprint,
                              const Filter *filter) {
  clune_dtype dtype = footprint->dtype;
  bool one_row = filter->made[Y] == 1 && filter->taps[Y] == 1;
  double reach = (double)shape_size(&footprint->size) + (double)shape_size(&footprint->made) +
                 (double)shape_size(&footprint->taps) * (double)filter->inner;
  /* Unsigned sums wrap, where signed ones would be undefined. */
  Variant variant = {dtype_is_inexact(dtype) ? dtype
                                             : dtype_of(CLUNE_KIND_UNSIGNED, dtype_size(dtype)),
                     reach > 0x1p29, 1, one_row ? 1 : 8};
  if (traits->gpu_shaped) return variant;
  variant.lanes = one_row ? 16 : 32 / (int)dtype_size(dtype);
  variant.run = one_row ? 1 : 6;
  return variant;
}

clune_status filter_launch(clune_context *context, const Footprint *footprint,
                           const FilterPass *pass) {
  const Traits *traits = &context->traits;
  Filter filter = {{1, 1, 1},
                   {1, 1, 1},
                   {1, 1, 1},
                   .first_weight = pass->first_weight,
                   .mode = (cl_int)footprint->border.mode,
                   .job = (cl_int)pass->job};
  int64_t batch = arrange(footprint, pass->job == FILTER_FACTOR, &filter);
  Variant variant = choose_variant(traits, footprint, &filter);
  KernelRecipe recipe = {.name = "correlate",
                         .source = embedded_filter_correlate_cl,
                         .key = &variant,
                         .key_size = sizeof variant,
                         .group = traits->gpu_shaped ? GPU_GROUP : 1,
                         .write = write_prelude,
                         .data = &variant};
  Kernel *kernel;
  TRY(kernel_get(context, &recipe, &kernel));
  filter.units = batch * filter.made[Z] * divide_up(filter.made[Y], variant.run) *
                 divide_up(filter.made[X] * filter.inner, variant.lanes);
  int64_t unit_work = shape_size(&footprint->taps) * variant.run * variant.lanes;
  filter.share = traits->gpu_shaped ? 1 : divide_up(CPU_SHARE_WORK, unit_work);
  int64_t groups = divide_up(filter.units, filter.share * (int64_t)kernel->group);
  Argument arguments[] = {MEMORY_ARGUMENT(pass->source),
                          MEMORY_ARGUMENT(pass->weights),
                          MEMORY_ARGUMENT(pass->target),
                          MEMORY_ARGUMENT(pass->flag),
                          {dtype_size(footprint->dtype), &footprint->outside},
                          ARGUMENT(filter)};
  return launch_groups(context, kernel, arguments, COUNT_OF(arguments),
                       pass->job == FILTER_FACTOR ? 1 : (size_t)groups);
}
