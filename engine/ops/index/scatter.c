/* Writing through indices. Duplicates must give the same result on every run, so unless they are
 * known to do no harm, a CPU writes in order, and a GPU first finds each element's last write, adds
 * exactly, or sorts the writes by their element. */
#include "array/barrier.h"
#include "clune/scan.h"
#include "ops/common/arguments.h"
#include "ops/common/each.h"
#include "ops/index/exact_sums.h"
#include "ops/index/ordering.h"

#include <inttypes.h>
#include <string.h>

/* So few writes take one item of a GPU less time than a sort. */
enum { SERIAL_LIMIT = 128 };
/* Claims take less time than a sort only while they fit in the cache. */
enum { CLAIM_LIMIT = 1 << 22 };

typedef enum Update { REPLACE, ADD, LOWER, RAISE } Update;

typedef struct Write {
  Selection selection;
  Update update;
  Node *values; /* of the array's dtype */
} Write;

static SelectJob plain_job(const Write *write) {
  if (write->update == REPLACE) return SELECT_PUT;
  if (write->update != ADD) return write->update == LOWER ? SELECT_LOWER : SELECT_RAISE;
  return write->selection.array->dtype == CLUNE_BOOL ? SELECT_PUT_TRUE : SELECT_ADD;
}

/* Running results of the sorted values, which start afresh at each new position. */
static clune_status combine_runs(Held *held, const Selection *selection, Update update,
                                 clune_array *starts, clune_array **values) {
  static const clune_cumulative scans[] = {
      [ADD] = CLUNE_CUMSUM, [LOWER] = CLUNE_CUMMIN, [RAISE] = CLUNE_CUMMAX};
  clune_shape aligned = {selection->shape.ndim - selection->first_axis, {clune_array_size(starts)}};
  for (int axis = 1; axis < aligned.ndim; axis++) aligned.dims[axis] = 1;
  clune_scan_desc desc = {
      .axis = &selection->first_axis, .segments = starts, .dtype = (*values)->dtype};
  TRY(held_reshape(held, &desc.segments, aligned));
  TRY(clune_scan(*values, scans[update], &desc, held_next(held)));
  *values = held_last(held);
  return CLUNE_OK;
}

/* Only the last write of each run is made. It carries the result of the whole run. */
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
  if (write->update != REPLACE)
    TRY(combine_runs(held, &lasts, write->update, ordering.starts, &values));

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
  if (write->update >= LOWER && dtype_size(dtype) == 4) {
    job = job == SELECT_LOWER ? SELECT_LOWER_ATOMIC_32 : SELECT_RAISE_ATOMIC_32;
    return selection_write(selection, job, write->values, false);
  }
  if (job != SELECT_ADD || !dtype_is_integer(dtype) || dtype_size(dtype) < 4)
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
  if (write->update == REPLACE && known && selection_places(selection, places))
    return put_on_host(held, write, source, places);
  return write_on_device(held, write);
}

static clune_status write_selection(const Selection *selection, clune_operand values,
                                    Update update) {
  clune_array *array = selection->array;
  Write write = {*selection, update};
  Held held = {array->context};
  clune_array view;
  TRY(assign_prepare(array, &values, selection->shape.ndim, &view));
  TRY(each_input(array->context, values, array->dtype, &write.values));
  clune_status status = write_checked(&held, &write, values.array);
  node_release(write.values);
  return held_release(&held, status);
}

/* The target is updated as float32, so that each element is rounded once. */
static clune_status update_widened(Held *held, Selection *selection, clune_operand values,
                                   Update update) {
  clune_array *target = selection->array;
  TRY(barrier_check_writable(target));
  TRY(held_widen(held, &selection->array));
  TRY(write_selection(selection, values, update));
  return clune_assign(target, clune_array_operand(selection->array));
}

static clune_status update_at(clune_array *array, clune_array *indices, clune_operand values,
                              const clune_index_desc *desc, Update update) {
  Selection selection;
  TRY(selection_describe(array, indices, desc, &selection));
  if (update >= LOWER && dtype_is_complex(array->dtype))
    return INVALID(array->context, "the target must be real, got %s", dtype_name(array->dtype));
  if (update == REPLACE || !dtype_is_narrow(array->dtype))
    return write_selection(&selection, values, update);
  Held held = {array->context};
  return held_release(&held, update_widened(&held, &selection, values, update));
}

clune_status clune_put(clune_array *array, clune_array *indices, clune_operand values,
                       const clune_index_desc *desc) {
  return update_at(array, indices, values, desc, REPLACE);
}

clune_status clune_add_at(clune_array *array, clune_array *indices, clune_operand values,
                          const clune_index_desc *desc) {
  return update_at(array, indices, values, desc, ADD);
}

clune_status clune_min_at(clune_array *array, clune_array *indices, clune_operand values,
                          const clune_index_desc *desc) {
  return update_at(array, indices, values, desc, LOWER);
}

clune_status clune_max_at(clune_array *array, clune_array *indices, clune_operand values,
                          const clune_index_desc *desc) {
  return update_at(array, indices, values, desc, RAISE);
}

clune_status clune_put_span(clune_array *array, clune_span span, clune_operand values) {
  TRY(array_check(array));
  Held held = {array->context};
  clune_array *view = NULL;
  Selection selection;
  clune_status status = span_select(&held, array, span, &view, &selection);
  if (status == CLUNE_OK)
    status = view ? clune_assign(view, values) : write_selection(&selection, values, REPLACE);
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
  return write_selection(&selection, values, REPLACE);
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
