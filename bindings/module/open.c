/* Builds the module's table from the topics' rows and the library's composites. */
#include "array/array.h"
#include "function_lists.h"
#include "module.h"
#include "module/library.h"
#include "module/misses.h"

#include <clune_lua.h>
#include <string.h>

#define DECLARE_TOPIC(name) extern const FunctionRow name##_functions[];
#define LIST_TOPIC(name) name##_functions,

TOPIC_TABLE(DECLARE_TOPIC)
static const FunctionRow *const topics[] = {TOPIC_TABLE(LIST_TOPIC) NULL};

void set_function(lua_State *L, const char *name) {
  const char *dot = strchr(name, '.');
  if (!dot) {
    lua_setfield(L, -2, name);
    return;
  }
  const char *table = lua_pushlstring(L, name, (size_t)(dot - name));
  luaL_getsubtable(L, -3, table);
  lua_pushvalue(L, -3);
  lua_setfield(L, -2, dot + 1);
  lua_pop(L, 3);
}

void add_topics(lua_State *L, int scope_index, unsigned kinds) {
  for (const FunctionRow *const *topic = topics; *topic; topic++)
    for (const FunctionRow *row = *topic; row->name; row++) {
      if (!(kinds & 1U << row->kind)) continue;
      push_function(L, row, scope_index);
      set_function(L, row->name);
    }
}

/* A driver that is still running kernels can crash the process as it exits. */
static int finish_and_exit(lua_State *L) {
  finish_queues(L);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
  return lua_gettop(L);
}

static void wrap_os_exit(lua_State *L) {
  int top = lua_gettop(L);
  if (lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) == LUA_TTABLE &&
      lua_getfield(L, -1, "os") == LUA_TTABLE && lua_getfield(L, -1, "exit") == LUA_TFUNCTION) {
    lua_pushcclosure(L, finish_and_exit, 1);
    lua_setfield(L, -2, "exit");
  }
  lua_settop(L, top);
}

static void prepare_state(lua_State *L) {
  ModuleState *state = get_module_state(L);
  if (state->array_type) return;
  push_default_scope(L);
  push_methods(L, &array_type);
  add_topics(L, lua_absindex(L, -2), 1U << METHOD);
  add_composites(L, lua_absindex(L, -2), 1U << METHOD);
  lua_pop(L, 2);
  wrap_os_exit(L);
  state->array_type = &array_type;
}

void push_module(lua_State *L, int scope_index) {
  scope_index = lua_absindex(L, scope_index);
  luaL_checkstack(L, 8, NULL);
  prepare_state(L);
  lua_newtable(L);
  add_topics(L, scope_index, 1U << FUNCTION | 1U << METHOD);
  add_composites(L, scope_index, 1U << FUNCTION | 1U << METHOD);
  watch_misses(L);
  lua_pushstring(L, clune_version());
  lua_setfield(L, -2, "version");
  lua_pushlightuserdata(L, NULL);
  lua_setfield(L, -2, "null");
  set_table_scope(L, -1, scope_index);
}

int luaopen_clune(lua_State *L) {
  luaL_checkversion(L);
  push_default_scope(L);
  push_module(L, -1);
  lua_remove(L, -2);
  return 1;
}
