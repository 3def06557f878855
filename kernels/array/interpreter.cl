/* Runs a small expression that arrives as an argument. engine/array/run/interpreter.c writes the
 * cases from the dtype and operation tables, and has the host's side of these structs. */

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

static T operate(int code, T a, T b, T c) {
  switch (code) {
  case DO_TO_BOOL: return through_bool(a);
  case DO_TO_REAL: return through_real(a); OPERATION_CASES
  default: return a;
  }
}

static T load_element(int dtype, global uchar *memory, int place) {
  T result = from_index(place);
  switch (dtype) { LOAD_CASES }
  return result;
}

static void store_element(int dtype, global uchar *memory, int place, T value) {
  switch (dtype) { STORE_CASES }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
interpret(const Bytecode program, global uchar *port0, global uchar *port1, global uchar *port2,
          global uchar *port3, global uchar *port4, global uchar *port5, global uchar *port6,
          global uchar *port7) {
  global uchar *const memory[PORTS] = {port0, port1, port2, port3, port4, port5, port6, port7};
  T values[INSTRUCTIONS];
  values[0] = (T)0;
  const int share = (program.size - 1) / get_global_size(0) + 1, first = get_global_id(0) * share;
  for (int i = first; i < min(first + share, program.size); i++) {
    const int row = i / program.lengths[2];
    const int at[AXES] = {row / program.lengths[1], row % program.lengths[1],
                          i % program.lengths[2]};
    for (int k = 0; k < program.count; k++) {
      const Instruction next = program.instructions[k];
      if (next.code > DO_CONSTANT) {
        values[k] = operate(next.code, values[next.a], values[next.b], values[next.c]);
        continue;
      }
      if (next.code == DO_CONSTANT) {
        values[k] = CONSTANT(next.c);
        continue;
      }
      const Port port = program.ports[next.c];
      int place = port.offset;
      bool inside = true;
      for (int axis = 0; axis < AXES; axis++) {
        int along = at[axis];
        if (port.extent[axis])
          along = fused_border(port.mode, along + port.shift[axis], port.extent[axis]);
        inside &= along >= 0;
        place += along * port.strides[axis];
      }
      if (next.code == DO_STORE)
        store_element(port.dtype, memory[next.c], place, values[next.a]);
      else
        values[k] =
            inside ? load_element(port.dtype, memory[next.c], place) : CONSTANT(port.outside);
    }
  }
}
