#include "ops/index/exact_sums.h"

#include "ops/common/each.h"

extern const char embedded_index_exact_sums_cl[];

enum {
  EXPONENTS = 256,
  FLOAT_BITS = 24,
  LEAST_SPAN = 8,        /* of exponents to a sum */
  LEAST_ELEMENTS = 4096, /* with fewer, atomics wait for one another */
  WRITES_PER_ELEMENT = 4,
  MEMORY_PART = 8
};

/* How many exponents can share a sum of 63 bits, if all the writes went to it. */
static int span_of(const Selection *selection) {
  return __builtin_clzll((uint64_t)clune_array_size(selection->indices)) - FLOAT_BITS;
}

/* One more is for infinities and NaNs. */
static int64_t planes_of(const Selection *selection) {
  return divide_up(EXPONENTS, span_of(selection)) + 1;
}

bool exact_sums_suit(const Selection *selection) {
  const clune_context *context = selection->array->context;
  int64_t size = clune_array_size(selection->array);
  if (selection->array->dtype != CLUNE_FLOAT32 || !context->info.float64 || size < LEAST_ELEMENTS ||
      size > shape_size(&selection->shape) / WRITES_PER_ELEMENT || span_of(selection) < LEAST_SPAN)
    return false;
  uint64_t bytes = (uint64_t)(size * planes_of(selection) + 1) * sizeof(cl_long);
  return bytes <= context->settings.memory_limit / MEMORY_PART &&
         bytes <= context->traits.max_allocation;
}

static void write_prelude(Text *text, const void *data) {
  (void)data;
  text_add(text, "#define TOTALS\n");
}

static clune_status launch_totals(clune_context *context, const Planes *planes, cl_mem sums,
                                  cl_mem totals) {
  KernelRecipe recipe = {.name = "exact_totals",
                         .source = embedded_index_exact_sums_cl,
                         .group = each_group(context),
                         .write = write_prelude};
  Kernel *kernel = NULL;
  TRY(kernel_get(context, &recipe, &kernel));
  Argument arguments[] = {MEMORY_ARGUMENT(sums), ARGUMENT(*planes), MEMORY_ARGUMENT(totals)};
  return launch_groups(context, kernel, arguments, COUNT_OF(arguments),
                       (size_t)divide_up(planes->size, (int64_t)kernel->group));
}

clune_status exact_sums_add(Held *held, const Selection *selection, Node *values) {
  clune_array *target = selection->array;
  Selection into = *selection;
  into.planes = (Planes){clune_array_size(target), planes_of(selection), span_of(selection)};
  Region sums, totals;
  clune_shape all = {1, {into.planes.size * into.planes.count + 1}};
  TRY(array_new(held->context, &all, CLUNE_UINT64, held_next(held), &sums));
  into.array = held_last(held);
  TRY(clune_assign(into.array, clune_scalar_operand(clune_integer(0))));
  into.array->layout = layout_dense(&target->layout.shape);
  TRY(selection_write(&into, SELECT_ADD_EXACTLY, values, false));
  TRY(array_new(held->context, &target->layout.shape, target->dtype, held_next(held), &totals));
  clune_array *sum = held_last(held);
  TRY(launch_totals(held->context, &into.planes, sums.memory, totals.memory));
  TRY(held_binary(held, &sum, CLUNE_ADD, clune_array_operand(target)));
  return clune_assign(target, clune_array_operand(sum));
}
