/* Where an array's values are. A view owns a storage; a storage owns a buffer or a pending node;
 * leaves own buffers and never storages, so plain reference counts suffice. */
#ifndef ARRAY_STORAGE_H
#define ARRAY_STORAGE_H

#include "array/graph/node.h"

/* Something that an operation has worked out from a storage's values, and may want again. */
typedef struct Memo {
  void (*release)(struct Memo *memo); /* also tells whose memo it is */
} Memo;

/* A capture that checks all the values as indices, and the range that it allows. */
typedef struct Watch {
  uint64_t capture;
  int64_t extent;
  int origin;
} Watch;

typedef struct Storage {
  size_t references;
  int64_t size;
  Buffer *buffer;
  Node *pending; /* set instead of `buffer` until the values are computed */
  Bounds bounds; /* with the rest, forgotten on every write */
  Watch watch;
  Memo *memo;
} Storage;

static inline bool storage_is_pending(const Storage *storage) {
  return storage->pending && !storage->pending->computed;
}

/* Computes pending values, so that `buffer` is set. */
clune_status storage_settle(Storage *storage);
/* Takes up the result of a pending node that has been computed meanwhile. */
void storage_refresh(Storage *storage);
/* Takes over a reference to `buffer`, in place of the storage's values. */
void storage_replace(Storage *storage, Buffer *buffer);
/* Takes over the memo, which may be NULL, in place of any other. */
void storage_remember(Storage *storage, Memo *memo);
/* Call when the values may have changed. */
void storage_forget(Storage *storage);
void storage_release(clune_context *context, Storage *storage);

#endif
