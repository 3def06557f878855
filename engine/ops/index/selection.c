#include "ops/index/selection.h"

#include "array/barrier.h"
#include "array/run/index_fault.h"
#include "ops/common/arguments.h"
#include "ops/common/each.h"
#include "runtime/deferred.h"
#include "runtime/transfer.h"

#include <inttypes.h>
#include <stdlib.h>

extern const char embedded_index_select_cl[], embedded_index_exact_sums_cl[];

/* As in the kernel. */
typedef struct Domain {
  cl_long extent, origin, wrap;
  cl_long dims[CLUNE_MAX_AXES], strides[CLUNE_MAX_AXES];
} Domain;

enum { FOUND_BAD = 1, FOUND_NEGATIVE = 2 };

/* The last two are the highest position, and the complement of the lowest, in 32 bits. */
typedef struct Findings {
  cl_uint flags, highest, not_lowest;
} Findings;

/* Shapes */

clune_status selection_shape(Selection *selection) {
  clune_context *context = selection->array->context;
  const clune_shape *all = &selection->array->layout.shape;
  const clune_shape *indices = &selection->indices->layout.shape;
  int ndim = all->ndim - selection->axis_count + indices->ndim, axis = 0;
  if (ndim > CLUNE_MAX_AXES)
    return INVALID(context, "the selection would have %d axes, and the limit is %d", ndim,
                   CLUNE_MAX_AXES);

  clune_shape *shape = &selection->shape;
  *shape = (clune_shape){0};
  selection->extent = 1;
  while (axis < selection->first_axis) shape->dims[shape->ndim++] = all->dims[axis++];
  for (int k = 0; k < indices->ndim; k++) shape->dims[shape->ndim++] = indices->dims[k];
  for (int k = 0; k < selection->axis_count; k++) selection->extent *= all->dims[axis++];
  while (axis < all->ndim) shape->dims[shape->ndim++] = all->dims[axis++];
  return shape_check(shape, &context->error);
}

static bool are_distinct(const clune_array *indices, const clune_index_desc *desc) {
  Bounds bounds = indices->storage->bounds;
  if (clune_array_size(indices) == 1) return true;
  if (!bounds.known || !bounds.distinct || indices->read_only) return false;
  /* Nothing is known of the values up to 0, so none of them may select an element. */
  return bounds.low > 0 ||
         (desc->origin == 1 && (bounds.low == 0 || desc->mode == CLUNE_INDEX_SKIP));
}

clune_status selection_describe(clune_array *array, clune_array *indices,
                                const clune_index_desc *desc, Selection *selection) {
  TRY(array_check(array));
  clune_context *context = array->context;
  TRY(array_check_in(context, indices));
  clune_index_desc options = desc ? *desc : (clune_index_desc){0};
  TRY(origin_check(context, options.origin));
  if (options.mode != CLUNE_INDEX_CHECK && options.mode != CLUNE_INDEX_SKIP)
    return INVALID(context, "%d is no index mode", (int)options.mode);
  if (!dtype_is_integer(indices->dtype))
    return INVALID(context, "indices must be integers, got %s; %s", dtype_name(indices->dtype),
                   indices->dtype == CLUNE_BOOL ? "nonzero turns a mask into indices"
                                                : "convert them with astype");

  int ndim = array->layout.shape.ndim;
  *selection = (Selection){.array = array,
                           .indices = indices,
                           .axis_count = options.along_axis ? 1 : ndim,
                           .origin = options.origin,
                           .wraps = options.mode == CLUNE_INDEX_CHECK,
                           .distinct = are_distinct(indices, &options)};
  if (options.along_axis)
    TRY(axis_resolve(options.axis, ndim, &selection->first_axis, &context->error));
  return selection_shape(selection);
}

clune_status span_select(Held *held, clune_array *array, clune_span span, clune_array **view,
                         Selection *selection) {
  /* Without a flat view, slicing one element repeated still checks the span and gives its shape. */
  Layout repeated = {.shape = {1, {clune_array_size(array)}}, .offset = array->layout.offset}, flat;
  bool is_flat = layout_reshape(&array->layout, &repeated.shape, &flat);
  TRY(array_view(array, is_flat ? &flat : &repeated, held_next(held)));
  clune_array *all = held_last(held);
  TRY(clune_slice(all, &span, 1, held_next(held)));
  *view = is_flat ? held_last(held) : NULL;
  if (is_flat) return CLUNE_OK;

  Layout positions = {held_last(held)->layout.shape, {span.step ? span.step : 1}, span.start};
  Node *node;
  TRY(node_index(held->context, &positions, &node));
  TRY(array_from_node(node, held_next(held)));
  *selection = (Selection){.array = array,
                           .indices = held_last(held),
                           .axis_count = array->layout.shape.ndim,
                           .distinct = true};
  return selection_shape(selection);
}

