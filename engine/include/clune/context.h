/* Devices and contexts. A context is one device, one in-order queue, a pool and built kernels. */
#ifndef CLUNE_CONTEXT_H
#define CLUNE_CONTEXT_H

#include "types.h"

typedef enum clune_device_type {
  CLUNE_DEVICE_ANY,
  CLUNE_DEVICE_GPU,
  CLUNE_DEVICE_CPU,
  CLUNE_DEVICE_OTHER
} clune_device_type;

typedef struct clune_device_info {
  char name[256];
  char platform[256];
  clune_device_type type;
  uint64_t memory;
  size_t max_group;
  bool float64;
  uint64_t reserved[2];
  char driver[48]; /* its version */
} clune_device_info;

/* Describes up to `capacity` devices and counts all of them. With none, the status is
 * CLUNE_NO_DEVICE and `why` (which may be NULL) says what to install. */
CLUNE_API clune_status clune_devices(clune_device_info *devices, size_t capacity, size_t *count,
                                     clune_message *why);

/* True, with the remedy in `advice`, if a GPU driver is installed but hidden from OpenCL. */
CLUNE_API bool clune_hidden_driver(clune_message *advice);

typedef enum clune_switch { CLUNE_DEFAULT, CLUNE_ON, CLUNE_OFF } clune_switch;

typedef enum clune_log_level { CLUNE_LOG_INFO, CLUNE_LOG_WARNING } clune_log_level;
typedef void clune_log_function(void *user, clune_log_level level, const char *text);

/* A zero field takes its value from the variable named beside it, or else the default. */
typedef struct clune_context_desc {
  /* "gpu", "cpu", part of a name, or a position in the device list from "1". CLUNE_DEVICE. */
  const char *device;
  uint64_t memory_limit;     /* CLUNE_MEMORY_LIMIT */
  size_t max_group;          /* caps every work-group size; CLUNE_MAX_GROUP */
  const char *cache_dir;     /* CLUNE_CACHE_DIR */
  clune_switch disk_cache;   /* CLUNE_OFF: neither read nor write cache_dir */
  clune_dtype default_float; /* float32 or float64 */
  clune_switch fuse;         /* CLUNE_OFF: run each operation at once; CLUNE_FUSE */
  /* CLUNE_OFF: treat small arrays like large ones, with no host copy. CLUNE_SMALL_ARRAYS. */
  clune_switch small_arrays;
  /* Use the kernels shaped for this type of device, whatever the device is. CLUNE_KERNEL_SHAPE. */
  clune_device_type kernel_shape;
  clune_log_function *log; /* told of builds, and of cache trouble that only costs time */
  void *log_user;
  /* A host's own in-order cl_command_queue. clune then works in that queue, on its cl_context and
   * device, and holds its own references to them. */
  void *opencl_queue;
  uint64_t reserved[8];
} clune_context_desc;

/* `desc` and `why` may be NULL. The caller owns one reference. */
CLUNE_API clune_status clune_open(const clune_context_desc *desc, clune_context **context,
                                  clune_message *why);

/* Waits for the queue, frees everything on the device, and gives up the caller's reference. Arrays
 * and kernels that remain must still be released; any other use of them is CLUNE_CLOSED. */
CLUNE_API void clune_close(clune_context *context);

/* Every array and kernel holds a reference too. The last release closes the context. */
CLUNE_API clune_context *clune_retain(clune_context *context);
CLUNE_API void clune_release(clune_context *context);

/* The cause of the context's latest failure, valid until the next call on it. */
CLUNE_API const char *clune_error(const clune_context *context);

/* The device in use. Its max_group includes the context's cap. */
CLUNE_API const clune_device_info *clune_device(const clune_context *context);
CLUNE_API clune_dtype clune_default_float(const clune_context *context);

/* Small writes are held back, so that several can share a launch. This queues them, and does not
 * wait. Only the counters and the timing can tell: every other call that needs them does the same.
 */
CLUNE_API clune_status clune_flush(clune_context *context);

/* Waits for all queued work. */
CLUNE_API clune_status clune_sync(clune_context *context);

/* Waits, and returns pooled memory to the driver. */
CLUNE_API clune_status clune_trim(clune_context *context);

typedef struct clune_counters {
  uint64_t launches;
  uint64_t compiles;    /* builds from source */
  uint64_t cache_hits;  /* programs loaded from disk */
  uint64_t allocations; /* driver allocations */
  uint64_t bytes_live, bytes_pooled;
  uint64_t bytes_peak; /* the most that bytes_live has been */
  uint64_t uploads, downloads;
  uint64_t traces; /* captures that gave a record */
  uint64_t reserved[7];
} clune_counters;

CLUNE_API const clune_counters *clune_stats(const clune_context *context);

/* For hosts with a garbage collector, which cannot see device memory or pending work. Collect when
 * the pressure reaches 1. After a full collection, say so, with the size of the collected heap: a
 * larger heap costs more to collect, and is asked for less often. */
CLUNE_API double clune_memory_pressure(const clune_context *context);
CLUNE_API void clune_memory_collected(clune_context *context, size_t heap_bytes);

/* A hint for a collector that can look at young objects alone: the bytes of large buffers taken
 * since the last call. If dropped arrays are released before the next one is made, it gets a buffer
 * that is still in a CPU's cache. On other devices only a buffer counts whose successor the driver
 * would have to allocate. */
CLUNE_API uint64_t clune_memory_turnover(clune_context *context);

typedef struct clune_profile_entry {
  const char *name;
  uint64_t calls;
  double seconds; /* on the device */
} clune_profile_entry;

/* Times the kernels launched between the two calls, by name, slowest first. The entries belong to
 * the context and last until the next clune_profile_begin. Profiles do not nest. Both may wait. */
CLUNE_API clune_status clune_profile_begin(clune_context *context);
CLUNE_API clune_status clune_profile_end(clune_context *context,
                                         const clune_profile_entry **entries, size_t *count);

typedef struct clune_cache_info {
  char directory[4096];
  uint64_t entries, bytes, byte_limit;
  uint64_t reserved[4];
} clune_cache_info;

/* The disk cache in `directory`, or the default one if that is NULL. Neither needs a device. */
CLUNE_API clune_status clune_cache_describe(const char *directory, clune_cache_info *info,
                                            clune_message *why);
CLUNE_API clune_status clune_cache_clear(const char *directory, clune_message *why);

#endif
