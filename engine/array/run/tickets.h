/* Counters for kernels/array/last_group.cl. They are zero between launches. */
#ifndef ARRAY_RUN_TICKETS_H
#define ARRAY_RUN_TICKETS_H

#include "runtime/context.h"

clune_status tickets_of(clune_context *context, int64_t count, cl_mem *tickets);

#endif
