/* Chooses among three methods: direct sums, a pass for each axis, and the FFT. What depends on
 * values is decided on the device, by a flag that makes the other method's launches return. */
#include "clune/fft.h"
#include "clune/filters.h"
#include "clune/reduce.h"
#include "ops/common/arguments.h"
#include "ops/common/held.h"
#include "ops/filter/direct.h"
#include "runtime/budget.h"

#include <inttypes.h>
#include <math.h>

/* In products. Below these, more launches or the FFT's plans cost more than they save. */
static const double LEAST_SEPARATED_WORK = 0x1p24, LEAST_FFT_WORK = 0x1p29;
/* In the time of a product: a pass over the array, and an element's share of the three transforms
 * for each doubling of their size. */
enum { PASS_COST = 12, FFT_COST = 24, MOST_FACTORED = 1 << 14 };

typedef struct Correlation {
  Footprint footprint;
  clune_array *array, *weights;
  FilterPass direct;
} Correlation;

static double direct_work(const Footprint *footprint) {
  return (double)shape_size(&footprint->made) * (double)shape_size(&footprint->taps);
}

/* An axis at a time */

static bool suits_separating(const Footprint *footprint) {
  clune_scalar outside = clune_scalar_load(footprint->dtype, &footprint->outside);
  int64_t cost = 0, taps = shape_size(&footprint->taps);
  for (int axis = footprint->first; axis <= footprint->last; axis++)
    cost += footprint->taps.dims[axis] + PASS_COST;
  /* A constant other than 0 would have to be scaled by each pass. */
  return outside.real == 0 && cost + PASS_COST < taps && taps <= MOST_FACTORED &&
         direct_work(footprint) >= LEAST_SEPARATED_WORK;
}

static clune_status separate(Held *held, Correlation *job) {
  const Footprint *whole = &job->footprint;
  int64_t first_weight = 1 + 2 - (whole->last - whole->first);
  Region factors, between;
  TRY(array_new(held->context, &(clune_shape){1, {shape_size(&whole->taps) + 3}}, whole->dtype,
                held_next(held), &factors));
  FilterPass pass = {FILTER_FACTOR, job->direct.source, job->direct.weights, factors.memory};
  TRY(filter_launch(held->context, whole, &pass));

  Footprint line = *whole;
  line.made = whole->size;
  cl_mem source = job->direct.source;
  for (int axis = whole->first; axis <= whole->last; axis++) {
    line.size = line.made;
    line.first = line.last = axis;
    line.taps = (clune_shape){whole->taps.ndim, {1, 1, 1, 1, 1, 1, 1, 1}};
    line.taps.dims[axis] = whole->taps.dims[axis];
    line.made.dims[axis] = whole->made.dims[axis];
    between.memory = job->direct.target;
    if (axis < whole->last)
      TRY(array_new(held->context, &line.made, line.dtype, held_next(held), &between));
    pass = (FilterPass){FILTER_IF_SET,  source,       factors.memory,
                        between.memory, first_weight, factors.memory};
    TRY(filter_launch(held->context, &line, &pass));
    source = between.memory;
    first_weight += whole->taps.dims[axis];
  }
  job->direct.job = FILTER_IF_CLEAR;
  job->direct.flag = factors.memory;
  return CLUNE_OK;
}

/* Through the FFT */

/* The least even length from `least` whose factors are 2, 3 and 5. */
static int64_t fast_length(int64_t least) {
  int64_t best = INT64_MAX;
  for (int64_t fives = 2; fives < 5 * least + 3; fives *= 5)
    for (int64_t odd = fives; odd < 15 * least + 3; odd *= 3) {
      int64_t length = odd;
      while (length < least) length *= 2;
      if (length < best) best = length;
    }
  return best;
}

static bool suits_fft(const Footprint *footprint, clune_fft_desc *desc) {
  double size = 1, transformed = 1;
  for (int axis = 0; axis < footprint->made.ndim; axis++) {
    int64_t length = footprint->made.dims[axis], taps = footprint->taps.dims[axis];
    if (taps > 1) {
      length = desc->lengths[desc->axes.count] = fast_length(length + taps - 1);
      desc->axes.axes[desc->axes.count++] = axis;
      transformed *= (double)length;
    }
    size *= (double)length;
  }
  double work = direct_work(footprint);
  return desc->axes.count > 0 && work >= LEAST_FFT_WORK &&
         work > size * (FFT_COST * log2(transformed) + 8 * PASS_COST);
}

static clune_status transform(Held *held, const Correlation *job, const clune_fft_desc *desc,
                              clune_array **result) {
  TRY(clune_pad(job->array, &job->footprint.border, held_next(held)));
  clune_array *product = held_last(held), *weights = job->weights;
  TRY(clune_rfft(product, desc, held_next(held)));
  product = held_last(held);
  TRY(clune_rfft(weights, desc, held_next(held)));
  weights = held_last(held);
  TRY(held_unary(held, &weights, CLUNE_CONJ));
  TRY(held_binary(held, &product, CLUNE_MULTIPLY, clune_array_operand(weights)));
  TRY(clune_irfft(product, desc, held_next(held)));
  product = held_last(held);
  Layout kept = product->layout;
  kept.shape = job->footprint.made;
  return array_view(product, &kept, result);
}

