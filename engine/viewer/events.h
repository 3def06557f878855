/* Events: from SDL's to ours and back, and the queue in which they wait for the window's owner. */
#ifndef VIEWER_EVENTS_H
#define VIEWER_EVENTS_H

#include "canvas.h"

#include <SDL.h>

enum { QUEUE_LENGTH = 256 };

typedef struct EventQueue {
  clune_event events[QUEUE_LENGTH];
  int first, count;
} EventQueue;

/* Merges the event into the newest if that loses nothing. A full queue drops its oldest. */
void queue_add(EventQueue *queue, const clune_event *event);
/* Whether a close, or a press of Esc, is waiting. */
bool queue_asks_to_close(const EventQueue *queue);
bool queue_take(EventQueue *queue, clune_event *event);

/* SDL counts in pixels on X11 and in its own points on Wayland. */
typedef struct Pointer {
  double units; /* SDL's units in one of our points */
  double x, y;  /* the last known place, in points */
} Pointer;

/* Both are false for an event without a counterpart, which a resize is. */
bool event_from_sdl(const SDL_Event *source, Pointer *pointer, clune_event *event);
bool event_to_sdl(const clune_event *source, double units, SDL_Event *event);

#endif
