/* Queuing kernels. Launches are counted and profiled here, and the work in flight is bounded. */
#ifndef RUNTIME_LAUNCH_H
#define RUNTIME_LAUNCH_H

#include "runtime/kernel.h"

/* A NULL value with a size asks for local memory. */
typedef struct Argument {
  size_t size;
  const void *value;
  bool is_memory;
} Argument;

#define ARGUMENT(variable) ((Argument){sizeof(variable), &(variable)})
#define MEMORY_ARGUMENT(memory) ((Argument){sizeof(cl_mem), &(memory), true})

/* Runs `groups` groups of kernel->group items along one dimension; none does nothing. */
clune_status launch_groups(clune_context *context, Kernel *kernel, const Argument *arguments,
                           size_t count, size_t groups);

typedef struct LaunchRange {
  cl_uint dimensions;
  size_t offset[3], global[3], group[3];
} LaunchRange;

clune_status launch_set_argument(clune_context *context, cl_kernel kernel, size_t index,
                                 const Argument *argument);

/* Runs a kernel whose arguments are set. `refusal`, unless NULL, receives the driver's code. */
clune_status launch_range(clune_context *context, cl_kernel kernel, const char *name,
                          const LaunchRange *range, cl_int *refusal);

/* Brackets work that a library queues by itself, to count, profile and bound it as one launch. */
clune_status launch_foreign_begin(clune_context *context);
clune_status launch_foreign_end(clune_context *context, const char *name);

#endif
