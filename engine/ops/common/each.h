/* Launching templates that visit every position through FOR_EACH of kernels/common/each.cl. */
#ifndef OPS_COMMON_EACH_H
#define OPS_COMMON_EACH_H

#include "array/fusion.h"

extern const char embedded_common_each_cl[];

size_t each_group(const clune_context *context);

/* Enough groups to fill the device, with at least `least_share` positions for each item. No group
 * gets 2^32 positions. */
size_t each_groups(const clune_context *context, const Kernel *kernel, int64_t size,
                   int64_t least_share);

/* As node_of_operand, but a small pending array is computed first: that takes no compile, and
 * fusing it would take one for each new expression. */
clune_status each_input(clune_context *context, clune_operand operand, clune_dtype dtype,
                        Node **node);

#endif
