/* a[key] and a.flat[key], to read and to assign: from Lua's numbering to the engine's calls. */
#include "array/array.h"

#include "module/library.h"

#include <clune/indexing.h>
#include <clune/scan.h>
#include <inttypes.h>
#include <string.h>

/* What a key picks: a slice, and then perhaps the elements that an array names along one axis. */
typedef struct Selection {
  clune_span spans[CLUNE_MAX_AXES];
  int count;
  int dropped;
  clune_array *picker; /* indices or a mask */
  int picked_axis;     /* in the slice */
  bool has_several;    /* arrays among its entries, which bindings/lib/index.lua deals with */
} Selection;

/* The axis that an entry of a key applies to. */
typedef struct Axis {
  int number; /* from 1; 0 stands for a flattened array */
  int64_t size;
} Axis;

static const char *push_axis_text(Call *call, Axis axis) {
  lua_Integer size = axis.size;
  if (axis.number == 0) return lua_pushfstring(call->L, "an array of %I elements", size);
  return lua_pushfstring(call->L, "axis %d of size %I", axis.number, size);
}

static bool called_from_c(lua_State *L) {
  lua_Debug caller;
  return lua_getstack(L, 1, &caller) && lua_getinfo(L, "S", &caller) && !strcmp(caller.what, "C");
}

static int64_t from_start(int64_t index, Axis axis) {
  return index < 0 ? index + axis.size + 1 : index;
}

static clune_span check_position(Call *call, int index, Axis axis) {
  int64_t given_index = check_integer(call, index, "an index");
  int64_t position = from_start(given_index, axis);
  if (position >= 1 && position <= axis.size)
    return (clune_span){.start = position - 1, .count = 1, .drop = true};
  if (given_index == 0)
    raise_error(call, "there is no index 0: indices start at 1, and -1 is the last");
  bool ends_ipairs =
      given_index == axis.size + 1 && strcmp(call->name, "index") == 0 && called_from_c(call->L);
  raise_error(call, "index %" PRId64 " is out of range for %s%s", given_index,
              push_axis_text(call, axis),
              ends_ipairs ? "; to loop over an array use pairs, not ipairs" : "");
}

/* An empty range may stand one place outside the axis, so that {1, k} and {k + 1, n} hold for every
 * k from 0 to n. */
static clune_span range_span(Call *call, const int64_t ends[2], int64_t step, Axis axis) {
  int64_t low_end = ends[step < 0], high_end = ends[step > 0];
  int64_t low = from_start(low_end, axis), high = from_start(high_end, axis);
  if (low_end == 0 || (high_end == 0 && low != 1))
    raise_error(call,
                "there is no index 0 in the range {%" PRId64 ", %" PRId64
                "}: indices start at 1, and -1 is the last",
                ends[0], ends[1]);
  if (low < 1 || low > axis.size + 1 || high < 0 || high > axis.size)
    raise_error(call, "the range {%" PRId64 ", %" PRId64 "} is out of range for %s", ends[0],
                ends[1], push_axis_text(call, axis));
  if (high < low) return (clune_span){.step = 1};
  int64_t first = step > 0 ? low : high, last = step > 0 ? high : low;
  int64_t count = (last - first) / step + 1;
  return (clune_span){.start = first - 1, .count = count, .step = count > 1 ? step : 1};
}

static clune_span whole(Axis axis) {
  return (clune_span){.count = axis.size, .step = 1};
}

static clune_span check_range(Call *call, Axis axis) {
  size_t length = lua_rawlen(call->L, -1);
  if (length == 1 || length > 3)
    raise_error(call,
                "a range is {first, last}, {first, last, step} or {}, got a list of %zu; "
                "to pick by a list, make it an array",
                length);
  int64_t range[CLUNE_MAX_AXES] = {0, 0, 1};
  if (check_integers(call, -1, "a range", range) == 0) return whole(axis);
  if (range[2] == 0) raise_error(call, "the step of a range must not be 0");
  return range_span(call, range, range[2], axis);
}

_Noreturn static void refuse_key(Call *call, int index) {
  if (type_at(call, index) == LUA_TBOOLEAN)
    raise_error(call, "an index cannot be a Lua boolean; '==' and '~=' compare identity, so make "
                      "a mask with eq or ne, as in a[a:eq(0)]");
  raise_type(call, index, "an index", "a number, a table or an array");
}

static bool is_mask(const clune_array *array) {
  return clune_array_dtype(array) == CLUNE_BOOL;
}

