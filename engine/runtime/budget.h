/* What the engine does for a host's clune_budget. Without one, each of these costs a test. */
#ifndef RUNTIME_BUDGET_H
#define RUNTIME_BUDGET_H

#include "runtime/context.h"

/* CLUNE_STOPPED once the host says so. Every command, build and wait of the runtime passes this, so
 * only a long loop on the host needs to call it. */
clune_status budget_check(clune_context *context);

/* Announces work, and refuses it with CLUNE_STOPPED if it is too long for the budget. A step is one
 * cheap operation on one element. Needed wherever work can be much more than one pass over the
 * buffers that it uses. Ask when it is recorded too, if it may be launched after the budget ends.
 */
clune_status budget_allow(clune_context *context, double steps);

/* What was last announced, if that was for the next launch, with or without a budget. */
static inline double budget_announced_steps(const clune_context *context) {
  return context->spending.steps_at == context->stats.launches ? context->spending.steps : 0;
}

/* Announces a launch whose work cannot be known, as a user's kernel. */
void budget_expect_unknown(clune_context *context);

/* Host memory that a script keeps alive with a handle, and that its release gives back. */
static inline void budget_charge(clune_context *context, size_t bytes) {
  context->spending.host_bytes += bytes;
}

static inline void budget_refund(clune_context *context, size_t bytes) {
  Spending *spending = &context->spending;
  spending->host_bytes -= bytes;
  if (spending->host_bytes < spending->settled_host_bytes)
    spending->settled_host_bytes = spending->host_bytes;
}

/* For flight.c: the seconds that the next command may take, and that all in the queue may. */
double budget_next_command(clune_context *context);
double budget_backlog(const clune_context *context);

#endif
