/* The templates behind reductions, scans and selection, and the operators that they run. The
 * kernels' side of this is in kernels/fold/lanes.cl. */
#ifndef ARRAY_RUN_FOLD_H
#define ARRAY_RUN_FOLD_H

#include "array/run/launch.h"

enum { MAX_OPERATOR_ARGUMENTS = MAX_FUSED_INPUTS + 1 };

typedef struct Operator Operator;
struct Operator {
  const char *label;    /* for profiles */
  uint64_t identity[2]; /* all that decides the text, but for `has_segments` */
  size_t value_bytes;
  bool rounds;       /* a long chain of combinations would drift */
  bool has_segments; /* it defines STARTS */
  bool stores;       /* its STORE uses `previous` as well as `item` */
  bool lengthy;      /* a copy of its code for each lane would take too long to compile */
  /* The text before the template, and the text after it, which may be NULL. */
  void (*write)(Text *text, const Operator *op, int width);
  void (*write_after)(Text *text, const Operator *op);
  const void *data;
};

/* One use of an operator. It borrows everything. */
typedef struct Fold {
  clune_context *context;
  Operator op;
  const clune_shape *shape;
  size_t element_bytes; /* of the widest input before conversion: it decides the vector width */
  Node *inputs[MAX_FUSED_INPUTS];
  int input_count;
  Argument arguments[MAX_OPERATOR_ARGUMENTS]; /* for ENV_PARAMS */
  size_t argument_count;
} Fold;

#endif
