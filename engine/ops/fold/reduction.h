/* A built-in reduction with its options checked, and the ways in which small arrays answer one. */
#ifndef OPS_FOLD_REDUCTION_H
#define OPS_FOLD_REDUCTION_H

#include "clune/reduce.h"
#include "ops/fold/fold.h"

typedef struct Reduction {
  clune_reduction kind;
  Reach reach;
  clune_dtype working; /* what elements are converted to */
  clune_dtype result;  /* what the kernels give */
  clune_dtype wanted;  /* what the caller gets */
  double divisor;
  int origin;
  clune_dtype rounded; /* a float of 16 bits that elements pass through first, or CLUNE_AUTO */
} Reduction;

static inline bool reduction_spreads(clune_reduction kind) {
  return kind == CLUNE_VAR || kind == CLUNE_STD;
}

static inline bool reduction_locates(clune_reduction kind) {
  return kind == CLUNE_ARGMIN || kind == CLUNE_ARGMAX;
}

/* Only whether each element is zero matters. */
static inline bool reduction_tests(clune_reduction kind) {
  return kind >= CLUNE_ANY;
}

/* Wide integers lose their low bits as floats, so a variance first takes the least from each. */
static inline bool reduction_shifts(clune_reduction kind, clune_dtype dtype) {
  return reduction_spreads(kind) && dtype_is_integer(dtype) && dtype_size(dtype) >= 4;
}

static inline clune_shape reduction_kept_shape(const Reduction *reduction,
                                               const clune_array *array) {
  clune_shape kept = array->layout.shape;
  for (int axis = 0; axis < kept.ndim; axis++)
    if (reduction->reach.reduced >> axis & 1) kept.dims[axis] = 1;
  return kept;
}

/* For arrays that are not empty. After reduction_can_wait, the result may be left pending. */
bool reduction_can_wait(const Reduction *reduction, const clune_array *array);
bool reduction_is_short(const Reduction *reduction, const clune_array *array);
clune_status reduce_later(const Reduction *reduction, clune_array *array, clune_array **result);

/* A small line is dealt out to this many partials, which are then halved down to one. */
enum { SMALL_LANES = 256 };

/* These take 1 to HOST_COPY_LIMIT elements, and give the same bits. The elements' dtype is
 * `working`, or is an integer that widens to it. */

/* Real dtypes only. `layout` indexes `elements`; `results` are dense. Allocates nothing. */
void reduce_on_host(const Reduction *reduction, clune_dtype dtype, const void *elements,
                    const Layout *layout, void *results);

/* The caller has done what reduction_shifts asks. */
clune_status reduce_small_on_device(const Reduction *reduction, clune_array *array, cl_mem results);

#endif
