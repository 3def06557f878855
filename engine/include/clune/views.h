/* Views, which share elements with their array, and the other ways to rearrange one. */
#ifndef CLUNE_VIEWS_H
#define CLUNE_VIEWS_H

#include "types.h"

/* A second handle to the same elements. */
CLUNE_API clune_status clune_view(clune_array *array, clune_array **result);

/* `count` elements of one axis from `start`, `step` apart (0 means 1). With `drop`, the element
 * at `start` alone, and the axis goes. */
typedef struct clune_span {
  int64_t start, count, step;
  bool drop;
} clune_span;

/* One span for each leading axis; the remaining axes are kept whole. */
CLUNE_API clune_status clune_slice(clune_array *array, const clune_span *spans, int count,
                                   clune_array **result);

/* One size may be -1. A view where the strides allow it, else a copy. */
CLUNE_API clune_status clune_reshape(clune_array *array, const clune_shape *shape,
                                     clune_array **result);

/* Always a copy. */
CLUNE_API clune_status clune_flatten(clune_array *array, clune_array **result);

/* NULL `axes` means: reverse the order, flip every axis, drop every axis of size 1. */
CLUNE_API clune_status clune_transpose(clune_array *array, const clune_axes *axes,
                                       clune_array **result);
CLUNE_API clune_status clune_flip(clune_array *array, const clune_axes *axes, clune_array **result);
CLUNE_API clune_status clune_squeeze(clune_array *array, const clune_axes *axes,
                                     clune_array **result);

/* `axis` is the new axis's place in the result. */
CLUNE_API clune_status clune_expand_dims(clune_array *array, int axis, clune_array **result);

/* A view that cannot be written to. */
CLUNE_API clune_status clune_broadcast_to(clune_array *array, const clune_shape *shape,
                                          clune_array **result);

/* The elements at (i, i + offset) of two axes, which give way to a last axis along i. */
CLUNE_API clune_status clune_diagonal(clune_array *array, int64_t offset, int row_axis,
                                      int column_axis, clune_array **result);

/* Every run of `size` elements along `axis` that starts at a multiple of `step`: that axis counts
 * the runs, and a new last axis goes through each. The view cannot be written to. */
CLUNE_API clune_status clune_windows(clune_array *array, int axis, int64_t size, int64_t step,
                                     clune_array **result);

/* The rest give new arrays. Rolls and pads fuse with what reads them. */

/* One shift for each of `axes`; with NULL `axes`, one shift of the flattened array. */
CLUNE_API clune_status clune_roll(clune_array *array, const int64_t *shifts, const clune_axes *axes,
                                  clune_array **result);

typedef enum clune_pad_mode {
  CLUNE_PAD_CONSTANT,
  CLUNE_PAD_EDGE,
  CLUNE_PAD_WRAP,
  CLUNE_PAD_REFLECT,
  CLUNE_PAD_SYMMETRIC
} clune_pad_mode;

typedef struct clune_pad_desc {
  int64_t before[CLUNE_MAX_AXES], after[CLUNE_MAX_AXES];
  clune_pad_mode mode;
  clune_scalar value; /* for CLUNE_PAD_CONSTANT */
  uint64_t reserved[4];
} clune_pad_desc;

CLUNE_API clune_status clune_pad(clune_array *array, const clune_pad_desc *desc,
                                 clune_array **result);

/* Join along an existing axis, or along a new one. */
CLUNE_API clune_status clune_concat(clune_array *const *arrays, size_t count, int axis,
                                    clune_array **result);
CLUNE_API clune_status clune_stack(clune_array *const *arrays, size_t count, int axis,
                                   clune_array **result);

#endif
