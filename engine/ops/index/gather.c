#include "array/run/index_fault.h"
#include "ops/common/arguments.h"
#include "ops/index/selection.h"

#include <string.h>

static clune_status take_on_host(const Selection *selection, const int64_t *places,
                                 clune_array **result) {
  clune_array *array = selection->array;
  const unsigned char *source = array_host_values(array);
  unsigned char values[HOST_SELECTION_LIMIT * sizeof(Element)];
  size_t bytes = dtype_size(array->dtype);
  for (int64_t i = 0; i < shape_size(&selection->shape); i++) {
    if (places[i] < 0)
      memset(values + i * bytes, 0, bytes);
    else
      memcpy(values + i * bytes, source + places[i] * bytes, bytes);
  }
  return clune_from_host(array->context, &selection->shape, array->dtype, values, result);
}

/* False if the indexed axes cannot be seen as one. */
static bool find_table(const Selection *selection, clune_array *table) {
  const clune_shape *all = &selection->array->layout.shape;
  clune_shape shape = {0};
  if (all->ndim - selection->axis_count == CLUNE_MAX_AXES) return false;
  for (int axis = 0; axis < selection->first_axis; axis++)
    shape.dims[shape.ndim++] = all->dims[axis];
  shape.dims[shape.ndim++] = selection->extent;
  for (int axis = selection->first_axis + selection->axis_count; axis < all->ndim; axis++)
    shape.dims[shape.ndim++] = all->dims[axis];
  *table = *selection->array;
  return layout_reshape(&selection->array->layout, &shape, &table->layout);
}

/* A small gather has one general kernel, where each new expression around it would be a build. */
static bool can_wait(const Selection *selection, clune_array *table) {
  int64_t size = shape_size(&selection->shape);
  return size && selection->extent && !size_suits_host(selection->array->context, size) &&
         find_table(selection, table);
}

static clune_status take_later(const Selection *selection, clune_array *table,
                               clune_array **result) {
  bool has_sign = dtype_kind(selection->indices->dtype) == CLUNE_KIND_SIGNED;
  Lookup lookup = {selection->first_axis, selection->origin, selection->wraps && has_sign};
  Node *operands[2] = {NULL}, *node = NULL;
  if (selection_needs_watch(selection)) TRY(index_fault_record(table->context, &lookup.reports));
  TRY(storage_settle(table->storage));
  clune_status status = node_of_array(table, &operands[0]);
  if (!status) status = node_of_array(selection->indices, &operands[1]);
  if (!status) status = node_gather(operands[0], operands[1], &lookup, &node);
  nodes_release(operands, 2);
  return status ? status : array_from_node(node, result);
}

static clune_status take_now(const Selection *selection, clune_array **result) {
  Region target;
  TRY(array_new(selection->array->context, &selection->shape, selection->array->dtype, result,
                &target));
  return selection_read(selection, &target);
}

static clune_status take(Held *held, const Selection *selection, clune_array **result) {
  clune_array *array = selection->array;
  int64_t places[HOST_SELECTION_LIMIT];
  if (shape_size(&selection->shape) == 0 || selection->extent == 0)
    return clune_full(held->context, &selection->shape, clune_bool(false), array->dtype, result);
  if (selection_places(selection, places)) return take_on_host(selection, places, result);

  clune_array table;
  TRY(can_wait(selection, &table) ? take_later(selection, &table, held_next(held))
                                  : take_now(selection, held_next(held)));
  Bounds bounds = bounds_of_values(array);
  bool may_miss = !selection->wraps || held->context->tape;
  if (may_miss && bounds.low > 0) bounds.low = 0;
  if (may_miss && bounds.high < 0) bounds.high = 0;
  held_last(held)->storage->bounds = bounds;
  held_give(held, held_last(held), result);
  return CLUNE_OK;
}

clune_status clune_take(clune_array *array, clune_array *indices, const clune_index_desc *desc,
                        clune_array **result) {
  Selection selection;
  TRY(selection_describe(array, indices, desc, &selection));
  TRY(result_check(array->context, result));
  clune_array table;
  /* A gather that waits watches its own indices. */
  if (!selection_needs_watch(&selection) || !can_wait(&selection, &table))
    TRY(selection_check_range(&selection));
  Held held = {array->context};
  return held_release(&held, take(&held, &selection, result));
}

static clune_status take_span(Held *held, clune_array *array, clune_span span,
                              clune_array **result) {
  clune_array *view;
  Selection selection;
  TRY(span_select(held, array, span, &view, &selection));
  return view ? clune_copy(view, result) : take(held, &selection, result);
}

clune_status clune_take_span(clune_array *array, clune_span span, clune_array **result) {
  TRY(array_check(array));
  TRY(result_check(array->context, result));
  Held held = {array->context};
  return held_release(&held, take_span(&held, array, span, result));
}
