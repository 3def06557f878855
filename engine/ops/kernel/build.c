#include "ops/kernel/build.h"

#include "base/lexer.h"
#include "base/line_markers.h"
#include "ops/common/attachments.h"
#include "ops/kernel/mend.h"

#include <stdlib.h>
#include <string.h>

/* What the translator calls the text before the first #line, where it puts errors with no place. */
#define NO_FILE "<program>"

enum { MOST_IDLE_BUILDS = 32 };

static void release_driver_objects(clune_context *context, Build *build) {
  for (size_t index = 0; index <= build->entry_count; index++) {
    Entry *entry = index < build->entry_count ? &build->entries[index] : &build->initializer;
    if (entry->handle) clReleaseKernel(entry->handle);
    entry->handle = NULL;
  }
  Program driver_part = {.handle = build->program.handle};
  program_free(context, &driver_part);
  build->program.handle = NULL;
}

static void free_host_memory(Build *build) {
  for (size_t index = 0; index < build->entry_count; index++)
    free(build->entries[index].signature.parameters);
  free(build->entries);
  free(build->initializer.signature.parameters);
  text_free(&build->program.log);
  text_free(&build->program.notes);
  text_free(&build->key);
  cuda_free(&build->cuda);
  free(build);
}

static void discard(clune_context *context, Build *build) {
  release_driver_objects(context, build);
  build->listed = false;
  if (!build->references) free_host_memory(build);
}

void build_release(Build *build) {
  if (build && !--build->references && !build->listed) free_host_memory(build);
}

/* The attachment's state is the list of builds, most recently used first. */
static void close_builds(clune_context *context, void *state) {
  for (Build *build = state, *next; build; build = next) {
    next = build->next;
    discard(context, build);
  }
}

static void drop_idle_builds(clune_context *context, Build *first) {
  size_t idle = 0;
  for (Build **link = &first->next; *link;) {
    Build *build = *link;
    if (build->references || ++idle <= MOST_IDLE_BUILDS) {
      link = &build->next;
      continue;
    }
    *link = build->next;
    discard(context, build);
  }
}

static void put_first(clune_context *context, Build *build) {
  Attachment *attachment = &context->attachments[ATTACHMENT_USER_KERNELS];
  build->next = attachment->state;
  build->listed = true;
  *attachment = (Attachment){.state = build, .close = close_builds};
  drop_idle_builds(context, build);
}

static Build *take_from_list(clune_context *context, const Text *key) {
  Attachment *attachment = &context->attachments[ATTACHMENT_USER_KERNELS];
  for (Build *build = attachment->state, *before = NULL; build; build = build->next) {
    if (build->key.length == key->length && !memcmp(build->key.bytes, key->bytes, key->length)) {
      if (before) before->next = build->next;
      if (!before) attachment->state = build->next;
      return build;
    }
    before = build;
  }
  return NULL;
}

static clune_status fail_with_log(const Sources *sources, const char *log) {
  Error *error = &sources->context->error;
  Text report = {0};
  sources_report(sources, log, &report);
  clune_status status = text_check(&report, error);
  if (status == CLUNE_OK)
    status = FAIL(error, CLUNE_BUILD, "the source does not build:\n%s",
                  report.length ? report.bytes : error->message);
  text_free(&report);
  return status;
}

static CudaDevice kind_of_device(const clune_context *context) {
  if (context->traits.checks_memory) return CUDA_ONE_GROUP_AT_A_TIME;
  if (context->traits.nvidia_compiler) return CUDA_NVIDIA;
  return context->info.type == CLUNE_DEVICE_CPU ? CUDA_CPU : CUDA_OTHER_DEVICE;
}

static clune_status translate(const Sources *sources, const char *only, Build *build) {
  Error *error = &sources->context->error;
  CudaRequest request = {sources->whole.bytes,
                         sources->whole.length,
                         NO_FILE,
                         only,
                         has_quirk(sources->context, QUIRK_MERGES_BRANCHES),
                         kind_of_device(sources->context)};
  clune_status status = cuda_translate(&request, &build->cuda, error);
  if (status != CLUNE_BUILD) return status;
  static const char no_place[] = NO_FILE ":1:1: error: ";
  if (strncmp(error->message, no_place, strlen(no_place)) == 0)
    return FAIL(error, CLUNE_BUILD, "%s", error->message + strlen(no_place));
  return fail_with_log(sources, error->message);
}

