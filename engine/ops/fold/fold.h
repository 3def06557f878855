/* Reductions, scans and maps of an operator over arrays. */
#ifndef OPS_FOLD_FOLD_H
#define OPS_FOLD_FOLD_H

#include "array/fusion.h"
#include "array/run/builtin.h"
#include "array/run/template.h"

/* Adds an input, converted to `dtype`, and through bool first if `truth`. The caller releases the
 * fold's inputs, whatever the status. */
clune_status fold_add_input(Fold *fold, clune_array *array, bool truth, clune_dtype dtype);

/* Plans and builds. `request` needs only its order, outputs and `unaligned`. */
clune_status fold_prepare(const Fold *fold, const Template *template, const Variant *variant,
                          FusionRequest request, Instance *instance);

/* The axes of a reduction. */
typedef struct Reach {
  Lines lines;
  bool reordered;            /* the reduced axes are not neighbours: `lines` holds after `order` */
  int order[CLUNE_MAX_AXES]; /* as in a FusionRequest */
  unsigned reduced;          /* a bit for each axis */
  clune_shape result;
} Reach;

clune_status reach_resolve(clune_context *context, const clune_shape *shape, const clune_axes *axes,
                           bool keepdims, Reach *reach);
/* A NULL axis flattens. */
clune_status lines_resolve(clune_context *context, const clune_shape *shape, const int *axis,
                           Lines *lines);

/* Whether a buffer that only saves time would leave most of the free memory free. */
bool fold_can_spare(const clune_context *context, int64_t size, clune_dtype dtype);

/* `result` is dense, and not empty. The input may be. */
clune_status fold_reduce(const Fold *fold, const Reach *reach, cl_mem result);

typedef struct ScanRequest {
  Lines lines;
  bool exclusive;
  bool any_length;      /* one kernel for one line or many, of any length, at some cost in speed */
  const Region *target; /* of the fold's shape; NULL if the operator defines STORE */
} ScanRequest;

/* The input is not empty, here and below. */
clune_status fold_scan(const Fold *fold, const ScanRequest *request);

clune_status fold_map(const Fold *fold, const Region *outputs, int count);

/* kernels/fold/select, for an operator that stages elements of `staged_bytes`. It may be run again
 * with other values in the fold's arguments. */
clune_status select_prepare(const Fold *fold, size_t staged_bytes, Instance *instance);
clune_status select_run(const Instance *instance);

#endif
