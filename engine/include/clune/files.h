/* Loading and saving arrays. The extension, in any letter case, chooses the format:
 *
 *   .npy                                     NumPy's
 *   .npz                                     NumPy's archives of named arrays
 *   .csv .tsv .txt .dat .data                tables of numbers
 *   .wav .flac                               sound, {frames, channels}
 *   .png .jpg .jpeg .bmp .tga .pgm .ppm      images, {height, width} or {height, width, channels}
 *
 * Messages count a file's lines and columns from 1, as editors do. */
#ifndef CLUNE_FILES_H
#define CLUNE_FILES_H

#include "context.h"

/* A table's column, by its name in the header, or if that is NULL by position; -1 is the last. */
typedef struct clune_column {
  const char *name;
  int64_t position;
} clune_column;

/* For `skip`: the table starts on the first line. */
#define CLUNE_SKIP_NONE (-1)

/* Those from `delimiter` to `label_count` are for tables. Their layout is detected where zero. */
typedef struct clune_load_desc {
  clune_dtype dtype; /* CLUNE_AUTO: the file's own, or float64 for a table */
  char delimiter;    /* ' ' stands for any run of spaces and tabs */
  char decimal;      /* '.' or ',' */
  int64_t skip;      /* lines above the table and its header */
  clune_switch header;
  const clune_column *columns; /* the ones to load, in this order; the rest may hold any text */
  size_t column_count;
  const char *const *missing; /* more marks for a missing value; ends in NULL */
  int64_t rows;               /* the most to load */
  const clune_column *labels; /* columns of text, which load as codes from 1 */
  size_t label_count;
  const char *const *arrays; /* those to load of an archive; ends in NULL */
  const char *format;        /* "table", or an extension without its dot, whatever the path has */
  uint64_t reserved[2];
} clune_load_desc;

/* Names, such as those of a table's columns, in UTF-8. One allocation: give it to clune_free. */
typedef struct clune_names {
  size_t count;
  const char *const *names;
} clune_names;

/* `desc` and `names` may be NULL. `*names` becomes NULL unless the file is a table with a header.
 */
CLUNE_API clune_status clune_load(clune_context *context, const char *path,
                                  const clune_load_desc *desc, clune_array **result,
                                  clune_names **names);

/* All that a file holds. */
typedef struct clune_contents {
  bool is_archive;
  size_t array_count; /* 1, unless it is an archive */
  clune_array **arrays;
  clune_names *names; /* of an archive's arrays or a table's columns; else NULL */
  size_t label_count;
  clune_names **labels; /* for each of the descriptor's, its texts in the order of their codes */
  int64_t rate;         /* a sound's frames a second; else 0 */
} clune_contents;

/* As clune_load, also for archives, labels and the rate of a sound. */
CLUNE_API clune_status clune_load_contents(clune_context *context, const char *path,
                                           const clune_load_desc *desc, clune_contents **result);

/* Releases its arrays too, but for those that the caller has replaced by NULL. NULL is allowed. */
CLUNE_API void clune_contents_release(clune_contents *contents);

typedef struct clune_save_desc {
  const char *const *header; /* a name for each column of a table */
  size_t header_count;
  const char *format; /* as for loading */
  int64_t rate;       /* frames a second, which a sound must have */
  bool compressed;    /* for an archive */
  uint64_t reserved[5];
} clune_save_desc;

/* Waits, and replaces the file completely, or on failure not at all. `desc` may be NULL. A float
 * image is taken as 0..1, clamped, with NaN as 0. */
CLUNE_API clune_status clune_save(const char *path, clune_array *array,
                                  const clune_save_desc *desc);

/* The same for an archive of `count` arrays, at least one. */
CLUNE_API clune_status clune_save_archive(const char *path, const char *const *names,
                                          clune_array *const *arrays, size_t count,
                                          const clune_save_desc *desc);

#endif
