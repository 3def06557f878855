/* cl.matmul. */
#include "binding.h"

static int matmul(Call *call) {
  static const char *const keys[] = {"precision", NULL}, *const precisions[] = {"full", "fast",
                                                                                NULL};
  clune_array *left = check_array(call, 1, "the left operand");
  clune_array *right = check_array(call, 2, "the right operand");
  int options = check_options(call, 3, keys);
  clune_matmul_desc desc = {
      option_enum(call, options, "precision", precisions, CLUNE_PRECISION_FULL)};
  clune_array **result = push_array(call);
  ENGINE(call, clune_matmul_with(left, right, &desc, result));
  return 1;
}

TOPIC(matmul) = {{"matmul", matmul, 3, METHOD}, {NULL}};
