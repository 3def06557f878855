/* Reductions of small arrays on the device, all through one kernel for each dtype. */
#include "ops/fold/reduction.h"

extern const char embedded_fold_reduce_small_cl[];

typedef struct SmallKey {
  clune_dtype input, working, output;
} SmallKey;

static void write_small(Text *text, const void *data) {
  const SmallKey *key = data;
  text_format(text, "#define SMALL_LANES %d\ntypedef %s In;\ntypedef %s Out;\n", SMALL_LANES,
              dtype_kernel_type(key->input, 1).text, dtype_kernel_type(key->output, 1).text);
  text_add(text, "#define INLINE static inline __attribute__((always_inline))\n");
  for (clune_reduction kind = 0; kind < CLUNE_REDUCTION_END; kind++)
    text_format(text, "#define reduction_%s %d\n", clune_reduction_name(kind), kind);
  builtin_write_arithmetic(text, key->working);
}

static clune_status launch_small(const Reduction *reduction, clune_context *context,
                                 const Region *input, cl_mem results) {
  /* Counts and positions are worked out in the same type as values, so it has to be wide. */
  clune_dtype working = builtin_widened(reduction->working);
  bool gives_element = !reduction_tests(reduction->kind) && !reduction_locates(reduction->kind);
  SmallKey key = {input->dtype, working,
                  gives_element && !dtype_is_inexact(working) ? reduction->result : working};
  KernelRecipe recipe = {.name = "reduce_small",
                         .source = embedded_fold_reduce_small_cl,
                         .key = &key,
                         .key_size = sizeof key,
                         .group = context->traits.gpu_shaped ? SMALL_LANES : 1,
                         .write = write_small,
                         .data = &key};
  Kernel *kernel = NULL;
  TRY(kernel_get(context, &recipe, &kernel));
  Lines lines = reduction->reach.lines;
  cl_int length = (cl_int)lines.length, inner = (cl_int)lines.inner;
  cl_int kind = (cl_int)reduction->kind, origin = reduction->origin;
  cl_float divisor = (float)reduction->divisor;
  Argument arguments[] = {MEMORY_ARGUMENT(input->memory),
                          ARGUMENT(length),
                          ARGUMENT(inner),
                          ARGUMENT(kind),
                          dtype_needs_float64(working) ? ARGUMENT(reduction->divisor)
                                                       : ARGUMENT(divisor),
                          ARGUMENT(origin),
                          MEMORY_ARGUMENT(results)};
  return launch_groups(context, kernel, arguments, COUNT_OF(arguments),
                       (size_t)(lines.outer * lines.inner));
}

clune_status reduce_small_on_device(const Reduction *reduction, clune_array *array,
                                    cl_mem results) {
  clune_array *reordered = NULL, *holder = NULL;
  if (reduction->reach.reordered) {
    Layout layout = layout_permute(&array->layout, reduction->reach.order);
    TRY(array_view(array, &layout, &reordered));
  }
  Region input;
  clune_status status = array_dense_region(reordered ? reordered : array, &holder, &input);
  if (status == CLUNE_OK) status = launch_small(reduction, array->context, &input, results);
  clune_array_release(holder);
  clune_array_release(reordered);
  return status;
}
