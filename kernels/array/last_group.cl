#ifdef NVIDIA
/* Whether all other `groups` have come here, whose writes are then visible. The ticket ends at 0. */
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
