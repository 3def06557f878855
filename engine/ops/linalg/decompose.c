/* The decompositions that run on the host: their shapes, and the way there and back. */
#include "ops/common/arguments.h"
#include "ops/linalg/lapack.h"
#include "ops/linalg/matrices.h"
#include "ops/linalg/small.h"
#include "runtime/budget.h"

#include <math.h>
#include <stdlib.h>

/* LAPACK takes about this many of a device's steps for each of its own. */
enum { HOST_STEP = 20 };

/* An input or a result, on the host. */
typedef struct Side {
  clune_dtype dtype;
  int64_t rows, columns; /* -1 columns for a vector */
  void *elements;        /* of the whole batch */
  double *doubles;       /* of one matrix */
} Side;

static size_t parts_of(const Side *side) {
  return (size_t)(side->rows * llabs(side->columns)) * (dtype_is_complex(side->dtype) ? 2 : 1);
}

static int describe_results(const LapackJob *job, const Side *input, Side *results) {
  clune_dtype dtype = input->dtype, real = dtype_real(dtype);
  int64_t m = input->rows, n = input->columns, least = m < n ? m : n;
  if (job->kind >= CLUNE_EIGH) {
    bool general = job->kind >= CLUNE_EIG;
    results[0] = (Side){general ? dtype_complex(real) : real, n, -1};
    results[1] = (Side){general ? dtype_complex(real) : dtype, n, n};
    return job->kind == CLUNE_EIGH || job->kind == CLUNE_EIG ? 2 : 1;
  }
  results[0] = (Side){dtype, m, job->complete ? m : least};
  results[1] =
      job->kind == CLUNE_QR ? (Side){dtype, results[0].columns, n} : (Side){real, least, -1};
  results[2] = (Side){dtype, job->complete ? n : least, n};
  if (job->kind == CLUNE_SINGULAR_VALUES) results[0] = results[1];
  return job->kind == CLUNE_QR ? 2 : job->kind == CLUNE_SVD ? 3 : 1;
}

/* False if one is not finite. */
static bool widen(const Side *side, size_t matrix) {
  bool finite = true;
  for (size_t k = 0, count = parts_of(side); k < count; k++) {
    size_t at = matrix * count + k;
    side->doubles[k] = dtype_needs_float64(side->dtype) ? ((double *)side->elements)[at]
                                                        : ((float *)side->elements)[at];
    finite &= isfinite(side->doubles[k]) != 0;
  }
  return finite;
}

static void narrow(const Side *side, size_t matrix, bool finite) {
  for (size_t k = 0, count = parts_of(side); k < count; k++) {
    double value = finite ? side->doubles[k] : NAN;
    if (dtype_needs_float64(side->dtype))
      ((double *)side->elements)[matrix * count + k] = value;
    else
      ((float *)side->elements)[matrix * count + k] = (float)value;
  }
}

/* What a matrix with no elements leaves of a complete q, u or vh. */
static void set_identity(const Side *side) {
  size_t step = ((size_t)side->rows + 1) * (dtype_is_complex(side->dtype) ? 2 : 1);
  for (size_t k = 0; k < parts_of(side); k++) side->doubles[k] = k % step == 0;
}

static clune_status decompose_each(clune_context *context, LapackJob *job, const Side *sides,
                                   int count, int64_t batch) {
  job->matrix = sides[0].doubles;
  for (int k = 1; k < count; k++) {
    job->results[k - 1] = sides[k].doubles;
    set_identity(&sides[k]);
  }
  for (size_t matrix = 0; matrix < (size_t)batch; matrix++) {
    TRY(budget_check(context));
    bool finite = widen(sides, matrix);
    if (finite && parts_of(sides)) TRY(lapack_run(context, job));
    for (int k = 1; k < count; k++) narrow(&sides[k], matrix, finite);
  }
  return CLUNE_OK;
}

static clune_status decompose(Held *held, clune_array *array, const Matrices *matrices,
                              LapackJob *job, Side *sides, int count) {
  clune_context *context = held->context;
  for (int k = 0; k < count; k++) {
    /* What the device could not hold is refused before the host has worked it out. */
    clune_shape shape = matrices_shape(matrices, sides[k].rows, sides[k].columns);
    if (k) TRY(clune_empty(context, &shape, sides[k].dtype, held_next(held)));
    sides[k].elements = calloc((size_t)shape_size(&shape) + 1, dtype_size(sides[k].dtype));
    sides[k].doubles = calloc(matrices->count ? parts_of(&sides[k]) + 1 : 1, sizeof(double));
    if (!sides[k].elements || !sides[k].doubles) return NO_MEMORY(context);
  }
  TRY(clune_read(array, sides[0].elements,
                 (size_t)clune_array_size(array) * dtype_size(array->dtype)));
  if (matrices->count) TRY(decompose_each(context, job, sides, count, matrices->count));
  for (int k = 1; k < count; k++)
    TRY(clune_write(held->arrays[k - 1], sides[k].elements,
                    (size_t)clune_array_size(held->arrays[k - 1]) * dtype_size(sides[k].dtype)));
  return CLUNE_OK;
}

clune_status clune_decompose(clune_array *array, clune_decomposition kind, bool complete,
                             clune_array **results) {
  Matrices matrices;
  TRY(matrix_batch_of(array, kind >= CLUNE_EIGH, &matrices));
  clune_context *context = array->context;
  TRY(result_check(context, results));
  if ((unsigned)kind >= CLUNE_DECOMPOSITION_END)
    return INVALID(context, "%d is no decomposition", (int)kind);
  Held held = {context};
  if (suits_small_decomposition(&matrices, kind)) {
    clune_array *made[3] = {NULL};
    clune_status status = decompose_small(&held, array, matrices, kind, complete, made);
    for (int k = 0; k < 3 && !status; k++) {
      results[k] = NULL;
      if (made[k]) held_give(&held, made[k], &results[k]);
    }
    return held_release(&held, status);
  }
  double depth =
      (double)(complete || matrices.rows < matrices.columns ? matrices.rows : matrices.columns);
  TRY(budget_allow(context, HOST_STEP * depth * (double)clune_array_size(array)));
  if ((uint64_t)clune_array_size(array) * dtype_size(array->dtype) > context->settings.memory_limit)
    return INVALID(context, "matrices of shape %s are larger than the memory_limit",
                   shape_text(&array->layout.shape).text);
  LapackJob job = {kind, dtype_is_complex(array->dtype), complete, (int)matrices.rows,
                   (int)matrices.columns};
  TRY(lapack_load(context, &job));
  Side sides[4] = {{array->dtype, matrices.rows, matrices.columns}};
  int count = 1 + describe_results(&job, sides, sides + 1);
  clune_status status = decompose(&held, array, &matrices, &job, sides, count);
  for (int k = 0; k < count; k++) {
    free(sides[k].elements);
    free(sides[k].doubles);
  }
  for (int k = 0; k < 3 && !status; k++) {
    results[k] = held.arrays[k];
    held.arrays[k] = NULL;
  }
  return held_release(&held, status);
}
