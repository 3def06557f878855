/* The clune.window module: canvases and windows for clune.view. It is no public interface. */
#include "binding.h"

#include <clune_viewer.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const ObjectType canvas_type, window_type;

static void check_status(Call *call, clune_status status, const clune_message *why) {
  if (status != CLUNE_OK) raise_error(call, "%s", why->text);
}

static int check_side(Call *call, int index, const char *what) {
  return (int)check_integer_in(call, index, what, 1, CLUNE_MAX_CANVAS_SIDE);
}

static clune_rect check_rect(Call *call, int first) {
  return (clune_rect){check_number(call, first, "x"), check_number(call, first + 1, "y"),
                      check_number(call, first + 2, "the width"),
                      check_number(call, first + 3, "the height")};
}

static uint32_t check_color(Call *call, int index) {
  return (uint32_t)check_integer_in(call, index, "the colour", 0, UINT32_MAX);
}

static double optional_number(Call *call, int index, const char *what) {
  return given(call, index) ? check_number(call, index, what) : 0;
}

/* Canvases */

static clune_canvas *self_canvas(Call *call) {
  return check_object(call, 1, &canvas_type);
}

static int canvas_new(Call *call) {
  void **slot = push_object(call, &canvas_type);
  clune_canvas *canvas = NULL;
  clune_message why;
  check_status(call, clune_canvas_new(1, 1, 1, &canvas, &why), &why);
  *slot = canvas;
  return 1;
}

static int canvas_resize(Call *call) {
  clune_message why;
  int width = check_side(call, 2, "the width"), height = check_side(call, 3, "the height");
  double scale = check_number(call, 4, "the scale");
  check_status(call, clune_canvas_resize(self_canvas(call), width, height, scale, &why), &why);
  return 0;
}

static int canvas_load(Call *call) {
  clune_message why;
  clune_array *image = check_target(call, 2, "the picture");
  check_status(call, clune_canvas_load(self_canvas(call), image, &why), &why);
  return 0;
}

static void release_download(void *reading) {
  clune_read_end(reading, NULL, 0);
}

static const FunctionRow no_methods[] = {{NULL}};
static const ObjectType download_type = {"download", release_download, no_methods};

/* As a fetch, but a canvas takes it straight from pinned memory. */
static int download_new(Call *call) {
  clune_array *image = check_target(call, 1, "the picture");
  void **slot = push_object(call, &download_type);
  clune_reading *reading = NULL;
  ENGINE(call, clune_read_begin(image, &reading));
  *slot = reading;
  return 1;
}

/* take(download, width, height) */
static int canvas_take(Call *call) {
  clune_reading *reading = check_object(call, 2, &download_type);
  int width = check_side(call, 3, "a picture's width"),
      height = check_side(call, 4, "a picture's height");
  if (clune_read_bytes(reading) != (size_t)width * (size_t)height * 4)
    raise_error(call, "the download is not %d by %d pixels", width, height);
  const void *pixels = NULL;
  ENGINE(call, clune_read_wait(reading, &pixels));
  clune_message why;
  check_status(call, clune_canvas_set_pixels(self_canvas(call), pixels, width, height, &why), &why);
  return 0;
}

/* inked(x, y, width, height, paper) gives the share of the rectangle that is plainly not paper. */
static int canvas_inked(Call *call) {
  lua_pushnumber(call->L,
                 clune_canvas_inked(self_canvas(call), check_rect(call, 2), check_color(call, 6)));
  return 1;
}

/* The pixels as a string, the width and the height. */
static int canvas_bytes(Call *call) {
  int width = 0, height = 0;
  const uint8_t *pixels = clune_canvas_pixels(self_canvas(call), &width, &height);
  lua_pushlstring(call->L, (const char *)pixels, (size_t)width * (size_t)height * 4);
  lua_pushinteger(call->L, width);
  lua_pushinteger(call->L, height);
  return 3;
}

static int canvas_clip(Call *call) {
  clune_rect rect = given(call, 2) ? check_rect(call, 2) : (clune_rect){0};
  clune_canvas_clip(self_canvas(call), given(call, 2) ? &rect : NULL);
  return 0;
}

