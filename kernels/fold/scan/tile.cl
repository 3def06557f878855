/* A tile is the part of a line that one group of a GPU holds: up to STEPS vectors an item, with
 * each warp's share contiguous. This file finds what precedes a warp's share. */

enum { WARP_SHARE = WARP * STEPS * WIDTH, TILE = WARPS * WARP_SHARE };

typedef struct {
  Partial warps[WARPS], stretches[1 + MOST_LEVELS];
  uint tile;
} TileScratch;

#if WARP > 1

/* Tiles write the ledger as they go, and wait for the entries that they need. Each 32 bits of an
 * entry share a 64-bit word with the epoch, so a word proves itself fresh: there is no fence, and
 * nothing to clear between launches. In PTX a volatile access is a relaxed atomic one, provided
 * that all accesses to its place have one size: 64 bits for the entries, and 32 for the tickets,
 * which are at the start of the header. */
typedef global volatile ulong *Ledger;
enum { LEDGER_HEADER = 32, CACHE_LINE = 128 };

/* Groups spend much of their time waiting for one another, with no loads in flight. Asking for a
 * later tile to be brought into the L2 cache keeps the memory busy meanwhile. */
INLINE void prefetch_ahead(FUSED_PARAMS) {
  ulong first = ((ulong)get_group_id(0) + UNITS / 2) * TILE;
  if (first + TILE > FUSED_SIZE) return;
#define PREFETCH(stream)                                                         \
  for (uint byte = get_local_id(0) * CACHE_LINE; byte < TILE * sizeof *(stream); \
       byte += GROUP * CACHE_LINE)                                               \
    __asm__ volatile("prefetch.global.L2 [%0];" ::"l"((ulong)((stream) + first) + byte));
  FOR_STREAMS(PREFETCH)
}

/* By ticket, so that a tile waits only for tiles whose groups have started: however few the groups
 * are, other work may leave no room for them all at once. */
INLINE uint claim_tile(ScanGrid grid, Ledger ledger, local TileScratch *scratch) {
  if (grid.parts == 1) return 0;
  if (get_local_id(0) == 0) {
    global volatile uint *tickets = (global volatile uint *)ledger;
    uint tile = atomic_inc(tickets);
    if (tile == grid.parts - 1) *tickets = 0;
    scratch->tile = tile;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return scratch->tile;
}

INLINE Ledger words_at(ScanGrid grid, Ledger ledger, int level, uint node) {
  return ledger + LEDGER_HEADER + (level_start(grid, level) + node) * PARTIAL_WORDS;
}

INLINE void publish(ScanGrid grid, Ledger ledger, int level, uint node, Partial total) {
  if (get_local_id(0)) return;
  Words words = words_of(total);
#pragma unroll
  for (int word = 0; word < PARTIAL_WORDS; word++)
    words_at(grid, ledger, level, node)[word] = upsample(grid.epoch, words.words[word]);
}

INLINE Partial await_entries(const Env *env, ScanGrid grid, Ledger ledger, int level, uint first,
                             uint count) {
  uint lane = get_local_id(0) % WARP;
  Words words = words_of(nothing(env));
  if (lane < count) {
    Ledger source = words_at(grid, ledger, level, first + lane);
    for (;;) {
      bool fresh = true;
#pragma unroll
      for (int word = 0; word < PARTIAL_WORDS; word++) {
        ulong entry = source[word];
        words.words[word] = (uint)entry;
        fresh &= (uint)(entry >> 32) == grid.epoch;
      }
      if (fresh) break;
    }
  }
  Partial total;
  warp_scan(env, words.partial, &total);
  return total;
}

INLINE Partial await_siblings(const Env *env, ScanGrid grid, Ledger ledger, int level, uint node) {
  return await_entries(env, grid, ledger, level, node - node % FAN, node % FAN);
}

/* The first warp's work: a last child also publishes its parent. */
INLINE Partial exchange(const Env *env, ScanGrid grid, Ledger ledger, uint node, Partial total) {
  if (grid.parts == 1) return nothing(env);
  publish(grid, ledger, 0, node, total);
  Partial before = await_siblings(env, grid, ledger, 0, node);
#pragma unroll 1
  for (int level = 0; node % FAN == FAN - 1; level++, node /= FAN) {
    total = join(env, level ? await_siblings(env, grid, ledger, level, node) : before, total);
    publish(grid, ledger, level + 1, node / FAN, total);
  }
  return before;
}

/* Gives the totals of the group's earlier warps, joined, and that of all in `total`. */
INLINE Partial scan_warps(const Env *env, local TileScratch *scratch, Partial own, Partial *total) {
  uint lane = get_local_id(0) % WARP, warp = get_local_id(0) / WARP;
  if (lane == 0) scratch->warps[warp] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  return from_lane(warp_scan(env, lane < WARPS ? scratch->warps[lane] : nothing(env), total), warp);
}

#else

typedef global Partial *Ledger;

INLINE void prefetch_ahead(FUSED_PARAMS) {
}

INLINE uint claim_tile(ScanGrid grid, Ledger ledger, local TileScratch *scratch) {
  return get_group_id(0);
}

INLINE Partial await_entries(const Env *env, ScanGrid grid, Ledger ledger, int level, uint first,
                             uint count) {
  return join_entries(env, grid, ledger, 0, level, first, grid.pass == FINAL_PASS ? count : 0);
}

INLINE Partial exchange(const Env *env, ScanGrid grid, Ledger ledger, uint node, Partial total) {
  if (grid.pass == 0) *ledger_entry(grid, ledger, 0, 0, node) = total;
  return await_entries(env, grid, ledger, 0, node - node % FAN, node % FAN);
}

INLINE Partial scan_warps(const Env *env, local TileScratch *scratch, Partial own, Partial *total) {
  uint item = get_local_id(0);
  scratch->warps[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint distance = 1; distance < GROUP; distance *= 2) {
    if (item >= distance) own = join(env, scratch->warps[item - distance], own);
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch->warps[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  *total = scratch->warps[GROUP - 1];
  return item ? scratch->warps[item - 1] : nothing(env);
}

#endif

/* Everything before this warp's share, whose total is `own`. It comes in stretches, each read by
 * one warp: the tile's earlier siblings, the family before them, and what precedes that on each
 * level. That family is read tile by tile, because its total would be published too late. */
INLINE Partial before_warp(const Env *env, ScanGrid grid, Ledger ledger, local TileScratch *scratch,
                           uint tile, Partial own) {
  Partial total, before = scan_warps(env, scratch, own, &total);
  uint earlier = tile - FAN;
  int count = tile < FAN ? 1 : 1 + (32 - clz(earlier | 1) + FAN_BITS - 1) / FAN_BITS;
#pragma unroll 1
  for (int stretch = get_local_id(0) / WARP; stretch < count; stretch += WARPS) {
    uint level = stretch - 1, node = earlier >> FAN_BITS * level;
    Partial joined = stretch ? await_entries(env, grid, ledger, level, node - node % FAN,
                                             level ? node % FAN : FAN)
                             : exchange(env, grid, ledger, tile, total);
    if (get_local_id(0) % WARP == 0) scratch->stretches[stretch] = joined;
  }
#if WARP == 1
  /* A level's pass comes this far too, since PoCL miscompiles a return before a barrier. */
  if (grid.pass > 0) fill_level(env, grid, ledger);
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
  for (int stretch = 0; stretch < count; stretch++)
    before = join(env, scratch->stretches[stretch], before);
  return before;
}
