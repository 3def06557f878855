/* Copies and fills small boxes, in order. */

enum { MOVES = 8 };

typedef struct {
  Move moves[MOVES];
} Moves;

#define CHOOSE(k) \
  (k < 2 ? (k < 1 ? memory0 : memory1) : k < 4 ? (k < 3 ? memory2 : memory3) : k < 5 ? memory4 : memory5)

/* Ordered moves have one group, which takes all of each in turn. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
move_boxes(const Moves list, int count, int ordered, global Unit *memory0, global Unit *memory1,
           global Unit *memory2, global Unit *memory3, global Unit *memory4, global Unit *memory5) {
  EACH_MOVE(k, MOVES) {
    const Move move = list.moves[k];
    const int group = (int)get_group_id(0) - move.first_group;
    const int start = ordered ? 0 : max(group, 0) * SHARE;
    const int end = k >= count || group < 0 ? 0 : ordered ? move.size : min(start + SHARE, move.size);
    move_box(move, CHOOSE(move.from.memory), CHOOSE(move.to.memory), start, end);
  }
}
