/* cumsum and its kin. */
#include "clune/scan.h"

#include "ops/common/arguments.h"
#include "ops/fold/fold.h"
#include "ops/fold/scan_output.h"
#include "ops/fold/transposed.h"

/* Up to this size every scan of a dtype shares one kernel, and its inputs are computed first, which
 * costs no compile either. */
enum { SMALL_SCAN = 1024 };

static const struct {
  const char *name;
  FoldOperation operation;
} cumulatives[CLUNE_CUMULATIVE_END] = {
    [CLUNE_CUMSUM] = {"cumsum", FOLD_ADD},
    [CLUNE_CUMPROD] = {"cumprod", FOLD_MULTIPLY},
    [CLUNE_CUMMIN] = {"cummin", FOLD_LEAST},
    [CLUNE_CUMMAX] = {"cummax", FOLD_GREATEST},
};

typedef struct Scan {
  Builtin builtin;
  clune_array *array, *segments;
  ScanRequest request;
  bool flat;
} Scan;

const char *clune_cumulative_name(clune_cumulative cumulative) {
  return (unsigned)cumulative < CLUNE_CUMULATIVE_END ? cumulatives[cumulative].name : NULL;
}

/* `out`, which may be NULL, has the scan's dtype. */
static clune_status scan_fused(const Scan *scan, clune_array *out, clune_array **result) {
  BuiltinEnv env;
  Fold fold;
  builtin_fold(scan->array->context, &scan->builtin, &scan->array->layout.shape,
               dtype_size(scan->array->dtype), &env, &fold);
  if (dtype_size(scan->builtin.dtype) > fold.element_bytes)
    fold.element_bytes = dtype_size(scan->builtin.dtype);
  fold.op.has_segments = scan->segments != NULL;
  clune_status status = fold_add_input(&fold, scan->array, false, scan->builtin.dtype);
  if (status == CLUNE_OK && scan->segments)
    status = fold_add_input(&fold, scan->segments, false, CLUNE_BOOL);
  if (status == CLUNE_OK)
    status = scan_to_array(&fold, scan->request, scan->builtin.dtype, scan->flat, out, result);
  nodes_release(fold.inputs, fold.input_count);
  return status;
}

/* Computes `array` as dense values of `dtype`, with `axis`, unless it is negative, last. */
static clune_status lay_out(clune_array *array, const clune_shape *shape, int axis,
                            clune_dtype dtype, clune_array **result) {
  clune_array view = *array, *converted = NULL;
  view.layout = layout_broadcast(&array->layout, shape);
  if (axis >= 0) view.layout = layout_swap_with_last(&view.layout, axis);
  if (dtype != array->dtype) TRY(clune_astype(&view, dtype, &converted));
  Region region;
  clune_status status = array_dense_region(converted ? converted : &view, result, &region);
  clune_array_release(converted);
  return status;
}

static clune_status scan_laid_out(Scan scan, int axis, clune_array *out, clune_array **result) {
  scan.builtin.option = (int)builtin_operation_on(scan.builtin.operation, scan.builtin.dtype);
  scan.builtin.operation = FOLD_CHOSEN;
  scan.builtin.label = "scan_small";
  scan.request.any_length = true;
  Lines *lines = &scan.request.lines;
  *lines = (Lines){lines->outer * lines->inner, lines->length, 1};
  if (axis < 0) return scan_fused(&scan, out, result);
  clune_array *swapped = NULL;
  TRY(scan_fused(&scan, NULL, &swapped));
  swapped->layout = layout_swap_with_last(&swapped->layout, axis);
  clune_status status =
      out ? clune_assign(out, clune_array_operand(swapped)) : clune_copy(swapped, result);
  clune_array_release(swapped);
  return status;
}

static clune_status scan_small(Scan scan, const int *along, clune_array *out,
                               clune_array **result) {
  const clune_shape *shape = &scan.array->layout.shape;
  int axis = along && scan.request.lines.inner > 1 ? (*along + shape->ndim) % shape->ndim : -1;
  clune_array *values = NULL, *segments = NULL;
  clune_status status = lay_out(scan.array, shape, axis, scan.builtin.dtype, &values);
  if (status == CLUNE_OK && scan.segments)
    status = lay_out(scan.segments, shape, axis, CLUNE_BOOL, &segments);
  scan.array = values;
  scan.segments = segments;
  if (status == CLUNE_OK) status = scan_laid_out(scan, axis, out, result);
  clune_array_release(values);
  clune_array_release(segments);
  return status;
}

static clune_status scan_large(Held *held, Scan scan, clune_array *out, clune_array **result) {
  TRY(transposed_copy(held, &scan.array, &scan.request.lines));
  if (scan.segments) TRY(transposed_copy(held, &scan.segments, &scan.request.lines));
  return scan_fused(&scan, out, result);
}

