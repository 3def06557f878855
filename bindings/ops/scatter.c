/* take, put and add_at. */
#include "binding.h"

enum { PUT, ADD_AT };

static clune_index_desc index_desc(Call *call, int options) {
  static const char *const modes[] = {"check", "skip", NULL};
  int mode = option_enum(call, options, "mode", modes, CLUNE_INDEX_CHECK);
  return (clune_index_desc){.origin = 1, .mode = (clune_index_mode)mode};
}

static bool holds_booleans(Call *call, int index) {
  if (type_at(call, index) != LUA_TTABLE) return false;
  lua_pushvalue(call->L, index);
  for (int depth = 0; depth < CLUNE_MAX_AXES && lua_istable(call->L, -1); depth++) {
    lua_rawgeti(call->L, -1, 1);
    lua_remove(call->L, -2);
  }
  bool found = lua_isboolean(call->L, -1);
  lua_pop(call->L, 1);
  return found;
}

/* Booleans keep their dtype, for the engine to refuse. A single number stands for an array with no
 * axes. */
static clune_array *check_indices(Call *call, int index) {
  if (type_at(call, index) != LUA_TNUMBER)
    return check_array_as(call, index, "the indices",
                          holds_booleans(call, index) ? CLUNE_BOOL : CLUNE_INT64);
  clune_scalar value = clune_integer(check_integer(call, index, "the index"));
  clune_array **indices = push_array(call);
  ENGINE(call, clune_from_host(call_context(call), &(clune_shape){0}, CLUNE_INT64, &value.integer,
                               indices));
  return *indices;
}

static int take(Call *call) {
  static const char *const keys[] = {"axis", "mode", NULL};
  clune_array *array = check_array(call, 1, "the input");
  clune_array *indices = check_indices(call, 2);
  int options = check_options(call, 3, keys);
  clune_index_desc desc = index_desc(call, options);
  desc.along_axis = push_option(call, options, "axis");
  if (desc.along_axis) desc.axis = check_axis(call, -1, clune_array_shape(array)->ndim);
  clune_array **result = push_array(call);
  ENGINE(call, clune_take(array, indices, &desc, result));
  return 1;
}

static int scatter(Call *call) {
  static const char *const keys[] = {"mode", NULL};
  clune_array *array = check_target(call, 1, "the target");
  clune_array *indices = check_indices(call, 2);
  clune_operand values = check_source(call, 3, array);
  clune_index_desc desc = index_desc(call, check_options(call, 4, keys));
  ENGINE(call, (call->variant == PUT ? clune_put : clune_add_at)(array, indices, values, &desc));
  lua_pushvalue(call->L, 1);
  return 1;
}

TOPIC(scatter) = {{"take", take, 3, METHOD},
                  {"put", scatter, 4, METHOD, PUT},
                  {"add_at", scatter, 4, METHOD, ADD_AT},
                  {NULL}};
