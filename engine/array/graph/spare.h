/* Handles, storages, buffers and nodes are reused, so that a repeated call allocates nothing. */
#ifndef ARRAY_GRAPH_SPARE_H
#define ARRAY_GRAPH_SPARE_H

#include "array/attachments.h"
#include "runtime/context.h"

#include <stdlib.h>

/* All objects of one kind have one size. */
typedef enum SpareKind {
  SPARE_ARRAY,
  SPARE_STORAGE,
  SPARE_BUFFER,
  SPARE_NODE,
  SPARE_KINDS
} SpareKind;

/* Enough for what one run of a collector frees. */
enum { MOST_SPARES = 4096 };

typedef struct Spare {
  struct Spare *next;
} Spare;

typedef struct SpareList {
  Spare *first;
  size_t count;
} SpareList;

void *spare_allocate(clune_context *context, size_t size);

static inline SpareList *spare_list(clune_context *context, SpareKind kind) {
  SpareList *lists = context->attachments[ATTACHMENT_SPARES].state;
  return lists ? &lists[kind] : NULL;
}

/* Uninitialised memory, or NULL. */
static inline void *spare_take(clune_context *context, SpareKind kind, size_t size) {
  SpareList *list = spare_list(context, kind);
  if (!list || !list->first) return spare_allocate(context, size);
  Spare *spare = list->first;
  list->first = spare->next;
  list->count--;
  return spare;
}

/* NULL is allowed. */
static inline void spare_give(clune_context *context, SpareKind kind, void *object) {
  SpareList *list = spare_list(context, kind);
  if (!object || !list || list->count == MOST_SPARES) {
    free(object);
    return;
  }
  ((Spare *)object)->next = list->first;
  list->first = object;
  list->count++;
}

#endif
