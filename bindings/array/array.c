/* The array type: its fields and operators, and reading and writing whole arrays. */
#include "array/array.h"
#include "module.h"

#include <limits.h>
#include <string.h>

static clune_array *check_self(Call *call) {
  return check_object(call, 1, &array_type);
}

char *push_elements(Call *call, clune_array *array) {
  size_t count = (size_t)clune_array_size(array), size = clune_dtype_size(clune_array_dtype(array));
  char *elements = push_buffer(call, count, size);
  ENGINE(call, clune_read(array, elements, count * size));
  return elements;
}

/* Returns the first element that it did not use. */
static const char *push_nested(Call *call, const clune_shape *shape, int axis, clune_dtype dtype,
                               const char *element) {
  if (axis == shape->ndim) {
    push_scalar(call, clune_scalar_load(dtype, element));
    return element + clune_dtype_size(dtype);
  }
  lua_createtable(call->L, (int)shape->dims[axis], 0);
  for (int64_t i = 1; i <= shape->dims[axis]; i++) {
    element = push_nested(call, shape, axis + 1, dtype, element);
    lua_rawseti(call->L, -2, i);
  }
  return element;
}

static int to_table(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  const clune_shape *shape = clune_array_shape(array);
  int64_t entries = 1;
  for (int axis = 0; axis < shape->ndim && entries > 0; axis++) {
    if (shape->dims[axis] > INT_MAX / entries)
      raise_error(call, "an array of shape %s is too large for a table; use tobytes, or a slice",
                  push_shape_text(call, shape));
    entries *= shape->dims[axis];
  }
  const char *elements = push_elements(call, array);
  luaL_checkstack(call->L, CLUNE_MAX_AXES + 2, NULL);
  push_nested(call, shape, 0, clune_array_dtype(array), elements);
  return 1;
}

static int to_bytes(Call *call) {
  const char *elements = push_elements(call, check_array(call, 1, "the input"));
  lua_pushlstring(call->L, elements, lua_rawlen(call->L, -1));
  return 1;
}

static int item(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  if (clune_array_size(array) != 1) raise_type(call, 1, "the input", "an array of one element");
  clune_scalar value;
  ENGINE(call, clune_get(array, 0, &value));
  push_scalar(call, value);
  return 1;
}

/* Upvalues: the elements and their dtype. */
static int next_element(lua_State *L) {
  clune_dtype dtype = (clune_dtype)lua_tointeger(L, lua_upvalueindex(2));
  size_t size = clune_dtype_size(dtype), position = (size_t)lua_tointeger(L, 2);
  if (position >= lua_rawlen(L, lua_upvalueindex(1)) / size) return 0;
  const char *elements = lua_touserdata(L, lua_upvalueindex(1));
  lua_pushinteger(L, (lua_Integer)position + 1);
  push_scalar(&(Call){.L = L}, clune_scalar_load(dtype, elements + position * size));
  return 2;
}

int push_element_iterator(Call *call, clune_array *array) {
  push_elements(call, array);
  lua_pushinteger(call->L, clune_array_dtype(array));
  lua_pushcclosure(call->L, next_element, 2);
  lua_pushnil(call->L);
  lua_pushinteger(call->L, 0);
  return 3;
}

static int64_t check_length(Call *call, const clune_array *array) {
  const clune_shape *shape = clune_array_shape(array);
  if (shape->ndim == 0) raise_error(call, "an array with no axes has no length; read it with item");
  return shape->dims[0];
}

static int next_row(Call *call) {
  clune_array *array = check_self(call);
  clune_span row = {.start = check_integer_in(call, 2, "the position", 0, INT64_MAX), .drop = true};
  if (row.start >= check_length(call, array)) return 0;
  lua_pushinteger(call->L, row.start + 1);
  clune_array **result = push_array(call);
  ENGINE(call, clune_slice(array, &row, 1, result));
  return 2;
}

static int pairs(Call *call) {
  call->name = "pairs";
  clune_array *array = check_self(call);
  check_length(call, array);
  if (clune_array_shape(array)->ndim == 1) return push_element_iterator(call, array);
  push_default_scope(call->L);
  push_function(call->L, &(FunctionRow){"pairs", next_row, 2}, -1);
  lua_pushvalue(call->L, 1);
  lua_pushinteger(call->L, 0);
  return 3;
}

static int length(Call *call) {
  call->name = "#";
  lua_pushinteger(call->L, check_length(call, check_self(call)));
  return 1;
}

