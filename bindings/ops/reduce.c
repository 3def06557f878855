/* Reductions, and comparisons of whole arrays. */
#include "binding.h"
#include "module/library.h"
#include "ops/axes.h"

static const char *const plain_keys[] = {"axis", "keepdims", "dtype", NULL};
static const char *const spread_keys[] = {"axis", "keepdims", "dtype", "ddof", NULL};

/* A reduction of `a`, or with `b` their dot product. */
static int push_reduced(Call *call, clune_array *a, clune_array *b, int options) {
  clune_reduction reduction = (clune_reduction)call->variant;
  clune_reduce_desc desc = {.origin = 1};
  clune_axes axes;
  if (options) {
    desc.dtype = option_dtype(call, options);
    desc.ddof = option_number(call, options, "ddof", 0);
  }
  if (options && read_reduced_axes(call, options, clune_array_shape(a)->ndim, &axes, &desc)) {
    clune_array **result = push_array(call);
    ENGINE(call, b ? clune_dot(a, b, &desc, result) : clune_reduce(a, reduction, &desc, result));
    return 1;
  }
  clune_scalar value;
  ENGINE(call, b ? clune_dot_scalar(a, b, &desc, &value)
                 : clune_reduce_scalar(a, reduction, &desc, &value));
  push_scalar(call, value);
  return 1;
}

static int reduce(Call *call) {
  bool spreads = call->variant == CLUNE_VAR || call->variant == CLUNE_STD;
  clune_array *array = check_array(call, 1, "the input");
  return push_reduced(call, array, NULL,
                      check_options(call, 2, spreads ? spread_keys : plain_keys));
}

static int norm(Call *call) {
  static const char *const keys[] = {"axis", "keepdims", "dtype", "ord", NULL};
  clune_array *array = check_array(call, 1, "the input");
  int options = check_options(call, 2, keys);
  if (push_option(call, options, "ord")) return run_composite_method(call, "Extended");
  return push_reduced(call, array, NULL, options);
}

static int dot(Call *call) {
  clune_array *a = check_array(call, 1, "the first input");
  clune_array *b = check_array(call, 2, "the second input");
  return push_reduced(call, a, b, check_options(call, 3, plain_keys));
}

static int equal(Call *call) {
  clune_array *a = check_array(call, 1, "the first input");
  clune_array *b = check_array(call, 2, "the second input");
  bool same = false;
  ENGINE(call, clune_equal(a, b, &same));
  lua_pushboolean(call->L, same);
  return 1;
}

static int allclose(Call *call) {
  static const char *const keys[] = {"rtol", "atol", NULL};
  clune_operand a = check_operand(call, 1, "the first input");
  clune_operand b = check_operand(call, 2, "the second input");
  int options = check_options(call, 3, keys);
  double rtol = option_number(call, options, "rtol", CLUNE_DEFAULT_RTOL);
  double atol = option_number(call, options, "atol", CLUNE_DEFAULT_ATOL);
  clune_context *context = call_context(call);
  bool close = false;
  ENGINE(call, clune_allclose(context, a, b, rtol, atol, &close));
  lua_pushboolean(call->L, close);
  return 1;
}

TOPIC(reduce) = {
    {"sum", reduce, 2, METHOD, CLUNE_SUM},
    {"prod", reduce, 2, METHOD, CLUNE_PROD},
    {"mean", reduce, 2, METHOD, CLUNE_MEAN},
    {"var", reduce, 2, METHOD, CLUNE_VAR},
    {"std", reduce, 2, METHOD, CLUNE_STD},
    {"norm", norm, 2, METHOD, CLUNE_NORM},
    {"min", reduce, 2, METHOD, CLUNE_MIN},
    {"max", reduce, 2, METHOD, CLUNE_MAX},
    {"argmin", reduce, 2, METHOD, CLUNE_ARGMIN},
    {"argmax", reduce, 2, METHOD, CLUNE_ARGMAX},
    {"any", reduce, 2, METHOD, CLUNE_ANY},
    {"all", reduce, 2, METHOD, CLUNE_ALL},
    {"count_nonzero", reduce, 2, METHOD, CLUNE_COUNT_NONZERO},
    {"dot", dot, 3, METHOD},
    {"equal", equal, 2, METHOD},
    {"allclose", allclose, 3, METHOD},
    {NULL},
};
