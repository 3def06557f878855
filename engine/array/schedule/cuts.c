/* A loop's graph is cut where the loop repeats, so that the same few kernels come back. */
#include "array/schedule/schedule.h"

#include "array/graph/ledger.h"

#include <limits.h>

/* In operations. */
enum {
  LOOK_INTERVAL = 256,
  LONGEST_CUT = 192,
  LONGEST_UNCUT = 288,
  LONGEST_WITHOUT_PERIOD = 480,
  PROLOGUE = 32, /* before a loop has settled */
  NEWEST = 96,   /* which may be the ends of the loop's variables */
  LEAST_MATCH = 16,
  LEAST_CHOICE = 64, /* of places: a loop may seem to repeat more often than its values do */
  MOST_GATHERED = 1024,
  MOST_SCANNED = 2048,
  LEAST_DEPTH = 16,
  MOST_DEPTH = 768 /* bounds every recursion over a graph */
};

enum { FEW_BUFFERS = 3, CUT_BUFFERS = 13, MOST_BUFFERS = 16, HELD_PART = 8 };

/* The operations of some graphs, the oldest first. Each one's `mark` is its place. */
typedef struct Stretch {
  uint64_t serial;
  int count;
  Node **nodes;
  Node *room[MOST_GATHERED];
  short last_use[MOST_GATHERED];
} Stretch;

static int want(Node *node, uint64_t serial) {
  if (node->visit == serial || link_is_empty(&node->pending)) return 0;
  node->visit = serial;
  node->mark = NONE;
  return 1;
}

/* With no roots, takes the newest operations that are deep. */
static void gather(clune_context *context, Node *const *roots, int root_count, Stretch *stretch) {
  const Link *list = &ledger_of(context)->pending;
  uint64_t serial = stretch->serial = ++context->serial;
  int wanted = 0, scanned = 0, newest = root_count ? 0 : NEWEST;
  for (int k = 0; k < root_count; k++) wanted += want(roots[k], serial);
  stretch->nodes = stretch->room + MOST_GATHERED;
  for (const Link *link = list->next; link != list && (wanted || scanned < newest);
       link = link->next) {
    Node *node = LINK_OWNER(link, Node, pending);
    if (++scanned > MOST_SCANNED || stretch->nodes == stretch->room) break;
    if (scanned <= newest && node->weight.depth >= LEAST_DEPTH && !node->passes)
      wanted += want(node, serial);
    if (node->visit != serial) continue;
    *--stretch->nodes = node;
    wanted--;
    for (int k = 0; k < node->operand_count; k++) wanted += want(node->operands[k], serial);
  }
  stretch->count = (int)(stretch->room + MOST_GATHERED - stretch->nodes);
}

static bool is_in(const Stretch *stretch, const Node *node) {
  return node->visit == stretch->serial && node->mark != NONE;
}

/* A view is never stored for a cut: its operand is. */
static void find_last_uses(Stretch *stretch) {
  for (int index = 0; index < stretch->count; index++) {
    Node *node = stretch->nodes[index];
    node->mark = index;
    stretch->last_use[index] = 0;
    node_weigh(node);
    for (int k = 0; k < node->operand_count; k++) {
      const Node *operand = node->operands[k];
      if (operand->kind == NODE_VIEW) operand = operand->operands[0];
      if (is_in(stretch, operand)) stretch->last_use[operand->mark] = (short)index;
    }
  }
}

static bool are_alike(const Node *a, const Node *b) {
  if (a->kind != b->kind || a->dtype != b->dtype || a->operand_count != b->operand_count)
    return false;
  for (int k = 0; k < a->operand_count; k++)
    if ((a->operands[k]->kind == NODE_SCALAR) != (b->operands[k]->kind == NODE_SCALAR))
      return false;
  return a->kind != NODE_OP || a->op == b->op;
}

