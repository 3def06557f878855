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
#define RUN 32
#define MULTIPLE(value, k) (MAGNITUDE(AT(k, k)) == 0 ? (T)0 : over(value, AT(k, k)))

/* Crout's order: a column is brought up to date only when its turn comes, which takes one store for
 * each element. It is divided by its pivot in the next turn. */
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
      T sum = AT(row, k);
#pragma unroll 8
      for (int j = 0; j < k - 1; j++) sum -= times(AT(row, j), AT(j, k));
      for (int j = max(k - 1, 0); j < k; j++) {
        const T multiple = MULTIPLE(AT(row, j), j);
        sum -= times(multiple, AT(j, k));
        AT(row, j) = multiple;
      }
      AT(row, k) = sum;
      pivot = MAGNITUDE(sum) > size ? row : pivot;
      size = fmax(MAGNITUDE(sum), size);
    }
#if TEAMS
    sizes[MEMBER] = size;
    places[MEMBER] = pivot;
    MEET;
    FOR_SHARE(run, 0, min(TEAM, RUN)) {
      int best = run;
      for (int other = run + RUN; other < TEAM; other += RUN) best = sizes[other] > sizes[best] ? other : best;
      sizes[run] = sizes[best];
      places[run] = places[best];
    }
    MEET;
    FOR_SHARE(once, 0, 1) {
      Real most = sizes[0];
      int best = 0;
      for (int other = 1; other < min(TEAM, RUN); other++) {
        best = sizes[other] > most ? other : best;
        most = fmax(sizes[other], most);
      }
      places[0] = places[best];
    }
    MEET;
    pivot = places[0];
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
    FOR_SHARE(column, k + 1, columns) {
      T sum = AT(k, column);
#pragma unroll 8
      for (int j = 0; j < k; j++) sum -= times(AT(k, j), AT(j, column));
      AT(k, column) = sum;
    }
  }
  MEET;
  FOR_SHARE(row, columns ? columns : rows, rows) AT(row, columns - 1) = MULTIPLE(AT(row, columns - 1), columns - 1);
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
#define RUN 8
#define EACH_OF_RUN _Pragma("unroll") for (int r = 0; r < RUN; r++)
#define ROW(step) (upper ? rows - 1 - (step) : (step))

/* An item solves for one column of `x`, several rows at a time so that their loads overlap. The
 * triangle is any view with one batch axis. */
KERNEL factor(global T *restrict x, long count, int rows, int columns, global const T *restrict triangles,
              long offset, long4 strides, int upper, int unit) {
  const long matrix = get_global_id(0) / columns;
  if (matrix >= count) return;
  x += matrix * rows * columns + get_global_id(0) % columns;
  triangles += offset + matrix * strides.s0;
  for (int first = 0; first < rows; first += RUN) {
    T sums[RUN];
    global const T *lines[RUN];
    EACH_OF_RUN {
      const int row = ROW(min(first + r, rows - 1));
      sums[r] = x[(size_t)row * columns];
      lines[r] = triangles + row * strides.s1;
    }
#pragma unroll 4
    for (int step = 0; step < first; step++) {
      const T known = x[(size_t)ROW(step) * columns];
      EACH_OF_RUN sums[r] -= times(lines[r][ROW(step) * strides.s2], known);
    }
    EACH_OF_RUN if (first + r < rows) {
#pragma unroll
      for (int earlier = 0; earlier < r; earlier++)
        sums[r] -= times(lines[r][ROW(first + earlier) * strides.s2], sums[earlier]);
      if (!unit) sums[r] = over(sums[r], lines[r][ROW(first + r) * strides.s2]);
      x[(size_t)ROW(first + r) * columns] = sums[r];
    }
  }
}
#endif
