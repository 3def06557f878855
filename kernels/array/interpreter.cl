/* Runs a small expression that arrives as an argument. engine/array/run/interpreter.c writes the
 * cases from the dtype and operation tables. */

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

INTERPRETER(interpret) {
  global uchar *const memory[PORTS] = MEMORIES;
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
      for (int axis = 0; axis < AXES; axis++) inside &= step_along(&port, axis, at[axis], &place);
      if (next.code == DO_STORE)
        store_element(port.dtype, memory[next.c], place, values[next.a]);
      else
        values[k] =
            inside ? load_element(port.dtype, memory[next.c], place) : CONSTANT(port.outside);
    }
  }
}
