/* A small result is computed before it can keep a large buffer alive. */
#include "array/schedule/schedule.h"

#include "array/graph/ledger.h"

enum {
  MOST_SHRINKING = 16,
  MOST_UNSEEN_ORPHANS = 16,
  SMALL_PART = 8, /* of a buffer, or of the memory */
  MOST_SCANNED = 4096
};

static bool is_under_pressure(const clune_context *context) {
  return context->stats.bytes_live > context->settings.memory_limit / 2;
}

/* Leaves the newest few waiting, since a kernel may yet take them in. */
static void compute_shrinking(clune_context *context, Ledger *ledger, int spared) {
  ledger->shrunk = 0;
  const Link *link = ledger->shrinking.next;
  int count = 0;
  uint64_t held = 0;
  for (; link != &ledger->shrinking; link = link->next) {
    held += LINK_OWNER(link, Node, shrinking)->weight.all.bytes;
    if (count >= SMALL_PART / 2 && held > context->settings.memory_limit / SMALL_PART &&
        spared > count)
      spared = count;
    count++;
  }
  for (; count > spared && !link_is_empty(&ledger->shrinking); count--) {
    Node *oldest = node_retain(LINK_OWNER(ledger->shrinking.previous, Node, shrinking));
    link_remove(&oldest->shrinking);
    (void)schedule_compute(&oldest, 1);
    node_release(oldest);
  }
}

static bool is_small_reader(const Node *leaf, bool even_used) {
  return (even_used || !leaf->passes) && node_size(leaf) * SMALL_PART <= leaf->buffer->size;
}

/* Most leaves that a kernel has read are garbage that has yet to be collected. */
static void copy_out_small(Buffer *buffer, bool even_used) {
  /* An orphan that turns up during a capture may be nothing to do with it. */
  if (buffer->context->tape && buffer->capture != buffer->context->capture) return;
  int64_t elements = 0;
  for (const Node *leaf = buffer->readers; leaf; leaf = leaf->next_reader)
    if (is_small_reader(leaf, even_used)) elements += node_size(leaf);
  if (elements > buffer->size / 2) return;
  buffer_retain(buffer);
  for (Node *leaf = buffer->readers, *next = NULL; leaf; leaf = next) {
    next = leaf->next_reader;
    if (is_small_reader(leaf, even_used) && schedule_copy_out(leaf)) break;
  }
  buffer_release(buffer);
}

static void look_at_orphans(Ledger *ledger, Link *list, bool even_used) {
  while (!link_is_empty(list)) {
    Buffer *buffer = LINK_OWNER(list->next, Buffer, orphaned);
    link_remove(&buffer->orphaned);
    link_push(&ledger->seen_orphans, &buffer->orphaned);
    copy_out_small(buffer, even_used);
  }
  ledger->disowned = 0;
}

static uint64_t orphan_bytes(Node *node, uint64_t serial) {
  if (node->visit == serial) return 0;
  node->visit = serial;
  uint64_t bytes = 0;
  if (node->buffer && node->buffer->visit != serial && buffer_is_orphan(node->buffer)) {
    node->buffer->visit = serial;
    bytes = buffer_bytes(node->buffer);
  }
  for (int k = 0; k < node->operand_count; k++) bytes += orphan_bytes(node->operands[k], serial);
  return bytes;
}

/* The oldest array that is smaller than the dropped buffers which it alone, or first, keeps. */
static Node *find_hoarder(clune_context *context, const Ledger *ledger) {
  int scanned = 0;
  for (const Link *link = ledger->pending.previous;
       link != &ledger->pending && scanned < MOST_SCANNED; link = link->previous) {
    Node *node = LINK_OWNER(link, Node, pending);
    if (!node->owned || node->weight.all.bytes <= node_bytes(node)) continue;
    scanned += 1 + node->weight.depth;
    if (orphan_bytes(node, ++context->serial) > node_bytes(node)) return node;
  }
  return NULL;
}

static void relieve_all(clune_context *context, Ledger *ledger) {
  compute_shrinking(context, ledger, 0);
  while (!link_is_empty(&ledger->seen_orphans)) {
    Link *link = ledger->seen_orphans.next;
    link_remove(link);
    link_push(&ledger->orphans, link);
  }
  look_at_orphans(ledger, &ledger->orphans, true);
  for (Node *node = NULL;
       (ledger->starved || is_under_pressure(context)) && (node = find_hoarder(context, ledger));) {
    clune_status status = schedule_compute(&node, 1);
    if (status) break;
  }
  ledger->starved = false;
  ledger->disowned = 0;
}

void schedule_relieve(clune_context *context) {
  Ledger *ledger = ledger_of(context);
  if (!ledger || context->paused_tape) return;
  if (ledger->shrunk) compute_shrinking(context, ledger, MOST_SHRINKING);
  if (ledger->starved || (ledger->disowned && is_under_pressure(context)))
    relieve_all(context, ledger);
  if (ledger->disowned >= MOST_UNSEEN_ORPHANS) look_at_orphans(ledger, &ledger->orphans, false);
}

void schedule_relieve_swapped(Buffer *buffer) {
  if (!buffer_is_orphan(buffer) || buffer->context->paused_tape) return;
  Ledger *ledger = ledger_of(buffer->context);
  if (!link_is_empty(&ledger->shrinking)) compute_shrinking(buffer->context, ledger, 0);
  copy_out_small(buffer, false);
}
