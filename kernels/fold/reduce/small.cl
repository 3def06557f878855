/* Every built-in reduction of a small dense array in one kernel, so that trying another costs no
 * compile. A group takes one line. It does the same operations in the same order as the host does
 * for values that it knows, so the two give the same bits. */

#if GROUP > 1
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define MEET()
#endif

/* What is taken from each element. `reference` is the result of the first round. */
enum { TERM_ELEMENT, TERM_NONZERO, TERM_PLACE, TERM_DEVIATION, TERM_SQUARE };

INLINE T term(int kind, T element, int place, T reference, bool greatest) {
  if (kind == TERM_NONZERO) return FROM_REAL(!IS_ZERO(element));
  if (kind == TERM_PLACE) return wins(greatest, reference, element) ? HIGHEST : FROM_REAL(place);
#if KIND >= KIND_FLOAT
  if (kind == TERM_DEVIATION) return element - reference;
  if (kind == TERM_SQUARE)
    return FROM_REAL(inner_product(element - reference, element - reference));
#endif
  return element;
}

kernel void reduce_small(global const In *input, int length, int inner, int reduction, Real divisor,
                         int origin, global void *result) {
  local T lanes[SMALL_LANES];
  int item = get_local_id(0), line = get_group_id(0), used = min(length, SMALL_LANES);
  input += line / inner * length * inner + line % inner;

  bool spreads = reduction == reduction_var || reduction == reduction_std;
  bool locates = reduction == reduction_argmin || reduction == reduction_argmax;
  bool greatest = reduction == reduction_max || reduction == reduction_argmax;
  bool counts = reduction >= reduction_any;
  int kind = counts ? TERM_NONZERO : reduction == reduction_norm ? TERM_SQUARE : TERM_ELEMENT;
  int operation = greatest                                ? FOLD_GREATEST
                  : locates || reduction == reduction_min ? FOLD_LEAST
                  : reduction == reduction_prod           ? FOLD_MULTIPLY
                                                          : FOLD_ADD;
  T reference = (T)0, total = (T)0, earlier = (T)0;
  for (int turn = 0; turn < (spreads ? 3 : locates ? 2 : 1); turn++) {
    for (int lane = item; lane < used; lane += GROUP) {
      T partial = (T)0;
      for (int place = lane; place < length; place += SMALL_LANES) {
        T next = term(kind, (T)input[place * inner], place, reference, greatest);
        partial = place == lane ? next : combine_by(operation, partial, next);
      }
      lanes[lane] = partial;
    }
    for (int distance = SMALL_LANES / 2; distance; distance /= 2) {
      MEET();
      for (int lane = item; lane < distance && lane + distance < used; lane += GROUP)
        lanes[lane] = combine_by(operation, lanes[lane], lanes[lane + distance]);
    }
    MEET();
    earlier = total;
    total = lanes[0];
    MEET();
    if (turn == 0) reference = spreads ? total / (T)length : total;
    kind = locates ? TERM_PLACE : turn == 0 ? TERM_DEVIATION : TERM_SQUARE;
    if (locates) operation = FOLD_LEAST;
  }

  if (item) return;
  if (reduction == reduction_any || reduction == reduction_all)
    ((global uchar *)result)[line] = REAL_PART(total) >= (reduction == reduction_any ? 1 : length);
  else if (counts || locates)
    ((global long *)result)[line] = (long)REAL_PART(total) + (locates ? origin : 0);
#if KIND >= KIND_FLOAT
  else if (spreads || reduction == reduction_norm) {
    Real square = REAL_PART(total);
    if (spreads) square = variance(earlier, square, length, divisor);
    ((global Real *)result)[line] = reduction == reduction_var ? square : sqrt(square);
  } else if (reduction == reduction_mean)
    ((global T *)result)[line] = total / divisor;
#endif
  else
    ((global Out *)result)[line] = (Out)total;
}