/* 0 if there is none. */
static int find_period(const Stretch *stretch) {
  int end = stretch->count - NEWEST;
  for (int period = 1; period <= LONGEST_CUT && PROLOGUE + period + LEAST_MATCH <= end; period++) {
    int index = PROLOGUE + period;
    while (index < end && are_alike(stretch->nodes[index], stretch->nodes[index - period])) index++;
    if (index == end) return period;
  }
  return 0;
}

/* A place near the longest cut that the fewest values cross. A whole number of
 * periods wins a tie, since the next cut then starts as this one did. */
static int choose_place(const Stretch *stretch, int period) {
  short ending[LONGEST_CUT + 1] = {0};
  int best = LONGEST_CUT, fewest = INT_MAX, crossing = 0;
  for (int place = 1; place <= LONGEST_CUT; place++) {
    int last_use = stretch->last_use[place - 1];
    crossing += (last_use > 0) - ending[place - 1];
    if (last_use > 0 && last_use <= LONGEST_CUT) ending[last_use]++;
    int rank = 2 * crossing + (place % period != 0);
    if (place <= LONGEST_CUT - (period > LEAST_CHOICE ? period : LEAST_CHOICE) || rank > fewest)
      continue;
    fewest = rank;
    best = place;
  }
  return best;
}

/* Those of one shape share a kernel. The latest go first, and may keep the others on their way. */
static clune_status compute_by_shape(Node **nodes, int count) {
  for (int last = count - 1; last >= 0; last--) {
    Node *alike[MAX_FUSED_INPUTS];
    int found = 0;
    for (int k = 0; !nodes[last]->computed && k <= last && found < MAX_FUSED_INPUTS; k++)
      if (!nodes[k]->computed && shape_equal(&nodes[k]->layout.shape, &nodes[last]->layout.shape))
        alike[found++] = nodes[k];
    if (!found) continue;
    TRY(schedule_compute_exactly(alike, found));
    last++;
  }
  return CLUNE_OK;
}

static bool may_cut_at(const Node *node) {
  return node_is_affordable(node) || !node_inflates(node);
}

typedef struct Cut {
  int count;
  Node *crossing[LONGEST_CUT]; /* retained */
  int left;                    /* operations after it */
} Cut;

static __attribute__((noinline)) void find_cut(clune_context *context, Node *const *roots,
                                               int root_count, Cut *cut) {
  Stretch stretch;
  gather(context, roots, root_count, &stretch);
  find_last_uses(&stretch);
  cut->count = 0;
  cut->left = stretch.count;
  if (stretch.count <= LONGEST_UNCUT) return;
  int period = find_period(&stretch);
  if (!period && stretch.count <= LONGEST_WITHOUT_PERIOD) return;
  int place = choose_place(&stretch, period ? period : 1);
  for (int k = 0; k < place; k++)
    if (stretch.last_use[k] >= place && may_cut_at(stretch.nodes[k]))
      cut->crossing[cut->count++] = node_retain(stretch.nodes[k]);
  cut->left -= place;
}

static __attribute__((noinline)) clune_status cut(clune_context *context, Node *const *roots,
                                                  int root_count) {
  Cut next;
  do {
    find_cut(context, roots, root_count, &next);
    clune_status status = compute_by_shape(next.crossing, next.count);
    nodes_release(next.crossing, next.count);
    TRY(status);
  } while (next.count && next.left > LONGEST_UNCUT);
  /* The next look comes when a loop that goes on will just have enough. */
  if (!root_count && next.count)
    ledger_of(context)->recorded = LOOK_INTERVAL - (LONGEST_UNCUT + LEAST_MATCH - next.left);
  return CLUNE_OK;
}

/* Brings the graph's weights up to date, and counts each buffer once. */
static void weigh(Node *node, uint64_t serial, Holding *exact) {
  if (node->visit == serial) return;
  node->visit = serial;
  if (node->buffer && node->buffer->visit != serial) {
    node->buffer->visit = serial;
    exact->buffers += node->weight.all.buffers;
    exact->bytes += node->weight.all.bytes;
  }
  for (int k = 0; k < node->operand_count; k++) weigh(node->operands[k], serial, exact);
  if (node_is_operation(node)) node_weigh(node);
}

