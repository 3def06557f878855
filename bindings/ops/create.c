/* Making arrays. */
#include "binding.h"
#include "module/library.h"

#include <inttypes.h>

static int push_full(Call *call, const clune_shape *shape, clune_scalar value, clune_dtype dtype) {
  clune_context *context = call_context(call);
  clune_array **result = push_array(call);
  ENGINE(call, clune_full(context, shape, value, dtype, result));
  return 1;
}

static int array(Call *call) {
  clune_dtype dtype = optional_dtype(call, 2);
  clune_scalar scalar;
  if (to_scalar(call, 1, &scalar)) return push_full(call, &(clune_shape){0}, scalar, dtype);
  clune_array *source = to_array(call, 1);
  if (source) {
    if (dtype == CLUNE_AUTO) dtype = clune_array_dtype(source);
    clune_array **result = push_array(call);
    ENGINE(call, clune_astype(source, dtype, result));
    return 1;
  }
  if (type_at(call, 1) != LUA_TTABLE) raise_type(call, 1, "the values", "a table");
  check_array_as(call, 1, "the values", dtype);
  lua_settop(call->L, 1);
  return 1;
}

/* The value is the variant. */
static int constant(Call *call) {
  clune_shape shape = check_shape(call, 1, "the shape");
  clune_dtype dtype = optional_dtype(call, 2);
  if (dtype == CLUNE_AUTO) dtype = clune_default_float(call_context(call));
  return push_full(call, &shape, clune_bool(call->variant), dtype);
}

static int constant_like(Call *call) {
  clune_array *model = check_array(call, 1, "the model");
  clune_dtype dtype = given(call, 2) ? check_dtype(call, 2) : clune_array_dtype(model);
  return push_full(call, clune_array_shape(model), clune_bool(call->variant), dtype);
}

static int full(Call *call) {
  clune_shape shape = check_shape(call, 1, "the shape");
  clune_scalar value = check_scalar(call, 2, "the value");
  return push_full(call, &shape, value, optional_dtype(call, 3));
}

static int empty(Call *call) {
  if (call->state->hide_leftovers) return constant(call);
  clune_shape shape = check_shape(call, 1, "the shape");
  clune_dtype dtype = optional_dtype(call, 2);
  clune_context *context = call_context(call);
  clune_array **result = push_array(call);
  ENGINE(call, clune_empty(context, &shape, dtype, result));
  return 1;
}

static clune_scalar check_real(Call *call, int index, const char *what) {
  check_number(call, index, what);
  return check_scalar(call, index, what);
}

static int range(Call *call) {
  clune_scalar first = check_real(call, 1, "the first value");
  clune_scalar last = check_real(call, 2, "the last value");
  bool skips_step = type_at(call, 3) == LUA_TSTRING && !given(call, 4);
  clune_scalar step =
      given(call, 3) && !skips_step ? check_real(call, 3, "the step") : clune_integer(1);
  clune_dtype dtype = optional_dtype(call, skips_step ? 3 : 4);
  clune_context *context = call_context(call);
  clune_array **result = push_array(call);
  ENGINE(call, clune_range(context, first, last, step, dtype, result));
  return 1;
}

static int linspace(Call *call) {
  clune_scalar first = check_real(call, 1, "the first value");
  clune_scalar last = check_real(call, 2, "the last value");
  int64_t count = check_integer_in(call, 3, "the count", 0, INT64_MAX);
  clune_dtype dtype = optional_dtype(call, 4);
  clune_context *context = call_context(call);
  clune_array **result = push_array(call);
  ENGINE(call, clune_linspace_scalars(context, first, last, count, dtype, result));
  return 1;
}

static int eye(Call *call) {
  if (call->count > 2 || type_at(call, 2) == LUA_TNUMBER)
    return run_composite_method(call, "Extended");
  int64_t side = check_integer_in(call, 1, "the size", 0, INT64_MAX);
  clune_dtype dtype = optional_dtype(call, 2);
  clune_context *context = call_context(call);
  clune_array **result = push_array(call);
  ENGINE(call, clune_eye(context, side, dtype, result));
  return 1;
}

static bool has_named_fields(Call *call, int index) {
  if (type_at(call, index) != LUA_TTABLE || lua_rawlen(call->L, index)) return false;
  lua_pushnil(call->L);
  return lua_next(call->L, index);
}

static int meshgrid(Call *call) {
  if (call->count != 2 || has_named_fields(call, 2)) return run_composite_method(call, "Extended");
  clune_array *x = check_array(call, 1, "x"), *y = check_array(call, 2, "y");
  clune_array **x_grid = push_array(call);
  clune_array **y_grid = push_array(call);
  ENGINE(call, clune_meshgrid(x, y, x_grid, y_grid));
  return 2;
}

static bool has_size(const clune_shape *shape, int64_t size) {
  double product = 1; /* exact as far as any string can reach, and never overflows */
  for (int axis = 0; axis < shape->ndim; axis++) product *= (double)shape->dims[axis];
  return product == (double)size;
}

static int from_bytes(Call *call) {
  size_t length;
  const char *bytes = check_string(call, 1, "the bytes", &length);
  clune_dtype dtype = check_dtype(call, 2);
  size_t size = clune_dtype_size(dtype);
  if (length % size != 0)
    raise_error(call, "%zu bytes are not a whole number of %s elements, which have %zu each",
                length, clune_dtype_name(dtype), size);
  int64_t count = (int64_t)(length / size);
  clune_shape shape =
      given(call, 3) ? check_shape(call, 3, "the shape") : (clune_shape){1, {count}};
  if (!has_size(&shape, count))
    raise_error(call, "%zu bytes are %" PRId64 " %s elements, which do not make the shape %s",
                length, count, clune_dtype_name(dtype), push_shape_text(call, &shape));
  clune_context *context = call_context(call);
  clune_array **result = push_array(call);
  ENGINE(call, clune_from_host(context, &shape, dtype, bytes, result));
  return 1;
}

TOPIC(create) = {
    {"array", array, 2},
    {"zeros", constant, 2, FUNCTION, 0},
    {"ones", constant, 2, FUNCTION, 1},
    {"zeros_like", constant_like, 2, METHOD, 0},
    {"ones_like", constant_like, 2, METHOD, 1},
    {"full", full, 3},
    {"empty", empty, 2},
    {"range", range, 4},
    {"linspace", linspace, 4},
    {"eye", eye, 3},
    {"meshgrid", meshgrid, ANY_COUNT, METHOD},
    {"frombytes", from_bytes, 3},
    {NULL},
};
