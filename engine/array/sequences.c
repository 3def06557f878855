/* Arrays whose elements follow from their position. Large ones stay lazy and take no memory. */
#include "array/node.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

extern const char embedded_array_ramp_cl[];

/* Up to here a float range is counted by adding, as Lua's `for` does. */
enum { COUNTED_BY_ADDING = 1 << 16 };

/* Element k is first + k * step, and the final one is exactly `last`. */
typedef struct Ramp {
  int64_t count;
  double first, step, last;
} Ramp;

/* Takes over the node. */
static clune_status array_of_dtype(Node *node, clune_dtype dtype, clune_array **result) {
  TRY(node_convert(&node, dtype));
  return array_from_node(node, result);
}

/* Replaces the node, also on failure, with the operation on it and a number. */
static clune_status apply_number(Node **node, clune_op op, int64_t number) {
  Node *operands[2] = {*node, NULL};
  *node = NULL;
  clune_status status = node_scalar(operands[0]->context, CLUNE_INT64, &number, &operands[1]);
  if (!status) status = node_op(op, operands, node);
  nodes_release(operands, 2);
  return status;
}

static clune_status from_function(clune_context *context, const clune_shape *shape,
                                  clune_dtype dtype, clune_scalar (*value)(const void *, int64_t),
                                  const void *data, clune_array **result) {
  size_t count = (size_t)shape_size(shape), size = dtype_size(dtype);
  clune_array *array = NULL;
  TRY(array_new(context, shape, dtype, &array, NULL));
  char *elements = malloc(count * size + 1);
  clune_status status = elements ? CLUNE_OK : NO_MEMORY(context);
  for (size_t k = 0; k < count && !status; k++)
    status = scalar_store(value(data, (int64_t)k), dtype, elements + k * size, &context->error);
  if (!status) status = clune_write(array, elements, count * size);
  free(elements);
  return array_deliver(status, array, result);
}

static clune_scalar ramp_value(const void *data, int64_t k) {
  const Ramp *ramp = data;
  if (k == 0) return clune_real(ramp->first);
  return clune_real(k == ramp->count - 1 ? ramp->last : ramp->first + (double)k * ramp->step);
}

static clune_scalar floored_ramp_value(const void *data, int64_t k) {
  return clune_real(floor(ramp_value(data, k).real));
}

/* A float32 ramp gets each number as the sum of two floats, to be accurate without doubles. */
static clune_status ramp_parameter(clune_context *context, double value, bool single, Node **node) {
  if (!single) return node_scalar(context, CLUNE_FLOAT64, &value, node);
  float parts[2] = {(float)value, (float)(value - (float)value)};
  return node_scalar(context, CLUNE_COMPLEX64, parts, node);
}

static clune_status make_ramp(clune_context *context, const Ramp *ramp, clune_dtype dtype,
                              clune_array **result) {
  static const Routine single_ramp = {"fused_ramp_float32", {embedded_array_ramp_cl}};
  static const Routine double_ramp = {"fused_ramp_float64", {embedded_array_ramp_cl}};
  clune_shape shape = {1, {ramp->count}};
  TRY(shape_check(&shape, &context->error));
  if (size_suits_host(context, ramp->count))
    return from_function(context, &shape, dtype, ramp_value, ramp, result);
  bool single = !dtype_needs_float64(dtype);
  Layout positions = layout_dense(&shape);
  const double numbers[] = {ramp->first, ramp->step, ramp->last};
  Node *operands[5] = {NULL}, *node = NULL;
  clune_status status = node_index(context, &positions, &operands[0]);
  if (!status) status = node_scalar(context, CLUNE_INT64, &ramp->count, &operands[1]);
  for (int k = 0; k < 3 && !status; k++)
    status = ramp_parameter(context, numbers[k], single, &operands[2 + k]);
  if (!status)
    status = node_call(single ? &single_ramp : &double_ramp, dtype_computed(dtype_real(dtype)),
                       operands, 5, &node);
  nodes_release(operands, 5);
  TRY(status);
  return array_of_dtype(node, dtype, result);
}

/* Evenly spaced integers, of which doubles would hold only the first 53 bits. */
typedef struct WholeRamp {
  Ramp rough;
  clune_scalar ends[2];
  bool exact[2]; /* whether each end is a value of the dtype */
} WholeRamp;

/* k * span / steps, rounded down, for k <= steps <= 2^48. */
static uint64_t share_of(uint64_t span, uint64_t k, uint64_t steps) {
  uint64_t rest = span % steps, guess = (uint64_t)((double)k * (double)rest / (double)steps);
  int64_t excess = (int64_t)(k * rest - guess * steps); /* small, so wrapping does no harm */
  return k * (span / steps) + guess + (excess >= (int64_t)steps) - (excess < 0);
}

