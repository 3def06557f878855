/* clune's viewer library: a canvas in host memory, and a window that shows one. Widgets and layout
 * are left to the caller; clune.view has them in Lua. `why` may always be NULL.
 *
 *   clune_window_open(NULL, &window, &why);
 *   clune_canvas_new(1, 1, 1, &picture, &why);
 *   do {
 *     clune_canvas_load(picture, rgba, &why);   // an {h, w, 4} array, as from clune_colorize
 *     clune_window_present(window, picture, &why);
 *   } while (!clune_window_next(window, 1.0 / 60, &event) || event.type != CLUNE_EVENT_CLOSE);
 */
#ifndef CLUNE_VIEWER_H
#define CLUNE_VIEWER_H

#include <clune/types.h>

/* Canvases. None of this needs a display. Places and lengths are in points from the top left
 * corner, and a point is `scale` pixels. A colour is 0xRRGGBBAA. Drawing is antialiased and
 * clipped, and a shape with a coordinate that is not finite is left out. */

typedef struct clune_canvas clune_canvas;

#define CLUNE_MAX_CANVAS_SIDE 16384

typedef struct clune_rect {
  double x, y, width, height;
} clune_rect;

/* The sizes are in pixels. After either call the canvas is transparent and has no clip. */
CLUNE_API clune_status clune_canvas_new(int width, int height, double scale, clune_canvas **result,
                                        clune_message *why);
CLUNE_API clune_status clune_canvas_resize(clune_canvas *canvas, int width, int height,
                                           double scale, clune_message *why);
/* NULL is allowed. */
CLUNE_API void clune_canvas_release(clune_canvas *canvas);

/* Takes the size and the pixels of an {h, w, 4} uint8 array, through pinned memory. Waits. */
CLUNE_API clune_status clune_canvas_load(clune_canvas *canvas, clune_array *image,
                                         clune_message *why);

/* The same from rows of R, G, B, A bytes, such as those of a clune_reading. */
CLUNE_API clune_status clune_canvas_set_pixels(clune_canvas *canvas, const void *pixels, int width,
                                               int height, clune_message *why);

/* The share of `rect`, from 0 to 1, whose colour is plainly not `paper`. */
CLUNE_API double clune_canvas_inked(const clune_canvas *canvas, clune_rect rect, uint32_t paper);

/* Rows of R, G, B, A bytes, top row first, valid until the canvas changes size. */
CLUNE_API const uint8_t *clune_canvas_pixels(const clune_canvas *canvas, int *width, int *height);

/* Confines what is drawn next; NULL allows the whole canvas again. */
CLUNE_API void clune_canvas_clip(clune_canvas *canvas, const clune_rect *rect);

/* A rectangle with corners of `radius`, snapped to whole pixels: filled, or with a `line` above 0
 * its inner outline of that width. */
CLUNE_API void clune_canvas_box(clune_canvas *canvas, clune_rect rect, double radius, double line,
                                uint32_t color);

/* A line through `count` pairs of x and y. It breaks at a pair that is not finite. */
CLUNE_API void clune_canvas_line(clune_canvas *canvas, const double *points, size_t count,
                                 double width, uint32_t color);

/* Stretches another canvas over `rect`, by interpolation if `smooth`, else as square cells. */
CLUNE_API clune_status clune_canvas_picture(clune_canvas *canvas, const clune_canvas *picture,
                                            clune_rect rect, bool smooth, clune_message *why);

typedef struct clune_text_desc {
  double size; /* of the em, up to 200; 13 by default */
  bool monospace;
  uint64_t upward; /* if not 0, the line is turned to read from the bottom up */
  uint64_t reserved[3];
} clune_text_desc;

/* One line of UTF-8 whose baseline starts at x, y. `desc` may be NULL. */
CLUNE_API clune_status clune_canvas_text(clune_canvas *canvas, double x, double y, const char *text,
                                         const clune_text_desc *desc, uint32_t color,
                                         clune_message *why);
