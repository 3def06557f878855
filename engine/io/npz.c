/* NumPy's archives: zip files of .npy files, through libzip. */
#include "base/optional.h"
#include "io/formats.h"
#include "io/npy.h"

#ifdef SONAME
#include "io/npy_header.h"
#include "io/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

// clang-format off
#define FUNCTIONS(M) \
  M(zip_open) M(zip_open_from_source) M(zip_close) M(zip_discard) M(zip_strerror) \
  M(zip_error_init_with_code) M(zip_error_strerror) M(zip_error_fini) M(zip_get_num_entries) \
  M(zip_stat_index) M(zip_fopen_index) M(zip_fread) M(zip_fclose) M(zip_file_strerror) \
  M(zip_source_function_create) M(zip_source_free) M(zip_file_add) M(zip_set_file_compression)
// clang-format on

typedef struct Zip {
  FUNCTIONS(OPTIONAL_POINTER)
} Zip;

enum { BEST_DEFLATE_RATIO = 1032, DEFLATE_LEVEL = 6, LONGEST_NAME = UINT16_MAX - 4 };

static clune_status load_zip(Zip *zip, Error *error) {
  static const char *const names[] = {FUNCTIONS(OPTIONAL_NAME) NULL};
  static const OptionalLibrary library = {SONAME, "the package libzip-dev", names};
  return optional_load(&library, zip, error);
}

typedef struct Reader {
  Zip zip;
  clune_context *context;
  const char *path;
  uint64_t unclaimed; /* the file's bytes that no member has yet said are its own */
  zip_t *archive;
  zip_file_t *member;
  Words names;
  Text indices; /* a zip_uint64_t for each name */
  Text name;
} Reader;

static clune_status open_archive(Reader *reader) {
  Error *error = &reader->context->error;
  int descriptor = -1, code = 0;
  TRY(file_open_regular(reader->path, &descriptor, &reader->unclaimed, error));
  close(descriptor);
  reader->archive =
      reader->unclaimed ? reader->zip.zip_open(reader->path, ZIP_RDONLY, &code) : NULL;
  if (reader->archive) return CLUNE_OK;
  zip_error_t cause;
  reader->zip.zip_error_init_with_code(&cause, code);
  error_write(error, "'%s' is truncated, damaged or no .npz archive: %s", reader->path,
              code ? reader->zip.zip_error_strerror(&cause) : "it is empty");
  reader->zip.zip_error_fini(&cause);
  return CLUNE_FILE;
}

static clune_status refuse_archive(const Reader *reader, const char *name) {
  return FAIL(&reader->context->error, CLUNE_FILE, "cannot read '%s': %s", name,
              reader->zip.zip_strerror(reader->archive));
}

/* Folders, notes and what macOS adds to a zip file are no arrays. */
static bool holds_array(const char *name) {
  size_t length = strlen(name);
  return length >= 4 && strcmp(name + length - 4, ".npy") == 0 &&
         strncmp(name, "__MACOSX/", 9) != 0;
}

static clune_status list_members(Reader *reader) {
  Error *error = &reader->context->error;
  zip_int64_t count = reader->zip.zip_get_num_entries(reader->archive, 0);
  for (zip_uint64_t index = 0; (zip_int64_t)index < count; index++) {
    zip_stat_t facts;
    if (reader->zip.zip_stat_index(reader->archive, index, 0, &facts) != 0)
      return refuse_archive(reader, reader->path);
    if (!holds_array(facts.name)) continue;
    size_t number = 0;
    reader->name.length = 0;
    text_add_bytes(&reader->name, facts.name, strlen(facts.name) - 4);
    TRY(text_check(&reader->name, error));
    TRY(words_add(&reader->names, reader->name.bytes, &number, error));
    if (number < TEXT_COUNT(reader->indices, zip_uint64_t))
      return FAIL(error, CLUNE_FILE, "'%s' has two arrays named '%s'", reader->path,
                  reader->name.bytes);
    text_add_bytes(&reader->indices, &index, sizeof index);
    TRY(text_check(&reader->indices, error));
  }
  if (count && !reader->indices.length)
    return FAIL(error, CLUNE_FILE, "'%s' is a zip file with no .npy files in it", reader->path);
  return CLUNE_OK;
}

