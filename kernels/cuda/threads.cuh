/* Barriers, fences and atomics. */
const int warpSize = 32;

__opencl__(CUDA_BARRIER) void __syncthreads();
__opencl__(CUDA_BLOCK_FENCE) void __threadfence_block();
__opencl__(__CLUNE_FENCE__) void __threadfence();
__opencl__(__CLUNE_FENCE__) void __threadfence_system();

void syncthreads() { __syncthreads(); }

#define ATOMICS(T, prefix)                           \
  __opencl__(prefix##_add) T atomicAdd(T *, T);      \
  __opencl__(prefix##_sub) T atomicSub(T *, T);      \
  __opencl__(prefix##_xchg) T atomicExch(T *, T);    \
  __opencl__(prefix##_min) T atomicMin(T *, T);      \
  __opencl__(prefix##_max) T atomicMax(T *, T);      \
  __opencl__(prefix##_and) T atomicAnd(T *, T);      \
  __opencl__(prefix##_or) T atomicOr(T *, T);        \
  __opencl__(prefix##_xor) T atomicXor(T *, T);      \
  __opencl__(prefix##_cmpxchg) T atomicCAS(T *, T, T);
ATOMICS(int, atomic)
ATOMICS(uint, atomic)
ATOMICS(long, atom)
ATOMICS(ulong, atom)
#undef ATOMICS
__opencl__(atomic_xchg) float atomicExch(float *, float);
__opencl__(atomic_add_float) float atomicAdd(float *, float);

/* Replaces `old` by `value`, trying until no other thread has come between. */
#define UPDATE(T, value)                              \
  T old = 0, seen;                                    \
  while ((seen = atomicCAS((T *)at, old, value)) != old) old = seen;

uint atomicInc(uint *at, uint limit) {
  UPDATE(uint, old >= limit ? 0 : old + 1)
  return old;
}

uint atomicDec(uint *at, uint limit) {
  UPDATE(uint, old == 0 || old > limit ? limit : old - 1)
  return old;
}

double atomicAdd(double *at, double x) {
  UPDATE(long, __double_as_longlong(__longlong_as_double(old) + x))
  return __longlong_as_double(old);
}
#undef UPDATE

/* Swaps within the 32-bit word that holds the half. */
ushort atomicCAS(ushort *at, ushort expected, ushort value) {
  uint *word = (uint *)(size_t(at) & ~size_t(3)), shift = (size_t(at) & 2) * 8;
  uint old = atomicOr(word, 0), seen;
  for (; ushort(old >> shift) == expected; old = seen)
    if ((seen = atomicCAS(word, old, old ^ uint(expected ^ value) << shift)) == old) break;
  return old >> shift;
}

#define atomicAdd_block atomicAdd
#define atomicSub_block atomicSub
#define atomicExch_block atomicExch
#define atomicMin_block atomicMin
#define atomicMax_block atomicMax
#define atomicInc_block atomicInc
#define atomicDec_block atomicDec
#define atomicCAS_block atomicCAS
#define atomicAnd_block atomicAnd
#define atomicOr_block atomicOr
#define atomicXor_block atomicXor
#define atomicAdd_system atomicAdd
#define atomicSub_system atomicSub
#define atomicExch_system atomicExch
#define atomicMin_system atomicMin
#define atomicMax_system atomicMax
#define atomicInc_system atomicInc
#define atomicDec_system atomicDec
#define atomicCAS_system atomicCAS
#define atomicAnd_system atomicAnd
#define atomicOr_system atomicOr
#define atomicXor_system atomicXor

int __syncthreads_count(int said) {
  __shared__ int count;
  __syncthreads();
  count = 0;
  __syncthreads();
  if (said) atomicAdd(&count, 1);
  __syncthreads();
  return count;
}

int __syncthreads_or(int said) { return __syncthreads_count(said) != 0; }
int __syncthreads_and(int said) { return __syncthreads_count(!said) == 0; }
