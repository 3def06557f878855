/* The ways to run a product: each picks a kernel, and cuts the work up for it. */
#ifndef OPS_MATMUL_METHOD_H
#define OPS_MATMUL_METHOD_H

#include "ops/matmul/product.h"
#include "runtime/launch.h"

typedef struct Method {
  Kernel *kernel;
  int64_t groups;
  int64_t down, across;        /* the parts that a result is cut into */
  int64_t slices, slice_depth; /* each slice gives a result of its own, and these are added up */
  /* For the kernels that pack their operands: panels.cl on its way, warpgroups.cl beforehand. */
  Kernel *packer;
  int64_t packing_groups;
  size_t scratch_bytes;
  int64_t scratch_each; /* elements for each group, or packs for each of the batch */
  int panel_width, band;
} Method;

/* These two look at all of a product but its output. The second leaves the method alone unless it
 * suits. */
bool suits_pipeline(const clune_context *context, const Product *product);
clune_status offer_warpgroups(clune_context *context, const Product *product, Method *method);
/* The same, but it may replace the product by its transpose. */
clune_status offer_thin(clune_context *context, Product *product, Method *method);

/* Leaves the kernel NULL if the device's groups or local memory are too small. */
clune_status choose_tiles(clune_context *context, const Product *product, Method *method);
clune_status choose_pipeline(clune_context *context, const Product *product, Method *method);
clune_status choose_panels(clune_context *context, const Product *product, Method *method);

/* product_write_types, and then kernels/matmul/vectors.cl. */
void panels_write_types(Text *text, clune_dtype dtype);
/* A kernel of the program that choose_panels uses. */
clune_status panels_kernel(clune_context *context, clune_dtype dtype, const char *name,
                           Kernel **kernel);

/* Cuts the depth into at most `slices`, each a multiple of `step` but the last. */
static inline void method_slice(Method *method, int64_t depth, int64_t slices, int64_t step) {
  method->slice_depth = divide_up(divide_up(depth, slices), step) * step;
  method->slices = divide_up(depth, method->slice_depth);
}

#endif
