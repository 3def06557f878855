#include "ops/linalg/lapack.h"

#include "base/optional.h"

#ifdef SONAME
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

#define ROUTINES(M) \
  M(dgeqrf) M(zgeqrf) M(dorgqr) M(zungqr) M(dgesdd) M(zgesdd) M(dsyevd) M(zheevd) M(dgeev) M(zgeev)
#define DECLARE(name) __typeof__(&LAPACKE_##name) name;
#define NAME(name) "LAPACKE_" #name,

typedef struct Lapack {
  ROUTINES(DECLARE)
} Lapack;

typedef lapack_complex_double *Complexes;
enum { ROWS = LAPACK_ROW_MAJOR };

clune_status lapack_load(clune_context *context, LapackJob *job) {
  _Static_assert(sizeof job->routines == sizeof(Lapack), "a pointer for each routine");
  static const char *const names[] = {ROUTINES(NAME) NULL};
  static const OptionalLibrary library = {SONAME, "the packages liblapacke and libopenblas0",
                                          names};
  return optional_load(&library, job->routines, &context->error);
}

static lapack_int qr(const Lapack *lapack, const LapackJob *job, double *scales) {
  int m = job->rows, n = job->columns, least = m < n ? m : n, k = job->complete ? m : least;
  size_t size = job->is_complex ? 2 : 1;
  double *a = job->matrix, *q = job->results[0], *r = job->results[1];
  lapack_int info = job->is_complex ? lapack->zgeqrf(ROWS, m, n, (Complexes)a, n, (Complexes)scales)
                                    : lapack->dgeqrf(ROWS, m, n, a, n, scales);
  if (info) return info;
  memset(r, 0, (size_t)k * n * size * sizeof *r);
  memset(q, 0, (size_t)m * k * size * sizeof *q);
  for (size_t row = 0; row < (size_t)m; row++) {
    if (row < (size_t)least)
      memcpy(r + (row * n + row) * size, a + (row * n + row) * size, (n - row) * size * sizeof *a);
    memcpy(q + row * k * size, a + row * n * size, least * size * sizeof *a);
  }
  return job->is_complex ? lapack->zungqr(ROWS, m, k, least, (Complexes)q, k, (Complexes)scales)
                         : lapack->dorgqr(ROWS, m, k, least, q, k, scales);
}

static lapack_int svd(const Lapack *lapack, const LapackJob *job) {
  int m = job->rows, n = job->columns, k = job->complete || m < n ? m : n;
  bool alone = job->kind == CLUNE_SINGULAR_VALUES;
  char wanted = (char)(alone ? 'N' : job->complete ? 'A' : 'S');
  double *u = job->results[0], *s = job->results[!alone], *vh = job->results[2];
  if (!job->is_complex) return lapack->dgesdd(ROWS, wanted, m, n, job->matrix, n, s, u, k, vh, n);
  return lapack->zgesdd(ROWS, wanted, m, n, (Complexes)job->matrix, n, s, (Complexes)u, k,
                        (Complexes)vh, n);
}

static lapack_int eigh(const Lapack *lapack, const LapackJob *job) {
  int n = job->rows;
  char wanted = (char)(job->kind == CLUNE_EIGH ? 'V' : 'N');
  lapack_int info =
      job->is_complex
          ? lapack->zheevd(ROWS, wanted, 'L', n, (Complexes)job->matrix, n, job->results[0])
          : lapack->dsyevd(ROWS, wanted, 'L', n, job->matrix, n, job->results[0]);
  if (job->kind == CLUNE_EIGH)
    memcpy(job->results[1], job->matrix,
           (size_t)n * n * (job->is_complex ? 2 : 1) * sizeof(double));
  return info;
}

/* LAPACK packs a conjugate pair of vectors as its real and imaginary parts. */
static void unpack_vectors(size_t n, const double *imaginary, const double *packed,
                           double *vectors) {
  for (size_t at = 0; at < n * n; at++) {
    double side = imaginary[at % n];
    vectors[2 * at] = packed[at - (side < 0)];
    vectors[2 * at + 1] = side > 0 ? packed[at + 1] : side < 0 ? -packed[at] : 0;
  }
}

static lapack_int eig(const Lapack *lapack, const LapackJob *job, double *scratch) {
  int n = job->rows;
  char wanted = (char)(job->kind == CLUNE_EIG ? 'V' : 'N');
  double *values = job->results[0], *real = scratch, *imaginary = real + n, *packed = imaginary + n;
  if (job->is_complex)
    return lapack->zgeev(ROWS, 'N', wanted, n, (Complexes)job->matrix, n, (Complexes)values, NULL,
                         n, (Complexes)job->results[1], n);
  lapack_int info =
      lapack->dgeev(ROWS, 'N', wanted, n, job->matrix, n, real, imaginary, NULL, n, packed, n);
  for (size_t k = 0; !info && k < (size_t)n; k++) {
    values[2 * k] = real[k];
    values[2 * k + 1] = imaginary[k];
  }
  if (!info && job->kind == CLUNE_EIG)
    unpack_vectors((size_t)n, imaginary, packed, job->results[1]);
  return info;
}

clune_status lapack_run(clune_context *context, const LapackJob *job) {
  Lapack routines, *lapack = memcpy(&routines, job->routines, sizeof routines);
  size_t columns = (size_t)job->columns;
  double *scratch =
      calloc(2 * columns + (job->kind == CLUNE_EIG ? columns * columns : 0), sizeof *scratch);
  if (!scratch) return NO_MEMORY(context);
  lapack_int info = job->kind == CLUNE_QR                ? qr(lapack, job, scratch)
                    : job->kind <= CLUNE_SINGULAR_VALUES ? svd(lapack, job)
                    : job->kind <= CLUNE_EIGVALSH        ? eigh(lapack, job)
                                                         : eig(lapack, job, scratch);
  free(scratch);
  if (info == LAPACK_WORK_MEMORY_ERROR || info == LAPACK_TRANSPOSE_MEMORY_ERROR)
    return NO_MEMORY(context);
  return info ? INVALID(context, "the decomposition did not converge (LAPACK's code %d)", (int)info)
              : CLUNE_OK;
}
#else
clune_status lapack_load(clune_context *context, LapackJob *job) {
  (void)job;
  return optional_missing("the package liblapacke-dev", &context->error);
}

clune_status lapack_run(clune_context *context, const LapackJob *job) {
  (void)job;
  return lapack_load(context, NULL);
}
#endif
