/* Sorting, for the operations that are built on it. */
#ifndef OPS_SORT_SORT_H
#define OPS_SORT_SORT_H

#include "clune/sort.h"
#include "ops/common/held.h"

/* Which results are wanted, and then the results, which are held. */
typedef struct Sorted {
  bool wants_values, wants_order;
  clune_array *values, *order;
} Sorted;

/* Sorts along the last axis. Storage bounds that rule out the high bytes save their passes. */
clune_status sort_last_axis(Held *held, clune_array *array, const clune_sort_desc *desc,
                            Sorted *sorted);

/* Replaces `*array` by a result that is held: from each line, which is not empty, the elements at
 * that line's positions in `order`, from 0. */
clune_status sort_take_in_lines(Held *held, clune_array **array, clune_array *order);

/* Negative, zero or positive, by the order of clune/sort.h. Both are of one kind. */
int sort_compare(const clune_scalar *a, const clune_scalar *b);

#endif
