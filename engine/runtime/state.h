/* What each part of the runtime keeps in a context, and the calls that the parts make to one
 * another. The layers above use none of it. */
#ifndef RUNTIME_STATE_H
#define RUNTIME_STATE_H

#include "clune/budget.h"
#include "clune/context.h"
#include "runtime/link.h"

#include <CL/cl.h>

enum { FLIGHT_MARKERS = 4, FLIGHT_INTERVAL = 256 };

/* A marker after every FLIGHT_INTERVAL commands keeps the host from running far ahead. */
typedef struct Flight {
  cl_event markers[FLIGHT_MARKERS];
  unsigned oldest, commands;
  /* Under a budget: the work before each marker and after the last, by estimate. */
  double seconds[FLIGHT_MARKERS], unmarked_seconds;
} Flight;

typedef struct Spending {
  const clune_budget *budget; /* NULL for none */
  uint64_t host_bytes;
  /* The least that has been since a block was last taken. Pressure goes by this, so that a loop is
   * collected at the same point each time, and its use of the pool settles. */
  uint64_t settled_host_bytes;
  double announced; /* seconds of work */
  double steps;     /* of the latest announcement, for a tape */
  uint64_t steps_at;
  uint64_t announced_at; /* the count of launches then */
} Spending;

/* What a wait gives when the command failed, rather than the wait itself. */
enum { COMMAND_FAILED = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST };

/* Call before queuing a command, so that a failure here has changed nothing. */
clune_status flight_admit(clune_context *context);
/* Waits for an event, if there is one, and forgets it. Any thread may call this. */
cl_int flight_wait(cl_event *event);
/* False too for no event, and if the driver will not say: a wait then finds out. */
bool flight_is_running(cl_event event);
/* Under a budget, waits for a flushed event in a way that can be stopped. Otherwise does nothing.
 */
clune_status flight_watch(clune_context *context, cl_event event);
/* The same for the whole queue. Call before an OpenCL call that blocks. */
clune_status flight_before_blocking(clune_context *context);
/* flight_watch, then flight_wait. */
clune_status flight_await(clune_context *context, cl_event *event);
/* Queues a marker, and flushes. */
clune_status flight_mark(clune_context *context, cl_event *marker);
void flight_forget(clune_context *context, cl_event *event);
/* Call when the queue is known to be empty. */
void flight_landed(clune_context *context);
clune_status flight_finish(clune_context *context);

enum { POOL_CLASSES = 8 * 56 + 1 };

typedef struct Pool {
  Link live, idle;            /* every block is in one of these, the latest first */
  Link classes[POOL_CLASSES]; /* the idle blocks again, by size */
  uint64_t live_blocks;
  uint64_t peak;      /* of bytes_live since the last trim */
  uint64_t lingering; /* bytes released to the driver that queued work may still hold */
  uint64_t turnover;  /* see clune_memory_turnover */
  uint64_t byte_mark, block_mark, host_mark;
  uint64_t marked_bytes, spare_garbage; /* what `byte_mark` was worked out from */
  unsigned droughts; /* times that the last idle block of a large size was taken */
} Pool;

void pool_open(clune_context *context);
void pool_trim(clune_context *context);
void pool_close(clune_context *context);

/* Host memory that the device reaches at full speed: pinned, unless memory is unified. */
typedef struct Stage {
  cl_mem pinned;
  unsigned char *bytes;
  size_t size;
} Stage;

/* Unless `blocking`, only queued commands may use the bytes until one of them has finished. */
clune_status stage_create(clune_context *context, Stage *stage, size_t size, cl_bool blocking);
void stage_free(clune_context *context, Stage *stage);

typedef struct Downloads {
  Link active, idle; /* the latest first */
} Downloads;

void downloads_open(clune_context *context);
/* For these two the queue must be empty. */
void downloads_trim(clune_context *context);
void downloads_close(clune_context *context);

enum { RING_SEGMENTS = 4 };

/* A stage that uploads fill in turn. A segment is reused once its event has passed. */
typedef struct Ring {
  Stage stage;
  cl_event passed[RING_SEGMENTS];
  size_t segment, used;
} Ring;

enum { LANE_COUNT = 4, LANE_SLOTS = 2, LANE_CHUNK = 1 << 20, LANE_BYTES = LANE_SLOTS * LANE_CHUNK };

/* One thread's part of the stage for large uploads. */
typedef struct Lane {
  cl_event sent[LANE_SLOTS];
  size_t slot;
} Lane;

typedef struct Staging {
  Ring small;
  Stage large, download;
  Lane lanes[LANE_COUNT];
} Staging;

/* The large stage must have LANE_BYTES for each lane. After a failure some chunks may be queued.
 * Of several failures, COMMAND_FAILED is the one returned. */
cl_int lanes_upload(clune_context *context, cl_mem target, size_t offset, const void *source,
                    size_t length);

/* The queue must be empty. */
void transfer_trim(clune_context *context);

enum { PROFILE_SAMPLES = 128 };

/* One launch: a kernel's event, or two markers around a library's work. */
typedef struct Sample {
  cl_event before, event;
  size_t entry;
} Sample;

typedef struct Profile {
  bool active;
  cl_command_queue resting_queue; /* the usual queue, while a profiling one stands in */
  cl_event foreign_start;
  cl_int failure; /* the first one, reported at the end so that launches do not fail for it */
  Sample samples[PROFILE_SAMPLES];
  size_t sample_count;
  clune_profile_entry *entries;
  size_t entry_count;
} Profile;

/* Takes over `event`. */
void profile_record(clune_context *context, const char *name, cl_event event);
void profile_foreign_begin(clune_context *context);
void profile_foreign_end(clune_context *context, const char *name);
void profile_close(clune_context *context);

enum { KERNEL_LIMIT = 1024, KERNEL_BUCKETS = 2048 };

typedef struct KernelTable {
  struct KernelEntry *buckets[KERNEL_BUCKETS];
  Link recent; /* the latest used first */
  size_t count;
  struct Kernel *pinned; /* that of a held launch, which must not be evicted */
} KernelTable;

void kernel_table_close(clune_context *context);

#endif
