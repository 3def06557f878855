/* Transforms along one axis. */
#ifndef OPS_FFT_AXIS_H
#define OPS_FFT_AXIS_H

#include "array/array.h"
#include "clune/elementwise.h"
#include "ops/fft/vkfft.h"
#include "runtime/launch.h"

/* An array that a chain of steps replaces in turn. Its holder releases the last, also on failure.
 */
typedef struct Signal {
  clune_array *array;
  bool fresh; /* straight from a transform, so the next one may work in place */
} Signal;

/* Replaces the array by `*next` if the call that made that succeeded. Returns `status`. */
clune_status signal_advance(Signal *signal, clune_status status, clune_array **next);
clune_status signal_convert(Signal *signal, clune_dtype dtype);
/* `operand` is the second, if the operation takes one. */
clune_status signal_apply(Signal *signal, clune_op op, clune_operand operand);
/* Cuts the axis, or pads it with zeros. */
clune_status signal_resize(Signal *signal, int axis, int64_t length);

typedef struct FftAxis {
  int axis;
  int64_t length; /* of the real side, if there is one */
  bool inverse, divides;
} FftAxis;

FftProblem fft_problem(const Signal *signal, const FftAxis *along);

/* Whether a prime factor is `least` or more, so that a transform must be done as a convolution. */
bool fft_has_factor_from(int64_t length, int64_t least);
/* Device memory that no way of doing the transform can be without, its input included. */
uint64_t fft_least_bytes(const FftProblem *problem, bool convolves);

/* The signal has its float or complex dtype and its size along the axis already. */
clune_status fft_complex_axis(Signal *signal, const FftAxis *along);
clune_status fft_real_axis(Signal *signal, const FftAxis *along);
clune_status fft_inverse_real_axis(Signal *signal, const FftAxis *along);

/* A complex transform for what VkFFT refuses. It works at any length and any group size. */
clune_status fft_general_axis(Signal *signal, const FftAxis *along);

/* Runs a kernel of kernels/fft, after the types Real and Complex and turn.cl. */
clune_status fft_launch(clune_context *context, const char *source, const char *name, bool doubles,
                        int64_t items, const Argument *arguments, size_t count);

#endif
