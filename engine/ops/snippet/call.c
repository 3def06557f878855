/* Calling a user's operation: checking the inputs and binding them to a fold. */
#include "array/barrier.h"
#include "ops/common/arguments.h"
#include "ops/fold/scan_output.h"
#include "ops/fold/transposed.h"
#include "ops/snippet/operation.h"

#include <inttypes.h>

/* Pending inputs up to this size are computed first, which spares a compile for each expression. */
enum { SMALL_INPUT = 1024 };

typedef struct Binding {
  const clune_operation *operation;
  const clune_operand *operands;
  clune_shape shape;
  cl_long size;
  const Lines *lines; /* of a reduction or a scan */
  Fold fold;
  /* For each pointer input: a dense array at offset 0, which is a view of the operand or a copy. */
  clune_array *dense[CLUNE_MAX_OPERATION_INPUTS];
  cl_mem memories[CLUNE_MAX_OPERATION_INPUTS];
} Binding;

static clune_status blame(clune_context *context, const Variable *input, clune_status status) {
  if (status != CLUNE_INVALID) return status;
  return INVALID(context, "input '%s': %s", input->name, context->error.message);
}

static int64_t pointer_step(const Variable *input) {
  int components = input->type.components;
  return components == 3 ? 4 : components ? components : 1;
}

static clune_status check_pointer(clune_context *context, const Variable *input,
                                  const clune_array *array) {
  const Type *type = &input->type;
  if (!array) return INVALID(context, "a pointer needs an array, not a number");
  if (input->writable) TRY(barrier_check_writable(array));
  bool pairs = type->components && type->dtype == dtype_real(array->dtype);
  bool as_bits = type->dtype == CLUNE_UINT16 && dtype_is_narrow(array->dtype);
  if (type->dtype && type->dtype != array->dtype && !pairs && !as_bits)
    return INVALID(context,
                   "a pointer needs an array of exactly %s, not %s; convert it with astype",
                   dtype_name(type->dtype), dtype_name(array->dtype));
  int64_t parts = clune_array_size(array) * (dtype_is_complex(array->dtype) && pairs ? 2 : 1);
  if (parts % pointer_step(input) == 0) return CLUNE_OK;
  return INVALID(context, "%" PRId64 " numbers do not make whole %s vectors", parts,
                 type->spelling);
}

static clune_status check_input(Binding *binding, const Variable *input, const clune_array *array) {
  clune_context *context = binding->operation->context;
  if (array) TRY(array_check_in(context, array));
  if (input->pointer) return check_pointer(context, input, array);
  if (!array) return CLUNE_OK;
  if (dtype_is_complex(array->dtype) && !dtype_is_complex(input->type.dtype))
    return INVALID(context, "a complex array needs float2 or double2, not %s",
                   input->type.spelling);
  return shape_broadcast(&binding->shape, &array->layout.shape, &context->error);
}

/* The elements that a pointer sees, as far as its type is known. */
static clune_shape pointed_shape(const Variable *input, const clune_array *array) {
  clune_shape shape = array->layout.shape;
  int64_t step = pointer_step(input);
  if (step > 1 && dtype_is_complex(array->dtype)) step /= 2;
  if (step == 1) return shape;
  if (shape.dims[shape.ndim - 1] != step) return (clune_shape){1, {shape_size(&shape) / step}};
  shape.ndim--;
  return shape;
}

static clune_status start(clune_operation *operation, clune_operation_kind kind,
                          const clune_operand *operands, size_t count, Binding *binding) {
  if (!operation) return CLUNE_INVALID;
  clune_context *context = operation->context;
  TRY(context_check(context));
  if (operation->info.kind != kind) return INVALID(context, "the operation is of another kind");
  if (count != operation->info.input_count || !operands)
    return INVALID(context, "expected %zu inputs, got %zu", operation->info.input_count,
                   operands ? count : 0);
  *binding = (Binding){operation, operands};
  const Variable *inputs = operation->inputs.list;
  int shaper = -1;
  for (int k = (int)count - 1; k >= 0; k--)
    if (inputs[k].pointer) shaper = k;
  for (size_t k = 0; k < count; k++) {
    TRY(blame(context, &inputs[k], check_input(binding, &inputs[k], operands[k].array)));
    if (operands[k].array && !inputs[k].pointer) shaper = -1;
  }
  if (shaper >= 0) binding->shape = pointed_shape(&inputs[shaper], operands[shaper].array);
  binding->size = shape_size(&binding->shape);
  return CLUNE_OK;
}

