/* Scripts that a host drives, and the restricted mode. */
#include "script.h"

#include <lauxlib.h>
#include <unistd.h>

static int start(void **state) {
  (void)state;
  return clune_open(&(clune_context_desc){.memory_limit = 8 << 20}, &context, NULL);
}

static void calls_with_numbers_and_arrays(void **state) {
  (void)state;
  new_script((clune_script_desc){0});
  assert_ok(clune_script_set(script, "gain", clune_scalar_operand(clune_integer(3))));
  load("function step(a, x) a[1] = x; return a * gain, x / 2, true, a end");
  assert_true(clune_script_has(script, "step") && !clune_script_has(script, "gain"));
  clune_array *array = filled(context, 4, 1);
  clune_operand arguments[] = {clune_array_operand(array), clune_scalar_operand(clune_real(5))};
  clune_operand results[5] = {0};
  assert_int_equal(clune_script_call(script, "step", arguments, 2, results, 5), CLUNE_SCRIPT);
  assert_contains(clune_script_error(script), "result 5 must be");
  assert_null(results[0].array);
  assert_int_equal(clune_script_call(script, "stop", NULL, 0, NULL, 0), CLUNE_INVALID);
  assert_ok(clune_script_call(script, "step", arguments, 2, results, 4));
  new_script((clune_script_desc){0});
  assert_true(element(array, 0) == 5 && element(results[0].array, 0) == 15);
  assert_true(results[1].scalar.real == 2.5 && results[2].scalar.kind == CLUNE_KIND_BOOL);
  assert_ok(clune_set(results[3].array, 1, clune_real(8)));
  assert_true(element(array, 1) == 8);
  clune_array_release(results[0].array);
  clune_array_release(results[3].array);
  clune_array_release(array);
}

static void counts_the_results_if_asked(void **state) {
  (void)state;
  new_script((clune_script_desc){0});
  load("function echo(...) return ... end");
  clune_operand arguments[3], results[2] = {0};
  for (int i = 0; i < 3; i++) arguments[i] = clune_scalar_operand(clune_integer(10 + i));
  size_t count = 9;
  for (size_t given = 0; given <= 2; given++) {
    assert_ok(clune_script_call_any(script, "echo", arguments, given, results, 2, &count));
    assert_int_equal(count, given);
  }
  assert_true(results[0].scalar.integer == 10 && results[1].scalar.integer == 11);
  assert_int_equal(clune_script_call_any(script, "echo", arguments, 3, results, 2, &count),
                   CLUNE_SCRIPT);
  assert_contains(clune_script_error(script), "gave 3 results, but the host takes at most 2");
  assert_int_equal(clune_script_call_any(script, "echo", NULL, 0, results, 2, NULL), CLUNE_INVALID);
}

static void reports_errors_with_tracebacks(void **state) {
  (void)state;
  new_script((clune_script_desc){0});
  load("local function inner() cl.zeros(-1) end\nfunction outer()\n inner()\nend");
  assert_int_equal(clune_script_call(script, "outer", NULL, 0, NULL, 0), CLUNE_SCRIPT);
  assert_contains(clune_script_error(script), "rules.lua:1: zeros:");
  assert_contains(clune_script_error(script), "\trules.lua:3:");
  load_fails("x = = 1", "rules.lua:1:");
  load_fails("error{}", "a table value");
  assert_int_equal(lua_gettop(clune_script_lua(script)), 0);
}

static void save(const char *path, const char *code) {
  FILE *file = fopen(path, "w");
  assert_true(file && fputs(code, file) >= 0 && fclose(file) == 0);
}

static void reloads_or_keeps_the_old_code(void **state) {
  (void)state;
  char path[] = "/tmp/clune-script-XXXXXX";
  close(mkstemp(path));
  new_script((clune_script_desc){.restricted = true});
  assert_int_equal(clune_script_reload(script), CLUNE_INVALID);
  save(path, "state.n = 10; function get() return state.n end; function gone() end");
  assert_ok(clune_script_load_file(script, path));
  save(path, "function get() return -1 end; error 'half way'");
  assert_int_equal(clune_script_reload(script), CLUNE_SCRIPT);
  assert_int_equal(integer_from("get"), 10);
  save(path, "return { get = function() return state.n + 1 end }");
  assert_ok(clune_script_reload(script));
  assert_false(clune_script_has(script, "gone"));
  unlink(path);
  assert_int_equal(clune_script_reload(script), CLUNE_FILE);
  assert_int_equal(integer_from("get"), 11);
}

static void reads_a_script_however_it_was_saved(void **state) {
  (void)state;
  char path[] = "/tmp/clune-script-XXXXXX";
  close(mkstemp(path));
  new_script((clune_script_desc){.restricted = true});
  save(path, "#!/usr/bin/env clune\rfunction get() return 1 end\r");
  assert_ok(clune_script_load_file(script, path));
  unlink(path);
  assert_int_equal(integer_from("get"), 1);
  static const uint16_t wide[] = u"\ufefffunction get() return #'\u00e9' end";
  assert_ok(clune_script_load(script, NULL, (const char *)wide, sizeof wide - sizeof *wide));
  assert_int_equal(integer_from("get"), 2);
}

