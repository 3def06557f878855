/* Moves slabs of an operand from global memory, through registers, to local memory. A line is a row
 * of the left operand or a column of the right, and a slab is SLAB deep in a tile's lines. In local
 * memory the lines lie side by side, whichever way the operand lies. */

typedef union {
  JOIN(PART, PACK_PARTS) whole;
  T at[WIDTH];
} Pack;

/* The padding and the order of the depths spread every access over all the banks. */
#define PITCH(lines) ((lines) / WIDTH + 2)
#define PLY (4 * WIDTH)
#define LEVEL(k) ((k) / PLY * PLY + (k) % WIDTH * 4 + (k) / WIDTH % 4)
#define TURNS(lines) ((lines)*SLAB / WIDTH / GROUP)

/* All constant. `unit` says that the nearer stride is 1, and `aligned` that whole packs load. */
typedef struct {
  int lines;
  bool by_depth, unit, aligned;
} Lie;

/* The line (x) and depth (y) of the first element of an item's pack. */
INLINE uint2 pack_place(Lie lie, uint turn, uint item) {
  uint side = lie.by_depth ? lie.lines : lie.lines / WIDTH;
  uint each = lie.by_depth ? GROUP / 4 : GROUP, mine = lie.by_depth ? item / 4 : item;
  uint across = turn * each % side + mine % side, down = turn * each / side + mine / side;
  return lie.by_depth ? (uint2)(across, down * PLY + item % 4 * WIDTH)
                      : (uint2)(across * WIDTH, down);
}

INLINE long pack_offset(Lie lie, uint2 place, long line_stride, long depth_stride) {
  if (lie.unit && lie.by_depth) return place.x * line_stride + place.y;
  return place.x * (lie.unit ? 1 : line_stride) + place.y * depth_stride;
}

/* `source` is at the item's first pack. Zeros stand for what is beyond `lines` and `depth`. */
INLINE void fetch(Pack *held, Lie lie, global const T *source, long line_stride, long depth_stride,
                  int lines, int depth) {
  int2 room = (int2)(lines, depth) - as_int2(pack_place(lie, 0, get_local_id(0)));
  UNROLLED(turn, TURNS(lie.lines)) {
    held[turn].whole = 0;
    UNROLLED(e, lie.aligned ? 1 : WIDTH) {
      uint2 place = pack_place(lie, turn, 0) + (lie.by_depth ? (uint2)(0, e) : (uint2)(e, 0));
      global const T *from = source + pack_offset(lie, place, line_stride, depth_stride);
      if ((int)place.x >= room.x || (int)place.y >= room.y) continue;
      if (lie.aligned)
        held[turn].whole = ((global const Pack *)from)->whole;
      else
        held[turn].at[e] = *from;
    }
  }
}

INLINE void stash(local Pack *slab, Lie lie, const Pack *held) {
  UNROLLED(turn, TURNS(lie.lines)) {
    uint2 place = pack_place(lie, turn, get_local_id(0));
    local Pack *level = slab + LEVEL(place.y) * PITCH(lie.lines);
    if (!lie.by_depth) level[place.x / WIDTH].whole = held[turn].whole;
    UNROLLED(e, lie.by_depth ? WIDTH : 0)
    ((local T *)(level + 4 * e * PITCH(lie.lines)))[place.x] = held[turn].at[e];
  }
}
