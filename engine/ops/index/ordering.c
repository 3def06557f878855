#include "ops/index/ordering.h"

#include "ops/fold/fold.h"
#include "ops/sort/sort.h"

#include <stdlib.h>

/* The flat position that each index selects; the extent for one that is skipped. */
static clune_status positions_of(Held *held, const Selection *selection, clune_array **positions) {
  *positions = selection->indices;
  TRY(held_flatten(held, positions));
  TRY(held_cast(held, positions, CLUNE_INT64));
  clune_array *shift = *positions;
  TRY(held_binary(held, &shift, CLUNE_LT, integer_operand(0)));
  TRY(held_where(held, &shift, integer_operand(selection->wraps ? selection->extent : 0),
                 integer_operand(-selection->origin)));
  TRY(held_binary(held, positions, CLUNE_ADD, clune_array_operand(shift)));
  TRY(held_cast(held, positions, CLUNE_UINT64));
  TRY(held_binary(held, positions, CLUNE_MINIMUM, integer_operand(selection->extent)));
  if (selection->extent <= UINT32_MAX) TRY(held_cast(held, positions, CLUNE_UINT32));
  (*positions)->storage->bounds = (Bounds){true, 0, selection->extent};
  return CLUNE_OK;
}

/* Whether each sorted position is the first, or the last, of those that equal it. */
static clune_status mark_run_ends(Held *held, clune_array **sorted, bool first, int64_t extent) {
  clune_array *neighbours = *sorted;
  TRY(held_slice(held, &neighbours, !first, clune_array_size(*sorted) - 1));
  TRY(held_extend(held, &neighbours, first, clune_integer(extent)));
  return held_binary(held, sorted, CLUNE_NE, clune_array_operand(neighbours));
}

static void release_ordering(Memo *memo) {
  Ordering *ordering = (Ordering *)memo;
  clune_array_release(ordering->order);
  clune_array_release(ordering->lasts);
  clune_array_release(ordering->starts);
  free(ordering);
}

static Ordering *remembered_ordering(const Selection *selection) {
  Ordering *ordering = (Ordering *)selection->indices->storage->memo;
  if (!ordering || ordering->memo.release != release_ordering) return NULL;
  /* A capture records only its own work. */
  const clune_context *context = selection->array->context;
  if (ordering->order && context->tape && ordering->order->capture != context->capture) return NULL;
  return layout_equal(&ordering->indices, &selection->indices->layout) &&
                 ordering->extent == selection->extent && ordering->origin == selection->origin &&
                 ordering->wraps == selection->wraps
             ? ordering
             : NULL;
}

static clune_status find_ordering(Held *held, const Selection *selection, Ordering *found) {
  clune_array *positions;
  Sorted sorted = {.wants_values = true, .wants_order = true};
  TRY(positions_of(held, selection, &positions));
  TRY(sort_last_axis(held, positions, &(clune_sort_desc){0}, &sorted));
  found->order = sorted.order;
  found->lasts = found->starts = sorted.values;
  TRY(mark_run_ends(held, &found->starts, true, selection->extent));
  TRY(mark_run_ends(held, &found->lasts, false, selection->extent));
  return held_where(held, &found->lasts, clune_array_operand(sorted.values),
                    integer_operand(selection->extent));
}

static clune_status remember_ordering(Held *held, Ordering *found, Ordering *kept) {
  if (clune_array_size(found->order) <= UINT32_MAX)
    TRY(held_cast(held, &found->order, CLUNE_UINT32));
  TRY(clune_eval((clune_array *[]){found->order, found->lasts, found->starts}, 3));
  held_give(held, found->order, &kept->order);
  held_give(held, found->lasts, &kept->lasts);
  held_give(held, found->starts, &kept->starts);
  return CLUNE_OK;
}

clune_status order_writes(Held *held, const Selection *selection, Ordering *found) {
  Storage *storage = selection->indices->storage;
  Ordering *kept = remembered_ordering(selection);
  if (kept && kept->order) {
    *found = *kept;
    return CLUNE_OK;
  }
  TRY(find_ordering(held, selection, found));
  bool is_shared = storage->buffer ? storage->buffer->shared : storage->pending->weight.shared;
  if (is_shared || storage == selection->array->storage) return CLUNE_OK;
  bool is_wanted = kept || held->context->tape;
  if (!kept && (kept = malloc(sizeof *kept))) {
    *kept = (Ordering){{release_ordering},
                       selection->indices->layout,
                       selection->extent,
                       selection->origin,
                       selection->wraps};
    storage_remember(storage, &kept->memo);
  }
  if (!kept || !is_wanted ||
      !fold_can_spare(held->context, 2 * clune_array_size(found->order), CLUNE_INT64))
    return CLUNE_OK;
  return remember_ordering(held, found, kept);
}
