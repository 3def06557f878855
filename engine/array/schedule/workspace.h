/* The scheduler's scratch memory. It is too large for a stack, and no part of it is in use while
 * the scheduler calls itself. */
#ifndef ARRAY_SCHEDULE_WORKSPACE_H
#define ARRAY_SCHEDULE_WORKSPACE_H

#include "array/run/template.h"
#include "array/schedule/lowering.h"

typedef struct Workspace {
  Lowering lowering;
  Instance instance; /* and its plan for the other kernels */
} Workspace;

clune_status workspace_of(clune_context *context, Workspace **workspace);

#endif
