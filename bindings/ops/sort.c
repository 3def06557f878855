/* sort, argsort, unique, searchsorted and histogram. */
#include "binding.h"
#include "module/library.h"

enum { SORT, ARGSORT };

static int sort(Call *call) {
  static const char *const keys[] = {"axis", "descending", NULL};
  clune_array *array = check_array(call, 1, "the input");
  int options = check_options(call, 2, keys), axis = -1;
  clune_sort_desc desc = {.descending = option_bool(call, options, "descending", false),
                          .origin = 1};
  if (push_option(call, options, "axis"))
    axis = check_axis(call, -1, clune_array_shape(array)->ndim);
  clune_array **result = push_array(call);
  ENGINE(call, (call->variant == SORT ? clune_sort : clune_argsort)(array, axis, &desc, result));
  return 1;
}

static int unique(Call *call) {
  if (given(call, 2)) return run_composite_method(call, "Extended");
  clune_array *array = check_array(call, 1, "the input");
  clune_array **values = push_array(call);
  clune_array **counts = push_array(call);
  ENGINE(call, clune_unique(array, values, counts));
  return 2;
}

/* (a, axis, count, descending) gives values and indices. */
static int sort_first(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  int axis = check_axis(call, 2, clune_array_shape(array)->ndim);
  int64_t count = check_integer_in(call, 3, "k", 0, clune_array_shape(array)->dims[axis]);
  clune_sort_desc desc = {.descending = lua_toboolean(call->L, 4), .origin = 1};
  clune_array **values = push_array(call);
  clune_array **indices = push_array(call);
  ENGINE(call, clune_sort_first(array, axis, count, &desc, values, indices));
  return 2;
}

/* (a, ranks), with ranks from 0 along the last axis. */
static int take_ranks(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  size_t count = check_list(call, 2, "the ranks");
  int64_t *ranks = push_buffer(call, count + 1, sizeof *ranks);
  for (size_t k = 0; k < count; k++) {
    lua_rawgeti(call->L, 2, (lua_Integer)k + 1);
    ranks[k] = check_integer(call, -1, "a rank");
    lua_pop(call->L, 1);
  }
  clune_array **result = push_array(call);
  ENGINE(call, clune_take_ranks(array, ranks, count, result));
  return 1;
}

/* float32 cannot tell wide integers apart, so a table of floats must not bring them down to it. */
static void keep_integers_apart(Call *call, const clune_array *array) {
  clune_dtype dtype = clune_array_dtype(array);
  bool wide = clune_dtype_kind(dtype) < CLUNE_KIND_FLOAT && clune_dtype_size(dtype) >= 4;
  if (wide && clune_device(call_context(call))->float64) note_dtype(call, CLUNE_FLOAT64);
}

static int searchsorted(Call *call) {
  static const char *const keys[] = {"side", NULL}, *const sides[] = {"left", "right", NULL};
  if (to_array(call, 2)) keep_integers_apart(call, to_array(call, 2));
  clune_array *sorted = check_array(call, 1, "the sorted array");
  clune_operand values = {0};
  keep_integers_apart(call, sorted);
  if (!to_scalar(call, 2, &values.scalar)) values.array = check_array(call, 2, "the values");
  int side = option_enum(call, check_options(call, 3, keys), "side", sides, CLUNE_SIDE_LEFT);
  clune_search_desc desc = {.side = (clune_side)side, .origin = 1};
  clune_array **result = push_array(call);
  ENGINE(call, clune_searchsorted(sorted, values, &desc, result));
  if (values.array) return 1;
  clune_scalar place;
  ENGINE(call, clune_get(*result, 0, &place));
  push_scalar(call, place);
  return 1;
}

static void check_range(Call *call, clune_histogram_desc *desc) {
  if (check_list(call, -1, "option 'range'") != 2)
    raise_type(call, -1, "option 'range'", "a list of two numbers");
  desc->has_range = true;
  lua_rawgeti(call->L, -1, 1);
  desc->low = check_number(call, -1, "the start of the range");
  lua_rawgeti(call->L, -2, 2);
  desc->high = check_number(call, -1, "the end of the range");
}

enum { COUNTS, BINS };

static int histogram(Call *call) {
  static const char *const keys[] = {"bins", "range", "weights", NULL};
  clune_array *array = check_array(call, 1, "the input");
  int options = check_options(call, 2, keys);
  if (push_option(call, options, "weights")) return run_composite_method(call, "Extended");
  clune_histogram_desc desc = {0};
  if (push_option(call, options, "range")) check_range(call, &desc);
  bool listed = false;
  if (push_option(call, options, "bins")) {
    listed = type_at(call, -1) == LUA_TTABLE;
    keep_integers_apart(call, array);
    if (type_at(call, -1) == LUA_TNUMBER)
      desc.bins = check_integer_in(call, -1, "option 'bins'", 1, INT32_MAX);
    else
      desc.edges = check_array(call, -1, "option 'bins', unless it is a number,");
  }
  clune_array **counts = push_array(call);
  clune_array **edges = push_array(call);
  ENGINE(call, (call->variant == BINS ? clune_histogram_bins : clune_histogram)(array, &desc,
                                                                                counts, edges));
  if (listed && clune_array_dtype(*edges) == CLUNE_FLOAT64 &&
      clune_array_dtype(array) != CLUNE_FLOAT64) {
    clune_array **rounded = push_array(call);
    ENGINE(call, clune_astype(*edges, clune_default_float(call_context(call)), rounded));
    lua_remove(call->L, -2);
  }
  return 2;
}

TOPIC(sort) = {{"sort", sort, 2, METHOD, SORT},
               {"argsort", sort, 2, METHOD, ARGSORT},
               {"unique", unique, 2, METHOD},
               {"searchsorted", searchsorted, 3, METHOD},
               {"histogram", histogram, 2, METHOD, COUNTS},
               {"histogram_bins", histogram, 2, INTERNAL, BINS},
               {"sort_first", sort_first, 4, INTERNAL},
               {"take_ranks", take_ranks, 2, INTERNAL},
               {NULL}};
