/* The path of every call: the trampoline and its errors. */
#include "collector.h"
#include "module.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define EMBEDDED_PREFIX "=[clune] "

/* Trailing nils are allowed, since a wrapper passes on what it was not given. */
static void refuse_extra_arguments(Call *call, int most) {
  while (call->count > most && lua_isnil(call->L, call->count)) call->count--;
  if (call->count <= most) return;
  bool numbers = lua_type(call->L, call->count) == LUA_TNUMBER && most > 1 &&
                 lua_type(call->L, most) == LUA_TNUMBER;
  raise_error(call, "takes at most %d argument%s, got %d%s", most, most == 1 ? "" : "s",
              call->count, numbers ? "; several sizes or axes go in one list, as in {2, 3}" : "");
}

int run_bound(lua_State *L, const Bound *bound) {
  ModuleState *state = bound->scope->state;
  if (state->turnover && !bound->row.hands_on) collect_before_call(L, state);
  uint64_t epoch = state->epoch;
  Call call = {.L = L,
               .name = bound->row.name,
               .variant = bound->row.variant,
               .count = lua_gettop(L),
               .state = state,
               .scope = bound->scope,
               .pins = collector_state(L) >= 0};
  int most = bound->row.most_arguments;
  if (most != ANY_COUNT && call.count > most) refuse_extra_arguments(&call, most);
  int results = bound->row.function(&call);
  /* A binding that ran other bindings may have outlived the context it began with. */
  if (call.context && state->epoch == epoch) collect_after_call(L, state, call.context);
  state->epoch += call.pins;
  return results;
}

static int trampoline(lua_State *L) {
  return run_bound(L, lua_touserdata(L, lua_upvalueindex(1)));
}

const char *function_name(lua_State *L, int index) {
  if (lua_tocfunction(L, index) != trampoline) return NULL;
  lua_getupvalue(L, index, 1);
  const Bound *bound = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return bound->row.name;
}

Bound *push_bound(lua_State *L, const FunctionRow *row, int scope_index) {
  scope_index = lua_absindex(L, scope_index);
  Bound *bound = lua_newuserdatauv(L, sizeof *bound, 1);
  *bound = (Bound){*row, lua_touserdata(L, scope_index)};
  lua_pushvalue(L, scope_index);
  lua_setiuservalue(L, -2, 1);
  return bound;
}

Bound *push_function(lua_State *L, const FunctionRow *row, int scope_index) {
  Bound *bound = push_bound(L, row, scope_index);
  lua_pushcclosure(L, trampoline, 1);
  return bound;
}

/* While the state closes there is no interrupted function, and no later chance to release. */
bool is_pinned(lua_State *L, const ModuleState *state, uint64_t epoch) {
  lua_Debug interrupted;
  return epoch == state->epoch && lua_getstack(L, 1, &interrupted);
}

void load_embedded(lua_State *L, const char *source, const char *name) {
  const char *chunk_name = lua_pushfstring(L, EMBEDDED_PREFIX "%s", name);
  if (luaL_loadbufferx(L, source, strlen(source), chunk_name, "t") != LUA_OK) lua_error(L);
  lua_remove(L, -2);
}

/* Returns whether embedded Lua stands between the script and the running function. */
static bool push_script_position(lua_State *L) {
  lua_Debug frame;
  bool is_nested = false;
  for (int level = 1; lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "Sl", &frame);
    if (frame.currentline <= 0) continue;
    if (strncmp(frame.source, EMBEDDED_PREFIX, strlen(EMBEDDED_PREFIX)) == 0) {
      is_nested = true;
      continue;
    }
    lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
    return is_nested;
  }
  lua_pushliteral(L, "");
  return is_nested;
}

void raise_message(Call *call, const char *message) {
  lua_State *L = call->L;
  luaL_checkstack(L, 8, NULL);
  /* Copied first: an allocation can run a finalizer, whose own failure would replace the text. */
  message = lua_pushstring(L, message);
  size_t length = strlen(call->name);
  if (strncmp(message, call->name, length) == 0 && strncmp(message + length, ": ", 2) == 0)
    message += length + 2;
  bool used_colon = call->count > 0 && lua_istable(L, 1) && to_scope(L, 1);
  const char *composite = push_script_position(L) ? call->state->composite : NULL;
  lua_pushfstring(L, "%s: %s%s", composite ? composite : call->name, message,
                  used_colon ? "; a context's functions are called with '.', not ':'" : "");
  lua_concat(L, 2);
  call->state->epoch += call->pins;
  lua_error(L);
  __builtin_unreachable();
}

void raise_error(Call *call, const char *format, ...) {
  char message[4096];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  raise_message(call, message);
}

void raise_type(Call *call, int index, const char *what, const char *expected) {
  raise_error(call, "%s must be %s, got %s", what, expected, push_description(call, index));
}

bool must_retry(Call *call, clune_status status, bool retried) {
  const clune_context *capturing = call->state->capturing;
  if (status == CLUNE_OK && capturing && call->context && call->context != capturing)
    raise_error(call, "a compiled function can use one context only: that of its arguments, or "
                      "else that of compile");
  if (status == CLUNE_OK) return false;
  clune_context *context = call_context(call);
  if (status != CLUNE_DEVICE_MEMORY || retried || collector_state(call->L) <= 0)
    raise_message(call, clune_error(context));
  collect_fully(call->L, context);
  return true;
}

void need_files(Call *call) {
  if (call->state->forbid_files) raise_error(call, "the host has forbidden access to files");
}

void need_source(Call *call) {
  /* The library's only source is what it writes for Lua kernels. */
  if (call->state->allow_lua_kernels && call->scope == call->state->library_scope) return;
  if (call->state->forbid_source) raise_error(call, "the host has forbidden kernel source");
}
