/* The built-in operators, chosen by OPERATION. Their first input is of type T. */

typedef struct {
  Real count, divisor;
  int option; /* FOLD_CHOSEN's operation, the origin of a position, or whether to take a root */
} Env;
#define ENV_PARAMS , Env env_given
#define ENV env_given

#if OPERATION == FOLD_FIRST_LEAST || OPERATION == FOLD_FIRST_GREATEST

typedef long Result;
typedef struct {
  T element;
  Index place;
} Value;

INLINE Value placed(T element, Index place) {
  Value value = {element, place};
  return value;
}
#define LIFT(in, n, position, place) placed(In0Lane((in).in0, n), place)

INLINE Value neutral(const Env *env) {
  return placed(OPERATION == FOLD_FIRST_LEAST ? HIGHEST : LOWEST, ~(Index)0);
}

INLINE Value combine(const Env *env, Value a, Value b) {
  bool greatest = OPERATION == FOLD_FIRST_GREATEST;
  bool second = wins(greatest, b.element, a.element) |
                (!wins(greatest, a.element, b.element) & (b.place < a.place));
  return placed(second ? b.element : a.element, second ? b.place : a.place);
}

/* The lanes in which `a` wins, for kernels/fold/reduce/chunks.cl. */
#if KIND != KIND_COMPLEX && WIDTH > 1
#define BEYOND(a, b) (OPERATION == FOLD_FIRST_GREATEST ? (a) > (b) : (a) < (b))
#define WINNING_LANES(a, b) ((BEYOND(a, b) | ((a) != (a))) & ((b) == (b)))
#endif

INLINE void finish(const Env *env, Value value, global Result *result, Index at) {
  result[at] = (long)value.place + env->option;
}

#elif OPERATION == FOLD_DEVIATIONS /* the second input is the mean */

typedef Real Result;
typedef struct {
  T sum;
  Real squares;
} Value;

INLINE Value deviation(T difference) {
  Value value = {difference, inner_product(difference, difference)};
  return value;
}
#define LIFT(in, n, position, place) deviation(In0Lane((in).in0, n) - In1Lane((in).in1, n))

INLINE Value neutral(const Env *env) {
  return deviation((T)0);
}

INLINE Value combine(const Env *env, Value a, Value b) {
  Value value = {a.sum + b.sum, a.squares + b.squares};
  return value;
}

INLINE void finish(const Env *env, Value value, global Result *result, Index at) {
  Real mean_square = variance(value.sum, value.squares, env->count, env->divisor);
  result[at] = env->option ? sqrt(mean_square) : mean_square;
}

#elif OPERATION == FOLD_SQUARES

typedef Real Value, Result;
#define VALUE_VECTOR REAL_VECTOR
#define COMBINE_VECTORS(a, b) ((a) + (b))
#define LIFT(in, n, position, place) inner_product(In0Lane((in).in0, n), In0Lane((in).in0, n))

INLINE Value neutral(const Env *env) {
  return 0;
}

INLINE Value combine(const Env *env, Value a, Value b) {
  return a + b;
}

INLINE void finish(const Env *env, Value value, global Result *result, Index at) {
  result[at] = sqrt(value);
}

#else

/* Integers are added and multiplied without a sign, so that they wrap. */
#if KIND < KIND_FLOAT && (OPERATION == FOLD_ADD || OPERATION == FOLD_MULTIPLY)
typedef Bits Value;
#define VALUE_VECTOR BITS_VECTOR
#else
typedef T Value;
#define MAY_COMPARE_INTEGERS (KIND < KIND_FLOAT)
#if KIND != KIND_COMPLEX
#define VALUE_VECTOR In0Vector
#endif
#endif
typedef T Result;

#if OPERATION == FOLD_ADD
#define COMBINE_VECTORS(a, b) ((a) + (b))
#elif OPERATION == FOLD_MULTIPLY
#define COMBINE_VECTORS(a, b) ((a) * (b))
#elif OPERATION == FOLD_LEAST
#define COMBINE_VECTORS LEAST_OF
#elif OPERATION == FOLD_GREATEST
#define COMBINE_VECTORS GREATEST_OF
#endif

#define LIFT(in, n, position, place) (Value)(In0Lane((in).in0, n))
#if HAS_SEGMENTS
#define STARTS(in, n, position) In1Lane((in).in1, n)
#endif

INLINE Value neutral(const Env *env) {
  return neutral_for(OPERATION == FOLD_CHOSEN ? env->option : OPERATION);
}

INLINE Value combine(const Env *env, Value a, Value b) {
  return combine_by(OPERATION == FOLD_CHOSEN ? env->option : OPERATION, a, b);
}

INLINE void finish(const Env *env, Value value, global Result *result, Index at) {
#if KIND >= KIND_FLOAT && OPERATION == FOLD_ADD
  value /= env->divisor;
#endif
  result[at] = value;
}

#endif
