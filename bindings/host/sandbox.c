#include "host/sandbox.h"

#include "host/limits.h"

#include <lualib.h>

extern const char embedded_host_restrict_lua[];

static int charge_coroutine(lua_State *L) {
  limits_count_coroutine(L);
  return 0;
}

static int is_stopped(lua_State *L) {
  lua_pushboolean(L, limits_passed(L, NULL, 0));
  return 1;
}

static int is_less(lua_State *L) {
  limits_enforce(L);
  lua_pushboolean(L, lua_compare(L, 1, 2, LUA_OPLT));
  return 1;
}

/* Left to itself, table.sort runs no instruction for as long as it takes. */
static int sort(lua_State *L) {
  enum { SHORT_LIST = 1 << 15 };
  if (lua_istable(L, 1) && lua_isnoneornil(L, 2) && lua_rawlen(L, 1) > SHORT_LIST) {
    lua_settop(L, 1);
    lua_pushcfunction(L, is_less);
  }
  return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

static void watch_sorting(lua_State *L) {
  lua_getglobal(L, LUA_TABLIBNAME);
  lua_getfield(L, -1, "sort");
  lua_pushcclosure(L, sort, 1);
  lua_setfield(L, -2, "sort");
  lua_pop(L, 1);
}

void open_restricted_libraries(lua_State *L) {
  static const luaL_Reg libraries[] = {
      {LUA_GNAME, luaopen_base},       {LUA_COLIBNAME, luaopen_coroutine},
      {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
      {LUA_MATHLIBNAME, luaopen_math}, {LUA_UTF8LIBNAME, luaopen_utf8}};
  for (size_t index = 0; index < sizeof libraries / sizeof *libraries; index++) {
    luaL_requiref(L, libraries[index].name, libraries[index].func, true);
    lua_pop(L, 1);
  }
  watch_sorting(L);
  load_embedded(L, embedded_host_restrict_lua, "restrict");
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  lua_pushcfunction(L, is_stopped);
  lua_pushcfunction(L, charge_coroutine);
  lua_call(L, 3, 0);
}