static bool sees_groups(const char *source) {
  static const char *const signs[] = {"get_global_size", "get_global_offset", "linear_id", "group",
                                      "local",           "barrier",           "asm"};
  for (const char *at = source; *at; at = skip_token(at)) {
    const char *end = skip_word(at);
    for (const char *part = at; part < end; part++)
      for (size_t index = 0; index < COUNT_OF(signs); index++)
        if (*part == *signs[index] && !strncmp(part, signs[index], strlen(signs[index])))
          return true;
  }
  return false;
}

/* CUDA's division and square root are correctly rounded, as those of the engine's kernels are. */
static void write_options(const Sources *sources, Text *options) {
  static const char exact[] = "-cl-fp32-correctly-rounded-divide-sqrt";
  text_format(options, "-cl-kernel-arg-info%s", text_string(&sources->options.compiler));
  if (sources->cuda && strstr(sources->context->build_options, exact))
    text_format(options, " %s", exact);
  /* The optimiser would remove some of the accesses that Oclgrind is to find. */
  if (sources->context->traits.checks_memory) text_add(options, " -cl-opt-disable");
}

static clune_status build_program(const Sources *sources, const ProgramRequest *request,
                                  Program *program) {
  clune_status status = program_build(sources->context, request, program);
  if (!program->log.length || (status != CLUNE_OK && status != CLUNE_BUILD)) return status;
  Text raw = program->log;
  program->log = (Text){0};
  follow_line_markers(&program->log, raw.bytes, request->source);
  text_free(&raw);
  TRY(text_check(&program->log, &sources->context->error));
  return status == CLUNE_BUILD ? fail_with_log(sources, text_string(&program->log)) : status;
}

static clune_status compile_text(const Sources *sources, const Text *source, Program *program) {
  Text options = {0}, format = {0};
  text_add(&format, SIGNATURE_FORMAT);
  write_options(sources, &options);
  clune_status status =
      source->failed || format.failed || options.failed ? NO_MEMORY(sources->context) : CLUNE_OK;
  ProgramRequest request = {text_string(source), options.bytes, &format, signatures_write,
                            &request};
  if (status == CLUNE_OK) status = build_program(sources, &request, program);
  text_free(&options);
  text_free(&format);
  return status;
}

static void apply(void (*mend)(Text *, const char *), Text *source) {
  Text mended = {.failed = source->failed};
  mend(&mended, text_string(source));
  text_free(source);
  *source = mended;
}

/* After a failure the source is built as it stands, so that errors have the user's own columns. */
static clune_status compile_mended(const Sources *sources, const Text *source, Program *program) {
  Text mended = {.failed = source->failed};
  text_add(&mended, text_string(source));
  if (has_quirk(sources->context, QUIRK_COPIES_LOCALS)) apply(mend_local_variables, &mended);
  /* The translator has seen to its own loops. */
  if (has_quirk(sources->context, QUIRK_MERGES_BRANCHES) && !sources->cuda) {
    apply(mend_barrier_loops, &mended);
    apply(warn_of_skipped_barriers, &mended);
  }
  bool changed = mended.length != source->length;
  clune_status status = compile_text(sources, &mended, program);
  text_free(&mended);
  if (status != CLUNE_BUILD || !changed) return status;
  program_free(sources->context, program);
  return compile_text(sources, source, program);
}

static clune_status compile(const Sources *sources, Build *build) {
  const clune_context *context = sources->context;
  const Text *source = sources->cuda ? &build->cuda.source : &sources->whole;
  build->sees_groups = sees_groups(text_string(source));
  Text mended = {0};
  if (context->traits.gpu_shaped || has_quirk(context, QUIRK_NEEDS_PARAMETER)) {
    mend_empty_parameters(&mended, text_string(source));
    source = &mended;
  }
  clune_status status = compile_mended(sources, source, &build->program);
  text_free(&mended);
  return status;
}

/* PoCL gives a kernel that is named like a built-in function a prefix. */
static const char *unprefixed(const char *symbol) {
  return strncmp(symbol, "_cl_", 4) == 0 ? symbol + 4 : symbol;
}

