/* An OpenCL layer that stands between a program and its driver. It counts handles, fails calls, and
 * makes the device look smaller than it is, holding the program to what it reports.
 *
 * The loader inserts it into any program whose OPENCL_LAYERS names it. CLUNE_TEST_DEVICE gives the
 * limits, as in "local=16384,float64=0,group=3". A test that links it may also change them. */
#ifndef TESTS_DRIVER_LAYER_H
#define TESTS_DRIVER_LAYER_H

#include <CL/cl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Zero leaves a limit as the driver has it. */
typedef struct DeviceLimits {
  uint64_t group;        /* the device's largest work-group */
  uint64_t kernel_group; /* a lower limit, known only by asking a built kernel */
  uint64_t local;        /* bytes of local memory */
  uint64_t allocation;   /* bytes in the largest buffer */
  uint64_t memory;       /* as on a GPU, going past it fails at a buffer's first use */
  bool no_float64;       /* "float64=0": source that mentions double does not build */
  char lost[64];         /* "lose=fft_pass+VkFFT_main": kernels that silently do nothing */
  char platform[16];     /* "platform=rusticl": the driver's name */
  bool gpu;              /* "gpu=1": a GPU with memory of its own */
} DeviceLimits;

typedef enum HandleKind {
  HANDLE_CONTEXT,
  HANDLE_QUEUE,
  HANDLE_MEMORY,
  HANDLE_PROGRAM,
  HANDLE_KERNEL,
  HANDLE_EVENT,
  HANDLE_KINDS
} HandleKind;

typedef struct DriverLayer {
  DeviceLimits limits;
  const char *driver_version; /* reported in place of the true one, unless NULL */
  bool reject_binaries;
  /* Asked before each call but a release. A code other than CL_SUCCESS fails the call with it. */
  cl_int (*fault)(const char *call);
  atomic_long references[HANDLE_KINDS]; /* created and retained, less released */
  atomic_long buffer_bytes;             /* in buffers that the driver has not yet destroyed */
  atomic_long calls;
} DriverLayer;

#define LAYER_API extern __attribute__((visibility("default")))

/* Puts the layer in place, with no limits. Call it before the first OpenCL call. */
LAYER_API DriverLayer *driver_layer_install(void);

/* Replaces the limits with those in `text`, written as for CLUNE_TEST_DEVICE. */
LAYER_API void driver_layer_limit(const char *text);

/* The references of all kinds that the program holds. */
LAYER_API long driver_layer_references(void);

#endif
