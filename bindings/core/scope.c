/* What the module keeps for each Lua state, and which context a call works in. */
#include "module.h"

#include <clune_lua.h>

/* The state is found by name because optional modules have their own copies of this file. */
#define STATE_KEY "clune.state"
#define SCOPE_METATABLE "clune.scope"

/* The state's user values. The sets have weak keys. */
enum { DEFAULT_SCOPE = 1, SET_OF_SCOPES, SCOPES_BY_TABLE, STATE_VALUE_COUNT = SCOPES_BY_TABLE };

static void push_state_value(lua_State *L, int which) {
  lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY);
  lua_getiuservalue(L, -1, which);
  lua_remove(L, -2);
}

static void visit_scopes(lua_State *L, void (*visit)(Scope *scope)) {
  push_state_value(L, SET_OF_SCOPES);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) visit(lua_touserdata(L, -2));
  lua_pop(L, 1);
}

static void finish_scope(Scope *scope) {
  if (scope->context) (void)clune_sync(scope->context);
}

static void release_scope(Scope *scope) {
  clune_context *context = scope->context;
  scope->context = NULL;
  scope->collected = true;
  if (context) clune_release(context);
}

void finish_queues(lua_State *L) {
  visit_scopes(L, finish_scope);
}

/* A scope outlasts its table while the context has arrays, so that finish_queues still finds it. */
static int collect_scope(lua_State *L) {
  Scope *scope = luaL_checkudata(L, 1, SCOPE_METATABLE);
  if (scope->context &&
      (clune_stats(scope->context)->bytes_live > 0 || is_pinned(L, scope->state, scope->epoch)))
    luaL_setmetatable(L, SCOPE_METATABLE);
  else
    release_scope(scope);
  return 0;
}

/* Runs in lua_close, after the finalizers of all arrays, and ends the scopes that lingered. */
static int collect_state(lua_State *L) {
  finish_queues(L);
  visit_scopes(L, release_scope);
  return 0;
}

static Scope *push_scope_of(lua_State *L, ModuleState *state, int set_index) {
  Scope *scope = lua_newuserdatauv(L, sizeof *scope, 0);
  *scope = (Scope){.state = state};
  luaL_setmetatable(L, SCOPE_METATABLE);
  lua_pushvalue(L, -1);
  lua_pushboolean(L, true);
  lua_rawset(L, set_index);
  return scope;
}

Scope *push_scope(lua_State *L) {
  ModuleState *state = get_module_state(L);
  push_state_value(L, SET_OF_SCOPES);
  Scope *scope = push_scope_of(L, state, lua_gettop(L));
  lua_remove(L, -2);
  return scope;
}

void push_default_scope(lua_State *L) {
  get_module_state(L);
  push_state_value(L, DEFAULT_SCOPE);
}

static void push_weak_set(lua_State *L) {
  lua_newtable(L);
  lua_createtable(L, 0, 1);
  lua_pushliteral(L, "k");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
}

static void push_finalizing_metatable(lua_State *L, lua_CFunction finalizer) {
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, finalizer);
  lua_setfield(L, -2, "__gc");
}

/* Nothing refers to the state, or finalizes it, until no allocation is left to fail. */
static ModuleState *make_state(lua_State *L) {
  luaL_checkstack(L, 8, NULL);
  push_finalizing_metatable(L, collect_scope);
  lua_setfield(L, LUA_REGISTRYINDEX, SCOPE_METATABLE);
  ModuleState *state = lua_newuserdatauv(L, sizeof *state, STATE_VALUE_COUNT);
  *state = (ModuleState){.epoch = 1};
  int index = lua_gettop(L);
  push_weak_set(L);
  lua_setiuservalue(L, index, SCOPES_BY_TABLE);
  push_weak_set(L);
  state->default_scope = push_scope_of(L, state, lua_gettop(L));
  lua_setiuservalue(L, index, DEFAULT_SCOPE);
  lua_setiuservalue(L, index, SET_OF_SCOPES);
  push_finalizing_metatable(L, collect_state);
  lua_pushvalue(L, index);
  lua_setfield(L, LUA_REGISTRYINDEX, STATE_KEY);
  lua_setmetatable(L, index);
  lua_pop(L, 1);
  return state;
}

ModuleState *get_module_state(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY);
  ModuleState *state = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return state ? state : make_state(L);
}

void set_table_scope(lua_State *L, int table_index, int scope_index) {
  table_index = lua_absindex(L, table_index);
  scope_index = lua_absindex(L, scope_index);
  push_state_value(L, SCOPES_BY_TABLE);
  lua_pushvalue(L, table_index);
  lua_pushvalue(L, scope_index);
  lua_rawset(L, -3);
  lua_pop(L, 1);
}

Scope *to_scope(lua_State *L, int index) {
  index = lua_absindex(L, index);
  get_module_state(L);
  push_state_value(L, SCOPES_BY_TABLE);
  lua_pushvalue(L, index);
  lua_rawget(L, -2);
  Scope *scope = lua_touserdata(L, -1);
  lua_pop(L, 2);
  return scope;
}

/* Arrays get their methods when the module opens, so whatever can make one opens it first. */
static ModuleState *require_module(lua_State *L) {
  ModuleState *state = get_module_state(L);
  if (state->array_type) return state;
  lua_pushcfunction(L, luaopen_clune);
  lua_call(L, 0, 0);
  return state;
}

Call plain_call(lua_State *L, const char *name) {
  ModuleState *state = require_module(L);
  return (Call){
      .L = L, .name = name, .count = lua_gettop(L), .state = state, .scope = state->default_scope};
}

void add_functions(lua_State *L, const FunctionRow *rows) {
  require_module(L);
  push_default_scope(L);
  for (const FunctionRow *row = rows; row->name; row++) {
    push_function(L, row, -1);
    lua_setfield(L, -3, row->name);
  }
  lua_pop(L, 1);
}

clune_context *scope_context(Call *call, Scope *scope) {
  if (scope == call->state->library_scope && !scope->context) scope = call->state->default_scope;
  if (scope->collected) raise_error(call, "the context is closed");
  if (call->pins) scope->epoch = call->state->epoch;
  clune_message why;
  if (!scope->context && clune_open(NULL, &scope->context, &why) != CLUNE_OK)
    raise_message(call, why.text);
  return scope->context;
}

clune_context *call_context(Call *call) {
  for (int index = 1; !call->context && index <= call->count; index++)
    call->context = object_context(call, index);
  if (!call->context) call->context = scope_context(call, call->scope);
  return call->context;
}

clune_context *opened_default_context(const Call *call) {
  return call->state->default_scope->context;
}
