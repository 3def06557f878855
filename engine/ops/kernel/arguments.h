/* Checking a launch's arguments against the kernel's parameters. */
#ifndef OPS_KERNEL_ARGUMENTS_H
#define OPS_KERNEL_ARGUMENTS_H

#include "ops/kernel/handles.h"

/* Checks everything, and gives the driver all but the arrays. */
clune_status arguments_set(const clune_kernel *kernel, const clune_argument *arguments,
                           size_t count, size_t shared_bytes);

clune_status argument_set_memory(const clune_kernel *kernel, size_t position, cl_mem memory);

#endif
