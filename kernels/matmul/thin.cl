/* For CPUs: products of floats in which one operand is read only once, so that packing it would take
 * longer than the rest. An item has a share of one result. */

#define ROLLED _Pragma("clang loop vectorize(disable) unroll(disable)")

#if DOTS
#define ROWS 4

INLINE T total_of(Vector sums) {
#if LANES == 16
  sums.lo += sums.hi;
#endif
  sums.s0123 += sums.s4567;
  return (sums.s0 + sums.s2) + (sums.s1 + sums.s3);
}

/* The right is one column. Both operands lie by depth, which is at least LANES. */
KERNEL matmul(PRODUCT_PARAMS) {
  const long part = get_global_id(0) % job.down, end = job.rows * (part + 1) / job.down;
  const long3 starts = STARTS(get_global_id(0) / job.down, 0);
  right += starts.y;
  ROLLED for (long top = job.rows * part / job.down; top < end; top += ROWS) {
    global const T *lines[ROWS];
    Vector sums[ROWS] = {0};
    UNROLLED(y, ROWS) lines[y] = left + starts.x + min(top + y, end - 1) * left_strides.s6;
    long k = 0;
    ROLLED for (; k + LANES <= job.depth; k += LANES)
      UNROLLED(y, ROWS) sums[y] = fma(LOAD(lines[y] + k), LOAD(right + k), sums[y]);
    ROLLED for (; k < job.depth; k++) UNROLLED(y, ROWS) sums[y].s0 = fma(lines[y][k], right[k], sums[y].s0);
    UNROLLED(y, ROWS) if (top + y < end) {
      global T *to = output + starts.z + (top + y) * output_strides.s6;
      *to = job.subtract ? *to - total_of(sums[y]) : total_of(sums[y]);
    }
  }
}
#else
#define RUN 8 /* rows of the right at a time */

/* The left has a few rows, and the right lies by rows. The item's columns of the result stay in the cache. */
KERNEL matmul(PRODUCT_PARAMS) {
  const long part = get_global_id(0) % job.across, vectors = job.columns / LANES;
  const long start = vectors * part / job.across * LANES, whole = vectors * (part + 1) / job.across * LANES;
  const long end = part == job.across - 1 ? job.columns : whole;
  const long3 starts = STARTS(get_global_id(0) / job.across, 0);
  ROLLED for (long k = 0; k < job.depth; k += RUN) {
    const int count = min(job.depth - k, (long)RUN);
    const bool adds = k || job.subtract;
    global const T *lines = right + starts.y + k * right_strides.s6;
    ROLLED for (long row = 0; row < job.rows; row++) {
      global T *to = output + starts.z + row * output_strides.s6;
      T factors[RUN];
      UNROLLED(j, RUN) {
        factors[j] = left[starts.x + row * left_strides.s6 + (k + min(j, count - 1)) * left_strides.s7];
        factors[j] = job.subtract ? -factors[j] : factors[j];
      }
      long x = start;
      ROLLED for (; count == RUN && x < whole; x += LANES) {
        Vector sum = factors[0] * LOAD(lines + x);
        UNROLLED(j, RUN - 1) sum = fma((Vector)factors[j + 1], LOAD(lines + (j + 1) * right_strides.s6 + x), sum);
        STORE(adds ? LOAD(to + x) + sum : sum, to + x);
      }
      ROLLED for (; x < end; x++) {
        T sum = factors[0] * lines[x];
        UNROLLED(j, RUN - 1) if (j + 1 < count) sum = fma(factors[j + 1], lines[(j + 1) * right_strides.s6 + x], sum);
        to[x] = adds ? to[x] + sum : sum;
      }
    }
  }
}
#endif
