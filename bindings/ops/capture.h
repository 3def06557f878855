/* What other bindings do while cl.compile records. */
#ifndef CLUNE_OPS_CAPTURE_H
#define CLUNE_OPS_CAPTURE_H

#include "binding.h"

/* Has replays move on the generator at `index`, whose handle is `rng`. */
void capture_generator(Call *call, int index, clune_rng *rng);

#endif
