/* Writing through indices. Duplicates must give the same result on every run, so unless they are
 * known to do no harm, a CPU writes in order, and a GPU first finds each element's last write, adds
 * exactly, or sorts the writes by their element. */
#include "array/barrier.h"
#include "clune/scan.h"
#include "ops/common/arguments.h"
#include "ops/fold/fold.h"
#include "ops/index/each.h"
#include "ops/index/exact_sums.h"
#include "ops/sort/sort.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* So few writes take one item of a GPU less time than a sort. */
enum { SERIAL_LIMIT = 128 };
/* Claims take less time than a sort only while they fit in the cache. */
enum { CLAIM_LIMIT = 1 << 22 };

typedef struct Write {
  Selection selection;
  bool adds;
  Node *values; /* of the array's dtype */
} Write;

static clune_operand integer_operand(int64_t value) {
  return clune_scalar_operand(clune_integer(value));
}

static SelectJob plain_job(const Write *write) {
  if (!write->adds) return SELECT_PUT;
  return write->selection.array->dtype == CLUNE_BOOL ? SELECT_PUT_TRUE : SELECT_ADD;
}

/* The flat position that each index selects; the extent for one that is skipped. */
static clune_status positions_of(Held *held, const Selection *selection, clune_array **positions) {
  *positions = selection->indices;
  TRY(held_flatten(held, positions));
  TRY(held_cast(held, positions, CLUNE_INT64));
  clune_array *shift = *positions;
  TRY(held_binary(held, &shift, CLUNE_LT, integer_operand(0)));
  TRY(held_where(held, &shift, integer_operand(selection->wraps ? selection->extent : 0),
                 integer_operand(-selection->origin)));
  TRY(held_binary(held, positions, CLUNE_ADD, clune_array_operand(shift)));
  TRY(held_cast(held, positions, CLUNE_UINT64));
  TRY(held_binary(held, positions, CLUNE_MINIMUM, integer_operand(selection->extent)));
  if (selection->extent <= UINT32_MAX) TRY(held_cast(held, positions, CLUNE_UINT32));
  (*positions)->storage->bounds = (Bounds){true, 0, selection->extent};
  return CLUNE_OK;
}

/* Whether each sorted position is the first, or the last, of those that equal it. */
static clune_status mark_run_ends(Held *held, clune_array **sorted, bool first, int64_t extent) {
  clune_array *neighbours = *sorted;
  TRY(held_slice(held, &neighbours, !first, clune_array_size(*sorted) - 1));
  TRY(held_extend(held, &neighbours, first, clune_integer(extent)));
  return held_binary(held, sorted, CLUNE_NE, clune_array_operand(neighbours));
}

/* The writes in the order of their elements. The indices' storage remembers this, since a loop
 * often writes through the same ones. */
typedef struct Ordering {
  Memo memo;
  Layout indices;
  int64_t extent;
  int origin;
  bool wraps;
  /* NULL until these indices have been used twice. */
  clune_array *order;
  clune_array *lasts;  /* each position, or the extent where the next write has the same */
  clune_array *starts; /* true where the previous write has another */
} Ordering;

static void release_ordering(Memo *memo) {
  Ordering *ordering = (Ordering *)memo;
  clune_array_release(ordering->order);
  clune_array_release(ordering->lasts);
  clune_array_release(ordering->starts);
  free(ordering);
}

static Ordering *remembered_ordering(const Selection *selection) {
  Ordering *ordering = (Ordering *)selection->indices->storage->memo;
  if (!ordering || ordering->memo.release != release_ordering) return NULL;
  /* A capture records only its own work. */
  const clune_context *context = selection->array->context;
  if (ordering->order && context->tape && ordering->order->capture != context->capture) return NULL;
  return layout_equal(&ordering->indices, &selection->indices->layout) &&
                 ordering->extent == selection->extent && ordering->origin == selection->origin &&
                 ordering->wraps == selection->wraps
             ? ordering
             : NULL;
}

