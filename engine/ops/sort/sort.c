#include "ops/sort/sort.h"

#include "clune/indexing.h"
#include "ops/common/arguments.h"
#include "ops/sort/lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Up to this size the host sorts values that it knows sooner than a device could answer. */
enum { HOST_SORT_LIMIT = 256 };

static int compare_reals(double a, double b) {
  return (a > b) - (a < b);
}

static int nan_class(const clune_scalar *value) {
  return 2 * (isnan(value->real) != 0) + (isnan(value->imag) != 0);
}

int sort_compare(const clune_scalar *a, const clune_scalar *b) {
  if (a->kind < CLUNE_KIND_FLOAT) {
    if (a->integer == b->integer) return 0;
    if (a->kind == CLUNE_KIND_SIGNED) return a->integer < b->integer ? -1 : 1;
    return (uint64_t)a->integer < (uint64_t)b->integer ? -1 : 1;
  }
  int order = nan_class(a) - nan_class(b);
  if (!order) order = compare_reals(a->real, b->real);
  return order ? order : compare_reals(a->imag, b->imag);
}

static int64_t line_length(const clune_array *array) {
  return array->layout.shape.dims[array->layout.shape.ndim - 1];
}

/* Inserts each element's index into its line's order, after those that equal it. */
static void order_line(const clune_scalar *line, int64_t length, bool descending, int64_t *order) {
  for (int64_t i = 0; i < length; i++) {
    int64_t low = 0, high = i;
    while (low < high) {
      int64_t middle = (low + high) / 2;
      int comparison = sort_compare(&line[order[middle]], &line[i]);
      if (descending ? comparison >= 0 : comparison <= 0)
        low = middle + 1;
      else
        high = middle;
    }
    memmove(order + low + 1, order + low, (size_t)(i - low) * sizeof *order);
    order[low] = i;
  }
}

static clune_status sort_on_host(Held *held, clune_array *array, const clune_sort_desc *desc,
                                 Sorted *sorted) {
  const clune_shape *shape = &array->layout.shape;
  int64_t size = shape_size(shape), length = line_length(array), order[HOST_SORT_LIMIT];
  size_t bytes = dtype_size(array->dtype);
  unsigned char source[HOST_SORT_LIMIT * sizeof(Element)], values[sizeof source];
  clune_scalar line[HOST_SORT_LIMIT];
  TRY(clune_read(array, source, (size_t)size * bytes));
  for (int64_t start = 0; start < size; start += length) {
    const unsigned char *elements = source + start * bytes;
    for (int64_t i = 0; i < length; i++)
      line[i] = clune_scalar_load(array->dtype, elements + i * bytes);
    order_line(line, length, desc->descending, order + start);
    for (int64_t i = start; i < start + length; i++) {
      memcpy(values + i * bytes, elements + order[i] * bytes, bytes);
      order[i] += desc->origin;
    }
  }
  TRY(clune_from_host(held->context, shape, array->dtype, values, held_next(held)));
  sorted->values = held_last(held);
  TRY(clune_from_host(held->context, shape, CLUNE_INT64, order, held_next(held)));
  sorted->order = held_last(held);
  return CLUNE_OK;
}

static int key_bytes(const clune_array *array) {
  Bounds bounds = array->storage->bounds;
  int bytes = (int)dtype_size(array->dtype);
  if (!bounds.known || bounds.low < 0) return bytes;
  while (bytes > 1 && bounds.high >> 8 * (bytes - 1) == 0) bytes--;
  return bytes;
}

static clune_status sort_reals(Held *held, clune_array *array, const clune_sort_desc *desc,
                               Sorted *sorted) {
  const clune_shape *shape = &array->layout.shape;
  SortJob job = {.dtype = array->dtype,
                 .lines = shape_size(shape) / line_length(array),
                 .length = line_length(array),
                 .key_bytes = key_bytes(array),
                 .descending = desc->descending,
                 .origin = desc->origin};
  Region source;
  TRY(array_dense_region(array, held_next(held), &source));
  job.source = source.memory;
  if (sorted->wants_values) TRY(held_new(held, *shape, job.dtype, &sorted->values, &job.values));
  if (sorted->wants_order) TRY(held_new(held, *shape, CLUNE_INT64, &sorted->order, &job.order));
  return sort_lines(held->context, &job);
}

/* Complex numbers take three stable sorts, by the least significant of these keys first. */
typedef enum ComplexKey { BY_IMAG, BY_REAL, BY_NAN_CLASS, COMPLEX_KEYS } ComplexKey;

static clune_status complex_key(Held *held, clune_array **array, ComplexKey key) {
  if (key != BY_NAN_CLASS) return held_unary(held, array, key == BY_REAL ? CLUNE_REAL : CLUNE_IMAG);
  clune_array *imag = *array;
  TRY(held_unary(held, &imag, CLUNE_IMAG));
  TRY(held_unary(held, &imag, CLUNE_ISNAN));
  TRY(held_unary(held, array, CLUNE_REAL));
  TRY(held_unary(held, array, CLUNE_ISNAN));
  TRY(held_cast(held, array, CLUNE_UINT8));
  TRY(held_binary(held, array, CLUNE_MULTIPLY, clune_scalar_operand(clune_integer(2))));
  return held_binary(held, array, CLUNE_ADD, clune_array_operand(imag));
}

