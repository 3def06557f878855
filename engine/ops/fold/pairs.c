/* Reductions of two arrays: each is a pending expression, reduced in the same pass. */
#include "clune/elementwise.h"
#include "clune/reduce.h"
#include "ops/common/arguments.h"
#include "ops/common/held.h"
#include "ops/fold/fold.h"

static clune_status check_pair(clune_array *a, clune_array *b) {
  TRY(array_check(a));
  return array_check_in(a->context, b);
}

/* Integers are widened before they are multiplied, so that the products are as exact as the sum.
 * They are the last of `held`. */
static clune_status multiply(Held *held, clune_array *a, clune_array *b,
                             const clune_reduce_desc *desc, clune_dtype *wanted) {
  TRY(check_pair(a, b));
  clune_context *context = held->context = a->context;
  if (!shape_equal(&a->layout.shape, &b->layout.shape))
    return INVALID(context, "the shapes must be equal, got %s and %s; for matrices use matmul",
                   shape_text(&a->layout.shape).text, shape_text(&b->layout.shape).text);
  clune_dtype dtype = desc ? desc->dtype : CLUNE_AUTO;
  if (dtype == CLUNE_AUTO) {
    TRY(dtype_promote(a->dtype, b->dtype, &dtype, &context->error));
    dtype = builtin_widened(dtype);
  }
  TRY(context_resolve_dtype(context, &dtype));
  TRY(held_cast(held, &a, dtype));
  if (dtype_is_complex(dtype)) TRY(held_unary(held, &a, CLUNE_CONJ));
  TRY(held_cast(held, &b, dtype));
  TRY(held_widen(held, &a));
  *wanted = dtype;
  return held_binary(held, &a, CLUNE_MULTIPLY, clune_array_operand(b));
}

/* The products of 16-bit floats are exact, and only their sum is rounded. */
static clune_status round_sum(Held *held, const clune_reduce_desc *desc, clune_dtype dtype,
                              clune_array **result) {
  clune_reduce_desc wide = desc ? *desc : (clune_reduce_desc){0};
  wide.dtype = CLUNE_AUTO;
  clune_array *products = held_last(held);
  TRY(clune_reduce(products, CLUNE_SUM, &wide, held_next(held)));
  return clune_astype(held_last(held), dtype, result);
}

clune_status clune_dot(clune_array *a, clune_array *b, const clune_reduce_desc *desc,
                       clune_array **result) {
  Held held = {0};
  clune_dtype dtype = CLUNE_AUTO;
  clune_status status = multiply(&held, a, b, desc, &dtype);
  if (status == CLUNE_OK) status = result_check(held.context, result);
  if (status == CLUNE_OK)
    status = dtype_is_narrow(dtype) ? round_sum(&held, desc, dtype, result)
                                    : clune_reduce(held_last(&held), CLUNE_SUM, desc, result);
  return held_release(&held, status);
}

clune_status clune_dot_scalar(clune_array *a, clune_array *b, const clune_reduce_desc *desc,
                              clune_scalar *result) {
  Held held = {0};
  clune_dtype dtype = CLUNE_AUTO;
  clune_array *rounded = NULL;
  clune_status status = multiply(&held, a, b, desc, &dtype);
  if (status == CLUNE_OK && dtype_is_narrow(dtype))
    status = round_sum(&held, desc, dtype, &rounded);
  if (status == CLUNE_OK)
    status = rounded ? clune_reduce_scalar(rounded, CLUNE_SUM,
                                           &(clune_reduce_desc){.axes = &(clune_axes){0}}, result)
                     : clune_reduce_scalar(held_last(&held), CLUNE_SUM, desc, result);
  clune_array_release(rounded);
  return held_release(&held, status);
}

/* Of the last of `held`, if `status` says that it was made. */
static clune_status holds_everywhere(Held *held, clune_status status, bool *result) {
  clune_scalar answer = {0};
  if (status == CLUNE_OK) status = clune_reduce_scalar(held_last(held), CLUNE_ALL, NULL, &answer);
  TRY(held_release(held, status));
  *result = answer.integer != 0;
  return CLUNE_OK;
}

