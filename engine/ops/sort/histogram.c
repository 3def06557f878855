#include "clune/reduce.h"
#include "ops/common/arguments.h"
#include "ops/common/each.h"
#include "ops/sort/sort.h"
#include "runtime/budget.h"
#include "runtime/transfer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

extern const char embedded_sort_edges_cl[], embedded_sort_histogram_cl[];

enum { DEFAULT_BINS = 10, GPU_LOCAL_BINS = 4096, CPU_LOCAL_BINS = 1 << 16 };

/* `limits` are the edges in the dtype in which values are compared with them. */
typedef struct Bins {
  int64_t count;
  clune_array *edges, *limits;
} Bins;

static clune_status check_count(clune_context *context, int64_t count) {
  if (count >= 1 && count <= INT32_MAX) return CLUNE_OK;
  return INVALID(context, "the number of bins must be from 1 to %d, got %" PRId64, INT32_MAX,
                 count);
}

/* Evenly spaced edges */

typedef struct EdgeTypes {
  clune_dtype key, edge, wide;
} EdgeTypes;

static void write_edge_types(Text *text, const void *data) {
  const EdgeTypes *types = data;
  const char *key = dtype_table[types->key].part;
  text_format(text, "typedef %s Key;\ntypedef %s Edge;\ntypedef %s Wide;\n", key,
              dtype_table[types->edge].part, dtype_table[types->wide].part);
  if (dtype_is_integer(types->key)) text_format(text, "#define SATURATE convert_%s_sat\n", key);
}

/* The least or greatest finite value, which stays on the device. */
static clune_status find_extreme(Held *held, clune_array *array, clune_reduction reduction,
                                 clune_dtype dtype, Region *region) {
  if (dtype_is_inexact(array->dtype)) {
    clune_operand values = clune_array_operand(array);
    clune_scalar neutral = clune_real(reduction == CLUNE_MIN ? INFINITY : -INFINITY);
    TRY(held_unary(held, &array, CLUNE_ISFINITE));
    TRY(held_where(held, &array, values, clune_scalar_operand(neutral)));
  }
  TRY(clune_reduce(array, reduction, NULL, held_next(held)));
  array = held_last(held);
  TRY(held_cast(held, &array, dtype));
  return array_dense_region(array, held_next(held), region);
}

static clune_status check_range(clune_context *context, const clune_histogram_desc *desc) {
  if (!isfinite(desc->low) || !isfinite(desc->high))
    return INVALID(context, "both ends of the range must be finite");
  if (desc->low > desc->high) return INVALID(context, "the range must start with its lower end");
  return CLUNE_OK;
}

static clune_status even_bins(Held *held, clune_array *array, const clune_histogram_desc *desc,
                              Bins *bins) {
  clune_context *context = held->context;
  bins->count = desc->bins ? desc->bins : DEFAULT_BINS;
  TRY(check_count(context, bins->count));
  if (desc->has_range) TRY(check_range(context, desc));

  EdgeTypes types = {array->dtype, array->dtype,
                     context->info.float64 ? CLUNE_FLOAT64 : CLUNE_FLOAT32};
  if (!dtype_is_inexact(array->dtype)) {
    types.key = array->dtype == CLUNE_UINT64 ? CLUNE_UINT64 : CLUNE_INT64;
    types.edge = context->settings.default_float;
  }
  Region least = {0}, greatest = {0}, edges, limits = {0};
  if (!desc->has_range && clune_array_size(array) > 0) {
    TRY(find_extreme(held, array, CLUNE_MIN, types.key, &least));
    TRY(find_extreme(held, array, CLUNE_MAX, types.key, &greatest));
  }
  clune_shape shape = {1, {bins->count + 1}};
  TRY(array_new(context, &shape, types.edge, held_next(held), &edges));
  bins->edges = held_last(held);
  if (types.key != types.edge) TRY(array_new(context, &shape, types.key, held_next(held), &limits));
  bins->limits = held_last(held);

  Element low, high;
  clune_scalar_store(clune_real(desc->has_range ? desc->low : 0), types.wide, &low, NULL);
  clune_scalar_store(clune_real(desc->has_range ? desc->high : 1), types.wide, &high, NULL);
  KernelRecipe recipe = {.name = "histogram_edges",
                         .source = embedded_sort_edges_cl,
                         .key = &types,
                         .key_size = sizeof types,
                         .group = 64,
                         .write = write_edge_types,
                         .data = &types};
  Kernel *kernel;
  TRY(kernel_get(context, &recipe, &kernel));
  Argument arguments[] = {MEMORY_ARGUMENT(least.memory),  MEMORY_ARGUMENT(greatest.memory),
                          {dtype_size(types.wide), &low}, {dtype_size(types.wide), &high},
                          ARGUMENT(bins->count),          MEMORY_ARGUMENT(edges.memory),
                          MEMORY_ARGUMENT(limits.memory)};
  return launch_groups(context, kernel, arguments, COUNT_OF(arguments),
                       (size_t)divide_up(shape.dims[0], (int64_t)kernel->group));
}

