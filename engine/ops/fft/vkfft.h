/* VkFFT as a generator. It plans and runs a transform against stand-ins for OpenCL, which record
 * what it asks for; the engine then builds, allocates and launches all that by its own rules. */
#ifndef OPS_FFT_VKFFT_H
#define OPS_FFT_VKFFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A transform along the middle axis of a dense {outer, length, inner} array. */
typedef struct FftProblem {
  int64_t outer, length, inner;
  bool doubles, inverse;
  bool real;    /* with inner 1; the complex side has length / 2 + 1 */
  bool divides; /* an inverse, by its length */
} FftProblem;

static inline size_t fft_point_bytes(const FftProblem *problem) {
  return problem->doubles ? 16 : 8;
}

/* VkFFT does a length with such a factor as a convolution. */
enum { FFT_LEAST_SLOW_PRIME = 17 };

/* The device that VkFFT is told of. */
typedef struct FftTarget {
  uint32_t vendor;
  size_t max_group, max_items[3];
  uint64_t local_bytes;
  uint64_t host_bytes; /* a plan that needs more while it is made is refused */
} FftTarget;

typedef enum FftRole { FFT_INPUT, FFT_OUTPUT, FFT_SCRATCH, FFT_TABLE } FftRole;

enum { FFT_MOST_MEMORIES = 48, FFT_MOST_STEPS = 48, FFT_MOST_ARGUMENTS = 6 };

/* A launch, which writes only its second argument. Without a source, an upload of `bytes` to it. */
typedef struct FftStep {
  const char *source, *name;
  const void *bytes;
  int arguments[FFT_MOST_ARGUMENTS], argument_count; /* memories, from FFT_TABLE on for tables */
  size_t global[3], group[3];
} FftStep;

typedef struct FftRecording {
  size_t memory_bytes[FFT_MOST_MEMORIES];
  int memory_count;
  FftStep steps[FFT_MOST_STEPS];
  int step_count;
  int setup_count; /* the first steps fill the tables, once */
  struct Allocation *allocations;
} FftRecording;

typedef enum FftOutcome { FFT_RECORDED, FFT_REFUSED, FFT_NO_MEMORY } FftOutcome;

/* Call vkfft_forget afterwards, whatever the outcome. */
FftOutcome vkfft_record(const FftProblem *problem, const FftTarget *target,
                        FftRecording *recording);
void vkfft_forget(FftRecording *recording);

#endif