clune_status clune_operation_shape(clune_operation *operation, const clune_operand *inputs,
                                   size_t count, clune_shape *shape) {
  if (!operation || !shape) return CLUNE_INVALID;
  Binding binding;
  TRY(start(operation, operation->info.kind, inputs, count, &binding));
  *shape = binding.shape;
  return CLUNE_OK;
}

static clune_status bind_value(Binding *binding, Held *held, const Variable *input,
                               clune_operand operand) {
  Fold *fold = &binding->fold;
  if (operand.array) TRY(transposed_copy(held, &operand.array, binding->lines));
  clune_array *array = operand.array;
  if (array && fold->context->settings.small_arrays && binding->size <= SMALL_INPUT &&
      array->storage->size <= SMALL_INPUT)
    TRY(storage_settle(array->storage));
  TRY(node_of_operand(fold->context, &operand, input->type.dtype,
                      &fold->inputs[fold->input_count]));
  fold->input_count++;
  if (array && dtype_size(array->dtype) > fold->element_bytes)
    fold->element_bytes = dtype_size(array->dtype);
  return CLUNE_OK;
}

static bool is_in_place(const clune_array *array) {
  return array->layout.offset == 0 && layout_is_dense(&array->layout);
}

/* A pointer needs a copy if its view is not a plain run, or if it must not see another's writes. */
static clune_status needs_copy(const Binding *binding, int k, bool *copy) {
  const Variables *inputs = &binding->operation->inputs;
  const clune_array *array = binding->operands[k].array;
  *copy = !is_in_place(array);
  for (int other = 0; other < inputs->count; other++) {
    const clune_array *written = binding->operands[other].array;
    if (other == k || !inputs->list[other].writable || written->storage != array->storage ||
        !layouts_may_overlap(&written->layout, &array->layout))
      continue;
    if (inputs->list[k].writable && *copy)
      return INVALID(array->context,
                     "inputs '%s' and '%s' overlap and are both written to; copy one of them",
                     inputs->list[k].name, inputs->list[other].name);
    *copy |= !inputs->list[k].writable;
  }
  return CLUNE_OK;
}

/* Every read is set up before the first write passes the barrier, and memory is fetched last. A
 * view passes the barrier as well as its copy, so that copying back needs no memory. */
static clune_status bind_pointers(Binding *binding) {
  const Variables *inputs = &binding->operation->inputs;
  Fold *fold = &binding->fold;
  Region region;
  for (int k = 0; k < inputs->count; k++) {
    if (!inputs->list[k].pointer) continue;
    bool copy = false;
    TRY(needs_copy(binding, k, &copy));
    TRY((copy ? clune_copy : clune_view)(binding->operands[k].array, &binding->dense[k]));
    TRY(array_region(binding->dense[k], &region));
  }
  for (int k = 0; k < inputs->count; k++) {
    if (!inputs->list[k].writable) continue;
    TRY(barrier_update(binding->operands[k].array, &region));
    TRY(barrier_update(binding->dense[k], &region));
  }
  for (int k = 0; k < inputs->count; k++) {
    if (!inputs->list[k].pointer) continue;
    TRY(array_region(binding->dense[k], &region));
    binding->memories[k] = region.memory;
    fold->arguments[fold->argument_count++] = MEMORY_ARGUMENT(binding->memories[k]);
  }
  return CLUNE_OK;
}

