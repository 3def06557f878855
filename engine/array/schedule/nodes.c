/* The steps for each kind of node. Views, joins and broadcasts add none: they change the frame in
 * which their operands are lowered, down to the leaves. */
#include "array/schedule/lowering.h"

#include "array/graph/operations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In units of one load or addition. */
enum { COSTLY_STEP = 9, LOOPING_STEP = 64 };

int lower_need(Lowering *lowering, NeedKind kind, Node *node, int variable, int64_t length) {
  lowering->need = (Need){kind, node, variable, length};
  return NONE;
}

static int need_room(Lowering *lowering) {
  return lower_need(lowering, NEED_ROOM, NULL, 0, 0);
}

static int need_store(Lowering *lowering, Node *node) {
  return lower_need(lowering, NEED_STORE, node, 0, 0);
}

static const clune_shape *variables_of(const Lowering *lowering) {
  return &lowering->domain->variables;
}

/* These two are for a frame of `node`, which any frame suits once it is a dense leaf. */
static bool compose(Lowering *lowering, Node *node, const Frame *frame, const Layout *layout,
                    Frame *places) {
  Split split;
  if (frame_compose(variables_of(lowering), frame, layout, places, &split)) return true;
  lower_need(lowering, NEED_SPLIT, node, split.variable, split.inner);
  return false;
}

static bool locate(Lowering *lowering, Node *node, const Frame *frame, const clune_shape *shape,
                   Frame *coordinates) {
  Split split;
  if (frame_coordinates(variables_of(lowering), frame, shape, coordinates, &split)) return true;
  lower_need(lowering, NEED_SPLIT, node, split.variable, split.inner);
  return false;
}

/* The plan's tables */

static int add_step(Lowering *lowering, const Step *step, int cost) {
  Plan *plan = lowering->plan;
  if (plan->used.steps == lowering->limits.steps) return need_room(lowering);
  lowering->cost += cost;
  plan->steps[plan->used.steps] = *step;
  return plan->used.steps++;
}

static int add_constant(Lowering *lowering, clune_dtype dtype, const Element *value) {
  Plan *plan = lowering->plan;
  if (plan->used.constants == lowering->limits.constants) return need_room(lowering);
  plan->constants[plan->used.constants] = (Constant){*value, dtype};
  return plan->used.constants++;
}

static int add_scalar(Lowering *lowering, clune_dtype dtype, const Element *value) {
  int constant = add_constant(lowering, dtype, value);
  if (constant == NONE) return NONE;
  return add_step(lowering, &(Step){STEP_SCALAR, (unsigned char)dtype, .source = (short)constant},
                  0);
}

static int add_number(Lowering *lowering, clune_dtype dtype, clune_scalar number) {
  Element value = {{0}};
  clune_scalar_store(number, dtype, &value, NULL);
  return add_scalar(lowering, dtype, &value);
}

static int add_binary(Lowering *lowering, StepKind kind, const Node *node, clune_op op, int a,
                      int b) {
  if (a == NONE || b == NONE) return NONE;
  Step step = {
      (unsigned char)kind, (unsigned char)node->dtype, (unsigned char)op, 2, {(short)a, (short)b}};
  return add_step(lowering, &step, kind == STEP_OP ? 1 : 2 * COSTLY_STEP);
}

int lower_add_memory(Lowering *lowering, const Memory *memory) {
  Plan *plan = lowering->plan;
  for (int k = 0; memory->handle && k < plan->used.memories; k++) {
    const Memory *other = &plan->memories[k];
    if (other->handle == memory->handle && other->written == memory->written &&
        other->dtype == memory->dtype)
      return k;
  }
  if (plan->used.memories == lowering->limits.memories) return need_room(lowering);
  plan->memories[plan->used.memories] = *memory;
  return plan->used.memories++;
}

static int add_buffer(Lowering *lowering, Buffer *buffer) {
  return lower_add_memory(lowering, &(Memory){buffer->block->memory, buffer, buffer->dtype, false});
}

