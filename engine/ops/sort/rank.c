/* The elements of some ranks, or all up to one. Long lines go through kernels/sort/rank.cl, which
 * reads them a few times and moves nothing. */
#include "ops/common/arguments.h"
#include "ops/sort/lines.h"
#include "ops/sort/sort.h"
#include "runtime/launch.h"
#include "runtime/transfer.h"

#include <inttypes.h>

extern const char embedded_sort_rank_cl[];

enum {
  SORTED_LENGTH = 2048, /* lines up to this long take one launch to sort */
  WIDE_DIGIT_LENGTH = 1 << 17,
  NARROW_DIGIT = 8,
  WIDE_DIGIT = 11,
  MOST_DIGITS = (64 + 32) / NARROW_DIGIT,
  LEAST_CHUNK = 1 << 14,
  GPU_GROUP = 256
};

/* As in the kernel. */
enum { COUNT, GIVE_ELEMENT, GIVE_CANDIDATES };
enum { MOST_RANKS = 8, CURSOR_WORDS = 4 };

typedef struct Digit {
  cl_uint of_place, shift, bits;
} Digit;

typedef struct Pass {
  cl_ulong flip;
  cl_uint length, chunks, job, room, most_bins;
  Digit counted, next;
  cl_uint rank_count, ranks[MOST_RANKS];
} Pass;

typedef struct Variant {
  clune_dtype dtype;
  cl_uint widest;
} Variant;

static void write_prelude(Text *text, const void *data) {
  const Variant *variant = data;
  sort_write_common(text, variant->dtype);
  text_format(text, "#define MOST_BINS %u\n", 1U << variant->widest);
}

static int64_t *line_length(clune_shape *shape) {
  return &shape->dims[shape->ndim - 1];
}

static bool suits_selection(clune_array *array) {
  int64_t length = *line_length(&array->layout.shape);
  return length > SORTED_LENGTH && length <= INT32_MAX && clune_array_size(array) > 0 &&
         !dtype_is_complex(array->dtype);
}

static cl_uint add_digits(Digit *digits, cl_uint count, bool of_place, cl_uint bits, cl_uint most) {
  while (bits > 0) {
    cl_uint taken = bits < most ? bits : most;
    bits -= taken;
    digits[count++] = (Digit){of_place, bits, taken};
  }
  return count;
}

static clune_status new_filled(Held *held, const clune_shape *shape, clune_dtype dtype,
                               cl_uchar byte, cl_mem *memory) {
  Region region;
  TRY(array_new(held->context, shape, dtype, held_next(held), &region));
  *memory = region.memory;
  return transfer_fill(held->context, region.memory, 0,
                       (size_t)shape_size(shape) * dtype_size(dtype), &byte, 1);
}

static cl_uint chunks_for(const Traits *traits, int64_t searches, int64_t length) {
  int64_t filling = divide_up((int64_t)traits->compute_units * 8, searches);
  int64_t useful = divide_up(length, LEAST_CHUNK);
  return (cl_uint)(filling < useful ? filling : useful);
}

