/* Correlation with weights of any size, which is an argument. border.cl comes before this file. The
 * host defines the element type T, FusedOffset, LANES and RUN; and EPSILON if T is a float.
 *
 * An item makes LANES neighbours in each of RUN rows. It slides down a column of weights with the
 * rows that it needs in registers, so that one load serves RUN products. */

/* Nothing here is cut into kernels in more than one way, so rounding once costs no repeatability. */
#pragma OPENCL FP_CONTRACT ON

#define JOIN(name, width) name##width
#define WIDEN(name, width) JOIN(name, width)
#define UNROLLED(k, count) _Pragma("unroll") for (int k = 0; k < (count); k++)
#define INLINE static inline __attribute__((always_inline))
#if LANES == 1
typedef T Wide;
#define LOAD(from) (from)[0]
#define STORE(value, to) (to)[0] = (value)
#else
typedef WIDEN(T, LANES) Wide;
#define LOAD(from) WIDEN(vload, LANES)(0, from)
#define STORE(value, to) WIDEN(vstore, LANES)(value, 0, to)
#endif
typedef FusedOffset Index;

enum { Z, Y, X };
enum { FILTER, FILTER_IF_SET, FILTER_IF_CLEAR, FACTOR };

/* Arrays are {batch, z, y, x, inner}. A unit is what an item makes at a time. */
typedef struct {
  long size[3], made[3], taps[3], before[3], inner;
  long units, share, first_weight;
  int mode, job;
} Filter;

INLINE Index mapped(Index at, Index extent, int mode) {
  return at >= 0 && at < extent ? at : fused_border(mode + FUSED_FAR, at, extent);
}

/* Where in a row a lane reads, or -1 for the constant. `shift` is along x. */
INLINE Index column_of(const Filter *filter, Index lane, Index shift) {
  Index inner = filter->inner, at = lane + shift * inner;
  if (at >= 0 && at < (Index)filter->size[X] * inner) return at;
  at = mapped(lane / inner + shift, filter->size[X], filter->mode);
  return at < 0 ? -1 : at * inner + lane % inner;
}

/* `plane` is null outside the array. */
INLINE Wide load_near_border(const Filter *filter, global const T *plane, Index row,
                             const Index *columns, bool side_by_side, T outside) {
  row = mapped(row, filter->size[Y], filter->mode);
  if (!plane || row < 0) return outside;
  global const T *line = plane + row * (Index)(filter->size[X] * filter->inner);
  if (side_by_side) return LOAD(line + columns[0]);
  T lanes[LANES];
  for (int lane = 0; lane < LANES; lane++)
    lanes[lane] = columns[lane] < 0 ? outside : line[columns[lane]];
  return LOAD(lanes);
}

#define READ(step)                                                                             \
  (inside ? LOAD(corner + (step)*pitch)                                                        \
          : load_near_border(filter, plane, top + (step), columns, side_by_side, outside))

/* `turn` is `tap` modulo RUN, and a constant, so the window turns without a move. */
#define ADD_TAP(tap, turn)                                               \
  {                                                                      \
    window[((turn) + RUN - 1) % RUN] = READ((tap) + RUN - 1);            \
    T weight = weights[(tap)*width + x];                                 \
    UNROLLED(row, RUN) sums[row] += weight * window[((turn) + row) % RUN]; \
  }

INLINE void add_plane(const Filter *filter, global const T *plane, global const T *weights,
                      Index top, Index left, T outside, const bool inside, Wide *sums) {
  Index inner = filter->inner, pitch = filter->size[X] * inner;
  Index height = RUN == 1 ? 1 : filter->taps[Y], width = filter->taps[X];
  for (Index x = 0; x < width; x++) {
    Index shift = x - (Index)filter->before[X], start = left + shift * inner, columns[LANES];
    bool side_by_side = start >= 0 && start + LANES <= pitch;
    global const T *corner = inside ? plane + (top * pitch + start) : plane;
    for (int lane = 0; !inside && lane < (side_by_side ? 1 : LANES); lane++)
      columns[lane] = column_of(filter, left + lane, shift);
    Wide window[RUN];
    UNROLLED(row, RUN - 1) window[row] = READ(row);
    Index tap = 0;
    for (; inside && tap + RUN <= height; tap += RUN) UNROLLED(turn, RUN) ADD_TAP(tap + turn, turn)
    for (; tap < height; tap++) {
      ADD_TAP(tap, 0)
      UNROLLED(row, RUN - 1) window[row] = window[row + 1];
    }
  }
}

