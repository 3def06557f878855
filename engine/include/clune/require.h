/* Checking values on the device without waiting for them. */
#ifndef CLUNE_REQUIRE_H
#define CLUNE_REQUIRE_H

#include "types.h"

/* Unless every element of `condition` is true, this call or else the next one that waits fails with
 * CLUNE_INVALID and `message`. The context keeps each distinct message until it closes. */
CLUNE_API clune_status clune_require(clune_array *condition, const char *message);

/* The same for a fault that your own kernel has found. `record` is a dense int64 array of 6, and
 * starts as zeros. A kernel claims it by setting its first 32 bits to a line of `messages`, from 1,
 * and then fills the other five, for which %0d to %4d stand in the line; %% is a per cent sign. The
 * next call that waits fails with that line, and the record is free again for later kernels. */
CLUNE_API clune_status clune_report(clune_array *record, const char *messages);

#endif
