/* Scripts, for a host with no Lua code of its own. */
#include "host/host.h"
#include "host/limits.h"
#include "host/sandbox.h"
#include "load.h"

#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTIONS_KEY "clune.script"
#define STANDARD_KEY "clune.standard"

enum { DEFAULT_MEMORY = 64 << 20, DEFAULT_INSTRUCTIONS = 100000000, MOST_VALUES = 10000 };

struct clune_script {
  lua_State *L;
  clune_script_desc desc;
  Limits limits;
  int depth;  /* of calls; the host's own functions may call back in */
  char *path; /* for reloading */
  char error[8192];
};

/* The arguments of a public call, on their way into protected mode. */
typedef struct Request {
  clune_script *script;
  clune_status failure; /* what an error is to be reported as */
  const char *name, *code;
  size_t length;
  const clune_operand *arguments;
  clune_operand *results;
  size_t argument_count, result_count;
  bool takes_any; /* then `result_count` starts as the most, and becomes how many there are */
} Request;

static clune_status refuse(clune_script *script, clune_status status, const char *cause) {
  if (script) snprintf(script->error, sizeof script->error, "%s", cause);
  return status;
}

/* Runs none of the script's code: it may be called from the hook, where nothing is counted. */
static int add_traceback(lua_State *L) {
  const char *message = lua_tostring(L, 1);
  if (!message && lua_istable(L, 1)) {
    lua_pushliteral(L, "message");
    if (lua_rawget(L, 1) == LUA_TSTRING) message = lua_tostring(L, -1);
  }
  if (!message) message = lua_pushfstring(L, "an error with a %s value", luaL_typename(L, 1));
  lua_Debug frame;
  if (lua_getstack(L, 2, &frame))
    luaL_traceback(L, L, message, 1);
  else
    lua_pushstring(L, message);
  return 1;
}

static clune_status note_failure(Request *request, int outcome) {
  clune_script *script = request->script;
  const char *message = lua_type(script->L, -1) == LUA_TSTRING ? lua_tostring(script->L, -1) : "";
  const char *traceback = strstr(message, "\nstack traceback:");
  char cause[160];
  if (!limits_passed(script->L, cause, sizeof cause))
    return refuse(script, outcome == LUA_ERRMEM ? CLUNE_HOST_MEMORY : request->failure, message);
  snprintf(script->error, sizeof script->error, "%s%s", cause, traceback ? traceback : "");
  return CLUNE_SCRIPT;
}

static clune_status run(lua_CFunction step, Request *request) {
  clune_script *script = request->script;
  lua_State *L = script->L;
  if (!lua_checkstack(L, 3)) return refuse(script, CLUNE_HOST_MEMORY, "the Lua stack is full");
  if (!script->depth) limits_begin(L);
  int top = lua_gettop(L);
  request->failure = CLUNE_SCRIPT;
  lua_pushcfunction(L, add_traceback);
  lua_pushcfunction(L, step);
  lua_pushlightuserdata(L, request);
  script->depth++;
  int outcome = lua_pcall(L, 1, 0, top + 1);
  script->depth--;
  clune_status status = outcome == LUA_OK ? CLUNE_OK : note_failure(request, outcome);
  lua_settop(L, top);
  if (!script->depth) limits_end(L);
  return status;
}

static int print_to_host(lua_State *L) {
  const clune_script_desc *desc = lua_touserdata(L, lua_upvalueindex(1));
  int count = lua_gettop(L);
  luaL_Buffer line;
  luaL_buffinit(L, &line);
  for (int index = 1; index <= count; index++) {
    if (index > 1) luaL_addchar(&line, '\t');
    luaL_tolstring(L, index, NULL);
    luaL_addvalue(&line);
  }
  luaL_pushresult(&line);
  if (desc->print) desc->print(desc->print_user, lua_tostring(L, -1), lua_rawlen(L, -1));
  return 0;
}

/* Keeps the globals that no script or host has set, such as `load`, by name. */
static void note_standard_globals(lua_State *L) {
  lua_newtable(L);
  lua_pushglobaltable(L);
  for (lua_pushnil(L); lua_next(L, -2);) lua_setfield(L, -4, lua_tostring(L, -2));
  lua_pop(L, 1);
  lua_setfield(L, LUA_REGISTRYINDEX, STANDARD_KEY);
}

static int prepare(lua_State *L) {
  const Request *request = lua_touserdata(L, 1);
  clune_script_desc *desc = &request->script->desc;
  if (desc->restricted) open_restricted_libraries(L);
  if (!desc->restricted) luaL_openlibs(L);
  push_hosted_module(L, &(clune_lua_desc){.context = request->script->limits.context,
                                          .no_files = desc->restricted,
                                          .no_source = desc->restricted && !desc->allow_source,
                                          .no_contexts = desc->restricted});
  lua_setglobal(L, "cl");
  ModuleState *module = get_module_state(L);
  module->allow_lua_kernels = desc->allow_lua_kernels;
  module->hide_leftovers = desc->restricted;
  lua_newtable(L);
  lua_setglobal(L, "state");
  lua_newtable(L);
  lua_setfield(L, LUA_REGISTRYINDEX, FUNCTIONS_KEY);
  if (desc->restricted || desc->print) {
    lua_pushlightuserdata(L, desc);
    lua_pushcclosure(L, print_to_host, 1);
    lua_setglobal(L, "print");
  }
  note_standard_globals(L);
  return 0;
}