static int assign(Call *call) {
  clune_array *target = check_target(call, 1, "the target");
  clune_operand source = check_source(call, 2, target);
  ENGINE(call, clune_assign(target, source));
  lua_settop(call->L, 1);
  return 1;
}

static int fill(Call *call) {
  check_target(call, 1, "the target");
  clune_array *source = to_array(call, 2);
  if (!source || clune_array_shape(source)->ndim > 0) check_scalar(call, 2, "the value");
  return assign(call);
}

static int copy(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  clune_array **result = push_array(call);
  ENGINE(call, clune_copy(array, result));
  return 1;
}

static int as_type(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  clune_dtype dtype = check_dtype(call, 2);
  clune_array **result = push_array(call);
  ENGINE(call, clune_astype(array, dtype, result));
  return 1;
}

static int refuse_order(Call *call) {
  call->name = call->variant == CLUNE_LT ? "'<' or '>'" : "'<=' or '>='";
  raise_error(call, "Lua's comparisons give one boolean, so they cannot compare arrays; "
                    "use lt, le, gt or ge, as in a:lt(b)");
}

/* NumPy's names for what has another here. */
static void refuse_foreign_name(Call *call, const char *key) {
  static const char *const names[][2] = {{"T", "transpose"},
                                         {"tolist", "totable"},
                                         {"get", "totable"},
                                         {"ravel", "flatten"},
                                         {"length", "size"}};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strcmp(key, names[i][0]) == 0)
      raise_error(call, "no field or method '%s'; did you mean '%s'?", key, names[i][1]);
}

static int field(Call *call) {
  lua_State *L = call->L;
  clune_array *array = check_self(call);
  const char *key = lua_tostring(L, 2);
  if (strcmp(key, "shape") == 0) {
    push_shape(call, clune_array_shape(array));
  } else if (strcmp(key, "ndim") == 0) {
    lua_pushinteger(L, clune_array_shape(array)->ndim);
  } else if (strcmp(key, "size") == 0) {
    lua_pushinteger(L, clune_array_size(array));
  } else if (strcmp(key, "dtype") == 0) {
    lua_pushstring(L, clune_dtype_name(clune_array_dtype(array)));
  } else if (strcmp(key, "flat") == 0) {
    push_flat(call);
  } else {
    refuse_foreign_name(call, key);
    return 0;
  }
  return 1;
}

static void release_array(void *array) {
  clune_array_release(array);
}

#define OPERATOR(name, op) \
  { name, apply_operation, ANY_COUNT, FUNCTION, op }

static const FunctionRow metamethods[] = {
    {"__newindex", write_index, 3},
    {"__len", length, ANY_COUNT},
    {"__pairs", pairs, 1},
    {"__tostring", array_to_string, 1},
    {"__lt", refuse_order, 2, FUNCTION, CLUNE_LT},
    {"__le", refuse_order, 2, FUNCTION, CLUNE_LE},
    OPERATOR("__add", CLUNE_ADD),
    OPERATOR("__sub", CLUNE_SUBTRACT),
    OPERATOR("__mul", CLUNE_MULTIPLY),
    OPERATOR("__div", CLUNE_DIVIDE),
    OPERATOR("__idiv", CLUNE_FLOOR_DIVIDE),
    OPERATOR("__mod", CLUNE_MOD),
    OPERATOR("__pow", CLUNE_POWER),
    OPERATOR("__unm", CLUNE_NEGATIVE),
    OPERATOR("__band", CLUNE_AND),
    OPERATOR("__bor", CLUNE_OR),
    OPERATOR("__bxor", CLUNE_XOR),
    OPERATOR("__bnot", CLUNE_NOT),
    OPERATOR("__shl", CLUNE_SHIFT_LEFT),
    OPERATOR("__shr", CLUNE_SHIFT_RIGHT),
    {NULL},
};

static const char *const field_names[] = {"shape", "ndim", "size", "dtype", "flat", NULL};

const ObjectType array_type = {"array", release_array, metamethods, field, read_index, field_names};

TOPIC(array) = {
    {"totable", to_table, 1, METHOD}, {"tobytes", to_bytes, 1, METHOD}, {"item", item, 1, METHOD},
    {"assign", assign, 2, METHOD},    {"fill", fill, 2, METHOD},        {"copy", copy, 1, METHOD},
    {"astype", as_type, 2, METHOD},   {"free", free_object, 1, METHOD}, {NULL},
};
