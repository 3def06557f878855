/* cl.each. A call that is like an earlier one is launched from here, by the plan that lib/each.lua
 * left, at a tenth of the cost. Anything else goes to that file. */
#include "kernel/kernel.h"
#include "module.h"
#include "module/library.h"

#include <string.h>

/* A plan is a list of these. Its steps, sources, terms and sizes are flat lists of numbers. */
enum { DUMP = 1, KERNEL, RECORD, MESSAGES, STEPS, KEYS, DETAILS, SOURCES, TERMS, SIZES };
enum { UPVALUE = 1, FIELD, LENGTH, WIDTH };
enum { INTEGER = 1, REAL, BOOLEAN, ARRAY, AGAIN, SAME, CLOSURE, TABLE };
enum { MOST_CAPTURES = 64, MOST_ARGUMENTS = 128, FUNCTION_INDEX = 2 };

static const char PLANS_KEY = 0;

/* Places on the stack, and what has been found there. Capture k is at `found` + k. */
typedef struct Repeat {
  Call *call;
  int plan, found;
  clune_shape shape;
  clune_array *arrays[MOST_CAPTURES + 1];
} Repeat;

static lua_Integer number_at(lua_State *L, int list, lua_Integer place) {
  lua_rawgeti(L, list, place);
  lua_Integer number = lua_tointeger(L, -1);
  lua_pop(L, 1);
  return number;
}

typedef struct Rest {
  const char *bytes;
  size_t length;
} Rest;

static int match_piece(lua_State *L, const void *piece, size_t length, void *data) {
  (void)L;
  Rest *rest = data;
  if (length > rest->length || memcmp(piece, rest->bytes, length) != 0) return 1;
  *rest = (Rest){rest->bytes + length, rest->length - length};
  return 0;
}

/* Whether the function at `index` has the bytecode on top of the stack. */
static bool has_bytecode(lua_State *L, int index) {
  Rest rest;
  rest.bytes = lua_tolstring(L, -1, &rest.length);
  lua_pushvalue(L, index);
  bool same = lua_isfunction(L, -1) && lua_dump(L, match_piece, &rest, false) == 0 && !rest.length;
  lua_pop(L, 1);
  return same;
}

/* Plans are kept weakly, so that they hold no context open, and by where the function is written.
 */
static void push_plans_and_key(lua_State *L, int function, lua_Integer variant) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &PLANS_KEY) != LUA_TTABLE) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "v");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &PLANS_KEY);
  }
  lua_Debug about;
  lua_pushvalue(L, function);
  lua_getinfo(L, ">S", &about);
  lua_pushinteger(L,
                  (lua_Integer)((uintptr_t)about.source << 16 ^ (uintptr_t)about.linedefined << 5) ^
                      variant);
}

/* Pushes a capture, and runs no Lua code to get it. */
static bool push_capture(Repeat *repeat, int parent, int way, int place) {
  lua_State *L = repeat->call->L;
  int from = repeat->found + parent;
  const clune_shape *shape = way == WIDTH ? clune_array_shape(repeat->arrays[parent]) : NULL;
  if (way == UPVALUE) return lua_getupvalue(L, from, (int)number_at(L, repeat->plan + KEYS, place));
  if (way == FIELD) {
    lua_rawgeti(L, repeat->plan + KEYS, place);
    return lua_rawget(L, from) != LUA_TNIL || !lua_getmetatable(L, from);
  }
  lua_pushinteger(L, shape ? shape->dims[shape->ndim - 1] : (lua_Integer)lua_rawlen(L, from));
  return shape || !lua_getmetatable(L, from);
}

static bool is_new_array(Repeat *repeat, int place, lua_Integer ndim, const char *dtype) {
  lua_State *L = repeat->call->L;
  clune_array *array = repeat->arrays[place] = to_array(repeat->call, -2);
  for (int other = 1; other < place; other++)
    if (lua_rawequal(L, repeat->found + other, -2)) return false;
  return array && clune_array_shape(array)->ndim == ndim &&
         strcmp(clune_dtype_name(clune_array_dtype(array)), dtype) == 0;
}

