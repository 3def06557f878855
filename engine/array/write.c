/* Changing elements, always through the barrier. */
#include "array/barrier.h"
#include "array/node.h"
#include "array/schedule/schedule.h"
#include "runtime/transfer.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_PART = 8 };

static size_t region_offset(const Region *region) {
  return (size_t)region->layout.offset * dtype_size(region->dtype);
}

static size_t region_bytes(const Region *region) {
  return (size_t)shape_size(&region->layout.shape) * dtype_size(region->dtype);
}

/* `from` has the target's shape, over host memory that is not the target's. */
static clune_status write_host_copy(clune_array *target, const void *source, const Layout *from) {
  unsigned char *values = NULL;
  TRY(barrier_update_host(target, &values));
  layout_copy(values, &target->layout, source, from, dtype_size(target->dtype));
  return CLUNE_OK;
}

static bool is_small_part(const clune_array *target) {
  return target->storage->size > HOST_COPY_LIMIT &&
         clune_array_size(target) <= target->storage->size / SMALL_PART;
}

static clune_status store(const Overwrite *overwrite, Node *source) {
  clune_array *target = overwrite->array;
  bool queued = false;
  if (is_small_part(target))
    TRY(schedule_queue_store(source, target->storage->buffer, &target->layout, &queued));
  if (queued) return CLUNE_OK;
  if (!barrier_leaves_rim(target)) return schedule_store(source, &overwrite->region);
  Buffer *buffer = overwrite->replacement ? overwrite->replacement : target->storage->buffer;
  return schedule_store_box(source, &overwrite->region, buffer,
                            overwrite->rim.count ? &overwrite->rim : NULL);
}

static clune_status overwrite_with(clune_array *target, Node *source) {
  /* Such a source may read all of the target's storage, and would then have it copied. */
  if (is_small_part(target) && node_is_operation(source) &&
      source->weight.input >= target->storage->size)
    TRY(schedule_compute(&source, 1));
  Overwrite overwrite;
  TRY(barrier_overwrite_but_rim(target, &overwrite));
  return barrier_finish(&overwrite, store(&overwrite, source));
}

/* Takes over the node. */
static clune_status write_node(clune_array *target, Node *source) {
  storage_refresh(target->storage);
  Buffer *old = target->storage->buffer ? buffer_retain(target->storage->buffer) : NULL;
  clune_status status = overwrite_with(target, source);
  node_release(source);
  if (old && !status) schedule_relieve_swapped(old);
  buffer_release(old);
  return status;
}

static clune_status write_number(clune_array *target, clune_scalar number) {
  clune_context *context = target->context;
  Element element = {{0}};
  TRY(scalar_store(number, target->dtype, &element, &context->error));
  if (!clune_array_size(target)) return CLUNE_OK;
  if (array_host_values(target))
    return write_host_copy(target, &element, &(Layout){.shape = target->layout.shape});
  Layout run = layout_canonical(&target->layout);
  if (!layout_is_dense(&run) || is_small_part(target)) {
    Node *scalar = NULL;
    TRY(node_scalar(context, target->dtype, &element, &scalar));
    return write_node(target, scalar);
  }
  Overwrite overwrite;
  TRY(barrier_overwrite(target, &overwrite));
  Region *region = &overwrite.region;
  region->layout = run;
  return barrier_finish(&overwrite,
                        transfer_fill(context, region->memory, region_offset(region),
                                      region_bytes(region), &element, dtype_size(target->dtype)));
}

static clune_status write_array(clune_array *target, clune_array *source) {
  clune_context *context = target->context;
  TRY(shape_check_broadcast(&source->layout.shape, &target->layout.shape, &context->error));
  if (!clune_array_size(target)) return CLUNE_OK;
  const void *known = array_host_values(source);
  if (known && array_host_values(target) && source->dtype == target->dtype &&
      source->storage != target->storage) {
    Layout from = layout_broadcast(&source->layout, &target->layout.shape);
    return write_host_copy(target, known, &from);
  }
  Node *node = NULL;
  clune_operand operand = clune_array_operand(source);
  TRY(node_of_operand(context, &operand, target->dtype, &node));
  return write_node(target, node);
}

