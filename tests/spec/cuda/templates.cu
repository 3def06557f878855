// One thread runs each kernel. `data` holds 0, 1, 2... and `one` is 1, which no compiler knows.
#include <cstdint>
#include <limits>
#include <type_traits>
#include "expect.h"

template <typename T> __device__ T twice(T x) { return x + x; }
template <> __device__ int twice<int>(int x) { return 2 * x + 100; }
template <typename T, typename U = int> __device__ int bytes() { return sizeof(T) * 10 + sizeof(U); }
template <int N, bool Up = (N > 2)> __device__ int moved(int x) { return Up ? x + N : x - N; }
template <class T, int N> __device__ T last(const T (&all)[N]) { return all[N - 1]; }
template <class T> __device__ int kind(T) { return 1; }
template <class T> __device__ int kind(T *) { return 2; }
__device__ int kind(short) { return 3; }
template <class T> __device__ void exchange(T &a, T &b) { T kept = a; a = b, b = kept; }
template <class A, class B> __device__ auto product(A a, B b) { return a * b; }
template <class A, class B> __device__ auto sum(A a, B b) -> decltype(a + b) { return a + b; }
template <int N> __device__ int triangle() {
  if constexpr (N == 0) return 0;
  else return N + triangle<N - 1>();
}
template <class T> __device__ float first(T v) {
  if constexpr (std::is_same<T, float2>::value) return v.x;
  else if constexpr (std::is_pointer_v<T>) return *v;
  else return v;
}
template <class T, typename std::enable_if<std::is_integral<T>::value, int>::type = 0>
__device__ int picked(T) { return 1; }
template <class T, std::enable_if_t<!std::is_integral<T>::value, int> = 0>
__device__ int picked(T) { return 2; }

CHECKS(functions) {
  EXPECT(twice(1.5f * one), 3);
  EXPECT(twice(one), 102);
  EXPECT(twice<float>(one), 2);
  EXPECT(bytes<char>(), 14);
  EXPECT((bytes<float4, short>()), 162);
  EXPECT(moved<3>(one), 4);
  EXPECT(moved<2>(one), -1);
  EXPECT((moved<(8 >> 2), true>(one)), 3);
  short three[] = {4, 5, 6};
  EXPECT(last(three), 6);
  EXPECT(kind(one) * 100 + kind(data) * 10 + kind(three[0]), 123);
  float own = 7;
  exchange(own, data[2]);
  EXPECT(own * 10 + data[2], 27);
  EXPECT(product(3, 0.5f * one), 1.5f);
  EXPECT(sum(one, 0.25f), 1.25f);
  EXPECT(triangle<10>(), 55);
  EXPECT(first(make_float2(3, 4)) + first(data + 5) + first(one), 9);
  EXPECT(picked(one) * 10 + picked(0.5f), 12);
}

template <class T, int N = 2> struct Pack {
  static constexpr int size = N;
  using Element = T;
  T parts[N];
  __device__ T &operator[](int k) { return parts[k]; }
  __device__ T total() const {
    T all = 0;
    for (int k = 0; k < N; k++) all += parts[k];
    return all;
  }
  template <class U> __device__ Pack<U, N> as() const {
    Pack<U, N> made;
    for (int k = 0; k < N; k++) made.parts[k] = static_cast<U>(parts[k]);
    return made;
  }
  __device__ T largest() const;
};
template <class T, int N> __device__ T Pack<T, N>::largest() const { return parts[N - 1]; }
template <class T, int N> __device__ int length(const Pack<T, N> &) { return N; }
template <class T, int Bytes> struct alignas(Bytes) Aligned { T values[Bytes / sizeof(T)]; };
template <class T, int N> struct Vector {};
template <> struct Vector<float, 4> { using Type = float4; };
template <class T> struct Vector<T, 1> { using Type = T; };
template <int N> struct Factorial { enum { value = N * Factorial<N - 1>::value }; };
template <> struct Factorial<0> { enum { value = 1 }; };
template <class T> using Quad = Pack<T, 4>;
template <class T> constexpr T third = T(10) / 3;
template <class T> struct Greater { __device__ T operator()(T a, T b) const { return a > b ? a : b; } };
template <template <class> class Op, class T> __device__ T apply(T a, T b) { return Op<T>()(a, b); }
struct Base { int x; __device__ int doubled() const { return 2 * x; } };
struct Derived : Base { int y; __device__ operator float() const { return x + 0.5f; } };

