/* A hook that keeps a demo's code answerable to its window. */
#include "system.h"

#include <string.h>

/* Few enough that a loop of slow device calls is still seen often. */
enum { INSTRUCTIONS = 100 };

static const double look_interval = 0.1;

typedef struct Watch {
  double next_look;
  bool stopping;
} Watch;

/* Its address is the key, in the registry, of a Watch whose user value is the `look` function. */
static const char watch_key;

static bool is_own_code(const lua_Debug *place) {
  static const char prefix[] = "=[clune] ";
  return place->currentline < 0 || strncmp(place->source, prefix, sizeof prefix - 1) == 0;
}

/* With the watch on top of the stack. */
static void look(lua_State *L, Watch *watch, const lua_Debug *place) {
  watch->next_look = clune_now() + look_interval;
  lua_getiuservalue(L, -1, 1);
  if (is_own_code(place))
    lua_pushnil(L);
  else
    lua_pushfstring(L, "%s, line %d", place->short_src, place->currentline);
  watch->stopping = lua_pcall(L, 1, 1, 0) == LUA_OK && lua_toboolean(L, -1);
  lua_pop(L, 1);
}

/* Only the demo's own code is stopped, so that the viewer's and the library's is never left half
 * done. It is stopped at every instruction, which no pcall outlasts. A coroutine inherits this. */
static void hook(lua_State *L, lua_Debug *place) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &watch_key);
  Watch *watch = lua_touserdata(L, -1);
  if (watch && (watch->stopping || clune_now() >= watch->next_look)) {
    lua_getinfo(L, "Sl", place);
    if (!watch->stopping) look(L, watch, place);
  }
  lua_pop(L, 1);
  bool stopping = watch && watch->stopping;
  int count = stopping ? 1 : INSTRUCTIONS;
  if (lua_gethook(L) == hook && lua_gethookcount(L) != count)
    lua_sethook(L, hook, LUA_MASKCOUNT, count);
  if (!stopping || is_own_code(place)) return;
  lua_pushliteral(L, "stopped by the viewer");
  lua_error(L);
}

/* watch(action, look, eager) calls `action`, and meanwhile ten times a second `look` with the place
 * in the demo's code, if any. Once that gives true, the demo's code fails. With `eager` it also
 * looks after calls, since each may be a build. A hook that the host has set stays instead. */
int watch_call(lua_State *L) {
  bool eager = lua_toboolean(L, 3);
  lua_settop(L, 2);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &watch_key);
  Watch *watch = lua_newuserdatauv(L, sizeof *watch, 1);
  *watch = (Watch){clune_now() + look_interval};
  lua_pushvalue(L, 2);
  lua_setiuservalue(L, -2, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &watch_key);
  if (!lua_gethook(L))
    lua_sethook(L, hook, LUA_MASKCOUNT | (eager ? LUA_MASKRET : 0), INSTRUCTIONS);
  lua_pushvalue(L, 1);
  int status = lua_pcall(L, 0, 0, 0);
  if (lua_gethook(L) == hook) lua_sethook(L, NULL, 0, 0);
  lua_pushvalue(L, 3);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &watch_key);
  return status == LUA_OK ? 0 : lua_error(L);
}
