/* The kernel table, launches and profiles. */
#include "fixture.h"

#include "runtime/held_launch.h"
#include "runtime/hopper.h"

static const char tile_source[] =
    "kernel void tile(global int *a) {\n"
    "  local int values[GROUP * 64];\n"
    "  int at = get_local_id(0);\n"
    "  for (int i = 0; i < 64; i++) values[i * GROUP + at] = i + a[0] * 0;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  if (at == 0) a[1] = GROUP + values[a[0] * GROUP];\n"
    "}\n"
    "kernel void other(global int *a) { a[0] = 7; }\n";

static Kernel *get(KernelRecipe recipe) {
  Kernel *kernel = NULL;
  assert_ok(kernel_get(context, &recipe, &kernel));
  return kernel;
}

static uint64_t builds(void) {
  return clune_stats(context)->compiles + clune_stats(context)->cache_hits;
}

static void assert_group(clune_context_desc desc, int expected) {
  open_with(desc);
  Kernel *kernel = get((KernelRecipe){.name = "tile", .source = tile_source, .group = 128});
  assert_int_equal(kernel->group, expected);
  Block *block = take(KIB);
  int values[2] = {5, 0};
  assert_ok(transfer_upload(context, block->memory, 0, values, sizeof values));
  assert_ok(launch_groups(context, kernel, &MEMORY_ARGUMENT(block->memory), 1, 1));
  assert_ok(transfer_download(context, block->memory, 0, values, sizeof values));
  assert_int_equal(values[1], expected + 5);
  pool_give(context, block);
}

static void the_group_fits_the_device_and_the_kernel(void **state) {
  (void)state;
  assert_group((clune_context_desc){0}, 128);
  assert_group((clune_context_desc){.max_group = 3}, 3);
  layer->limits = (DeviceLimits){.group = 3};
  assert_group((clune_context_desc){0}, 3);
  layer->limits = (DeviceLimits){.kernel_group = 100};
  assert_group((clune_context_desc){0}, 64);
}

static void the_group_fits_the_local_memory(void **state) {
  (void)state;
  open_with((clune_context_desc){0});
  cl_ulong reported = 0;
  clGetKernelWorkGroupInfo(
      get((KernelRecipe){.name = "tile", .source = tile_source, .group = 128})->handle,
      context->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof reported, &reported, NULL);
  if (!reported) skip();                             /* PoCL 6.0 says that of every kernel */
  layer->limits = (DeviceLimits){.local = 24 * KIB}; /* a driver may add a few bytes of its own */
  assert_group((clune_context_desc){0}, 64);
  layer->limits = (DeviceLimits){.local = 100};
  open_with((clune_context_desc){.max_group = 3});
  Kernel *kernel = NULL;
  KernelRecipe recipe = {.name = "tile", .source = tile_source, .group = 128};
  assert_fails(kernel_get(context, &recipe, &kernel), CLUNE_UNSUPPORTED, "100 bytes of local");
}

static void kernels_are_found_by_their_whole_key(void **state) {
  (void)state;
  open_with((clune_context_desc){0});
  assert_true(adds_up(context, 2) && adds_up(context, 3));
  int amount = 2;
  long calls = layer->calls;
  assert_string_equal(get(adder_recipe(&amount))->name, "add");
  assert_true(layer->calls == calls && builds() == 2);
  Kernel *tile = get((KernelRecipe){.name = "tile", .source = tile_source, .group = 128});
  Kernel *other = get((KernelRecipe){"other", "a label", tile_source, .group = 128});
  assert_ptr_not_equal(tile->handle, other->handle);
  assert_string_equal(other->name, "a label");
  assert_int_equal(builds(), 3);
}

static void the_table_drops_the_least_recently_used(void **state) {
  (void)state;
  open_with((clune_context_desc){0});
  int amount = 2, favourite = -1;
  KernelRecipe recipe = adder_recipe(&amount);
  recipe.key = &favourite;
  cl_kernel kept = get(recipe)->handle;
  for (int key = 0; key < 3 * KERNEL_LIMIT; key++) {
    recipe.key = &key;
    get(recipe);
    recipe.key = &favourite;
    long calls = layer->calls;
    assert_true(get(recipe)->handle == kept && layer->calls == calls);
  }
  assert_int_equal(layer->references[HANDLE_KERNEL], KERNEL_LIMIT);
}

