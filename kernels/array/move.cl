/* A copy or a fill of a small box of Units. engine/array/run/moves.c has the host's side. */

enum { MOVE_AXES = 3 };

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

static inline int place_of(Side side, int plane, int row, int column) {
  return side.offset + plane * side.strides[0] + row * side.strides[1] + column * side.strides[2];
}

/* The group takes the elements from `start` to `end`, and then sees them all. */
static inline __attribute__((always_inline)) void
move_box(const Move move, global const Unit *from, global Unit *to, int start, int end) {
#if GROUP == 1
#pragma unroll 1
  for (int i = start; i < end;) {
    const int line = i / move.columns, plane = line / move.rows, row = line % move.rows;
    const int stop = min(end - line * move.columns, move.columns);
#pragma clang loop vectorize(disable) unroll(disable)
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

/* A GPU must unroll to keep a list of moves out of memory; on a CPU it would only slow the compile. */
#if GROUP > 1
#define EACH_MOVE(k, count) _Pragma("unroll") for (int k = 0; k < count; k++)
#else
#define EACH_MOVE(k, count) _Pragma("unroll 1") for (int k = 0; k < count; k++)
#endif
