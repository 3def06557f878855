/* The built-in operators: the host's side of kernels/fold/builtin.cl. */
#ifndef ARRAY_RUN_BUILTIN_H
#define ARRAY_RUN_BUILTIN_H

#include "array/run/fold.h"

/* FOLD_CHOSEN is one of the four before it, by an argument. */
#define FOLD_OPERATIONS(ROW)                                                                \
  ROW(FOLD_ADD), ROW(FOLD_MULTIPLY), ROW(FOLD_LEAST), ROW(FOLD_GREATEST), ROW(FOLD_CHOSEN), \
      ROW(FOLD_FIRST_LEAST), ROW(FOLD_FIRST_GREATEST), ROW(FOLD_SQUARES), ROW(FOLD_DEVIATIONS)

#define FOLD_ENUMERATOR(name) name
typedef enum FoldOperation { FOLD_OPERATIONS(FOLD_ENUMERATOR) } FoldOperation;

/* The operator's one argument, for each type of Real. */
typedef union BuiltinEnv {
  struct {
    cl_float count, divisor;
    cl_int option;
  } single;
  struct {
    cl_double count, divisor;
    cl_int option;
  } precise;
} BuiltinEnv;

/* The sum of bools is their greatest, and their product the least. */
FoldOperation builtin_operation_on(FoldOperation operation, clune_dtype dtype);

/* int64 or uint64 for an integer or a bool; any other dtype is its own. */
clune_dtype builtin_widened(clune_dtype dtype);

typedef struct Builtin {
  const char *label;
  FoldOperation operation;
  clune_dtype dtype; /* in which it works */
  double count, divisor;
  int option;
} Builtin;

/* A fold with no inputs yet. `env` must last as long as it does. */
void builtin_fold(clune_context *context, const Builtin *builtin, const clune_shape *shape,
                  size_t element_bytes, BuiltinEnv *env, Fold *fold);

/* kernels/fold/arithmetic.cl, with all that it needs. */
void builtin_write_arithmetic(Text *text, clune_dtype dtype);

#endif
