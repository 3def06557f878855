#include "array/graph/ledger.h"

#include <stdlib.h>

static void empty_list(Link *list) {
  while (!link_is_empty(list)) link_remove(list->next);
}

/* Arrays may outlive the close. */
static void close_ledger(clune_context *context, void *state) {
  (void)context;
  Ledger *ledger = state;
  empty_list(&ledger->pending);
  empty_list(&ledger->shrinking);
  empty_list(&ledger->orphans);
  empty_list(&ledger->seen_orphans);
  free(ledger);
}

void ledger_start(Ledger *ledger) {
  *ledger = (Ledger){0};
  link_init(&ledger->pending);
  link_init(&ledger->shrinking);
  link_init(&ledger->orphans);
  link_init(&ledger->seen_orphans);
}

void ledger_move(Ledger *to, Ledger *from) {
  link_move_all(&to->pending, &from->pending);
  link_move_all(&to->shrinking, &from->shrinking);
  link_move_all(&to->orphans, &from->orphans);
  link_move_all(&to->seen_orphans, &from->seen_orphans);
  from->recorded = 0;
}

Ledger *ledger_open(clune_context *context) {
  Ledger *ledger = malloc(sizeof *ledger);
  if (!ledger) return NULL;
  ledger_start(ledger);
  context->attachments[ATTACHMENT_LEDGER] = (Attachment){.state = ledger, .close = close_ledger};
  return ledger;
}

void ledger_disown(Buffer *buffer) {
  Ledger *ledger = buffer->context->attachments[ATTACHMENT_LEDGER].state;
  if (!ledger || !buffer->readers || buffer->size <= HOST_COPY_LIMIT) return;
  link_remove(&buffer->orphaned);
  link_push(&ledger->orphans, &buffer->orphaned);
  ledger->disowned++;
}
