/* One general kernel for plans whose parts only copy or fill, so that they take no compile. */
#ifndef ARRAY_RUN_MOVES_H
#define ARRAY_RUN_MOVES_H

#include "array/run/plan.h"

bool moves_can_run(const Plan *plan);
/* With `ordered`, each part sees what the earlier ones wrote. */
clune_status moves_launch(const Plan *plan, bool ordered);

#endif
