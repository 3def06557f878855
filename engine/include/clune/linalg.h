/* Factorisations. Each takes matrices in the last two axes of a float or complex array, and does
 * each of the batch alone. Lua's cl.linalg is made of these and of clune_matmul. */
#ifndef CLUNE_LINALG_H
#define CLUNE_LINALG_H

#include "types.h"

/* On the device, with no wait. */

/* LU with partial pivoting, for matrices no wider than they are tall. `factors` has U on and above
 * the diagonal, and below it L, whose own diagonal is ones. Row i of their product is row `rows[i]`
 * (int32, from 0) of the matrix, and `signs` (int32) is -1 for an odd permutation, else 1. A
 * singular matrix leaves a zero on the diagonal. */
CLUNE_API clune_status clune_lu(clune_array *matrices, clune_array **factors, clune_array **rows,
                                clune_array **signs);

/* The lower factor, from the lower triangle. A matrix that is not positive definite leaves NaN on
 * the diagonal. One group does a whole matrix, so split a large one into blocks. */
CLUNE_API clune_status clune_cholesky(clune_array *matrices, clune_array **factors);

typedef struct clune_triangle_desc {
  bool upper;
  bool unit_diagonal; /* taken as ones, and not read */
  uint64_t reserved[4];
} clune_triangle_desc;

/* Solves for each column of `right`, which has the batch and the dtype of `triangles`. */
CLUNE_API clune_status clune_solve_triangular(clune_array *triangles, clune_array *right,
                                              const clune_triangle_desc *desc,
                                              clune_array **result);

#define CLUNE_MAX_SMALL_SOLVE 8

/* Solves each system in one pass, which repays its build for a large batch. `right` is as above, or
 * NULL for the inverses; no side may exceed CLUNE_MAX_SMALL_SOLVE. `singular` gets a bool array
 * that tells which solutions mean nothing. */
CLUNE_API clune_status clune_solve_small(clune_array *matrices, clune_array *right,
                                         clune_array **result, clune_array **singular);

/* On the host, in double precision, by LAPACKE, which is loaded on first use. Waits. But for
 * CLUNE_EIG and CLUNE_EIGVALS, 16 or more matrices of at most 16 x 16 stay on the device. */

typedef enum clune_decomposition {
  CLUNE_QR,              /* q, r */
  CLUNE_SVD,             /* u, singular values from the largest, vh */
  CLUNE_SINGULAR_VALUES, /* those alone */
  CLUNE_EIGH, /* from the lower triangle: eigenvalues from the least, and columns of vectors */
  CLUNE_EIGVALSH,
  CLUNE_EIG, /* both complex */
  CLUNE_EIGVALS,
  CLUNE_DECOMPOSITION_END
} clune_decomposition;

/* `results` has room for three, and gets NULL where there are fewer. `complete` makes q, u and vh
 * square. A matrix that is not finite gives NaN. CLUNE_UNSUPPORTED without LAPACKE. */
CLUNE_API clune_status clune_decompose(clune_array *matrices, clune_decomposition kind,
                                       bool complete, clune_array **results);

#endif
