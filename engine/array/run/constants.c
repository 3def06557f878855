#include "array/run/constants.h"

#include "array/attachments.h"
#include "runtime/deferred.h"
#include "runtime/transfer.h"

#include <stdlib.h>
#include <string.h>

/* One plan never replaces a constant of its own. */
enum { CONSTANT_BYTES = 256, CONSTANTS = MAX_MEMORIES };

/* The memory is no block of the pool, so that it counts against no limit. */
typedef struct Resident {
  cl_mem memory;
  uint64_t last_use;
  size_t bytes; /* 0 while it holds nothing */
  unsigned char values[CONSTANT_BYTES];
} Resident;

static void drop_residents(clune_context *context, void *state) {
  (void)context;
  for (Resident *resident = state; resident < (Resident *)state + CONSTANTS; resident++) {
    if (resident->memory) clReleaseMemObject(resident->memory);
    *resident = (Resident){0};
  }
}

static void close_residents(clune_context *context, void *state) {
  drop_residents(context, state);
  free(state);
}

static clune_status replace(clune_context *context, Resident *resident, const Buffer *buffer) {
  cl_int code = CL_SUCCESS;
  if (!resident->memory)
    resident->memory =
        clCreateBuffer(context->opencl, CL_MEM_READ_WRITE, CONSTANT_BYTES, NULL, &code);
  TRY(context_check_call(context, code, "clCreateBuffer"));
  resident->bytes = 0;
  TRY(transfer_upload(context, resident->memory, 0, buffer->host, buffer_bytes(buffer)));
  resident->bytes = buffer_bytes(buffer);
  memcpy(resident->values, buffer->host, resident->bytes);
  return CLUNE_OK;
}

static clune_status find_resident(const Buffer *buffer, cl_mem *memory) {
  clune_context *context = buffer->context;
  Attachment *attachment = &context->attachments[ATTACHMENT_CONSTANTS];
  if (!attachment->state) {
    Resident *made = calloc(CONSTANTS, sizeof *made);
    if (!made) return NO_MEMORY(context);
    *attachment = (Attachment){made, drop_residents, close_residents};
  }
  Resident *resident = attachment->state, *oldest = resident, *end = resident + CONSTANTS;
  size_t bytes = buffer_bytes(buffer);
  for (; resident < end &&
         (resident->bytes != bytes || memcmp(resident->values, buffer->host, bytes) != 0);
       resident++)
    if (resident->last_use < oldest->last_use) oldest = resident;
  if (resident == end) TRY(replace(context, resident = oldest, buffer));
  resident->last_use = ++context->serial;
  *memory = resident->memory;
  return CLUNE_OK;
}

/* An array that is read again is no passing table, and is uploaded to its own buffer. */
static clune_status upload(Memory *memory) {
  Buffer *buffer = memory->buffer;
  const clune_context *context = buffer->context;
  if (!buffer->device_stale || !buffer->is_literal || buffer_bytes(buffer) > CONSTANT_BYTES ||
      context->tape || context->traits.checks_memory)
    return buffer_flush(buffer);
  buffer->is_literal = false;
  return find_resident(buffer, &memory->handle);
}

clune_status plan_upload(Plan *plan) {
  for (int k = 0; k < plan->used.lookups; k++)
    if (plan->lookups[k].faults != NONE) deferred_expect(plan->context);
  for (Memory *memory = plan->memories; memory < plan->memories + plan->used.memories; memory++)
    if (memory->buffer && !memory->written) TRY(upload(memory));
  return CLUNE_OK;
}
