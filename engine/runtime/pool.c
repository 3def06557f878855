#include "runtime/pool.h"

#include "runtime/huge_pages.h"
#include "runtime/quantity.h"
#include "runtime/tape.h"

#include <math.h>
#include <stdlib.h>

enum {
  SMALLEST_POWER = 8,
  SMALLEST_BLOCK = 1 << SMALLEST_POWER,
  HOARD_SLACK = 16 << 20,
  /* Garbage allowed between collections beyond what is live. It is what a loop of small arrays
   * must allocate before it runs from the pool alone. */
  GARBAGE_BYTES = 8 << 20,
  GARBAGE_BLOCKS = 16,
  /* Of handles and pending work. A loop whose garbage stays within the cache runs twice as fast. */
  GARBAGE_HOST_BYTES = 256 << 10,
  HEAP_BYTES_PER_HOST_BYTE = 4,
  /* A collection takes time in proportion to the heap, so a large heap earns more garbage. */
  GARBAGE_BYTES_PER_HEAP_BYTE = 8,
  HEAP_BYTES_PER_GARBAGE_BLOCK = 16 << 10,
  /* A heap larger than this is often a few long strings, which cost nothing to collect. */
  LARGEST_COUNTED_HEAP = 16 << 20,
  /* The garbage allowed above overflows a CPU's cache only in blocks of this size or more. */
  LARGE_BLOCK = 512 << 10,
  STEPS_OF_AN_ALLOCATION = 16,
};

/* Blocks outside the size classes, which are never pooled. */
enum { CLASS_EXACT = -1, CLASS_ADOPTED = -2 };

typedef struct PoolBlock {
  Block block;
  int size_class;
  Link by_age, by_size;
  size_t shares;
} PoolBlock;

typedef struct SizeClass {
  int index;
  size_t bytes;
} SizeClass;

/* Eight classes between powers of two, so that a block wastes at most an eighth. */
static SizeClass classify(const clune_context *context, size_t bytes) {
  if (bytes <= SMALLEST_BLOCK) return (SizeClass){0, SMALLEST_BLOCK};
  int power = 63 - __builtin_clzll(bytes - 1);
  size_t eighths = ((bytes - 1) >> (power - 3)) + 1;
  SizeClass size = {(power - SMALLEST_POWER) * 8 + (int)eighths - 8, eighths << (power - 3)};
  if (size.bytes > context->traits.max_allocation) size.bytes = context->traits.max_allocation;
  return size;
}

void pool_open(clune_context *context) {
  Pool *pool = &context->pool;
  link_init(&pool->live);
  link_init(&pool->idle);
  for (size_t i = 0; i < POOL_CLASSES; i++) link_init(&pool->classes[i]);
}

static void release_memory(clune_context *context, PoolBlock *block) {
  if (block->block.memory && context_is_open(context)) clReleaseMemObject(block->block.memory);
  block->block.memory = NULL;
}

static void destroy(clune_context *context, PoolBlock *block) {
  if (block->size_class != CLASS_ADOPTED) context->pool.lingering += block->block.bytes;
  release_memory(context, block);
  link_remove(&block->by_age);
  link_remove(&block->by_size);
  free(block);
}

/* Releases idle blocks, the longest idle first, until at most `bytes` remain. */
static void shrink_to(clune_context *context, uint64_t bytes) {
  Link *link = context->pool.idle.previous;
  while (context->stats.bytes_pooled > bytes) {
    PoolBlock *oldest = LINK_OWNER(link, PoolBlock, by_age);
    link = link->previous;
    context->stats.bytes_pooled -= oldest->block.bytes;
    destroy(context, oldest);
  }
}

void pool_trim(clune_context *context) {
  shrink_to(context, 0);
  context->pool.peak = context->stats.bytes_live;
  clune_memory_collected(context, 0);
}

void pool_close(clune_context *context) {
  pool_trim(context);
  Link *live = &context->pool.live;
  for (Link *link = live->next; link != live; link = link->next)
    release_memory(context, LINK_OWNER(link, PoolBlock, by_age));
  context->stats.bytes_live = 0;
}

static void count_live(clune_context *context, size_t bytes) {
  uint64_t live = context->stats.bytes_live += bytes;
  if (live > context->pool.peak) context->pool.peak = live;
  if (live > context->stats.bytes_peak) context->stats.bytes_peak = live;
}

static uint64_t room_left(const clune_context *context) {
  return context->settings.memory_limit - context->stats.bytes_live;
}

static clune_status check_limit(clune_context *context, size_t bytes) {
  if (bytes <= room_left(context)) return CLUNE_OK;
  return FAIL(&context->error, CLUNE_DEVICE_MEMORY,
              "out of device memory: %s wanted, with %s in use and a memory_limit of %s",
              quantity_of_bytes(bytes).text, quantity_of_bytes(context->stats.bytes_live).text,
              quantity_of_bytes(context->settings.memory_limit).text);
}

