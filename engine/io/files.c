#include "array/array.h"
#include "io/formats.h"

#include <stdlib.h>
#include <string.h>

static const struct {
  const char *extension;
  Format format;
} extensions[] = {
    {"npy", FORMAT_NPY},   {"npz", FORMAT_NPZ}, {"csv", FORMAT_CSV},  {"tsv", FORMAT_TSV},
    {"txt", FORMAT_TXT},   {"dat", FORMAT_TXT}, {"data", FORMAT_TXT}, {"wav", FORMAT_WAV},
    {"flac", FORMAT_FLAC}, {"png", FORMAT_PNG}, {"jpg", FORMAT_JPEG}, {"jpeg", FORMAT_JPEG},
    {"bmp", FORMAT_BMP},   {"tga", FORMAT_TGA}, {"pgm", FORMAT_PGM},  {"ppm", FORMAT_PPM}};

static bool find_extension(const char *extension, Format *format) {
  for (size_t i = 0; i < COUNT_OF(extensions); i++) {
    if (!same_but_for_case(extension, extensions[i].extension)) continue;
    *format = extensions[i].format;
    return true;
  }
  return false;
}

static bool is_table(Format format) {
  return format == FORMAT_CSV || format == FORMAT_TSV || format == FORMAT_TXT;
}

static bool is_sound(Format format) {
  return format == FORMAT_WAV || format == FORMAT_FLAC;
}

static clune_status find_format(clune_context *context, const char *path, const char *name,
                                Format *format) {
  if (!path) return INVALID(context, "the path is NULL");
  const char *dot = strrchr(path, '.');
  bool known = dot && find_extension(dot + 1, format);
  if (name && strcmp(name, "table") == 0) {
    if (!known || !is_table(*format)) *format = FORMAT_TXT;
    return CLUNE_OK;
  }
  if (name && !find_extension(name, format))
    return INVALID(context,
                   "option 'format' must be table, npy, npz, csv, tsv, txt, wav, flac, png, jpg, "
                   "bmp, tga, pgm or ppm, got '%s'",
                   name);
  if (name || known) return CLUNE_OK;
  return INVALID(context,
                 "the extension of '%s' names no format: use .npy, .csv, .tsv, .txt, .dat, .npz, "
                 ".wav, .flac, .png, .jpg, .bmp, .tga, .pgm or .ppm, or pass option format",
                 path);
}

static clune_status refuse_option(clune_context *context, const char *option, const char *formats,
                                  const char *path) {
  return INVALID(context, "option '%s' is for %s, not for '%s'", option, formats, path);
}

static const char tables[] = ".csv, .tsv and .txt tables", archives[] = ".npz archives";

static const char *first_table_option(const clune_load_desc *desc) {
  if (desc->delimiter) return "delimiter";
  if (desc->decimal) return "decimal";
  if (desc->skip) return "skip";
  if (desc->header) return "header";
  if (desc->missing) return "missing";
  if (desc->rows) return "rows";
  if (desc->label_count) return "labels";
  return desc->column_count ? "columns" : NULL;
}

static clune_status check_load(clune_context *context, const char *path, clune_load_desc *desc,
                               Format *format) {
  TRY(find_format(context, path, desc->format, format));
  if (desc->dtype != CLUNE_AUTO) TRY(context_resolve_dtype(context, &desc->dtype));
  const char *option = first_table_option(desc);
  if (option && !is_table(*format)) return refuse_option(context, option, tables, path);
  if (desc->arrays && *format != FORMAT_NPZ)
    return refuse_option(context, "arrays", archives, path);
  return CLUNE_OK;
}

static clune_status read_contents(clune_context *context, const char *path, Format format,
                                  const clune_load_desc *desc, clune_contents *contents) {
  if (format == FORMAT_NPZ) return npz_load(context, path, desc, contents);
  contents->arrays = calloc(1, sizeof(clune_array *));
  if (!contents->arrays) return NO_MEMORY(context);
  contents->array_count = 1;
  if (is_table(format)) return table_load(context, path, format, desc, contents);
  if (is_sound(format)) return sound_load(context, path, desc->dtype, contents);
  return (format == FORMAT_NPY ? npy_load : image_load)(context, path, desc->dtype,
                                                        contents->arrays);
}

