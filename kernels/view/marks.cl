/* Scattered points, in two passes: each goes into the bin of its pixel, and then each pixel looks at
 * the bins around it. The bins reach `margin` past the sheet on every side. Follows place.cl. */

/* A bin counts its points up to `most`. With a `most` of 0 it holds the last one's number. */
__kernel void bin_marks(__global uint *bins, int2 size, SERIES, int margin, uint most) {
  int2 room = size + 2 * margin;
  long start = first + get_global_id(0) * run, end = min(start + run, last);
  for (long i = start; i < end; i++) {
    float x = to_pixel(X_OF(i), x_axis) + margin, y = to_pixel(ys[i], y_axis) + margin;
    if (!(x >= 0 && x < room.x && y >= 0 && y < room.y)) continue;
    volatile __global uint *bin = bins + (size_t)(int)y * room.x + (int)x;
    if (!most)
      atomic_max(bin, (uint)i + 1);
    else if (*bin < most)
      atomic_inc(bin);
  }
}

/* Translucent discs of one colour build up. Of those with their own `colors`, the last is on top. */
__kernel void draw_marks(__global uchar4 *pixels, int2 size, __global const uint *bins, int margin,
                         uint most, float diameter, uchar4 color, __global const uchar4 *colors) {
  int column = get_global_id(0) % size.x, row = get_global_id(0) / size.x;
  if (row >= size.y) return;
  int stride = size.x + 2 * margin;
  bins += (size_t)(row + margin) * stride + column + margin;
  float reach = (diameter + 1) / 2, clear = 1, strength = color.w / 255.0f;
  ulong best = 0;
  for (int y = -margin; y <= margin && (clear > 0 || !most); y++)
    for (int x = -margin; x <= margin; x++) {
      uint held = bins[y * stride + x];
      if (!held) continue;
      float coverage = reach - sqrt((float)(x * x + y * y));
      if (coverage <= 0 || (!most && !colors[held - 1].w)) continue;
      float through = 1 - (coverage < 1 ? coverage : 1) * strength;
      for (uint count = most ? min(held, most) : 1; count; count /= 2, through *= through)
        if (count % 2) clear *= through;
      best = max(best, (ulong)(coverage >= 0.5f) << 32 | held);
    }
  if (!most && best) color = colors[(uint)best - 1];
  color.w = (uchar)(int)(255.5f - 255 * clear);
  pixels[get_global_id(0)] = color;
}
