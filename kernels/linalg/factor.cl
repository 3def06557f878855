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
#define BATCH 4 /* rows whose loads overlap */
#define EACH_OF_BATCH _Pragma("unroll") for (int r = 0; r < BATCH; r++)
#define MULTIPLE(value, k) (MAGNITUDE(upper[k][k]) == 0 ? (T)0 : over(value, upper[k][k]))

#if TEAMS
static inline int find_largest(local const Real *sizes, int best, int step, int end) {
  Real most = sizes[best];
#pragma unroll 8
  for (int other = best + step; other < end; other += step) {
    const Real size = sizes[other];
    best = size > most ? other : best;
    most = fmax(size, most);
  }
  return best;
}
#endif

/* A panel: `width` columns, at most PANEL, from the diagonal's element `first` down. Crout's
 * order: a column is brought up to date only when its turn comes, which takes one store for each element. It
 * is divided by its pivot in the next turn. `pivots` gets the row, from `first`, that each was swapped with. */
KERNEL factor(global T *a, long count, int rows, int columns, int first, int width, global int *pivots,
              global int *order, global int *signs) {
#if TEAMS
  local Real sizes[TEAM];
  local int places[TEAM];
  local T upper[PANEL][PANEL], line[PANEL];
#else
  T upper[PANEL][PANEL], line[PANEL];
  if (MATRIX >= count) return;
#endif
  const int height = rows - first;
  a += MATRIX * rows * columns + (size_t)first * rows + first;
  order += MATRIX * rows + first;
  pivots += MATRIX * width;
  int sign = 1;
  FOR_SHARE(row, 0, first ? 0 : rows) order[row] = row;
  for (int k = 0; k < width; k++) {
    Real size = -1;
    int pivot = k;
    MEET;
    for (int top = k + MEMBER; top < height; top += BATCH * TEAM) {
      T sums[BATCH], latest[BATCH];
      int own[BATCH];
      EACH_OF_BATCH {
        own[r] = top + r * TEAM < height ? top + r * TEAM : top;
        sums[r] = AT(own[r], k);
        latest[r] = AT(own[r], max(k - 1, 0));
      }
      global const T *multiples = a;
#pragma unroll 4
      for (int j = 0; j < k - 1; j++, multiples += rows)
        EACH_OF_BATCH sums[r] = less_product(sums[r], multiples[(uint)own[r]], upper[j][k]);
      EACH_OF_BATCH if (k) {
        latest[r] = MULTIPLE(latest[r], k - 1);
        sums[r] -= times(latest[r], upper[k - 1][k]);
        AT(own[r], k - 1) = latest[r];
        AT(own[r], k) = sums[r];
      }
      EACH_OF_BATCH {
        pivot = MAGNITUDE(sums[r]) > size ? own[r] : pivot;
        size = fmax(MAGNITUDE(sums[r]), size);
      }
    }
#if TEAMS
    sizes[MEMBER] = size;
    places[MEMBER] = pivot;
    MEET;
    FOR_SHARE(run, 0, min(TEAM, RUN)) {
      const int best = find_largest(sizes, run, RUN, TEAM);
      sizes[run] = sizes[best];
      places[run] = places[best];
    }
    MEET;
#endif
    FOR_SHARE(column, 0, width + 1) {
#if TEAMS
      pivot = places[find_largest(sizes, 0, 1, min(TEAM, RUN))];
#endif
      if (column < width) {
        const T moved = AT(k, column), chosen = AT(pivot, column);
        AT(pivot, column) = moved;
        AT(k, column) = line[column] = chosen;
      } else {
        const int moved = order[k];
        order[k] = order[pivot];
        order[pivot] = moved;
        pivots[k] = pivot;
      }
    }
    sign = pivot == k ? sign : -sign;
    MEET;
    FOR_SHARE(column, k, width) {
      T sum = line[column];
#pragma unroll 8
      for (int j = 0; j < (column > k ? k : 0); j++) sum -= times(line[j], upper[j][column]);
      AT(k, column) = upper[k][column] = sum;
    }
  }
  MEET;
  FOR_SHARE(row, width ? width : height, height) AT(row, width - 1) = MULTIPLE(AT(row, width - 1), width - 1);
  FOR_SHARE(once, 0, 1) signs[MATRIX] = first ? sign * signs[MATRIX] : sign;
}

#elif defined(SWAP) && TEAMS
/* A group repeats a panel's swaps in BUNDLE of the other columns. Each element that may change is
 * fetched from where the swaps, taken backwards, lead, so that no load waits for a store. */
