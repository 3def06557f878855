/* Adds the light of one point an item to a picture. Real is float or double. Follows rgba.cl.
 * Saturating addition gives the same bytes in any order. */

static inline void add_light(volatile __global uint *pixel, uchar4 light) {
  /* A pixel that is full is left alone, which bounds the contention in a dense cluster. */
  for (uint seen = *pixel, sum; (sum = as_uint(add_sat(as_uchar4(seen), light))) != seen;) {
    uint found = atomic_cmpxchg(pixel, seen, sum);
    if (found == seen) return;
    seen = found;
  }
}

/* The rows of `view` take a point, less the last row, to the pixel's column, row and divisor. A
 * point of two coordinates has no divisor. */
typedef struct Projection {
  Real view[4][3];
} Projection;

static inline Real along(const Real axis[3], const Real place[3]) {
  return axis[0] * place[0] + axis[1] * place[1] + axis[2] * place[2];
}

__kernel void draw_points(__global const Real *points, ulong count, int coordinates, long first,
                          long point_step, long coordinate_step, Projection projection, float size,
                          float4 color, __global const uchar *colors, int color_bytes, int channels,
                          int width, int height, __global uint *pixels) {
  size_t point = get_global_id(0);
  if (point >= count) return;
  Real place[3] = {0, 0, 0};
  points += first + (long)point * point_step;
  for (int axis = 0; axis < coordinates; axis++)
    place[axis] = points[axis * coordinate_step] - projection.view[3][axis];
  Real depth = coordinates == 3 ? along(projection.view[2], place) : 1;
  if (!(depth > 0)) return;
  float x = (float)(along(projection.view[0], place) / depth) - 0.5f;
  float y = (float)(along(projection.view[1], place) / depth) - 0.5f;
  float reach = (fmax(size, 1.0f) + 1.0f) / 2.0f;
  if (!(x > -reach && x < width + reach && y > -reach && y < height + reach)) return;

  if (channels)
    color = convert_float4(read_pixel(colors, color_bytes, channels, point)) * (1.0f / 255.0f);
  /* A point smaller than a pixel is fainter instead. */
  float4 light = (float4)(color.xyz, 1.0f) * (255.0f * color.w * fmin(size * size, 1.0f));
  /* Each point rounds at its own threshold, so that many faint ones still add up. */
  float threshold = (float)((uint)point * 2654435769u >> 24) / 256.0f;
  int last_row = min((int)(y + reach), height - 1), last_column = min((int)(x + reach), width - 1);
  for (int row = max((int)(y - reach), 0); row <= last_row; row++)
    for (int column = max((int)(x - reach), 0); column <= last_column; column++) {
      float coverage = reach - sqrt((column - x) * (column - x) + (row - y) * (row - y));
      if (coverage <= 0.0f) continue;
      int4 added = convert_int4(light * (coverage < 1.0f ? coverage : 1.0f) + threshold);
      add_light(pixels + (size_t)row * width + column, convert_uchar4(min(added, (int4)255)));
    }
}
