#include "runtime/kernel.h"

#include "base/hash.h"
#include "runtime/program.h"

#include <stdlib.h>
#include <string.h>

typedef struct KernelEntry {
  Kernel kernel;
  struct KernelEntry *next_in_bucket;
  Link by_use;
  cl_program program;
  uint64_t text_hashes[2]; /* kernels with one text share a program */
  uint64_t hash;
  const char *function, *source;
  size_t wanted_group, key_size;
  char key[]; /* followed by the function's name and the label */
} KernelEntry;

static uint64_t hash_recipe(const KernelRecipe *recipe) {
  uint64_t seed = (uintptr_t)recipe->source * 31 + recipe->group;
  for (const char *letter = recipe->name; *letter; letter++) seed = seed * 33 + (uint8_t)*letter;
  return hash_bytes(recipe->key, recipe->key_size, seed);
}

static bool matches(const KernelEntry *entry, const KernelRecipe *recipe, uint64_t hash) {
  return entry->hash == hash && entry->source == recipe->source &&
         entry->wanted_group == recipe->group && entry->key_size == recipe->key_size &&
         (!entry->key_size || memcmp(entry->key, recipe->key, entry->key_size) == 0) &&
         strcmp(entry->function, recipe->name) == 0;
}

static KernelEntry *entry_new(const KernelRecipe *recipe, uint64_t hash) {
  const char *label = recipe->label ? recipe->label : recipe->name;
  size_t name_size = strlen(recipe->name) + 1, label_size = strlen(label) + 1;
  KernelEntry *entry = calloc(1, sizeof *entry + recipe->key_size + name_size + label_size);
  if (!entry) return NULL;
  entry->hash = hash;
  entry->source = recipe->source;
  entry->wanted_group = recipe->group;
  entry->key_size = recipe->key_size;
  if (recipe->key_size) memcpy(entry->key, recipe->key, recipe->key_size);
  entry->function = memcpy(entry->key + recipe->key_size, recipe->name, name_size);
  entry->kernel.name = memcpy(entry->key + recipe->key_size + name_size, label, label_size);
  return entry;
}

static void release_handles(clune_context *context, KernelEntry *entry) {
  if (!context_is_open(context)) return;
  if (entry->kernel.handle) clReleaseKernel(entry->kernel.handle);
  if (entry->program) clReleaseProgram(entry->program);
  entry->kernel.handle = NULL;
  entry->program = NULL;
}

static void shrink_to(clune_context *context, size_t count) {
  KernelTable *table = &context->kernels;
  for (Link *link = table->recent.previous; table->count > count;) {
    KernelEntry *oldest = LINK_OWNER(link, KernelEntry, by_use);
    link = link->previous;
    if (count && &oldest->kernel == table->pinned) continue;
    table->count--;
    KernelEntry **place = &table->buckets[oldest->hash % KERNEL_BUCKETS];
    while (*place != oldest) place = &(*place)->next_in_bucket;
    *place = oldest->next_in_bucket;
    link_remove(&oldest->by_use);
    release_handles(context, oldest);
    free(oldest);
  }
}

void kernel_table_close(clune_context *context) {
  shrink_to(context, 0);
}

static size_t first_group(const clune_context *context, const KernelRecipe *recipe) {
  size_t limit = context->traits.max_items[0];
  if (recipe->group > limit) return limit;
  return recipe->group ? recipe->group : 1;
}

