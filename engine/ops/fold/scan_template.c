/* Chooses a kernel shape for a scan or a selection, cuts lines into parts and runs the passes that
 * kernels/fold/scan/ledger.cl describes. */
#include "ops/fold/fold.h"

#include "ops/common/attachments.h"

extern const char embedded_fold_scan_ledger_cl[], embedded_fold_scan_tile_cl[];
extern const char embedded_fold_scan_emit_cl[], embedded_fold_scan_tiles_cl[],
    embedded_fold_scan_chunks_cl[];
extern const char embedded_fold_scan_columns_cl[], embedded_fold_select_tiles_cl[];
extern const char embedded_fold_select_chunks_cl[];

#define TILE_FILES                                                             \
  embedded_fold_lanes_cl, embedded_fold_warp_cl, embedded_fold_scan_ledger_cl, \
      embedded_fold_scan_tile_cl
#define WALK_FILES embedded_fold_lanes_cl, embedded_fold_scan_ledger_cl, embedded_fold_scan_emit_cl

static const Template gpu_lines = {
    "scan", {TILE_FILES, embedded_fold_scan_emit_cl, embedded_fold_scan_tiles_cl}, true};
static const Template gpu_columns = {"scan", {WALK_FILES, embedded_fold_scan_columns_cl}, true};
static const Template gpu_select = {"choose", {TILE_FILES, embedded_fold_select_tiles_cl}, true};
static const Template cpu_lines = {"scan", {WALK_FILES, embedded_fold_scan_chunks_cl}};
static const Template cpu_columns = {"scan", {WALK_FILES, embedded_fold_scan_columns_cl}};
static const Template cpu_select = {
    "choose",
    {embedded_fold_lanes_cl, embedded_fold_scan_ledger_cl, embedded_fold_select_chunks_cl}};

enum { FINAL_PASS = -1, FAN = 32, LEDGER_HEADER = 32 };

enum {
  MOST_STEPS = 8,
  BATCH_STEPS = 4,
  /* What an item of a tile holds. Without warps its elements are contiguous, so they are few. */
  WARP_ITEM_BYTES = 128,
  LONE_ITEM_BYTES = 32,
  GPU_BUSY_ITEMS = 256, /* for each unit: enough to walk whole columns in one pass */
  GPU_SPLIT_ITEMS = 1024,
  CPU_LEAST_JOB = 1 << 15,
  CPU_BUSY_JOBS = 2,
  CPU_SPLIT_JOBS = 16,
  CPU_BAND_BYTES = 2048,
  SPAN_STEP = 32,
  /* Beyond these, the top level of a tally would start to drift. */
  MOST_LINE_SPAN = 1 << 21,
  MOST_COLUMN_SPAN = 1 << 16,
};

/* As in kernels/fold/scan/ledger.cl. */
typedef struct ScanGrid {
  cl_long length, inner, lines, parts, span, bundle;
  cl_int pass;
  cl_uint epoch;
  cl_long exclusive;
} ScanGrid;

clune_status lines_resolve(clune_context *context, const clune_shape *shape, const int *axis,
                           Lines *lines) {
  *lines = (Lines){1, shape_size(shape), 1};
  if (!axis) return CLUNE_OK;
  int along = 0;
  TRY(axis_resolve(*axis, shape->ndim, &along, &context->error));
  lines->length = shape->dims[along];
  for (int other = 0; other < along; other++) lines->outer *= shape->dims[other];
  for (int other = along + 1; other < shape->ndim; other++) lines->inner *= shape->dims[other];
  return CLUNE_OK;
}

/* As level_start in kernels/fold/scan/ledger.cl lays them out. */
static size_t ledger_entries(const ScanGrid *grid) {
  if (grid->parts < FAN) return (size_t)(grid->parts * grid->lines);
  int64_t last = grid->parts - 1, entries = (last | (FAN - 1)) + 1;
  for (int64_t nodes = grid->parts / FAN; nodes; nodes /= FAN)
    entries += (last / FAN | (FAN - 1)) + 1;
  return (size_t)(entries * grid->lines);
}

