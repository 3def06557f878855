#include "clune/fft.h"

#include "ops/common/arguments.h"
#include "ops/fft/axis.h"

#include <inttypes.h>
#include <math.h>

typedef struct Transform {
  bool real, inverse;
  clune_fft_norm norm;
  clune_axes axes;
  int64_t lengths[CLUNE_MAX_AXES]; /* for each of `axes`; of the real side, if there is one */
  clune_dtype dtype;               /* the complex one */
} Transform;

static clune_status resolve_length(clune_array *array, int64_t given, int entry,
                                   Transform *transform) {
  int64_t size = array->layout.shape.dims[transform->axes.axes[entry]];
  bool from_half = transform->real && transform->inverse && entry == transform->axes.count - 1;
  if (given < 0 || given > CLUNE_MAX_ELEMENTS)
    return INVALID(array->context, "a transform cannot have %" PRId64 " points", given);
  transform->lengths[entry] = given ? given : from_half ? 2 * (size - 1) : size;
  if (transform->lengths[entry] > 0) return CLUNE_OK;
  return INVALID(array->context,
                 "a transform needs at least 1 point, and shape %s gives it none: pass a length",
                 shape_text(&array->layout.shape).text);
}

static clune_status resolve(clune_array *array, const clune_fft_desc *desc, Transform *transform) {
  clune_context *context = array->context;
  if (array->layout.shape.ndim == 0)
    return INVALID(context, "a transform needs at least 1 axis, got a 0-D array");
  if (transform->real && !transform->inverse && dtype_is_complex(array->dtype))
    return INVALID(context, "the input must be real, got %s: use fft or fftn for complex arrays",
                   dtype_name(array->dtype));
  if ((unsigned)desc->norm > CLUNE_FFT_FORWARD)
    return INVALID(context, "%d is not a clune_fft_norm", (int)desc->norm);
  transform->norm = desc->norm;
  transform->dtype = dtype_complex(
      dtype_is_inexact(array->dtype) ? array->dtype : context->settings.default_float);
  TRY(axes_resolve(desc->axes.count ? &desc->axes : NULL, array->layout.shape.ndim,
                   &transform->axes, &context->error));
  for (int i = 0; i < transform->axes.count; i++)
    TRY(resolve_length(array, desc->lengths[i], i, transform));
  return CLUNE_OK;
}

static FftAxis axis_of(const Transform *transform, int entry) {
  return (FftAxis){transform->axes.axes[entry], transform->lengths[entry], transform->inverse,
                   transform->inverse && transform->norm == CLUNE_FFT_BACKWARD};
}

/* The shape on the side of the frequencies, or on that of the samples. */
static clune_shape shape_of(const Transform *transform, clune_shape shape, bool frequencies) {
  const clune_axes *axes = &transform->axes;
  for (int i = 0; i < axes->count; i++) shape.dims[axes->axes[i]] = transform->lengths[i];
  int64_t *last = &shape.dims[axes->axes[axes->count - 1]];
  if (transform->real && frequencies) *last = *last / 2 + 1;
  return shape;
}

static clune_status transform_axes(Signal *signal, const Transform *transform) {
  int complex_count = transform->axes.count - transform->real;
  FftAxis last = axis_of(transform, transform->axes.count - 1);
  if (transform->real && !transform->inverse) TRY(fft_real_axis(signal, &last));
  for (int i = complex_count - 1; i >= 0; i--) {
    FftAxis along = axis_of(transform, i);
    TRY(fft_complex_axis(signal, &along));
  }
  return transform->real && transform->inverse ? fft_inverse_real_axis(signal, &last) : CLUNE_OK;
}

/* Scaling and copying are lazy, and fuse with whatever reads the result. */
static clune_status finish(Signal *signal, const Transform *transform) {
  double points = 1;
  for (int i = 0; i < transform->axes.count; i++) points *= (double)transform->lengths[i];
  if (transform->norm == CLUNE_FFT_ORTHO)
    points = sqrt(points);
  else if (transform->norm == CLUNE_FFT_BACKWARD || transform->inverse)
    points = 1;
  if (points != 1)
    return signal_apply(signal, CLUNE_MULTIPLY, clune_scalar_operand(clune_real(1 / points)));
  clune_array *copy = NULL;
  return signal->fresh ? CLUNE_OK : signal_advance(signal, clune_copy(signal->array, &copy), &copy);
}

static clune_status transform_signal(Signal *signal, const Transform *transform) {
  clune_context *context = signal->array->context;
  clune_shape before = shape_of(transform, signal->array->layout.shape, transform->inverse);
  clune_shape after = shape_of(transform, before, !transform->inverse);
  clune_dtype real = transform->real ? dtype_real(transform->dtype) : transform->dtype;
  TRY(shape_check(&before, &context->error));
  TRY(shape_check(&after, &context->error));
  if (shape_size(&after) == 0 || clune_array_size(signal->array) == 0) {
    clune_array *zeros = NULL;
    clune_dtype dtype = transform->inverse ? real : transform->dtype;
    return signal_advance(signal, clune_full(context, &after, clune_integer(0), dtype, &zeros),
                          &zeros);
  }
  for (int axis = 0; axis < before.ndim; axis++)
    TRY(signal_resize(signal, axis, before.dims[axis]));
  TRY(signal_convert(signal, transform->inverse ? transform->dtype : real));
  TRY(transform_axes(signal, transform));
  return finish(signal, transform);
}

