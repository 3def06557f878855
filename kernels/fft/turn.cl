/* exp(sign 2 pi i part / whole). Whole quarter turns are taken out while the angle is exact. */
Complex turn(long part, long whole, int sign) {
  long quarters = (8 * part + whole) / (2 * whole);
  Real halves = (Real)(4 * part - quarters * whole) / (Real)(2 * whole);
  Complex point = (Complex)(cospi(halves), sinpi(halves));
  if (quarters & 1) point = (Complex)(-point.y, point.x);
  if (quarters & 2) point = -point;
  return (Complex)(point.x, sign * point.y);
}