static clune_status launch_pass(const Instance *instance, ScanGrid grid, int pass, cl_mem ledger,
                                int64_t groups) {
  grid.pass = pass;
  Argument arguments[] = {ARGUMENT(grid), MEMORY_ARGUMENT(ledger)};
  return template_launch(instance, arguments, COUNT_OF(arguments), groups);
}

static clune_status launch_passes(const Instance *instance, ScanGrid grid, cl_mem ledger,
                                  int64_t groups) {
  TRY(launch_pass(instance, grid, 0, ledger, groups));
  int level = 1;
  for (int64_t nodes = (grid.parts - 1) / FAN; nodes; nodes /= FAN)
    TRY(launch_pass(instance, grid, level++, ledger,
                    divide_up(nodes * grid.lines, (int64_t)instance->kernel->group)));
  return launch_pass(instance, grid, FINAL_PASS, ledger, groups);
}

static clune_status run_in_passes(const Instance *instance, ScanGrid grid, int64_t groups) {
  if (grid.parts == 1) return launch_pass(instance, grid, FINAL_PASS, NULL, groups);
  clune_context *context = instance->fold->context;
  Block *ledger = NULL;
  TRY(pool_take(context, ledger_entries(&grid) * instance->partial_bytes, &ledger));
  clune_status status = launch_passes(instance, grid, ledger->memory, groups);
  pool_give(context, ledger);
  return status;
}

/* How many tiles there are if each item takes `steps` vectors. */
static int64_t count_tiles(const Instance *instance, int64_t steps) {
  return divide_up(shape_size(instance->fold->shape),
                   (int64_t)instance->kernel->group * steps * instance->variant.width);
}

static clune_status run_tiles(const Instance *instance, ScanGrid grid, int64_t steps) {
  grid.bundle = steps;
  grid.lines = 1;
  grid.parts = count_tiles(instance, steps);
  if (!instance->one_launch || grid.parts == 1) return run_in_passes(instance, grid, grid.parts);
  size_t words = LEDGER_HEADER + ledger_entries(&grid) * ((instance->partial_bytes + 3) / 4);
  cl_mem ledger = NULL;
  TRY(template_lasting_memory(instance->fold->context, ATTACHMENT_SCAN, words * sizeof(cl_ulong),
                              &ledger, &grid.epoch));
  return launch_pass(instance, grid, FINAL_PASS, ledger, grid.parts);
}

/* A short scan is over sooner in smaller tiles, as long as each has a unit to itself. */
static int64_t steps_for_size(const Instance *instance) {
  int64_t steps = least(instance->variant.steps, BATCH_STEPS);
  bool few = count_tiles(instance, steps) <= instance->fold->context->traits.compute_units;
  return few ? steps : instance->variant.steps;
}

static int tile_steps(const Fold *fold, int width, size_t element_bytes) {
  int64_t bytes = fold->context->traits.nvidia ? WARP_ITEM_BYTES : LONE_ITEM_BYTES;
  int64_t steps = least(MOST_STEPS, bytes / width / (int64_t)element_bytes);
  return (int)power_of_two_within(steps);
}

/* Splitting a line costs a second reading of it, so it is done only where `bundles` would leave the
 * device idle, or against drift. */
static void cut_lines(const Fold *fold, int64_t bundles, int64_t most_span, ScanGrid *grid) {
  const Traits *traits = &fold->context->traits;
  int64_t units = traits->compute_units, parts = 1;
  if (bundles < units * (traits->gpu_shaped ? GPU_BUSY_ITEMS : CPU_BUSY_JOBS)) {
    int64_t size = shape_size(fold->shape), jobs = units * GPU_SPLIT_ITEMS;
    if (!traits->gpu_shaped)
      jobs = size < 8L * CPU_LEAST_JOB ? 1 : least(units * CPU_SPLIT_JOBS, size / CPU_LEAST_JOB);
    parts = divide_up(jobs, bundles);
  }
  if (fold->op.rounds) parts = most(parts, divide_up(grid->length, most_span));
  grid->span = divide_up(divide_up(grid->length, parts), SPAN_STEP) * SPAN_STEP;
  grid->parts = divide_up(grid->length, grid->span);
}