/* The indexed axes, as one if their strides allow it. */
static Layout indexed_layout(const Selection *selection) {
  const Layout *all = &selection->array->layout;
  Layout indexed = {.shape.ndim = selection->axis_count}, flat;
  for (int k = 0; k < selection->axis_count; k++) {
    indexed.shape.dims[k] = all->shape.dims[selection->first_axis + k];
    indexed.strides[k] = all->strides[selection->first_axis + k];
  }
  return layout_reshape(&indexed, &(clune_shape){1, {selection->extent}}, &flat) ? flat : indexed;
}

/* Where each element would be if every index selected the first. */
static Layout base_layout(const Selection *selection) {
  const Layout *all = &selection->array->layout;
  Layout base = {.shape = selection->shape, .offset = all->offset};
  int shift = base.shape.ndim - all->shape.ndim;
  for (int axis = 0; axis < selection->first_axis; axis++) base.strides[axis] = all->strides[axis];
  for (int axis = selection->first_axis + selection->axis_count; axis < all->shape.ndim; axis++)
    base.strides[axis + shift] = all->strides[axis];
  return base;
}

/* The indices with an axis of size 1 for each that follows theirs, so that they broadcast. */
static Layout aligned_indices(const Selection *selection) {
  Layout layout = selection->indices->layout;
  while (layout.shape.ndim < selection->shape.ndim - selection->first_axis) {
    layout.strides[layout.shape.ndim] = 1;
    layout.shape.dims[layout.shape.ndim++] = 1;
  }
  return layout;
}

/* On the host */

/* Negative for an index out of range. */
static int64_t position_of(const Selection *selection, clune_scalar index) {
  int64_t value = index.integer;
  if (value < 0)
    return selection->wraps && index.kind == CLUNE_KIND_SIGNED ? value + selection->extent : -1;
  return value - selection->origin < selection->extent ? value - selection->origin : -1;
}

static clune_scalar host_index(const Selection *selection, const void *values, int64_t place) {
  clune_dtype dtype = selection->indices->dtype;
  return clune_scalar_load(dtype, (const char *)values + (size_t)place * dtype_size(dtype));
}

bool selection_places(const Selection *selection, int64_t *places) {
  int64_t size = shape_size(&selection->shape);
  const void *values = array_host_values(selection->indices);
  if (size > HOST_SELECTION_LIMIT || !values || !array_host_values(selection->array)) return false;
  Layout indexed = indexed_layout(selection), base = base_layout(selection);
  Layout indices = aligned_indices(selection);
  indices = layout_broadcast(&indices, &selection->shape);
  for (int64_t i = 0; i < size; i++) {
    int64_t at = position_of(selection, host_index(selection, values, layout_locate(&indices, i)));
    places[i] = at < 0 ? -1 : layout_locate(&base, i) + layout_locate(&indexed, at);
  }
  return true;
}

/* On the device */

/* All that decides the template's text. */
typedef struct Variant {
  SelectJob job;
  clune_dtype item;
  int axes;
} Variant;

typedef struct Visit {
  Variant variant;
  FusionRequest request;
  Node *inputs[3];
  cl_mem memory;
  bool serial;
} Visit;

static void write_prelude(Text *text, const void *data) {
  static const char *const jobs[] = {
      "CHECK",           "WATCH",          "TAKE",          "PUT",         "PUT_TRUE", "ADD",
      "ADD_ATOMIC_32",   "ADD_ATOMIC_64",  "MAX_ATOMIC_32", "ADD_EXACTLY", "LOWER",    "RAISE",
      "LOWER_ATOMIC_32", "RAISE_ATOMIC_32"};
  const Variant *variant = data;
  if (variant->job == SELECT_WATCH) index_fault_write_source(text);
  text_format(text, "#define %s\n#define AXES %d\ntypedef %s Item;\n%s", jobs[variant->job],
              variant->axes, dtype_kernel_type(variant->item, 1).text, embedded_common_each_cl);
  if (variant->job == SELECT_ADD_EXACTLY) text_add(text, embedded_index_exact_sums_cl);
}

/* Rows that are dense and a whole number of vectors long move a vector at a time. */
static int row_width(const Selection *selection, SelectJob job) {
  const clune_array *array = selection->array;
  int last = array->layout.shape.ndim - 1;
  if ((job != SELECT_TAKE && job != SELECT_PUT) || dtype_is_complex(array->dtype)) return 1;
  if (last < selection->first_axis + selection->axis_count) return 1;
  int width = array->context->traits.gpu_shaped ? 4 : 8;
  return array->layout.strides[last] == 1 && array->layout.shape.dims[last] % width == 0 ? width
                                                                                         : 1;
}

