#include "runtime/program.h"

#include "runtime/budget.h"
#include "runtime/hopper.h"
#include "runtime/options.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void program_free(clune_context *context, Program *program) {
  if (program->handle && context_is_open(context)) clReleaseProgram(program->handle);
  text_free(&program->log);
  text_free(&program->notes);
  *program = (Program){0};
}

/* With its length first, so that no two lists of fields make one key. */
static void add_field(Text *key, const char *bytes, size_t length) {
  text_format(key, "%zu:", length);
  text_add_bytes(key, bytes, length);
}

static void add_string_field(Text *key, const char *string) {
  add_field(key, string ? string : "", string ? strlen(string) : 0);
}

static void write_key(const clune_context *context, const ProgramRequest *request, Text *key) {
  /* Drivers add options of their own from these. */
  static const char *const variables[] = {"POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS",
                                          "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"};
  text_format(key, "clune " CLUNE_VERSION "\n%s%s\n", text_string(&context->driver_identity),
              request->describe     ? "described"
              : request->for_hopper ? "for Hopper"
                                    : "plain");
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    add_string_field(key, options_variable(variables[i]));
  add_string_field(key, request->options);
  add_string_field(key, request->source);
  if (request->dependencies)
    add_field(key, text_string(request->dependencies), request->dependencies->length);
}

static cl_int compile(clune_context *context, cl_program program, const char *options) {
  Text all = {0};
  quirks_write_options(context->traits.quirks, &all);
  /* PoCL refuses this option, but splits at spaces alone, so it lets one through behind a tab. */
  if (has_quirk(context, QUIRK_COUNTS_ERRORS))
    text_add(&all, "-DCLUNE_QUIET\t-fno-caret-diagnostics ");
  if (has_quirk(context, QUIRK_SPOILS_INLINED)) text_add(&all, "-Dalways_inline= ");
  if (options) text_add(&all, options);
  cl_int code = all.failed
                    ? CL_OUT_OF_HOST_MEMORY
                    : clBuildProgram(program, 1, &context->device, text_string(&all), NULL, NULL);
  text_free(&all);
  return code;
}

static bool revive(clune_context *context, const CacheEntry *entry, const char *options,
                   Program *program) {
  const unsigned char *binary = (const unsigned char *)entry->parts[CACHE_BINARY];
  size_t length = entry->lengths[CACHE_BINARY];
  cl_int code = CL_SUCCESS;
  program->handle = clCreateProgramWithBinary(context->opencl, 1, &context->device, &length,
                                              &binary, NULL, &code);
  if (code != CL_SUCCESS || compile(context, program->handle, options) != CL_SUCCESS) return false;
  text_add_bytes(&program->log, entry->parts[CACHE_LOG], entry->lengths[CACHE_LOG]);
  text_add_bytes(&program->notes, entry->parts[CACHE_NOTES], entry->lengths[CACHE_NOTES]);
  return !program->log.failed && !program->notes.failed;
}

static bool load(clune_context *context, const Text *key, const char *options, Program *program) {
  CacheEntry entry;
  void *storage = NULL;
  CacheResult result = cache_load(&context->cache, key, &entry, &storage);
  bool loaded = result == CACHE_HIT && revive(context, &entry, options, program);
  free(storage);
  if (loaded) return true;
  program_free(context, program);
  if (result != CACHE_ABSENT)
    context_log(context, CLUNE_LOG_WARNING, "rebuilding a cached program that %s",
                result == CACHE_DAMAGED ? "is damaged" : "the driver rejected");
  return false;
}

/* NULL if the driver gives none. A zero follows it. */
static char *fetch_binary(cl_program program, size_t *length) {
  /* A host's context may have several devices. The program was built for one of them. */
  enum { MAX_DEVICES = 64 };
  size_t lengths[MAX_DEVICES] = {0}, used = 0, index = 0;
  char *binaries[MAX_DEVICES] = {0};
  if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof lengths, lengths, &used))
    return NULL;
  size_t count = used / sizeof *lengths;
  while (index < count && !lengths[index]) index++;
  if (index == count || !(binaries[index] = calloc(lengths[index] + 1, 1))) return NULL;
  *length = lengths[index];
  if (!clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries, NULL))
    return binaries[index];
  free(binaries[index]);
  return NULL;
}

static void store(clune_context *context, const Text *key, const Program *program) {
  size_t length = 0;
  char *binary = fetch_binary(program->handle, &length);
  CacheEntry entry = {
      {key->bytes, text_string(&program->log), text_string(&program->notes), binary},
      {key->length, program->log.length, program->notes.length, length}};
  Error error = {"the driver gave no binary"};
  if (!binary || cache_store(&context->cache, &entry, &error) != CLUNE_OK)
    context_log(context, CLUNE_LOG_WARNING, "a program was not cached: %s", error.message);
  free(binary);
}

static bool is_chatter(const char *line) {
  static const char *const patterns[] = {"*overriding noinline*",
                                         "Compilation *",
                                         "Linking started",
                                         "Linking done",
                                         "Device build *",
                                         "Options used by backend compiler*",
                                         "remark: *",
                                         "Kernel * was * vectorized*",
                                         "Done."};
  for (size_t i = 0; i < COUNT_OF(patterns); i++)
    if (fnmatch(patterns[i], line, 0) == 0) return true;
  return false;
}

/* PoCL reads the source twice, and so repeats what the preprocessor says. */
static bool is_repeat(const Text *log, const char *line) {
  return strncmp(line, "warning: ", strlen("warning: ")) == 0 && strstr(text_string(log), line);
}

