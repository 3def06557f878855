/* The context as the engine's layers see it. */
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "base/error.h"
#include "clune/context.h"
#include "runtime/cache.h"
#include "runtime/process.h"
#include "runtime/quirks.h"
#include "runtime/state.h"

#include <CL/cl.h>

/* What kernels need to know about the device, with the context's settings applied. */
typedef struct Traits {
  bool gpu_shaped; /* many small items in groups, rather than one long chunk an item */
  /* NVIDIA's compiler with GPU-shaped kernels: inline PTX works, warps have 32 lanes, and a group
   * that has started keeps running, so a later one may wait for it. */
  bool nvidia;
  bool nvidia_compiler; /* whatever the shape */
  cl_uint generation;   /* NVIDIA's major compute capability, or 0 */
  Quirks quirks;
  bool unified_memory;
  bool checks_memory; /* Oclgrind: blocks are exactly as large as asked, and never reused */
  int compute_units;
  size_t max_group; /* the device's limit, or max_group if that is lower */
  size_t max_items[3];
  size_t local_bytes, argument_bytes;
  uint64_t max_allocation;
  /* CPU-shaped on PoCL, which has Clang's builtins: prefetches, and atomics that order memory. */
  bool clang_cpu;
  bool refuses_hopper; /* found at the first build of runtime/hopper.h */
} Traits;

typedef struct Settings {
  clune_dtype default_float;
  bool fuse, small_arrays;
  uint64_t memory_limit;
} Settings;

/* State that a layer above keeps for the life of the context. `trim`, which may be NULL, gives
 * back device memory on clune_trim; `close` frees the state, with the queue finished and the pool
 * still there. A forked child calls neither. */
typedef struct Attachment {
  void *state;
  void (*trim)(clune_context *context, void *state);
  void (*close)(clune_context *context, void *state);
} Attachment;

/* Each layer numbers its slots on from those of the layer below. The highest closes first. */
typedef int AttachmentSlot;
enum { ATTACHMENT_DEFERRED, ATTACHMENT_TAPES, RUNTIME_ATTACHMENTS, ATTACHMENT_COUNT = 16 };

struct clune_context {
  cl_device_id device;
  cl_context opencl;
  cl_command_queue queue; /* replaced while profiling: never keep a copy */
  clune_device_info info;
  Traits traits;
  Settings settings;
  clune_counters stats;
  Attachment attachments[ATTACHMENT_COUNT];
  uint64_t serial; /* a source of numbers that are unique in this context */
  Error error;
  struct Tape *tape, *paused_tape; /* see runtime/tape.h */
  int pauses;
  uint64_t capture; /* a serial for the arrays made during a capture, or 0 */
  clune_status (*postponed)(clune_context *context); /* see runtime/postponed.h */

  /* The rest is private to runtime/. */
  size_t references;
  bool open;
  bool borrowed_queue;       /* the queue is a host's own */
  const char *build_options; /* for the engine's kernels */
  clune_log_function *log;
  void *log_user;
  Text driver_identity; /* the part of a cache key that names the compiler */
  Cache cache;
  ExitGuard exit_guard;
  Flight flight;
  Pool pool;
  Staging staging;
  Downloads downloads;
  Spending spending;
  Profile profile;
  KernelTable kernels;
};

static inline bool has_quirk(const clune_context *context, Quirk quirk) {
  return quirks_have(context->traits.quirks, quirk);
}

/* Every public call starts here: fails for a closed context and in a forked child. A NULL
 * context is CLUNE_INVALID, with nowhere to keep a message. */
clune_status context_check(clune_context *context);

/* False after close and in a forked child, where OpenCL objects must not be touched. */
bool context_is_open(const clune_context *context);

/* CLUNE_OK for CL_SUCCESS; otherwise sets a message that names `call` and the code. */
clune_status context_check_call(clune_context *context, cl_int code, const char *call);

/* Resolves CLUNE_AUTO to the default float; refuses unknown dtypes and missing float64. */
clune_status context_resolve_dtype(clune_context *context, clune_dtype *dtype);

void context_log(clune_context *context, clune_log_level level, const char *format, ...)
    PRINTF_LIKE(3, 4);

#define INVALID(context, ...) FAIL(&(context)->error, CLUNE_INVALID, __VA_ARGS__)
#define NO_MEMORY(context) FAIL_NO_MEMORY(&(context)->error)

#endif
