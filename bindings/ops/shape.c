/* Reshaping, reordering, padding and joining. */
#include "binding.h"

#include <inttypes.h>

static int ndim_of(const clune_array *array) {
  return clune_array_shape(array)->ndim;
}

static int reshape(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  clune_shape shape = {0};
  shape.ndim = check_integers(call, 2, "the shape", shape.dims);
  clune_array **result = push_array(call);
  ENGINE(call, clune_reshape(array, &shape, result));
  return 1;
}

static int broadcast_to(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  clune_shape shape = check_shape(call, 2, "the shape");
  clune_array **result = push_array(call);
  ENGINE(call, clune_broadcast_to(array, &shape, result));
  return 1;
}

static int flatten(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  clune_array **result = push_array(call);
  ENGINE(call, clune_flatten(array, result));
  return 1;
}

/* Returns `axes`, filled in, or NULL if none were given. */
static const clune_axes *optional_axes(Call *call, int index, const clune_array *array,
                                       clune_axes *axes) {
  if (!given(call, index)) return NULL;
  *axes = check_axes(call, index, ndim_of(array));
  return axes;
}

static int transpose(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  clune_axes listed;
  const clune_axes *axes = optional_axes(call, 2, array, &listed);
  if (axes && axes->count != ndim_of(array))
    raise_error(call, "needs each of the array's %d axes once, got a list of %d", ndim_of(array),
                axes->count);
  clune_array **result = push_array(call);
  ENGINE(call, clune_transpose(array, axes, result));
  return 1;
}

static int flip(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  clune_axes listed;
  const clune_axes *axes = optional_axes(call, 2, array, &listed);
  clune_array **result = push_array(call);
  ENGINE(call, clune_flip(array, axes, result));
  return 1;
}

static int squeeze(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  clune_axes listed;
  const clune_axes *axes = optional_axes(call, 2, array, &listed);
  for (int i = 0; axes && i < axes->count; i++) {
    int64_t size = clune_array_shape(array)->dims[axes->axes[i]];
    if (size != 1)
      raise_error(call, "axis %d must have size 1, but has %" PRId64, axes->axes[i] + 1, size);
  }
  clune_array **result = push_array(call);
  ENGINE(call, clune_squeeze(array, axes, result));
  return 1;
}

static int expand_dims(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  int axis = check_axis(call, 2, ndim_of(array) + 1);
  clune_array **result = push_array(call);
  ENGINE(call, clune_expand_dims(array, axis, result));
  return 1;
}

static int roll(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  int64_t shifts[CLUNE_MAX_AXES];
  int count = check_integers(call, 2, "the shift", shifts);
  clune_axes listed = {0};
  if (given(call, 3)) listed = check_repeatable_axes(call, 3, ndim_of(array));
  const clune_axes *axes = given(call, 3) ? &listed : NULL;
  int needed = axes ? axes->count : 1;
  if (count != 1 && count != needed)
    raise_error(call, "needs one shift, or one for each axis listed; got %d shifts for %d axes",
                count, axes ? needed : 0);
  for (int i = count; i < needed; i++) shifts[i] = shifts[0];
  clune_array **result = push_array(call);
  ENGINE(call, clune_roll(array, shifts, axes, result));
  return 1;
}

/* A number, or {before, after}. */
static void read_width(Call *call, int index, int axis, clune_pad_desc *desc) {
  int64_t widths[CLUNE_MAX_AXES];
  int count = check_integers(call, index, "the width", widths);
  if (count != 1 && count != 2)
    raise_error(call,
                "the width must be a number, {before, after}, or a list of such pairs with "
                "one for each axis; got a list of %d numbers",
                count);
  desc->before[axis] = widths[0];
  desc->after[axis] = widths[count - 1];
  if (widths[0] < 0 || widths[count - 1] < 0) raise_error(call, "a width must not be negative");
}

static void read_widths(Call *call, int ndim, clune_pad_desc *desc) {
  lua_State *L = call->L;
  if (type_at(call, 2) != LUA_TTABLE || lua_rawgeti(L, 2, 1) != LUA_TTABLE) {
    for (int axis = 0; axis < ndim || axis == 0; axis++) read_width(call, 2, axis, desc);
    return;
  }
  size_t count = check_list(call, 2, "the width");
  if (count != 1 && count != (size_t)ndim)
    raise_error(call, "needs a pair of widths for each of the %d axes, got %zu", ndim, count);
  for (int axis = 0; axis < ndim; axis++) {
    lua_rawgeti(L, 2, count == 1 ? 1 : axis + 1);
    read_width(call, -1, axis, desc);
    lua_pop(L, 1);
  }
}

