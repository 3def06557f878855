#ifndef CLUNE_BINDING_KERNEL_H
#define CLUNE_BINDING_KERNEL_H

#include "binding.h"

/* NULL for any other value. */
clune_kernel *to_kernel(Call *call, int index);

#endif
