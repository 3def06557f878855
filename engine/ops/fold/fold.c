#include "ops/fold/fold.h"

enum { SPARE_MEMORY_PART = 4, TEMPLATE_BYTES = 128 };

bool fold_can_spare(const clune_context *context, int64_t size, clune_dtype dtype) {
  uint64_t bytes = (uint64_t)size * dtype_size(dtype);
  uint64_t spare = context->settings.memory_limit - context->stats.bytes_live;
  return bytes <= spare / SPARE_MEMORY_PART && bytes <= context->traits.max_allocation;
}

clune_status fold_add_input(Fold *fold, clune_array *array, bool truth, clune_dtype dtype) {
  clune_operand operand = clune_array_operand(array);
  Node *source = NULL;
  TRY(node_of_operand(fold->context, &operand, truth ? CLUNE_BOOL : dtype, &source));
  clune_status status = node_cast(source, dtype, &fold->inputs[fold->input_count]);
  node_release(source);
  if (status == CLUNE_OK) fold->input_count++;
  return status;
}

static clune_status plan_inputs(const Fold *fold, FusionRequest request, Plan *plan) {
  request.shape = fold->shape;
  request.inputs = fold->inputs;
  request.input_count = fold->input_count;
  request.argument_bytes = TEMPLATE_BYTES + sizeof(cl_ulong) * fold->argument_count;
  return fusion_plan(fold->context, &request, plan);
}

clune_status fold_prepare(const Fold *fold, const Template *template, const Variant *variant,
                          FusionRequest request, Instance *instance) {
  request.width = variant->width;
  TRY(plan_inputs(fold, request, &instance->plan));
  return template_build(fold, template, variant, instance);
}

static int64_t product(const clune_shape *shape, const int *axes, int count) {
  int64_t size = 1;
  for (int i = 0; i < count; i++) size *= shape->dims[axes[i]];
  return size;
}

/* Kept axes before the last reduced one go first. Axes of size 1 are in nobody's way. */
static void order_axes(const clune_shape *shape, Reach *reach) {
  int end = shape->ndim, count = 0;
  while (end > 0 && (!(reach->reduced >> (end - 1) & 1) || shape->dims[end - 1] == 1)) end--;
  for (int axis = 0; axis < end; axis++)
    if (!(reach->reduced >> axis & 1)) reach->order[count++] = axis;
  int outer_count = count;
  for (int axis = 0; axis < shape->ndim; axis++)
    if (axis >= end || reach->reduced >> axis & 1) reach->order[count++] = axis;
  reach->lines = (Lines){product(shape, reach->order, outer_count),
                         product(shape, reach->order + outer_count, end - outer_count),
                         product(shape, reach->order + end, shape->ndim - end)};
  for (int i = 0, latest = 0; i < count; i++) {
    if (shape->dims[reach->order[i]] == 1) continue;
    if (reach->order[i] < latest) reach->reordered = true;
    latest = reach->order[i];
  }
}

clune_status reach_resolve(clune_context *context, const clune_shape *shape, const clune_axes *axes,
                           bool keepdims, Reach *reach) {
  clune_axes resolved;
  TRY(axes_resolve(axes, shape->ndim, &resolved, &context->error));
  *reach = (Reach){0};
  for (int i = 0; i < resolved.count; i++) reach->reduced |= 1U << resolved.axes[i];
  for (int axis = 0; axis < shape->ndim; axis++) {
    bool reduced = reach->reduced >> axis & 1;
    if (!reduced || keepdims)
      reach->result.dims[reach->result.ndim++] = reduced ? 1 : shape->dims[axis];
  }
  order_axes(shape, reach);
  return CLUNE_OK;
}

static clune_status reduce_lines(const Fold *fold, Lines lines, const int *order, cl_mem result) {
  Instance instance;
  TRY(plan_inputs(fold, (FusionRequest){.order = order, .width = 1}, &instance.plan));
  return reduce_launch(fold, lines, result, &instance);
}

/* Only the kernel knows the neutral value. A plan cannot be empty, so it gets stand-ins. */
static clune_status reduce_nothing(const Fold *fold, Lines lines, cl_mem result) {
  Fold stand_in = *fold;
  stand_in.shape = &(clune_shape){0};
  Element zero = {0};
  clune_status status = CLUNE_OK;
  for (int i = 0; i < fold->input_count; i++) {
    stand_in.inputs[i] = NULL;
    if (status == CLUNE_OK)
      status = node_scalar(fold->context, fold->inputs[i]->dtype, &zero, &stand_in.inputs[i]);
  }
  if (status == CLUNE_OK)
    status = reduce_lines(&stand_in, (Lines){lines.outer * lines.inner, 0, 1}, NULL, result);
  nodes_release(stand_in.inputs, stand_in.input_count);
  return status;
}

clune_status fold_reduce(const Fold *fold, const Reach *reach, cl_mem result) {
  if (reach->lines.length == 0) return reduce_nothing(fold, reach->lines, result);
  return reduce_lines(fold, reach->lines, reach->reordered ? reach->order : NULL, result);
}
