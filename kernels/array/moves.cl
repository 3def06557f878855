/* Copies and fills small boxes, in order. engine/array/run/moves.c has the host's side. */

enum { MOVES = 8, MOVE_AXES = 3 };

typedef struct {
  int offset, strides[MOVE_AXES];
  int memory; /* -1 for `value` */
} Side;

typedef struct __attribute__((aligned(16))) {
  union {
    uint words[4];
    Unit unit;
  } value;
  Side from, to;
  int size, rows, columns;
  int first_group; /* of those that share it, if the moves are not ordered */
  int unused[2];
} Move;

typedef struct {
  Move moves[MOVES];
} Moves;

#define CHOOSE(k) \
  (k < 2 ? (k < 1 ? memory0 : memory1) : k < 4 ? (k < 3 ? memory2 : memory3) : k < 5 ? memory4 : memory5)

static inline int place_of(Side side, int plane, int row, int column) {
  return side.offset + plane * side.strides[0] + row * side.strides[1] + column * side.strides[2];
}

/* Ordered moves have one group, which takes all of each in turn. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
move_boxes(const Moves list, int count, int ordered, global Unit *memory0, global Unit *memory1,
           global Unit *memory2, global Unit *memory3, global Unit *memory4, global Unit *memory5) {
#if GROUP > 1
#pragma unroll
#endif
  for (int k = 0; k < MOVES; k++) {
    const Move move = list.moves[k];
    global const Unit *from = CHOOSE(move.from.memory);
    global Unit *to = CHOOSE(move.to.memory);
    const int group = (int)get_group_id(0) - move.first_group;
    const int start = ordered ? 0 : max(group, 0) * SHARE;
    const int end = k >= count || group < 0 ? 0 : ordered ? move.size : min(start + SHARE, move.size);
#if GROUP == 1
    for (int i = start; i < end;) {
      const int line = i / move.columns, plane = line / move.rows, row = line % move.rows;
      const int stop = min(end - line * move.columns, move.columns);
      for (int column = i % move.columns; column < stop; column++, i++)
        to[place_of(move.to, plane, row, column)] =
            move.from.memory < 0 ? move.value.unit : from[place_of(move.from, plane, row, column)];
    }
#else
    for (int i = start + get_local_id(0); i < end; i += GROUP) {
      const int line = i / move.columns, column = i % move.columns;
      const int plane = line / move.rows, row = line % move.rows;
      to[place_of(move.to, plane, row, column)] =
          move.from.memory < 0 ? move.value.unit : from[place_of(move.from, plane, row, column)];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
  }
}
