/* Stopping a script: its time limit, interrupts, and the memory that the engine keeps for it. */
#include "script.h"

#include <lauxlib.h>
#include <math.h>
#include <pthread.h>
#include <time.h>

static int start(void **state) {
  (void)state;
  return clune_open(&(clune_context_desc){.memory_limit = 64 << 20}, &context, NULL);
}

/* Builds the kernels of the endless loops, which a short limit leaves no time for. */
static const char healthy[] = "function check()\n"
                              "  local a = cl.ones { 512, 512 }\n"
                              "  a:assign(a * 0.5 + 1)\n"
                              "  return math.floor(a[7][7] * 2)\n"
                              "end";

static const char *const endless[] = {
    "while true do end", "while true do local _ = ('x'):rep(1 << 22) end",
    "local a = cl.ones { 512, 512 }; while true do a:assign(a * 0.5 + 1) end",
    "local a = cl.ones { 512, 512 }; while true do a:assign(a * 0.5 + 1); local _ = a[1][1] end"};

static void new_patient_script(clune_script_desc desc) {
  desc.instruction_limit = desc.restricted ? UINT64_MAX : 0;
  new_script((clune_script_desc){0});
  load(healthy);
  assert_int_equal(integer_from("check"), 3);
  new_script(desc);
  load(healthy);
}

/* On a busy machine even this little can be late. */
static void assert_works(void) {
  clune_operand result = {0};
  assert_ok(clune_sync(context));
  for (int tries = 0; clune_script_call(script, "check", NULL, 0, &result, 1); tries++) {
    assert_contains(clune_script_error(script), "time limit");
    assert_in_range(tries, 0, 50);
  }
  assert_int_equal(result.scalar.integer, 3);
}

static void a_time_limit_ends_a_call_whatever_is_caught(void **state) {
  (void)state;
  new_patient_script((clune_script_desc){.restricted = true, .time_limit = 0.03});
  for (size_t catcher = 0; catcher < COUNT_OF(catchers); catcher++)
    for (size_t loop = catcher % 2; loop < COUNT_OF(endless); loop += 2) {
      catch_fails(endless[loop], catchers[catcher], "time limit of 30 ms");
      assert_works();
    }
  new_patient_script((clune_script_desc){.time_limit = 0.03});
  catch_fails(endless[2], "while true do pcall(coroutine.wrap(f)) end", "time limit");
  assert_works();
}

static void a_time_limit_is_checked(void **state) {
  (void)state;
  const double wrong[] = {-1, NAN};
  for (size_t i = 0; i < COUNT_OF(wrong); i++) {
    clune_message why;
    clune_script *made = NULL;
    assert_int_equal(
        clune_script_new(context, &(clune_script_desc){.time_limit = wrong[i]}, &made, &why),
        CLUNE_INVALID);
    assert_contains(why.text, "time limit");
  }
}

static void *interrupt_soon(void *unused) {
  (void)unused;
  do nanosleep(&(struct timespec){0, 20000000}, NULL);
  while (!clune_script_interrupt(script));
  return NULL;
}

static void another_thread_ends_a_call(void **state) {
  (void)state;
  for (int restricted = 0; restricted < 2; restricted++) {
    new_patient_script((clune_script_desc){.restricted = restricted});
    for (size_t loop = 0; loop < COUNT_OF(endless); loop++) {
      pthread_t thread;
      assert_int_equal(pthread_create(&thread, NULL, interrupt_soon, NULL), 0);
      catch_fails(endless[loop], "while true do pcall(coroutine.wrap(f)) end", "was interrupted");
      pthread_join(thread, NULL);
      assert_false(clune_script_interrupt(script));
      assert_int_equal(integer_from("check"), 3);
    }
  }
  assert_false(clune_script_interrupt(NULL));
}

static int interrupt_from_inside(lua_State *L) {
  (void)L;
  assert_true(clune_script_interrupt(script));
  return 0;
}

static void an_interrupt_reaches_sorting_and_spares_the_results(void **state) {
  (void)state;
  new_script((clune_script_desc){.restricted = true});
  lua_register(clune_script_lua(script), "stop", interrupt_from_inside);
  load("local list, first = {}, setmetatable({}, { __lt = stop })\n"
       "for i = 1, 50000 do list[i] = -i end\n"
       "function sort() list[1] = first; table.sort(list) end\n"
       "function unsorted() return list[2] end\n"
       "function sorted() list[1] = 0; table.sort(list); return list[1] end\n"
       "function late() return cl.ones(3), stop() end");
  assert_int_equal(clune_script_call(script, "sort", NULL, 0, NULL, 0), CLUNE_SCRIPT);
  assert_int_equal(integer_from("unsorted"), -2);
  assert_int_equal(integer_from("sorted"), -50000);
  clune_operand result = {0};
  assert_int_equal(clune_script_call(script, "late", NULL, 0, &result, 1), CLUNE_SCRIPT);
  assert_null(result.array);
}

