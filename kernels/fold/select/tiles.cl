/* Selection for a GPU. Each warp packs its chosen elements in local memory, learns where they go
 * from the scan's ledger, and writes them side by side. */

#define FOR_STEPS _Pragma("unroll") for (int step = 0; step < STEPS; step++)

kernel void choose(FUSED_PARAMS, ScanGrid grid, Ledger ledger ENV_PARAMS) {
  local TileScratch scratch;
  local Staged stages[TILE];
  const Env environment = ENV, *env = &environment;
  prefetch_ahead(FUSED_ARGS);
  uint tile = claim_tile(grid, ledger, &scratch);
  uint lane = get_local_id(0) % WARP, warp = get_local_id(0) / WARP;
  Index share = (Index)tile * TILE + warp * WARP_SHARE, first = share + lane * WIDTH;
  local Staged *staged = stages + warp * WARP_SHARE;

  Inputs inputs[STEPS];
  uint masks[STEPS];
#define MASK_LANE(n) masks[step] |= (uint)LIFT(inputs[step], n, 0, 0) << n;
  if (share + WARP_SHARE <= FUSED_SIZE) {
    FOR_STEPS {
      inputs[step] = load_whole(FUSED_ARGS, first + step * WARP * WIDTH);
      masks[step] = 0;
      FOR_LANES(MASK_LANE)
    }
  } else {
    FOR_STEPS {
      Index position = first + step * WARP * WIDTH;
      inputs[step] = load(FUSED_ARGS, position < FUSED_SIZE ? position : 0);
      masks[step] = 0;
      FOR_LANES(MASK_LANE)
      masks[step] &= (1u << lanes_before(position, FUSED_SIZE)) - 1;
    }
  }

  uint found = 0;
  FOR_STEPS {
    Partial row;
    uint at = found + warp_scan(env, popcount(masks[step]), &row);
#define STAGE_LANE(n) \
  if (masks[step] >> n & 1) staged[at++] = STAGE(inputs[step], n, (step * WARP + lane) * WIDTH);
    FOR_LANES(STAGE_LANE)
    found += row;
  }
  Index before = before_warp(env, grid, ledger, &scratch, tile, found);
  if (grid.pass != FINAL_PASS) return;

  uint room = before < env->capacity ? min((Index)found, env->capacity - before) : 0;
  for (uint index = lane; index < room; index += WARP)
    env->chosen[before + index] = UNSTAGE(staged[index], share);
  if (tile == grid.parts - 1 && get_local_id(0) == GROUP - 1) *env->count = before + found;
}
