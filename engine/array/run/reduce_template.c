/* Chooses a kernel shape for a reduction and cuts up the work. The cut, and so the order of
 * summation, depends only on the shape, the types and the device. */
#include "array/run/plan_key.h"
#include "array/run/template.h"
#include "array/run/tickets.h"

extern const char embedded_array_last_group_cl[], embedded_fold_reduce_gather_cl[];
extern const char embedded_fold_reduce_chunks_cl[], embedded_fold_reduce_groups_cl[];

static const Template for_cpu = {"reduce",
                                 {embedded_fold_lanes_cl, embedded_array_last_group_cl,
                                  embedded_fold_reduce_gather_cl, embedded_fold_reduce_chunks_cl}};
static const Template for_gpu = {"reduce",
                                 {embedded_fold_lanes_cl, embedded_fold_warp_cl,
                                  embedded_array_last_group_cl, embedded_fold_reduce_gather_cl,
                                  embedded_fold_reduce_groups_cl},
                                 true};

enum {
  MOST_ITEM_ROWS = 1 << 16, /* beyond this, the top level of a tally would start to drift */
  CPU_JOBS_PER_UNIT = 16,
  CPU_LEAST_JOB = 1 << 15, /* elements; below a few of these a second launch does not pay */
  CPU_LEAST_SPAN = 64,
  CPU_BAND_BYTES = 4096,
  GPU_ITEM_ROWS = 8,       /* the least that is worth an item of its own */
  GPU_GROUPS_PER_UNIT = 4, /* enough to fill the bus, and few enough to all run at once */
  GPU_COLUMN_BUNDLE = 32,
  GPU_WHOLE_BUNDLE = 128, /* so few columns are all read by one group */
};

/* As in kernels/fold/reduce/gather.cl. */
typedef struct ReduceGrid {
  cl_long length, inner, vectors, slots, rows, parts, span, bundle, team;
} ReduceGrid;

static int64_t parts_against_drift(const Fold *fold, int64_t rows) {
  return fold->op.rounds ? divide_up(rows, MOST_ITEM_ROWS) : 1;
}

static void cut_for_cpu(const Fold *fold, const Variant *variant, ReduceGrid *grid) {
  int64_t size = shape_size(fold->shape);
  int64_t jobs = least((int64_t)fold->context->traits.compute_units * CPU_JOBS_PER_UNIT,
                       size < (fold->context->traits.clang_cpu ? 2L : 4L) * CPU_LEAST_JOB
                           ? 1
                           : size / CPU_LEAST_JOB);
  grid->bundle = variant->columns ? variant->band : divide_up(grid->slots, jobs);
  int64_t parts =
      from_one_to(grid->rows / CPU_LEAST_SPAN, jobs / divide_up(grid->slots, grid->bundle));
  parts = most(parts, parts_against_drift(fold, grid->rows));
  grid->span = most(1, divide_up(divide_up(grid->rows, parts), CPU_LEAST_SPAN)) * CPU_LEAST_SPAN;
  grid->parts = most(1, divide_up(grid->rows, grid->span));
}

static void cut_for_gpu(const Fold *fold, const Variant *variant, int64_t group, ReduceGrid *grid) {
  int64_t across = !variant->columns                   ? 1
                   : grid->vectors <= GPU_WHOLE_BUNDLE ? grid->vectors
                                                       : GPU_COLUMN_BUNDLE;
  int64_t units = fold->context->traits.compute_units;
  int64_t groups = units * GPU_GROUPS_PER_UNIT * (variant->width == 1 ? 2 : 1);
  /* Work that cannot fill the device is over sooner if it is spread more thinly. */
  int64_t item_rows =
      grid->slots * grid->rows < units * group * GPU_ITEM_ROWS ? GPU_ITEM_ROWS / 2 : GPU_ITEM_ROWS;
  grid->team = from_one_to(group / across, grid->rows / item_rows);
  if (!variant->columns) grid->team = power_of_two_within(grid->team);
  grid->bundle = most(1, group / grid->team);
  grid->parts = from_one_to(grid->rows / (grid->team * item_rows),
                            groups / divide_up(grid->slots, grid->bundle));
  grid->parts = most(grid->parts, parts_against_drift(fold, grid->rows / grid->team));
}

static clune_status launch_passes(const Instance *instance, ReduceGrid grid, cl_mem partials,
                                  cl_mem result) {
  int64_t bundles = divide_up(grid.slots, grid.bundle);
  bool one_launch = instance->one_launch || instance->fold->context->traits.clang_cpu;
  cl_mem tickets = NULL;
  if (grid.parts > 1 && one_launch) TRY(tickets_of(instance->fold->context, bundles, &tickets));
  cl_int second_pass = 0;
  Argument arguments[] = {ARGUMENT(grid), ARGUMENT(second_pass), MEMORY_ARGUMENT(partials),
                          MEMORY_ARGUMENT(tickets), MEMORY_ARGUMENT(result)};
  TRY(template_launch(instance, arguments, COUNT_OF(arguments), bundles * grid.parts));
  if (grid.parts == 1 || one_launch) return CLUNE_OK;
  second_pass = 1;
  return template_launch(instance, arguments, COUNT_OF(arguments), bundles);
}

clune_status reduce_launch(const Fold *fold, Lines lines, cl_mem result, Instance *instance) {
  bool gpu = fold->context->traits.gpu_shaped;
  Variant variant = {.width = template_width(fold), .columns = lines.inner > 1, .band = 1};
  int64_t run = variant.columns ? lines.inner : lines.length;
  bool one_run = lines.outer == 1 && !variant.columns;
  bool is_ragged = gpu && variant.columns && run % variant.width && run <= GPU_WHOLE_BUNDLE;
  if ((run < variant.width && !one_run) || is_ragged) variant.width = 1;
  size_t vector_bytes = (size_t)variant.width * fold->op.value_bytes;
  if (variant.columns && !gpu) variant.band = (int)least(128, CPU_BAND_BYTES / (int)vector_bytes);

  plan_set_width(&instance->plan, variant.width, !one_run && run % variant.width, false);
  plan_write_key(&instance->plan);
  TRY(template_build(fold, gpu ? &for_gpu : &for_cpu, &variant, instance));
  ReduceGrid grid = {lines.length, lines.inner, divide_up(lines.inner, variant.width)};
  grid.slots = lines.outer * grid.vectors;
  grid.rows = variant.columns ? lines.length : divide_up(lines.length, variant.width);
  if (gpu)
    cut_for_gpu(fold, &variant, (int64_t)instance->kernel->group, &grid);
  else
    cut_for_cpu(fold, &variant, &grid);
  if (grid.parts == 1) return launch_passes(instance, grid, NULL, result);

  Block *partials = NULL;
  TRY(pool_take(fold->context, (size_t)(grid.parts * grid.slots) * vector_bytes, &partials));
  clune_status status = launch_passes(instance, grid, partials->memory, result);
  pool_give(fold->context, partials);
  return status;
}
