/* cl.matmul. */
#include "binding.h"

static int matmul(Call *call) {
  clune_array *left = check_array(call, 1, "the left operand");
  clune_array *right = check_array(call, 2, "the right operand");
  clune_array **result = push_array(call);
  ENGINE(call, clune_matmul(left, right, result));
  return 1;
}

TOPIC(matmul) = {{"matmul", matmul, 2, METHOD}, {NULL}};
