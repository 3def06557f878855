#include "ops/kernel/sources.h"

#include "base/file.h"
#include "base/lexer.h"
#include "cuda/cuda.h"
#include "ops/kernel/decode.h"
#include "ops/kernel/defines.h"
#include "ops/kernel/diagnostics.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 64 << 20, MOST_LINES_BEFORE = 1 << 24 };

/* Oclgrind's reports go straight to the user, so there the labels and lines are the real ones. */
static void label_for_checking(SourceFile *file) {
  for (const char *at = text_string(&file->name); *at; at++)
    text_add_bytes(&file->label, strchr("\"\\\n", *at) ? "_" : at, 1);
  for (; file->lines_before > 0; file->lines_before--) text_add(&file->text, "\n");
}

static clune_status add_file(Sources *sources, const char *name, int lines_before,
                             const char *bytes, size_t length, SourceFile **result) {
  clune_context *context = sources->context;
  SourceFile *file = calloc(1, sizeof *file);
  if (!file) return NO_MEMORY(context);
  file->next = sources->files;
  sources->files = file;
  sources->file_count++;
  file->lines_before = lines_before;
  text_add(&file->name, name);
  if (context->traits.checks_memory)
    label_for_checking(file);
  else
    text_format(&file->label, "clune_source_%zu", sources->file_count);
  if (!decode_source(&file->text, bytes, length))
    return FAIL(&context->error, CLUNE_BUILD, "%s is not source text: it has a zero byte", name);
  if (file->name.failed || file->label.failed || file->text.failed) return NO_MEMORY(context);
  *result = file;
  return CLUNE_OK;
}

static SourceFile *known_file(const Sources *sources, const struct stat *facts) {
  for (SourceFile *file = sources->files; file; file = file->next)
    if (file->on_disk && file->device == facts->st_dev && file->inode == facts->st_ino) return file;
  return NULL;
}

/* A missing file that is not `needed` leaves `file` alone. */
static clune_status load_file(Sources *sources, const Text *path, bool needed, SourceFile **file) {
  Error *error = &sources->context->error;
  TRY(text_check(path, error));
  const char *name = text_string(path);
  if (sources->desc->on_file) sources->desc->on_file(sources->desc->on_file_user, name);
  struct stat facts = {0};
  if ((stat(name, &facts) != 0 || !S_ISREG(facts.st_mode)) && !needed) return CLUNE_OK;
  *file = known_file(sources, &facts);
  if (*file) return CLUNE_OK;
  Text bytes = {0};
  clune_status status = file_read(name, LARGEST_FILE, &bytes, error);
  if (status == CLUNE_OK)
    status = add_file(sources, name, 0, text_string(&bytes), bytes.length, file);
  text_free(&bytes);
  TRY(status);
  (*file)->on_disk = true;
  (*file)->device = facts.st_dev;
  (*file)->inode = facts.st_ino;
  return CLUNE_OK;
}

/* Moves `path` on to `step`, as cd would. */
static void path_follow(Text *path, const char *step) {
  if (!step || !*step || strcmp(step, ".") == 0) return;
  if (*step == '/') path->length = 0;
  if (path->length && path->bytes[path->length - 1] != '/') text_add(path, "/");
  text_add(path, step);
}

/* Looks in `folder`, which starts from the folder of `beside` if that is a file on disk. */
static clune_status look_in(Sources *sources, const SourceFile *beside, const char *folder,
                            const char *name, SourceFile **file) {
  if (*file) return CLUNE_OK;
  Text path = {0};
  if (beside && beside->on_disk) {
    const char *slash = strrchr(beside->name.bytes, '/');
    if (slash) text_add_bytes(&path, beside->name.bytes, (size_t)(slash + 1 - beside->name.bytes));
  } else {
    path_follow(&path, sources->desc->directory);
  }
  path_follow(&path, folder);
  path_follow(&path, name);
  clune_status status = load_file(sources, &path, false, file);
  text_free(&path);
  return status;
}

clune_status sources_find(Sources *sources, const SourceFile *from, const char *name, bool quoted,
                          SourceFile **file) {
  const clune_program_desc *desc = sources->desc;
  const Text *folders = &sources->options.folders;
  *file = NULL;
  if (desc->no_files) return CLUNE_OK;
  if (quoted) TRY(look_in(sources, from, NULL, name, file));
  for (size_t index = 0; index < desc->include_count; index++)
    TRY(look_in(sources, NULL, desc->include[index], name, file));
  for (size_t at = 0; at < folders->length; at += strlen(folders->bytes + at) + 1)
    TRY(look_in(sources, NULL, folders->bytes + at, name, file));
  /* OpenCL hosts commonly pass -I for the kernel's folder. In CUDA, <name> is the host's. */
  if (quoted || !sources->cuda) TRY(look_in(sources, sources->main, NULL, name, file));
  return CLUNE_OK;
}

static clune_status load_main(Sources *sources) {
  const clune_program_desc *desc = sources->desc;
  if (desc->source) {
    size_t length = desc->source_length ? desc->source_length : strlen(desc->source);
    return add_file(sources, desc->source_name ? desc->source_name : "<source>",
                    desc->source_line ? desc->source_line - 1 : 0, desc->source, length,
                    &sources->main);
  }
  Text path = {0};
  path_follow(&path, desc->directory);
  path_follow(&path, desc->file);
  clune_status status = load_file(sources, &path, true, &sources->main);
  text_free(&path);
  return status;
}

