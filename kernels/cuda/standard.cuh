/* What device code takes from the C++ library. A source may use these names for its own ends. */
namespace library {
template <class T, T known> struct integral_constant {
  typedef T value_type;
  typedef integral_constant type;
  static constexpr T value = known;
  constexpr operator T() const { return known; }
  constexpr T operator()() const { return known; }
};
template <bool known> using bool_constant = integral_constant<bool, known>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <class A, class B> struct is_same : false_type {};
template <class A> struct is_same<A, A> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool holds, class T = void> using enable_if_t = typename enable_if<holds, T>::type;

template <bool, class A, class B> struct conditional { typedef B type; };
template <class A, class B> struct conditional<true, A, B> { typedef A type; };
template <bool holds, class A, class B> using conditional_t = typename conditional<holds, A, B>::type;

#define SHORT_FORM(name) template <class T> using name##_t = typename name<T>::type;
#define REMOVER(name, pattern)                          \
  template <class T> struct name { typedef T type; };   \
  template <class T> struct name<pattern> { typedef T type; }; \
  SHORT_FORM(name)
#define DERIVED(name, ...) template <class T> struct name { typedef __VA_ARGS__ type; }; SHORT_FORM(name)
REMOVER(remove_const, const T)
REMOVER(remove_volatile, volatile T)
REMOVER(remove_reference, T &)
REMOVER(remove_pointer, T *)
DERIVED(remove_cv, remove_const_t<remove_volatile_t<T>>)
DERIVED(remove_cvref, remove_cv_t<remove_reference_t<T>>)
DERIVED(decay, remove_cvref_t<T>)
#define OF_SIZE(...) \
  conditional_t<sizeof(T) == 1, __VA_ARGS__ char, conditional_t<sizeof(T) == 2, __VA_ARGS__ short, \
                conditional_t<sizeof(T) == 4, __VA_ARGS__ int, __VA_ARGS__ long>>>
DERIVED(make_signed, OF_SIZE(signed))
DERIVED(make_unsigned, OF_SIZE(unsigned))

#define TRAIT(name, ...)                                             \
  template <class T> struct name : bool_constant<(__VA_ARGS__)> {};  \
  template <class T> constexpr bool name##_v = name<T>::value;
#define IS(...) is_same_v<remove_cv_t<T>, __VA_ARGS__>
TRAIT(is_void, IS(void))
TRAIT(is_const, !is_same_v<T, remove_const_t<T>>)
TRAIT(is_pointer, !IS(remove_pointer_t<remove_cv_t<T>>))
TRAIT(is_floating_point, IS(float) || IS(double))
TRAIT(is_unsigned, IS(bool) || IS(uchar) || IS(ushort) || IS(uint) || IS(ulong))
TRAIT(is_signed, IS(char) || IS(short) || IS(int) || IS(long) || is_floating_point_v<T>)
TRAIT(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
TRAIT(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)

template <class T> struct numeric_limits;
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
#define LIMITS(T, least, most, lowest_value, step, bits, is_float)                \
  template <> struct numeric_limits<T> {                                          \
    static constexpr bool is_specialized = true, is_integer = !is_float;          \
    static constexpr bool is_signed = is_signed_v<T>, has_infinity = is_float;    \
    static constexpr int digits = bits;                                           \
    static constexpr T min() { return least; }                                    \
    static constexpr T max() { return most; }                                     \
    static constexpr T lowest() { return lowest_value; }                          \
    static constexpr T epsilon() { return step; }                                 \
    static constexpr T infinity() { return is_float ? T(INFINITY) : T(0); }       \
    static constexpr T quiet_NaN() { return is_float ? T(NAN) : T(0); }           \
  };
#define WHOLE(T, least, most) LIMITS(T, least, most, least, 0, 8 * sizeof(T) - (least < 0), false)
WHOLE(char, SCHAR_MIN, SCHAR_MAX) WHOLE(uchar, 0, UCHAR_MAX)
WHOLE(short, SHRT_MIN, SHRT_MAX) WHOLE(ushort, 0, USHRT_MAX)
WHOLE(int, INT_MIN, INT_MAX) WHOLE(uint, 0, UINT_MAX)
WHOLE(long, LONG_MIN, LONG_MAX) WHOLE(ulong, 0, ULONG_MAX)
LIMITS(float, FLT_MIN, FLT_MAX, -FLT_MAX, FLT_EPSILON, 24, true)
LIMITS(double, DBL_MIN, DBL_MAX, -DBL_MAX, DBL_EPSILON, 53, true)

template <class T> T move(const T &value) { return value; }
template <class T> T forward(const typename __itself<T>::type &value) { return value; }
template <class T> void swap(T &a, T &b) { T first = a; a = b; b = first; }

template <class A, class B> struct pair { A first; B second; };
template <class A, class B> pair<A, B> make_pair(A first, B second) { return {first, second}; }

template <class T, size_t count> struct array {
  T elements[count];
  T &operator[](size_t at) { return elements[at]; }
  const T &operator[](size_t at) const { return elements[at]; }
  T *data() { return elements; }
  const T *data() const { return elements; }
  T *begin() { return elements; }
  T *end() { return elements + count; }
  const T *begin() const { return elements; }
  const T *end() const { return elements + count; }
  static constexpr size_t size() { return count; }
};
#undef SHORT_FORM
#undef REMOVER
#undef DERIVED
#undef OF_SIZE
#undef TRAIT
#undef IS
#undef LIMITS
#undef WHOLE
}

template <class T> constexpr T min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr T max(const T &a, const T &b) { return a < b ? b : a; }

template <class T, size_t count> T *__range_begin(T (&range)[count]) { return range; }
template <class T, size_t count> T *__range_end(T (&range)[count]) { return range + count; }
template <class Range> auto __range_begin(Range &range) { return range.begin(); }
template <class Range> auto __range_end(Range &range) { return range.end(); }