/* box(x, y, width, height, color [, radius [, line]]) */
static int canvas_box(Call *call) {
  clune_canvas_box(self_canvas(call), check_rect(call, 2), optional_number(call, 7, "the radius"),
                   optional_number(call, 8, "the line's width"), check_color(call, 6));
  return 0;
}

/* line({x1, y1, x2, y2, ...}, width, color) */
static int canvas_line(Call *call) {
  size_t count = check_list(call, 2, "the points");
  double *points = push_buffer(call, count, sizeof *points);
  for (size_t at = 0; at < count; at++) {
    lua_rawgeti(call->L, 2, (lua_Integer)at + 1);
    points[at] = check_number(call, -1, "a coordinate");
    lua_pop(call->L, 1);
  }
  clune_canvas_line(self_canvas(call), points, count / 2, check_number(call, 3, "the width"),
                    check_color(call, 4));
  return 0;
}

/* picture(canvas, x, y, width, height, smooth) */
static int canvas_picture(Call *call) {
  clune_message why;
  clune_status status =
      clune_canvas_picture(self_canvas(call), check_object(call, 2, &canvas_type),
                           check_rect(call, 3), check_bool(call, 7, "smooth"), &why);
  check_status(call, status, &why);
  return 0;
}

/* From the arguments `text, size, monospace`, which follow the canvas. */
static const char *check_text(Call *call, clune_text_desc *desc) {
  size_t length = 0;
  *desc = (clune_text_desc){check_number(call, 3, "the size"), check_bool(call, 4, "monospace")};
  return check_string(call, 2, "the text", &length);
}

/* text(text, size, monospace, x, y, color [, upward]) */
static int canvas_text(Call *call) {
  clune_message why;
  clune_text_desc desc;
  const char *text = check_text(call, &desc);
  desc.upward = given(call, 8) && check_bool(call, 8, "upward");
  clune_status status =
      clune_canvas_text(self_canvas(call), check_number(call, 5, "x"), check_number(call, 6, "y"),
                        text, &desc, check_color(call, 7), &why);
  check_status(call, status, &why);
  return 0;
}

static int canvas_measure(Call *call) {
  clune_text_desc desc;
  const char *text = check_text(call, &desc);
  lua_pushnumber(call->L, clune_canvas_text_width(self_canvas(call), text, &desc));
  return 1;
}

static void release_canvas(void *canvas) {
  clune_canvas_release(canvas);
}

static const FunctionRow canvas_methods[] = {
    {"resize", canvas_resize, 4},   {"load", canvas_load, 2},       {"bytes", canvas_bytes, 1},
    {"clip", canvas_clip, 5},       {"box", canvas_box, 8},         {"line", canvas_line, 4},
    {"picture", canvas_picture, 7}, {"text", canvas_text, 8},       {"take", canvas_take, 4},
    {"inked", canvas_inked, 6},     {"measure", canvas_measure, 4}, {NULL}};

static const ObjectType canvas_type = {"canvas", release_canvas, canvas_methods, NULL};

/* Windows */

static const char *const event_names[] = {"close",   "resize", "move",     "leave",  "press",
                                          "release", "wheel",  "key_down", "key_up", NULL};
static const char *const button_names[] = {"none", "left", "middle", "right", NULL};

static clune_window *self_window(Call *call) {
  return check_object(call, 1, &window_type);
}

/* A window; or nil, the cause, and whether it is the lack of a display. */
static int window_open(Call *call) {
  void **slot = push_object(call, &window_type);
  clune_window *window = NULL;
  clune_message why;
  clune_status status = clune_window_open(NULL, &window, &why);
  *slot = window;
  if (status == CLUNE_OK) return 1;
  lua_pushnil(call->L);
  lua_pushstring(call->L, why.text);
  lua_pushboolean(call->L, status == CLUNE_UNSUPPORTED);
  return 3;
}

