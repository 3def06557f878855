/* Work that a layer above holds back in the hope of more, by setting the context's `postponed`. The
 * runtime has it queued before any other command, and before any wait. */
#ifndef RUNTIME_POSTPONED_H
#define RUNTIME_POSTPONED_H

#include "runtime/context.h"

/* After a failure the work is still held. */
static inline clune_status postponed_run(clune_context *context) {
  clune_status (*run)(clune_context *) = context->postponed;
  if (!run) return CLUNE_OK;
  context->postponed = NULL;
  clune_status status = run(context);
  if (status) context->postponed = run;
  return status;
}

#endif
