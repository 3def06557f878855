/* A launch that waits, with copies of its arguments, for runtime/postponed.h. It is counted from
 * the start. Its holder keeps the memories in use. */
#ifndef RUNTIME_HELD_LAUNCH_H
#define RUNTIME_HELD_LAUNCH_H

#include "runtime/launch.h"

enum { MOST_HELD_ARGUMENTS = 64, MOST_HELD_BYTES = 4096 };

typedef struct HeldLaunch {
  Kernel *kernel; /* NULL while none is held */
  size_t count, groups;
  Argument arguments[MOST_HELD_ARGUMENTS];
  _Alignas(8) unsigned char bytes[MOST_HELD_BYTES];
} HeldLaunch;

void held_launch_keep(clune_context *context, HeldLaunch *held, Kernel *kernel,
                      const Argument *arguments, size_t count, size_t groups);
/* `more` follow the kept arguments. After a failure the launch is still held. */
clune_status held_launch_start(clune_context *context, HeldLaunch *held, const Argument *more,
                               size_t count);

#endif