static clune_status run_scan(const Scan *scan, const clune_scan_desc *desc, clune_array *out,
                             clune_array **result);

static clune_status scan_widened(Held *held, Scan scan, const clune_scan_desc *desc,
                                 clune_array *out, clune_array **result) {
  clune_dtype narrow = scan.builtin.dtype;
  TRY(held_cast(held, &scan.array, narrow));
  scan.builtin.dtype = dtype_computed(narrow);
  TRY(run_scan(&scan, desc, NULL, held_next(held)));
  return out ? scan_assign(out, held_last(held)) : clune_astype(held_last(held), narrow, result);
}

/* Sets `result` only without `out`. */
static clune_status run_scan(const Scan *scan, const clune_scan_desc *desc, clune_array *out,
                             clune_array **result) {
  Held held = {scan->array->context};
  if (dtype_is_narrow(scan->builtin.dtype))
    return held_release(&held, scan_widened(&held, *scan, desc, out, result));
  int64_t size = clune_array_size(scan->array);
  if (scan->array->context->settings.small_arrays && size > 0 && size <= SMALL_SCAN)
    return scan_small(*scan, desc->axis, out, result);
  return held_release(&held, scan_large(&held, *scan, out, result));
}

static clune_status scan_into(const Scan *scan, const clune_scan_desc *desc) {
  if (scan_writes_directly(desc->out, scan->builtin.dtype, &scan->request.lines))
    return run_scan(scan, desc, desc->out, NULL);
  clune_array *scanned = NULL;
  TRY(run_scan(scan, desc, NULL, &scanned));
  clune_status status = scan_assign(desc->out, scanned);
  clune_array_release(scanned);
  return status;
}

static clune_status choose_dtype(const clune_array *array, const clune_scan_desc *desc,
                                 Builtin *builtin) {
  builtin->dtype = desc->dtype;
  if (desc->dtype) return context_resolve_dtype(array->context, &builtin->dtype);
  bool accumulates = builtin->operation == FOLD_ADD || builtin->operation == FOLD_MULTIPLY;
  builtin->dtype = accumulates ? builtin_widened(array->dtype) : array->dtype;
  return CLUNE_OK;
}

/* A flattened scan also takes flattened segments. `view` is room for them. */
static clune_status adopt_segments(Scan *scan, clune_array *segments, clune_array *view) {
  clune_context *context = scan->array->context;
  const clune_shape *shape = &scan->array->layout.shape;
  TRY(array_check_in(context, segments));
  if (segments->dtype != CLUNE_BOOL)
    return INVALID(context, "the segments must be a bool array of starts, not %s",
                   dtype_name(segments->dtype));
  *view = *segments;
  scan->segments = view;
  if (scan->flat && segments->layout.shape.ndim == 1 && clune_array_size(segments) > 0 &&
      clune_array_size(segments) == shape_size(shape))
    layout_reshape(&segments->layout, shape, &view->layout);
  if (shape_check_broadcast(&view->layout.shape, shape, &context->error) == CLUNE_OK)
    return CLUNE_OK;
  return INVALID(context, "the segments have shape %s, which does not suit an input of shape %s",
                 shape_text(&view->layout.shape).text, shape_text(shape).text);
}

clune_status clune_scan(clune_array *array, clune_cumulative cumulative,
                        const clune_scan_desc *desc, clune_array **result) {
  static const clune_scan_desc defaults = {0};
  TRY(array_check(array));
  clune_context *context = array->context;
  if (!desc) desc = &defaults;
  if (!clune_cumulative_name(cumulative)) return INVALID(context, "%d is not a scan", cumulative);
  if (!desc->out) TRY(result_check(context, result));
  Scan scan = {{cumulatives[cumulative].name, cumulatives[cumulative].operation},
               array,
               .request.exclusive = desc->exclusive,
               .flat = !desc->axis};
  TRY(lines_resolve(context, &array->layout.shape, desc->axis, &scan.request.lines));
  TRY(choose_dtype(array, desc, &scan.builtin));
  clune_array segments;
  if (desc->segments) TRY(adopt_segments(&scan, desc->segments, &segments));
  if (!desc->out) return run_scan(&scan, desc, NULL, result);

  TRY(scan_check_out(context, desc->out, &array->layout.shape, scan.flat, 0, scan.builtin.dtype));
  if (!desc->dtype) scan.builtin.dtype = desc->out->dtype;
  if (!result) return scan_into(&scan, desc);
  clune_array *view = NULL;
  TRY(clune_view(desc->out, &view));
  return array_deliver(scan_into(&scan, desc), view, result);
}
