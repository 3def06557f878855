/* Adding many float32 values through indices, with no sort. Each is added as an integer to a sum
 * for its range of exponents. Those sums are exact, so the order of the atomics makes no
 * difference. */
#ifndef OPS_INDEX_EXACT_SUMS_H
#define OPS_INDEX_EXACT_SUMS_H

#include "ops/index/selection.h"

/* Depends only on shapes and settings, since the other ways round differently. */
bool exact_sums_suit(const Selection *selection);
clune_status exact_sums_add(Held *held, const Selection *selection, Node *values);

#endif
