/* Radix selection: finds the element of a given rank a digit at a time, most significant first.
 * Equal keys go by their places, which serve as further digits. The host defines MOST_BINS.
 *
 * A search is one rank in one line, and has `chunks` groups. Each launch first reads from the last
 * one's counts which digit holds the rank, and then does a job. */

enum { COUNT, GIVE_ELEMENT, GIVE_CANDIDATES };
enum { MOST_RANKS = 8, BATCH = 8 };

#if GROUP == 1
#define COUNT_ONE(counter) ++*(counter)
#else
#define COUNT_ONE atomic_inc
#endif

typedef struct {
  uint of_place, shift, bits;
} Digit;

typedef struct {
  ulong flip;
  uint length, chunks, job;
  uint room;      /* a search ends once at most this many elements are left up to its rank's bin */
  uint most_bins; /* counters that a search has in a launch */
  Digit counted, next;
  uint rank_count, ranks[MOST_RANKS];
} Pass;

/* The digits found so far, and the rank among the elements that have them. */
typedef struct {
  ulong key, key_mask;
  uint place, place_mask, rank, ended;
} Cursor;

static inline Cursor with_digit(Cursor cursor, Digit digit, uint value) {
  uint all = (1u << digit.bits) - 1;
  if (digit.of_place) {
    cursor.place |= value << digit.shift;
    cursor.place_mask |= all << digit.shift;
  } else {
    cursor.key |= (ulong)value << digit.shift;
    cursor.key_mask |= (ulong)all << digit.shift;
  }
  return cursor;
}

/* Runs the statements with `key` and `place` for this item's elements, loaded a batch at a time. */
#define FOR_ELEMENTS(...)                                                           \
  for (uint first = begin + get_local_id(0); first < end; first += BATCH * GROUP) { \
    Bits batch[BATCH];                                                              \
    UNROLLED(k, BATCH) batch[k] = line[min(first + k * GROUP, end - 1)];            \
    UNROLLED(k, BATCH) {                                                            \
      uint place = first + k * GROUP;                                               \
      Bits key = key_of(batch[k], pass.flip);                                       \
      __VA_ARGS__                                                                   \
    }                                                                               \
  }

/* `cursors` and `counts` have a part for each launch, and this is launch number `turn`. */
KERNEL select_rank(global const Bits *restrict source, global Cursor *cursors, global uint *counts,
                   global Bits *results, global uint *places, uint turn, Pass pass) {
  local uint own[MOST_BINS], sums[GROUP];
  local Cursor found;
  size_t searches = get_num_groups(0) / pass.chunks, which = get_group_id(0) % pass.rank_count;
  size_t chunk = get_group_id(0) / pass.rank_count % pass.chunks;
  size_t line_number = get_group_id(0) / pass.rank_count / pass.chunks;
  size_t search = line_number * pass.rank_count + which, slot = turn * searches + search;
  uint id = get_local_id(0), wanted = pass.ranks[which];

  Cursor cursor = {0, 0, 0, 0, wanted, 0};
  if (turn) cursor = cursors[slot - searches];
  global const uint *counted = counts + (turn ? slot - searches : slot) * pass.most_bins;
  uint bins = turn && !cursor.ended ? 1u << pass.counted.bits : 0;
  uint share = (bins + GROUP - 1) / GROUP, sum = 0;
  for (uint bin = id * share; bin < min(id * share + share, bins); bin++) sum += counted[bin];
  sums[id] = sum;
  if (id == 0) found = cursor;
  FOR_GROUP(bin, MOST_BINS) own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint below = 0;
  for (uint other = 0; other < (sum ? id : 0); other++) below += sums[other];
  if (below <= cursor.rank && cursor.rank < below + sum) {
    uint bin = id * share;
    while (below + counted[bin] <= cursor.rank) below += counted[bin++];
    Cursor narrowed = with_digit(cursor, pass.counted, bin);
    narrowed.rank -= below;
    narrowed.ended = wanted - narrowed.rank + counted[bin] <= pass.room;
    found = narrowed;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  Cursor now = found;
  if (id == 0 && chunk == 0) cursors[slot] = now;
  if (id == 0 && pass.job == GIVE_ELEMENT) results[search] = element_of(now.key, pass.flip);
  global const Bits *line = source + line_number * pass.length;
  global uint *counting = counts + slot * pass.most_bins;
  uint size = ((pass.length + pass.chunks - 1) / pass.chunks + 63) / 64 * 64;
  uint begin = min((uint)chunk * size, pass.length), end = min(begin + size, pass.length);
  Bits prefix = now.key, mask = now.key_mask;
  uint next_bins = pass.job == COUNT && !now.ended ? 1u << pass.next.bits : 0;
  if (next_bins) {
    FOR_ELEMENTS(if ((key & mask) == prefix && place < end &&
                     (place & now.place_mask) == now.place) {
      uint digit = pass.next.of_place ? place >> pass.next.shift : (uint)(key >> pass.next.shift);
      COUNT_ONE(own + (digit & (next_bins - 1)));
    })
  }
  if (pass.job == GIVE_CANDIDATES) {
    FOR_ELEMENTS(if ((key & mask) <= prefix && place < end &&
                     ((key & mask) < prefix || (place & now.place_mask) <= now.place)) {
      size_t at = search * pass.room + atomic_inc(counting);
      results[at] = key;
      places[at] = place;
    })
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  FOR_GROUP(bin, next_bins) {
    if (own[bin]) atomic_add(counting + bin, own[bin]);
  }
}
