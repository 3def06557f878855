/* A header that is accepted fits its file, and means the same when it is written again. */
#include "base/layout.h"
#include "io/npy_header.h"

#undef NDEBUG
#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  Error error = {{0}};
  NpyHeader header = {0}, again = {0};
  if (npy_header_parse((const char *)bytes, length, length, &header, &error) != CLUNE_OK) {
    assert(error.message[0]);
    return 0;
  }
  assert(dtype_valid(header.dtype) && header.data_offset <= length);
  assert((size_t)shape_size(&header.shape) <=
         (length - header.data_offset) / dtype_size(header.dtype));

  Text text = {0};
  npy_header_write(&text, header.dtype, &header.shape);
  clune_status status = npy_header_parse(text.bytes, text.length, UINT64_MAX, &again, &error);
  assert(status == CLUNE_OK && again.dtype == header.dtype && again.data_offset == text.length);
  assert(shape_equal(&again.shape, &header.shape));
  text_free(&text);
  return 0;
}
