#include "array/run/riders.h"

#include "array/attachments.h"
#include "array/run/template.h"

extern const char embedded_array_last_group_cl[], embedded_array_riders_cl[];

enum {
  RIDERS = 4,
  LARGEST_RIDER = 1 << 12,
  LARGEST_ON_GPU = 1 << 20,
  MOST_WORK_ON_CPU = 1 << 19 /* elements times steps: one core may have to do it all */
};

/* As in the kernel. */
typedef struct Riders {
  Move moves[RIDERS];
  cl_int count, unused[3];
} Riders;

bool riders_suit(const Plan *plan) {
  const Traits *traits = &plan->context->traits;
  int64_t size = plan->parts[0].size;
  if (plan->used.parts > 1 || plan->has_totals || plan->used.lookups) return false;
  if (traits->gpu_shaped) return traits->nvidia && traits->max_group > 1 && size <= LARGEST_ON_GPU;
  return size * plan->used.steps <= MOST_WORK_ON_CPU;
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
  bool in_groups = carrier->launch.kernel->group > 1;
  cl_mem ticket = NULL;
  if (moves && in_groups)
    TRY(template_lasting_memory(context, ATTACHMENT_REDUCE, sizeof(cl_uint), &ticket, NULL));
  Argument arguments[] = {ARGUMENT(riders), MEMORY_ARGUMENT(ticket)};
  return held_launch_start(context, &carrier->launch, arguments, COUNT_OF(arguments),
                           moves && !in_groups ? 1 : carrier->launch.groups);
}
