#include "array/schedule/frame.h"

#include <stdlib.h>

void frame_add(const clune_shape *variables, Frame *frame, const Frame *term, int64_t factor) {
  frame->offset += term->offset * factor;
  for (int k = 0; k < variables->ndim; k++) frame->strides[k] += term->strides[k] * factor;
}

void frame_range(const clune_shape *variables, const Frame *frame, int64_t *low, int64_t *high) {
  *low = *high = frame->offset;
  for (int k = 0; k < variables->ndim; k++)
    *(frame->strides[k] < 0 ? low : high) += frame->strides[k] * (variables->dims[k] - 1);
}

unsigned frame_still(const clune_shape *variables, const Frame *frame) {
  unsigned still = 0;
  for (int k = 0; k < variables->ndim; k++) still |= (unsigned)!frame->strides[k] << k;
  return still;
}

static void find_digits(const clune_shape *shape, int64_t position, int64_t *digits) {
  for (int axis = shape->ndim - 1; axis > 0; axis--) {
    digits[axis] = position % shape->dims[axis];
    position /= shape->dims[axis];
  }
  digits[0] = position;
}

/* Looks for a variable that goes round the axis a whole number of times. */
static Split find_split(const clune_shape *variables, const Frame *coordinate, int64_t length) {
  for (int k = 0; k < variables->ndim; k++) {
    int64_t step = llabs(coordinate->strides[k]), inner = step ? length / step : 0;
    if (inner > 1 && inner * step == length && inner < variables->dims[k] &&
        variables->dims[k] % inner == 0)
      return (Split){k, inner};
  }
  return (Split){0};
}

/* Each variable's first step is taken for all. That is right if no coordinate then leaves its axis,
 * since a position has only one set of coordinates. */
bool frame_coordinates(const clune_shape *variables, const Frame *frame, const clune_shape *shape,
                       Frame *coordinates, Split *split) {
  int64_t start[CLUNE_MAX_AXES], next[CLUNE_MAX_AXES], low, high;
  find_digits(shape, frame->offset, start);
  for (int k = 0; k < variables->ndim; k++) {
    if (frame->strides[k]) find_digits(shape, frame->offset + frame->strides[k], next);
    for (int axis = 0; axis < shape->ndim; axis++)
      coordinates[axis].strides[k] = frame->strides[k] ? next[axis] - start[axis] : 0;
  }
  for (int axis = shape->ndim - 1; axis >= 0; axis--) {
    coordinates[axis].offset = start[axis];
    frame_range(variables, &coordinates[axis], &low, &high);
    if (low >= 0 && high < shape->dims[axis]) continue;
    *split = find_split(variables, &coordinates[axis], shape->dims[axis]);
    return false;
  }
  return true;
}

/* The usual case, without a division: the variables that move are the layout's axes, in order. */
static bool compose_in_step(const clune_shape *variables, const Frame *frame, const Layout *layout,
                            Frame *places) {
  int axis = layout->shape.ndim - 1;
  int64_t stride = 1;
  if (frame->offset) return false;
  for (int k = variables->ndim - 1; k >= 0; k--) {
    places->strides[k] = 0;
    if (!frame->strides[k]) continue;
    while (axis >= 0 && layout->shape.dims[axis] == 1) axis--;
    if (axis < 0 || frame->strides[k] != stride || variables->dims[k] != layout->shape.dims[axis])
      return false;
    places->strides[k] = layout->strides[axis];
    stride *= layout->shape.dims[axis--];
  }
  places->offset = layout->offset;
  return true;
}

/* The same places in the same order, in the fewest axes. */
static void join_axes(const Layout *layout, Layout *joined) {
  int ndim = 0;
  for (int axis = 0; axis < layout->shape.ndim; axis++) {
    int64_t length = layout->shape.dims[axis];
    if (length == 1) continue;
    if (!ndim || joined->strides[ndim - 1] != layout->strides[axis] * length)
      joined->shape.dims[ndim++] = 1;
    joined->shape.dims[ndim - 1] *= length;
    joined->strides[ndim - 1] = layout->strides[axis];
  }
  joined->shape.ndim = ndim;
}

bool frame_compose(const clune_shape *variables, const Frame *frame, const Layout *layout,
                   Frame *places, Split *split) {
  if (compose_in_step(variables, frame, layout, places)) return true;
  Layout joined;
  Frame coordinates[CLUNE_MAX_AXES];
  join_axes(layout, &joined);
  if (joined.shape.ndim == 1)
    coordinates[0] = *frame;
  else if (joined.shape.ndim &&
           !frame_coordinates(variables, frame, &joined.shape, coordinates, split))
    return false;
  *places = (Frame){layout->offset};
  for (int axis = 0; axis < joined.shape.ndim; axis++)
    frame_add(variables, places, &coordinates[axis], joined.strides[axis]);
  return true;
}