/* The capture is under its detail, on top of the stack. */
static bool is_as_before(Repeat *repeat, int place, int kind, lua_Integer number) {
  lua_State *L = repeat->call->L;
  int top = lua_gettop(L);
  switch (kind) {
  case INTEGER: return lua_isinteger(L, -2);
  case REAL: return lua_type(L, -2) == LUA_TNUMBER && !lua_isinteger(L, -2);
  case BOOLEAN: return lua_isboolean(L, -2);
  case ARRAY: return is_new_array(repeat, place, number, lua_tostring(L, -1));
  case AGAIN: return lua_rawequal(L, -2, repeat->found + (int)number);
  case SAME: return lua_rawequal(L, -2, -1);
  case CLOSURE: return has_bytecode(L, top - 1);
  default:
    if (!lua_istable(L, -2)) return false;
    /* A vec has `number` components. */
    bool is_vec = luaL_getmetafield(L, -2, "__name") == LUA_TSTRING &&
                  strcmp(lua_tostring(L, -1), "clune.vec") == 0;
    lua_settop(L, top);
    return number == (is_vec ? (lua_Integer)lua_rawlen(L, -2) : 0);
  }
}

/* The first capture is the function itself. */
static bool follow(Repeat *repeat) {
  lua_State *L = repeat->call->L;
  int steps = repeat->plan + STEPS, count = (int)lua_rawlen(L, steps) / 4;
  if (count > MOST_CAPTURES || !lua_checkstack(L, count + LUA_MINSTACK)) return false;
  repeat->found = lua_gettop(L);
  lua_pushvalue(L, FUNCTION_INDEX);
  for (int place = 2, at = 4; place <= count; place++, at += 4) {
    if (!push_capture(repeat, (int)number_at(L, steps, at + 1), (int)number_at(L, steps, at + 2),
                      place))
      return false;
    lua_rawgeti(L, repeat->plan + DETAILS, place);
    if (!is_as_before(repeat, place, (int)number_at(L, steps, at + 3), number_at(L, steps, at + 4)))
      return false;
    lua_pop(L, 1);
  }
  return true;
}

/* A capture, or a length of it; a size of the launch where `place` is 0; or the record. */
static clune_argument argument_of(Repeat *repeat, int place, int axis, clune_array *record) {
  lua_State *L = repeat->call->L;
  if (place < 0) return clune_array_argument(record);
  if (axis) {
    const clune_shape *shape = place ? clune_array_shape(repeat->arrays[place]) : &repeat->shape;
    return clune_scalar_argument(clune_integer(shape->dims[axis - 1]));
  }
  int index = repeat->found + place;
  if (lua_isuserdata(L, index)) return clune_array_argument(repeat->arrays[place]);
  if (lua_isboolean(L, index)) return clune_scalar_argument(clune_integer(lua_toboolean(L, index)));
  return clune_scalar_argument(lua_isinteger(L, index) ? clune_integer(lua_tointeger(L, index))
                                                       : clune_real(lua_tonumber(L, index)));
}

/* As lib/kernel_ranges.lua tests them. The first of `arguments` is a zero. */
static bool claims_hold(const Repeat *repeat, const clune_argument *arguments) {
  lua_State *L = repeat->call->L;
  int terms = repeat->plan + TERMS, sizes = repeat->plan + SIZES;
  for (int k = 1, count = (int)lua_rawlen(L, terms); k < count; k += 3)
    if ((double)arguments[number_at(L, terms, k)].scalar.integer +
            (double)number_at(L, terms, k + 1) >
        (double)arguments[number_at(L, terms, k + 2)].scalar.integer)
      return false;
  for (int k = 1, count = (int)lua_rawlen(L, sizes); k < count; k += 2) {
    double size = 1;
    for (lua_Integer at = number_at(L, sizes, k), last = number_at(L, sizes, k + 1); at <= last;
         at++)
      size *= arguments[at].scalar.integer ? (double)arguments[at].scalar.integer : 1;
    if (size >= 0x1p31) return false;
  }
  return true;
}

