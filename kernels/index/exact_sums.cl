/* Sums of floats as integers. Plane k has a sum for each element, of the values whose exponents are
 * from k * span on. The last plane has a bit for each infinity, and both for NaN. After it comes a
 * bit for each plane that has been used. */

typedef struct {
  long size, count, span;
} Planes;

#ifdef TOTALS
/* A total of nothing is -0, which leaves every element as it is. */
kernel void exact_totals(global const long *restrict sums, Planes planes, global float *restrict totals) {
  const long i = get_global_id(0), last = planes.count - 1;
  if (i >= planes.size) return;
  const ulong used = sums[planes.size * planes.count];
  double total = -0.0;
  for (ulong left = used & ~(1UL << last); left;) {
    const int plane = 63 - clz(left);
    const long sum = sums[plane * planes.size + i];
    left ^= 1UL << plane;
    if (sum) total += (double)sum * as_double((1023 - 150 + plane * planes.span) << 52);
  }
  const long infinite = used >> last & 1 ? sums[last * planes.size + i] : 0;
  totals[i] = infinite == 3 ? NAN : infinite == 2 ? -INFINITY : infinite ? INFINITY : (float)total;
}
#else
static inline void set_bits(global ulong *word, ulong bits) {
  const uint2 halves = as_uint2(bits);
  if (halves.x) atomic_or((global uint *)word, halves.x);
  if (halves.y) atomic_or((global uint *)word + 1, halves.y);
}

/* Gives the bit of the plane that it has used. */
static inline ulong add_exactly(global ulong *sum, Planes planes, float value) {
  const uint bits = as_uint(value), exponent = bits >> 23 & 255, fraction = bits & 0x7fffff;
  if (!(bits << 1)) return 0;
  if (exponent == 255) {
    set_bits(sum + (planes.count - 1) * planes.size, fraction ? 3 : 1 + (bits >> 31));
    return 1UL << (planes.count - 1);
  }
  const uint scale = max(exponent, 1u), plane = scale / (uint)planes.span;
  const ulong magnitude = (ulong)(fraction | (exponent != 0) << 23) << (scale - plane * (uint)planes.span);
  add_64(sum + plane * planes.size, bits >> 31 ? -magnitude : magnitude);
  return 1UL << plane;
}
#endif
