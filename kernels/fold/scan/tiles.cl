/* The scan along contiguous lines for a GPU. The input is taken as one line, whatever its shape:
 * with LINES, each real line starts a segment, so long and short ones go at the same speed. */

INLINE Lanes fetch_flat(const Env *env, FUSED_PARAMS, ScanGrid grid, Index position, bool whole) {
  if (!whole && position >= FUSED_SIZE) return spread(nothing(env));
  Lanes lanes = fetch(env, FUSED_ARGS, position, 0, lanes_before(position, FUSED_SIZE), whole);
#if LINES /* which are at least WIDTH long */
  Index place = position % (Index)grid.length, distance = place ? (Index)grid.length - place : 0;
#define MARK_LANE(n) lanes.s##n.starts |= distance == n;
  FOR_LANES(MARK_LANE)
#endif
  return lanes;
}

/* While a group waits for its prefix, its values are parked in local memory. Registers would hold
 * them too, but then fewer groups would fit on a unit. `starts` gets a bit for each. */
typedef local Value (*Parking)[GROUP];

INLINE void park(Parking parking, int step, Lanes lanes, ulong *starts) {
#define PARK_LANE(n) parking[step * WIDTH + n][get_local_id(0)] = VALUE_OF(lanes.s##n);
  FOR_LANES(PARK_LANE)
#if SEGMENTED
  uint bits = 0;
#define NOTE_LANE(n) bits |= lanes.s##n.starts << n;
  FOR_LANES(NOTE_LANE)
  *starts |= (ulong)bits << step * WIDTH;
#endif
}

INLINE Lanes unpark(Parking parking, int step, ulong starts) {
  Lanes lanes;
#define UNPARK_LANE(n) VALUE_OF(lanes.s##n) = parking[step * WIDTH + n][get_local_id(0)];
  FOR_LANES(UNPARK_LANE)
#if SEGMENTED
  uint bits = starts >> step * WIDTH;
#define RECALL_LANE(n) lanes.s##n.starts = bits >> n & 1;
  FOR_LANES(RECALL_LANE)
#endif
  return lanes;
}

/* An item takes `grid.bundle` vectors, up to STEPS, and loads them a batch at a time. */
enum { BATCH = STEPS < 4 ? STEPS : 4, PITCH = WARP * WIDTH };
#define FOR_BATCH _Pragma("unroll") for (int k = 0; k < BATCH; k++)

kernel void scan(FUSED_PARAMS, ScanGrid grid, Ledger ledger ENV_PARAMS) {
  local TileScratch scratch;
  local Value items[(1 + HAS_STORE) * STEPS * WIDTH][GROUP];
  Parking previous = items + HAS_STORE * STEPS * WIDTH;
  ulong item_starts = 0, previous_starts = 0;
  const Env environment = ENV, *env = &environment;
  prefetch_ahead(FUSED_ARGS);
  uint tile = claim_tile(grid, ledger, &scratch);
  int steps = grid.bundle;
  Index share = ((Index)tile * WARPS + (uint)get_local_id(0) / WARP) * steps * PITCH;
  Index first = share + (uint)get_local_id(0) % WARP * WIDTH;
  bool whole = share + steps * PITCH <= FUSED_SIZE;

  Partial total = nothing(env);
#pragma unroll 1
  for (int step = 0; step < steps; step += BATCH) {
    Lanes own[BATCH];
    if (whole) {
      FOR_BATCH own[k] = fetch_flat(env, FUSED_ARGS, grid, first + (step + k) * PITCH, true);
    } else {
      FOR_BATCH own[k] = fetch_flat(env, FUSED_ARGS, grid, first + (step + k) * PITCH, false);
    }
    FOR_BATCH {
      Partial row, earlier = warp_scan(env, last_lane(running(env, own[k])), &row);
      Scanned scanned = scan_along(env, grid, own[k], join(env, total, earlier));
      park(items, step + k, scanned.item, &item_starts);
      if (HAS_STORE) park(previous, step + k, scanned.previous, &previous_starts);
      total = join(env, total, row);
    }
  }
  Lanes before = spread(before_warp(env, grid, ledger, &scratch, tile, total));
  if (grid.pass != FINAL_PASS) return;

#define UNPARKED(step)                                                        \
  (Scanned) {                                                                 \
    unpark(items, step, item_starts), unpark(previous, step, previous_starts) \
  }
  if (whole) {
#pragma unroll 1
    for (int step = 0; step < steps; step += BATCH) {
      FOR_BATCH emit(env, FUSED_ARGS, first + (step + k) * PITCH, WIDTH, true, before,
                     UNPARKED(step + k));
    }
  } else {
#pragma unroll 1
    for (int step = 0; step < steps && first + step * PITCH < FUSED_SIZE; step++)
      emit(env, FUSED_ARGS, first + step * PITCH, lanes_before(first + step * PITCH, FUSED_SIZE),
           false, before, UNPARKED(step));
  }
}
