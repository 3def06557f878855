/* What the hosts of the reduction, scan and selection templates share. */
#ifndef ARRAY_RUN_TEMPLATE_H
#define ARRAY_RUN_TEMPLATE_H

#include "array/run/fold.h"

extern const char embedded_fold_lanes_cl[], embedded_fold_warp_cl[];

enum { GPU_GROUP = 256, WARP = 32, MAX_TEMPLATE_FILES = 6 };

typedef struct Template {
  const char *name;                      /* of its kernel function */
  const char *files[MAX_TEMPLATE_FILES]; /* the last has the kernel */
  bool gpu;                              /* it runs in groups; otherwise an item is a group */
} Template;

/* The constants that a template is compiled with. */
typedef struct Variant {
  int width;
  int columns; /* vectors lie across lines, not along them */
  int lines;   /* a flat scan starts a segment at each line */
  int steps;   /* the vectors that an item of a tile holds */
  int band;    /* the most vectors of columns that an item walks */
} Variant;

/* A template, built for a fold. */
typedef struct Instance {
  const Fold *fold;
  Variant variant;
  Plan plan;
  Kernel *kernel;
  size_t partial_bytes;
  bool one_launch; /* the kernel has warps, and its groups may wait for one another */
} Instance;

static inline int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b) {
  return a > b ? a : b;
}

/* The nearest to `value` from 1 to `high`. */
static inline int64_t from_one_to(int64_t high, int64_t value) {
  return most(1, least(value, high));
}

int64_t power_of_two_within(int64_t value);

/* The widest vector that suits the device and the fold's types. */
int template_width(const Fold *fold);
size_t template_partial_bytes(const Fold *fold, const Variant *variant);

/* For an instance whose plan is arranged for the variant's width. */
clune_status template_build(const Fold *fold, const Template *template, const Variant *variant,
                            Instance *instance);

/* The reduction template, for an instance with a plan of any width. `result` is dense. */
clune_status reduce_launch(const Fold *fold, Lines lines, cl_mem result, Instance *instance);

/* `arguments` are the template's own. The operator's follow them. */
clune_status template_launch(const Instance *instance, const Argument *arguments, size_t count,
                             int64_t groups);

/* Device memory that lasts between launches and starts as zeros, in one of the context's slots. The
 * epoch, unless NULL, is never 0 and has not been given out since the memory was last zeroed. */
clune_status template_lasting_memory(clune_context *context, AttachmentSlot slot, size_t bytes,
                                     cl_mem *memory, cl_uint *epoch);

#endif
