/* Checking values on the device without waiting for them. */
#ifndef CLUNE_REQUIRE_H
#define CLUNE_REQUIRE_H

#include "types.h"

/* Unless every element of `condition` is true, this call or else the next one that waits fails with
 * CLUNE_INVALID and `message`. The context keeps each distinct message until it closes. */
CLUNE_API clune_status clune_require(clune_array *condition, const char *message);

#endif
