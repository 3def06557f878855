/* What a padded or rolled axis of `extent` elements has at any coordinate. */

/* FUSED_FAR is added to a mode when coordinates may lie more than the axis's length outside it.
 * Without it there is no division and no branch, so a GPU can have all loads in flight at once. */
enum { FUSED_CONSTANT, FUSED_EDGE, FUSED_WRAP, FUSED_REFLECT, FUSED_SYMMETRIC, FUSED_FAR = 8 };

/* The coordinate to read, or -1 for the constant. */
static inline FusedOffset fused_border(int kind, FusedOffset at, FusedOffset extent) {
  const int mode = kind % FUSED_FAR, repeats_edge = mode == FUSED_SYMMETRIC;
  if (mode == FUSED_CONSTANT) return at >= 0 && at < extent ? at : -1;
  if (mode == FUSED_EDGE) return at < 0 ? 0 : at < extent ? at : extent - 1;
  const FusedOffset period = mode == FUSED_WRAP ? extent : 2 * (extent - 1 + repeats_edge);
  if (kind >= FUSED_FAR) at = period ? at % period : 0;
  at += at < 0 ? period : 0;
  if (mode == FUSED_WRAP) return at < extent ? at : at - extent;
  return at < extent ? at : period - repeats_edge - at;
}

/* Whether WIDTH coordinates from `at` read consecutive elements. */
static inline bool fused_is_straight(int kind, FusedOffset at, FusedOffset extent) {
  if (kind % FUSED_FAR == FUSED_WRAP) at = fused_border(kind, at, extent);
  return at >= 0 && at + WIDTH <= extent;
}
