/* The record of runtime/deferred.h. A program may have this file any number of times. */
#ifndef DEFERRED_VALUES
#define DEFERRED_VALUES 14

typedef struct {
  uint taken, line;
  ulong site;
  long values[DEFERRED_VALUES];
} DeferredFault;

/* True for the first fault alone, which then sets the values that its line mentions. */
static inline bool deferred_claim(global DeferredFault *fault, ulong site, uint line) {
  if (atomic_xchg(&fault->taken, 1)) return false;
  fault->site = site;
  fault->line = line;
  return true;
}
#endif
