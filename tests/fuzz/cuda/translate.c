/* Any text gives OpenCL C or an error with a place. */
#include "cuda/cuda.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  static Error error;
  CudaRequest request = {(const char *)bytes, length, "k.cu", .masks_branches = length % 2,
                         .device = (CudaDevice)(length / 2 % 4)};
  CudaProgram program;
  char *ended = strndup(request.source, length);
  if (ended) cuda_detect(ended);
  free(ended);
  clune_status status = cuda_translate(&request, &program, &error);
  bool sound = status == CLUNE_OK
                   ? program.kernel_count && strstr(program.source.bytes, program.kernels->entry)
                   : status == CLUNE_BUILD && (strstr(error.message, ": error: ") || length > 4096);
  if (!sound) abort();
  cuda_free(&program);
  return 0;
}
