/* Values to colours, eight pixels at a time. Real and Real8 are float or double. An item paints
 * `run` pixels of one row: the whole row on a CPU, and eight on a GPU. */

/* The range is kept halved, so that its width cannot overflow. */
typedef struct Scale {
  Real half_low, half_width;
} Scale;

/* Pixels x to x + 7 as heights from 0 to 1, or NaN. Outside the row, its ends repeat. */
static inline float8 heights(__global const Real *row, long x, long width, Scale scale) {
  Real8 value;
  if (x >= 0 && x + 8 <= width) {
    value = vload8(0, row + x);
  } else {
#define AT(lane) row[clamp(x + lane, 0L, width - 1)]
    value = (Real8)(AT(0), AT(1), AT(2), AT(3), AT(4), AT(5), AT(6), AT(7));
  }
  float8 height = convert_float8((value * (Real)0.5f - scale.half_low) / scale.half_width);
  return height < 0.0f ? 0.0f : height > 1.0f ? 1.0f : height;
}

/* A hole in the terrain is level with its neighbour. */
static inline float8 rise(float8 from, float8 middle, float8 to) {
  return (to == to ? to : middle) - (from == from ? from : middle);
}

/* Slopes that face away from the light darken, and those that face it whiten. */
static inline uint8 shade(uint8 channel, float8 light) {
  float8 value = convert_float8(as_int8(channel & 255u));
  value = light > 0.0f ? value + (255.0f - value) * light : value + value * light;
  return as_uint8(convert_int8(value + 0.5f));
}

/* Spreads `count` colours, in which `full` is the brightest, evenly over a map of 256. */
__kernel void spread_colors(__global const float *colors, long count, float full,
                            __global uint *map) {
  uint entry = get_global_id(0);
  if (entry > 255) return;
  long below = entry * (count - 1) / 255, above = min(below + 1, count - 1);
  float share = (entry * (count - 1) - below * 255) / 255.0f;
  uint color = 0;
  for (int part = 0; part < 3; part++) {
    float2 ends = (float2)(colors[3 * below + part], colors[3 * above + part]) * (255.0f / full);
    ends = ends > 0.0f ? (ends < 255.0f ? ends : 255.0f) : 0.0f;
    color = color << 8 | (uint)(ends.x + (ends.y - ends.x) * share + 0.5f);
  }
  map[entry] = color;
}

/* A `colormap` below 0 stands for `own_map`. */
__kernel void colorize(__global const Real *values, long width, long height, long run,
                       __global const Real *range, Real low, Real high, int colormap,
                       __constant uint *own_map, float steepness, __global uint *pixels) {
  long runs = (width + run - 1) / run, y = get_global_id(0) / runs;
  if (y >= height) return;
  if (low == high) {
    low = range[0];
    high = range[1];
  }
  Scale scale = {low / 2, high / 2 - low / 2};
  if (scale.half_width == 0) scale.half_width = 1;

  __constant uint *map = colormap < 0 ? own_map : colormaps[colormap];
  __global const Real *row = values + y * width;
  __global const Real *above = y > 0 ? row - width : row;
  __global const Real *below = y + 1 < height ? row + width : row;
  long start = (get_global_id(0) - y * runs) * run;
  for (long x = start, end = min(start + run, width); x < end; x += 8) {
    float8 here = heights(row, x, width, scale);
    int8 known = here == here;
    here = known ? here : 0.0f;
    int8 at = min(convert_int8(here * 256.0f), (int8)255);
    uint8 color = (uint8)(map[at.s0], map[at.s1], map[at.s2], map[at.s3], map[at.s4], map[at.s5],
                          map[at.s6], map[at.s7]);
    float8 light = 0.0f;
    if (steepness != 0.0f) {
      float8 east = steepness * rise(heights(row, x - 1, width, scale), here,
                                     heights(row, x + 1, width, scale));
      float8 south =
          steepness * rise(heights(above, x, width, scale), here, heights(below, x, width, scale));
      /* Lambert's law, less its value on level ground: from -2 to 0.42. */
      light =
          (1.0f + M_SQRT1_2_F * (east + south)) / sqrt(1.0f + east * east + south * south) - 1.0f;
      light = light > 0.0f ? light : 0.6f * light / (1.0f - 0.3f * light);
    }
    uint8 red = shade(color >> 16, light), green = shade(color >> 8, light);
    uint8 blue = shade(color, light);
#ifdef __ENDIAN_LITTLE__
    color = (red | green << 8 | blue << 16 | 0xff000000u) & as_uint8(known);
#else
    color = (red << 24 | green << 16 | blue << 8 | 0xffu) & as_uint8(known);
#endif
    if (x + 8 <= width) {
      vstore8(color, 0, pixels + y * width + x);
    } else {
      for (long lane = x; lane < width; lane++, color = color.s12345670)
        pixels[y * width + lane] = color.s0;
    }
  }
}
