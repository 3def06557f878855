/* A window's thread, and the calls by which its owner talks to it. The owner leaves wishes under
 * the lock and wakes the thread through SDL's queue; the thread leaves events and the size. */
#include "screen.h"

#include <clune/context.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum { NOTICE_FRAME_MS = 50, LONGEST_WAIT = 86400 };

typedef struct Notice {
  bool set;
  char text[128];
  double since, due;
} Notice;

typedef struct Dismissal {
  bool allowed;
  double at; /* 0 until it happens */
  void (*overdue)(void *user);
  void *user;
} Dismissal;

typedef struct Wishes {
  bool close, redraw, retitle, resize;
  char title[256];
  int width, height;
} Wishes;

struct clune_window {
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  SdlScreen screen; /* the thread's alone */

  /* For the start only. */
  const clune_window_desc *desc;
  clune_message *why;
  clune_status status;
  bool started;

  Wishes wishes;
  Notice notice;
  Dismissal dismissal;
  clune_canvas *picture;
  bool has_picture;
  int32_t asked, answered; /* the numbers of the latest wake-ups sent and dealt with */

  EventQueue events;
  clune_window_info info;
  double units;
};

/* The thread. It holds the lock except while it waits for SDL or the display. */

static void report_size(clune_window *window) {
  bool changed = screen_measure(&window->screen);
  clune_window_info info = window->screen.info;
  window->info = info;
  window->units = window->screen.pointer.units;
  if (!changed) return;
  clune_event event = {CLUNE_EVENT_RESIZE, info.width / info.scale, info.height / info.scale};
  queue_add(&window->events, &event);
}

static void grant_wishes(clune_window *window) {
  Wishes *wishes = &window->wishes;
  if (wishes->retitle) SDL_SetWindowTitle(window->screen.handle, wishes->title);
  if (wishes->resize) {
    screen_resize(&window->screen, wishes->width, wishes->height);
    report_size(window);
  }
  wishes->retitle = wishes->resize = false;
}

static void handle(clune_window *window, const SDL_Event *source) {
  clune_event event;
  if (source->type == SDL_USEREVENT) {
    grant_wishes(window);
    window->answered = source->user.code;
  } else if (event_from_sdl(source, &window->screen.pointer, &event)) {
    queue_add(&window->events, &event);
  } else if (source->type == SDL_WINDOWEVENT) {
    report_size(window);
    if (source->window.event == SDL_WINDOWEVENT_EXPOSED) window->wishes.redraw = true;
  }
}

static bool is_dismissed(clune_window *window, bool notice) {
  Dismissal *dismissal = &window->dismissal;
  if (dismissal->at == 0 && dismissal->allowed && notice && queue_asks_to_close(&window->events)) {
    dismissal->at = clune_now();
    SDL_HideWindow(window->screen.handle);
  }
  if (dismissal->at == 0) return false;
  if (dismissal->overdue && notice && clune_now() > dismissal->at + 1) {
    dismissal->overdue(dismissal->user);
    dismissal->overdue = NULL;
  }
  return true;
}

static void redraw_if_needed(clune_window *window) {
  double now = clune_now();
  bool notice = window->notice.set && now >= window->notice.due;
  if (is_dismissed(window, notice)) return;
  if (!notice && !(window->wishes.redraw && window->has_picture)) return;
  window->wishes.redraw = false;
  screen_draw_picture(&window->screen, window->has_picture ? window->picture : NULL);
  if (notice) screen_draw_notice(&window->screen, window->notice.text, now - window->notice.since);
  pthread_mutex_unlock(&window->lock);
  screen_show(&window->screen);
  pthread_mutex_lock(&window->lock);
}

/* In milliseconds, or -1 for as long as it takes. */
static int patience(const Notice *notice) {
  if (!notice->set) return -1;
  return (int)fmin(fmax((notice->due - clune_now()) * 1000 + 1, NOTICE_FRAME_MS), 60000);
}

