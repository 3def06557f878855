/* The calls that share a Lua state with the host. libclune-script leaves them out. */
#include "host/host.h"

/* Calls `function` with `data`, and leaves its one result. */
static clune_status push_protected(lua_State *L, lua_CFunction function, const void *data,
                                   clune_message *why) {
  if (!L) return fail_with(why, CLUNE_INVALID, "the Lua state is NULL");
  if (!lua_checkstack(L, 2)) return fail_with(why, CLUNE_HOST_MEMORY, "the Lua stack is full");
  lua_pushcfunction(L, function);
  lua_pushlightuserdata(L, (void *)data);
  int outcome = lua_pcall(L, 1, 1, 0);
  if (outcome == LUA_OK) return CLUNE_OK;
  const char *cause = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "a Lua error";
  clune_status status =
      fail_with(why, outcome == LUA_ERRMEM ? CLUNE_HOST_MEMORY : CLUNE_SCRIPT, cause);
  lua_pop(L, 1);
  return status;
}

static int open_module(lua_State *L) {
  push_hosted_module(L, lua_touserdata(L, 1));
  return 1;
}

clune_status clune_lua_open(lua_State *L, const clune_lua_desc *desc, clune_message *why) {
  return push_protected(L, open_module, desc ? desc : &(clune_lua_desc){0}, why);
}

static int share_array(lua_State *L) {
  Call call = plain_call(L, "clune_lua_push_array");
  push_shared_array(&call, lua_touserdata(L, 1));
  return 1;
}

clune_status clune_lua_push_array(lua_State *L, clune_array *array, clune_message *why) {
  if (!array) return fail_with(why, CLUNE_INVALID, "the array is NULL");
  return push_protected(L, share_array, array, why);
}

static int fetch_array(lua_State *L) {
  Call call = plain_call(L, "clune_lua_to_array");
  lua_pushlightuserdata(L, to_array(&call, 1));
  return 1;
}

clune_array *clune_lua_to_array(lua_State *L, int index) {
  if (!L || lua_type(L, index) != LUA_TUSERDATA || !lua_checkstack(L, 2)) return NULL;
  index = lua_absindex(L, index);
  lua_pushcfunction(L, fetch_array);
  lua_pushvalue(L, index);
  clune_array *array = lua_pcall(L, 1, 1, 0) == LUA_OK ? lua_touserdata(L, -1) : NULL;
  lua_pop(L, 1);
  return array;
}

lua_State *clune_script_lua(clune_script *script) {
  return script ? script_state(script) : NULL;
}
