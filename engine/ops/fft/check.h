/* Transforms tried on a signal whose spectrum is known, since drivers have miscompiled them. */
#ifndef OPS_FFT_CHECK_H
#define OPS_FFT_CHECK_H

#include "ops/fft/plan.h"

/* The device memory that fft_check_plan takes, beside the plan's own. */
size_t fft_check_bytes(const FftProblem *problem);

/* Both wait. The general path has the same kernels for any batch, and is tried on a small one. */
clune_status fft_check_plan(clune_context *context, const FftProblem *problem, const FftPlan *plan,
                            bool *right);
clune_status fft_check_general(clune_context *context, const FftProblem *problem, bool *right);

#endif
