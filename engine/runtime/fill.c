#include "runtime/launch.h"
#include "runtime/tape.h"
#include "runtime/transfer.h"

#include <string.h>

extern const char embedded_runtime_fill_cl[];

enum { FILL_GROUP = 256, GROUPS_PER_UNIT = 8 };

static clune_status fill_by_kernel(clune_context *context, cl_mem target, cl_ulong start,
                                   cl_ulong end, cl_uchar16 pattern) {
  KernelRecipe recipe = {.name = "fill", .source = embedded_runtime_fill_cl, .group = FILL_GROUP};
  Kernel *kernel = NULL;
  TRY(kernel_get(context, &recipe, &kernel));
  Argument arguments[] = {MEMORY_ARGUMENT(target), ARGUMENT(start), ARGUMENT(end),
                          ARGUMENT(pattern)};
  return launch_groups(context, kernel, arguments, COUNT_OF(arguments),
                       (size_t)context->traits.compute_units * GROUPS_PER_UNIT);
}

clune_status transfer_fill(clune_context *context, cl_mem target, size_t offset, size_t length,
                           const void *pattern, size_t pattern_length) {
  if (!length) return CLUNE_OK;
  cl_uchar16 repeated;
  for (size_t at = 0; at < sizeof repeated; at += pattern_length)
    memcpy(repeated.s + at, pattern, pattern_length);
  if (context->traits.gpu_shaped && offset + length > TRANSFER_FILL_LIMIT)
    return fill_by_kernel(context, target, offset, offset + length, repeated);
  TRY(flight_admit(context));
  cl_int code = clEnqueueFillBuffer(context->queue, target, &repeated, pattern_length, offset,
                                    length, 0, NULL, NULL);
  TRY(context_check_call(context, code, "clEnqueueFillBuffer"));
  if (context->tape) tape_note_fill(context->tape, target, offset, length, pattern, pattern_length);
  return CLUNE_OK;
}