/* Whether the text has `typedef float Real_t;` or the like. */
static bool defines_real(const char *text) {
  if (!strstr(text, "Real_t")) return false;
  for (const char *at = find_word(text, "typedef"); at; at = find_word(at, "typedef")) {
    const char *last = at;
    for (; is_word_character(*at); at = skip_space(skip_word(at))) last = at;
    if (*at == ';' && word_is(last, "Real_t")) return true;
  }
  return false;
}

static clune_status load_macros(Sources *sources, clune_dtype real, SourceFile **file) {
  const clune_program_desc *desc = sources->desc;
  Error *error = &sources->context->error;
  Text *macros = &sources->options.macros;
  TRY(defines_write(macros, desc->defines, desc->define_count, real, error));
  return add_file(sources, "<defines>", 0, text_string(macros), macros->length, file);
}

/* A program that has a Real_t of its own keeps it. */
static void put_prelude_first(Sources *sources, clune_dtype real) {
  Text text = {0};
  if (real == CLUNE_FLOAT64 && !sources->cuda)
    text_add(&text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
  if (!defines_real(text_string(&sources->whole)) &&
      !strstr(text_string(&sources->options.macros), "#define Real_t "))
    text_format(&text, "#define Real_t %s\n", real == CLUNE_FLOAT64 ? "double" : "float");
  text_add(&text, text_string(&sources->whole));
  text.failed |= sources->whole.failed;
  text_free(&sources->whole);
  sources->whole = text;
}

static clune_status expand_all(Sources *sources, SourceFile *macros) {
  sources->whole.length = 0;
  for (SourceFile *file = sources->files; file; file = file->next) file->included = false;
  TRY(sources_expand(sources, macros));
  return sources_expand(sources, sources->main);
}

static bool is_cuda(const Sources *sources) {
  const clune_program_desc *desc = sources->desc;
  if (desc->dialect != CLUNE_DIALECT_AUTO) return desc->dialect == CLUNE_DIALECT_CUDA;
  const char *extension = desc->file ? strrchr(desc->file, '.') : NULL;
  return (extension && strcmp(extension, ".cu") == 0) ||
         cuda_detect(text_string(&sources->main->text));
}

static bool only_includes_cuda(const Sources *sources) {
  const char *whole = text_string(&sources->whole);
  return !sources->cuda && sources->desc->dialect == CLUNE_DIALECT_AUTO &&
         strstr(whole, "__global__") && cuda_detect(whole) && !find_word(whole, "__kernel");
}

static clune_status check_desc(clune_context *context, const clune_program_desc *desc) {
  if (!desc || !desc->source == !desc->file)
    return INVALID(context, "needs either 'source' or 'file'");
  if (desc->file && desc->no_files) return INVALID(context, "files are not allowed here");
  if (desc->dialect < CLUNE_DIALECT_AUTO || desc->dialect > CLUNE_DIALECT_CUDA)
    return INVALID(context, "%d is no dialect", (int)desc->dialect);
  if (desc->real != CLUNE_AUTO && desc->real != CLUNE_FLOAT32 && desc->real != CLUNE_FLOAT64)
    return INVALID(context, "'real' must be float32 or float64");
  if (desc->source_line < 0 || desc->source_line > MOST_LINES_BEFORE)
    return INVALID(context, "%d is no line number", desc->source_line);
  if (desc->include_count && !desc->include)
    return INVALID(context, "the list of include folders is NULL");
  return CLUNE_OK;
}

clune_status sources_gather(clune_context *context, const clune_program_desc *desc,
                            Sources *sources) {
  *sources = (Sources){.context = context, .desc = desc};
  TRY(check_desc(context, desc));
  clune_dtype real = desc->real;
  SourceFile *macros = NULL;
  TRY(context_resolve_dtype(context, &real));
  TRY(load_main(sources));
  TRY(options_parse(desc->options, &sources->options, &context->error));
  TRY(load_macros(sources, real, &macros));
  sources->cuda = is_cuda(sources);
  TRY(expand_all(sources, macros));
  if (only_includes_cuda(sources)) {
    sources->cuda = true;
    TRY(expand_all(sources, macros));
  }
  put_prelude_first(sources, real);
  return text_check(&sources->whole, &context->error);
}

void sources_report(const Sources *sources, const char *log, Text *report) {
  if (!*log) return;
  Passage *passages = calloc(sources->file_count, sizeof *passages);
  if (!passages) {
    report->failed = true;
    return;
  }
  size_t count = 0;
  for (const SourceFile *file = sources->files; file; file = file->next)
    passages[count++] = (Passage){text_string(&file->label), text_string(&file->name),
                                  text_string(&file->text), file->lines_before};
  diagnostics_write(report, log, passages, count);
  free(passages);
}

void sources_free(Sources *sources) {
  while (sources->files) {
    SourceFile *file = sources->files;
    sources->files = file->next;
    text_free(&file->name);
    text_free(&file->text);
    text_free(&file->label);
    text_free(&file->guard);
    free(file);
  }
  options_free(&sources->options);
  text_free(&sources->whole);
}