/* Among other entries a mask applies to its own axis, as the indices of its true elements do. */
static clune_array *push_true_positions(Call *call, clune_array *mask, Axis axis) {
  const clune_shape *shape = clune_array_shape(mask);
  if (shape->ndim != 1 || shape->dims[0] != axis.size) {
    const char *got = push_shape_text(call, shape);
    raise_error(call, "a mask of shape %s does not fit %s", got, push_axis_text(call, axis));
  }
  check_context(call, mask);
  clune_array **positions = push_array(call);
  ENGINE(call, clune_nonzero(mask, 1, positions));
  return *positions;
}

/* Reads the entry on top of the stack, and pops it unless it is an array. */
static void read_entry(Call *call, Axis axis, Selection *selection) {
  clune_span *span = &selection->spans[selection->count++];
  int type = type_at(call, -1);
  if (type == LUA_TNUMBER || type == LUA_TTABLE) {
    *span = type == LUA_TNUMBER ? check_position(call, -1, axis) : check_range(call, axis);
    selection->dropped += span->drop;
    lua_pop(call->L, 1);
    return;
  }
  clune_array *picker = to_array(call, -1);
  if (!picker) refuse_key(call, -1);
  selection->has_several = selection->picker != NULL;
  if (selection->has_several) return;
  *span = whole(axis);
  selection->picked_axis = selection->count - 1 - selection->dropped;
  selection->picker = is_mask(picker) ? push_true_positions(call, picker, axis) : picker;
}

static void check_entry_count(Call *call, size_t count, const clune_shape *shape) {
  if (count <= (size_t)shape->ndim) return;
  if (shape->ndim == 0) raise_error(call, "an array with no axes has no index; read it with item");
  raise_error(call,
              "got %zu entries for the shape %s, which needs at most one an axis; a range "
              "is a list of its own, as in a[{{1, 3}}]",
              count, push_shape_text(call, shape));
}

/* Reads argument 2, the key. A flattened array passes the shape that it would have. */
static void read_key(Call *call, const clune_shape *shape, bool flat, Selection *selection) {
  int type = type_at(call, 2);
  *selection = (Selection){0};
  if (type == LUA_TNUMBER) {
    check_entry_count(call, 1, shape);
    selection->spans[0] = check_position(call, 2, (Axis){!flat, shape->dims[0]});
    selection->count = selection->dropped = 1;
  } else if (type == LUA_TTABLE) {
    size_t count = check_list(call, 2, "an index");
    check_entry_count(call, count, shape);
    for (int axis = 0; axis < (int)count && !selection->has_several; axis++) {
      lua_rawgeti(call->L, 2, axis + 1);
      read_entry(call, (Axis){flat ? 0 : axis + 1, shape->dims[axis]}, selection);
    }
  } else {
    selection->picker = to_array(call, 2);
    if (!selection->picker) refuse_key(call, 2);
  }
}

static int64_t element_position(const Selection *selection, const clune_shape *shape) {
  int64_t position = 0;
  for (int axis = 0; axis < shape->ndim; axis++)
    position = position * shape->dims[axis] + selection->spans[axis].start;
  return position;
}

static int push_element(Call *call, clune_array *array, int64_t position) {
  clune_scalar value;
  ENGINE(call, clune_get(array, position, &value));
  push_scalar(call, value);
  return 1;
}

static clune_index_desc picking(const Selection *selection) {
  return (clune_index_desc){.origin = 1, .along_axis = true, .axis = selection->picked_axis};
}

/* The slices made here are released at once, so that they do not outlast a free of the array. */
static clune_status take_selection(clune_array *array, const Selection *selection,
                                   clune_array **result) {
  clune_array *picker = selection->picker, *slice = NULL;
  if (!picker) return clune_slice(array, selection->spans, selection->count, result);
  if (is_mask(picker)) return clune_select(array, picker, result);
  clune_index_desc desc = picking(selection);
  if (selection->count == 0) return clune_take(array, picker, &desc, result);
  clune_status status = clune_slice(array, selection->spans, selection->count, &slice);
  if (status == CLUNE_OK) status = clune_take(slice, picker, &desc, result);
  clune_array_release(slice);
  return status;
}

static clune_status put_selection(clune_array *array, const Selection *selection,
                                  clune_operand source) {
  clune_array *picker = selection->picker, *slice = NULL;
  if (picker && is_mask(picker)) return clune_put_mask(array, picker, source);
  clune_index_desc desc = picking(selection);
  if (picker && selection->count == 0) return clune_put(array, picker, source, &desc);
  clune_status status = clune_slice(array, selection->spans, selection->count, &slice);
  if (status == CLUNE_OK)
    status = picker ? clune_put(slice, picker, source, &desc) : clune_assign(slice, source);
  clune_array_release(slice);
  return status;
}

static bool is_element(const Selection *selection, const clune_shape *shape) {
  return selection->dropped == shape->ndim && !selection->picker;
}

