/* The factorisations that run on the device. Large ones go block by block, in place, so that
 * products do most of the work. */
#include "array/barrier.h"
#include "clune/linalg.h"
#include "ops/common/arguments.h"
#include "ops/linalg/matrices.h"
#include "ops/linalg/steps.h"
#include "ops/matmul/subtract.h"

enum { STRIPE = 256, GPU_CACHED_BYTES = 64 << 20 };

/* From `start` to before `end`. */
typedef struct Range {
  int64_t start, end;
} Range;

static Region block(const Region *whole, Range rows, Range columns) {
  Region part = *whole;
  part.layout.offset +=
      rows.start * whole->layout.strides[1] + columns.start * whole->layout.strides[2];
  part.layout.shape.dims[1] = rows.end - rows.start;
  part.layout.shape.dims[2] = columns.end - columns.start;
  return part;
}

static Range range_within(int64_t start, int64_t length, int64_t end) {
  return (Range){start, start + length < end ? start + length : end};
}

/* Takes from a block of `x` what the rows `through` of `x` add to it by way of `a`. */
static clune_status eliminate(clune_context *context, const Region *a, const Region *x, Range rows,
                              Range through, Range columns) {
  Region output = block(x, rows, columns), left = block(a, rows, through),
         right = block(x, through, columns);
  return product_subtract(context, &output, &left, &right);
}

/* A panel's rows of U are finished at once, since later swaps would bring in rows that lack its
 * update. */
static clune_status factor_stripe(const Factors *factors, Range stripe) {
  clune_context *context = factors->context;
  const Region *a = &factors->matrices;
  int64_t rows = a->layout.shape.dims[1], columns = a->layout.shape.dims[2];
  for (Range panel = {stripe.start, stripe.start}; panel.end < stripe.end;) {
    panel = range_within(panel.end, panel_width(a->dtype), stripe.end);
    TRY(step_panel(factors, panel.start, panel.end - panel.start));
    TRY(eliminate(context, a, a, panel, (Range){stripe.start, panel.start},
                  (Range){stripe.end, columns}));
    Region corner = block(a, panel, panel), beside = block(a, panel, (Range){panel.end, columns});
    if (panel.end < columns) TRY(step_solve(context, &corner, &beside, false, true));
    TRY(eliminate(context, a, a, (Range){panel.end, rows}, panel, (Range){panel.end, stripe.end}));
  }
  return eliminate(context, a, a, (Range){stripe.end, rows}, stripe, (Range){stripe.end, columns});
}

/* The depth of the next large product. A GPU passes over what is left of a smaller matrix in about
 * the time of a launch, so there every panel updates all of it. */
static int64_t stripe_width(const Factors *factors, int64_t start) {
  const Region *a = &factors->matrices;
  const int64_t *dims = a->layout.shape.dims;
  int64_t left = dims[0] * (dims[1] - start) * (dims[2] - start) * (int64_t)dtype_size(a->dtype);
  return factors->context->traits.gpu_shaped && left <= GPU_CACHED_BYTES ? panel_width(a->dtype)
                                                                         : STRIPE;
}

/* A dense copy, with one batch axis. */
static clune_status held_stack(Held *held, clune_array **array, int64_t count, Region *region) {
  TRY(clune_copy(*array, held_next(held)));
  *array = held_last(held);
  TRY(barrier_update(*array, region));
  const int64_t *sides = &region->layout.shape.dims[region->layout.shape.ndim - 2];
  region->layout = layout_dense(&(clune_shape){3, {count, sides[0], sides[1]}});
  return CLUNE_OK;
}

