/* The update that does most of a blocked factorisation's work. */
#ifndef OPS_MATMUL_SUBTRACT_H
#define OPS_MATMUL_SUBTRACT_H

#include "array/graph/buffer.h"

/* All have one batch axis, and may be empty. `output` overlaps neither operand, and has a stride of
 * 1 along its rows or its columns. */
clune_status product_subtract(clune_context *context, const Region *output, const Region *left,
                              const Region *right);

#endif
