#include "fixture.h"
#include "runtime/quantity.h"

#include <ctype.h>
#include <limits.h>

static void assert_refused(clune_context_desc desc, clune_status status, const char *part) {
  clune_context *opened = NULL;
  clune_message why;
  assert_int_equal(clune_open(&desc, &opened, &why), status);
  assert_contains(why.text, part);
  assert_null(opened);
}

static void chooses_by_position_name_and_type(void **state) {
  (void)state;
  clune_device_info first;
  size_t count = 0;
  assert_int_equal(clune_devices(&first, 1, &count, NULL), CLUNE_OK);
  assert_true(count >= 1);
  open_with((clune_context_desc){.device = "1"});
  assert_string_equal(clune_device(context)->name, first.name);
  char part[8] = "";
  for (int i = 0; i < 7; i++) part[i] = (char)toupper(first.name[i]);
  open_with((clune_context_desc){.device = part});
  assert_memory_equal(clune_device(context)->name, first.name, 7);
  layer->limits.gpu = true;
  open_with((clune_context_desc){.device = "GPU"});
  assert_int_equal(clune_device(context)->type, CLUNE_DEVICE_GPU);
  assert_true(context->traits.gpu_shaped);
  assert_refused((clune_context_desc){.device = "cpu"}, CLUNE_NO_DEVICE, "no device matches 'cpu'");
  assert_refused((clune_context_desc){.device = "0"}, CLUNE_NO_DEVICE, first.name);
  assert_refused((clune_context_desc){.device = "abacus"}, CLUNE_NO_DEVICE, "the devices are 1: ");
}

static void the_descriptor_beats_the_environment(void **state) {
  (void)state;
  setenv("CLUNE_MEMORY_LIMIT", "512M", 1);
  setenv("CLUNE_MAX_GROUP", "3", 1);
  setenv("CLUNE_FUSE", "0", 1);
  setenv("CLUNE_SMALL_ARRAYS", "", 1);
  setenv("CLUNE_KERNEL_SHAPE", "gpu", 1);
  open_with((clune_context_desc){0});
  assert_int_equal(context->settings.memory_limit, 512 * MIB);
  assert_int_equal(clune_device(context)->max_group, 3);
  assert_true(!context->settings.fuse && context->settings.small_arrays);
  assert_true(context->traits.gpu_shaped);
  open_with((clune_context_desc){
      .memory_limit = MIB, .max_group = 48, .fuse = CLUNE_ON, .kernel_shape = CLUNE_DEVICE_CPU});
  assert_int_equal(context->settings.memory_limit, MIB);
  assert_int_equal(context->traits.max_items[2], 48);
  assert_true(context->settings.fuse && !context->traits.gpu_shaped);
}

static void bad_settings_are_named(void **state) {
  (void)state;
  static const char *const rows[][2] = {
      {"CLUNE_MEMORY_LIMIT", "lots"}, {"CLUNE_MEMORY_LIMIT", "0"},
      {"CLUNE_MEMORY_LIMIT", "-1G"},  {"CLUNE_MEMORY_LIMIT", "99999999999T"},
      {"CLUNE_MAX_GROUP", "1.5"},     {"CLUNE_MAX_GROUP", "0"},
      {"CLUNE_FUSE", "yes"},          {"CLUNE_SMALL_ARRAYS", "2"},
      {"CLUNE_KERNEL_SHAPE", "fpga"}, {"CLUNE_CACHE_LIMIT", "1X"}};
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    char expected[64];
    snprintf(expected, sizeof expected, "%s is '%s', but must be", rows[i][0], rows[i][1]);
    setenv(rows[i][0], rows[i][1], 1);
    assert_refused((clune_context_desc){0}, CLUNE_INVALID, expected);
    unsetenv(rows[i][0]);
  }
  assert_refused((clune_context_desc){.default_float = CLUNE_INT8}, CLUNE_INVALID, "float32 or");
  assert_refused((clune_context_desc){.reserved = {1}}, CLUNE_INVALID, "reserved");
  assert_refused((clune_context_desc){.cache_dir = ""}, CLUNE_INVALID, "cache_dir is empty");
  assert_int_equal(clune_open(NULL, NULL, NULL), CLUNE_INVALID);
  assert_int_equal(clune_sync(NULL), CLUNE_INVALID);
}

