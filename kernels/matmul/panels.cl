/* For CPUs: an item is a worker with scratch memory of its own. It packs PANEL_DEPTH of the right
 * operand's columns into strips, which stay in the second cache, and runs a few packed rows of the
 * left at a time along them, with the sums in registers. */

typedef JOIN(PART, 8) Eight;
#define PARTS (1 + IS_COMPLEX)
#define WIDTH (LANES / PARTS) /* the elements of a vector */

/* Sums fill half of AVX-512's registers, or twelve of AVX2's sixteen. A complex row has two. */
#ifdef __AVX512F__
#define SUMS 8
#define VECTORS 2
#else
#define SUMS 6
#define VECTORS 1
#endif
#define ROWS (SUMS / PARTS)
#define STRIP (VECTORS * WIDTH)
#define LEFT_PITCH (8 / PARTS)
#define ROWS_AHEAD 8
#define MOST_UNPACKED 128 /* columns: packing the left would be too much of the work */

typedef union {
  Vector whole;
  T at[WIDTH];
} Elements;

#if !IS_COMPLEX
INLINE void transpose_eight(global T *to, int pitch, global const T *from, long stride, int lines) {
  Eight a[8], b[8];
  UNROLLED(i, 8) a[i] = LOOSE(Eight, from + min(i, lines - 1) * stride);
  UNROLLED(round, 3) {
    UNROLLED(i, 4) {
      b[i] = (Eight)(a[2 * i].even, a[2 * i + 1].even);
      b[i + 4] = (Eight)(a[2 * i].odd, a[2 * i + 1].odd);
    }
    UNROLLED(i, 8) a[i] = b[i];
  }
  UNROLLED(i, 8) LOOSE(Eight, to + i * pitch) = a[i];
}
#endif

#define EACH_EIGHT(i) UNROLLED(i, STRIP * PARTS / 8) if (i < pitch * PARTS / 8)

/* Packs `lines` in bundles of `bundle`: a bundle's lines lie side by side, `pitch` elements for
 * each depth. What pads the last bundle is never stored in the result. */
static __attribute__((noinline)) void pack(global T *to, int bundle, int pitch, global const T *from, long line_stride,
                 long depth_stride, int lines, int depth, bool conjugate) {
  int whole = line_stride == 1 && !conjugate && lines >= pitch ? (lines - pitch) / bundle + 1 : 0;
  for (int k = 0; k < (whole ? depth : 0); k++)
    for (int b = 0; b < whole; b++) EACH_EIGHT(i) {
        global const PART *source = (global const PART *)(from + k * depth_stride + b * bundle);
#ifdef CLANG_CPU
        if (i % 2 == 0) __builtin_prefetch(source + ROWS_AHEAD * PARTS * depth_stride + 8 * i);
#endif
        LOOSE(Eight, (global PART *)(to + (b * depth + k) * pitch) + 8 * i) = LOOSE(Eight, source + 8 * i);
      }
  for (int first = whole * bundle; first < lines; first += bundle) {
    global T *target = to + first / bundle * depth * pitch;
    int count = min(lines - first, bundle), k = 0;
    global const T *source = from + first * line_stride;
#if !IS_COMPLEX
    for (; depth_stride == 1 && k + 8 <= depth; k += 8)
      for (int i = 0; i < count; i += 8)
        transpose_eight(target + k * pitch + i, pitch, source + i * line_stride + k, line_stride,
                        count - i);
#endif
    for (; k < depth; k++) {
      EACH_EIGHT(i) vstore8(0, i, (global PART *)(target + k * pitch));
#pragma nounroll
      for (int i = 0; i < count; i++)
        target[k * pitch + i] = CONJUGATE_IF(conjugate, source[i * line_stride + k * depth_stride]);
    }
  }
}

typedef enum { SET, ADD_TO, SUBTRACT_FROM } Deposit;

#define COMBINE(how, old, sum) (how == SET ? (sum) : how == ADD_TO ? ADD(old, sum) : (old) - (sum))

/* A complex row's sums are the strip times the real parts, and times the imaginary parts. */
INLINE Vector finish(Vector sums[SUMS][VECTORS], int row, int v) {
#if IS_COMPLEX
  Vector total;
  total.even = sums[2 * row][v].even - sums[2 * row + 1][v].odd;
  total.odd = sums[2 * row][v].odd + sums[2 * row + 1][v].even;
  return total;
#else
  return sums[row][v];
#endif
}

/* Rows of the left, packed or where they lie. */
typedef struct {
  global const T *first;
  long row_stride, depth_stride, bundle_stride;
} Rows;