static void failures_name_their_cause(void **state) {
  (void)state;
  open_with((clune_context_desc){0});
  Kernel *kernel = NULL;
  KernelRecipe broken = {.name = "f", .source = "kernel void f(global int *a) { *a = missing; }"};
  assert_fails(kernel_get(context, &broken, &kernel), CLUNE_BUILD, "missing");
  assert_null(kernel);
  int amount = 2;
  char wrong = 0;
  kernel = get(adder_recipe(&amount));
  assert_fails(launch_groups(context, kernel, &ARGUMENT(wrong), 1, 1), CLUNE_DRIVER,
               "cannot set argument 0 of add");
  Block *block = take(KIB);
  assert_ok(launch_adder(context, block, amount));
  layer->limits.kernel_group = 1;
  cl_int refusal = CL_SUCCESS;
  LaunchRange range = {1, {0}, {2}, {2}};
  assert_fails(launch_range(context, kernel->handle, "add", &range, &refusal), CLUNE_DRIVER,
               "cannot launch add");
  assert_int_equal(refusal, CL_INVALID_WORK_GROUP_SIZE);
  assert_int_equal(clune_stats(context)->launches, 1);
  pool_give(context, block);
}

static void a_profile_times_kernels_by_name(void **state) {
  (void)state;
  open_with((clune_context_desc){0});
  Block *block = take(16 * MIB);
  const clune_profile_entry *entries = NULL;
  size_t count = 0;
  int value = 0;
  assert_fails(clune_profile_end(context, &entries, &count), CLUNE_INVALID, "no profile");
  assert_ok(launch_adder(context, block, 2));
  assert_ok(clune_profile_begin(context));
  assert_fails(clune_profile_begin(context), CLUNE_INVALID, "do not nest");
  assert_ok(launch_foreign_begin(context));
  assert_ok(transfer_fill(context, block->memory, 0, 16 * MIB, &value, sizeof value));
  assert_ok(launch_foreign_end(context, "library"));
  for (int i = 0; i < 1000; i++) assert_ok(launch_adder(context, block, 2));
  assert_true(layer->references[HANDLE_EVENT] < 200);
  assert_ok(clune_profile_end(context, &entries, &count));
  assert_true(count == 2 && entries[0].seconds >= entries[1].seconds && entries[1].seconds > 0);
  for (size_t i = 0; i < count; i++)
    assert_int_equal(entries[i].calls, strcmp(entries[i].name, "add") == 0 ? 1000 : 1);
  assert_ok(transfer_download(context, block->memory, 0, &value, sizeof value));
  assert_int_equal(value, 2000);
  assert_int_equal(layer->references[HANDLE_QUEUE], 1);
  pool_give(context, block);
}

static void a_held_launch_outlasts_evictions(void **state) {
  (void)state;
  open_with((clune_context_desc){0});
  Block *block = take(KIB);
  static HeldLaunch held;
  KernelRecipe recipe = {.name = "other", .source = tile_source};
  held_launch_keep(context, &held, get(recipe), &MEMORY_ARGUMENT(block->memory), 1, 1);
  int value = 0;
  recipe.key = &value;
  recipe.key_size = sizeof value;
  for (; value < KERNEL_LIMIT + 1; value++) get(recipe);
  assert_ok(held_launch_start(context, &held, &ARGUMENT(value), 0));
  assert_ok(transfer_download(context, block->memory, 0, &value, sizeof value));
  assert_int_equal(value, 7);
  assert_int_equal(clune_stats(context)->launches, 1);
  pool_give(context, block);
}

static void only_marked_ptx_for_hopper_is_amended(void **state) {
  (void)state;
  Text text = {0};
  assert_false(hopper_amend(".target sm_89\n" HOPPER_MARK "a;\n", &text));
  assert_false(hopper_amend(".target sm_90\na;\n", &text));
  assert_true(
      hopper_amend(".target sm_90, x\n" HOPPER_MARK "a;\n// b\n" HOPPER_MARK "c;\n", &text));
  assert_string_equal(text.bytes, ".target sm_90a, x\na;\n// b\nc;\n");
  text_free(&text);
  open_with((clune_context_desc){0});
  Kernel *kernel = NULL;
  KernelRecipe recipe = {.name = "other", .source = tile_source, .for_hopper = true};
  assert_int_equal(kernel_get(context, &recipe, &kernel), CLUNE_BUILD);
  assert_non_null(strstr(clune_error(context), "sm_90a"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_group_fits_the_device_and_the_kernel),
      TEST(the_group_fits_the_local_memory),
      TEST(kernels_are_found_by_their_whole_key),
      TEST(the_table_drops_the_least_recently_used),
      TEST(a_held_launch_outlasts_evictions),
      TEST(only_marked_ptx_for_hopper_is_amended),
      TEST(failures_name_their_cause),
      TEST(a_profile_times_kernels_by_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
