/* The rows of clune/op_table.h as data. */
#ifndef ARRAY_GRAPH_OPERATIONS_H
#define ARRAY_GRAPH_OPERATIONS_H

#include "base/dtype.h"
#include "clune/elementwise.h"

enum {
  TO_FLOAT = 1,    /* bools and integers become the default float */
  BOOL_TO_INT = 2, /* bools become int8 */
  GIVES_BOOL = 4,
  GIVES_REAL = 8,
  GIVES_COMPLEX = 16,
  SELECTS = 32, /* the first operand is a condition */
  COSTLY = 64   /* many times the work of a load */
};

typedef struct Operation {
  const char *name;
  int arity;
  unsigned rule;
  const char *spellings[CLUNE_KIND_COMPLEX + 1];
} Operation;

extern const Operation operation_table[CLUNE_OP_END];

/* NULL if the operation refuses operands of this dtype. */
static inline const char *operation_spelling(clune_op op, clune_dtype operands) {
  return operation_table[op].spellings[dtype_kind(operands)];
}

clune_dtype operation_result(clune_op op, clune_dtype operands);

#endif
