#include "clune/random.h"

#include "array/capture.h"
#include "array/node.h"
#include "ops/common/arguments.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <philox.h>
#include <string.h>
#include <sys/random.h>

extern const char embedded_random123_philox_cl[], embedded_random_draw_cl[],
    embedded_random_draw_float64_cl[], embedded_random_poisson_cl[];

/* Arrays up to this size are drawn at once: fusing them would take a compile an expression. */
enum { SMALL_DRAW = 1024 };

typedef struct Distribution {
  Routine routine;
  clune_dtype dtype; /* of the routine's result and of its two parameters */
  int per_block;     /* elements */
} Distribution;

#define ROUTINE(name, ...) \
  { "philox_" name, {embedded_random123_philox_cl, embedded_random_draw_cl, __VA_ARGS__}, true }
#define ROUTINE_64(name) ROUTINE(name, embedded_random_draw_float64_cl)

static const Distribution uniform_32 = {ROUTINE("uniform_float", NULL), CLUNE_FLOAT32, 4};
static const Distribution uniform_64 = {ROUTINE_64("uniform_double"), CLUNE_FLOAT64, 2};
static const Distribution normal_32 = {ROUTINE("normal_float", NULL), CLUNE_FLOAT32, 4};
static const Distribution normal_64 = {ROUTINE_64("normal_double"), CLUNE_FLOAT64, 2};
static const Distribution narrow = {ROUTINE("narrow_integer", NULL), CLUNE_UINT64, 2};
static const Distribution wide = {ROUTINE("wide_integer", NULL), CLUNE_UINT64, 1};
static const Distribution poisson = {
    {"philox_poisson", {embedded_random123_philox_cl, embedded_random_poisson_cl}}, CLUNE_INT64, 1};

typedef struct Draw {
  clune_context *context;
  clune_rng *rng;
  const clune_shape *shape;
  clune_dtype dtype;
  clune_array **result;
  const Distribution *distribution;
  Element parameters[2];
  const clune_operand *varying; /* a float32 in place of the first parameter */
  Bounds bounds;
  const float *most; /* of a draw that is rounded to 16 bits */
} Draw;

clune_status clune_random_seed(uint64_t *seed, clune_message *why) {
  if (!seed) {
    message_write(why, "the place for the seed is NULL");
    return CLUNE_INVALID;
  }
  if (getentropy(seed, sizeof *seed) == 0) return CLUNE_OK;
  message_write(why, "the system gave no random seed (error %d); give a seed", errno);
  return CLUNE_UNSUPPORTED;
}

static clune_status check_draw(Draw *draw) {
  TRY(context_check(draw->context));
  if (!draw->rng) return INVALID(draw->context, "the generator is NULL");
  TRY(result_check(draw->context, draw->result));
  TRY(shape_check(draw->shape, &draw->context->error));
  return context_resolve_dtype(draw->context, &draw->dtype);
}

/* The routine's operands, its result, a limit on that, the lesser, and the dtype asked for. */
enum { OPERANDS = 6, NODES = OPERANDS + 4 };

/* The seed, the stream and the position, read from the device if a replay moves them on. */
static clune_status make_state(const Draw *draw, Node **nodes) {
  uint64_t moved = 0,
           words[GENERATOR_WORDS] = {draw->rng->seed, draw->rng->stream, draw->rng->position};
  const clune_array *state = capture_find_generator(draw->context, draw->rng, &moved);
  for (int k = 0; k < GENERATOR_WORDS; k++)
    TRY(state ? node_leaf(state->storage->buffer, &(Layout){.offset = k}, &nodes[k])
              : node_scalar(draw->context, CLUNE_UINT64, &words[k], &nodes[k]));
  if (!state) return CLUNE_OK;
  Node *terms[] = {nodes[GENERATOR_WORDS - 1], NULL};
  nodes[GENERATOR_WORDS - 1] = NULL;
  clune_status status = node_scalar(draw->context, CLUNE_UINT64, &moved, &terms[1]);
  if (!status) status = node_op(CLUNE_ADD, terms, &nodes[GENERATOR_WORDS - 1]);
  nodes_release(terms, 2);
  return status;
}