static clune_status find_ordering(Held *held, const Selection *selection, Ordering *found) {
  clune_array *positions;
  Sorted sorted = {.wants_values = true, .wants_order = true};
  TRY(positions_of(held, selection, &positions));
  TRY(sort_last_axis(held, positions, &(clune_sort_desc){0}, &sorted));
  found->order = sorted.order;
  found->lasts = found->starts = sorted.values;
  TRY(mark_run_ends(held, &found->starts, true, selection->extent));
  TRY(mark_run_ends(held, &found->lasts, false, selection->extent));
  return held_where(held, &found->lasts, clune_array_operand(sorted.values),
                    integer_operand(selection->extent));
}

static clune_status remember_ordering(Held *held, Ordering *found, Ordering *kept) {
  if (clune_array_size(found->order) <= UINT32_MAX)
    TRY(held_cast(held, &found->order, CLUNE_UINT32));
  TRY(clune_eval((clune_array *[]){found->order, found->lasts, found->starts}, 3));
  held_give(held, found->order, &kept->order);
  held_give(held, found->lasts, &kept->lasts);
  held_give(held, found->starts, &kept->starts);
  return CLUNE_OK;
}

/* The arrays of `found` last until the indices' storage is written. */
static clune_status order_writes(Held *held, const Selection *selection, Ordering *found) {
  Storage *storage = selection->indices->storage;
  Ordering *kept = remembered_ordering(selection);
  if (kept && kept->order) {
    *found = *kept;
    return CLUNE_OK;
  }
  TRY(find_ordering(held, selection, found));
  bool is_shared = storage->buffer ? storage->buffer->shared : storage->pending->weight.shared;
  if (is_shared || storage == selection->array->storage) return CLUNE_OK;
  bool is_wanted = kept || held->context->tape;
  if (!kept && (kept = malloc(sizeof *kept))) {
    *kept = (Ordering){{release_ordering},
                       selection->indices->layout,
                       selection->extent,
                       selection->origin,
                       selection->wraps};
    storage_remember(storage, &kept->memo);
  }
  if (!kept || !is_wanted ||
      !fold_can_spare(held->context, 2 * clune_array_size(found->order), CLUNE_INT64))
    return CLUNE_OK;
  return remember_ordering(held, found, kept);
}

/* Running sums of the sorted values, which start afresh at each new position. */
static clune_status sum_runs(Held *held, const Selection *selection, clune_array *starts,
                             clune_array **values) {
  clune_shape aligned = {selection->shape.ndim - selection->first_axis, {clune_array_size(starts)}};
  for (int axis = 1; axis < aligned.ndim; axis++) aligned.dims[axis] = 1;
  clune_scan_desc desc = {
      .axis = &selection->first_axis, .segments = starts, .dtype = (*values)->dtype};
  TRY(held_reshape(held, &desc.segments, aligned));
  TRY(clune_scan(*values, CLUNE_CUMSUM, &desc, held_next(held)));
  *values = held_last(held);
  return CLUNE_OK;
}

/* Only the last write of each run is made. When adding, it carries the sum of the run. */
static clune_status write_sorted(Held *held, const Write *write) {
  const Selection *given = &write->selection;
  Ordering ordering;
  TRY(order_writes(held, given, &ordering));
  Selection lasts = {given->array, ordering.lasts, given->first_axis, given->axis_count};
  TRY(selection_shape(&lasts));

  Node *node;
  TRY(node_copy(write->values, write->values->dtype, &given->shape, &node));
  TRY(array_from_node(node, held_next(held)));
  clune_array *values = held_last(held);
  TRY(held_reshape(held, &values, lasts.shape));
  TRY(held_take(held, &values, ordering.order, lasts.first_axis));
  if (write->adds) TRY(sum_runs(held, &lasts, ordering.starts, &values));

  TRY(node_of_array(values, &node));
  clune_status status = selection_write(&lasts, plain_job(write), node, false);
  node_release(node);
  return status;
}

