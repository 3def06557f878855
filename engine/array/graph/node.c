#include "array/graph/node.h"

#include "array/graph/ledger.h"
#include "array/graph/operations.h"
#include "array/graph/spare.h"
#include "runtime/budget.h"

#include <stdlib.h>
#include <string.h>

enum { SHALLOW = 4, SHRINKING_RATIO = 2 };

static clune_status node_new(clune_context *context, NodeKind kind, clune_dtype dtype,
                             Node **node) {
  Node *made = spare_take(context, SPARE_NODE, sizeof *made);
  if (!made) return NO_MEMORY(context);
  /* Clearing the whole node would be the dearest part of making it. */
  static const Node blank;
  memcpy(made, &blank, offsetof(Node, pending));
  made->context = context;
  made->references = 1;
  made->kind = kind;
  made->dtype = dtype;
  made->operands = made->few_operands;
  link_init(&made->pending);
  link_init(&made->shrinking);
  made->layout.shape.ndim = 0;
  made->layout.offset = 0;
  budget_charge(context, sizeof *made);
  *node = made;
  return CLUNE_OK;
}

static void start_reading(Node *leaf, Buffer *buffer) {
  bool large = buffer->size > HOST_COPY_LIMIT;
  leaf->buffer = buffer;
  leaf->weight = (Weight){
      0, buffer->shared, {large, large ? buffer->block->bytes : 0}, .input = node_size(leaf)};
  if (leaf->weight.input > buffer->size) leaf->weight.input = buffer->size;
  leaf->next_reader = buffer->readers;
  leaf->reader_link = &buffer->readers;
  if (buffer->readers) buffer->readers->reader_link = &leaf->next_reader;
  buffer->readers = leaf;
}

static void stop_reading(Node *leaf) {
  *leaf->reader_link = leaf->next_reader;
  if (leaf->next_reader) leaf->next_reader->reader_link = leaf->reader_link;
  if (!leaf->buffer->readers) leaf->buffer->patches = 0;
  buffer_release(leaf->buffer);
  leaf->buffer = NULL;
}

static void drop_contents(Node *node) {
  if (node->buffer) stop_reading(node);
  if (node->border) free(node->border);
  if (!node_is_operation(node)) return;
  link_remove(&node->pending);
  link_remove(&node->shrinking);
  nodes_release(node->operands, node->operand_count);
  if (node->operands != node->few_operands) free(node->operands);
  if (node->kind == NODE_PATCH) free(node->patched);
}

void node_release(Node *node) {
  if (!node || --node->references) return;
  drop_contents(node);
  budget_refund(node->context, sizeof *node);
  spare_give(node->context, SPARE_NODE, node);
}

void nodes_release(Node *const *nodes, int count) {
  for (int k = 0; k < count; k++) node_release(nodes[k]);
}

void node_become_leaf(Node *node, Buffer *buffer) {
  buffer_retain(buffer);
  if (dtype_is_integer(node->dtype)) node->bounds = node_bounds(node);
  drop_contents(node);
  node->kind = NODE_LEAF;
  layout_set_dense(&node->layout, &node->layout.shape);
  node->operand_count = 0;
  node->operands = node->few_operands;
  node->border = NULL;
  node->computed = true;
  start_reading(node, buffer);
  if (!node->owned) ledger_disown(buffer);
}

void node_move_leaf(Node *leaf, Buffer *buffer) {
  buffer_retain(buffer);
  stop_reading(leaf);
  start_reading(leaf, buffer);
}

void node_become_view(Node *leaf, Node *whole) {
  stop_reading(leaf);
  leaf->kind = NODE_VIEW;
  leaf->computed = false;
  leaf->operands[leaf->operand_count++] = node_retain(whole);
  whole->waiting++;
}

clune_status node_leaf(Buffer *buffer, const Layout *layout, Node **node) {
  if (!ledger_of(buffer->context)) return NO_MEMORY(buffer->context);
  TRY(node_new(buffer->context, NODE_LEAF, buffer->dtype, node));
  (*node)->layout = *layout;
  start_reading(*node, buffer_retain(buffer));
  return CLUNE_OK;
}

