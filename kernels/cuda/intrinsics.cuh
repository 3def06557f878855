/* The fast, rounding, conversion and bit intrinsics. */
/* Only NVIDIA's native functions keep the bounds that CUDA promises. */
#if __CLUNE_NVIDIA__
#define FAST(name) __opencl__(native_##name) float __##name##f(float);
__opencl__(native_divide) float __fdividef(float, float);
#else
#define FAST(name) __opencl__(name) float __##name##f(float);
float __fdividef(float x, float y) { return x / y; }
#endif
FAST(exp) FAST(exp10) FAST(log) FAST(log2) FAST(log10) FAST(sin) FAST(cos) FAST(tan) FAST(exp2)
#undef FAST
float __tanhf(float x) { return tanhf(x); }
__opencl__(pow) float __powf(float, float);
void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
float saturate(float x) { return __saturatef(x); }
int __isnanf(float x) { return isnan(x); }
int __isinff(float x) { return isinf(x); }
int __finitef(float x) { return isfinite(x); }
int __signbitf(float x) { return signbit(x); }
int __isnan(double x) { return isnan(x); }
int __isinf(double x) { return isinf(x); }
int __finite(double x) { return isfinite(x); }

#define NEAREST(letter, T)                               \
  T __##letter##add_rn(T x, T y) { return x + y; }       \
  T __##letter##sub_rn(T x, T y) { return x - y; }       \
  T __##letter##mul_rn(T x, T y) { return x * y; }       \
  T __##letter##div_rn(T x, T y) { return x / y; }       \
  T __##letter##rcp_rn(T x) { return 1 / x; }            \
  __opencl__(sqrt) T __##letter##sqrt_rn(T);
NEAREST(f, float)
NEAREST(d, double)
#undef NEAREST
__opencl__(rsqrt) float __frsqrt_rn(float);
__opencl__(fma) float __fmaf_rn(float, float, float);
__opencl__(fma) float __fmaf_ieee_rn(float, float, float);
__opencl__(fma) double __fma_rn(double, double, double);