/* No memory is taken for more than the file's bytes could unpack to. */
static clune_status check_sizes(Reader *reader, const zip_stat_t *facts) {
  Error *error = &reader->context->error;
  if (facts->comp_method != ZIP_CM_STORE && facts->comp_method != ZIP_CM_DEFLATE)
    return FAIL(error, CLUNE_FILE, "'%s' is packed by zip method %d: only Deflate, or none, loads",
                reader->name.bytes, facts->comp_method);
  uint64_t ratio = facts->comp_method == ZIP_CM_STORE ? 1 : BEST_DEFLATE_RATIO;
  if (facts->comp_size > reader->unclaimed || facts->size / ratio > facts->comp_size)
    return FAIL(error, CLUNE_FILE,
                "'%s' is damaged: it promises %" PRIu64 " bytes, which the archive cannot hold",
                reader->name.bytes, facts->size);
  reader->unclaimed -= facts->comp_size;
  return CLUNE_OK;
}

static clune_status refuse_member(const Reader *reader, zip_int64_t got) {
  return FAIL(&reader->context->error, CLUNE_FILE, "'%s' is damaged: %s", reader->name.bytes,
              got < 0 ? reader->zip.zip_file_strerror(reader->member)
                      : "it is not as long as the archive says");
}

static clune_status read_member(const NpyStream *stream, void *bytes, size_t length) {
  const Reader *reader = stream->source;
  for (size_t done = 0; done < length;) {
    zip_int64_t got = reader->zip.zip_fread(reader->member, (char *)bytes + done, length - done);
    if (got <= 0) return refuse_member(reader, got);
    done += (size_t)got;
  }
  return CLUNE_OK;
}

/* libzip compares the checksum only on reaching the end. */
static clune_status finish_member(const Reader *reader) {
  char rest[4096];
  zip_int64_t got = 0;
  while ((got = reader->zip.zip_fread(reader->member, rest, sizeof rest)) > 0) continue;
  return got ? refuse_member(reader, got) : CLUNE_OK;
}

static clune_status load_member(Reader *reader, zip_uint64_t index, clune_dtype dtype,
                                clune_array **result) {
  zip_stat_t facts;
  if (reader->zip.zip_stat_index(reader->archive, index, 0, &facts) != 0)
    return refuse_archive(reader, reader->path);
  reader->name.length = 0;
  text_format(&reader->name, "%s/%s", reader->path, facts.name);
  TRY(text_check(&reader->name, &reader->context->error));
  TRY(check_sizes(reader, &facts));
  reader->member = reader->zip.zip_fopen_index(reader->archive, index, 0);
  if (!reader->member) return refuse_archive(reader, reader->name.bytes);
  NpyStream stream = {reader->name.bytes, facts.size, read_member, reader->context, reader};
  clune_status status = npy_read(&stream, dtype, result);
  if (status == CLUNE_OK) status = finish_member(reader);
  reader->zip.zip_fclose(reader->member);
  return status;
}

static clune_status refuse_name(const Reader *reader, const char *name) {
  Error *error = &reader->context->error;
  const char *next = reader->names.letters.bytes;
  error_write(error, "'%s' has no array '%s': it has", reader->path, name);
  for (size_t i = 0; i < words_count(&reader->names) && i < 40; i++, next += strlen(next) + 1)
    error_write(error, "%s%s '%s'", error->message, i ? "," : "", next);
  return FAIL(error, CLUNE_FILE, "%s%s", error->message, next ? "" : " none");
}

static clune_status choose_names(const Reader *reader, const char *const *wanted,
                                 clune_names **names) {
  Error *error = &reader->context->error;
  if (!wanted) return words_list(&reader->names, names, error);
  Words chosen = {0};
  clune_status status = CLUNE_OK;
  for (size_t number = 0; *wanted && status == CLUNE_OK; wanted++)
    status = words_find(&reader->names, *wanted, &number)
                 ? words_add(&chosen, *wanted, &number, error)
                 : refuse_name(reader, *wanted);
  if (status == CLUNE_OK) status = words_list(&chosen, names, error);
  words_free(&chosen);
  return status;
}