static clune_status run(clune_array *array, const clune_fft_desc *desc, Transform transform,
                        clune_array **result) {
  TRY(array_check(array));
  TRY(result_check(array->context, result));
  TRY(resolve(array, desc ? desc : &(clune_fft_desc){0}, &transform));
  Signal signal = {0};
  TRY(clune_view(array, &signal.array));
  clune_status status = transform_signal(&signal, &transform);
  return array_deliver(status, signal.array, result);
}

clune_status clune_fft(clune_array *array, const clune_fft_desc *desc, clune_array **result) {
  return run(array, desc, (Transform){0}, result);
}

clune_status clune_ifft(clune_array *array, const clune_fft_desc *desc, clune_array **result) {
  return run(array, desc, (Transform){.inverse = true}, result);
}

clune_status clune_rfft(clune_array *array, const clune_fft_desc *desc, clune_array **result) {
  return run(array, desc, (Transform){.real = true}, result);
}

clune_status clune_irfft(clune_array *array, const clune_fft_desc *desc, clune_array **result) {
  return run(array, desc, (Transform){.real = true, .inverse = true}, result);
}

static clune_status shift(clune_array *array, const clune_axes *axes, int direction,
                          clune_array **result) {
  TRY(array_check(array));
  TRY(result_check(array->context, result));
  clune_axes chosen;
  TRY(axes_resolve(axes, array->layout.shape.ndim, &chosen, &array->context->error));
  int64_t shifts[CLUNE_MAX_AXES] = {0};
  for (int i = 0; i < chosen.count; i++)
    shifts[i] = direction * (array->layout.shape.dims[chosen.axes[i]] / 2);
  return clune_roll(array, shifts, &chosen, result);
}

clune_status clune_fftshift(clune_array *array, const clune_axes *axes, clune_array **result) {
  return shift(array, axes, 1, result);
}

clune_status clune_ifftshift(clune_array *array, const clune_axes *axes, clune_array **result) {
  return shift(array, axes, -1, result);
}

/* Divides as the device would. */
static clune_status frequencies_on_host(clune_context *context, int64_t count, double duration,
                                        clune_dtype dtype, bool real, clune_array **result) {
  int64_t size = real ? count / 2 + 1 : count;
  void *values = NULL;
  TRY(array_new_on_host(context, &(clune_shape){1, {size}}, dtype, result, &values));
  for (int64_t k = 0; k < size; k++) {
    double step = (double)(real || 2 * k < count ? k : k - count);
    if (dtype == CLUNE_FLOAT64)
      ((double *)values)[k] = step / duration;
    else
      ((float *)values)[k] = (float)step / (float)duration;
  }
  return CLUNE_OK;
}

static clune_status frequencies(clune_context *context, int64_t count, double spacing,
                                clune_dtype dtype, bool real, clune_array **result) {
  TRY(context_check(context));
  TRY(result_check(context, result));
  TRY(context_resolve_dtype(context, &dtype));
  if (count < 1 || count > CLUNE_MAX_ELEMENTS)
    return INVALID(context, "the number of samples must be from 1 to 2^48, got %" PRId64, count);
  if (spacing == 0 || !isfinite(spacing))
    return INVALID(context, "the spacing must be finite and not 0");
  if (dtype_kind(dtype) != CLUNE_KIND_FLOAT)
    return INVALID(context, "the dtype must be a float one, such as float32, got %s",
                   dtype_name(dtype));
  if (size_suits_host(context, count) && !dtype_is_narrow(dtype))
    return frequencies_on_host(context, count, (double)count * spacing, dtype, real, result);
  Signal steps = {0};
  clune_array *shifted = NULL;
  TRY(clune_range(context, clune_integer(real ? 0 : -(count / 2)),
                  clune_integer((count - !real) / 2), clune_integer(1), dtype_computed(dtype),
                  &steps.array));
  clune_status status = CLUNE_OK;
  if (!real)
    status = signal_advance(&steps, clune_ifftshift(steps.array, NULL, &shifted), &shifted);
  clune_operand duration = clune_scalar_operand(clune_real((double)count * spacing));
  if (status == CLUNE_OK) status = signal_apply(&steps, CLUNE_DIVIDE, duration);
  if (status == CLUNE_OK) status = signal_convert(&steps, dtype);
  return array_deliver(status, steps.array, result);
}

clune_status clune_fftfreq(clune_context *context, int64_t count, double spacing, clune_dtype dtype,
                           clune_array **result) {
  return frequencies(context, count, spacing, dtype, false, result);
}

clune_status clune_rfftfreq(clune_context *context, int64_t count, double spacing,
                            clune_dtype dtype, clune_array **result) {
  return frequencies(context, count, spacing, dtype, true, result);
}