/* Each write claims its element with its own number. Only those with the highest claim are made. */
static clune_status put_claimed(Held *held, const Write *write) {
  Selection winners = write->selection, claims = winners;
  Region region;
  TRY(array_new(held->context, &(clune_shape){1, {winners.extent}}, CLUNE_UINT32, held_next(held),
                NULL));
  claims.array = held_last(held);
  claims.first_axis = 0;
  claims.axis_count = 1;
  TRY(selection_shape(&claims));
  TRY(clune_assign(claims.array, integer_operand(0)));

  Node *number;
  Layout numbering = layout_dense(&claims.shape);
  TRY(node_index(held->context, &numbering, &number));
  clune_status status = selection_write(&claims, SELECT_MAX_ATOMIC_32, number, false);
  node_release(number);
  TRY(status);

  TRY(array_new(held->context, &claims.shape, CLUNE_UINT32, held_next(held), &region));
  winners.indices = held_last(held);
  TRY(selection_read(&claims, &region));
  TRY(node_index(held->context, &numbering, &number));
  TRY(array_from_node(number, held_next(held)));
  TRY(held_binary(held, &winners.indices, CLUNE_EQ, clune_array_operand(held_last(held))));
  TRY(held_cast(held, &claims.indices, CLUNE_INT64));
  TRY(held_where(held, &winners.indices, clune_array_operand(claims.indices),
                 integer_operand(INT64_MIN)));
  return selection_write(&winners, SELECT_PUT, write->values, false);
}

/* Whether the writes to any one element all carry the same value. */
static bool values_agree(const Write *write) {
  const Selection *selection = &write->selection;
  const clune_shape *values = &write->values->layout.shape;
  int missing = selection->shape.ndim - values->ndim;
  for (int k = 0; k < selection->indices->layout.shape.ndim; k++) {
    int axis = selection->first_axis + k - missing;
    if (axis >= 0 && values->dims[axis] != 1) return false;
  }
  return true;
}

static clune_status write_on_device(Held *held, const Write *write) {
  const Selection *selection = &write->selection;
  SelectJob job = plain_job(write);
  if (selection->distinct || job == SELECT_PUT_TRUE || (job == SELECT_PUT && values_agree(write)))
    return selection_write(selection, job, write->values, false);
  if (!held->context->traits.gpu_shaped || shape_size(&selection->shape) <= SERIAL_LIMIT)
    return selection_write(selection, job, write->values, true);

  int64_t count = clune_array_size(selection->indices);
  if (job == SELECT_PUT && count <= UINT32_MAX && selection->extent <= CLAIM_LIMIT)
    return put_claimed(held, write);
  if (job == SELECT_ADD && exact_sums_suit(selection))
    return exact_sums_add(held, selection, write->values);
  clune_dtype dtype = selection->array->dtype;
  if (job == SELECT_PUT || !dtype_is_integer(dtype) || dtype_size(dtype) < 4)
    return write_sorted(held, write);
  job = dtype_size(dtype) == 4 ? SELECT_ADD_ATOMIC_32 : SELECT_ADD_ATOMIC_64;
  return selection_write(selection, job, write->values, false);
}

static clune_status put_on_host(Held *held, const Write *write, clune_array *source,
                                const int64_t *places) {
  const Selection *selection = &write->selection;
  int64_t count = shape_size(&selection->shape);
  size_t bytes = dtype_size(selection->array->dtype);
  unsigned char values[HOST_SELECTION_LIMIT * sizeof(Element)], *elements;
  if (source) {
    TRY(clune_broadcast_to(source, &selection->shape, held_next(held)));
    TRY(clune_read(held_last(held), values, (size_t)count * bytes));
  }
  TRY(barrier_update_host(selection->array, &elements));
  for (int64_t i = 0; i < count; i++) {
    const unsigned char *value = source ? values + i * bytes : write->values->value.bytes;
    if (places[i] >= 0) memcpy(elements + places[i] * bytes, value, bytes);
  }
  return CLUNE_OK;
}

static clune_status write_checked(Held *held, const Write *write, clune_array *source) {
  const Selection *selection = &write->selection;
  TRY(shape_check_broadcast(&write->values->layout.shape, &selection->shape,
                            &held->context->error));
  TRY(selection_check_range(selection));
  if (shape_size(&selection->shape) == 0 || selection->extent == 0) return CLUNE_OK;

  int64_t places[HOST_SELECTION_LIMIT];
  bool known = !source || (source->dtype == selection->array->dtype && array_host_values(source));
  if (!write->adds && known && selection_places(selection, places))
    return put_on_host(held, write, source, places);
  return write_on_device(held, write);
}

