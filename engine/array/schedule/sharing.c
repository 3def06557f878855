/* The fusion policy for values that are wanted more than once. */
#include "array/schedule/lowering.h"

#include <stdlib.h>

/* Costs are in units of one load or addition. */
enum {
  CHEAP = 8,          /* to work out again for every copy of a broadcast */
  CHEAP_OVERLAP = 12, /* to work out again for views that overlap */
  INFLATED_OVERLAP = 200,
  FEW_REPEATS = 32,
  INFLATION = 4,
  INFLATED_PASSES = 3,
  MOST_EXTRA_OUTPUTS = 7,
  MEMORY_PART = 4
};

bool node_inflates(const Node *node) {
  int64_t size = node_size(node);
  return node->weight.input && size > HOST_COPY_LIMIT && size > INFLATION * node->weight.input;
}

static bool can_afford(const clune_context *context, uint64_t bytes) {
  return bytes <= context->settings.memory_limit / MEMORY_PART &&
         bytes <= context->traits.max_allocation;
}

bool node_is_affordable(const Node *node) {
  return can_afford(node->context, node_bytes(node));
}

static bool may_store(const Lowering *lowering, const Node *node) {
  return !(lowering->manner & FRUGAL) && node_is_operation(node) && node_is_affordable(node) &&
         !lowering->seen[node->mark].is_root;
}

/* Storing what a view shows all of serves the other views too. */
static Node *beneath_views(Node *node) {
  while (node->kind == NODE_VIEW && node_is_operation(node->operands[0]) &&
         node_size(node->operands[0]) <= node_size(node))
    node = node->operands[0];
  return node;
}

static bool ask_to_store(Lowering *lowering, Node *node) {
  return lower_need(lowering, NEED_STORE, node, 0, 0) != NONE;
}

bool sharing_begins_again(const Lowering *lowering, const Node *node) {
  return !lowering->repeating && may_store(lowering, node) &&
         (node->passes >= INFLATED_PASSES || !node_inflates(node));
}

static bool allows_broadcast(Lowering *lowering, Node *node, unsigned repeats, bool reduces) {
  const Domain *domain = lowering->domain;
  int64_t times = 1;
  for (int k = 0; k < domain->variables.ndim; k++)
    if (repeats >> k & 1) times *= domain->variables.dims[k];
  bool inflates = node_inflates(node);
  if (lowering->manner & MAY_RESHAPE && (inflates || reduces) &&
      times * domain->copies <= MAX_COPIES)
    return lower_need(lowering, NEED_UNROLL, node, __builtin_ctz(repeats), 0) != NONE;
  if ((inflates && times <= FEW_REPEATS) || !may_store(lowering, node)) return true;
  return ask_to_store(lowering, node);
}

bool sharing_allows(Lowering *lowering, Node *node, unsigned repeats, int cost, bool reduces) {
  if (repeats && cost > CHEAP && !allows_broadcast(lowering, beneath_views(node), repeats, reduces))
    return false;
  const Seen *seen = &lowering->seen[node->mark];
  int wasted = seen->cost - seen->first_cost;
  if (wasted <= CHEAP_OVERLAP || seen->covered <= node_size(node) || !may_store(lowering, node))
    return true;
  return (wasted <= INFLATED_OVERLAP && node_inflates(node)) || ask_to_store(lowering, node);
}

/* The kernel of a total along rows can go on to the broadcast value that it is part of. */
void sharing_widen_need(Lowering *lowering, Node *node) {
  const Node *needed = lowering->need.node;
  node = beneath_views(node);
  if (lowering->need.kind == NEED_STORE && needed->kind == NODE_REDUCE &&
      needed->total.summation == SUMMATION_ROWS && node_size(node) == node_size(needed) &&
      may_store(lowering, node))
    lowering->need.node = node;
}

/* Extra outputs */

static int count_visits(const Lowering *lowering, const Seen *seen) {
  int count = 0;
  for (int k = seen->latest; k != NONE; k = lowering->visits[k].earlier) count++;
  return count;
}

