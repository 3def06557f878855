/* Stockham passes through global memory for small factors, and Bluestein's method for large ones.
 */
#include "ops/fft/axis.h"
#include "runtime/quantity.h"

#include <inttypes.h>

extern const char embedded_fft_general_cl[], embedded_fft_turn_cl[];

enum { LARGEST_RADIX = 31, GROUP = 64 };

static void write_prelude(Text *text, const void *doubles) {
  const char *type = *(const bool *)doubles ? "double" : "float";
  text_format(text, "typedef %s Real;\ntypedef %s2 Complex;\n", type, type);
  text_add(text, embedded_fft_turn_cl);
}

clune_status fft_launch(clune_context *context, const char *source, const char *name, bool doubles,
                        int64_t items, const Argument *arguments, size_t count) {
  KernelRecipe recipe = {name,           "fft", source,        &doubles,
                         sizeof doubles, GROUP, write_prelude, &doubles};
  Kernel *kernel = NULL;
  TRY(kernel_get(context, &recipe, &kernel));
  size_t groups = (size_t)divide_up(items, (int64_t)kernel->group);
  return launch_groups(context, kernel, arguments, count, groups);
}

/* `count` points of the unit circle along the axis, shaped to broadcast: see general.cl. */
static clune_status make_phases(const Signal *signal, const FftAxis *along, int64_t count,
                                cl_int chirp, Signal *phases) {
  const clune_array *array = signal->array;
  clune_shape shape = {array->layout.shape.ndim};
  for (int i = 0; i < shape.ndim; i++) shape.dims[i] = i == along->axis ? count : 1;
  Region region;
  TRY(array_new(array->context, &shape, array->dtype, &phases->array, &region));
  cl_int sign = along->inverse ? 1 : -1;
  Argument arguments[] = {MEMORY_ARGUMENT(region.memory), ARGUMENT(count), ARGUMENT(along->length),
                          ARGUMENT(sign), ARGUMENT(chirp)};
  return fft_launch(array->context, embedded_fft_general_cl, "fft_phases",
                    dtype_needs_float64(array->dtype), count, arguments, COUNT_OF(arguments));
}

static int64_t next_radix(int64_t length) {
  if (length % 4 == 0) return length % 8 ? 4 : 8;
  int64_t radix = 2;
  while (length % radix) radix++;
  return radix;
}

/* Combines `radix` transforms of `done` points each. */
static clune_status run_pass(Signal *signal, const FftProblem *problem, clune_array *roots,
                             int64_t done, int64_t radix) {
  clune_array *array = signal->array, *dense = NULL, *result = NULL;
  Region input, output, table;
  TRY(array_region(roots, &table));
  TRY(array_dense_region(array, &dense, &input));
  int64_t size = clune_array_size(array), divisor = problem->divides ? radix : 1;
  Argument arguments[] = {MEMORY_ARGUMENT(input.memory),
                          MEMORY_ARGUMENT(output.memory),
                          MEMORY_ARGUMENT(table.memory),
                          ARGUMENT(size),
                          ARGUMENT(problem->length),
                          ARGUMENT(problem->inner),
                          ARGUMENT(done),
                          ARGUMENT(radix),
                          ARGUMENT(divisor)};
  clune_status status =
      array_new(array->context, &array->layout.shape, array->dtype, &result, &output);
  if (status == CLUNE_OK)
    status = fft_launch(array->context, embedded_fft_general_cl, "fft_pass", problem->doubles,
                        size / radix, arguments, COUNT_OF(arguments));
  clune_array_release(dense);
  if (status != CLUNE_OK) clune_array_release(result);
  return signal_advance(signal, status, &result);
}

static clune_status run_passes(Signal *signal, const FftAxis *along, Signal *roots) {
  FftProblem problem = fft_problem(signal, along);
  TRY(make_phases(signal, along, along->length, false, roots));
  for (int64_t done = 1, radix = 1; done < along->length; done *= radix) {
    radix = next_radix(along->length / done);
    TRY(run_pass(signal, &problem, roots->array, done, radix));
  }
  return CLUNE_OK;
}

/* With c(k) = exp(-pi i k^2 / n), the transform is c times the convolution of x c with conj(c). */
static clune_status convolve_chirps(Signal *signal, const FftAxis *along, Signal *chirp,
                                    Signal *filter) {
  FftAxis forward = {along->axis, 1}, opposite = *along;
  while (forward.length < 2 * along->length - 1) forward.length *= 2;
  FftAxis backward = {along->axis, forward.length, true, true};
  opposite.inverse = !along->inverse;
  TRY(make_phases(signal, along, along->length, true, chirp));
  TRY(make_phases(signal, &opposite, forward.length, true, filter));
  TRY(fft_complex_axis(filter, &forward));
  TRY(signal_apply(signal, CLUNE_MULTIPLY, clune_array_operand(chirp->array)));
  TRY(signal_resize(signal, along->axis, forward.length));
  TRY(fft_complex_axis(signal, &forward));
  TRY(signal_apply(signal, CLUNE_MULTIPLY, clune_array_operand(filter->array)));
  TRY(fft_complex_axis(signal, &backward));
  TRY(signal_resize(signal, along->axis, along->length));
  TRY(signal_apply(signal, CLUNE_MULTIPLY, clune_array_operand(chirp->array)));
  clune_operand scale = clune_scalar_operand(clune_real(1.0 / (double)along->length));
  return along->divides ? signal_apply(signal, CLUNE_MULTIPLY, scale) : CLUNE_OK;
}

clune_status fft_general_axis(Signal *signal, const FftAxis *along) {
  clune_context *context = signal->array->context;
  FftProblem problem = fft_problem(signal, along);
  bool convolves = fft_has_factor_from(along->length, LARGEST_RADIX + 1);
  uint64_t bytes = fft_least_bytes(&problem, convolves);
  if (bytes > context->settings.memory_limit)
    return FAIL(&context->error, CLUNE_DEVICE_MEMORY,
                "out of device memory: a transform of %" PRId64
                " points needs at least %s, with a memory_limit of %s",
                along->length, quantity_of_bytes(bytes).text,
                quantity_of_bytes(context->settings.memory_limit).text);
  Signal phases = {0}, filter = {0};
  clune_status status = convolves ? convolve_chirps(signal, along, &phases, &filter)
                                  : run_passes(signal, along, &phases);
  clune_array_release(phases.array);
  clune_array_release(filter.array);
  return status;
}
