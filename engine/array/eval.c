/* Computing arrays on request, and showing the kernel that would. */
#include "array/node.h"
#include "array/schedule/schedule.h"
#include "runtime/postponed.h"

static Node *pending_node(const clune_array *array) {
  storage_refresh(array->storage);
  return array->storage->pending;
}

/* Computes the first array together with later ones of its shape. */
static clune_status compute_with_peers(clune_array *const *arrays, size_t count) {
  Node *nodes[MAX_FUSED_OUTPUTS] = {pending_node(arrays[0])};
  if (!nodes[0]) return CLUNE_OK;
  int found = 1;
  for (size_t k = 1; k < count && found < MAX_FUSED_OUTPUTS; k++) {
    Node *node = pending_node(arrays[k]);
    bool wanted = node && shape_equal(&node->layout.shape, &nodes[0]->layout.shape);
    for (int earlier = 0; earlier < found; earlier++) wanted &= nodes[earlier] != node;
    if (wanted) nodes[found++] = node;
  }
  return schedule_compute(nodes, found);
}

clune_status clune_eval(clune_array *const *arrays, size_t count) {
  if (!count) return CLUNE_OK;
  if (!arrays || !arrays[0]) return CLUNE_INVALID;
  clune_context *context = arrays[0]->context;
  for (size_t k = 0; k < count; k++) TRY(array_check_in(context, arrays[k]));
  schedule_relieve(context);
  for (size_t k = 0; k < count; k++) {
    TRY(compute_with_peers(arrays + k, count - k));
    storage_refresh(arrays[k]->storage);
    TRY(buffer_flush(arrays[k]->storage->buffer));
  }
  return postponed_run(context);
}

clune_status clune_flush(clune_context *context) {
  TRY(context_check(context));
  schedule_relieve(context);
  return postponed_run(context);
}

/* A long reduction has a template of its own, so what it reads is shown. */
static clune_status explain_node(Node *node, Text *text) {
  while (node->kind == NODE_REDUCE && node->total.summation == SUMMATION_LONG)
    node = node->operands[0];
  if (node_size(node)) return schedule_explain(node, text);
  text_add(text, "/* An empty array needs no kernel. */\n");
  return CLUNE_OK;
}

clune_status clune_explain(clune_array *array, char **source) {
  TRY(array_check(array));
  Node *node = pending_node(array);
  if (node)
    node_retain(node);
  else
    TRY(node_of_array(array, &node));
  Text text = {0};
  clune_status status = explain_node(node, &text);
  node_release(node);
  if (!status) status = text_check(&text, &array->context->error);
  if (status)
    text_free(&text);
  else
    *source = text.bytes;
  return status;
}
