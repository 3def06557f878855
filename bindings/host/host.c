#include "host/host.h"

#include <stdio.h>

clune_status fail_with(clune_message *why, clune_status status, const char *cause) {
  if (why) snprintf(why->text, sizeof why->text, "%s", cause);
  return status;
}

void push_hosted_module(lua_State *L, const clune_lua_desc *desc) {
  luaL_checkversion(L);
  ModuleState *state = get_module_state(L);
  Scope *scope = state->default_scope;
  if (desc->context && scope->context && scope->context != desc->context)
    luaL_error(L, "clune already has another context in this Lua state");
  luaL_requiref(L, "clune", luaopen_clune, false);
  if (!scope->context) scope->context = clune_retain(desc->context);
  state->forbid_files |= desc->no_files;
  state->forbid_source |= desc->no_source;
  state->forbid_open |= desc->no_contexts;
}

clune_array **push_shared_array(Call *call, clune_array *array) {
  call->context = clune_array_context(array);
  clune_array **slot = push_array(call);
  ENGINE(call, clune_view(array, slot));
  return slot;
}
