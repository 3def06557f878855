/* Lines, bars and contours of any length, drawn into a sheet. Follows place.cl. A pixel keeps the
 * most opaque colour that it is given, so the bytes do not depend on timing. */

typedef struct Pen {
  volatile __global uint *pixels;
  int2 size;
  float reach; /* half the line's width, and half a pixel */
  uchar4 color;
} Pen;

static void deposit(const Pen *pen, int column, int row, float coverage) {
  uchar opacity = (uchar)(int)((coverage < 1 ? coverage : 1) * pen->color.w + 0.5f);
  uint pixel = as_uint((uchar4)(pen->color.xyz, opacity));
  volatile __global uint *place = pen->pixels + (size_t)row * pen->size.x + column;
  if (pixel > *place) atomic_max(place, pixel);
}

/* Moves an end along its segment into a box, measuring from the other end: this one may be too far
 * away to have any digits left. */
static float2 pull_in(float2 end, float2 other, float2 low, float2 high) {
  float x = clamp(end.x, low.x, high.x);
  if (x != end.x) end = (float2)(x, other.y + (x - other.x) / (end.x - other.x) * (end.y - other.y));
  float y = clamp(end.y, low.y, high.y);
  if (y != end.y) end = (float2)(other.x + (y - other.y) / (end.y - other.y) * (end.x - other.x), y);
  return end;
}

static void stroke(const Pen *pen, float2 from, float2 to) {
  float reach = pen->reach;
  float2 low = -reach - 1, high = convert_float2(pen->size) + reach + 1;
  if (any(fmax(from, to) < low) || any(fmin(from, to) > high)) return;
  float2 a = pull_in(from, to, low, high), b = pull_in(to, from, low, high);
  if (!all(fmin(a, b) >= low - 1) || !all(fmax(a, b) <= high + 1)) return;
  a -= 0.5f, b -= 0.5f;
  float2 step = b - a;
  float square = step.x * step.x + step.y * step.y, inverse = square > 1e-12f ? 1 / square : 0;
  float slant = fabs(step.y) > 1 ? step.x / step.y : 0;
  float spread = fabs(step.y) > 1 ? reach * (1 + fabs(slant)) : INFINITY;
  int2 least = max(convert_int2(fmin(a, b) - reach + 1), 0);
  int2 most = min(convert_int2(fmax(a, b) + reach), pen->size - 1);
  for (int row = least.y; row <= most.y; row++) {
    float y = row - a.y, centre = a.x + y * slant;
    int left = centre - spread > least.x ? (int)(centre - spread) : least.x;
    int right = centre + spread < most.x ? (int)(centre + spread) : most.x;
    for (int column = left; column <= right; column++) {
      float x = column - a.x, along = (x * step.x + y * step.y) * inverse;
      along = along > 0 ? (along < 1 ? along : 1) : 0;
      float across = x - along * step.x, down = y - along * step.y;
      float coverage = reach - sqrt(across * across + down * down);
      if (coverage > 0) deposit(pen, column, row, coverage);
    }
  }
}

/* Points that stay within a quarter of a pixel's width become one upright stroke through their
 * extremes, so the work follows the pixels and no spike is lost. */
__kernel void trace_line(__global uchar4 *pixels, int2 size, SERIES, float width, uchar4 color) {
  Pen pen = {(__global uint *)pixels, size, (width + 1) / 2, color};
  long start = first + get_global_id(0) * run, end = min(start + run + 1, last);
  float2 previous = NAN;
  float entry = NAN, top = 0, bottom = 0;
  for (long i = start; i <= end; i++) {
    float2 point = NAN;
    if (i < end) point = (float2)(to_pixel(X_OF(i), x_axis), to_pixel(ys[i], y_axis));
    if (point.y != point.y) point.x = NAN;
    if (fabs(point.x - entry) < 0.25f) {
      top = point.y < top ? point.y : top;
      bottom = point.y > bottom ? point.y : bottom;
    } else {
      float middle = (entry + previous.x) / 2;
      if (entry == entry) stroke(&pen, (float2)(middle, top), (float2)(middle, bottom));
      if (entry == entry && point.x == point.x) stroke(&pen, previous, point);
      entry = point.x;
      top = bottom = point.y;
    }
    previous = point;
  }
}

