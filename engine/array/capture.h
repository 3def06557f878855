/* What operations do differently while a compiled step is recorded. */
#ifndef ARRAY_CAPTURE_H
#define ARRAY_CAPTURE_H

#include "array/array.h"
#include "clune/random.h"
#include "runtime/tape.h"

/* A generator's seed, stream and position are these elements of a uint64 array. */
enum { GENERATOR_WORDS = 3 };

/* If replays move the generator on, gives the state that it has at the start of each, borrowed, and
 * how far it has moved since. Otherwise gives NULL. */
clune_array *capture_find_generator(const clune_context *context, const clune_rng *rng,
                                    uint64_t *moved);

#endif