static void serve(clune_window *window) {
  while (!window->wishes.close) {
    SDL_Event event;
    int timeout = patience(&window->notice);
    pthread_mutex_unlock(&window->lock);
    screen_wait(&window->screen, timeout);
    pthread_mutex_lock(&window->lock);
    while (SDL_PeepEvents(&event, 1, SDL_GETEVENT, 0, SDL_LASTEVENT) > 0) handle(window, &event);
    pthread_cond_broadcast(&window->changed);
    redraw_if_needed(window);
  }
}

static void *run_window(void *data) {
  clune_window *window = data;
  pthread_mutex_lock(&window->lock);
  window->status = screen_open(&window->screen, window->desc, window->why);
  window->started = true;
  pthread_cond_broadcast(&window->changed);
  if (window->status == CLUNE_OK) {
    report_size(window);
    serve(window);
    screen_close(&window->screen);
  }
  pthread_mutex_unlock(&window->lock);
  return NULL;
}

/* The owner */

/* With the lock held. */
static bool wake(clune_window *window) {
  window->asked = window->asked == INT32_MAX ? 0 : window->asked + 1;
  SDL_Event event = {.user = {SDL_USEREVENT, .code = window->asked}};
  return screen_push(&window->screen, &event);
}

static void wake_and_wait(clune_window *window) {
  if (!wake(window)) return;
  while (window->answered != window->asked) pthread_cond_wait(&window->changed, &window->lock);
}

static void free_window(clune_window *window) {
  pthread_cond_destroy(&window->changed);
  pthread_mutex_destroy(&window->lock);
  clune_canvas_release(window->picture);
  free(window);
}

static clune_window *new_window(void) {
  clune_window *window = calloc(1, sizeof *window);
  if (!window) return NULL;
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&window->changed, &attributes);
  pthread_condattr_destroy(&attributes);
  pthread_mutex_init(&window->lock, NULL);
  if (clune_canvas_new(1, 1, 1, &window->picture, NULL) == CLUNE_OK) return window;
  free_window(window);
  return NULL;
}

/* The host's signals are for the host's threads. */
static bool start_thread(clune_window *window) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int failure = pthread_create(&window->thread, NULL, run_window, window);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return !failure;
}

clune_status clune_window_open(const clune_window_desc *desc, clune_window **result,
                               clune_message *why) {
  static const clune_window_desc defaults = {0};
  if (!result) return REFUSE(why, CLUNE_INVALID, "the result pointer is NULL");
  if (desc && (desc->width < 0 || desc->height < 0))
    return REFUSE(why, CLUNE_INVALID, "a window cannot be %d by %d", desc->width, desc->height);
  clune_window *window = new_window();
  if (!window) return OUT_OF_MEMORY(why);
  window->desc = desc ? desc : &defaults;
  window->why = why;
  if (!start_thread(window)) {
    free_window(window);
    return REFUSE(why, CLUNE_HOST_MEMORY, "cannot start the window's thread");
  }
  pthread_mutex_lock(&window->lock);
  while (!window->started) pthread_cond_wait(&window->changed, &window->lock);
  clune_status status = window->status;
  pthread_mutex_unlock(&window->lock);
  if (status == CLUNE_OK) {
    *result = window;
  } else {
    pthread_join(window->thread, NULL);
    free_window(window);
  }
  return status;
}

void clune_window_close(clune_window *window) {
  if (!window) return;
  pthread_mutex_lock(&window->lock);
  window->wishes.close = true;
  wake(window);
  pthread_mutex_unlock(&window->lock);
  pthread_join(window->thread, NULL);
  free_window(window);
}

void clune_window_configure(clune_window *window, const char *title, int width, int height) {
  if (!window) return;
  pthread_mutex_lock(&window->lock);
  Wishes *wishes = &window->wishes;
  wishes->retitle = title != NULL;
  if (title) SDL_utf8strlcpy(wishes->title, title, sizeof wishes->title);
  wishes->resize = width > 0 && height > 0;
  wishes->width = width;
  wishes->height = height;
  wake_and_wait(window);
  pthread_mutex_unlock(&window->lock);
}

