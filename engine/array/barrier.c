#include "array/barrier.h"

#include "array/schedule/schedule.h"

/* A stencil overwrites nearly all that it reads, so only the thin rest is worth copying. */
enum { RIM_PART = 4 };

clune_status barrier_check_writable(const clune_array *array) {
  if (!array->read_only) return CLUNE_OK;
  return INVALID(array->context, "a broadcast view cannot be written to; write to a copy");
}

/* Afterwards no leaf reads the view's elements. */
static clune_status clear_readers(clune_array *array) {
  Buffer *buffer = array->storage->buffer, *replacement = NULL;
  if (buffer->readers && clune_array_size(array))
    TRY(schedule_clear_readers(buffer, &array->layout, &replacement));
  if (replacement) storage_replace(array->storage, replacement);
  array->storage->buffer->is_changed = true;
  return CLUNE_OK;
}

static clune_status begin_update(clune_array *array) {
  TRY(barrier_check_writable(array));
  TRY(storage_settle(array->storage));
  TRY(clear_readers(array));
  storage_forget(array->storage);
  return CLUNE_OK;
}

clune_status barrier_update(clune_array *array, Region *region) {
  TRY(begin_update(array));
  TRY(array_region(array, region));
  buffer_forget_host(array->storage->buffer);
  return CLUNE_OK;
}

clune_status barrier_update_host(clune_array *array, unsigned char **values) {
  TRY(begin_update(array));
  array->storage->buffer->device_stale = true;
  *values = array->storage->buffer->host;
  return CLUNE_OK;
}

static clune_status start_replacement(Overwrite *overwrite) {
  clune_array *array = overwrite->array;
  TRY(buffer_new(array->context, array->dtype, array->storage->size, &overwrite->replacement));
  overwrite->region = (Region){overwrite->replacement->block->memory, array->dtype, array->layout};
  return CLUNE_OK;
}

bool barrier_leaves_rim(const clune_array *array) {
  int64_t size = array->storage->size, rest = size - clune_array_size(array);
  return rest && size > HOST_COPY_LIMIT && rest < size / RIM_PART;
}

static bool suits_rim(const clune_array *array, Gaps *gaps) {
  const Buffer *buffer = array->storage->buffer;
  return !buffer->shared && barrier_leaves_rim(array) &&
         schedule_has_readers(buffer, &array->layout) &&
         gaps_find(&array->layout, buffer->size, gaps);
}

clune_status barrier_overwrite_but_rim(clune_array *array, Overwrite *overwrite) {
  Storage *storage = array->storage;
  GapCopy *rim = &overwrite->rim;
  overwrite->array = array;
  overwrite->replacement = NULL;
  rim->count = 0;
  TRY(barrier_check_writable(array));
  storage_refresh(storage);
  int64_t rest = storage->size - clune_array_size(array);
  if (!rest && (storage->pending || (storage->buffer->readers && !storage->buffer->shared)))
    return start_replacement(overwrite);
  TRY(storage_settle(storage));
  if (suits_rim(array, &rim->gaps)) {
    TRY(start_replacement(overwrite));
    rim->from = storage->buffer;
    rim->to = overwrite->region.memory;
    rim->element_bytes = dtype_size(array->dtype);
    rim->count = rest;
    return CLUNE_OK;
  }
  TRY(clear_readers(array));
  if (rest) TRY(buffer_flush(storage->buffer));
  overwrite->region = (Region){storage->buffer->block->memory, array->dtype, array->layout};
  return CLUNE_OK;
}

clune_status barrier_overwrite(clune_array *array, Overwrite *overwrite) {
  TRY(barrier_overwrite_but_rim(array, overwrite));
  clune_status status =
      overwrite->rim.count ? gaps_launch(array->context, &overwrite->rim) : CLUNE_OK;
  return status ? barrier_finish(overwrite, status) : CLUNE_OK;
}

clune_status barrier_finish(Overwrite *overwrite, clune_status status) {
  Buffer *replacement = overwrite->replacement;
  Storage *storage = overwrite->array->storage;
  overwrite->replacement = NULL;
  /* Also after a failure, since an upload may have stopped halfway. */
  storage_forget(storage);
  if (status) {
    buffer_release(replacement);
    return status;
  }
  if (replacement) storage_replace(storage, replacement);
  buffer_forget_host(storage->buffer);
  return CLUNE_OK;
}
