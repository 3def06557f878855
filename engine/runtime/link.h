/* Circular doubly linked lists whose links live inside their members. */
#ifndef RUNTIME_LINK_H
#define RUNTIME_LINK_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Link {
  struct Link *next, *previous;
} Link;

#define LINK_OWNER(link, Type, member) ((Type *)(void *)((char *)(link)-offsetof(Type, member)))

static inline void link_init(Link *list) {
  list->next = list->previous = list;
}

static inline bool link_is_empty(const Link *list) {
  return list->next == list;
}

static inline void link_push(Link *list, Link *link) {
  link->next = list->next;
  link->previous = list;
  list->next->previous = link;
  list->next = link;
}

/* Leaves `link` as a list of its own, so removing it again is harmless. */
static inline void link_remove(Link *link) {
  link->previous->next = link->next;
  link->next->previous = link->previous;
  link_init(link);
}

/* Leaves `from` empty, with its members at the far end of `list`. */
static inline void link_move_all(Link *list, Link *from) {
  if (link_is_empty(from)) return;
  from->next->previous = list->previous;
  list->previous->next = from->next;
  from->previous->next = list;
  list->previous = from->previous;
  link_init(from);
}

#endif