static clune_status make_nodes(const Draw *draw, Node **nodes) {
  const Distribution *distribution = draw->distribution;
  Layout positions = layout_dense(draw->shape);
  TRY(node_index(draw->context, &positions, &nodes[0]));
  TRY(make_state(draw, nodes + 1));
  if (draw->varying) TRY(node_of_operand(draw->context, draw->varying, CLUNE_FLOAT32, &nodes[4]));
  for (int k = draw->varying ? 1 : 0; k < 2; k++)
    TRY(node_scalar(draw->context, distribution->dtype, &draw->parameters[k], &nodes[4 + k]));
  TRY(node_call(&distribution->routine, distribution->dtype, nodes, OPERANDS, &nodes[OPERANDS]));
  if (draw->most) {
    TRY(node_scalar(draw->context, CLUNE_FLOAT32, draw->most, &nodes[OPERANDS + 1]));
    TRY(node_op(CLUNE_MINIMUM, nodes + OPERANDS, &nodes[OPERANDS + 2]));
  }
  return node_cast(nodes[draw->most ? OPERANDS + 2 : OPERANDS], draw->dtype, &nodes[NODES - 1]);
}

static clune_status finish_draw(const Draw *draw) {
  Node *nodes[NODES] = {0};
  clune_array *array = NULL;
  int64_t size = shape_size(draw->shape);
  clune_status status = make_nodes(draw, nodes);
  nodes_release(nodes, NODES - 1);
  if (status == CLUNE_OK) status = array_from_node(nodes[NODES - 1], &array);
  if (status == CLUNE_OK && draw->context->settings.small_arrays && size <= SMALL_DRAW)
    status = storage_settle(array->storage);
  if (status == CLUNE_OK) {
    array->storage->bounds = draw->bounds;
    draw->rng->position += (uint64_t)divide_up(size, draw->distribution->per_block);
  }
  return array_deliver(status, array, draw->result);
}

/* Rounds both numbers to the float dtype. */
static clune_status set_float_parameters(Draw *draw, double *parameters, const char *names) {
  TRY(check_draw(draw));
  if (dtype_kind(draw->dtype) != CLUNE_KIND_FLOAT)
    return INVALID(draw->context, "the dtype must be a float one, such as float32, got %s",
                   dtype_name(draw->dtype));
  for (int k = 0; k < 2; k++) {
    clune_scalar_store(clune_real(parameters[k]), draw->dtype, &draw->parameters[k], NULL);
    clune_scalar rounded = clune_scalar_load(draw->dtype, &draw->parameters[k]);
    if (!isfinite(rounded.real))
      return INVALID(draw->context, "%s must be finite in %s", names, dtype_name(draw->dtype));
    clune_scalar_store(rounded, dtype_computed(draw->dtype), &draw->parameters[k], NULL);
    parameters[k] = rounded.real;
  }
  return CLUNE_OK;
}

/* The float of 16 bits that comes before one. */
static float narrow_before(clune_dtype dtype, double value) {
  uint16_t bits = 0;
  clune_scalar_store(clune_real(value == 0 ? -0.0 : value), dtype, &bits, NULL);
  bits = (uint16_t)(value > 0 ? bits - 1 : bits + 1);
  return (float)clune_scalar_load(dtype, &bits).real;
}

clune_status clune_random_uniform(clune_context *context, clune_rng *rng, const clune_shape *shape,
                                  double low, double high, clune_dtype dtype,
                                  clune_array **result) {
  Draw draw = {context, rng, shape, dtype, result};
  double limits[] = {low, high};
  TRY(set_float_parameters(&draw, limits, "low and high"));
  bool single = draw.dtype != CLUNE_FLOAT64;
  if (limits[0] > limits[1]) return INVALID(context, "low must not be greater than high");
  if (limits[1] - limits[0] > (single ? FLT_MAX : DBL_MAX))
    return INVALID(context, "high - low must be finite in %s", dtype_name(draw.dtype));
  float most = 0;
  if (dtype_is_narrow(draw.dtype) && limits[0] < limits[1]) {
    most = narrow_before(draw.dtype, limits[1]);
    draw.most = &most;
  }
  draw.distribution = single ? &uniform_32 : &uniform_64;
  return finish_draw(&draw);
}

clune_status clune_random_normal(clune_context *context, clune_rng *rng, const clune_shape *shape,
                                 double mean, double std, clune_dtype dtype, clune_array **result) {
  Draw draw = {context, rng, shape, dtype, result};
  TRY(set_float_parameters(&draw, (double[]){mean, std}, "mean and std"));
  if (std < 0) return INVALID(context, "std must not be negative");
  draw.distribution = draw.dtype != CLUNE_FLOAT64 ? &normal_32 : &normal_64;
  return finish_draw(&draw);
}