static clune_status write_selection(const Selection *selection, clune_operand values, bool adds) {
  clune_array *array = selection->array;
  Write write = {*selection, adds};
  Held held = {array->context};
  clune_array view;
  TRY(assign_prepare(array, &values, selection->shape.ndim, &view));
  TRY(each_input(array->context, values, array->dtype, &write.values));
  clune_status status = write_checked(&held, &write, values.array);
  node_release(write.values);
  return held_release(&held, status);
}

clune_status clune_put(clune_array *array, clune_array *indices, clune_operand values,
                       const clune_index_desc *desc) {
  Selection selection;
  TRY(selection_describe(array, indices, desc, &selection));
  return write_selection(&selection, values, false);
}

clune_status clune_add_at(clune_array *array, clune_array *indices, clune_operand values,
                          const clune_index_desc *desc) {
  Selection selection;
  TRY(selection_describe(array, indices, desc, &selection));
  return write_selection(&selection, values, true);
}

clune_status clune_put_span(clune_array *array, clune_span span, clune_operand values) {
  TRY(array_check(array));
  Held held = {array->context};
  clune_array *view = NULL;
  Selection selection;
  clune_status status = span_select(&held, array, span, &view, &selection);
  if (status == CLUNE_OK)
    status = view ? clune_assign(view, values) : write_selection(&selection, values, false);
  return held_release(&held, status);
}

/* Masks */

/* With the same values for every true element, the assignment is one fused `where`. */
static clune_status blend(Held *held, clune_array *array, clune_array *mask, clune_operand values) {
  clune_shape aligned = mask->layout.shape;
  while (aligned.ndim < array->layout.shape.ndim) aligned.dims[aligned.ndim++] = 1;
  TRY(held_reshape(held, &mask, aligned));
  if (values.array) {
    TRY(held_cast(held, &values.array, array->dtype));
  } else {
    TRY(clune_full(held->context, &(clune_shape){0}, values.scalar, array->dtype, held_next(held)));
    values.array = held_last(held);
  }
  TRY(held_where(held, &mask, values, clune_array_operand(array)));
  return clune_assign(array, clune_array_operand(mask));
}

static clune_status put_mask(Held *held, clune_array *array, clune_array *mask,
                             clune_operand values) {
  const clune_shape *all = &array->layout.shape;
  int masked = mask->layout.shape.ndim;
  clune_shape one = {1, {1}}, given = values.array ? values.array->layout.shape : (clune_shape){0};
  for (int axis = masked; axis < all->ndim && one.ndim < CLUNE_MAX_AXES; axis++)
    one.dims[one.ndim++] = all->dims[axis];
  if (given.ndim < one.ndim || (masked > 0 && given.ndim == one.ndim && given.dims[0] == 1)) {
    TRY(shape_check_broadcast(&given, &one, &held->context->error));
    return blend(held, array, mask, values);
  }

  TRY(clune_nonzero(mask, 0, held_next(held)));
  Selection selection = {array, held_last(held), .axis_count = masked, .distinct = true};
  TRY(selection_shape(&selection));
  int64_t count = selection.shape.dims[0];
  if (given.ndim == one.ndim && given.dims[0] != count && given.dims[0] != 1)
    return INVALID(held->context,
                   "the mask is true in %" PRId64 " places, but the values have shape %s", count,
                   shape_text(&given).text);
  return write_selection(&selection, values, false);
}

clune_status clune_put_mask(clune_array *array, clune_array *mask, clune_operand values) {
  TRY(array_check(array));
  TRY(mask_check(array, mask));
  clune_array view;
  TRY(assign_prepare(array, &values, array->layout.shape.ndim - mask->layout.shape.ndim + 1,
                     &view));
  Held held = {array->context};
  return held_release(&held, put_mask(&held, array, mask, values));
}
