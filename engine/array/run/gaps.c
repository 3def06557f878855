#include "array/run/gaps.h"

#include "array/run/spelling.h"
#include "runtime/launch.h"

extern const char embedded_array_gaps_cl[];

enum { GPU_GROUP = 64, CPU_SHARE = 1 << 14 };

bool gaps_find(const Layout *written, int64_t size, Gaps *gaps) {
  Layout box = layout_canonical(written);
  if (box.shape.ndim > GAP_AXES) return false;
  *gaps = (Gaps){.lengths = {0}};
  int64_t inner = 1, rows = shape_size(&box.shape);
  for (int axis = box.shape.ndim - 1; axis >= 0; axis--) {
    int64_t length = box.shape.dims[axis], stride = box.strides[axis];
    if (stride < inner) return false;
    rows /= length;
    gaps->lengths[axis] = length;
    gaps->strides[axis] = stride;
    gaps->first[axis] = box.offset + inner;
    gaps->run[axis] = stride - inner;
    gaps->count[axis] = rows * (length - 1) * (stride - inner);
    inner += (length - 1) * stride;
  }
  gaps->count[GAP_AXES] = box.offset;
  gaps->first[GAP_AXES + 1] = box.offset + inner;
  gaps->count[GAP_AXES + 1] = size - box.offset - inner;
  return true;
}

static int share_of(const clune_context *context) {
  return context->traits.gpu_shaped ? 1 : CPU_SHARE;
}

void gaps_write_source(const clune_context *context, size_t element_bytes, Text *text) {
  text_format(text, "typedef %s __attribute__((may_alias)) GapUnit;\n#define GAP_SHARE %d\n%s",
              spell_unit(element_bytes), share_of(context), embedded_array_gaps_cl);
}

int64_t gaps_groups(const clune_context *context, const GapCopy *copy, const Kernel *kernel) {
  return divide_up(copy->count, (int64_t)kernel->group * share_of(context));
}

typedef struct Alone {
  const clune_context *context;
  size_t element_bytes;
} Alone;

static void write_alone(Text *text, const void *data) {
  const Alone *alone = data;
  text_add(text, "#define GAPS_ALONE\n");
  gaps_write_source(alone->context, alone->element_bytes, text);
}

clune_status gaps_launch(clune_context *context, const GapCopy *copy) {
  KernelRecipe recipe = {.name = "copy_gaps_alone",
                         .label = "copy_gaps",
                         .key = &copy->element_bytes,
                         .key_size = sizeof copy->element_bytes,
                         .group = context->traits.gpu_shaped ? GPU_GROUP : 1,
                         .write = write_alone,
                         .data = &(Alone){context, copy->element_bytes}};
  Kernel *kernel = NULL;
  TRY(kernel_get(context, &recipe, &kernel));
  Argument arguments[] = {MEMORY_ARGUMENT(copy->from->block->memory), MEMORY_ARGUMENT(copy->to),
                          ARGUMENT(copy->gaps)};
  return launch_groups(context, kernel, arguments, COUNT_OF(arguments),
                       (size_t)gaps_groups(context, copy, kernel));
}
