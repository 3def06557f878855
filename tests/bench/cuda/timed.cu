// Two kernels of the kind that people write now, to be timed under nvcc and under clune.
template <class T> __device__ __forceinline__ T warp_sum(T value) {
#pragma unroll
  for (int gap = 16; gap > 0; gap >>= 1) value += __shfl_xor_sync(0xffffffff, value, gap);
  return value;
}

// A block sums a row.
extern "C" __global__ void row_sums(const float *__restrict__ rows, float *sums, int length) {
  __shared__ float of_warps[32];
  const float4 *row = reinterpret_cast<const float4 *>(rows + (size_t)blockIdx.x * length);
  float sum = 0;
  for (int i = threadIdx.x; i < length / 4; i += blockDim.x) {
    float4 four = row[i];
    sum += four.x + four.y + four.z + four.w;
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = warp_sum(threadIdx.x < blockDim.x / 32 ? of_warps[threadIdx.x] : 0.0f);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
  }
}

template <int SIDE, int DEPTH, int OWN>
__device__ __forceinline__ void multiply(const float *a, const float *b, float *c, int n) {
  constexpr int ACROSS = SIDE / OWN, THREADS = ACROSS * ACROSS;
  __shared__ float left[DEPTH][SIDE], right[DEPTH][SIDE];
  const int row = threadIdx.x / ACROSS * OWN, column = threadIdx.x % ACROSS * OWN;
  a += blockIdx.y * SIDE * n;
  b += blockIdx.x * SIDE;
  c += blockIdx.y * SIDE * n + blockIdx.x * SIDE;
  float sums[OWN][OWN] = {};
  for (int first = 0; first < n; first += DEPTH) {
#pragma unroll
    for (int turn = 0; turn < SIDE * DEPTH / THREADS; turn++) {
      int at = turn * THREADS + threadIdx.x;
      left[at % DEPTH][at / DEPTH] = a[at / DEPTH * n + first + at % DEPTH];
      right[at / SIDE][at % SIDE] = b[(first + at / SIDE) * n + at % SIDE];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < DEPTH; k++)
#pragma unroll
      for (int i = 0; i < OWN; i++)
#pragma unroll
        for (int j = 0; j < OWN; j++) sums[i][j] += left[k][row + i] * right[k][column + j];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < OWN; i++)
#pragma unroll
    for (int j = 0; j < OWN; j++) c[(row + i) * n + column + j] = sums[i][j];
}

extern "C" __global__ void product(const float *a, const float *b, float *c, int n) {
  multiply<64, 16, 4>(a, b, c, n);
}
