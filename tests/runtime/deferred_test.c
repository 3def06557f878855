/* Errors that a kernel finds and a wait raises. */
#include "fixture.h"
#include "runtime/deferred.h"

static const char source[] =
    "kernel void report(global DeferredFault *fault, int line, long value) {\n"
    "  if (line < 0 || !deferred_claim(fault, 77, line)) return;\n"
    "  fault->values[0] = value;\n"
    "  fault->values[13] = as_uint(2.5f);\n"
    "}\n";

static void write_record(Text *text, const void *data) {
  (void)data;
  text_add(text, embedded_runtime_deferred_cl);
  text_add(text, embedded_runtime_deferred_cl);
}

static void report(cl_int line, cl_long value) {
  KernelRecipe recipe = {.name = "report", .source = source, .group = 4, .write = write_record};
  Kernel *kernel = NULL;
  cl_mem record = NULL;
  assert_ok(kernel_get(context, &recipe, &kernel));
  assert_ok(deferred_register(context, 77, "index %0d is bad\n%13f is 5%%%nof %0d"));
  assert_ok(deferred_record(context, &record));
  Argument arguments[] = {MEMORY_ARGUMENT(record), ARGUMENT(line), ARGUMENT(value)};
  assert_ok(launch_groups(context, kernel, arguments, COUNT_OF(arguments), 3));
  deferred_expect(context);
}

static void the_next_wait_raises_the_first_fault_once(void **state) {
  (void)state;
  open_with((clune_context_desc){0});
  report(-1, 0);
  assert_ok(clune_sync(context));
  report(0, -9);
  report(1, 50);
  assert_int_equal(clune_sync(context), CLUNE_INVALID);
  assert_string_equal(clune_error(context), "index -9 is bad");
  assert_ok(clune_sync(context));

  report(1, 50);
  Block *block = take(KIB);
  int value = 0;
  assert_int_equal(transfer_download(context, block->memory, 0, &value, 4), CLUNE_INVALID);
  assert_string_equal(clune_error(context), "2.5 is 5%\nof 50");
  assert_ok(transfer_download(context, block->memory, 0, &value, 4));
  pool_give(context, block);
}

static void a_failed_wait_keeps_the_fault(void **state) {
  (void)state;
  open_with((clune_context_desc){0});
  report(0, 3);
  fail_calls("clEnqueueWriteBuffer", CL_INVALID_VALUE, 1);
  assert_fails(clune_sync(context), CLUNE_DRIVER, "clEnqueueWriteBuffer");
  assert_fails(clune_sync(context), CLUNE_INVALID, "index 3 is bad");
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(the_next_wait_raises_the_first_fault_once),
                                     TEST(a_failed_wait_keeps_the_fault)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
