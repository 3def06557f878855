/* What only C can reach of reductions, scans and users' operations. */
#include "clune.h"
#include "ops/common/attachments.h"
#include "ops/common/held.h"
#include "ops/fold/fold.h"
#include "runtime/transfer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static int open_context(void **state) {
  Held *held = *state = calloc(1, sizeof(Held));
  return !held || clune_open(NULL, &held->context, NULL);
}

static int close_context(void **state) {
  Held *held = *state;
  held_release(held, CLUNE_OK);
  bool leaked = clune_trim(held->context) || clune_stats(held->context)->bytes_live;
  clune_close(held->context);
  free(held);
  return leaked;
}

static clune_array *sample(Held *held) {
  static const int64_t values[] = {0, 7, 0, 9, 2, 0};
  assert_int_equal(clune_from_host(held->context, &(clune_shape){2, {2, 3}}, CLUNE_INT64, values,
                                   held_next(held)),
                   CLUNE_OK);
  return held_last(held);
}

/* Checks a call that has put its result in the last place held. */
static void expect(Held *held, clune_status status, const char *digits) {
  if (status) fail_msg("%s", clune_error(held->context));
  assert_int_equal(clune_array_size(held_last(held)), strlen(digits));
  for (int64_t at = 0; digits[at]; at++) {
    clune_scalar value;
    assert_int_equal(clune_get(held_last(held), at, &value), CLUNE_OK);
    assert_int_equal(value.integer, digits[at] == '-' ? -1 : digits[at] - '0');
  }
}

static void expect_bounds(Held *held, int64_t low, int64_t high) {
  Bounds bounds = held_last(held)->storage->bounds;
  assert_true(bounds.known && bounds.low == low && bounds.high == high);
}

static void expect_refusal(Held *held, clune_status status, const char *text) {
  assert_int_equal(status, CLUNE_INVALID);
  assert_non_null(strstr(clune_error(held->context), text));
}

static void positions_start_at_zero_and_have_bounds(void **state) {
  Held *held = *state;
  clune_array *array = sample(held);
  clune_reduce_desc rows = {.axes = &(clune_axes){1, {-1}}};
  expect(held, clune_reduce(array, CLUNE_ARGMAX, &rows, held_next(held)), "10");
  expect_bounds(held, 0, 2);
  expect(held, clune_nonzero(array, 0, held_next(held)), "134");
  expect_bounds(held, 0, 5);
  expect(held, clune_nonzero_sized(array, 4, 0, held_next(held), NULL), "134-");
  expect_bounds(held, -1, 5);
}

static void descriptors_may_be_null(void **state) {
  Held *held = *state;
  clune_array *array = sample(held);
  clune_scalar sum;
  assert_int_equal(clune_reduce_scalar(array, CLUNE_SUM, NULL, &sum), CLUNE_OK);
  assert_int_equal(sum.integer, 18);
  expect(held, clune_scan(array, CLUNE_CUMMAX, NULL, held_next(held)), "077999");
  clune_scan_desc in_place = {.axis = &(int){-1}, .out = array};
  expect(held, clune_scan(array, CLUNE_CUMMAX, &in_place, held_next(held)), "077999");
  assert_ptr_equal(held_last(held)->storage, array->storage);
}

static void wrong_arguments_are_refused(void **state) {
  Held *held = *state;
  clune_array *array = sample(held), *result = NULL;
  clune_scalar value;
  assert_int_equal(clune_reduce(NULL, CLUNE_SUM, NULL, &result), CLUNE_INVALID);
  expect_refusal(held, clune_reduce(array, CLUNE_REDUCTION_END, NULL, &result), "reduction");
  expect_refusal(held, clune_reduce(array, CLUNE_SUM, NULL, NULL), "NULL");
  expect_refusal(held,
                 clune_reduce(array, CLUNE_ARGMIN, &(clune_reduce_desc){.origin = 2}, &result),
                 "origin");
  clune_reduce_desc columns = {.axes = &(clune_axes){1, {0}}};
  expect_refusal(held, clune_reduce_scalar(array, CLUNE_SUM, &columns, &value), "{3}");
  expect_refusal(held, clune_scan(array, CLUNE_CUMULATIVE_END, NULL, &result), "scan");
  expect_refusal(held, clune_scan(array, CLUNE_CUMSUM, &(clune_scan_desc){&(int){2}}, &result),
                 "axis");
  expect_refusal(held, clune_nonzero_sized(array, -1, 0, &result, NULL), "size");
  expect_refusal(held, clune_select(array, array, &result), "bool");
  expect_refusal(held, clune_dot(array, NULL, NULL, &result), "missing");
  expect_refusal(held, clune_matmul(array, array, NULL), "NULL");
  expect_refusal(held, clune_fft(array, NULL, NULL), "NULL");
  expect_refusal(held, clune_fftshift(array, NULL, NULL), "NULL");
  expect_refusal(held, clune_fftfreq(held->context, 4, 1, CLUNE_AUTO, NULL), "NULL");
  assert_null(result);
}

static void an_operation_is_called_as_its_kind(void **state) {
  Held *held = *state;
  clune_operation_desc desc = {CLUNE_OPERATION_REDUCE, .inputs = "long x", .combine = "a | b",
                               .neutral = "0", .body = "x;"};
  clune_operation *operation = NULL;
  expect_refusal(held, clune_operation_new(held->context, &desc, &operation), "'body'");
  desc.body = NULL;
  assert_int_equal(clune_operation_new(held->context, &desc, &operation), CLUNE_OK);
  clune_operand input = clune_array_operand(sample(held));
  clune_array *result = NULL;
  expect_refusal(held, clune_operation_scan(operation, &input, 1, NULL, &result), "kind");
  expect_refusal(held, clune_operation_reduce(operation, &input, 0, NULL, &result), "inputs");
  clune_reduce_desc columns = {.axes = &(clune_axes){1, {0}}};
  expect(held, clune_operation_reduce(operation, &input, 1, &columns, held_next(held)), "970");
  clune_operation_release(operation);
}

/* Only NVIDIA's kernels use it, so no other test here would notice a fault. */
static void lasting_memory_is_zeroed_when_it_grows(void **state) {
  clune_context *context = ((Held *)*state)->context;
  cl_mem small = NULL, again = NULL, large = NULL;
  cl_uint epoch = 0, words[8192];
  assert_int_equal(template_lasting_memory(context, ATTACHMENT_SCAN, 8, &small, &epoch), CLUNE_OK);
  assert_int_equal(template_lasting_memory(context, ATTACHMENT_SCAN, 16, &again, &epoch), CLUNE_OK);
  assert_true(small == again && epoch == 2);
  assert_int_equal(template_lasting_memory(context, ATTACHMENT_SCAN, sizeof words, &large, &epoch),
                   CLUNE_OK);
  assert_true(large != small && epoch == 1);
  memset(words, 1, sizeof words);
  assert_int_equal(transfer_download(context, large, 0, words, sizeof words), CLUNE_OK);
  for (size_t at = 0; at < COUNT_OF(words); at++) assert_int_equal(words[at], 0);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_context, close_context)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(positions_start_at_zero_and_have_bounds), TEST(descriptors_may_be_null),
      TEST(wrong_arguments_are_refused), TEST(an_operation_is_called_as_its_kind),
      TEST(lasting_memory_is_zeroed_when_it_grows)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
