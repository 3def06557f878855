/* A stencil is often followed by copies and fills of its edges. They ride in its launch. */
#ifndef ARRAY_RUN_RIDERS_H
#define ARRAY_RUN_RIDERS_H

#include "array/run/moves.h"
#include "runtime/held_launch.h"

/* The launch of an elementwise kernel that takes riders. */
typedef struct Carrier {
  HeldLaunch launch;
  cl_mem target; /* the memory that they may move within */
} Carrier;

/* Whether the device can tell when such a plan is done, and a launch is much of the plan's cost. */
bool riders_suit(const Plan *plan);
size_t riders_argument_bytes(void);

/* Defines Riders and ride(riders, memory, ticket, last). */
void riders_write_source(size_t element_bytes, Text *text);

bool riders_fit(const Carrier *carrier, const Plan *moves);
/* `moves` must fit, or be NULL. */
clune_status carrier_launch(clune_context *context, Carrier *carrier, const Plan *moves);

#endif
