#include "array/node.h"

clune_status node_of_array(clune_array *array, Node **node) {
  Storage *storage = array->storage;
  storage_refresh(storage);
  if (storage->pending)
    TRY(node_view(storage->pending, &array->layout, node));
  else
    TRY(node_leaf(storage->buffer, &array->layout, node));
  if (storage->bounds.known)
    (*node)->bounds = (Bounds){true, storage->bounds.low, storage->bounds.high};
  return CLUNE_OK;
}

clune_status node_of_operand(clune_context *context, const clune_operand *operand,
                             clune_dtype dtype, Node **node) {
  if (!operand->array) {
    Element element = {{0}};
    TRY(scalar_store(operand->scalar, dtype, &element, &context->error));
    return node_scalar(context, dtype, &element, node);
  }
  Node *source = NULL;
  TRY(node_of_array(operand->array, &source));
  clune_status status = node_cast(source, dtype, node);
  node_release(source);
  return status;
}

clune_status node_convert(Node **node, clune_dtype dtype) {
  Node *source = *node;
  *node = NULL;
  clune_status status = node_cast(source, dtype, node);
  node_release(source);
  return status;
}
