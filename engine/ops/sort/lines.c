/* Picks a method by the device and the shape:
 *
 *   CPU, many or short lines   serial.cl                       one launch
 *   GPU, short lines           merge.cl                        one launch
 *   NVIDIA, long lines         totals.cl, sweep.cl             one launch, and one a byte
 *   otherwise                  count.cl, offsets.cl, move.cl   three launches a byte */
#include "ops/sort/lines.h"

#include "runtime/launch.h"
#include "runtime/transfer.h"

#include <string.h>

extern const char embedded_sort_common_cl[], embedded_sort_serial_cl[], embedded_sort_merge_cl[],
    embedded_sort_count_cl[], embedded_sort_offsets_cl[], embedded_sort_move_cl[],
    embedded_sort_totals_cl[], embedded_sort_sweep_cl[];

enum {
  DIGITS = 256,
  GPU_GROUP = 256,
  SERIAL_LENGTH = 1 << 16, /* below this, a second core saves less than the launches cost */
  MERGE_CAPACITY = 2048,
  LEAST_CHUNK = 4096,
  SWEEP_GROUP = DIGITS,
  SWEEP_LENGTH = 1 << 30
};

/* All that decides a kernel's text. */
typedef struct Variant {
  uint16_t bytes, indexed, wide;
  uint16_t floats; /* their dtype, or CLUNE_AUTO for integers */
  uint16_t size;   /* CAPACITY or ITEMS, for the kernels that have one */
} Variant;

/* The kernels' MOVE_PARAMS. */
typedef struct Move {
  cl_mem source, target, from, to;
  cl_ulong length, flip;
  cl_int origin;
} Move;

typedef struct Sorter {
  clune_context *context;
  const SortJob *job;
  Variant variant;
  Move whole; /* from the source to the results */
  cl_mem spare, spare_positions;
  Block *blocks[5];
  int block_count;
} Sorter;

static void write_prelude(Text *text, const void *data) {
  const Variant *variant = data;
  const char *bits = dtype_table[dtype_of(CLUNE_KIND_UNSIGNED, variant->bytes)].part;
  text_format(text, "typedef %s Bits;\ntypedef %s16 Bits16;\ntypedef %s Position;\n", bits, bits,
              variant->wide ? "ulong" : "uint");
  text_format(text, "#define BITS %d\n#define INDEXED %d\n#define CAPACITY %d\n#define ITEMS %d\n",
              8 * variant->bytes, variant->indexed, variant->size, variant->size);
  if (variant->floats)
    text_format(text, "#define INFINITY_BITS (Bits)%#llx\n",
                (unsigned long long)dtype_infinity_bits(variant->floats));
  text_add(text, embedded_sort_common_cl);
}

static clune_status get_kernel(const Sorter *sorter, const char *name, const char *source,
                               Variant variant, size_t group, Kernel **kernel) {
  KernelRecipe recipe = {.name = name,
                         .source = source,
                         .key = &variant,
                         .key_size = sizeof variant,
                         .group = group,
                         .write = write_prelude,
                         .data = &variant};
  return kernel_get(sorter->context, &recipe, kernel);
}

static clune_status launch_move(const Sorter *sorter, Kernel *kernel, const Move *move,
                                const Argument *rest, size_t rest_count, int64_t groups) {
  enum { MOVE_ARGUMENTS = 7 };
  Argument arguments[MOVE_ARGUMENTS + 4] = {
      MEMORY_ARGUMENT(move->source), MEMORY_ARGUMENT(move->target), MEMORY_ARGUMENT(move->from),
      MEMORY_ARGUMENT(move->to),     ARGUMENT(move->length),        ARGUMENT(move->flip),
      ARGUMENT(move->origin)};
  memcpy(arguments + MOVE_ARGUMENTS, rest, rest_count * sizeof *rest);
  return launch_groups(sorter->context, kernel, arguments, MOVE_ARGUMENTS + rest_count,
                       (size_t)groups);
}

static clune_status borrow(Sorter *sorter, int64_t count, size_t size, cl_mem *memory) {
  Block *block;
  TRY(pool_take(sorter->context, (size_t)count * size, &block));
  sorter->blocks[sorter->block_count++] = block;
  *memory = block->memory;
  return CLUNE_OK;
}

static size_t position_size(const Sorter *sorter) {
  return sorter->variant.wide ? sizeof(cl_ulong) : sizeof(cl_uint);
}

/* Passes go to and fro between the results and these. */
static clune_status borrow_spares(Sorter *sorter, int64_t lines) {
  int64_t count = lines * sorter->job->length;
  if (sorter->job->key_bytes == 1) return CLUNE_OK;
  TRY(borrow(sorter, count, sorter->variant.bytes, &sorter->spare));
  if (!sorter->job->order) return CLUNE_OK;
  return borrow(sorter, count, position_size(sorter), &sorter->spare_positions);
}

