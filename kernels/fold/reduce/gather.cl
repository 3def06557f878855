/* The reduction template. The input is seen as {outer, length, inner}, and is reduced along the
 * middle. A slot is what one vector of partials works on, and a row is one load for it:
 *
 *   lines (inner is 1)   a slot is a line; a row is WIDTH elements of it
 *   COLUMNS              a slot is WIDTH neighbouring columns; a row is one element of each
 *
 * Each slot's rows are shared among `parts`, whose partials a second pass joins. Besides what
 * lanes.cl lists, the operator defines Result and finish(env, value, result, at). */

typedef struct {
  ulong length, inner;
  ulong vectors; /* slots for each outer index */
  ulong slots, rows, parts;
  ulong span;   /* CPU: the rows of a part */
  ulong bundle; /* the slots of an item on a CPU, or of a group on a GPU */
  ulong team;   /* GPU: the items of a group that share a slot: for lines, a power of two */
} ReduceGrid;

typedef struct {
  Index start;  /* the position of its first element */
  Index output; /* of its first result */
  Index whole;  /* how many of its rows fill every lane */
  int count;    /* of its results */
} Slot;

INLINE Slot slot_at(ReduceGrid grid, Index index) {
  Index length = grid.length;
#if COLUMNS
  Index inner = grid.inner, outer = index / (Index)grid.vectors;
  Index column = (index - outer * (Index)grid.vectors) * WIDTH;
  int count = lanes_before(column, inner);
  Slot slot = {outer * length * inner + column, outer * inner + column, count == WIDTH ? length : 0,
               count};
#else
  Slot slot = {index * length, index, length / WIDTH, 1};
#endif
  return slot;
}

INLINE Lanes fetch_row(const Env *env, FUSED_PARAMS, ReduceGrid grid, Slot slot, Index row,
                       bool whole) {
#if COLUMNS
  return fetch(env, FUSED_ARGS, slot.start + row * (Index)grid.inner, row, slot.count, whole);
#else
  Index place = row * WIDTH;
  return fetch(env, FUSED_ARGS, slot.start + place, place, lanes_before(place, grid.length), whole);
#endif
}

/* Adds rows `row`, `row` + `step` and so on, before `end`. Four loads are in flight at once. */
INLINE void gather(const Env *env, FUSED_PARAMS, ReduceGrid grid, Slot slot, Index row, Index end,
                   Index step, Tally *tally) {
  for (Index whole = min(end, slot.whole); row + 3 * step < whole; row += 4 * step) {
    Lanes four[4];
#if FUSED_LENGTHY
#pragma unroll 1
#else
#pragma unroll
#endif
    for (int k = 0; k < 4; k++) four[k] = fetch_row(env, FUSED_ARGS, grid, slot, row + k * step, true);
    tally_add(env, tally, join_lanes(env, join_lanes(env, four[0], four[1]), join_lanes(env, four[2], four[3])));
  }
  for (; row < end; row += step)
    tally_add(env, tally, fetch_row(env, FUSED_ARGS, grid, slot, row, false));
}

/* Kept is what a slot comes down to: a partial for each of its results. */
#if COLUMNS
typedef Lanes Kept;
#define join_kept join_lanes

INLINE Kept keep(const Env *env, Lanes lanes) {
  return lanes;
}

INLINE Lanes kept_lanes(const Env *env, Kept kept) {
  return kept;
}

INLINE void deliver(const Env *env, Slot slot, Kept kept, global Result *result) {
#define DELIVER_LANE(n) \
  if (n < slot.count) finish(env, kept.s##n, result, slot.output + n);
  FOR_LANES(DELIVER_LANE)
}
#else
typedef Partial Kept;
#define join_kept join

INLINE Kept keep(const Env *env, Lanes lanes) {
#define HALVE(a, b) lanes.s##a = join(env, lanes.s##a, lanes.s##b)
#if WIDTH == 8
  HALVE(0, 4), HALVE(1, 5), HALVE(2, 6), HALVE(3, 7);
#endif
#if WIDTH >= 4
  HALVE(0, 2), HALVE(1, 3);
#endif
#if WIDTH >= 2
  HALVE(0, 1);
#endif
  return lanes.s0;
}

INLINE Lanes kept_lanes(const Env *env, Kept kept) {
  Lanes lanes = spread(nothing(env));
  lanes.s0 = kept;
  return lanes;
}

INLINE void deliver(const Env *env, Slot slot, Kept kept, global Result *result) {
  finish(env, kept, result, slot.output);
}
#endif

/* Joins what parts `part`, `part` + `step` and so on left for a slot. */
INLINE Kept gather_parts(const Env *env, ReduceGrid grid, global const Kept *partials, Index slot,
                         Index part, Index step) {
  Tally tally = tally_start(env);
  Index parts = grid.parts, pitch = grid.slots;
  Kept none = keep(env, tally.low);
  for (; part < parts; part += 4 * step) {
    Kept four[4];
#pragma unroll
    for (int k = 0; k < 4; k++)
      four[k] = part + k * step < parts ? partials[(part + k * step) * pitch + slot] : none;
    Kept sum = join_kept(env, join_kept(env, four[0], four[1]), join_kept(env, four[2], four[3]));
    tally_add(env, &tally, kept_lanes(env, sum));
  }
  return keep(env, tally_total(env, &tally));
}
