/* A plan: all that one generated kernel does, as steps, ports and arguments. It refers to no node,
 * so it can wait or be run again. Templates go through array/fusion.h. */
#ifndef ARRAY_RUN_PLAN_H
#define ARRAY_RUN_PLAN_H

#include "array/graph/node.h"

enum {
  MAX_FUSED_INPUTS = 16,
  MAX_FUSED_OUTPUTS = 8,
  MAX_TEMPLATE_ARGUMENTS = 24,
  MAX_TEMPLATE_KEY = 256,
  MAX_STEPS = 640,
  MAX_PORTS = 128,
  MAX_MEMORIES = 48,
  MAX_CONSTANTS = 192,
  MAX_BORDERS = 32,
  MAX_LOOKUPS = 16,
  MAX_PARTS = 16,
  MAX_VALUE_BYTES = 3072,
  MAX_PLAN_KEY = 64 + MAX_PARTS * 16 + MAX_STEPS * (10 + 2 * MAX_CALL_OPERANDS) + MAX_PORTS * 10
};

typedef enum StepKind {
  STEP_LOAD,
  STEP_SCALAR,
  STEP_CAST,
  STEP_OP,
  STEP_CALL,
  STEP_GATHER, /* of an index, and the place of the element that the first index selects */
  STEP_TOTAL   /* of a value along a row, and the operation's neutral value */
} StepKind;

/* One value, after its operands. */
typedef struct Step {
  unsigned char kind, dtype, op, operand_count;
  short operands[MAX_CALL_OPERANDS];
  short source; /* its port, constant or lookup */
  const Routine *routine;
} Step;

/* How the lanes of a vector lie in memory. The last three go by coordinates. */
typedef enum Access {
  ACCESS_DENSE,   /* at offset + position */
  ACCESS_UNIFORM, /* one element for all positions */
  ACCESS_ROW,     /* side by side within a row */
  ACCESS_REPEAT,  /* one element for a whole row */
  ACCESS_STRIDED
} Access;

enum { NONE = -1 };

/* Elements that are read or written, with their strides along the part's axes. */
typedef struct Port {
  int64_t offset, strides[CLUNE_MAX_AXES];
  short memory; /* NONE for a port that gives the places themselves */
  short border; /* or NONE */
  short step;   /* that it loads or stores; NONE if a template stores to it */
  short track;  /* the first port with these strides, whose arguments it shares */
  /* In a run of loads that lie side by side: its first port, how far from that, and its length. */
  unsigned char head, distance, run;
  unsigned char dtype, access;
  bool aligned;
} Port;

typedef struct PortBorder {
  unsigned axes; /* a bit an axis; `shift` and `extent` are set for those alone */
  int kind;      /* as kernels/array/border.cl takes it */
  short outside; /* the constant, or NONE */
  int64_t shift[CLUNE_MAX_AXES], extent[CLUNE_MAX_AXES];
} PortBorder;

typedef struct PlanLookup {
  short memory, faults; /* the latter has the record of runtime/deferred.h, or is NONE */
  int64_t extent, origin, wrap, stride, reach;
} PlanLookup;

typedef struct Memory {
  cl_mem handle;
  Buffer *buffer; /* borrowed; NULL where only the handle is known */
  clune_dtype dtype;
  bool written;
} Memory;

typedef struct Constant {
  Element value;
  clune_dtype dtype;
} Constant;

/* Work over one shape. Its ports are those that it reads, and then those that it writes. */
typedef struct Part {
  clune_shape shape;
  int64_t size;
  int first_step, end_step, first_port, first_output, end_port;
  bool by_coordinates; /* some port needs more than the position */
  bool rows_fit;       /* no vector crosses the end of a row */
  bool is_whole;       /* on a GPU, nor does any cross the part's end */
  bool by_rows;        /* the kernel walks each row, so that no vector does */
} Part;

/* How much of each of a plan's tables is in use. */
typedef struct Extent {
  int parts, steps, ports, memories, constants, borders, lookups;
} Extent;

typedef struct Plan {
  clune_context *context;
  Extent used;
  int width;
  bool wide;       /* positions or places need 64 bits */
  bool has_totals; /* the last axis of its one part is the row that they run along */
  int input_count;
  short inputs[MAX_FUSED_INPUTS]; /* the steps that a template is given */
  Part parts[MAX_PARTS];
  Step steps[MAX_STEPS];
  Port ports[MAX_PORTS];
  Memory memories[MAX_MEMORIES];
  Constant constants[MAX_CONSTANTS];
  PortBorder borders[MAX_BORDERS];
  PlanLookup lookups[MAX_LOOKUPS];
  size_t key_size, value_bytes;
  unsigned char key[MAX_PLAN_KEY];
  _Alignas(8) unsigned char values[MAX_VALUE_BYTES]; /* the kernel's FusedValues */
} Plan;

void plan_start(Plan *plan, clune_context *context);

/* Joins the axes of the last part where every port allows. */
void plan_finish_part(Plan *plan);

/* Chooses how each port is reached. `by_rows` allows a part to be walked row by row. */
void plan_set_width(Plan *plan, int width, bool unaligned, bool by_rows);

/* Then writes the key and the values, which completes an arranged plan. False if the arguments,
 * with `own_bytes` more, are too many for the device. */
bool plan_seal(Plan *plan, size_t own_bytes);
bool plan_has_room(const Plan *plan, size_t own_bytes);

static inline const PortBorder *port_border(const Plan *plan, const Port *port) {
  return port->border == NONE ? NULL : &plan->borders[port->border];
}

/* The constant that lies outside its border, or NONE. */
static inline int port_outside(const Plan *plan, const Port *port) {
  return port->border == NONE ? NONE : plan->borders[port->border].outside;
}

static inline bool port_is_index(const Port *port) {
  return port->memory == NONE;
}

static inline bool port_is_contiguous(const Port *port) {
  return !port_is_index(port) && (port->access == ACCESS_DENSE || port->access == ACCESS_ROW);
}

/* Whether its lanes are picked from the aligned vectors of its run. */
static inline bool port_shares_vectors(const Plan *plan, const Part *part, const Port *port) {
  return port->distance && part->is_whole && plan->ports[port->head].aligned;
}

static inline bool step_is_operation(const Step *step) {
  return step->operand_count > 0;
}

/* The dtype that an operation works in. */
static inline clune_dtype step_operand_dtype(const Plan *plan, const Step *step) {
  return plan->steps[step->operands[step->operand_count - 1]].dtype;
}

/* The fields of FusedValues in order, for the code that declares them and the code that fills
 * them. `first` and `second` are part of the name, or NONE. Without an element it is an offset. */
typedef struct Field {
  const char *name;
  int first, second;
  int64_t number;
  const Constant *element;
} Field;
void plan_list_fields(const Plan *plan, void (*visit)(const Field *field, void *data), void *data);

#endif