int lower_add_port(Lowering *lowering, const Frame *places, int memory, clune_dtype dtype,
                   int step) {
  Plan *plan = lowering->plan;
  if (plan->used.ports == lowering->limits.ports) return need_room(lowering);
  Port *port = &plan->ports[plan->used.ports];
  port->offset = places->offset;
  memcpy(port->strides, places->strides, sizeof port->strides);
  port->memory = (short)memory;
  port->border = NONE;
  port->step = (short)step;
  port->dtype = (unsigned char)dtype;
  return plan->used.ports++;
}

static bool same_strides(const Lowering *lowering, const int64_t *a, const int64_t *b) {
  for (int k = 0; k < variables_of(lowering)->ndim; k++)
    if (a[k] != b[k]) return false;
  return true;
}

static int add_new_load(Lowering *lowering, const Frame *places, int memory, clune_dtype dtype) {
  int port = lower_add_port(lowering, places, memory, dtype, lowering->plan->used.steps);
  if (port == NONE) return NONE;
  return add_step(lowering, &(Step){STEP_LOAD, (unsigned char)dtype, .source = (short)port}, 1);
}

static int add_load(Lowering *lowering, const Frame *places, Buffer *buffer) {
  const Plan *plan = lowering->plan;
  int memory = add_buffer(lowering, buffer);
  if (memory == NONE) return NONE;
  for (int k = plan->parts[plan->used.parts - 1].first_port; k < plan->used.ports; k++) {
    const Port *twin = &plan->ports[k];
    if (twin->offset == places->offset && twin->memory == memory && twin->border == NONE &&
        same_strides(lowering, twin->strides, places->strides))
      return twin->step;
  }
  return add_new_load(lowering, places, memory, buffer->dtype);
}

/* Leaves */

enum { BORDER_FAR = 8 };

/* The one variable that changes a coordinate, or NONE. */
static int sole_mover(const Lowering *lowering, const Frame *coordinate) {
  const clune_shape *variables = variables_of(lowering);
  unsigned moving = ~frame_still(variables, coordinate) & ((1u << variables->ndim) - 1);
  return __builtin_popcount(moving) == 1 ? __builtin_ctz(moving) : NONE;
}

/* The variable that alone steps along `axis`, by one and along no other axis, or NONE. */
static int sole_variable(const Lowering *lowering, const Frame *coordinates, int ndim, int axis) {
  int found = sole_mover(lowering, &coordinates[axis]);
  if (found == NONE || coordinates[axis].strides[found] != 1) return NONE;
  for (int other = 0; other < ndim; other++)
    if (other != axis && coordinates[other].strides[found]) return NONE;
  return found;
}

static int add_bordered_load(Lowering *lowering, Node *leaf, const Frame *places,
                             PortBorder *border) {
  Plan *plan = lowering->plan;
  if (plan->used.borders == lowering->limits.borders) return need_room(lowering);
  if (leaf->border->mode == CLUNE_PAD_CONSTANT &&
      (border->outside = (short)add_constant(lowering, leaf->dtype, &leaf->value)) == NONE)
    return NONE;
  int memory = add_buffer(lowering, leaf->buffer);
  int step = memory == NONE ? NONE : add_new_load(lowering, places, memory, leaf->dtype);
  if (step == NONE) return NONE;
  plan->ports[plan->used.ports - 1].border = (short)plan->used.borders;
  plan->borders[plan->used.borders++] = *border;
  return step;
}