clune_status node_index(clune_context *context, const Layout *layout, Node **node) {
  TRY(node_new(context, NODE_INDEX, CLUNE_INT64, node));
  (*node)->layout = *layout;
  return CLUNE_OK;
}

clune_status node_scalar(clune_context *context, clune_dtype dtype, const void *element,
                         Node **node) {
  TRY(node_new(context, NODE_SCALAR, dtype, node));
  memcpy(&(*node)->value, element, dtype_size(dtype));
  return CLUNE_OK;
}

static void add_holding(Holding *sum, Holding more) {
  sum->buffers += more.buffers;
  sum->bytes += more.bytes;
}

/* Deep operands are taken to share all but their latest leaves, as the variables of a loop do. */
void node_weigh(Node *node) {
  Weight weight = {0};
  Holding older = {0}, latest = {0};
  for (int k = 0; k < node->operand_count; k++) {
    const Weight *own = &node->operands[k]->weight;
    if (own->depth >= weight.depth) weight.depth = own->depth + 1;
    if (own->input > weight.input) weight.input = own->input;
    weight.shared |= own->shared;
    if (!own->all.buffers || (k && node->operands[k] == node->operands[0])) continue;
    if (own->depth <= SHALLOW) {
      add_holding(&weight.latest, own->all);
      continue;
    }
    add_holding(&latest, own->latest);
    if (own->all.buffers - own->latest.buffers > older.buffers)
      older.buffers = own->all.buffers - own->latest.buffers;
    if (own->all.bytes - own->latest.bytes > older.bytes)
      older.bytes = own->all.bytes - own->latest.bytes;
  }
  weight.all = weight.latest;
  add_holding(&weight.all, older);
  add_holding(&weight.all, latest);
  node->weight = weight;
}

/* Finishes a node whose kind and dtype are set; releases it if `status` or its own is a failure. */
static clune_status attach(Node *node, Node *const *operands, int count, clune_status status,
                           Node **result) {
  Ledger *ledger = ledger_of(node->context);
  if (!status && count > (int)COUNT_OF(node->few_operands))
    node->operands = malloc((size_t)count * sizeof(Node *));
  if (!status && (!ledger || !node->operands)) status = NO_MEMORY(node->context);
  if (status) {
    if (node->operands != node->few_operands) free(node->operands);
    node_release(node);
    return status;
  }
  for (int k = 0; k < count; k++) {
    node->operands[node->operand_count++] = node_retain(operands[k]);
    operands[k]->waiting++;
  }
  node_weigh(node);
  link_push(&ledger->pending, &node->pending);
  ledger->recorded++;
  *result = node;
  return CLUNE_OK;
}

/* For a node whose shape is the least that it may have. */
static clune_status attach_broadcast(Node *node, Node *const *operands, int count, Node **result) {
  clune_status status = CLUNE_OK;
  for (int k = 0; k < count && !status; k++)
    if (operands[k]->layout.shape.ndim)
      status =
          shape_broadcast(&node->layout.shape, &operands[k]->layout.shape, &node->context->error);
  return attach(node, operands, count, status, result);
}

static clune_status attach_shrinking(Node *node, Node *const *operands, int count, Node **result) {
  TRY(attach(node, operands, count, CLUNE_OK, result));
  if (!node->weight.all.buffers || node_size(node) * SHRINKING_RATIO >= node->weight.input)
    return CLUNE_OK;
  Ledger *ledger = ledger_of(node->context);
  link_push(&ledger->shrinking, &node->shrinking);
  ledger->shrunk++;
  return CLUNE_OK;
}

clune_status node_copy(Node *source, clune_dtype dtype, const clune_shape *shape, Node **node) {
  Node *made = NULL;
  TRY(node_new(source->context, NODE_CAST, dtype, &made));
  made->layout.shape = *shape;
  return attach_broadcast(made, &source, 1, node);
}