static clune_scalar whole_ramp_value(const void *data, int64_t k) {
  const WholeRamp *ramp = data;
  int64_t steps = ramp->rough.count - 1;
  if ((k == 0 || k == steps) && ramp->exact[k > 0]) return ramp->ends[k > 0];
  if (!ramp->exact[0] || !ramp->exact[1]) return floored_ramp_value(&ramp->rough, k);
  uint64_t flip = ramp->ends[0].kind == CLUNE_KIND_SIGNED ? (uint64_t)1 << 63 : 0;
  bool falls = ((uint64_t)ramp->ends[1].integer ^ flip) < ((uint64_t)ramp->ends[0].integer ^ flip);
  clune_scalar value = ramp->ends[falls];
  uint64_t low = (uint64_t)value.integer, span = (uint64_t)ramp->ends[!falls].integer - low;
  value.integer =
      (int64_t)(low + share_of(span, (uint64_t)(falls ? steps - k : k), (uint64_t)steps));
  return value;
}

static clune_status make_whole_ramp(clune_context *context, WholeRamp ramp, clune_dtype dtype,
                                    clune_array **result) {
  clune_shape shape = {1, {ramp.rough.count}};
  TRY(shape_check(&shape, &context->error));
  for (int end = 0; end < 2; end++) {
    Element element;
    ramp.exact[end] = !scalar_side(ramp.ends[end], dtype) &&
                      clune_scalar_store(ramp.ends[end], dtype, &element, NULL) == CLUNE_OK;
    if (ramp.exact[end]) ramp.ends[end] = clune_scalar_load(dtype, &element);
  }
  return from_function(context, &shape, dtype, whole_ramp_value, &ramp, result);
}

clune_status clune_linspace_scalars(clune_context *context, clune_scalar first, clune_scalar last,
                                    int64_t count, clune_dtype dtype, clune_array **result) {
  TRY(context_check(context));
  TRY(context_resolve_dtype(context, &dtype));
  if (count < 0) return INVALID(context, "the count must be 0 or more, not %" PRId64, count);
  if (first.kind > CLUNE_KIND_FLOAT || last.kind > CLUNE_KIND_FLOAT)
    return INVALID(context, "both ends must be real");
  double from = scalar_real(first), to = scalar_real(last);
  if (!isfinite(from) || !isfinite(to)) return INVALID(context, "both ends must be finite");
  Ramp ramp = {count, from, count > 1 ? (to - from) / (double)(count - 1) : 0,
               count > 1 ? to : from};
  if (dtype_is_inexact(dtype)) return make_ramp(context, &ramp, dtype, result);
  return make_whole_ramp(context, (WholeRamp){ramp, {first, last}}, dtype, result);
}

clune_status clune_linspace(clune_context *context, double first, double last, int64_t count,
                            clune_dtype dtype, clune_array **result) {
  return clune_linspace_scalars(context, clune_real(first), clune_real(last), count, dtype, result);
}

static clune_status refuse_length(clune_context *context) {
  return INVALID(context, "the range is too long: the limit is 2^48 elements");
}

static clune_status float_range(clune_context *context, double first, double last, double step,
                                clune_dtype dtype, clune_array **result) {
  if (!isfinite(first) || !isfinite(step))
    return INVALID(context, "the first value and the step must be finite");
  double steps = floor((last - first) / step);
  if (steps >= (double)CLUNE_MAX_ELEMENTS) return refuse_length(context);
  Ramp ramp = {steps >= 0 ? (int64_t)steps + 1 : 0, first, step, 0};
  if (ramp.count && ramp.count < COUNTED_BY_ADDING) {
    int64_t most = ramp.count + 1;
    double value = first;
    for (ramp.count = 0; ramp.count < most && (step > 0 ? value <= last : value >= last);) {
      ramp.count++;
      value += step;
    }
  }
  ramp.last = first + (double)(ramp.count - 1) * step;
  return make_ramp(context, &ramp, dtype, result);
}

typedef struct Steps {
  int64_t first, step;
} Steps;

static clune_scalar step_value(const void *data, int64_t k) {
  const Steps *steps = data;
  return clune_integer((int64_t)((uint64_t)steps->first + (uint64_t)k * (uint64_t)steps->step));
}

