/* A binary search of `sorted` for each element of input 0. */

#if defined(COMPLEX)
static inline bool precedes(In0 a, In0 b) {
  int a_class = 2 * isnan(a.x) + isnan(a.y), b_class = 2 * isnan(b.x) + isnan(b.y);
  if (a_class != b_class) return a_class < b_class;
  return a.x < b.x || (!(a.x > b.x) && a.y < b.y);
}
#else
static inline bool precedes(In0 a, In0 b) {
  return (a < b) | ((a == a) & (b != b));
}
#endif

kernel void searchsorted(FUSED_PARAMS, global const Stored *restrict sorted, long offset, long stride, long length, int right,
                         int origin) {
  FOR_EACH(i) {
    In0 value = load(FUSED_ARGS, i).in0;
    long place = 0;
    /* The steps depend on the length alone, so there is no branch to mispredict. */
    for (long rest = length; rest > 0; rest /= 2) {
      long step = (rest + 1) / 2;
      In0 other = AS_COMPARED(sorted[offset + (place + step - 1) * stride]);
      place += step & -(long)(right ? !precedes(value, other) : precedes(other, value));
    }
    store0(FUSED_ARGS, i, place + origin);
  }
}