CHECKS(classes) {
  Pack<float> pair = {{1.5f, 2.75f * one}};
  EXPECT(pair.total(), 4.25f);
  EXPECT(pair.template as<int>().total(), 3);
  EXPECT(pair.largest(), 2.75f);
  Quad<short> quad = {};
  quad[3] = 9;
  EXPECT(quad.total() + length(quad) + Quad<short>::size, 17);
  EXPECT(sizeof(Pack<Pack<char, 3>>), 6);
  EXPECT(sizeof(typename Pack<short>::Element), 2);
  EXPECT((reinterpret_cast<Aligned<float, 16> *>(data)[1].values[2]), 6);
  EXPECT((alignof(Aligned<char, 8>)), 8);
  typename Vector<float, 4>::Type four = reinterpret_cast<float4 *>(data)[2];
  Vector<int, 1>::Type single = 2.5f;
  EXPECT(four.w + single, 13);
  EXPECT(Factorial<5>::value, 120);
  EXPECT(third<int> + third<float>, 6.333333f);
  EXPECT(apply<Greater>(one, 5), 5);
  Derived derived;
  derived.x = 3, derived.y = 4;
  const Base &base = derived;
  EXPECT(derived.doubled() + base.x + derived.y + float(derived), 16.5f);
}

constexpr int N(8);
__host__ __device__ constexpr int divide_up(int a, int b) { return (a + b - 1) / b; }
__host__ __device__ constexpr int log2_of(unsigned n) { return n <= 1 ? 0 : 1 + log2_of(n / 2); }
__host__ __device__ constexpr int power_above(int n) {
  int power = 1;
  while (power < n) power *= 2;
  return power;
}
static_assert(divide_up(9, 4) == 3 && !std::is_same_v<int, unsigned>, "constants");
namespace a { const int SIZE = 1; __device__ int f() { return SIZE; } }
namespace b { const int SIZE = 2; namespace c { __device__ int f() { return 10 * SIZE; } } }
namespace inner = b::c;
template <class F> __device__ float each_of_three(F f) { return f(0) + f(1) + f(2); }

struct Steps {
  struct Place {
    int at;
    __device__ int operator*() const { return at; }
    __device__ Place &operator++() { at += 3; return *this; }
    __device__ bool operator!=(const Place &end) const { return at < end.at; }
  };
  int first, limit;
  __device__ Place begin() const { return {first}; }
  __device__ Place end() const { return {limit}; }
};

CHECKS(constants) {
  float room[divide_up(N + 1, 4)];
  EXPECT(sizeof room, 12);
  EXPECT((Pack<char, power_above(N + 1)>::size), 16);
  constexpr int bits = log2_of(N * 4);
  EXPECT(bits + divide_up(one, 3), 6);
  EXPECT(std::numeric_limits<int8_t>::lowest(), -128);
  EXPECT(sizeof(std::conditional_t<(N > 4), short, int>), 2);
  EXPECT(a::f() + inner::f() + b::SIZE, 23);
  int calls = 0;
  auto scaled = [&calls, one](int k) { return calls++, k * 2 * one; };
  EXPECT(each_of_three(scaled), 6);
  EXPECT(calls, 3);
  int digits[] = {1, 2, 3}, number = 0;
  for (auto &digit : digits) digit *= 2;
  for (int digit : digits) number = 10 * number + digit;
  for (const int digit : {one, 0, 7, 9}) {
    if (!digit) continue;
    if (digit == 9) break;
    number = 10 * number + digit;
  }
  EXPECT(number, 24617);
  for (int k : Steps{one, 10}) number -= k;
  EXPECT(number, 24605);
  EXPECT(each_of_three([=](int k) -> float { return data[k + 4]; }), 15);
}

template <typename T, int Step = 1, bool Negate = false> __global__ void ramp(T *out, T start) {
  static_assert(Step > 0, "the step must be positive");
  T value = start + static_cast<T>(threadIdx.x * Step);
  out[threadIdx.x] = Negate ? -value : value;
}
