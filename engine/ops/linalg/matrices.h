/* What the factorisations share. */
#ifndef OPS_LINALG_MATRICES_H
#define OPS_LINALG_MATRICES_H

#include "base/text.h"
#include "ops/common/held.h"

typedef struct Matrices {
  clune_shape batch;
  int64_t count, rows, columns;
} Matrices;

/* Refuses too few axes, a dtype that is no float or complex one of 32 bits or more, and more than
 * 2^31 - 1 elements in a matrix. */
clune_status matrix_batch_of(clune_array *array, bool square, Matrices *matrices);

/* The same for right sides, which must fit the dtype, the batch and the rows of `squares`. */
clune_status right_sides_of(clune_array *right, const clune_array *squares, const Matrices *left,
                            Matrices *matrices);

/* The batch's shape with up to two more axes; a size of -1 adds none. */
clune_shape matrices_shape(const Matrices *matrices, int64_t rows, int64_t columns);

/* Replaces `*array` by a view with the last two axes swapped. */
clune_status held_transpose(Held *held, clune_array **array);

/* The types and the arithmetic that the kernels start with. */
void matrices_write_numbers(Text *text, clune_dtype dtype);

#endif
