/* The built-in reductions: their type rules, and which of three ways computes each. */
#include "ops/fold/reduction.h"

#include "clune/elementwise.h"
#include "ops/common/arguments.h"
#include "ops/fold/transposed.h"
#include "runtime/tape.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { LEAST_SAMPLED = 1 << 22, SAMPLE_PART = 8 };

static const struct {
  const char *name;
  FoldOperation operation;
} reductions[CLUNE_REDUCTION_END] = {
    [CLUNE_SUM] = {"sum", FOLD_ADD},
    [CLUNE_PROD] = {"prod", FOLD_MULTIPLY},
    [CLUNE_MEAN] = {"mean", FOLD_ADD},
    [CLUNE_VAR] = {"var", FOLD_DEVIATIONS},
    [CLUNE_STD] = {"std", FOLD_DEVIATIONS},
    [CLUNE_NORM] = {"norm", FOLD_SQUARES},
    [CLUNE_MIN] = {"min", FOLD_LEAST},
    [CLUNE_MAX] = {"max", FOLD_GREATEST},
    [CLUNE_ARGMIN] = {"argmin", FOLD_FIRST_LEAST},
    [CLUNE_ARGMAX] = {"argmax", FOLD_FIRST_GREATEST},
    [CLUNE_ANY] = {"any", FOLD_GREATEST},
    [CLUNE_ALL] = {"all", FOLD_LEAST},
    [CLUNE_COUNT_NONZERO] = {"count_nonzero", FOLD_ADD},
};

const char *clune_reduction_name(clune_reduction reduction) {
  return (unsigned)reduction < CLUNE_REDUCTION_END ? reductions[reduction].name : NULL;
}

static clune_status type_measure(clune_context *context, clune_dtype given, Reduction *reduction) {
  if (given && !dtype_is_inexact(given))
    return INVALID(context, "the dtype of a %s must be a float or complex one, not %s",
                   reductions[reduction->kind].name, dtype_name(given));
  clune_dtype input = reduction->working;
  if (given)
    reduction->working =
        dtype_is_complex(input) && reduction->kind != CLUNE_MEAN ? dtype_complex(given) : given;
  else if (!dtype_is_inexact(input))
    reduction->working = context->settings.default_float;
  reduction->result =
      reduction->kind == CLUNE_MEAN ? reduction->working : dtype_real(reduction->working);
  return CLUNE_OK;
}

/* A position or a count may be asked for in any dtype that holds the largest. */
static clune_status type_index(clune_context *context, clune_dtype given, Reduction *reduction) {
  reduction->result = CLUNE_INT64;
  int64_t largest = reduction->reach.lines.length;
  if (reduction_locates(reduction->kind)) largest += reduction->origin - 1;
  Element element;
  if (!given || clune_scalar_store(clune_integer(largest), given, &element, NULL) == CLUNE_OK)
    return CLUNE_OK;
  return INVALID(context, "the result may be as large as %" PRId64 ", which does not fit in %s",
                 largest, dtype_name(given));
}

static clune_status choose_dtypes(clune_context *context, clune_dtype given, Reduction *reduction) {
  switch (reduction->kind) {
  case CLUNE_SUM:
  case CLUNE_PROD:
    reduction->result = reduction->working = given ? given : builtin_widened(reduction->working);
    if (given == CLUNE_BOOL) reduction->kind = reduction->kind == CLUNE_SUM ? CLUNE_MAX : CLUNE_MIN;
    return CLUNE_OK;
  case CLUNE_MIN:
  case CLUNE_MAX:
    reduction->result = reduction->working = given ? given : reduction->working;
    return CLUNE_OK;
  case CLUNE_ANY:
  case CLUNE_ALL: reduction->result = CLUNE_BOOL; return CLUNE_OK;
  case CLUNE_ARGMIN:
  case CLUNE_ARGMAX:
  case CLUNE_COUNT_NONZERO: return type_index(context, given, reduction);
  default: return type_measure(context, given, reduction);
  }
}

