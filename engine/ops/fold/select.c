/* nonzero, and selection by a mask. */
#include "clune/scan.h"

#include "clune/reduce.h"
#include "ops/common/arguments.h"
#include "ops/fold/fold.h"
#include "ops/fold/transposed.h"
#include "runtime/tape.h"
#include "runtime/transfer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

extern const char embedded_fold_select_counting_cl[];

/* The count is known only after the kernel has run. Where memory allows, it writes to room for
 * every element, and so runs once. The result stays there unless it fills less than a part. */
enum { FILLED_PART = 4 };

typedef struct Selection {
  clune_array *mask;   /* of any dtype; it broadcasts to the values */
  clune_array *values; /* NULL selects positions */
  int origin;
} Selection;

static clune_dtype chosen_dtype(const Selection *selection) {
  return selection->values ? selection->values->dtype : CLUNE_INT64;
}

static const clune_shape *selection_shape(const Selection *selection) {
  return &(selection->values ? selection->values : selection->mask)->layout.shape;
}

static void write_counting(Text *text, const Operator *op, int width) {
  (void)width;
  text_format(text, "#define POSITIONS %d\n", (int)op->identity[0]);
  text_add(text, embedded_fold_select_counting_cl);
}

/* The kernel, ready to run, and the values of its arguments. */
typedef struct Selector {
  Fold fold;
  Instance instance;
  cl_mem chosen, count;
  cl_long capacity;
  cl_int origin;
} Selector;

static clune_status add_input(Fold *fold, clune_array *array, clune_dtype dtype) {
  Held held = {fold->context};
  clune_status status = transposed_copy(&held, &array, NULL);
  return held_release(&held, status ? status : fold_add_input(fold, array, false, dtype));
}

/* The caller releases the fold's inputs, whatever the status. */
static clune_status start_selector(const Selection *selection, Selector *selector) {
  clune_array *values = selection->values;
  Fold *fold = &selector->fold;
  *fold = (Fold){.context = selection->mask->context,
                 .op = {.label = values ? "select" : "nonzero",
                        .identity = {values == NULL},
                        .value_bytes = sizeof(cl_ulong),
                        .write = write_counting},
                 .shape = selection_shape(selection),
                 .element_bytes = dtype_size((values ? values : selection->mask)->dtype),
                 .arguments = {MEMORY_ARGUMENT(selector->chosen), MEMORY_ARGUMENT(selector->count),
                               ARGUMENT(selector->capacity), ARGUMENT(selector->origin)},
                 .argument_count = 4};
  selector->origin = selection->origin;
  TRY(add_input(fold, selection->mask, CLUNE_BOOL));
  if (values) TRY(add_input(fold, values, values->dtype));
  return select_prepare(fold, values ? fold->element_bytes : sizeof(cl_ushort),
                        &selector->instance);
}

static clune_status launch(Selector *selector, cl_mem chosen, int64_t capacity, cl_mem count) {
  selector->chosen = chosen;
  selector->capacity = capacity;
  selector->count = count;
  return select_run(&selector->instance);
}

/* Fills as much of `chosen` as there is to fill. Waits for the count, unless that is NULL. */
static clune_status launch_and_count(Selector *selector, Buffer *chosen, int64_t *count) {
  Block *counter = NULL;
  TRY(pool_take(chosen->context, sizeof *count, &counter));
  clune_status status = launch(selector, chosen->block->memory, chosen->size, counter->memory);
  if (status == CLUNE_OK && count)
    status = transfer_download(chosen->context, counter->memory, 0, count, sizeof *count);
  pool_give(chosen->context, counter);
  return status;
}

static int64_t affordable_capacity(const Fold *fold, clune_dtype dtype) {
  int64_t size = shape_size(fold->shape);
  return fold_can_spare(fold->context, size, dtype) ? size : 0;
}

/* Leaves in `*chosen` a buffer of exactly `count` elements. */
static clune_status fit_to_count(Selector *selector, int64_t count, Buffer **chosen) {
  Buffer *first = *chosen;
  if (count <= first->size && count >= first->size / FILLED_PART) {
    first->size = count;
    return CLUNE_OK;
  }
  TRY(buffer_new(first->context, first->dtype, count, chosen));
  clune_status status =
      count > first->size
          ? launch_and_count(selector, *chosen, NULL)
          : transfer_copy(first->context, first->block->memory, 0, (*chosen)->block->memory, 0,
                          (size_t)count * dtype_size(first->dtype));
  buffer_release(first);
  return status;
}

/* How many of a storage's elements are true, so that a mask is counted once. */
typedef struct Truths {
  Memo memo;
  int64_t count;
} Truths;