static clune_status borrow_target(Sorter *sorter) {
  const SortJob *job = sorter->job;
  if (job->values) return CLUNE_OK;
  return borrow(sorter, job->lines * job->length, sorter->variant.bytes, &sorter->whole.target);
}

static clune_status prepare_passes(Sorter *sorter) {
  if (sorter->job->key_bytes > 2) TRY(borrow_target(sorter));
  return borrow_spares(sorter, sorter->job->lines);
}

static Move move_of_pass(const Sorter *sorter, int pass) {
  const Move *whole = &sorter->whole;
  int later = sorter->job->key_bytes - 1 - pass;
  cl_mem elements[] = {whole->target, sorter->spare};
  cl_mem positions[] = {whole->to, sorter->spare_positions};
  Move move = *whole;
  move.target = later ? elements[later % 2] : sorter->job->values;
  move.to = positions[later % 2];
  if (later) move.origin = -1;
  if (pass == 0) return move;
  move.source = elements[1 - later % 2];
  move.from = positions[1 - later % 2];
  return move;
}

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

/* Enough to fill the device, and to keep a chunk's counts within 32 bits. */
static cl_uint chunks_a_line(const Sorter *sorter) {
  const Traits *traits = &sorter->context->traits;
  int64_t length = sorter->job->length;
  int64_t groups = (int64_t)traits->compute_units * (traits->gpu_shaped ? 8 : 2);
  int64_t chunks = least(divide_up(groups, sorter->job->lines), divide_up(length, LEAST_CHUNK));
  return (cl_uint)(chunks + (length >> 31));
}

static clune_status sort_serially(Sorter *sorter) {
  const SortJob *job = sorter->job;
  int64_t items = least(job->lines, 4 * (int64_t)sorter->context->traits.compute_units);
  cl_ulong lines = (cl_ulong)job->lines;
  cl_uint passes = (cl_uint)job->key_bytes;
  Kernel *kernel;
  TRY(get_kernel(sorter, "sort_serial", embedded_sort_serial_cl, sorter->variant, 1, &kernel));
  TRY(borrow_target(sorter));
  TRY(borrow_spares(sorter, items));
  Argument rest[] = {ARGUMENT(lines), ARGUMENT(passes), MEMORY_ARGUMENT(sorter->spare),
                     MEMORY_ARGUMENT(sorter->spare_positions)};
  return launch_move(sorter, kernel, &sorter->whole, rest, COUNT_OF(rest), items);
}

static uint16_t merge_capacity(const Sorter *sorter) {
  size_t slot_bytes = 2 * (sorter->variant.bytes + sizeof(cl_ushort));
  uint16_t capacity = MERGE_CAPACITY;
  while (capacity * slot_bytes >= sorter->context->traits.local_bytes && capacity > 1)
    capacity /= 2;
  return capacity;
}

static clune_status sort_by_merging(Sorter *sorter) {
  Variant variant = sorter->variant;
  variant.size = merge_capacity(sorter);
  cl_ulong lines = (cl_ulong)sorter->job->lines;
  cl_uint levels = 0;
  while ((int64_t)1 << levels < sorter->job->length) levels++;
  Kernel *kernel;
  TRY(get_kernel(sorter, "sort_merge", embedded_sort_merge_cl, variant, GPU_GROUP, &kernel));
  Argument rest[] = {ARGUMENT(lines), ARGUMENT(levels)};
  return launch_move(sorter, kernel, &sorter->whole, rest, COUNT_OF(rest),
                     divide_up(sorter->job->lines, variant.size >> levels));
}

static clune_status sort_by_chunks(Sorter *sorter) {
  size_t group = sorter->context->traits.gpu_shaped ? GPU_GROUP : 1;
  Variant keys = sorter->variant, table_only = {.bytes = 1, .wide = keys.wide};
  keys.indexed = false;
  Kernel *count, *offsets, *mover;
  TRY(get_kernel(sorter, "sort_count", embedded_sort_count_cl, keys, group, &count));
  TRY(get_kernel(sorter, "sort_offsets", embedded_sort_offsets_cl, table_only, group, &offsets));
  TRY(get_kernel(sorter, "sort_move", embedded_sort_move_cl, sorter->variant, group, &mover));

  cl_uint chunks = chunks_a_line(sorter);
  int64_t lines = sorter->job->lines, groups = lines * chunks;
  cl_mem table;
  TRY(prepare_passes(sorter));
  TRY(borrow(sorter, groups * DIGITS, position_size(sorter), &table));
  for (int pass = 0; pass < sorter->job->key_bytes; pass++) {
    Move move = move_of_pass(sorter, pass);
    cl_uint shift = 8 * (cl_uint)pass;
    Argument rest[] = {ARGUMENT(shift), ARGUMENT(chunks), MEMORY_ARGUMENT(table)};
    TRY(launch_move(sorter, count, &move, rest, COUNT_OF(rest), groups));
    TRY(launch_groups(sorter->context, offsets, rest + 1, COUNT_OF(rest) - 1, (size_t)lines));
    TRY(launch_move(sorter, mover, &move, rest, COUNT_OF(rest), groups));
  }
  return CLUNE_OK;
}

