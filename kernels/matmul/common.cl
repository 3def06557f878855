/* What the matrix product kernels share. PART is an element's type, or that of its two halves. */

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

#if IS_COMPLEX
typedef JOIN(PART, 2) T;
#define CONJUGATE_IF(wanted, a) ((T)((a).x, (wanted) ? -(a).y : (a).y))
#else
typedef PART T;
#define CONJUGATE_IF(wanted, a) (a)
#endif

/* sum + a * b for parts, or vectors of them. */
#if IS_BOOL
#define ADD_TERM(sum, a, b) ((sum) | ((a) & (b)))
#define ADD(a, b) ((a) | (b))
#elif IS_INTEGER
#define ADD_TERM(sum, a, b) ((sum) + (a) * (b))
#define ADD(a, b) ((a) + (b))
#else
#define ADD_TERM(sum, a, b) fma(a, b, sum)
#define ADD(a, b) ((a) + (b))
#endif

INLINE T add_term(T sum, T a, T b) {
#if IS_COMPLEX
  return fma(a.yy, (T)(-b.y, b.x), fma(a.xx, b, sum));
#elif IS_INTEGER
  return sum + (a + 0u) * b; /* two ushorts alone would multiply as int, and overflow it */
#else
  return ADD_TERM(sum, a, b);
#endif
}

/* As in product.c. The depth is cut into slices, whose results follow one another in the output. */
typedef struct {
  long left_offset, right_offset, output_offset;
  long rows, columns, depth, batches, slices, slice_depth;
  long down, across; /* the parts that a result is cut into */
  long subtract, conjugate, lower;
} Job;

/* Strides and sizes have the six batch axes, last first. Strides go on: rows (s6), columns (s7). */
#define PRODUCT_PARAMS                                                                      \
  global const T *left, global const T *right, global T *output, long8 left_strides,        \
      long8 right_strides, long8 output_strides, long8 batch_sizes, Job job

#define BATCH_AXIS(s)                                                              \
  if (batch < sizes.s) return offsets + batch * (long3)(left.s, right.s, output.s); \
  offsets += batch % sizes.s * (long3)(left.s, right.s, output.s);                 \
  batch /= sizes.s

INLINE long3 batch_offsets(long batch, long8 sizes, long8 left, long8 right, long8 output) {
  long3 offsets = 0;
  BATCH_AXIS(s0);
  BATCH_AXIS(s1);
  BATCH_AXIS(s2);
  BATCH_AXIS(s3);
  BATCH_AXIS(s4);
  return offsets + batch * (long3)(left.s5, right.s5, output.s5);
}

/* Where the left, right and output matrices start, for one slice of one batch. */
#define STARTS(batch, slice)                                                          \
  (batch_offsets(batch, batch_sizes, left_strides, right_strides, output_strides) +   \
   (long3)(job.left_offset, job.right_offset, job.output_offset) +                    \
   (slice) * (long3)(job.slice_depth * left_strides.s7, job.slice_depth * right_strides.s6, \
                     job.rows * job.columns))
