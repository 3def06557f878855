/* Sorting, and the algorithms that rest on order.
 *
 * All of them order values alike: NaN is largest, all NaNs are equal, and so are -0 and +0. Complex
 * numbers go by real part, then by imaginary part, and those that contain a NaN come last. */
#ifndef CLUNE_SORT_H
#define CLUNE_SORT_H

#include "types.h"

typedef struct clune_sort_desc {
  bool descending;
  int origin; /* for clune_argsort, the index of a line's first element: 0 or 1 */
  uint64_t reserved[4];
} clune_sort_desc;

/* Sort each line along `axis` (-1 is the last) into a new array. Equal elements keep their order,
 * descending too. clune_argsort gives the int64 indices that the sorted elements had in the line.
 */
CLUNE_API clune_status clune_sort(clune_array *array, int axis, const clune_sort_desc *desc,
                                  clune_array **result);
CLUNE_API clune_status clune_argsort(clune_array *array, int axis, const clune_sort_desc *desc,
                                     clune_array **result);

/* The first `count` of what clune_sort and clune_argsort would give along `axis`. A long line is
 * not sorted for that. */
CLUNE_API clune_status clune_sort_first(clune_array *array, int axis, int64_t count,
                                        const clune_sort_desc *desc, clune_array **values,
                                        clune_array **indices);

/* The elements that clune_sort would put at these places, from 0, of the last axis. A long line is
 * not sorted for a few of them. A zero or NaN may come back with another sign or payload. */
CLUNE_API clune_status clune_take_ranks(clune_array *array, const int64_t *ranks, size_t count,
                                        clune_array **result);

/* The distinct values of the flattened array in order, and unless `counts` is NULL, how often each
 * occurs (int64). Waits, to learn the size. */
CLUNE_API clune_status clune_unique(clune_array *array, clune_array **values, clune_array **counts);

typedef enum clune_side { CLUNE_SIDE_LEFT, CLUNE_SIDE_RIGHT } clune_side;

typedef struct clune_search_desc {
  clune_side side; /* before the elements that equal a value, or after them */
  int origin;      /* 0 or 1 */
  uint64_t reserved[4];
} clune_search_desc;

/* For each of `values`, the int64 index that it would have if inserted into the 1-D `sorted`. */
CLUNE_API clune_status clune_searchsorted(clune_array *sorted, clune_operand values,
                                          const clune_search_desc *desc, clune_array **result);

/* A bin holds its lower edge, and the last bin its upper edge too. */
typedef struct clune_histogram_desc {
  int64_t bins;   /* of equal width; 0 means 10 */
  bool has_range; /* if not, the bins span the least to the greatest finite value */
  double low, high;
  clune_array *edges; /* in place of the above: a 1-D array of edges that never decrease */
  uint64_t reserved[4];
} clune_histogram_desc;

/* Counts (int64) the real values in each bin. `edges` may be NULL; they have the array's dtype if
 * that is a float, else the default float. Waits only to check given edges that the host lacks. */
CLUNE_API clune_status clune_histogram(clune_array *array, const clune_histogram_desc *desc,
                                       clune_array **counts, clune_array **edges);

/* The same, but gives each value's bin (int64): from 1, or 0 for one that is not counted. */
CLUNE_API clune_status clune_histogram_bins(clune_array *array, const clune_histogram_desc *desc,
                                            clune_array **bins, clune_array **edges);

#endif
