/* Arithmetic on one dtype, for the built-in operators. The host defines T; its KIND; Real, the type
 * of a magnitude; Bits, an integer's unsigned type; and the LOWEST and HIGHEST values of T. */

#if KIND == KIND_COMPLEX
#define ONE ((T)(1, 0))
#define REAL_PART(a) (a).x
#define FROM_REAL(a) ((T)((Real)(a), (Real)0))
#define IS_NAN(a) ((a).x != (a).x || (a).y != (a).y)
#define IS_ZERO(a) ((a).x == 0 && (a).y == 0)
#define IS_LESS(a, b) ((a).x < (b).x || ((a).x == (b).x && (a).y < (b).y))
#else
#define ONE ((T)1)
#define REAL_PART(a) (a)
#define FROM_REAL(a) ((T)(a))
#define IS_NAN(a) (KIND == KIND_FLOAT && (a) != (a))
#define IS_ZERO(a) ((a) == 0)
#define IS_LESS(a, b) ((a) < (b))
#endif

/* Whether `a` is strictly the better minimum, or maximum. NaN beats every number. */
INLINE bool wins(bool greatest, T a, T b) {
  bool beyond = greatest ? IS_LESS(b, a) : IS_LESS(a, b);
  return (beyond | IS_NAN(a)) & !IS_NAN(b);
}

/* The real forms hold for vectors too. */
#if KIND == KIND_COMPLEX
#define LEAST_OF(a, b) (wins(false, b, a) ? (b) : (a))
#define GREATEST_OF(a, b) (wins(true, b, a) ? (b) : (a))
#elif KIND == KIND_FLOAT
#define LEAST_OF(a, b) ((a) < (b) || (a) != (a) ? (a) : (b))
#define GREATEST_OF(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))
#else
#define LEAST_OF(a, b) min(a, b)
#define GREATEST_OF(a, b) max(a, b)
#endif

INLINE T plus(T a, T b) {
#if KIND >= KIND_FLOAT
  return a + b;
#else
  return (T)((Bits)a + (Bits)b);
#endif
}

INLINE T times(T a, T b) {
#if KIND == KIND_COMPLEX
  return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
#elif KIND == KIND_FLOAT
  return a * b;
#else
  return (T)(1u * (Bits)a * (Bits)b);
#endif
}

/* For kernels that serve all four operations. */
INLINE T neutral_for(int operation) {
  if (operation == FOLD_LEAST) return HIGHEST;
  if (operation == FOLD_GREATEST) return LOWEST;
  return operation == FOLD_MULTIPLY ? ONE : (T)0;
}

INLINE T combine_by(int operation, T a, T b) {
  if (operation == FOLD_LEAST) return LEAST_OF(a, b);
  if (operation == FOLD_GREATEST) return GREATEST_OF(a, b);
  return operation == FOLD_MULTIPLY ? times(a, b) : plus(a, b);
}

#if KIND >= KIND_FLOAT
/* The real part of conj(a) * b. */
INLINE Real inner_product(T a, T b) {
#if KIND == KIND_COMPLEX
  return a.x * b.x + a.y * b.y;
#else
  return a * b;
#endif
}

/* From the sums of the deviations from a value near the mean, and of their squares. The first
 * would be zero for the exact mean, and corrects for the difference. */
INLINE Real variance(T deviations, Real squares, Real count, Real divisor) {
  bool overflows = isinf(squares) && !IS_NAN(deviations - deviations);
  Real sum = overflows ? squares : squares - inner_product(deviations, deviations / count);
  return (sum < 0 ? 0 : sum) / divisor;
}
#endif