/* Call `finish` afterwards, whatever the status. */
static clune_status bind(Binding *binding, bool reordered) {
  const clune_operation *operation = binding->operation;
  Fold *fold = &binding->fold;
  *fold = (Fold){operation->context, .shape = &binding->shape, .element_bytes = 1,
                 .arguments = {ARGUMENT(binding->size)}, .argument_count = 1};
  for (int k = 0; k < operation->inputs.count; k++) {
    const Variable *input = &operation->inputs.list[k];
    if (input->pointer) continue;
    Held held = {fold->context};
    clune_status status = bind_value(binding, &held, input, binding->operands[k]);
    TRY(blame(fold->context, input, held_release(&held, status)));
  }
  /* A plan needs at least one input. */
  bool indexed = reordered || fold->input_count == 0;
  fold->op = operation_operator(operation, indexed);
  if (indexed) {
    Layout positions = layout_dense(&binding->shape);
    TRY(node_index(fold->context, &positions, &fold->inputs[fold->input_count]));
    fold->input_count++;
  }
  return bind_pointers(binding);
}

/* The kernel has run by now, so a failure must not invite a retry. */
static clune_status copy_back(clune_array *given, clune_array *copy) {
  clune_status status = clune_assign(given, clune_array_operand(copy));
  return status == CLUNE_DEVICE_MEMORY ? CLUNE_DRIVER : status;
}

static clune_status finish(Binding *binding, clune_status status) {
  const Variables *inputs = &binding->operation->inputs;
  nodes_release(binding->fold.inputs, binding->fold.input_count);
  if (status == CLUNE_BUILD) status = quote_snippets(binding->operation);
  for (int k = 0; k < inputs->count; k++) {
    clune_array *given = binding->operands[k].array, *dense = binding->dense[k];
    if (status == CLUNE_OK && inputs->list[k].writable && dense->storage != given->storage)
      status = copy_back(given, dense);
    clune_array_release(dense);
  }
  return status;
}

static void widen_elements(Fold *fold, clune_dtype dtype) {
  if (dtype_size(dtype) > fold->element_bytes) fold->element_bytes = dtype_size(dtype);
}

static clune_status run_map(Binding *binding, clune_array **made) {
  const Variables *outputs = &binding->operation->outputs;
  TRY(bind(binding, false));
  Region regions[CLUNE_MAX_OPERATION_OUTPUTS];
  for (int k = 0; k < outputs->count; k++) {
    clune_dtype dtype = outputs->list[k].type.dtype;
    TRY(array_new(binding->fold.context, &binding->shape, dtype, &made[k], &regions[k]));
    widen_elements(&binding->fold, dtype);
  }
  return binding->size ? fold_map(&binding->fold, regions, outputs->count) : CLUNE_OK;
}

clune_status clune_operation_map(clune_operation *operation, const clune_operand *inputs,
                                 size_t count, clune_array **results) {
  Binding binding;
  TRY(start(operation, CLUNE_OPERATION_MAP, inputs, count, &binding));
  if (!results && operation->outputs.count)
    return INVALID(operation->context, "the place for the results is NULL");
  clune_array *made[CLUNE_MAX_OPERATION_OUTPUTS] = {NULL};
  clune_status status = finish(&binding, run_map(&binding, made));
  for (int k = 0; k < operation->outputs.count; k++) array_deliver(status, made[k], &results[k]);
  return status;
}

static clune_status run_reduce(Binding *binding, const Reach *reach, clune_array **made) {
  const Type *type = &binding->operation->type;
  clune_context *context = binding->operation->context;
  clune_shape shape;
  TRY(fold_result_shape(context, &reach->result, false, type->components, &shape));
  TRY(bind(binding, reach->reordered));
  Region region;
  TRY(array_new(context, &shape, type->dtype, made, &region));
  return shape_size(&shape) ? fold_reduce(&binding->fold, reach, region.memory) : CLUNE_OK;
}