/* Whether the part works out each element of the node once. */
static bool covers(const Lowering *lowering, const Seen *seen) {
  const clune_shape *variables = &lowering->domain->variables;
  if (lowering->domain_count > 1 || seen->covered != node_size(seen->node)) return false;
  if (seen->covered == 1) return true;
  const Visit *visit = &lowering->visits[seen->latest];
  const Frame *frame = &lowering->frames[visit->frame];
  if (frame_still(variables, frame) & ~lowering_column(lowering)) return false;
  Layout all = {*variables};
  for (int k = 0; k < variables->ndim; k++) all.strides[k] = frame->strides[k];
  int64_t count = 1, gap = 0;
  for (; visit->earlier != NONE; count++) {
    visit = &lowering->visits[visit->earlier];
    const Frame *other = &lowering->frames[visit->frame];
    if (count == 1) gap = other->offset - frame->offset;
    if (other->offset != frame->offset + count * gap) return false;
    for (int k = 0; k < variables->ndim; k++)
      if (other->strides[k] != frame->strides[k]) return false;
  }
  if (count > 1 && variables->ndim == CLUNE_MAX_AXES) return false;
  if (count > 1) {
    all.shape.dims[all.shape.ndim] = count;
    all.strides[all.shape.ndim++] = gap;
  }
  Layout run = layout_canonical(&all);
  return layout_is_dense(&run);
}

static bool has_room(const Lowering *lowering, const Seen *seen, int extra, uint64_t extra_bytes) {
  const Extent *used = &lowering->plan->used, *limits = &lowering->limits;
  return extra < MOST_EXTRA_OUTPUTS && used->memories < limits->memories &&
         used->ports + count_visits(lowering, seen) <= limits->ports &&
         can_afford(seen->node->context, extra_bytes + node_bytes(seen->node));
}

static void keep(Lowering *lowering, const Seen *seen) {
  clune_dtype dtype = seen->node->dtype;
  int memory = lower_add_memory(lowering, &(Memory){NULL, NULL, dtype, true});
  lowering->kept[lowering->kept_count++] = (Kept){seen->node, memory};
  for (int k = seen->latest; k != NONE; k = lowering->visits[k].earlier)
    lower_add_port(lowering, &lowering->frames[lowering->visits[k].frame], memory, dtype,
                   lowering->visits[k].step);
}

static void count_parents(Lowering *lowering) {
  for (const Seen *seen = lowering->seen; seen < lowering->seen + lowering->seen_count; seen++)
    for (int k = 0; !seen->node->passes && k < seen->node->operand_count; k++)
      if (seen->node->operands[k]->visit == lowering->serial)
        lowering->seen[seen->node->operands[k]->mark].parents++;
}

static bool is_worth_foreseeing(const Lowering *lowering, const Seen *seen) {
  const Node *node = seen->node;
  if (node->kind == NODE_REDUCE && node->total.summation == SUMMATION_ROWS) return true;
  return lowering->manner & MAY_FORESEE && node->waiting > seen->parents && seen->latest != NONE &&
         step_is_operation(&lowering->plan->steps[lowering->visits[seen->latest].step]) &&
         !node_inflates(node);
}

bool sharing_keep(Lowering *lowering) {
  if (lowering->manner & FRUGAL) return true;
  if (lowering->manner & MAY_FORESEE) count_parents(lowering);
  int extra = 0;
  uint64_t extra_bytes = 0;
  for (const Seen *seen = lowering->seen; seen < lowering->seen + lowering->seen_count; seen++) {
    if (seen->is_root || !node_is_operation(seen->node)) continue;
    if (!seen->again && !is_worth_foreseeing(lowering, seen)) continue;
    if (lowering->manner & MAY_KEEP && covers(lowering, seen) &&
        has_room(lowering, seen, extra, extra_bytes)) {
      keep(lowering, seen);
      extra++;
      extra_bytes += node_bytes(seen->node);
    } else if (seen->again) {
      return ask_to_store(lowering, seen->node);
    }
  }
  return true;
}

/* Too much for one kernel */

static bool is_plain_leaf(const Node *node) {
  return !node_is_operation(node) &&
         (!node->buffer || (!node->border && layout_is_dense(&node->layout)));
}

Node *lowering_choose_piece(const Lowering *lowering, int most_cost) {
  const Seen *best = NULL;
  int best_rank = 0;
  for (const Seen *seen = lowering->seen; seen < lowering->seen + lowering->seen_count; seen++) {
    if (!seen->is_done || seen->is_root || is_plain_leaf(seen->node)) continue;
    int rank = !node_is_operation(seen->node) ? 1 : seen->cost > most_cost ? 2 : 3 + seen->cost;
    if (rank <= best_rank) continue;
    best = seen;
    best_rank = rank;
  }
  return best ? best->node : NULL;
}

void node_note_pass(Node *node) {
  if (!node->passes && node_is_operation(node)) {
    for (int k = 0; k < node->operand_count; k++) node->operands[k]->waiting--;
    link_remove(&node->shrinking);
  }
  if (node->passes < INFLATED_PASSES) node->passes++;
}

void lowering_mark_used(const Lowering *lowering) {
  for (int k = 0; k < lowering->seen_count; k++) node_note_pass(lowering->seen[k].node);
}
