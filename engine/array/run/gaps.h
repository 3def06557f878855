/* Copying what a box of elements leaves of its buffer. */
#ifndef ARRAY_RUN_GAPS_H
#define ARRAY_RUN_GAPS_H

#include "array/graph/buffer.h"
#include "runtime/kernel.h"

enum { GAP_AXES = 4 };

/* A gap after all but the last step along each axis, then the part before the box and the part
 * after it. Mirrors kernels/array/gaps.cl. */
typedef struct Gaps {
  cl_long lengths[GAP_AXES], strides[GAP_AXES];
  cl_long first[GAP_AXES + 2], run[GAP_AXES + 2], count[GAP_AXES + 2];
} Gaps;

typedef struct GapCopy {
  Buffer *from; /* borrowed */
  cl_mem to;
  size_t element_bytes;
  int64_t count;
  Gaps gaps;
} GapCopy;

/* False if the layout is no box. */
bool gaps_find(const Layout *box, int64_t size, Gaps *gaps);

/* Defines Gaps, GapUnit and copy_gaps(from, to, gaps, group), for so many groups. */
void gaps_write_source(const clune_context *context, size_t element_bytes, Text *text);
int64_t gaps_groups(const clune_context *context, const GapCopy *copy, const Kernel *kernel);

/* In a launch of its own. */
clune_status gaps_launch(clune_context *context, const GapCopy *copy);

#endif
