/* VkFFT's plans, built through the disk cache and kept by the context. */
#ifndef OPS_FFT_PLAN_H
#define OPS_FFT_PLAN_H

#include "ops/fft/vkfft.h"
#include "runtime/context.h"

enum { FFT_MOST_PLANS = 64 };

typedef struct FftPlan FftPlan;

/* NULL if VkFFT cannot do this on this device, or does it wrongly. The plan lasts until the next
 * fft_plan_get. Waits if the plan has yet to be checked. */
clune_status fft_plan_get(clune_context *context, const FftProblem *problem, FftPlan **result);

/* True of long inverse real transforms, which also need frequency 0 and the last one to be real. */
bool fft_plan_spoils_input(const FftPlan *plan);

/* A complex transform may have the same memory as input and output. */
clune_status fft_plan_run(clune_context *context, const FftPlan *plan, cl_mem input, cl_mem output);

#endif
