/* What the row kernel's generated body is made of. A team of items walks a row in blocks of RUN
 * turns, and each member takes one vector a turn. On a CPU a team is one item. */

#define FOR_BLOCKS for (Index block = 0; block < FUSED_ROW_LENGTH; block += RUN * team * WIDTH)
#define COLUMN (block + (turn * team + member) * WIDTH)

/* Unrolled turns have no branch, so that their loads are in flight together. */
#if UNROLLED
#define FOR_TURNS _Pragma("unroll") for (int turn = 0; turn < RUN; turn++)
#define KEPT_AT turn
#else
#define FOR_TURNS _Pragma("unroll 1") for (int turn = 0; turn < RUN && COLUMN < FUSED_ROW_LENGTH; turn++)
#define KEPT_AT (block / WIDTH + turn)
#endif

/* A vector that would run past the row steps back. FRESH drops the lanes that it repeats. */
#define START_TURN at.FUSED_COLUMN = min(COLUMN, FUSED_ROW_LENGTH - WIDTH);
#if GPU_SHAPED
#define FRESH(where, value, neutral) (COLUMN < FUSED_ROW_LENGTH ? value : neutral)
#else
#define NEW_LANES convert_uchar8(-((int8)(0, 1, 2, 3, 4, 5, 6, 7) >= (int)(COLUMN - at.FUSED_COLUMN)))
#define FRESH(where, value, neutral) \
  (COLUMN + WIDTH <= FUSED_ROW_LENGTH ? value : where(NEW_LANES, value, neutral))
#endif

#if WIDTH == 8
#define JOIN_LANES(join, v) \
  v = join(v, v.s45670123), v = join(v, v.s23016745), v = join(v, v.s10325476), v = v.s00000000
#define FIRST_LANE(v) v.s0
#elif WIDTH == 4
#define JOIN_LANES(join, v) v = join(v, v.s2301), v = join(v, v.s1032), v = v.s0000
#define FIRST_LANE(v) v.s0
#else
#define JOIN_LANES(join, v)
#define FIRST_LANE(v) v
#endif

/* Each gives every member the join of all. */
#if !GPU_SHAPED
#define JOIN_TEAM(Scalar, Vector, join, v)
#elif defined(NVIDIA) && GROUP % 32 == 0
#define SHUFFLE(Scalar, value, instruction, lane)                       \
  for (int word = 0; word < (sizeof(Scalar) + 3) / 4; word++)           \
    __asm__ volatile(instruction " %0, %0, %1, 31, 0xffffffff;"         \
                     : "+r"(value.words[word])                          \
                     : "r"((uint)(lane)));

#define JOIN_TEAM(Scalar, Vector, join, v)                                          \
  {                                                                                 \
    union {                                                                         \
      uint words[2];                                                                \
      Scalar value;                                                                 \
    } moved = {{0}};                                                                \
    for (uint distance = min(team, 32u) / 2; distance; distance /= 2) {             \
      moved.value = FIRST_LANE(v);                                                  \
      SHUFFLE(Scalar, moved, "shfl.sync.bfly.b32", distance)                        \
      v = join(v, (Vector)(moved.value));                                           \
    }                                                                               \
    if (team > 32) {                                                                \
      local Scalar *warps = (local Scalar *)scratch + (get_local_id(0) - member) / 32; \
      barrier(CLK_LOCAL_MEM_FENCE);                                                 \
      if (member % 32 == 0) warps[member / 32] = FIRST_LANE(v);                     \
      barrier(CLK_LOCAL_MEM_FENCE);                                                 \
      v = (Vector)(warps[0]);                                                       \
      for (uint warp = 1; warp < team / 32; warp++) v = join(v, (Vector)(warps[warp])); \
    }                                                                               \
  }
#else
#define JOIN_TEAM(Scalar, Vector, join, v)                                       \
  {                                                                              \
    local Scalar *members = (local Scalar *)scratch + (get_local_id(0) - member); \
    barrier(CLK_LOCAL_MEM_FENCE);                                                \
    members[member] = FIRST_LANE(v);                                             \
    for (uint distance = team / 2; distance; distance /= 2) {                    \
      barrier(CLK_LOCAL_MEM_FENCE);                                              \
      if (member < distance && active) {                                         \
        v = join(v, (Vector)(members[member + distance]));                       \
        members[member] = FIRST_LANE(v);                                         \
      }                                                                          \
    }                                                                            \
    barrier(CLK_LOCAL_MEM_FENCE);                                                \
    v = (Vector)(members[0]);                                                    \
  }
#endif

/* The body, which has `at` for the start of its row, lies between these. */
#if GPU_SHAPED
#define BEGIN_ROWS                                                                  \
  local ulong scratch[GROUP];                                                       \
  const uint team = share, member = get_local_id(0) & (team - 1);                   \
  const uint place = get_local_id(0) / team, teams = GROUP / team;                  \
  const Index row = (Index)get_group_id(0) * teams + place;                         \
  const bool active = place < teams && row < (Index)rows;                           \
  {                                                                                 \
    FusedAt at = fused_locate(FUSED_ARGS, active ? row * FUSED_ROW_LENGTH : 0);
#else
#define BEGIN_ROWS                                                                  \
  const uint team = 1, member = 0;                                                  \
  const bool active = true;                                                         \
  const Index first = get_group_id(0) * share, end = min(first + (Index)share, (Index)rows); \
  for (Index row = first; row < end; row++) {                                       \
    FusedAt at = fused_locate(FUSED_ARGS, row * FUSED_ROW_LENGTH);
#endif
#define END_ROWS }