clune_status clune_operation_reduce(clune_operation *operation, const clune_operand *inputs,
                                    size_t count, const clune_reduce_desc *desc,
                                    clune_array **result) {
  Binding binding;
  TRY(start(operation, CLUNE_OPERATION_REDUCE, inputs, count, &binding));
  clune_context *context = operation->context;
  TRY(result_check(context, result));
  if (desc && desc->dtype) return INVALID(context, "the operation's 'type' decides the dtype");
  Reach reach;
  TRY(reach_resolve(context, &binding.shape, desc ? desc->axes : NULL, desc && desc->keepdims,
                    &reach));
  binding.lines = &reach.lines;
  clune_array *made = NULL;
  clune_status status = finish(&binding, run_reduce(&binding, &reach, &made));
  return array_deliver(status, made, result);
}

/* A vector is several elements of the result, so the operator stores it through a pointer. */
static clune_status scan_vectors(Binding *binding, ScanRequest request, bool flat,
                                 clune_array **made) {
  const Type *type = &binding->operation->type;
  Fold fold = binding->fold;
  clune_shape shape;
  TRY(fold_result_shape(fold.context, &binding->shape, flat, type->components, &shape));
  Region region;
  TRY(array_new(fold.context, &shape, type->dtype, made, &region));
  fold.arguments[fold.argument_count++] = MEMORY_ARGUMENT(region.memory);
  return binding->size ? fold_scan(&fold, &request) : CLUNE_OK;
}

static bool shares_with_pointer(const Binding *binding, const clune_array *array) {
  for (int k = 0; k < binding->operation->inputs.count; k++)
    if (binding->dense[k] && binding->dense[k]->storage == array->storage) return true;
  return false;
}

/* Sets `made` unless the result has gone straight to `out`, or there is none. */
static clune_status run_scan(Binding *binding, ScanRequest request, const clune_scan_desc *desc,
                             clune_array **made) {
  const Type *type = &binding->operation->type;
  TRY(bind(binding, false));
  if (has_snippet(binding->operation, SNIPPET_STORE))
    return binding->size ? fold_scan(&binding->fold, &request) : CLUNE_OK;
  if (type->components) return scan_vectors(binding, request, !desc->axis, made);
  clune_array *out = desc->out;
  if (out && !scan_writes_directly(out, type->dtype, &request.lines)) out = NULL;
  if (out && shares_with_pointer(binding, out)) out = NULL;
  return scan_to_array(&binding->fold, request, type->dtype, !desc->axis, out, made);
}

static clune_status check_scan(const Binding *binding, const clune_scan_desc *desc,
                               clune_array **result) {
  const clune_operation *operation = binding->operation;
  clune_context *context = operation->context;
  if (desc->dtype || desc->segments)
    return INVALID(context, "the operation's 'type' and 'segment' decide the dtype and segments");
  if (has_snippet(operation, SNIPPET_STORE) && (desc->out || desc->exclusive))
    return INVALID(context, "a scan with 'store' takes neither `out` nor `exclusive`: its "
                            "statements see both `item` and `previous`");
  if (desc->out)
    return scan_check_out(context, desc->out, &binding->shape, !desc->axis,
                          operation->type.components, operation->type.dtype);
  return has_snippet(operation, SNIPPET_STORE) ? CLUNE_OK : result_check(context, result);
}

clune_status clune_operation_scan(clune_operation *operation, const clune_operand *inputs,
                                  size_t count, const clune_scan_desc *desc, clune_array **result) {
  static const clune_scan_desc defaults = {0};
  if (!desc) desc = &defaults;
  Binding binding;
  TRY(start(operation, CLUNE_OPERATION_SCAN, inputs, count, &binding));
  TRY(check_scan(&binding, desc, result));
  ScanRequest request = {.exclusive = desc->exclusive};
  TRY(lines_resolve(operation->context, &binding.shape, desc->axis, &request.lines));
  binding.lines = &request.lines;
  clune_array *made = NULL, *view = NULL;
  if (desc->out && result) TRY(clune_view(desc->out, &view));
  clune_status status = finish(&binding, run_scan(&binding, request, desc, &made));
  if (!desc->out) return made ? array_deliver(status, made, result) : status;
  if (status == CLUNE_OK && made) status = scan_assign(desc->out, made);
  clune_array_release(made);
  return view ? array_deliver(status, view, result) : status;
}
