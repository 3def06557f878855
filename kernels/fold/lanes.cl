/* What the reduction, scan and selection templates share: WIDTH partial results side by side.
 *
 * An operator, built in or a user's, comes before this file and defines:
 *
 *   Value                        the type that is combined
 *   Env, ENV, ENV_PARAMS         its own arguments: a struct, its value, and ", parameters"
 *   neutral(env), combine(env, a, b)
 *   LIFT(in, n, position, place) the Value for lane n of Inputs; `place` counts along the line
 *   STARTS(in, n, position)      whether that lane starts a segment, if the operator has segments
 *   VALUE_VECTOR                 optional: the OpenCL vector of WIDTH values
 *   COMBINE_VECTORS(a, b)        optional: combine for two of those
 *   MAY_COMPARE_INTEGERS         optional: 1 if combine may take the minimum or maximum of integers
 *
 * Only the reductions reorder: everywhere else `a` is earlier than `b`. */

#if SEGMENTED
typedef struct {
  Value value;
  uint starts; /* the elements that it covers include the first of a segment */
} Partial;

INLINE Partial nothing(const Env *env) {
  Partial none = {neutral(env), 0};
  return none;
}

INLINE Partial join(const Env *env, Partial a, Partial b) {
  if (!b.starts) b.value = combine(env, a.value, b.value);
  b.starts = b.starts || a.starts; /* with |, the optimiser of PoCL 6.0 may abort */
  return b;
}
#else
typedef Value Partial;

INLINE Partial nothing(const Env *env) {
  return neutral(env);
}

INLINE Partial join(const Env *env, Partial a, Partial b) {
  return combine(env, a, b);
}
#endif

/* The host sizes its buffers by this bound. */
typedef char partial_fits[sizeof(Partial) <= PARTIAL_BYTES ? 1 : -1];

#if defined(VALUE_VECTOR) && WIDTH > 1 && !SEGMENTED
#define LANES_ARE_VECTOR 1
typedef VALUE_VECTOR Lanes;
#else
#define LANES_ARE_VECTOR 0
#define LANE_MEMBER(n) Partial s##n;
typedef struct {
  FOR_LANES(LANE_MEMBER)
} Lanes;
#endif

INLINE Lanes spread(Partial partial) {
  Lanes lanes;
#define SPREAD_LANE(n) lanes.s##n = partial;
  FOR_LANES(SPREAD_LANE)
  return lanes;
}

INLINE Lanes join_lanes(const Env *env, Lanes a, Lanes b) {
#if LANES_ARE_VECTOR && defined(COMBINE_VECTORS)
  return COMBINE_VECTORS(a, b);
#else
#define JOIN_LANE(n) a.s##n = join(env, a.s##n, b.s##n);
  FOR_LANES(JOIN_LANE)
  return a;
#endif
}

/* NVIDIA's assembler (CUDA 13.0, on Hopper) loses the negation when it merges max(max(a, -b), c) of
 * integers into one instruction. So such values pass through a zero that it cannot see. */
#if defined(NVIDIA) && MAY_COMPARE_INTEGERS
#define VEILED(value) ((value) ^ (Value)(FUSED_SIZE >> (8 * sizeof(Index) - 1)))
#else
#define VEILED(value) (value)
#endif

/* Lanes 0 to `count` - 1 from `position`, and nothing in the others, whose map is not run. `whole`
 * is a constant that promises all of them. */
INLINE Lanes fetch(const Env *env, FUSED_PARAMS, Index position, Index place, int count,
                   bool whole) {
  Inputs in = whole ? load_whole(FUSED_ARGS, position) : load(FUSED_ARGS, position);
  Lanes lanes = spread(nothing(env));
#if !SEGMENTED
#define FETCH_LANE(n)     \
  if (whole || n < count) \
    lanes.s##n = VEILED(LIFT(in, n, position + n, COLUMNS ? place : place + n));
#else
#ifndef STARTS
#define STARTS(in, n, position) false
#endif
#define FETCH_LANE(n)                                        \
  if (whole || n < count) {                                  \
    lanes.s##n.value = VEILED(LIFT(in, n, position + n, 0)); \
    lanes.s##n.starts = STARTS(in, n, position + n) != 0;    \
  }
#endif
  FOR_LANES(FETCH_LANE)
  return lanes;
}

/* How many lanes from `position` lie before `end`. */
INLINE int lanes_before(Index position, Index end) {
  return position < end ? (int)min(end - position, (Index)WIDTH) : 0;
}

/* A running total. An operator that rounds gets three levels, so that no long chain of small terms
 * is ever added to a large one. */
enum { TALLY_RUN = 16 };

typedef struct {
  Lanes low;
#if ROUNDS
  Lanes middle, high;
  uint count;
#endif
} Tally;

INLINE Tally tally_start(const Env *env) {
  Tally tally;
  tally.low = spread(nothing(env));
#if ROUNDS
  tally.middle = tally.high = tally.low;
  tally.count = 0;
#endif
  return tally;
}

INLINE void tally_add(const Env *env, Tally *tally, Lanes lanes) {
  tally->low = join_lanes(env, tally->low, lanes);
#if ROUNDS
  if (++tally->count % TALLY_RUN) return;
  tally->middle = join_lanes(env, tally->middle, tally->low);
  tally->low = spread(nothing(env));
  if (tally->count % (TALLY_RUN * TALLY_RUN)) return;
  tally->high = join_lanes(env, tally->high, tally->middle);
  tally->middle = tally->low;
#endif
}

INLINE Lanes tally_total(const Env *env, const Tally *tally) {
#if ROUNDS
  return join_lanes(env, tally->high, join_lanes(env, tally->middle, tally->low));
#else
  return tally->low;
#endif
}