static Entry make_entry(const Build *build, Signature signature) {
  Entry entry = {unprefixed(signature.symbol), signature, signature.count};
  for (size_t index = 0; index < signature.count; index++)
    signature.parameters[index].name = unprefixed(signature.parameters[index].name);
  if (signature.count == 1 && strcmp(signature.parameters[0].name, PLACEHOLDER_PARAMETER) == 0)
    entry.visible = 0;
  for (size_t index = 0; index < build->cuda.kernel_count && !entry.cuda; index++)
    if (strcmp(build->cuda.kernels[index].entry, entry.name) == 0)
      entry.cuda = &build->cuda.kernels[index];
  if (!entry.cuda) return entry;
  entry.name = entry.cuda->name;
  if (entry.cuda->parameter_count < entry.visible) entry.visible = entry.cuda->parameter_count;
  for (size_t index = 0; index < entry.visible; index++) {
    clune_parameter *parameter = &signature.parameters[index];
    clune_dtype narrow = entry.cuda->parameter_dtypes[index];
    parameter->name = entry.cuda->parameter_names[index];
    if (!narrow) continue;
    parameter->dtype = narrow;
    parameter->type =
        (narrow == CLUNE_FLOAT16
             ? (const char *[]){"half", "half2"}
             : (const char *[]){"__nv_bfloat16", "__nv_bfloat162"})[parameter->width == 2];
  }
  return entry;
}

static clune_status add_entry(Build *build, Signature signature, Error *error) {
  Entry entry = make_entry(build, signature);
  if (build->cuda.initializer && strcmp(entry.name, build->cuda.initializer) == 0) {
    build->initializer = entry;
    return CLUNE_OK;
  }
  Entry *entries = realloc(build->entries, (build->entry_count + 1) * sizeof *entries);
  if (!entries) return FAIL_NO_MEMORY(error);
  build->entries = entries;
  entries[build->entry_count++] = entry;
  return CLUNE_OK;
}

static clune_status make_build(const Sources *sources, const char *only, Build *build) {
  Error *error = &sources->context->error;
  if (sources->cuda) TRY(translate(sources, only, build));
  TRY(compile(sources, build));
  for (size_t position = 0; position < build->program.notes.length;) {
    Signature signature;
    clune_status status = signature_read(&build->program.notes, &position, &signature, error);
    if (status == CLUNE_OK) status = add_entry(build, signature, error);
    if (status != CLUNE_OK) free(signature.parameters);
    TRY(status);
  }
  return CLUNE_OK;
}

/* Takes over `key`. */
static clune_status new_build(const Sources *sources, const char *only, Text *key, Build **result) {
  Build *build = calloc(1, sizeof *build);
  if (!build) return NO_MEMORY(sources->context);
  build->key = *key;
  *key = (Text){0};
  clune_status status = make_build(sources, only, build);
  if (status != CLUNE_OK) discard(sources->context, build);
  if (status == CLUNE_OK) *result = build;
  return status;
}

clune_status build_get(const Sources *sources, const char *only, Build **build) {
  clune_context *context = sources->context;
  Text key = {0};
  text_format(&key, "%d %s\n%s\n", sources->cuda, sources->cuda && only ? only : "",
              text_string(&sources->options.compiler));
  text_add_bytes(&key, sources->whole.bytes, sources->whole.length);
  clune_status status = text_check(&key, &context->error);
  Build *found = status == CLUNE_OK ? take_from_list(context, &key) : NULL;
  if (status == CLUNE_OK && !found) status = new_build(sources, only, &key, &found);
  text_free(&key);
  TRY(status);
  found->references++;
  put_first(context, found);
  *build = found;
  return CLUNE_OK;
}

static cl_int read_limits(clune_context *context, cl_kernel kernel, Entry *entry) {
  cl_ulong local_bytes = 0;
  cl_int code = clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_WORK_GROUP_SIZE,
                                         sizeof entry->max_group, &entry->max_group, NULL);
  if (code == CL_SUCCESS)
    code = clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                    sizeof entry->required_group, entry->required_group, NULL);
  if (code == CL_SUCCESS)
    code = clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_LOCAL_MEM_SIZE,
                                    sizeof local_bytes, &local_bytes, NULL);
  entry->local_bytes = local_bytes;
  if (entry->max_group > context->traits.max_group) entry->max_group = context->traits.max_group;
  return code;
}

clune_status entry_prepare(clune_context *context, const Build *build, Entry *entry) {
  if (entry->handle) return CLUNE_OK;
  cl_int code = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(build->program.handle, entry->signature.symbol, &code);
  TRY(context_check_call(context, code, "clCreateKernel"));
  code = read_limits(context, kernel, entry);
  if (code != CL_SUCCESS) clReleaseKernel(kernel);
  TRY(context_check_call(context, code, "clGetKernelWorkGroupInfo"));
  if (build->cuda.simulates_warps && entry->max_group > CUDA_LARGEST_BLOCK)
    entry->max_group = CUDA_LARGEST_BLOCK;
  entry->handle = kernel;
  return CLUNE_OK;
}