KERNEL factor(global T *a, long count, int rows, int columns, int first, int width, global const int *pivots) {
  local int swaps[PANEL];
  local T held[BUNDLE][2 * PANEL];
  const int bundles = (columns + BUNDLE - 1) / BUNDLE, start = get_group_id(0) % bundles * BUNDLE;
  const long matrix = get_group_id(0) / bundles;
  a += (matrix * columns + start) * rows + first;
  FOR_SHARE(k, 0, width) swaps[k] = pivots[matrix * width + k];
  MEET;
#define EACH_CELL \
  FOR_SHARE(cell, 0, min(BUNDLE, columns - start) * 2 * width) \
    for (int column = cell / (2 * width), move = cell % (2 * width), row = move < width ? move : swaps[move - width], \
         wanted = start + column < first || start + column >= first + width; wanted; wanted = false)
  EACH_CELL {
    for (int k = width - 1; k >= 0; k--) row = row == k ? swaps[k] : row == swaps[k] ? k : row;
    held[column][move] = a[(size_t)column * rows + row];
  }
  MEET;
  EACH_CELL a[(size_t)column * rows + row] = held[column][move];
}

#elif defined(SWAP)
/* An item repeats a panel's swaps in one of the other columns. */
KERNEL factor(global T *a, long count, int rows, int columns, int first, int width, global const int *pivots) {
  const long matrix = get_global_id(0) / columns;
  const int column = get_global_id(0) % columns;
  if (matrix >= count || (column >= first && column < first + width)) return;
  a += get_global_id(0) * rows + first;
  for (int k = 0; k < width; k++) {
    const int pivot = pivots[matrix * width + k];
    const T moved = a[k];
    a[k] = a[pivot];
    a[pivot] = moved;
  }
}

#elif defined(CHOLESKY)
#define AT(row, column) a[(size_t)(row) * rows + (column)]

KERNEL factor(global T *a, long count, int rows, int columns) {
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
#define ROW(step) (upper ? rows - 1 - (step) : (step))

#if TEAMS
#define SOLVED(step, column) (unit ? sums[column][step] : over(sums[column][step], triangle[step][step]))

/* As the next kernel, for at most PANEL rows, which a group takes in BUNDLE columns. */
KERNEL factor(global T *restrict x, long count, int rows, int columns, long4 x_strides,
              global const T *restrict triangles, long4 strides, int upper, int unit) {
  local T triangle[PANEL][PANEL + 1], sums[BUNDLE][PANEL];
  const int bundles = (columns + BUNDLE - 1) / BUNDLE, start = get_group_id(0) % bundles * BUNDLE;
  const int cells = min(BUNDLE, columns - start) * PANEL;
  const long matrix = get_group_id(0) / bundles;
  x += x_strides.s3 + matrix * x_strides.s0 + start * x_strides.s2;
  triangles += strides.s3 + matrix * strides.s0;
#pragma unroll 4
  FOR_SHARE(cell, 0, PANEL * PANEL)
    triangle[cell / PANEL][cell % PANEL] =
        triangles[ROW(min(cell / PANEL, rows - 1)) * strides.s1 + ROW(min(cell % PANEL, rows - 1)) * strides.s2];
  FOR_SHARE(cell, 0, cells)
    sums[cell / PANEL][cell % PANEL] = x[ROW(min(cell % PANEL, rows - 1)) * x_strides.s1 + cell / PANEL * x_strides.s2];
  for (int step = 0; step < rows; step++) {
    MEET;
    FOR_SHARE(cell, 0, cells)
      if (cell % PANEL > step) sums[cell / PANEL][cell % PANEL] -= times(triangle[cell % PANEL][step], SOLVED(step, cell / PANEL));
  }
  MEET;
  FOR_SHARE(cell, 0, cells)
    if (cell % PANEL < rows) x[ROW(cell % PANEL) * x_strides.s1 + cell / PANEL * x_strides.s2] = SOLVED(cell % PANEL, cell / PANEL);
}

#else
#define RUN 8
#define EACH_OF_RUN _Pragma("unroll") for (int r = 0; r < RUN; r++)

/* An item solves for one column of `x`, several rows at a time so that their loads overlap. Both
 * are any views with one batch axis, whose strides end in their offset. */
KERNEL factor(global T *restrict x, long count, int rows, int columns, long4 x_strides,
              global const T *restrict triangles, long4 strides, int upper, int unit) {
  const long matrix = get_global_id(0) / columns;
  if (matrix >= count) return;
  x += x_strides.s3 + matrix * x_strides.s0 + (long)(get_global_id(0) % columns) * x_strides.s2;
  triangles += strides.s3 + matrix * strides.s0;
  for (int first = 0; first < rows; first += RUN) {
    T sums[RUN];
    global const T *lines[RUN];
    EACH_OF_RUN {
      const int row = ROW(min(first + r, rows - 1));
      sums[r] = x[row * x_strides.s1];
      lines[r] = triangles + row * strides.s1;
    }
#pragma unroll 4
    for (int step = 0; step < first; step++) {
      const T known = x[ROW(step) * x_strides.s1];
      EACH_OF_RUN sums[r] -= times(lines[r][ROW(step) * strides.s2], known);
    }
    EACH_OF_RUN if (first + r < rows) {
#pragma unroll
      for (int earlier = 0; earlier < r; earlier++)
        sums[r] -= times(lines[r][ROW(first + earlier) * strides.s2], sums[earlier]);
      if (!unit) sums[r] = over(sums[r], lines[r][ROW(first + r) * strides.s2]);
      x[ROW(first + r) * x_strides.s1] = sums[r];
    }
  }
}
#endif
#endif