static clune_status launch_visit(const Selection *selection, Visit *visit) {
  clune_context *context = selection->array->context;
  Layout indexed = visit->variant.job <= SELECT_WATCH ? (Layout){0} : indexed_layout(selection);
  Domain domain = {selection->extent, selection->origin, selection->wraps ? selection->extent : 0};
  for (int axis = 0; axis < indexed.shape.ndim; axis++) {
    domain.dims[axis] = indexed.shape.dims[axis];
    domain.strides[axis] = indexed.strides[axis];
  }
  if (dtype_kind(selection->indices->dtype) == CLUNE_KIND_UNSIGNED) domain.wrap = 0;
  visit->variant.axes = indexed.shape.ndim;
  visit->request.width = row_width(selection, visit->variant.job);
  visit->request.inputs = visit->inputs;
  visit->request.argument_bytes = sizeof domain + sizeof(Planes) + 2 * sizeof(cl_long);

  KernelRecipe recipe = {.name = "select_elements",
                         .label = visit->variant.job <= SELECT_WATCH  ? "check_indices"
                                  : visit->variant.job == SELECT_TAKE ? "gather"
                                                                      : "scatter",
                         .source = embedded_index_select_cl,
                         .key = &visit->variant,
                         .key_size = sizeof visit->variant,
                         .group = visit->serial ? 1 : each_group(context),
                         .write = write_prelude,
                         .data = &visit->variant};
  Plan plan;
  Kernel *kernel;
  TRY(fusion_plan(context, &visit->request, &plan));
  TRY(fusion_kernel(&plan, &recipe, &kernel));
  Argument arguments[] = {MEMORY_ARGUMENT(visit->memory), ARGUMENT(domain),
                          ARGUMENT(selection->planes)};
  size_t count = COUNT_OF(arguments) - (visit->variant.job != SELECT_ADD_EXACTLY);
  size_t groups = each_groups(context, kernel, shape_size(visit->request.shape), plan.width);
  return fusion_launch(&plan, kernel, arguments, count, visit->serial ? 1 : groups);
}

static clune_status make_inputs(const Selection *selection, Visit *visit) {
  clune_context *context = selection->array->context;
  Layout aligned = aligned_indices(selection), base = base_layout(selection);
  clune_array *view = NULL;
  if (aligned.shape.ndim > selection->indices->layout.shape.ndim)
    TRY(array_view(selection->indices, &aligned, &view));
  clune_status status = each_input(context, clune_array_operand(view ? view : selection->indices),
                                   CLUNE_INT64, &visit->inputs[0]);
  clune_array_release(view);
  return status == CLUNE_OK ? node_index(context, &base, &visit->inputs[1]) : status;
}

/* The unsigned dtype of the same size, if there is one. */
static clune_dtype bits_of(clune_dtype dtype) {
  return dtype_size(dtype) > 8 ? dtype : dtype_of(CLUNE_KIND_UNSIGNED, dtype_size(dtype));
}

clune_status selection_read(const Selection *selection, const Region *target) {
  Region source = {0}, output = *target;
  output.dtype = bits_of(target->dtype);
  Visit visit = {
      .variant = {SELECT_TAKE, output.dtype},
      .request = {
          .shape = &selection->shape, .input_count = 2, .outputs = &output, .output_count = 1}};
  clune_status status = array_region(selection->array, &source);
  visit.memory = source.memory;
  if (status == CLUNE_OK) status = make_inputs(selection, &visit);
  if (status == CLUNE_OK) status = launch_visit(selection, &visit);
  nodes_release(visit.inputs, 2);
  return status;
}

clune_status selection_write(const Selection *selection, SelectJob job, Node *values, bool serial) {
  clune_dtype dtype = selection->array->dtype;
  /* Unsigned sums wrap, where signed ones would be undefined. */
  bool keeps_dtype = job == SELECT_PUT || job >= SELECT_LOWER || dtype_is_inexact(dtype);
  Visit visit = {.variant = {job, keeps_dtype ? dtype : bits_of(dtype)},
                 .request = {.shape = &selection->shape, .input_count = 3},
                 .inputs[2] = values,
                 .serial = serial};
  Region target = {0};
  clune_status status = make_inputs(selection, &visit);
  if (status == CLUNE_OK) status = barrier_update(selection->array, &target);
  visit.memory = target.memory;
  if (status == CLUNE_OK) status = launch_visit(selection, &visit);
  nodes_release(visit.inputs, 2);
  return status;
}

/* Checking the range */

static bool bounds_settle(const Selection *selection) {
  Bounds bounds = bounds_of_values(selection->indices);
  if (!bounds.known || bounds.low < -selection->extent) return false;
  if (bounds.low < 0 && dtype_kind(selection->indices->dtype) == CLUNE_KIND_UNSIGNED) return false;
  if (selection->origin == 1 && bounds.low <= 0 && bounds.high >= 0) return false;
  return bounds.high < selection->extent + selection->origin;
}