int read_index(Call *call) {
  call->name = "index";
  clune_array *array = check_object(call, 1, &array_type);
  const clune_shape *shape = clune_array_shape(array);
  Selection selection;
  read_key(call, shape, false, &selection);
  if (selection.has_several) return run_composite_method(call, "Extended");
  if (is_element(&selection, shape))
    return push_element(call, array, element_position(&selection, shape));
  clune_array **result = push_array(call);
  ENGINE(call, take_selection(array, &selection, result));
  return 1;
}

int write_index(Call *call) {
  call->name = "assignment";
  clune_array *array = check_object(call, 1, &array_type);
  if (type_at(call, 2) == LUA_TSTRING)
    raise_error(call, "an array has no field that can be set, got %s", push_description(call, 2));
  const clune_shape *shape = clune_array_shape(array);
  Selection selection;
  read_key(call, shape, false, &selection);
  if (selection.has_several) return run_composite_method(call, "Extended");
  clune_operand source = check_source(call, 3, array);
  if (is_element(&selection, shape) && !source.array)
    ENGINE(call, clune_set(array, element_position(&selection, shape), source.scalar));
  else
    ENGINE(call, put_selection(array, &selection, source));
  return 0;
}

/* a.flat owns no handle. It keeps its array as a user value, and so sees it freed. */

static const ObjectType flat_type;

static clune_array *check_flat(Call *call) {
  call->name = "flat";
  check_object(call, 1, &flat_type);
  lua_getiuservalue(call->L, 1, 1);
  return check_target(call, -1, "the flattened value");
}

/* A flat mask has as many elements as the array, in the array's shape or along one axis. */
static clune_array *push_fitted_mask(Call *call, clune_array *mask, const clune_array *array) {
  if (clune_array_size(mask) != clune_array_size(array))
    raise_error(call, "a mask of shape %s does not fit an array of %" PRId64 " elements",
                push_shape_text(call, clune_array_shape(mask)), clune_array_size(array));
  check_context(call, mask);
  clune_array **fitted = push_array(call);
  ENGINE(call, clune_reshape(mask, clune_array_shape(array), fitted));
  return *fitted;
}

static Selection read_flat_key(Call *call, const clune_array *array) {
  clune_shape flattened = {1, {clune_array_size(array)}};
  Selection selection;
  read_key(call, &flattened, true, &selection);
  if (selection.count == 0) selection.spans[0] = whole((Axis){0, flattened.dims[0]});
  if (selection.picker && is_mask(selection.picker))
    selection.picker = push_fitted_mask(call, selection.picker, array);
  return selection;
}

static const clune_index_desc flat_picking = {.origin = 1};

static int read_flat(Call *call) {
  clune_array *array = check_flat(call);
  Selection selection = read_flat_key(call, array);
  if (selection.dropped) return push_element(call, array, selection.spans[0].start);
  clune_array *picker = selection.picker, **result = push_array(call);
  if (!picker)
    ENGINE(call, clune_take_span(array, selection.spans[0], result));
  else if (is_mask(picker))
    ENGINE(call, clune_select(array, picker, result));
  else
    ENGINE(call, clune_take(array, picker, &flat_picking, result));
  return 1;
}

static int write_flat(Call *call) {
  clune_array *array = check_flat(call);
  Selection selection = read_flat_key(call, array);
  clune_operand source = check_source(call, 3, array);
  clune_span span = selection.spans[0];
  span.drop = false;
  if (selection.dropped && !source.array)
    ENGINE(call, clune_set(array, span.start, source.scalar));
  else if (!selection.picker)
    ENGINE(call, clune_put_span(array, span, source));
  else if (is_mask(selection.picker))
    ENGINE(call, clune_put_mask(array, selection.picker, source));
  else
    ENGINE(call, clune_put(array, selection.picker, source, &flat_picking));
  return 0;
}

static int flat_length(Call *call) {
  lua_pushinteger(call->L, clune_array_size(check_flat(call)));
  return 1;
}

static int flat_pairs(Call *call) {
  return push_element_iterator(call, check_flat(call));
}

static void release_nothing(void *handle) {
  (void)handle;
}

static const FunctionRow flat_methods[] = {
    {"__newindex", write_flat, 3},
    {"__len", flat_length, ANY_COUNT},
    {"__pairs", flat_pairs, 1},
    {NULL},
};

static const ObjectType flat_type = {"flat indexer", release_nothing, flat_methods, NULL,
                                     read_flat};

int push_flat(Call *call) {
  void **handle = push_object(call, &flat_type);
  *handle = handle;
  lua_pushvalue(call->L, 1);
  lua_setiuservalue(call->L, -2, 1);
  return 1;
}
