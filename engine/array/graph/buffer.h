/* Device memory with a dtype, as the graph's leaves read it. */
#ifndef ARRAY_GRAPH_BUFFER_H
#define ARRAY_GRAPH_BUFFER_H

#include "base/dtype.h"
#include "base/layout.h"
#include "runtime/pool.h"

/* Up to this many elements, the host keeps a copy of values that it knows. */
enum { HOST_COPY_LIMIT = 4096 };

typedef struct Node Node;

typedef struct Buffer {
  clune_context *context;
  size_t references;
  clune_dtype dtype;
  int64_t size;
  Block *block;
  Node *readers;       /* the leaves that read it */
  unsigned char *host; /* all elements, or NULL when only the device knows them */
  bool device_stale;   /* `host` is newer, and is uploaded when a kernel needs it */
  bool shared;         /* a host program has the cl_mem: never swapped, never copied to `host` */
  bool is_changed;     /* set by every write in place, for a capture to see */
  bool is_literal;     /* made from host memory, and not yet read by a kernel */
  int loans;           /* open clune_opencl_acquire calls; wrapping counts as one */
  int patches;         /* the longest chain of NODE_PATCH that may end in it */
  Link orphaned;       /* in a list of the graph's once only leaves keep it alive */
  uint64_t capture;    /* the latest that has made or used it */
  uint64_t visit;      /* scratch for graph walks */
} Buffer;

/* Elements in device memory, as a kernel is given them. */
typedef struct Region {
  cl_mem memory;
  clune_dtype dtype;
  Layout layout;
} Region;

static inline size_t buffer_bytes(const Buffer *buffer) {
  return (size_t)buffer->size * dtype_size(buffer->dtype);
}

clune_status buffer_new(clune_context *context, clune_dtype dtype, int64_t size, Buffer **buffer);
/* Takes over the block, also on failure. */
clune_status buffer_around(clune_context *context, Block *block, clune_dtype dtype, int64_t size,
                           Buffer **buffer);
Buffer *buffer_retain(Buffer *buffer);
void buffer_release(Buffer *buffer);

static inline bool size_suits_host(const clune_context *context, int64_t size) {
  return context->settings.small_arrays && size <= HOST_COPY_LIMIT;
}

bool buffer_suits_host(const Buffer *buffer);
/* Gives a buffer that suits the host an uninitialised host copy, newer than the device's. */
clune_status buffer_start_on_host(Buffer *buffer);
/* Downloads the host copy of a buffer that suits one, unless it has it. */
clune_status buffer_fetch(Buffer *buffer);
/* Uploads the host copy if the device lacks it. */
clune_status buffer_flush(Buffer *buffer);
void buffer_forget_host(Buffer *buffer);
/* A new buffer with the same values. */
clune_status buffer_duplicate(Buffer *buffer, Buffer **copy);

#endif
