/* CUDA's predefined macros and types. Everything in these files is device code, and only what a
 * kernel uses is translated. `__opencl__(f)` marks a function that is OpenCL's built-in f. */
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION 12000
#define CUDART_VERSION 12000
#define __cplusplus 201703L
#define __LP64__ 1
/* Host headers often stop with #error on a platform that they do not know. */
#define __linux__ 1
#define __unix__ 1
#define __x86_64__ 1
#define __GNUC__ 12
#define __GNUC_MINOR__ 0
#define _Pragma(text)
#define NULL nullptr

#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-9223372036854775807L - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN LONG_MIN
#define LLONG_MAX LONG_MAX
#define ULLONG_MAX ULONG_MAX
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define RAND_MAX INT_MAX
#define INT8_C(x) x
#define UINT8_C(x) x
#define INT16_C(x) x
#define UINT16_C(x) x
#define INT32_C(x) x
#define UINT32_C(x) x##U
#define INT64_C(x) x##L
#define UINT64_C(x) x##UL

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, ptrdiff_t, intptr_t, ssize_t;
typedef unsigned char uint8_t, u_int8_t, u_char, uchar;
typedef unsigned short uint16_t, u_int16_t, ushort;
typedef unsigned int uint32_t, u_int32_t, u_int, uint;
typedef unsigned long uint64_t, u_int64_t, size_t, uintptr_t, u_long, ulong;
typedef int8_t int_least8_t, int_fast8_t;
typedef int16_t int_least16_t;
typedef int32_t int_least32_t;
typedef int64_t int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intmax_t;
typedef uint8_t uint_least8_t, uint_fast8_t;
typedef uint16_t uint_least16_t;
typedef uint32_t uint_least32_t;
typedef uint64_t uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t, uintmax_t;

/* Vectors are structs, as in CUDA: a float3 has 12 bytes, and a lane has an address. */
#define VECTORS(name, T)                                                    \
  struct name##1 { T x; };                                                  \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                      \
  struct name##3 { T x, y, z; };                                            \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  name##1 make_##name##1(T x) { return {x}; }                               \
  name##2 make_##name##2(T x, T y) { return {x, y}; }                       \
  name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }               \
  name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(char, signed char)
VECTORS(uchar, unsigned char)
VECTORS(short, short)
VECTORS(ushort, unsigned short)
VECTORS(int, int)
VECTORS(uint, unsigned)
VECTORS(long, long)
VECTORS(ulong, unsigned long)
VECTORS(float, float)
VECTORS(double, double)
#undef VECTORS

template <class T> struct __itself { typedef T type; };
template <class T> T __ldg(const T *at) { return *at; }
template <class T> void __stwb(T *at, typename __itself<T>::type value) { *at = value; }

/* These differ only in their hints to the cache. */
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
#define __ldlu __ldg
#define __ldcv __ldg
#define __stcg __stwb
#define __stcs __stwb
#define __stwt __stwb

typedef long1 longlong1;
typedef long2 longlong2;
typedef long3 longlong3;
typedef long4 longlong4;
typedef ulong1 ulonglong1;
typedef ulong2 ulonglong2;
typedef ulong3 ulonglong3;
typedef ulong4 ulonglong4;
#define make_longlong1 make_long1
#define make_longlong2 make_long2
#define make_longlong3 make_long3
#define make_longlong4 make_long4
#define make_ulonglong1 make_ulong1
#define make_ulonglong2 make_ulong2
#define make_ulonglong3 make_ulong3
#define make_ulonglong4 make_ulong4

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
};

struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };

void *memcpy(void *to, const void *from, size_t count) {
  for (size_t i = 0; i < count; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memset(void *to, int byte, size_t count) {
  for (size_t i = 0; i < count; i++) ((char *)to)[i] = byte;
  return to;
}

/* OpenCL cannot stop a kernel, so a failed assertion only prints. */
#define assert(condition) \
  ((void)((condition) || printf("%s:%d: assertion failed: %s\n", __FILE__, __LINE__, #condition)))
#define __builtin_expect(value, expected) (value)
#define __builtin_unreachable() ((void)0)
#define __trap() assert(!"__trap")
#define __builtin_assume(condition) ((void)0)
