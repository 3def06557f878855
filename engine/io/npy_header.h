/* The header of a .npy file: a signature, a version, a length, and a Python dictionary. */
#ifndef IO_NPY_HEADER_H
#define IO_NPY_HEADER_H

#include "base/dtype.h"
#include "base/text.h"

/* No array that can be loaded has a longer header. */
enum { NPY_HEADER_LIMIT = 65536 + 10 };

typedef struct NpyHeader {
  clune_dtype dtype; /* float32 for float16 */
  bool swapped, fortran_order;
  clune_shape shape;
  size_t data_offset;
} NpyHeader;

/* `bytes` is the first NPY_HEADER_LIMIT bytes of a file, or all of a shorter one. Fails unless the
 * file holds every element. Messages follow the file's name. */
clune_status npy_header_parse(const char *bytes, size_t length, uint64_t file_size,
                              NpyHeader *header, Error *error);

void npy_header_write(Text *text, clune_dtype dtype, const clune_shape *shape);

#endif
