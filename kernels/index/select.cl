/* Work on the elements that indices select. Input 0 is the index, input 1 the place of the element
 * that the first index would select, and input 2 the value to write. The host defines AXES, the
 * element type Item, and the one job to do.
 *
 * WIDTH is more than 1 only to take or put rows: a vector's lanes then share an index, and lie side
 * by side. */

#if WIDTH == 1
#define READ(place) elements[place]
#define WRITE(place, value) elements[place] = (value)
#else
#define JOIN(name, width) name##width
#define WIDE(name, width) JOIN(name, width)
#define READ(place) WIDE(vload, WIDTH)(0, elements + (place))
#define WRITE(place, value) WIDE(vstore, WIDTH)(value, 0, elements + (place))
#endif

/* The indexed axes, taken as flattened. */
typedef struct Domain {
  long extent, origin;
  long wrap; /* added to a negative index */
  long dims[8], strides[8];
} Domain;

static inline bool locate(const Domain *domain, long index, long *place) {
  ulong position = (ulong)index + (ulong)(index < 0 ? domain->wrap : -domain->origin);
  if (position >= (ulong)domain->extent) return false;
#pragma unroll
  for (int axis = AXES - 1; axis > 0; axis--) {
    *place += (long)(position % domain->dims[axis]) * domain->strides[axis];
    position /= domain->dims[axis];
  }
  *place += (long)position * domain->strides[0];
  return true;
}

#if defined(CHECK)

/* Sets bit 0 for an index out of range, and bit 1 for a negative one. Then come the highest position
 * and the complement of the lowest. */
kernel void select_elements(FUSED_PARAMS, global uint *findings, Domain domain) {
  uint found = 0, highest = 0, not_lowest = 0;
  FOR_EACH(i) {
    long index = load_whole(FUSED_ARGS, i).in0, place = 0;
    found |= !locate(&domain, index, &place) | (index < 0) << 1;
    const uint position = (uint)index - (uint)domain.origin;
    highest = max(highest, position);
    not_lowest = max(not_lowest, ~position);
  }
  if (found) atomic_or(findings, found);
#if GROUP > 1
  local uint extremes[2];
  if (get_local_id(0) == 0) extremes[0] = extremes[1] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_max(extremes, highest);
  atomic_max(extremes + 1, not_lowest);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0)) return;
  highest = extremes[0];
  not_lowest = extremes[1];
#endif
  atomic_max(findings + 1, highest);
  atomic_max(findings + 2, not_lowest);
}

#elif defined(WATCH)

kernel void select_elements(FUSED_PARAMS, global uint *faults, Domain domain) {
  FOR_EACH(i) {
    long index = load_whole(FUSED_ARGS, i).in0, place = 0;
    if (!locate(&domain, index, &place)) report_index(faults, index, domain.extent, domain.origin);
  }
}

#elif defined(ADD_EXACTLY)

kernel void select_elements(FUSED_PARAMS, global ulong *sums, Domain domain, Planes planes) {
  local uint used_by_group[2];
  if (get_local_id(0) == 0) used_by_group[0] = used_by_group[1] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  ulong used = 0;
  FOR_EACH(i) {
    Inputs inputs = load_whole(FUSED_ARGS, i);
    long place = inputs.in1;
    if (locate(&domain, inputs.in0, &place)) used |= add_exactly(sums + place, planes, inputs.in2);
  }
  atomic_or(used_by_group, (uint)used);
  atomic_or(used_by_group + 1, (uint)(used >> 32));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    set_bits(sums + planes.size * planes.count, upsample(used_by_group[1], used_by_group[0]));
}

#elif defined(TAKE)

kernel void select_elements(FUSED_PARAMS, global const Item *restrict elements, Domain domain) {
  FOR_EACH(i) {
    Inputs inputs = load_whole(FUSED_ARGS, i);
    long place = In1Lane(inputs.in1, 0);
    bool inside = locate(&domain, In0Lane(inputs.in0, 0), &place);
    store0_whole(FUSED_ARGS, i, inside ? READ(place) : (Out0Vector)0);
  }
}

#else

#if defined(LOWER) || defined(LOWER_ATOMIC_32)
#define BEYOND <
#else
#define BEYOND >
#endif
#define REPLACES(value, old) (value BEYOND old || (value != value && old == old))

#if defined(LOWER_ATOMIC_32) || defined(RAISE_ATOMIC_32)
/* Of the two zeros one always wins, so the order of the items does not show. */
static inline void replace_atomically(volatile global int *element, Item value) {
  union {
    Item item;
    int bits;
  } old = {.bits = *element};
  while (REPLACES(value, old.item) || (value == old.item && as_int(value) BEYOND old.bits)) {
    int found = atomic_cmpxchg(element, old.bits, as_int(value));
    if (found == old.bits) return;
    old.bits = found;
  }
}
#endif

kernel void select_elements(FUSED_PARAMS, global Item *elements, Domain domain) {
  FOR_EACH(i) {
    Inputs inputs = load_whole(FUSED_ARGS, i);
    long place = In1Lane(inputs.in1, 0);
    if (!locate(&domain, In0Lane(inputs.in0, 0), &place)) continue;
#if defined(PUT)
    WRITE(place, inputs.in2);
#elif defined(ADD)
    elements[place] += (Item)inputs.in2;
#elif defined(ADD_ATOMIC_32)
    atomic_add(elements + place, (Item)inputs.in2);
#elif defined(ADD_ATOMIC_64)
    add_64(elements + place, inputs.in2);
#elif defined(MAX_ATOMIC_32)
    atomic_max(elements + place, (Item)inputs.in2);
#elif defined(LOWER) || defined(RAISE)
    Item old = elements[place];
    if (REPLACES(inputs.in2, old)) elements[place] = inputs.in2;
#elif defined(LOWER_ATOMIC_32) || defined(RAISE_ATOMIC_32)
    replace_atomically((global int *)elements + place, inputs.in2);
#elif defined(PUT_TRUE)
    if (inputs.in2) elements[place] = 1;
#endif
  }
}

#endif