static int nearest_edge(float place, int size) {
  return place > 0 ? (place < size ? (int)(place + 0.5f) : size) : 0;
}

/* Bars on the same columns are filled as one. `base` is the row from which they rise. */
__kernel void fill_bars(__global uchar4 *pixels, int2 size, SERIES, Real_t half_width, float base,
                        uchar4 color) {
  Pen pen = {(__global uint *)pixels, size, 0, color};
  long start = first + get_global_id(0) * run, end = min(start + run, last);
  int2 columns = 0;
  float top = base, bottom = base;
  for (long i = start; i <= end; i++) {
    int2 next = -1;
    float y = base;
    if (i < end) {
      float a = to_pixel(X_OF(i) - half_width, x_axis), b = to_pixel(X_OF(i) + half_width, x_axis);
      y = to_pixel(ys[i], y_axis);
      if (isnan(a + b + y) || (a < 0 && b < 0)) continue;
      next = (int2)(nearest_edge(a < b ? a : b, size.x), nearest_edge(a < b ? b : a, size.x));
      next.y = min(max(next.y, next.x + 1), size.x);
    }
    if (next.x != columns.x || next.y != columns.y) {
      for (int row = nearest_edge(top, size.y); row < nearest_edge(bottom, size.y); row++)
        for (int column = columns.x; column < columns.y; column++) deposit(&pen, column, row, 1);
      columns = next;
      top = bottom = base;
    }
    top = y < top ? y : top;
    bottom = y > bottom ? y : bottom;
  }
}

/* Marching squares. An item takes `run` squares of one row. The axes count cells from 0, and
 * `levels` ascend. */
__kernel void trace_contours(__global uchar4 *pixels, int2 size, __global const Real_t *values,
                             long stride, long rows, long run, Axis x_axis, Axis y_axis,
                             __global const Real_t *levels, __global const uchar4 *colors, int count,
                             float width) {
  long runs = (stride - 2) / run + 1, y = get_global_id(0) / runs;
  if (y >= rows - 1) return;
  __global const Real_t *row = values + y * stride;
  long start = get_global_id(0) % runs * run, end = min(start + run, stride - 1);
  int above = 0; /* the first level that is not below this square's lowest corner */
  for (long x = start; x < end; x++) {
    Real_t corners[5] = {row[x], row[x + 1], row[stride + x + 1], row[stride + x], row[x]};
    Real_t low = corners[0], high = low, mean = 0;
    for (int at = 0; at < 4; at++) {
      low = corners[at] < low ? corners[at] : low;
      high = corners[at] > high ? corners[at] : high;
      mean += corners[at] / 4;
    }
    if (!isfinite(mean)) continue;
    while (above > 0 && levels[above - 1] >= low) above--;
    while (above < count && levels[above] < low) above++;
    for (int which = above; which < count && levels[which] < high; which++) {
      Real_t level = levels[which];
      float2 cuts[4];
      int found = 0;
      for (int side = 0; side < 4; side++) {
        if ((corners[side] > level) == (corners[side + 1] > level)) continue;
        Real_t share = (level - corners[side]) / (corners[side + 1] - corners[side]);
        if (side > 1) share = 1 - share;
        cuts[found++] = (float2)(to_pixel(x + (side % 2 ? side == 1 : share), x_axis),
                                 to_pixel(y + (side % 2 ? share : side == 2), y_axis));
      }
      /* In a saddle, the middle decides which corners are cut off. */
      int turn = found == 4 && (mean > level) != (corners[0] > level);
      Pen pen = {(__global uint *)pixels, size, (width + 1) / 2, colors[which]};
      for (int at = 0; at < found; at += 2) {
        float2 from = cuts[at + turn], to = cuts[(at + turn + 1) % 4];
        if (!any(isnan(from + to))) stroke(&pen, from, to);
      }
    }
  }
}
