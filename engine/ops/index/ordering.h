/* Sorting writes by their element, so that duplicates can be combined in a fixed order. */
#ifndef OPS_INDEX_ORDERING_H
#define OPS_INDEX_ORDERING_H

#include "ops/index/selection.h"

/* The writes in the order of their elements. The indices' storage remembers this, since a loop
 * often writes through the same ones. */
typedef struct Ordering {
  Memo memo;
  Layout indices;
  int64_t extent;
  int origin;
  bool wraps;
  /* NULL until these indices have been used twice. */
  clune_array *order;
  clune_array *lasts;  /* each position, or the extent where the next write has the same */
  clune_array *starts; /* true where the previous write has another */
} Ordering;

/* The arrays of `found` last until the indices' storage is written. */
clune_status order_writes(Held *held, const Selection *selection, Ordering *found);

#endif