clune_status pool_reserve(clune_context *context, size_t bytes) {
  TRY(check_limit(context, bytes));
  shrink_to(context, room_left(context) - bytes);
  count_live(context, bytes);
  return CLUNE_OK;
}

void pool_unreserve(clune_context *context, size_t bytes) {
  context->stats.bytes_live -= bytes;
}

/* Before the driver is asked for more: keeps the total under the limit, and the idle part near the
 * most that has been in use, however the sizes wander. */
static clune_status make_room(clune_context *context, size_t bytes) {
  TRY(check_limit(context, bytes));
  uint64_t room = room_left(context) - bytes;
  uint64_t hoard = 2 * context->pool.peak + HOARD_SLACK;
  shrink_to(context, room < hoard ? room : hoard);
  uint64_t lingering = context->pool.lingering;
  if (lingering > room - context->stats.bytes_pooled || lingering > hoard)
    return flight_finish(context);
  return CLUNE_OK;
}

/* Drivers allocate on first use, so the buffer is touched to make a failure show here. */
static cl_int create_memory(clune_context *context, size_t bytes, cl_mem *memory) {
  cl_int code = CL_SUCCESS;
  *memory = huge_pages_suit(context, bytes)
                ? huge_pages_create(context, bytes, &code)
                : clCreateBuffer(context->opencl, CL_MEM_READ_WRITE, bytes, NULL, &code);
  if (code != CL_SUCCESS) return code;
  cl_uchar zero = 0;
  code = clEnqueueFillBuffer(context->queue, *memory, &zero, sizeof zero, 0, sizeof zero, 0, NULL,
                             NULL);
  if (code != CL_SUCCESS) clReleaseMemObject(*memory);
  return code;
}

static bool is_shortage(cl_int code) {
  return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
         code == CL_OUT_OF_HOST_MEMORY;
}

static clune_status allocate(clune_context *context, size_t bytes, cl_mem *memory) {
  TRY(flight_admit(context));
  TRY(make_room(context, bytes));
  cl_int code = create_memory(context, bytes, memory);
  if (is_shortage(code)) {
    shrink_to(context, 0);
    TRY(flight_finish(context));
    code = create_memory(context, bytes, memory);
  }
  if (!is_shortage(code)) return context_check_call(context, code, "clCreateBuffer");
  return FAIL(&context->error, CLUNE_DEVICE_MEMORY,
              "out of device memory: the driver refused %s (error %d), with %s in use of the "
              "device's %s",
              quantity_of_bytes(bytes).text, code,
              quantity_of_bytes(context->stats.bytes_live).text,
              quantity_of_bytes(context->info.memory).text);
}

static clune_status wrap(clune_context *context, cl_mem memory, SizeClass size, PoolBlock **block) {
  *block = malloc(sizeof **block);
  if (!*block) {
    clReleaseMemObject(memory);
    return NO_MEMORY(context);
  }
  **block = (PoolBlock){{memory, size.bytes}, size.index};
  link_init(&(*block)->by_size);
  return CLUNE_OK;
}

static clune_status take_new(clune_context *context, size_t bytes, SizeClass size,
                             PoolBlock **block) {
  if (context->traits.checks_memory) {
    /* Any bytes to spare would hide a kernel's overrun. */
    size = (SizeClass){CLASS_EXACT, bytes ? bytes : 1};
  } else if (size.bytes > room_left(context)) {
    /* The waste of a size class must not be what breaks the limit. */
    size_t exact = bytes <= SMALLEST_BLOCK ? SMALLEST_BLOCK : (bytes + 31) & ~(size_t)31;
    if (exact < size.bytes) size = (SizeClass){CLASS_EXACT, exact};
  }
  cl_mem memory = NULL;
  TRY(allocate(context, size.bytes, &memory));
  context->stats.allocations++;
  return wrap(context, memory, size, block);
}

static clune_status refuse_size(clune_context *context, size_t bytes) {
  return FAIL(&context->error, CLUNE_DEVICE_MEMORY,
              "out of device memory: %s wanted in one piece, but the device's largest allocation "
              "is %s",
              quantity_of_bytes(bytes).text,
              quantity_of_bytes(context->traits.max_allocation).text);
}

/* A CPU gains by using the same blocks again. Elsewhere a step of the collector is only cheaper
 * than the next allocation, which several steps would pay for. But one that reaches the watermark
 * would cost a full collection as well. */
static bool wants_garbage_back(clune_context *context, SizeClass size, size_t bytes) {
  Pool *pool = &context->pool;
  if (context->info.type == CLUNE_DEVICE_CPU) return true;
  if (!link_is_empty(&pool->classes[size.index])) return false;
  return ++pool->droughts % STEPS_OF_AN_ALLOCATION ||
         context->stats.bytes_live + bytes >= pool->byte_mark;
}

