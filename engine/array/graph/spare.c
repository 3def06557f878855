#include "array/graph/spare.h"

/* Reuse would hide a use after release from AddressSanitizer. */
#ifdef __SANITIZE_ADDRESS__
enum { REUSE = false };
#else
enum { REUSE = true };
#endif

static void free_spares(clune_context *context, void *state) {
  (void)context;
  for (SpareList *list = state; list < (SpareList *)state + SPARE_KINDS; list++) {
    for (Spare *next = NULL; list->first; list->first = next) {
      next = list->first->next;
      free(list->first);
    }
    list->count = 0;
  }
}

static void close_spares(clune_context *context, void *state) {
  free_spares(context, state);
  free(state);
}

void *spare_allocate(clune_context *context, size_t size) {
  Attachment *attachment = &context->attachments[ATTACHMENT_SPARES];
  if (REUSE && !attachment->state) {
    SpareList *lists = calloc(SPARE_KINDS, sizeof *lists);
    if (lists) *attachment = (Attachment){lists, free_spares, close_spares};
  }
  return malloc(size);
}