static clune_status resolve(clune_array *array, clune_reduction kind, const clune_reduce_desc *desc,
                            Reduction *reduction) {
  static const clune_reduce_desc defaults = {0};
  clune_context *context = array->context;
  if (!desc) desc = &defaults;
  if (!clune_reduction_name(kind)) return INVALID(context, "%d is not a reduction", kind);
  TRY(origin_check(context, desc->origin));
  if (!isfinite(desc->ddof)) return INVALID(context, "ddof must be a finite number");
  clune_dtype given = desc->dtype;
  if (given) TRY(context_resolve_dtype(context, &given));
  const clune_shape *shape = &array->layout.shape;
  TRY(reach_resolve(context, shape, desc->axes, desc->keepdims, &reduction->reach));
  int64_t length = reduction->reach.lines.length;
  if (length == 0 && kind >= CLUNE_MIN && kind <= CLUNE_ARGMAX)
    return INVALID(context, "there is no %s of no elements, and the array has shape %s",
                   reductions[kind].name, shape_text(shape).text);
  double divisor = (double)length - (reduction_spreads(kind) ? desc->ddof : 0);
  reduction->divisor = kind == CLUNE_SUM ? 1 : divisor > 0 ? divisor : 0;
  reduction->kind = kind;
  reduction->origin = desc->origin;
  reduction->working = array->dtype;
  TRY(choose_dtypes(context, given, reduction));
  reduction->wanted = given ? given : reduction->result;
  reduction->rounded = dtype_is_narrow(reduction->working) ? reduction->working : CLUNE_AUTO;
  reduction->working = dtype_computed(reduction->working);
  reduction->result = dtype_computed(reduction->result);
  return CLUNE_OK;
}

/* The tuned template */

static clune_status run_template(const Reduction *reduction, clune_array *array, clune_array *mean,
                                 cl_mem results) {
  clune_reduction kind = reduction->kind;
  bool tests = reduction_tests(kind);
  Builtin builtin = {reductions[kind].name,
                     reductions[kind].operation,
                     tests ? reduction->result : reduction->working,
                     (double)reduction->reach.lines.length,
                     reduction->divisor,
                     reduction_locates(kind) ? reduction->origin : kind == CLUNE_STD};
  BuiltinEnv env;
  Fold fold;
  builtin_fold(array->context, &builtin, &array->layout.shape, dtype_size(array->dtype), &env,
               &fold);
  clune_status status = fold_add_input(&fold, array, tests, builtin.dtype);
  if (status == CLUNE_OK && mean) status = fold_add_input(&fold, mean, false, builtin.dtype);
  if (status == CLUNE_OK) status = fold_reduce(&fold, &reduction->reach, results);
  nodes_release(fold.inputs, fold.input_count);
  return status;
}

/* The axes from the widest stride to the narrowest; false if that would reorder the result. */
static bool memory_order(const Layout *layout, unsigned reduced, int *order) {
  for (int axis = 0; axis < layout->shape.ndim; axis++) {
    int place = axis;
    for (; place && llabs(layout->strides[order[place - 1]]) < llabs(layout->strides[axis]);
         place--) {
      if (!(reduced >> axis & 1) && !(reduced >> order[place - 1] & 1)) return false;
      order[place] = order[place - 1];
    }
    order[place] = axis;
  }
  return true;
}

/* Where the order of the elements cannot matter, a transposed view is read as it lies in memory. */
static clune_status put_in_memory_order(Reduction *reduction, clune_array *view) {
  int order[CLUNE_MAX_AXES] = {0};
  if (layout_is_dense(&view->layout) ||
      !memory_order(&view->layout, reduction->reach.reduced, order))
    return CLUNE_OK;
  view->layout = layout_permute(&view->layout, order);
  clune_axes axes = {0};
  for (int axis = 0; axis < view->layout.shape.ndim; axis++)
    if (reduction->reach.reduced >> order[axis] & 1) axes.axes[axes.count++] = axis;
  clune_shape result = reduction->reach.result;
  TRY(reach_resolve(view->context, &view->layout.shape, &axes, false, &reduction->reach));
  reduction->reach.result = result;
  return CLUNE_OK;
}

static bool ignores_order(const Reduction *reduction) {
  clune_reduction kind = reduction->kind;
  if (reduction_locates(kind)) return false;
  return reduction_tests(kind) || kind == CLUNE_MIN || kind == CLUNE_MAX ||
         !dtype_is_inexact(reduction->working);
}

/* The start of each line of a large array. The mean of an eighth of some values is within three
 * standard deviations of that of all, which costs a variance three bits at worst. */
static clune_status take_sample(Reduction *reduction, clune_array *view) {
  clune_shape *shape = &view->layout.shape;
  clune_axes axes = {0};
  bool is_cut = shape_size(shape) < LEAST_SAMPLED;
  for (int axis = 0; axis < shape->ndim; axis++) {
    if (!(reduction->reach.reduced >> axis & 1)) continue;
    axes.axes[axes.count++] = axis;
    if (is_cut || shape->dims[axis] < SAMPLE_PART) continue;
    shape->dims[axis] = divide_up(shape->dims[axis], SAMPLE_PART);
    is_cut = true;
  }
  return reach_resolve(view->context, shape, &axes, false, &reduction->reach);
}

