/* Arithmetic on real or complex elements. The host defines T, Real and COMPLEX. */

#if COMPLEX
#define ONE ((T)(1, 0))
#define REAL_PART(a) (a).x
#define CONJUGATE(a) ((T)((a).x, -(a).y))
#define MAGNITUDE(a) (fabs((a).x) + fabs((a).y))

static inline T times(T a, T b) {
  return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

static inline T less_product(T sum, T a, T b) {
  return sum - times(a, b);
}

static inline T over(T a, T b) {
  const Real scale = fmax(fabs(b.x), fabs(b.y));
  b /= scale;
  return times(a / scale, CONJUGATE(b)) / (b.x * b.x + b.y * b.y);
}
#else
#define ONE ((T)1)
#define REAL_PART(a) (a)
#define CONJUGATE(a) (a)
#define MAGNITUDE(a) fabs(a)
#define times(a, b) ((a) * (b))
#define less_product(sum, a, b) fma(-(a), b, sum)
#define over(a, b) ((a) / (b))
#endif

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
