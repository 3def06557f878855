/* cl.rng and its generators. */
#include "ops/capture.h"

#include "module/library.h"

#include <stdlib.h>

static const ObjectType generator_type;

typedef struct Generator {
  clune_rng rng;
  uint64_t captures; /* that had begun when it was made */
} Generator;

/* The arguments that every way of drawing takes. */
typedef struct Request {
  clune_rng *rng;
  clune_context *context;
  clune_shape shape;
  int options;
  clune_dtype dtype;
} Request;

static Request check_request(Call *call, const char *first_key, const char *second_key) {
  const char *const keys[] = {first_key, second_key, "dtype", NULL};
  Generator *generator = check_object(call, 1, &generator_type);
  Request request = {&generator->rng, call_context(call)};
  /* One that a compiled function makes itself starts afresh in each call. */
  if (call->state->capturing == request.context && generator->captures < call->state->captures)
    capture_generator(call, 1, request.rng);
  request.shape = check_shape(call, 2, "the shape");
  request.options = check_options(call, 3, keys);
  request.dtype = option_dtype(call, request.options);
  return request;
}

static int uniform(Call *call) {
  Request asked = check_request(call, "low", "high");
  double low = option_number(call, asked.options, "low", 0);
  double high = option_number(call, asked.options, "high", 1);
  clune_array **result = push_array(call);
  ENGINE(call, clune_random_uniform(asked.context, asked.rng, &asked.shape, low, high, asked.dtype,
                                    result));
  return 1;
}

static int normal(Call *call) {
  Request asked = check_request(call, "mean", "std");
  double mean = option_number(call, asked.options, "mean", 0);
  double std = option_number(call, asked.options, "std", 1);
  clune_array **result = push_array(call);
  ENGINE(call, clune_random_normal(asked.context, asked.rng, &asked.shape, mean, std, asked.dtype,
                                   result));
  return 1;
}

static int integers(Call *call) {
  Request asked = check_request(call, "low", "high");
  int64_t low = option_integer(call, asked.options, "low", 1);
  if (!push_option(call, asked.options, "high"))
    raise_error(call, "option 'high' is needed, as in {low = 1, high = 6}");
  int64_t high = check_integer(call, -1, "option 'high'");
  clune_array **result = push_array(call);
  ENGINE(call, clune_random_integers(asked.context, asked.rng, &asked.shape, low, high, asked.dtype,
                                     result));
  return 1;
}

static int poisson(Call *call) {
  Request asked = check_request(call, "mean", "lam");
  clune_operand mean = clune_scalar_operand(clune_integer(1));
  if (push_option(call, asked.options, "mean") || push_option(call, asked.options, "lam"))
    mean = check_operand(call, -1, "the mean");
  clune_array **counts = push_array(call);
  ENGINE(call, clune_random_poisson(asked.context, asked.rng, &asked.shape, mean, counts));
  if (asked.dtype == CLUNE_AUTO) return 1;
  clune_array **converted = push_array(call);
  ENGINE(call, clune_astype(*counts, asked.dtype, converted));
  return 1;
}

static int in_lua(Call *call) {
  return run_composite_method(call, "Generator");
}

/* The call that would make the generator again, so that an unseeded run can be repeated. */
static int describe(Call *call) {
  const clune_rng *rng = check_object(call, 1, &generator_type);
  lua_pushfstring(call->L, "rng(%I, {stream = %I})", (lua_Integer)rng->seed,
                  (lua_Integer)rng->stream);
  return 1;
}

static const FunctionRow generator_methods[] = {{"uniform", uniform, 3},
                                                {"normal", normal, 3},
                                                {"integers", integers, 3},
                                                {"poisson", poisson, 3},
                                                {"exponential", in_lua, ANY_COUNT},
                                                {"permutation", in_lua, ANY_COUNT},
                                                {"choice", in_lua, ANY_COUNT},
                                                {"__tostring", describe, 1},
                                                {NULL}};

static const ObjectType generator_type = {"generator", free, generator_methods};

static int new_generator(Call *call) {
  static const char *const keys[] = {"stream", NULL};
  bool options_first = call->count == 1 && type_at(call, 1) == LUA_TTABLE;
  int options = check_options(call, options_first ? 1 : 2, keys);
  clune_rng start = {.stream = (uint64_t)option_integer(call, options, "stream", 0)};
  clune_message why;
  if (given(call, 1) && !options_first)
    start.seed = (uint64_t)check_integer(call, 1, "the seed");
  else if (clune_random_seed(&start.seed, &why) != CLUNE_OK)
    raise_error(call, "%s", why.text);

  void **handle = push_object(call, &generator_type);
  Generator *generator = malloc(sizeof *generator);
  if (!generator) raise_error(call, "out of host memory");
  *generator = (Generator){start, call->state->captures};
  *handle = generator;
  return 1;
}

TOPIC(random) = {{"rng", new_generator, 2, FUNCTION}, {NULL}};
