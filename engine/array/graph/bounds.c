/* Interval arithmetic on integer nodes. A result that could wrap has no bounds. */
#include "array/graph/node.h"

/* Indices are seldom far from something with bounds, and each level may triple the work. */
enum { REACH = 8 };

static const Bounds unknown = {false};

static int64_t lower(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static int64_t higher(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static Bounds between(int64_t low, int64_t high) {
  return (Bounds){true, low, high};
}

static Bounds either(Bounds a, Bounds b) {
  return a.known && b.known ? between(lower(a.low, b.low), higher(a.high, b.high)) : unknown;
}

static Bounds of_dtype(clune_dtype dtype) {
  if (dtype == CLUNE_BOOL) return between(0, 1);
  if (!dtype_is_integer(dtype) || dtype == CLUNE_UINT64) return unknown;
  return between(dtype_limit(dtype, -1).integer, dtype_limit(dtype, 1).integer);
}

static Bounds within_dtype(Bounds bounds, clune_dtype dtype) {
  bool fits = bounds.known && dtype_is_integer(dtype) &&
              !scalar_side(clune_integer(bounds.low), dtype) &&
              !scalar_side(clune_integer(bounds.high), dtype);
  return fits ? bounds : of_dtype(dtype);
}

static bool overflows(clune_op op, int64_t a, int64_t b, int64_t *result) {
  if (op == CLUNE_ADD) return __builtin_add_overflow(a, b, result);
  if (op == CLUNE_SUBTRACT) return __builtin_sub_overflow(a, b, result);
  if (op == CLUNE_MULTIPLY) return __builtin_mul_overflow(a, b, result);
  if (op == CLUNE_FLOOR_DIVIDE) *result = a / b - (a % b < 0);
  if (op == CLUNE_MINIMUM) *result = lower(a, b);
  if (op == CLUNE_MAXIMUM) *result = higher(a, b);
  return false;
}

/* For an operation whose extremes lie where its operands' do. */
static Bounds at_corners(clune_op op, Bounds a, Bounds b) {
  if (!a.known || !b.known) return unknown;
  Bounds bounds = between(INT64_MAX, INT64_MIN);
  for (int corner = 0; corner < 4; corner++) {
    int64_t value = 0;
    if (overflows(op, corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low, &value))
      return unknown;
    bounds = either(bounds, between(value, value));
  }
  return bounds;
}

static Bounds of_operation(clune_op op, const Bounds *operands) {
  Bounds a = operands[0], b = operands[1];
  switch (op) {
  case CLUNE_ADD:
  case CLUNE_SUBTRACT:
  case CLUNE_MULTIPLY:
  case CLUNE_MINIMUM:
  case CLUNE_MAXIMUM: return at_corners(op, a, b);
  case CLUNE_FLOOR_DIVIDE: return b.low > 0 ? at_corners(op, a, b) : unknown;
  case CLUNE_MOD: return b.known && b.low > 0 ? between(0, b.high - 1) : unknown;
  case CLUNE_CLIP: return at_corners(CLUNE_MINIMUM, at_corners(CLUNE_MAXIMUM, a, b), operands[2]);
  case CLUNE_WHERE: return either(b, operands[2]);
  default: return unknown;
  }
}

static Bounds of_scalar(const Node *node) {
  clune_scalar value = clune_scalar_load(node->dtype, &node->value);
  bool wrapped = value.kind == CLUNE_KIND_UNSIGNED && value.integer < 0;
  return wrapped ? unknown : between(value.integer, value.integer);
}

static Bounds find(const Node *node, int reach);

static Bounds derive(const Node *node, int reach) {
  Bounds bounds = unknown, operands[3] = {{false}};
  switch (node->kind) {
  case NODE_SCALAR: return of_scalar(node);
  case NODE_INDEX:
    bounds.known = node_size(node) > 0;
    if (bounds.known) layout_bounds(&node->layout, &bounds.low, &bounds.high);
    return bounds;
  case NODE_CAST:
  case NODE_VIEW: return find(node->operands[0], reach);
  case NODE_GATHER: return either(find(node->operands[0], reach), between(0, 0));
  case NODE_JOIN:
    bounds = between(INT64_MAX, INT64_MIN);
    for (int k = 0; k < node->operand_count; k++)
      bounds = either(bounds, find(node->operands[k], reach / 2));
    return bounds;
  case NODE_OP:
    for (int k = 0; k < node->operand_count; k++) operands[k] = find(node->operands[k], reach);
    return of_operation(node->op, operands);
  default: return unknown;
  }
}

static Bounds find(const Node *node, int reach) {
  if (node->bounds.known) return between(node->bounds.low, node->bounds.high);
  if (!reach || !dtype_is_integer(node->dtype)) return of_dtype(node->dtype);
  return within_dtype(derive(node, reach - 1), node->dtype);
}

Bounds node_bounds(const Node *node) {
  Bounds bounds = find(node, REACH), widest = of_dtype(node->dtype);
  return widest.known && bounds.low == widest.low && bounds.high == widest.high ? unknown : bounds;
}
