/* Selection for a CPU: an item takes one part. Every element is staged, and only a chosen one moves
 * the place on, so there is no branch for a random mask to mispredict. */

enum { BLOCK = 512 };

#define COUNT_LANE(n) found += LIFT(in, n, 0, 0);
#define STAGE_LANE(n)                             \
  staged[found] = STAGE(in, n, position - start); \
  found += LIFT(in, n, 0, 0) & (whole || n < valid);

INLINE uint stage(FUSED_PARAMS, Index start, Index position, int valid, bool whole, Staged *staged,
                  uint found) {
  Inputs in = whole ? load_whole(FUSED_ARGS, position) : load(FUSED_ARGS, position);
  FOR_LANES(STAGE_LANE)
  return found;
}

kernel void choose(FUSED_PARAMS, ScanGrid grid, global Partial *ledger ENV_PARAMS) {
  const Env environment = ENV, *env = &environment;
  if (grid.pass > 0) {
    fill_level(env, grid, ledger);
    return;
  }
  uint part = get_global_id(0);
  Index start = part * grid.span, end = min(start + grid.span, grid.length);
  if (grid.pass == 0) {
    Index found = 0;
    for (; start + WIDTH <= end; start += WIDTH) {
      Inputs in = load_whole(FUSED_ARGS, start);
      FOR_LANES(COUNT_LANE)
    }
    *ledger_entry(grid, ledger, 0, 0, part) = found;
    return;
  }

  Index at = before_part(env, grid, ledger, 0, part);
  Staged staged[BLOCK + 1];
  for (; start < end; start += BLOCK) {
    Index position = start, stop = min(start + BLOCK, end);
    uint found = 0;
    for (; position + WIDTH <= stop; position += WIDTH)
      found = stage(FUSED_ARGS, start, position, WIDTH, true, staged, found);
    if (position < stop)
      found = stage(FUSED_ARGS, start, position, stop - position, false, staged, found);
    size_t room = at < env->capacity ? min((Index)found, env->capacity - at) : 0;
    for (size_t index = 0; index < room; index++)
      env->chosen[at + index] = UNSTAGE(staged[index], start);
    at += found;
  }
  if (part == grid.parts - 1) *env->count = at;
}
