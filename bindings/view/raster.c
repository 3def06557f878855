/* The kernels that draw long series and large fields, in whichever context their arrays have. */
#include "system.h"

extern const char embedded_view_marks_cl[], embedded_view_place_cl[], embedded_view_resample_cl[],
    embedded_view_strokes_cl[];

enum { GROUP = 64, MOST_ARGUMENTS = 16, MOST_LANES = 8, FIRST_ARGUMENT = 5 };

static void release_kernel(void *kernel) {
  clune_kernel_release(kernel);
}

static const ObjectType kernel_type = {"plot kernel", release_kernel};

/* Leaves the kernel on the stack. The context keeps the build. */
static clune_kernel *push_kernel(Call *call, const char *name, clune_dtype real) {
  static const char *const names[] = {"strokes", "marks", "resample", NULL};
  static const char *const sources[] = {embedded_view_strokes_cl, embedded_view_marks_cl,
                                        embedded_view_resample_cl};
  const char *source = sources[check_enum(call, 1, "the program", names)];
  clune_define axis = {"Axis", real == CLUNE_FLOAT64 ? "double8" : "float8"};
  clune_program_desc desc = {.source =
                                 lua_pushfstring(call->L, "%s%s", embedded_view_place_cl, source),
                             .real = real,
                             .defines = &axis,
                             .define_count = 1,
                             .no_files = true};
  void **slot = push_object(call, &kernel_type);
  clune_kernel *kernel = NULL;
  ENGINE(call, clune_kernel_build(call_context(call), &desc, name, &kernel));
  return *slot = kernel;
}

static clune_argument read_argument(Call *call, int index, clune_scalar *lanes) {
  clune_array *array = to_array(call, index);
  if (array) return clune_array_argument(array);
  if (!lua_istable(call->L, index))
    return clune_scalar_argument(check_scalar(call, index, "an argument"));
  size_t count = 0;
  for (; count < MOST_LANES && lua_rawgeti(call->L, index, (lua_Integer)count + 1); count++) {
    lanes[count] = check_scalar(call, -1, "a lane");
    lua_pop(call->L, 1);
  }
  return clune_vector_argument(lanes, count);
}

/* launch(program, kernel, real, items, ...) runs at least that many items. */
static int launch(Call *call) {
  clune_argument arguments[MOST_ARGUMENTS];
  clune_scalar lanes[MOST_ARGUMENTS][MOST_LANES];
  size_t count = 0;
  luaL_checkstack(call->L, 2 * MOST_ARGUMENTS, NULL);
  for (; FIRST_ARGUMENT + (int)count <= call->count; count++)
    arguments[count] = read_argument(call, FIRST_ARGUMENT + (int)count, lanes[count]);
  clune_kernel *kernel =
      push_kernel(call, check_string(call, 2, "the kernel", NULL), check_dtype(call, 3));
  size_t most = clune_kernel_describe(kernel)->max_group;
  clune_launch_desc desc = {.items = {1, {check_integer(call, 4, "the items")}},
                            .group = {1, {most < GROUP ? (int64_t)most : GROUP}},
                            .round = true};
  ENGINE(call, clune_launch(kernel, &desc, arguments, count));
  return 0;
}

/* zeros_beside(array, shape, dtype) */
static int zeros_beside(Call *call) {
  clune_shape shape = check_shape(call, 2, "the shape");
  clune_dtype dtype = check_dtype(call, 3);
  clune_array **result = push_array(call);
  ENGINE(call, clune_full(call_context(call), &shape, clune_integer(0), dtype, result));
  return 1;
}

/* array_beside(array or nil, list, dtype) */
static int array_beside(Call *call) {
  check_array_as(call, 2, "the values", check_dtype(call, 3));
  lua_pushvalue(call->L, 2);
  return 1;
}

/* Whether the device of an array, or else the default one, is a CPU, and whether it has float64. */
static int device_of(Call *call) {
  const clune_device_info *device = clune_device(call_context(call));
  lua_pushboolean(call->L, device->type == CLUNE_DEVICE_CPU);
  lua_pushboolean(call->L, device->float64);
  return 2;
}

const FunctionRow raster_functions[] = {{"launch", launch, FIRST_ARGUMENT - 1 + MOST_ARGUMENTS},
                                        {"zeros_beside", zeros_beside, 3},
                                        {"array_beside", array_beside, 3},
                                        {"device_of", device_of, 1},
                                        {NULL}};
