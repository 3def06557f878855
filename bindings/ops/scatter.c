/* take, and the writes through indices. */
#include "binding.h"

enum { PUT, ADD_AT, MIN_AT, MAX_AT };
enum { MODE_CLIP = CLUNE_INDEX_SKIP + 1, MODE_WRAP };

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

static clune_array *push_applied(Call *call, clune_op op, clune_array *array, int64_t second,
                                 int64_t third) {
  clune_operand operands[] = {clune_array_operand(array),
                              clune_scalar_operand(clune_integer(second)),
                              clune_scalar_operand(clune_integer(third))};
  clune_array **result = push_array(call);
  ENGINE(call, clune_apply(call_context(call), op, operands, result));
  return *result;
}

/* These modes move the indices into range, and the engine then knows that they are. */
static clune_array *push_fitted(Call *call, clune_array *indices, int mode, int64_t extent) {
  clune_kind kind = clune_dtype_kind(clune_array_dtype(indices));
  if (!extent || (kind != CLUNE_KIND_SIGNED && kind != CLUNE_KIND_UNSIGNED)) return indices;
  check_context(call, indices);
  if (clune_dtype_size(clune_array_dtype(indices)) < 8) {
    clune_array **wide = push_array(call);
    ENGINE(call, clune_astype(indices, CLUNE_INT64, wide));
    indices = *wide;
  }
  if (mode == MODE_CLIP) return push_applied(call, CLUNE_CLIP, indices, 1, extent);
  indices = push_applied(call, CLUNE_ADD, push_applied(call, CLUNE_MOD, indices, extent, 0),
                         extent - 1, 0);
  return push_applied(call, CLUNE_ADD, push_applied(call, CLUNE_MOD, indices, extent, 0), 1, 0);
}

static clune_index_desc read_index_options(Call *call, int index, const clune_array *array,
                                           clune_array **indices) {
  static const char *const keys[] = {"axis", "mode", NULL}, *const modes[] = {"check", "skip",
                                                                              "clip", "wrap", NULL};
  int options = check_options(call, index, keys);
  int mode = option_enum(call, options, "mode", modes, CLUNE_INDEX_CHECK);
  clune_index_desc desc = {.origin = 1,
                           .mode = mode == CLUNE_INDEX_SKIP ? CLUNE_INDEX_SKIP : CLUNE_INDEX_CHECK};
  const clune_shape *shape = clune_array_shape(array);
  desc.along_axis = push_option(call, options, "axis");
  if (desc.along_axis) desc.axis = check_axis(call, -1, shape->ndim);
  luaL_checkstack(call->L, 12, NULL);
  if (mode >= MODE_CLIP)
    *indices = push_fitted(call, *indices, mode,
                           desc.along_axis ? shape->dims[desc.axis] : clune_array_size(array));
  return desc;
}

static int take(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  clune_array *indices = check_indices(call, 2);
  clune_index_desc desc = read_index_options(call, 3, array, &indices);
  clune_array **result = push_array(call);
  ENGINE(call, clune_take(array, indices, &desc, result));
  return 1;
}

static int scatter(Call *call) {
  static clune_status (*const writes[])(clune_array *, clune_array *, clune_operand,
                                        const clune_index_desc *) = {clune_put, clune_add_at,
                                                                     clune_min_at, clune_max_at};
  clune_array *array = check_target(call, 1, "the target");
  clune_array *indices = check_indices(call, 2);
  clune_operand values = check_source(call, 3, array);
  clune_index_desc desc = read_index_options(call, 4, array, &indices);
  ENGINE(call, writes[call->variant](array, indices, values, &desc));
  lua_pushvalue(call->L, 1);
  return 1;
}

TOPIC(scatter) = {{"take", take, 3, METHOD},
                  {"put", scatter, 4, METHOD, PUT},
                  {"add_at", scatter, 4, METHOD, ADD_AT},
                  {"min_at", scatter, 4, METHOD, MIN_AT},
                  {"max_at", scatter, 4, METHOD, MAX_AT},
                  {NULL}};
