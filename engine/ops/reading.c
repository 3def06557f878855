/* Reads that begin, are polled and end. */
#include "clune/reading.h"

#include "array/array.h"
#include "runtime/budget.h"
#include "runtime/download.h"

#include <stdlib.h>
#include <string.h>

struct clune_reading {
  clune_context *context;
  size_t bytes;
  Download *download; /* NULL if the host knew the values, which are then in `known` */
  max_align_t known[];
};

static size_t own_bytes(size_t bytes, bool known) {
  return sizeof(clune_reading) + (known ? bytes : 0);
}

static clune_status begin_download(clune_array *array, clune_reading *reading) {
  clune_array *copy = NULL;
  if (!layout_is_dense(&array->layout)) TRY(clune_copy(array, &copy));
  Region region;
  clune_status status = array_region(copy ? copy : array, &region);
  if (status == CLUNE_OK)
    status = download_begin(array->context, region.memory,
                            (size_t)region.layout.offset * dtype_size(array->dtype), reading->bytes,
                            &reading->download);
  clune_array_release(copy);
  return status;
}

clune_status clune_read_begin(clune_array *array, clune_reading **reading) {
  TRY(array_check(array));
  clune_context *context = array->context;
  if (!reading) return INVALID(context, "clune_read_begin needs a place for its result");
  int64_t size = clune_array_size(array);
  size_t bytes = (size_t)size * dtype_size(array->dtype);
  bool known = !size || (size_suits_host(context, size) && array_host_values(array));
  clune_reading *made = malloc(own_bytes(bytes, known));
  if (!made) return NO_MEMORY(context);
  *made = (clune_reading){context, bytes};
  clune_status status = known ? clune_read(array, made->known, bytes) : begin_download(array, made);
  if (status != CLUNE_OK) {
    free(made);
    return status;
  }
  budget_charge(clune_retain(context), own_bytes(bytes, known));
  *reading = made;
  return CLUNE_OK;
}

bool clune_read_ready(clune_reading *reading) {
  return !reading || !reading->download || !context_is_open(reading->context) ||
         !download_is_running(reading->download);
}

size_t clune_read_bytes(const clune_reading *reading) {
  return reading ? reading->bytes : 0;
}

clune_status clune_read_wait(clune_reading *reading, const void **elements) {
  if (!reading) return CLUNE_INVALID;
  clune_context *context = reading->context;
  TRY(context_check(context));
  if (!elements) return INVALID(context, "clune_read_wait needs a place for its result");
  if (reading->download) return download_wait(context, reading->download, elements);
  *elements = reading->known;
  return CLUNE_OK;
}

static clune_status copy_out(clune_reading *reading, void *elements, size_t bytes) {
  if (bytes != reading->bytes)
    return INVALID(reading->context, "the read has %zu bytes, but %zu were given", reading->bytes,
                   bytes);
  const void *arrived = NULL;
  TRY(clune_read_wait(reading, &arrived));
  memcpy(elements, arrived, bytes);
  return CLUNE_OK;
}

clune_status clune_read_end(clune_reading *reading, void *elements, size_t bytes) {
  if (!reading) return elements ? CLUNE_INVALID : CLUNE_OK;
  clune_context *context = reading->context;
  clune_status status = elements ? copy_out(reading, elements, bytes) : CLUNE_OK;
  budget_refund(context, own_bytes(reading->bytes, !reading->download));
  download_end(context, reading->download);
  free(reading);
  clune_release(context);
  return status;
}