static int lower_bordered(Lowering *lowering, Node *leaf, const Frame *frame) {
  const clune_shape *variables = variables_of(lowering), *shape = &leaf->layout.shape;
  clune_pad_mode mode = leaf->border->mode;
  Frame coordinates[CLUNE_MAX_AXES], places = {leaf->layout.offset};
  PortBorder border = {.kind = (int)mode, .outside = NONE};
  if (!locate(lowering, leaf, frame, shape, coordinates)) return NONE;
  for (int axis = 0; axis < shape->ndim; axis++) {
    Frame *coordinate = &coordinates[axis];
    int64_t extent = leaf->border->extent[axis], low = 0, high = 0;
    if (extent) {
      coordinate->offset += leaf->border->shift[axis];
      frame_range(variables, coordinate, &low, &high);
    }
    if (extent && low == high) {
      coordinate->offset = border_map(mode, low, extent);
      if (coordinate->offset < 0) return add_scalar(lowering, leaf->dtype, &leaf->value);
    } else if (extent && (low < 0 || high >= extent)) {
      int variable = sole_variable(lowering, coordinates, shape->ndim, axis);
      if (variable == NONE) return need_store(lowering, leaf);
      border.axes |= 1u << variable;
      border.shift[variable] = low;
      border.extent[variable] = extent;
      if ((low <= -extent || high >= 2 * extent - 1) && mode > CLUNE_PAD_EDGE)
        border.kind |= BORDER_FAR;
      coordinate->offset = 0;
    }
    frame_add(variables, &places, coordinate, leaf->layout.strides[axis]);
  }
  return border.axes ? add_bordered_load(lowering, leaf, &places, &border)
                     : add_load(lowering, &places, leaf->buffer);
}

static int lower_leaf(Lowering *lowering, Node *leaf, const Frame *frame) {
  if (leaf->border) return lower_bordered(lowering, leaf, frame);
  Frame places;
  if (!compose(lowering, leaf, frame, &leaf->layout, &places)) return NONE;
  return leaf->buffer ? add_load(lowering, &places, leaf->buffer)
                      : add_new_load(lowering, &places, NONE, CLUNE_INT64);
}

/* Operations */

static int visit(Lowering *lowering, Node *node, int frame);

/* `layout` gives the operand's position for each of the node's. */
static int lower_through(Lowering *lowering, Node *node, int frame, const Layout *layout,
                         Node *operand) {
  const Frame *outer = &lowering->frames[frame];
  Frame inner;
  if (!compose(lowering, node, outer, layout, &inner)) return NONE;
  return lower_in(lowering, operand, &inner, frame_still(variables_of(lowering), outer));
}

static __attribute__((noinline)) int lower_broadcast(Lowering *lowering, Node *node, int frame,
                                                     Node *operand) {
  Layout layout = layout_dense(&operand->layout.shape);
  layout = layout_broadcast(&layout, &node->layout.shape);
  return lower_through(lowering, node, frame, &layout, operand);
}

static int lower_elementwise(Lowering *lowering, Node *node, int frame) {
  Step step = {.dtype = (unsigned char)node->dtype,
               .operand_count = (unsigned char)node->operand_count};
  int64_t size = node_size(node);
  for (int k = 0; k < node->operand_count; k++) {
    Node *operand = node->operands[k];
    int value = operand->kind == NODE_SCALAR || node_size(operand) == size
                    ? visit(lowering, operand, frame)
                    : lower_broadcast(lowering, node, frame, operand);
    if (value == NONE) return NONE;
    step.operands[k] = (short)value;
  }
  if (node->kind == NODE_CAST && node->operands[0]->dtype == node->dtype) return step.operands[0];
  step.kind = node->kind == NODE_CAST ? STEP_CAST : node->kind == NODE_OP ? STEP_OP : STEP_CALL;
  if (node->kind == NODE_OP) step.op = (unsigned char)node->op;
  if (node->kind == NODE_CALL) step.routine = node->routine;
  if (node->kind == NODE_CALL && node->routine->loops)
    return add_step(lowering, &step, LOOPING_STEP);
  bool costly =
      node->kind == NODE_CALL || (node->kind == NODE_OP && operation_table[node->op].rule & COSTLY);
  return add_step(lowering, &step, costly ? COSTLY_STEP : 1);
}

static bool can_unroll(const Lowering *lowering, int variable) {
  return lowering->domain->copies * variables_of(lowering)->dims[variable] <= MAX_COPIES &&
         lowering_column(lowering) >> variable != 1;
}

