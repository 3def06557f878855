#include "ops/linalg/small.h"

#include "ops/common/arguments.h"
#include "runtime/budget.h"
#include "runtime/launch.h"

extern const char embedded_linalg_small_cl[], embedded_linalg_solve_cl[];

/* Each shape is a build, which only a batch repays. */
enum { LEAST_BATCH = 16, LONGEST_SIDE = 16, GPU_GROUP = 64, SWEEPS = 8 };

typedef struct Variant {
  clune_decomposition kind;
  clune_dtype dtype;
  int rows, columns, kept;
} Variant;

bool suits_small_decomposition(const Matrices *matrices, clune_decomposition kind) {
  return kind < CLUNE_EIG && matrices->count >= LEAST_BATCH && matrices->rows > 0 &&
         matrices->columns > 0 && matrices->rows <= LONGEST_SIDE &&
         matrices->columns <= LONGEST_SIDE;
}

static void write_prelude(Text *text, const void *data) {
  const Variant *variant = data;
  text_format(text, "#define %s\n#define M %d\n#define N %d\n#define K %d\n",
              variant->kind == CLUNE_QR    ? "QR"
              : variant->kind == CLUNE_SVD ? "SVD"
                                           : "EIGH",
              variant->rows, variant->columns, variant->kept);
  matrices_write_numbers(text, variant->dtype);
}

static clune_status launch(clune_context *context, const char *name, const char *source,
                           const Variant *variant, int64_t count, const cl_mem memories[4]) {
  KernelRecipe recipe = {.name = name,
                         .source = source,
                         .key = variant,
                         .key_size = sizeof *variant,
                         .group = context->traits.gpu_shaped ? GPU_GROUP : 1,
                         .write = write_prelude,
                         .data = variant};
  Kernel *kernel = NULL;
  TRY(kernel_get(context, &recipe, &kernel));
  Argument arguments[] = {MEMORY_ARGUMENT(memories[0]), ARGUMENT(count),
                          MEMORY_ARGUMENT(memories[1]), MEMORY_ARGUMENT(memories[2]),
                          MEMORY_ARGUMENT(memories[3])};
  return launch_groups(context, kernel, arguments, COUNT_OF(arguments),
                       (size_t)divide_up(count, (int64_t)kernel->group));
}

static clune_status add_results(Held *held, const Matrices *matrices, const Variant *variant,
                                bool has_vectors, clune_array **made, cl_mem *memories) {
  int64_t m = variant->rows, n = variant->columns, k = variant->kept;
  clune_dtype dtype = variant->dtype;
  int values = variant->kind == CLUNE_SVD; /* their place among the kernel's results */
  if (variant->kind == CLUNE_QR)
    TRY(held_new(held, matrices_shape(matrices, k, n), dtype, &made[1], &memories[1]));
  else
    TRY(held_new(held, matrices_shape(matrices, n, -1), dtype_real(dtype),
                 &made[has_vectors ? values : 0], &memories[values]));
  if (!has_vectors) return CLUNE_OK;
  if (variant->kind != CLUNE_EIGH)
    TRY(held_new(held, matrices_shape(matrices, m, k), dtype, &made[0], &memories[0]));
  if (variant->kind == CLUNE_QR) return CLUNE_OK;
  return held_new(held, matrices_shape(matrices, n, n), dtype, &made[values + 1],
                  &memories[values + 1]);
}

/* The transpose of u s vh is another such product. */
static clune_status decompose_wide(Held *held, clune_array *array, Matrices matrices,
                                   clune_decomposition kind, bool complete, clune_array **made) {
  Matrices tall = {matrices.batch, matrices.count, matrices.columns, matrices.rows};
  TRY(held_transpose(held, &array));
  TRY(decompose_small(held, array, tall, kind, complete, made));
  if (kind != CLUNE_SVD) return CLUNE_OK;
  clune_array *u = made[2];
  made[2] = made[0];
  made[0] = u;
  TRY(held_transpose(held, &made[0]));
  return held_transpose(held, &made[2]);
}

clune_status decompose_small(Held *held, clune_array *array, Matrices matrices,
                             clune_decomposition kind, bool complete, clune_array **made) {
  clune_context *context = held->context;
  bool has_vectors = kind != CLUNE_SINGULAR_VALUES && kind != CLUNE_EIGVALSH;
  int m = (int)matrices.rows, n = (int)matrices.columns;
  /* The kind that gives values alone follows the one with vectors. */
  Variant variant = {kind - !has_vectors, array->dtype, m, n, complete || m < n ? m : n};
  if (variant.kind == CLUNE_SVD && m < n)
    return decompose_wide(held, array, matrices, kind, complete, made);
  TRY(budget_allow(context, (double)clune_array_size(array) * n * SWEEPS));
  Region source;
  TRY(array_dense_region(array, held_next(held), &source));
  cl_mem memories[4] = {source.memory};
  TRY(add_results(held, &matrices, &variant, has_vectors, made, memories + 1));
  return launch(context, "decompose", embedded_linalg_small_cl, &variant, matrices.count, memories);
}

static clune_status solve(Held *held, clune_array *array, clune_array *right, const Matrices *sides,
                          clune_array **made) {
  Region source, given = {0};
  TRY(budget_allow(held->context,
                   (double)clune_array_size(array) * (double)(sides->rows + sides->columns)));
  TRY(array_dense_region(array, held_next(held), &source));
  if (right) TRY(array_dense_region(right, held_next(held), &given));
  cl_mem memories[4] = {source.memory, given.memory};
  TRY(held_new(held, matrices_shape(sides, sides->rows, sides->columns), array->dtype, &made[0],
               &memories[2]));
  TRY(held_new(held, sides->batch, CLUNE_BOOL, &made[1], &memories[3]));
  Variant variant = {CLUNE_QR, array->dtype, (int)sides->rows, (int)sides->rows,
                     (int)sides->columns};
  if (!sides->count) return CLUNE_OK;
  return launch(held->context, "solve", embedded_linalg_solve_cl, &variant, sides->count, memories);
}

clune_status clune_solve_small(clune_array *matrices, clune_array *right, clune_array **result,
                               clune_array **singular) {
  Matrices left, sides;
  TRY(matrix_batch_of(matrices, true, &left));
  clune_context *context = matrices->context;
  TRY(right_sides_of(right ? right : matrices, matrices, &left, &sides));
  TRY(result_check(context, result));
  if (sides.rows < 1 || sides.columns < 1 || sides.rows > CLUNE_MAX_SMALL_SOLVE ||
      sides.columns > CLUNE_MAX_SMALL_SOLVE)
    return INVALID(context, "each side must be from 1 to %d", CLUNE_MAX_SMALL_SOLVE);
  Held held = {context};
  clune_array *made[2];
  clune_status status = solve(&held, matrices, right, &sides, made);
  if (!status) {
    held_give(&held, made[0], result);
    held_give(&held, made[1], singular);
  }
  return held_release(&held, status);
}
