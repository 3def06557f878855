/* The values of a generator, WIDTH at a time. Random123's philox.h comes before this file.
 * docs/random.md defines the values, and the uniform and integer ones never change. */

#define PHILOX_JOIN(name, width) name##width
#define PHILOX_WIDEN(name, width) PHILOX_JOIN(name, width)
#if WIDTH == 1
#define PHILOX_WIDE(name) name
#define PHILOX_FIRST(lanes) lanes
#else
#define PHILOX_WIDE(name) PHILOX_WIDEN(name, WIDTH)
#define PHILOX_FIRST(lanes) lanes.s0
#endif

typedef PHILOX_WIDE(uint) PhiloxUint;
typedef PHILOX_WIDE(long) PhiloxLong;
typedef PHILOX_WIDE(ulong) PhiloxUlong;
typedef PHILOX_WIDE(float) PhiloxFloat;

/* Element i of a call takes its bits from the blocks that start at `position`. */
#define PHILOX_PARAMS PhiloxLong i, PhiloxUlong seed, PhiloxUlong stream, PhiloxUlong position
#define PHILOX_ARGS i, seed, stream, position
#define PHILOX_INLINE static inline __attribute__((always_inline))
#define PHILOX_INDEX_BIT(bit) ((PHILOX_WIDE(convert_uint)(i) & (bit)) != 0)

typedef union PhiloxBlocks {
  PhiloxUint word[4];
  uint lane[4][WIDTH];
} PhiloxBlocks;

/* Each lane's block. Neighbours usually share one, which is then computed once. */
PHILOX_INLINE PhiloxBlocks philox_blocks(PHILOX_PARAMS, uint per_block) {
  union {
    PhiloxUlong all;
    ulong lane[WIDTH];
  } blocks = {position + PHILOX_WIDE(as_ulong)(i) / per_block};
  philox4x32_key_t key = {{(uint)PHILOX_FIRST(seed), PHILOX_FIRST(seed) >> 32}};
  philox4x32_ctr_t words;
  PhiloxBlocks result;
#pragma unroll
  for (int lane = 0; lane < WIDTH; lane++) {
    ulong block = blocks.lane[lane];
    philox4x32_ctr_t counter = {
        {(uint)block, block >> 32, (uint)PHILOX_FIRST(stream), PHILOX_FIRST(stream) >> 32}};
    if (lane == 0 || per_block == 1 || block != blocks.lane[max(lane - 1, 0)])
      words = philox4x32_R(10, counter, key);
#pragma unroll
    for (int word = 0; word < 4; word++) result.lane[word][lane] = words.v[word];
  }
  return result;
}

PHILOX_INLINE PhiloxUlong philox_bits64(PHILOX_PARAMS) {
  PhiloxBlocks blocks = philox_blocks(PHILOX_ARGS, 2);
  return upsample(PHILOX_INDEX_BIT(1) ? blocks.word[3] : blocks.word[1],
                  PHILOX_INDEX_BIT(1) ? blocks.word[2] : blocks.word[0]);
}

/* Rounding may reach `high`, which is excluded. */
PHILOX_INLINE PhiloxFloat philox_uniform_float(PHILOX_PARAMS, PhiloxFloat low, PhiloxFloat high) {
  PhiloxBlocks blocks = philox_blocks(PHILOX_ARGS, 4);
  PhiloxUint even = PHILOX_INDEX_BIT(2) ? blocks.word[2] : blocks.word[0];
  PhiloxUint odd = PHILOX_INDEX_BIT(2) ? blocks.word[3] : blocks.word[1];
  PhiloxUint bits = PHILOX_INDEX_BIT(1) ? odd : even;
  PhiloxFloat value = low + (high - low) * (PHILOX_WIDE(convert_float)(bits >> 8) * 0x1p-24f);
  return value < high ? value : low;
}

#define PHILOX_RADIUS(word, to_float) sqrt(-2 * log((to_float(word) + 0.5f) * 0x1p-32f))

/* Box and Muller's transform. An odd element takes the sine: the cosine a quarter turn earlier. */
PHILOX_INLINE PhiloxFloat philox_normal_float(PHILOX_PARAMS, PhiloxFloat mean, PhiloxFloat std) {
#if WIDTH == 4 && defined(NVIDIA)
  /* The lanes of one block share two radii. Only here are vectors known to give scalars' bits. */
  if (all(i == (i.s0 & ~3L) + (long4)(0, 1, 2, 3))) {
    PhiloxBlocks block = philox_blocks(i.s0000, seed, stream, position.s0000, 4);
    float2 radii = PHILOX_RADIUS((uint2)(block.word[0].s0, block.word[2].s0), convert_float2);
    float2 turns = convert_float2((uint2)(block.word[1].s0, block.word[3].s0) >> 8) * 0x1p-23f;
    return mean + std * (radii.s0011 * cospi(turns.s0011 - (float4)(0, 0.5f, 0, 0.5f)));
  }
#endif
  PhiloxBlocks blocks = philox_blocks(PHILOX_ARGS, 4);
  PhiloxUint first = PHILOX_INDEX_BIT(2) ? blocks.word[2] : blocks.word[0];
  PhiloxUint second = PHILOX_INDEX_BIT(2) ? blocks.word[3] : blocks.word[1];
  PhiloxFloat radius = PHILOX_RADIUS(first, PHILOX_WIDE(convert_float));
  PhiloxFloat angle = PHILOX_WIDE(convert_float)(second >> 8) * 0x1p-23f;
  return mean + std * (radius * cospi(PHILOX_INDEX_BIT(1) ? angle - 0.5f : angle));
}

/* `span` is high - low, below 2^32. */
PHILOX_INLINE PhiloxUlong philox_narrow_integer(PHILOX_PARAMS, PhiloxUlong low, PhiloxUlong span) {
  PhiloxUlong bits = philox_bits64(PHILOX_ARGS), count = span + 1;
  return low + (((bits >> 32) * count + ((bits & 0xffffffff) * count >> 32)) >> 32);
}

PHILOX_INLINE PhiloxUlong philox_wide_integer(PHILOX_PARAMS, PhiloxUlong low, PhiloxUlong span) {
  PhiloxBlocks blocks = philox_blocks(PHILOX_ARGS, 1);
  PhiloxUlong lower = upsample(blocks.word[1], blocks.word[0]), count = span + 1;
  PhiloxUlong upper = upsample(blocks.word[3], blocks.word[2]), scaled = mul_hi(upper, count);
  scaled = upper * count > ~mul_hi(lower, count) ? scaled + 1 : scaled;
  return low + (count == 0 ? upper : scaled);
}
