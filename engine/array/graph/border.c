#include "array/graph/node.h"

#include <stdlib.h>

static int64_t modulo(int64_t value, int64_t period) {
  return (value % period + period) % period;
}

/* The host's twin of fused_border in kernels/array/border.cl. */
int64_t border_map(clune_pad_mode mode, int64_t at, int64_t extent) {
  if (at >= 0 && at < extent) return at;
  if (mode == CLUNE_PAD_CONSTANT) return -1;
  if (mode == CLUNE_PAD_EDGE || extent == 1) return at < 0 ? 0 : extent - 1;
  if (mode == CLUNE_PAD_WRAP) return modulo(at, extent);
  int64_t repeats_edge = mode == CLUNE_PAD_SYMMETRIC;
  int64_t period = 2 * (extent - 1 + repeats_edge);
  at = modulo(at, period);
  return at < extent ? at : period - repeats_edge - at;
}

clune_status node_bordered(Buffer *buffer, const Layout *layout, const Border *border,
                           const Element *outside, Node **node) {
  clune_context *context = buffer->context;
  Layout inner = *layout;
  Border needed = {.mode = border->mode};
  bool has_border = false;
  for (int axis = 0; axis < inner.shape.ndim && shape_size(&inner.shape); axis++) {
    int64_t shift = border->shift[axis], extent = border->extent[axis];
    int64_t length = inner.shape.dims[axis];
    if (!extent) continue;
    /* An axis of one element may be broadcast or dropped, so it cannot keep a border. */
    if (length == 1) shift = border_map(border->mode, shift, extent);
    if (length == 1 && shift < 0)
      return node_constant(context, buffer->dtype, outside, &inner.shape, node);
    if (shift >= 0 && shift + length <= extent) {
      inner.offset += shift * inner.strides[axis];
      continue;
    }
    needed.shift[axis] = shift;
    needed.extent[axis] = extent;
    has_border = true;
  }
  Node *leaf = NULL;
  TRY(node_leaf(buffer, &inner, &leaf));
  if (has_border && !(leaf->border = malloc(sizeof needed))) {
    node_release(leaf);
    return NO_MEMORY(context);
  }
  if (has_border) *leaf->border = needed;
  leaf->value = *outside;
  *node = leaf;
  return CLUNE_OK;
}
