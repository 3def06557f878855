/* Follows a user's program, to learn from the compiler what its type names stand for. A probe is a
 * kernel that never runs: its required group size carries one byte of the answer. */

#define CLUNE_PROBE(name, byte)                                                \
  __kernel __attribute__((reqd_work_group_size((byte) + 1, 1, 1))) void name( \
      __global int *clune_unused) {}

#define CLUNE_IS(T, U, code) (__builtin_types_compatible_p(T, U) ? (code) : 0)

/* A code is 8 times the scalar's place in the table in signature.c, plus that of the width. */
#define CLUNE_FAMILY(T, S, place)                                               \
  (CLUNE_IS(T, S, 8 * place) | CLUNE_IS(T, S##2, 8 * place + 1) |               \
   CLUNE_IS(T, S##3, 8 * place + 2) | CLUNE_IS(T, S##4, 8 * place + 3) |        \
   CLUNE_IS(T, S##8, 8 * place + 4) | CLUNE_IS(T, S##16, 8 * place + 5))

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CLUNE_DOUBLES(T) CLUNE_FAMILY(T, double, 10)
#else
#define CLUNE_DOUBLES(T) 0
#endif

#define CLUNE_TYPE_CODE(T)                                                                  \
  (CLUNE_FAMILY(T, char, 1) | CLUNE_FAMILY(T, uchar, 2) | CLUNE_FAMILY(T, short, 3) |       \
   CLUNE_FAMILY(T, ushort, 4) | CLUNE_FAMILY(T, int, 5) | CLUNE_FAMILY(T, uint, 6) |        \
   CLUNE_FAMILY(T, long, 7) | CLUNE_FAMILY(T, ulong, 8) | CLUNE_FAMILY(T, float, 9) |       \
   CLUNE_DOUBLES(T) | CLUNE_IS(T, signed char, 8 * 1) | CLUNE_IS(T, bool, 8 * 11) |         \
   CLUNE_IS(const T *, const half *, 8 * 12))
