/* When a build is not worth its wait. The choice depends on the work so far, never on timing or on
 * the disk cache, so a program gives the same bits on every run. */
#ifndef ARRAY_SCHEDULE_GENERAL_H
#define ARRAY_SCHEDULE_GENERAL_H

#include "array/run/interpreter.h"

/* For an arranged plan of one part. Counts this run. A dtype of CLUNE_AUTO asks for a build. */
Interpretation general_choice(const Plan *plan);
/* For a piece of a plan that was too large for the interpreter that was chosen. */
Interpretation general_choice_for_piece(const Plan *plan);

#endif
