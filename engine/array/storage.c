#include "array/storage.h"

#include "array/graph/ledger.h"
#include "array/graph/spare.h"
#include "array/schedule/schedule.h"

void storage_replace(Storage *storage, Buffer *buffer) {
  Node *pending = storage->pending;
  if (pending) pending->owned = false;
  Buffer *own = pending && pending->computed ? pending->buffer : storage->buffer;
  if (own && own != buffer && (!pending || pending->references > 1)) ledger_disown(own);
  node_release(pending);
  buffer_release(storage->buffer);
  storage->pending = NULL;
  storage->buffer = buffer;
}

void storage_refresh(Storage *storage) {
  if (!storage->pending || !storage->pending->computed) return;
  if (!storage->bounds.known) storage->bounds = storage->pending->bounds;
  storage_replace(storage, buffer_retain(storage->pending->buffer));
}

clune_status storage_settle(Storage *storage) {
  if (storage_is_pending(storage)) TRY(schedule_compute(&storage->pending, 1));
  storage_refresh(storage);
  return CLUNE_OK;
}

void storage_remember(Storage *storage, Memo *memo) {
  if (storage->memo) storage->memo->release(storage->memo);
  storage->memo = memo;
}

void storage_forget(Storage *storage) {
  storage->bounds.known = false;
  storage->watch.capture = 0;
  storage_remember(storage, NULL);
}

void storage_release(clune_context *context, Storage *storage) {
  if (--storage->references) return;
  storage_forget(storage);
  storage_replace(storage, NULL);
  spare_give(context, SPARE_STORAGE, storage);
}
