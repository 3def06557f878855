/* Poisson counts, one at a time. Random123's philox.h comes before this file. */

/* Never 0 or 1. */
static inline float poisson_unit(uint bits) {
  return ((bits >> 9) + 0.5f) * 0x1p-23f;
}

/* The logarithm of the chance of the count `mean + excess`. Its terms as usually written are huge
 * and cancel, so Stirling's series takes them together. */
static float poisson_log_chance(float mean, float count, float excess) {
  if (count < 8) {
    float factorial = 1;
    for (int k = 2; k <= (int)count; k++) factorial *= k;
    return count * log(mean) - mean - log(factorial);
  }
  float ratio = excess / (count + mean), square = ratio * ratio;
  float series = 1 / 3.0f + square * (1 / 5.0f + square * (1 / 7.0f + square / 9));
  float deviance = square < 0.04f ? excess * ratio + 2 * count * ratio * square * series
                                  : count * log(count / mean) - excess;
  float correction = (1 / 12.0f - 1 / (360 * count * count)) / count;
  return -deviance - correction - 0.5f * log(2 * M_PI_F * count);
}

/* An element starts from its own block, and each further one is Philox of the one before. A small
 * mean counts the arrivals of unit rate before it. A large one takes Hoermann's transformed
 * rejection (PTRS). */
static long philox_poisson(long i, ulong seed, ulong stream, ulong position, float mean,
                           long limit) {
  if (!(mean >= 0 && mean <= (float)limit)) return -1;
  ulong block = position + i;
  philox4x32_key_t key = {{(uint)seed, seed >> 32}};
  philox4x32_ctr_t words = {{(uint)block, block >> 32, (uint)stream, stream >> 32}};
  float left = exp(-mean), product = 1;
  for (long count = 0; mean < 10;) {
    words = philox4x32_R(10, words, key);
    for (int k = 0; k < 4; k++, count++) {
      product *= poisson_unit(words.v[k]);
      if (product <= left) return count;
    }
  }
  float whole = floor(mean), fraction = mean - whole;
  float b = 0.931f + 2.53f * sqrt(mean), a = 0.02483f * b - 0.059f;
  float scale = 1.1239f + 1.1328f / (b - 3.4f), squeeze = 0.9277f - 3.6224f / (b - 2);
  for (;;) {
    words = philox4x32_R(10, words, key);
    float u = poisson_unit(words.v[0]) - 0.5f, v = poisson_unit(words.v[1]), rim = 0.5f - fabs(u);
    float step = floor((2 * a / rim + b) * u + fraction + 0.43f);
    if (whole + step < 0 || (rim < 0.013f && v > rim)) continue;
    if ((rim >= 0.07f && v <= squeeze) ||
        log(v * scale / (a / (rim * rim) + b)) <=
            poisson_log_chance(mean, whole + step, step - fraction))
      return (long)whole + (long)step;
  }
}
