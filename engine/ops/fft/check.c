#include "ops/fft/check.h"

#include "ops/fft/axis.h"
#include "runtime/transfer.h"

extern const char embedded_fft_check_cl[];

/* As in kernels/fft/check.cl. */
typedef struct Side {
  cl_long size, points, length, inner, gain;
  cl_int is_spectrum, of_reals;
} Side;

static Side side_of(const FftProblem *problem, bool output) {
  bool is_spectrum = output != problem->inverse;
  int64_t points = is_spectrum && problem->real ? problem->length / 2 + 1 : problem->length;
  return (Side){problem->outer * points * problem->inner,
                points,
                problem->length,
                problem->inner,
                output && problem->inverse && !problem->divides ? problem->length : 1,
                is_spectrum,
                problem->real};
}

static size_t side_bytes(const FftProblem *problem, bool output) {
  Side side = side_of(problem, output);
  return (size_t)side.size * fft_point_bytes(problem) /
         (side.of_reals && !side.is_spectrum ? 2 : 1);
}

size_t fft_check_bytes(const FftProblem *problem) {
  return side_bytes(problem, false) + (problem->real ? side_bytes(problem, true) : 0);
}

/* Writes the input; or with `wrong`, sets that unless the output is as it must be. */
static clune_status visit(clune_context *context, const FftProblem *problem, cl_mem values,
                          cl_mem wrong) {
  Side side = side_of(problem, wrong != NULL);
  Argument arguments[] = {MEMORY_ARGUMENT(values), MEMORY_ARGUMENT(wrong), ARGUMENT(side)};
  return fft_launch(context, embedded_fft_check_cl, "fft_check", problem->doubles, side.size,
                    arguments, COUNT_OF(arguments));
}

static clune_status compare(clune_context *context, const FftProblem *problem, cl_mem output,
                            bool *right) {
  Block *flag = NULL;
  cl_int wrong = 0;
  TRY(pool_take(context, sizeof wrong, &flag));
  clune_status status = transfer_fill(context, flag->memory, 0, sizeof wrong, &wrong, sizeof wrong);
  if (status == CLUNE_OK) status = visit(context, problem, output, flag->memory);
  if (status == CLUNE_OK)
    status = transfer_download(context, flag->memory, 0, &wrong, sizeof wrong);
  pool_give(context, flag);
  *right = !wrong;
  return status;
}

static clune_status try_plan(clune_context *context, const FftProblem *problem, const FftPlan *plan,
                             cl_mem input, cl_mem output, bool *right) {
  const cl_int zero = 0;
  /* A pooled block may hold the right answer from an earlier check. */
  if (output != input)
    TRY(transfer_fill(context, output, 0, side_bytes(problem, true), &zero, sizeof zero));
  TRY(visit(context, problem, input, NULL));
  TRY(fft_plan_run(context, plan, input, output));
  return compare(context, problem, output, right);
}

clune_status fft_check_plan(clune_context *context, const FftProblem *problem, const FftPlan *plan,
                            bool *right) {
  Block *input = NULL, *output = NULL;
  TRY(pool_take(context, side_bytes(problem, false), &input));
  clune_status status = CLUNE_OK;
  if (problem->real) status = pool_take(context, side_bytes(problem, true), &output);
  if (status == CLUNE_OK)
    status =
        try_plan(context, problem, plan, input->memory, (output ? output : input)->memory, right);
  pool_give(context, input);
  pool_give(context, output);
  return status;
}

static clune_status try_general(clune_context *context, const FftProblem *problem, Signal *signal,
                                bool *right) {
  clune_shape shape = {3, {problem->outer, problem->length, problem->inner}};
  clune_dtype dtype = problem->doubles ? CLUNE_COMPLEX128 : CLUNE_COMPLEX64;
  clune_array *dense = NULL;
  Region region;
  TRY(array_new(context, &shape, dtype, &signal->array, &region));
  TRY(visit(context, problem, region.memory, NULL));
  TRY(fft_general_axis(signal, &(FftAxis){1, problem->length, problem->inverse, problem->divides}));
  TRY(signal_advance(signal, array_dense_region(signal->array, &dense, &region), &dense));
  return compare(context, problem, region.memory, right);
}

clune_status fft_check_general(clune_context *context, const FftProblem *problem, bool *right) {
  FftProblem small = *problem;
  if (small.outer > 2) small.outer = 2;
  if (small.inner > 2) small.inner = 2;
  Signal signal = {0};
  clune_status status = try_general(context, &small, &signal, right);
  clune_array_release(signal.array);
  return status;
}
