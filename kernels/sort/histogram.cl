/* Adds input 0 to `counts`. Bin k starts at limits[k], and the last one includes limits[bins].
 * A group counts in local memory first, unless LOCAL_BINS is 0. */

/* Most edges are evenly spaced, so a guess is nearly always right. */
static inline uint bin_of(In0 value, global const In0 *limits, uint bins, float low, float scale) {
  float guess = ((float)value - low) * scale;
  uint bin = guess > 0 ? min((uint)(guess < 0x1p31f ? guess : 0x1p31f), bins - 1) : 0;
  if (limits[bin] <= value && value < limits[bin + 1]) return bin;
  bin = 0;
  for (uint rest = bins - 1; rest > 0; rest /= 2) {
    uint step = (rest + 1) / 2;
    bin += limits[bin + step] <= value ? step : 0;
  }
  return bin;
}

kernel void histogram(FUSED_PARAMS, global const In0 *restrict limits, uint bins,
                      global ulong *counts) {
#if LOCAL_BINS
  local uint own[LOCAL_BINS];
  for (uint bin = get_local_id(0); bin < bins; bin += GROUP) own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  In0 low = limits[0], high = limits[bins];
  float scale = bins / ((float)high - (float)low);
  FOR_EACH(i) {
    In0 value = load(FUSED_ARGS, i).in0;
    if (!(value >= low && value <= high)) continue;
    uint bin = bin_of(value, limits, bins, low, scale);
#if !LOCAL_BINS
    add_64(counts + bin, 1);
#elif GROUP == 1
    own[bin]++;
#else
    atomic_inc(own + bin);
#endif
  }

#if LOCAL_BINS
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = get_local_id(0); bin < bins; bin += GROUP)
    if (own[bin]) add_64(counts + bin, own[bin]);
#endif
}
