/* Moving the leaves that read a buffer out of the way of a write. They are moved, never evaluated:
 * most of them are garbage that has yet to be collected. */
#include "array/schedule/schedule.h"

enum {
  LAUNCH_COST = 1 << 16, /* in elements copied */
  MOST_PASSED = 32,      /* readers that every write may look at */
  MOST_PATCHES = 256,
  PATCH_PART = 16
};

static bool is_in_the_way(const Node *leaf, const Layout *written) {
  if (!leaf->border) return layouts_may_overlap(&leaf->layout, written);
  Layout read = leaf->layout;
  for (int axis = 0; axis < read.shape.ndim; axis++)
    if (leaf->border->extent[axis]) read.shape.dims[axis] = leaf->border->extent[axis];
  return layouts_may_overlap(&read, written);
}

bool schedule_has_readers(const Buffer *buffer, const Layout *written) {
  for (const Node *leaf = buffer->readers; leaf; leaf = leaf->next_reader)
    if (is_in_the_way(leaf, written)) return true;
  return false;
}

typedef struct Survey {
  int64_t count, elements;         /* of all readers */
  int64_t blocking, blocking_cost; /* of those in the way */
  bool has_border;
} Survey;

static Survey survey(const Buffer *buffer, const Layout *written) {
  Survey found = {0};
  for (const Node *leaf = buffer->readers; leaf; leaf = leaf->next_reader) {
    found.count++;
    found.elements += node_size(leaf);
    found.has_border |= leaf->border != NULL;
    if (!is_in_the_way(leaf, written)) continue;
    found.blocking++;
    found.blocking_cost += LAUNCH_COST + node_size(leaf);
  }
  return found;
}

/* NULL stands for the whole buffer. */
static clune_status copy_out(Buffer *buffer, const Layout *written) {
  for (Node *leaf = buffer->readers, *next = NULL; leaf; leaf = next) {
    next = leaf->next_reader;
    if (!written || is_in_the_way(leaf, written)) TRY(schedule_copy_out(leaf));
  }
  return CLUNE_OK;
}

/* Saves only the elements that are about to go. The old values are put together if ever wanted. */
static clune_status patch_readers(Buffer *buffer, const Layout *written) {
  Node *saved = NULL, *whole = NULL, *patch = NULL;
  int patches = buffer->patches;
  clune_status status = node_leaf(buffer, written, &saved);
  if (!status) status = schedule_copy_out(saved);
  if (!status) status = node_leaf(buffer, &(Layout){{1, {buffer->size}}, {1}}, &whole);
  if (!status) status = node_patch(whole, saved, written, &patch);
  while (!status && whole->next_reader) node_become_view(whole->next_reader, patch);
  buffer->patches = patches + !status;
  nodes_release((Node *[]){saved, whole, patch}, 3);
  return status;
}

/* Leaves all readers with one copy of the buffer, and its array with another. */
static clune_status part_from_readers(Buffer *buffer, Buffer **replacement) {
  Buffer *copy = NULL;
  TRY(buffer_duplicate(buffer, &copy));
  if (!buffer->shared) {
    *replacement = copy;
    return CLUNE_OK;
  }
  while (buffer->readers) node_move_leaf(buffer->readers, copy);
  buffer_release(copy);
  return CLUNE_OK;
}

clune_status schedule_clear_readers(Buffer *buffer, const Layout *written, Buffer **replacement) {
  Survey found = survey(buffer, written);
  bool is_crowded = found.count > MOST_PASSED;
  if (!found.blocking && !is_crowded) return CLUNE_OK;
  bool is_large = buffer->size > LAUNCH_COST;
  if (is_crowded && !buffer->host && found.elements < buffer->size) return copy_out(buffer, NULL);
  if (!is_crowded && is_large && found.blocking_cost < buffer->size / 2 + LAUNCH_COST)
    return copy_out(buffer, written);
  if (is_large && !found.has_border && !buffer->shared && buffer->patches < MOST_PATCHES &&
      shape_size(&written->shape) * PATCH_PART <= buffer->size)
    return patch_readers(buffer, written);
  return part_from_readers(buffer, replacement);
}

clune_status schedule_clear_all_readers(Buffer *buffer, Buffer **replacement) {
  return schedule_clear_readers(buffer, &(Layout){{1, {buffer->size}}, {1}}, replacement);
}
