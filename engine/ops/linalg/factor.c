/* The factorisations that run on the device. */
#include "array/barrier.h"
#include "clune/linalg.h"
#include "ops/common/arguments.h"
#include "ops/linalg/matrices.h"
#include "runtime/budget.h"
#include "runtime/launch.h"

extern const char embedded_linalg_factor_cl[];

enum {
  GPU_GROUP = 1024,
  GPU_ITEMS = 64,
  MOST_ROWS_FOR_AN_ITEM = 16,
  MOST_ROWS_FOR_A_SMALL_GROUP = 128
};

typedef enum Job { LU, CHOLESKY, TRIANGULAR } Job;

typedef struct Variant {
  Job job;
  clune_dtype dtype;
  int teams;
} Variant;

static void write_prelude(Text *text, const void *data) {
  static const char *const jobs[] = {"LU", "CHOLESKY", "TRIANGULAR"};
  const Variant *variant = data;
  text_format(text, "#define %s\n#define TEAMS %d\n", jobs[variant->job], variant->teams);
  matrices_write_numbers(text, variant->dtype);
}

/* The kernel's first arguments are the array, the count and the rows. */
static clune_status launch(Job job, clune_array *array, const Matrices *matrices,
                           Argument *arguments, size_t count) {
  clune_context *context = array->context;
  bool gpu = context->traits.gpu_shaped;
  Variant variant = {job, array->dtype,
                     gpu && job != TRIANGULAR && matrices->rows > MOST_ROWS_FOR_AN_ITEM};
  bool is_large = variant.teams && matrices->rows > MOST_ROWS_FOR_A_SMALL_GROUP;
  KernelRecipe recipe = {.name = "factor",
                         .label = job == LU         ? "lu"
                                  : job == CHOLESKY ? "cholesky"
                                                    : "solve_triangular",
                         .source = embedded_linalg_factor_cl,
                         .key = &variant,
                         .key_size = sizeof variant,
                         .group = is_large ? GPU_GROUP
                                  : gpu    ? GPU_ITEMS
                                           : 1,
                         .write = write_prelude,
                         .data = &variant};
  int64_t items = matrices->count * (job == TRIANGULAR ? matrices->columns : 1);
  if (!items || !matrices->rows) return CLUNE_OK;
  Region region;
  Kernel *kernel = NULL;
  TRY(barrier_update(array, &region));
  TRY(kernel_get(context, &recipe, &kernel));
  TRY(budget_allow(context, (double)clune_array_size(array) *
                                (double)(job == LU ? matrices->columns : matrices->rows)));
  cl_int rows = (cl_int)matrices->rows;
  arguments[0] = MEMORY_ARGUMENT(region.memory);
  arguments[1] = ARGUMENT(matrices->count);
  arguments[2] = ARGUMENT(rows);
  return launch_groups(context, kernel, arguments, count,
                       (size_t)(variant.teams ? items : divide_up(items, (int64_t)kernel->group)));
}

static clune_status held_copy(Held *held, clune_array **array) {
  TRY(clune_copy(*array, held_next(held)));
  *array = held_last(held);
  return CLUNE_OK;
}

static clune_status lu(Held *held, clune_array *array, const Matrices *matrices,
                       clune_array **results[3]) {
  clune_shape of_rows = matrices_shape(matrices, matrices->rows, -1);
  clune_array *made[3] = {array};
  Region order, signs;
  TRY(held_transpose(held, made));
  TRY(held_copy(held, made));
  TRY(array_new(held->context, &of_rows, CLUNE_INT32, held_next(held), &order));
  made[1] = held_last(held);
  TRY(array_new(held->context, &matrices->batch, CLUNE_INT32, held_next(held), &signs));
  made[2] = held_last(held);
  if (!matrices->rows) TRY(clune_assign(made[2], integer_operand(1)));
  cl_int columns = (cl_int)matrices->columns;
  Argument arguments[] = {
      [3] = ARGUMENT(columns), MEMORY_ARGUMENT(order.memory), MEMORY_ARGUMENT(signs.memory)};
  TRY(launch(LU, made[0], matrices, arguments, COUNT_OF(arguments)));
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
  clune_array *copy = NULL;
  TRY(clune_copy(array, &copy));
  Argument arguments[3];
  return array_deliver(launch(CHOLESKY, copy, &matrices, arguments, COUNT_OF(arguments)), copy,
                       factors);
}

static clune_status solve(Held *held, clune_array *triangles, clune_array *x,
                          const Matrices *matrices, const clune_triangle_desc *desc) {
  Region region;
  TRY(held_reshape(held, &triangles,
                   (clune_shape){3, {matrices->count, matrices->rows, matrices->rows}}));
  TRY(held_copy(held, &x));
  TRY(array_region(triangles, &region));
  cl_long4 strides = {
      {region.layout.strides[0], region.layout.strides[1], region.layout.strides[2]}};
  cl_int columns = (cl_int)matrices->columns, upper = desc && desc->upper,
         unit = desc && desc->unit_diagonal;
  Argument arguments[] = {[3] = ARGUMENT(columns),
                          MEMORY_ARGUMENT(region.memory),
                          ARGUMENT(region.layout.offset),
                          ARGUMENT(strides),
                          ARGUMENT(upper),
                          ARGUMENT(unit)};
  return launch(TRIANGULAR, x, matrices, arguments, COUNT_OF(arguments));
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
