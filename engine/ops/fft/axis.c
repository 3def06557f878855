#include "ops/fft/axis.h"

#include "array/barrier.h"
#include "ops/fft/plan.h"

/* VkFFT makes tables for the elements after the axis too, though it does not transform them. */
enum { MOST_INNER = 1 << 22 };

clune_status signal_advance(Signal *signal, clune_status status, clune_array **next) {
  TRY(status);
  clune_array_release(signal->array);
  *signal = (Signal){*next};
  return CLUNE_OK;
}

clune_status signal_convert(Signal *signal, clune_dtype dtype) {
  clune_array *next = NULL;
  if (signal->array->dtype == dtype) return CLUNE_OK;
  return signal_advance(signal, clune_astype(signal->array, dtype, &next), &next);
}

clune_status signal_apply(Signal *signal, clune_op op, clune_operand operand) {
  clune_array *next = NULL;
  clune_operand operands[] = {clune_array_operand(signal->array), operand};
  return signal_advance(signal, clune_apply(signal->array->context, op, operands, &next), &next);
}

static clune_status slice_axis(clune_array *array, int axis, clune_span span,
                               clune_array **result) {
  clune_span spans[CLUNE_MAX_AXES];
  for (int i = 0; i < axis; i++) spans[i] = (clune_span){.count = array->layout.shape.dims[i]};
  spans[axis] = span;
  return clune_slice(array, spans, axis + 1, result);
}

clune_status signal_resize(Signal *signal, int axis, int64_t length) {
  clune_array *array = signal->array, *next = NULL;
  clune_pad_desc padding = {0};
  padding.after[axis] = length - array->layout.shape.dims[axis];
  if (padding.after[axis] == 0) return CLUNE_OK;
  if (padding.after[axis] > 0)
    return signal_advance(signal, clune_pad(array, &padding, &next), &next);
  return signal_advance(signal, slice_axis(array, axis, (clune_span){0, length}, &next), &next);
}

FftProblem fft_problem(const Signal *signal, const FftAxis *along) {
  const clune_shape *shape = &signal->array->layout.shape;
  FftProblem problem = {
      1,     along->length, 1, dtype_needs_float64(signal->array->dtype), along->inverse,
      false, along->divides};
  for (int i = 0; i < along->axis; i++) problem.outer *= shape->dims[i];
  for (int i = along->axis + 1; i < shape->ndim; i++) problem.inner *= shape->dims[i];
  return problem;
}

bool fft_has_factor_from(int64_t length, int64_t least) {
  for (int64_t factor = 2; factor < least; factor++)
    while (length % factor == 0) length /= factor;
  return length > 1;
}

/* A convolution has a chirp, and a filter and a signal of twice the length. */
uint64_t fft_least_bytes(const FftProblem *problem, bool convolves) {
  int64_t points = problem->outer * problem->length * problem->inner;
  return (uint64_t)(points + (convolves ? 4 * problem->length - 2 : 0)) * fft_point_bytes(problem);
}

static clune_status find_plan(const Signal *signal, const FftAxis *along, bool real,
                              FftPlan **plan) {
  FftProblem problem = fft_problem(signal, along);
  problem.real = real;
  *plan = NULL;
  if (problem.length == 1 || problem.inner > (real ? 1 : MOST_INNER)) return CLUNE_OK;
  /* Planning takes time and host memory in proportion, so what cannot fit is not planned. */
  bool convolves = fft_has_factor_from(problem.length, FFT_LEAST_SLOW_PRIME);
  if (fft_least_bytes(&problem, convolves) > signal->array->context->settings.memory_limit)
    return CLUNE_OK;
  Region region;
  TRY(array_region(signal->array, &region));
  return fft_plan_get(signal->array->context, &problem, plan);
}

