#include "array/schedule/schedule.h"

#include "array/attachments.h"
#include "array/run/builtin.h"
#include "array/run/constants.h"
#include "array/run/interpreter.h"
#include "array/run/map.h"
#include "array/run/moves.h"
#include "array/run/rows.h"
#include "array/schedule/general.h"
#include "array/schedule/workspace.h"
#include "runtime/budget.h"

#include <stdlib.h>
#include <string.h>

enum { FREELY = MAY_RESHAPE | MAY_KEEP | MAY_FORESEE, TEMPLATE_BYTES = 160 };

static void close_workspace(clune_context *context, void *state) {
  (void)context;
  free(state);
}

clune_status workspace_of(clune_context *context, Workspace **workspace) {
  Attachment *attachment = &context->attachments[ATTACHMENT_SCHEDULE];
  if (!attachment->state)
    *attachment = (Attachment){calloc(1, sizeof(Workspace)), .close = close_workspace};
  *workspace = attachment->state;
  return *workspace ? CLUNE_OK : NO_MEMORY(context);
}

/* One kernel that is wanted, and what stands in its way. */
typedef struct Job {
  clune_context *context;
  Request request;
  const GapCopy *rim;
  Buffer *box;           /* of schedule_store_box */
  const Node *reduction; /* for the reduction template, which writes to `result` */
  cl_mem result;
  Plan *plan; /* for a caller's template */
  TemplateShape shape;
  Text *explanation;

  Node *first; /* to be computed before another attempt */
  bool done;
} Job;

static clune_status refuse_arguments(clune_context *context) {
  return FAIL(
      &context->error, CLUNE_UNSUPPORTED,
      "these arrays need more than the device's %zu bytes of kernel arguments; copy some of "
      "the views first",
      context->traits.argument_bytes);
}

/* Running a plan */

static clune_status launch_reduction(const Job *job, Instance *instance) {
  const Total *total = &job->reduction->total;
  FoldOperation operation = total->op == CLUNE_ADD        ? FOLD_ADD
                            : total->op == CLUNE_MULTIPLY ? FOLD_MULTIPLY
                            : total->op == CLUNE_MINIMUM  ? FOLD_LEAST
                                                          : FOLD_GREATEST;
  double length = (double)total->lines.length;
  Builtin builtin = {total->label, operation, job->reduction->dtype, length,
                     total->averages ? length : 1};
  BuiltinEnv env;
  Fold fold;
  builtin_fold(job->context, &builtin, job->request.shape, total->element_bytes, &env, &fold);
  return reduce_launch(&fold, total->lines, job->result, instance);
}

static clune_status launch(const Job *job, Workspace *workspace, const Interpretation *general) {
  Plan *plan = &workspace->instance.plan;
  TRY(plan_upload(plan));
  TRY(budget_allow(job->context, (double)plan->parts[0].size * workspace->lowering.cost));
  if (job->reduction) return launch_reduction(job, &workspace->instance);
  if (job->rim && plan->has_totals) TRY(gaps_launch(job->context, job->rim));
  if (general) return interpreter_run(plan, *general);
  if (plan->has_totals) return rows_launch(plan, workspace->lowering.label);
  if (!job->rim && plan->parts[0].size <= LARGEST_MOVE && plan->used.parts == 1 &&
      moves_can_run(plan))
    return moves_launch(plan, false);
  return job->box ? schedule_launch_box(plan, job->box, job->rim) : map_launch(&(Map){plan});
}

static clune_status run(Job *job, Workspace *workspace, const Interpretation *general) {
  const Lowering *lowering = &workspace->lowering;
  Buffer *buffers[MAX_KEPT] = {NULL};
  clune_status status = CLUNE_OK;
  for (int k = 0; k < lowering->kept_count && !status; k++) {
    const Node *node = lowering->kept[k].node;
    status = buffer_new(job->context, node->dtype, node_size(node), &buffers[k]);
    if (!status)
      workspace->instance.plan.memories[lowering->kept[k].memory] =
          (Memory){buffers[k]->block->memory, buffers[k], node->dtype, true};
  }
  int asked = job->request.purpose == TO_COMPUTE ? job->request.count : 0;
  if (status == CLUNE_DEVICE_MEMORY && lowering->kept_count > asked) {
    job->request.manner = (job->request.manner & ~(unsigned)(MAY_KEEP | MAY_FORESEE)) | FRUGAL;
    status = CLUNE_OK;
  } else if (!status) {
    status = launch(job, workspace, general);
    job->done = !status;
  }
  if (job->done) lowering_mark_used(lowering);
  for (int k = 0; k < lowering->kept_count; k++) node_retain(lowering->kept[k].node);
  for (int k = 0; k < lowering->kept_count; k++) {
    if (job->done) node_become_leaf(lowering->kept[k].node, buffers[k]);
    node_release(lowering->kept[k].node);
    buffer_release(buffers[k]);
  }
  return status;
}

