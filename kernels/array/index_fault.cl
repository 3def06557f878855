/* The words for its two lines are in engine/array/run/index_fault.c. */
#ifndef HAS_REPORT_INDEX
#define HAS_REPORT_INDEX

static __attribute__((noinline)) void report_index(global uint *record, long index, long extent,
                                                   long origin) {
  global DeferredFault *fault = (global DeferredFault *)record;
  if (!deferred_claim(fault, INDEX_SITE, index == 0 && origin == 1)) return;
  fault->values[0] = index;
  fault->values[1] = extent;
}
#endif
