/* Products of 16-bit floats on NVIDIA's matrix instructions. These are so quick that a slab must go
 * straight to local memory while four warps multiply the one before, a quarter of the tile each. A
 * pack is 16 bytes, and all rows are whole aligned packs. The host defines FACTORS, the instruction's
 * name for the dtype, and whether each operand lies by depth. */

#define STAGES 2 /* a third would take all 48 KB, of which the driver keeps a little */
#define SIDE 128
#define PACK (16 / (int)sizeof(T))
#define SLAB (4 * PACK)
#define SLAB_BYTES (SIDE * 64)
#define BAND 8 /* rows of tiles that run together, and so share the cache */

/* A slab is rows of packs, which are permuted so that no read has two lanes in one bank. */
INLINE uint place_of(bool by_depth, uint row, uint pack) {
  if (by_depth) return 64 * row + 16 * (pack ^ (row >> 1 & 3));
  return SIDE * sizeof(T) * row + 16 * (pack ^ (row & 7));
}

/* `from` is at the slab's corner, with so many lines and depths left. Zeros lie beyond. */
INLINE void fetch(uint slab, bool by_depth, global const T *from, long stride, int lines, int depths) {
  const uint packs = by_depth ? 4 : SIDE / PACK, pack = get_local_id(0) % packs;
  UNROLLED(turn, 4) {
    const uint row = get_local_id(0) / packs + turn * (GROUP / packs);
    const bool inside = (int)row < (by_depth ? lines : depths) && (int)pack * PACK < (by_depth ? depths : lines);
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                     : : "r"(slab + place_of(by_depth, row, pack)), "l"(from + row * stride + pack * PACK),
                         "r"(inside ? 16 : 0) : "memory");
  }
}

/* A lane's share of 16 lines by two packs of depth: the later lines are odd, the later pack is last. */
INLINE void load_fragment(uint words[4], uint slab, bool by_depth, uint line, uint pack) {
  const uint lane = get_local_id(0) % 32;
  if (by_depth) {
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(slab + place_of(true, line + lane % 16, pack + lane / 16)));
  } else {
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(slab + place_of(false, 8 * (pack + lane / 16) + lane % 8, line / 8 + lane / 8 % 2)));
  }
}

#define INSTRUCTION "mma.sync.aligned.m16n8k16.row.col.f32." FACTORS "." FACTORS ".f32"

INLINE void store_pair(global T *to, float first, float second) {
  uint both;
  __asm__("cvt.rn." FACTORS "x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
  *(global uint *)to = both;
}

KERNEL matmul(PRODUCT_PARAMS) {
  local uint4 memory[STAGES * 2 * SLAB_BYTES / 16];
  const uint slabs = (uint)(size_t)memory, down = job.down, across = job.across;
  const uint tile = get_group_id(0) % (down * across), band = tile / (BAND * across) * BAND;
  const uint height = min((uint)BAND, down - band), within = tile % (BAND * across);
  const int top = SIDE * (band + within % height), start = SIDE * (within / height);
  const int rows = job.rows - top, columns = job.columns - start, depth = job.depth;
  const long3 starts = STARTS(get_group_id(0) / (down * across), 0);
  left += starts.x + top * left_strides.s6;
  right += starts.y + start * right_strides.s7;
  const uint warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;

  float sums[4][8][4] = {0};
  uint filled = 0, used = 0;
  for (int k = (1 - STAGES) * SLAB; k < depth; k += SLAB) {
    __asm__ volatile("cp.async.wait_group %0;" : : "n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    const int ahead = depth - k - (STAGES - 1) * SLAB;
    if (ahead > 0) {
      fetch(slabs + filled, LEFT_BY_DEPTH, left, LEFT_BY_DEPTH ? left_strides.s6 : left_strides.s7, rows, ahead);
      fetch(slabs + filled + SLAB_BYTES, RIGHT_BY_DEPTH, right, RIGHT_BY_DEPTH ? right_strides.s7 : right_strides.s6,
            columns, ahead);
    }
    __asm__ volatile("cp.async.commit_group;" : : : "memory");
    left += SLAB * left_strides.s7;
    right += SLAB * right_strides.s6;
    filled = filled == (STAGES - 1) * 2 * SLAB_BYTES ? 0 : filled + 2 * SLAB_BYTES;
    if (k < 0) continue;
    UNROLLED(step, 2) {
      uint a[4][4], b[4][4];
      UNROLLED(y, 4) load_fragment(a[y], slabs + used, LEFT_BY_DEPTH, warp / 2 * 64 + 16 * y, 2 * step);
      UNROLLED(x, 4) load_fragment(b[x], slabs + used + SLAB_BYTES, RIGHT_BY_DEPTH, warp % 2 * 64 + 16 * x, 2 * step);
      UNROLLED(y, 4) UNROLLED(x, 8) {
        float *sum = sums[y][x];
        __asm__(INSTRUCTION " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                : "r"(a[y][0]), "r"(a[y][1]), "r"(a[y][2]), "r"(a[y][3]), "r"(b[x / 2][x % 2]), "r"(b[x / 2][2 + x % 2]));
      }
    }
    used = used == (STAGES - 1) * 2 * SLAB_BYTES ? 0 : used + 2 * SLAB_BYTES;
  }

  output += starts.z + top * output_strides.s6 + start;
  UNROLLED(y, 8) UNROLLED(x, 8) {
    const int row = warp / 2 * 64 + 8 * y + lane / 4, column = warp % 2 * 64 + 8 * x + 2 * (lane % 4);
    if (row < rows && column < columns)
      store_pair(output + row * output_strides.s6 + column, sums[y / 2][x][y % 2 * 2], sums[y / 2][x][y % 2 * 2 + 1]);
  }
}
