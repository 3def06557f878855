#include "array/run/spelling.h"
#include "ops/common/arguments.h"
#include "ops/common/each.h"
#include "ops/sort/sort.h"

#include <math.h>

extern const char embedded_sort_search_cl[];

/* The table is read where it lies, and in its own dtype: a look-up must not cost a copy. */
typedef struct SearchTypes {
  clune_dtype stored, compared;
} SearchTypes;

static void write_prelude(Text *text, const void *data) {
  const SearchTypes *types = data;
  if (dtype_is_narrow(types->stored)) spell_narrow_functions(&(Speller){text}, 1);
  if (dtype_is_complex(types->compared)) text_add(text, "#define COMPLEX\n");
  text_format(text, "typedef %s Stored;\n#define AS_COMPARED(element) ",
              dtype_kernel_type(types->stored, 1).text);
  spell_cast(text, "(element)", types->stored, types->compared, 1);
  text_add(text, "\n");
  text_add(text, embedded_common_each_cl);
}

static clune_status launch_search(Held *held, clune_array *sorted, Node *values,
                                  const clune_search_desc *desc) {
  clune_context *context = held->context;
  const clune_shape *shape = &values->layout.shape;
  Region table, places;
  TRY(array_region(sorted, &table));
  TRY(array_new(context, shape, CLUNE_INT64, held_next(held), &places));

  SearchTypes types = {sorted->dtype, values->dtype};
  FusionRequest request = {.shape = shape,
                           .width = 1,
                           .inputs = &values,
                           .input_count = 1,
                           .outputs = &places,
                           .output_count = 1};
  KernelRecipe recipe = {.name = "searchsorted",
                         .source = embedded_sort_search_cl,
                         .key = &types,
                         .key_size = sizeof types,
                         .group = each_group(context),
                         .write = write_prelude,
                         .data = &types};
  Plan plan;
  Kernel *kernel;
  TRY(fusion_plan(context, &request, &plan));
  TRY(fusion_kernel(&plan, &recipe, &kernel));
  cl_long length = clune_array_size(sorted);
  cl_int right = desc->side == CLUNE_SIDE_RIGHT, origin = desc->origin;
  Argument arguments[] = {MEMORY_ARGUMENT(table.memory),
                          ARGUMENT(table.layout.offset),
                          ARGUMENT(table.layout.strides[0]),
                          ARGUMENT(length),
                          ARGUMENT(right),
                          ARGUMENT(origin)};
  return fusion_launch(&plan, kernel, arguments, COUNT_OF(arguments),
                       each_groups(context, kernel, shape_size(shape), 1));
}

/* Replaces a real number by the integer of `dtype` that has the same place. If there is none,
 * returns -1 for one that comes before them all, or 1. */
static int fit_to_integers(clune_scalar *value, clune_dtype dtype, clune_side side) {
  if (isnan(value->real)) return 1;
  value->real = side == CLUNE_SIDE_RIGHT ? floor(value->real) : ceil(value->real);
  int outside = scalar_side(*value, dtype);
  Element element;
  if (!outside && clune_scalar_store(*value, dtype, &element, NULL) == CLUNE_OK)
    *value = clune_scalar_load(dtype, &element);
  return outside;
}

static clune_status search(Held *held, clune_array *sorted, clune_operand values,
                           const clune_search_desc *desc) {
  clune_context *context = held->context;
  int64_t length = clune_array_size(sorted);
  clune_shape shape = values.array ? values.array->layout.shape : (clune_shape){0};
  int outside = 0;
  if (!values.array && dtype_is_integer(sorted->dtype) && values.scalar.kind != CLUNE_KIND_COMPLEX)
    outside = fit_to_integers(&values.scalar, sorted->dtype, desc->side);
  if (outside || length == 0 || shape_size(&shape) == 0)
    return clune_full(context, &shape, clune_integer(desc->origin + (outside > 0 ? length : 0)),
                      CLUNE_INT64, held_next(held));

  clune_dtype dtype;
  TRY(clune_result_type(context, (clune_operand[]){clune_array_operand(sorted), values}, 2,
                        &dtype));
  if (dtype_is_narrow(dtype)) {
    Element rounded;
    TRY(values.array ? held_cast(held, &values.array, dtype)
                     : scalar_store(values.scalar, dtype, &rounded, &context->error));
    if (!values.array) values.scalar = clune_scalar_load(dtype, &rounded);
  }
  Node *node;
  TRY(each_input(context, values, dtype_computed(dtype), &node));
  clune_status status = launch_search(held, sorted, node, desc);
  node_release(node);
  return status;
}

clune_status clune_searchsorted(clune_array *sorted, clune_operand values,
                                const clune_search_desc *desc, clune_array **result) {
  TRY(array_check(sorted));
  clune_context *context = sorted->context;
  clune_search_desc options = desc ? *desc : (clune_search_desc){0};
  if (values.array) TRY(array_check_in(context, values.array));
  TRY(result_check(context, result));
  TRY(origin_check(context, options.origin));
  if (options.side != CLUNE_SIDE_LEFT && options.side != CLUNE_SIDE_RIGHT)
    return INVALID(context, "%d is no side", (int)options.side);
  if (sorted->layout.shape.ndim != 1)
    return INVALID(context, "the sorted array must have one axis, got shape %s",
                   shape_text(&sorted->layout.shape).text);

  Held held = {context};
  clune_status status = search(&held, sorted, values, &options);
  if (status == CLUNE_OK) {
    held_last(&held)->storage->bounds =
        (Bounds){true, options.origin, options.origin + clune_array_size(sorted)};
    held_give(&held, held_last(&held), result);
  }
  return held_release(&held, status);
}