/* One NaN or infinity spoils all of a transform. Then the direct sums are made after all. */
static clune_status filter_by_fft(Held *held, Correlation *job, const clune_fft_desc *desc,
                                  clune_array **made) {
  Held steps = {held->context};
  TRY(held_release(&steps, transform(&steps, job, desc, held_next(held))));
  clune_array *transformed = held_last(held), *finite = transformed;
  TRY(held_unary(held, &finite, CLUNE_ISFINITE));
  TRY(clune_reduce(finite, CLUNE_ALL, NULL, held_next(held)));
  finite = held_last(held);
  Region flag;
  TRY(array_dense_region(finite, held_next(held), &flag));
  job->direct.job = FILTER_IF_CLEAR;
  job->direct.flag = flag.memory;
  TRY(filter_launch(held->context, &job->footprint, &job->direct));
  TRY(held_where(held, &finite, clune_array_operand(transformed), clune_array_operand(*made)));
  *made = finite;
  return CLUNE_OK;
}

/* The call */

static clune_status measure_axis(clune_context *context, Footprint *footprint, int axis) {
  int64_t before = footprint->border.before[axis], after = footprint->border.after[axis];
  int64_t size = footprint->size.dims[axis], taps = footprint->taps.dims[axis];
  if (before < 0 || after < 0 || before > CLUNE_MAX_ELEMENTS || after > CLUNE_MAX_ELEMENTS)
    return INVALID(context, "a width must be from 0 to 2^48");
  int64_t made = before + size + after - taps + 1;
  if (made < 0 || (made > 0 && size == 0))
    return INVALID(context, "weights of shape %s do not fit an array of shape %s",
                   shape_text(&footprint->taps).text, shape_text(&footprint->size).text);
  footprint->made.dims[axis] = made;
  if (taps == 1 && made == size) return CLUNE_OK;
  if (footprint->first < 0) footprint->first = axis;
  footprint->last = axis;
  return CLUNE_OK;
}

static clune_status measure(clune_context *context, Footprint *footprint) {
  int ndim = footprint->made.ndim = footprint->size.ndim;
  if (ndim == 0 || footprint->taps.ndim != ndim || shape_size(&footprint->taps) == 0)
    return INVALID(context,
                   "needs some weights, with as many axes as the array and at least one; got "
                   "shape %s for shape %s",
                   shape_text(&footprint->taps).text, shape_text(&footprint->size).text);
  if ((unsigned)footprint->border.mode > CLUNE_PAD_SYMMETRIC)
    return INVALID(context, "%d is not a pad mode", (int)footprint->border.mode);
  footprint->first = -1;
  for (int axis = 0; axis < ndim; axis++) TRY(measure_axis(context, footprint, axis));
  if (footprint->first < 0) footprint->first = footprint->last = ndim - 1;
  if (footprint->last - footprint->first > 2)
    return INVALID(context, "weights can span at most 3 adjacent axes, got shape %s",
                   shape_text(&footprint->taps).text);
  return shape_check(&footprint->made, &context->error);
}

static clune_status choose_dtypes(clune_context *context, Correlation *job, clune_dtype *dtype) {
  clune_operand operands[] = {clune_array_operand(job->array), clune_array_operand(job->weights)};
  TRY(clune_result_type(context, operands, 2, dtype));
  if (dtype_is_complex(*dtype))
    return INVALID(context, "the array and the weights must be real, got %s", dtype_name(*dtype));
  if (*dtype == CLUNE_BOOL) *dtype = CLUNE_INT64;
  Footprint *footprint = &job->footprint;
  footprint->dtype = dtype_size(*dtype) < 4 ? dtype_of(dtype_kind(*dtype), 4) : *dtype;
  return scalar_store(footprint->border.value, footprint->dtype, &footprint->outside,
                      &context->error);
}

static clune_status filter(Held *held, Correlation *job, clune_array **made) {
  const Footprint *footprint = &job->footprint;
  Region source, weights, target;
  TRY(budget_allow(held->context, direct_work(footprint)));
  TRY(held_cast(held, &job->array, footprint->dtype));
  TRY(held_cast(held, &job->weights, footprint->dtype));
  TRY(array_dense_region(job->array, held_next(held), &source));
  job->array = held_last(held);
  TRY(array_dense_region(job->weights, held_next(held), &weights));
  TRY(array_new(held->context, &footprint->made, footprint->dtype, held_next(held), &target));
  *made = held_last(held);
  job->direct = (FilterPass){FILTER, source.memory, weights.memory, target.memory};

  clune_fft_desc fft = {0};
  bool is_float = dtype_is_inexact(footprint->dtype);
  if (is_float && suits_fft(footprint, &fft)) return filter_by_fft(held, job, &fft, made);
  if (is_float && suits_separating(footprint)) TRY(separate(held, job));
  return filter_launch(held->context, footprint, &job->direct);
}

static clune_status correlate(Held *held, Correlation *job, clune_array **result) {
  clune_dtype dtype;
  clune_array *made = NULL;
  TRY(measure(held->context, &job->footprint));
  TRY(choose_dtypes(held->context, job, &dtype));
  if (shape_size(&job->footprint.made) == 0)
    return clune_empty(held->context, &job->footprint.made, dtype, result);
  TRY(filter(held, job, &made));
  TRY(held_cast(held, &made, dtype));
  held_give(held, made, result);
  return CLUNE_OK;
}

clune_status clune_correlate(clune_array *array, clune_array *weights, const clune_pad_desc *border,
                             clune_array **result) {
  TRY(array_check(array));
  TRY(array_check_in(array->context, weights));
  TRY(result_check(array->context, result));
  Correlation job = {{.size = array->layout.shape, .taps = weights->layout.shape}, array, weights};
  if (border) job.footprint.border = *border;
  Held held = {array->context};
  return held_release(&held, correlate(&held, &job, result));
}