clune_status pool_take(clune_context *context, size_t bytes, Block **block) {
  if (bytes > context->traits.max_allocation) {
    if (bytes > context->settings.memory_limit) return check_limit(context, bytes);
    return refuse_size(context, bytes);
  }
  Pool *pool = &context->pool;
  SizeClass size = classify(context, bytes);
  PoolBlock *taken = NULL;
  if (link_is_empty(&pool->classes[size.index])) {
    TRY(take_new(context, bytes, size, &taken));
  } else {
    taken = LINK_OWNER(pool->classes[size.index].next, PoolBlock, by_size);
    link_remove(&taken->by_size);
    link_remove(&taken->by_age);
    context->stats.bytes_pooled -= taken->block.bytes;
  }
  link_push(&pool->live, &taken->by_age);
  pool->live_blocks++;
  context->spending.settled_host_bytes = context->spending.host_bytes;
  count_live(context, taken->block.bytes);
  if (bytes >= LARGE_BLOCK && wants_garbage_back(context, size, bytes)) pool->turnover += bytes;
  *block = &taken->block;
  if (context->capture) tape_note_block(context, *block, bytes);
  return CLUNE_OK;
}

static clune_status ask_memory(clune_context *context, cl_mem memory, cl_mem_info what, size_t size,
                               void *answer) {
  return context_check_call(context, clGetMemObjectInfo(memory, what, size, answer, NULL),
                            "clGetMemObjectInfo");
}

clune_status pool_adopt(clune_context *context, cl_mem memory, Block **block) {
  if (!memory) return INVALID(context, "the OpenCL buffer is NULL");
  SizeClass size = {CLASS_ADOPTED};
  cl_context owner = NULL;
  TRY(ask_memory(context, memory, CL_MEM_CONTEXT, sizeof(cl_context), &owner));
  if (owner != context->opencl)
    return INVALID(context, "the OpenCL buffer belongs to another cl_context");
  TRY(ask_memory(context, memory, CL_MEM_SIZE, sizeof size.bytes, &size.bytes));
  TRY(context_check_call(context, clRetainMemObject(memory), "clRetainMemObject"));
  PoolBlock *adopted = NULL;
  TRY(wrap(context, memory, size, &adopted));
  link_push(&context->pool.live, &adopted->by_age);
  *block = &adopted->block;
  return CLUNE_OK;
}

Block *pool_share(clune_context *context, cl_mem memory) {
  Link *live = &context->pool.live;
  for (Link *link = live->next; link != live; link = link->next) {
    PoolBlock *block = LINK_OWNER(link, PoolBlock, by_age);
    if (block->block.memory != memory) continue;
    block->shares++;
    return &block->block;
  }
  return NULL;
}

static void mark_bytes(clune_context *context) {
  Pool *pool = &context->pool;
  uint64_t live = pool->marked_bytes = context->stats.bytes_live;
  uint64_t garbage = live + pool->spare_garbage, affordable = room_left(context) / 2 + 1;
  pool->byte_mark = live + (garbage < affordable ? garbage : affordable);
}

void pool_give(clune_context *context, Block *block) {
  if (!block) return;
  Pool *pool = &context->pool;
  PoolBlock *given = (PoolBlock *)block;
  if (given->shares) {
    given->shares--;
    return;
  }
  if (context->open && given->size_class != CLASS_ADOPTED) {
    pool->live_blocks--;
    context->stats.bytes_live -= block->bytes;
    /* A watermark from a time of larger arrays would let garbage pile up, in new allocations. */
    if (context->stats.bytes_live < pool->marked_bytes / 2) mark_bytes(context);
  }
  if (!context->open || given->size_class < 0) {
    destroy(context, given);
    return;
  }
  link_remove(&given->by_age);
  link_push(&pool->idle, &given->by_age);
  link_push(&pool->classes[given->size_class], &given->by_size);
  context->stats.bytes_pooled += block->bytes;
}

double clune_memory_pressure(const clune_context *context) {
  if (!context || !context->open) return 0;
  double bytes = (double)context->stats.bytes_live / (double)context->pool.byte_mark;
  double blocks = (double)context->pool.live_blocks / (double)context->pool.block_mark;
  double host = (double)context->spending.settled_host_bytes / (double)context->pool.host_mark;
  return fmax(fmax(bytes, blocks), host);
}

void clune_memory_collected(clune_context *context, size_t heap_bytes) {
  if (!context) return;
  Pool *pool = &context->pool;
  uint64_t counted_heap = heap_bytes < LARGEST_COUNTED_HEAP ? heap_bytes : LARGEST_COUNTED_HEAP;
  pool->spare_garbage = GARBAGE_BYTES + counted_heap * GARBAGE_BYTES_PER_HEAP_BYTE;
  mark_bytes(context);
  pool->host_mark =
      2 * context->spending.host_bytes + GARBAGE_HOST_BYTES + heap_bytes / HEAP_BYTES_PER_HOST_BYTE;
  pool->block_mark =
      2 * pool->live_blocks + GARBAGE_BLOCKS + heap_bytes / HEAP_BYTES_PER_GARBAGE_BLOCK;
}

uint64_t clune_memory_turnover(clune_context *context) {
  if (!context) return 0;
  uint64_t bytes = context->pool.turnover;
  context->pool.turnover = 0;
  return bytes;
}
