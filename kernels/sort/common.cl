/* What every sort kernel starts with. The host defines:
 *
 *   Bits, Bits16     an unsigned type as wide as an element, and a vector of it
 *   BITS             that width
 *   INFINITY_BITS    only if the elements are floats
 *   INDEXED          1 if each element's first position travels with it
 *   Position         an unsigned type that holds the length of a line
 *
 * Elements move unchanged, and their keys are worked out afresh wherever they are needed. So -0
 * and every NaN keep their bits, although their keys are shared. */

#define DIGITS 256
#define PASSES (BITS / 8)
#define SIGN ((Bits)1 << (BITS - 1))
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define FOR_GROUP(i, count) for (uint i = get_local_id(0); i < (count); i += GROUP)
#define UNROLLED(k, count) _Pragma("unroll") for (uint k = 0; k < (count); k++)

/* One move of dense lines of `length` elements. `from` is null while the elements are still in
 * their first positions. `origin` is negative until the last move, which writes positions as
 * longs, and no elements if `target` is null. */
#define MOVE_PARAMS                                                            \
  global const Bits *source, global Bits *target, global const Position *from, \
      global Position *to, ulong length, ulong flip, int origin

/* Keys are in the elements' order as unsigned numbers. `flip` has the sign bit for signed
 * integers, and is inverted for a descending sort. */
static inline Bits key_of(Bits bits, Bits flip) {
#if defined(INFINITY_BITS) && defined(NVIDIA) && BITS == 32
  /* Adding zero turns -0 into +0, and on this hardware every NaN into 0x7fffffff. */
  float sum;
  asm("add.rn.f32 %0, %1, 0f00000000;" : "=f"(sum) : "f"(as_float(bits)));
  bits = as_uint(sum) ^ ((as_int(sum) >> 31) | SIGN);
#elif defined(INFINITY_BITS)
  Bits negative = 0 - (bits >> (BITS - 1)), magnitude = bits & ~SIGN;
  bits = (SIGN + (magnitude ^ negative) - negative) | (0 - (Bits)(magnitude > INFINITY_BITS));
#endif
  return bits ^ flip;
}

/* An element that has this key. */
static inline Bits element_of(Bits key, Bits flip) {
  key ^= flip;
#if defined(INFINITY_BITS) && defined(NVIDIA) && BITS == 32
  key = key & SIGN ? key ^ SIGN : ~key;
#elif defined(INFINITY_BITS)
  key = key & SIGN ? key ^ SIGN : (SIGN - key) | SIGN;
#endif
  return key;
}

static inline uint digit_of(Bits bits, Bits flip, uint shift) {
  return (uint)(key_of(bits, flip) >> shift) % DIGITS;
}

static inline void put_position(global Position *to, ulong at, Position position, int origin) {
  if (origin < 0)
    to[at] = position;
  else
    ((global long *)to)[at] = (long)position + origin;
}

/* Radix passes cut each line into `chunks` chunks, one a group. */
typedef struct Chunk {
  ulong line_start, begin, end;
} Chunk;

static inline Chunk own_chunk(ulong length, uint chunks) {
  ulong size = ((length + chunks - 1) / chunks + 63) / 64 * 64;
  ulong begin = min(get_group_id(0) % chunks * size, length);
  Chunk chunk = {get_group_id(0) / chunks * length, begin, min(begin + size, length)};
  return chunk;
}