INLINE void multiply(Elements results[ROWS][VECTORS], Rows left, int rows, global const T *right,
                     int depth, int vectors) {
  Vector sums[SUMS][VECTORS] = {{0}};
  long places[ROWS];
  UNROLLED(row, ROWS) places[row] = min(row, rows - 1) * left.row_stride;
  _Pragma("nounroll") for (int k = 0; k < depth; k++, left.first += left.depth_stride, right += STRIP) UNROLLED(i, SUMS) {
      Vector factor = ((global const PART *)(left.first + places[i / PARTS]))[i % PARTS];
      UNROLLED(v, vectors)
      sums[i][v] = ADD_TERM(sums[i][v], factor, ((global const Vector *)right)[v]);
    }
  UNROLLED(row, ROWS) UNROLLED(v, vectors) results[row][v].whole = finish(sums, row, v);
}

/* With `spills`, a short row is stored as a whole vector, over the start of rows that are yet to come. */
INLINE void deposit(global T *output, long stride, Elements results[ROWS][VECTORS], int rows,
                    int columns, Deposit how, bool spills) {
#pragma nounroll
  for (int row = 0; spills && row < rows; row++) STORE(results[row][0].whole, output + row * stride);
#pragma nounroll
  for (int row = 0; !spills && row < rows; row++, output += stride) {
    UNROLLED(v, VECTORS)
    if ((v + 1) * WIDTH <= columns)
      STORE(COMBINE(how, LOAD(output + v * WIDTH), results[row][v].whole), output + v * WIDTH);
#pragma nounroll
    for (int x = columns / WIDTH * WIDTH; x < columns; x++)
      output[x] = COMBINE(how, output[x], results[row][x / WIDTH].at[x % WIDTH]);
  }
}

/* Columns from `diagonal` on, and one more with each row, need not be computed. */
INLINE void sweep(global T *output, long stride, Rows left, global const T *right,
                  int rows, int columns, int depth, long diagonal, Deposit how) {
  for (int y = 0; y < rows; y += ROWS, left.first += left.bundle_stride)
    for (int x = 0; x < min((long)columns, diagonal + y + ROWS); x += STRIP) {
      Elements results[ROWS][VECTORS];
      if (VECTORS > 1 && columns - x <= WIDTH)
        multiply(results, left, rows - y, right + x * depth, depth, 1);
      else if (left.row_stride == 1 && left.depth_stride == LEFT_PITCH && rows - y >= ROWS)
        multiply(results, (Rows){left.first, 1, LEFT_PITCH}, ROWS, right + x * depth, depth, VECTORS);
      else
        multiply(results, left, rows - y, right + x * depth, depth, VECTORS);
      deposit(output + y * stride + x, stride, results, min(rows - y, ROWS),
              min(columns - x, STRIP), how,
              how == SET && stride == columns && columns < WIDTH && (rows - y - ROWS) * columns >= WIDTH);
    }
}

/* A result is cut `across` into panels. Its bands of rows are dealt out in turn to the parts `down`
 * it, which shares a triangle evenly. */
KERNEL matmul(PRODUCT_PARAMS, global T *scratch, long scratch_each, int panel_width, int band) {
  long worker = get_global_id(0), workers = get_global_size(0);
  long parts = job.down * job.across, tasks = job.batches * job.slices * parts;
  global T *strips = scratch + worker * scratch_each;
  global T *packed_rows = strips + min(job.slice_depth, (long)PANEL_DEPTH) * panel_width;
  for (long task = tasks * worker / workers; task < tasks * (worker + 1) / workers; task++) {
    long slice = 0, batch = task, start = 0, first = 0;
    if (tasks > job.batches) {
      slice = task / parts % job.slices, batch = task / parts / job.slices;
      start = task % job.across * panel_width, first = task / job.across % job.down * band;
    }
    long3 starts = STARTS(batch, slice);
    long depth = min(job.depth - slice * job.slice_depth, job.slice_depth);
    int columns = min(job.columns - start, (long)panel_width);
    for (long done = 0; done < depth; done += PANEL_DEPTH) {
      int deep = min(depth - done, (long)PANEL_DEPTH);
      Deposit how = job.subtract ? SUBTRACT_FROM : done ? ADD_TO : SET;
      pack(strips, STRIP, STRIP, right + starts.y + done * right_strides.s6 + start * right_strides.s7,
           right_strides.s7, right_strides.s6, columns, deep, IS_COMPLEX && job.conjugate);
      for (long top = first; top < job.rows; top += job.down * band) {
        int rows = min(job.rows - top, (long)band);
        if (job.lower && top + rows <= start) continue;
        Rows lines = {left + starts.x + top * left_strides.s6 + done * left_strides.s7, left_strides.s6,
                      left_strides.s7, ROWS * left_strides.s6};
        if (left_strides.s7 != 1 || columns > MOST_UNPACKED) {
          pack(packed_rows, ROWS, LEFT_PITCH, lines.first, lines.row_stride, lines.depth_stride, rows, deep, false);
          lines = (Rows){packed_rows, 1, LEFT_PITCH, LEFT_PITCH * deep};
        }
        sweep(output + starts.z + top * output_strides.s6 + start, output_strides.s6, lines,
              strips, rows, columns, deep, job.lower ? top - start : columns, how);
      }
    }
  }
}
