/* The write barrier: the one source of writable memory for an array that is in use. It moves the
 * pending expressions that read the elements out of harm's way, so make the nodes that a write
 * reads first, then pass the barrier, then plan the kernel. */
#ifndef ARRAY_BARRIER_H
#define ARRAY_BARRIER_H

#include "array/array.h"
#include "array/run/gaps.h"

/* For a kernel that reads the view, or writes only some of it. The region has the array's values.
 * Get the regions of other arrays after this: they may share the storage. */
clune_status barrier_update(clune_array *array, Region *region);

/* For work that sets every element of the view. The region may be in a new buffer, which the array
 * takes only if the status given to barrier_finish is CLUNE_OK. */
typedef struct Overwrite {
  Region region;
  clune_array *array;
  Buffer *replacement;
  GapCopy rim;
} Overwrite;

clune_status barrier_overwrite(clune_array *array, Overwrite *overwrite);
/* The same, but if the rim has a count, copying it is left to the caller. */
clune_status barrier_overwrite_but_rim(clune_array *array, Overwrite *overwrite);
/* Whether the view is all of a large storage but for a thin rest. */
bool barrier_leaves_rim(const clune_array *array);
/* Returns `status`. */
clune_status barrier_finish(Overwrite *overwrite, clune_status status);

/* For an array with a host copy: the start of that copy, to be changed in place. */
clune_status barrier_update_host(clune_array *array, unsigned char **values);

/* Refuses a broadcast view. The barrier does too. */
clune_status barrier_check_writable(const clune_array *array);

/* Checks all but the shape of values to be stored in `target`. An array source is replaced by
 * `view`, which borrows it, less any leading axes of size 1 beyond `ndim`. */
clune_status assign_prepare(clune_array *target, clune_operand *source, int ndim,
                            clune_array *view);

#endif