static void add_log_lines(Text *log, char *lines, bool chatty) {
  char *rest = NULL;
  for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    if (line[strspn(line, " \t\r")] && !(chatty && is_chatter(line)) && !is_repeat(log, line))
      text_format(log, "%s\n", line);
}

static clune_status ask_log(clune_context *context, cl_program program, size_t size, char *lines,
                            size_t *length) {
  cl_int code =
      clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, size, lines, length);
  return context_check_call(context, code, "clGetProgramBuildInfo");
}

static clune_status read_log(clune_context *context, Program *program) {
  size_t length = 0;
  TRY(ask_log(context, program->handle, 0, NULL, &length));
  char *lines = calloc(length + 1, 1);
  if (!lines) return NO_MEMORY(context);
  clune_status status = length ? ask_log(context, program->handle, length, lines, NULL) : CLUNE_OK;
  if (status == CLUNE_OK) add_log_lines(&program->log, lines, has_quirk(context, QUIRK_CHATTY_LOG));
  free(lines);
  TRY(status);
  return text_check(&program->log, &context->error);
}

static clune_status build_source(clune_context *context, const ProgramRequest *request,
                                 Program *program) {
  const char *source = request->source;
  cl_int code = CL_SUCCESS;
  program->handle = clCreateProgramWithSource(context->opencl, 1, &source, NULL, &code);
  TRY(context_check_call(context, code, "clCreateProgramWithSource"));
  code = compile(context, program->handle, request->options);
  /* NVIDIA's driver calls the failure of its assembler an invalid binary. */
  bool refused = code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS ||
                 code == CL_INVALID_BINARY;
  if (!refused) TRY(context_check_call(context, code, "clBuildProgram"));
  TRY(read_log(context, program));
  if (code == CL_INVALID_BUILD_OPTIONS)
    text_format(&program->log, "the driver does not accept the build options '%s'\n",
                request->options ? request->options : "");
  if (refused)
    return FAIL(&context->error, CLUNE_BUILD, "the build failed:\n%s", text_string(&program->log));
  context->stats.compiles++;
  if (request->describe)
    TRY(request->describe(context, program->handle, request->data, &program->notes));
  return text_check(&program->notes, &context->error);
}

static clune_status rebuild_for_hopper(clune_context *context, const char *options,
                                       Program *program) {
  size_t length = 0;
  char *ptx = fetch_binary(program->handle, &length);
  Text amended = {0};
  bool is_amended = ptx && hopper_amend(ptx, &amended);
  clune_status status = text_check(&amended, &context->error);
  program_free(context, program);
  CacheEntry entry = {{"", "", "", amended.bytes}, {[CACHE_BINARY] = amended.length + 1}};
  bool is_built = is_amended && status == CLUNE_OK && revive(context, &entry, options, program);
  free(ptx);
  text_free(&amended);
  TRY(status);
  if (is_built) return CLUNE_OK;
  if (program->handle) TRY(read_log(context, program));
  return FAIL(&context->error, CLUNE_BUILD, "the driver refused the target sm_90a:\n%s",
              text_string(&program->log));
}

/* `key` is NULL to leave the disk alone. */
static clune_status load_or_build(clune_context *context, const ProgramRequest *request,
                                  const Text *key, Program *program) {
  if (key && load(context, key, request->options, program)) {
    context->stats.cache_hits++;
    return CLUNE_OK;
  }
  double start = clune_now();
  TRY(build_source(context, request, program));
  if (request->for_hopper) TRY(rebuild_for_hopper(context, request->options, program));
  if (key) store(context, key, program);
  context_log(context, CLUNE_LOG_INFO, "built a program in %d ms",
              (int)(1e3 * (clune_now() - start)));
  return CLUNE_OK;
}

clune_status program_build(clune_context *context, const ProgramRequest *request,
                           Program *program) {
  *program = (Program){0};
  TRY(budget_check(context));
  if (request->dependencies) TRY(text_check(request->dependencies, &context->error));
  Text key = {0};
  if (cache_is_on(&context->cache)) write_key(context, request, &key);
  clune_status status = text_check(&key, &context->error);
  if (status == CLUNE_OK)
    status = load_or_build(context, request, key.length ? &key : NULL, program);
  text_free(&key);
  return status;
}

/* False if the disk is to be left alone. */
static bool write_finding_key(const clune_context *context, uint64_t subject, Text *key) {
  if (!cache_is_on(&context->cache)) return false;
  write_key(context, &(ProgramRequest){0}, key);
  text_format(key, "finding %" PRIx64, subject);
  return !key->failed;
}

void program_remember(clune_context *context, uint64_t subject, uint8_t finding) {
  Text key = {0};
  Error error;
  if (write_finding_key(context, subject, &key)) {
    CacheEntry entry = {{key.bytes, "", (const char *)&finding, ""}, {key.length, 0, 1}};
    if (cache_store(&context->cache, &entry, &error) != CLUNE_OK)
      context_log(context, CLUNE_LOG_WARNING, "a check was not cached: %s", error.message);
  }
  text_free(&key);
}

uint8_t program_recall(clune_context *context, uint64_t subject) {
  Text key = {0};
  CacheEntry entry;
  void *storage = NULL;
  bool found = write_finding_key(context, subject, &key) &&
               cache_load(&context->cache, &key, &entry, &storage) == CACHE_HIT &&
               entry.lengths[CACHE_NOTES] == 1;
  uint8_t finding = found ? (uint8_t)*entry.parts[CACHE_NOTES] : 0;
  free(storage);
  text_free(&key);
  return finding;
}