/* `along` starts in an operand of `length`, and leaves it. */
static int part_join(Lowering *lowering, Node *node, const Frame *along, int64_t length) {
  int variable = sole_mover(lowering, along);
  if (variable == NONE || !(lowering->manner & MAY_RESHAPE)) return need_store(lowering, node);
  if (can_unroll(lowering, variable)) return lower_need(lowering, NEED_UNROLL, node, variable, 0);
  if (lowering->plan->has_totals) return need_store(lowering, node);
  int64_t step = along->strides[variable];
  int64_t inside = step > 0 ? divide_up(length - along->offset, step) : along->offset / -step + 1;
  return lower_need(lowering, NEED_DIVIDE, node, variable, inside);
}

static __attribute__((noinline)) int lower_join(Lowering *lowering, Node *node,
                                                const Frame *frame) {
  const clune_shape *variables = variables_of(lowering), *shape = &node->layout.shape;
  clune_shape lines = {3, {1, shape->dims[node->axis], 1}};
  for (int axis = 0; axis < shape->ndim; axis++)
    if (axis != node->axis) lines.dims[axis < node->axis ? 0 : 2] *= shape->dims[axis];
  Frame at[3];
  if (!locate(lowering, node, frame, &lines, at)) return NONE;
  Node *const *operand = node->operands;
  int64_t length = 0, low, high;
  for (; at[1].offset >= (length = (*operand)->layout.shape.dims[node->axis]); operand++)
    at[1].offset -= length;
  frame_range(variables, &at[1], &low, &high);
  if (low < 0 || high >= length) return part_join(lowering, node, &at[1], length);
  frame_add(variables, &at[2], &at[1], lines.dims[2]);
  frame_add(variables, &at[2], &at[0], length * lines.dims[2]);
  return lower_in(lowering, *operand, &at[2], frame_still(variables, frame));
}

static int add_lookup(Lowering *lowering, const Node *node) {
  Plan *plan = lowering->plan;
  const Node *table = node->operands[0];
  if (plan->used.lookups == lowering->limits.lookups) return need_room(lowering);
  int memory = add_buffer(lowering, table->buffer);
  if (memory == NONE) return NONE;
  int faults = NONE;
  if (node->lookup.reports &&
      (faults = lower_add_memory(
           lowering, &(Memory){node->lookup.reports, NULL, CLUNE_UINT32, true})) == NONE)
    return NONE;
  int64_t extent = table->layout.shape.dims[node->lookup.axis];
  plan->lookups[plan->used.lookups] =
      (PlanLookup){(short)memory,
                   (short)faults,
                   extent,
                   node->lookup.origin,
                   node->lookup.wraps ? extent : 0,
                   table->layout.strides[node->lookup.axis],
                   extent > table->buffer->size ? extent : table->buffer->size};
  return plan->used.lookups++;
}

static __attribute__((noinline)) int lower_gather(Lowering *lowering, Node *node, int frame) {
  Node *table = node->operands[0], *indices = node->operands[1];
  if (table->kind != NODE_LEAF || table->border) return need_store(lowering, table);
  int first = node->lookup.axis, count = indices->layout.shape.ndim;
  Layout dense = layout_dense(&indices->layout.shape), of_index = {node->layout.shape};
  Layout of_base = {node->layout.shape, .offset = table->layout.offset};
  for (int axis = 0; axis < node->layout.shape.ndim; axis++) {
    if (axis < first || axis >= first + count)
      of_base.strides[axis] = table->layout.strides[axis < first ? axis : axis - count + 1];
    else
      of_index.strides[axis] = dense.strides[axis - first];
  }
  Frame places;
  if (!lower_see(lowering, table)) return need_room(lowering);
  int index = lower_through(lowering, node, frame, &of_index, indices);
  if (index == NONE || !compose(lowering, node, &lowering->frames[frame], &of_base, &places))
    return NONE;
  int base = add_new_load(lowering, &places, NONE, CLUNE_INT64);
  int lookup = base == NONE ? NONE : add_lookup(lowering, node);
  if (lookup == NONE) return NONE;
  Step step = {STEP_GATHER, (unsigned char)node->dtype,  0,
               2,           {(short)index, (short)base}, (short)lookup};
  return add_step(lowering, &step, COSTLY_STEP);
}

