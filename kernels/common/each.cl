/* Visits this item's share of the FUSED_SIZE positions, WIDTH at a time: one run on a CPU, a comb
 * on a GPU. */
#if GROUP == 1
#define SHARE ((FUSED_SIZE / WIDTH / get_global_size(0) + 1) * WIDTH)
#define FOR_EACH(i)                                                                          \
  for (Index i = SHARE * get_global_id(0), end = min((ulong)(i + SHARE), (ulong)FUSED_SIZE); \
       i < end; i += WIDTH)
#else
#define FOR_EACH(i) \
  for (Index i = get_global_id(0) * WIDTH; i < FUSED_SIZE; i += get_global_size(0) * WIDTH)
#endif

/* OpenCL 1.2 promises only 32-bit atomics. The halves agree once every addition is done. */
static inline void add_64(global ulong *sum, ulong value) {
#ifdef NVIDIA
  __asm__ volatile("red.global.add.u64 [%0], %1;" ::"l"(sum), "l"(value));
#else
#ifdef __ENDIAN_LITTLE__
  global uint *low = (global uint *)sum, *high = low + 1;
#else
  global uint *high = (global uint *)sum, *low = high + 1;
#endif
  uint carry = atomic_add(low, (uint)value) > ~(uint)value, rest = (uint)(value >> 32) + carry;
  if (rest) atomic_add(high, rest);
#endif
}
