/* OpenCL C for operations and conversions, shared by fused kernels and the interpreter. */
#ifndef ARRAY_RUN_SPELLING_H
#define ARRAY_RUN_SPELLING_H

#include "array/graph/operations.h"
#include "base/text.h"
#include "runtime/context.h"

/* Remembers what a source has defined so far. Starts as zeros but for the first two. */
typedef struct Speller {
  Text *text;
  const Traits *traits;
  bool narrow, narrow_vectors;
  bool helpers[CLUNE_DTYPE_END];
  bool functions[CLUNE_OP_END][CLUNE_DTYPE_END];
} Speller;

/* Whether the spelling holds for vectors, rather than for one lane at a time. */
bool spelling_takes_vectors(clune_op op, clune_dtype dtype);

/* Defines fused_NAME_DTYPE over `width` lanes, unless it is there already. */
void spell_function(Speller *speller, clune_op op, clune_dtype dtype, int width);

/* Defines what spell_cast needs for floats of 16 bits, unless it is there already. */
void spell_narrow_functions(Speller *speller, int width);

bool cast_takes_vectors(const Traits *traits, clune_dtype from, clune_dtype to);
/* An expression that converts `value`. */
void spell_cast(Text *text, const char *value, clune_dtype from, clune_dtype to, int width);

/* A type that moves elements of this size, whatever their dtype. */
const char *spell_unit(size_t bytes);

/* What follows a vector's name to pick one lane: ".s3", ".s67" if complex, "" for a width of 1. */
typedef struct LaneName {
  char text[8];
} LaneName;
LaneName spell_lane(clune_dtype dtype, int width, int lane);

#endif
