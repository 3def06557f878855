/* Captures, as a host sees them. */
#include "clune.h"
#include "ops/common/held.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define OK(call) assert_int_equal(call, CLUNE_OK)

enum { SIZE = 6000 };

static int open_context(void **state) {
  Held *held = *state = calloc(1, sizeof(Held));
  return !held || clune_open(NULL, &held->context, NULL);
}

static int close_context(void **state) {
  Held *held = *state;
  held_release(held, CLUNE_OK);
  bool leaked = clune_trim(held->context) || clune_stats(held->context)->bytes_live ||
                clune_host_bytes(held->context);
  clune_close(held->context);
  free(held);
  return leaked;
}

static clune_array *filled(Held *held, int64_t size, double value) {
  OK(clune_full(held->context, &(clune_shape){1, {size}}, clune_real(value), CLUNE_FLOAT32,
                held_next(held)));
  return held_last(held);
}

static double last_of(clune_array *array) {
  clune_scalar value;
  OK(clune_get(array, clune_array_size(array) - 1, &value));
  return value.real;
}

/* Adds its argument to `total`, and gives the square of that. */
static clune_record *record_step(Held *held, clune_array *argument, clune_array *total) {
  clune_record *record = NULL;
  OK(clune_capture_begin(held->context, &argument, 1, held_next(held)));
  clune_array *sum = held_last(held);
  OK(held_binary(held, &sum, CLUNE_ADD, clune_array_operand(total)));
  OK(clune_assign(total, clune_array_operand(sum)));
  OK(held_binary(held, &sum, CLUNE_MULTIPLY, clune_array_operand(sum)));
  OK(clune_capture_end(held->context, &sum, 1, &record));
  return record;
}

static void replays_for_other_arrays(void **state) {
  Held *held = *state;
  clune_array *total = filled(held, SIZE, 0), *two = filled(held, SIZE, 2),
              *shorter = filled(held, 5, 2);
  clune_record *record = record_step(held, filled(held, SIZE, 1), total);
  assert_int_equal(clune_record_result_count(record), 1);
  OK(clune_replay(record, &two, 1, held_next(held)));
  assert_true(last_of(held_last(held)) == 9 && last_of(total) == 3);
  assert_false(clune_record_suits(record, &shorter, 1) || clune_record_suits(record, &total, 1));
  assert_int_equal(clune_replay(record, &shorter, 1, held_next(held)), CLUNE_INVALID);
  assert_int_equal(clune_replay(record, NULL, 0, held_next(held)), CLUNE_INVALID);
  assert_int_equal(clune_replay(record, &two, 1, NULL), CLUNE_INVALID);
  assert_int_equal(clune_stats(held->context)->traces, 1);
  clune_record_release(record);
}

static void writes_to_a_lent_buffer_in_place(void **state) {
  Held *held = *state;
  clune_array *total = filled(held, SIZE, 0), *one = filled(held, SIZE, 1);
  clune_record *record = record_step(held, one, total);
  clune_opencl_loan loan;
  clune_opencl_handles handles;
  OK(clune_opencl_get(held->context, &handles));
  OK(clune_opencl_acquire(total, CLUNE_READ_ONLY, &loan));
  OK(clune_replay(record, &one, 1, held_next(held)));
  float first = 0;
  OK(clEnqueueReadBuffer(handles.queue, loan.memory, CL_TRUE, 0, sizeof first, &first, 0, NULL,
                         NULL));
  assert_true(first == 2);
  clune_opencl_release(&loan);
  clune_record_release(record);
}

static clune_array *draw(Held *held, clune_rng *rng) {
  OK(clune_random_uniform(held->context, rng, &(clune_shape){1, {SIZE}}, 0, 1, CLUNE_FLOAT32,
                          held_next(held)));
  return held_last(held);
}

static void captures_a_replay_that_draws(void **state) {
  Held *held = *state;
  clune_rng rng = {3}, twin = {3};
  clune_record *inner = NULL, *outer = NULL;
  OK(clune_capture_begin(held->context, NULL, 0, NULL));
  OK(clune_capture_generator(held->context, &rng));
  clune_array *drawn = draw(held, &rng);
  OK(clune_capture_end(held->context, &drawn, 1, &inner));
  OK(clune_capture_begin(held->context, NULL, 0, NULL));
  OK(clune_capture_generator(held->context, &rng));
  for (int turn = 0; turn < 2; turn++) OK(clune_replay(inner, NULL, 0, held_next(held)));
  drawn = held_last(held);
  OK(clune_capture_end(held->context, &drawn, 1, &outer));
  clune_record_release(inner);
  OK(clune_replay(outer, NULL, 0, held_next(held)));
  drawn = held_last(held);
  for (int turn = 0; turn < 5; turn++) draw(held, &twin);
  assert_true(last_of(drawn) == last_of(held_last(held)) && rng.position == twin.position);
  clune_record_release(outer);
}

static void refuses_misuse(void **state) {
  Held *held = *state;
  clune_record *record = NULL;
  clune_array *none = NULL;
  assert_int_equal(clune_capture_end(held->context, NULL, 0, &record), CLUNE_INVALID);
  assert_int_equal(clune_capture_generator(held->context, &(clune_rng){0}), CLUNE_INVALID);
  assert_int_equal(clune_capture_begin(held->context, &none, 1, &none), CLUNE_INVALID);
  assert_int_equal(clune_replay(NULL, NULL, 0, NULL), CLUNE_INVALID);
  OK(clune_capture_begin(held->context, NULL, 0, NULL));
  assert_int_equal(clune_capture_begin(held->context, NULL, 0, NULL), CLUNE_INVALID);
  assert_int_equal(clune_sync(held->context), CLUNE_INVALID);
  assert_non_null(strstr(clune_error(held->context), "waits for the device"));
  clune_capture_cancel(held->context);
  OK(clune_sync(held->context));
}

static void outlives_its_context(void **state) {
  (void)state;
  Held held = {0};
  OK(clune_open(NULL, &held.context, NULL));
  clune_array *one = filled(&held, SIZE, 1);
  clune_record *record = record_step(&held, one, filled(&held, SIZE, 0));
  OK(clune_capture_begin(held.context, &one, 1, held_next(&held)));
  clune_close(held.context);
  assert_int_equal(clune_replay(record, &one, 1, held_next(&held)), CLUNE_CLOSED);
  held_release(&held, CLUNE_OK);
  clune_record_release(record);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_context, close_context)

int main(void) {
  const struct CMUnitTest tests[] = {TEST(replays_for_other_arrays),
                                     TEST(writes_to_a_lent_buffer_in_place),
                                     TEST(captures_a_replay_that_draws), TEST(refuses_misuse),
                                     cmocka_unit_test(outlives_its_context)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