/* Reductions */

/* `count` elements of a line, the first in `frame`. */
static int lower_tree(Lowering *lowering, Node *node, Frame frame, int64_t count) {
  if (count == 1)
    return lower_in(lowering, node->operands[0], &frame,
                    frame_still(variables_of(lowering), &frame));
  int64_t half = count - count / 2;
  int first = lower_tree(lowering, node, frame, half);
  frame.offset += half * node->total.lines.inner;
  int second = first == NONE ? NONE : lower_tree(lowering, node, frame, count - half);
  return add_binary(lowering, STEP_OP, node, node->total.op, first, second);
}

static clune_scalar neutral_of(clune_op op, clune_dtype dtype) {
  int side = op == CLUNE_MINIMUM ? 1 : -1;
  if (op == CLUNE_ADD || op == CLUNE_MULTIPLY) return clune_integer(op == CLUNE_MULTIPLY);
  if (dtype == CLUNE_BOOL) return clune_bool(side > 0);
  return dtype_is_inexact(dtype) ? clune_real(side * (double)INFINITY) : dtype_limit(dtype, side);
}

/* Asks for a kernel whose rows are the node's lines, if each would then be worked out once. */
static int need_rows(Lowering *lowering, Node *node, const Frame *frame, const Frame *inner) {
  const clune_shape *variables = variables_of(lowering);
  unsigned still = frame_still(variables, frame);
  int last = variables->ndim - 1;
  int64_t length = node->total.lines.length;
  bool is_alone = lowering->request->count == 1 && lowering->seen[node->mark].is_root;
  bool along_last = still && still == 1u << last && variables->dims[last] == length;
  if (!(lowering->manner & MAY_RESHAPE || is_alone) || lowering->domain_count > 1 ||
      (still && !along_last))
    return need_store(lowering, node);
  for (int k = 0; k <= last; k++)
    if (inner->strides[k])
      return lower_need(lowering, can_unroll(lowering, k) ? NEED_UNROLL : NEED_STORE, node, k, 0);
  if (!along_last && variables->ndim == CLUNE_MAX_AXES) return need_store(lowering, node);
  return lower_need(lowering, NEED_ROWS, node, along_last ? last : NONE, length);
}

static int lower_total(Lowering *lowering, Node *node, const Frame *frame, const Frame *inner,
                       Frame start) {
  const clune_shape *variables = variables_of(lowering);
  if (!lowering->plan->has_totals) return need_rows(lowering, node, frame, inner);
  if (frame_still(variables, frame) != lowering_column(lowering) ||
      variables->dims[variables->ndim - 1] != node->total.lines.length)
    return need_store(lowering, node);
  start.strides[variables->ndim - 1] = node->total.lines.inner;
  lowering->label = node->total.label;
  int value = lower_in(lowering, node->operands[0], &start, 0);
  if (value == NONE) return NONE;
  return add_binary(lowering, STEP_TOTAL, node, node->total.op, value,
                    add_number(lowering, node->dtype, neutral_of(node->total.op, node->dtype)));
}

static __attribute__((noinline)) int lower_reduce(Lowering *lowering, Node *node,
                                                  const Frame *frame) {
  const Total *total = &node->total;
  if (total->summation == SUMMATION_LONG) return need_store(lowering, node);
  Frame at[2];
  if (!locate(lowering, node, frame, &(clune_shape){2, {total->lines.outer, total->lines.inner}},
              at))
    return NONE;
  Frame start = at[1];
  frame_add(variables_of(lowering), &start, &at[0], total->lines.length * total->lines.inner);
  lowering->reductions++;
  int step = total->summation == SUMMATION_SHORT
                 ? lower_tree(lowering, node, start, total->lines.length)
                 : lower_total(lowering, node, frame, &at[1], start);
  if (step == NONE || !total->averages) return step;
  return add_binary(lowering, STEP_OP, node, CLUNE_DIVIDE, step,
                    add_number(lowering, node->dtype, clune_real((double)total->lines.length)));
}

