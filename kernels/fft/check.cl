/* A chirp and its spectrum. Every element of both has the same magnitude, so a fault shows wherever
 * it is. Each line is shifted by its own amount, so that lines and directions cannot be confused. */

typedef struct {
  long size, points; /* in all, and along the axis */
  long length, inner, gain;
  int is_spectrum, of_reals;
} Side;

/* exp(pi i j (j + n % 2) / n), whose period is n. */
Complex chirp(ulong j, ulong shift, ulong n) {
  j = (j + shift) % n;
  return turn(j * (j + n % 2) % (2 * n), 2 * n, 1);
}

/* Its transform over sqrt(n), by Gauss's sum: exp(pi i (n - (2 k - n % 2)^2) / 4 n), shifted. */
Complex spectrum(ulong k, ulong shift, ulong n) {
  ulong square = 4 * (k * (k - n % 2) % (2 * n)) + n % 2;
  return turn((9 * n - square + 8 * (k * shift % n)) % (8 * n), 8 * n, 1);
}

Complex known(Side side, long i) {
  ulong n = side.length, place = i / side.inner % side.points;
  ulong shift = (1 + i / side.inner / side.points * side.inner + i % side.inner) % n;
  if (!side.is_spectrum) return chirp(place, shift, n);
  Complex value = spectrum(place, shift, n);
  if (!side.of_reals) return value;
  return (value + spectrum((n - place) % n, shift, n) * (Complex)(1, -1)) / 2;
}

/* Writes the known values; or with `wrong`, compares with them. */
kernel void fft_check(global Real *values, global int *wrong, Side side) {
  long i = get_global_id(0);
  if (i >= side.size) return;
  Real scale = side.is_spectrum ? sqrt((Real)side.length) : side.gain;
  Real tolerance = scale * (sizeof(Real) == 4 ? 5e-5f : 1e-12f);
  Complex value = known(side, i) * scale;
  int parts = side.of_reals && !side.is_spectrum ? 1 : 2;
  for (int part = 0; part < parts; part++) {
    Real wanted = part ? value.y : value.x;
    if (!wrong)
      values[i * parts + part] = wanted;
    else if (!(fabs(values[i * parts + part] - wanted) <= tolerance))
      *wrong = 1;
  }
}
