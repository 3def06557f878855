/* Matrix products. */
#ifndef CLUNE_MATMUL_H
#define CLUNE_MATMUL_H

#include "types.h"

/* NumPy's rules: the last two axes are the matrices and the others broadcast. A vector is a row on
 * the left and a column on the right, and that axis is dropped, so two vectors give a 0-D array. */
CLUNE_API clune_status clune_matmul(clune_array *a, clune_array *b, clune_array **result);

typedef enum clune_precision {
  CLUNE_PRECISION_FULL,
  CLUNE_PRECISION_FAST /* float32 factors may be rounded to 11 bits (TF32), where that is faster */
} clune_precision;

typedef struct clune_matmul_desc {
  clune_precision precision;
  uint64_t reserved[4];
} clune_matmul_desc;

/* The same with options. `desc` may be NULL. */
CLUNE_API clune_status clune_matmul_with(clune_array *a, clune_array *b,
                                         const clune_matmul_desc *desc, clune_array **result);

#endif
