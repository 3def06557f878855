/* The scan along contiguous lines for a CPU: an item walks one part of a bundle of lines. WIDTH
 * divides the length, unless there is one line. */

enum { BLOCK = TALLY_RUN * WIDTH };

/* Gives the total of the elements from `position` to `end`, and emits them in the final pass. */
INLINE Partial walk(const Env *env, FUSED_PARAMS, ScanGrid grid, Index position, Index end,
                    Partial before) {
  bool final = grid.pass == FINAL_PASS;
  Tally tally = tally_start(env);
  Index whole = end - (end - position) % WIDTH;
  while (position < whole) {
    Partial base = join(env, before, tally_total(env, &tally).s0), block = nothing(env);
    for (Index stop = ROUNDS ? min(position + BLOCK, whole) : whole; position < stop;
         position += WIDTH) {
      Lanes own = fetch(env, FUSED_ARGS, position, 0, WIDTH, true);
      if (final)
        emit(env, FUSED_ARGS, position, WIDTH, true, spread(base),
             scan_along(env, grid, own, block));
      block = join(env, block, last_lane(running(env, own)));
    }
    tally_add(env, &tally, spread(block));
  }
  Partial total = tally_total(env, &tally).s0;
  if (WIDTH > 1 && final && position < end) {
    Lanes own = fetch(env, FUSED_ARGS, position, 0, end - position, false);
    emit(env, FUSED_ARGS, position, end - position, false, spread(before),
         scan_along(env, grid, own, total));
  }
  return total;
}

kernel void scan(FUSED_PARAMS, ScanGrid grid, global Partial *ledger ENV_PARAMS) {
  const Env environment = ENV, *env = &environment;
  if (grid.pass > 0) {
    fill_level(env, grid, ledger);
    return;
  }
  bool final = grid.pass == FINAL_PASS;
  uint part = get_global_id(0) % grid.parts;
  if (!final && part == grid.parts - 1) return;
  Index first = get_global_id(0) / grid.parts * grid.bundle;
  Index start = part * grid.span, end = min(start + grid.span, grid.length);
  for (Index line = first; line < min(first + grid.bundle, grid.lines); line++) {
    Index origin = line * grid.length;
    Partial before = final ? before_part(env, grid, ledger, line, part) : nothing(env);
    Partial total = walk(env, FUSED_ARGS, grid, origin + start, origin + end, before);
    if (!final) *ledger_entry(grid, ledger, line, 0, part) = total;
  }
}
