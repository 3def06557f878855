/* Correlation by sums of products: the launches of kernels/filter/correlate.cl. */
#ifndef OPS_FILTER_DIRECT_H
#define OPS_FILTER_DIRECT_H

#include "array/array.h"

/* The shapes of one correlation. Only axes `first` to `last`, at most three, are filtered. */
typedef struct Footprint {
  clune_dtype dtype; /* float32, float64, int32, int64 or one of their unsigned twins */
  clune_shape size, taps, made;
  int first, last;
  clune_pad_desc border;
  Element outside;
} Footprint;

typedef enum FilterJob { FILTER, FILTER_IF_SET, FILTER_IF_CLEAR, FILTER_FACTOR } FilterJob;

/* All memory is dense. */
typedef struct FilterPass {
  FilterJob job;
  cl_mem source, weights, target;
  int64_t first_weight;
  cl_mem flag; /* a byte, for the jobs that depend on one */
} FilterPass;

/* FILTER_FACTOR tries to split float weights into a line for each of the three axes that end at
 * `last`. `target` receives a flag that says whether it could, and from its second element those
 * lines. */
clune_status filter_launch(clune_context *context, const Footprint *footprint,
                           const FilterPass *pass);

#endif