static clune_status load_members(Reader *reader, const clune_load_desc *desc,
                                 clune_contents *contents) {
  Error *error = &reader->context->error;
  TRY(list_members(reader));
  TRY(choose_names(reader, desc->arrays, &contents->names));
  contents->arrays = calloc(contents->names->count + 1, sizeof(clune_array *));
  if (!contents->arrays) return FAIL_NO_MEMORY(error);
  contents->array_count = contents->names->count;
  for (size_t i = 0, number = 0; i < contents->array_count; i++) {
    words_find(&reader->names, contents->names->names[i], &number);
    clune_status status = load_member(reader, TEXT_ITEMS(reader->indices, zip_uint64_t)[number],
                                      desc->dtype, &contents->arrays[i]);
    if (status == CLUNE_FILE && contents->array_count > 1)
      error_write(error, "%s; option arrays can name the others", error->message);
    TRY(status);
  }
  return CLUNE_OK;
}

clune_status npz_load(clune_context *context, const char *path, const clune_load_desc *desc,
                      clune_contents *contents) {
  Reader reader = {.context = context, .path = path};
  TRY(load_zip(&reader.zip, &context->error));
  TRY(open_archive(&reader));
  clune_status status = load_members(&reader, desc, contents);
  reader.zip.zip_discard(reader.archive);
  words_free(&reader.names);
  text_free(&reader.indices);
  text_free(&reader.name);
  return status;
}

/* libzip pulls each member's bytes in turn, so the host holds one array at a time. */
typedef struct Member {
  clune_array *array;
  Text header;
  char *elements;
  uint64_t size, given;
  clune_status status;
} Member;

static clune_status download(Member *member) {
  size_t bytes = member->size - member->header.length;
  member->given = 0;
  member->elements = malloc(bytes + 1);
  if (!member->elements) return NO_MEMORY(member->array->context);
  return clune_read(member->array, member->elements, bytes);
}

static zip_int64_t give_bytes(Member *member, void *bytes, uint64_t room) {
  size_t header = member->header.length;
  bool in_header = member->given < header;
  uint64_t left = (in_header ? header : member->size) - member->given;
  uint64_t count = left < room ? left : room;
  memcpy(bytes,
         in_header ? member->header.bytes + member->given
                   : member->elements + (member->given - header),
         count);
  member->given += count;
  return (zip_int64_t)count;
}

static zip_int64_t give_error(void *data, int code) {
  memcpy(data, (int[2]){code, 0}, 2 * sizeof(int));
  return 2 * sizeof(int);
}

static zip_int64_t serve_member(void *user, void *data, zip_uint64_t length,
                                zip_source_cmd_t command) {
  Member *member = user;
  switch (command) {
  case ZIP_SOURCE_OPEN: member->status = download(member); return member->status ? -1 : 0;
  case ZIP_SOURCE_READ: return give_bytes(member, data, length);
  case ZIP_SOURCE_STAT:
    /* A fixed time, so that the same arrays give the same file. */
    ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE | ZIP_STAT_MTIME;
    ((zip_stat_t *)data)->size = member->size;
    ((zip_stat_t *)data)->mtime = 946728000;
    return sizeof(zip_stat_t);
  case ZIP_SOURCE_ERROR: return give_error(data, ZIP_ER_CANCELLED);
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
  default:
    free(member->elements);
    member->elements = NULL;
    return 0;
  }
}

/* An archive that starts empty, and is written to the writer's stream. */
static zip_int64_t serve_archive(void *user, void *data, zip_uint64_t length,
                                 zip_source_cmd_t command) {
  FileWriter *writer = user;
  const zip_source_args_seek_t *seek = data;
  switch (command) {
  case ZIP_SOURCE_STAT: ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE; return sizeof(zip_stat_t);
  case ZIP_SOURCE_WRITE:
    file_write(writer, data, length);
    return writer->failure ? -1 : (zip_int64_t)length;
  case ZIP_SOURCE_SEEK_WRITE: return file_seek(writer, seek->offset, seek->whence) < 0 ? -1 : 0;
  case ZIP_SOURCE_TELL_WRITE: return file_seek(writer, 0, SEEK_CUR);
  case ZIP_SOURCE_ERROR: return give_error(data, ZIP_ER_CANCELLED);
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
  default: return 0;
  }
}

