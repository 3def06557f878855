/* A plan as an interpreter takes it. engine/array/run/bytecode.h has the host's side. */

enum { AXES = 3, PORTS = 8, INSTRUCTIONS = 72, CONSTANT_BYTES = 256 };
enum { DO_LOAD, DO_STORE, DO_CONSTANT, DO_MOVE, DO_TO_BOOL, DO_TO_REAL };

typedef struct {
  int offset, strides[AXES], shift[AXES], extent[AXES];
  uchar dtype, mode, outside, unused;
} Port;

/* `a` and `b` are earlier instructions; `c` is a third, or a port, or a constant. */
typedef struct {
  uchar code, a, b, c;
} Instruction;

typedef struct __attribute__((aligned(8))) {
  Part constants[CONSTANT_BYTES / sizeof(Part)];
  int size, count, lengths[AXES], unused;
  Port ports[PORTS];
  Instruction instructions[INSTRUCTIONS];
} Bytecode;

#if COMPLEX
#define CONSTANT(k) (T)(program.constants[2 * (k)], program.constants[2 * (k) + 1])
#else
#define CONSTANT(k) program.constants[k]
#endif

#define INTERPRETER(name) \
  kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void \
  name(const Bytecode program, global uchar *port0, global uchar *port1, global uchar *port2, \
       global uchar *port3, global uchar *port4, global uchar *port5, global uchar *port6, global uchar *port7)
#define MEMORIES {port0, port1, port2, port3, port4, port5, port6, port7}

/* Adds a coordinate to a place. False outside a constant border. */
static inline bool step_along(const Port *port, int axis, int along, int *place) {
  if (port->extent[axis]) along = fused_border(port->mode, along + port->shift[axis], port->extent[axis]);
  *place += along * port->strides[axis];
  return along >= 0;
}
