/* Lowers a request over domains, and starts again with other ones for as long as that helps. */
#include "array/schedule/lowering.h"

#include "array/run/interpreter.h"

#include <string.h>

/* A layout of the request's shape, by the positions that the kernel visits. */
static bool compose_root(Lowering *lowering, const Layout *layout, int copy, Frame *places) {
  const Domain *domain = lowering->domain;
  Frame positions = domain->positions;
  positions.offset += domain->offsets[copy];
  Layout ordered;
  if (lowering->request->order) ordered = layout_permute(layout, lowering->request->order);
  Split split;
  if (frame_compose(&domain->variables, &positions, lowering->request->order ? &ordered : layout,
                    places, &split))
    return true;
  lower_need(lowering, NEED_SPLIT, NULL, split.variable, split.inner);
  return false;
}

static int lower_root(Lowering *lowering, Node *node, int copy, Frame *frame) {
  Layout layout;
  layout_set_dense(&layout, &node->layout.shape);
  if (!shape_equal(&layout.shape, lowering->request->shape))
    layout = layout_broadcast(&layout, lowering->request->shape);
  if (!compose_root(lowering, &layout, copy, frame)) return NONE;
  bool again = lowering->request->purpose == TO_COMPUTE && node->passes;
  lowering->repeating += again;
  int step = lower_in(lowering, node, frame, 0);
  lowering->repeating -= again;
  return step;
}

static bool add_target(Lowering *lowering, const Region *target, int copy, int step) {
  Frame places;
  if (!compose_root(lowering, &target->layout, copy, &places)) return false;
  int memory = lower_add_memory(lowering, &(Memory){target->memory, NULL, target->dtype, true});
  return memory != NONE && lower_add_port(lowering, &places, memory, target->dtype, step) != NONE;
}

static bool add_result(Lowering *lowering, int root, const Frame *frame, int step) {
  Node *node = lowering->request->nodes[root];
  if (root == lowering->kept_count) {
    int memory = lower_add_memory(lowering, &(Memory){NULL, NULL, node->dtype, true});
    if (memory == NONE) return false;
    lowering->kept[lowering->kept_count++] = (Kept){node, memory};
  }
  return lower_add_port(lowering, frame, lowering->kept[root].memory, node->dtype, step) != NONE;
}

static bool add_outputs(Lowering *lowering, int copy, const short *steps) {
  const Request *request = lowering->request;
  for (int k = 0; k < request->target_count; k++)
    if (!add_target(lowering, &request->targets[k], copy,
                    request->purpose == TO_STORE ? steps[k] : NONE))
      return false;
  Frame positions = lowering->domain->positions;
  positions.offset += lowering->domain->offsets[copy];
  for (int k = 0; request->purpose == TO_COMPUTE && k < request->count; k++)
    if (!add_result(lowering, k, &positions, steps[k])) return false;
  return true;
}

static bool lower_part(Lowering *lowering, const Domain *domain) {
  const Request *request = lowering->request;
  Plan *plan = lowering->plan;
  if (plan->used.parts == lowering->limits.parts)
    return lower_need(lowering, NEED_ROOM, NULL, 0, 0) != NONE;
  Part *part = &plan->parts[plan->used.parts++];
  *part = (Part){domain->variables, .first_step = plan->used.steps, .first_port = plan->used.ports};
  lowering->domain = domain;
  lowering->frame_count = lowering->visit_count = 0;
  for (int k = 0; k < lowering->seen_count; k++) lowering->seen[k].latest = NONE;
  short steps[MAX_COPIES][MAX_FUSED_INPUTS] = {{0}};
  Frame frame;
  for (int copy = 0; copy < domain->copies; copy++)
    for (int k = 0; k < request->count; k++)
      if ((steps[copy][k] = (short)lower_root(lowering, request->nodes[k], copy, &frame)) == NONE)
        return false;
  part->end_step = plan->used.steps;
  part->first_output = plan->used.ports;
  for (int copy = 0; copy < domain->copies; copy++)
    if (!add_outputs(lowering, copy, steps[copy])) return false;
  if (domain == &lowering->domains[lowering->domain_count - 1] && !sharing_keep(lowering))
    return false;
  part->end_port = plan->used.ports;
  if (request->purpose == TO_READ) {
    plan->input_count = request->count;
    memcpy(plan->inputs, steps[0], (size_t)request->count * sizeof(short));
  }
  plan_finish_part(plan);
  return true;
}

static bool lower_parts(Lowering *lowering) {
  const Request *request = lowering->request;
  lowering->serial = ++lowering->plan->context->serial;
  lowering->seen_count = lowering->kept_count = 0;
  lowering->cost = lowering->reductions = lowering->repeating = 0;
  for (int k = 0; request->purpose == TO_COMPUTE && k < request->count; k++)
    lower_see(lowering, request->nodes[k])->is_root = true;
  for (int k = 0; k < lowering->domain_count; k++)
    if (!lower_part(lowering, &lowering->domains[k])) return false;
  return true;
}

/* Domains */

static void insert_variable(Domain *domain, int place, int64_t length, int64_t stride) {
  for (int k = domain->variables.ndim++; k > place; k--) {
    domain->variables.dims[k] = domain->variables.dims[k - 1];
    domain->positions.strides[k] = domain->positions.strides[k - 1];
  }
  domain->variables.dims[place] = length;
  domain->positions.strides[place] = stride;
}