static clune_status run_chunks(const Instance *instance, ScanGrid grid) {
  const Fold *fold = instance->fold;
  int64_t jobs = from_one_to((int64_t)fold->context->traits.compute_units * CPU_SPLIT_JOBS,
                             shape_size(fold->shape) / CPU_LEAST_JOB);
  grid.bundle = divide_up(grid.lines, jobs);
  int64_t bundles = divide_up(grid.lines, grid.bundle);
  cut_lines(fold, bundles, MOST_LINE_SPAN, &grid);
  return run_in_passes(instance, grid, bundles * grid.parts);
}

static clune_status run_columns(const Instance *instance, ScanGrid grid) {
  const Variant *variant = &instance->variant;
  grid.bundle = variant->band;
  int64_t bundles = divide_up(grid.lines / variant->width, grid.bundle);
  cut_lines(instance->fold, bundles, MOST_COLUMN_SPAN, &grid);
  return run_in_passes(instance, grid,
                       divide_up(bundles * grid.parts, (int64_t)instance->kernel->group));
}

/* A store writes whole vectors, so no vector may straddle two items' work. */
static bool suits_vectors(const ScanRequest *request, bool gpu, int width) {
  Lines lines = request->lines;
  if (request->any_length) return false;
  if (lines.inner > 1) return lines.inner % width == 0;
  return lines.outer == 1 || (gpu ? lines.length >= width : lines.length % width == 0);
}

clune_status fold_scan(const Fold *fold, const ScanRequest *request) {
  bool gpu = fold->context->traits.gpu_shaped;
  Lines lines = request->lines;
  Variant variant = {.width = template_width(fold), .columns = lines.inner > 1, .band = 1};
  if (!suits_vectors(request, gpu, variant.width)) variant.width = 1;
  const Template *template = gpu ? &gpu_columns : &cpu_columns;
  if (!variant.columns) {
    template = gpu ? &gpu_lines : &cpu_lines;
    variant.lines = gpu && (lines.outer > 1 || request->any_length);
    if (gpu)
      variant.steps = tile_steps(fold, variant.width, (1 + fold->op.stores) * fold->op.value_bytes);
  } else if (!gpu) {
    size_t vector_bytes = (size_t)variant.width * template_partial_bytes(fold, &variant);
    variant.band = (int)least(64, CPU_BAND_BYTES / (int64_t)vector_bytes);
  }

  Instance instance;
  FusionRequest outputs = {.outputs = request->target, .output_count = request->target != NULL};
  TRY(fold_prepare(fold, template, &variant, outputs, &instance));
  ScanGrid grid = {lines.length, lines.inner, lines.outer * lines.inner,
                   .exclusive = request->exclusive};
  if (variant.columns) return run_columns(&instance, grid);
  return gpu ? run_tiles(&instance, grid, steps_for_size(&instance)) : run_chunks(&instance, grid);
}

clune_status select_prepare(const Fold *fold, size_t staged_bytes, Instance *instance) {
  bool gpu = fold->context->traits.gpu_shaped;
  Variant variant = {.width = template_width(fold)};
  if (gpu) variant.steps = tile_steps(fold, variant.width, (size_t)most((int64_t)staged_bytes, 2));
  return fold_prepare(fold, gpu ? &gpu_select : &cpu_select, &variant, (FusionRequest){0},
                      instance);
}

clune_status select_run(const Instance *instance) {
  const Fold *fold = instance->fold;
  ScanGrid grid = {shape_size(fold->shape), 1, 1};
  return fold->context->traits.gpu_shaped ? run_tiles(instance, grid, instance->variant.steps)
                                          : run_chunks(instance, grid);
}
