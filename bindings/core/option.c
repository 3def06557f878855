/* Option tables and named choices, with suggestions for slips. */
#include "binding.h"

#include <string.h>

enum { LONGEST_NAME = 32 };

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static int position_in(lua_State *L, int index, const char *const *names) {
  if (lua_type(L, index) != LUA_TSTRING) return -1;
  size_t length;
  const char *word = lua_tolstring(L, index, &length);
  for (int i = 0; names[i]; i++)
    if (strcmp(word, names[i]) == 0 && strlen(word) == length) return i;
  return -1;
}

static const char *push_names(lua_State *L, const char *const *names, const char *last_joint) {
  luaL_Buffer text;
  luaL_checkstack(L, 6, NULL);
  luaL_buffinit(L, &text);
  for (int i = 0; names[i]; i++) {
    lua_pushfstring(L, "%s'%s'", i == 0 ? "" : names[i + 1] ? ", " : last_joint, names[i]);
    luaL_addvalue(&text);
  }
  luaL_pushresult(&text);
  return lua_tostring(L, -1);
}

int check_enum(Call *call, int index, const char *what, const char *const *names) {
  lua_State *L = call->L;
  bool is_string = type_at(call, index) == LUA_TSTRING;
  int position = is_string ? position_in(L, index, names) : -1;
  if (position >= 0) return position;
  const char *nearest = is_string ? nearest_name(lua_tostring(L, index), names) : NULL;
  const char *got = push_description(call, index);
  const char *choices = push_names(L, names, " or ");
  if (!nearest) raise_error(call, "%s must be %s, got %s", what, choices, got);
  raise_error(call, "%s must be %s, got %s; did you mean '%s'?", what, choices, got, nearest);
}

/* The key is below the top of the stack. */
_Noreturn static void raise_unknown_option(Call *call, const char *const *keys) {
  lua_State *L = call->L;
  if (!keys[0]) raise_error(call, "takes no options, got the key %s", push_description(call, -2));
  if (lua_type(L, -2) != LUA_TSTRING) {
    const char *got = push_description(call, -2);
    raise_error(call, "options have names, but got %s as a key; the options are %s", got,
                push_names(L, keys, " and "));
  }
  const char *key = lua_tostring(L, -2);
  const char *nearest = nearest_name(key, keys);
  if (nearest) raise_error(call, "unknown option '%.60s'; did you mean '%s'?", key, nearest);
  raise_error(call, "unknown option '%.60s'; the options are %s", key,
              push_names(L, keys, " and "));
}

/* Replaces a bare axis, or a list of them, by {axis = }. */
static void name_axis(Call *call, int index, const char *const *keys) {
  lua_State *L = call->L;
  if (lua_type(L, index) != LUA_TNUMBER && !(lua_istable(L, index) && lua_rawlen(L, index))) return;
  while (*keys && strcmp(*keys, "axis") != 0) keys++;
  if (!*keys) return;
  lua_createtable(L, 0, 1);
  lua_pushvalue(L, index);
  lua_setfield(L, -2, "axis");
  lua_replace(L, index);
}

int check_options(Call *call, int index, const char *const *keys) {
  lua_State *L = call->L;
  if (!given(call, index)) return 0;
  luaL_checkstack(L, 4, NULL);
  index = lua_absindex(L, index);
  name_axis(call, index, keys);
  if (!lua_istable(L, index))
    raise_error(call, "options come in a table, such as {%s = ...}, got %s",
                keys[0] ? keys[0] : "name", push_description(call, index));
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
    if (position_in(L, -2, keys) < 0) raise_unknown_option(call, keys);
  return index;
}

bool push_option(Call *call, int options, const char *key) {
  if (!options) return false;
  luaL_checkstack(call->L, 8, NULL);
  lua_pushstring(call->L, key);
  if (lua_rawget(call->L, options) != LUA_TNIL) return true;
  lua_pop(call->L, 1);
  return false;
}

typedef struct Label {
  char text[LONGEST_NAME + 16];
} Label;

/* As push_option, and also words the option for messages, without the cost of printf. */
static bool push_labelled(Call *call, int options, const char *key, Label *label) {
  static const char start[] = "option '";
  if (!push_option(call, options, key)) return false;
  size_t length = smaller(strlen(key), LONGEST_NAME);
  memcpy(label->text, start, sizeof start - 1);
  memcpy(label->text + sizeof start - 1, key, length);
  memcpy(label->text + sizeof start - 1 + length, "'", 2);
  return true;
}

bool option_bool(Call *call, int options, const char *key, bool fallback) {
  Label label;
  if (!push_labelled(call, options, key, &label)) return fallback;
  bool value = check_bool(call, -1, label.text);
  lua_pop(call->L, 1);
  return value;
}

double option_number(Call *call, int options, const char *key, double fallback) {
  Label label;
  if (!push_labelled(call, options, key, &label)) return fallback;
  double value = check_number(call, -1, label.text);
  lua_pop(call->L, 1);
  return value;
}

int64_t option_integer(Call *call, int options, const char *key, int64_t fallback) {
  Label label;
  if (!push_labelled(call, options, key, &label)) return fallback;
  int64_t value = check_integer(call, -1, label.text);
  lua_pop(call->L, 1);
  return value;
}

const char *option_string(Call *call, int options, const char *key, const char *fallback) {
  Label label;
  if (!push_labelled(call, options, key, &label)) return fallback;
  const char *value = check_string(call, -1, label.text, NULL);
  lua_pop(call->L, 1);
  return value;
}

int option_enum(Call *call, int options, const char *key, const char *const *names, int fallback) {
  Label label;
  if (!push_labelled(call, options, key, &label)) return fallback;
  int value = check_enum(call, -1, label.text, names);
  lua_pop(call->L, 1);
  return value;
}

clune_dtype option_dtype(Call *call, int options) {
  if (!push_option(call, options, "dtype")) return CLUNE_AUTO;
  clune_dtype dtype = check_dtype(call, -1);
  lua_pop(call->L, 1);
  return dtype;
}

void check_names(Call *call, int index, const char **names, size_t most) {
  size_t count = check_list(call, index, "the names");
  if (count > most) count = most;
  for (size_t at = 0; at < count; at++) {
    lua_rawgeti(call->L, index, (lua_Integer)at + 1);
    names[at] = check_string(call, -1, "a name", NULL);
    lua_pop(call->L, 1);
  }
  names[count] = NULL;
}
