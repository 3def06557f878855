/* The operator behind selection: a count of the true elements of input 0. What is selected is
 * input 1, or with POSITIONS the elements' positions. Those that land past `capacity` are dropped,
 * and `count` gets the number of all. */

typedef Index Value;
#define LIFT(in, n, position, place) (Value)(In0Lane((in).in0, n) != 0)

/* Chosen elements are staged, to be written in one contiguous run. */
#if POSITIONS
typedef long Chosen;
typedef ushort Staged;
#define STAGE(in, n, offset) (Staged)((offset) + n)
#define UNSTAGE(staged, start) ((long)(start) + (staged) + env->origin)
#else
typedef In1 Chosen, Staged;
#define STAGE(in, n, offset) In1Lane((in).in1, n)
#define UNSTAGE(staged, start) (staged)
#endif

typedef struct {
  global Chosen *chosen;
  global long *count;
  Index capacity;
  int origin;
} Env;
#define ENV_PARAMS , global Chosen *chosen, global long *count, ulong capacity, int origin
#define ENV \
  { chosen, count, min(capacity, (ulong)FUSED_SIZE), origin }

INLINE Value neutral(const Env *env) {
  return 0;
}

INLINE Value combine(const Env *env, Value a, Value b) {
  return a + b;
}
