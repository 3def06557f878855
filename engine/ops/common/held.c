#include "ops/common/held.h"

#include "clune/indexing.h"

void held_give(Held *held, const clune_array *array, clune_array **result) {
  for (int i = 0; result && i < held->count; i++) {
    if (held->arrays[i] != array) continue;
    *result = held->arrays[i];
    held->arrays[i] = NULL;
  }
}

clune_status held_release(Held *held, clune_status status) {
  while (held->count > 0) clune_array_release(held->arrays[--held->count]);
  return status;
}

static clune_status adopt(const Held *held, clune_array **array, clune_status status) {
  if (status == CLUNE_OK) *array = held_last(held);
  return status;
}

clune_status held_reshape(Held *held, clune_array **array, clune_shape shape) {
  if (shape_equal(&(*array)->layout.shape, &shape)) return CLUNE_OK;
  return adopt(held, array, clune_reshape(*array, &shape, held_next(held)));
}

clune_status held_flatten(Held *held, clune_array **array) {
  return held_reshape(held, array, (clune_shape){1, {clune_array_size(*array)}});
}

clune_status held_new(Held *held, clune_shape shape, clune_dtype dtype, clune_array **made,
                      cl_mem *memory) {
  Region region;
  TRY(adopt(held, made, array_new(held->context, &shape, dtype, held_next(held), &region)));
  *memory = region.memory;
  return CLUNE_OK;
}

clune_status held_swap_with_last(Held *held, clune_array **array, int axis) {
  if (axis == (*array)->layout.shape.ndim - 1) return CLUNE_OK;
  Layout layout = layout_swap_with_last(&(*array)->layout, axis);
  return adopt(held, array, array_view(*array, &layout, held_next(held)));
}

clune_status held_cast(Held *held, clune_array **array, clune_dtype dtype) {
  if ((*array)->dtype == dtype) return CLUNE_OK;
  return adopt(held, array, clune_astype(*array, dtype, held_next(held)));
}

clune_status held_slice(Held *held, clune_array **array, int64_t start, int64_t count) {
  clune_span span = {.start = start, .count = count};
  return adopt(held, array, clune_slice(*array, &span, 1, held_next(held)));
}

static clune_status apply(Held *held, clune_array **array, clune_op op, clune_operand second,
                          clune_operand third) {
  clune_operand operands[] = {clune_array_operand(*array), second, third};
  return adopt(held, array, clune_apply(held->context, op, operands, held_next(held)));
}

clune_status held_unary(Held *held, clune_array **array, clune_op op) {
  return apply(held, array, op, (clune_operand){0}, (clune_operand){0});
}

clune_status held_binary(Held *held, clune_array **array, clune_op op, clune_operand other) {
  return apply(held, array, op, other, (clune_operand){0});
}

clune_status held_where(Held *held, clune_array **array, clune_operand yes, clune_operand no) {
  return apply(held, array, CLUNE_WHERE, yes, no);
}

clune_status held_extend(Held *held, clune_array **array, bool before, clune_scalar value) {
  clune_pad_desc desc = {.before = {before}, .after = {!before}, .value = value};
  return adopt(held, array, clune_pad(*array, &desc, held_next(held)));
}

clune_status held_take(Held *held, clune_array **array, clune_array *indices, int axis) {
  clune_index_desc desc = {.mode = CLUNE_INDEX_SKIP, .along_axis = true, .axis = axis};
  return adopt(held, array, clune_take(*array, indices, &desc, held_next(held)));
}
