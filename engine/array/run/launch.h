/* Building and launching the kernel of an arranged plan. */
#ifndef ARRAY_RUN_LAUNCH_H
#define ARRAY_RUN_LAUNCH_H

#include "array/run/plan.h"
#include "runtime/held_launch.h"

/* kernel_get with the plan's key added to the recipe's own, which may have MAX_TEMPLATE_KEY bytes.
 */
clune_status plan_kernel(const Plan *plan, const KernelRecipe *recipe, Kernel **kernel);

/* The same for a template: what array/fusion.h lists comes before what the recipe writes. */
clune_status fusion_kernel(const Plan *plan, const KernelRecipe *recipe, Kernel **kernel);
void fusion_write_source(const Plan *plan, const KernelRecipe *recipe, Text *text);

/* `arguments`, at most MAX_TEMPLATE_ARGUMENTS, are those that follow FUSED_PARAMS. */
clune_status fusion_launch(const Plan *plan, Kernel *kernel, const Argument *arguments,
                           size_t count, size_t groups);
/* The same, but not yet, for a few arguments of no more than 512 bytes in all. */
void fusion_hold(const Plan *plan, Kernel *kernel, const Argument *arguments, size_t count,
                 size_t groups, HeldLaunch *held);

#endif
