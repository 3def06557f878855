#include "array/run/riders.h"

#include "array/run/tickets.h"

extern const char embedded_array_last_group_cl[], embedded_array_riders_cl[];

enum { RIDERS = 4, LARGEST_RIDER = 1 << 12, LARGEST_CARRIER = 1 << 20 };

/* As in the kernel. */
typedef struct Riders {
  Move moves[RIDERS];
  cl_int count, unused[3];
} Riders;

bool riders_suit(const Plan *plan) {
  const Traits *traits = &plan->context->traits;
  return (traits->nvidia || traits->clang_cpu) && plan->used.parts == 1 && !plan->has_totals &&
         !plan->used.lookups && plan->parts[0].size <= LARGEST_CARRIER;
}

size_t riders_argument_bytes(void) {
  return sizeof(Riders) + _Alignof(Riders) + sizeof(cl_mem);
}

void riders_write_source(size_t element_bytes, Text *text) {
  move_write_source(element_bytes, text);
  text_format(text, "#define RIDERS %d\n%s%s", RIDERS, embedded_array_last_group_cl,
              embedded_array_riders_cl);
}

bool riders_fit(const Carrier *carrier, const Plan *moves) {
  if (!moves->used.parts || moves->used.parts > RIDERS || !moves_can_run(moves)) return false;
  for (int k = 0; k < moves->used.parts; k++)
    if (moves->parts[k].size > LARGEST_RIDER) return false;
  for (int k = 0; k < moves->used.memories; k++)
    if (moves->memories[k].handle != carrier->target) return false;
  return true;
}

clune_status carrier_launch(clune_context *context, Carrier *carrier, const Plan *moves) {
  Riders riders = {.count = moves ? moves->used.parts : 0};
  for (int k = 0; k < riders.count; k++) move_encode(moves, &moves->parts[k], &riders.moves[k]);
  cl_mem ticket = NULL;
  if (moves) TRY(tickets_of(context, 1, &ticket));
  Argument arguments[] = {ARGUMENT(riders), MEMORY_ARGUMENT(ticket)};
  return held_launch_start(context, &carrier->launch, arguments, COUNT_OF(arguments));
}
