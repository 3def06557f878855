/* Multiplies two slabs into an item's sums. A team of 32 items owns DOWN by ACROSS square blocks.
 * In each, item 4 g + q has the columns of pack g and the rows of packs 2 q and 2 q + 1, which is
 * how NVIDIA's matrix instructions deal out their results. `left` and `right` are at the team's
 * first block. */

#define LEFT_PITCH PITCH(TILE_ROWS)
#define RIGHT_PITCH PITCH(TILE_COLUMNS)

typedef T Sums[DOWN * 2 * WIDTH][ACROSS * WIDTH];

INLINE void multiply_plainly(Sums sums, local const Pack *left, local const Pack *right) {
  uint g = get_local_id(0) % 32 / 4, q = get_local_id(0) % 4;
#if CORE == PLAIN && defined(NVIDIA)
#pragma unroll
#else
#pragma unroll 1
#endif
  for (int k = 0; k < SLAB; k++) {
    Pack columns[ACROSS];
    UNROLLED(x, ACROSS) columns[x].whole = right[k * RIGHT_PITCH + 8 * x + g].whole;
    UNROLLED(y, 2 * DOWN) {
      Pack rows = {left[k * LEFT_PITCH + y / 2 * 8 + 2 * q + y % 2].whole};
      UNROLLED(e, WIDTH) UNROLLED(x, ACROSS * WIDTH) {
        T *sum = &sums[y * WIDTH + e][x];
        *sum = add_term(*sum, rows.at[e], columns[x / WIDTH].at[x % WIDTH]);
      }
    }
  }
}

#if CORE != PLAIN
/* An item's share of eight depths of one block. */
typedef struct {
  Pack near, far;
} Fragment;

INLINE Fragment load_fragment(local const Pack *slab, int pitch, int k, int block) {
  slab += (k + get_local_id(0) % 4) * pitch + 8 * block + get_local_id(0) % 32 / 4;
  return (Fragment){{slab[0].whole}, {slab[4 * pitch].whole}};
}

#if CORE == DOUBLE_TENSOR
#define MMA_TYPES "f64.f64.f64.f64"
#define RESULT(x) "+d"(x)
#define FACTOR(x) "d"(x)
#else
#define MMA_TYPES "f32.tf32.tf32.f32"
#define RESULT(x) "+f"(x)
#define FACTOR(x) "r"(as_uint(x))
#endif

/* The instruction's rows are the product's columns, so that a team stores whole lines. */
INLINE void multiply_block(Sums sums, int y, int x, Fragment rows, Fragment columns) {
  UNROLLED(pair, WIDTH / 2) UNROLLED(e, WIDTH) {
    T *upper = &sums[2 * y * WIDTH + e][x * WIDTH + 2 * pair];
    T *lower = &sums[(2 * y + 1) * WIDTH + e][x * WIDTH + 2 * pair];
    __asm__("mma.sync.aligned.m16n8k8.row.col." MMA_TYPES
            " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : RESULT(upper[0]), RESULT(lower[0]), RESULT(upper[1]), RESULT(lower[1])
            : FACTOR(columns.near.at[2 * pair]), FACTOR(columns.near.at[2 * pair + 1]),
              FACTOR(columns.far.at[2 * pair]), FACTOR(columns.far.at[2 * pair + 1]),
              FACTOR(rows.near.at[e]), FACTOR(rows.far.at[e]));
  }
}
#endif

#if CORE == SPLIT_TENSOR
/* A float as the sum of two TF32 numbers, by Veltkamp's splitting. */
typedef struct {
  Fragment high, low;
} Halves;

INLINE Halves split(Fragment whole) {
  float8 x = (float8)(whole.near.whole, whole.far.whole);
  float8 high = fma(x, -8192.0f, x * 8193.0f), low = x - high;
  return (Halves){{{high.lo}, {high.hi}}, {{low.lo}, {low.hi}}};
}

/* Three products of halves, smallest first. A tensor core truncates what it adds, so its sums are
 * kept short, and the long ones are rounded outside. */
INLINE void multiply_by_tensors(Sums sums, local const Pack *left, local const Pack *right) {
  UNROLLED(turn, SLAB / 8 / STEPS) {
    Halves rows[DOWN][STEPS];
    UNROLLED(y, DOWN) UNROLLED(s, STEPS)
    rows[y][s] = split(load_fragment(left, LEFT_PITCH, 8 * (turn * STEPS + s), y));
    UNROLLED(x, ACROSS) {
      Halves columns[STEPS];
      UNROLLED(s, STEPS)
      columns[s] = split(load_fragment(right, RIGHT_PITCH, 8 * (turn * STEPS + s), x));
      UNROLLED(y, DOWN) {
        Sums part = {{0}};
        UNROLLED(s, STEPS) {
          multiply_block(part, 0, 0, rows[y][s].low, columns[s].high);
          multiply_block(part, 0, 0, rows[y][s].high, columns[s].low);
        }
        UNROLLED(s, STEPS) multiply_block(part, 0, 0, rows[y][s].high, columns[s].high);
        UNROLLED(i, 2 * WIDTH) UNROLLED(j, WIDTH)
        sums[2 * y * WIDTH + i][x * WIDTH + j] += part[i][j];
      }
    }
  }
}
#elif CORE != PLAIN
INLINE void multiply_by_tensors(Sums sums, local const Pack *left, local const Pack *right) {
  UNROLLED(step, SLAB / 8) {
    Fragment rows[DOWN];
    UNROLLED(y, DOWN) rows[y] = load_fragment(left, LEFT_PITCH, 8 * step, y);
    UNROLLED(x, ACROSS) {
      Fragment columns = load_fragment(right, RIGHT_PITCH, 8 * step, x);
      UNROLLED(y, DOWN) multiply_block(sums, y, x, rows[y], columns);
    }
  }
}
#endif

/* Gets fetched values ready for the core. */
INLINE void prepare(Pack *held, int count, bool conjugate) {
  UNROLLED(turn, count) UNROLLED(e, WIDTH) {
    T *value = &held[turn].at[e];
    *value = CONJUGATE_IF(conjugate, *value);
#if CORE == FAST_TENSOR
    uint rounded;
    __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(*value));
    *value = as_float(rounded);
#endif
  }
}

/* Ends a slab's stores, and tells whether the tensor cores may take it. Splitting would make NaN of
 * an infinity, and the products of halves must neither overflow nor underflow. */
INLINE bool publish(const Pack *held, int count) {
#if CORE == SPLIT_TENSOR
  float largest = 0;
  uint least = UINT_MAX, safe; /* twice the magnitude's bits less 1, which puts zeros last */
  UNROLLED(turn, count) UNROLLED(e, WIDTH) {
    largest = fmax(largest, fabs(held[turn].at[e]));
    least = min(least, 2 * as_uint(held[turn].at[e]) - 1);
  }
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.and.pred p, 0, p;"
                   " selp.u32 %0, 1, 0, p; }"
                   : "=r"(safe)
                   : "r"((uint)(largest < 0x1p60f && least > 2 * as_uint(0x1p-50f)))
                   : "memory");
  return safe;
#else
  barrier(CLK_LOCAL_MEM_FENCE);
  return true;
#endif
}

INLINE void multiply(Sums sums, local const Pack *left, local const Pack *right, bool safe) {
#if CORE != PLAIN
  if (safe)
    multiply_by_tensors(sums, left, right);
  else
#endif
    multiply_plainly(sums, left, right);
}
