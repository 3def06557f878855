/* CUDA C to OpenCL C 1.2: text in, text out. */
#ifndef CUDA_CUDA_H
#define CUDA_CUDA_H

#include "base/text.h"

typedef enum CudaDevice {
  CUDA_OTHER_DEVICE,
  CUDA_CPU,
  CUDA_ONE_GROUP_AT_A_TIME, /* a simulator */
  CUDA_NVIDIA               /* with warps, and inline PTX */
} CudaDevice;

/* CUDA's own limit, which the warps that other devices simulate rely on. */
enum { CUDA_LARGEST_BLOCK = 1024 };

typedef struct CudaRequest {
  /* The caller puts its defines first, as #define lines, and replaces each #include that it can
   * find by that file between #line directives. The translator does the rest of the preprocessing,
   * and skips the includes that remain, as the host's. */
  const char *source;
  size_t length;
  const char *file; /* for messages, until the first #line */
  /* The kernel to translate, so that the others cannot fail, with any template arguments. NULL is
   * all but templates. */
  const char *only;
  /* Also mask a function with a barrier under an `if` that all threads agree on, where it can be
   * masked. PoCL confuses the threads' ways through other branches near such a barrier. */
  bool masks_branches;
  CudaDevice device;
} CudaRequest;

/* File-scope variables live in two buffers, which the caller makes, zeroed, for each program. */
typedef enum CudaBlock { CUDA_CONSTANTS, CUDA_GLOBALS, CUDA_BLOCK_COUNT } CudaBlock;

typedef struct CudaVariable {
  const char *name;
  CudaBlock block; /* by whether it is __constant__ or __device__ */
  size_t offset, bytes;
  clune_dtype dtype; /* of its scalars, or CLUNE_AUTO for a struct */
} CudaVariable;

/* The entry's parameters have plain OpenCL types that take what the CUDA ones would: `float3 *`
 * is `float *`, `bool` is `uchar`, and a struct that holds pointers is its fields, named "m.width".
 * After the user's come hidden ones, in the order of the flags. */
typedef struct CudaKernel {
  const char *name;  /* as the user wrote it */
  const char *entry; /* in the OpenCL source */
  size_t parameter_count;
  const char **parameter_names;  /* as the user wrote them */
  clune_dtype *parameter_dtypes; /* float16 or bfloat16 where `ushort` stands for one; else auto */
  bool takes_block[CUDA_BLOCK_COUNT];
  bool takes_shared; /* a local pointer for `extern __shared__`, of the launch's `shared` bytes */
} CudaKernel;

typedef struct CudaProgram {
  Text source;   /* needs no preamble or defines; #line keeps the user's files and lines */
  Text warnings; /* lines for the build log */
  CudaKernel *kernels;
  size_t kernel_count;
  CudaVariable *variables;
  size_t variable_count;
  size_t block_bytes[CUDA_BLOCK_COUNT]; /* may be 0 */
  /* NULL, or a kernel that gives the variables their initial values. Run it once, on one item,
   * with those of the two blocks that are not empty. */
  const char *initializer;
  bool simulates_warps; /* blocks must not exceed CUDA_LARGEST_BLOCK */
  struct ArenaBlock *memory;
} CudaProgram;

/* Whether `__global__` appears outside comments and strings. */
bool cuda_detect(const char *source);

/* A refusal or a mistake is CLUNE_BUILD, with "FILE:LINE:COLUMN: error: CAUSE" as a compiler would
 * write it. Takes time and memory linear in the length. Call cuda_free whatever the status. */
clune_status cuda_translate(const CudaRequest *request, CudaProgram *program, Error *error);
void cuda_free(CudaProgram *program);

#endif