/* Attempts */

static bool arrange(const Job *job, Plan *plan) {
  if (plan->has_totals) return rows_arrange(plan);
  if (!job->plan && !job->reduction) return map_arrange(&(Map){plan, job->rim});
  plan_set_width(plan, job->shape.width, job->shape.unaligned, false);
  return plan_seal(plan, job->shape.argument_bytes);
}

/* The node of a step, if it is small enough to be worth a launch that saves a build. */
static Node *small_node_of(const Lowering *lowering, int step) {
  for (const Seen *seen = lowering->seen + lowering->seen_count - 1; seen >= lowering->seen; seen--)
    if (seen->latest != NONE && lowering->visits[seen->latest].step == step && !seen->is_root &&
        node_size(seen->node) <= HOST_COPY_LIMIT && !seen->node->computed)
      return seen->node;
  return NULL;
}

static clune_status run_elementwise(Job *job, Workspace *workspace) {
  const Plan *plan = &workspace->instance.plan;
  bool is_modest = job->request.manner & MODEST;
  Interpretation choice = is_modest ? general_choice_for_piece(plan) : general_choice(plan);
  if (choice.first != NONE && (job->first = small_node_of(&workspace->lowering, choice.first))) {
    job->request.manner |= MODEST;
    return CLUNE_OK;
  }
  if (choice.first != NONE || !choice.dtype) return run(job, workspace, NULL);
  if (choice.fits || is_modest) return run(job, workspace, choice.fits ? &choice : NULL);
  job->request.manner |= MODEST;
  return CLUNE_OK;
}

static clune_status explain(Job *job, Plan *plan) {
  if (plan->has_totals)
    rows_write_source(plan, job->explanation);
  else
    map_write_source(&(Map){plan}, job->explanation);
  job->done = true;
  return CLUNE_OK;
}

/* With no node to compute first, all that is left is to ask for less. */
static clune_status retreat(Job *job) {
  unsigned extras = job->request.manner & (MODEST | MAY_KEEP | MAY_RESHAPE);
  if (!extras) return refuse_arguments(job->context);
  job->request.manner &= ~(extras & MODEST ? (unsigned)MODEST : FREELY);
  job->request.manner |= COMPILED;
  return CLUNE_OK;
}

static __attribute__((noinline)) clune_status attempt(Job *job) {
  Workspace *workspace = NULL;
  TRY(workspace_of(job->context, &workspace));
  Lowering *lowering = &workspace->lowering;
  Plan *plan = job->plan ? job->plan : &workspace->instance.plan;
  plan_start(plan, job->context);
  job->first = NULL;
  if (!lower(lowering, &job->request, plan))
    return (job->first = lowering->need.node) ? CLUNE_OK : retreat(job);
  if (!arrange(job, plan))
    return (job->first = lowering_choose_piece(lowering, lowering->cost * 2 / 3)) ? CLUNE_OK
                                                                                  : retreat(job);
  if (job->explanation) return explain(job, plan);
  if (job->plan) {
    TRY(plan_upload(plan));
    TRY(budget_allow(job->context, (double)plan->parts[0].size * lowering->cost));
    lowering_mark_used(lowering);
    job->done = true;
    return CLUNE_OK;
  }
  bool is_plain = !job->reduction && !job->rim && !plan->has_totals && plan->used.parts == 1;
  return is_plain && !(job->request.manner & COMPILED) ? run_elementwise(job, workspace)
                                                       : run(job, workspace, NULL);
}

static clune_status compute(Node *const *nodes, int count, unsigned manner);

static clune_status compute_first(const Job *job) {
  Node *node = node_retain(job->first);
  clune_status status = compute(&node, 1, FREELY | (job->request.manner & MODEST));
  node_release(node);
  return status;
}

static clune_status finish(Job *job) {
  while (!job->done) {
    TRY(attempt(job));
    if (job->first) TRY(compute_first(job));
  }
  return CLUNE_OK;
}

/* Nodes that no elementwise kernel can give */

static clune_status reduce_into(Node *node, Buffer *buffer) {
  Job job = {
      node->context,
      {TO_READ, MAY_KEEP | MAY_FORESEE, &node->operands[0]->layout.shape, NULL, node->operands, 1},
      .reduction = node,
      .result = buffer->block->memory,
      .shape = {1, false, TEMPLATE_BYTES}};
  return finish(&job);
}

static clune_status join_into(Node *node, Buffer *buffer) {
  Region target = {buffer->block->memory, node->dtype, layout_dense(&node->layout.shape)};
  for (int k = 0; k < node->operand_count; k++) {
    target.layout.shape = node->operands[k]->layout.shape;
    TRY(schedule_store(node->operands[k], &target));
    target.layout.offset +=
        target.layout.shape.dims[node->axis] * target.layout.strides[node->axis];
  }
  return CLUNE_OK;
}

