/* Pinning memory takes milliseconds, so a download that has ended is kept for its stage. Another
 * may use that at once, since the queue is in order, but it is freed only after its event. */
#include "runtime/download.h"

#include "runtime/deferred.h"
#include "runtime/pool.h"
#include "runtime/tape.h"

#include <stdlib.h>

enum {
  /* Of the ended downloads, a few of any size are kept, and many small ones. */
  FEW_IDLE = 4,
  MANY_IDLE = 64,
  IDLE_BYTES = 64 << 20,
  SMALLEST_STAGE = 4096,
  /* A stage starts with whether a kernel had reported a fault, so that finding none needs no wait
   * for the work queued since. */
  HEADER_BYTES = 256
};

struct Download {
  Link link; /* in Downloads.active or .idle */
  Stage stage;
  cl_event event;
  size_t length;
  bool has_header;
};

void downloads_open(clune_context *context) {
  link_init(&context->downloads.active);
  link_init(&context->downloads.idle);
}

static void release_stage(clune_context *context, Download *download) {
  flight_forget(context, &download->event);
  stage_free(context, &download->stage);
}

static void destroy(clune_context *context, Download *download) {
  release_stage(context, download);
  link_remove(&download->link);
  free(download);
}

void downloads_trim(clune_context *context) {
  Link *idle = &context->downloads.idle;
  for (Link *link = idle->next, *next; link != idle; link = next) {
    next = link->next;
    destroy(context, LINK_OWNER(link, Download, link));
  }
}

void downloads_close(clune_context *context) {
  downloads_trim(context);
  Link *active = &context->downloads.active;
  for (Link *link = active->next; link != active; link = link->next)
    release_stage(context, LINK_OWNER(link, Download, link));
}

/* Waits only for a download that was abandoned, and is by now among the oldest of too many. */
static clune_status drop_surplus(clune_context *context) {
  Link *idle = &context->downloads.idle;
  size_t count = 0, bytes = 0;
  for (Link *link = idle->next, *next; link != idle; link = next) {
    next = link->next;
    Download *download = LINK_OWNER(link, Download, link);
    bytes += download->stage.size;
    if (++count <= FEW_IDLE || (count <= MANY_IDLE && bytes <= IDLE_BYTES)) continue;
    TRY(flight_await(context, &download->event));
    destroy(context, download);
  }
  return CLUNE_OK;
}

static Download *find_idle(clune_context *context, size_t length) {
  Link *idle = &context->downloads.idle;
  for (Link *link = idle->next; link != idle; link = link->next) {
    Download *download = LINK_OWNER(link, Download, link);
    size_t size = download->stage.size;
    if (HEADER_BYTES + length <= size && size <= 2 * length + SMALLEST_STAGE) return download;
  }
  return NULL;
}

/* Room to spare keeps a window that is being enlarged from pinning anew for every frame. */
static clune_status add_idle(clune_context *context, size_t length, Download **download) {
  TRY(drop_surplus(context));
  Download *made = calloc(1, sizeof *made);
  if (!made) return NO_MEMORY(context);
  link_push(&context->downloads.idle, &made->link);
  clune_status status =
      stage_create(context, &made->stage, length + length / 8 + SMALLEST_STAGE, CL_FALSE);
  if (status == CLUNE_OK)
    *download = made;
  else
    destroy(context, made);
  return status;
}

static clune_status read_into(clune_context *context, Download *download, size_t place,
                              cl_mem source, size_t offset, size_t length) {
  cl_event event = NULL;
  cl_int code = clEnqueueReadBuffer(context->queue, source, CL_FALSE, offset, length,
                                    download->stage.bytes + place, 0, NULL, &event);
  TRY(context_check_call(context, code, "clEnqueueReadBuffer"));
  flight_forget(context, &download->event);
  download->event = event;
  return CLUNE_OK;
}

static clune_status queue_read(clune_context *context, cl_mem source, size_t offset, size_t length,
                               Download **result) {
  TRY(flight_admit(context));
  Download *download = find_idle(context, length);
  if (!download) TRY(add_idle(context, length, &download));
  cl_mem faults = deferred_suspect(context);
  if (faults) TRY(read_into(context, download, 0, faults, 0, sizeof(uint32_t)));
  TRY(read_into(context, download, HEADER_BYTES, source, offset, length));
  download->has_header = faults != NULL;
  download->length = length;
  TRY(context_check_call(context, clFlush(context->queue), "clFlush"));
  link_remove(&download->link);
  link_push(&context->downloads.active, &download->link);
  context->stats.downloads++;
  *result = download;
  return CLUNE_OK;
}

clune_status download_begin(clune_context *context, cl_mem source, size_t offset, size_t length,
                            Download **download) {
  TRY(tape_refuse_wait(context, "a download", "return the array, and fetch that"));
  TRY(pool_reserve(context, length));
  clune_status status = queue_read(context, source, offset, length, download);
  if (status != CLUNE_OK) pool_unreserve(context, length);
  return status;
}

bool download_is_running(const Download *download) {
  return flight_is_running(download->event);
}

/* The event is kept, so that a download that failed says so every time. */
clune_status download_wait(clune_context *context, Download *download, const void **bytes) {
  TRY(flight_watch(context, download->event));
  TRY(context_check_call(context, clWaitForEvents(1, &download->event), "clWaitForEvents"));
  if (download->has_header && *(const uint32_t *)download->stage.bytes) {
    TRY(flight_before_blocking(context));
    TRY(deferred_check(context));
  }
  download->has_header = false;
  *bytes = download->stage.bytes + HEADER_BYTES;
  return CLUNE_OK;
}

void download_end(clune_context *context, Download *download) {
  if (!download) return;
  if (!context->open) {
    destroy(context, download);
    return;
  }
  pool_unreserve(context, download->length);
  link_remove(&download->link);
  link_push(&context->downloads.idle, &download->link);
}
