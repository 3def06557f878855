/* Errors that a kernel finds, and that the host raises at its next read or sync. A context has one
 * record on the device, and the first fault since the last wait takes it. The kernel's side is
 * kernels/runtime/deferred.cl. */
#ifndef RUNTIME_DEFERRED_H
#define RUNTIME_DEFERRED_H

#include "runtime/context.h"

extern const char embedded_runtime_deferred_cl[];

/* Gives words to the faults of a site: one line for each, numbered from 0. `site` is not 0, and is
 * a constant of the source, such as its hash, so that the disk cache knows it in the next process.
 * Registering a site again does nothing.
 *
 * In a line, %2d stands for values[2] as an integer, and %2f and %2g for it as the bits of a float
 * and of a double. %n is a line break and %% a per cent sign. */
clune_status deferred_register(clune_context *context, uint64_t site, const char *lines);

/* The record, as a kernel's argument. It is the same for the life of the context. */
clune_status deferred_record(clune_context *context, cl_mem *record);

bool deferred_is_record(const clune_context *context, cl_mem memory);

/* Call after queuing a kernel that was given the record. Waits cost nothing extra otherwise. */
void deferred_expect(clune_context *context);

/* The record if a fault may be in it, else NULL. Its first uint32_t is not zero once one is. */
cl_mem deferred_suspect(const clune_context *context);

/* If a fault may have been recorded, waits, and gives it once as CLUNE_INVALID. */
clune_status deferred_check(clune_context *context);

#endif