clune_status clune_load_contents(clune_context *context, const char *path,
                                 const clune_load_desc *desc, clune_contents **result) {
  TRY(context_check(context));
  if (!result) return INVALID(context, "the place for the result is NULL");
  clune_load_desc options = desc ? *desc : (clune_load_desc){0};
  Format format = FORMAT_NPY;
  TRY(check_load(context, path, &options, &format));
  clune_contents *contents = calloc(1, sizeof *contents);
  if (!contents) return NO_MEMORY(context);
  contents->is_archive = format == FORMAT_NPZ;
  clune_status status = read_contents(context, path, format, &options, contents);
  if (status == CLUNE_OK)
    *result = contents;
  else
    clune_contents_release(contents);
  return status;
}

void clune_contents_release(clune_contents *contents) {
  if (!contents) return;
  for (size_t i = 0; i < contents->array_count; i++) clune_array_release(contents->arrays[i]);
  for (size_t i = 0; i < contents->label_count; i++) free(contents->labels[i]);
  free(contents->arrays);
  free(contents->labels);
  free(contents->names);
  free(contents);
}

clune_status clune_load(clune_context *context, const char *path, const clune_load_desc *desc,
                        clune_array **result, clune_names **names) {
  TRY(context_check(context));
  if (!result) return INVALID(context, "the place for the result is NULL");
  Format format = FORMAT_NPY;
  TRY(find_format(context, path, desc ? desc->format : NULL, &format));
  if (format == FORMAT_NPZ)
    return INVALID(context, "'%s' is an archive of arrays: use clune_load_contents", path);
  clune_contents *contents = NULL;
  TRY(clune_load_contents(context, path, desc, &contents));
  *result = contents->arrays[0];
  contents->arrays[0] = NULL;
  if (names) {
    *names = contents->names;
    contents->names = NULL;
  }
  clune_contents_release(contents);
  return CLUNE_OK;
}

static clune_status check_save(clune_context *context, const char *path,
                               const clune_save_desc *desc, Format *format) {
  TRY(find_format(context, path, desc->format, format));
  if (desc->header && !is_table(*format)) return refuse_option(context, "header", tables, path);
  if (desc->rate && !is_sound(*format))
    return refuse_option(context, "rate", ".wav and .flac sound", path);
  if (desc->compressed && *format != FORMAT_NPZ)
    return refuse_option(context, "compressed", archives, path);
  return CLUNE_OK;
}

static clune_status end_save(clune_context *context, FileWriter *writer, clune_status status) {
  if (status == CLUNE_OK) return file_commit(writer, true, &context->error);
  file_cancel(writer);
  return status;
}

static clune_status write_array(FileWriter *writer, Format format, clune_array *array,
                                const clune_save_desc *desc) {
  if (format == FORMAT_NPY) return npy_save(writer, array);
  if (is_table(format)) return table_save(writer, format, array, desc);
  if (is_sound(format)) return sound_save(writer, format, array, desc->rate);
  /* The name that NumPy gives to an array without one. */
  if (format == FORMAT_NPZ)
    return npz_save(writer, (const char *[]){"arr_0"}, &array, 1, desc->compressed);
  return image_save(writer, format, array);
}

clune_status clune_save(const char *path, clune_array *array, const clune_save_desc *desc) {
  TRY(array_check(array));
  clune_context *context = array->context;
  clune_save_desc options = desc ? *desc : (clune_save_desc){0};
  Format format = FORMAT_NPY;
  TRY(check_save(context, path, &options, &format));
  FileWriter writer;
  TRY(file_begin(&writer, path, 0666, &context->error));
  return end_save(context, &writer, write_array(&writer, format, array, &options));
}

clune_status clune_save_archive(const char *path, const char *const *names,
                                clune_array *const *arrays, size_t count,
                                const clune_save_desc *desc) {
  if (!count || !arrays) return CLUNE_INVALID;
  TRY(array_check(arrays[0]));
  clune_context *context = arrays[0]->context;
  for (size_t i = 0; i < count; i++) {
    TRY(array_check_in(context, arrays[i]));
    if (!names || !names[i]) return INVALID(context, "the name of an array is NULL");
  }
  clune_save_desc options = desc ? *desc : (clune_save_desc){0};
  Format format = FORMAT_NPY;
  TRY(check_save(context, path, &options, &format));
  if (format != FORMAT_NPZ)
    return INVALID(context, "'%s' can hold only one array: save named arrays as .npz", path);
  FileWriter writer;
  TRY(file_begin(&writer, path, 0666, &context->error));
  return end_save(context, &writer, npz_save(&writer, names, arrays, count, options.compressed));
}
