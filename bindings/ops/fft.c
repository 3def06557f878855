/* The Fourier transforms, their shifts and their frequencies. */
#include "binding.h"

typedef enum Kind { FFT, IFFT, RFFT, IRFFT } Kind;

static int push_transform(Call *call, clune_array *array, int options, clune_fft_desc *desc) {
  static const char *const norms[] = {"backward", "ortho", "forward", NULL};
  static clune_status (*const transforms[])(clune_array *, const clune_fft_desc *,
                                            clune_array **) = {clune_fft, clune_ifft, clune_rfft,
                                                               clune_irfft};
  desc->norm = (clune_fft_norm)option_enum(call, options, "norm", norms, CLUNE_FFT_BACKWARD);
  clune_array **result = push_array(call);
  ENGINE(call, transforms[call->variant](array, desc, result));
  return 1;
}

static int one_axis(Call *call) {
  static const char *const keys[] = {"axis", "n", "norm", NULL};
  clune_array *array = check_array(call, 1, "the input");
  int options = check_options(call, 2, keys);
  clune_fft_desc desc = {.axes = {1, {-1}}};
  if (push_option(call, options, "axis"))
    desc.axes.axes[0] = check_axis(call, -1, clune_array_shape(array)->ndim);
  if (push_option(call, options, "n"))
    desc.lengths[0] = check_integer_in(call, -1, "option 'n'", 1, CLUNE_MAX_ELEMENTS);
  return push_transform(call, array, options, &desc);
}

/* Without axes, the lengths are for the last ones. */
static void check_lengths(Call *call, int ndim, clune_fft_desc *desc) {
  int count = check_integers(call, -1, "option 'shape'", desc->lengths);
  int axes = desc->axes.count ? desc->axes.count : ndim;
  if (count == 0 || count > axes || (count < axes && desc->axes.count))
    raise_error(call, "option 'shape' has %d lengths for %d axes", count, axes);
  for (int i = 0; i < count; i++) {
    if (desc->lengths[i] < 1)
      raise_error(call, "the lengths in option 'shape' must be at least 1, got %lld",
                  (long long)desc->lengths[i]);
    if (!desc->axes.count) desc->axes.axes[i] = ndim - count + i;
  }
  desc->axes.count = count;
}

static int many_axes(Call *call) {
  static const char *const keys[] = {"axes", "shape", "norm", NULL};
  clune_array *array = check_array(call, 1, "the input");
  int options = check_options(call, 2, keys), ndim = clune_array_shape(array)->ndim;
  clune_fft_desc desc = {0};
  if (push_option(call, options, "axes")) {
    desc.axes = check_axes(call, -1, ndim);
    if (!desc.axes.count) raise_error(call, "option 'axes' is empty: list at least one axis");
  }
  if (push_option(call, options, "shape")) check_lengths(call, ndim, &desc);
  return push_transform(call, array, options, &desc);
}

/* The axes may be given plainly, as to flip, or as an option, as to fftn. */
static int shift(Call *call) {
  static const char *const keys[] = {"axes", NULL};
  clune_array *array = check_array(call, 1, "the input");
  int index = given(call, 2) ? 2 : 0;
  if (type_at(call, 2) == LUA_TTABLE && lua_rawlen(call->L, 2) == 0)
    index = push_option(call, check_options(call, 2, keys), "axes") ? -1 : 0;
  clune_axes axes = {0};
  if (index) axes = check_axes(call, index, clune_array_shape(array)->ndim);
  clune_array **result = push_array(call);
  ENGINE(call, (call->variant == FFT ? clune_fftshift
                                     : clune_ifftshift)(array, index ? &axes : NULL, result));
  return 1;
}

static int frequencies(Call *call) {
  int64_t count = check_integer(call, 1, "the number of samples");
  bool spaced = type_at(call, 2) != LUA_TSTRING || given(call, 3);
  double spacing = spaced && given(call, 2) ? check_number(call, 2, "the spacing") : 1;
  clune_dtype dtype = optional_dtype(call, spaced ? 3 : 2);
  clune_context *context = call_context(call);
  clune_array **result = push_array(call);
  ENGINE(call, (call->variant == FFT ? clune_fftfreq : clune_rfftfreq)(context, count, spacing,
                                                                       dtype, result));
  return 1;
}

TOPIC(fft) = {{"fft", one_axis, 2, METHOD, FFT},
              {"ifft", one_axis, 2, METHOD, IFFT},
              {"rfft", one_axis, 2, METHOD, RFFT},
              {"irfft", one_axis, 2, METHOD, IRFFT},
              {"fftn", many_axes, 2, METHOD, FFT},
              {"ifftn", many_axes, 2, METHOD, IFFT},
              {"rfftn", many_axes, 2, METHOD, RFFT},
              {"irfftn", many_axes, 2, METHOD, IRFFT},
              {"fftshift", shift, 2, METHOD, FFT},
              {"ifftshift", shift, 2, METHOD, IFFT},
              {"fftfreq", frequencies, 3, FUNCTION, FFT},
              {"rfftfreq", frequencies, 3, FUNCTION, RFFT},
              {NULL}};
