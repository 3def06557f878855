/* Products on Hopper's asynchronous matrix instructions, for floats of 16 bits and for TF32. They read
 * their operands from local memory in one layout, so `matmul_pack` first lays both out that way, with zeros
 * beyond their edges: tile by tile, and in a tile a pack of 16 bytes of depth for each line in turn. A slab is
 * then one block, which the copy engine fetches. The host defines the sizes, INSTRUCTION, its SUMS, and the
 * mark HOPPER of engine/runtime/hopper.h. */

#define PACK (16 / (int)sizeof(T))
#define LEFT_BYTES (ROWS * SLAB_PACKS * 16)
#define STAGE_BYTES ((ROWS + COLUMNS) * SLAB_PACKS * 16)
#define PACKED_LINES (GROUP / SLAB_PACKS)
#define BAND 8 /* rows of tiles that run together, and so share the cache */
#define SCRATCH_PARAMS global uint4 *packed, long packs_each, int slabs, int unused

typedef union {
  uint4 whole;
  T at[PACK];
} Pack;

KERNEL matmul_pack(PRODUCT_PARAMS, SCRATCH_PARAMS) {
  const uint left_lines = job.down * ROWS, blocks = (left_lines + (uint)job.across * COLUMNS) / PACKED_LINES;
  const uint batch = get_group_id(0) / (blocks * slabs), within = get_group_id(0) % (blocks * slabs);
  const bool is_left = within < left_lines / PACKED_LINES * slabs;
  const uint own = within - (is_left ? 0 : left_lines / PACKED_LINES * slabs), side = is_left ? ROWS : COLUMNS;
  const uint own_blocks = is_left ? left_lines / PACKED_LINES : blocks - left_lines / PACKED_LINES;
  const long line_stride = is_left ? left_strides.s6 : right_strides.s7;
  const long depth_stride = is_left ? left_strides.s7 : right_strides.s6;
  const bool by_depth = abs(depth_stride) < abs(line_stride);
  const uint item = get_local_id(0);
  const uint line = by_depth ? own / slabs * PACKED_LINES + item / SLAB_PACKS : own % own_blocks * PACKED_LINES + item % PACKED_LINES;
  const uint pack = by_depth ? own % slabs * SLAB_PACKS + item % SLAB_PACKS : own / own_blocks * SLAB_PACKS + item / PACKED_LINES;
  const long3 starts = STARTS(batch, 0);
  global const T *from = (is_left ? left + starts.x : right + starts.y) + line * line_stride + pack * PACK * depth_stride;
  const int count = line < (is_left ? job.rows : job.columns) ? (int)job.depth - (int)pack * PACK : 0;
  Pack values;
  if (count >= PACK && depth_stride == 1 && (size_t)from % 16 == 0)
    values.whole = *(global const uint4 *)from;
  else
    UNROLLED(e, PACK) values.at[e] = e < count ? from[e * depth_stride] : 0;
#if IS_TF32
  UNROLLED(e, PACK) __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(values.at[e]) : "f"(as_float(values.at[e])));
#endif
  const size_t packs = slabs * SLAB_PACKS;
  packed[batch * packs_each + ((is_left ? 0 : left_lines) + line / side * side) * packs + pack * side + line % side] = values.whole;
}

INLINE void copy_block(uint to, global const uint4 *from, uint bytes, uint gate) {
  __asm__ volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                   : : "r"(to), "l"(from), "r"(bytes), "r"(gate) : "memory");
}

/* The gate opens when both operands' slabs have come. */
INLINE void fetch(uint stage, uint gate, global const uint4 *left, global const uint4 *right, int slab) {
  __asm__ volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" : : "r"(gate), "r"(STAGE_BYTES) : "memory");
  copy_block(stage, left + slab * (ROWS * SLAB_PACKS), LEFT_BYTES, gate);
  copy_block(stage + LEFT_BYTES, right + slab * (COLUMNS * SLAB_PACKS), STAGE_BYTES - LEFT_BYTES, gate);
}

INLINE void await(uint gate, uint parity) {
  for (uint open = 0; !open;)
    __asm__ volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(open) : "r"(gate), "r"(parity) : "memory");
}

