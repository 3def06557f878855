/* Starts every program that is translated from CUDA C. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#else
#define atom_add CUDA_LACKS_BASE_ATOMICS
#define atom_sub CUDA_LACKS_BASE_ATOMICS
#define atom_xchg CUDA_LACKS_BASE_ATOMICS
#define atom_cmpxchg CUDA_LACKS_BASE_ATOMICS
#define CUDA_LACKS_BASE_ATOMICS(...) \
  0 _Pragma("GCC error \"64-bit atomics need cl_khr_int64_base_atomics, which this device lacks\"")
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#else
#define atom_min CUDA_LACKS_EXTENDED_ATOMICS
#define atom_max CUDA_LACKS_EXTENDED_ATOMICS
#define atom_and CUDA_LACKS_EXTENDED_ATOMICS
#define atom_or CUDA_LACKS_EXTENDED_ATOMICS
#define atom_xor CUDA_LACKS_EXTENDED_ATOMICS
#define CUDA_LACKS_EXTENDED_ATOMICS(...) \
  0 _Pragma("GCC error \"this atomic needs cl_khr_int64_extended_atomics, which this device lacks\"")
#endif

/* These would be about the translation's spelling, not the user's. */
#pragma clang diagnostic ignored "-Wparentheses"
#pragma clang diagnostic ignored "-Wunused-value"
#pragma clang diagnostic ignored "-Wbraced-scalar-init"
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#pragma clang diagnostic ignored "-Wswitch-bool"
#pragma clang diagnostic ignored "-Wformat"

/* For functions that may be given shared memory. */
#ifdef CLUNE_QUIRK_FOLDS_LOCALS
#define CUDA_SHARING
#else
#define CUDA_SHARING static
#endif

#define CUDA_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define CUDA_BLOCK_FENCE() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define CUDA_COPY(to_space, to, from_space, from)                   \
  for (size_t cuda_byte = 0; cuda_byte < sizeof(from); cuda_byte++) \
  ((to_space uchar *)(to))[cuda_byte] = ((from_space const uchar *)&(from))[cuda_byte]

/* Shifts by any count. `sign` is what is left of x when all its bits have gone to the right. */
#define CUDA_SHIFTS(T, width, sign)           \
  static T cuda_left_##T(T x, uint count) {   \
    return count < width ? x << count : 0;    \
  }                                           \
  static T cuda_right_##T(T x, uint count) {  \
    return count < width ? x >> count : sign; \
  }
CUDA_SHIFTS(int, 32, x >> 31)
CUDA_SHIFTS(uint, 32, 0)
CUDA_SHIFTS(long, 64, x >> 63)
CUDA_SHIFTS(ulong, 64, 0)

/* Whether any thread of the block says so. All of them must ask. */
CUDA_SHARING bool cuda_any(volatile __local int *vote, bool said) {
  barrier(CLK_LOCAL_MEM_FENCE);
  *vote = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (said) *vote = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  return *vote;
}

/* Warps, for devices without them. A thread's slot follows the vote. */
#define CUDA_RANK \
  ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define CUDA_THREADS (get_local_size(0) * get_local_size(1) * get_local_size(2))
#define CUDA_EXCHANGE(word, lane) cuda_exchange(cuda_vote + 1, word, lane)
#define CUDA_EXCHANGE_VOTES(said) cuda_exchange_votes(cuda_vote + 1, said)

CUDA_SHARING uint cuda_exchange(volatile __local int *slots, uint word, uint lane) {
  barrier(CLK_LOCAL_MEM_FENCE);
  slots[CUDA_RANK] = word;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint source = CUDA_RANK / 32 * 32 + lane;
  return slots[min(source, (uint)CUDA_THREADS - 1)] & -(uint)(source < CUDA_THREADS);
}

CUDA_SHARING uint cuda_exchange_votes(volatile __local int *slots, uint said) {
  barrier(CLK_LOCAL_MEM_FENCE);
  slots[CUDA_RANK] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_or(slots + CUDA_RANK / 32, (int)(said << CUDA_RANK % 32));
  barrier(CLK_LOCAL_MEM_FENCE);
  return slots[CUDA_RANK / 32];
}

/* The first guess is 0, because a plain read would race with the other threads' atomics. */
#define CUDA_ATOMIC_ADD_FLOAT(space)                                                      \
  static __attribute__((overloadable)) float atomic_add_float(space float *at, float x) { \
    for (int old = 0, seen;; old = seen) {                                                \
      seen = atomic_cmpxchg((volatile space int *)at, old, as_int(as_float(old) + x));    \
      if (seen == old) return as_float(old);                                              \
    }                                                                                     \
  }
CUDA_ATOMIC_ADD_FLOAT(__local)

#ifdef __NV_CL_C_VERSION
#define CUDA_UNROLL _Pragma("unroll")
#define CUDA_SATURATE(type, x) (x)
#define CUDA_LOOP_END (void)0
#define CUDA_MASK bool

static void cuda_device_fence(void) {
  __asm__ volatile("membar.gl;" : : : "memory");
}

#define CUDA_SHUFFLE(mode)                                                             \
  static uint cuda_warp_##mode(uint mask, uint word, uint place, uint bounds) {        \
    __asm__ volatile("shfl.sync." #mode ".b32 %0, %1, %2, %3, %4;"                     \
                     : "=r"(word) : "r"(word), "r"(place), "r"(bounds), "r"(mask));    \
    return word;                                                                       \
  }
CUDA_SHUFFLE(idx)
CUDA_SHUFFLE(up)
CUDA_SHUFFLE(down)
CUDA_SHUFFLE(bfly)

static uint cuda_warp_ballot(uint mask, uint said) {
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                   : "=r"(said) : "r"(said), "r"(mask));
  return said & mask;
}

static uint cuda_warp_active(void) {
  uint lanes;
  __asm__ volatile("activemask.b32 %0;" : "=r"(lanes) : : "memory");
  return lanes;
}

static void cuda_warp_sync(uint mask) {
  __asm__ volatile("bar.warp.sync %0;" : : "r"(mask) : "memory");
}

static __attribute__((overloadable)) float atomic_add_float(__global float *at, float x) {
  float old;
  __asm__ volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(at), "f"(x) : "memory");
  return old;
}
#else
#define CUDA_UNROLL
/* NVIDIA's hardware clamps a float that does not fit an integer, and kernels count on it. */
#define CUDA_SATURATE(type, x) convert_##type##_sat(x)
/* These keep one way back to the top of a loop with barriers. Given several, LLVM makes nested
 * loops of them, and PoCL then assumes that all threads take the same one. */
#define CUDA_LOOP_END CUDA_BARRIER()
#define CUDA_MASK volatile bool
#define cuda_cpu_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
CUDA_ATOMIC_ADD_FLOAT(__global)
#endif
