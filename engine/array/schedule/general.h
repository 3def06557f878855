/* When a build is not worth its wait. The choice depends on the work so far, never on timing or on
 * the disk cache, so a program gives the same bits on every run. */
#ifndef ARRAY_SCHEDULE_GENERAL_H
#define ARRAY_SCHEDULE_GENERAL_H

#include "array/run/plan.h"

/* For an arranged plan of one part. Counts this run. */
bool general_kernel_wanted(const Plan *plan);

#endif
