/* a:fetch(), a read that does not wait. */
#include "binding.h"

#include <stdlib.h>

/* Once the bytes are the object's user value, the read has ended and `reading` is NULL. */
typedef struct Fetch {
  clune_reading *reading;
} Fetch;

static const ObjectType fetch_type;

static int ready(Call *call) {
  const Fetch *fetch = check_object(call, 1, &fetch_type);
  lua_pushboolean(call->L, clune_read_ready(fetch->reading));
  return 1;
}

static int get(Call *call) {
  Fetch *fetch = check_object(call, 1, &fetch_type);
  if (lua_getiuservalue(call->L, 1, 1) == LUA_TSTRING) return 1;
  const void *elements = NULL;
  ENGINE(call, clune_read_wait(fetch->reading, &elements));
  lua_pushlstring(call->L, elements, clune_read_bytes(fetch->reading));
  lua_pushvalue(call->L, -1);
  lua_setiuservalue(call->L, 1, 1);
  clune_read_end(fetch->reading, NULL, 0);
  fetch->reading = NULL;
  return 1;
}

static void release_fetch(void *handle) {
  Fetch *fetch = handle;
  clune_read_end(fetch->reading, NULL, 0);
  free(fetch);
}

static const FunctionRow fetch_methods[] = {{"ready", ready, 1}, {"get", get, 1}, {NULL}};

static const ObjectType fetch_type = {"fetch", release_fetch, fetch_methods};

static int begin_fetch(Call *call) {
  clune_array *array = check_array(call, 1, "the input");
  void **handle = push_object(call, &fetch_type);
  Fetch *fetch = *handle = calloc(1, sizeof *fetch);
  if (!fetch) raise_error(call, "out of host memory");
  ENGINE(call, clune_read_begin(array, &fetch->reading));
  return 1;
}

TOPIC(fetch) = {{"fetch", begin_fetch, 1, METHOD}, {NULL}};
