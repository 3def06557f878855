/* Solves a small system in an item's registers, by elimination with pivoting.
 * Follows numbers.cl. The host defines N, and K, the columns of a right side. Without `right`, that
 * is the identity. Every index is a constant once the loops are unrolled. */

#define FOR(i, first, end) _Pragma("unroll") for (int i = (first); i < (end); i++)

KERNEL solve(global const T *restrict from, long count, global const T *restrict right,
             global T *restrict solutions, global uchar *restrict singular) {
  const size_t matrix = get_global_id(0);
  if (matrix >= count) return;
  T a[N][N + K];
  FOR(i, 0, N) {
    FOR(j, 0, N) a[i][j] = from[(matrix * N + i) * N + j];
    FOR(j, 0, K) a[i][N + j] = right ? right[(matrix * N + i) * K + j] : i == j ? ONE : (T)0;
  }
  bool fails = false;
  FOR(k, 0, N) {
    FOR(i, k + 1, N) {
      const bool is_larger = MAGNITUDE(a[i][k]) > MAGNITUDE(a[k][k]);
      FOR(j, k, N + K) {
        const T upper = a[k][j], lower = a[i][j];
        a[k][j] = is_larger ? lower : upper;
        a[i][j] = is_larger ? upper : lower;
      }
    }
    fails |= MAGNITUDE(a[k][k]) == 0;
    FOR(i, k + 1, N) {
      const T multiple = over(a[i][k], a[k][k]);
      FOR(j, k + 1, N + K) a[i][j] -= times(multiple, a[k][j]);
    }
  }
  FOR(step, 1, N + 1) FOR(j, N, N + K) {
    FOR(k, N - step + 1, N) a[N - step][j] -= times(a[N - step][k], a[k][j]);
    a[N - step][j] = over(a[N - step][j], a[N - step][N - step]);
  }
  FOR(i, 0, N) FOR(j, 0, K) solutions[(matrix * N + i) * K + j] = a[i][N + j];
  singular[matrix] = fails;
}
