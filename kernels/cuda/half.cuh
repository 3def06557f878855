/* The floats of 16 bits. Arithmetic is done in `float`, whose result rounds to the same value. */
__opencl__(half_to_float) float __widen_half(ushort);
__opencl__(half_from_float) ushort __narrow_half(float);
__opencl__(bfloat16_to_float) float __widen_bfloat16(ushort);
__opencl__(bfloat16_from_float) ushort __narrow_bfloat16(float);

/* A float whose last bit is odd unless it is exact, so that it can be rounded again. */
float __odd(float toward_zero, bool exact) {
  return __uint_as_float(__float_as_uint(toward_zero) | !exact);
}
float __odd(double x) { float y = __double2float_rz(x); return __odd(y, y == x || x != x); }
float __odd(long x) { float y = __ll2float_rz(x); return __odd(y, long(y) == x); }
float __odd(ulong x) { float y = __ull2float_rz(x); return __odd(y, ulong(y) == x); }
float __odd_fma(float x, float y, float z) {
  float product = x * y, sum = product + z, part = sum - product;
  float lost = (product - (sum - part)) + (z - part);
  if (!isfinite(sum) || !lost) return fmaf(x, y, z);
  return __odd(__uint_as_float(__float_as_uint(sum) - ((lost < 0) != (sum < 0))), false);
}