/* The result has `dtype`, and `length` along the axis. */
static clune_status run_plan(Signal *signal, const FftPlan *plan, int axis, int64_t length,
                             clune_dtype dtype) {
  clune_context *context = signal->array->context;
  clune_shape shape = signal->array->layout.shape;
  shape.dims[axis] = length;
  clune_array *dense = NULL, *result = NULL;
  Region input, output;
  TRY(array_dense_region(signal->array, &dense, &input));
  clune_status status = CLUNE_OK;
  if (fft_plan_spoils_input(plan)) status = barrier_update(dense, &input);
  if (status == CLUNE_OK) status = array_new(context, &shape, dtype, &result, &output);
  if (status == CLUNE_OK) status = fft_plan_run(context, plan, input.memory, output.memory);
  clune_array_release(dense);
  if (status != CLUNE_OK) clune_array_release(result);
  TRY(signal_advance(signal, status, &result));
  signal->fresh = true;
  return CLUNE_OK;
}

clune_status fft_complex_axis(Signal *signal, const FftAxis *along) {
  FftPlan *plan = NULL;
  if (along->length == 1) return CLUNE_OK;
  TRY(find_plan(signal, along, false, &plan));
  if (!plan) return fft_general_axis(signal, along);
  if (!signal->fresh)
    return run_plan(signal, plan, along->axis, along->length, signal->array->dtype);
  Region region;
  TRY(barrier_update(signal->array, &region));
  return fft_plan_run(signal->array->context, plan, region.memory, region.memory);
}

clune_status fft_real_axis(Signal *signal, const FftAxis *along) {
  clune_dtype dtype = dtype_complex(signal->array->dtype);
  int64_t kept = along->length / 2 + 1;
  FftPlan *plan = NULL;
  TRY(find_plan(signal, along, true, &plan));
  if (plan) return run_plan(signal, plan, along->axis, kept, dtype);
  TRY(signal_convert(signal, dtype));
  TRY(fft_complex_axis(signal, along));
  return signal_resize(signal, along->axis, kept);
}

typedef struct Stretch {
  clune_span span;
  clune_op op; /* CLUNE_OP_END for none */
} Stretch;

/* Replaces the signal by a new array of these stretches of its axis. */
static clune_status join_stretches(Signal *signal, int axis, const Stretch *stretches,
                                   size_t count) {
  clune_array *parts[3] = {NULL}, *joined = NULL;
  clune_status status = CLUNE_OK;
  for (size_t i = 0; i < count && status == CLUNE_OK; i++) {
    Signal part = {0};
    status = slice_axis(signal->array, axis, stretches[i].span, &part.array);
    if (status == CLUNE_OK && stretches[i].op != CLUNE_OP_END)
      status = signal_apply(&part, stretches[i].op, (clune_operand){0});
    parts[i] = part.array;
  }
  if (status == CLUNE_OK) status = clune_concat(parts, count, axis, &joined);
  for (size_t i = 0; i < count; i++) clune_array_release(parts[i]);
  return signal_advance(signal, status, &joined);
}

clune_status fft_inverse_real_axis(Signal *signal, const FftAxis *along) {
  int64_t half = along->length / 2, mirrored = (along->length - 1) / 2;
  const Stretch real_ends[] = {
      {{0, 1}, CLUNE_REAL}, {{1, half - 1}, CLUNE_OP_END}, {{half, 1}, CLUNE_REAL}};
  const Stretch both_halves[] = {{{0, half + 1}, CLUNE_OP_END},
                                 {{mirrored, mirrored, -1}, CLUNE_CONJ}};
  FftPlan *plan = NULL;
  TRY(find_plan(signal, along, true, &plan));
  if (plan && fft_plan_spoils_input(plan))
    TRY(join_stretches(signal, along->axis, real_ends, COUNT_OF(real_ends)));
  if (plan)
    return run_plan(signal, plan, along->axis, along->length, dtype_real(signal->array->dtype));
  if (mirrored) TRY(join_stretches(signal, along->axis, both_halves, COUNT_OF(both_halves)));
  TRY(fft_complex_axis(signal, along));
  return signal_apply(signal, CLUNE_REAL, (clune_operand){0});
}
