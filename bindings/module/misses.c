/* A name that the module lacks reads as nil, so that a script can test for a feature. The last such
 * name is noted, in case an error about that nil follows. */
#include "module/misses.h"

#include "binding.h"

#include <string.h>

/* The upvalues of add_hint. */
enum { SYMPTOM = 1, HINT };

/* The key of the table on top of the stack that `word` is a slip for, or NULL. */
static const char *nearest_key(lua_State *L, const char *word) {
  size_t count = 0;
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) count++;
  const char **names = lua_newuserdatauv(L, (count + 1) * sizeof *names, 0);
  size_t listed = 0;
  for (lua_pushnil(L); listed < count && lua_next(L, -3); lua_pop(L, 1))
    if (lua_type(L, -2) == LUA_TSTRING) names[listed++] = lua_tostring(L, -2);
  names[listed] = NULL;
  return nearest_name(word, names);
}

static int note_miss(lua_State *L) {
  if (!lua_istable(L, 1) || lua_type(L, 2) != LUA_TSTRING) return 0;
  lua_pushvalue(L, 1);
  const char *name = lua_tostring(L, 2), *nearest = nearest_key(L, name);
  lua_pushfstring(L, "a nil value (field '%s')", name);
  lua_setupvalue(L, lua_upvalueindex(1), SYMPTOM);
  lua_pushfstring(L, nearest ? "; did you mean '%s'?" : "", nearest);
  lua_setupvalue(L, lua_upvalueindex(1), HINT);
  return 0;
}

static int add_hint(lua_State *L) {
  const char *message = luaL_checkstring(L, 1);
  const char *symptom = lua_tostring(L, lua_upvalueindex(SYMPTOM));
  bool follows = symptom && strstr(message, symptom);
  lua_pushfstring(L, "%s%s", message, follows ? lua_tostring(L, lua_upvalueindex(HINT)) : "");
  return 1;
}

static void push_hint_function(lua_State *L) {
  if (lua_getfield(L, LUA_REGISTRYINDEX, HINT_FUNCTION) != LUA_TNIL) return;
  lua_pushliteral(L, "");
  lua_pushcclosure(L, add_hint, 2);
  lua_pushvalue(L, -1);
  lua_setfield(L, LUA_REGISTRYINDEX, HINT_FUNCTION);
}

void watch_misses(lua_State *L) {
  luaL_checkstack(L, 8, NULL);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
    if (lua_istable(L, -1)) watch_misses(L);
  lua_newtable(L);
  push_hint_function(L);
  lua_pushcclosure(L, note_miss, 1);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
}
