/* The faults of drivers that clune steers round. Code asks for a quirk, never for a driver. */
#ifndef RUNTIME_QUIRKS_H
#define RUNTIME_QUIRKS_H

#include "base/text.h"
#include "clune/context.h"

/* Columns: the quirk, and the drivers that have it, as quirks.c recognises them. */
#define QUIRK_TABLE(ROW)                                                                           \
  /* Each item gets its own copy of a local variable that all set before they read it. */          \
  ROW(QUIRK_COPIES_LOCALS, POCL)                                                                   \
  /* A kernel's local variable, folded as a constant into a static function, crashes the build. */ \
  ROW(QUIRK_FOLDS_LOCALS, POCL)                                                                    \
  /* Near a barrier in a loop or under an `if`, all items follow the first through a branch. */    \
  ROW(QUIRK_MERGES_BRANCHES, POCL)                                                                 \
  /* A value that was loaded before a barrier is loaded again after it, when it may have changed.  \
   */                                                                                              \
  ROW(QUIRK_REPEATS_LOADS, POCL_7)                                                                 \
  /* A loop in a function marked always_inline reads from the wrong places. */                     \
  ROW(QUIRK_SPOILS_INLINED, RUSTICL)                                                               \
  /* A mask selects too few elements, and the interpreter's build crashes. It is never opened. */  \
  ROW(QUIRK_DECLINED, LLVMPIPE)                                                                    \
  /* The compiler counts its errors on stderr, unless carets are off. */                           \
  ROW(QUIRK_COUNTS_ERRORS, POCL)                                                                   \
  /* The build log reports progress, or warns of every kernel. */                                  \
  ROW(QUIRK_CHATTY_LOG, NVIDIA | INTEL_CPU)                                                        \
  /* native_divide, native_exp and their kin have about half a float's bits. */                    \
  ROW(QUIRK_ROUGH_NATIVES, INTEL_CPU)                                                              \
  /* A kernel without parameters does not build when their names are asked for. */                 \
  ROW(QUIRK_NEEDS_PARAMETER, NVIDIA)                                                               \
  /* Every kernel claims a limit of 256 items, but runs at the size that it names. */              \
  ROW(QUIRK_UNDERSTATES_GROUP, NVIDIA)                                                             \
  /* CUDA 13.0's assembler for Hopper drops the negation in max(max(a, -b), c) of integers. */     \
  ROW(QUIRK_LOSES_NEGATION, NVIDIA)

typedef enum Quirk { QUIRK_TABLE(CLUNE_ENUMERATOR) QUIRK_END } Quirk;

typedef uint32_t Quirks; /* a bit for each */

Quirks quirks_of(const clune_device_info *device);

/* Sets what only the environment can tell a driver. Needs the process lock. False without memory.
 */
bool quirks_prepare(Quirks quirks);

static inline bool quirks_have(Quirks quirks, Quirk quirk) {
  return quirks >> quirk & 1;
}

/* Every program is built with these, so a kernel asks with #ifdef CLUNE_QUIRK_NAME. */
void quirks_write_options(Quirks quirks, Text *options);

#endif