static clune_status lu(Held *held, clune_array *array, const Matrices *matrices,
                       clune_array **results[3]) {
  clune_shape of_rows = matrices_shape(matrices, matrices->rows, -1);
  int64_t columns = matrices->columns;
  clune_array *made[3] = {array}, *pivots = NULL;
  Factors factors = {held->context};
  TRY(held_transpose(held, made));
  TRY(held_stack(held, made, matrices->count, &factors.matrices));
  factors.matrices.layout = layout_swap_with_last(&factors.matrices.layout, 1);
  int64_t widest = range_within(0, panel_width(array->dtype), columns).end;
  clune_shape of_pivots = {2, {matrices->count, widest}};
  TRY(held_new(held, of_pivots, CLUNE_INT32, &pivots, &factors.pivots));
  TRY(held_new(held, of_rows, CLUNE_INT32, &made[1], &factors.order));
  TRY(held_new(held, matrices->batch, CLUNE_INT32, &made[2], &factors.signs));
  if (!matrices->rows || !matrices->count)
    TRY(clune_assign(made[2], integer_operand(1)));
  else if (!columns)
    TRY(step_panel(&factors, 0, 0));
  for (Range stripe = {0}; matrices->count && stripe.end < columns;) {
    stripe = range_within(stripe.end, stripe_width(&factors, stripe.end), columns);
    TRY(factor_stripe(&factors, stripe));
  }
  TRY(held_transpose(held, made));
  made[1]->storage->bounds = (Bounds){matrices->rows > 0, 0, matrices->rows - 1};
  for (int k = 0; k < 3; k++) held_give(held, made[k], results[k]);
  return CLUNE_OK;
}

clune_status clune_lu(clune_array *array, clune_array **factors, clune_array **rows,
                      clune_array **signs) {
  Matrices matrices;
  TRY(matrix_batch_of(array, false, &matrices));
  TRY(result_check(array->context, factors));
  if (matrices.columns > matrices.rows)
    return INVALID(array->context, "needs no more columns than rows, got shape %s",
                   shape_text(&array->layout.shape).text);
  Held held = {array->context};
  return held_release(&held,
                      lu(&held, array, &matrices, (clune_array * *[]){factors, rows, signs}));
}

clune_status clune_cholesky(clune_array *array, clune_array **factors) {
  Matrices matrices;
  TRY(matrix_batch_of(array, true, &matrices));
  TRY(result_check(array->context, factors));
  Held held = {array->context};
  Region region;
  clune_status status = held_stack(&held, &array, matrices.count, &region);
  if (!status && clune_array_size(array)) status = step_cholesky(held.context, &region);
  if (!status) held_give(&held, array, factors);
  return held_release(&held, status);
}

typedef struct System {
  clune_context *context;
  Region triangles, x;
  bool upper, unit_diagonal;
} System;

static clune_status solve_rows(const System *system, Range rows) {
  Range all = {0, system->x.layout.shape.dims[2]};
  int64_t panel = panel_width(system->x.dtype);
  if (rows.end - rows.start <= panel) {
    Region corner = block(&system->triangles, rows, rows), x = block(&system->x, rows, all);
    return step_solve(system->context, &corner, &x, system->upper, system->unit_diagonal);
  }
  int64_t middle = rows.start + divide_up((rows.end - rows.start) / 2, panel) * panel;
  Range halves[] = {{rows.start, middle}, {middle, rows.end}};
  Range first = halves[system->upper], second = halves[!system->upper];
  TRY(solve_rows(system, first));
  TRY(eliminate(system->context, &system->triangles, &system->x, second, first, all));
  return solve_rows(system, second);
}

static clune_status solve(Held *held, clune_array *triangles, clune_array *x,
                          const Matrices *matrices, const clune_triangle_desc *desc) {
  System system = {held->context, .upper = desc && desc->upper,
                   .unit_diagonal = desc && desc->unit_diagonal};
  TRY(held_reshape(held, &triangles,
                   (clune_shape){3, {matrices->count, matrices->rows, matrices->rows}}));
  TRY(held_stack(held, &x, matrices->count, &system.x));
  TRY(array_region(triangles, &system.triangles));
  return clune_array_size(x) ? solve_rows(&system, (Range){0, matrices->rows}) : CLUNE_OK;
}

clune_status clune_solve_triangular(clune_array *triangles, clune_array *right,
                                    const clune_triangle_desc *desc, clune_array **result) {
  Matrices left, matrices;
  TRY(matrix_batch_of(triangles, true, &left));
  clune_context *context = triangles->context;
  TRY(right_sides_of(right, triangles, &left, &matrices));
  TRY(result_check(context, result));
  Held held = {context};
  clune_status status = solve(&held, triangles, right, &matrices, desc);
  if (!status) held_give(&held, held_last(&held), result);
  return held_release(&held, status);
}
