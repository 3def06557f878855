/* Rolls and pads: leaves that read through a border, so that they fuse like any other view. */
#include "array/graph/operations.h"
#include "array/node.h"
#include "array/schedule/schedule.h"

#include <inttypes.h>

static clune_status bordered_array(Buffer *buffer, const Layout *layout, const Border *border,
                                   const Element *outside, clune_array **result) {
  Node *node = NULL;
  TRY(node_bordered(buffer, layout, border, outside, &node));
  return array_from_node(node, result);
}

/* A short expression is rolled by rolling the arrays that it reads, which spares a GPU a launch.
 * A CPU would lose more on the loads through a border. */
enum { MOST_ROLLED_OPERATIONS = 2, MOST_ROLLED_DEPTH = 4 };

static bool is_elementwise(const Node *node) {
  return node->kind == NODE_OP || node->kind == NODE_CAST;
}

/* Of those on whole arrays; more than the most if the node cannot be rolled through. */
static int count_operations(const Node *node, const clune_shape *shape, int most) {
  if (node_size(node) == 1) return 0;
  if (!shape_equal(&node->layout.shape, shape)) return most + 1;
  if (node->kind == NODE_LEAF && !node->border && !node->buffer->shared) return 0;
  if (!is_elementwise(node) || (node->kind == NODE_OP && operation_table[node->op].rule & COSTLY))
    return most + 1;
  int count = 1;
  for (int k = 0; k < node->operand_count && count <= most; k++)
    count += count_operations(node->operands[k], shape, most - count);
  return count;
}

static clune_status roll_through(Node *node, const Border *border, Node **rolled) {
  if (node_size(node) == 1) {
    *rolled = node_retain(node);
    return CLUNE_OK;
  }
  if (node->kind == NODE_LEAF)
    return node_bordered(node->buffer, &node->layout, border, &(Element){{0}}, rolled);
  Node *operands[3] = {NULL};
  clune_status status = CLUNE_OK;
  for (int k = 0; k < node->operand_count && !status; k++)
    status = roll_through(node->operands[k], border, &operands[k]);
  if (!status)
    status = node->kind == NODE_OP
                 ? node_op(node->op, operands, rolled)
                 : node_copy(operands[0], node->dtype, &node->layout.shape, rolled);
  nodes_release(operands, node->operand_count);
  return status;
}

/* Leaves `result` alone if the array has to be stored. */
static clune_status roll_expression(clune_array *array, const Border *border,
                                    clune_array **result) {
  Node *node = array->storage->pending, *rolled = NULL;
  const clune_shape *shape = &array->layout.shape;
  if (!node || !array->context->traits.gpu_shaped || array->storage->size <= HOST_COPY_LIMIT ||
      !array_is_whole(array))
    return CLUNE_OK;
  TRY(schedule_compute_totals(node, MOST_ROLLED_DEPTH));
  if (node->computed ||
      count_operations(node, shape, MOST_ROLLED_OPERATIONS) > MOST_ROLLED_OPERATIONS)
    return CLUNE_OK;
  TRY(roll_through(node, border, &rolled));
  return array_from_node(rolled, result);
}

/* The leaf of an array that is a pending roll, so that a second roll can add to its shifts. */
static const Node *pending_roll(clune_array *array) {
  storage_refresh(array->storage);
  const Node *node = array->storage->pending;
  if (!node || !node->border || node->border->mode != CLUNE_PAD_WRAP || !array_is_whole(array) ||
      !shape_equal(&node->layout.shape, &array->layout.shape))
    return NULL;
  for (int axis = 0; axis < node->layout.shape.ndim; axis++) {
    int64_t extent = node->border->extent[axis];
    if (extent && extent != node->layout.shape.dims[axis]) return NULL;
  }
  return node;
}