static clune_status count_steps(clune_context *context, const Steps *steps, clune_scalar limit,
                                int64_t *count) {
  bool rising = steps->step > 0;
  *count = 0;
  if (limit.kind == CLUNE_KIND_FLOAT) limit.real = rising ? floor(limit.real) : ceil(limit.real);
  int side = scalar_side(limit, CLUNE_INT64);
  if (side == (rising ? -1 : 1)) return CLUNE_OK;
  int64_t last = limit.integer;
  if (side)
    last = rising ? INT64_MAX : INT64_MIN;
  else if (limit.kind == CLUNE_KIND_FLOAT)
    last = (int64_t)limit.real;
  if (rising ? last < steps->first : last > steps->first) return CLUNE_OK;
  uint64_t from = (uint64_t)steps->first, to = (uint64_t)last, step = (uint64_t)steps->step;
  uint64_t whole_steps = rising ? (to - from) / step : (from - to) / (0 - step);
  if (whole_steps >= (uint64_t)CLUNE_MAX_ELEMENTS) return refuse_length(context);
  *count = (int64_t)whole_steps + 1;
  return CLUNE_OK;
}

static clune_status lazy_steps(clune_context *context, const clune_shape *shape, const Steps *steps,
                               clune_dtype dtype, clune_array **result) {
  Layout positions = layout_dense(shape);
  Node *node = NULL;
  TRY(node_index(context, &positions, &node));
  TRY(apply_number(&node, CLUNE_MULTIPLY, steps->step));
  TRY(apply_number(&node, CLUNE_ADD, steps->first));
  return array_of_dtype(node, dtype, result);
}

static clune_status integer_range(clune_context *context, const Steps *steps, clune_scalar limit,
                                  clune_dtype dtype, clune_array **result) {
  clune_shape shape = {1, {0}};
  TRY(count_steps(context, steps, limit, &shape.dims[0]));
  int64_t last = step_value(steps, shape.dims[0] - 1).integer;
  Bounds bounds = {dtype_is_integer(dtype) && shape.dims[0], steps->step > 0 ? steps->first : last,
                   steps->step > 0 ? last : steps->first, true};
  if (shape.dims[0] && !dtype_is_inexact(dtype) &&
      (scalar_side(clune_integer(bounds.low), dtype) ||
       scalar_side(clune_integer(bounds.high), dtype)))
    return INVALID(context, "%" PRId64 " to %" PRId64 " does not fit in %s", steps->first, last,
                   dtype_name(dtype));
  if (size_suits_host(context, shape.dims[0]))
    TRY(from_function(context, &shape, dtype, step_value, steps, result));
  else
    TRY(lazy_steps(context, &shape, steps, dtype, result));
  (*result)->storage->bounds = bounds;
  return CLUNE_OK;
}

clune_status clune_range(clune_context *context, clune_scalar first, clune_scalar last,
                         clune_scalar step, clune_dtype dtype, clune_array **result) {
  TRY(context_check(context));
  if (first.kind > CLUNE_KIND_FLOAT || last.kind > CLUNE_KIND_FLOAT || step.kind > CLUNE_KIND_FLOAT)
    return INVALID(context, "a range needs real numbers");
  if (isnan(scalar_real(last))) return INVALID(context, "the last value is NaN");
  if (scalar_real(step) == 0) return INVALID(context, "the step is zero");
  bool integers = first.kind != CLUNE_KIND_FLOAT && step.kind != CLUNE_KIND_FLOAT;
  if (integers && dtype == CLUNE_AUTO) dtype = CLUNE_INT64;
  TRY(context_resolve_dtype(context, &dtype));
  if (!integers && dtype_is_inexact(dtype))
    return float_range(context, scalar_real(first), scalar_real(last), scalar_real(step), dtype,
                       result);
  Steps steps = {0};
  TRY(scalar_store(first, CLUNE_INT64, &steps.first, &context->error));
  TRY(scalar_store(step, CLUNE_INT64, &steps.step, &context->error));
  return integer_range(context, &steps, last, dtype, result);
}

static clune_scalar eye_value(const void *side, int64_t k) {
  return clune_bool(k % (*(const int64_t *)side + 1) == 0);
}

clune_status clune_eye(clune_context *context, int64_t side, clune_dtype dtype,
                       clune_array **result) {
  TRY(context_check(context));
  TRY(context_resolve_dtype(context, &dtype));
  Layout row_minus_column = {.shape = {2, {side, side}}, .strides = {1, -1}};
  TRY(shape_check(&row_minus_column.shape, &context->error));
  if (size_suits_host(context, side * side))
    return from_function(context, &row_minus_column.shape, dtype, eye_value, &side, result);
  Node *node = NULL;
  TRY(node_index(context, &row_minus_column, &node));
  TRY(apply_number(&node, CLUNE_EQ, 0));
  return array_of_dtype(node, dtype, result);
}