static int diagonal(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  int64_t offset = check_integer(call, 2, "the offset");
  clune_axes axes = check_axes(call, 3, ndim_of(array));
  clune_array **result = push_array(call);
  ENGINE(call, clune_diagonal(array, offset, axes.axes[0], axes.axes[1], result));
  return 1;
}

static int windows(Call *call) {
  static const char *const keys[] = {"axis", "step", NULL};
  clune_array *array = check_array(call, 1, "the input");
  int64_t size = check_integer(call, 2, "the size");
  int options = check_options(call, 3, keys);
  int axis = push_option(call, options, "axis") ? check_axis(call, -1, ndim_of(array)) : -1;
  int64_t step = option_integer(call, options, "step", 1);
  clune_array **result = push_array(call);
  ENGINE(call, clune_windows(array, axis, size, step, result));
  return 1;
}

enum { PAD, CORRELATE };

/* For CORRELATE, the weights follow the options. */
static int pad(Call *call) {
  static const char *const keys[] = {"mode", "value", NULL};
  static const char *const modes[] = {"constant", "edge", "wrap", "reflect", "symmetric", NULL};
  clune_array *array = check_array(call, 1, "the input");
  int options = check_options(call, 3, keys);
  clune_pad_desc desc = {
      .mode = (clune_pad_mode)option_enum(call, options, "mode", modes, CLUNE_PAD_CONSTANT)};
  read_widths(call, ndim_of(array), &desc);
  if (push_option(call, options, "value")) {
    desc.value = check_scalar(call, -1, "option 'value'");
    if (desc.mode != CLUNE_PAD_CONSTANT)
      raise_error(call, "option 'value' needs the mode 'constant', got '%s'", modes[desc.mode]);
  }
  clune_array **result = push_array(call);
  ENGINE(call, call->variant == PAD
                   ? clune_pad(array, &desc, result)
                   : clune_correlate(array, check_target(call, 4, "the weights"), &desc, result));
  return 1;
}

/* The arrays of the list in argument 1. Those made from tables are kept on the stack. */
static clune_array **check_parts(Call *call, size_t count) {
  lua_State *L = call->L;
  clune_array **parts = push_buffer(call, count, sizeof(clune_array *));
  /* The arrays come first, so that the tables are converted in their context. */
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    parts[i] = to_array(call, -1);
    lua_pop(L, 1);
  }
  lua_newtable(L);
  for (size_t i = 0; i < count; i++) {
    if (parts[i]) continue;
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    parts[i] = check_array(call, -1, "each entry of the list");
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return parts;
}

enum { CONCAT, STACK };

static int join(Call *call) {
  if (type_at(call, 1) != LUA_TTABLE) raise_type(call, 1, "the first argument", "a list of arrays");
  size_t count = check_list(call, 1, "the first argument");
  if (count == 0) raise_error(call, "needs at least one array, got an empty list");
  note_list(call, 1);
  clune_array **parts = check_parts(call, count);
  bool stacks = call->variant == STACK;
  int axis = given(call, 2) ? check_axis(call, 2, ndim_of(parts[0]) + stacks) : 0;
  clune_array **result = push_array(call);
  ENGINE(call, (stacks ? clune_stack : clune_concat)(parts, count, axis, result));
  return 1;
}

TOPIC(shape) = {
    {"reshape", reshape, 2, METHOD},
    {"broadcast_to", broadcast_to, 2, METHOD},
    {"flatten", flatten, 1, METHOD},
    {"transpose", transpose, 2, METHOD},
    {"flip", flip, 2, METHOD},
    {"squeeze", squeeze, 2, METHOD},
    {"expand_dims", expand_dims, 2, METHOD},
    {"roll", roll, 3, METHOD},
    {"pad", pad, 3, METHOD, PAD},
    {"correlate", pad, 4, INTERNAL, CORRELATE},
    {"diagonal", diagonal, 3, INTERNAL},
    {"windows", windows, 3, METHOD},
    {"concat", join, 2, FUNCTION, CONCAT},
    {"stack", join, 2, FUNCTION, STACK},
    {NULL},
};
