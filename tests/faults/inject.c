#include "inject.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

FaultPlan fault_plan;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks; /* a search tree: libc allocates some of what clune frees */
static HostMemory held;

/* The place for a debugger's breakpoint. */
__attribute__((noinline)) static void first_fault(const char *call) {
  fault_plan.call = call;
}

bool inject(FaultKind kind, const char *call) {
  if (!fault_plan.armed || kind != fault_plan.kind) return false;
  pthread_mutex_lock(&lock);
  long late = ++fault_plan.seen - fault_plan.point;
  /* After one failure Lua collects and asks again, so it takes two to make an error. */
  bool fails = fault_plan.point && (late == 0 || (late > 0 && fault_plan.persistent) ||
                                    (late == 1 && kind == FAULT_LUA));
  if (fails && !fault_plan.call) first_fault(call);
  pthread_mutex_unlock(&lock);
  return fails;
}

cl_int inject_into_driver(const char *call) {
  bool needs_memory = strstr(call, "clEnqueue") || strcmp(call, "clCreateBuffer") == 0;
  if (needs_memory && inject(FAULT_DEVICE_MEMORY, call)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return inject(FAULT_DRIVER, call) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

void *__real_malloc(size_t size);
void __real_free(void *block);

/* The size is the one asked for: what malloc makes of it varies with the state of the heap. */
typedef struct Allocation {
  uintptr_t address;
  size_t size;
} Allocation;

static int compare_addresses(const void *a, const void *b) {
  const Allocation *first = a, *second = b;
  return (first->address > second->address) - (first->address < second->address);
}

static void *remember(void *block, size_t size) {
  Allocation *allocation = block ? __real_malloc(sizeof *allocation) : NULL;
  if (!allocation) return block;
  *allocation = (Allocation){(uintptr_t)block, size};
  pthread_mutex_lock(&lock);
  tsearch(allocation, &blocks, compare_addresses);
  held.blocks++;
  held.bytes += (long)size;
  pthread_mutex_unlock(&lock);
  return block;
}

static void forget(void *block) {
  pthread_mutex_lock(&lock);
  Allocation **found = tfind(&(Allocation){(uintptr_t)block}, &blocks, compare_addresses);
  Allocation *allocation = found ? *found : NULL;
  if (allocation) {
    tdelete(allocation, &blocks, compare_addresses);
    held.blocks--;
    held.bytes -= (long)allocation->size;
  }
  pthread_mutex_unlock(&lock);
  __real_free(allocation);
}

HostMemory host_memory_held(void) {
  return held;
}

static bool fails(FaultKind kind, const char *call) {
  if (!inject(kind, call)) return false;
  errno = kind == FAULT_FILE ? EIO : ENOMEM;
  return true;
}

/* The linker sends calls of NAME to __wrap_NAME, and calls of __real_NAME to libc. */
#define WRAP(Type, name, parameters) \
  Type __real_##name parameters;     \
  Type __wrap_##name parameters;     \
  Type __wrap_##name parameters

#define WRAP_ALLOCATOR(name, parameters, arguments, bytes)                             \
  WRAP(void *, name, parameters) {                                                     \
    return fails(FAULT_HOST, #name) ? NULL : remember(__real_##name arguments, bytes); \
  }

WRAP_ALLOCATOR(malloc, (size_t size), (size), size)
WRAP_ALLOCATOR(calloc, (size_t count, size_t size), (count, size), count *size)
WRAP_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
WRAP_ALLOCATOR(strdup, (const char *text), (text), strlen(text) + 1)
WRAP_ALLOCATOR(strndup, (const char *text, size_t length), (text, length),
               strnlen(text, length) + 1)

WRAP(void *, realloc, (void *block, size_t size)) {
  if (fails(FAULT_HOST, "realloc")) return NULL;
  forget(block);
  return remember(__real_realloc(block, size), size);
}

WRAP(void, free, (void *block)) {
  forget(block);
  __real_free(block);
}

#define WRAP_FILE(Type, name, parameters, arguments, failure)              \
  WRAP(Type, name, parameters) {                                           \
    return fails(FAULT_FILE, #name) ? (failure) : __real_##name arguments; \
  }

// clang-format off
WRAP_FILE(int, open64, (const char *path, int flags, unsigned mode), (path, flags, mode), -1)
WRAP_FILE(ssize_t, read, (int file, void *bytes, size_t n), (file, bytes, n), -1)
WRAP_FILE(int, linkat, (int a, const char *from, int b, const char *to, int flags), (a, from, b, to, flags), -1)
WRAP_FILE(int, fstat64, (int file, void *status), (file, status), -1)
WRAP_FILE(FILE *, fopen64, (const char *path, const char *mode), (path, mode), NULL)
WRAP_FILE(FILE *, fdopen, (int file, const char *mode), (file, mode), NULL)
WRAP_FILE(size_t, fwrite, (const void *bytes, size_t size, size_t n, FILE *file), (bytes, size, n, file), 0)
WRAP_FILE(int, fflush, (FILE *file), (file), EOF)
WRAP_FILE(int, fsync, (int file), (file), -1)
WRAP_FILE(int, rename, (const char *from, const char *to), (from, to), -1)
WRAP_FILE(int, mkdir, (const char *path, mode_t mode), (path, mode), -1)
WRAP_FILE(DIR *, opendir, (const char *path), (path), NULL)
// clang-format on

/* Writing to a stream that is open for reading is the portable way to set its error flag. */
WRAP(size_t, fread, (void *bytes, size_t size, size_t count, FILE *file)) {
  if (!inject(FAULT_FILE, "fread")) return __real_fread(bytes, size, count, file);
  fputc(0, file);
  errno = EIO;
  return 0;
}

/* The stream is gone even when fclose fails. */
WRAP(int, fclose, (FILE * file)) {
  int result = __real_fclose(file);
  return fails(FAULT_FILE, "fclose") ? EOF : result;
}
