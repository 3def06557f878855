/* Reading and writing through index arrays and masks. Every call takes any view. */
#ifndef CLUNE_INDEXING_H
#define CLUNE_INDEXING_H

#include "views.h"

typedef enum clune_index_mode {
  /* Negative indices count from the end, and one out of range is an error that changes nothing.
   * The check waits for the device, unless the host knows the indices or limits on them. */
  CLUNE_INDEX_CHECK,
  /* Indices out of range, negative ones included, read 0 or write nothing. Never waits. */
  CLUNE_INDEX_SKIP
} clune_index_mode;

/* Indices are arrays of any integer dtype and shape. By default they are row-major positions, and
 * the selection has their shape. With `along_axis`, their shape takes the place of that axis. */
typedef struct clune_index_desc {
  int origin; /* the index of the first element: 0 or 1 */
  clune_index_mode mode;
  bool along_axis;
  int axis;
  uint64_t reserved[4];
} clune_index_desc;

/* A copy of the selection. */
CLUNE_API clune_status clune_take(clune_array *array, clune_array *indices,
                                  const clune_index_desc *desc, clune_array **result);

/* Broadcasts `values` into the selection, by the rules of clune_assign. Of duplicate indices, the
 * last in row-major order wins. */
CLUNE_API clune_status clune_put(clune_array *array, clune_array *indices, clune_operand values,
                                 const clune_index_desc *desc);

/* The same, but adds, once for each duplicate. Float sums have the same bits on every run. */
CLUNE_API clune_status clune_add_at(clune_array *array, clune_array *indices, clune_operand values,
                                    const clune_index_desc *desc);

/* The same, but keeps the least, or the greatest, of a real element and its values. NaN wins. */
CLUNE_API clune_status clune_min_at(clune_array *array, clune_array *indices, clune_operand values,
                                    const clune_index_desc *desc);
CLUNE_API clune_status clune_max_at(clune_array *array, clune_array *indices, clune_operand values,
                                    const clune_index_desc *desc);

/* Broadcasts `values` into the elements where `mask` is true. The mask is a bool array with the
 * shape of the array's leading axes, and the selection has one axis in place of those. Waits to
 * count the mask only if `values` vary along that axis. */
CLUNE_API clune_status clune_put_mask(clune_array *array, clune_array *mask, clune_operand values);

/* Copy and assign a span of row-major positions, as if the array were flattened. Neither waits. */
CLUNE_API clune_status clune_take_span(clune_array *array, clune_span span, clune_array **result);
CLUNE_API clune_status clune_put_span(clune_array *array, clune_span span, clune_operand values);

#endif
