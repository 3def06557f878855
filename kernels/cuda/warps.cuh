/* Shuffles and votes: NVIDIA's own, or else exchanges through local memory between barriers. A
 * thread that takes no part there gives 0. */
unsigned __thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
unsigned __lane() { return __thread_rank() % 32; }

#if __CLUNE_WARPS__
__opencl__(cuda_warp_sync) void __syncwarp(unsigned = 0xffffffff);
__opencl__(cuda_warp_ballot) unsigned __ballot_word(unsigned, unsigned);
__opencl__(cuda_warp_active) unsigned __activemask();
#define MODE(mode, last, source)                                                                \
  __opencl__(cuda_warp_##mode) unsigned __shuffle_##mode(unsigned, unsigned, unsigned, unsigned); \
  unsigned __word_##mode(unsigned mask, unsigned word, unsigned place, unsigned width) {        \
    return __shuffle_##mode(mask, word, place, (32 - width) << 8 | last);                       \
  }
#else
/* Waiting for the whole block includes waiting for the warp. */
void __syncwarp(unsigned = 0xffffffff) { __syncthreads(); }
__opencl__(CUDA_EXCHANGE) unsigned __exchange(unsigned word, unsigned lane);
__opencl__(CUDA_EXCHANGE_VOTES) unsigned __votes(unsigned said);
unsigned __ballot_word(unsigned mask, unsigned said) { return __votes(said) & mask; }
unsigned __activemask() { return __votes(1); }
#define MODE(mode, last, source)                                                      \
  unsigned __word_##mode(unsigned, unsigned word, unsigned place, unsigned width) {   \
    unsigned lane = __lane(), first = lane & ~(width - 1), end = first + width;       \
    place &= 31;                                                                      \
    return __exchange(word, source);                                                  \
  }
#endif
MODE(idx, 31, first | (place & (width - 1)))
MODE(up, 0, lane < first + place ? lane : lane - place)
MODE(down, 31, lane + place < end ? lane + place : lane)
MODE(bfly, 31, (lane ^ place) < end ? lane ^ place : lane)
#undef MODE

template <class T> union __words_of {
  unsigned words[(sizeof(T) + 3) / 4];
  T value;
};

#define SHUFFLE(name, mode)                                                              \
  template <class T> T name##_sync(unsigned mask, T value, int place, int width = 32) {  \
    __words_of<T> parts = {};                                                            \
    parts.value = value;                                                                 \
    parts.words[0] = __word_##mode(mask, parts.words[0], place, width);                  \
    if constexpr (sizeof(T) > 4)                                                         \
      for (int i = 1; i < (sizeof(T) + 3) / 4; i++)                                      \
        parts.words[i] = __word_##mode(mask, parts.words[i], place, width);              \
    return parts.value;                                                                  \
  }                                                                                      \
  template <class T> T name(T value, int place, int width = 32) {                        \
    return name##_sync(__WHOEVER, value, place, width);                                  \
  }
/* The forms without a mask are for whichever threads have got here. */
#if __CLUNE_WARPS__
#define __WHOEVER __activemask()
#else
#define __WHOEVER 0xffffffff
#endif
SHUFFLE(__shfl, idx)
SHUFFLE(__shfl_up, up)
SHUFFLE(__shfl_down, down)
SHUFFLE(__shfl_xor, bfly)
#undef SHUFFLE

unsigned __ballot_sync(unsigned mask, int said) { return __ballot_word(mask, said != 0); }
int __any_sync(unsigned mask, int said) { return __ballot_sync(mask, said) != 0; }
int __all_sync(unsigned mask, int said) { return __ballot_sync(mask, !said) == 0; }
int __uni_sync(unsigned mask, int said) { return __all_sync(mask, said) | !__any_sync(mask, said); }
unsigned __ballot(int said) { return __ballot_sync(__WHOEVER, said); }
int __any(int said) { return __any_sync(__WHOEVER, said); }
int __all(int said) { return __all_sync(__WHOEVER, said); }
#undef __WHOEVER

template <class T> unsigned __match_any_sync(unsigned mask, T value) {
  __words_of<T> own = {}, other = {};
  own.value = value;
  unsigned present = __ballot_sync(mask, 1), same = 0;
  for (int lane = 0; lane < 32; lane++) {
    other.value = __shfl_sync(mask, value, lane);
    same |= unsigned(own.words[0] == other.words[0] &&
                     own.words[(sizeof(T) - 1) / 4] == other.words[(sizeof(T) - 1) / 4]) << lane;
  }
  return same & present;
}

template <class T> unsigned __match_all_sync(unsigned mask, T value, int *all) {
  unsigned same = __match_any_sync(mask, value);
  *all = same == __ballot_sync(mask, 1);
  return *all ? mask : 0;
}

/* Of any set of lanes, in their order. */
template <class T, class Combine> T __fold_lanes(unsigned mask, T value, Combine combine) {
  unsigned present = __ballot_sync(mask, 1);
  T total = value;
  for (int lane = 0; lane < 32; lane++) {
    T other = __shfl_sync(mask, value, lane);
    if (present >> lane & 1) total = present & ((1u << lane) - 1) ? T(combine(total, other)) : other;
  }
  return total;
}

#define REDUCE(name, value)                                                    \
  template <class T> T __reduce_##name##_sync(unsigned mask, T given) {        \
    return __fold_lanes(mask, given, [](T a, T b) { return value; });          \
  }
REDUCE(add, a + b) REDUCE(min, min(a, b)) REDUCE(max, max(a, b))
REDUCE(and, a & b) REDUCE(or, a | b) REDUCE(xor, a ^ b)
#undef REDUCE