/* A chain such as `total = total + next` must not keep many large dropped arrays alive. */
static bool is_too_heavy(const Node *node) {
  const Weight *weight = &node->weight;
  return weight->depth > MOST_DEPTH || weight->all.buffers > MOST_BUFFERS ||
         (weight->all.buffers > FEW_BUFFERS &&
          weight->all.bytes > node->context->settings.memory_limit / HELD_PART);
}

static Holding weigh_exactly(Node *node) {
  Holding exact = {0};
  weigh(node, ++node->context->serial, &exact);
  return exact;
}

/* The deepest operand of the same size, or else the node itself. */
static Node *earlier_link(Node *node) {
  Node *chain = node;
  for (int k = 0; k < node->operand_count; k++) {
    Node *operand = node->operands[k];
    if (node_is_operation(operand) && node_size(operand) == node_size(node) &&
        (chain == node || operand->weight.depth > chain->weight.depth))
      chain = operand;
  }
  return chain;
}

/* Estimates notice a long chain sooner or later. Cutting it at one length brings back one kernel.
 */
static Node *shorten_chain(Node *chain) {
  while (weigh_exactly(chain).buffers > CUT_BUFFERS) {
    Node *earlier = earlier_link(chain);
    if (earlier == chain || weigh_exactly(earlier).buffers < CUT_BUFFERS / 2) break;
    chain = earlier;
  }
  return chain;
}

static void correct_weight(Node *node) {
  Holding exact = weigh_exactly(node);
  node->weight.all = exact;
  node->weight.latest = (Holding){0};
}

/* The chain so far is computed, and the newest link may yet share a kernel with what follows. */
static clune_status lighten(Node *node) {
  correct_weight(node);
  if (!is_too_heavy(node) || (node_inflates(node) && node->weight.depth <= MOST_DEPTH))
    return CLUNE_OK;
  bool holds_many = node->weight.all.buffers > MOST_BUFFERS && node->weight.depth <= MOST_DEPTH;
  Node *chain = holds_many ? shorten_chain(earlier_link(node)) : earlier_link(node);
  TRY(schedule_compute(&chain, 1));
  if (chain != node) correct_weight(node);
  return CLUNE_OK;
}

clune_status schedule_shorten(Node *const *nodes, int count) {
  /* A chain that its estimate has let grow too long ends as any other would. */
  while (count == 1 && nodes[0]->kind == NODE_OP && nodes[0]->weight.depth > CUT_BUFFERS &&
         weigh_exactly(nodes[0]).buffers > MOST_BUFFERS) {
    Node *chain = shorten_chain(nodes[0]);
    if (chain == nodes[0] || node_inflates(chain)) break;
    TRY(schedule_compute(&chain, 1));
  }
  for (int k = 0; k < count; k++)
    if (nodes[k]->weight.depth > 2 * LEAST_DEPTH) return cut(nodes[k]->context, nodes, count);
  return CLUNE_OK;
}

clune_status schedule_recorded(Node *node) {
  clune_context *context = node->context;
  /* A host program may change its own memory once a reduction, gather or join has returned. */
  bool must_not_wait = node->weight.shared && node->kind >= NODE_JOIN;
  if (!context->settings.fuse || must_not_wait) return schedule_compute(&node, 1);
  if (!node_is_operation(node)) return CLUNE_OK;
  Ledger *ledger = ledger_of(context);
  if (ledger->recorded >= LOOK_INTERVAL && !context->paused_tape) {
    ledger->recorded = 0;
    TRY(cut(context, NULL, 0));
  }
  /* A join has many operands, but is no chain. */
  if (is_too_heavy(node) && (node->kind != NODE_JOIN || node->weight.depth > MOST_DEPTH))
    TRY(lighten(node));
  if (ledger->shrunk || ledger->disowned || ledger->starved) schedule_relieve(context);
  return CLUNE_OK;
}
