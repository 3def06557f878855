#include "array/graph/operations.h"

#define OPERATION_ROW(enumerator, name, arity, rule, ...) \
  [enumerator] = {name, arity, rule, {__VA_ARGS__}},
const Operation operation_table[CLUNE_OP_END] = {CLUNE_OP_TABLE(OPERATION_ROW)};

const char *clune_op_name(clune_op op) {
  return (unsigned)op < CLUNE_OP_END ? operation_table[op].name : NULL;
}

int clune_op_arity(clune_op op) {
  return (unsigned)op < CLUNE_OP_END ? operation_table[op].arity : 0;
}

clune_dtype operation_result(clune_op op, clune_dtype operands) {
  unsigned rule = operation_table[op].rule;
  if (rule & GIVES_BOOL) return CLUNE_BOOL;
  if (rule & GIVES_REAL) return dtype_real(operands);
  return rule & GIVES_COMPLEX ? dtype_complex(operands) : operands;
}
