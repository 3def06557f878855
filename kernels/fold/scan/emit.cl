/* The scan template's output. It goes to the plan's output, unless the operator defines
 * STORE(in, n, position, item, previous) to deal with each element itself. */

/* The scan with and without each lane's element. An exclusive scan has the second in both, so that
 * only `item` takes up registers unless STORE uses `previous`. */
typedef struct {
  Lanes item, previous;
} Scanned;

/* `own` are the elements themselves. */
INLINE Scanned scanned_of(const Env *env, ScanGrid grid, Lanes own, Lanes item, Lanes previous) {
#if SEGMENTED
  Partial fresh = {neutral(env), 1};
#define RESTART_LANE(n) \
  if (own.s##n.starts) previous.s##n = fresh;
  FOR_LANES(RESTART_LANE)
#endif
  Scanned scanned = {item, previous};
  if (grid.exclusive) scanned.item = previous;
  return scanned;
}

#if SEGMENTED
#define VALUE_OF(partial) ((partial).value)
#else
#define VALUE_OF(partial) (partial)
#endif

/* `before` is whatever precedes each lane's scan so far. */
INLINE void emit(const Env *env, FUSED_PARAMS, Index position, int count, bool whole, Lanes before,
                 Scanned scanned) {
  Lanes item = join_lanes(env, before, scanned.item);
#ifdef STORE
  Lanes previous = join_lanes(env, before, scanned.previous);
  Inputs in = whole ? load_whole(FUSED_ARGS, position) : load(FUSED_ARGS, position);
#define STORE_LANE(n) \
  if (whole || n < count) STORE(in, n, position + n, VALUE_OF(item.s##n), VALUE_OF(previous.s##n));
  FOR_LANES(STORE_LANE)
#else
  Out0Vector out;
#define OUTPUT_LANE(n) Out0Lane(out, n) = (Out0)VALUE_OF(item.s##n);
  FOR_LANES(OUTPUT_LANE)
  if (whole)
    store0_whole(FUSED_ARGS, position, out);
  else
    store0(FUSED_ARGS, position, out);
#endif
}

/* Each lane joined with those before it. */
INLINE Lanes running(const Env *env, Lanes lanes) {
#if LANES_ARE_VECTOR && WIDTH == 8 && !GPU_SHAPED && defined(__clang__)
  /* Pairs, then fours, then the halves: on x86 each is one shuffle, if it is spelled as one. Lanes
   * from 8 up are neutral. */
  Lanes none = spread(nothing(env));
  lanes = join_lanes(env, __builtin_shufflevector(lanes, none, 8, 0, 10, 2, 12, 4, 14, 6), lanes);
  lanes = join_lanes(env, __builtin_shufflevector(lanes, none, 8, 9, 1, 1, 12, 13, 5, 5), lanes);
  return join_lanes(env, __builtin_shufflevector(lanes, none, 8, 9, 10, 11, 3, 3, 3, 3), lanes);
#else
  Partial total = lanes.s0;
#define RUN_LANE(n) \
  if (n) lanes.s##n = total = join(env, total, lanes.s##n);
  FOR_LANES(RUN_LANE)
  return lanes;
#endif
}

INLINE Partial last_lane(Lanes lanes) {
  Partial last;
#define TAKE_LANE(n) last = lanes.s##n;
  FOR_LANES(TAKE_LANE)
  return last;
}

/* Scans a vector that lies along its line, from `before`. */
INLINE Scanned scan_along(const Env *env, ScanGrid grid, Lanes own, Partial before) {
  Lanes item = join_lanes(env, spread(before), running(env, own)), previous;
#define SHIFT_LANE(n)     \
  previous.s##n = before; \
  before = item.s##n;
  FOR_LANES(SHIFT_LANE)
  return scanned_of(env, grid, own, item, previous);
}
