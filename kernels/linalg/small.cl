/* QR, singular values and Hermitian eigenvalues of small matrices, one to an item, which keeps it in
 * its own memory. Follows numbers.cl. The host defines M and N, the rows and the columns, and K, the
 * columns of q or u. For singular values M >= N. */

#define FOR(i, first, end) for (int i = (first); i < (end); i++)
#define MOST_SWEEPS 40
#define EPSILON (sizeof(Real) == 4 ? (Real)FLT_EPSILON : (Real)0x1p-52f)

#if COMPLEX
#define SIZE(a) hypot((a).x, (a).y)
#define SQUARE(a) ((a).x * (a).x + (a).y * (a).y)
#else
#define SIZE(a) fabs(a)
#define SQUARE(a) ((a) * (a))
#endif

/* Scales by a power of two that brings the largest element near 1, so that no square overflows.
 * Gives that power's inverse, or NaN, and then zeros, for a matrix that is not finite. */
static Real load(T a[M][N], global const T *from, bool is_hermitian) {
  Real most = 0, poison = 0;
  FOR(i, 0, M) FOR(j, 0, N) {
    const T own = from[i * N + j];
    a[i][j] = !is_hermitian || j < i ? own : j > i ? CONJUGATE(from[j * N + i]) : REAL_PART(own) * ONE;
    most = fmax(most, MAGNITUDE(a[i][j] / 2));
    poison += MAGNITUDE(own * (Real)0);
  }
  const int limit = sizeof(Real) == 4 ? 120 : 1000;
  const int power = most > 0 && poison == 0 ? clamp(ilogb(most), -limit, limit) : 0;
  FOR(i, 0, M) FOR(j, 0, N) a[i][j] = poison == 0 ? a[i][j] * ldexp((Real)1, -power) : (T)0;
  return ldexp((Real)1, power) + poison;
}

#if defined(QR) || defined(SVD)
#define STEPS (M < N ? M : N)

/* Householder's reflections, with LAPACK's signs. Leaves r in the upper triangle. */
static void reflect(T a[M][N], T q[M][K]) {
  T factors[STEPS];
  FOR(k, 0, STEPS) {
    Real most = 0, rest = 0;
    FOR(i, k, M) most = fmax(most, MAGNITUDE(a[i][k]));
    FOR(i, k + 1, M) rest += most > 0 ? SQUARE(a[i][k] / most) : 0;
    const T head = a[k][k];
    factors[k] = 0;
    if (most < (sizeof(Real) == 4 ? (Real)0x1p-100f : (Real)0x1p-100f * 0x1p-100f)) continue;
    if (rest == 0 && MAGNITUDE(head) == fabs(REAL_PART(head))) continue;
    const Real beta = -copysign(most * sqrt(rest + SQUARE(head / most)), REAL_PART(head));
    factors[k] = (beta * ONE - head) / beta;
    FOR(i, k + 1, M) a[i][k] = over(a[i][k], head - beta * ONE);
    a[k][k] = beta * ONE;
    FOR(j, k + 1, N) {
      T sum = a[k][j];
      FOR(i, k + 1, M) sum += times(CONJUGATE(a[i][k]), a[i][j]);
      sum = times(CONJUGATE(factors[k]), sum);
      a[k][j] -= sum;
      FOR(i, k + 1, M) a[i][j] -= times(a[i][k], sum);
    }
  }
  FOR(i, 0, M) FOR(j, 0, K) q[i][j] = i == j ? ONE : (T)0;
  for (int k = STEPS - 1; k >= 0; k--) FOR(j, k, K) {
    T sum = q[k][j];
    FOR(i, k + 1, M) sum += times(CONJUGATE(a[i][k]), q[i][j]);
    sum = times(factors[k], sum);
    q[k][j] -= sum;
    FOR(i, k + 1, M) q[i][j] -= times(a[i][k], sum);
  }
}
#endif

#ifdef QR
KERNEL decompose(global const T *from, long count, global T *qs, global T *rs, global T *unused) {
  const size_t matrix = get_global_id(0);
  if (matrix >= count) return;
  T a[M][N], q[M][K];
  const Real scale = load(a, from + matrix * M * N, false), poison = scale * 0;
  reflect(a, q);
  FOR(i, 0, M) FOR(j, 0, K) qs[(matrix * M + i) * K + j] = q[i][j] + poison;
  FOR(i, 0, K) FOR(j, 0, N) rs[(matrix * K + i) * N + j] = (j < i ? (T)0 : a[i][j]) * scale;
}
#else

/* Jacobi's rotation that makes {first, off; conj(off), second} diagonal. */
typedef struct {
  Real cosine, shift; /* what the first loses of its value, and the second gains */
  T sine;
} Turn;

