/* Random numbers from Philox4x32-10. One seed gives the same uniform and integer values on every
 * device and in every release. The arrays fuse with what reads them. */
#ifndef CLUNE_RANDOM_H
#define CLUNE_RANDOM_H

#include "types.h"

/* A generator is a plain value that belongs to no context: start it as {seed}, and copy it to save
 * its state. Each stream of a seed is independent of the others. */
typedef struct clune_rng {
  uint64_t seed, stream;
  uint64_t position; /* the next block of 128 bits; a call that succeeds moves it on */
  uint64_t reserved[4];
} clune_rng;

/* A seed from the operating system. `why` may be NULL. */
CLUNE_API clune_status clune_random_seed(uint64_t *seed, clune_message *why);

/* Floats from `low` up to but not including `high`. CLUNE_AUTO gives the default float. */
CLUNE_API clune_status clune_random_uniform(clune_context *context, clune_rng *rng,
                                            const clune_shape *shape, double low, double high,
                                            clune_dtype dtype, clune_array **result);

CLUNE_API clune_status clune_random_normal(clune_context *context, clune_rng *rng,
                                           const clune_shape *shape, double mean, double std,
                                           clune_dtype dtype, clune_array **result);

/* Integers from `low` to `high`, both included. CLUNE_AUTO gives int64. For uint64, a negative
 * limit stands for its two's complement. */
CLUNE_API clune_status clune_random_integers(clune_context *context, clune_rng *rng,
                                             const clune_shape *shape, int64_t low, int64_t high,
                                             clune_dtype dtype, clune_array **result);

/* Counts (int64) with these real means, which broadcast to `shape`. A mean in an array that is not
 * from 0 to CLUNE_MAX_POISSON_MEAN gives -1; as a number it is an error. */
#define CLUNE_MAX_POISSON_MEAN 1e12
CLUNE_API clune_status clune_random_poisson(clune_context *context, clune_rng *rng,
                                            const clune_shape *shape, clune_operand mean,
                                            clune_array **result);

#endif
