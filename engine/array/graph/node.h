/* The graph of pending work. A node stands for values as they were when it was made. Nothing here
 * launches or allocates on the device. Every function borrows the nodes that it is given, and
 * returns a new reference. */
#ifndef ARRAY_GRAPH_NODE_H
#define ARRAY_GRAPH_NODE_H

#include "array/graph/buffer.h"
#include "clune/elementwise.h"
#include "clune/views.h"

enum { MAX_CALL_OPERANDS = 16, MAX_JOINED = 16 };

typedef enum NodeKind {
  NODE_LEAF,   /* elements of a buffer */
  NODE_INDEX,  /* the int64 place that the layout gives each element */
  NODE_SCALAR, /* one value, passed as an argument */
  NODE_CAST,
  NODE_OP,
  NODE_CALL,
  NODE_VIEW,   /* the operand's elements at the row-major positions that the layout gives */
  NODE_JOIN,   /* the operands, end to end along an axis */
  NODE_GATHER, /* elements of a table, at indices along an axis */
  NODE_REDUCE,
  NODE_PATCH /* the first operand, with the second in the places that `patched` gives */
} NodeKind;

/* A lasting description of an OpenCL C function of scalars, for elementwise work that is not in
 * the operation table. Each text is included once in a kernel, in this order. */
typedef struct Routine {
  const char *name;
  const char *sources[3];
  bool vectors; /* called once with vectors of WIDTH lanes, which its sources may refer to */
  bool loops;   /* it may do any amount of work */
} Routine;

/* How a padded or rolled leaf reads: along each axis, coordinate c is element c + shift of
 * `extent`, and `mode` decides what lies outside. An axis with no border has an extent of 0. */
typedef struct Border {
  clune_pad_mode mode;
  int64_t shift[CLUNE_MAX_AXES], extent[CLUNE_MAX_AXES];
} Border;

/* The coordinate that is read for `at`, or -1 for the constant. */
int64_t border_map(clune_pad_mode mode, int64_t at, int64_t extent);

/* An index out of range gives zero. */
typedef struct Lookup {
  int axis, origin;
  bool wraps;     /* negative indices count from the end */
  cl_mem reports; /* unless NULL, the record of runtime/deferred.h, which is told of one */
} Lookup;

/* An array seen as {outer, length, inner}, to be reduced or scanned along the middle. */
typedef struct Lines {
  int64_t outer, length, inner;
} Lines;

/* The order in which a line is combined. It follows from the shape alone, so that what else shares
 * the kernel never changes a sum. */
typedef enum Summation {
  SUMMATION_SHORT, /* a tree, written out in the kernel of whatever uses it */
  SUMMATION_ROWS,  /* by a team of items, which may go on to use it */
  SUMMATION_LONG   /* by the reduction template */
} Summation;

typedef struct Total {
  const char *label; /* for profiles */
  clune_op op;       /* add, multiply, minimum or maximum */
  Summation summation;
  Lines lines;
  int element_bytes; /* before any conversion: it decides the template's width */
  bool averages;     /* a sum of floats is divided by the length */
} Total;

/* Limits on integers, which spare an index check its wait. */
typedef struct Bounds {
  bool known;
  int64_t low, high;
  bool distinct; /* no value above 0 occurs twice */
} Bounds;

/* Large buffers that are kept alive. */
typedef struct Holding {
  int buffers;
  uint64_t bytes;
} Holding;

/* Estimates of a node's graph, kept as it grows. A part that has been computed since still counts,
 * until node_weigh is called. */
typedef struct Weight {
  int depth;
  bool shared; /* it reads memory that a host program has */
  Holding all;
  Holding latest; /* the part of that which its shallow operands hold */
  int64_t input;  /* the elements of the largest array that it reads */
} Weight;

struct Node {
  clune_context *context;
  size_t references;
  NodeKind kind;
  clune_dtype dtype;
  int operand_count;
  Node **operands;
  union {
    clune_op op;
    const Routine *routine;
    Element value; /* a scalar, or what lies outside a constant border */
    int axis;      /* of a join */
    Lookup lookup;
    Total total;
    Layout *patched;
  };

