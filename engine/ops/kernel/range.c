#include "ops/kernel/range.h"

#include "base/layout.h"
#include "runtime/tape.h"

#include <inttypes.h>
#include <string.h>

enum {
  GPU_GROUP = 256,
  CPU_GROUP = 64,
  LONG_CPU_GROUP = 1024,
  LONG_GROUPS_PER_UNIT = 64,
  WARP = 32,
  /* From this many items, a second launch for the odd ones costs less than tiny groups do. */
  WORTH_TWO_LAUNCHES = 16384
};

static const char axis_names[] = "xyz";

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static size_t volume(const size_t *sizes) {
  return sizes[0] * sizes[1] * sizes[2];
}

static ShapeText sizes_text(const size_t *sizes, cl_uint count) {
  clune_shape shape = {(int)count, {(int64_t)sizes[0], (int64_t)sizes[1], (int64_t)sizes[2]}};
  return shape_text(&shape);
}

/* Copies the sizes that were given, and widens the range to their dimensions. */
static clune_status read_extent(clune_context *context, const clune_extent *extent,
                                const char *what, int64_t least, LaunchRange *range,
                                size_t *sizes) {
  if (extent->ndim < 0 || extent->ndim > 3)
    return INVALID(context, "%s has %d dimensions; the most is 3", what, extent->ndim);
  double total = 1;
  for (int axis = 0; axis < extent->ndim; axis++) {
    int64_t size = extent->dims[axis];
    if (size < least)
      return INVALID(context, "%s is %" PRId64 " along %c; the least is %" PRId64, what, size,
                     axis_names[axis], least);
    total *= size ? (double)size : 1;
    sizes[axis] = (size_t)size;
  }
  if (total > (double)CLUNE_MAX_ELEMENTS) return INVALID(context, "%s is too large", what);
  if ((cl_uint)extent->ndim > range->dimensions) range->dimensions = (cl_uint)extent->ndim;
  return CLUNE_OK;
}

/* The largest size up to `most` that divides `items`; whole warps if that loses little. */
static size_t gpu_divisor(size_t items, size_t most) {
  for (size_t size = most / WARP * WARP; size && 2 * size >= most; size -= WARP)
    if (items % size == 0) return size;
  size_t size = smaller(most, items);
  while (items % size) size--;
  return size;
}

/* PoCL compiles the kernel again for each group size, so there they come from a small set. */
static size_t choose_size(const Traits *traits, size_t items, size_t most, bool must_divide) {
  if (traits->gpu_shaped && must_divide) return gpu_divisor(items, most);
  size_t step = traits->gpu_shaped ? 2 : 4, size = 1;
  while (size * step <= most && (must_divide ? items % (size * step) == 0 : size < items))
    size *= step;
  return size;
}

static size_t group_budget(const Traits *traits, const Entry *entry, size_t items) {
  if (traits->gpu_shaped) return smaller(GPU_GROUP, entry->max_group);
  /* A group runs on one core, and few items may each be a lot of work. */
  size_t share = items / (size_t)(2 * traits->compute_units);
  return smaller(share ? share : 1, smaller(CPU_GROUP, entry->max_group));
}

/* Starting a group costs a CPU as much as hundreds of cheap items. */
static void lengthen_cpu_group(const clune_kernel *kernel, bool round, LaunchRange *range) {
  const Traits *traits = &kernel->program->context->traits;
  size_t share = volume(range->global) / (LONG_GROUPS_PER_UNIT * (size_t)traits->compute_units);
  size_t most = smaller(smaller(share, traits->max_items[0]), kernel->entry->max_group);
  for (size_t size = LONG_CPU_GROUP; size > CPU_GROUP; size /= 4) {
    size_t idle = (size - range->global[0] % size) % size;
    if (size > most || idle > (round ? range->global[0] / 8 : 0)) continue;
    range->group[0] = size;
    return;
  }
}

static void choose_group(const clune_kernel *kernel, bool round, LaunchRange *range) {
  const Traits *traits = &kernel->program->context->traits;
  const size_t *items = range->global;
  size_t *group = range->group;
  size_t budget = group_budget(traits, kernel->entry, volume(items));
  /* A GPU gets a tile a warp wide, which then widens if the other axes are short. */
  size_t widest = smaller(budget, traits->max_items[0]);
  group[0] =
      choose_size(traits, items[0], traits->gpu_shaped ? smaller(widest, WARP) : widest, !round);
  for (int axis = 1; axis < 3; axis++) {
    size_t most = smaller(budget / volume(group), traits->max_items[axis]);
    group[axis] = choose_size(traits, items[axis], most, !round);
  }
  group[0] = choose_size(traits, items[0], smaller(widest, budget / (group[1] * group[2])), !round);
  if (!traits->gpu_shaped && group[0] == CPU_GROUP && !kernel->program->build->sees_groups)
    lengthen_cpu_group(kernel, round, range);
  bool can_split = !round && !kernel->program->build->sees_groups &&
                   volume(items) >= WORTH_TWO_LAUNCHES && items[0] >= budget;
  if (!can_split || group[0] >= smaller(widest, traits->gpu_shaped ? WARP / 2 : 4)) return;
  group[0] = choose_size(traits, items[0], widest, false);
  group[1] = group[2] = 1;
}

static clune_status refuse_group(const clune_kernel *kernel, const LaunchRange *range) {
  return INVALID(kernel->program->context,
                 "the group %s has %zu items, but the limit for this kernel on this device is %zu",
                 sizes_text(range->group, range->dimensions).text, volume(range->group),
                 kernel->entry->max_group);
}