static void remove_variable(Domain *domain, int place) {
  for (int k = place + 1; k < domain->variables.ndim; k++) {
    domain->variables.dims[k - 1] = domain->variables.dims[k];
    domain->positions.strides[k - 1] = domain->positions.strides[k];
  }
  domain->variables.ndim--;
}

/* With a variable for each axis, or with one for all. */
static void start_domains(Lowering *lowering, bool flat) {
  const Request *request = lowering->request;
  Domain *domain = lowering->domains;
  lowering->domain_count = domain->copies = 1;
  domain->variables.ndim = 0;
  domain->positions.offset = domain->offsets[0] = 0;
  lowering->plan->has_totals = false;
  int64_t stride = 1;
  for (int k = request->shape->ndim - 1; k >= 0; k--) {
    int64_t length = request->shape->dims[request->order ? request->order[k] : k];
    if (length > 1 && !flat) insert_variable(domain, 0, length, stride);
    stride *= length;
  }
  if (flat) insert_variable(domain, 0, stride, 1);
}

static bool split(const Lowering *lowering, Domain *domain, int variable, int64_t inner) {
  if (!inner || domain->variables.ndim == CLUNE_MAX_AXES ||
      lowering_column(lowering) >> variable == 1)
    return false;
  int64_t outer = domain->variables.dims[variable] / inner;
  domain->variables.dims[variable] = inner;
  insert_variable(domain, variable, outer, domain->positions.strides[variable] * inner);
  return true;
}

static void unroll(Domain *domain, int variable) {
  int length = (int)domain->variables.dims[variable];
  for (int k = domain->copies; k < domain->copies * length; k++)
    domain->offsets[k] = domain->offsets[k - domain->copies] + domain->positions.strides[variable];
  domain->copies *= length;
  remove_variable(domain, variable);
}

static void keep_range(Domain *domain, int variable, int64_t start, int64_t length) {
  domain->positions.offset += start * domain->positions.strides[variable];
  domain->variables.dims[variable] = length;
  if (length == 1) remove_variable(domain, variable);
}

static bool divide(Lowering *lowering, Domain *domain, int variable, int64_t length) {
  if (lowering->domain_count == MAX_PARTS) return false;
  Domain *end = &lowering->domains[lowering->domain_count++];
  memmove(domain + 1, domain, (size_t)(end - domain) * sizeof *domain);
  keep_range(domain + 1, variable, length, domain->variables.dims[variable] - length);
  keep_range(domain, variable, 0, length);
  return true;
}

static bool reshape_domain(Lowering *lowering) {
  const Need *need = &lowering->need;
  Domain *domain = &lowering->domains[lowering->domain - lowering->domains];
  switch (need->kind) {
  case NEED_SPLIT: return split(lowering, domain, need->variable, need->length);
  case NEED_DIVIDE: return divide(lowering, domain, need->variable, need->length);
  case NEED_UNROLL: unroll(domain, need->variable); return true;
  case NEED_ROWS:
    if (need->variable == NONE) insert_variable(domain, domain->variables.ndim, need->length, 0);
    lowering->plan->has_totals = true;
    return true;
  default: return false;
  }
}

static bool is_reshaped(const Lowering *lowering) {
  return lowering->domain_count > 1 || lowering->domains->copies > 1 || lowering->plan->has_totals;
}

static bool lower_from(Lowering *lowering, bool flat) {
  Plan *plan = lowering->plan;
  Extent used = plan->used;
  bool wide = plan->wide;
  start_domains(lowering, flat);
  while (!lower_parts(lowering)) {
    plan->used = used;
    plan->wide = wide;
    if (!reshape_domain(lowering)) return false;
  }
  return true;
}

static const Extent usual_limits = {MAX_PARTS,     MAX_STEPS,   MAX_PORTS,  MAX_MEMORIES,
                                    MAX_CONSTANTS, MAX_BORDERS, MAX_LOOKUPS};

bool lower(Lowering *lowering, const Request *request, Plan *plan) {
  lowering->request = request;
  lowering->plan = plan;
  lowering->manner = request->manner;
  lowering->limits = request->manner & MODEST ? interpreter_limits : usual_limits;
  if (lower_from(lowering, false)) return true;
  Need need = lowering->need;
  /* A reshape may cut across the request's axes. Its own then come back as splits. */
  if (need.kind == NEED_SPLIT && request->shape->ndim > 1 && !is_reshaped(lowering)) {
    if (lower_from(lowering, true)) return true;
    if (lowering->need.kind != NEED_STORE) lowering->need = need;
  }
  if (lowering->need.kind != NEED_ROOM) return false;
  Node *piece = lowering_choose_piece(lowering, lowering->cost);
  if (is_reshaped(lowering) && (!piece || node_inflates(piece) || !node_is_operation(piece))) {
    lowering->manner &= ~(unsigned)MAY_RESHAPE;
    if (lower_from(lowering, false)) return true;
    if (lowering->need.kind != NEED_ROOM) return false;
    piece = lowering_choose_piece(lowering, lowering->cost);
  }
  lowering->need.node = piece;
  return false;
}
