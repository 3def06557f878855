/* Whether all other `groups` have come here, whose writes are then visible. The ticket ends at 0. */
#if defined(CLANG_CPU)
static inline bool finishes_last(global uint *ticket, uint groups, local uint *last) {
  if (__atomic_add_fetch(ticket, 1, __ATOMIC_ACQ_REL) != groups) return false;
  *ticket = 0;
  return true;
}
#elif defined(NVIDIA)
static inline __attribute__((always_inline)) bool finishes_last(global uint *ticket, uint groups, local uint *last) {
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    __asm__ volatile("membar.gl;" ::: "memory");
    *last = atomic_inc(ticket) == groups - 1;
    if (*last) {
      *ticket = 0;
      __asm__ volatile("membar.gl;" ::: "memory");
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *last;
}
#endif
