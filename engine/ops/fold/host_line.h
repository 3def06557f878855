/* One line of a small reduction, step for step as kernels/fold/reduce/small.cl does it. host.c
 * includes this once for each type T, with NAME(name) to tell them apart, and ROOT if T is a float.
 */

/* Each loop is alone in its case so that the compiler vectorises it. */
static void NAME(merge)(FoldOperation operation, T *restrict a, const T *restrict b, int count) {
  switch (operation) {
  case FOLD_ADD:
    for (int i = 0; i < count; i++) a[i] += b[i];
    break;
  case FOLD_MULTIPLY:
    for (int i = 0; i < count; i++) a[i] *= b[i];
    break;
  case FOLD_LEAST:
    for (int i = 0; i < count; i++) a[i] = (a[i] < b[i]) | IS_NAN(a[i]) ? a[i] : b[i];
    break;
  default:
    for (int i = 0; i < count; i++) a[i] = (a[i] > b[i]) | IS_NAN(a[i]) ? a[i] : b[i];
  }
}

static T NAME(fold)(FoldOperation operation, const T *values, int count) {
  T lanes[SMALL_LANES];
  int used = count < SMALL_LANES ? count : SMALL_LANES;
  memcpy(lanes, values, (size_t)used * sizeof(T));
  for (int start = SMALL_LANES; start < count; start += SMALL_LANES)
    NAME(merge)(operation, lanes, values + start, count - start < used ? count - start : used);
  for (int distance = SMALL_LANES / 2; distance; distance /= 2) {
    if (used <= distance) continue;
    NAME(merge)(operation, lanes, lanes + distance, used - distance);
    used = distance;
  }
  return lanes[0];
}

/* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): the values were gathered */
static int NAME(count_nonzero)(const T *values, int count) {
  int found = 0;
  for (int i = 0; i < count; i++) found += values[i] != 0;
  return found;
}

static int NAME(locate)(FoldOperation operation, const T *values, int count) {
  T best = NAME(fold)(operation, values, count);
  int place = 0;
  while (place < count - 1 && values[place] != best && !IS_NAN(values[place])) place++;
  return place;
}
/* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */

#ifdef ROOT
static T NAME(sum_of_squares)(const T *values, int count, T *scratch) {
  for (int i = 0; i < count; i++) scratch[i] = values[i] * values[i];
  return NAME(fold)(FOLD_ADD, scratch, count);
}

static T NAME(variance)(const T *values, int count, T divisor, T *scratch) {
  T mean = NAME(fold)(FOLD_ADD, values, count) / (T)count;
  for (int i = 0; i < count; i++) scratch[i] = values[i] - mean;
  T deviations = NAME(fold)(FOLD_ADD, scratch, count);
  T sum = NAME(sum_of_squares)(scratch, count, scratch);
  if (!isinf(sum)) sum -= deviations * (deviations / (T)count);
  return (sum < 0 ? 0 : sum) / divisor;
}
#endif

/* A result that is an element's kind of number. `scratch` may be `values`. */
static T NAME(value)(const Reduction *reduction, const T *values, int count, T *scratch) {
  switch (reduction->kind) {
  case CLUNE_PROD: return NAME(fold)(FOLD_MULTIPLY, values, count);
  case CLUNE_MIN: return NAME(fold)(FOLD_LEAST, values, count);
  case CLUNE_MAX: return NAME(fold)(FOLD_GREATEST, values, count);
#ifdef ROOT
  case CLUNE_MEAN: return NAME(fold)(FOLD_ADD, values, count) / (T)reduction->divisor;
  case CLUNE_VAR: return NAME(variance)(values, count, (T)reduction->divisor, scratch);
  case CLUNE_STD: return ROOT(NAME(variance)(values, count, (T)reduction->divisor, scratch));
  case CLUNE_NORM: return ROOT(NAME(sum_of_squares)(values, count, scratch));
#endif
  default: (void)scratch; return NAME(fold)(FOLD_ADD, values, count);
  }
}

static void NAME(line)(const Reduction *reduction, const T *values, int count, T *scratch,
                       Answer *answer) {
  if (reduction_tests(reduction->kind)) {
    answer->integer = (uint64_t)NAME(count_nonzero)(values, count);
  } else if (reduction_locates(reduction->kind)) {
    FoldOperation operation = reduction->kind == CLUNE_ARGMIN ? FOLD_LEAST : FOLD_GREATEST;
    answer->integer = (uint64_t)NAME(locate)(operation, values, count) + reduction->origin;
  } else {
    answer->NAME(as) = NAME(value)(reduction, values, count, scratch);
  }
}

#undef T
#undef NAME
#undef IS_NAN
#undef ROOT
