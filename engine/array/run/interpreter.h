/* One general kernel a dtype reads a plan as a program, which spares the plan its compile.
 * Its loads and stores convert any dtype. */
#ifndef ARRAY_RUN_INTERPRETER_H
#define ARRAY_RUN_INTERPRETER_H

#include "array/run/plan.h"

/* A plan within these fits, unless its constants are complex128. */
extern const Extent interpreter_limits;

/* What else can run a plan without a build of its own: run/strips.h, or for a copy the driver. */
typedef enum Runner { BY_INTERPRETER, BY_STRIPS, BY_DRIVER } Runner;

typedef struct Interpretation {
  clune_dtype dtype; /* of the interpreter to use, or CLUNE_AUTO if none can run the plan */
  int first;         /* unless NONE, a step in another dtype, which must be computed beforehand */
  bool fits;
  Runner runner;
} Interpretation;

/* For a plan of one part, with no totals. */
Interpretation interpreter_examine(const Plan *plan);
bool plan_is_dense_copy(const Plan *plan);
clune_status interpreter_run(const Plan *plan, Interpretation choice);

#endif
