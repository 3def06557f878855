/* Images as RGBA bytes. An image has one to four channels of 1, 2 or 4 bytes: uchar, ushort, or
 * float from 0 to 1. One of no channels is black. */

static inline float read_channel(__global const uchar *image, int bytes, ulong at) {
  if (bytes == 1) return image[at];
  if (bytes == 2) return ((__global const ushort *)image)[at] * (255.0f / 65535.0f);
  return ((__global const float *)image)[at] * 255.0f;
}

static inline uchar4 read_pixel(__global const uchar *image, int bytes, int channels, ulong pixel) {
  if (!channels) return (uchar4)(0, 0, 0, 255);
  ulong at = pixel * channels, step = channels > 2;
  float4 color = (float4)(read_channel(image, bytes, at), read_channel(image, bytes, at + step),
                          read_channel(image, bytes, at + 2 * step),
                          channels % 2 ? 255.0f : read_channel(image, bytes, at + channels - 1));
  color += 0.5f;
  color = color > 0.0f ? color : 0.0f;
  return convert_uchar4(convert_int4(color < 255.0f ? color : 255.0f));
}

/* An item converts `run` pixels. */
__kernel void rgba(__global const uchar *image, int bytes, int channels, ulong count, ulong run,
                   __global uint *pixels) {
  ulong start = get_global_id(0) * run, end = min(start + run, count);
  if (bytes == 1 && channels == 4) {
    for (ulong at = start; at < end; at++) pixels[at] = ((__global const uint *)image)[at];
  } else {
    for (ulong at = start; at < end; at++)
      pixels[at] = as_uint(read_pixel(image, bytes, channels, at));
  }
}