/* As in NumPy, a source may have more axes than its target if the extra ones have size 1. */
static void drop_leading_ones(Layout *layout, int ndim) {
  while (layout->shape.ndim > ndim && layout->shape.dims[0] == 1) {
    size_t bytes = (size_t)--layout->shape.ndim * sizeof(int64_t);
    memmove(layout->shape.dims, layout->shape.dims + 1, bytes);
    memmove(layout->strides, layout->strides + 1, bytes);
  }
}

clune_status assign_prepare(clune_array *target, clune_operand *source, int ndim,
                            clune_array *view) {
  TRY(array_check(target));
  TRY(barrier_check_writable(target));
  if (!source->array) return CLUNE_OK;
  TRY(array_check_in(target->context, source->array));
  *view = *source->array;
  source->array = view;
  drop_leading_ones(&view->layout, ndim);
  if (kind_rank(dtype_kind(view->dtype)) <= kind_rank(dtype_kind(target->dtype))) return CLUNE_OK;
  return INVALID(target->context,
                 "cannot store %s values in an array of %s; convert them with astype",
                 dtype_name(view->dtype), dtype_name(target->dtype));
}

clune_status clune_assign(clune_array *target, clune_operand source) {
  clune_array view;
  TRY(assign_prepare(target, &source, target ? target->layout.shape.ndim : 0, &view));
  return source.array ? write_array(target, source.array) : write_number(target, source.scalar);
}

clune_status clune_set(clune_array *array, int64_t position, clune_scalar value) {
  TRY(array_check_position(array, position));
  clune_array element = *array;
  element.layout = (Layout){.offset = layout_locate(&array->layout, position)};
  return write_number(&element, value);
}

static clune_status replace_on_host(clune_array *array, const void *elements) {
  Overwrite overwrite;
  TRY(barrier_overwrite(array, &overwrite));
  unsigned char *values = malloc(region_bytes(&overwrite.region));
  if (!values) return barrier_finish(&overwrite, NO_MEMORY(array->context));
  barrier_finish(&overwrite, CLUNE_OK);
  Layout dense = layout_dense(&array->layout.shape);
  layout_copy(values, &array->layout, elements, &dense, dtype_size(array->dtype));
  array->storage->buffer->host = values;
  array->storage->buffer->device_stale = true;
  return CLUNE_OK;
}

static clune_status write_through_copy(clune_array *array, const void *elements) {
  clune_array *copy = NULL;
  TRY(clune_from_host(array->context, &array->layout.shape, array->dtype, elements, &copy));
  clune_status status = write_array(array, copy);
  clune_array_release(copy);
  return status;
}

static clune_status write_elements(clune_array *array, const void *elements, size_t bytes) {
  const Storage *storage = array->storage;
  if (array_host_values(array)) {
    Layout dense = layout_dense(&array->layout.shape);
    return write_host_copy(array, elements, &dense);
  }
  if (clune_array_size(array) == storage->size && size_suits_host(array->context, storage->size) &&
      !(storage->buffer && storage->buffer->shared))
    return replace_on_host(array, elements);
  if (!layout_is_dense(&array->layout)) return write_through_copy(array, elements);
  Overwrite overwrite;
  TRY(barrier_overwrite(array, &overwrite));
  return barrier_finish(&overwrite,
                        transfer_upload(array->context, overwrite.region.memory,
                                        region_offset(&overwrite.region), elements, bytes));
}

static bool are_zeros_and_ones(const unsigned char *flags, size_t count) {
  unsigned char seen = 0;
  for (size_t k = 0; k < count; k++) seen |= flags[k];
  return seen <= 1;
}

clune_status clune_write(clune_array *array, const void *elements, size_t bytes) {
  TRY(array_check_bytes(array, elements, bytes));
  TRY(barrier_check_writable(array));
  if (!bytes) return CLUNE_OK;
  if (array->dtype != CLUNE_BOOL || are_zeros_and_ones(elements, bytes))
    return write_elements(array, elements, bytes);
  /* Kernels count on a true bool being exactly 1. */
  unsigned char *flags = malloc(bytes);
  if (!flags) return NO_MEMORY(array->context);
  for (size_t k = 0; k < bytes; k++) flags[k] = ((const unsigned char *)elements)[k] != 0;
  clune_status status = write_elements(array, flags, bytes);
  free(flags);
  return status;
}