/* Given edges */

static clune_status check_ascending(clune_array *edges) {
  int64_t count = clune_array_size(edges);
  size_t size = dtype_size(edges->dtype);
  unsigned char *values = malloc((size_t)count * size);
  if (!values) return NO_MEMORY(edges->context);
  clune_status status = clune_read(edges, values, (size_t)count * size);
  for (int64_t i = 1; i < count && status == CLUNE_OK; i++) {
    clune_scalar lower = clune_scalar_load(edges->dtype, values + (i - 1) * size);
    clune_scalar upper = clune_scalar_load(edges->dtype, values + i * size);
    if (sort_compare(&lower, &upper) > 0 || isnan(upper.real))
      status = INVALID(edges->context, "the edges must not decrease or be NaN");
  }
  free(values);
  return status;
}

static clune_status given_bins(Held *held, clune_array *array, const clune_histogram_desc *desc,
                               Bins *bins) {
  clune_context *context = held->context;
  clune_array *edges = desc->edges;
  TRY(array_check_in(context, edges));
  if (desc->bins || desc->has_range)
    return INVALID(context, "edges leave no room for a range or a number of bins");
  const clune_shape *shape = &edges->layout.shape;
  if (shape->ndim != 1 || shape->dims[0] < 2 || dtype_is_complex(edges->dtype))
    return INVALID(context, "the edges must be two or more real numbers along one axis, got %s %s",
                   dtype_name(edges->dtype), shape_text(shape).text);
  *bins = (Bins){.count = shape->dims[0] - 1, .limits = edges};
  TRY(check_count(context, bins->count));
  TRY(check_ascending(edges));

  clune_dtype dtype;
  TRY(dtype_promote(array->dtype, edges->dtype, &dtype, &context->error));
  TRY(held_cast(held, &bins->limits, dtype_computed(dtype)));
  TRY(clune_copy(edges, held_next(held)));
  bins->edges = held_last(held);
  return CLUNE_OK;
}

/* Counting */

static void write_prelude(Text *text, const void *local_bins) {
  text_format(text, "#define LOCAL_BINS %d\n%s", *(const int *)local_bins, embedded_common_each_cl);
}

static clune_status launch_count(clune_context *context, Node *values, cl_mem limits, cl_uint bins,
                                 cl_mem counts) {
  int local_bins = context->traits.gpu_shaped ? GPU_LOCAL_BINS : CPU_LOCAL_BINS;
  while (local_bins * sizeof(cl_uint) > context->traits.local_bytes / 2) local_bins /= 2;
  if (bins > (cl_uint)local_bins) local_bins = 0;
  FusionRequest request = {
      .shape = &values->layout.shape, .width = 1, .inputs = &values, .input_count = 1};
  KernelRecipe recipe = {.name = "histogram",
                         .source = embedded_sort_histogram_cl,
                         .key = &local_bins,
                         .key_size = sizeof local_bins,
                         .group = each_group(context),
                         .write = write_prelude,
                         .data = &local_bins};
  Plan plan;
  Kernel *kernel;
  TRY(fusion_plan(context, &request, &plan));
  TRY(fusion_kernel(&plan, &recipe, &kernel));
  Argument arguments[] = {MEMORY_ARGUMENT(limits), ARGUMENT(bins), MEMORY_ARGUMENT(counts)};
  /* A group should count several values for each counter that it hands in. */
  int64_t share = local_bins ? 8 + 8 * (int64_t)(bins / kernel->group) : 1;
  return fusion_launch(&plan, kernel, arguments, COUNT_OF(arguments),
                       each_groups(context, kernel, shape_size(request.shape), share));
}

