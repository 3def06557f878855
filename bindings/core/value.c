/* Numbers, strings, lists, shapes and axes, between Lua and C. */
#include "module.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *push_string_description(lua_State *L, int index) {
  enum { SHOWN = 40 };
  size_t length;
  const char *text = lua_tolstring(L, index, &length);
  char shown[SHOWN + 1] = "";
  for (size_t i = 0; i < length && i < SHOWN; i++)
    shown[i] = (char)((unsigned char)text[i] < ' ' ? '?' : text[i]);
  return lua_pushfstring(L, "the string '%s%s'", shown, length > SHOWN ? "..." : "");
}

const char *push_description(Call *call, int index) {
  lua_State *L = call->L;
  luaL_checkstack(L, 6, NULL);
  switch (type_at(call, index)) {
  case LUA_TNONE: return lua_pushliteral(L, "nothing");
  case LUA_TNIL: return lua_pushliteral(L, "nil");
  case LUA_TBOOLEAN: return lua_pushstring(L, lua_toboolean(L, index) ? "true" : "false");
  case LUA_TNUMBER: lua_pushvalue(L, index); return lua_tostring(L, -1);
  case LUA_TSTRING: return push_string_description(L, index);
  default: break;
  }
  const char *object = push_object_description(call, index);
  return object ? object : lua_pushfstring(L, "a %s", luaL_typename(L, index));
}

const char *push_shape_text(Call *call, const clune_shape *shape) {
  char text[CLUNE_MAX_AXES * 24] = "";
  size_t length = 0;
  for (int axis = 0; axis < shape->ndim; axis++)
    length += (size_t)snprintf(text + length, sizeof text - length, "%s%" PRId64, axis ? ", " : "",
                               shape->dims[axis]);
  luaL_checkstack(call->L, 2, NULL);
  return lua_pushfstring(call->L, "{%s}", text);
}

bool check_bool(Call *call, int index, const char *what) {
  if (type_at(call, index) != LUA_TBOOLEAN) raise_type(call, index, what, "true or false");
  return lua_toboolean(call->L, index);
}

double check_number(Call *call, int index, const char *what) {
  if (type_at(call, index) != LUA_TNUMBER) raise_type(call, index, what, "a number");
  return lua_tonumber(call->L, index);
}

int64_t check_integer(Call *call, int index, const char *what) {
  int whole = 0;
  int64_t value = type_at(call, index) == LUA_TNUMBER ? lua_tointegerx(call->L, index, &whole) : 0;
  if (!whole) raise_type(call, index, what, "a whole number");
  return value;
}

int64_t check_integer_in(Call *call, int index, const char *what, int64_t least, int64_t most) {
  int64_t value = check_integer(call, index, what);
  if (value >= least && value <= most) return value;
  if (most == INT64_MAX)
    raise_error(call, "%s must be at least %" PRId64 ", got %" PRId64, what, least, value);
  raise_error(call, "%s must be from %" PRId64 " to %" PRId64 ", got %" PRId64, what, least, most,
              value);
}

const char *check_string(Call *call, int index, const char *what, size_t *length) {
  if (type_at(call, index) != LUA_TSTRING) raise_type(call, index, what, "a string");
  size_t bytes;
  const char *text = lua_tolstring(call->L, index, &bytes);
  if (length)
    *length = bytes;
  else if (strlen(text) != bytes)
    raise_error(call, "%s must not contain a zero byte", what);
  return text;
}

size_t check_list(Call *call, int index, const char *what) {
  lua_State *L = call->L;
  if (type_at(call, index) != LUA_TTABLE) raise_type(call, index, what, "a list");
  luaL_checkstack(L, 4, NULL);
  index = lua_absindex(L, index);
  size_t length = lua_rawlen(L, index), found = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1), found++) {
    lua_Integer key = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (key < 1 || (size_t)key > length)
      raise_error(call, "%s must be a list with the keys 1 to n, but has %s as a key", what,
                  push_description(call, -2));
  }
  if (found != length) raise_error(call, "%s must be a list without holes, but holds nil", what);
  return length;
}

/* A table with the key `re` or `im` is meant as a complex number; a missing part is 0. */
static bool to_complex(Call *call, int index, clune_scalar *scalar) {
  lua_State *L = call->L;
  if (lua_rawlen(L, index) > 0) return false;
  luaL_checkstack(L, 4, NULL);
  index = lua_absindex(L, index);
  double parts[2] = {0, 0};
  int found = 0, others = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "";
    bool imaginary = strcmp(key, "im") == 0;
    if (imaginary || strcmp(key, "re") == 0) {
      parts[imaginary] = check_number(call, -1, "each part of a complex number");
      found++;
    } else {
      others++;
    }
  }
  if (found && others) raise_error(call, "a complex number has the keys re and im, and no others");
  *scalar = clune_complex(parts[0], parts[1]);
  return found > 0;
}

bool to_scalar(Call *call, int index, clune_scalar *scalar) {
  lua_State *L = call->L;
  switch (type_at(call, index)) {
  case LUA_TNUMBER:
    *scalar = lua_isinteger(L, index) ? clune_integer(lua_tointeger(L, index))
                                      : clune_real(lua_tonumber(L, index));
    return true;
  case LUA_TBOOLEAN: *scalar = clune_bool(lua_toboolean(L, index)); return true;
  case LUA_TTABLE: return to_complex(call, index, scalar);
  default: return false;
  }
}

clune_scalar check_scalar(Call *call, int index, const char *what) {
  clune_scalar scalar;
  if (!to_scalar(call, index, &scalar)) raise_type(call, index, what, "a number");
  return scalar;
}

