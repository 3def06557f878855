#include "events.h"

#include <math.h>

static bool merge(clune_event *newest, const clune_event *event) {
  if (newest->type != event->type) return false;
  switch (event->type) {
  case CLUNE_EVENT_MOVE:
  case CLUNE_EVENT_RESIZE: *newest = *event; return true;
  case CLUNE_EVENT_WHEEL: newest->steps += event->steps; return true;
  case CLUNE_EVENT_KEY_DOWN: return event->repeated && strcmp(newest->key, event->key) == 0;
  default: return false;
  }
}

void queue_add(EventQueue *queue, const clune_event *event) {
  int end = queue->first + queue->count;
  if (queue->count && merge(&queue->events[(end - 1) % QUEUE_LENGTH], event)) return;
  queue->events[end % QUEUE_LENGTH] = *event;
  if (queue->count < QUEUE_LENGTH)
    queue->count++;
  else
    queue->first = (queue->first + 1) % QUEUE_LENGTH;
}

bool queue_asks_to_close(const EventQueue *queue) {
  for (int at = 0; at < queue->count; at++) {
    const clune_event *event = &queue->events[(queue->first + at) % QUEUE_LENGTH];
    if (event->type == CLUNE_EVENT_CLOSE ||
        (event->type == CLUNE_EVENT_KEY_DOWN && strcmp(event->key, "escape") == 0))
      return true;
  }
  return false;
}

bool queue_take(EventQueue *queue, clune_event *event) {
  if (!queue->count) return false;
  *event = queue->events[queue->first];
  queue->first = (queue->first + 1) % QUEUE_LENGTH;
  queue->count--;
  return true;
}

static void move_pointer(Pointer *pointer, int x, int y) {
  pointer->x = x / pointer->units;
  pointer->y = y / pointer->units;
}

static void read_key(const SDL_KeyboardEvent *source, clune_event *event) {
  event->type = source->type == SDL_KEYDOWN ? CLUNE_EVENT_KEY_DOWN : CLUNE_EVENT_KEY_UP;
  event->repeated = source->repeat;
  SDL_strlcpy(event->key, SDL_GetKeyName(source->keysym.sym), sizeof event->key);
  for (char *letter = event->key; *letter; letter++)
    if (*letter >= 'A' && *letter <= 'Z') *letter += 'a' - 'A';
}

bool event_from_sdl(const SDL_Event *source, Pointer *pointer, clune_event *event) {
  *event = (clune_event){CLUNE_EVENT_CLOSE};
  switch (source->type) {
  case SDL_QUIT: break;
  case SDL_WINDOWEVENT:
    if (source->window.event != SDL_WINDOWEVENT_LEAVE) return false;
    event->type = CLUNE_EVENT_LEAVE;
    break;
  case SDL_MOUSEMOTION:
    event->type = CLUNE_EVENT_MOVE;
    move_pointer(pointer, source->motion.x, source->motion.y);
    break;
  case SDL_MOUSEBUTTONDOWN:
  case SDL_MOUSEBUTTONUP:
    if (source->button.button > SDL_BUTTON_RIGHT) return false;
    event->type = source->type == SDL_MOUSEBUTTONDOWN ? CLUNE_EVENT_PRESS : CLUNE_EVENT_RELEASE;
    event->button = (clune_button)source->button.button;
    move_pointer(pointer, source->button.x, source->button.y);
    break;
  case SDL_MOUSEWHEEL:
    event->type = CLUNE_EVENT_WHEEL;
    /* sdl2-compat loses the precise field of a posted event, and keeps the whole one. */
    event->steps = source->wheel.preciseY != 0 ? source->wheel.preciseY : (float)source->wheel.y;
    break;
  case SDL_KEYDOWN:
  case SDL_KEYUP: read_key(&source->key, event); break;
  default: return false;
  }
  event->x = pointer->x;
  event->y = pointer->y;
  return true;
}

static int to_units(double points, double units) {
  return (int)lround(fmin(fmax(points * units, -1e6), 1e6));
}

static bool write_key(const clune_event *source, SDL_KeyboardEvent *event) {
  if (!memchr(source->key, 0, sizeof source->key)) return false;
  event->type = source->type == CLUNE_EVENT_KEY_DOWN ? SDL_KEYDOWN : SDL_KEYUP;
  event->repeat = source->repeated;
  event->keysym.sym = SDL_GetKeyFromName(source->key);
  return event->keysym.sym != SDLK_UNKNOWN;
}

bool event_to_sdl(const clune_event *source, double units, SDL_Event *event) {
  int x = to_units(source->x, units), y = to_units(source->y, units);
  memset(event, 0, sizeof *event);
  switch (source->type) {
  case CLUNE_EVENT_CLOSE: event->type = SDL_QUIT; return true;
  case CLUNE_EVENT_LEAVE:
    event->window = (SDL_WindowEvent){SDL_WINDOWEVENT, .event = SDL_WINDOWEVENT_LEAVE};
    return true;
  case CLUNE_EVENT_MOVE:
    event->motion = (SDL_MouseMotionEvent){SDL_MOUSEMOTION, .x = x, .y = y};
    return true;
  case CLUNE_EVENT_PRESS:
  case CLUNE_EVENT_RELEASE:
    event->button = (SDL_MouseButtonEvent){.button = (Uint8)source->button, .x = x, .y = y};
    event->type = source->type == CLUNE_EVENT_PRESS ? SDL_MOUSEBUTTONDOWN : SDL_MOUSEBUTTONUP;
    return source->button >= CLUNE_BUTTON_LEFT && source->button <= CLUNE_BUTTON_RIGHT;
  case CLUNE_EVENT_WHEEL:
    event->wheel = (SDL_MouseWheelEvent){SDL_MOUSEWHEEL, .y = to_units(source->steps, 1),
                                         .preciseY = (float)source->steps};
    return isfinite(event->wheel.preciseY);
  case CLUNE_EVENT_KEY_DOWN:
  case CLUNE_EVENT_KEY_UP: return write_key(source, &event->key);
  default: return false;
  }
}