static clune_status start(clune_script *script) {
  const clune_script_desc *desc = &script->desc;
  if (!(desc->time_limit >= 0))
    return refuse(script, CLUNE_INVALID, "the time limit must be zero or more seconds");
  script->L = limits_new_state(&script->limits);
  if (!script->L) return refuse(script, CLUNE_HOST_MEMORY, "out of host memory");
  clune_status status = run(prepare, &(Request){script});
  if (status != CLUNE_OK) return status;
  Limits *limits = &script->limits;
  limits->memory_limit = desc->lua_memory_limit;
  limits->instruction_limit = desc->instruction_limit;
  limits->time_limit = desc->time_limit;
  if (desc->restricted && !limits->memory_limit) limits->memory_limit = DEFAULT_MEMORY;
  if (desc->restricted && !limits->instruction_limit)
    limits->instruction_limit = DEFAULT_INSTRUCTIONS;
  if (!limits->memory_limit || limits->memory <= limits->memory_limit) return CLUNE_OK;
  snprintf(script->error, sizeof script->error,
           "the Lua memory limit is below the %zu bytes that an empty script needs",
           limits->memory);
  limits->memory_limit = 0;
  return CLUNE_INVALID;
}

clune_status clune_script_new(clune_context *context, const clune_script_desc *desc,
                              clune_script **script, clune_message *why) {
  if (!context || !script)
    return fail_with(why, CLUNE_INVALID, "a script needs a context and a place for the result");
  clune_script *made = calloc(1, sizeof *made);
  if (!made) return fail_with(why, CLUNE_HOST_MEMORY, "out of host memory");
  if (desc) made->desc = *desc;
  made->limits.context = clune_retain(context);
  clune_status status = start(made);
  if (status == CLUNE_OK) {
    *script = made;
    return CLUNE_OK;
  }
  fail_with(why, status, made->error);
  clune_script_release(made);
  return status;
}

void clune_script_release(clune_script *script) {
  if (!script) return;
  if (script->L) lua_close(script->L);
  clune_release(script->limits.context);
  free(script->path);
  free(script);
}

bool clune_script_interrupt(clune_script *script) {
  return script && limits_interrupt(&script->limits);
}

const char *clune_script_error(const clune_script *script) {
  return script ? script->error : "the script is NULL";
}

lua_State *script_state(clune_script *script) {
  return script->L;
}

static void push_chunk(lua_State *L, Request *request) {
  const char *mode = request->script->desc.restricted ? "t" : NULL;
  if (request->code) lua_pushlstring(L, request->code, request->length);
  int outcome = (request->code ? load_script_text : load_script)(L, request->name, mode);
  if (outcome == LUA_ERRFILE) request->failure = CLUNE_FILE;
  if (outcome != LUA_OK) lua_error(L);
}

static void push_fresh_globals(lua_State *L) {
  lua_newtable(L);
  lua_createtable(L, 0, 1);
  lua_pushglobaltable(L);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
}

static int load(lua_State *L) {
  Request *request = lua_touserdata(L, 1);
  push_fresh_globals(L);
  int globals = lua_gettop(L);
  push_chunk(L, request);
  lua_pushvalue(L, globals);
  if (!lua_setupvalue(L, -2, 1)) lua_pop(L, 1);
  lua_call(L, 0, 1);
  limits_enforce(L);
  lua_pushvalue(L, lua_istable(L, -1) ? -1 : globals);
  lua_setfield(L, LUA_REGISTRYINDEX, FUNCTIONS_KEY);
  return 0;
}

clune_status clune_script_load(clune_script *script, const char *name, const char *code,
                               size_t length) {
  if (!script || !code) return refuse(script, CLUNE_INVALID, "the code is NULL");
  return run(load, &(Request){script, .name = name ? name : "script", .code = code,
                              .length = length ? length : strlen(code)});
}

clune_status clune_script_load_file(clune_script *script, const char *path) {
  if (!script || !path) return refuse(script, CLUNE_INVALID, "the path is NULL");
  char *copy = strdup(path);
  if (!copy) return refuse(script, CLUNE_HOST_MEMORY, "out of host memory");
  free(script->path);
  script->path = copy;
  return clune_script_reload(script);
}

clune_status clune_script_reload(clune_script *script) {
  if (!script || !script->path) return refuse(script, CLUNE_INVALID, "no file has been loaded");
  return run(load, &(Request){script, .name = script->path});
}

static void push_operand(Call *call, clune_operand operand) {
  if (operand.array) push_shared_array(call, operand.array);
  if (!operand.array) push_scalar(call, operand.scalar);
}