static bool read_shape(Call *call, clune_shape *shape) {
  lua_State *L = call->L;
  bool is_list = lua_istable(L, 1);
  shape->ndim = is_list ? (int)lua_rawlen(L, 1) : 1;
  if (shape->ndim < 1 || shape->ndim > 3 || (is_list && lua_getmetatable(L, 1))) return false;
  int keys = 0;
  for (lua_pushnil(L); is_list && lua_next(L, 1); lua_pop(L, 1)) keys++;
  double items = 1;
  for (int axis = 0; axis < shape->ndim; axis++) {
    is_list ? (void)lua_rawgeti(L, 1, axis + 1) : lua_pushvalue(L, 1);
    shape->dims[axis] = lua_isinteger(L, -1) ? lua_tointeger(L, -1) : -1;
    if (shape->dims[axis] < 0) return false;
    items *= (double)shape->dims[axis];
  }
  return (!is_list || keys == shape->ndim) && items <= (double)CLUNE_MAX_ELEMENTS;
}

/* 1 if checked, 0 if not, and -1 for options that need a closer look. */
static int read_options(Call *call) {
  lua_State *L = call->L;
  if (call->count == 2) return 1;
  if (call->count != 3 || !lua_istable(L, 3) || lua_getmetatable(L, 3)) return -1;
  lua_pushnil(L);
  if (!lua_next(L, 3)) return 1;
  if (lua_type(L, -2) != LUA_TSTRING || strcmp(lua_tostring(L, -2), "check") != 0 ||
      !lua_isboolean(L, -1))
    return -1;
  int is_checked = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return lua_next(L, 3) ? -1 : is_checked;
}

static bool push_plan(Repeat *repeat) {
  Call *call = repeat->call;
  lua_State *L = call->L;
  luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
  if (call->state->forbid_source || type_at(call, FUNCTION_INDEX) != LUA_TFUNCTION) return false;
  int is_checked = read_options(call);
  if (is_checked < 0 || !read_shape(call, &repeat->shape)) return false;
  push_plans_and_key(L, FUNCTION_INDEX, 2 * repeat->shape.ndim + is_checked);
  if (lua_rawget(L, -2) != LUA_TTABLE) return false;
  repeat->plan = lua_gettop(L);
  for (int part = DUMP; part <= SIZES; part++) lua_rawgeti(L, repeat->plan, part);
  lua_pushvalue(L, repeat->plan + DUMP);
  return has_bytecode(L, FUNCTION_INDEX);
}

static bool launch_again(Call *call) {
  lua_State *L = call->L;
  Repeat repeat = {call};
  if (!push_plan(&repeat)) return false;
  int sources = repeat.plan + SOURCES, count = (int)lua_rawlen(L, sources) / 2;
  clune_kernel *kernel = to_kernel(call, repeat.plan + KERNEL - lua_gettop(L) - 1);
  if (count > MOST_ARGUMENTS || clune_kernel_context(kernel) != call->scope->context) return false;
  clune_array *record = to_array(call, repeat.plan + RECORD - lua_gettop(L) - 1);
  if ((record && call->state->capturing) || !follow(&repeat)) return false;
  clune_argument arguments[MOST_ARGUMENTS + 1];
  arguments[0].scalar.integer = 0;
  for (int k = 1; k <= count; k++)
    arguments[k] = argument_of(&repeat, (int)number_at(L, sources, 2 * k - 1),
                               (int)number_at(L, sources, 2 * k), record);
  if (!claims_hold(&repeat, arguments)) return false;
  clune_launch_desc launch = {.items.ndim = repeat.shape.ndim, .round = true};
  for (int axis = 0; axis < repeat.shape.ndim; axis++)
    launch.items.dims[axis] = repeat.shape.dims[repeat.shape.ndim - 1 - axis];
  ENGINE(call, clune_launch(kernel, &launch, arguments + 1, (size_t)count));
  if (record) ENGINE(call, clune_report(record, lua_tostring(L, repeat.plan + MESSAGES)));
  return true;
}

static int each(Call *call) {
  return launch_again(call) ? 0 : run_composite_method(call, "Extended");
}

/* (function, the number of axes, whether it is checked, plan) */
static int keep_plan(Call *call) {
  lua_State *L = call->L;
  push_plans_and_key(L, 1, 2 * lua_tointeger(L, 2) + lua_toboolean(L, 3));
  lua_pushvalue(L, 4);
  lua_rawset(L, -3);
  return 0;
}

TOPIC(repeat) = {
    {"each", each, ANY_COUNT, FUNCTION}, {"keep_plan", keep_plan, 4, INTERNAL}, {NULL}};