INLINE void make_unit(const Filter *filter, global const T *source, global const T *weights,
                      global T *target, T outside, Index unit) {
  Index inner = filter->inner, pitch = filter->size[X] * inner, length = filter->made[X] * inner;
  Index across = (length + LANES - 1) / LANES, down = ((Index)filter->made[Y] + RUN - 1) / RUN;
  Index band = unit < across ? 0 : unit / across, left = (unit - band * across) * LANES;
  Index layer = band < down ? 0 : band / down, row = (band - layer * down) * RUN;
  Index depth = filter->made[Z], batch = layer < depth ? 0 : layer / depth;
  Index top = row - (Index)filter->before[Y], first = left - (Index)filter->before[X] * inner;
  bool inside = top >= 0 && top + (Index)filter->taps[Y] + RUN - 1 <= (Index)filter->size[Y] &&
                first >= 0 && first + ((Index)filter->taps[X] - 1) * inner + LANES <= pitch;

  Wide sums[RUN];
  UNROLLED(k, RUN) sums[k] = 0;
  for (Index tap = 0; tap < (Index)filter->taps[Z]; tap++) {
    Index z = mapped(layer - batch * depth + tap - (Index)filter->before[Z], filter->size[Z],
                     filter->mode);
    global const T *plane =
        z < 0 ? 0 : source + (batch * (Index)filter->size[Z] + z) * (Index)filter->size[Y] * pitch;
    global const T *own = weights + tap * (Index)(filter->taps[Y] * filter->taps[X]);
    if (inside && z >= 0)
      add_plane(filter, plane, own, top, left, outside, true, sums);
    else
      add_plane(filter, plane, own, top, left, outside, false, sums);
  }

  global T *corner = target + ((layer * (Index)filter->made[Y] + row) * length + left);
  UNROLLED(k, RUN) {
    if (row + k >= (Index)filter->made[Y]) continue;
    if (left + LANES <= length) {
      STORE(sums[k], corner + k * length);
      continue;
    }
    T lanes[LANES];
    STORE(sums[k], lanes);
    for (Index lane = 0; lane < length - left; lane++) corner[k * length + lane] = lanes[lane];
  }
}

#ifdef EPSILON
/* Writes a line of weights for z, y and x in turn, from the second element of `factors`, and to
 * its first byte whether their product is the weights but for rounding. */
static void factor(const Filter *filter, global const T *weights, global T *factors) {
  int depth = filter->taps[Z], height = filter->taps[Y], width = filter->taps[X], at = 0;
  T pivot = weights[0];
  for (int k = 1; k < depth * height * width; k++) {
    at = fabs(weights[k]) > fabs(pivot) ? k : at;
    pivot = fabs(weights[k]) > fabs(pivot) ? weights[k] : pivot;
  }
  int area = height * width, z0 = at / area, y0 = at % area / width, x0 = at % width;
  global const T *line = weights + at - x0;
  bool agrees = isfinite(pivot);
  for (int z = 0; z < depth && agrees; z++) {
    T along_z = weights[at + (z - z0) * area] / pivot;
    factors[1 + z] = along_z;
    for (int y = 0; y < height && agrees; y++) {
      T along_y = weights[at + (y - y0) * width] / pivot;
      factors[1 + depth + y] = along_y;
      for (int x = 0; x < width; x++) {
        T weight = weights[z * area + y * width + x];
        agrees &= fabs(along_z * along_y * line[x] - weight) <= 32 * EPSILON * fabs(weight);
      }
    }
  }
  for (int x = 0; x < width; x++) factors[1 + depth + height + x] = line[x];
  *(global uchar *)factors = agrees;
}
#endif

/* With `flag` the device chooses between methods, so that the host need not wait to. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
correlate(global const T *restrict source, global const T *restrict weights,
          global T *restrict target, global const uchar *flag, T outside, Filter filter) {
#ifdef EPSILON
  if (filter.job == FACTOR) {
    if (get_global_id(0) == 0) factor(&filter, weights, target);
    return;
  }
#endif
  if (filter.job != FILTER && (*flag != 0) != (filter.job == FILTER_IF_SET)) return;
  Index share = filter.share, unit = get_group_id(0) * share * GROUP + get_local_id(0);
  for (; share > 0 && unit < (Index)filter.units; share--, unit += GROUP)
    make_unit(&filter, source, weights + filter.first_weight, target, outside, unit);
}
