/* One script on one context, for the tests that drive it. */
#ifndef TESTS_EMBED_SCRIPT_H
#define TESTS_EMBED_SCRIPT_H

#include "host.h"

#define COUNT_OF(list) (sizeof(list) / sizeof *(list))

static clune_context *context;
static clune_script *script;

static inline int finish(void **state) {
  (void)state;
  clune_script_release(script);
  clune_close(context);
  return 0;
}

static inline void new_script(clune_script_desc desc) {
  clune_script_release(script);
  script = NULL;
  assert_ok(clune_script_new(context, &desc, &script, NULL));
}

static inline void load(const char *code) {
  if (clune_script_load(script, "rules.lua", code, 0)) fail_msg("%s", clune_script_error(script));
}

static inline void load_fails(const char *code, const char *cause) {
  if (clune_script_load(script, "rules.lua", code, 0) != CLUNE_SCRIPT) fail_msg("ran: %s", code);
  assert_contains(clune_script_error(script), cause);
}

static inline int64_t integer_from(const char *function) {
  clune_operand result;
  if (clune_script_call(script, function, NULL, 0, &result, 1))
    fail_msg("%s", clune_script_error(script));
  return result.scalar.integer;
}

/* Ways to run `f` and catch its error. */
static const char *const catchers[] = {
    "f()",
    "pcall(f)",
    "while true do pcall(f) end",
    "while true do xpcall(f, f) end",
    "xpcall(error, f)",
    "load(f)",
    "while true do coroutine.resume(coroutine.create(f)) end",
    "local x <close> = setmetatable({}, { __close = f }); f()",
    "coroutine.wrap(function() local x <close> = setmetatable({}, { __close = f }); f() end)()",
    "return pcall(f)"};

static inline void catch_fails(const char *body, const char *catcher, const char *cause) {
  char code[512];
  snprintf(code, sizeof code, "local function f() %s end %s", body, catcher);
  load_fails(code, cause);
}

#endif