static void release_truths(Memo *memo) {
  free(memo);
}

/* How often the selection looks at every element of the mask's storage; 0 if it is not so even, or
 * if a host program may change them. */
static int64_t looks_at_each(const Selection *selection) {
  const Storage *storage = selection->mask->storage;
  Layout elements = layout_canonical(&selection->mask->layout);
  if (storage->buffer ? storage->buffer->shared : storage->pending->weight.shared) return 0;
  if (!layout_is_dense(&elements) || shape_size(&elements.shape) != storage->size) return 0;
  return shape_size(selection_shape(selection)) / storage->size;
}

static clune_status select_counted(const Selection *selection, Selector *selector, Buffer **chosen,
                                   int64_t *count) {
  clune_context *context = selector->fold.context;
  clune_dtype dtype = chosen_dtype(selection);
  Storage *storage = selection->mask->storage;
  int64_t looks = looks_at_each(selection);
  if (looks && storage->memo && storage->memo->release == release_truths) {
    *count = ((const Truths *)storage->memo)->count * looks;
    TRY(buffer_new(context, dtype, *count, chosen));
    return launch_and_count(selector, *chosen, NULL);
  }
  TRY(buffer_new(context, dtype, affordable_capacity(&selector->fold, dtype), chosen));
  TRY(launch_and_count(selector, *chosen, count));
  Truths *truths = looks ? malloc(sizeof *truths) : NULL;
  if (truths) {
    *truths = (Truths){{release_truths}, *count / looks};
    storage_remember(storage, &truths->memo);
  }
  return fit_to_count(selector, *count, chosen);
}

static clune_status select_on_device(const Selection *selection, clune_array **result) {
  Buffer *chosen = NULL;
  int64_t count = 0;
  Selector selector;
  const Fold *fold = &selector.fold;
  clune_status status = start_selector(selection, &selector);
  if (status == CLUNE_OK) status = select_counted(selection, &selector, &chosen, &count);
  nodes_release(fold->inputs, fold->input_count);
  if (status == CLUNE_OK) return array_from_buffer(chosen, &(clune_shape){1, {count}}, result);
  buffer_release(chosen);
  return status;
}

/* Small arrays: the call has to wait anyway, so the host reads them and does the work. */

static clune_status read_truths(const Selection *selection, bool *truths, size_t size) {
  clune_array view = *selection->mask, *converted = NULL;
  view.layout = layout_broadcast(&view.layout, selection_shape(selection));
  if (view.dtype != CLUNE_BOOL) TRY(clune_astype(&view, CLUNE_BOOL, &converted));
  clune_status status = clune_read(converted ? converted : &view, truths, size);
  clune_array_release(converted);
  return status;
}

/* `elements` has room for all, and receives the chosen. */
static clune_status pack_on_host(const Selection *selection, unsigned char *elements, size_t size,
                                 int64_t *count) {
  bool truths[HOST_COPY_LIMIT];
  size_t bytes = dtype_size(chosen_dtype(selection));
  TRY(read_truths(selection, truths, size));
  if (selection->values) TRY(clune_read(selection->values, elements, size * bytes));
  for (size_t at = 0; at < size; at++) {
    if (!truths[at]) continue;
    int64_t position = (int64_t)at + selection->origin;
    memmove(elements + (size_t)(*count)++ * bytes,
            selection->values ? elements + at * bytes : (void *)&position, bytes);
  }
  return CLUNE_OK;
}

static clune_status select_on_host(const Selection *selection, clune_array **result) {
  clune_context *context = selection->mask->context;
  size_t size = (size_t)shape_size(selection_shape(selection));
  clune_dtype dtype = chosen_dtype(selection);
  unsigned char *elements = malloc(size * dtype_size(dtype));
  if (!elements) return NO_MEMORY(context);
  clune_shape shape = {1, {0}};
  clune_status status = pack_on_host(selection, elements, size, &shape.dims[0]);
  if (status == CLUNE_OK) status = clune_from_host(context, &shape, dtype, elements, result);
  free(elements);
  return status;
}

static clune_status select_all(const Selection *selection, clune_array **result) {
  clune_context *context = selection->mask->context;
  int64_t size = shape_size(selection_shape(selection));
  if (!size) return clune_empty(context, &(clune_shape){1, {0}}, chosen_dtype(selection), result);
  if (!array_host_values(selection->mask))
    TRY(tape_refuse_wait(context, "a result whose size depends on a mask",
                         "use cl.where, or nonzero with {size = }"));
  return size_suits_host(context, size) ? select_on_host(selection, result)
                                        : select_on_device(selection, result);
}

