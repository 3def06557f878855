#include "runtime/budget.h"

#include <math.h>

/* Seconds of queued work, with a time limit and without. A frame's work fits in either, so that it
 * is queued without a wait, and what a stopped script leaves behind is soon over. */
static const double timed_backlog = 0.1, untimed_backlog = 1;

/* What one compute unit does in a second, on the slower devices of its type. */
static const double bytes_per_second = 2e9, cpu_steps_per_second = 2e9, gpu_steps_per_second = 2e10;

/* Without a time limit, this many kernels of unknown length may be queued. */
enum { UNKNOWN_LAUNCHES = 64 };

const clune_budget *clune_budget_set(clune_context *context, const clune_budget *budget) {
  if (!context) return NULL;
  const clune_budget *replaced = context->spending.budget;
  context->spending.budget = budget;
  return replaced;
}

uint64_t clune_host_bytes(const clune_context *context) {
  return context ? context->spending.host_bytes : 0;
}

clune_status budget_check(clune_context *context) {
  const clune_budget *budget = context->spending.budget;
  if (!budget || !budget->stop || !budget->stop(budget->user)) return CLUNE_OK;
  return FAIL(&context->error, CLUNE_STOPPED, "the host has stopped this work");
}

/* An announcement holds up to the next launch, since allocations and uploads come in between. */
static double announced(const clune_context *context) {
  const Spending *spending = &context->spending;
  return spending->announced_at == context->stats.launches ? spending->announced : 0;
}

static void announce(clune_context *context, double seconds) {
  context->spending.announced = announced(context) + seconds;
  context->spending.announced_at = context->stats.launches;
}

clune_status budget_allow(clune_context *context, double steps) {
  const clune_budget *budget = context->spending.budget;
  context->spending.steps = steps;
  context->spending.steps_at = context->stats.launches;
  if (!budget) return CLUNE_OK;
  double rate =
      context->info.type == CLUNE_DEVICE_GPU ? gpu_steps_per_second : cpu_steps_per_second;
  double seconds = steps / (rate * context->traits.compute_units);
  if (budget->seconds && seconds > fmax(budget->seconds, timed_backlog))
    return FAIL(
        &context->error, CLUNE_STOPPED,
        "this would keep the device busy for about %.0f ms, past the time limit of %.0f ms: "
        "work on a part at a time",
        1e3 * seconds, 1e3 * budget->seconds);
  announce(context, seconds);
  return CLUNE_OK;
}

void budget_expect_unknown(clune_context *context) {
  const clune_budget *budget = context->spending.budget;
  if (budget)
    announce(context, budget->seconds ? 2 * timed_backlog : untimed_backlog / UNKNOWN_LAUNCHES);
}

/* Work that nobody announced is taken for one pass over all the memory in use. */
double budget_next_command(clune_context *context) {
  double pass =
      (double)context->stats.bytes_live / (bytes_per_second * context->traits.compute_units);
  return fmax(pass, announced(context));
}

double budget_backlog(const clune_context *context) {
  return context->spending.budget->seconds ? timed_backlog : untimed_backlog;
}
