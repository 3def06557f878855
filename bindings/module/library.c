/* Each composite is a C function that picks the context, and has loader.lua run the rest. */
#include "module/library.h"

#include "function_lists.h"
#include "module.h"

#include <lualib.h>
#include <string.h>

#define LOADER_KEY "clune.library"

#define DECLARE_FILE(name) extern const char embedded_lib_##name##_lua[];
#define LIST_FILE(name) {"lib." #name, embedded_lib_##name##_lua},
#define LIST_COMPOSITE(file, owner, name) {"lib." #file, #owner, #name, #owner "." #name},

extern const char embedded_module_loader_lua[], embedded_module_signature_lua[];
LIBRARY_FILE_TABLE(DECLARE_FILE)

static const struct {
  const char *name, *text;
} files[] = {{"module.signature", embedded_module_signature_lua},
             LIBRARY_FILE_TABLE(LIST_FILE){NULL}};

static const struct {
  const char *file, *owner, *name, *full_name;
} composites[] = {COMPOSITE_TABLE(LIST_COMPOSITE){NULL}};

/* (name, environment) gives the chunk and the text of that file. */
static int load_file(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  for (size_t i = 0; files[i].name; i++) {
    if (strcmp(files[i].name, name) != 0) continue;
    load_embedded(L, files[i].text, name);
    lua_pushvalue(L, 2);
    lua_setupvalue(L, -2, 1);
    lua_pushstring(L, files[i].text);
    return 2;
  }
  return luaL_error(L, "the library has no file '%s'", name);
}

static int open_libraries(lua_State *L) {
  static const luaL_Reg libraries[] = {
      {"math", luaopen_math}, {"table", luaopen_table}, {"string", luaopen_string}};
  lua_pushcfunction(L, luaopen_base);
  lua_call(L, 0, 1);
  for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
    lua_pushcfunction(L, libraries[i].func);
    lua_call(L, 0, 1);
    lua_setfield(L, -2, libraries[i].name);
  }
  return 0;
}

/* The library has standard functions of its own, since a host may open none and a script may
 * replace any. Opening them writes to the globals and to the strings' metatable. */
static void push_private_globals(lua_State *L) {
  lua_newtable(L);
  int private = lua_gettop(L);
  lua_pushliteral(L, "");
  bool had_metatable = lua_getmetatable(L, -1);
  lua_pushglobaltable(L);
  bool collecting = lua_gc(L, LUA_GCISRUNNING) > 0;
  if (collecting) lua_gc(L, LUA_GCSTOP);
  lua_pushvalue(L, private);
  lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
  lua_pushcfunction(L, open_libraries);
  int status = lua_pcall(L, 0, 0, 0);
  if (status != LUA_OK) lua_replace(L, private);
  lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
  if (had_metatable) lua_setmetatable(L, -2);
  if (collecting) lua_gc(L, LUA_GCRESTART);
  lua_settop(L, private);
  if (status != LUA_OK) lua_error(L);
}

/* A function of the composite's file, its full name and then its arguments. */
static void push_loader(lua_State *L, ModuleState *state) {
  if (lua_getfield(L, LUA_REGISTRYINDEX, LOADER_KEY) == LUA_TFUNCTION) return;
  lua_pop(L, 1);
  Scope *scope = push_scope(L);
  int scope_index = lua_gettop(L);
  load_embedded(L, embedded_module_loader_lua, "module.loader");
  push_private_globals(L);
  lua_setupvalue(L, -2, 1);
  push_module(L, scope_index);
  lua_newtable(L);
  add_topics(L, scope_index, 1U << INTERNAL);
  lua_pushcfunction(L, load_file);
  lua_call(L, 3, 1);
  lua_remove(L, scope_index);
  /* A finalizer may have got here first. */
  if (lua_getfield(L, LUA_REGISTRYINDEX, LOADER_KEY) == LUA_TFUNCTION) {
    lua_remove(L, -2);
    return;
  }
  lua_copy(L, -2, -1);
  lua_setfield(L, LUA_REGISTRYINDEX, LOADER_KEY);
  state->library_scope = scope;
}

/* That of the first array among the arguments, or in a list there; else that of the function's
 * table, which is NULL while the default context is not open. */
static clune_context *find_context(Call *call) {
  lua_State *L = call->L;
  clune_context *context = NULL;
  for (int index = 1; !context && index <= call->count; index++)
    context = object_context(call, index);
  for (int index = 1; !context && index <= call->count; index++) {
    size_t length = lua_istable(L, index) ? lua_rawlen(L, index) : 0;
    for (size_t i = 1; !context && i <= length; i++) {
      lua_rawgeti(L, index, (lua_Integer)i);
      context = object_context(call, -1);
      lua_pop(L, 1);
    }
  }
  return context ? context : call->scope->context;
}

static int run_composite(Call *call) {
  lua_State *L = call->L;
  ModuleState *state = call->state;
  luaL_checkstack(L, 16, NULL);
  if (call->scope->collected) raise_error(call, "the context is closed");
  if (lua_istable(L, 1) && to_scope(L, 1)) raise_error(call, "got a context as its first argument");
  push_loader(L, state);
  lua_pushstring(L, composites[call->variant].file);
  lua_pushstring(L, composites[call->variant].full_name);
  Scope *scope = state->library_scope;
  clune_context *outer_context = scope->context, *context = find_context(call);
  const char *outer_name = state->composite;
  lua_rotate(L, 1, 3);
  scope->context = clune_retain(context);
  if (!outer_name) state->composite = call->name;
  int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
  state->composite = outer_name;
  if (scope->context) clune_release(scope->context);
  scope->context = outer_context;
  call->context = NULL;
  return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

int run_composite_method(Call *call, const char *owner) {
  lua_settop(call->L, call->count);
  for (call->variant = 0; composites[call->variant].name; call->variant++)
    if (strcmp(composites[call->variant].owner, owner) == 0 &&
        strcmp(composites[call->variant].name, call->name) == 0)
      return run_composite(call);
  raise_error(call, "the library has no such method");
}

void add_composites(lua_State *L, int scope_index, unsigned kinds) {
  for (int i = 0; composites[i].name; i++) {
    const char *owner = composites[i].owner;
    FunctionKind kind = strcmp(owner, "methods") == 0 ? METHOD : FUNCTION;
    bool is_of_object = owner[0] >= 'A' && owner[0] <= 'Z';
    if (is_of_object || !(kinds & 1U << kind)) continue;
    bool is_top = kind == METHOD || strcmp(owner, "cl") == 0;
    const char *name = is_top ? composites[i].name : composites[i].full_name;
    push_function(L, &(FunctionRow){name, run_composite, ANY_COUNT, kind, i}, scope_index);
    set_function(L, name);
  }
}
