/* The kernels that factorisations are made of. Regions have one batch axis, and are not empty. */
#ifndef OPS_LINALG_STEPS_H
#define OPS_LINALG_STEPS_H

#include "array/graph/buffer.h"

/* Matrices that are being factorised in place. They are dense, and lie by columns. */
typedef struct Factors {
  clune_context *context;
  Region matrices;
  cl_mem pivots; /* room for a panel's, for each matrix */
  cl_mem order, signs;
} Factors;

/* The most columns of a panel. Its square lies in local memory. */
static inline int64_t panel_width(clune_dtype dtype) {
  return dtype_size(dtype) > sizeof(double) ? 16 : 32;
}

/* Factorises a panel, which may have no columns, and swaps the rows of all the other columns alike.
 */
clune_status step_panel(const Factors *factors, int64_t first, int64_t width);
/* In place, for dense matrices. */
clune_status step_cholesky(clune_context *context, const Region *matrices);
/* Replaces `x` by the solutions. It has no more rows than a panel has columns, and may lie in the
 * triangles' memory. */
clune_status step_solve(clune_context *context, const Region *triangles, const Region *x,
                        bool upper, bool unit_diagonal);

#endif
