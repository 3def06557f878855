/* The reduction for a CPU: an item takes one part of a bundle of slots, and reads it in memory
 * order. Columns are taken a few rows at a time across the whole bundle. Where it can, the item
 * that finishes a bundle's last part runs the second pass itself. */

enum { SWEEP_ROWS = 8 };

#ifdef WINNING_LANES
#define JOIN_TOKENS(name, width) name##width
#define WIDE(name, width) JOIN_TOKENS(name, width)

/* Pairs of an element and its place would be compared one lane at a time. So the best elements of
 * whole rows are kept in one vector, and their rows in another. */
INLINE void gather_span(const Env *env, FUSED_PARAMS, ReduceGrid grid, Slot slot, Index row,
                        Index end, Tally *tally) {
  Index pitch = COLUMNS ? (Index)grid.inner : WIDTH, whole = min(end, slot.whole);
  while (row < whole) {
    int count = min(whole - row, (Index)INT_MAX);
    Index position = slot.start + row * pitch;
    In0Vector best = load_whole(FUSED_ARGS, position).in0;
    WIDE(int, WIDTH) found = 0;
    for (int step = 1; step < count; step++) {
      In0Vector next = load_whole(FUSED_ARGS, position += pitch).in0;
      found = WIDE(convert_int, WIDTH)(WINNING_LANES(next, best)) ? step : found;
      best = WINNING_LANES(next, best) ? next : best;
    }
    Lanes lanes;
#define PLACE_LANE(n) \
  lanes.s##n = placed(best.s##n, COLUMNS ? row + found.s##n : (row + found.s##n) * WIDTH + n);
    FOR_LANES(PLACE_LANE)
    tally_add(env, tally, lanes);
    row += count;
  }
  for (; row < end; row++) tally_add(env, tally, fetch_row(env, FUSED_ARGS, grid, slot, row, false));
}
#else
INLINE void gather_span(const Env *env, FUSED_PARAMS, ReduceGrid grid, Slot slot, Index row,
                        Index end, Tally *tally) {
  gather(env, FUSED_ARGS, grid, slot, row, end, 1, tally);
}
#endif

INLINE void join_parts(const Env *env, ReduceGrid grid, global const Kept *partials, Index first, Index count,
                       global Result *result) {
  for (Index index = first; index < first + count; index++)
    deliver(env, slot_at(grid, index), gather_parts(env, grid, partials, index, 0, 1), result);
}

kernel void reduce(FUSED_PARAMS, ReduceGrid grid, int second_pass, global Kept *partials,
                   global uint *tickets, global Result *result ENV_PARAMS) {
  const Env environment = ENV, *env = &environment;
  Index parts = second_pass ? 1 : grid.parts;
  Index bundles = (grid.slots + grid.bundle - 1) / grid.bundle;
  Index part = get_global_id(0) / bundles, first = get_global_id(0) % bundles * grid.bundle;
  Index count = min((Index)grid.bundle, (Index)grid.slots - first);
  Index start = part * grid.span, end = min(start + (Index)grid.span, (Index)grid.rows);
#ifndef CLANG_CPU
  if (second_pass) {
    join_parts(env, grid, partials, first, count, result);
    return;
  }
#endif

#if COLUMNS
  Slot slots[BAND];
  Tally tallies[BAND];
  for (Index index = 0; index < count; index++) {
    slots[index] = slot_at(grid, first + index);
    tallies[index] = tally_start(env);
  }
  for (Index row = start; row < end; row += SWEEP_ROWS)
    for (Index index = 0; index < count; index++) {
#ifdef CLANG_CPU /* The processor cannot foresee rows that share a page and are read in turns. */
      for (Index next = row + SWEEP_ROWS; index % 2 == 0 && next < min(row + 2 * SWEEP_ROWS, end); next++) {
#define ASK_AHEAD(stream) __builtin_prefetch(stream + slots[index].start + next * (Index)grid.inner);
        FOR_STREAMS(ASK_AHEAD)
      }
#endif
      gather_span(env, FUSED_ARGS, grid, slots[index], row, min(row + SWEEP_ROWS, end),
                  &tallies[index]);
    }
#endif

  for (Index index = 0; index < count; index++) {
#if COLUMNS
    Slot slot = slots[index];
    Tally tally = tallies[index];
#else
    Slot slot = slot_at(grid, first + index);
    Tally tally = tally_start(env);
    gather_span(env, FUSED_ARGS, grid, slot, start, end, &tally);
#endif
    Kept kept = keep(env, tally_total(env, &tally));
    if (parts == 1)
      deliver(env, slot, kept, result);
    else
      partials[part * (Index)grid.slots + first + index] = kept;
  }
#ifdef CLANG_CPU
  if (parts > 1 && finishes_last(tickets + first / grid.bundle, parts, 0))
    join_parts(env, grid, partials, first, count, result);
#endif
}