/* A variance first needs a mean, or the deviations would be lost beside a large one. */
static clune_status run_in_order(const Reduction *reduction, clune_array *array, cl_mem results) {
  if (!reduction_spreads(reduction->kind)) return run_template(reduction, array, NULL, results);
  Reduction first = *reduction;
  clune_array sample = *array, *mean = NULL;
  TRY(take_sample(&first, &sample));
  first.kind = CLUNE_MEAN;
  first.divisor = (double)first.reach.lines.length;
  clune_shape kept = reduction_kept_shape(reduction, array);
  Region region;
  TRY(array_new(array->context, &kept, first.working, &mean, &region));
  clune_status status = run_template(&first, &sample, NULL, region.memory);
  if (status == CLUNE_OK) status = run_template(reduction, array, mean, results);
  clune_array_release(mean);
  return status;
}

typedef clune_status Method(const Reduction *reduction, clune_array *array, cl_mem results);

static clune_status reduce_now(const Reduction *reduction, clune_array *array, Method *method,
                               clune_array **result) {
  clune_array *made = NULL;
  Region region;
  TRY(array_new(array->context, &reduction->reach.result, reduction->result, &made, &region));
  return array_deliver(method(reduction, array, region.memory), made, result);
}

static clune_status reduce_large(Reduction reduction, clune_array *array, Held *held,
                                 clune_array **result) {
  clune_array view = *array;
  if (ignores_order(&reduction)) {
    TRY(put_in_memory_order(&reduction, &view));
    array = &view;
  } else if (!reduction_is_short(&reduction, array)) {
    TRY(transposed_copy(held, &array, &reduction.reach.lines));
  }
  if (reduction_can_wait(&reduction, array)) return reduce_later(&reduction, array, result);
  return reduce_now(&reduction, array, run_in_order, result);
}

/* Small arrays */

static bool is_small(const clune_array *array) {
  int64_t size = shape_size(&array->layout.shape);
  return size > 0 && size_suits_host(array->context, size);
}

/* Whether the small reductions can take the elements as they are. */
static bool widens(clune_dtype from, clune_dtype to) {
  if (from == to) return true;
  if (dtype_is_inexact(from) || dtype_is_complex(to)) return false;
  return dtype_is_inexact(to) || to == builtin_widened(from);
}

static bool suits_host(const Reduction *reduction, const clune_array *array) {
  return is_small(array) && !dtype_is_complex(array->dtype) && !reduction->rounded &&
         widens(array->dtype, reduction->working);
}

static clune_status reduce_small(const Reduction *reduction, clune_array *array, cl_mem results) {
  if (widens(array->dtype, reduction->working))
    return reduce_small_on_device(reduction, array, results);
  clune_array *converted = NULL;
  TRY(clune_astype(array, reduction->working, &converted));
  clune_status status = reduce_small_on_device(reduction, converted, results);
  clune_array_release(converted);
  return status;
}

static clune_status answer_on_host(const Reduction *reduction, clune_array *array,
                                   const void *values, clune_array **result) {
  void *answers = NULL;
  TRY(array_new_on_host(array->context, &reduction->reach.result, reduction->result, result,
                        &answers));
  reduce_on_host(reduction, array->dtype, values, &array->layout, answers);
  return CLUNE_OK;
}

/* Choosing */

static clune_scalar value_of_nothing(const Reduction *reduction) {
  switch (reduction->kind) {
  case CLUNE_PROD:
  case CLUNE_MIN: /* a product of bools */
  case CLUNE_ALL: return clune_bool(true);
  case CLUNE_MEAN:
    return dtype_is_complex(reduction->result) ? clune_complex(NAN, NAN) : clune_real(NAN);
  case CLUNE_VAR:
  case CLUNE_STD: return clune_real(NAN);
  default: return clune_bool(false);
  }
}

static clune_status compute_on_device(const Reduction *reduction, clune_array *array,
                                      clune_array **result) {
  if (is_small(array)) return reduce_now(reduction, array, reduce_small, result);
  Held held = {array->context};
  return held_release(&held, reduce_large(*reduction, array, &held, result));
}