/* Visits */

static int lower_node(Lowering *lowering, Node *node, int frame) {
  switch (node->kind) {
  case NODE_SCALAR: return add_scalar(lowering, node->dtype, &node->value);
  case NODE_LEAF:
  case NODE_INDEX: return lower_leaf(lowering, node, &lowering->frames[frame]);
  case NODE_VIEW: return lower_through(lowering, node, frame, &node->layout, node->operands[0]);
  case NODE_JOIN: return lower_join(lowering, node, &lowering->frames[frame]);
  case NODE_GATHER: return lower_gather(lowering, node, frame);
  case NODE_REDUCE: return lower_reduce(lowering, node, &lowering->frames[frame]);
  case NODE_PATCH: return need_store(lowering, node);
  default: return lower_elementwise(lowering, node, frame);
  }
}

Seen *lower_see(Lowering *lowering, Node *node) {
  if (node->visit == lowering->serial) return &lowering->seen[node->mark];
  if (lowering->seen_count == MAX_SEEN) return NULL;
  node->visit = lowering->serial;
  node->mark = lowering->seen_count++;
  lowering->seen[node->mark] = (Seen){node, NONE};
  return &lowering->seen[node->mark];
}

static int64_t elements_in(const Lowering *lowering, const Frame *frame) {
  int64_t count = 1;
  for (int k = 0; k < variables_of(lowering)->ndim; k++)
    if (frame->strides[k]) count *= variables_of(lowering)->dims[k];
  return count;
}

static int visit(Lowering *lowering, Node *node, int frame) {
  Seen *seen = lower_see(lowering, node);
  if (!seen) return need_room(lowering);
  for (int k = seen->latest; k != NONE; k = lowering->visits[k].earlier)
    if (lowering->visits[k].frame == frame || node->kind == NODE_SCALAR)
      return lowering->visits[k].step;
  if (node->passes && !seen->is_root && sharing_begins_again(lowering, node)) seen->again = true;
  int cost_before = lowering->cost;
  lowering->repeating += seen->again;
  int step = lower_node(lowering, node, frame);
  lowering->repeating -= seen->again;
  if (step == NONE) return NONE;
  if (lowering->visit_count == MAX_VISITS) return need_room(lowering);
  lowering->visits[lowering->visit_count] = (Visit){(short)frame, (short)step, (short)seen->latest};
  seen->latest = lowering->visit_count++;
  seen->cost += lowering->cost - cost_before;
  if (!seen->is_done) seen->first_cost = seen->cost;
  seen->is_done = true;
  seen->covered += elements_in(lowering, &lowering->frames[frame]);
  return step;
}

static int find_frame(Lowering *lowering, const Frame *frame) {
  for (int k = 0; k < lowering->frame_count; k++)
    if (lowering->frames[k].offset == frame->offset &&
        same_strides(lowering, lowering->frames[k].strides, frame->strides))
      return k;
  if (lowering->frame_count == MAX_FRAMES) return need_room(lowering);
  lowering->frames[lowering->frame_count] = *frame;
  return lowering->frame_count++;
}

int lower_in(Lowering *lowering, Node *node, const Frame *frame, unsigned outer_still) {
  int index = find_frame(lowering, frame);
  if (index == NONE) return NONE;
  int cost = lowering->cost, reductions = lowering->reductions;
  int step = visit(lowering, node, index);
  if (!node_is_operation(node)) return step;
  unsigned repeats =
      frame_still(variables_of(lowering), frame) & ~outer_still & ~lowering_column(lowering);
  if (step == NONE && repeats) sharing_widen_need(lowering, node);
  if (step == NONE) return NONE;
  bool reduces = lowering->reductions > reductions;
  return sharing_allows(lowering, node, repeats, lowering->cost - cost, reduces) ? step : NONE;
}
