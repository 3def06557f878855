/* The bindings' checks, for embedded Lua, so that both languages accept and say the same things. */
#include "module.h"

enum { MOST_NAMES = 64 };

static const char *what_of(Call *call) {
  return check_string(call, 1, "the description", NULL);
}

/* (message) raises at the script's line. */
static int fail(Call *call) {
  raise_message(call, check_string(call, 1, "the message", NULL));
}

static int describe(Call *call) {
  push_description(call, 1);
  return 1;
}

static int is_array(Call *call) {
  lua_pushboolean(call->L, to_array(call, 1) != NULL);
  return 1;
}

static int is_scalar(Call *call) {
  lua_pushboolean(call->L, to_scalar(call, 1, &(clune_scalar){0}));
  return 1;
}

/* (what, value, ...) converts a table as if the rest were the other arguments. */
static int as_array(Call *call) {
  check_array(call, 2, what_of(call));
  lua_settop(call->L, 2);
  return 1;
}

/* (what, value) gives its length. */
static int as_list(Call *call) {
  lua_pushinteger(call->L, (lua_Integer)check_list(call, 2, what_of(call)));
  return 1;
}

/* (what, value) */
static int as_shape(Call *call) {
  clune_shape shape = check_shape(call, 2, what_of(call));
  push_shape(call, &shape);
  return 1;
}

/* (name) gives the dtype's kind and its size in bytes. */
static int as_dtype(Call *call) {
  static const char *const kinds[] = {[CLUNE_KIND_BOOL] = "bool",
                                      [CLUNE_KIND_SIGNED] = "signed",
                                      [CLUNE_KIND_UNSIGNED] = "unsigned",
                                      [CLUNE_KIND_FLOAT] = "float",
                                      [CLUNE_KIND_COMPLEX] = "complex"};
  clune_dtype dtype = check_dtype(call, 1);
  lua_pushstring(call->L, kinds[clune_dtype_kind(dtype)]);
  lua_pushinteger(call->L, (lua_Integer)clune_dtype_size(dtype));
  return 2;
}

/* (dtype, number) gives what an element would hold. */
static int as_element(Call *call) {
  clune_dtype dtype = check_dtype(call, 1);
  double element[2] = {0};
  clune_scalar_store(clune_real(lua_tonumber(call->L, 2)), dtype, element, NULL);
  push_scalar(call, clune_scalar_load(dtype, element));
  return 1;
}

/* (axes, ndim) gives a list of positive axes. */
static int as_axes(Call *call) {
  clune_axes axes = check_axes(call, 1, (int)check_integer(call, 2, "the number of axes"));
  clune_shape listed = {axes.count};
  for (int i = 0; i < axes.count; i++) listed.dims[i] = axes.axes[i] + 1;
  push_shape(call, &listed);
  return 1;
}

/* (what, value, names) */
static int as_choice(Call *call) {
  const char *names[MOST_NAMES + 1];
  check_names(call, 3, names, MOST_NAMES);
  check_enum(call, 2, what_of(call), names);
  return 0;
}

/* (value, keys) gives the table of options, or nothing. */
static int as_options(Call *call) {
  const char *keys[MOST_NAMES + 1];
  check_names(call, 2, keys, MOST_NAMES);
  if (!check_options(call, 1, keys)) return 0;
  lua_settop(call->L, 1);
  return 1;
}

/* (...) gives the dtype of arithmetic on these arrays and numbers. */
static int result_type(Call *call) {
  clune_operand *operands = push_buffer(call, (size_t)call->count + 1, sizeof *operands);
  for (int k = 0; k < call->count; k++) operands[k] = check_operand(call, k + 1, "an operand");
  clune_dtype dtype = CLUNE_AUTO;
  ENGINE(call, clune_result_type(call_context(call), operands, (size_t)call->count, &dtype));
  lua_pushstring(call->L, clune_dtype_name(dtype));
  return 1;
}

/* (condition, message) raises now or at the next wait, unless all of the array is true. */
static int require_all(Call *call) {
  clune_array *condition = check_array(call, 1, "the condition");
  const char *message = check_string(call, 2, "the message", NULL);
  ENGINE(call, clune_require(condition, message));
  return 0;
}

static int default_float(Call *call) {
  lua_pushstring(call->L, clune_dtype_name(clune_default_float(call_context(call))));
  return 1;
}

TOPIC(lua_checks) = {
    {"fail", fail, 1, INTERNAL},
    {"describe", describe, 1, INTERNAL},
    {"is_array", is_array, 1, INTERNAL},
    {"is_scalar", is_scalar, 1, INTERNAL},
    {"as_array", as_array, ANY_COUNT, INTERNAL},
    {"as_list", as_list, 2, INTERNAL},
    {"as_shape", as_shape, 2, INTERNAL},
    {"as_dtype", as_dtype, 1, INTERNAL},
    {"as_element", as_element, 2, INTERNAL},
    {"as_axes", as_axes, 2, INTERNAL},
    {"as_choice", as_choice, 3, INTERNAL},
    {"as_options", as_options, 2, INTERNAL},
    {"result_type", result_type, ANY_COUNT, INTERNAL},
    {"require", require_all, 2, INTERNAL},
    {"default_float", default_float, 0, INTERNAL},
    {NULL},
};
