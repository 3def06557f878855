/* The engine's own kernels, found by a structural key before any source is written. */
#ifndef RUNTIME_KERNEL_H
#define RUNTIME_KERNEL_H

#include "base/text.h"
#include "runtime/context.h"

/* Belongs to the context, which drops the least recently used of many hundreds: look a kernel up
 * in each call that needs it. */
typedef struct Kernel {
  cl_kernel handle;
  const char *name;
  size_t group; /* the GROUP that it was built with */
} Kernel;

/* The source starts with `#define GROUP n`, `#define NVIDIA 1` or `CLANG_CPU` if the traits say
 * so, the float64 pragma if the device has it, and contraction off; then comes what `write` adds,
 * then `source`. Division and square roots are correctly rounded where the device can. */
typedef struct KernelRecipe {
  const char *name;   /* of the kernel function */
  const char *label;  /* for profiles, if not the name */
  const char *source; /* an embedded file: its address, not its text, is part of the key */
  /* With `name`, `source` and `group`, all that decides the text. Compared byte by byte. */
  const void *key;
  size_t key_size;
  /* The size wanted. GROUP is this, cut to the context's limit, then halved until the built kernel
   * and its local memory fit. It may be 1, or no power of two. */
  size_t group;
  void (*write)(Text *text, const void *data); /* may be NULL */
  const void *data;
  bool for_hopper; /* as runtime/hopper.h describes */
  bool insists;    /* it requires GROUP, and is worth having where a driver understates its limit */
} KernelRecipe;

/* Allocates nothing when the kernel is already built. After CLUNE_BUILD the message has the log. */
clune_status kernel_get(clune_context *context, const KernelRecipe *recipe, Kernel **kernel);

/* The text that kernel_get would try first. */
void kernel_write_source(const clune_context *context, const KernelRecipe *recipe, Text *text);

#endif
