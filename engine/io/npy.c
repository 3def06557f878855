#include "io/npy.h"

#include "io/formats.h"
#include "io/npy_header.h"
#include "io/pieces.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Source {
  const NpyStream *stream;
  char *start; /* the first bytes, which were read for the header */
  size_t start_length, start_used;
  NpyHeader header;
  bool narrows; /* doubles become floats on the host, for a device that has none */
} Source;

static clune_status read_bytes(Source *source, void *bytes, size_t length) {
  size_t left = source->start_length - source->start_used, known = left < length ? left : length;
  memcpy(bytes, source->start + source->start_used, known);
  source->start_used += known;
  return source->stream->read(source->stream, (char *)bytes + known, length - known);
}

static clune_status read_header(Source *source) {
  const NpyStream *stream = source->stream;
  Error *error = &stream->context->error;
  source->start_length = stream->size < NPY_HEADER_LIMIT ? (size_t)stream->size : NPY_HEADER_LIMIT;
  source->start = malloc(source->start_length + 1);
  if (!source->start) return FAIL_NO_MEMORY(error);
  TRY(stream->read(stream, source->start, source->start_length));
  if (npy_header_parse(source->start, source->start_length, stream->size, &source->header, error))
    return FAIL(error, CLUNE_FILE, "'%s' %s", stream->name, error->message);
  source->start_used = source->header.data_offset;
  return CLUNE_OK;
}

static void swap_bytes(void *parts, size_t count, size_t size) {
  uint16_t *shorts = parts;
  uint32_t *ints = parts;
  uint64_t *longs = parts;
  for (size_t i = 0; size == 2 && i < count; i++) shorts[i] = __builtin_bswap16(shorts[i]);
  for (size_t i = 0; size == 4 && i < count; i++) ints[i] = __builtin_bswap32(ints[i]);
  for (size_t i = 0; size == 8 && i < count; i++) longs[i] = __builtin_bswap64(longs[i]);
}

static void narrow_doubles(unsigned char *parts, size_t count) {
  for (size_t i = 0; i < count; i++) {
    double value = 0;
    memcpy(&value, parts + i * sizeof value, sizeof value);
    memcpy(parts + i * sizeof(float), &(float){(float)value}, sizeof(float));
  }
}

static clune_status fill_piece(void *data, void *elements, size_t count) {
  Source *source = data;
  const NpyHeader *header = &source->header;
  TRY(read_bytes(source, elements, count * dtype_size(header->dtype)));
  size_t parts = dtype_is_complex(header->dtype) ? 2 : 1;
  if (header->swapped) swap_bytes(elements, count * parts, dtype_size(header->dtype) / parts);
  if (source->narrows) narrow_doubles(elements, count * parts);
  unsigned char *bytes = elements;
  for (size_t i = 0; header->dtype == CLUNE_BOOL && i < count; i++) bytes[i] = bytes[i] != 0;
  return CLUNE_OK;
}

static clune_status fill_array(Source *source, clune_array *array) {
  clune_dtype given = source->header.dtype;
  bool to_single = dtype_real(array->dtype) == CLUNE_FLOAT32;
  source->narrows = dtype_needs_float64(given) && to_single;
  if (source->narrows) given = dtype_of(dtype_kind(given), dtype_size(given) / 2);
  clune_array *in_file_order = NULL;
  TRY(source->header.fortran_order ? clune_transpose(array, NULL, &in_file_order)
                                   : clune_view(array, &in_file_order));
  clune_status status = pieces_write(in_file_order, given, fill_piece, source);
  clune_array_release(in_file_order);
  return status;
}

static clune_status read_array(Source *source, clune_dtype dtype, clune_array **result) {
  clune_context *context = source->stream->context;
  TRY(read_header(source));
  clune_dtype stored = source->header.dtype;
  if (dtype == CLUNE_AUTO) dtype = dtype_computed(stored);
  if (dtype_needs_float64(stored) && !context->info.float64 && dtype_real(dtype) != CLUNE_FLOAT32)
    return FAIL(&context->error, CLUNE_UNSUPPORTED,
                "'%s' holds %s, which this device lacks: load it with dtype = \"%s\"",
                source->stream->name, dtype_name(stored),
                dtype_is_complex(stored) ? "complex64" : "float32");
  clune_array *array = NULL;
  TRY(clune_empty(context, &source->header.shape, dtype, &array));
  clune_status status = fill_array(source, array);
  return array_deliver(status, array, result);
}

clune_status npy_read(const NpyStream *stream, clune_dtype dtype, clune_array **result) {
  Source source = {stream};
  clune_status status = read_array(&source, dtype, result);
  free(source.start);
  return status;
}

static clune_status read_file(const NpyStream *stream, void *bytes, size_t length) {
  Error *error = &stream->context->error;
  for (size_t done = 0; done < length;) {
    ssize_t got = read(*(int *)stream->source, (char *)bytes + done, length - done);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return file_fail(error, "read", stream->name, errno);
    if (got == 0) return FAIL(error, CLUNE_FILE, "'%s' shrank as it was read", stream->name);
    done += (size_t)got;
  }
  return CLUNE_OK;
}

clune_status npy_load(clune_context *context, const char *path, clune_dtype dtype,
                      clune_array **result) {
  int descriptor = -1;
  NpyStream stream = {path, 0, read_file, context, &descriptor};
  TRY(file_open_regular(path, &descriptor, &stream.size, &context->error));
  clune_status status = npy_read(&stream, dtype, result);
  close(descriptor);
  return status;
}

typedef struct Sink {
  FileWriter *writer;
  size_t element_size;
} Sink;

static clune_status write_piece(void *data, void *elements, size_t count) {
  Sink *sink = data;
  file_write(sink->writer, elements, count * sink->element_size);
  return CLUNE_OK;
}

static clune_status write_npy(FileWriter *writer, clune_array *array) {
  Text header = {0};
  npy_header_write(&header, array->dtype, &array->layout.shape);
  clune_status status = text_check(&header, &array->context->error);
  file_write(writer, header.bytes, header.length);
  text_free(&header);
  TRY(status);
  return pieces_read(array, write_piece, &(Sink){writer, dtype_size(array->dtype)});
}

clune_status npy_save(FileWriter *writer, clune_array *array) {
  clune_array *stored = NULL;
  TRY(npy_as_stored(array, &stored));
  clune_status status = write_npy(writer, stored);
  clune_array_release(stored);
  return status;
}

clune_status npy_as_stored(clune_array *array, clune_array **stored) {
  if (array->dtype == CLUNE_BFLOAT16) return clune_astype(array, CLUNE_FLOAT32, stored);
  return clune_view(array, stored);
}