static clune_status check_nonzero(clune_array *array, int origin, clune_array **result) {
  TRY(array_check(array));
  TRY(result_check(array->context, result));
  return origin_check(array->context, origin);
}

static void bound_positions(clune_array *positions, int64_t low, int64_t high) {
  positions->storage->bounds = (Bounds){true, low, high > low ? high : low, .distinct = true};
}

clune_status clune_nonzero(clune_array *array, int origin, clune_array **result) {
  TRY(check_nonzero(array, origin, result));
  TRY(select_all(&(Selection){array, NULL, origin}, result));
  bound_positions(*result, origin, origin + clune_array_size(array) - 1);
  return CLUNE_OK;
}

static clune_status fill_integers(clune_context *context, const Region *region, int64_t value) {
  size_t bytes = (size_t)shape_size(&region->layout.shape) * sizeof value;
  return transfer_fill(context, region->memory, 0, bytes, &value, sizeof value);
}

/* A small mask is computed first, so that all expressions share one kernel. */
static clune_status settle_if_small(clune_array *array, clune_array **mask) {
  if (!size_suits_host(array->context, clune_array_size(array))) return clune_view(array, mask);
  clune_array *converted = NULL;
  if (array->dtype != CLUNE_BOOL) TRY(clune_astype(array, CLUNE_BOOL, &converted));
  Region region;
  clune_status status = array_dense_region(converted ? converted : array, mask, &region);
  clune_array_release(converted);
  return status;
}

static clune_status find_sized(clune_array *array, int origin, const Region *positions,
                               const Region *count) {
  TRY(fill_integers(array->context, positions, origin - 1));
  if (!clune_array_size(array)) return fill_integers(array->context, count, 0);
  Selection selection = {.origin = origin};
  TRY(settle_if_small(array, &selection.mask));
  Selector selector;
  clune_status status = start_selector(&selection, &selector);
  if (status == CLUNE_OK)
    status = launch(&selector, positions->memory, positions->layout.shape.dims[0], count->memory);
  nodes_release(selector.fold.inputs, selector.fold.input_count);
  clune_array_release(selection.mask);
  return status;
}

clune_status clune_nonzero_sized(clune_array *array, int64_t size, int origin, clune_array **result,
                                 clune_array **count) {
  TRY(check_nonzero(array, origin, result));
  clune_context *context = array->context;
  if (size < 0) return INVALID(context, "the size must not be negative, got %" PRId64, size);
  clune_array *positions = NULL, *found = NULL;
  Region regions[2];
  TRY(array_new(context, &(clune_shape){1, {size}}, CLUNE_INT64, &positions, &regions[0]));
  clune_status status = array_new(context, &(clune_shape){0}, CLUNE_INT64, &found, &regions[1]);
  if (status == CLUNE_OK) status = find_sized(array, origin, &regions[0], &regions[1]);
  if (status == CLUNE_OK && count) {
    found->storage->bounds = (Bounds){true, 0, clune_array_size(array)};
    *count = found;
  } else {
    clune_array_release(found);
  }
  bound_positions(positions, origin - 1, origin + clune_array_size(array) - 1);
  return array_deliver(status, positions, result);
}

/* The mask is spread over the trailing axes, so whole rows are selected element by element. */
clune_status clune_select(clune_array *array, clune_array *mask, clune_array **result) {
  TRY(array_check(array));
  TRY(result_check(array->context, result));
  TRY(mask_check(array, mask));
  if (mask->layout.shape.ndim == 0 && array->layout.shape.ndim == CLUNE_MAX_AXES)
    return INVALID(array->context, "a mask with no axes adds one, and the array already has %d",
                   CLUNE_MAX_AXES);
  clune_array spread = *mask;
  clune_shape shape = {1, {1}};
  for (Layout *layout = &spread.layout; layout->shape.ndim < array->layout.shape.ndim;) {
    shape.dims[shape.ndim++] = array->layout.shape.dims[layout->shape.ndim];
    layout->strides[layout->shape.ndim] = 0;
    layout->shape.dims[layout->shape.ndim++] = 1;
  }
  int64_t row = shape_size(&shape);
  if (row == 0) {
    clune_scalar count;
    TRY(clune_reduce_scalar(mask, CLUNE_COUNT_NONZERO, NULL, &count));
    shape.dims[0] = count.integer;
    return clune_empty(array->context, &shape, array->dtype, result);
  }
  TRY(select_all(&(Selection){&spread, array}, result));
  shape.dims[0] = clune_array_size(*result) / row;
  (*result)->layout = layout_dense(&shape);
  (*result)->storage->bounds = array->storage->bounds;
  if (array->read_only) (*result)->storage->bounds.distinct = false;
  return CLUNE_OK;
}