clune_window_info clune_window_describe(clune_window *window) {
  if (!window) return (clune_window_info){0};
  pthread_mutex_lock(&window->lock);
  clune_window_info info = window->info;
  pthread_mutex_unlock(&window->lock);
  return info;
}

clune_status clune_window_present(clune_window *window, const clune_canvas *canvas,
                                  clune_message *why) {
  if (!window || !canvas) return REFUSE(why, CLUNE_INVALID, "the window or the canvas is NULL");
  pthread_mutex_lock(&window->lock);
  clune_status status = canvas_reshape(window->picture, canvas->width, canvas->height, 1, why);
  if (status == CLUNE_OK) {
    memcpy(window->picture->pixels, canvas->pixels,
           (size_t)canvas->width * (size_t)canvas->height * sizeof(Pixel));
    window->has_picture = window->wishes.redraw = true;
    window->notice.set = false;
    wake(window);
  }
  pthread_mutex_unlock(&window->lock);
  return status;
}

void clune_window_notice(clune_window *window, const char *text, double delay) {
  if (!window || !text) return;
  pthread_mutex_lock(&window->lock);
  Notice *notice = &window->notice;
  double now = clune_now(), due = now + fmax(delay, 0);
  /* One wait that changes its wording keeps its clock. */
  if (!notice->set) *notice = (Notice){true, .since = now, .due = due};
  notice->due = fmin(notice->due, due);
  SDL_utf8strlcpy(notice->text, text, sizeof notice->text);
  wake(window);
  pthread_mutex_unlock(&window->lock);
}

void clune_window_allow_dismissal(clune_window *window, void (*overdue)(void *user), void *user) {
  if (!window) return;
  pthread_mutex_lock(&window->lock);
  window->dismissal = (Dismissal){true, window->dismissal.at, overdue, user};
  pthread_mutex_unlock(&window->lock);
}

bool clune_window_dismissed(clune_window *window) {
  if (!window) return false;
  pthread_mutex_lock(&window->lock);
  bool dismissed = window->dismissal.at != 0;
  pthread_mutex_unlock(&window->lock);
  return dismissed;
}

bool clune_window_next(clune_window *window, double seconds, clune_event *event) {
  if (!window || !event) return false;
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  int64_t nanoseconds = deadline.tv_nsec + (int64_t)(fmin(fmax(seconds, 0), LONGEST_WAIT) * 1e9);
  deadline.tv_sec += nanoseconds / 1000000000;
  deadline.tv_nsec = nanoseconds % 1000000000;
  pthread_mutex_lock(&window->lock);
  for (bool waiting = seconds > 0; waiting && !window->events.count;)
    waiting = pthread_cond_timedwait(&window->changed, &window->lock, &deadline) == 0;
  bool taken = queue_take(&window->events, event);
  pthread_mutex_unlock(&window->lock);
  return taken;
}

clune_status clune_window_post(clune_window *window, const clune_event *event, clune_message *why) {
  if (!window || !event) return REFUSE(why, CLUNE_INVALID, "the window or the event is NULL");
  if (event->type == CLUNE_EVENT_RESIZE) {
    if (!(event->x >= 1 && event->y >= 1 && fmax(event->x, event->y) <= CLUNE_MAX_CANVAS_SIDE))
      return REFUSE(why, CLUNE_INVALID, "a window cannot be %g by %g", event->x, event->y);
    clune_window_configure(window, NULL, (int)event->x, (int)event->y);
    return CLUNE_OK;
  }
  clune_status status = CLUNE_OK;
  SDL_Event converted;
  pthread_mutex_lock(&window->lock);
  if (!event_to_sdl(event, window->units, &converted))
    status = REFUSE(why, CLUNE_INVALID, "the event has an unknown type, button or key");
  else if (!screen_push(&window->screen, &converted))
    status = REFUSE(why, CLUNE_HOST_MEMORY, "SDL refused the event: %s", SDL_GetError());
  else
    wake_and_wait(window);
  pthread_mutex_unlock(&window->lock);
  return status;
}
