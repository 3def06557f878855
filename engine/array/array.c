#include "array/array.h"

#include "array/graph/spare.h"
#include "array/schedule/schedule.h"
#include "runtime/budget.h"

#include <inttypes.h>

clune_context *clune_array_context(const clune_array *array) {
  return array ? array->context : NULL;
}

clune_dtype clune_array_dtype(const clune_array *array) {
  return array ? array->dtype : CLUNE_AUTO;
}

const clune_shape *clune_array_shape(const clune_array *array) {
  return array ? &array->layout.shape : NULL;
}

int64_t clune_array_size(const clune_array *array) {
  return array ? shape_size(&array->layout.shape) : 0;
}

void clune_array_release(clune_array *array) {
  if (!array) return;
  clune_context *context = array->context;
  storage_release(context, array->storage);
  spare_give(context, SPARE_ARRAY, array);
  budget_refund(context, sizeof *array);
  clune_release(context);
}

clune_status array_deliver(clune_status status, clune_array *made, clune_array **result) {
  if (status)
    clune_array_release(made);
  else
    *result = made;
  return status;
}

clune_status array_check_in(clune_context *context, const clune_array *array) {
  TRY(context_check(context));
  if (!array) return INVALID(context, "an array is missing");
  if (array->context == context) return context->tape ? capture_use(array) : CLUNE_OK;
  return INVALID(context, "the arrays are in different contexts; copy one over with to()");
}

clune_status array_check_position(const clune_array *array, int64_t position) {
  TRY(array_check(array));
  if (position >= 0 && position < clune_array_size(array)) return CLUNE_OK;
  return INVALID(array->context, "position %" PRId64 " is out of range for %" PRId64 " elements",
                 position, clune_array_size(array));
}

clune_status array_check_bytes(const clune_array *array, const void *elements, size_t bytes) {
  TRY(array_check(array));
  size_t needed = (size_t)clune_array_size(array) * dtype_size(array->dtype);
  if (bytes != needed)
    return INVALID(array->context, "%s of shape %s takes %zu bytes, not %zu",
                   dtype_name(array->dtype), shape_text(&array->layout.shape).text, needed, bytes);
  return elements || !bytes ? CLUNE_OK : INVALID(array->context, "the elements are missing");
}

/* Takes over whichever of `buffer` and `node` is set. */
static clune_status array_around(clune_context *context, Buffer *buffer, Node *node,
                                 const clune_shape *shape, clune_array **result) {
  clune_array *array = spare_take(context, SPARE_ARRAY, sizeof *array);
  Storage *storage = spare_take(context, SPARE_STORAGE, sizeof *storage);
  if (!array || !storage) {
    spare_give(context, SPARE_ARRAY, array);
    spare_give(context, SPARE_STORAGE, storage);
    buffer_release(buffer);
    node_release(node);
    return NO_MEMORY(context);
  }
  *storage = (Storage){.references = 1,
                       .size = buffer ? buffer->size : shape_size(shape),
                       .buffer = buffer,
                       .pending = node};
  budget_charge(context, sizeof *array);
  array->context = clune_retain(context);
  array->storage = storage;
  array->dtype = buffer ? buffer->dtype : node->dtype;
  array->read_only = false;
  array->argument = -1;
  array->capture = context->tape ? context->capture : 0;
  array->layout.shape = (clune_shape){0};
  layout_set_dense(&array->layout, shape);
  *result = array;
  return CLUNE_OK;
}

clune_status array_from_buffer(Buffer *buffer, const clune_shape *shape, clune_array **result) {
  return array_around(buffer->context, buffer, NULL, shape, result);
}

clune_status array_from_node(Node *node, clune_array **result) {
  if (node->references > 1 || node->computed) {
    /* An array takes over the buffer that its node is computed into, so it needs its own node. */
    Node *shared = node;
    clune_status status = node_copy(shared, shared->dtype, &shared->layout.shape, &node);
    node_release(shared);
    TRY(status);
  }
  clune_array *array = NULL;
  TRY(array_around(node->context, NULL, node, &node->layout.shape, &array));
  node->owned = true;
  clune_status status = schedule_recorded(node);
  storage_refresh(array->storage);
  return array_deliver(status, array, result);
}

clune_status array_new(clune_context *context, const clune_shape *shape, clune_dtype dtype,
                       clune_array **result, Region *region) {
  TRY(shape_check(shape, &context->error));
  TRY(context_resolve_dtype(context, &dtype));
  Buffer *buffer = NULL;
  TRY(buffer_new(context, dtype, shape_size(shape), &buffer));
  TRY(array_from_buffer(buffer, shape, result));
  if (region) *region = (Region){buffer->block->memory, dtype, (*result)->layout};
  return CLUNE_OK;
}

clune_status array_new_on_host(clune_context *context, const clune_shape *shape, clune_dtype dtype,
                               clune_array **result, void **values) {
  clune_array *array = NULL;
  TRY(array_new(context, shape, dtype, &array, NULL));
  clune_status status = buffer_start_on_host(array->storage->buffer);
  *values = array->storage->buffer->host;
  return array_deliver(status, array, result);
}

clune_status array_view(clune_array *array, const Layout *layout, clune_array **result) {
  clune_array *view = spare_take(array->context, SPARE_ARRAY, sizeof *view);
  if (!view) return NO_MEMORY(array->context);
  *view = *array;
  view->layout = *layout;
  if (!shape_size(&layout->shape)) view->layout = layout_dense(&layout->shape);
  view->storage->references++;
  budget_charge(view->context, sizeof *view);
  clune_retain(view->context);
  *result = view;
  return CLUNE_OK;
}

bool array_is_whole(const clune_array *array) {
  return array->layout.offset == 0 && shape_size(&array->layout.shape) == array->storage->size &&
         layout_is_dense(&array->layout);
}

clune_status array_region(clune_array *array, Region *region) {
  TRY(storage_settle(array->storage));
  TRY(buffer_flush(array->storage->buffer));
  *region = (Region){array->storage->buffer->block->memory, array->dtype, array->layout};
  return CLUNE_OK;
}

clune_status array_dense_region(clune_array *array, clune_array **holder, Region *region) {
  clune_array *dense = NULL;
  if (array->layout.offset == 0 && layout_is_dense(&array->layout))
    TRY(array_view(array, &array->layout, &dense));
  else
    TRY(clune_copy(array, &dense));
  dense->layout = layout_dense(&array->layout.shape);
  return array_deliver(array_region(dense, region), dense, holder);
}

const void *array_host_values(clune_array *array) {
  storage_refresh(array->storage);
  return array->storage->buffer ? array->storage->buffer->host : NULL;
}
