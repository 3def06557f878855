/* The stable sort of dense lines of real numbers, on the device. */
#ifndef OPS_SORT_LINES_H
#define OPS_SORT_LINES_H

#include "array/array.h"

typedef struct SortJob {
  clune_dtype dtype;
  int64_t lines, length; /* neither is 0 */
  int key_bytes;         /* the elements' higher bytes are known to be equal */
  bool descending;
  int origin;
  cl_mem source;
  cl_mem values; /* receives the sorted elements; or NULL */
  cl_mem order;  /* receives their first positions, as int64; or NULL */
} SortJob;

clune_status sort_lines(clune_context *context, const SortJob *job);

/* For other kernels that order elements: kernels/sort/common.cl, and the `flip` that it takes. */
void sort_write_common(Text *text, clune_dtype dtype);
cl_ulong sort_flip(clune_dtype dtype, bool descending);

#endif
