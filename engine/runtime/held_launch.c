#include "runtime/held_launch.h"

#include <string.h>

void held_launch_keep(clune_context *context, HeldLaunch *held, Kernel *kernel,
                      const Argument *arguments, size_t count, size_t groups) {
  unsigned char *bytes = held->bytes;
  for (size_t k = 0; k < count; k++) {
    held->arguments[k] = arguments[k];
    held->arguments[k].value = memcpy(bytes, arguments[k].value, arguments[k].size);
    bytes += (arguments[k].size + 7) / 8 * 8;
  }
  held->kernel = context->kernels.pinned = kernel;
  held->count = count;
  held->groups = groups;
  context->stats.launches++;
}

clune_status held_launch_start(clune_context *context, HeldLaunch *held, const Argument *more,
                               size_t count) {
  memcpy(held->arguments + held->count, more, count * sizeof *more);
  TRY(launch_groups(context, held->kernel, held->arguments, held->count + count, held->groups));
  held->kernel = context->kernels.pinned = NULL;
  context->stats.launches--;
  return CLUNE_OK;
}
