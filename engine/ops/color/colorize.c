/* Colour maps, and the range that they span by default. */
#include "ops/color/color.h"

#include <math.h>

extern const char embedded_color_colorize_cl[], embedded_color_maps_cl[], embedded_color_range_cl[];

enum {
  LANES = 8,
  RANGE_GROUPS_PER_UNIT = 4,
  CPU_RANGE_RUN = 2048,
  MOST_RELIEF = 1000,
  MAP_COLORS = 256
};

/* With a relief of 1, the range is as high as this share of the picture's shorter side. */
static const double terrain_height = 0.12;

static const ColorProgram program = {
    {embedded_color_maps_cl, embedded_color_range_cl, embedded_color_colorize_cl}, 1};
static const ColorKernel range_kernel = {"finite_range", &program},
                         spread_kernel = {"spread_colors", &program},
                         paint_kernel = {"colorize", &program};

const char *clune_colormap_name(clune_colormap colormap) {
  static const char *const names[] = {"viridis", "magma", "gray", "coolwarm", "rainbow"};
  return (size_t)colormap < COUNT_OF(names) ? names[colormap] : NULL;
}

static clune_status find_range(clune_context *context, cl_mem values, cl_ulong count,
                               clune_dtype dtype, cl_mem range) {
  Kernel *kernel = NULL;
  TRY(color_kernel(context, &range_kernel, dtype, &kernel));
  cl_ulong run = context->traits.gpu_shaped ? 1 : CPU_RANGE_RUN;
  int64_t groups = divide_up((int64_t)count, (int64_t)(run * LANES * kernel->group));
  int64_t most = (int64_t)context->traits.compute_units * RANGE_GROUPS_PER_UNIT;
  if (groups > most) groups = most;

  Block *partial = NULL;
  cl_int last = 0;
  Argument arguments[] = {MEMORY_ARGUMENT(values), ARGUMENT(count), ARGUMENT(run), ARGUMENT(last),
                          MEMORY_ARGUMENT(range)};
  clune_status status = CLUNE_OK;
  if (groups > 1) {
    TRY(pool_take(context, 2 * (size_t)groups * dtype_size(dtype), &partial));
    arguments[4] = MEMORY_ARGUMENT(partial->memory);
    status = launch_groups(context, kernel, arguments, COUNT_OF(arguments), (size_t)groups);
    arguments[4] = MEMORY_ARGUMENT(range);
    values = partial->memory;
    count = 2 * (cl_ulong)groups;
  }
  last = 1;
  if (status == CLUNE_OK)
    status = launch_groups(context, kernel, arguments, COUNT_OF(arguments), 1);
  pool_give(context, partial);
  return status;
}

clune_status clune_finite_range(clune_array *array, clune_array **result) {
  clune_dtype dtype = CLUNE_AUTO;
  TRY(array_check(array));
  clune_context *context = array->context;
  if (!result) return INVALID(context, "the result pointer is NULL");
  TRY(color_precision(array, &dtype));
  clune_shape pair = {1, {2}};
  int64_t count = clune_array_size(array);
  if (!count) return clune_full(context, &pair, clune_real(0), dtype, result);

  Dense values = {0};
  clune_array *range = NULL;
  Region region;
  clune_status status = dense_as(array, dtype, &values);
  if (status == CLUNE_OK) status = array_new(context, &pair, dtype, &range, &region);
  if (status == CLUNE_OK)
    status = find_range(context, values.memory, (cl_ulong)count, dtype, region.memory);
  clune_array_release(values.holder);
  return array_deliver(status, range, result);
}

static clune_status check_map_colors(clune_context *context, clune_array *colors) {
  TRY(array_check_in(context, colors));
  const clune_shape *shape = &colors->layout.shape;
  if (shape->ndim != 2 || shape->dims[0] < 1 || shape->dims[1] != 3)
    return INVALID(context, "the colour map must have shape {n, 3} with n above 0, got %s",
                   shape_text(shape).text);
  return check_channels(colors, "the colour map");
}

static clune_status check_colorize(clune_array *array, const clune_colorize_desc *desc,
                                   clune_dtype dtype) {
  clune_context *context = array->context;
  if (array->layout.shape.ndim != 2)
    return INVALID(context, "needs a 2-D array, got shape %s",
                   shape_text(&array->layout.shape).text);
  if (!clune_colormap_name(desc->colormap))
    return INVALID(context, "%d is no colour map", (int)desc->colormap);
  if (desc->colors) TRY(check_map_colors(context, desc->colors));
  if (!(desc->relief >= 0 && desc->relief <= MOST_RELIEF))
    return INVALID(context, "relief must be from 0 to %d, got %g", MOST_RELIEF, desc->relief);
  if (desc->range && !ends_are_usable(dtype, desc->range[0], desc->range[1]))
    return INVALID(context, "the range needs two different finite %s values, got %g and %g",
                   dtype_name(dtype), desc->range[0], desc->range[1]);
  if (!desc->range_array) return CLUNE_OK;
  if (desc->range) return INVALID(context, "give the range as numbers or as an array, not both");
  TRY(array_check_in(context, desc->range_array));
  if (clune_array_size(desc->range_array) != 2)
    return INVALID(context, "the range needs two values, got shape %s",
                   shape_text(&desc->range_array->layout.shape).text);
  return color_precision(desc->range_array, &dtype);
}