void push_scalar(Call *call, clune_scalar scalar) {
  lua_State *L = call->L;
  switch (scalar.kind) {
  case CLUNE_KIND_BOOL: lua_pushboolean(L, scalar.integer != 0); break;
  case CLUNE_KIND_FLOAT: lua_pushnumber(L, scalar.real); break;
  case CLUNE_KIND_COMPLEX:
    lua_createtable(L, 0, 2);
    lua_pushnumber(L, scalar.real);
    lua_setfield(L, -2, "re");
    lua_pushnumber(L, scalar.imag);
    lua_setfield(L, -2, "im");
    break;
  default: lua_pushinteger(L, scalar.integer); break;
  }
}

#define DTYPE_NAME(enumerator, name, ...) name,

clune_dtype check_dtype(Call *call, int index) {
  static const char *const names[] = {CLUNE_DTYPE_TABLE(DTYPE_NAME) NULL};
  if (type_at(call, index) == LUA_TNUMBER)
    raise_error(call,
                "the dtype must be a name such as 'float32', got %s; "
                "several sizes go in one list, as in {2, 3}",
                push_description(call, index));
  return (clune_dtype)(CLUNE_BOOL + check_enum(call, index, "the dtype", names));
}

clune_dtype optional_dtype(Call *call, int index) {
  return given(call, index) ? check_dtype(call, index) : CLUNE_AUTO;
}

int check_integers(Call *call, int index, const char *what, int64_t *values) {
  lua_State *L = call->L;
  if (type_at(call, index) == LUA_TNUMBER) {
    values[0] = check_integer(call, index, what);
    return 1;
  }
  if (type_at(call, index) != LUA_TTABLE)
    raise_type(call, index, what, "a whole number or a list of them");
  size_t count = check_list(call, index, what);
  if (count > CLUNE_MAX_AXES)
    raise_error(call, "%s has %zu entries, but an array has at most %d axes", what, count,
                CLUNE_MAX_AXES);
  for (int i = 0; i < (int)count; i++) {
    int whole = 0;
    values[i] = lua_rawgeti(L, index, i + 1) == LUA_TNUMBER ? lua_tointegerx(L, -1, &whole) : 0;
    if (!whole)
      raise_error(call, "entry %d of %s must be a whole number, got %s", i + 1, what,
                  push_description(call, -1));
    lua_pop(L, 1);
  }
  return (int)count;
}

clune_shape check_shape(Call *call, int index, const char *what) {
  clune_shape shape = {0};
  shape.ndim = check_integers(call, index, what, shape.dims);
  for (int axis = 0; axis < shape.ndim; axis++)
    if (shape.dims[axis] < 0)
      raise_error(call, "%s must have no negative size, got %s", what,
                  push_shape_text(call, &shape));
  return shape;
}

void push_shape(Call *call, const clune_shape *shape) {
  lua_createtable(call->L, shape->ndim, 0);
  for (int axis = 0; axis < shape->ndim; axis++) {
    lua_pushinteger(call->L, shape->dims[axis]);
    lua_rawseti(call->L, -2, axis + 1);
  }
}

static int engine_axis(Call *call, int64_t axis, int ndim) {
  if (axis == 0) raise_error(call, "there is no axis 0: axes start at 1, and -1 is the last");
  if (axis > ndim || axis < -ndim)
    raise_error(call, "axis %" PRId64 " is out of range for %d %s", axis, ndim,
                ndim == 1 ? "axis" : "axes");
  return (int)(axis > 0 ? axis - 1 : axis + ndim);
}

/* Replaces {axis = x} by x. */
static void unwrap_axis(Call *call, int index) {
  static const char *const keys[] = {"axis", NULL};
  if (type_at(call, index) != LUA_TTABLE || lua_rawlen(call->L, index) > 0) return;
  int options = check_options(call, index, keys);
  if (push_option(call, options, "axis")) lua_replace(call->L, options);
}

int check_axis(Call *call, int index, int ndim) {
  unwrap_axis(call, index);
  return engine_axis(call, check_integer(call, index, "the axis"), ndim);
}

clune_axes check_repeatable_axes(Call *call, int index, int ndim) {
  int64_t listed[CLUNE_MAX_AXES];
  unwrap_axis(call, index);
  clune_axes axes = {check_integers(call, index, "the axis", listed)};
  for (int i = 0; i < axes.count; i++) axes.axes[i] = engine_axis(call, listed[i], ndim);
  return axes;
}

clune_axes check_axes(Call *call, int index, int ndim) {
  clune_axes axes = check_repeatable_axes(call, index, ndim);
  unsigned seen = 0;
  for (int i = 0; i < axes.count; i++) {
    if (seen & 1U << axes.axes[i]) raise_error(call, "axis %d is listed twice", axes.axes[i] + 1);
    seen |= 1U << axes.axes[i];
  }
  return axes;
}

static int allocate_buffer(lua_State *L) {
  lua_newuserdatauv(L, (size_t)lua_tointeger(L, 1), 0);
  return 1;
}

void *push_buffer(Call *call, size_t count, size_t size) {
  enum { SMALL = 1 << 16 };
  lua_State *L = call->L;
  luaL_checkstack(L, 4, NULL);
  if (size && count > (size_t)(PTRDIFF_MAX / 2) / size)
    raise_error(call, "not enough host memory for %zu elements", count);
  size_t bytes = count * size;
  if (bytes < SMALL) return lua_newuserdatauv(L, bytes, 0);
  /* Lua's own "not enough memory" would name neither the call nor the size. */
  lua_pushcfunction(L, allocate_buffer);
  lua_pushinteger(L, (lua_Integer)bytes);
  int status = lua_pcall(L, 1, 1, 0);
  if (status == LUA_ERRMEM) raise_error(call, "not enough memory on the host for %zu bytes", bytes);
  if (status != LUA_OK) lua_error(L);
  return lua_touserdata(L, -1);
}
