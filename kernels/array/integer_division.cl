/* Signed division that rounds down. Dividing by 0 gives 0, and neither that nor -1 may trap. */

static T F(floor_divide)(T a, T b) {
  if (b == 0) return 0;
  if (b == -1) return (T)(0 - (ulong)a);
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static T F(mod)(T a, T b) {
  if (b == 0 || b == -1) return 0;
  const T rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}
