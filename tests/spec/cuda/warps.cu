// Each thread writes a row of COLUMNS numbers. The spec works out the same from the definitions.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
namespace cg = cooperative_groups;

#define COLUMNS 12
#define ALL 0xffffffffu
#define WARP_KERNEL(name) extern "C" __global__ void name(int (*rows)[COLUMNS])
#define THREAD (threadIdx.y * blockDim.x + threadIdx.x)

template <class T> __device__ T warp_sum(T value) {
  for (int gap = 16; gap > 0; gap >>= 1) value += __shfl_xor_sync(ALL, value, gap);
  return value;
}

WARP_KERNEL(shuffles) {
  int t = THREAD, *row = rows[t];
  row[0] = __shfl_sync(ALL, t, 5);
  row[1] = __shfl_sync(ALL, t, t + 3, 8);
  row[2] = __shfl_up_sync(ALL, t, 2);
  row[3] = __shfl_down_sync(ALL, t, 3, 16);
  row[4] = __shfl_xor_sync(ALL, t, 9);
  row[5] = warp_sum((float)t);
  row[6] = __shfl_down_sync(ALL, (long long)t << 33, 1) >> 33;
  row[7] = __ballot_sync(ALL, t % 3 == 0);
  row[8] = __any_sync(ALL, t == 40) + 2 * __all_sync(ALL, t < 50);
  row[9] = __activemask();
}

WARP_KERNEL(some_warps) {
  __shared__ int sums[32];
  int t = THREAD, *row = rows[t], sum = warp_sum(t);
  if (t % 32 == 0) sums[t / 32] = sum;
  __syncthreads();
  if (t < 32) row[0] = warp_sum(t < 3 ? sums[t] : 0);
  for (int turn = 0; turn <= t / 32; turn++) row[1] += __shfl_sync(ALL, t, turn);
  unsigned even = __ballot_sync(ALL, t % 2 == 0);
  if (t % 2 == 0) row[2] = __shfl_xor_sync(even, t, 2);
  row[3] = t >= 32 ? warp_sum(1) : -1;
  if (t >= 64) return;
  row[4] = __shfl_up_sync(ALL, t, 1);
}

WARP_KERNEL(tiles) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto tile = cg::tiled_partition<8>(block);
  int t = block.thread_rank(), *row = rows[t];
  row[0] = cg::reduce(warp, t, cg::plus<int>());
  row[1] = cg::reduce(tile, (float)t, cg::greater<float>{});
  row[2] = tile.shfl(t, 1);
  tile.sync();
  row[3] = tile.shfl_down(t, 2);
  row[4] = tile.thread_rank() + 10 * tile.size();
  row[5] = tile.meta_group_rank() + 100 * warp.meta_group_size();
  row[6] = tile.ballot(t % 4 == 1);
}

WARP_KERNEL(collectives) {
  using Block = cub::BlockReduce<int, 80>;
  using Pair = cub::KeyValuePair<int, float>;
  __shared__ Block::TempStorage sums;
  __shared__ cub::BlockReduce<Pair, 80>::TempStorage pairs;
  __shared__ cub::WarpReduce<int, 8>::TempStorage eights[10];
  int t = threadIdx.x, *row = rows[t];
  int eight = cub::WarpReduce<int, 8>(eights[t / 8]).Sum(t), all = Block(sums).Sum(t);
  __syncthreads();
  int most = Block(sums).Reduce(t, [](int a, int b) { return max(a, b); }, 45);
  Pair own;
  own.key = t, own.value = t % 50;
  Pair best = cub::BlockReduce<Pair, 80>(pairs).Reduce(own, cub::ArgMax());
  if (t % 8 == 0) row[0] = eight;
  if (t == 0) row[1] = all, row[2] = most, row[3] = best.key;
}

WARP_KERNEL(lockstep) {
  __shared__ int box[4];
  int t = threadIdx.x, *mine = &box[t], *other = &box[3 - t];
  *mine = t;
  rows[t][0] = *other;
}
