/* The one user of stb. It has a file to itself because it is slow to compile. */
#include "io/image.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define STB_IMAGE_STATIC
#define STB_IMAGE_WRITE_STATIC
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_ONLY_PNM
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_WRITE_NO_STDIO
#define STBI_FAILURE_USERMSG
#define STBI_ASSERT(condition) ((void)0)
#define STBIW_ASSERT(condition) ((void)0)
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>
#include <stb_image_write.h>

enum { JPEG_QUALITY = 95 };

/* stb takes zeros for whatever lies past the end of a file, so its reads are watched. */
typedef struct Input {
  const Text *contents;
  size_t offset;
  const char *lookahead; /* stb's own buffer, for which a short read is no fault */
  bool ran_out;
} Input;

static int input_read(void *data, char *bytes, int wanted) {
  Input *input = data;
  size_t left = input->contents->length - input->offset;
  size_t count = (size_t)wanted < left ? (size_t)wanted : left;
  if (!input->lookahead) input->lookahead = bytes;
  if (count < (size_t)wanted && (count == 0 || bytes != input->lookahead)) input->ran_out = true;
  memcpy(bytes, text_string(input->contents) + input->offset, count);
  input->offset += count;
  return (int)count;
}

static void input_skip(void *data, int count) {
  Input *input = data;
  size_t left = input->contents->length - input->offset;
  input->offset += (size_t)count < left ? (size_t)count : left;
}

static int input_ended(void *data) {
  const Input *input = data;
  return input->offset == input->contents->length;
}

/* The fewest bytes in which the file's format could hold the image. */
static double least_size(const unsigned char *file, const Image *image) {
  double pixels = (double)image->width * image->height;
  int png_samples = file[25] == 3 ? 1 : 1 + (file[25] & 2) + (file[25] >> 2 & 1);
  switch (file[0]) {
  case 0x89: return pixels * png_samples * file[24] / 8 / 1032; /* deflate's best ratio */
  case 0xff: return pixels / 64 / 8;                            /* a bit for each block */
  case 'B': return pixels * file[file[14] == 12 ? 24 : 28] / 8;
  case 'P': return pixels * image->channels * image->depth;
  default: return pixels * file[16] / 8 / (file[2] > 8 ? 128 : 1); /* TGA, perhaps in runs */
  }
}

static void swap_samples(Image *image) {
  uint16_t *samples = image->pixels;
  size_t count = (size_t)image->width * image->height * image->channels;
  for (size_t i = 0; i < count; i++) samples[i] = __builtin_bswap16(samples[i]);
}

/* Some releases of stb leave 16-bit PGM and PPM in the file's byte order. */
static clune_status mend_byte_order(Image *image, Error *error) {
  static const unsigned char probe[] = "P5 1 1 65535\n\1\2";
  int width = 0, height = 0;
  uint16_t *sample = stbi_load_16_from_memory(probe, sizeof probe, &width, &height, NULL, 0);
  if (!sample) return FAIL_NO_MEMORY(error);
  if (*sample != 0x102) swap_samples(image);
  free(sample);
  return CLUNE_OK;
}

static clune_status refuse_image(Error *error) {
  const char *reason = stbi_failure_reason();
  /* stb goes on to try other formats, and reports the last of their failures. */
  if (errno == ENOMEM) return FAIL_NO_MEMORY(error);
  return FAIL(error, CLUNE_FILE, "cannot be read as a PNG, JPEG, BMP, TGA, PGM or PPM image: %s",
              reason ? reason : "it is damaged");
}

