/* The reductions of CUB. A source may use these names for its own ends. */
namespace library {
struct Sum { template <class T> T operator()(T a, T b) const { return a + b; } };
struct Max { template <class T> T operator()(T a, T b) const { return a < b ? b : a; } };
struct Min { template <class T> T operator()(T a, T b) const { return b < a ? b : a; } };

template <class Key, class Value> struct KeyValuePair { Key key; Value value; };
#define LOCATOR(name, beats)                                                     \
  struct name {                                                                  \
    template <class Pair> Pair operator()(Pair a, Pair b) const {                \
      return b.value beats a.value || (a.value == b.value && b.key < a.key) ? b : a; \
    }                                                                            \
  };
LOCATOR(ArgMax, >) LOCATOR(ArgMin, <)
#undef LOCATOR

/* The first of each `width` threads gets the result of the first `valid` of them. */
template <int width, class T, class Combine>
T __reduce_lanes(unsigned mask, T value, Combine combine, int valid) {
#pragma unroll
  for (int step = 1; step < width; step *= 2) {
    T later = __shfl_down_sync(mask, value, step, width);
    if (__lane() % width + step < valid) value = combine(value, later);
  }
  return value;
}

template <class T, int width = 32> struct WarpReduce {
  static_assert(width > 0 && width <= 32 && !(width & (width - 1)), "a warp's size must be a power of two");
  struct TempStorage { char unused; };
  WarpReduce(TempStorage &) {}
  template <class Combine> T Reduce(T value, Combine combine, int valid = width) {
    unsigned mask = width == 32 ? ~0u : ((1u << width) - 1) << __lane() / width * width;
    return __reduce_lanes<width>(mask, value, combine, min(valid, width));
  }
  T Sum(T value, int valid = width) { return Reduce(value, [](T a, T b) { return T(a + b); }, valid); }
};

enum { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };

/* The first thread gets the result. */
template <class T, int width, int algorithm = 0, int height = 1, int depth = 1> struct BlockReduce {
  static constexpr int __threads = width * height * depth;
  struct TempStorage { T of_warps[(__threads + 31) / 32]; };
  T *__of_warps;
  BlockReduce(TempStorage &storage) : __of_warps(storage.of_warps) {}
  template <class Combine> T Reduce(T value, Combine combine, int valid = __threads) {
    int warp = __thread_rank() / 32, present = min(__threads - 32 * warp, 32);
    valid = min(valid, __threads);
    value = __reduce_lanes<32>(~0u >> (32 - present), value, combine, min(valid - 32 * warp, 32));
    if (__lane() == 0) __of_warps[warp] = value;
    __syncthreads();
    if (__thread_rank() == 0)
      for (int later = 1; 32 * later < valid; later++) value = combine(value, __of_warps[later]);
    return value;
  }
  template <int count, class Combine> T Reduce(T (&values)[count], Combine combine) {
    T own = values[0];
    for (int k = 1; k < count; k++) own = combine(own, values[k]);
    return Reduce(own, combine);
  }
  T Sum(T value, int valid = __threads) { return Reduce(value, [](T a, T b) { return T(a + b); }, valid); }
  template <int count> T Sum(T (&values)[count]) { return Reduce(values, [](T a, T b) { return T(a + b); }); }
};
}
