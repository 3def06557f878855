/* What the kernels of plots share. Real_t and Axis, a vector of eight of them, are float or double.
 * A sheet is an RGBA picture of a plot's area, transparent at first. */

/* A value's place in pixels, or NaN. A logarithmic axis (s2) takes s0 + s1 * value to its power of
 * ten first. Then come an origin near the view, a scale and an offset. */
static float to_pixel(Real_t value, Axis axis) {
  if (axis.s2 != 0) value = log10(axis.s0 + axis.s1 * value);
  if (!isfinite(value)) return NAN;
  value = (value - axis.s3) * axis.s4 + axis.s5;
  return value > -1e18f ? (value < 1e18f ? (float)value : 1e18f) : -1e18f;
}

/* Evenly spaced points have no `xs`, and count from `first`. */
#define X_OF(i) (even ? (Real_t)((i) - first) : xs[i])

/* An item takes `run` points in a row, of those from `first` and before `last`. */
#define SERIES                                                                                    \
  __global const Real_t *xs, __global const Real_t *ys, int even, long first, long last, long run, \
      Axis x_axis, Axis y_axis