clune_status clune_equal(clune_array *a, clune_array *b, bool *result) {
  TRY(check_pair(a, b));
  TRY(result_check(a->context, result));
  if (!shape_equal(&a->layout.shape, &b->layout.shape)) {
    *result = false;
    return CLUNE_OK;
  }
  Held held = {a->context};
  return holds_everywhere(&held, held_binary(&held, &a, CLUNE_EQ, clune_array_operand(b)), result);
}

static clune_status as_array(Held *held, clune_operand operand, clune_dtype dtype,
                             clune_array **array) {
  *array = operand.array;
  if (*array) return held_cast(held, array, dtype);
  TRY(clune_full(held->context, &(clune_shape){0}, operand.scalar, dtype, held_next(held)));
  *array = held_last(held);
  return CLUNE_OK;
}

/* Integers are subtracted before they become floats, which could not tell large ones apart. */
static clune_status distance(Held *held, clune_array **a, clune_array *b, clune_dtype real) {
  if (dtype_is_inexact(b->dtype)) {
    TRY(held_binary(held, a, CLUNE_SUBTRACT, clune_array_operand(b)));
    return held_unary(held, a, CLUNE_ABS);
  }
  clune_array *low = *a;
  TRY(held_binary(held, &low, CLUNE_MINIMUM, clune_array_operand(b)));
  TRY(held_binary(held, a, CLUNE_MAXIMUM, clune_array_operand(b)));
  TRY(held_binary(held, a, CLUNE_SUBTRACT, clune_array_operand(low)));
  TRY(held_cast(held, a, CLUNE_UINT64));
  return held_cast(held, a, real);
}

/* A number beside an integer array need not fit in that array's dtype. */
static clune_status comparison_dtype(clune_context *context, const clune_operand *pair,
                                     clune_dtype *dtype) {
  TRY(clune_result_type(context, pair, 2, dtype));
  if (!dtype_is_inexact(*dtype) && *dtype != CLUNE_UINT64) *dtype = CLUNE_INT64;
  return CLUNE_OK;
}

static clune_status compare(Held *held, const clune_operand *pair, double rtol, double atol) {
  clune_dtype dtype = CLUNE_AUTO;
  TRY(comparison_dtype(held->context, pair, &dtype));
  clune_dtype inexact = dtype_is_inexact(dtype) ? dtype : held->context->settings.default_float;
  clune_array *a = NULL, *b = NULL;
  TRY(as_array(held, pair[0], dtype, &a));
  TRY(as_array(held, pair[1], dtype, &b));
  TRY(held_widen(held, &b));
  clune_array *allowed = b, *near = a, *finite = b;
  TRY(held_cast(held, &allowed, dtype_computed(inexact)));
  TRY(held_unary(held, &allowed, CLUNE_ABS));
  TRY(held_binary(held, &allowed, CLUNE_MULTIPLY, clune_scalar_operand(clune_real(rtol))));
  TRY(held_binary(held, &allowed, CLUNE_ADD, clune_scalar_operand(clune_real(atol))));
  TRY(distance(held, &near, b, inexact));
  TRY(held_binary(held, &near, CLUNE_LE, clune_array_operand(allowed)));
  if (dtype_is_inexact(dtype)) {
    TRY(held_unary(held, &finite, CLUNE_ISFINITE));
    TRY(held_binary(held, &near, CLUNE_AND, clune_array_operand(finite)));
  }
  TRY(held_binary(held, &a, CLUNE_EQ, clune_array_operand(b)));
  return held_binary(held, &near, CLUNE_OR, clune_array_operand(a));
}

clune_status clune_allclose(clune_context *context, clune_operand a, clune_operand b, double rtol,
                            double atol, bool *result) {
  TRY(context_check(context));
  TRY(result_check(context, result));
  if (!(rtol >= 0 && atol >= 0))
    return INVALID(context, "rtol and atol must not be negative or NaN");
  Held held = {context};
  return holds_everywhere(&held, compare(&held, (clune_operand[]){a, b}, rtol, atol), result);
}
