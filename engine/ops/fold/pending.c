/* The reductions that wait as nodes of the graph, so that the scheduler can fuse them. */
#include "ops/common/held.h"
#include "ops/fold/reduction.h"

enum {
  LONGEST_SHORT = 32,
  LONGEST_FEW_ROWS = 4096,
  LONGEST_ROW = 1 << 16,
  MANY_ROWS = 256,
  MOST_INNER = 4 /* lines that lie among one another, as the coordinates of points do */
};

static Summation summation_of(const Reach *reach, const clune_shape *shape) {
  Lines lines = reach->lines;
  int axes = 0;
  for (int axis = 0; axis < shape->ndim; axis++)
    axes += reach->reduced >> axis & 1 && shape->dims[axis] > 1;
  if (shape_size(shape) <= HOST_COPY_LIMIT) return SUMMATION_LONG;
  if (lines.length <= LONGEST_SHORT) return SUMMATION_SHORT;
  int64_t longest = lines.outer < MANY_ROWS ? LONGEST_FEW_ROWS : LONGEST_ROW;
  return axes == 1 && lines.inner <= MOST_INNER && lines.length <= longest ? SUMMATION_ROWS
                                                                           : SUMMATION_LONG;
}

bool reduction_is_short(const Reduction *reduction, const clune_array *array) {
  return summation_of(&reduction->reach, &array->layout.shape) == SUMMATION_SHORT;
}

bool reduction_can_wait(const Reduction *reduction, const clune_array *array) {
  if (dtype_is_complex(array->dtype) || dtype_is_complex(reduction->working) ||
      reduction_locates(reduction->kind))
    return false;
  /* These have a template of their own, which takes fewer launches than their parts would. */
  bool has_template = reduction_spreads(reduction->kind) || reduction->kind == CLUNE_NORM;
  return !has_template || summation_of(&reduction->reach, &array->layout.shape) != SUMMATION_LONG;
}

static clune_op operation_of(clune_reduction kind) {
  if (kind == CLUNE_MIN || kind == CLUNE_ALL) return CLUNE_MINIMUM;
  if (kind == CLUNE_MAX || kind == CLUNE_ANY) return CLUNE_MAXIMUM;
  return kind == CLUNE_PROD ? CLUNE_MULTIPLY : CLUNE_ADD;
}

static clune_status ordered_node(const Reach *reach, clune_array *array, Node **node) {
  clune_array view = *array;
  if (reach->reordered) view.layout = layout_permute(&array->layout, reach->order);
  return node_of_array(&view, node);
}

typedef struct Pending {
  Held held;
  const Reduction *reduction;
  Total total;
} Pending;

/* Replaces `*array` by its totals. */
static clune_status total_of(Pending *pending, clune_array **array, bool averages,
                             const clune_shape *shape) {
  Node *source = NULL, *node = NULL;
  pending->total.averages = averages;
  TRY(ordered_node(&pending->reduction->reach, *array, &source));
  clune_status status = node_reduce(source, &pending->total, shape, &node);
  node_release(source);
  TRY(status);
  TRY(array_from_node(node, held_next(&pending->held)));
  *array = held_last(&pending->held);
  return CLUNE_OK;
}

static clune_operand real_operand(double value) {
  return clune_scalar_operand(clune_real(value));
}

static clune_status total_of_squares(Pending *pending, clune_array **array) {
  TRY(held_binary(&pending->held, array, CLUNE_MULTIPLY, clune_array_operand(*array)));
  return total_of(pending, array, false, &pending->reduction->reach.result);
}

/* As `variance` in kernels/fold/arithmetic.cl. */
static clune_status variance_of(Pending *pending, clune_array **array) {
  const Reduction *reduction = pending->reduction;
  Held *held = &pending->held;
  clune_shape kept = reduction_kept_shape(reduction, *array);
  clune_array *mean = *array;
  TRY(total_of(pending, &mean, true, &kept));
  TRY(held_binary(held, array, CLUNE_SUBTRACT, clune_array_operand(mean)));
  clune_array *sum = *array, *squares = *array;
  TRY(total_of(pending, &sum, false, &reduction->reach.result));
  TRY(total_of_squares(pending, &squares));
  clune_array *correction = sum, *corrected = squares;
  TRY(held_binary(held, &correction, CLUNE_DIVIDE,
                  real_operand((double)reduction->reach.lines.length)));
  TRY(held_binary(held, &correction, CLUNE_MULTIPLY, clune_array_operand(sum)));
  TRY(held_binary(held, &corrected, CLUNE_SUBTRACT, clune_array_operand(correction)));
  *array = squares;
  TRY(held_unary(held, array, CLUNE_ISINF));
  TRY(held_where(held, array, clune_array_operand(squares), clune_array_operand(corrected)));
  TRY(held_binary(held, array, CLUNE_MAXIMUM, real_operand(0)));
  return held_binary(held, array, CLUNE_DIVIDE, real_operand(reduction->divisor));
}

static clune_status record(Pending *pending, clune_array *array, clune_array **result) {
  const Reduction *reduction = pending->reduction;
  clune_reduction kind = reduction->kind;
  Held *held = &pending->held;
  if (reduction_tests(kind)) TRY(held_cast(held, &array, CLUNE_BOOL));
  TRY(held_cast(held, &array, reduction_tests(kind) ? reduction->result : reduction->working));
  if (reduction_spreads(kind))
    TRY(variance_of(pending, &array));
  else if (kind == CLUNE_NORM)
    TRY(total_of_squares(pending, &array));
  else
    TRY(total_of(pending, &array, kind == CLUNE_MEAN, &reduction->reach.result));
  if (kind == CLUNE_NORM || kind == CLUNE_STD) TRY(held_unary(held, &array, CLUNE_SQRT));
  held_give(held, array, result);
  return CLUNE_OK;
}

clune_status reduce_later(const Reduction *reduction, clune_array *array, clune_array **result) {
  Pending pending = {{array->context},
                     reduction,
                     {clune_reduction_name(reduction->kind), operation_of(reduction->kind),
                      summation_of(&reduction->reach, &array->layout.shape), reduction->reach.lines,
                      (int)dtype_size(array->dtype)}};
  /* With fusion off, the steps of one reduction still store nothing between them. */
  clune_context *context = array->context;
  bool fuse = context->settings.fuse;
  context->settings.fuse = true;
  clune_array *made = NULL;
  clune_status status = held_release(&pending.held, record(&pending, array, &made));
  context->settings.fuse = fuse;
  if (!status && !fuse) status = clune_eval(&made, 1);
  return array_deliver(status, made, result);
}
