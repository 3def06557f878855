/* Bounds on code that the host does not control. clune_script_desc's limits are made of these. */
#ifndef CLUNE_BUDGET_H
#define CLUNE_BUDGET_H

#include "types.h"

typedef struct clune_budget {
  /* Asked before every command and build, and during waits; may be NULL. While it gives true, they
   * fail with CLUNE_STOPPED. What is already queued still runs. It may call clune_now. */
  bool (*stop)(void *user);
  void *user;
  /* If not zero, one piece of device work that would take longer than this and than 0.1 s is
   * refused with CLUNE_STOPPED, and calls wait rather than queue more than 0.1 s of work. Both go
   * by estimates. */
  double seconds;
  uint64_t reserved[8];
} clune_budget;

/* Puts `budget` in force, or none for NULL, and gives the one that it replaces. The context borrows
 * it until then. */
CLUNE_API const clune_budget *clune_budget_set(clune_context *context, const clune_budget *budget);

/* About how much host memory the context's handles and pending expressions take. */
CLUNE_API uint64_t clune_host_bytes(const clune_context *context);

#endif
