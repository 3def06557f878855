/* Hopper's own instructions, and its 227 KiB of local memory, need the target sm_90a, which
 * NVIDIA's OpenCL compiler never names. So a kernel hides them in PTX comments that start with
 * HOPPER_MARK, and the PTX that the driver makes of it is amended and loaded as a binary. */
#ifndef RUNTIME_HOPPER_H
#define RUNTIME_HOPPER_H

#include "base/text.h"

#define HOPPER_MARK "//hopper "

/* False unless `ptx` is for sm_90, and has a mark. */
bool hopper_amend(const char *ptx, Text *amended);

#endif
