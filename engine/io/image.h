/* Images in host memory, and their encodings. */
#ifndef IO_IMAGE_H
#define IO_IMAGE_H

#include "io/formats.h"

typedef struct Image {
  int width, height, channels;
  int depth;    /* bytes a sample: 1, or 2 in the host's byte order */
  void *pixels; /* top row first; from malloc */
} Image;

/* The contents may be changed. CLUNE_FILE messages follow the file's name. */
clune_status image_decode(Text *contents, Image *image, Error *error);

/* Only PNG, PGM and PPM take a depth of 2, and they change the pixels. */
clune_status image_encode(FileWriter *writer, Format format, Image *image, Error *error);

/* Whether every chunk is there, with the right checksum. True for a file that is no PNG. */
bool png_is_intact(const Text *contents);
/* The samples have their high byte first. */
clune_status png_encode(FileWriter *writer, const Image *image, Error *error);

#endif
