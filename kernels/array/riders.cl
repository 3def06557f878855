/* Moves within the memory that a kernel writes, which follow once all its groups are done. */

typedef struct {
  Move moves[RIDERS];
  int count, unused[3];
} Riders;

static inline __attribute__((always_inline)) void
ride(const Riders riders, global Unit *memory, global uint *ticket, local uint *last) {
  if (!riders.count || !finishes_last(ticket, get_num_groups(0), last)) return;
  EACH_MOVE(k, RIDERS) move_box(riders.moves[k], memory, memory, 0, k < riders.count ? riders.moves[k].size : 0);
}
