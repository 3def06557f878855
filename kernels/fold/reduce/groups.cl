/* The reduction for a GPU: a group takes one part of a bundle of slots, with a team of items for
 * each. Neighbouring items read neighbouring memory. On NVIDIA the group that finishes a bundle's
 * last part runs the second pass itself. It joins the parts in a fixed order, so which group that
 * is makes no difference to the result. */

/* Gives each team's total to its member 0. */
INLINE Kept team_total(const Env *env, ReduceGrid grid, uint member, Kept kept,
                       local Kept *scratch) {
  uint item = get_local_id(0), pitch = COLUMNS ? grid.bundle : 1;
  uint team = grid.team, distance = team > 1 ? 1u << (31 - clz(team - 1)) : 0;
  for (; distance >= (COLUMNS ? 1 : WARP); distance /= 2) {
    if (member >= distance && member < min(2 * distance, team)) scratch[item] = kept;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < distance && member + distance < team)
      kept = join_kept(env, kept, scratch[item + distance * pitch]);
  }
#if WARP > 1 && !COLUMNS
  for (; distance; distance /= 2) kept = join(env, kept, from_above(kept, distance));
#endif
  return kept;
}

kernel void reduce(FUSED_PARAMS, ReduceGrid grid, int second_pass, global Kept *partials,
                   global uint *tickets, global Result *result ENV_PARAMS) {
  local Kept scratch[GROUP];
  const Env environment = ENV, *env = &environment;
  uint item = get_local_id(0), team = grid.team, width = grid.bundle, parts = grid.parts;
  uint bundles = second_pass ? get_num_groups(0) : (uint)get_num_groups(0) / parts;
  uint part = (uint)get_group_id(0) / bundles, bundle = (uint)get_group_id(0) - part * bundles;
  uint member = item >= team * width ? team : COLUMNS ? item / width : item % team;
  Index index = (Index)bundle * width + (COLUMNS ? item % width : item / team);
  bool active = member < team && index < grid.slots, leads = active && member == 0;
  Slot slot = slot_at(grid, index);

  Tally tally = tally_start(env);
  if (active && !second_pass)
    gather(env, FUSED_ARGS, grid, slot, part * team + member, grid.rows, parts * team, &tally);
  Kept kept = keep(env, tally_total(env, &tally));
  if (WARP == 1 && active && second_pass)
    kept = gather_parts(env, grid, partials, index, member, team);
  kept = team_total(env, grid, member, kept, scratch);

  bool done = parts == 1 || second_pass;
  if (leads && !done) partials[part * (Index)grid.slots + index] = kept;
#if WARP > 1
  local uint last;
  if (!done && finishes_last(tickets + bundle, parts, &last)) {
    if (active) kept = gather_parts(env, grid, partials, index, member, team);
    kept = team_total(env, grid, member, kept, scratch);
    done = true;
  }
#endif
  if (leads && done) deliver(env, slot, kept, result);
}
