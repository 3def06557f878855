/* The strip interpreter, for a CPU: each instruction is applied to a strip of a row, in vectors. It has
 * one dtype T and a few operations, whose STRIP_CASES engine/array/run/strips.c writes. */

enum { VECTORS = STRIP / LANES };

#define EACH(index, count) _Pragma("clang loop vectorize(disable) unroll(disable)") for (int index = 0; index < count; index++)
#define STRIP_CASE(code, expression) \
  case code: EACH(v, vectors) { const V a = first[v], b = second[v], c = third[v]; results[v] = expression; } break;

typedef V __attribute__((aligned(sizeof(T)))) Loose;
typedef T __attribute__((may_alias)) Lane;

static inline void transfer(const Port *port, global T *memory, const int at[AXES], int count, bool stores,
                            T outside, V *values) {
  int start = port->offset, done = 0;
  const bool row_inside = step_along(port, 0, at[0], &start) & step_along(port, 1, at[1], &start);
  if (row_inside && !port->extent[2] && port->strides[2] == 1) {
    global Loose *run = (global Loose *)(memory + start + at[2]);
    if (stores) EACH(v, count / LANES) run[v] = values[v];
    else EACH(v, count / LANES) values[v] = run[v];
    done = count / LANES * LANES;
  } else if (row_inside && !port->extent[2] && !port->strides[2] && !stores) {
    EACH(v, (count + LANES - 1) / LANES) values[v] = memory[start];
    return;
  }
  if (!stores && count % LANES) values[count / LANES] = 1;
  EACH(lane, count - done) {
    int place = start;
    const bool inside = step_along(port, 2, at[2] + done + lane, &place) && row_inside;
    if (stores) memory[place] = ((Lane *)values)[done + lane];
    else ((Lane *)values)[done + lane] = inside ? memory[place] : outside;
  }
}

INTERPRETER(interpret_strips) {
  global uchar *const memory[PORTS] = MEMORIES;
  V values[INSTRUCTIONS][VECTORS];
  const int share = (program.size - 1) / get_global_size(0) + 1, start = get_global_id(0) * share;
  const int end = start + min(share, program.size - start);
  for (int i = start, count; i < end; i += count) {
    const int row = i / program.lengths[2];
    const int at[AXES] = {row / program.lengths[1], row % program.lengths[1], i % program.lengths[2]};
    count = min(STRIP, min(end - i, program.lengths[2] - at[2]));
    const int vectors = (count + LANES - 1) / LANES;
    EACH(k, program.count) {
      const Instruction next = program.instructions[k];
      V *results = values[k];
      if (next.code < DO_CONSTANT) {
        const Port port = program.ports[next.c];
        transfer(&port, (global T *)memory[next.c], at, count, next.code == DO_STORE, CONSTANT(port.outside),
                 next.code == DO_STORE ? values[next.a] : results);
        continue;
      }
      if (next.code == DO_CONSTANT) {
        EACH(v, vectors) results[v] = CONSTANT(next.c);
        continue;
      }
      const V *first = values[next.a], *second = values[next.b], *third = values[next.c];
      switch (next.code) { STRIP_CASE(DO_MOVE, a) STRIP_CASES }
    }
  }
}
