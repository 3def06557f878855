#include "array/run/template.h"

#include "base/line_markers.h"
#include "runtime/tape.h"
#include "runtime/transfer.h"

#include <stdlib.h>
#include <string.h>

enum {
  MOST_WIDTH = 8,
  GPU_LOAD_BYTES = 16,
  GPU_PARTIAL_BYTES = 64, /* of one vector of partials */
  CPU_PARTIAL_BYTES = 128,
  LEAST_LASTING_BYTES = 4096
};

/* Has no padding, since it is compared byte by byte. */
typedef struct TemplateKey {
  const Template *template;
  uint64_t identity[2];
  Variant variant;
  int has_segments;
} TemplateKey;

typedef struct Assembly {
  const Fold *fold;
  const Template *template;
  const Variant *variant;
} Assembly;

int64_t power_of_two_within(int64_t value) {
  int64_t power = 1;
  while (power <= value / 2) power *= 2;
  return power;
}

int template_width(const Fold *fold) {
  if (fold->op.lengthy) return 1;
  int64_t value_bytes = (int64_t)fold->op.value_bytes;
  int64_t width =
      fold->context->traits.gpu_shaped
          ? least(GPU_LOAD_BYTES / (int64_t)fold->element_bytes, GPU_PARTIAL_BYTES / value_bytes)
          : CPU_PARTIAL_BYTES / value_bytes;
  return (int)power_of_two_within(least(width, MOST_WIDTH));
}

static bool is_segmented(const Fold *fold, const Variant *variant) {
  return fold->op.has_segments || variant->lines;
}

size_t template_partial_bytes(const Fold *fold, const Variant *variant) {
  size_t bytes = fold->op.value_bytes;
  return is_segmented(fold, variant) ? 2 * (size_t)most((int64_t)bytes, sizeof(cl_uint)) : bytes;
}

static void write_template(Text *text, const void *data) {
  const Assembly *assembly = data;
  const Variant *variant = assembly->variant;
  const Fold *fold = assembly->fold;
  const struct {
    const char *name;
    int value;
  } constants[] = {{"GPU_SHAPED", fold->context->traits.gpu_shaped},
                   {"UNITS", fold->context->traits.compute_units},
                   {"COLUMNS", variant->columns},
                   {"LINES", variant->lines},
                   {"STEPS", variant->steps},
                   {"BAND", variant->band},
                   {"ROUNDS", fold->op.rounds},
                   {"HAS_STORE", fold->op.stores},
                   {"HAS_SEGMENTS", fold->op.has_segments},
                   {"SEGMENTED", is_segmented(fold, variant)},
                   {"PARTIAL_BYTES", (int)template_partial_bytes(fold, variant)}};
  for (size_t i = 0; i < COUNT_OF(constants); i++)
    text_format(text, "#define %s %d\n", constants[i].name, constants[i].value);
  text_add(text, "#define INLINE FUSED_INLINE\n");
  fold->op.write(text, &fold->op, variant->width);
  for (size_t i = 0; i < MAX_TEMPLATE_FILES && assembly->template->files[i]; i++)
    text_add(text, assembly->template->files[i]);
  if (fold->op.write_after) fold->op.write_after(text, &fold->op);
}

/* Puts the places in a failed build's message in terms of the source's #line markers. */
static void locate_errors(const Plan *plan, const KernelRecipe *recipe) {
  Error *error = &plan->context->error;
  Text source = {0}, located = {0};
  fusion_write_source(plan, recipe, &source);
  follow_line_markers(&located, error->message, text_string(&source));
  if (!source.failed && !located.failed) error_write(error, "%s", text_string(&located));
  text_free(&source);
  text_free(&located);
}

clune_status template_build(const Fold *fold, const Template *template, const Variant *variant,
                            Instance *instance) {
  const Operator *op = &fold->op;
  TemplateKey key = {template, {op->identity[0], op->identity[1]}, *variant, op->has_segments};
  Assembly assembly = {fold, template, variant};
  KernelRecipe recipe = {.name = template->name,
                         .label = op->label,
                         .key = &key,
                         .key_size = sizeof key,
                         .group = template->gpu ? GPU_GROUP : 1,
                         .write = write_template,
                         .data = &assembly};
  clune_status status = fusion_kernel(&instance->plan, &recipe, &instance->kernel);
  if (status == CLUNE_BUILD) locate_errors(&instance->plan, &recipe);
  TRY(status);
  instance->fold = fold;
  instance->variant = *variant;
  instance->partial_bytes = template_partial_bytes(fold, variant);
  instance->one_launch = fold->context->traits.nvidia && instance->kernel->group % WARP == 0;
  return CLUNE_OK;
}

clune_status template_launch(const Instance *instance, const Argument *arguments, size_t count,
                             int64_t groups) {
  const Fold *fold = instance->fold;
  Argument all[MAX_TEMPLATE_ARGUMENTS];
  memcpy(all, arguments, count * sizeof *all);
  memcpy(all + count, fold->arguments, fold->argument_count * sizeof *all);
  return fusion_launch(&instance->plan, instance->kernel, all, count + fold->argument_count,
                       (size_t)groups);
}

typedef struct Lasting {
  Block *block;
  cl_uint epoch;
} Lasting;

static void trim_lasting(clune_context *context, void *state) {
  Lasting *lasting = state;
  pool_give(context, lasting->block);
  *lasting = (Lasting){0};
}

static void close_lasting(clune_context *context, void *state) {
  trim_lasting(context, state);
  free(state);
}

static clune_status renew_lasting(clune_context *context, Lasting *lasting, size_t bytes) {
  Block *block = NULL;
  TRY(pool_take(context, (size_t)most(2 * power_of_two_within((int64_t)bytes), LEAST_LASTING_BYTES),
                &block));
  cl_uchar zero = 0;
  clune_status status = transfer_fill(context, block->memory, 0, block->bytes, &zero, sizeof zero);
  pool_give(context, status == CLUNE_OK ? lasting->block : block);
  if (status == CLUNE_OK) *lasting = (Lasting){block, 0};
  return status;
}

clune_status template_lasting_memory(clune_context *context, AttachmentSlot slot, size_t bytes,
                                     cl_mem *memory, cl_uint *epoch) {
  Attachment *attachment = &context->attachments[slot];
  if (!attachment->state) {
    Lasting *made = calloc(1, sizeof *made);
    if (!made) return NO_MEMORY(context);
    *attachment = (Attachment){made, trim_lasting, close_lasting};
  }
  Lasting *lasting = attachment->state;
  if (epoch && context->tape) {
    /* A replay repeats the epoch, so it needs memory that it has zeroed itself. */
    TRY(renew_lasting(context, lasting, bytes));
  } else if (!lasting->block || lasting->block->bytes < bytes || lasting->epoch == CL_UINT_MAX) {
    TRY(tape_pause(context));
    TRY(tape_resume(context, renew_lasting(context, lasting, bytes)));
  }
  *memory = lasting->block ? lasting->block->memory : NULL;
  if (epoch) *epoch = ++lasting->epoch;
  return CLUNE_OK;
}
