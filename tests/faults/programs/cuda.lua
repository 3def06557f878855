local source = [[
#define SQUARE(x) ((x) * (x))
__constant__ float weights[2];
struct Pair { float first, second; };
__device__ float weigh(const float *values, Pair pair) { return values[0] * pair.first + pair.second; }
__global__ void accumulate(float *out, const float *in, int n) {
  extern __shared__ float tile[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = SQUARE(in[i]);
  __syncthreads();
  Pair pair = {weights[0], weights[1]};
  if (i < n) atomicAdd(&out[i], weigh(tile, pair) + weigh(in + i, pair));
}
]]

local modern = [[
template <class T, int N> __global__ void total(T *out, const float *maybe) {
  float sum = maybe ? *maybe : 1;
  for (int gap : {N, 1}) sum += __shfl_xor_sync(~0u, sum, gap);
  out[threadIdx.x] = sum;
}
]]

return function(cl, try)
  local total, halves = try(cl.kernel, { source = modern, name = "total<half, 2>" }), try(cl.ones, 4, "float16")
  try(total, { grid = 4, block = 1 }, halves, cl.null)
  try(halves.add_at, halves, try(cl.array, { 1, 1 }), 0.5)
  try(halves.dot, halves, try(halves.cumsum, try(cl.multiply, halves, 3)))
  local accumulate = try(cl.kernel, source)
  local weights, out, input = try(cl.array, { 2.0, 3.0 }), try(cl.ones, 8), try(cl.linspace, 0, 7, 8)
  try(accumulate.constant, accumulate, "weights", weights)
  try(accumulate, { grid = 8, block = 1, shared = 4 }, out, input, 8)
end
