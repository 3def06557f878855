/* An array in .npy form from any stream of bytes: a file, or a member of an archive. */
#ifndef IO_NPY_H
#define IO_NPY_H

#include "array/array.h"

typedef struct NpyStream {
  const char *name; /* for messages */
  uint64_t size;
  /* Reads just that many of the next bytes, or fails. */
  clune_status (*read)(const struct NpyStream *stream, void *bytes, size_t length);
  clune_context *context;
  void *source;
} NpyStream;

clune_status npy_read(const NpyStream *stream, clune_dtype dtype, clune_array **result);
/* The format has no bfloat16, which is stored as the float32 that holds it exactly. */
clune_status npy_as_stored(clune_array *array, clune_array **stored);

#endif
