/* Joining arrays. A few large ones make a node; otherwise each is assigned to its part. */
#include "array/node.h"

/* `axis` may differ between the shapes, unless it is -1. */
static bool shapes_match(const clune_shape *a, const clune_shape *b, int axis) {
  if (a->ndim != b->ndim) return false;
  for (int k = 0; k < a->ndim; k++)
    if (k != axis && a->dims[k] != b->dims[k]) return false;
  return true;
}

static clune_status joined_shape(clune_array *const *arrays, size_t count, int axis, bool stacked,
                                 clune_shape *shape) {
  clune_context *context = arrays[0]->context;
  const clune_shape *first = &arrays[0]->layout.shape;
  *shape = *first;
  shape->ndim += stacked;
  if (shape->ndim > CLUNE_MAX_AXES) return shape_check(shape, &context->error);
  for (int k = first->ndim; stacked && k > axis; k--) shape->dims[k] = first->dims[k - 1];
  shape->dims[axis] = 0;
  for (size_t k = 0; k < count; k++) {
    const clune_shape *next = &arrays[k]->layout.shape;
    if (!shapes_match(first, next, stacked ? -1 : axis))
      return INVALID(context, "shapes %s and %s must be the same%s", shape_text(first).text,
                     shape_text(next).text, stacked ? "" : " but for the joined axis");
    shape->dims[axis] += stacked ? 1 : next->dims[axis];
    TRY(shape_check(shape, &context->error));
  }
  return CLUNE_OK;
}

static clune_status fill_parts(clune_array *joined, clune_array *const *arrays, size_t count,
                               int axis, bool stacked) {
  clune_span spans[CLUNE_MAX_AXES] = {{0}};
  for (int k = 0; k < axis; k++) spans[k].count = joined->layout.shape.dims[k];
  spans[axis].drop = stacked;
  for (size_t k = 0; k < count; k++) {
    clune_array *part = NULL;
    spans[axis].count = stacked ? 1 : arrays[k]->layout.shape.dims[axis];
    TRY(clune_slice(joined, spans, axis + 1, &part));
    clune_status status = clune_assign(part, clune_array_operand(arrays[k]));
    clune_array_release(part);
    TRY(status);
    spans[axis].start += spans[axis].count;
  }
  return CLUNE_OK;
}

static clune_status part_node(clune_array *array, clune_dtype dtype, int axis, bool stacked,
                              Node **node) {
  clune_array *view = NULL;
  if (stacked) TRY(clune_expand_dims(array, axis, &view));
  clune_operand operand = clune_array_operand(stacked ? view : array);
  clune_status status = node_of_operand(array->context, &operand, dtype, node);
  clune_array_release(view);
  return status;
}

static clune_status join_nodes(clune_array *const *arrays, size_t count, clune_dtype dtype,
                               int axis, bool stacked, clune_array **result) {
  Node *parts[MAX_JOINED] = {NULL}, *joined = NULL;
  int found = 0;
  clune_status status = CLUNE_OK;
  for (size_t k = 0; k < count && !status; k++)
    if (clune_array_size(arrays[k]))
      status = part_node(arrays[k], dtype, axis, stacked, &parts[found++]);
  if (!status) status = node_join(parts, found, axis, &joined);
  nodes_release(parts, found);
  return status ? status : array_from_node(joined, result);
}

static clune_status join(clune_array *const *arrays, size_t count, int axis, bool stacked,
                         clune_array **result) {
  if (!arrays || !count || !arrays[0]) return CLUNE_INVALID;
  clune_context *context = arrays[0]->context;
  clune_dtype dtype = CLUNE_BOOL;
  bool on_host = true;
  for (size_t k = 0; k < count; k++) {
    TRY(array_check_in(context, arrays[k]));
    TRY(dtype_promote(dtype, arrays[k]->dtype, &dtype, &context->error));
    on_host &= array_host_values(arrays[k]) && arrays[k]->dtype == arrays[0]->dtype;
  }
  int ndim = arrays[0]->layout.shape.ndim + stacked;
  if (!ndim) return INVALID(context, "arrays with no axes cannot be joined along one; use stack");
  TRY(axis_resolve(axis, ndim, &axis, &context->error));
  clune_shape shape;
  TRY(joined_shape(arrays, count, axis, stacked, &shape));
  if (count <= MAX_JOINED && shape_size(&shape) && !size_suits_host(context, shape_size(&shape)))
    return join_nodes(arrays, count, dtype, axis, stacked, result);
  clune_array *joined = NULL;
  void *values = NULL;
  if (on_host && size_suits_host(context, shape_size(&shape)))
    TRY(array_new_on_host(context, &shape, dtype, &joined, &values));
  else
    TRY(array_new(context, &shape, dtype, &joined, NULL));
  return array_deliver(fill_parts(joined, arrays, count, axis, stacked), joined, result);
}

clune_status clune_concat(clune_array *const *arrays, size_t count, int axis,
                          clune_array **result) {
  return join(arrays, count, axis, false, result);
}

clune_status clune_stack(clune_array *const *arrays, size_t count, int axis, clune_array **result) {
  return join(arrays, count, axis, true, result);
}
