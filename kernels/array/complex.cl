/* Complex functions on a T of two Parts, with the branch cuts, signed zeros and infinities of
 * C's annex G. The inverse functions follow Kahan's formulas in products of square roots. */

/* Between SMALL and LARGE a square is a normal number. GROW lifts a subnormal one well clear. */
#if IS_DOUBLE
#define PI M_PI
#define LN2 M_LN2
#define LOG2E M_LOG2E
#define LOG10E M_LOG10E
#define EXP_LIMIT 700
#define LARGE 0x1p500
#define SMALL 0x1p-500
#define GROW 0x1p514
#define ROOT_OF_GROW 0x1p257
#define GROW_BITS 514
#else
#define PI M_PI_F
#define LN2 M_LN2_F
#define LOG2E M_LOG2E_F
#define LOG10E M_LOG10E_F
#define EXP_LIMIT 85
#define LARGE 0x1p60f
#define SMALL 0x1p-60f
#define GROW 0x1p66f
#define ROOT_OF_GROW 0x1p33f
#define GROW_BITS 66
#endif
#define HALF ((Part)0.5f)
#define INFINITE ((Part)INFINITY)
#define UNDEFINED ((Part)NAN)

static Part F(major)(T a) {
  return fabs(a.x) > fabs(a.y) ? fabs(a.x) : fabs(a.y);
}

static bool F(is_finite)(T a) {
  return (fabs(a.x) < INFINITE) & (fabs(a.y) < INFINITE);
}

static bool F(has_nan)(T a) {
  return a.x != a.x || a.y != a.y;
}

static bool F(has_infinity)(T a) {
  return fabs(a.x) == INFINITE || fabs(a.y) == INFINITE;
}

static T F(turn_left)(T a) {
  return (T)(-a.y, a.x);
}

static T F(turn_right)(T a) {
  return (T)(a.y, -a.x);
}