clune_status node_constant(clune_context *context, clune_dtype dtype, const void *element,
                           const clune_shape *shape, Node **node) {
  Node *scalar = NULL;
  TRY(node_scalar(context, dtype, element, &scalar));
  clune_status status = node_copy(scalar, dtype, shape, node);
  node_release(scalar);
  return status;
}

clune_status node_cast(Node *source, clune_dtype dtype, Node **node) {
  if (source->dtype != dtype) return node_copy(source, dtype, &source->layout.shape, node);
  *node = node_retain(source);
  return CLUNE_OK;
}

clune_status node_op(clune_op op, Node *const *operands, Node **node) {
  const Operation *operation = &operation_table[op];
  const Node *last = operands[operation->arity - 1];
  Node *made = NULL;
  TRY(node_new(last->context, NODE_OP, operation_result(op, last->dtype), &made));
  made->op = op;
  made->layout.shape = operands[0]->layout.shape;
  return attach_broadcast(made, operands, operation->arity, node);
}

clune_status node_call(const Routine *routine, clune_dtype dtype, Node *const *operands, int count,
                       Node **node) {
  Node *made = NULL;
  TRY(node_new(operands[0]->context, NODE_CALL, dtype, &made));
  made->routine = routine;
  return attach_broadcast(made, operands, count, node);
}

clune_status node_view(Node *source, const Layout *layout, Node **node) {
  if (!layout->offset && shape_equal(&layout->shape, &source->layout.shape) &&
      layout_is_dense(layout)) {
    *node = node_retain(source);
    return CLUNE_OK;
  }
  Node *made = NULL;
  TRY(node_new(source->context, NODE_VIEW, source->dtype, &made));
  made->layout = *layout;
  return attach_shrinking(made, &source, 1, node);
}

clune_status node_join(Node *const *operands, int count, int axis, Node **node) {
  Node *made = NULL;
  TRY(node_new(operands[0]->context, NODE_JOIN, operands[0]->dtype, &made));
  made->axis = axis;
  made->layout.shape = operands[0]->layout.shape;
  for (int k = 1; k < count; k++)
    made->layout.shape.dims[axis] += operands[k]->layout.shape.dims[axis];
  TRY(attach(made, operands, count, CLUNE_OK, node));
  if (made->weight.input) made->weight.input = node_size(made);
  return CLUNE_OK;
}

clune_status node_gather(Node *table, Node *indices, const Lookup *lookup, Node **node) {
  Node *made = NULL;
  TRY(node_new(table->context, NODE_GATHER, table->dtype, &made));
  made->lookup = *lookup;
  clune_shape *shape = &made->layout.shape;
  for (int axis = 0; axis < table->layout.shape.ndim; axis++) {
    if (axis != lookup->axis) shape->dims[shape->ndim++] = table->layout.shape.dims[axis];
    for (int k = 0; axis == lookup->axis && k < indices->layout.shape.ndim; k++)
      shape->dims[shape->ndim++] = indices->layout.shape.dims[k];
  }
  return attach_shrinking(made, (Node *[]){table, indices}, 2, node);
}

clune_status node_reduce(Node *source, const Total *total, const clune_shape *shape, Node **node) {
  Node *made = NULL;
  TRY(node_new(source->context, NODE_REDUCE, source->dtype, &made));
  made->total = *total;
  made->layout.shape = *shape;
  return attach_shrinking(made, &source, 1, node);
}

clune_status node_patch(Node *whole, Node *part, const Layout *layout, Node **node) {
  Layout *patched = malloc(sizeof *patched);
  if (!patched) return NO_MEMORY(whole->context);
  *patched = *layout;
  Node *made = NULL;
  clune_status status = node_new(whole->context, NODE_PATCH, whole->dtype, &made);
  if (!status) {
    made->layout.shape = whole->layout.shape;
    status = attach(made, (Node *[]){whole, part}, 2, CLUNE_OK, node);
  }
  if (status)
    free(patched);
  else
    made->patched = patched;
  return status;
}
