#include "ops/common/each.h"

enum { GPU_GROUP = 256, LEAST_CPU_SHARE = 1 << 14, SMALL_INPUT = 1024 };

size_t each_group(const clune_context *context) {
  return context->traits.gpu_shaped ? GPU_GROUP : 1;
}

size_t each_groups(const clune_context *context, const Kernel *kernel, int64_t size,
                   int64_t least_share) {
  const Traits *traits = &context->traits;
  if (!traits->gpu_shaped && least_share < LEAST_CPU_SHARE) least_share = LEAST_CPU_SHARE;
  int64_t useful = divide_up(size, least_share * (int64_t)kernel->group);
  int64_t full = (int64_t)traits->compute_units * (traits->gpu_shaped ? 32 : 4);
  return (size_t)((useful < full ? useful : full) + (size >> 31));
}

clune_status each_input(clune_context *context, clune_operand operand, clune_dtype dtype,
                        Node **node) {
  if (operand.array && context->settings.small_arrays &&
      operand.array->storage->size <= SMALL_INPUT)
    TRY(storage_settle(operand.array->storage));
  return node_of_operand(context, &operand, dtype, node);
}
