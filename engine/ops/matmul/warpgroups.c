/* When a product goes to kernels/matmul/warpgroups.cl. */
#include "ops/matmul/method.h"
#include "runtime/hopper.h"

extern const char embedded_matmul_warpgroups_cl[];

enum { ROWS = 128, COLUMNS = 256, GROUP = 256, PACK_BYTES = 16, SLAB_PACKS = 8, STAGES = 4 };
/* Packing must be repaid. The instructions' sums round towards zero, which a deeper product would
 * show. */
enum { LEAST_SIDE = 768, LEAST_DEPTH = 256, MOST_DEPTH = 1 << 16, MEMORY_PART = 8 };

static void write_instruction(Text *text, clune_dtype dtype) {
  bool narrow = dtype_is_narrow(dtype);
  text_format(text, "#define IS_TF32 %d\n#define FACTORS \"%s\"\n#define SUMS", !narrow,
              !narrow                   ? "tf32"
              : dtype == CLUNE_BFLOAT16 ? "bf16"
                                        : "f16");
  for (int k = 0; k < COLUMNS / 2; k++) text_format(text, "%s \"+f\"(sums[%d])", k ? "," : "", k);
  text_format(text,
              "\n#define INSTRUCTION \"wgmma.mma_async.sync.aligned.m64n%dk%d.f32.\" FACTORS \".\" "
              "FACTORS \" {",
              COLUMNS, narrow ? 16 : 8);
  for (int k = 0; k < COLUMNS / 2; k++) text_format(text, "%s%%%d", k ? ", " : "", k);
  text_format(text, "}, %%%d, %%%d, 1, 1, 1%s;\"\n", COLUMNS / 2, COLUMNS / 2 + 1,
              narrow ? ", 0, 0" : "");
}

static void write_warpgroups(Text *text, const void *data) {
  clune_dtype dtype = *(const clune_dtype *)data;
  text_format(text,
              "#define ROWS %d\n#define COLUMNS %d\n#define SLAB_PACKS %d\n#define STAGES %d\n",
              ROWS, COLUMNS, SLAB_PACKS, STAGES);
  text_add(text, "#define HOPPER \"" HOPPER_MARK "\"\n");
  write_instruction(text, dtype);
  product_write_types(text, dtype_of(CLUNE_KIND_UNSIGNED, dtype_size(dtype)));
}

static Method cut(const Product *product) {
  int64_t size = (int64_t)dtype_size(product->dtype), batches = shape_size(&product->batch);
  int64_t slabs = divide_up(product->depth * size, SLAB_PACKS * PACK_BYTES);
  Method method = {.down = divide_up(product->rows, ROWS),
                   .across = divide_up(product->columns, COLUMNS),
                   .slices = 1,
                   .panel_width = (int)slabs};
  method.groups = batches * method.down * method.across;
  method.scratch_each = (method.down * ROWS + method.across * COLUMNS) * slabs * SLAB_PACKS;
  method.packing_groups = batches * method.scratch_each / GROUP;
  method.scratch_bytes = (size_t)(batches * method.scratch_each) * PACK_BYTES;
  return method;
}

static bool suits(const clune_context *context, const Product *product) {
  const Traits *traits = &context->traits;
  if (!traits->nvidia || traits->refuses_hopper || traits->generation != 9 ||
      traits->max_group < GROUP || product->subtract ||
      !(dtype_is_narrow(product->dtype) || (product->fast && product->dtype == CLUNE_FLOAT32)) ||
      product->rows < LEAST_SIDE || product->columns < LEAST_SIDE || product->depth < LEAST_DEPTH ||
      product->depth > MOST_DEPTH)
    return false;
  Method method = cut(product);
  return 3 * method.groups >= (int64_t)traits->compute_units &&
         method.scratch_bytes <= context->settings.memory_limit / MEMORY_PART &&
         method.scratch_bytes <= traits->max_allocation;
}

clune_status offer_warpgroups(clune_context *context, const Product *product, Method *method) {
  if (!suits(context, product)) return CLUNE_OK;
  const clune_dtype *dtype = &product->dtype;
  KernelRecipe recipe = {"matmul_pack",
                         NULL,
                         embedded_matmul_warpgroups_cl,
                         dtype,
                         sizeof *dtype,
                         GROUP,
                         write_warpgroups,
                         dtype,
                         .for_hopper = true};
  Method found = cut(product);
  clune_status status = kernel_get(context, &recipe, &found.packer);
  recipe.name = "matmul";
  if (!status) status = kernel_get(context, &recipe, &found.kernel);
  if (!status) *method = found;
  if (status != CLUNE_BUILD) return status;
  /* The assembler of CUDA 12 refuses so much local memory. */
  context->traits.refuses_hopper = true;
  context_log(context, CLUNE_LOG_WARNING, "using slower products: %s", context->error.message);
  return CLUNE_OK;
}
