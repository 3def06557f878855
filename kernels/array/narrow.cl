/* float16 and bfloat16, which are kept as their bits, so that no device needs an extension. They
 * round to nearest even. The arithmetic has no branch, so that a CPU can do a vector at a time.
 * NARROW_FUNCTIONS(8) defines half_to_float8 and the rest for vectors of 8. */
#ifndef NARROW_FUNCTIONS

/* Adding a half leaves a small number's bits at the end of the sum, rounded by the hardware. */
#define HALF_FUNCTIONS(N)                                                                          \
  static inline float##N half_to_float##N(ushort##N half_bits) {                                   \
    uint##N bits = convert_uint##N(half_bits), size = bits & 0x7fffu;                              \
    uint##N normal = (size << 13) + (size >= 0x7c00u ? (uint##N)0x70000000 : (uint##N)0x38000000); \
    uint##N small = as_uint##N(convert_float##N(as_int##N(size)) * 0x1p-24f);                      \
    return as_float##N((size < 0x400u ? small : normal) | (bits & 0x8000u) << 16);                 \
  }                                                                                                \
  static inline ushort##N half_from_float##N(float##N x) {                                         \
    uint##N size = as_uint##N(x) & 0x7fffffffu, sign = as_uint##N(x) >> 16 & 0x8000u;              \
    uint##N small = as_uint##N(as_float##N(size) + 0.5f) - 0x3f000000u;                            \
    uint##N normal = (size - 0x38000000u + 0xfffu + (size >> 13 & 1u)) >> 13;                      \
    uint##N large = size > 0x7f800000u ? (uint##N)0x7e00 : (uint##N)0x7c00;                        \
    return convert_ushort##N((size < 0x38800000u ? small : size < 0x47800000u ? normal : large) |  \
                             sign);                                                                \
  }

#define BFLOAT16_FUNCTIONS(N)                                                                  \
  static inline float##N bfloat16_to_float##N(ushort##N bits) {                                \
    return as_float##N(convert_uint##N(bits) << 16);                                           \
  }                                                                                            \
  static inline ushort##N bfloat16_from_float##N(float##N x) {                                 \
    uint##N bits = as_uint##N(x), rounded = bits + 0x7fffu + (bits >> 16 & 1u);                \
    return convert_ushort##N(((bits & 0x7fffffffu) > 0x7f800000u ? bits | 0x400000u : rounded) \
                             >> 16);                                                           \
  }

#define NARROW_FUNCTIONS(N) HALF_FUNCTIONS(N) BFLOAT16_FUNCTIONS(N)

#ifdef __NV_CL_C_VERSION
static inline float half_to_float(ushort bits) {
  float x;
  __asm__("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}

static inline ushort half_from_float(float x) {
  ushort bits;
  __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
#else
HALF_FUNCTIONS()
#endif
BFLOAT16_FUNCTIONS()

/* A float that is odd unless it is exact, so that rounding it again rounds the number once. */
static inline float odd_float_of_ulong(ulong x) {
  int dropped = max(40 - (int)clz(x), 0);
  ulong kept = x >> dropped;
  return (float)(uint)(kept | (kept << dropped != x)) * as_float((127 + dropped) << 23);
}

static inline float odd_float_of_long(long x) {
  return x < 0 ? -odd_float_of_ulong(0 - (ulong)x) : odd_float_of_ulong(x);
}

#ifdef cl_khr_fp64
static inline float odd_float_of_double(double x) {
  float nearest = (float)x;
  if (nearest == x || x != x) return nearest;
  return as_float((as_uint(nearest) - (fabs((double)nearest) > fabs(x))) | 1);
}
#endif

static inline ushort narrow_nextafter(ushort from, ushort to, ushort infinity) {
  int size = from & 0x7fff, goal = to & 0x7fff;
  if (size > infinity || goal > infinity) return 0x7fff;
  if (from == to || !(size | goal)) return to;
  if (!size) return (to & 0x8000) | 1;
  return (from ^ to) & 0x8000 || goal < size ? from - 1 : from + 1;
}
#endif
