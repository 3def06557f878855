/* Lowering: from graphs to the plan of one kernel. It changes no node, and touches no device.
 *
 *   domains.c   which points the kernel visits, and how they are cut up
 *   nodes.c     the steps for each kind of node
 *   sharing.c   what is worked out again, what is kept on the way, and what is stored first */
#ifndef ARRAY_SCHEDULE_LOWERING_H
#define ARRAY_SCHEDULE_LOWERING_H

#include "array/run/plan.h"
#include "array/schedule/frame.h"

typedef enum Purpose {
  TO_READ,    /* the nodes are a template's inputs, and it stores to the targets by itself */
  TO_STORE,   /* each node goes to its target */
  TO_COMPUTE, /* each node is about to become a leaf */
} Purpose;

enum {
  MAY_RESHAPE = 1, /* the kernel may have several parts, short axes written out, or totals */
  MAY_KEEP = 2,    /* it may also store what it computes for the second time */
  MAY_FORESEE = 4, /* and what others are waiting for */
  MODEST = 8,      /* it must fit the interpreter */
  COMPILED = 16,   /* it is not for the interpreter */
  FRUGAL = 32      /* nothing is stored for speed's sake */
};

typedef struct Request {
  Purpose purpose;
  unsigned manner;
  const clune_shape *shape; /* not empty; the nodes broadcast to it, and the targets have it */
  const int *order;         /* visit the axes in this order, slowest first; NULL for row-major */
  Node *const *nodes;
  int count;
  const Region *targets;
  int target_count;
} Request;

enum { MAX_COPIES = 16, MAX_FRAMES = 256, MAX_SEEN = 1536, MAX_VISITS = 2048, MAX_KEPT = 24 };

/* The points of one part: positions in the request's shape, once for each of `offsets`. */
typedef struct Domain {
  clune_shape variables;
  Frame positions;
  int copies;
  int64_t offsets[MAX_COPIES];
} Domain;

typedef enum NeedKind {
  NEED_STORE,  /* `node` must be computed first */
  NEED_ROOM,   /* the plan is full */
  NEED_SPLIT,  /* of `variable`, into runs of `length`; failing that, `node` must be computed */
  NEED_UNROLL, /* of `variable` */
  NEED_DIVIDE, /* of the domain, after `length` values of `variable` */
  NEED_ROWS    /* of `length`: along `variable`, or along a new one if that is NONE */
} NeedKind;

typedef struct Need {
  NeedKind kind;
  Node *node;
  int variable;
  int64_t length;
} Need;

typedef struct Seen {
  Node *node;
  int latest;            /* of its visits in this part, or NONE */
  int cost, first_cost;  /* of the steps that it has added, in all and on its first visit */
  int64_t covered;       /* elements that its visits have worked out */
  int parents;           /* in this plan, that no kernel has computed yet */
  bool again;            /* an earlier kernel has worked it out, but not the node above it */
  bool is_root, is_done; /* the latter once a visit has ended */
} Seen;

/* A node in a frame. */
typedef struct Visit {
  short frame, step, earlier;
} Visit;

/* A node that becomes a leaf once the plan has run. The memory has no handle yet. */
typedef struct Kept {
  Node *node;
  int memory;
} Kept;

typedef struct Lowering {
  const Request *request;
  Plan *plan;
  unsigned manner;
  Extent limits;
  Need need;
  Kept kept[MAX_KEPT];
  int kept_count;
  const char *label; /* of a total, for profiles */

  Domain domains[MAX_PARTS];
  int domain_count;
  const Domain *domain;
  uint64_t serial;
  int cost, reductions, repeating;
  int frame_count, seen_count, visit_count;
  Frame frames[MAX_FRAMES];
  Seen seen[MAX_SEEN];
  Visit visits[MAX_VISITS];
} Lowering;

/* Adds the request's parts to the plan. Otherwise gives false, with the plan as it was and the node
 * to compute first in `need.node`. That is NULL if no such node would help. */
bool lower(Lowering *lowering, const Request *request, Plan *plan);

/* After a lowering whose plan has too many arguments: a node to compute first, or NULL. */
Node *lowering_choose_piece(const Lowering *lowering, int most_cost);

/* Notes that a kernel has worked out all that the plan has. */
void lowering_mark_used(const Lowering *lowering);
void node_note_pass(Node *node);

/* Between the three files. A step, frame or port of NONE comes with `need` set. */

int lower_need(Lowering *lowering, NeedKind kind, Node *node, int variable, int64_t length);
/* The step for a node in a frame of its own positions. `outer_still` is frame_still of its user. */
int lower_in(Lowering *lowering, Node *node, const Frame *frame, unsigned outer_still);
int lower_add_memory(Lowering *lowering, const Memory *memory);
int lower_add_port(Lowering *lowering, const Frame *places, int memory, clune_dtype dtype,
                   int step);
Seen *lower_see(Lowering *lowering, Node *node);

/* Before and after the steps of a node's first visit. */
bool sharing_begins_again(const Lowering *lowering, const Node *node);
/* After the steps of an operand that `repeats` along those variables. False sets the need. */
bool sharing_allows(Lowering *lowering, Node *node, unsigned repeats, int cost, bool reduces);
void sharing_widen_need(Lowering *lowering, Node *node);
/* Adds the outputs of the part that are not asked for. False sets the need. */
bool sharing_keep(Lowering *lowering);

/* Whether a node is far larger than anything that it reads, so that storing it is a last resort. */
bool node_inflates(const Node *node);
/* Whether a buffer for it that only saves time would leave most of the memory free. */
bool node_is_affordable(const Node *node);

/* The variable that totals run along, as a bit, or 0. */
static inline unsigned lowering_column(const Lowering *lowering) {
  return lowering->plan->has_totals ? 1u << (lowering->domain->variables.ndim - 1) : 0;
}

#endif