  Buffer *buffer;
  Border *border;
  Node *next_reader, **reader_link;
  Bounds bounds;
  Weight weight;

  bool computed;   /* became a leaf over a dense buffer made for it */
  bool owned;      /* an array waits for it */
  int passes;      /* kernels that have computed it in passing, or read it */
  int64_t waiting; /* parents, dropped or not, that no kernel has computed yet */
  uint64_t visit;  /* with `mark`, scratch for graph walks */
  int mark;

  /* What follows is not cleared when a node is made. */
  Link pending, shrinking; /* in the lists of graph/ledger.h */
  Node *few_operands[3];
  Layout layout; /* every node has a shape; leaves, indices and views use the rest */
};

clune_status node_leaf(Buffer *buffer, const Layout *layout, Node **node);
clune_status node_index(clune_context *context, const Layout *layout, Node **node);
/* A leaf that reads through a border, as far as it needs one. `outside` is for a constant one. */
clune_status node_bordered(Buffer *buffer, const Layout *layout, const Border *border,
                           const Element *outside, Node **node);
/* `element` is one value of `dtype`. The node has no axes. */
clune_status node_scalar(clune_context *context, clune_dtype dtype, const void *element,
                         Node **node);
/* The same value at every place of a shape. */
clune_status node_constant(clune_context *context, clune_dtype dtype, const void *element,
                           const clune_shape *shape, Node **node);

/* `source` itself if it has that dtype already. */
clune_status node_cast(Node *source, clune_dtype dtype, Node **node);
/* Always a new node, broadcast to `shape`. */
clune_status node_copy(Node *source, clune_dtype dtype, const clune_shape *shape, Node **node);
/* The operands broadcast, and have one dtype that the operation takes (a condition is bool). */
clune_status node_op(clune_op op, Node *const *operands, Node **node);
clune_status node_call(const Routine *routine, clune_dtype dtype, Node *const *operands, int count,
                       Node **node);

/* `source` itself if the layout is all of it, in its own shape. */
clune_status node_view(Node *source, const Layout *layout, Node **node);
/* At most MAX_JOINED operands, none empty, of one dtype and of shapes that differ only on `axis`.
 */
clune_status node_join(Node *const *operands, int count, int axis, Node **node);
/* The integer `indices` take the place of the table's axis. Neither is empty. */
clune_status node_gather(Node *table, Node *indices, const Lookup *lookup, Node **node);
/* `source` is real and not empty. `shape` has lines.outer * lines.inner elements. */
clune_status node_reduce(Node *source, const Total *total, const clune_shape *shape, Node **node);
/* `whole` has one axis, and `part` the layout's shape. */
clune_status node_patch(Node *whole, Node *part, const Layout *layout, Node **node);

/* Whether the node is worked out from operands, rather than read or passed in. */
static inline bool node_is_operation(const Node *node) {
  return node->operand_count > 0;
}

static inline int64_t node_size(const Node *node) {
  return shape_size(&node->layout.shape);
}

static inline uint64_t node_bytes(const Node *node) {
  return (uint64_t)node_size(node) * dtype_size(node->dtype);
}

/* Works out the weight again from the operands' own. */
void node_weigh(Node *node);
/* What the operations can tell of an integer node's values. */
Bounds node_bounds(const Node *node);

static inline Node *node_retain(Node *node) {
  node->references++;
  return node;
}

/* NULL is allowed. */
void node_release(Node *node);
void nodes_release(Node *const *nodes, int count);

/* These change a node in place, with its values the same, so that all its parents gain. */
void node_become_leaf(Node *node, Buffer *buffer);
void node_move_leaf(Node *leaf, Buffer *buffer);
/* `whole` stands for the buffer of a leaf that has no border. */
void node_become_view(Node *leaf, Node *whole);

#endif