static clune_status roll_axes(clune_array *array, const int64_t *shifts, const clune_axes *axes,
                              clune_array **result) {
  clune_context *context = array->context;
  const clune_shape *shape = &array->layout.shape;
  if (axes->count < 0 || axes->count > CLUNE_MAX_AXES)
    return INVALID(context, "a roll takes at most %d axes, not %d", CLUNE_MAX_AXES, axes->count);
  const Node *earlier = pending_roll(array);
  Border border = earlier ? *earlier->border : (Border){.mode = CLUNE_PAD_WRAP};
  for (int k = 0; k < axes->count; k++) {
    int axis = 0;
    TRY(axis_resolve(axes->axes[k], shape->ndim, &axis, &context->error));
    int64_t extent = border.extent[axis] = shape->dims[axis];
    if (!extent) continue;
    /* The shift nearest to zero keeps most coordinates clear of the border. */
    int64_t shift = border_map(CLUNE_PAD_WRAP, border.shift[axis] - shifts[k] % extent, extent);
    border.shift[axis] = shift > extent / 2 ? shift - extent : shift;
  }
  const Element unused = {{0}};
  if (earlier) return bordered_array(earlier->buffer, &earlier->layout, &border, &unused, result);
  clune_array *rolled = NULL;
  TRY(roll_expression(array, &border, &rolled));
  if (rolled) return array_deliver(CLUNE_OK, rolled, result);
  TRY(storage_settle(array->storage));
  return bordered_array(array->storage->buffer, &array->layout, &border, &unused, result);
}

clune_status clune_roll(clune_array *array, const int64_t *shifts, const clune_axes *axes,
                        clune_array **result) {
  TRY(array_check(array));
  if (!shifts) return INVALID(array->context, "the shifts are missing");
  if (axes) return roll_axes(array, shifts, axes, result);
  clune_array *flat = NULL, *rolled = NULL;
  TRY(clune_reshape(array, &(clune_shape){1, {-1}}, &flat));
  clune_status status = roll_axes(flat, shifts, &(clune_axes){1, {0}}, &rolled);
  if (!status) rolled->layout = layout_dense(&array->layout.shape);
  clune_array_release(flat);
  return array_deliver(status, rolled, result);
}

static clune_status pad_axis(clune_array *array, const clune_pad_desc *desc, int axis,
                             Layout *layout, Border *border) {
  int64_t before = desc->before[axis], after = desc->after[axis];
  int64_t extent = array->layout.shape.dims[axis];
  if (before < 0 || after < 0 || before > CLUNE_MAX_ELEMENTS || after > CLUNE_MAX_ELEMENTS)
    return INVALID(array->context, "a width must be from 0 to 2^48, not %" PRId64,
                   before < 0 || before > CLUNE_MAX_ELEMENTS ? before : after);
  if (!extent && before + after && desc->mode != CLUNE_PAD_CONSTANT)
    return INVALID(array->context, "an empty axis can only be padded with a constant");
  layout->shape.dims[axis] += before + after;
  border->shift[axis] = -before;
  border->extent[axis] = extent;
  return CLUNE_OK;
}

clune_status clune_pad(clune_array *array, const clune_pad_desc *desc, clune_array **result) {
  TRY(array_check(array));
  clune_context *context = array->context;
  if (!desc) return clune_copy(array, result);
  if ((unsigned)desc->mode > CLUNE_PAD_SYMMETRIC)
    return INVALID(context, "%d is not a pad mode", (int)desc->mode);
  Layout layout = array->layout;
  Border border = {.mode = desc->mode};
  Element outside = {{0}};
  for (int axis = 0; axis < layout.shape.ndim; axis++)
    TRY(pad_axis(array, desc, axis, &layout, &border));
  TRY(shape_check(&layout.shape, &context->error));
  TRY(scalar_store(desc->value, array->dtype, &outside, &context->error));
  if (!clune_array_size(array))
    return clune_full(context, &layout.shape, desc->value, array->dtype, result);
  TRY(storage_settle(array->storage));
  return bordered_array(array->storage->buffer, &layout, &border, &outside, result);
}
