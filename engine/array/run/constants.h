/* Small constants that are already on the device, so that a table in a loop is uploaded once. */
#ifndef ARRAY_RUN_CONSTANTS_H
#define ARRAY_RUN_CONSTANTS_H

#include "array/run/plan.h"

/* Sees to it that the device has all that the plan reads, perhaps by changing its handles. */
clune_status plan_upload(Plan *plan);

#endif
