/* Small stores wait as the parts of one plan, which the runtime has launched before any other
 * command. Copies and fills may depend on one another. Other stores may only overwrite one another,
 * and are few, since each new list of them is a build. A store to most of a small array waits
 * before them all, so that its launch may carry them. */
#include "array/schedule/schedule.h"

#include "array/attachments.h"
#include "array/run/interpreter.h"
#include "array/run/map.h"
#include "array/run/moves.h"
#include "array/schedule/general.h"
#include "array/schedule/workspace.h"
#include "runtime/budget.h"
#include "runtime/postponed.h"
#include "runtime/transfer.h"

#include <stdlib.h>

enum {
  MOST_EXPRESSIONS = 4,
  MOST_STEPS = 24, /* of one store */
  LARGEST_STORE = 1 << 18,
  LARGEST_ORDERED = 1 << 14 /* in all, since one group does them */
};

typedef struct Queue {
  Plan plan;
  bool ordered, reads_written;
  Carrier carrier;
  Buffer *carried[MAX_MEMORIES + 2]; /* all that it uses */
  int carried_count;
} Queue;

static void release_carried(Queue *queue) {
  while (queue->carried_count) buffer_release(queue->carried[--queue->carried_count]);
}

static void empty(Queue *queue) {
  for (int k = 0; k < queue->plan.used.memories; k++)
    buffer_release(queue->plan.memories[k].buffer);
  plan_start(&queue->plan, queue->plan.context);
  queue->ordered = queue->reads_written = false;
}

static void close_queue(clune_context *context, void *state) {
  (void)context;
  release_carried(state);
  empty(state);
  free(state);
}

static bool is_dense_fill(const Plan *plan, const Part *part) {
  return part->end_step == part->first_step + 1 &&
         plan->steps[part->first_step].kind == STEP_SCALAR &&
         (!part->shape.ndim ||
          (part->shape.ndim == 1 && plan->ports[part->first_output].strides[0] == 1));
}

/* These take no kernel. Doing them again after a failure does no harm. */
static clune_status fill_each(const Plan *plan) {
  for (const Part *part = plan->parts; part < plan->parts + plan->used.parts; part++) {
    const Port *port = &plan->ports[part->first_output];
    size_t size = dtype_size(port->dtype);
    TRY(transfer_fill(plan->context, plan->memories[port->memory].handle,
                      (size_t)port->offset * size, (size_t)part->size * size,
                      &plan->constants[plan->steps[part->first_step].source].value, size));
  }
  return CLUNE_OK;
}

static clune_status launch(Queue *queue) {
  Plan *plan = &queue->plan;
  int fills = 0;
  while (fills < plan->used.parts && is_dense_fill(plan, &plan->parts[fills])) fills++;
  if (fills == plan->used.parts) return fill_each(plan);
  bool are_moves = moves_can_run(plan);
  if (are_moves && plan->used.parts > 1) return moves_launch(plan, queue->ordered);
  Map map = {plan, NULL, queue->ordered};
  map_arrange(&map);
  if (plan->used.parts == 1) {
    Interpretation choice = general_choice(plan);
    if (choice.dtype && choice.first == NONE && choice.fits) return interpreter_run(plan, choice);
  }
  return are_moves ? moves_launch(plan, false) : map_launch(&map);
}

static clune_status flush(clune_context *context) {
  Queue *queue = context->attachments[ATTACHMENT_STORES].state;
  bool carries = queue->carrier.launch.kernel;
  bool rides = carries && riders_fit(&queue->carrier, &queue->plan);
  if (carries) TRY(carrier_launch(context, &queue->carrier, rides ? &queue->plan : NULL));
  release_carried(queue);
  if (!rides) TRY(launch(queue));
  empty(queue);
  return CLUNE_OK;
}

static clune_status queue_of(clune_context *context, Queue **queue) {
  Attachment *attachment = &context->attachments[ATTACHMENT_STORES];
  if (!attachment->state) {
    Queue *made = calloc(1, sizeof *made);
    if (!made) return NO_MEMORY(context);
    plan_start(&made->plan, context);
    *attachment = (Attachment){made, .close = close_queue};
  }
  *queue = attachment->state;
  return CLUNE_OK;
}

static bool ports_overlap(const Plan *plan, const Part *part, const Port *port,
                          const Part *other_part, const Port *other) {
  if (port_is_index(port) || port_is_index(other) ||
      plan->memories[port->memory].handle != plan->memories[other->memory].handle)
    return false;
  if (port->border != NONE || other->border != NONE) return true;
  Layout a = {part->shape, .offset = port->offset},
         b = {other_part->shape, .offset = other->offset};
  for (int axis = 0; axis < a.shape.ndim; axis++) a.strides[axis] = port->strides[axis];
  for (int axis = 0; axis < b.shape.ndim; axis++) b.strides[axis] = other->strides[axis];
  return layouts_may_overlap(&a, &b);
}

/* Notes how the last part depends on the others. */
static void find_dependence(const Plan *plan, bool *ordered, bool *reads_written) {
  const Part *last = &plan->parts[plan->used.parts - 1];
  for (const Part *part = plan->parts; part < last; part++)
    for (int k = part->first_port; k < part->end_port; k++)
      for (int own = last->first_port; own < last->end_port; own++) {
        int writes = (k >= part->first_output) + (own >= last->first_output);
        if (!writes || (writes == 2 ? *ordered : *reads_written) ||
            !ports_overlap(plan, part, &plan->ports[k], last, &plan->ports[own]))
          continue;
        *ordered = true;
        *reads_written |= writes == 1;
      }
}

