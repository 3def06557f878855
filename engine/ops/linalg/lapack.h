/* One decomposition of one row-major matrix of doubles, by LAPACKE. */
#ifndef OPS_LINALG_LAPACK_H
#define OPS_LINALG_LAPACK_H

#include "clune/linalg.h"
#include "runtime/context.h"

typedef struct LapackJob {
  clune_decomposition kind;
  bool is_complex, complete;
  int rows, columns; /* neither is 0 */
  double *matrix;    /* finite; it is overwritten */
  double *results[3];
  void *routines[10]; /* set by lapack_load */
} LapackJob;

clune_status lapack_load(clune_context *context, LapackJob *job);
clune_status lapack_run(clune_context *context, const LapackJob *job);

#endif