static clune_status count_values(Held *held, clune_array *array, const Bins *bins) {
  clune_context *context = held->context;
  Region limits, counts;
  cl_long zero = 0;
  TRY(array_dense_region(bins->limits, held_next(held), &limits));
  TRY(array_new(context, &(clune_shape){1, {bins->count}}, CLUNE_INT64, held_next(held), &counts));
  TRY(transfer_fill(context, counts.memory, 0, (size_t)bins->count * sizeof zero, &zero,
                    sizeof zero));
  if (clune_array_size(array) == 0) return CLUNE_OK;

  Node *values;
  TRY(each_input(context, clune_array_operand(array), limits.dtype, &values));
  clune_status status =
      launch_count(context, values, limits.memory, (cl_uint)bins->count, counts.memory);
  node_release(values);
  return status;
}

/* Edges past a 64-bit dtype saturate, so its greatest value would be counted beyond them. The next
 * value down belongs in the same bin, since no float lies between the two. */
static clune_status keep_below_saturation(Held *held, clune_array **array, double high) {
  bool is_signed = (*array)->dtype == CLUNE_INT64;
  if (is_signed ? high < 0x1p63 : (*array)->dtype != CLUNE_UINT64 || high < 0x1p64) return CLUNE_OK;
  clune_scalar below = {.kind = dtype_kind((*array)->dtype),
                        .integer = is_signed ? INT64_MAX - 1 : (int64_t)(UINT64_MAX - 1)};
  return held_binary(held, array, CLUNE_MINIMUM, clune_scalar_operand(below));
}

static clune_status find_bins(Held *held, clune_array *array, const Bins *bins) {
  clune_array *starts = bins->limits, *end = bins->limits;
  TRY(held_cast(held, &array, bins->limits->dtype));
  TRY(held_slice(held, &starts, 0, bins->count));
  TRY(held_slice(held, &end, bins->count, 1));
  TRY(held_reshape(held, &end, (clune_shape){0}));
  TRY(clune_searchsorted(starts, clune_array_operand(array),
                         &(clune_search_desc){.side = CLUNE_SIDE_RIGHT}, held_next(held)));
  clune_operand found = clune_array_operand(held_last(held));
  TRY(held_binary(held, &array, CLUNE_LE, clune_array_operand(end)));
  return held_where(held, &array, found, clune_scalar_operand(clune_integer(0)));
}

/* Leaves its result as the last array held. */
typedef clune_status Use(Held *held, clune_array *array, const Bins *bins);

static clune_status use_bins(Held *held, clune_array *array, const clune_histogram_desc *desc,
                             Use *use, clune_array **result, clune_array **edges) {
  Bins bins;
  TRY(budget_allow(held->context, (double)clune_array_size(array)));
  TRY(held_widen(held, &array));
  TRY(desc->edges ? given_bins(held, array, desc, &bins) : even_bins(held, array, desc, &bins));
  if (desc->has_range) TRY(keep_below_saturation(held, &array, desc->high));
  TRY(use(held, array, &bins));
  held_give(held, held_last(held), result);
  held_give(held, bins.edges, edges);
  return CLUNE_OK;
}

static clune_status histogram(clune_array *array, const clune_histogram_desc *desc, Use *use,
                              clune_array **result, clune_array **edges) {
  TRY(array_check(array));
  TRY(result_check(array->context, result));
  if (dtype_is_complex(array->dtype))
    return INVALID(array->context, "the values must be real, got %s", dtype_name(array->dtype));
  const clune_histogram_desc defaults = {0};
  Held held = {array->context};
  return held_release(&held, use_bins(&held, array, desc ? desc : &defaults, use, result, edges));
}

clune_status clune_histogram(clune_array *array, const clune_histogram_desc *desc,
                             clune_array **counts, clune_array **edges) {
  return histogram(array, desc, count_values, counts, edges);
}

clune_status clune_histogram_bins(clune_array *array, const clune_histogram_desc *desc,
                                  clune_array **bins, clune_array **edges) {
  return histogram(array, desc, find_bins, bins, edges);
}
