/* Factorisations in place, a matrix to an item, or with TEAMS to a group. Follows numbers.cl.
 * Branches near a barrier are kept inside loops over a team's share, for PoCL's sake. */

#if TEAMS
#define TEAM GROUP
#define MEMBER ((int)get_local_id(0))
#define MATRIX get_group_id(0)
#define MEET barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define TEAM 1
#define MEMBER 0
#define MATRIX get_global_id(0)
#define MEET
#endif
#define FOR_SHARE(i, first, end) for (int i = (first) + MEMBER; i < (end); i += TEAM)

#if defined(LU)
/* The matrix is transposed, so that a team reads neighbouring elements of a column. */
#define AT(row, column) a[(size_t)(column) * rows + (row)]
#define RUN 4

KERNEL factor(global T *a, long count, int rows, int columns, global int *order, global int *signs) {
#if TEAMS
  local Real sizes[TEAM];
  local int places[TEAM];
#else
  if (MATRIX >= count) return;
#endif
  a += MATRIX * rows * columns;
  order += MATRIX * rows;
  int sign = 1;
  FOR_SHARE(row, 0, rows) order[row] = row;
  for (int k = 0; k < columns; k++) {
    Real size = -1;
    int pivot = k;
    MEET;
    FOR_SHARE(row, k, rows) {
      const Real own = MAGNITUDE(AT(row, k));
      pivot = own > size ? row : pivot;
      size = own > size ? own : size;
    }
#if TEAMS
    sizes[MEMBER] = size;
    places[MEMBER] = pivot;
    MEET;
    FOR_SHARE(run, 0, (TEAM + 15) / 16)
    for (int other = 16 * run + 1; other < min(16 * run + 16, TEAM); other++) {
      places[16 * run] = sizes[other] > sizes[16 * run] ? places[other] : places[16 * run];
      sizes[16 * run] = fmax(sizes[other], sizes[16 * run]);
    }
    MEET;
    int best = 0;
    for (int other = 16; other < TEAM; other += 16) best = sizes[other] > sizes[best] ? other : best;
    pivot = places[best];
#endif
    sign = pivot == k ? sign : -sign;
    FOR_SHARE(column, 0, columns) {
      const T moved = AT(k, column);
      AT(k, column) = AT(pivot, column);
      AT(pivot, column) = moved;
    }
    FOR_SHARE(once, 0, 1) {
      const int moved = order[k];
      order[k] = order[pivot];
      order[pivot] = moved;
    }
    MEET;
    FOR_SHARE(row, k + 1, rows) {
      const T multiple = MAGNITUDE(AT(k, k)) == 0 ? (T)0 : over(AT(row, k), AT(k, k));
      AT(row, k) = multiple;
      /* Loads are grouped by hand: the compiler cannot tell that the stores spare the pivot's row. */
      int column = k + 1;
      for (; TEAMS && column + RUN <= columns; column += RUN) {
        T updated[RUN];
#pragma unroll
        for (int j = 0; j < RUN; j++) updated[j] = AT(row, column + j) - times(multiple, AT(k, column + j));
#pragma unroll
        for (int j = 0; j < RUN; j++) AT(row, column + j) = updated[j];
      }
      for (; column < columns; column++) AT(row, column) -= times(multiple, AT(k, column));
    }
  }
  FOR_SHARE(once, 0, 1) signs[MATRIX] = sign;
}

#elif defined(CHOLESKY)
#define AT(row, column) a[(size_t)(row) * rows + (column)]

KERNEL factor(global T *a, long count, int rows) {
#if !TEAMS
  if (MATRIX >= count) return;
#endif
  a += MATRIX * rows * rows;
  for (int k = 0; k < rows; k++) {
    FOR_SHARE(row, k, rows) {
      T sum = AT(row, k);
      for (int column = 0; column < k; column++) sum -= times(AT(row, column), CONJUGATE(AT(k, column)));
      AT(row, k) = sum;
    }
    MEET;
    FOR_SHARE(once, 0, 1) AT(k, k) = ONE * (REAL_PART(AT(k, k)) > 0 ? sqrt(REAL_PART(AT(k, k))) : NAN);
    MEET;
    FOR_SHARE(row, k + 1, rows) {
      AT(row, k) /= REAL_PART(AT(k, k));
      AT(k, row) = 0;
    }
    MEET;
  }
}

#else
/* An item solves for one column of `x`. The triangle is any view with one batch axis. */
KERNEL factor(global T *restrict x, long count, int rows, int columns, global const T *restrict triangles,
              long offset, long4 strides, int upper, int unit) {
  const long matrix = get_global_id(0) / columns;
  if (matrix >= count) return;
  x += matrix * rows * columns + get_global_id(0) % columns;
  triangles += offset + matrix * strides.s0;
  for (int step = 0; step < rows; step++) {
    const int row = upper ? rows - 1 - step : step, first = upper ? row + 1 : 0;
    global const T *line = triangles + row * strides.s1;
    T sum = x[(size_t)row * columns];
#pragma unroll 8
    for (int k = first; k < first + step; k++) sum -= times(line[k * strides.s2], x[(size_t)k * columns]);
    x[(size_t)row * columns] = unit ? sum : over(sum, line[row * strides.s2]);
  }
}
#endif