static void takes_no_standard_function_for_the_scripts(void **state) {
  (void)state;
  for (int restricted = 0; restricted < 2; restricted++) {
    new_script((clune_script_desc){.restricted = restricted});
    load("function next() return 7 end");
    assert_false(clune_script_has(script, "load") || clune_script_has(script, "print"));
    assert_int_equal(clune_script_call(script, "load", NULL, 0, NULL, 0), CLUNE_INVALID);
    assert_int_equal(integer_from("next"), 7);
  }
}

static void keep_line(void *user, const char *line, size_t length) {
  snprintf(user, 32, "%.*s", (int)length, line);
}

static void a_restricted_script_lacks_what_it_should(void **state) {
  (void)state;
  char line[32] = "";
  new_script((clune_script_desc){.restricted = true, .print = keep_line, .print_user = line});
  load("assert(not (io or os or debug or package or dofile or loadfile or ('').dump))\n"
       "assert(require 'clune' == cl and load('return x', 'c', 't', { x = 1 })() == 1)\n"
       "assert(coroutine.wrap(function(a) return coroutine.yield(a + 1) end)(1) == 2)\n"
       "assert(select(2, xpcall(error, function(m) return m .. '!' end, 'x')) == 'x!')\n"
       "print(cl.ones(3):sum(), 'done')");
  assert_string_equal(line, "3.0\tdone");
  static const char *const refused[][2] = {
      {"require 'io'", "no module 'io'"},
      {"require 'clune.view'", "no module"},
      {"\x1bLua", "binary chunk"},
      {"assert(load('\\27Lua', 'x', 'b'))", "binary chunk"},
      {"setmetatable({}, { __gc = true })", "finalizer"},
      {"cl.open{}", "forbidden"},
      {"cl.load 'absent.npy'", "forbidden"},
      {"cl.save('absent/a.npy', cl.ones(1))", "forbidden"},
      {"cl.kernel 'kernel void k() {}'", "forbidden"},
      {"cl.program{ source = '' }", "forbidden"},
      {"cl.map{ inputs = 'int x', outputs = 'int r', body = 'r = x;' }", "forbidden"},
      {"cl.reduce{ inputs = 'int x', type = 'int', combine = 'a + b', neutral = '0' }",
       "forbidden"},
      {"cl.scan{ inputs = 'int x', type = 'int', combine = 'a + b', neutral = '0' }", "forbidden"},
      {"local t = {}; for i = 1, 9 do t[i] = cl.empty(1 << 20, 'uint8') end", "memory"}};
  for (size_t index = 0; index < COUNT_OF(refused); index++)
    load_fails(refused[index][0], refused[index][1]);
  assert_true(clune_stats(context)->bytes_peak <= 8 << 20);

  new_script((clune_script_desc){.restricted = true, .allow_source = true});
  load("cl.kernel 'kernel void k(global int *a) { a[get_global_id(0)] = 3; }'");
  load_fails("cl.kernel{ file = 'absent.cl' }", "forbidden");
}

static void catching_an_error_does_not_lift_a_limit(void **state) {
  (void)state;
  static const char *const hogs[][2] = {
      {"while true do end", "limit of 100000 instructions"},
      {"for _ = 1, 2 do pcall(coroutine.wrap(f)) end", "limit of"},
      {"local t = {}; for i = 1, 1e9 do t[i] = ('x'):rep(1000) end", "bytes of Lua memory"},
      {"return ('x'):rep(1 << 30)", "bytes of Lua memory"}};
  new_script((clune_script_desc){
      .restricted = true, .lua_memory_limit = 1 << 20, .instruction_limit = 100000});
  load("function sum() local s = 0; for i = 1, 20000 do s = s + i end; return s end");
  for (size_t hog = 0; hog < COUNT_OF(hogs); hog++)
    for (size_t catcher = 0; catcher < COUNT_OF(catchers); catcher++) {
      catch_fails(hogs[hog][0], catchers[catcher], hogs[hog][1]);
      assert_int_equal(integer_from("sum"), 200010000);
    }
  load("for i = 1, 5000 do local garbage = { ('x'):rep(1000) } end");
  clune_message why;
  clune_script *tiny = NULL;
  assert_int_equal(
      clune_script_new(context, &(clune_script_desc){.lua_memory_limit = 9}, &tiny, &why),
      CLUNE_INVALID);
  assert_contains(why.text, "empty script");
}

static int call_back_in(lua_State *L) {
  lua_pushinteger(L, clune_script_call(script, "inner", NULL, 0, NULL, 0));
  return 1;
}

static void a_call_from_inside_shares_the_count(void **state) {
  (void)state;
  new_script((clune_script_desc){.restricted = true, .instruction_limit = 10000});
  lua_register(clune_script_lua(script), "host", call_back_in);
  load("function inner() end; function once() return host() end");
  assert_int_equal(integer_from("once"), CLUNE_OK);
  load_fails("for _ = 1, 1e5 do host() end", "instructions");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(calls_with_numbers_and_arrays),
                                     cmocka_unit_test(counts_the_results_if_asked),
                                     cmocka_unit_test(reports_errors_with_tracebacks),
                                     cmocka_unit_test(reloads_or_keeps_the_old_code),
                                     cmocka_unit_test(reads_a_script_however_it_was_saved),
                                     cmocka_unit_test(takes_no_standard_function_for_the_scripts),
                                     cmocka_unit_test(a_restricted_script_lacks_what_it_should),
                                     cmocka_unit_test(catching_an_error_does_not_lift_a_limit),
                                     cmocka_unit_test(a_call_from_inside_shares_the_count)};
  return cmocka_run_group_tests(tests, start, finish);
}
