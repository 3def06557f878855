/* One generated load function for every kernel that takes expressions: map, reduce, scan, select.
 *
 * A template is a .cl file. Before its text comes, for inputs and outputs k = 0, 1, ...:
 *
 *   WIDTH                   the request's width
 *   Index                   uint, or ulong from 2^31 elements; a uint may run 2^31 past the end
 *   Ink, InkVector          the type of one element of input k (bool is uchar), and of WIDTH
 *   InkLane(v, n)           element n, a literal digit, of such a vector
 *   Outk, OutkVector, OutkLane(v, n)
 *   FOR_LANES(M)            M(0) M(1) ... up to WIDTH - 1
 *   FUSED_PARAMS            the kernel's first parameters; FUSED_ARGS passes them on
 *   FUSED_SIZE              the number of elements, an Index
 *   FUSED_LENGTHY           whether each copy of `load` would slow the build more than it gains
 *   Inputs                  struct { In0Vector in0; In1Vector in1; ... }
 *   load(FUSED_ARGS, i)     Inputs for positions i to i + WIDTH - 1, where i < FUSED_SIZE;
 *                           lanes past the end repeat the last element
 *   storek(FUSED_ARGS, i, v)   the reverse; lanes past the end are dropped
 *   FOR_STREAMS(M)          M(address of position 0) for each input that is read straight through
 *   load_whole, storek_whole   faster, when all lanes are known to be inside
 *
 * Positions are row-major in the request's shape, after `order`. Generated names that are not
 * listed here start with `fused`. The limits are in array/run/plan.h. */
#ifndef ARRAY_FUSION_H
#define ARRAY_FUSION_H

#include "array/node.h"
#include "array/run/launch.h"

typedef struct FusionRequest {
  const clune_shape *shape; /* not empty; inputs broadcast to it, outputs have it */
  const int *order;         /* visit the axes in this order, slowest first; NULL for row-major */
  int width;                /* 1, 2, 4 or 8 */
  bool unaligned;           /* the template passes positions that are not multiples of WIDTH */
  Node *const *inputs;      /* at most MAX_FUSED_INPUTS; they must outlive the plan */
  int input_count;
  const Region *outputs; /* at most MAX_FUSED_OUTPUTS */
  int output_count;
  size_t argument_bytes; /* of the template's own parameters, if more than 128 */
} FusionRequest;

/* Works out the kernel's key and arguments without allocating; a plan needs no release. Parts of
 * the inputs may be computed first. One plan serves any number of templates and launches, as long
 * as no array is written or computed in between. */
clune_status fusion_plan(clune_context *context, const FusionRequest *request, Plan *plan);

#endif
