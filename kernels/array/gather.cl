/* A load whose address is a step. */

static inline ulong fused_position(long index, long origin, long wrap) {
  return (ulong)index + (ulong)(index < 0 ? wrap : -origin);
}

#define FUSED_POSITION(k, index) fused_position(index, fused.table_origin##k, fused.table_wrap##k)

/* What table `k` has at `index`, as a `Type`: zero if that is out of range. */
#define FUSED_GATHER(Type, memory, k, index, base, MISS)                                           \
  (FUSED_POSITION(k, index) < (ulong)fused.table_extent##k                                      \
       ? *(global const Type *)(memory + ((FusedOffset)(base) + fused.table_stride##k *         \
                                              (FusedOffset)FUSED_POSITION(k, index)))           \
       : (MISS(index), (Type)0))
