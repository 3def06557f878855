#include "ops/fold/fold.h"

extern const char embedded_fold_map_cl[];

static const Template for_cpu = {"map", {embedded_fold_map_cl}};
static const Template for_gpu = {"map", {embedded_fold_map_cl}, true};

/* Chunks are many, since a user's elements may differ widely in cost. */
enum { CPU_JOBS_PER_UNIT = 32, CPU_SPAN_STEP = 1024 };

clune_status fold_map(const Fold *fold, const Region *outputs, int count) {
  const Traits *traits = &fold->context->traits;
  Variant variant = {.width = template_width(fold)};
  Instance instance;
  TRY(fold_prepare(fold, traits->gpu_shaped ? &for_gpu : &for_cpu, &variant,
                   (FusionRequest){.outputs = outputs, .output_count = count}, &instance));
  int64_t size = shape_size(fold->shape);
  int64_t share = divide_up(size, (int64_t)traits->compute_units * CPU_JOBS_PER_UNIT);
  cl_long span =
      traits->gpu_shaped ? variant.width : divide_up(share, CPU_SPAN_STEP) * CPU_SPAN_STEP;
  return template_launch(&instance, &ARGUMENT(span), 1,
                         divide_up(size, span * (int64_t)instance.kernel->group));
}
