/* complex<float> and complex<double>, as PyCUDA, CuPy and Thrust have them. A source may use the
 * names in the namespace for its own ends. */
namespace library {
template <class T> struct __align__(2 * sizeof(T)) complex {
  static_assert(is_floating_point_v<T>, "'complex' is supported for float and double only");
  typedef T value_type;
  T x, y;
  complex(T re = 0, T im = 0) : x(re), y(im) {}
  T real() const { return x; }
  T imag() const { return y; }
  void real(T re) { x = re; }
  void imag(T im) { y = im; }
};
}

#define ARITHMETIC(Z, T, sign, both, left, right)           \
  Z operator sign(Z a, Z b) { return both; }                \
  Z operator sign(Z a, T b) { return left; }                \
  Z operator sign(T a, Z b) { return right; }               \
  Z &operator sign##=(Z &a, Z b) { a = a sign b; return a; } \
  Z &operator sign##=(Z &a, T b) { a = a sign b; return a; }

#define COMPLEX(Z, T, f)                                                                    \
  typedef complex<T> Z;                                                                     \
  Z __quotient(Z a, Z b) {                                                                  \
    T##2 z = cuCdiv##f(make_##T##2(a.x, a.y), make_##T##2(b.x, b.y));                       \
    return Z(z.x, z.y);                                                                     \
  }                                                                                         \
  ARITHMETIC(Z, T, +, Z(a.x + b.x, a.y + b.y), Z(a.x + b, a.y), Z(a + b.x, b.y))            \
  ARITHMETIC(Z, T, -, Z(a.x - b.x, a.y - b.y), Z(a.x - b, a.y), Z(a - b.x, -b.y))           \
  ARITHMETIC(Z, T, *, Z(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x), Z(a.x * b, a.y * b), \
             Z(a * b.x, a * b.y))                                                           \
  ARITHMETIC(Z, T, /, __quotient(a, b), Z(a.x / b, a.y / b), __quotient(a, b))              \
  Z operator-(Z z) { return Z(-z.x, -z.y); }                                                \
  bool operator==(Z a, Z b) { return a.x == b.x && a.y == b.y; }                            \
  bool operator!=(Z a, Z b) { return !(a == b); }                                           \
  namespace library {                                                                       \
  T real(Z z) { return z.x; }                                                               \
  T imag(Z z) { return z.y; }                                                               \
  T arg(Z z) { return atan2(z.y, z.x); }                                                    \
  T norm(Z z) { return z.x * z.x + z.y * z.y; }                                             \
  Z conj(Z z) { return Z(z.x, -z.y); }                                                      \
  Z polar(T size, T angle) { return Z(size * cos(angle), size * sin(angle)); }              \
  }                                                                                         \
  T abs(Z z) { return hypot(z.x, z.y); }                                                    \
  Z exp(Z z) { return polar(exp(z.x), z.y); }                                               \
  Z log(Z z) { return Z(log(abs(z)), arg(z)); }                                             \
  Z sqrt(Z z) {                                                                             \
    T large = sqrt((abs(z) + fabs(z.x)) / 2), small = large ? fabs(z.y) / (2 * large) : 0;  \
    return z.x < 0 ? Z(small, copysign(large, z.y)) : Z(large, copysign(small, z.y));       \
  }
COMPLEX(__complex_float2, float, f)
COMPLEX(__complex_double2, double, )
#undef COMPLEX
#undef ARITHMETIC

#define _M_re x
#define _M_im y
