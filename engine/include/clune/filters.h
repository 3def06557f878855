/* Weighted sums over neighbourhoods. */
#ifndef CLUNE_FILTERS_H
#define CLUNE_FILTERS_H

#include "views.h"

/* Pads the array by `border`, which may be NULL, and gives the sum of its products with `weights`
 * at every place where those lie wholly inside. Both are real and have the same number of axes; the
 * axes that are padded or have more than one weight must lie within three adjacent ones.
 *
 * The result has the dtype of their product, and bools count as int64. Floats may be filtered an
 * axis at a time or through the FFT, where that is faster. Never waits. */
CLUNE_API clune_status clune_correlate(clune_array *array, clune_array *weights,
                                       const clune_pad_desc *border, clune_array **result);

#endif
