/* Arithmetic, comparisons and maths functions: one for each row of the engine's table. */
#include "array/array.h"

static int push_result(Call *call, clune_op op, const clune_operand *operands) {
  clune_context *context = call_context(call);
  clune_array **result = push_array(call);
  ENGINE(call, clune_apply(context, op, operands, result));
  return 1;
}

static int clip_one_side(Call *call) {
  bool has_low = given(call, 2);
  clune_operand operands[2] = {check_operand(call, 1, "the input")};
  if (!has_low && !given(call, 3)) raise_error(call, "needs a lower bound, an upper one, or both");
  operands[1] = check_operand(call, has_low ? 2 : 3, "the bound");
  return push_result(call, has_low ? CLUNE_MAXIMUM : CLUNE_MINIMUM, operands);
}

int apply_operation(Call *call) {
  static const char *const ordinals[] = {"the first operand", "the second operand",
                                         "the third operand"};
  clune_op op = (clune_op)call->variant;
  int arity = clune_op_arity(op);
  call->name = clune_op_name(op);
  if (op == CLUNE_WHERE && type_at(call, 1) == LUA_TBOOLEAN)
    raise_error(call, "the condition must be an array, got a Lua boolean; '==' and '~=' compare "
                      "identity, so use eq or ne, as in a:eq(b)");
  if (op == CLUNE_CLIP && !(given(call, 2) && given(call, 3))) return clip_one_side(call);
  clune_operand operands[3];
  for (int i = 0; i < arity && i < 3; i++)
    operands[i] = check_operand(call, i + 1, arity == 1 ? "the input" : ordinals[i]);
  return push_result(call, op, operands);
}

#define OPERATION(op, name, arity, ...) \
  {name, apply_operation, arity, (op) == CLUNE_SCALE ? INTERNAL : METHOD, op},

TOPIC(elementwise) = {CLUNE_OP_TABLE(OPERATION){NULL}};
