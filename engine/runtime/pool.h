/* Device memory. The queue is in order, so a block may be given back while work still uses it. */
#ifndef RUNTIME_POOL_H
#define RUNTIME_POOL_H

#include "runtime/context.h"

typedef struct Block {
  cl_mem memory; /* NULL once the context is closed */
  size_t bytes;  /* at least what was asked for */
} Block;

/* The contents are whatever was left there. Zero bytes gives the smallest block. */
clune_status pool_take(clune_context *context, size_t bytes, Block **block);

/* A block for a host's own buffer: retained, never pooled, and not counted as the context's. */
clune_status pool_adopt(clune_context *context, cl_mem memory, Block **block);

/* Another hold on the block in use that has this memory, to be given back too; NULL if none has. */
Block *pool_share(clune_context *context, cl_mem memory);

/* Never fails. NULL is allowed, and so is a closed context. */
void pool_give(clune_context *context, Block *block);

/* Counts memory that is no block as in use, within the limit. The context must be open. */
clune_status pool_reserve(clune_context *context, size_t bytes);
void pool_unreserve(clune_context *context, size_t bytes);

#endif
