/* The factorisations under bindings/lib/linalg.lua. */
#include "binding.h"

static int lu(Call *call) {
  clune_array *matrices = check_array(call, 1, "the input");
  clune_array **factors = push_array(call), **rows = push_array(call), **signs = push_array(call);
  ENGINE(call, clune_lu(matrices, factors, rows, signs));
  return 3;
}

static int cholesky(Call *call) {
  clune_array *matrices = check_array(call, 1, "the input");
  clune_array **factors = push_array(call);
  ENGINE(call, clune_cholesky(matrices, factors));
  return 1;
}

/* (triangles, right, upper, unit_diagonal) */
static int solve_triangular(Call *call) {
  clune_array *triangles = check_array(call, 1, "the input"),
              *right = check_array(call, 2, "the right side");
  clune_triangle_desc desc = {check_bool(call, 3, "upper"), check_bool(call, 4, "unit_diagonal")};
  clune_array **result = push_array(call);
  ENGINE(call, clune_solve_triangular(triangles, right, &desc, result));
  return 1;
}

/* (matrices, right sides or nil) */
static int solve_small(Call *call) {
  clune_array *matrices = check_array(call, 1, "the input"), *right = to_array(call, 2);
  clune_array **result = push_array(call), **singular = push_array(call);
  ENGINE(call, clune_solve_small(matrices, right, result, singular));
  return 2;
}

/* (matrices, kind, complete) */
static int decompose(Call *call) {
  static const char *const kinds[] = {"qr",       "svd", "svdvals", "eigh",
                                      "eigvalsh", "eig", "eigvals", NULL};
  clune_array *matrices = check_array(call, 1, "the input"), *results[3];
  int kind = check_enum(call, 2, "the kind", kinds), count = 0;
  bool complete = given(call, 3) && lua_toboolean(call->L, 3);
  clune_array **places[] = {push_array(call), NULL, NULL};
  for (int k = 1; k < 3; k++) places[k] = push_array(call);
  ENGINE(call, clune_decompose(matrices, (clune_decomposition)kind, complete, results));
  for (; count < 3 && results[count]; count++) *places[count] = results[count];
  lua_pop(call->L, 3 - count);
  return count;
}

TOPIC(linalg) = {{"lu", lu, 1, INTERNAL},
                 {"cholesky", cholesky, 1, INTERNAL},
                 {"solve_triangular", solve_triangular, 4, INTERNAL},
                 {"solve_small", solve_small, 2, INTERNAL},
                 {"decompose", decompose, 3, INTERNAL},
                 {NULL}};