/* A chain of patches takes one copy of the whole. */
static clune_status patch_into(Node *node, Buffer *buffer) {
  Region target = {buffer->block->memory, node->dtype, layout_dense(&node->layout.shape)};
  Node *whole = node->operands[0];
  Node *beneath = whole->kind == NODE_VIEW ? whole->operands[0] : whole;
  TRY(beneath->kind == NODE_PATCH ? patch_into(beneath, buffer) : schedule_store(whole, &target));
  target.layout = *node->patched;
  return schedule_store(node->operands[1], &target);
}

static __attribute__((noinline)) clune_status compute_whole(Node *node) {
  Buffer *buffer = NULL;
  TRY(buffer_new(node->context, node->dtype, node_size(node), &buffer));
  node_note_pass(node);
  clune_status status = !node_size(node)           ? CLUNE_OK
                        : node->kind == NODE_JOIN  ? join_into(node, buffer)
                        : node->kind == NODE_PATCH ? patch_into(node, buffer)
                        : node->kind == NODE_REDUCE && node->total.summation == SUMMATION_LONG
                            ? reduce_into(node, buffer)
                            : refuse_arguments(node->context);
  if (!status) node_become_leaf(node, buffer);
  buffer_release(buffer);
  return status;
}

static clune_status compute_each(Node *const *nodes, int count, unsigned manner) {
  for (int k = 0; k < count; k++)
    if (!nodes[k]->computed) TRY(compute(&nodes[k], 1, manner));
  return CLUNE_OK;
}

/* Leaves out the nodes that other work has computed on its way. */
static int drop_computed(Node **nodes, int count) {
  int left = 0;
  for (int k = 0; k < count; k++)
    if (!nodes[k]->computed) nodes[left++] = nodes[k];
  return left;
}

static clune_status compute(Node *const *nodes, int count, unsigned manner) {
  if (!node_size(nodes[0]))
    return count > 1 ? compute_each(nodes, count, manner) : compute_whole(nodes[0]);
  Node *left[MAX_FUSED_INPUTS];
  memcpy(left, nodes, (size_t)count * sizeof *left);
  Job job = {nodes[0]->context, {TO_COMPUTE, manner, &nodes[0]->layout.shape, NULL, left, count}};
  while ((job.request.count = drop_computed(left, job.request.count))) {
    clune_status status = attempt(&job);
    if (status == CLUNE_UNSUPPORTED && job.request.count > 1)
      return compute_each(left, job.request.count, manner);
    if (status || job.done) return status;
    if (!job.first) continue;
    if (job.first == left[0] && job.request.count == 1) return compute_whole(job.first);
    TRY(compute_first(&job));
  }
  return CLUNE_OK;
}

clune_status schedule_compute(Node *const *nodes, int count) {
  TRY(schedule_shorten(nodes, count));
  return compute(nodes, count, FREELY);
}

clune_status schedule_compute_exactly(Node *const *nodes, int count) {
  return compute(nodes, count, MAY_RESHAPE | MAY_KEEP);
}

clune_status schedule_compute_totals(Node *node, int depth) {
  clune_status status = CLUNE_OK;
  node_retain(node);
  if (node->kind == NODE_REDUCE && node->total.summation == SUMMATION_LONG)
    status = schedule_compute(&node, 1);
  for (int k = 0; depth && !status && node->kind == NODE_OP && k < node->operand_count; k++)
    status = schedule_compute_totals(node->operands[k], depth - 1);
  node_release(node);
  return status;
}

clune_status schedule_store_box(Node *source, const Region *target, Buffer *buffer,
                                const GapCopy *rim) {
  if (!shape_size(&target->layout.shape)) return CLUNE_OK;
  Job job = {source->context,
             {TO_STORE, FREELY, &target->layout.shape, NULL, &source, 1, target, 1},
             rim,
             buffer};
  TRY(schedule_shorten(&source, 1));
  return finish(&job);
}

clune_status schedule_store(Node *source, const Region *target) {
  return schedule_store_box(source, target, NULL, NULL);
}

clune_status schedule_read(clune_context *context, const Request *request, TemplateShape shape,
                           Plan *plan) {
  Job job = {context, *request, .plan = plan, .shape = shape};
  TRY(schedule_shorten(request->nodes, request->count));
  return finish(&job);
}

clune_status schedule_explain(Node *node, Text *text) {
  Region target = {NULL, node->dtype, layout_dense(&node->layout.shape)};
  Job job = {node->context,
             {TO_STORE, MAY_RESHAPE | FRUGAL, &node->layout.shape, NULL, &node, 1, &target, 1},
             .explanation = text};
  return finish(&job);
}
