/* Element i of `count` evenly spaced values. */

/* Each number is the sum of two floats, and every rounding error is carried to the last addition,
 * so that the result is as good as one worked out in doubles. */
static float fused_ramp_float32(long i, long count, float2 first, float2 stride, float2 last) {
  const float high = (float)i, low = (float)(i - (long)high);
  const float product = high * stride.x, sum = first.x + product;
  const float taken = sum - first.x;
  const float sum_error = (first.x - (sum - taken)) + (product - taken);
  const float small_terms = first.y + high * stride.y + low * stride.x;
  return i == count - 1 ? last.x : sum + (sum_error + fma(high, stride.x, -product) + small_terms);
}

#ifdef cl_khr_fp64
static double fused_ramp_float64(long i, long count, double first, double stride, double last) {
  return i == count - 1 ? last : first + (double)i * stride;
}
#endif
