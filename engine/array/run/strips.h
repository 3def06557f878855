/* A second interpreter, for a CPU. It knows only the plainest arithmetic on floats, so it is quick
 * to build, runs in vectors, and gives the bits that the plan's own kernel would. */
#ifndef ARRAY_RUN_STRIPS_H
#define ARRAY_RUN_STRIPS_H

#include "array/run/plan.h"

/* For a plan that the first interpreter for `dtype` could run. */
bool strips_can_run(const Plan *plan, clune_dtype dtype);
/* What a run costs, in steps on one element, of which it does several a nanosecond. */
int64_t strips_work(const Plan *plan);
clune_status strips_run(const Plan *plan, clune_dtype dtype);

#endif