CLUNE_API double clune_canvas_text_width(const clune_canvas *canvas, const char *text,
                                         const clune_text_desc *desc);

/* Windows. A window has a thread of its own, so it is redrawn and answers the desktop while its
 * owner waits for a compiler or a device. SDL has one event queue, so a process has one window at
 * a time, and none while it uses SDL's video itself. */

typedef struct clune_window clune_window;

typedef struct clune_window_desc {
  const char *title;
  int width, height; /* in points, 800 by 600 by default; cut down to fit the screen */
  double scale;      /* pixels a point; by default CLUNE_SCALE, else what suits the screen */
  uint64_t reserved[4];
} clune_window_desc;

/* The window appears with its first picture or notice. With no display the status is
 * CLUNE_UNSUPPORTED. `desc` may be NULL. */
CLUNE_API clune_status clune_window_open(const clune_window_desc *desc, clune_window **result,
                                         clune_message *why);
/* NULL is allowed. */
CLUNE_API void clune_window_close(clune_window *window);

/* Changes the title unless it is NULL, and the size unless that is 0. */
CLUNE_API void clune_window_configure(clune_window *window, const char *title, int width,
                                      int height);

typedef struct clune_window_info {
  int width, height; /* in pixels */
  double scale;
  double refresh_rate; /* of the screen, in hertz */
  uint64_t reserved[4];
} clune_window_info;

CLUNE_API clune_window_info clune_window_describe(clune_window *window);

/* Shows a copy of the canvas, pixel for pixel, and does not wait for the screen. */
CLUNE_API clune_status clune_window_present(clune_window *window, const clune_canvas *canvas,
                                            clune_message *why);

/* From `delay` seconds on, shows the text and a running clock over the picture, until the next
 * clune_window_present. */
CLUNE_API void clune_window_notice(clune_window *window, const char *text, double delay);

/* Lets the user dismiss the window of a busy owner, by Esc or by closing it while a notice is on
 * show. It is then hidden. If the owner has not closed it a second later, `overdue` is called once,
 * on the window's thread; that may be NULL, and must not call the window. */
CLUNE_API void clune_window_allow_dismissal(clune_window *window, void (*overdue)(void *user),
                                            void *user);
CLUNE_API bool clune_window_dismissed(clune_window *window);

typedef enum clune_event_type {
  CLUNE_EVENT_CLOSE,
  CLUNE_EVENT_RESIZE, /* x and y are the new size */
  CLUNE_EVENT_MOVE,
  CLUNE_EVENT_LEAVE,
  CLUNE_EVENT_PRESS,
  CLUNE_EVENT_RELEASE,
  CLUNE_EVENT_WHEEL,
  CLUNE_EVENT_KEY_DOWN,
  CLUNE_EVENT_KEY_UP
} clune_event_type;

typedef enum clune_button {
  CLUNE_BUTTON_NONE,
  CLUNE_BUTTON_LEFT,
  CLUNE_BUTTON_MIDDLE,
  CLUNE_BUTTON_RIGHT
} clune_button;

typedef struct clune_event {
  clune_event_type type;
  double x, y; /* of the mouse, in points */
  clune_button button;
  double steps;  /* of the wheel, away from the user */
  char key[32];  /* SDL's name in lower case: "a", "space", "left", "left shift" */
  bool repeated; /* the key was already down */
  uint64_t reserved[4];
} clune_event;

/* Takes the oldest event, waiting up to `seconds` for one; false if none came. A run of moves, of
 * wheel steps or of resizes arrives as one event, however long the caller has been away. */
CLUNE_API bool clune_window_next(clune_window *window, double seconds, clune_event *event);

/* Acts as the user would, through SDL's queue, and returns when the event can be taken. */
CLUNE_API clune_status clune_window_post(clune_window *window, const clune_event *event,
                                         clune_message *why);

#endif