/* The kernel's own limit is left to the driver: NVIDIA's understates it. */
static clune_status check_group(const clune_kernel *kernel, bool round, const LaunchRange *range) {
  clune_context *context = kernel->program->context;
  const size_t *required = kernel->entry->required_group;
  if (required[0] && memcmp(required, range->group, sizeof range->group) != 0)
    return INVALID(context, "the group is %s, but the kernel's source requires %s",
                   sizes_text(range->group, 3).text, sizes_text(required, 3).text);
  if (volume(range->group) > context->traits.max_group) return refuse_group(kernel, range);
  for (int axis = 0; axis < 3; axis++) {
    if (range->group[axis] > context->traits.max_items[axis])
      return INVALID(context, "the group is %zu along %c, but this device's limit there is %zu",
                     range->group[axis], axis_names[axis], context->traits.max_items[axis]);
    if (!round && range->global[axis] % range->group[axis])
      return INVALID(context,
                     "%zu items along %c do not fill whole groups of %zu; 'round' rounds them up",
                     range->global[axis], axis_names[axis], range->group[axis]);
  }
  return CLUNE_OK;
}

static clune_status read_launch(const clune_kernel *kernel, const clune_launch_desc *launch,
                                LaunchRange *range) {
  clune_context *context = kernel->program->context;
  if (!launch || !launch->items.ndim == !launch->grid.ndim)
    return INVALID(context, "the launch needs either a number of items or a grid");
  if (launch->grid.ndim && !launch->group.ndim && !kernel->entry->required_group[0])
    return INVALID(context, "a launch with a grid needs a block");
  TRY(read_extent(context, &launch->items, "the launch", 0, range, range->global));
  TRY(read_extent(context, &launch->grid, "the grid", 0, range, range->global));
  TRY(read_extent(context, &launch->group, "the group", 1, range, range->group));
  cl_uint dimensions = range->dimensions;
  TRY(read_extent(context, &launch->offset, "the offset", 0, range, range->offset));
  if (range->dimensions > dimensions)
    return INVALID(context, "the offset has more dimensions than the launch");
  if (kernel->entry->cuda && (range->offset[0] || range->offset[1] || range->offset[2]))
    return INVALID(context, "a CUDA kernel takes no offset");
  return CLUNE_OK;
}

/* PoCL counts groups in 32 bits. */
static clune_status count_items(clune_context *context, const clune_launch_desc *launch,
                                LaunchRange *range) {
  size_t groups[3];
  for (int axis = 0; axis < 3; axis++) {
    size_t given = range->global[axis], group = range->group[axis];
    groups[axis] = launch->grid.ndim ? given : (given + group - 1) / group;
    if (launch->grid.ndim || launch->round) range->global[axis] = groups[axis] * group;
  }
  if (volume(groups) <= INT32_MAX) return CLUNE_OK;
  return INVALID(context, "the launch has %zu groups; the most is %d", volume(groups), INT32_MAX);
}

clune_status range_plan(const clune_kernel *kernel, const clune_launch_desc *launch,
                        LaunchRange *range) {
  *range = (LaunchRange){.global = {1, 1, 1}, .group = {1, 1, 1}};
  TRY(read_launch(kernel, launch, range));
  const size_t *required = kernel->entry->required_group;
  if (required[0] && !launch->group.ndim) {
    memcpy(range->group, required, sizeof range->group);
    for (cl_uint axis = range->dimensions; axis < 3; axis++)
      if (required[axis] > 1) range->dimensions = axis + 1;
  }
  if (required[0] || launch->group.ndim)
    TRY(check_group(kernel, launch->round || launch->grid.ndim, range));
  else if (!range_is_empty(range))
    choose_group(kernel, launch->round, range);
  return count_items(kernel->program->context, launch, range);
}

/* The whole groups, then the items left over along x. Once the first part is queued a retry would
 * repeat it, so a failure of the second is never one of memory. */
static clune_status run_in_two(const clune_kernel *kernel, const LaunchRange *range) {
  clune_context *context = kernel->program->context;
  LaunchRange parts[2] = {*range, *range};
  parts[1].global[0] %= range->group[0];
  parts[0].global[0] -= parts[1].global[0];
  parts[1].offset[0] += parts[0].global[0];
  parts[1].group[0] = context->traits.gpu_shaped ? parts[1].global[0] : 1;
  TRY(launch_foreign_begin(context));
  for (int index = 0; index < 2; index++) {
    const LaunchRange *part = &parts[index];
    cl_int code = clEnqueueNDRangeKernel(context->queue, kernel->entry->handle, part->dimensions,
                                         part->offset, part->global, part->group, 0, NULL, NULL);
    if (code == CL_SUCCESS && context->tape)
      tape_note_launch(context->tape, kernel->entry->handle, kernel->entry->name, part);
    if (code == CL_SUCCESS) continue;
    launch_foreign_end(context, kernel->entry->name);
    clune_status status = context_check_call(context, code, "clEnqueueNDRangeKernel");
    return index ? CLUNE_DRIVER : status;
  }
  return launch_foreign_end(context, kernel->entry->name);
}

clune_status range_run(const clune_kernel *kernel, const LaunchRange *range) {
  if (range->global[0] % range->group[0]) return run_in_two(kernel, range);
  const Entry *entry = kernel->entry;
  cl_int refusal = CL_SUCCESS;
  clune_status status =
      launch_range(kernel->program->context, entry->handle, entry->name, range, &refusal);
  bool blames_group = refusal == CL_INVALID_WORK_GROUP_SIZE || refusal == CL_OUT_OF_RESOURCES ||
                      refusal == CL_INVALID_WORK_ITEM_SIZE;
  if (blames_group && volume(range->group) > entry->max_group) return refuse_group(kernel, range);
  return status;
}
