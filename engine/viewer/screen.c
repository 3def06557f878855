#include "screen.h"

#include <SDL_syswm.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
  BANNER_HEIGHT = 52,
  BANNER_MARGIN = 18,
  LEAST_WIDTH = 120,
  LEAST_HEIGHT = 80,
  USUAL_TITLE_BAR = 40
};

static bool driver_is(const char *name) {
  return strcmp(SDL_GetCurrentVideoDriver(), name) == 0;
}

static bool is_set(const char *variable) {
  const char *value = SDL_getenv(variable);
  return value && *value;
}

static clune_status start_video(clune_message *why) {
  if (SDL_WasInit(SDL_INIT_VIDEO))
    return REFUSE(why, CLUNE_INVALID, "this process already has an SDL window");
  bool chosen = is_set("SDL_VIDEODRIVER");
  if (!chosen && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY"))
    return REFUSE(why, CLUNE_UNSUPPORTED, "there is no display");

  /* SDL's defaults suit a game that owns the process and the desktop. */
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
  SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  if (SDL_InitSubSystem(SDL_INIT_VIDEO) != 0)
    return REFUSE(why, CLUNE_UNSUPPORTED, "there is no display (%s)", SDL_GetError());
  /* When it reaches no display, SDL falls back to drivers that show nothing. */
  if (!chosen && (driver_is("offscreen") || driver_is("dummy"))) {
    SDL_QuitSubSystem(SDL_INIT_VIDEO);
    return REFUSE(why, CLUNE_UNSUPPORTED, "there is no display (none answers)");
  }
  /* X11 takes pixels through shared memory, which spares loading OpenGL beside OpenCL. */
  if (driver_is("x11")) SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
  SDL_StopTextInput();
  return CLUNE_OK;
}

static clune_status choose_scale(const clune_window_desc *desc, double *scale, clune_message *why) {
  *scale = desc->scale;
  if (*scale == 0 && is_set("CLUNE_SCALE")) {
    /* Read by hand, since strtod follows the host's locale. */
    const char *text = SDL_getenv("CLUNE_SCALE");
    for (; *text >= '0' && *text <= '9'; text++) *scale = *scale * 10 + (*text - '0');
    if (*text == '.')
      for (int place = -1; *++text >= '0' && *text <= '9'; place--)
        *scale += (*text - '0') * pow(10, place);
    if (*text || *scale == 0) *scale = NAN;
  }
  if (*scale == 0 || (*scale >= 0.5 && *scale <= 8)) return CLUNE_OK;
  return REFUSE(why, CLUNE_INVALID, "%s must be a number from 0.5 to 8",
                desc->scale != 0 ? "the scale" : "CLUNE_SCALE");
}

/* X11 desktops publish the user's scale as the resource Xft.dpi, which SDL 2 does not pass on. */
static void meet_x11(SdlScreen *screen) {
#ifdef SDL_VIDEO_DRIVER_X11
  SDL_SysWMinfo system;
  SDL_VERSION(&system.version);
  if (!driver_is("x11") || !SDL_GetWindowWMInfo(screen->handle, &system)) return;
  screen->connection = ConnectionNumber(system.info.x11.display);
  /* Xlib is in the process already, but linking it would tie the library to X11. */
  void *xlib = SDL_LoadObject("libX11.so.6");
  if (!xlib) return;
  char *(*get_default)(Display *, const char *, const char *) = NULL;
  void *address = SDL_LoadFunction(xlib, "XGetDefault");
  memcpy(&get_default, &address, sizeof address);
  const char *dots = get_default ? get_default(system.info.x11.display, "Xft", "dpi") : NULL;
  screen->desktop_dots = dots ? strtol(dots, NULL, 10) : 0;
  SDL_UnloadObject(xlib);
#else
  (void)screen;
#endif
}

/* X11 leaves scaling to each program. With no setting to go by, only a dense monitor is scaled. */
static double desktop_scale(const SdlScreen *screen, int display) {
  if (screen->desktop_dots > 0)
    return fmin(fmax(round((double)screen->desktop_dots / 24) / 4, 1), 4);
  float dots = 0;
  if (!driver_is("x11") || SDL_GetDisplayDPI(display, NULL, &dots, NULL) != 0 || dots < 140)
    return 1;
  return fmin(round(dots / 48.0) / 2, 4);
}

bool screen_measure(SdlScreen *screen) {
  int width = 0, height = 0, display = SDL_GetWindowDisplayIndex(screen->handle);
  SDL_GetWindowSize(screen->handle, &width, &height);
  const SDL_Surface *surface = SDL_GetWindowSurface(screen->handle);
  clune_window_info before = screen->info, *info = &screen->info;
  info->width = surface ? surface->w : width;
  info->height = surface ? surface->h : height;
  double density = (double)info->width / width;
  info->scale =
      screen->chosen_scale != 0 ? screen->chosen_scale : density * desktop_scale(screen, display);
  screen->pointer.units = info->scale / density;
  SDL_DisplayMode mode;
  bool known = SDL_GetCurrentDisplayMode(display, &mode) == 0 && mode.refresh_rate > 0;
  info->refresh_rate = known ? mode.refresh_rate : 60;
  return info->width != before.width || info->height != before.height ||
         info->scale != before.scale;
}

/* Where the inside of the window may lie. Its frame is unknown until it has been shown. */
static SDL_Rect find_room(const SdlScreen *screen) {
  SDL_Rect room = {0, 0, CLUNE_MAX_CANVAS_SIDE, CLUNE_MAX_CANVAS_SIDE};
  if (driver_is("dummy") || driver_is("offscreen")) return room;
  SDL_GetDisplayUsableBounds(SDL_GetWindowDisplayIndex(screen->handle), &room);
  int top = 0, left = 0, bottom = 0, right = 0;
  SDL_GetWindowBordersSize(screen->handle, &top, &left, &bottom, &right);
  if (!top) top = (int)(USUAL_TITLE_BAR * screen->pointer.units);
  return (SDL_Rect){room.x + left, room.y + top, room.w - left - right, room.h - top - bottom};
}

void screen_resize(SdlScreen *screen, int width, int height) {
  SDL_Rect room = find_room(screen);
  double units = screen->pointer.units;
  width = (int)lround(fmin(fmax(width, 1) * units, room.w));
  height = (int)lround(fmin(fmax(height, 1) * units, room.h));
  int x = room.x + (room.w - width) / 2, y = room.y + (room.h - height) / 2;
  bool placed = !(SDL_GetWindowFlags(screen->handle) & SDL_WINDOW_HIDDEN);
  if (placed) SDL_GetWindowPosition(screen->handle, &x, &y);
  int left = SDL_clamp(x, room.x, room.x + room.w - width);
  int top = SDL_clamp(y, room.y, room.y + room.h - height);
  SDL_SetWindowSize(screen->handle, width, height);
  if (!placed || left != x || top != y) SDL_SetWindowPosition(screen->handle, left, top);
}

clune_status screen_open(SdlScreen *screen, const clune_window_desc *desc, clune_message *why) {
  clune_status status = choose_scale(desc, &screen->chosen_scale, why);
  if (status == CLUNE_OK) status = start_video(why);
  if (status != CLUNE_OK) return status;
  screen->handle = SDL_CreateWindow(
      desc->title ? desc->title : "clune", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, 400, 300,
      SDL_WINDOW_HIDDEN | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
  screen->connection = -1;
  screen->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (screen->bell < 0)
    status = REFUSE(why, CLUNE_HOST_MEMORY, "cannot open a window: too many files are open");
  else if (screen->handle && SDL_GetWindowSurface(screen->handle))
    status = clune_canvas_new(1, 1, 1, &screen->banner, why);
  else
    status = REFUSE(why, CLUNE_UNSUPPORTED, "cannot open a window: %s", SDL_GetError());
  if (status != CLUNE_OK) {
    screen_close(screen);
    return status;
  }
  meet_x11(screen);
  SDL_SetWindowMinimumSize(screen->handle, LEAST_WIDTH, LEAST_HEIGHT);
  screen_measure(screen);
  screen_resize(screen, desc->width ? desc->width : 800, desc->height ? desc->height : 600);
  screen_measure(screen);
  return CLUNE_OK;
}

void screen_close(SdlScreen *screen) {
  clune_canvas_release(screen->banner);
  if (screen->bell >= 0) close(screen->bell);
  if (screen->handle) SDL_DestroyWindow(screen->handle);
  SDL_QuitSubSystem(SDL_INIT_VIDEO);
  /* Only this frees the hints, and what SDL keeps for the thread. */
  if (!SDL_WasInit(0)) SDL_Quit();
}

/* SDL ends its own wait on X11 by a message over a second connection. If the server sees that only
 * after the window has gone, Xlib ends the process. So on X11 the waiting is done here. */
void screen_wait(SdlScreen *screen, int milliseconds) {
  if (screen->connection < 0) {
    SDL_WaitEventTimeout(NULL, milliseconds);
    return;
  }
  SDL_PumpEvents();
  if (SDL_HasEvents(SDL_FIRSTEVENT, SDL_LASTEVENT)) return;
  struct pollfd sources[] = {{screen->connection, POLLIN}, {screen->bell, POLLIN}};
  eventfd_t rings = 0;
  poll(sources, 2, milliseconds);
  eventfd_read(screen->bell, &rings);
  SDL_PumpEvents();
}

bool screen_push(const SdlScreen *screen, SDL_Event *event) {
  return SDL_PushEvent(event) > 0 && eventfd_write(screen->bell, 1) == 0;
}

static void copy_canvas(SDL_Surface *surface, const clune_canvas *canvas, int x, int y) {
  int width = SDL_min(canvas->width, surface->w - x),
      height = SDL_min(canvas->height, surface->h - y);
  if (width <= 0 || height <= 0) return;
  char *corner = (char *)surface->pixels + (ptrdiff_t)y * surface->pitch +
                 (ptrdiff_t)x * surface->format->BytesPerPixel;
  SDL_ConvertPixels(width, height, SDL_PIXELFORMAT_RGBA32, canvas->pixels,
                    canvas->width * (int)sizeof(Pixel), surface->format->format, corner,
                    surface->pitch);
}

void screen_draw_picture(SdlScreen *screen, const clune_canvas *picture) {
  SDL_Surface *surface = SDL_GetWindowSurface(screen->handle);
  if (!surface) return;
  if (!picture || picture->width < surface->w || picture->height < surface->h)
    SDL_FillRect(surface, NULL, SDL_MapRGB(surface->format, 0x0e, 0x10, 0x14));
  if (picture) copy_canvas(surface, picture, 0, 0);
}

void screen_draw_notice(SdlScreen *screen, const char *text, double seconds) {
  SDL_Surface *surface = SDL_GetWindowSurface(screen->handle);
  clune_canvas *banner = screen->banner;
  double scale = screen->info.scale;
  double width = clune_canvas_text_width(banner, text, NULL) + 2 * BANNER_MARGIN + 60;
  if (!surface || clune_canvas_resize(banner, (int)(width * scale), (int)(BANNER_HEIGHT * scale),
                                      scale, NULL) != CLUNE_OK)
    return;
  char clock[32];
  snprintf(clock, sizeof clock, "%d s", (int)seconds);
  double track = width - 2 * BANNER_MARGIN, swing = (1 - cos(seconds * 3)) / 2;
  clune_rect whole = {0, 0, banner->width / scale, banner->height / scale};
  clune_canvas_box(banner, whole, 0, 0, 0x1b1f27ff);
  clune_canvas_box(banner, whole, 0, 1, 0x3a4252ff);
  clune_canvas_text(banner, BANNER_MARGIN, 25, text, NULL, 0xe8ebf0ff, NULL);
  clune_canvas_text(banner, width - BANNER_MARGIN - clune_canvas_text_width(banner, clock, NULL),
                    25, clock, NULL, 0x939cadff, NULL);
  clune_canvas_box(banner, (clune_rect){BANNER_MARGIN, 36, track, 4}, 2, 0, 0x3a4252ff);
  clune_canvas_box(banner, (clune_rect){BANNER_MARGIN + swing * track * 0.7, 36, track * 0.3, 4}, 2,
                   0, 0x5aa9ffff);
  copy_canvas(surface, banner, SDL_max((surface->w - banner->width) / 2, 0),
              (int)(BANNER_MARGIN * scale));
}

void screen_show(SdlScreen *screen) {
  SDL_ShowWindow(screen->handle);
  SDL_UpdateWindowSurface(screen->handle);
}
