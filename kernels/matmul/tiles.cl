/* For GPUs: a group makes one tile of one slice of the result. While it multiplies a pair of slabs
 * in local memory, the next pair is on its way to the other half of that memory. */

#define BLOCK (8 * WIDTH)
#define TEAMS_ACROSS (TILE_COLUMNS / BLOCK / ACROSS)
#define LEFT_TURNS TURNS(TILE_ROWS)
#define RIGHT_TURNS TURNS(TILE_COLUMNS)
#define BAND 8 /* tiles go down this many rows of tiles first, so that neighbours share operands */

INLINE uint2 tile_place(uint tile, uint down, uint across) {
  uint top = tile / (BAND * across) * BAND, height = min(down - top, (uint)BAND);
  tile -= top * across;
  return (uint2)(tile / height, top + tile % height);
}

/* `output` is at the item's first element, and `rows` and `columns` are the room from there. */
INLINE void deposit(global T *output, long stride, Sums sums, int rows, int columns, bool subtract) {
  UNROLLED(y, DOWN * 2 * WIDTH) UNROLLED(x, ACROSS) {
    int row = y / (2 * WIDTH) * BLOCK + y % (2 * WIDTH);
    global T *to = output + row * stride + x * BLOCK;
    Pack pack;
    UNROLLED(e, WIDTH) pack.at[e] = sums[y][x * WIDTH + e];
#if OUTPUT_ALIGNED
    global Pack *whole = (global Pack *)to;
    if (row < rows && x * BLOCK < columns)
      whole->whole = subtract ? whole->whole - pack.whole : pack.whole;
#else
    UNROLLED(e, WIDTH)
    if (row < rows && x * BLOCK + e < columns) to[e] = subtract ? to[e] - pack.at[e] : pack.at[e];
#endif
  }
}

KERNEL matmul(PRODUCT_PARAMS) {
#if GROUP == ITEMS /* the host does not launch a smaller group */
  local Pack left_slabs[2][SLAB * LEFT_PITCH], right_slabs[2][SLAB * RIGHT_PITCH];
  const Lie left_lie = {TILE_ROWS, LEFT_LIE}, right_lie = {TILE_COLUMNS, RIGHT_LIE};
  uint item = get_local_id(0), tiles = job.down * job.across, group = get_group_id(0);
  uint slice = group / tiles % (uint)job.slices, batch = group / tiles / (uint)job.slices;
  uint2 tile = tile_place(group % tiles, job.down, job.across);
  long top = (long)tile.y * TILE_ROWS, start = (long)tile.x * TILE_COLUMNS;
  int rows = min(job.rows - top, (long)TILE_ROWS);
  int columns = min(job.columns - start, (long)TILE_COLUMNS);
  int depth = min(job.depth - slice * job.slice_depth, job.slice_depth);
  if (job.lower && start >= top + rows) return;

  long3 starts = STARTS(batch, slice);
  left += starts.x + top * left_strides.s6 +
          pack_offset(left_lie, pack_place(left_lie, 0, item), left_strides.s6, left_strides.s7);
  right += starts.y + start * right_strides.s7 +
           pack_offset(right_lie, pack_place(right_lie, 0, item), right_strides.s7, right_strides.s6);
  int team_row = item / 32 / TEAMS_ACROSS * DOWN * BLOCK;
  int team_column = item / 32 % TEAMS_ACROSS * ACROSS * BLOCK;

  Sums sums = {{0}};
  Pack held[LEFT_TURNS + RIGHT_TURNS];
  fetch(held, left_lie, left, left_strides.s6, left_strides.s7, rows, depth);
  fetch(held + LEFT_TURNS, right_lie, right, right_strides.s7, right_strides.s6, columns, depth);
  for (int side = 0; depth > 0; side ^= 1) {
    prepare(held, LEFT_TURNS, false);
    prepare(held + LEFT_TURNS, RIGHT_TURNS, job.conjugate);
    stash(left_slabs[side], left_lie, held);
    stash(right_slabs[side], right_lie, held + LEFT_TURNS);
    bool safe = publish(held, LEFT_TURNS + RIGHT_TURNS);
    depth -= SLAB;
    left += SLAB * left_strides.s7;
    right += SLAB * right_strides.s6;
    fetch(held, left_lie, left, left_strides.s6, left_strides.s7, rows, depth);
    fetch(held + LEFT_TURNS, right_lie, right, right_strides.s7, right_strides.s6, columns, depth);
    multiply(sums, left_slabs[side] + team_row / WIDTH, right_slabs[side] + team_column / WIDTH,
             safe);
  }
  int row = team_row + item % 4 * 2 * WIDTH, column = team_column + item % 32 / 4 * WIDTH;
  output += starts.z + (top + row) * output_strides.s6 + start + column;
  deposit(output, output_strides.s6, sums, rows - row, columns - column, SUBTRACT);
#endif
}