/* Leaves `range` alone if it is given as numbers. */
static clune_status fetch_range(clune_array *values, const clune_colorize_desc *desc,
                                Dense *range) {
  if (desc->range) return CLUNE_OK;
  if (desc->range_array) return dense_as(desc->range_array, values->dtype, range);
  clune_array *found = NULL;
  TRY(clune_finite_range(values, &found));
  clune_status status = dense_as(found, values->dtype, range);
  clune_array_release(found);
  return status;
}

/* `dtype` only picks the program that is built anyway. */
static clune_status spread_colors(clune_array *colors, clune_dtype dtype, Block **map) {
  clune_context *context = colors->context;
  TRY(pool_take(context, MAP_COLORS * sizeof(cl_uint), map));
  Dense dense = {0};
  TRY(dense_as(colors, CLUNE_FLOAT32, &dense));
  cl_long count = colors->layout.shape.dims[0];
  float full = colors->dtype == CLUNE_UINT8    ? UINT8_MAX
               : colors->dtype == CLUNE_UINT16 ? UINT16_MAX
                                               : 1;
  Argument arguments[] = {MEMORY_ARGUMENT(dense.memory), ARGUMENT(count), ARGUMENT(full),
                          MEMORY_ARGUMENT((*map)->memory)};
  clune_status status =
      color_launch(context, &spread_kernel, dtype, arguments, COUNT_OF(arguments), MAP_COLORS);
  clune_array_release(dense.holder);
  return status;
}

static clune_status paint(const Dense *values, const clune_colorize_desc *desc, cl_mem range,
                          cl_mem own_map, cl_mem pixels) {
  clune_context *context = values->holder->context;
  clune_dtype dtype = values->holder->dtype;
  const int64_t *dims = values->holder->layout.shape.dims;
  cl_long height = dims[0], width = dims[1], run = context->traits.gpu_shaped ? LANES : width;
  cl_int colormap = own_map ? -1 : (cl_int)desc->colormap;
  /* The kernel takes differences across two pixels. */
  float steepness =
      (float)(desc->relief * terrain_height * fmin((double)width, (double)height) / 2);
  RealValue low, high;
  Argument arguments[] = {MEMORY_ARGUMENT(values->memory),
                          ARGUMENT(width),
                          ARGUMENT(height),
                          ARGUMENT(run),
                          MEMORY_ARGUMENT(range),
                          color_argument(dtype, desc->range ? desc->range[0] : 0, &low),
                          color_argument(dtype, desc->range ? desc->range[1] : 0, &high),
                          ARGUMENT(colormap),
                          MEMORY_ARGUMENT(own_map),
                          ARGUMENT(steepness),
                          MEMORY_ARGUMENT(pixels)};
  return color_launch(context, &paint_kernel, dtype, arguments, COUNT_OF(arguments),
                      height * divide_up(width, run));
}

static clune_status colorize_into(clune_array *array, const clune_colorize_desc *desc,
                                  clune_dtype dtype, cl_mem pixels) {
  Dense values = {0}, range = {0};
  Block *map = NULL;
  clune_status status = dense_as(array, dtype, &values);
  if (status == CLUNE_OK && desc->colors) status = spread_colors(desc->colors, dtype, &map);
  if (status == CLUNE_OK) status = fetch_range(values.holder, desc, &range);
  if (status == CLUNE_OK)
    status = paint(&values, desc, range.holder ? range.memory : values.memory,
                   map ? map->memory : NULL, pixels);
  pool_give(array->context, map);
  clune_array_release(range.holder);
  clune_array_release(values.holder);
  return status;
}

clune_status clune_colorize(clune_array *array, const clune_colorize_desc *desc,
                            clune_array **result) {
  static const clune_colorize_desc defaults = {0};
  if (!desc) desc = &defaults;
  clune_dtype dtype = CLUNE_AUTO;
  TRY(array_check(array));
  if (!result) return INVALID(array->context, "the result pointer is NULL");
  TRY(color_precision(array, &dtype));
  TRY(check_colorize(array, desc, dtype));

  const int64_t *dims = array->layout.shape.dims;
  clune_array *picture = NULL;
  cl_mem pixels = NULL;
  TRY(picture_new(array->context, dims[0], dims[1], &picture, &pixels));
  clune_status status =
      clune_array_size(array) ? colorize_into(array, desc, dtype, pixels) : CLUNE_OK;
  return array_deliver(status, picture, result);
}
