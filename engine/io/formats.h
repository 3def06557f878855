/* The formats behind clune_load and clune_save. Descriptors are never NULL here. */
#ifndef IO_FORMATS_H
#define IO_FORMATS_H

#include "base/file.h"
#include "clune/files.h"

typedef enum Format {
  FORMAT_NPY,
  FORMAT_NPZ,
  FORMAT_WAV,
  FORMAT_FLAC,
  FORMAT_CSV,
  FORMAT_TSV,
  FORMAT_TXT,
  FORMAT_PNG,
  FORMAT_JPEG,
  FORMAT_BMP,
  FORMAT_TGA,
  FORMAT_PGM,
  FORMAT_PPM
} Format;

clune_status npy_load(clune_context *context, const char *path, clune_dtype dtype,
                      clune_array **result);
clune_status npy_save(FileWriter *writer, clune_array *array);

/* Loaders may leave part of `contents` behind when they fail. */
clune_status npz_load(clune_context *context, const char *path, const clune_load_desc *desc,
                      clune_contents *contents);
clune_status npz_save(FileWriter *writer, const char *const *names, clune_array *const *arrays,
                      size_t count, bool compressed);

/* These have room for their one array in `contents`. */
clune_status sound_load(clune_context *context, const char *path, clune_dtype dtype,
                        clune_contents *contents);
clune_status sound_save(FileWriter *writer, Format format, clune_array *array, int64_t rate);

clune_status table_load(clune_context *context, const char *path, Format format,
                        const clune_load_desc *desc, clune_contents *result);
clune_status table_save(FileWriter *writer, Format format, clune_array *array,
                        const clune_save_desc *desc);

/* The contents decide how an image is decoded, whatever its extension. */
clune_status image_load(clune_context *context, const char *path, clune_dtype dtype,
                        clune_array **result);
clune_status image_save(FileWriter *writer, Format format, clune_array *array);

#endif
