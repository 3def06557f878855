/* Splits an arranged plan into what shapes the source text, the key, and what is passed in. */
#ifndef ARRAY_RUN_PLAN_KEY_H
#define ARRAY_RUN_PLAN_KEY_H

#include "array/run/plan.h"

void plan_write_key(Plan *plan);
/* Fills `values`; false if they do not fit. */
bool plan_pack_values(Plan *plan);

/* The room that a constant takes among the values. */
static inline size_t constant_bytes(clune_dtype dtype) {
  return dtype_size(dtype) < 4 ? 4 : dtype_size(dtype);
}

#endif