static clune_status refuse_index(const Selection *selection, clune_scalar index) {
  clune_context *context = selection->array->context;
  bool negative = index.integer < 0 && index.kind == CLUNE_KIND_SIGNED;
  uint64_t magnitude = negative ? 0 - (uint64_t)index.integer : (uint64_t)index.integer;
  return INVALID(context, "index %s%" PRIu64 " is out of range for %s of size %" PRId64 "%s",
                 negative ? "-" : "", magnitude,
                 selection->axis_count == 1 ? "an axis" : "an array", selection->extent,
                 magnitude == 0 && selection->origin == 1 ? "; indices start at 1" : "");
}

static clune_status check_on_host(const Selection *selection) {
  clune_array *indices = selection->indices;
  int64_t count = clune_array_size(indices);
  size_t bytes = (size_t)count * dtype_size(indices->dtype);
  void *values = malloc(bytes);
  if (!values) return NO_MEMORY(indices->context);
  clune_status status = clune_read(indices, values, bytes);
  for (int64_t i = 0; i < count && status == CLUNE_OK; i++) {
    clune_scalar index = host_index(selection, values, i);
    if (position_of(selection, index) < 0) status = refuse_index(selection, index);
  }
  free(values);
  return status;
}

static clune_status check_on_device(const Selection *selection, Findings *findings) {
  clune_context *context = selection->array->context;
  /* The indices are about to be read a second time. */
  TRY(storage_settle(selection->indices->storage));
  Block *block;
  TRY(pool_take(context, sizeof *findings, &block));
  Visit visit = {.variant = {SELECT_CHECK, CLUNE_UINT8},
                 .request = {.shape = &selection->indices->layout.shape, .input_count = 1},
                 .memory = block->memory};
  clune_status status =
      transfer_fill(context, block->memory, 0, sizeof *findings, &(cl_uint){0}, sizeof(cl_uint));
  if (status == CLUNE_OK)
    status =
        each_input(context, clune_array_operand(selection->indices), CLUNE_INT64, visit.inputs);
  if (status == CLUNE_OK) status = launch_visit(selection, &visit);
  if (status == CLUNE_OK)
    status = transfer_download(context, block->memory, 0, findings, sizeof *findings);
  node_release(visit.inputs[0]);
  pool_give(context, block);
  return status;
}

bool selection_needs_watch(const Selection *selection) {
  clune_array *indices = selection->indices;
  return indices->context->tape && selection->wraps && clune_array_size(indices) &&
         !array_host_values(indices) && !bounds_settle(selection);
}

static clune_status watch(const Selection *selection) {
  clune_context *context = selection->array->context;
  Storage *storage = selection->indices->storage;
  if (storage->watch.capture == context->capture && storage->watch.extent == selection->extent &&
      storage->watch.origin == selection->origin)
    return CLUNE_OK;
  Visit visit = {.variant = {SELECT_WATCH, CLUNE_UINT8},
                 .request = {.shape = &selection->indices->layout.shape, .input_count = 1}};
  TRY(index_fault_record(context, &visit.memory));
  TRY(storage_settle(storage));
  TRY(each_input(context, clune_array_operand(selection->indices), CLUNE_INT64, visit.inputs));
  deferred_expect(context);
  clune_status status = launch_visit(selection, &visit);
  node_release(visit.inputs[0]);
  if (!status && array_is_whole(selection->indices))
    storage->watch = (Watch){context->capture, selection->extent, selection->origin};
  return status;
}

clune_status selection_check_range(const Selection *selection) {
  clune_array *indices = selection->indices;
  int64_t count = clune_array_size(indices);
  if (!selection->wraps || count == 0 || bounds_settle(selection)) return CLUNE_OK;
  if (selection_needs_watch(selection)) return watch(selection);
  if (indices->context->settings.small_arrays && indices->storage->size <= HOST_COPY_LIMIT)
    return check_on_host(selection);

  Findings findings = {0};
  TRY(check_on_device(selection, &findings));
  if (findings.flags & FOUND_BAD) return check_on_host(selection);
  Bounds known = indices->storage->bounds;
  bool is_exact = selection->extent <= UINT32_MAX;
  int64_t low = is_exact ? (cl_uint)~findings.not_lowest : 0;
  int64_t high = is_exact ? findings.highest : selection->extent - 1;
  /* What has been learnt spares the wait for these indices, and for others made from them. */
  if (!(findings.flags & FOUND_NEGATIVE) && array_is_whole(indices) &&
      !indices->storage->buffer->shared)
    indices->storage->bounds = (Bounds){true, selection->origin + low, selection->origin + high,
                                        known.known && known.distinct};
  return CLUNE_OK;
}
