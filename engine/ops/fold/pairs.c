/* Reductions of two arrays: each is a pending expression, reduced in the same pass. */
#include "clune/elementwise.h"
#include "clune/reduce.h"
#include "ops/common/arguments.h"
#include "ops/fold/fold.h"

enum { MOST_TERMS = 20 };

/* The arrays of an expression. After a failure, further steps do nothing. */
typedef struct Terms {
  clune_context *context;
  clune_status status;
  clune_array *arrays[MOST_TERMS];
  int count;
} Terms;

static clune_operand apply(Terms *terms, clune_op op, clune_operand a, clune_operand b) {
  if (terms->status != CLUNE_OK) return a;
  clune_array **place = &terms->arrays[terms->count++];
  terms->status = clune_apply(terms->context, op, (clune_operand[]){a, b}, place);
  return clune_array_operand(*place);
}

static clune_operand convert(Terms *terms, clune_operand a, clune_dtype dtype) {
  if (terms->status != CLUNE_OK || (a.array && a.array->dtype == dtype)) return a;
  clune_array **place = &terms->arrays[terms->count++];
  terms->status = a.array ? clune_astype(a.array, dtype, place)
                          : clune_full(terms->context, &(clune_shape){0}, a.scalar, dtype, place);
  return clune_array_operand(*place);
}

static clune_status release_terms(Terms *terms) {
  while (terms->count) clune_array_release(terms->arrays[--terms->count]);
  return terms->status;
}

static clune_status check_pair(clune_array *a, clune_array *b) {
  TRY(array_check(a));
  return array_check_in(a->context, b);
}

/* Integers are widened before they are multiplied, so that the products are as exact as the sum. */
static clune_status start_dot(clune_array *a, clune_array *b, const clune_reduce_desc *desc,
                              Terms *terms, clune_array **products) {
  TRY(check_pair(a, b));
  clune_context *context = a->context;
  if (!shape_equal(&a->layout.shape, &b->layout.shape))
    return INVALID(context, "the shapes must be equal, got %s and %s; for matrices use matmul",
                   shape_text(&a->layout.shape).text, shape_text(&b->layout.shape).text);
  clune_dtype dtype = desc ? desc->dtype : CLUNE_AUTO;
  if (dtype == CLUNE_AUTO) {
    TRY(dtype_promote(a->dtype, b->dtype, &dtype, &context->error));
    dtype = builtin_widened(dtype);
  }
  TRY(context_resolve_dtype(context, &dtype));
  terms->context = context;
  clune_operand left = convert(terms, clune_array_operand(a), dtype);
  if (dtype_is_complex(dtype)) left = apply(terms, CLUNE_CONJ, left, left);
  clune_operand right = convert(terms, clune_array_operand(b), dtype);
  *products = apply(terms, CLUNE_MULTIPLY, left, right).array;
  return terms->status;
}

clune_status clune_dot(clune_array *a, clune_array *b, const clune_reduce_desc *desc,
                       clune_array **result) {
  Terms terms = {0};
  clune_array *products = NULL;
  terms.status = start_dot(a, b, desc, &terms, &products);
  if (terms.status == CLUNE_OK) terms.status = clune_reduce(products, CLUNE_SUM, desc, result);
  return release_terms(&terms);
}

clune_status clune_dot_scalar(clune_array *a, clune_array *b, const clune_reduce_desc *desc,
                              clune_scalar *result) {
  Terms terms = {0};
  clune_array *products = NULL;
  terms.status = start_dot(a, b, desc, &terms, &products);
  if (terms.status == CLUNE_OK)
    terms.status = clune_reduce_scalar(products, CLUNE_SUM, desc, result);
  return release_terms(&terms);
}

static clune_status holds_everywhere(Terms *terms, clune_operand condition, bool *result) {
  clune_scalar answer = {0};
  if (terms->status == CLUNE_OK)
    terms->status = clune_reduce_scalar(condition.array, CLUNE_ALL, NULL, &answer);
  TRY(release_terms(terms));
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
  Terms terms = {a->context};
  return holds_everywhere(
      &terms, apply(&terms, CLUNE_EQ, clune_array_operand(a), clune_array_operand(b)), result);
}

/* Integers are subtracted before they become floats, which could not tell large ones apart. */
static clune_operand distance(Terms *terms, clune_operand a, clune_operand b, clune_dtype dtype,
                              clune_dtype real) {
  if (dtype_is_inexact(dtype)) {
    clune_operand difference = apply(terms, CLUNE_SUBTRACT, a, b);
    return apply(terms, CLUNE_ABS, difference, difference);
  }
  clune_operand high = apply(terms, CLUNE_MAXIMUM, a, b), low = apply(terms, CLUNE_MINIMUM, a, b);
  return convert(terms, convert(terms, apply(terms, CLUNE_SUBTRACT, high, low), CLUNE_UINT64),
                 real);
}

/* A number beside an integer array need not fit in that array's dtype. */
static clune_status comparison_dtype(clune_context *context, const clune_operand *pair,
                                     clune_dtype *dtype) {
  TRY(clune_result_type(context, pair, 2, dtype));
  if (!dtype_is_inexact(*dtype) && *dtype != CLUNE_UINT64) *dtype = CLUNE_INT64;
  return CLUNE_OK;
}

clune_status clune_allclose(clune_context *context, clune_operand a, clune_operand b, double rtol,
                            double atol, bool *result) {
  TRY(context_check(context));
  TRY(result_check(context, result));
  if (!(rtol >= 0 && atol >= 0))
    return INVALID(context, "rtol and atol must not be negative or NaN");
  clune_dtype dtype = CLUNE_AUTO;
  TRY(comparison_dtype(context, (clune_operand[]){a, b}, &dtype));
  clune_dtype inexact = dtype_is_inexact(dtype) ? dtype : context->settings.default_float;
  Terms terms = {context};
  a = convert(&terms, a, dtype);
  b = convert(&terms, b, dtype);
  clune_operand scale = convert(&terms, b, inexact);
  scale = apply(&terms, CLUNE_ABS, scale, scale);
  clune_operand allowed =
      apply(&terms, CLUNE_MULTIPLY, scale, clune_scalar_operand(clune_real(rtol)));
  allowed = apply(&terms, CLUNE_ADD, allowed, clune_scalar_operand(clune_real(atol)));
  clune_operand near = apply(&terms, CLUNE_LE, distance(&terms, a, b, dtype, inexact), allowed);
  if (dtype_is_inexact(dtype))
    near = apply(&terms, CLUNE_AND, near, apply(&terms, CLUNE_ISFINITE, b, b));
  return holds_everywhere(&terms, apply(&terms, CLUNE_OR, near, apply(&terms, CLUNE_EQ, a, b)),
                          result);
}