/* configure(title [, width, height]) */
static int window_configure(Call *call) {
  clune_window_configure(self_window(call), check_string(call, 2, "the title", NULL),
                         (int)optional_number(call, 3, "the width"),
                         (int)optional_number(call, 4, "the height"));
  return 0;
}

/* The width and height in pixels, the scale and the refresh rate. */
static int window_describe(Call *call) {
  clune_window_info info = clune_window_describe(self_window(call));
  lua_pushinteger(call->L, info.width);
  lua_pushinteger(call->L, info.height);
  lua_pushnumber(call->L, info.scale);
  lua_pushnumber(call->L, info.refresh_rate);
  return 4;
}

static int window_present(Call *call) {
  clune_message why;
  clune_canvas *canvas = check_object(call, 2, &canvas_type);
  check_status(call, clune_window_present(self_window(call), canvas, &why), &why);
  return 0;
}

static int window_notice(Call *call) {
  clune_window_notice(self_window(call), check_string(call, 2, "the text", NULL),
                      check_number(call, 3, "the delay"));
  return 0;
}

/* The main thread may be deep in a compiler, so no exit handler can run. */
static void end_process(void *unused) {
  (void)unused;
  if (ftrylockfile(stdout) == 0) fflush(stdout);
  _exit(EXIT_SUCCESS);
}

/* allow_dismissal(may_end_process) */
static int window_allow_dismissal(Call *call) {
  bool ends = check_bool(call, 2, "whether the process may end");
  clune_window_allow_dismissal(self_window(call), ends ? end_process : NULL, NULL);
  return 0;
}

static int window_dismissed(Call *call) {
  lua_pushboolean(call->L, clune_window_dismissed(self_window(call)));
  return 1;
}

static void set_number(lua_State *L, const char *key, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, key);
}

static void set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

static int window_next(Call *call) {
  clune_event event;
  if (!clune_window_next(self_window(call), check_number(call, 2, "the wait"), &event)) return 0;
  lua_State *L = call->L;
  lua_createtable(L, 0, 7);
  set_string(L, "type", event_names[event.type]);
  set_string(L, "button", button_names[event.button]);
  set_string(L, "key", event.key);
  set_number(L, "x", event.x);
  set_number(L, "y", event.y);
  set_number(L, "steps", event.steps);
  lua_pushboolean(L, event.repeated);
  lua_setfield(L, -2, "repeated");
  return 1;
}

static int window_post(Call *call) {
  static const char *const keys[] = {"type", "x", "y", "button", "steps", "key", "repeated", NULL};
  int fields = check_options(call, 2, keys);
  clune_event event = {
      .type = (clune_event_type)option_enum(call, fields, "type", event_names, CLUNE_EVENT_MOVE),
      .x = option_number(call, fields, "x", 0),
      .y = option_number(call, fields, "y", 0),
      .button = (clune_button)option_enum(call, fields, "button", button_names, CLUNE_BUTTON_LEFT),
      .steps = option_number(call, fields, "steps", 0),
      .repeated = option_bool(call, fields, "repeated", false)};
  snprintf(event.key, sizeof event.key, "%s", option_string(call, fields, "key", ""));
  clune_message why;
  check_status(call, clune_window_post(self_window(call), &event, &why), &why);
  return 0;
}

static void release_window(void *window) {
  clune_window_close(window);
}

static const FunctionRow window_methods[] = {{"configure", window_configure, 4},
                                             {"describe", window_describe, 1},
                                             {"present", window_present, 2},
                                             {"notice", window_notice, 3},
                                             {"next", window_next, 2},
                                             {"allow_dismissal", window_allow_dismissal, 2},
                                             {"dismissed", window_dismissed, 1},
                                             {"post", window_post, 2},
                                             {NULL}};

static const ObjectType window_type = {"window", release_window, window_methods, NULL};

CLUNE_API int luaopen_clune_window(lua_State *L);

int luaopen_clune_window(lua_State *L) {
  static const FunctionRow functions[] = {
      {"canvas", canvas_new, 0}, {"download", download_new, 1}, {"open", window_open, 0}, {NULL}};
  lua_newtable(L);
  add_functions(L, functions);
  return 1;
}
