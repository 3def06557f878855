#include "ops/color/color.h"

#include <float.h>
#include <math.h>

enum { GPU_GROUP = 256 };

clune_status dense_as(clune_array *array, clune_dtype dtype, Dense *dense) {
  clune_array *converted = NULL;
  if (array->dtype != dtype) TRY(clune_astype(array, dtype, &converted));
  Region region = {0};
  clune_status status = array_dense_region(converted ? converted : array, &dense->holder, &region);
  dense->memory = region.memory;
  clune_array_release(converted);
  return status;
}

clune_status color_precision(clune_array *array, clune_dtype *dtype) {
  if (dtype_is_complex(array->dtype))
    return INVALID(array->context, "needs real values, got %s: take abs, angle, real or imag first",
                   dtype_name(array->dtype));
  *dtype = array->dtype == CLUNE_FLOAT64 ? CLUNE_FLOAT64 : CLUNE_FLOAT32;
  return CLUNE_OK;
}

clune_status check_channels(clune_array *array, const char *what) {
  clune_kind kind = dtype_kind(array->dtype);
  if (kind == CLUNE_KIND_BOOL || kind == CLUNE_KIND_FLOAT || array->dtype == CLUNE_UINT8 ||
      array->dtype == CLUNE_UINT16)
    return CLUNE_OK;
  return INVALID(array->context,
                 "%s must be uint8, uint16 or floats from 0 to 1, got %s: use astype", what,
                 dtype_name(array->dtype));
}

Argument color_argument(clune_dtype dtype, double value, RealValue *room) {
  if (dtype == CLUNE_FLOAT64)
    room->full = value;
  else
    room->single = (float)value;
  return (Argument){dtype_size(dtype), room};
}

bool ends_are_usable(clune_dtype dtype, double first, double last) {
  if (dtype == CLUNE_FLOAT64) return isfinite(first) && isfinite(last) && first != last;
  return fabs(first) <= FLT_MAX && fabs(last) <= FLT_MAX && (float)first != (float)last;
}

typedef struct Specialisation {
  const ColorKernel *which;
  clune_dtype dtype;
} Specialisation;

static void write_program(Text *text, const void *data) {
  const Specialisation *wanted = data;
  const char *type = dtype_table[wanted->dtype].part;
  text_format(text, "typedef %s Real;\ntypedef %s8 Real8;\n", type, type);
  const ColorProgram *program = wanted->which->program;
  for (size_t at = 0; at < COUNT_OF(program->sources) && program->sources[at]; at++)
    text_add(text, program->sources[at]);
}

clune_status color_kernel(clune_context *context, const ColorKernel *which, clune_dtype dtype,
                          Kernel **kernel) {
  Specialisation wanted = {which, dtype};
  KernelRecipe recipe = {.name = which->name,
                         .key = &dtype,
                         .key_size = sizeof dtype,
                         .group =
                             context->traits.gpu_shaped ? GPU_GROUP : which->program->cpu_group,
                         .write = write_program,
                         .data = &wanted};
  return kernel_get(context, &recipe, kernel);
}

clune_status color_launch(clune_context *context, const ColorKernel *which, clune_dtype dtype,
                          const Argument *arguments, size_t count, int64_t items) {
  Kernel *kernel = NULL;
  TRY(color_kernel(context, which, dtype, &kernel));
  return launch_groups(context, kernel, arguments, count,
                       (size_t)divide_up(items, (int64_t)kernel->group));
}

clune_status picture_new(clune_context *context, int64_t height, int64_t width,
                         clune_array **picture, cl_mem *memory) {
  Region region;
  TRY(array_new(context, &(clune_shape){3, {height, width, 4}}, CLUNE_UINT8, picture, &region));
  *memory = region.memory;
  return CLUNE_OK;
}
