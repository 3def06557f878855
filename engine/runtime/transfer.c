#include "runtime/transfer.h"

#include "runtime/deferred.h"
#include "runtime/tape.h"

#include <stdlib.h>
#include <string.h>

enum {
  SMALL_TRANSFER = 64 << 10,
  SEGMENT_BYTES = 128 << 10,
  RING_ALIGNMENT = 64,
};

void stage_free(clune_context *context, Stage *stage) {
  if (!stage->pinned) {
    free(stage->bytes);
  } else if (context_is_open(context)) {
    if (stage->bytes)
      clEnqueueUnmapMemObject(context->queue, stage->pinned, stage->bytes, 0, NULL, NULL);
    clReleaseMemObject(stage->pinned);
  }
  *stage = (Stage){0};
}

static clune_status stage_pin(clune_context *context, Stage *stage, size_t size, cl_bool blocking) {
  if (blocking) TRY(flight_before_blocking(context));
  cl_int code = CL_SUCCESS;
  stage->pinned =
      clCreateBuffer(context->opencl, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
  TRY(context_check_call(context, code, "clCreateBuffer"));
  stage->bytes = clEnqueueMapBuffer(context->queue, stage->pinned, blocking,
                                    CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
  if (code != CL_SUCCESS) stage_free(context, stage);
  return context_check_call(context, code, "clEnqueueMapBuffer");
}

clune_status stage_create(clune_context *context, Stage *stage, size_t size, cl_bool blocking) {
  if (context->traits.unified_memory || size > context->traits.max_allocation) {
    stage->bytes = malloc(size);
    if (!stage->bytes) return NO_MEMORY(context);
  } else {
    TRY(stage_pin(context, stage, size, blocking));
  }
  stage->size = size;
  return CLUNE_OK;
}

/* No queued command may be using a stage that has to grow. */
static clune_status stage_reserve(clune_context *context, Stage *stage, size_t size) {
  if (size <= stage->size) return CLUNE_OK;
  stage_free(context, stage);
  return stage_create(context, stage, size, CL_TRUE);
}

void transfer_trim(clune_context *context) {
  Staging *staging = &context->staging;
  for (size_t i = 0; i < RING_SEGMENTS; i++) flight_forget(context, &staging->small.passed[i]);
  for (size_t i = 0; i < LANE_COUNT; i++)
    for (size_t slot = 0; slot < LANE_SLOTS; slot++)
      flight_forget(context, &staging->lanes[i].sent[slot]);
  stage_free(context, &staging->small.stage);
  stage_free(context, &staging->large);
  stage_free(context, &staging->download);
  *staging = (Staging){0};
}

/* Marks the end of the uploads from the present segment, and moves to the next. */
static clune_status ring_turn(clune_context *context, Ring *ring) {
  size_t next = (ring->segment + 1) % RING_SEGMENTS;
  TRY(flight_await(context, &ring->passed[next]));
  TRY(flight_mark(context, &ring->passed[ring->segment]));
  ring->segment = next;
  ring->used = 0;
  return CLUNE_OK;
}

static clune_status upload_small(clune_context *context, cl_mem target, size_t offset,
                                 const void *source, size_t length) {
  Ring *ring = &context->staging.small;
  TRY(stage_reserve(context, &ring->stage, (size_t)RING_SEGMENTS * SEGMENT_BYTES));
  TRY(flight_admit(context));
  if (length > SEGMENT_BYTES - ring->used) TRY(ring_turn(context, ring));
  unsigned char *copy = ring->stage.bytes + ring->segment * SEGMENT_BYTES + ring->used;
  ring->used += (length + RING_ALIGNMENT - 1) / RING_ALIGNMENT * RING_ALIGNMENT;
  memcpy(copy, source, length);
  cl_int code =
      clEnqueueWriteBuffer(context->queue, target, CL_FALSE, offset, length, copy, 0, NULL, NULL);
  return context_check_call(context, code, "clEnqueueWriteBuffer");
}

static clune_status upload_directly(clune_context *context, cl_mem target, size_t offset,
                                    const void *source, size_t length) {
  cl_int code =
      clEnqueueWriteBuffer(context->queue, target, CL_TRUE, offset, length, source, 0, NULL, NULL);
  return context_check_call(context, code, "clEnqueueWriteBuffer");
}

static clune_status upload_in_chunks(clune_context *context, cl_mem target, size_t offset,
                                     const void *source, size_t length) {
  TRY(stage_reserve(context, &context->staging.large, (size_t)LANE_COUNT * LANE_BYTES));
  cl_int code = lanes_upload(context, target, offset, source, length);
  /* A command that failed may be a chunk of an earlier upload, which nothing here can repair. */
  if (code == CL_SUCCESS || code == COMMAND_FAILED)
    return context_check_call(context, code, "an upload");
  /* The chunks already queued cannot be taken back, so the only whole result is the new one. */
  return upload_directly(context, target, offset, source, length);
}

clune_status transfer_upload(clune_context *context, cl_mem target, size_t offset,
                             const void *source, size_t length) {
  if (!length) return CLUNE_OK;
  if (length > SMALL_TRANSFER) TRY(flight_before_blocking(context));
  if (length <= SMALL_TRANSFER)
    TRY(upload_small(context, target, offset, source, length));
  else if (context->traits.unified_memory)
    TRY(upload_directly(context, target, offset, source, length));
  else
    TRY(upload_in_chunks(context, target, offset, source, length));
  if (context->tape) tape_note_upload(context->tape, target, offset, source, length);
  context->stats.uploads++;
  return CLUNE_OK;
}

static clune_status download_directly(clune_context *context, cl_mem source, size_t offset,
                                      void *target, size_t length) {
  TRY(tape_refuse_wait(
      context, "reading values",
      "keep them in arrays: a[i] is a[{{i, i}}], and a choice between them is cl.where"));
  TRY(flight_before_blocking(context));
  TRY(deferred_check(context));
  cl_int code =
      clEnqueueReadBuffer(context->queue, source, CL_TRUE, offset, length, target, 0, NULL, NULL);
  TRY(context_check_call(context, code, "clEnqueueReadBuffer"));
  flight_landed(context);
  context->stats.downloads++;
  return CLUNE_OK;
}

clune_status transfer_download_pinned(clune_context *context, cl_mem source, size_t offset,
                                      size_t length, const void **bytes) {
  Stage *stage = &context->staging.download;
  /* Room to spare keeps a window that is being enlarged from pinning anew for every frame. */
  if (!stage->bytes || length > stage->size)
    TRY(stage_reserve(context, stage, length + length / 8 + SMALL_TRANSFER));
  if (length) TRY(download_directly(context, source, offset, stage->bytes, length));
  *bytes = stage->bytes;
  return CLUNE_OK;
}

/* A large download is left to the driver, which already runs at the speed of a copy on the host. */
clune_status transfer_download(clune_context *context, cl_mem source, size_t offset, void *target,
                               size_t length) {
  if (!length) return CLUNE_OK;
  if (context->traits.unified_memory || length > SMALL_TRANSFER)
    return download_directly(context, source, offset, target, length);
  const void *bytes = NULL;
  TRY(transfer_download_pinned(context, source, offset, length, &bytes));
  memcpy(target, bytes, length);
  return CLUNE_OK;
}

clune_status transfer_copy(clune_context *context, cl_mem source, size_t source_offset,
                           cl_mem target, size_t target_offset, size_t length) {
  if (!length) return CLUNE_OK;
  TRY(flight_admit(context));
  cl_int code = clEnqueueCopyBuffer(context->queue, source, target, source_offset, target_offset,
                                    length, 0, NULL, NULL);
  TRY(context_check_call(context, code, "clEnqueueCopyBuffer"));
  if (context->tape)
    tape_note_copy(context->tape, source, source_offset, target, target_offset, length);
  return CLUNE_OK;
}
