/* An FFT that needs no local memory and no particular group size. */

Complex times(Complex a, Complex b) {
  return (Complex)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

/* The roots of unity of order `length`; or the chirp exp(sign pi i k^2 / length), which if `count`
 * is larger is mirrored at the far end, with zeros between. */
kernel void fft_phases(global Complex *phases, long count, long length, int sign, int chirp) {
  long i = get_global_id(0), k = i < length ? i : count - i;
  if (i >= count) return;
  if (!chirp)
    phases[i] = turn(i, length, sign);
  else
    phases[i] = k < length ? turn((ulong)k * k % (2 * length), 2 * length, sign) : (Complex)(0);
}

/* Along the middle axis of {outer, length, inner}, turns transforms of `done` points into those of
 * `done * radix`. An item makes `radix` outputs from as many inputs. */
kernel void fft_pass(global const Complex *input, global Complex *output,
                     global const Complex *roots, long size, long length, long inner, long done,
                     long radix, long divisor) {
  long item = get_global_id(0), gap = length / radix;
  if (item >= size / radix) return;
  long place = item / inner % gap, within = place % done;
  long start = item / inner / gap * length * inner + item % inner;
  input += start + place * inner;
  output += start + ((place - within) * radix + within) * inner;
  for (long k = 0; k < radix; k++) {
    long step = (within + k * done) * (gap / done), root = 0;
    Complex sum = input[0];
    for (long r = 1; r < radix; r++) {
      root += root + step < length ? step : step - length;
      sum += times(input[r * gap * inner], roots[root]);
    }
    output[k * done * inner] = sum / (Real)divisor;
  }
}
