/* Devices, contexts, and what they can tell about their work. */
#include "module.h"
#include "module/library.h"

#include <stdio.h>
#include <string.h>

static void set_integer(lua_State *L, const char *key, uint64_t value) {
  lua_pushinteger(L, (lua_Integer)value);
  lua_setfield(L, -2, key);
}

static void set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

static void push_device(lua_State *L, clune_device_info device) {
  lua_createtable(L, 0, 6);
  set_string(L, "name", device.name);
  set_string(L, "platform", device.platform);
  set_string(L, "driver", device.driver);
  set_string(L, "type",
             device.type == CLUNE_DEVICE_GPU   ? "gpu"
             : device.type == CLUNE_DEVICE_CPU ? "cpu"
                                               : "other");
  set_integer(L, "memory", device.memory);
  set_integer(L, "max_group", device.max_group);
  lua_pushboolean(L, device.float64);
  lua_setfield(L, -2, "float64");
}

static int devices(Call *call) {
  size_t capacity, count = 16;
  clune_device_info *found;
  do {
    clune_message why;
    capacity = count;
    found = push_buffer(call, capacity, sizeof *found);
    if (clune_devices(found, capacity, &count, &why) != CLUNE_OK) raise_message(call, why.text);
  } while (count > capacity);
  lua_createtable(call->L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    push_device(call->L, found[i]);
    lua_rawseti(call->L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int device(Call *call) {
  push_device(call->L, *clune_device(call_context(call)));
  return 1;
}

static const char *read_device(Call *call, int options) {
  if (!push_option(call, options, "device")) return NULL;
  if (type_at(call, -1) == LUA_TSTRING) return check_string(call, -1, "option 'device'", NULL);
  if (type_at(call, -1) != LUA_TNUMBER)
    raise_type(call, -1, "option 'device'",
               "a position in cl.devices(), 'gpu', 'cpu' or part of a name");
  lua_Integer position = check_integer_in(call, -1, "option 'device'", 1, INT64_MAX);
  return lua_pushfstring(call->L, "%I", position);
}

/* Spelled as in CLUNE_MEMORY_LIMIT: "512M", "1.5G" or "2 GiB". 0 for anything else. */
static double parse_size(lua_State *L, const char *text) {
  static const char units[] = "KMGTkmgt";
  size_t length = strspn(text, "0123456789.");
  const char *rest = text + length + (text[length] == ' ');
  const char *unit = *rest ? strchr(units, *rest) : NULL;
  if (unit) rest += rest[1] == 'i' ? 2 : 1;
  if (rest[*rest == 'B' || *rest == 'b']) return 0;
  lua_pushlstring(L, text, length);
  double bytes = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return unit ? bytes * (double)((uint64_t)1024 << 10 * ((unit - units) % 4)) : bytes;
}

static uint64_t read_memory_limit(Call *call, int options) {
  static const char what[] = "option 'memory_limit'";
  if (!push_option(call, options, "memory_limit")) return 0;
  double bytes = type_at(call, -1) == LUA_TSTRING
                     ? parse_size(call->L, check_string(call, -1, what, NULL))
                     : lua_tonumber(call->L, -1);
  if (!(bytes >= 1 && bytes < 0x1p63))
    raise_type(call, -1, what, "a positive number of bytes, or a size such as '512M' or '2G'");
  return (uint64_t)bytes;
}

static void read_cache_dir(Call *call, int options, clune_context_desc *desc) {
  if (!push_option(call, options, "cache_dir")) return;
  if (!lua_toboolean(call->L, -1)) {
    desc->disk_cache = CLUNE_OFF;
    return;
  }
  need_files(call);
  if (type_at(call, -1) != LUA_TSTRING || lua_rawlen(call->L, -1) == 0)
    raise_type(call, -1, "option 'cache_dir'", "a path or false");
  desc->cache_dir = check_string(call, -1, "option 'cache_dir'", NULL);
}

static clune_switch read_switch(Call *call, int options, const char *key) {
  if (!push_option(call, options, key)) return CLUNE_DEFAULT;
  return option_bool(call, options, key, true) ? CLUNE_ON : CLUNE_OFF;
}

static clune_context_desc read_context_desc(Call *call) {
  static const char *const keys[] = {"device", "memory_limit", "max_group",    "cache_dir", "float",
                                     "fuse",   "small_arrays", "kernel_shape", NULL};
  static const char *const floats[] = {"float32", "float64", NULL};
  static const char *const shapes[] = {"gpu", "cpu", NULL};
  int options = check_options(call, 1, keys);
  clune_context_desc desc = {0};
  desc.device = read_device(call, options);
  desc.memory_limit = read_memory_limit(call, options);
  if (push_option(call, options, "max_group"))
    desc.max_group = (size_t)check_integer_in(call, -1, "option 'max_group'", 1, INT64_MAX);
  read_cache_dir(call, options, &desc);
  if (push_option(call, options, "float"))
    desc.default_float =
        check_enum(call, -1, "option 'float'", floats) ? CLUNE_FLOAT64 : CLUNE_FLOAT32;
  desc.fuse = read_switch(call, options, "fuse");
  desc.small_arrays = read_switch(call, options, "small_arrays");
  if (push_option(call, options, "kernel_shape"))
    desc.kernel_shape =
        check_enum(call, -1, "option 'kernel_shape'", shapes) ? CLUNE_DEVICE_CPU : CLUNE_DEVICE_GPU;
  return desc;
}

/* The scope keeps a reference, so that later calls get the engine's "closed" error. */
static int close_context(Call *call) {
  if (call->scope->context) clune_close(clune_retain(call->scope->context));
  return 0;
}

/* Opens the default context, so that a fault in the options shows here. */
static int configure(Call *call) {
  Scope *scope = call->state->default_scope;
  if (call->state->forbid_open) raise_error(call, "the host has forbidden opening contexts");
  clune_context_desc desc = read_context_desc(call);
  if (call->scope != scope || scope->context || scope->collected)
    raise_error(call,
                "must come before the default context's first use; for another context, use open");
  clune_message why;
  if (clune_open(&desc, &scope->context, &why) != CLUNE_OK) raise_message(call, why.text);
  return 0;
}

static int open_context(Call *call) {
  lua_State *L = call->L;
  if (call->state->forbid_open) raise_error(call, "the host has forbidden opening contexts");
  clune_context_desc desc = read_context_desc(call);
  luaL_checkstack(L, 8, NULL);
  Scope *scope = push_scope(L);
  push_module(L, -1);
  lua_getmetatable(L, -1);
  push_function(L, &(FunctionRow){"close", close_context, ANY_COUNT}, -3);
  lua_pushvalue(L, -1);
  lua_setfield(L, -4, "close");
  lua_setfield(L, -2, "__close");
  lua_pop(L, 1);
  clune_message why;
  if (clune_open(&desc, &scope->context, &why) != CLUNE_OK) raise_message(call, why.text);
  return 1;
}

static int copy_to(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  Scope *scope = given(call, 2) ? to_scope(call->L, 2) : NULL;
  if (!scope) raise_type(call, 2, "the target", "the module or a context from open");
  call->context = scope_context(call, scope);
  clune_array **result = push_array(call);
  ENGINE(call, clune_copy_to(array, call->context, result));
  return 1;
}

static int eval(Call *call) {
  clune_array *few[16];
  size_t count = (size_t)call->count;
  if (count == 0) return 0;
  clune_array **arrays = count <= 16 ? few : push_buffer(call, count, sizeof(clune_array *));
  for (int i = 0; i < call->count; i++) arrays[i] = check_target(call, i + 1, "each argument");
  ENGINE(call, clune_eval(arrays, count));
  if (arrays != few) lua_pop(call->L, 1);
  return call->count;
}

static int sync_queue(Call *call) {
  ENGINE(call, clune_sync(call_context(call)));
  return 0;
}

static int trim(Call *call) {
  ENGINE(call, clune_trim(call_context(call)));
  return 0;
}

static int stats(Call *call) {
  lua_State *L = call->L;
  (void)clune_flush(call_context(call));
  clune_counters counters = *clune_stats(call_context(call));
  lua_createtable(L, 0, 10);
  set_integer(L, "launches", counters.launches);
  set_integer(L, "compiles", counters.compiles);
  set_integer(L, "cache_hits", counters.cache_hits);
  set_integer(L, "allocations", counters.allocations);
  set_integer(L, "bytes_live", counters.bytes_live);
  set_integer(L, "bytes_pooled", counters.bytes_pooled);
  set_integer(L, "bytes_peak", counters.bytes_peak);
  set_integer(L, "uploads", counters.uploads);
  set_integer(L, "downloads", counters.downloads);
  set_integer(L, "traces", counters.traces);
  return 1;
}

static int now(Call *call) {
  lua_pushnumber(call->L, clune_now());
  return 1;
}

static int explain(Call *call) {
  static const ObjectType text_type = {"text", clune_free};
  if (type_at(call, 1) == LUA_TFUNCTION) return run_composite_method(call, "Extended");
  if (call->count > 1) raise_error(call, "takes at most 1 argument, got %d", call->count);
  clune_array *array = check_array(call, 1, "the input");
  void **owner = push_object(call, &text_type);
  char *source = NULL;
  ENGINE(call, clune_explain(array, &source));
  *owner = source;
  lua_pushstring(call->L, source);
  return 1;
}

static int profile_to_string(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  luaL_addstring(&text, "   calls     total ms      mean us  kernel");
  for (lua_Integer i = 1; lua_rawgeti(L, 1, i) == LUA_TTABLE; i++) {
    lua_getfield(L, -1, "calls");
    lua_getfield(L, -2, "seconds");
    lua_getfield(L, -3, "name");
    double calls = lua_tonumber(L, -3), seconds = lua_tonumber(L, -2);
    char line[256];
    snprintf(line, sizeof line, "\n%8.0f %12.3f %12.1f  %s", calls, seconds * 1e3,
             seconds * 1e6 / calls, lua_isstring(L, -1) ? lua_tostring(L, -1) : "?");
    lua_pop(L, 4);
    luaL_addstring(&text, line);
  }
  lua_pop(L, 1);
  luaL_pushresult(&text);
  return 1;
}

static int list_profile(lua_State *L) {
  const clune_profile_entry *entries = lua_touserdata(L, 1);
  int count = (int)lua_tointeger(L, 2);
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_createtable(L, 0, 3);
    set_string(L, "name", entries[i].name);
    set_integer(L, "calls", entries[i].calls);
    lua_pushnumber(L, entries[i].seconds);
    lua_setfield(L, -2, "seconds");
    lua_rawseti(L, -2, i + 1);
  }
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, profile_to_string);
  lua_setfield(L, -2, "__tostring");
  lua_setmetatable(L, -2);
  return 1;
}

/* The collector is paused, since a finalizer could close the context that owns the entries. */
static int push_profile(lua_State *L, const clune_profile_entry *entries, size_t count) {
  bool collecting = lua_gc(L, LUA_GCISRUNNING) > 0;
  if (collecting) lua_gc(L, LUA_GCSTOP);
  lua_pushcfunction(L, list_profile);
  lua_pushlightuserdata(L, (void *)entries);
  lua_pushinteger(L, (lua_Integer)count);
  int status = lua_pcall(L, 2, 1, 0);
  if (collecting) lua_gc(L, LUA_GCRESTART);
  return status == LUA_OK ? 1 : lua_error(L);
}

static int profile(Call *call) {
  lua_State *L = call->L;
  if (type_at(call, 1) != LUA_TFUNCTION) raise_type(call, 1, "the argument", "a function");
  ENGINE(call, clune_profile_begin(call_context(call)));
  lua_pushvalue(L, 1);
  int outcome = lua_pcall(L, 0, 0, 0);
  call->context = NULL;
  const clune_profile_entry *entries = NULL;
  size_t count = 0;
  clune_status status = clune_profile_end(call_context(call), &entries, &count);
  if (outcome != LUA_OK) return lua_error(L);
  if (status != CLUNE_OK) raise_message(call, clune_error(call->context));
  return push_profile(L, entries, count);
}

TOPIC(context) = {
    {"devices", devices, 0},
    {"device", device, 0},
    {"configure", configure, 1},
    {"open", open_context, 1},
    {"to", copy_to, 2, METHOD},
    {"eval", eval, ANY_COUNT, METHOD, .hands_on = true},
    {"sync", sync_queue, 0},
    {"trim", trim, 0},
    {"stats", stats, 0},
    {"now", now, 0},
    {"explain", explain, ANY_COUNT, METHOD},
    {"profile", profile, 1},
    {NULL},
};