#define SCALAR(H, name)                                                                      \
  struct H##_raw { unsigned short x; };                                                      \
  struct H {                                                                                 \
    unsigned short __x;                                                                      \
    H() = default;                                                                           \
    H(H##_raw raw) : __x(raw.x) {}                                                           \
    H(float x) : __x(__narrow_##name(x)) {}                                                  \
    H(double x) : __x(__narrow_##name(__odd(x))) {}                                          \
    H(int x) : __x(__narrow_##name(__odd(long(x)))) {}                                       \
    H(unsigned x) : __x(__narrow_##name(__odd(long(x)))) {}                                  \
    H(long x) : __x(__narrow_##name(__odd(x))) {}                                            \
    H(unsigned long x) : __x(__narrow_##name(__odd(x))) {}                                   \
    operator float() const volatile { return __widen_##name(__x); }                          \
    operator H##_raw() const { return {__x}; }                                               \
  };                                                                                         \
  H __ushort_as_##name(ushort bits) { return H##_raw{bits}; }                                \
  H __short_as_##name(short bits) { return H##_raw{ushort(bits)}; }                          \
  ushort __##name##_as_ushort(H x) { return x.__x; }                                         \
  short __##name##_as_short(H x) { return x.__x; }                                           \
  float __##name##2float(H x) { return x; }                                                  \
  H __float2##name(float x) { return x; }                                                    \
  H __double2##name(double x) { return x; }                                                  \
  /* Moves one step from the nearest, if that lies on the wrong side. */                     \
  H __directed_##name(float x, int side) {                                                   \
    H y = x;                                                                                 \
    if (side > 0 ? float(y) < x : float(y) > x) y.__x += (side > 0) == (x > 0) ? 1 : -1;     \
    return y;                                                                                \
  }                                                                                          \
  H __float2##name##_rn(float x) { return x; }                                               \
  H __float2##name##_ru(float x) { return __directed_##name(x, 1); }                         \
  H __float2##name##_rd(float x) { return __directed_##name(x, -1); }                        \
  H __float2##name##_rz(float x) { return __directed_##name(x, x < 0 ? 1 : -1); }            \
  WHOLE(H, name, int, int, long) WHOLE(H, name, uint, uint, long)                            \
  WHOLE(H, name, short, short, long) WHOLE(H, name, ushort, ushort, long)                    \
  WHOLE(H, name, ll, long, long) WHOLE(H, name, ull, ulong, ulong)                           \
  bool __hisnan(H x) { return isnan(float(x)); }                                             \
  int __hisinf(H x) { return isinf(float(x)) ? (float(x) < 0 ? -1 : 1) : 0; }                \
  H &operator++(H &x) { x = float(x) + 1; return x; }                                        \
  H &operator--(H &x) { x = float(x) - 1; return x; }

#define WHOLE(H, name, word, T, Wide)                                                         \
  H __##word##2##name##_rn(T x) { return Wide(x); }                                           \
  H __##word##2##name##_rz(T x) { return __float2##name##_rz(__odd(Wide(x))); }               \
  T __##name##2##word##_rn(H x) { return __whole_##T(rintf(x)); }                             \
  T __##name##2##word##_rz(H x) { return __whole_##T(x); }                                    \
  T __##name##2##word##_ru(H x) { return __whole_##T(ceilf(x)); }                             \
  T __##name##2##word##_rd(H x) { return __whole_##T(floorf(x)); }
#define SATURATED(T) __opencl__(convert_##T##_sat) T __whole_##T(float);
SATURATED(int) SATURATED(uint) SATURATED(short) SATURATED(ushort) SATURATED(long) SATURATED(ulong)

#define PAIR(H, name)                                                                  \
  struct H##2_raw { unsigned short x, y; };                                            \
  struct __align__(4) H##2 {                                                           \
    H x, y;                                                                            \
    H##2() = default;                                                                  \
    H##2(H low, H high) : x(low), y(high) {}                                           \
    H##2(H##2_raw raw) : x(H##_raw{raw.x}), y(H##_raw{raw.y}) {}                       \
    operator H##2_raw() const { return {x.__x, y.__x}; }                               \
  };                                                                                   \
  H##2 make_##name##2(H x, H y) { return {x, y}; }                                     \
  H##2 __halves2##name##2(H x, H y) { return {x, y}; }                                 \
  H##2 __floats2##name##2_rn(float x, float y) { return {x, y}; }                      \
  H##2 __float22##name##2_rn(float2 v) { return {v.x, v.y}; }                          \
  H##2 __float2##name##2_rn(float x) { return {x, x}; }                                \
  H##2 __##name##2##name##2(H x) { return {x, x}; }                                    \
  float2 __##name##22float2(H##2 v) { return {v.x, v.y}; }                             \
  H __low2##name(H##2 v) { return v.x; }                                               \
  H __high2##name(H##2 v) { return v.y; }                                              \
  float __low2float(H##2 v) { return v.x; }                                            \
  float __high2float(H##2 v) { return v.y; }                                           \
  H##2 __low2##name##2(H##2 v) { return {v.x, v.x}; }                                  \
  H##2 __high2##name##2(H##2 v) { return {v.y, v.y}; }                                 \
  H##2 __lows2##name##2(H##2 a, H##2 b) { return {a.x, b.x}; }                         \
  H##2 __highs2##name##2(H##2 a, H##2 b) { return {a.y, b.y}; }                        \
  H##2 __lowhigh2highlow(H##2 v) { return {v.y, v.x}; }                                \
  H##2 __hisnan2(H##2 v) { return {__hisnan(v.x), __hisnan(v.y)}; }

#define UNARY(H, one, two, value)                      \
  H one(H given) { float x = given; return value; }    \
  H##2 two(H##2 v) { return {one(v.x), one(v.y)}; }
#define BINARY(H, one, two, value)                             \
  H one(H first, H second) { float x = first, y = second; return value; } \
  H##2 two(H##2 a, H##2 b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define FUSED(H, suffix, finish)                                                          \
  H __hfma##suffix(H x, H y, H z) { float sum = __odd_fma(x, y, z); return finish; }      \
  H##2 __hfma2##suffix(H##2 a, H##2 b, H##2 c) {                                          \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                \
  }
#define ARITHMETIC(H, word, sign)                                         \
  BINARY(H, __h##word, __h##word##2, x sign y)                            \
  BINARY(H, __h##word##_rn, __h##word##2_rn, x sign y)                    \
  BINARY(H, __h##word##_sat, __h##word##2_sat, __saturatef(x sign y))     \
  H operator sign(H a, H b) { return __h##word(a, b); }                   \
  H##2 operator sign(H##2 a, H##2 b) { return __h##word##2(a, b); }       \
  H &operator sign##=(H &a, H b) { a = a sign b; return a; }              \
  H##2 &operator sign##=(H##2 &a, H##2 b) { a = a sign b; return a; }
#define TEST(H, word, holds)                                                                   \
  bool __h##word(H first, H second) { float x = first, y = second; return holds; }             \
  H##2 __h##word##2(H##2 a, H##2 b) { return {__h##word(a.x, b.x), __h##word(a.y, b.y)}; }     \
  bool __hb##word##2(H##2 a, H##2 b) { return __h##word(a.x, b.x) && __h##word(a.y, b.y); }
#define COMPARISON(H, word, sign, ordered, used)                          \
  TEST(H, word, ordered) TEST(H, word##u, x != x || y != y || x sign y)   \
  bool operator sign(H a, H b) { return __h##used(a, b); }                \
  bool operator sign(H##2 a, H##2 b) { return __hb##used##2(a, b); }
#define MATHS(H, word) UNARY(H, h##word, h2##word, word##f(x))

#define ATOMICS(H, name)                                                                     \
  H atomicAdd(H *at, H x) {                                                                  \
    ushort old = 0, seen;                                                                    \
    while ((seen = atomicCAS((ushort *)at, old, (__ushort_as_##name(old) + x).__x)) != old)  \
      old = seen;                                                                            \
    return __ushort_as_##name(old);                                                          \
  }                                                                                          \
  H##2 atomicAdd(H##2 *at, H##2 v) { return {atomicAdd(&at->x, v.x), atomicAdd(&at->y, v.y)}; }

#define NARROW(H, name)                                                                       \
  SCALAR(H, name) PAIR(H, name)                                                               \
  ARITHMETIC(H, add, +) ARITHMETIC(H, sub, -) ARITHMETIC(H, mul, *) ARITHMETIC(H, div, /)     \
  H##2 __h2div(H##2 a, H##2 b) { return a / b; }                                              \
  FUSED(H, , sum) FUSED(H, _sat, __saturatef(sum)) FUSED(H, _relu, sum < 0 ? 0 : sum)         \
  COMPARISON(H, eq, ==, x == y, eq) COMPARISON(H, ne, !=, x < y || x > y, neu)                \
  COMPARISON(H, lt, <, x < y, lt) COMPARISON(H, le, <=, x <= y, le)                           \
  COMPARISON(H, gt, >, x > y, gt) COMPARISON(H, ge, >=, x >= y, ge)                           \
  BINARY(H, __hmax, __hmax2, fmaxf(x, y)) BINARY(H, __hmin, __hmin2, fminf(x, y))             \
  BINARY(H, __hmax_nan, __hmax2_nan, x != x || y != y ? NAN : fmaxf(x, y))                    \
  BINARY(H, __hmin_nan, __hmin2_nan, x != x || y != y ? NAN : fminf(x, y))                    \
  UNARY(H, __hneg, __hneg2, -x) UNARY(H, __habs, __habs2, fabsf(x)) UNARY(H, hrcp, h2rcp, 1 / x) \
  H operator-(H x) { return __hneg(x); }                                                      \
  H##2 operator-(H##2 v) { return __hneg2(v); }                                               \
  MATHS(H, ceil) MATHS(H, floor) MATHS(H, trunc) MATHS(H, rint) MATHS(H, sqrt) MATHS(H, rsqrt) \
  MATHS(H, exp) MATHS(H, exp2) MATHS(H, exp10) MATHS(H, log) MATHS(H, log2) MATHS(H, log10)   \
  MATHS(H, sin) MATHS(H, cos) MATHS(H, tanh)                                                  \
  ATOMICS(H, name)

NARROW(__half, half)
NARROW(__nv_bfloat16, bfloat16)

namespace library {
typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
}
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)

#undef SCALAR
#undef WHOLE
#undef SATURATED
#undef PAIR
#undef UNARY
#undef BINARY
#undef FUSED
#undef ARITHMETIC
#undef TEST
#undef COMPARISON
#undef MATHS
#undef ATOMICS
#undef NARROW
