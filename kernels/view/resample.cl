/* An RGBA image of any size, laid on a sheet. Each pixel is the mean of the cells that it covers. */

/* The cell at a pixel's edge: x + y * edge, or for a logarithmic axis z + w * that power of ten. */
static float to_cell(float edge, float4 axis) {
  float place = axis.x + axis.y * edge;
  return axis.w != 0 ? axis.z + axis.w * exp10(place) : place;
}

/* The span of cells that a pixel takes, or an empty one outside the image. A span of one cell's
 * width interpolates, and one of almost none gives square cells. */
static float2 span_of(int pixel, float4 axis, int cells, int smooth) {
  float a = to_cell(pixel, axis), b = to_cell(pixel + 1, axis);
  float middle = (a + b) / 2, reach = fabs(b - a) / 2;
  if (!(middle >= 0 && middle < cells)) return 0;
  if (reach < 0.5f && !smooth) return (float2)((int)middle, (int)middle + 1);
  reach = reach > 0.5f ? reach : 0.5f;
  return (float2)(middle > reach ? middle - reach : 0,
                  middle + reach < cells ? middle + reach : cells);
}

static float share_of(int cell, float2 span) {
  return (cell + 1 < span.y ? cell + 1 : span.y) - (cell > span.x ? cell : span.x);
}

/* An item takes `run` pixels of one row. */
__kernel void resample(__global uchar4 *pixels, int2 size, int run, __global const uchar4 *image,
                       int2 cells, float4 x_axis, float4 y_axis, int smooth) {
  int runs = (size.x + run - 1) / run, row = get_global_id(0) / runs;
  if (row >= size.y) return;
  float2 down = span_of(row, y_axis, cells.y, smooth);
  int start = get_global_id(0) % runs * run, end = min(start + run, size.x);
  for (int column = start; column < end; column++) {
    float2 across = span_of(column, x_axis, cells.x, smooth);
    float4 sum = 0;
    for (int y = (int)down.x; y < down.y; y++)
      for (int x = (int)across.x; x < across.y; x++) {
        float4 cell = convert_float4(convert_int4(image[(size_t)y * cells.x + x]));
        sum += (float4)(cell.xyz, 1) * (cell.w * share_of(x, across) * share_of(y, down));
      }
    float area = (across.y - across.x) * (down.y - down.x);
    sum = sum.w > 0 ? (float4)(sum.xyz / sum.w, sum.w / area) + 0.5f : 0;
    pixels[(size_t)row * size.x + column] = convert_uchar4(min(convert_int4(sum), 255));
  }
}
