/* The type rules of elementwise operations. */
#include "array/graph/operations.h"
#include "array/node.h"

#include <inttypes.h>
#include <math.h>

extern const char embedded_array_narrow_cl[];

enum { MAX_ARITY = 3 };

/* A number widens the arrays' dtype only if it is of a higher kind. */
static clune_dtype widen_for_number(const clune_context *context, clune_dtype dtype,
                                    clune_kind kind) {
  if (kind_rank(kind) <= kind_rank(dtype_kind(dtype))) return dtype;
  if (kind == CLUNE_KIND_SIGNED) return CLUNE_INT64;
  if (kind == CLUNE_KIND_UNSIGNED) return CLUNE_UINT64;
  if (!dtype_is_inexact(dtype)) dtype = context->settings.default_float;
  return kind == CLUNE_KIND_COMPLEX ? dtype_complex(dtype) : dtype;
}

clune_status clune_result_type(clune_context *context, const clune_operand *operands, size_t count,
                               clune_dtype *dtype) {
  TRY(context_check(context));
  if (!operands || !count) return INVALID(context, "there are no operands");
  bool inexact = false;
  for (size_t k = 0; k < count; k++)
    inexact |= operands[k].array && dtype_is_inexact(operands[k].array->dtype);
  clune_dtype result = CLUNE_BOOL;
  for (size_t k = 0; k < count; k++) {
    const clune_array *array = operands[k].array;
    if (!array) continue;
    TRY(array_check_in(context, array));
    if (!inexact || dtype_is_inexact(array->dtype))
      TRY(dtype_promote(result, array->dtype, &result, &context->error));
  }
  for (size_t k = 0; k < count; k++)
    if (!operands[k].array) result = widen_for_number(context, result, operands[k].scalar.kind);
  *dtype = result;
  return CLUNE_OK;
}

static clune_status choose_dtype(clune_context *context, clune_op op, const clune_operand *operands,
                                 clune_dtype *dtype) {
  const Operation *operation = &operation_table[op];
  int first = operation->rule & SELECTS ? 1 : 0;
  if (first && operands[0].array) TRY(array_check_in(context, operands[0].array));
  TRY(clune_result_type(context, operands + first, (size_t)(operation->arity - first), dtype));
  if (operation->rule & TO_FLOAT && !dtype_is_inexact(*dtype))
    *dtype = context->settings.default_float;
  if (operation->rule & BOOL_TO_INT && *dtype == CLUNE_BOOL) *dtype = CLUNE_INT8;
  if (operation_spelling(op, *dtype)) return CLUNE_OK;
  return INVALID(context, "%s is not defined for %s; %s", operation->name, dtype_name(*dtype),
                 *dtype == CLUNE_BOOL       ? "use ~, or convert with astype"
                 : dtype_is_complex(*dtype) ? "it needs real numbers"
                                            : "it needs integers or bools");
}

/* A number is first rounded to the dtype, as it would be in an array. */
static clune_status make_operand(clune_context *context, const clune_operand *operand,
                                 clune_dtype dtype, Node **node) {
  TRY(node_of_operand(context, operand, dtype, node));
  return dtype_is_narrow(dtype) ? node_convert(node, dtype_computed(dtype)) : CLUNE_OK;
}

static clune_status make_operation(clune_context *context, clune_op op,
                                   const clune_operand *operands, clune_dtype dtype, Node **node) {
  const Operation *operation = &operation_table[op];
  Node *nodes[MAX_ARITY] = {NULL};
  clune_status status = CLUNE_OK;
  for (int k = 0; k < operation->arity && !status; k++) {
    const clune_operand *operand = &operands[k];
    clune_dtype wanted = k == 0 && operation->rule & SELECTS ? CLUNE_BOOL : dtype;
    if (k && operand->array && operand->array == operands[0].array &&
        nodes[0]->dtype == dtype_computed(wanted))
      nodes[k] = node_retain(nodes[0]);
    else if (!operand->array && wanted == CLUNE_UINT64 && scalar_side(operand->scalar, wanted) < 0)
      status = INVALID(context, "%" PRId64 " does not fit in uint64", operand->scalar.integer);
    else
      status = make_operand(context, operand, wanted, &nodes[k]);
  }
  if (!status) status = node_op(op, nodes, node);
  nodes_release(nodes, operation->arity);
  return status;
}

static clune_op mirrored(clune_op op) {
  switch (op) {
  case CLUNE_LT: return CLUNE_GT;
  case CLUNE_LE: return CLUNE_GE;
  case CLUNE_GT: return CLUNE_LT;
  case CLUNE_GE: return CLUNE_LE;
  default: return op;
  }
}

/* Compares an integer array with any real number exactly, in the array's own dtype. */
static clune_status compare_with_number(clune_op op, clune_array *array, clune_scalar number,
                                        Node **node) {
  bool is_less = op == CLUNE_LT || op == CLUNE_LE, is_greater = op == CLUNE_GT || op == CLUNE_GE;
  bool is_nan = number.kind == CLUNE_KIND_FLOAT && isnan(number.real);
  bool has_fraction = number.kind == CLUNE_KIND_FLOAT && floor(number.real) != number.real;
  int side = scalar_side(number, array->dtype);
  if (side || is_nan || (has_fraction && !is_less && !is_greater)) {
    uint8_t always = op == CLUNE_NE || (is_less && side > 0) || (is_greater && side < 0);
    return node_constant(array->context, CLUNE_BOOL, &always, &array->layout.shape, node);
  }
  if (has_fraction) {
    op = is_less ? CLUNE_LE : CLUNE_GT;
    number.real = floor(number.real);
  }
  clune_operand operands[] = {clune_array_operand(array), clune_scalar_operand(number)};
  return make_operation(array->context, op, operands, array->dtype, node);
}

