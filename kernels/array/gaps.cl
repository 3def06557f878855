/* Copies what lies outside a box of elements. Gaps is described in engine/array/run/gaps.h. */

enum { GAP_AXES = 4 };

typedef struct {
  long lengths[GAP_AXES], strides[GAP_AXES];
  long first[GAP_AXES + 2], run[GAP_AXES + 2], count[GAP_AXES + 2];
} Gaps;

/* A GPU must unroll to keep `gaps` out of memory; on a CPU it would only slow the compile. */
#if GAP_SHARE == 1
#define GAP_UNROLL _Pragma("unroll")
#else
#define GAP_UNROLL _Pragma("unroll 1")
#endif

/* A division of 64 bits takes several times as long as one of 32. */
static inline long gap_quotient(long a, long b) {
  return (a | b) >> 32 ? a / b : (uint)a / (uint)b;
}

/* An item takes GAP_SHARE elements. */
static inline __attribute__((always_inline)) void
copy_gaps(global const GapUnit *from, global GapUnit *to, const Gaps gaps, long group) {
  long start = (group * GROUP + get_local_id(0)) * GAP_SHARE;
  GAP_UNROLL for (int piece = 0; piece < GAP_AXES + 2; piece++) {
    const long end = min(start + GAP_SHARE, gaps.count[piece]);
    for (long item = max(start, 0L); item < end;) {
      long row = piece < GAP_AXES ? gap_quotient(item, gaps.run[piece]) : 0;
      long place = gaps.first[piece] + item - row * gaps.run[piece];
      const long stop = piece < GAP_AXES ? min(end, (row + 1) * gaps.run[piece]) : end;
      GAP_UNROLL for (int axis = piece < GAP_AXES ? piece : -1; axis >= 0; axis--) {
        const long length = gaps.lengths[axis] - (axis == piece);
        const long rest = axis ? gap_quotient(row, length) : 0;
        place += (row - rest * length) * gaps.strides[axis];
        row = rest;
      }
#pragma clang loop vectorize(disable) unroll(disable)
      for (; item < stop; item++, place++) to[place] = from[place];
    }
    start -= gaps.count[piece];
  }
}

#ifdef GAPS_ALONE
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
copy_gaps_alone(global const GapUnit *from, global GapUnit *to, const Gaps gaps) {
  copy_gaps(from, to, gaps, get_group_id(0));
}
#endif