clune_status sort_take_in_lines(Held *held, clune_array **array, clune_array *order) {
  clune_shape lines = (*array)->layout.shape;
  lines.dims[lines.ndim - 1] = 1;
  TRY(clune_range(held->context, clune_integer(0), clune_integer(clune_array_size(*array) - 1),
                  clune_integer(line_length(*array)), CLUNE_INT64, held_next(held)));
  clune_array *starts = held_last(held);
  TRY(held_reshape(held, &starts, lines));
  TRY(held_binary(held, &order, CLUNE_ADD, clune_array_operand(starts)));
  TRY(clune_take(*array, order, &(clune_index_desc){.mode = CLUNE_INDEX_SKIP}, held_next(held)));
  *array = held_last(held);
  return CLUNE_OK;
}

/* Replaces the caller's own references in `sorted` by those of one more sort. */
static clune_status sort_by_key(Held *held, ComplexKey key, bool descending, Sorted *sorted) {
  clune_array *keys = sorted->values, *values = sorted->values, *order = sorted->order;
  Sorted step = {.wants_order = true};
  TRY(complex_key(held, &keys, key));
  TRY(sort_reals(held, keys, &(clune_sort_desc){.descending = descending}, &step));
  TRY(sort_take_in_lines(held, &values, step.order));
  if (order) TRY(sort_take_in_lines(held, &order, step.order));
  clune_array_release(sorted->values);
  clune_array_release(sorted->order);
  held_give(held, values, &sorted->values);
  held_give(held, order ? order : step.order, &sorted->order);
  return CLUNE_OK;
}

static clune_status sort_complex(Held *held, clune_array *array, const clune_sort_desc *desc,
                                 Sorted *sorted) {
  clune_status status = clune_view(array, &sorted->values);
  for (ComplexKey key = BY_IMAG; key < COMPLEX_KEYS && status == CLUNE_OK; key++) {
    Held step = {held->context};
    status = held_release(&step, sort_by_key(&step, key, desc->descending, sorted));
  }
  *held_next(held) = sorted->values;
  *held_next(held) = sorted->order;
  if (status != CLUNE_OK || !sorted->wants_order || desc->origin == 0) return status;
  return held_binary(held, &sorted->order, CLUNE_ADD, clune_scalar_operand(clune_integer(1)));
}

clune_status sort_last_axis(Held *held, clune_array *array, const clune_sort_desc *desc,
                            Sorted *sorted) {
  int64_t size = clune_array_size(array);
  if (size == 0 || (size <= HOST_SORT_LIMIT && array_host_values(array)))
    return sort_on_host(held, array, desc, sorted);
  if (dtype_is_complex(array->dtype)) return sort_complex(held, array, desc, sorted);
  return sort_reals(held, array, desc, sorted);
}

static clune_status sort_along(Held *held, clune_array *array, int axis,
                               const clune_sort_desc *desc, bool indices, clune_array **result) {
  int ndim = array->layout.shape.ndim;
  if (ndim == 0) return INVALID(held->context, "an array with no axes cannot be sorted");
  TRY(axis_resolve(axis, ndim, &axis, &held->context->error));
  TRY(origin_check(held->context, desc->origin));
  TRY(held_swap_with_last(held, &array, axis));

  Sorted sorted = {.wants_values = !indices, .wants_order = indices};
  TRY(sort_last_axis(held, array, desc, &sorted));
  clune_array *answer = indices ? sorted.order : sorted.values;
  if (axis != ndim - 1) {
    TRY(held_swap_with_last(held, &answer, axis));
    TRY(clune_copy(answer, held_next(held)));
    answer = held_last(held);
  }
  Bounds positions = {true, desc->origin, desc->origin + line_length(array) - 1,
                      .distinct = line_length(array) == clune_array_size(array)};
  answer->storage->bounds = indices ? positions : bounds_of_values(array);
  held_give(held, answer, result);
  return CLUNE_OK;
}

static clune_status sort_array(clune_array *array, int axis, const clune_sort_desc *desc,
                               bool indices, clune_array **result) {
  TRY(array_check(array));
  TRY(result_check(array->context, result));
  const clune_sort_desc defaults = {0};
  Held held = {array->context};
  return held_release(&held,
                      sort_along(&held, array, axis, desc ? desc : &defaults, indices, result));
}

clune_status clune_sort(clune_array *array, int axis, const clune_sort_desc *desc,
                        clune_array **result) {
  return sort_array(array, axis, desc, false, result);
}

clune_status clune_argsort(clune_array *array, int axis, const clune_sort_desc *desc,
                           clune_array **result) {
  return sort_array(array, axis, desc, true, result);
}