#define CONVERSION(name, From, To, builtin)       \
  __opencl__(builtin##_rte) To name##_rn(From);   \
  __opencl__(builtin##_rtz) To name##_rz(From);   \
  __opencl__(builtin##_rtp) To name##_ru(From);   \
  __opencl__(builtin##_rtn) To name##_rd(From);
#define BOTH_WAYS(real, name, Integer)                                \
  CONVERSION(__##real##2##name, real, Integer, convert_##Integer##_sat) \
  CONVERSION(__##name##2##real, Integer, real, convert_##real)
BOTH_WAYS(float, int, int) BOTH_WAYS(float, uint, uint)
BOTH_WAYS(float, ll, long) BOTH_WAYS(float, ull, ulong)
BOTH_WAYS(double, int, int) BOTH_WAYS(double, uint, uint)
BOTH_WAYS(double, ll, long) BOTH_WAYS(double, ull, ulong)
CONVERSION(__double2float, double, float, convert_float)
#undef BOTH_WAYS
#undef CONVERSION

__opencl__(as_int) int __float_as_int(float);
__opencl__(as_uint) uint __float_as_uint(float);
__opencl__(as_float) float __int_as_float(int);
__opencl__(as_float) float __uint_as_float(uint);
__opencl__(as_long) long __double_as_longlong(double);
__opencl__(as_double) double __longlong_as_double(long);
int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
int __double2loint(double x) { return __double_as_longlong(x); }
double __hiloint2double(int high, int low) {
  return __longlong_as_double(ulong(uint(high)) << 32 | uint(low));
}

/* A sum that is rounded to an odd last bit unless exact, so that it can be rounded again. */
double __odd_sum(double x, double y) {
  double sum = x + y, part = sum - x, lost = (x - (sum - part)) + (y - part);
  return isfinite(sum) && lost && !(__double2loint(sum) & 1) ? nextafter(sum, lost * HUGE_VAL) : sum;
}

/* OpenCL's arithmetic only rounds to nearest, so floats are directed by way of doubles. Rounding
 * down is done on the negated sum, which gives a zero the right sign. */
#define DIRECTED(mode, sign)                                                                     \
  float __fmaf_##mode(float x, float y, float z) {                                               \
    return __double2float_##mode(sign __odd_sum(sign double(x) * y, sign z));                    \
  }                                                                                              \
  float __fadd_##mode(float x, float y) { return __fmaf_##mode(x, 1, y); }                       \
  float __fsub_##mode(float x, float y) { return __fmaf_##mode(x, 1, -y); }                      \
  float __fmul_##mode(float x, float y) { return __double2float_##mode(double(x) * y); }         \
  float __fdiv_##mode(float x, float y) { return __double2float_##mode(double(x) / y); }         \
  float __frcp_##mode(float x) { return __fdiv_##mode(1, x); }                                   \
  float __fsqrt_##mode(float x) { return __double2float_##mode(sqrt(double(x))); }
DIRECTED(rz, +)
DIRECTED(ru, +)
DIRECTED(rd, -)
#undef DIRECTED

__opencl__(popcount) int __popc(uint);
__opencl__(popcount) int __popcll(ulong);
__opencl__(clz) int __clz(int);
__opencl__(clz) int __clzll(long);
int __ffs(int x) { return 32 - __clz(x & -uint(x)); }
int __ffsll(long x) { return 64 - __clzll(x & -ulong(x)); }

uint __brev(uint x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
  x = (x & 0x00ff00ff) << 8 | (x >> 8 & 0x00ff00ff);
  return x << 16 | x >> 16;
}

ulong __brevll(ulong x) { return ulong(__brev(x)) << 32 | __brev(x >> 32); }

uint __byte_perm(uint low, uint high, uint selectors) {
  ulong bytes = ulong(high) << 32 | low;
  uint result = 0;
  for (int i = 0; i < 4; i++) result |= uint(bytes >> 8 * (selectors >> 4 * i & 7) & 255) << 8 * i;
  return result;
}

uint __funnelshift_lc(uint low, uint high, uint n) { return (ulong(high) << 32 | low) << min(n, 32u) >> 32; }
uint __funnelshift_rc(uint low, uint high, uint n) { return (ulong(high) << 32 | low) >> min(n, 32u); }
uint __funnelshift_l(uint low, uint high, uint n) { return __funnelshift_lc(low, high, n & 31); }
uint __funnelshift_r(uint low, uint high, uint n) { return __funnelshift_rc(low, high, n & 31); }

/* OpenCL's mul24 is undefined for wider operands, where CUDA's drops their top bits. */
int __mul24(int x, int y) { return uint(int(uint(x) << 8) >> 8) * uint(int(uint(y) << 8) >> 8); }
uint __umul24(uint x, uint y) { return (x & 0xffffff) * (y & 0xffffff); }
__opencl__(mul_hi) int __mulhi(int, int);
__opencl__(mul_hi) uint __umulhi(uint, uint);
__opencl__(mul_hi) long __mul64hi(long, long);
__opencl__(mul_hi) ulong __umul64hi(ulong, ulong);
__opencl__(hadd) int __hadd(int, int);
__opencl__(hadd) uint __uhadd(uint, uint);
__opencl__(rhadd) int __rhadd(int, int);
__opencl__(rhadd) uint __urhadd(uint, uint);
uint __sad(int x, int y, uint sum) { return (x > y ? uint(x) - y : uint(y) - x) + sum; }
uint __usad(uint x, uint y, uint sum) { return (x > y ? x - y : y - x) + sum; }

int __dp4a(int x, int y, int sum) {
  for (int at = 0; at < 32; at += 8) sum += char(x >> at) * char(y >> at);
  return sum;
}

uint __dp4a(uint x, uint y, uint sum) {
  for (int at = 0; at < 32; at += 8) sum += uchar(x >> at) * uchar(y >> at);
  return sum;
}

/* The spellings of CUDA's first releases. */
int mul24(int x, int y) { return __mul24(x, y); }
uint umul24(uint x, uint y) { return __umul24(x, y); }
int mulhi(int x, int y) { return __mulhi(x, y); }
uint mulhi(uint x, uint y) { return __umulhi(x, y); }
int float_as_int(float x) { return __float_as_int(x); }
float int_as_float(int x) { return __int_as_float(x); }
