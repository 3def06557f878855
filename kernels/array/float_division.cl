/* Division that rounds down, with a remainder that has the divisor's sign. */

static T F(mod)(T a, T b) {
  const T rest = fmod(a, b);
  if (rest == 0) return copysign((T)0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Worked out from the exact remainder: floor(a / b) is one too high when the quotient rounds up. */
static T F(floor_divide)(T a, T b) {
  if (b == 0) return a / b;
  const T rest = fmod(a, b);
  const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
  if (quotient == 0) return copysign((T)0, a / b);
  const T whole = floor(quotient);
  return quotient - whole > (T)0.5f ? whole + 1 : whole;
}