static bool writes_one_memory(const Plan *plan) {
  int written = 0;
  for (int k = 0; k < plan->used.memories; k++) written += plan->memories[k].written;
  return written == 1;
}

/* Whether the last part can stay. If so, notes what it depends on. */
static bool accept(Queue *queue) {
  Plan *plan = &queue->plan;
  const Part *last = &plan->parts[plan->used.parts - 1];
  if (last->end_step - last->first_step > MOST_STEPS || plan->used.lookups) return false;
  bool ordered = queue->ordered, reads_written = queue->reads_written;
  find_dependence(plan, &ordered, &reads_written);
  int64_t size = 0;
  for (int k = 0; k < plan->used.parts; k++) size += plan->parts[k].size;
  if (ordered && size > (plan->context->traits.gpu_shaped ? LARGEST_ORDERED : LARGEST_STORE))
    return false;
  if (!moves_can_run(plan) && (reads_written || plan->used.parts > MOST_EXPRESSIONS ||
                               !writes_one_memory(plan) || !map_arrange(&(Map){plan})))
    return false;
  queue->ordered = ordered;
  queue->reads_written = reads_written;
  return true;
}

static bool reads_from_host(const Plan *plan) {
  for (int k = 0; k < plan->used.memories; k++) {
    const Buffer *buffer = plan->memories[k].buffer;
    if (buffer && !plan->memories[k].written && (buffer->device_stale || buffer->shared))
      return true;
  }
  return false;
}

static bool try_to_add(Queue *queue, Lowering *lowering, Node *source, Buffer *buffer,
                       const Layout *layout) {
  Plan *plan = &queue->plan;
  Extent used = plan->used;
  bool wide = plan->wide;
  Region target = {buffer->block->memory, buffer->dtype, *layout};
  Request request = {TO_STORE, 0, &layout->shape, NULL, &source, 1, &target, 1};
  if (!lower(lowering, &request, plan)) return false;
  if (reads_from_host(plan) || !accept(queue)) {
    plan->used = used;
    plan->wide = wide;
    return false;
  }
  for (int k = used.memories; k < plan->used.memories; k++) {
    if (plan->memories[k].written) plan->memories[k].buffer = buffer;
    buffer_retain(plan->memories[k].buffer);
  }
  lowering_mark_used(lowering);
  plan->context->postponed = flush;
  return true;
}

clune_status schedule_queue_store(Node *source, Buffer *buffer, const Layout *layout,
                                  bool *queued) {
  clune_context *context = buffer->context;
  *queued = false;
  if (!context->settings.fuse || buffer->shared || shape_size(&layout->shape) > LARGEST_STORE ||
      source->weight.depth > MOST_STEPS)
    return CLUNE_OK;
  Queue *queue = NULL;
  Workspace *workspace = NULL;
  TRY(queue_of(context, &queue));
  TRY(workspace_of(context, &workspace));
  *queued = try_to_add(queue, &workspace->lowering, source, buffer, layout);
  if (*queued || !queue->plan.used.parts) return CLUNE_OK;
  TRY(postponed_run(context));
  *queued = try_to_add(queue, &workspace->lowering, source, buffer, layout);
  return CLUNE_OK;
}

static bool has_shared(const Plan *plan) {
  for (int k = 0; k < plan->used.memories; k++)
    if (plan->memories[k].buffer && plan->memories[k].buffer->shared) return true;
  return false;
}

clune_status schedule_launch_box(Plan *plan, Buffer *buffer, const GapCopy *rim) {
  clune_context *context = plan->context;
  Map map = {plan, rim};
  if (!context->settings.fuse || buffer->shared || has_shared(plan) || !map_can_carry(&map))
    return map_launch(&map);
  Queue *queue = NULL;
  TRY(queue_of(context, &queue));
  TRY(postponed_run(context));
  TRY(budget_check(context));
  map.carrier = &queue->carrier;
  TRY(map_launch(&map));
  queue->carried[queue->carried_count++] = buffer_retain(buffer);
  if (rim) queue->carried[queue->carried_count++] = buffer_retain(rim->from);
  for (int k = 0; k < plan->used.memories; k++)
    if (plan->memories[k].buffer)
      queue->carried[queue->carried_count++] = buffer_retain(plan->memories[k].buffer);
  context->postponed = flush;
  return CLUNE_OK;
}

clune_status schedule_copy_out(Node *leaf) {
  Buffer *copy = NULL;
  TRY(buffer_new(leaf->context, leaf->dtype, node_size(leaf), &copy));
  Region target = {copy->block->memory, leaf->dtype, layout_dense(&leaf->layout.shape)};
  bool queued = !node_size(leaf);
  clune_status status =
      queued ? CLUNE_OK : schedule_queue_store(leaf, copy, &target.layout, &queued);
  if (!status && !queued) status = schedule_store(leaf, &target);
  if (!status) node_become_leaf(leaf, copy);
  buffer_release(copy);
  return status;
}