/* The distances from the least may wrap, but are exact without their sign. */
static clune_status compute_shifted(const Reduction *reduction, clune_array *array, Held *held,
                                    clune_array **result) {
  Reduction least = {CLUNE_MIN, reduction->reach, array->dtype, array->dtype};
  least.reach.result = reduction_kept_shape(reduction, array);
  TRY(compute_on_device(&least, array, held_next(held)));
  TRY(held_binary(held, &array, CLUNE_SUBTRACT, clune_array_operand(held_last(held))));
  TRY(held_cast(held, &array, dtype_of(CLUNE_KIND_UNSIGNED, dtype_size(array->dtype))));
  return compute_on_device(reduction, array, result);
}

static clune_status compute(const Reduction *reduction, clune_array *array, clune_array **result) {
  if (clune_array_size(array) == 0)
    return clune_full(array->context, &reduction->reach.result, value_of_nothing(reduction),
                      reduction->result, result);
  const void *values = suits_host(reduction, array) ? array_host_values(array) : NULL;
  if (values) return answer_on_host(reduction, array, values, result);
  if (!reduction_shifts(reduction->kind, array->dtype))
    return compute_on_device(reduction, array, result);
  Held held = {array->context};
  return held_release(&held, compute_shifted(reduction, array, &held, result));
}

static clune_status compute_widened(Reduction reduction, clune_array *array, Held *held,
                                    clune_array **result) {
  TRY(held_cast(held, &array, reduction.rounded));
  TRY(held_cast(held, &array, reduction.working));
  reduction.rounded = CLUNE_AUTO;
  return compute(&reduction, array, result);
}

static clune_status reduce_to_array(const Reduction *reduction, clune_array *array,
                                    clune_array **result) {
  clune_array *made = NULL;
  Held held = {array->context};
  TRY(reduction->rounded ? held_release(&held, compute_widened(*reduction, array, &held, &made))
                         : compute(reduction, array, &made));
  if (reduction_locates(reduction->kind))
    made->storage->bounds =
        (Bounds){true, reduction->origin, reduction->origin + reduction->reach.lines.length - 1};
  if (reduction->wanted == reduction->result) {
    *result = made;
    return CLUNE_OK;
  }
  clune_status status = clune_astype(made, reduction->wanted, result);
  clune_array_release(made);
  return status;
}

clune_status clune_reduce(clune_array *array, clune_reduction reduction,
                          const clune_reduce_desc *desc, clune_array **result) {
  TRY(array_check(array));
  TRY(result_check(array->context, result));
  Reduction resolved;
  TRY(resolve(array, reduction, desc, &resolved));
  return reduce_to_array(&resolved, array, result);
}

/* Reading a small array costs no more than reading its sum would, and saves the launch. */
static clune_status read_and_reduce(const Reduction *reduction, clune_array *array,
                                    Element *element) {
  uint64_t values[HOST_COPY_LIMIT];
  TRY(clune_read(array, values, (size_t)clune_array_size(array) * dtype_size(array->dtype)));
  Layout dense = layout_dense(&array->layout.shape);
  reduce_on_host(reduction, array->dtype, values, &dense, element);
  return CLUNE_OK;
}

static clune_status scalar_on_host(const Reduction *reduction, clune_array *array,
                                   clune_scalar *result) {
  Element element;
  const void *values = array_host_values(array);
  if (values)
    reduce_on_host(reduction, array->dtype, values, &array->layout, &element);
  else
    TRY(read_and_reduce(reduction, array, &element));
  *result = clune_scalar_load(reduction->result, &element);
  return CLUNE_OK;
}

clune_status clune_reduce_scalar(clune_array *array, clune_reduction reduction,
                                 const clune_reduce_desc *desc, clune_scalar *result) {
  TRY(array_check(array));
  TRY(result_check(array->context, result));
  Reduction resolved;
  TRY(resolve(array, reduction, desc, &resolved));
  if (shape_size(&resolved.reach.result) != 1)
    return INVALID(array->context, "the result has shape %s, and is not one number",
                   shape_text(&resolved.reach.result).text);
  if (!array_host_values(array))
    TRY(tape_refuse_wait(array->context, "a reduction to a number",
                         "give {axis = \"all\"} for an array with no axes"));
  if (suits_host(&resolved, array) && resolved.wanted == resolved.result)
    return scalar_on_host(&resolved, array, result);
  clune_array *reduced = NULL;
  TRY(reduce_to_array(&resolved, array, &reduced));
  clune_status status = clune_get(reduced, 0, result);
  clune_array_release(reduced);
  return status;
}