/* Where a matrix starts, how far its next pack lies, and how far its next eight lines, all in 16 bytes. */
INLINE ulong describe(uint place, uint side) {
  return (place >> 4 & 0x3fff) | (ulong)side << 16 | 8UL << 32;
}

INLINE void store_pair(global T *to, float first, float second, int room) {
#if IS_TF32
  const uint2 both = as_uint2((float2)(first, second));
#else
  uint word;
  __asm__("cvt.rn." FACTORS "x2.f32 %0, %1, %2;" : "=r"(word) : "f"(second), "f"(first));
  const ushort2 both = as_ushort2(word);
#endif
  if (room > 1 && (size_t)to % sizeof both == 0) {
    *(global JOIN(PART, 2) *)to = both;
    return;
  }
  if (room > 0) to[0] = both.x;
  if (room > 1) to[1] = both.y;
}

/* Each 128 items make 64 rows of a tile. */
KERNEL matmul(PRODUCT_PARAMS, SCRATCH_PARAMS) {
  local ulong gate_memory[STAGES];
  uint stages;
  __asm__ volatile("mov.u32 %0, 0;\n" HOPPER ".shared .align 128 .b8 stages[%1]; mov.u32 %0, stages;"
                   : "=r"(stages) : "n"(STAGES * STAGE_BYTES));
  const uint gates = (uint)(size_t)gate_memory, item = get_local_id(0);
  const uint down = job.down, across = job.across, batch = get_group_id(0) / (down * across);
  const uint tile = get_group_id(0) % (down * across), band = tile / (BAND * across) * BAND;
  const uint height = min((uint)BAND, down - band), within = tile % (BAND * across);
  const int top = ROWS * (band + within % height), start = COLUMNS * (within / height);
  const size_t packs = slabs * SLAB_PACKS;
  global const uint4 *lines = packed + batch * packs_each + top * packs;
  global const uint4 *columns = packed + batch * packs_each + (down * ROWS + start) * packs;
  if (item == 0) {
    UNROLLED(k, STAGES) __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], 1;" : : "r"(gates + 8 * k) : "memory");
    __asm__ volatile("fence.proxy.async.shared::cta;" : : : "memory");
    for (int k = 0; k < min(STAGES, slabs); k++) fetch(stages + k * STAGE_BYTES, gates + 8 * k, lines, columns, k);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  float sums[COLUMNS / 2];
  UNROLLED(k, COLUMNS / 2) sums[k] = 0;
#pragma unroll 1
  for (int slab = 0; slab < slabs; slab++) {
    const uint stage = stages + slab % STAGES * STAGE_BYTES;
    await(gates + 8 * (slab % STAGES), slab / STAGES & 1);
    __asm__ volatile(HOPPER "wgmma.fence.sync.aligned;" : : : "memory");
    UNROLLED(step, SLAB_PACKS / 2)
    __asm__ volatile(HOPPER INSTRUCTION : SUMS
                     : "l"(describe(stage + 32 * step * ROWS + item / 128 * 64 * 16, ROWS)),
                       "l"(describe(stage + LEFT_BYTES + 32 * step * COLUMNS, COLUMNS)));
    __asm__ volatile(HOPPER "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" : : : "memory");
    /* The slab before is now done with. */
    barrier(CLK_LOCAL_MEM_FENCE);
    const int next = slab - 1 + STAGES;
    if (item == 0 && slab && next < slabs) fetch(stages + next % STAGES * STAGE_BYTES, gates + 8 * (next % STAGES), lines, columns, next);
  }
  __asm__ volatile(HOPPER "wgmma.wait_group.sync.aligned 0;" : SUMS : : "memory");

  const int row = top + item / 32 * 16 + item % 32 / 4, column = start + 2 * (item % 4);
  output += STARTS(batch, 0).z + row * output_strides.s6 + column;
  UNROLLED(y, 2) if (row + 8 * y < job.rows) UNROLLED(x, COLUMNS / 8)
    store_pair(output + 8 * y * output_strides.s6 + 8 * x, sums[4 * x + 2 * y], sums[4 * x + 2 * y + 1],
               (int)job.columns - column - 8 * x);
}