static int run_unlimited_script(lua_State *L) {
  clune_script *inner = NULL;
  assert_ok(clune_script_new(context, NULL, &inner, NULL));
  lua_pushinteger(L, clune_script_load(inner, NULL, "while true do end", 0));
  clune_script_release(inner);
  return 1;
}

static void a_limit_holds_in_another_script_that_the_call_leads_to(void **state) {
  (void)state;
  new_script((clune_script_desc){.time_limit = 0.03});
  lua_register(clune_script_lua(script), "other", run_unlimited_script);
  load_fails("other()", "time limit");
  assert_null(clune_budget_set(context, NULL));
}

static void a_debugger_keeps_its_hook(void **state) {
  (void)state;
  new_script((clune_script_desc){0});
  load("local lines = 0; debug.sethook(function() lines = lines + 1 end, 'l')\n"
       "function count()\n return lines\n end");
  int64_t before = integer_from("count");
  assert_true(integer_from("count") > before);
}

static void empty_arrays_show_nothing_of_others(void **state) {
  (void)state;
  static float secret[1 << 16];
  for (size_t i = 0; i < COUNT_OF(secret); i++) secret[i] = 7;
  clune_array *array = NULL;
  assert_ok(clune_from_host(context, &(clune_shape){1, {COUNT_OF(secret)}}, CLUNE_FLOAT32, secret,
                            &array));
  clune_array_release(array);
  new_script((clune_script_desc){.restricted = true});
  load("assert(cl.empty(1 << 16):tobytes() == ('\\0'):rep(1 << 18))");
}

static void what_the_engine_keeps_counts_as_memory(void **state) {
  (void)state;
  const char *const hoards[] = {
      "local a, kept = cl.ones(5000), {} for i = 1, 1e9 do kept[i] = a * 2 + i end",
      "cl.compile(function(x) while true do x = x:cumsum() end end)(cl.ones(9))",
      "local a, kept = cl.ones(9), {} for i = 1, 1e9 do\n"
      "  kept[i] = cl.compile(function(x) for _ = 1, 99 do x = x:cumsum() end return x end)\n"
      "  kept[i](a)\n"
      "end"};
  for (size_t i = 0; i < COUNT_OF(hoards); i++) {
    new_script((clune_script_desc){.restricted = true, .lua_memory_limit = 4 << 20});
    load_fails(hoards[i], "which counts pending expressions too");
    load("assert(#cl.ones(3) == 3)");
    assert_in_range(clune_host_bytes(context), 0, 1 << 20);
  }
}

static void work_beyond_the_time_limit_is_refused(void **state) {
  (void)state;
  new_script((clune_script_desc){.restricted = true, .time_limit = 20});
  const char *const huge[] = {"cl.ones(1):broadcast_to { 1 << 23, 1 << 23 }:sum()",
                              "cl.eval(cl.ones(1):broadcast_to { 9, 1 << 44 }:max(2))"};
  for (size_t i = 0; i < COUNT_OF(huge); i++) load_fails(huge[i], "past the time limit");
}

static void lua_kernels_are_allowed_alone_and_end(void **state) {
  (void)state;
  new_script((clune_script_desc){.restricted = true});
  load_fails("cl.each(1, function() end)", "forbidden");
  load_fails("cl.map(function(x) return x end)", "forbidden");
  new_script((clune_script_desc){.restricted = true, .allow_lua_kernels = true});
  load_fails("cl.kernel 'kernel void k() {}'", "forbidden");
  load_fails("cl.map { inputs = 'int x', body = ';' }", "forbidden");
  load_fails("cl.each(1, function() end, { check = false })", "without checks");
  load_fails("cl.each(999, function() while true do end end) cl.sync()", "longer than");
  load_fails("cl.each(9, function() ::again:: goto again end) cl.sync()", "longer than");
  load("local a = cl.zeros(3) cl.each(3, function(i) a[i] = i end) assert(a:sum() == 6)");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_time_limit_ends_a_call_whatever_is_caught),
      cmocka_unit_test(a_time_limit_is_checked),
      cmocka_unit_test(another_thread_ends_a_call),
      cmocka_unit_test(an_interrupt_reaches_sorting_and_spares_the_results),
      cmocka_unit_test(a_limit_holds_in_another_script_that_the_call_leads_to),
      cmocka_unit_test(lua_kernels_are_allowed_alone_and_end),
      cmocka_unit_test(what_the_engine_keeps_counts_as_memory),
      cmocka_unit_test(work_beyond_the_time_limit_is_refused),
      cmocka_unit_test(a_debugger_keeps_its_hook),
      cmocka_unit_test(empty_arrays_show_nothing_of_others)};
  return cmocka_run_group_tests(tests, start, finish);
}