static void sizes_are_read_and_written(void **state) {
  (void)state;
  static const struct {
    const char *text;
    uint64_t bytes;
  } rows[] = {{"4096", 4096}, {"2k", 2048},       {"1.5G", 1536 * MIB},
              {"7B", 7},      {"3 MiB", 3 * MIB}, {"1TB", MIB * MIB}};
  uint64_t bytes = 0;
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    assert_true(quantity_parse_bytes(rows[i].text, &bytes));
    assert_int_equal(bytes, rows[i].bytes);
  }
  assert_false(quantity_parse_bytes("1.5", &bytes) || quantity_parse_bytes("1,5G", &bytes));
  assert_string_equal(quantity_of_bytes(1023).text, "1023 bytes");
  assert_string_equal(quantity_of_bytes(1536 * MIB).text, "1.5 GiB");
  assert_string_equal(quantity_of_bytes(UINT64_MAX).text, "16 EiB");
}

static void float64_is_refused_where_it_is_missing(void **state) {
  (void)state;
  layer->limits.no_float64 = true;
  assert_refused((clune_context_desc){.default_float = CLUNE_FLOAT64}, CLUNE_UNSUPPORTED, "lacks");
  open_with((clune_context_desc){0});
  clune_dtype dtype = CLUNE_COMPLEX128;
  assert_fails(context_resolve_dtype(context, &dtype), CLUNE_UNSUPPORTED, "use complex64");
  dtype = CLUNE_AUTO;
  assert_ok(context_resolve_dtype(context, &dtype));
  assert_int_equal(dtype, CLUNE_FLOAT32);
  assert_true(adds_up(context, 2));
  Kernel *kernel = NULL;
  KernelRecipe recipe = {.name = "f", .source = "kernel void f(global double *a) { *a = 0; }"};
  assert_fails(kernel_get(context, &recipe, &kernel), CLUNE_BUILD, "no_float64");
}

static void note_close(clune_context *closing, void *block) {
  assert_true(context_is_open(closing));
  pool_give(closing, block);
}

static void close_frees_the_device_under_live_objects(void **state) {
  (void)state;
  open_with((clune_context_desc){0});
  assert_true(adds_up(context, 2));
  Block *block = take(MIB);
  context->attachments[RUNTIME_ATTACHMENTS] = (Attachment){take(KIB), NULL, note_close};
  assert_ok(clune_profile_begin(context));
  assert_ok(launch_adder(context, block, 2));
  clune_close(clune_retain(context));
  assert_int_equal(driver_layer_references(), 0);
  assert_null(block->memory);
  assert_fails(clune_sync(context), CLUNE_CLOSED, "the context is closed");
  pool_give(context, block);
  assert_int_equal(clune_stats(context)->bytes_live, 0);
  open_with((clune_context_desc){0});
  assert_true(adds_up(context, 2));
}

static void works_in_a_hosts_queue(void **state) {
  (void)state;
  clune_context *host = NULL;
  assert_int_equal(clune_open(NULL, &host, NULL), CLUNE_OK);
  cl_command_queue unordered = clCreateCommandQueue(host->opencl, host->device,
                                                    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  assert_refused((clune_context_desc){.opencl_queue = unordered}, CLUNE_INVALID, "in order");
  clReleaseCommandQueue(unordered);
  open_with((clune_context_desc){.opencl_queue = host->queue});
  assert_ptr_equal(context->opencl, host->opencl);
  clune_close(host);
  assert_true(adds_up(context, 2));
  assert_fails(clune_profile_begin(context), CLUNE_UNSUPPORTED, "CL_QUEUE_PROFILING_ENABLE");
}

static void a_lost_device_gives_errors(void **state) {
  (void)state;
  open_with((clune_context_desc){0});
  Block *block = take(KIB);
  for (int i = 0; i < 2000; i++) assert_ok(launch_adder(context, block, 2));
  fail_calls(NULL, CL_OUT_OF_RESOURCES, INT_MAX);
  for (int i = 0; i < 2000; i++)
    assert_fails(launch_adder(context, block, 2), CLUNE_DRIVER, "the device may be lost");
  assert_fails(clune_sync(context), CLUNE_DRIVER, "clFinish failed with CL_OUT_OF_RESOURCES (-5)");
  assert_false(adds_up(context, 2));
  assert_refused((clune_context_desc){0}, CLUNE_NO_DEVICE, "the driver failed with error -5");
  pool_give(context, block);
  close_context();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(chooses_by_position_name_and_type),
      TEST(the_descriptor_beats_the_environment),
      TEST(bad_settings_are_named),
      TEST(sizes_are_read_and_written),
      TEST(float64_is_refused_where_it_is_missing),
      TEST(close_frees_the_device_under_live_objects),
      TEST(works_in_a_hosts_queue),
      TEST(a_lost_device_gives_errors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
