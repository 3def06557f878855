/* The scan down columns: an item walks one part of a bundle of up to BAND vectors, a few rows at a
 * time. On a GPU that is one vector, next to its neighbours'. WIDTH divides `inner`. */

enum { SWEEP_ROWS = 4 };
#define FOR_ROWS _Pragma("unroll") for (int row = 0; row < SWEEP_ROWS; row++)

typedef struct {
  Index start; /* the position of its first element */
  Lanes before;
  Tally tally;
} Column;

/* Takes `count` rows from `position`. All loads come first, since a store would hold them up. */
INLINE void sweep(const Env *env, FUSED_PARAMS, ScanGrid grid, Index position, int count,
                  Column *column) {
  Index pitch = grid.inner;
  Lanes own[SWEEP_ROWS], block = spread(nothing(env));
  FOR_ROWS own[row] =
      row < count ? fetch(env, FUSED_ARGS, position + row * pitch, 0, WIDTH, true) : block;
  Lanes base = join_lanes(env, column->before, tally_total(env, &column->tally));
  FOR_ROWS {
    Lanes previous = block;
    block = join_lanes(env, block, own[row]);
    if (row < count && grid.pass == FINAL_PASS)
      emit(env, FUSED_ARGS, position + row * pitch, WIDTH, true, base,
           scanned_of(env, grid, own[row], block, previous));
  }
  tally_add(env, &column->tally, block);
}

kernel void scan(FUSED_PARAMS, ScanGrid grid, global Partial *ledger ENV_PARAMS) {
  const Env environment = ENV, *env = &environment;
  if (grid.pass > 0) {
    fill_level(env, grid, ledger);
    return;
  }
  bool final = grid.pass == FINAL_PASS;
  Index inner = grid.inner, vectors = grid.lines / WIDTH, bundle = BAND > 1 ? grid.bundle : 1;
  Index bundles = (vectors + bundle - 1) / bundle, job = get_global_id(0);
  Index part = job / bundles, first = job % bundles * bundle;
  if (part >= grid.parts - !final) return;
  Index count = BAND > 1 ? min(bundle, vectors - first) : 1;

  Column columns[BAND];
  for (Index index = 0; index < count; index++) {
    Index line = (first + index) * WIDTH;
    columns[index].start = line / inner * (Index)grid.length * inner + line % inner;
    columns[index].tally = tally_start(env);
    Lanes before = spread(nothing(env));
#define BEFORE_LANE(n) before.s##n = before_part(env, grid, ledger, line + n, final ? part : 0);
    FOR_LANES(BEFORE_LANE)
    columns[index].before = before;
  }
  Index start = part * grid.span, end = min(start + grid.span, grid.length);
  for (Index row = start; row < end; row += SWEEP_ROWS)
    for (Index index = 0; index < count; index++)
      sweep(env, FUSED_ARGS, grid, columns[index].start + row * inner,
            min(end - row, (Index)SWEEP_ROWS), &columns[index]);
  for (Index index = 0; !final && index < count; index++) {
    Lanes total = tally_total(env, &columns[index].tally);
#define RECORD_LANE(n) \
  *ledger_entry(grid, ledger, (first + index) * WIDTH + n, 0, part) = total.s##n;
    FOR_LANES(RECORD_LANE)
  }
}
