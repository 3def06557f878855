#include "array/graph/buffer.h"

#include "array/graph/ledger.h"
#include "array/graph/spare.h"
#include "runtime/transfer.h"

#include <stdlib.h>
#include <string.h>

clune_status buffer_around(clune_context *context, Block *block, clune_dtype dtype, int64_t size,
                           Buffer **buffer) {
  Buffer *made = spare_take(context, SPARE_BUFFER, sizeof *made);
  if (!made) {
    pool_give(context, block);
    return NO_MEMORY(context);
  }
  *made =
      (Buffer){.context = context, .references = 1, .dtype = dtype, .size = size, .block = block};
  made->capture = context->tape ? context->capture : 0;
  link_init(&made->orphaned);
  *buffer = made;
  return CLUNE_OK;
}

clune_status buffer_new(clune_context *context, clune_dtype dtype, int64_t size, Buffer **buffer) {
  Block *block = NULL;
  clune_status status = pool_take(context, (size_t)size * dtype_size(dtype), &block);
  Ledger *ledger = context->attachments[ATTACHMENT_LEDGER].state;
  if (status == CLUNE_DEVICE_MEMORY && ledger) ledger->starved = true;
  TRY(status);
  return buffer_around(context, block, dtype, size, buffer);
}

Buffer *buffer_retain(Buffer *buffer) {
  buffer->references++;
  return buffer;
}

void buffer_release(Buffer *buffer) {
  if (!buffer || --buffer->references) return;
  link_remove(&buffer->orphaned);
  pool_give(buffer->context, buffer->block);
  if (buffer->host) free(buffer->host);
  spare_give(buffer->context, SPARE_BUFFER, buffer);
}

bool buffer_suits_host(const Buffer *buffer) {
  return !buffer->shared && size_suits_host(buffer->context, buffer->size);
}

clune_status buffer_start_on_host(Buffer *buffer) {
  if (!buffer->host) buffer->host = malloc(buffer_bytes(buffer) + 1);
  if (!buffer->host) return NO_MEMORY(buffer->context);
  buffer->device_stale = true;
  return CLUNE_OK;
}

clune_status buffer_fetch(Buffer *buffer) {
  if (buffer->host) return CLUNE_OK;
  TRY(buffer_start_on_host(buffer));
  clune_status status = transfer_download(buffer->context, buffer->block->memory, 0, buffer->host,
                                          buffer_bytes(buffer));
  buffer->device_stale = false;
  if (status) buffer_forget_host(buffer);
  return status;
}

clune_status buffer_flush(Buffer *buffer) {
  if (!buffer->device_stale) return CLUNE_OK;
  TRY(transfer_upload(buffer->context, buffer->block->memory, 0, buffer->host,
                      buffer_bytes(buffer)));
  buffer->device_stale = false;
  return CLUNE_OK;
}

void buffer_forget_host(Buffer *buffer) {
  free(buffer->host);
  buffer->host = NULL;
  buffer->device_stale = false;
}

static clune_status copy_values(const Buffer *from, Buffer *to) {
  if (!from->host)
    return transfer_copy(from->context, from->block->memory, 0, to->block->memory, 0,
                         buffer_bytes(from));
  TRY(buffer_start_on_host(to));
  memcpy(to->host, from->host, buffer_bytes(from));
  return CLUNE_OK;
}

clune_status buffer_duplicate(Buffer *buffer, Buffer **copy) {
  Buffer *made = NULL;
  TRY(buffer_new(buffer->context, buffer->dtype, buffer->size, &made));
  clune_status status = copy_values(buffer, made);
  if (status)
    buffer_release(made);
  else
    *copy = made;
  return status;
}
