/* The engine's side of cl.compile, for bindings/lib/compile.lua. */
#include "ops/capture.h"

#include "module.h"

/* A set of the generators that the running capture has drawn from, which the record keeps alive. */
#define GENERATORS_KEY "clune.generators"

static void release_record(void *record) {
  clune_record_release(record);
}

static void release_nothing(void *handle) {
  (void)handle;
}

static const ObjectType record_type = {"record", release_record, (const FunctionRow[]){{NULL}}};
static const ObjectType holder_type = {"context", release_nothing, (const FunctionRow[]){{NULL}}};

void capture_generator(Call *call, int index, clune_rng *rng) {
  lua_State *L = call->L;
  index = lua_absindex(L, index);
  lua_getfield(L, LUA_REGISTRYINDEX, GENERATORS_KEY);
  lua_pushvalue(L, index);
  lua_pushlightuserdata(L, rng);
  lua_rawset(L, -3);
  lua_pop(L, 1);
  ENGINE(call, clune_capture_generator(call_context(call), rng));
}

/* An object of the calling table's context, or nothing while that is the unopened default one. */
static int hold_context(Call *call) {
  if (!call->scope->context) return 0;
  *push_object(call, &holder_type) = call_context(call);
  return 1;
}

/* Pushes room for `extra` more handles after those of the list. */
static clune_array **fetch_arrays(Call *call, int list, size_t extra, size_t *count) {
  *count = lua_rawlen(call->L, list);
  clune_array **arrays = push_buffer(call, *count + extra + 1, sizeof(clune_array *));
  for (size_t k = 0; k < *count; k++) {
    lua_rawgeti(call->L, list, (lua_Integer)k + 1);
    arrays[k] = check_target(call, -1, "an array");
    check_context(call, arrays[k]);
    lua_pop(call->L, 1);
  }
  return arrays;
}

/* Pushes a list of arrays with no handles yet, then the places for those, which it returns. */
static clune_array ***push_empty_arrays(Call *call, size_t count) {
  lua_createtable(call->L, (int)count, 0);
  clune_array ***places = push_buffer(call, count + 1, sizeof *places);
  for (size_t k = 0; k < count; k++) {
    places[k] = push_array(call);
    lua_rawseti(call->L, -3, (lua_Integer)k + 1);
  }
  return places;
}

/* (results) gives the record. */
static int end_capture(lua_State *L) {
  Call call = plain_call(L, "compile");
  call.context = call.state->capturing;
  size_t count = 0;
  clune_array **results = fetch_arrays(&call, 1, 0, &count);
  void **handle = push_object(&call, &record_type);
  clune_record *record = NULL;
  ENGINE(&call, clune_capture_end(call.context, results, count, &record));
  *handle = record;
  lua_getfield(L, LUA_REGISTRYINDEX, GENERATORS_KEY);
  lua_setiuservalue(L, -2, 1);
  return 1;
}

/* (arrays, body, holder): `body` takes the list of stand-ins, and gives that of the results. */
static int trace(Call *call) {
  lua_State *L = call->L;
  call->name = "compile";
  size_t count = 0;
  clune_array **arrays = fetch_arrays(call, 1, lua_rawlen(L, 1), &count);
  if (!count && given(call, 3)) check_object(call, 3, &holder_type);
  clune_context *context = call_context(call);
  lua_newtable(L);
  lua_setfield(L, LUA_REGISTRYINDEX, GENERATORS_KEY);
  lua_pushcfunction(L, end_capture);
  lua_pushvalue(L, 2);
  clune_array ***places = push_empty_arrays(call, count);
  ENGINE(call, clune_capture_begin(context, arrays, count, arrays + count));
  for (size_t k = 0; k < count; k++) *places[k] = arrays[count + k];
  lua_pop(L, 1);
  call->state->capturing = clune_retain(context);
  call->state->captures++;
  int status = lua_pcall(L, 1, 1, 0);
  if (status == LUA_OK) status = lua_pcall(L, 1, 1, 0);
  call->state->capturing = NULL;
  clune_capture_cancel(context);
  clune_release(context);
  call->context = NULL;
  return status == LUA_OK ? 1 : lua_error(L);
}

/* (record, arrays) gives the list of results, or nothing if the record is not for those arrays. */
static int replay(Call *call) {
  call->name = "compile";
  size_t count = lua_rawlen(call->L, 2);
  if (count) {
    lua_rawgeti(call->L, 2, 1);
    if (object_context(call, -1) != object_context(call, 1)) return 0;
  }
  clune_record *record = check_object(call, 1, &record_type);
  size_t result_count = clune_record_result_count(record);
  clune_array **arrays = fetch_arrays(call, 2, result_count, &count);
  if (!clune_record_suits(record, arrays, count)) return 0;
  clune_array ***places = push_empty_arrays(call, result_count);
  ENGINE(call, clune_replay(record, arrays, count, arrays + count));
  for (size_t k = 0; k < result_count; k++) *places[k] = arrays[count + k];
  lua_pop(call->L, 1);
  return 1;
}

static int is_capturing(Call *call) {
  lua_pushboolean(call->L, call->state->capturing != NULL);
  return 1;
}

static int refuse(Call *call) {
  call->name = "compile";
  raise_error(call, "%s", check_string(call, 1, "the message", NULL));
}

/* (from) gives an empty table with the same metatable, even if that is protected. */
static int table_like(Call *call) {
  lua_newtable(call->L);
  if (lua_getmetatable(call->L, 1)) lua_setmetatable(call->L, -2);
  return 1;
}

TOPIC(capture) = {{"hold_context", hold_context, 0, INTERNAL},
                  {"trace", trace, 3, INTERNAL},
                  {"replay", replay, 2, INTERNAL},
                  {"is_capturing", is_capturing, 0, INTERNAL},
                  {"refuse_compile", refuse, 1, INTERNAL},
                  {"table_like", table_like, 1, INTERNAL},
                  {NULL}};