/* No term is longer than the product, so none overflows unless its length does. */
static T F(multiply)(T a, T b) {
  return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* The product with a real number, whose imaginary zero must not turn an infinity into NaN. It
 * still gives zeros the signs that they have in any other product. */
static T F(scale)(T a, Part factor) {
  return a * factor + copysign((T)0, F(turn_left)(a));
}

/* Smith's method, which squares nothing. */
static T F(plain_quotient)(T a, T b) {
  if (fabs(b.x) >= fabs(b.y)) {
    const Part ratio = b.y / b.x;
    return (T)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
  }
  const Part ratio = b.x / b.y;
  return (T)(a.x * ratio + a.y, a.y * ratio - a.x) / (b.y + b.x * ratio);
}

static __attribute__((noinline)) T F(extreme_quotient)(T a, T b) {
  if (b.x == 0 && b.y == 0) return a / (Part)0;
  if (!F(is_finite)(a)) {
    if (b.y == 0) return a / b.x;
    return b.x == 0 ? F(turn_right)(a) / b.y : F(plain_quotient)(a, b);
  }
  if (fabs(b.x) == INFINITE && fabs(b.y) == INFINITE) return a * (Part)0;
  /* Sums must not overflow, nor products be subnormal. */
  const Part above = F(major)(a), below = F(major)(b);
  const Part up = above > LARGE ? HALF : above < SMALL && below < LARGE ? GROW : 1;
  const Part down = below > LARGE ? HALF : below < SMALL && above < LARGE ? GROW : 1;
  return F(plain_quotient)(a * up, b * down) * (down / up);
}

static T F(divide)(T a, T b) {
  const Part above = fabs(a.x) + fabs(a.y), below = fabs(b.x) + fabs(b.y);
  const bool ordinary =
      (above < LARGE) & ((above > SMALL) | (above == 0)) & (below < LARGE) & (below > SMALL);
  return ordinary ? F(plain_quotient)(a, b) : F(extreme_quotient)(a, b);
}

/* Real parts first, then imaginary ones. */
static bool F(before)(T a, T b) {
  return !F(has_nan)(a) && !F(has_nan)(b) && (a.x < b.x || (a.x == b.x && a.y < b.y));
}

static T F(minimum)(T a, T b) {
  return F(has_nan)(a) || !(F(has_nan)(b) || F(before)(b, a)) ? a : b;
}

static T F(maximum)(T a, T b) {
  return F(has_nan)(a) || !(F(has_nan)(b) || F(before)(a, b)) ? a : b;
}

static Part F(abs)(T a) {
  return F(has_infinity)(a) ? INFINITE : hypot(a.x, a.y);
}

static T F(sign)(T a) {
  if (fabs(a.x) == INFINITE && fabs(a.y) == INFINITE) return (T)UNDEFINED;
  if (fabs(a.x) == INFINITE) return (T)(copysign((Part)1, a.x), 0);
  if (fabs(a.y) == INFINITE) return (T)(0, copysign((Part)1, a.y));
  if (a.x == 0 && a.y == 0) return (T)0;
  const T scaled = a * (F(major)(a) > LARGE ? HALF : F(major)(a) < SMALL ? GROW : 1);
  return scaled / F(abs)(scaled);
}

static T F(sqrt)(T a) {
  if (fabs(a.y) == INFINITE) return (T)(INFINITE, a.y);
  if (a.x == 0 && a.y == 0) return (T)(0, a.y);
  const Part scale = F(major)(a) > LARGE ? HALF : F(major)(a) < SMALL ? ROOT_OF_GROW : 1;
  const T scaled = a * (scale * scale);
  const Part major = sqrt((fabs(scaled.x) + F(abs)(scaled)) * HALF) / scale;
  const Part minor = fabs(a.y) / (2 * major);
  return a.x >= 0 ? (T)(major, copysign(minor, a.y)) : (T)(minor, copysign(major, a.y));
}

/* e^x * factor * scale, also where e^x alone would overflow and the factor is subnormal. */
static T F(scaled_exp)(Part x, T factor, Part scale) {
  for (int step = 0; step < 2 && x > EXP_LIMIT; step++) {
    factor *= exp((Part)EXP_LIMIT) * scale;
    x -= EXP_LIMIT;
    scale = 1;
  }
  return exp(x) * scale * factor;
}

static T F(exp)(T a) {
  if (a.y == 0) return (T)(exp(a.x), a.y);
  if (fabs(a.x) == INFINITE && !(fabs(a.y) < INFINITE))
    return a.x < 0 ? (T)0 : (T)(INFINITE, UNDEFINED);
  return F(scaled_exp)(a.x, (T)(cos(a.y), sin(a.y)), 1);
}

static T F(exp2)(T a) {
  if (a.y == 0) return (T)(exp2(a.x), a.y);
  const Part whole = fabs(a.x) < 8 * GROW_BITS ? floor(a.x) : 0;
  return ldexp(F(exp)((T)(a.x - whole, a.y) * LN2), (int)whole);
}

static T F(expm1)(T a) {
  if (a.y == 0) return (T)(expm1(a.x), a.y);
  if (!(fabs(a.x) < 1)) return F(exp)(a) - (T)(1, 0);
  const Part half_sine = sin(a.y * HALF);
  return (T)(expm1(a.x) * cos(a.y) - 2 * half_sine * half_sine, exp(a.x) * sin(a.y));
}

/* The rounded sum, and what the rounding lost. */
static T F(exact_sum)(Part a, Part b) {
  const Part sum = a + b, taken = sum - a;
  return (T)(sum, (a - (sum - taken)) + (b - taken));
}

/* |a|^2 + offset, with the rounding errors carried past the sums that cancel. */
static Part F(offset_norm)(T a, Part offset) {
  const T squares = a * a, lost = fma(a, a, -squares), norm = F(exact_sum)(squares.x, squares.y);
  const T first = F(exact_sum)(norm.x + offset, norm.y), second = F(exact_sum)(first.x, lost.x);
  return second.x + lost.y + (first.y + second.y);
}

static Part F(log_of_length)(T a) {
  const Part major = F(major)(a);
  /* Near the unit circle the logarithm of the rounded length would lose its leading digits. */
  if (major > HALF && major < 2 && !F(has_nan)(a)) return HALF * log1p(F(offset_norm)(a, -1));
  const int shift = major > LARGE ? -1 : major < SMALL ? GROW_BITS : 0;
  return log(F(abs)(a * (shift < 0 ? HALF : shift ? GROW : 1))) - shift * LN2;
}

static T F(log)(T a) {
  return (T)(F(log_of_length)(a), atan2(a.y, a.x));
}

static T F(log1p)(T a) {
  const bool near = a.x > -HALF && a.x < 1 && fabs(a.y) < 2;
  return (T)(near ? HALF * log1p(F(offset_norm)(a, 2 * a.x)) : F(log_of_length)((T)(1 + a.x, a.y)),
             atan2(a.y, 1 + a.x));
}

static T F(log2)(T a) {
  return F(log)(a) * LOG2E;
}

static T F(log10)(T a) {
  return F(log)(a) * LOG10E;
}

/* Repeated squaring, of a number that is brought near 1 if it would leave the normal range. */
static T F(whole_power)(T a, int exponent) {
  int bits = abs(exponent), shift = 0;
  if (F(is_finite)(a)) shift = ilogb(F(major)(a)) + 1;
  if ((abs(shift) + 1) * bits < 2 * GROW_BITS - 12) shift = 0;
  T product = a = ldexp(a, -shift);
  for (bool started = false; bits; bits >>= 1) {
    if (bits & 1) product = started ? F(multiply)(product, a) : a;
    started |= bits & 1;
    if (bits > 1) a = F(multiply)(a, a);
  }
  return ldexp(exponent < 0 ? F(divide)((T)(1, 0), product) : product, shift * exponent);
}

static T F(power)(T a, T b) {
  if (b.x == 0 && b.y == 0) return (T)(1, 0);
  if (a.x == 0 && a.y == 0) return b.x > 0 ? (T)0 : (T)UNDEFINED;
  if (b.y == 0 && fabs(b.x) < 100 && floor(b.x) == b.x) return F(whole_power)(a, (int)b.x);
  const T logarithm = F(log)(a);
  return F(exp)(b.y == 0 ? F(scale)(logarithm, b.x) : F(multiply)(b, logarithm));
}

/* cosh(x) * factor.x and sinh(x) * factor.y, where an exact zero wins over infinity and NaN. */
static T F(hyperbolic)(Part x, T factor) {
  T product = fabs(x) <= EXP_LIMIT
                  ? (T)(cosh(x), sinh(x)) * factor
                  : F(scaled_exp)(fabs(x), (T)(1, copysign((Part)1, x)) * factor, HALF);
  if (factor.x == 0) product.x = factor.x;
  if (factor.y == 0 || x == 0) product.y = copysign((Part)0, x) * copysign((Part)1, factor.y);
  return product;
}

static T F(sinh)(T a) {
  if (fabs(a.x) == INFINITE && !(fabs(a.y) < INFINITE)) return (T)(INFINITE, UNDEFINED);
  return F(hyperbolic)(a.x, (T)(sin(a.y), cos(a.y))).yx;
}

static T F(cosh)(T a) {
  if (fabs(a.x) == INFINITE && !(fabs(a.y) < INFINITE)) return (T)(INFINITE, UNDEFINED);
  return F(hyperbolic)(a.x, (T)(cos(a.y), sin(a.y)));
}

static T F(tanh)(T a) {
  if (a.y == 0) return (T)(tanh(a.x), a.y);
  if (fabs(a.x) == INFINITE && !(fabs(a.y) < INFINITE)) return (T)(copysign((Part)1, a.x), 0);
  if (fabs(a.x) > 20) {
    const Part small = 4 * sin(a.y) * cos(a.y) * exp(-2 * fabs(a.x));
    return (T)(small == small ? copysign((Part)1, a.x) : UNDEFINED, small);
  }
  const Part slope = tan(a.y), secant2 = 1 + slope * slope, sine = sinh(a.x);
  const T quotient =
      (T)(secant2 * sine * sqrt(1 + sine * sine), slope) / (1 + secant2 * sine * sine);
  return (T)(a.x == 0 ? a.x : quotient.x, quotient.y);
}

static T F(sin)(T a) {
  if (fabs(a.y) == INFINITE && !(fabs(a.x) < INFINITE)) return (T)(UNDEFINED, INFINITE);
  return F(turn_right)(F(sinh)(F(turn_left)(a)));
}

static T F(cos)(T a) {
  return F(cosh)(F(turn_left)(a));
}

static T F(tan)(T a) {
  return F(turn_right)(F(tanh)(F(turn_left)(a)));
}

static bool F(is_large)(T a) {
  return fabs(a.x) > LARGE || fabs(a.y) > LARGE;
}

static T F(asin)(T a) {
  if (F(is_large)(a)) return (T)(atan2(a.x, fabs(a.y)), copysign(F(log_of_length)(a) + LN2, a.y));
  const T below = F(sqrt)((T)(1 - a.x, -a.y)), above = F(sqrt)((T)(1 + a.x, a.y));
  return (T)(a.x == 0 ? a.x : atan2(a.x, below.x * above.x - below.y * above.y),
             asinh(below.x * above.y - below.y * above.x));
}

static T F(acos)(T a) {
  if (F(is_large)(a)) return (T)(atan2(fabs(a.y), a.x), -copysign(F(log_of_length)(a) + LN2, a.y));
  const T below = F(sqrt)((T)(1 - a.x, -a.y)), above = F(sqrt)((T)(1 + a.x, a.y));
  return (T)(a.x == 0 ? PI * HALF : 2 * atan2(below.x, above.x),
             asinh(above.x * below.y - above.y * below.x));
}

static T F(atan)(T a) {
  if (F(is_large)(a)) {
    const Part length = F(abs)(a * HALF);
    const Part small = length == INFINITE ? 0 : fabs(a.y) / length / 4 / length;
    const bool undefined = a.x != a.x || (a.y != a.y && length != INFINITE);
    return (T)(undefined ? UNDEFINED : copysign(PI * HALF, a.x), copysign(small, a.y));
  }
  const Part height = fabs(a.y), gap = 1 - height;
  /* Right beside a pole, the square of the distance to it would underflow. */
  const Part rise = a.y == 0 ? 0
                    : gap == 0 && fabs(a.x) < SMALL
                        ? HALF * (LN2 - log(fabs(a.x)))
                        : log1p(4 * height / (gap * gap + a.x * a.x)) / 4;
  return (T)(HALF * atan2(2 * a.x, gap * (1 + height) - a.x * a.x), copysign(rise, a.y));
}

static T F(asinh)(T a) {
  return F(asin)(a.yx).yx;
}

static T F(acosh)(T a) {
  const T angle = F(acos)(a);
  return (T)(fabs(angle.y), copysign(angle.x, a.y));
}

static T F(atanh)(T a) {
  return F(atan)(a.yx).yx;
}

#undef PI
#undef LN2
#undef LOG2E
#undef LOG10E
#undef EXP_LIMIT
#undef LARGE
#undef SMALL
#undef GROW
#undef ROOT_OF_GROW
#undef GROW_BITS
#undef HALF
#undef INFINITE
#undef UNDEFINED