static int set_global(lua_State *L) {
  const Request *request = lua_touserdata(L, 1);
  Call call = plain_call(L, request->name);
  push_operand(&call, *request->arguments);
  lua_setglobal(L, request->name);
  return 0;
}

clune_status clune_script_set(clune_script *script, const char *name, clune_operand value) {
  if (!script || !name) return refuse(script, CLUNE_INVALID, "the name is NULL");
  return run(set_global, &(Request){script, .name = name, .arguments = &value});
}

/* A script's globals inherit Lua's own functions, which a host's hook may be named like. */
static bool push_named_function(lua_State *L, const char *name) {
  lua_getfield(L, LUA_REGISTRYINDEX, STANDARD_KEY);
  lua_getfield(L, -1, name);
  lua_getfield(L, LUA_REGISTRYINDEX, FUNCTIONS_KEY);
  return lua_getfield(L, -1, name) == LUA_TFUNCTION && !lua_rawequal(L, -1, -3);
}

static int count_function(lua_State *L) {
  Request *request = lua_touserdata(L, 1);
  request->result_count = push_named_function(L, request->name);
  return 0;
}

bool clune_script_has(clune_script *script, const char *function) {
  Request request = {script, .name = function};
  return script && function && run(count_function, &request) == CLUNE_OK && request.result_count;
}

/* A result that is ready for the host, while Lua still owns its handle. */
typedef struct Result {
  clune_array **slot;
  clune_scalar scalar;
} Result;

static Result read_result(Call *call, int index, size_t position) {
  Result result = {0};
  clune_array *array = to_array(call, index);
  if (array) result.slot = push_shared_array(call, array);
  if (!array && !to_scalar(call, index, &result.scalar))
    raise_error(call, "result %zu must be a number, a boolean or an array, got %s", position + 1,
                push_description(call, index));
  return result;
}

static void hand_over_results(lua_State *L, const Request *request) {
  Call call = plain_call(L, request->name);
  size_t count = request->result_count;
  Result *results = push_buffer(&call, count, sizeof *results);
  for (size_t position = 0; position < count; position++)
    results[position] = read_result(&call, call.count + 1 - (int)(count - position), position);
  limits_enforce(L);
  for (size_t position = 0; position < count; position++) {
    const Result *result = &results[position];
    request->results[position] =
        (clune_operand){result->slot ? *result->slot : NULL, result->scalar};
    if (result->slot) *result->slot = NULL;
  }
}

static void count_results(lua_State *L, Request *request, int base) {
  size_t count = (size_t)(lua_gettop(L) - base);
  if (count > request->result_count)
    luaL_error(L, "%s: gave %d results, but the host takes at most %d", request->name, (int)count,
               (int)request->result_count);
  request->result_count = count;
}

static int call_function(lua_State *L) {
  Request *request = lua_touserdata(L, 1);
  int room = (int)(request->argument_count + 2 * request->result_count);
  luaL_checkstack(L, room + LUA_MINSTACK, NULL);
  Call call = plain_call(L, request->name);
  if (!push_named_function(L, request->name)) {
    request->failure = CLUNE_INVALID;
    return luaL_error(L, "the script has no function '%s'", request->name);
  }
  int base = lua_gettop(L) - 1;
  for (size_t position = 0; position < request->argument_count; position++)
    push_operand(&call, request->arguments[position]);
  lua_call(L, (int)request->argument_count,
           request->takes_any ? LUA_MULTRET : (int)request->result_count);
  if (request->takes_any) count_results(L, request, base);
  hand_over_results(L, request);
  return 0;
}

static clune_status run_call(Request *request) {
  clune_script *script = request->script;
  if (!script || !request->name || (request->argument_count && !request->arguments) ||
      (request->result_count && !request->results))
    return refuse(script, CLUNE_INVALID, "the function's name, arguments or results are NULL");
  if (request->argument_count > MOST_VALUES || request->result_count > MOST_VALUES)
    return refuse(script, CLUNE_INVALID, "too many arguments or results");
  return run(call_function, request);
}

clune_status clune_script_call(clune_script *script, const char *function,
                               const clune_operand *arguments, size_t argument_count,
                               clune_operand *results, size_t result_count) {
  return run_call(&(Request){script, .name = function, .arguments = arguments, .results = results,
                             .argument_count = argument_count, .result_count = result_count});
}

clune_status clune_script_call_any(clune_script *script, const char *function,
                                   const clune_operand *arguments, size_t argument_count,
                                   clune_operand *results, size_t capacity, size_t *count) {
  if (!count) return refuse(script, CLUNE_INVALID, "the place for the count is NULL");
  Request request = {script,
                     .name = function,
                     .arguments = arguments,
                     .results = results,
                     .argument_count = argument_count,
                     .result_count = capacity,
                     .takes_any = true};
  clune_status status = run_call(&request);
  if (status == CLUNE_OK) *count = request.result_count;
  return status;
}