static void write_source(const clune_context *context, const KernelRecipe *recipe, size_t group,
                         Text *text) {
  text_format(text, NO_WARNINGS "#define GROUP %zu\n", group);
  if (context->traits.nvidia) text_add(text, "#define NVIDIA 1\n");
  if (context->traits.clang_cpu) text_add(text, "#define CLANG_CPU 1\n");
  if (context->info.float64) text_add(text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
  text_add(text, "#pragma OPENCL FP_CONTRACT OFF\n");
  if (recipe->write) recipe->write(text, recipe->data);
  if (recipe->source) text_add(text, recipe->source);
}

void kernel_write_source(const clune_context *context, const KernelRecipe *recipe, Text *text) {
  write_source(context, recipe, first_group(context, recipe), text);
}

static cl_program find_program(KernelTable *table, const uint64_t text_hashes[2]) {
  for (Link *link = table->recent.next; link != &table->recent; link = link->next) {
    const KernelEntry *entry = LINK_OWNER(link, KernelEntry, by_use);
    if (memcmp(entry->text_hashes, text_hashes, sizeof entry->text_hashes) == 0)
      return entry->program;
  }
  return NULL;
}

static clune_status obtain_program(clune_context *context, const Text *text, bool for_hopper,
                                   KernelEntry *entry) {
  TRY(text_check(text, &context->error));
  for (size_t i = 0; i < COUNT_OF(entry->text_hashes); i++)
    entry->text_hashes[i] = hash_bytes(text->bytes, text->length, i);
  cl_program shared = find_program(&context->kernels, entry->text_hashes);
  if (shared) {
    TRY(context_check_call(context, clRetainProgram(shared), "clRetainProgram"));
    entry->program = shared;
    return CLUNE_OK;
  }
  Program program;
  ProgramRequest request = {text->bytes, context->build_options, .for_hopper = for_hopper};
  clune_status status = program_build(context, &request, &program);
  entry->program = program.handle;
  program.handle = NULL;
  program_free(context, &program);
  return status;
}

static clune_status ask_kernel(clune_context *context, cl_kernel kernel, cl_uint what, size_t size,
                               void *answer) {
  cl_int code = clGetKernelWorkGroupInfo(kernel, context->device, what, size, answer, NULL);
  return context_check_call(context, code, "clGetKernelWorkGroupInfo");
}

/* Some compilers refuse a kernel with too much local memory, and others leave it to the launch. */
static bool blames_local_memory(const char *log) {
  return strstr(log, "too much shared data") || strstr(log, "local memory limit exceeded") ||
         strstr(log, "error: local memory (");
}

/* CLUNE_UNSUPPORTED if the kernel might fit with a smaller group. */
static clune_status build_at(clune_context *context, const KernelRecipe *recipe, size_t group,
                             KernelEntry *entry) {
  Text text = {0};
  write_source(context, recipe, group, &text);
  clune_status status = obtain_program(context, &text, recipe->for_hopper, entry);
  text_free(&text);
  if (status == CLUNE_BUILD && !recipe->for_hopper && blames_local_memory(context->error.message))
    return CLUNE_UNSUPPORTED;
  TRY(status);
  cl_int code = CL_SUCCESS;
  cl_kernel handle = entry->kernel.handle = clCreateKernel(entry->program, recipe->name, &code);
  TRY(context_check_call(context, code, "clCreateKernel"));
  size_t limit = 0;
  cl_ulong local_bytes = 0;
  TRY(ask_kernel(context, handle, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit));
  TRY(ask_kernel(context, handle, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes));
  entry->kernel.group = group;
  if (recipe->for_hopper) return CLUNE_OK;
  if (recipe->insists && has_quirk(context, QUIRK_UNDERSTATES_GROUP)) limit = group;
  return group <= limit && local_bytes <= context->traits.local_bytes ? CLUNE_OK
                                                                      : CLUNE_UNSUPPORTED;
}

static clune_status build_to_fit(clune_context *context, const KernelRecipe *recipe,
                                 KernelEntry *entry) {
  for (size_t group = first_group(context, recipe); group; group /= 2) {
    clune_status status = build_at(context, recipe, group, entry);
    if (status != CLUNE_OK) release_handles(context, entry);
    if (status != CLUNE_UNSUPPORTED) return status;
  }
  return FAIL(&context->error, CLUNE_UNSUPPORTED,
              "the kernel %s needs more than the device's %zu bytes of local memory",
              entry->kernel.name, context->traits.local_bytes);
}

static clune_status add_kernel(clune_context *context, const KernelRecipe *recipe, uint64_t hash,
                               Kernel **kernel) {
  KernelEntry *entry = entry_new(recipe, hash);
  if (!entry) return NO_MEMORY(context);
  clune_status status = build_to_fit(context, recipe, entry);
  if (status != CLUNE_OK) {
    free(entry);
    return status;
  }
  KernelTable *table = &context->kernels;
  shrink_to(context, KERNEL_LIMIT - 1);
  entry->next_in_bucket = table->buckets[hash % KERNEL_BUCKETS];
  table->buckets[hash % KERNEL_BUCKETS] = entry;
  link_push(&table->recent, &entry->by_use);
  table->count++;
  *kernel = &entry->kernel;
  return CLUNE_OK;
}

clune_status kernel_get(clune_context *context, const KernelRecipe *recipe, Kernel **kernel) {
  KernelTable *table = &context->kernels;
  uint64_t hash = hash_recipe(recipe);
  KernelEntry *entry = table->buckets[hash % KERNEL_BUCKETS];
  while (entry && !matches(entry, recipe, hash)) entry = entry->next_in_bucket;
  if (!entry) return add_kernel(context, recipe, hash, kernel);
  link_remove(&entry->by_use);
  link_push(&table->recent, &entry->by_use);
  *kernel = &entry->kernel;
  return CLUNE_OK;
}