static clune_status add_member(const Zip *zip, zip_t *archive, const char *name, Member *member,
                               bool compressed) {
  clune_array *array = member->array;
  clune_context *context = array->context;
  if (strlen(name) > LONGEST_NAME) return INVALID(context, "the name '%.40s...' is too long", name);
  npy_header_write(&member->header, array->dtype, &array->layout.shape);
  TRY(text_check(&member->header, &context->error));
  member->size =
      member->header.length + (uint64_t)clune_array_size(array) * dtype_size(array->dtype);
  Text file_name = {0};
  text_format(&file_name, "%s.npy", name);
  TRY(text_check(&file_name, &context->error));
  zip_source_t *source = zip->zip_source_function_create(serve_member, member, NULL);
  zip_int64_t index = source ? zip->zip_file_add(archive, file_name.bytes, source, 0) : -1;
  text_free(&file_name);
  if (index < 0) zip->zip_source_free(source);
  if (index >= 0 && zip->zip_set_file_compression(archive, (zip_uint64_t)index,
                                                  compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                                  compressed ? DEFLATE_LEVEL : 0) == 0)
    return CLUNE_OK;
  return INVALID(context, "cannot add '%s' to the archive: %s", name, zip->zip_strerror(archive));
}

static clune_status write_members(const Zip *zip, FileWriter *writer, const char *const *names,
                                  Member *members, size_t count, bool compressed) {
  Error *error = &members[0].array->context->error;
  zip_source_t *source = zip->zip_source_function_create(serve_archive, writer, NULL);
  zip_t *archive = source ? zip->zip_open_from_source(source, ZIP_TRUNCATE, NULL) : NULL;
  if (!archive) {
    zip->zip_source_free(source);
    return FAIL_NO_MEMORY(error);
  }
  clune_status status = CLUNE_OK;
  for (size_t i = 0; i < count && status == CLUNE_OK; i++)
    status = add_member(zip, archive, names[i], &members[i], compressed);
  if (status == CLUNE_OK && zip->zip_close(archive) == 0) return CLUNE_OK;
  for (size_t i = 0; i < count && status == CLUNE_OK; i++) status = members[i].status;
  /* The commit reports a failed write. */
  if (status == CLUNE_OK && !writer->failure)
    status = FAIL(error, CLUNE_FILE, "cannot write '%s': %s", writer->path.bytes,
                  zip->zip_strerror(archive));
  zip->zip_discard(archive);
  return status;
}

clune_status npz_save(FileWriter *writer, const char *const *names, clune_array *const *arrays,
                      size_t count, bool compressed) {
  clune_context *context = arrays[0]->context;
  Zip zip;
  TRY(load_zip(&zip, &context->error));
  Member *members = calloc(count, sizeof *members);
  if (!members) return NO_MEMORY(context);
  clune_status status = CLUNE_OK;
  for (size_t i = 0; i < count && !status; i++)
    status = npy_as_stored(arrays[i], &members[i].array);
  if (!status) status = write_members(&zip, writer, names, members, count, compressed);
  for (size_t i = 0; i < count; i++) {
    clune_array_release(members[i].array);
    text_free(&members[i].header);
    free(members[i].elements);
  }
  free(members);
  return status;
}
#else
clune_status npz_load(clune_context *context, const char *path, const clune_load_desc *desc,
                      clune_contents *contents) {
  (void)path, (void)desc, (void)contents;
  return optional_missing("the package libzip-dev", &context->error);
}

clune_status npz_save(FileWriter *writer, const char *const *names, clune_array *const *arrays,
                      size_t count, bool compressed) {
  (void)writer, (void)names, (void)count, (void)compressed;
  return npz_load(arrays[0]->context, NULL, NULL, NULL);
}
#endif