static Turn turn_for(Real first, Real second, T off) {
  const Real size = SIZE(off), ratio = (second - first) / (2 * size);
  const Real tangent = copysign((Real)1, ratio) / (fabs(ratio) + hypot((Real)1, ratio));
  const Real cosine = 1 / sqrt(1 + tangent * tangent);
  return (Turn){cosine, tangent * size, off / size * (tangent * cosine)};
}

#define TURN_COLUMNS(a, rows, p, q, turn)                                    \
  FOR(i, 0, rows) {                                                          \
    const T left = a[i][p], right = a[i][q];                                 \
    a[i][p] = turn.cosine * left - times(CONJUGATE(turn.sine), right);       \
    a[i][q] = times(turn.sine, left) + turn.cosine * right;                  \
  }

#define SWAP(Type, x, y) { const Type kept = x; x = y; y = kept; }

/* Orders the values, from the least if `sign` is 1, with the columns of both matrices. */
static void sort(Real values[N], Real sign, T a[M][N], T v[N][N]) {
  FOR(p, 0, N) FOR(q, p + 1, N) {
    if (sign * values[q] >= sign * values[p]) continue;
    SWAP(Real, values[p], values[q])
    FOR(i, 0, M) SWAP(T, a[i][p], a[i][q])
    FOR(i, 0, N) SWAP(T, v[i][p], v[i][q])
  }
}

#ifdef EIGH
KERNEL decompose(global const T *from, long count, global Real *all_values, global T *vs, global T *unused) {
  const size_t matrix = get_global_id(0);
  if (matrix >= count) return;
  T a[N][N], v[N][N];
  Real values[N];
  const Real scale = load(a, from + matrix * N * N, true), poison = scale * 0;
  FOR(i, 0, N) FOR(j, 0, N) v[i][j] = i == j ? ONE : (T)0;
  FOR(i, 0, N) values[i] = REAL_PART(a[i][i]);
  bool moved = true;
  for (int sweep = 0; moved && sweep < MOST_SWEEPS; sweep++) {
    moved = false;
    FOR(p, 0, N) FOR(q, p + 1, N) {
      if (MAGNITUDE(a[p][q]) <= EPSILON / 4 * fmax(fmin(fabs(values[p]), fabs(values[q])), EPSILON)) continue;
      const Turn turn = turn_for(values[p], values[q], a[p][q]);
      TURN_COLUMNS(a, N, p, q, turn)
      FOR(i, 0, N) a[p][i] = CONJUGATE(a[i][p]), a[q][i] = CONJUGATE(a[i][q]);
      a[p][q] = a[q][p] = 0;
      values[p] -= turn.shift;
      values[q] += turn.shift;
      TURN_COLUMNS(v, N, p, q, turn)
      moved = true;
    }
  }
  sort(values, 1, a, v);
  FOR(i, 0, N) all_values[matrix * N + i] = values[i] * scale;
  if (vs) FOR(i, 0, N) FOR(j, 0, N) vs[(matrix * N + i) * N + j] = v[i][j] + poison;
}
#else
/* Turns the columns until they are orthogonal. Reflections then complete those that are zero. */
KERNEL decompose(global const T *from, long count, global T *us, global Real *all_values, global T *vs) {
  const size_t matrix = get_global_id(0);
  if (matrix >= count) return;
  T a[M][N], v[N][N], u[M][K];
  Real values[N];
  const Real scale = load(a, from + matrix * M * N, false), poison = scale * 0;
  FOR(i, 0, N) FOR(j, 0, N) v[i][j] = i == j ? ONE : (T)0;
  bool moved = true;
  for (int sweep = 0; moved && sweep < MOST_SWEEPS; sweep++) {
    moved = false;
    FOR(p, 0, N) FOR(q, p + 1, N) {
      Real first = 0, second = 0;
      T off = 0;
      FOR(i, 0, M) {
        first += SQUARE(a[i][p]);
        second += SQUARE(a[i][q]);
        off += times(CONJUGATE(a[i][p]), a[i][q]);
      }
      if (SIZE(off) <= EPSILON * fmax(sqrt(first) * sqrt(second), EPSILON * EPSILON * EPSILON)) continue;
      const Turn turn = turn_for(first, second, off);
      TURN_COLUMNS(a, M, p, q, turn)
      TURN_COLUMNS(v, N, p, q, turn)
      moved = true;
    }
  }
  FOR(j, 0, N) {
    values[j] = 0;
    FOR(i, 0, M) values[j] += SQUARE(a[i][j]);
  }
  sort(values, -1, a, v);
  FOR(j, 0, N) all_values[matrix * N + j] = sqrt(values[j]) * scale;
  if (!us) return;
  reflect(a, u);
  FOR(i, 0, M) FOR(j, 0, K)
    us[(matrix * M + i) * K + j] = (j < N && REAL_PART(a[j][j]) < 0 ? -u[i][j] : u[i][j]) + poison;
  FOR(i, 0, N) FOR(j, 0, N) vs[(matrix * N + i) * N + j] = CONJUGATE(v[j][i]) + poison;
}
#endif
#endif