/* `pass` has the ranks, the order and the room. With room it gives candidates, else elements. */
static clune_status run_passes(Held *held, clune_array *array, Pass pass, cl_mem results,
                               cl_mem places) {
  clune_context *context = held->context;
  const Traits *traits = &context->traits;
  pass.length = (cl_uint)*line_length(&array->layout.shape);
  int64_t searches = clune_array_size(array) / pass.length * pass.rank_count;
  Variant variant = {array->dtype, traits->local_bytes >= 16384 ? WIDE_DIGIT : NARROW_DIGIT};
  cl_uint width = pass.length >= WIDE_DIGIT_LENGTH ? variant.widest : NARROW_DIGIT;
  Digit digits[MOST_DIGITS + 1] = {{0}};
  cl_uint count = add_digits(digits, 0, false, 8 * (cl_uint)dtype_size(array->dtype), width);
  if (pass.room) count = add_digits(digits, count, true, 32 - __builtin_clz(pass.length), width);
  pass.most_bins = 1U << width;
  pass.chunks = chunks_for(traits, searches, pass.length);

  Region source, cursors;
  cl_mem counts;
  TRY(array_dense_region(array, held_next(held), &source));
  TRY(array_new(context, &(clune_shape){3, {count + 1, searches, CURSOR_WORDS}}, CLUNE_UINT64,
                held_next(held), &cursors));
  TRY(new_filled(held, &(clune_shape){3, {count + 1, searches, pass.most_bins}}, CLUNE_UINT32, 0,
                 &counts));
  KernelRecipe recipe = {.name = "select_rank",
                         .source = embedded_sort_rank_cl,
                         .key = &variant,
                         .key_size = sizeof variant,
                         .group = traits->gpu_shaped ? GPU_GROUP : 1,
                         .write = write_prelude,
                         .data = &variant};
  Kernel *kernel;
  TRY(kernel_get(context, &recipe, &kernel));
  for (cl_uint turn = 0; turn <= count; turn++) {
    pass.counted = pass.next;
    pass.next = digits[turn];
    pass.job = turn < count ? COUNT : pass.room ? GIVE_CANDIDATES : GIVE_ELEMENT;
    if (pass.job == GIVE_ELEMENT) pass.chunks = 1;
    Argument arguments[] = {MEMORY_ARGUMENT(source.memory),
                            MEMORY_ARGUMENT(cursors.memory),
                            MEMORY_ARGUMENT(counts),
                            MEMORY_ARGUMENT(results),
                            MEMORY_ARGUMENT(places),
                            ARGUMENT(turn),
                            ARGUMENT(pass)};
    TRY(launch_groups(context, kernel, arguments, COUNT_OF(arguments),
                      (size_t)searches * pass.chunks));
  }
  return CLUNE_OK;
}

/* Some ranks */

static clune_status take_ranks(Held *held, clune_array *array, const int64_t *ranks, size_t count,
                               clune_array **result) {
  clune_shape shape = array->layout.shape;
  clune_array *taken;
  if (count > 0 && count <= MOST_RANKS && suits_selection(array)) {
    Pass pass = {.flip = sort_flip(array->dtype, false), .rank_count = (cl_uint)count};
    for (size_t k = 0; k < count; k++) pass.ranks[k] = (cl_uint)ranks[k];
    Region region;
    *line_length(&shape) = (int64_t)count;
    TRY(array_new(held->context, &shape, array->dtype, held_next(held), &region));
    taken = held_last(held);
    TRY(run_passes(held, array, pass, region.memory, NULL));
  } else {
    Sorted sorted = {.wants_values = true};
    TRY(sort_last_axis(held, array, &(clune_sort_desc){0}, &sorted));
    TRY(clune_from_host(held->context, &(clune_shape){1, {(int64_t)count}}, CLUNE_INT64, ranks,
                        held_next(held)));
    taken = sorted.values;
    TRY(held_take(held, &taken, held_last(held), shape.ndim - 1));
  }
  held_give(held, taken, result);
  return CLUNE_OK;
}

clune_status clune_take_ranks(clune_array *array, const int64_t *ranks, size_t count,
                              clune_array **result) {
  TRY(array_check(array));
  clune_context *context = array->context;
  TRY(result_check(context, result));
  if (array->layout.shape.ndim == 0) return INVALID(context, "an array with no axes has no ranks");
  if (count && !ranks) return INVALID(context, "the ranks are NULL");
  int64_t length = *line_length(&array->layout.shape);
  for (size_t k = 0; k < count; k++)
    if (ranks[k] < 0 || ranks[k] >= length)
      return INVALID(context, "rank %" PRId64 " is out of range for an axis of size %" PRId64,
                     ranks[k], length);
  Held held = {context};
  return held_release(&held, take_ranks(&held, array, ranks, count, result));
}

/* The first elements */

static clune_status keep_first(Held *held, clune_array **array, int64_t count) {
  Layout layout = (*array)->layout;
  *line_length(&layout.shape) = count;
  TRY(array_view(*array, &layout, held_next(held)));
  *array = held_last(held);
  return CLUNE_OK;
}

