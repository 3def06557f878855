#include "array/run/launch.h"

#include "array/run/codegen.h"

#include <string.h>

clune_status plan_kernel(const Plan *plan, const KernelRecipe *recipe, Kernel **kernel) {
  if (recipe->key_size > MAX_TEMPLATE_KEY)
    return INVALID(plan->context, "the key of kernel %s is too long", recipe->name);
  unsigned char key[MAX_PLAN_KEY + MAX_TEMPLATE_KEY];
  memcpy(key, plan->key, plan->key_size);
  if (recipe->key_size) memcpy(key + plan->key_size, recipe->key, recipe->key_size);
  KernelRecipe whole = *recipe;
  whole.key = key;
  whole.key_size = plan->key_size + recipe->key_size;
  return kernel_get(plan->context, &whole, kernel);
}

typedef struct Fused {
  const Plan *plan;
  const KernelRecipe *recipe;
} Fused;

static void write_fused(Text *text, const void *data) {
  const Fused *fused = data;
  codegen_for_template(fused->plan, text);
  if (fused->recipe->write) fused->recipe->write(text, fused->recipe->data);
}

static KernelRecipe fused_recipe(const Fused *fused) {
  KernelRecipe recipe = *fused->recipe;
  recipe.write = write_fused;
  recipe.data = fused;
  return recipe;
}

clune_status fusion_kernel(const Plan *plan, const KernelRecipe *recipe, Kernel **kernel) {
  Fused fused = {plan, recipe};
  KernelRecipe whole = fused_recipe(&fused);
  return plan_kernel(plan, &whole, kernel);
}

void fusion_write_source(const Plan *plan, const KernelRecipe *recipe, Text *text) {
  Fused fused = {plan, recipe};
  KernelRecipe whole = fused_recipe(&fused);
  kernel_write_source(plan->context, &whole, text);
}

/* Returns how many there are in all. */
static size_t list_arguments(const Plan *plan, const Argument *own, size_t count, Argument *all) {
  size_t total = 0;
  for (int k = 0; k < plan->used.memories; k++)
    all[total++] = MEMORY_ARGUMENT(plan->memories[k].handle);
  all[total++] = (Argument){plan->value_bytes, plan->values};
  for (size_t k = 0; k < count; k++) all[total++] = own[k];
  return total;
}

clune_status fusion_launch(const Plan *plan, Kernel *kernel, const Argument *arguments,
                           size_t count, size_t groups) {
  if (count > MAX_TEMPLATE_ARGUMENTS)
    return INVALID(plan->context, "kernel %s has too many parameters", kernel->name);
  Argument all[MAX_MEMORIES + 1 + MAX_TEMPLATE_ARGUMENTS];
  return launch_groups(plan->context, kernel, all, list_arguments(plan, arguments, count, all),
                       groups);
}

void fusion_hold(const Plan *plan, Kernel *kernel, const Argument *arguments, size_t count,
                 size_t groups, HeldLaunch *held) {
  Argument all[MOST_HELD_ARGUMENTS];
  held_launch_keep(plan->context, held, kernel, all, list_arguments(plan, arguments, count, all),
                   groups);
}
