/* colorize, finite_range, rgba and draw_points. */
#include "binding.h"

/* Reads the list on top of the stack, which has from `least` to `most` numbers. */
static void read_numbers(Call *call, const char *what, const char *form, size_t least, size_t most,
                         double *numbers) {
  if (!lua_istable(call->L, -1)) raise_type(call, -1, what, form);
  size_t count = check_list(call, -1, what);
  if (count < least || count > most)
    raise_error(call, "%s must be %s, got a list of %zu", what, form, count);
  for (size_t at = 0; at < count; at++) {
    lua_rawgeti(call->L, -1, (lua_Integer)at + 1);
    numbers[at] = check_number(call, -1, what);
    lua_pop(call->L, 1);
  }
}

static int hex_digit(char letter) {
  if (letter >= '0' && letter <= '9') return letter - '0';
  letter |= 'a' - 'A';
  return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* Reads the value on top of the stack. */
static void read_color(Call *call, const char *what, double *color) {
  static const char form[] = "\"#rrggbb[aa]\" or {r, g, b [, a]}";
  if (lua_type(call->L, -1) != LUA_TSTRING) {
    read_numbers(call, what, form, 3, 4, color);
    return;
  }
  size_t length = 0;
  const char *text = lua_tolstring(call->L, -1, &length);
  bool valid = text[0] == '#' && (length == 7 || length == 9);
  for (size_t at = 1; valid && at < length; at += 2) {
    int high = hex_digit(text[at]), low = hex_digit(text[at + 1]);
    valid = high >= 0 && low >= 0;
    color[at / 2] = (high * 16 + low) / 255.0;
  }
  if (!valid) raise_type(call, -1, what, form);
}

/* Pushes an array of the colours in the list on top of the stack. */
static clune_array *push_map_colors(Call *call) {
  int list = lua_gettop(call->L);
  size_t count = check_list(call, -1, "option 'colormap'");
  float *parts = push_buffer(call, count, 3 * sizeof *parts);
  for (size_t at = 0; at < count; at++) {
    double color[4] = {0};
    lua_rawgeti(call->L, list, (lua_Integer)at + 1);
    read_color(call, "a colour of the map", color);
    lua_pop(call->L, 1);
    for (size_t part = 0; part < 3; part++) {
      if (!(color[part] >= 0 && color[part] <= 1))
        raise_error(call, "a colour's parts run from 0 to 1, got %g", color[part]);
      parts[3 * at + part] = (float)color[part];
    }
  }
  clune_shape shape = {2, {(int64_t)count, 3}};
  clune_array **colors = push_array(call);
  ENGINE(call, clune_from_host(call_context(call), &shape, CLUNE_FLOAT32, parts, colors));
  return *colors;
}

static void read_colormap(Call *call, int options, clune_colorize_desc *desc) {
  if (!push_option(call, options, "colormap")) return;
  desc->colors = lua_istable(call->L, -1) ? push_map_colors(call) : to_array(call, -1);
  if (desc->colors) return;
  const char *names[CLUNE_COLORMAP_END + 1];
  for (int map = 0; map <= CLUNE_COLORMAP_END; map++)
    names[map] = clune_colormap_name((clune_colormap)map);
  desc->colormap = (clune_colormap)check_enum(call, -1, "option 'colormap'", names);
}

static double option_relief(Call *call, int options) {
  if (!push_option(call, options, "relief")) return 0;
  if (lua_isboolean(call->L, -1)) return lua_toboolean(call->L, -1);
  if (lua_type(call->L, -1) != LUA_TNUMBER)
    raise_type(call, -1, "option 'relief'", "a boolean or a number");
  return lua_tonumber(call->L, -1);
}

static int colorize(Call *call) {
  static const char *const keys[] = {"colormap", "range", "relief", NULL};
  clune_array *array = check_array(call, 1, "the input");
  int options = check_options(call, 2, keys);
  clune_colorize_desc desc = {.relief = option_relief(call, options)};
  read_colormap(call, options, &desc);
  double range[2];
  if (push_option(call, options, "range")) {
    desc.range_array = to_array(call, -1);
    if (!desc.range_array) {
      read_numbers(call, "option 'range'", "{low, high}", 2, 2, range);
      desc.range = range;
    }
  }
  clune_array **result = push_array(call);
  ENGINE(call, clune_colorize(array, &desc, result));
  return 1;
}

static int finite_range(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  clune_array **result = push_array(call);
  ENGINE(call, clune_finite_range(array, result));
  return 1;
}

static int rgba(Call *call) {
  clune_array *image = check_array(call, 1, "the image");
  clune_array **result = push_array(call);
  ENGINE(call, clune_rgba(image, result));
  return 1;
}

static void read_sheet(Call *call, int options, clune_points_desc *desc) {
  if (push_option(call, options, "background"))
    desc->background = check_array(call, -1, "option 'background'");
  if (push_option(call, options, "shape") == (desc->background != NULL))
    raise_error(call, "needs one of the options 'shape' and 'background'");
  if (!desc->background) {
    clune_shape shape = check_shape(call, -1, "option 'shape'");
    if (shape.ndim != 2) raise_type(call, -1, "option 'shape'", "{height, width}");
    desc->height = shape.dims[0];
    desc->width = shape.dims[1];
  }
}

/* Reads a field of the camera on top of the stack: a cl.vec, or a list. */
static void read_vector(Call *call, const char *key, double *vector) {
  static const char *const parts[] = {"x", "y", "z"};
  lua_State *L = call->L;
  lua_pushstring(L, key);
  if (lua_rawget(L, -2) != LUA_TTABLE)
    raise_error(call, "the camera's '%s' must be a vector of three", key);
  for (int part = 0; part < 3; part++) {
    lua_pushstring(L, parts[part]);
    if (lua_rawget(L, -2) == LUA_TNIL) {
      lua_pop(L, 1);
      lua_rawgeti(L, -1, part + 1);
    }
    vector[part] = check_number(call, -1, "each of the three parts of a camera's vector");
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
}

static void read_view(Call *call, int options, clune_points_desc *desc, clune_camera *camera) {
  bool flat = push_option(call, options, "extent");
  if (flat) read_numbers(call, "option 'extent'", "{xmin, xmax, ymin, ymax}", 4, 4, desc->extent);
  if (push_option(call, options, "camera") == flat)
    raise_error(call, "needs one of the options 'extent', {xmin, xmax, ymin, ymax}, and 'camera'");
  if (flat) return;
  if (!lua_istable(call->L, -1))
    raise_type(call, -1, "option 'camera'", "a table with eye, right, up and forward");
  read_vector(call, "eye", camera->eye);
  read_vector(call, "right", camera->right);
  read_vector(call, "up", camera->up);
  read_vector(call, "forward", camera->forward);
  camera->fov = option_number(call, lua_gettop(call->L), "fov", 0);
  desc->camera = camera;
}

static int draw_points(Call *call) {
  static const char *const keys[] = {"shape", "background", "extent", "camera",
                                     "size",  "color",      NULL};
  clune_array *points = check_array(call, 1, "the points");
  int options = check_options(call, 2, keys);
  clune_points_desc desc = {.size = option_number(call, options, "size", 2)};
  if (desc.size == 0) raise_error(call, "option 'size' must be more than 0");
  read_sheet(call, options, &desc);
  clune_camera camera = {0};
  read_view(call, options, &desc, &camera);
  double color[4] = {1, 1, 1, 1};
  if (push_option(call, options, "color")) {
    desc.colors = to_array(call, -1);
    if (!desc.colors) {
      read_color(call, "option 'color'", color);
      desc.color = color;
    }
  }
  clune_array **result = push_array(call);
  ENGINE(call, clune_draw_points(points, &desc, result));
  return 1;
}

TOPIC(color) = {{"colorize", colorize, 2, METHOD},
                {"finite_range", finite_range, 1, METHOD},
                {"rgba", rgba, 1, METHOD},
                {"draw_points", draw_points, 2, METHOD},
                {NULL}};
