/* Cooperative groups. A source may use these names for its own ends. */
namespace library {
/* The block, or a tile whose size is known only at run time. */
struct thread_group {
  unsigned __count;
  unsigned size() const { return __count; }
  unsigned num_threads() const { return __count; }
  unsigned thread_rank() const { return __thread_rank() % __count; }
  unsigned __mask() const {
    return __count >= 32 || __count & (__count - 1) ? ~0u : ((1u << __count) - 1) << (__lane() - thread_rank());
  }
  void sync() const {
#if __CLUNE_WARPS__
    if (__count <= 32) return __syncwarp(__mask());
#endif
    __syncthreads();
  }
};

struct thread_block {
  static void sync() { __syncthreads(); }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return __thread_rank(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
  operator thread_group() const { return {size()}; }
};
thread_block this_thread_block() { return {}; }

struct grid_group {
  static ulong num_blocks() { return ulong(gridDim.x) * gridDim.y * gridDim.z; }
  static ulong block_rank() { return (ulong(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  static ulong size() { return num_blocks() * thread_block::size(); }
  static ulong num_threads() { return size(); }
  static ulong thread_rank() { return block_rank() * thread_block::size() + __thread_rank(); }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 block_index() { return blockIdx; }
  static void sync() { static_assert(false, "waiting for a whole grid is not supported"); }
};
grid_group this_grid() { return {}; }

template <unsigned count, class Parent = void> struct thread_block_tile {
  unsigned __parent_count;
  static constexpr unsigned size() { return count; }
  static constexpr unsigned num_threads() { return count; }
  static unsigned thread_rank() { return __thread_rank() % count; }
  unsigned meta_group_size() const { return (__parent_count + count - 1) / count; }
  unsigned meta_group_rank() const { return __thread_rank() % __parent_count / count; }
  static unsigned __first() { return __lane() & ~(count - 1); }
  static unsigned __mask() {
    static_assert(count <= 32, "shuffles and votes in a tile of more than 32 threads are not supported");
    return count == 32 ? ~0u : ((1u << count % 32) - 1) << __first();
  }
  static void sync() {
    if constexpr (count <= 32) __syncwarp(__mask()); else __syncthreads();
  }
  template <class T> static T shfl(T x, int lane) { return __shfl_sync(__mask(), x, lane, count); }
  template <class T> static T shfl_up(T x, int step) { return __shfl_up_sync(__mask(), x, step, count); }
  template <class T> static T shfl_down(T x, int step) { return __shfl_down_sync(__mask(), x, step, count); }
  template <class T> static T shfl_xor(T x, int bits) { return __shfl_xor_sync(__mask(), x, bits, count); }
  static unsigned ballot(int said) { return __ballot_sync(__mask(), said) >> __first(); }
  static int any(int said) { return __any_sync(__mask(), said); }
  static int all(int said) { return __all_sync(__mask(), said); }
  template <class T> static unsigned match_any(T x) { return __match_any_sync(__mask(), x) >> __first(); }
  operator thread_group() const { return {count}; }
};

template <unsigned count, class Parent> thread_block_tile<count> tiled_partition(const Parent &parent) {
  static_assert(count && !(count & (count - 1)), "a tile's size must be a power of two");
  return {parent.size()};
}
thread_group tiled_partition(thread_group, unsigned count) { return {count}; }
thread_block_tile<1> this_thread() { return {thread_block::size()}; }

struct coalesced_group {
  unsigned __lanes;
  unsigned size() const { return __popc(__lanes); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return __popc(__lanes & ((1u << __lane()) - 1)); }
  void sync() const { __syncwarp(__lanes); }
  template <class T> T shfl(T x, unsigned rank) const {
    unsigned rest = __lanes;
    for (rank %= size(); rank; rank--) rest &= rest - 1;
    return __shfl_sync(__lanes, x, __ffs(rest) - 1);
  }
  template <class T> T shfl_up(T x, unsigned step) const {
    return shfl(x, thread_rank() - (step <= thread_rank() ? step : 0));
  }
  template <class T> T shfl_down(T x, unsigned step) const {
    return shfl(x, thread_rank() + (thread_rank() + step < size() ? step : 0));
  }
  int any(int said) const { return __any_sync(__lanes, said); }
  int all(int said) const { return __all_sync(__lanes, said); }
};
coalesced_group coalesced_threads() { return {__activemask()}; }

template <class Group> void sync(const Group &group) { group.sync(); }
template <class Group> void synchronize(const Group &group) { group.sync(); }

/* Here, unlike in the standard library, `less` and `greater` give the operand. */
#define OPERATION(name, value) \
  template <class T> struct name { T operator()(T a, T b) const { return value; } };
OPERATION(plus, a + b) OPERATION(less, b < a ? b : a) OPERATION(greater, a < b ? b : a)
OPERATION(bit_and, a & b) OPERATION(bit_or, a | b) OPERATION(bit_xor, a ^ b)
#undef OPERATION

template <unsigned count, class Parent, class T, class Combine>
T reduce(const thread_block_tile<count, Parent> &tile, T value, Combine combine) {
#pragma unroll
  for (int bits = count / 2; bits; bits /= 2) value = combine(value, tile.shfl_xor(value, bits));
  return value;
}

template <class T, class Combine> T reduce(const coalesced_group &group, T value, Combine combine) {
  return __fold_lanes(group.__lanes, value, combine);
}

template <class Group, class T, class Combine = plus<T>>
T inclusive_scan(const Group &group, T value, Combine combine = Combine()) {
  for (unsigned step = 1; step < 32; step *= 2) {
    T earlier = group.shfl_up(value, step);
    if (group.thread_rank() >= step) value = combine(earlier, value);
  }
  return value;
}

template <class Group, class T, class Combine = plus<T>>
T exclusive_scan(const Group &group, T value, Combine combine = Combine()) {
  T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() ? earlier : T{};
}
}