static uint32_t little_endian(const unsigned char *bytes) {
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* A BMP without a palette may have anything before its pixels, but stb wants them at once. */
static void close_bmp_gap(Text *contents) {
  enum { OFFSET_AT = 10, HEADER_AT = 14, DEPTH_AT = 28, COMPRESSION_AT = 30, BIT_FIELDS = 3 };
  unsigned char *file = (unsigned char *)contents->bytes;
  if (contents->length < COMPRESSION_AT + 4 || file[0] != 'B' || file[1] != 'M') return;
  uint32_t offset = little_endian(file + OFFSET_AT), header = little_endian(file + HEADER_AT);
  if (header < 40 || header > 124 || file[DEPTH_AT] < 16) return;
  uint32_t end = HEADER_AT + header;
  if (header <= 56 && file[COMPRESSION_AT] == BIT_FIELDS) end += 12;
  if (offset <= end || offset > contents->length) return;
  memmove(file + end, file + offset, contents->length + 1 - offset);
  contents->length -= offset - end;
  memcpy(file + OFFSET_AT, (unsigned char[4]){(unsigned char)end}, 4);
}

clune_status image_decode(Text *contents, Image *image, Error *error) {
  static const stbi_io_callbacks callbacks = {input_read, input_skip, input_ended};
  close_bmp_gap(contents);
  const unsigned char *file = (const unsigned char *)text_string(contents);
  unsigned char start[32] = {0};
  int length = (int)contents->length;
  memcpy(start, file, contents->length < sizeof start ? contents->length : sizeof start);
  if (!png_is_intact(contents))
    return FAIL(error, CLUNE_FILE, "is truncated or damaged: a PNG chunk is missing or corrupt");
  if (start[0] == 'P' && start[1] >= '1' && start[1] <= '4')
    return FAIL(error, CLUNE_FILE,
                "is a %s Netpbm image (P%c): only the binary P5 and P6 load, so convert it",
                start[1] == '4' ? "one-bit" : "plain-text", start[1]);
  errno = 0;
  if (!stbi_info_from_memory(file, length, &image->width, &image->height, &image->channels))
    return refuse_image(error);
  if (start[0] == 'B' && image->height < 0 && image->height > INT_MIN) image->height *= -1;
  if (image->width <= 0 || image->height <= 0)
    return FAIL(error, CLUNE_FILE, "is damaged: its header gives no size");
  image->depth = stbi_is_16_bit_from_memory(file, length) ? 2 : 1;
  Input input = {contents, .ran_out = least_size(start, image) > length};
  if (!input.ran_out && image->depth == 2)
    image->pixels = stbi_load_16_from_callbacks(&callbacks, &input, &image->width, &image->height,
                                                &image->channels, 0);
  else if (!input.ran_out)
    image->pixels = stbi_load_from_callbacks(&callbacks, &input, &image->width, &image->height,
                                             &image->channels, 0);
  if (input.ran_out)
    return FAIL(error, CLUNE_FILE,
                "is truncated: its header promises %d by %d pixels, and its %d bytes hold fewer",
                image->width, image->height, length);
  if (!image->pixels) return refuse_image(error);
  return start[0] == 'P' && image->depth == 2 ? mend_byte_order(image, error) : CLUNE_OK;
}

static void output_write(void *writer, void *bytes, int length) {
  file_write(writer, bytes, (size_t)length);
}

static void write_netpbm(FileWriter *writer, const Image *image) {
  char header[64];
  int length = snprintf(header, sizeof header, "P%d\n%d %d\n%d\n", image->channels == 1 ? 5 : 6,
                        image->width, image->height, image->depth == 2 ? UINT16_MAX : UINT8_MAX);
  file_write(writer, header, (size_t)length);
  file_write(writer, image->pixels,
             (size_t)image->width * image->height * image->channels * image->depth);
}

clune_status image_encode(FileWriter *writer, Format format, Image *image, Error *error) {
  int width = image->width, height = image->height, channels = image->channels, written = 1;
  if (image->depth == 2 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) swap_samples(image);
  if (format == FORMAT_PNG) return png_encode(writer, image, error);
  if (format == FORMAT_JPEG)
    written = stbi_write_jpg_to_func(output_write, writer, width, height, channels, image->pixels,
                                     JPEG_QUALITY);
  else if (format == FORMAT_BMP)
    written = stbi_write_bmp_to_func(output_write, writer, width, height, channels, image->pixels);
  else if (format == FORMAT_TGA)
    written = stbi_write_tga_to_func(output_write, writer, width, height, channels, image->pixels);
  else
    write_netpbm(writer, image);
  return written ? CLUNE_OK : FAIL(error, CLUNE_FILE, "the image could not be encoded");
}