/* As many as fit in 48 KiB of local memory beside the counters. */
static uint16_t sweep_items(Variant variant) {
  if (variant.indexed) return variant.bytes == 8 ? 12 : 16;
  return variant.bytes == 8 ? 16 : 32;
}

static clune_status count_totals(Sorter *sorter, int64_t status_size, cl_mem *totals,
                                 cl_mem *status) {
  Variant keys = sorter->variant;
  keys.indexed = false;
  Kernel *kernel;
  TRY(get_kernel(sorter, "sort_totals", embedded_sort_totals_cl, keys, GPU_GROUP, &kernel));

  int64_t lines = sorter->job->lines, words = (lines * DIGITS + 1) * keys.bytes;
  cl_uint zero = 0, length = (cl_uint)sorter->job->length, chunks = chunks_a_line(sorter);
  TRY(borrow(sorter, words, sizeof zero, totals));
  TRY(borrow(sorter, 2 * status_size, sizeof zero, status));
  TRY(transfer_fill(sorter->context, *totals, 0, (size_t)words * sizeof zero, &zero, sizeof zero));
  Argument arguments[] = {MEMORY_ARGUMENT(sorter->whole.source),
                          ARGUMENT(length),
                          ARGUMENT(sorter->whole.flip),
                          ARGUMENT(chunks),
                          MEMORY_ARGUMENT(*totals),
                          MEMORY_ARGUMENT(*status),
                          ARGUMENT(status_size)};
  return launch_groups(sorter->context, kernel, arguments, COUNT_OF(arguments),
                       (size_t)lines * chunks);
}

static clune_status sort_by_sweeps(Sorter *sorter) {
  Variant variant = sorter->variant;
  variant.size = sweep_items(variant);
  Kernel *kernel;
  TRY(get_kernel(sorter, "sort_sweep", embedded_sort_sweep_cl, variant, SWEEP_GROUP, &kernel));
  if (kernel->group != SWEEP_GROUP) return sort_by_chunks(sorter);

  cl_uint tiles = (cl_uint)divide_up(sorter->job->length, (int64_t)SWEEP_GROUP * variant.size);
  int64_t groups = sorter->job->lines * tiles;
  cl_mem totals, status;
  TRY(prepare_passes(sorter));
  TRY(count_totals(sorter, groups * DIGITS, &totals, &status));
  for (int pass = 0; pass < sorter->job->key_bytes; pass++) {
    Move move = move_of_pass(sorter, pass);
    cl_uint shift = 8 * (cl_uint)pass;
    Argument rest[] = {ARGUMENT(shift), ARGUMENT(tiles), MEMORY_ARGUMENT(totals),
                       MEMORY_ARGUMENT(status)};
    TRY(launch_move(sorter, kernel, &move, rest, COUNT_OF(rest), groups));
  }
  return CLUNE_OK;
}

static clune_status sort_by_best_method(Sorter *sorter) {
  const Traits *traits = &sorter->context->traits;
  int64_t length = sorter->job->length;
  if (!traits->gpu_shaped) {
    bool many = sorter->job->lines >= 4 * (int64_t)traits->compute_units;
    return many || length <= SERIAL_LENGTH ? sort_serially(sorter) : sort_by_chunks(sorter);
  }
  if (length <= merge_capacity(sorter)) return sort_by_merging(sorter);
  if (traits->nvidia && traits->max_group >= SWEEP_GROUP && length < SWEEP_LENGTH)
    return sort_by_sweeps(sorter);
  return sort_by_chunks(sorter);
}

static Variant variant_of(clune_dtype dtype) {
  return (Variant){.bytes = (uint16_t)dtype_size(dtype),
                   .floats = dtype_is_inexact(dtype) ? dtype : CLUNE_AUTO};
}

void sort_write_common(Text *text, clune_dtype dtype) {
  Variant variant = variant_of(dtype);
  write_prelude(text, &variant);
}

cl_ulong sort_flip(clune_dtype dtype, bool descending) {
  cl_ulong flip = (cl_ulong)(dtype_kind(dtype) == CLUNE_KIND_SIGNED) << (8 * dtype_size(dtype) - 1);
  return descending ? ~flip : flip;
}

clune_status sort_lines(clune_context *context, const SortJob *job) {
  Sorter sorter = {.context = context,
                   .job = job,
                   .variant = variant_of(job->dtype),
                   .whole = {.source = job->source,
                             .target = job->values,
                             .to = job->order,
                             .length = (cl_ulong)job->length,
                             .flip = sort_flip(job->dtype, job->descending),
                             .origin = job->origin}};
  sorter.variant.indexed = job->order != NULL;
  sorter.variant.wide = job->length > UINT32_MAX;
  clune_status status = sort_by_best_method(&sorter);
  for (int i = 0; i < sorter.block_count; i++) pool_give(context, sorter.blocks[i]);
  return status;
}
