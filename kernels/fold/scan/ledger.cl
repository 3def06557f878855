/* How the parts of a line learn what came before them.
 *
 * The ledger is a tree with 32 children to a node. Level 0 has each part's total, level 1 the total
 * of each 32 parts, and so on. What precedes a part is the earlier siblings of it and of each of
 * its ancestors. That depends on the part's number alone, so floats get the same bits on every run,
 * with the error of a pairwise sum, and no part waits for a chain of others.
 *
 * The portable kernels fill the ledger in passes: one for the parts' totals, one for each further
 * level, and the final one. On NVIDIA one launch does it all: see tile.cl. */

typedef struct {
  ulong length, inner; /* the input is {outer, length, inner} */
  ulong lines;         /* outer * inner */
  ulong parts;         /* of each line */
  ulong span;          /* the elements of a part */
  ulong bundle;        /* how many lines, or vectors of columns, an item walks; a tile's steps */
  int pass;            /* the level to fill, or FINAL_PASS */
  uint epoch;          /* marks this launch's entries in a one-pass ledger */
  ulong exclusive;
} ScanGrid;

enum { FINAL_PASS = -1, FAN = 32, FAN_BITS = 5, MOST_LEVELS = 7 };

/* Where a level's nodes start. Those above level 0 get equal room, in whole families. */
INLINE uint level_start(ScanGrid grid, int level) {
  uint last = grid.parts - 1;
  return level ? (last | (FAN - 1)) + 1 + (level - 1) * ((last / FAN | (FAN - 1)) + 1) : 0;
}

INLINE global Partial *ledger_entry(ScanGrid grid, global Partial *ledger, Index line, int level,
                                    uint node) {
  return ledger + (level_start(grid, level) + node) * (Index)grid.lines + line;
}

/* Joins `count` entries of a level from `first`. */
INLINE Partial join_entries(const Env *env, ScanGrid grid, global Partial *ledger, Index line,
                            int level, uint first, uint count) {
  global const Partial *entries = ledger_entry(grid, ledger, line, level, first);
  Partial total = nothing(env);
  for (uint index = 0; index < count; index++)
    total = join(env, total, entries[index * (Index)grid.lines]);
  return total;
}

/* A pass above level 0, with an item for each line and node. The last node precedes nothing. */
INLINE void fill_level(const Env *env, ScanGrid grid, global Partial *ledger) {
  Index line = get_global_id(0) % grid.lines, node = get_global_id(0) / grid.lines;
  if (node < (grid.parts - 1) >> (FAN_BITS * grid.pass))
    *ledger_entry(grid, ledger, line, grid.pass, node) =
        join_entries(env, grid, ledger, line, grid.pass - 1, node * FAN, FAN);
}

INLINE Partial before_part(const Env *env, ScanGrid grid, global Partial *ledger, Index line,
                           uint part) {
  Partial before = nothing(env);
  for (int level = 0; part; level++, part /= FAN)
    before = join(env, join_entries(env, grid, ledger, line, level, part - part % FAN, part % FAN),
                  before);
  return before;
}