/* As philox_narrow_integer. Seeds and indices then take no build. */
static clune_status draw_integers_on_host(const Draw *draw, uint64_t low, uint64_t span) {
  clune_rng *rng = draw->rng;
  int64_t size = shape_size(draw->shape);
  void *values = NULL;
  TRY(array_new_on_host(draw->context, draw->shape, draw->dtype, draw->result, &values));
  philox4x32_key_t key = {{(uint32_t)rng->seed, (uint32_t)(rng->seed >> 32)}};
  for (int64_t i = 0; i < size; i++) {
    uint64_t block = rng->position + (uint64_t)i / 2, count = span + 1;
    philox4x32_ctr_t counter = {{(uint32_t)block, (uint32_t)(block >> 32), (uint32_t)rng->stream,
                                 (uint32_t)(rng->stream >> 32)}};
    philox4x32_ctr_t words = philox4x32_R(10, counter, key);
    uint64_t value =
        low + ((words.v[i % 2 * 2 + 1] * count + (words.v[i % 2 * 2] * count >> 32)) >> 32);
    clune_scalar_store(draw->dtype == CLUNE_UINT64 ? clune_scalar_load(CLUNE_UINT64, &value)
                                                   : clune_integer((int64_t)value),
                       draw->dtype, (char *)values + (size_t)i * dtype_size(draw->dtype), NULL);
  }
  (*draw->result)->storage->bounds = draw->bounds;
  rng->position += (uint64_t)divide_up(size, narrow.per_block);
  return CLUNE_OK;
}

static clune_status check_limit(const Draw *draw, int64_t limit, const char *name) {
  if (draw->dtype == CLUNE_UINT64 || !scalar_side(clune_integer(limit), draw->dtype))
    return CLUNE_OK;
  return INVALID(draw->context, "%s is %" PRId64 ", which does not fit in %s", name, limit,
                 dtype_name(draw->dtype));
}

clune_status clune_random_integers(clune_context *context, clune_rng *rng, const clune_shape *shape,
                                   int64_t low, int64_t high, clune_dtype dtype,
                                   clune_array **result) {
  Draw draw = {context, rng, shape, dtype == CLUNE_AUTO ? CLUNE_INT64 : dtype, result};
  TRY(check_draw(&draw));
  if (dtype_is_inexact(draw.dtype))
    return INVALID(context, "the dtype must be an integer or bool, got %s", dtype_name(draw.dtype));
  TRY(check_limit(&draw, low, "low"));
  TRY(check_limit(&draw, high, "high"));
  bool is_uint64 = draw.dtype == CLUNE_UINT64;
  if (is_uint64 ? (uint64_t)low > (uint64_t)high : low > high)
    return INVALID(context, "low (%" PRId64 ") must not be greater than high (%" PRId64 ")%s", low,
                   high, is_uint64 ? " as uint64" : "");

  uint64_t span = (uint64_t)high - (uint64_t)low;
  memcpy(&draw.parameters[0], &low, sizeof low);
  memcpy(&draw.parameters[1], &span, sizeof span);
  draw.distribution = span <= UINT32_MAX ? &narrow : &wide;
  draw.bounds = (Bounds){!is_uint64 || high >= 0, low, high};
  uint64_t moved = 0;
  if (draw.distribution == &narrow && size_suits_host(context, shape_size(shape)) &&
      shape_size(shape) <= SMALL_DRAW && !capture_find_generator(context, rng, &moved))
    return draw_integers_on_host(&draw, (uint64_t)low, span);
  return finish_draw(&draw);
}

clune_status clune_random_poisson(clune_context *context, clune_rng *rng, const clune_shape *shape,
                                  clune_operand mean, clune_array **result) {
  Draw draw = {context, rng, shape, CLUNE_INT64, result, &poisson, .varying = &mean};
  TRY(check_draw(&draw));
  if (mean.array) {
    TRY(array_check_in(context, mean.array));
    TRY(shape_check_broadcast(&mean.array->layout.shape, shape, &context->error));
  }
  if ((mean.array ? dtype_kind(mean.array->dtype) : mean.scalar.kind) == CLUNE_KIND_COMPLEX)
    return INVALID(context, "the mean must be real");
  double number = mean.array ? 0 : scalar_real(mean.scalar);
  if (!(number >= 0 && number <= CLUNE_MAX_POISSON_MEAN))
    return INVALID(context, "the mean must be from 0 to 1e12");
  int64_t limit = (int64_t)CLUNE_MAX_POISSON_MEAN;
  memcpy(&draw.parameters[1], &limit, sizeof limit);
  return finish_draw(&draw);
}
