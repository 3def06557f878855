/* What a context has pending, in lists for the scheduler to look through. They own nothing: a
 * member leaves when it is released. Each has the latest first. */
#ifndef ARRAY_GRAPH_LEDGER_H
#define ARRAY_GRAPH_LEDGER_H

#include "array/attachments.h"
#include "array/graph/node.h"

typedef struct Ledger {
  Link pending;   /* every operation that is not computed */
  Link shrinking; /* those that no kernel has used, and that are far smaller than what they read */
  Link orphans, seen_orphans; /* large buffers that only leaves keep alive */
  /* New operations, shrinking nodes and orphans since the scheduler last looked at each. */
  int recorded, shrunk, disowned;
  bool starved; /* an allocation has failed since then */
} Ledger;

void ledger_start(Ledger *ledger);
/* Empties the lists of `from` into those of `to`, as their oldest members. */
void ledger_move(Ledger *to, Ledger *from);

/* NULL if there is no memory for it. */
Ledger *ledger_open(clune_context *context);

static inline Ledger *ledger_of(clune_context *context) {
  Ledger *ledger = context->attachments[ATTACHMENT_LEDGER].state;
  return ledger ? ledger : ledger_open(context);
}

/* Call when a buffer's array lets go of it, before the release. */
void ledger_disown(Buffer *buffer);

static inline bool buffer_is_orphan(const Buffer *buffer) {
  return !link_is_empty(&buffer->orphaned);
}

#endif