/* The candidates come in any order, and are followed by the greatest key at the greatest place. */
static clune_status select_first(Held *held, clune_array *array, Pass pass, Sorted *first) {
  clune_shape shape = array->layout.shape;
  *line_length(&shape) = pass.room;
  cl_mem key_memory, place_memory;
  TRY(new_filled(held, &shape, dtype_of(CLUNE_KIND_UNSIGNED, dtype_size(array->dtype)), 0xff,
                 &key_memory));
  clune_array *keys = held_last(held);
  TRY(new_filled(held, &shape, CLUNE_UINT32, 0xff, &place_memory));
  clune_array *places = held_last(held);
  TRY(run_passes(held, array, pass, key_memory, place_memory));

  Sorted by_place = {.wants_values = true, .wants_order = true}, by_key = {.wants_order = true};
  TRY(sort_last_axis(held, places, &(clune_sort_desc){0}, &by_place));
  TRY(sort_take_in_lines(held, &keys, by_place.order));
  TRY(sort_last_axis(held, keys, &(clune_sort_desc){0}, &by_key));
  TRY(keep_first(held, &by_key.order, pass.ranks[0] + 1));
  *first = (Sorted){.values = array, .order = by_place.values};
  TRY(sort_take_in_lines(held, &first->order, by_key.order));
  TRY(held_cast(held, &first->order, CLUNE_INT64));
  return sort_take_in_lines(held, &first->values, first->order);
}

static clune_status sort_first(Held *held, clune_array *array, int axis, int64_t count,
                               const clune_sort_desc *desc, Sorted *first) {
  TRY(held_swap_with_last(held, &array, axis));
  int64_t length = *line_length(&array->layout.shape);
  /* More room ends a search sooner, and leaves more to sort. */
  int64_t room = length / 64 < SORTED_LENGTH ? length / 64 : SORTED_LENGTH;
  if (room < 2 * count) room = 2 * count;
  if (count > 0 && suits_selection(array) && room <= length / 4) {
    Pass pass = {.flip = sort_flip(array->dtype, desc->descending),
                 .room = (cl_uint)room,
                 .rank_count = 1,
                 .ranks = {(cl_uint)count - 1}};
    TRY(select_first(held, array, pass, first));
  } else {
    *first = (Sorted){.wants_values = true, .wants_order = true};
    TRY(sort_last_axis(held, array, &(clune_sort_desc){.descending = desc->descending}, first));
    TRY(keep_first(held, &first->values, count));
    TRY(keep_first(held, &first->order, count));
  }
  TRY(held_swap_with_last(held, &first->values, axis));
  TRY(held_swap_with_last(held, &first->order, axis));
  TRY(clune_copy(first->values, held_next(held)));
  first->values = held_last(held);
  TRY(held_binary(held, &first->order, CLUNE_ADD,
                  clune_scalar_operand(clune_integer(desc->origin))));
  first->order->storage->bounds = (Bounds){count > 0, desc->origin, desc->origin + length - 1,
                                           .distinct = length == clune_array_size(array)};
  /* Pending copies would keep the whole sorted array alive. */
  return clune_eval((clune_array *[]){first->values, first->order}, 2);
}

clune_status clune_sort_first(clune_array *array, int axis, int64_t count,
                              const clune_sort_desc *desc, clune_array **values,
                              clune_array **indices) {
  TRY(array_check(array));
  clune_context *context = array->context;
  clune_sort_desc options = desc ? *desc : (clune_sort_desc){0};
  TRY(result_check(context, values));
  TRY(result_check(context, indices));
  TRY(origin_check(context, options.origin));
  if (array->layout.shape.ndim == 0)
    return INVALID(context, "an array with no axes cannot be sorted");
  TRY(axis_resolve(axis, array->layout.shape.ndim, &axis, &context->error));
  if (count < 0 || count > array->layout.shape.dims[axis])
    return INVALID(context, "cannot take %" PRId64 " elements from an axis of size %" PRId64, count,
                   array->layout.shape.dims[axis]);
  Held held = {context};
  Sorted first;
  clune_status status = sort_first(&held, array, axis, count, &options, &first);
  if (status == CLUNE_OK) {
    held_give(&held, first.values, values);
    held_give(&held, first.order, indices);
  }
  return held_release(&held, status);
}