static bool is_real_number(const clune_operand *operand) {
  return !operand->array && operand->scalar.kind != CLUNE_KIND_COMPLEX;
}

static bool is_integers_and_number(const clune_operand *array, const clune_operand *number) {
  return array->array && dtype_is_integer(array->array->dtype) && is_real_number(number);
}

static clune_status multiply_out(Node *base, int exponent, Node **node) {
  Node *square = NULL;
  if (exponent == 2) return node_op(CLUNE_MULTIPLY, (Node *[]){base, base}, node);
  TRY(multiply_out(base, 2, &square));
  clune_status status =
      node_op(CLUNE_MULTIPLY, (Node *[]){square, exponent == 3 ? base : square}, node);
  node_release(square);
  return status;
}

/* pow is tens of times slower than these on a CPU device. */
static clune_status make_power(clune_context *context, const clune_operand *operands,
                               clune_dtype dtype, Node **node) {
  double exponent = is_real_number(&operands[1]) ? scalar_real(operands[1].scalar) : 0;
  if (exponent == 0.5) return make_operation(context, CLUNE_SQRT, operands, dtype, node);
  if (exponent == -1) {
    clune_operand quotient[] = {clune_scalar_operand(clune_integer(1)), operands[0]};
    return make_operation(context, CLUNE_DIVIDE, quotient, dtype, node);
  }
  if (exponent != 2 && exponent != 3 && exponent != 4)
    return make_operation(context, CLUNE_POWER, operands, dtype, node);
  Node *base = NULL;
  TRY(make_operand(context, &operands[0], dtype, &base));
  clune_status status = multiply_out(base, (int)exponent, node);
  node_release(base);
  return status;
}

static bool is_real(const clune_operand *operand) {
  return operand->array ? !dtype_is_complex(operand->array->dtype) : is_real_number(operand);
}

static clune_status make_complex_product(clune_context *context, const clune_operand *operands,
                                         clune_dtype dtype, Node **node) {
  bool swap = is_real(&operands[0]);
  clune_operand ordered[] = {operands[swap], operands[!swap]};
  return make_operation(context, is_real(&ordered[1]) ? CLUNE_SCALE : CLUNE_MULTIPLY, ordered,
                        dtype, node);
}

/* -1 if the operand is a lower bound, 1 if it is an upper one, else 0. */
static int bound_side(clune_op op, int operand) {
  if (op == CLUNE_CLIP) return operand == 0 ? 0 : operand == 1 ? -1 : 1;
  return (op == CLUNE_MINIMUM) - (op == CLUNE_MAXIMUM);
}

/* A bound beyond all values of the dtype holds none of them back, and nor does the dtype's own. */
static clune_status make_bounded(clune_context *context, clune_op op, const clune_operand *operands,
                                 clune_dtype dtype, Node **node) {
  clune_operand within[MAX_ARITY] = {0};
  for (int k = 0; k < operation_table[op].arity; k++) {
    int side = bound_side(op, k);
    within[k] = operands[k];
    if (side && !operands[k].array && scalar_side(operands[k].scalar, dtype) == side)
      within[k].scalar = dtype_limit(dtype, side);
  }
  return make_operation(context, op, within, dtype, node);
}

/* The next float32 would round back to where it started. */
static clune_status make_narrow_step(clune_context *context, const clune_operand *operands,
                                     clune_dtype dtype, Node **node) {
  static const Routine step = {"narrow_nextafter", {embedded_array_narrow_cl}};
  uint16_t infinity = (uint16_t)dtype_infinity_bits(dtype);
  Node *nodes[3] = {NULL};
  clune_status status = node_scalar(context, dtype, &infinity, &nodes[2]);
  for (int k = 0; k < 2 && !status; k++)
    status = node_of_operand(context, &operands[k], dtype, &nodes[k]);
  if (!status) status = node_call(&step, dtype, nodes, 3, node);
  nodes_release(nodes, 3);
  return status;
}

static clune_status make_node(clune_context *context, clune_op op, const clune_operand *operands,
                              clune_dtype dtype, Node **node) {
  if (op == CLUNE_NEXTAFTER && dtype_is_narrow(dtype))
    return make_narrow_step(context, operands, dtype, node);
  if (op == CLUNE_POWER) return make_power(context, operands, dtype, node);
  if (op == CLUNE_MULTIPLY && dtype_is_complex(dtype))
    return make_complex_product(context, operands, dtype, node);
  if (bound_side(op, 1) && dtype_is_integer(dtype))
    return make_bounded(context, op, operands, dtype, node);
  if (operation_table[op].rule & GIVES_BOOL && operation_table[op].arity == 2) {
    if (is_integers_and_number(&operands[0], &operands[1]))
      return compare_with_number(op, operands[0].array, operands[1].scalar, node);
    if (is_integers_and_number(&operands[1], &operands[0]))
      return compare_with_number(mirrored(op), operands[1].array, operands[0].scalar, node);
  }
  return make_operation(context, op, operands, dtype, node);
}

clune_status clune_apply(clune_context *context, clune_op op, const clune_operand *operands,
                         clune_array **result) {
  TRY(context_check(context));
  if ((unsigned)op >= CLUNE_OP_END) return INVALID(context, "%d is not an operation", (int)op);
  if (!operands) return INVALID(context, "the operands are missing");
  Node *node = NULL;
  clune_dtype dtype = CLUNE_AUTO;
  TRY(choose_dtype(context, op, operands, &dtype));
  TRY(make_node(context, op, operands, dtype, &node));
  if (dtype_is_narrow(dtype) && node->dtype == dtype_computed(dtype))
    TRY(node_convert(&node, dtype));
  return array_from_node(node, result);
}
