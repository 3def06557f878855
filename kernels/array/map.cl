/* One part of the elementwise kernel: map_part does the share of one group. ITEMS marks the GPU's
 * shape, and BY_ROWS a part whose loads and stores take a FusedAt within a row. With TILE, the
 * elements are visited in blocks, for the sake of a transposed port. */

#ifdef ITEMS
/* Takes the vectors at `first`, `step` apart, that lie before `end`, loading all before any store. */
FUSED_INLINE void map_items(FUSED_PARAMS, Index first, Index step, Index end) {
  if (first >= end) return;
  Results results[ITEMS];
#pragma unroll
  for (int k = 0; k < ITEMS; k++) {
    const Index i = first + k * step;
    results[k] = fused_compute(FUSED_ARGS, i < end ? i : first);
  }
#pragma unroll
  for (int k = 0; k < ITEMS; k++) {
    const Index i = first + k * step;
    if (i < end) fused_store(FUSED_ARGS, i, results[k]);
  }
}
#endif

FUSED_INLINE void map_part(FUSED_PARAMS, Index group, Index chunk) {
#if defined(ITEMS) && TILE
  const Index lanes = GROUP < TILE ? GROUP : TILE, item = get_local_id(0);
  const Index across = (FUSED_ROW_LENGTH + lanes * ITEMS - 1) / (lanes * ITEMS);
  const Index row = group / across * (GROUP / lanes) + item / lanes, start = row * FUSED_ROW_LENGTH;
  if (row < FUSED_SIZE / FUSED_ROW_LENGTH)
    map_items(FUSED_ARGS, start + group % across * (lanes * ITEMS) + item % lanes, lanes,
              start + FUSED_ROW_LENGTH);
#elif defined(ITEMS)
  const Index first = group * (GROUP * ITEMS) + (Index)get_local_id(0);
  map_items(FUSED_ARGS, first * WIDTH, GROUP * WIDTH, FUSED_SIZE);
#elif TILE
  const Index top = group * TILE, bottom = min(top + TILE, FUSED_SIZE / FUSED_ROW_LENGTH);
  for (Index column = 0; column < FUSED_ROW_LENGTH; column += WIDTH)
    for (Index row = top; row < bottom; row++) {
      /* A row's last vector steps back, rather than run into the next row. */
      const FusedAt at =
          fused_locate(FUSED_ARGS, row * FUSED_ROW_LENGTH + min(column, FUSED_ROW_LENGTH - WIDTH));
      fused_store(FUSED_ARGS, at, fused_compute(FUSED_ARGS, at));
    }
#elif BY_ROWS
  const Index end = min(group * chunk + chunk, FUSED_SIZE);
  for (Index i = group * chunk; i < end;) {
    FusedAt at = fused_locate(FUSED_ARGS, i);
    const FusedOffset start = i - at.FUSED_COLUMN;
    const FusedOffset stop = min(end - start, FUSED_ROW_LENGTH);
    for (FusedOffset column = at.FUSED_COLUMN; column < stop; column += WIDTH) {
      at.FUSED_COLUMN = min(column, max(stop, (FusedOffset)WIDTH) - WIDTH);
      at.position = start + at.FUSED_COLUMN;
      fused_store(FUSED_ARGS, at, fused_compute(FUSED_ARGS, at));
    }
    i = start + stop;
  }
#else
  const Index end = min(group * chunk + chunk, FUSED_SIZE);
  for (Index i = group * chunk; i < end; i += WIDTH)
    fused_store(FUSED_ARGS, i, fused_compute(FUSED_ARGS, i));
#endif
}
