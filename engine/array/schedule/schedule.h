/* The scheduler: every decision on when pending work runs, what shares a kernel, and what is
 * stored. */
#ifndef ARRAY_SCHEDULE_SCHEDULE_H
#define ARRAY_SCHEDULE_SCHEDULE_H

#include "array/run/gaps.h"
#include "array/schedule/lowering.h"

/* schedule.c: from nodes to kernels */

/* Turns each node into a leaf over a dense buffer of its own. They have one shape, and there are
 * at most MAX_FUSED_INPUTS. */
clune_status schedule_compute(Node *const *nodes, int count);
/* The same for nodes that are known to be all that later work needs. */
clune_status schedule_compute_exactly(Node *const *nodes, int count);

/* Computes the long reductions that lie within `depth` operations of a node. Their kernels may
 * store other parts of its graph on the way. */
clune_status schedule_compute_totals(Node *node, int depth);

/* Broadcasts `source` into a region of its dtype that the barrier or array_new gave. */
clune_status schedule_store(Node *source, const Region *target);
/* The same for a region that leaves only a thin rim of its buffer. `rim` may be NULL. */
clune_status schedule_store_box(Node *source, const Region *target, Buffer *buffer,
                                const GapCopy *rim);

/* An arranged plan for a template, after computing what it cannot take. */
typedef struct TemplateShape {
  int width;
  bool unaligned;
  size_t argument_bytes;
} TemplateShape;
clune_status schedule_read(clune_context *context, const Request *request, TemplateShape shape,
                           Plan *plan);

clune_status schedule_explain(Node *node, Text *text);

/* cuts.c: graphs that grow without end */

/* Call for each node that an array is made of. */
clune_status schedule_recorded(Node *node);
/* Computes the start of a long graph that is about to be used. */
clune_status schedule_shorten(Node *const *nodes, int count);

/* stores.c: small stores, which wait for one another */

/* As schedule_store, into a buffer in place. False in `queued` leaves the store to the caller. */
clune_status schedule_queue_store(Node *source, Buffer *buffer, const Layout *layout, bool *queued);
/* map_launch for the plan of schedule_store_box, which may wait for the stores to its rim. */
clune_status schedule_launch_box(Plan *plan, Buffer *buffer, const GapCopy *rim);
/* schedule_compute for a leaf. */
clune_status schedule_copy_out(Node *leaf);

/* readers.c: before a write */

bool schedule_has_readers(const Buffer *buffer, const Layout *written);
/* Afterwards no leaf reads those elements of the buffer, or else `replacement` is set to a copy
 * that none reads. */
clune_status schedule_clear_readers(Buffer *buffer, const Layout *written, Buffer **replacement);
/* The same for a write to any of the elements. */
clune_status schedule_clear_all_readers(Buffer *buffer, Buffer **replacement);

/* relief.c: pending work must not pin memory. These may compute anything, so no plan may be open.
 * They only save memory, and so never fail. */

/* Call once an array's large buffer has been swapped for another. */
void schedule_relieve_swapped(Buffer *buffer);
/* Call often. */
void schedule_relieve(clune_context *context);

#endif
