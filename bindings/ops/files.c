/* cl.load and cl.save. */
#include "binding.h"

#include <stdlib.h>
#include <string.h>

static char option_letter(Call *call, int options, const char *key) {
  const char *text = option_string(call, options, key, NULL);
  if (!text) return 0;
  if (!text[0] || text[1])
    raise_error(call, "option '%s' must be one ASCII character, got '%s'", key, text);
  return text[0];
}

static clune_column check_column(Call *call, const char *key) {
  if (lua_type(call->L, -1) == LUA_TSTRING)
    return (clune_column){check_string(call, -1, "a column's name", NULL)};
  if (lua_type(call->L, -1) != LUA_TNUMBER)
    raise_error(call, "an entry of option '%s' must be a name or a position, got %s", key,
                push_description(call, -1));
  int64_t position = check_integer(call, -1, "a column's position");
  if (position == 0) raise_error(call, "option '%s' has a 0, but positions start at 1", key);
  return (clune_column){NULL, position > 0 ? position - 1 : position};
}

/* Pushes a private copy of the option's list, which keeps its strings alive. With `or_single`, any
 * other value stands for a list of itself. False if the option is not set. */
static bool push_list(Call *call, int options, const char *key, bool or_single, size_t *count) {
  luaL_checkstack(call->L, 8, NULL);
  if (!push_option(call, options, key)) return false;
  bool single = or_single && !lua_istable(call->L, -1);
  char what[32];
  snprintf(what, sizeof what, "option '%s'", key);
  *count = single ? 1 : check_list(call, -1, what);
  lua_newtable(call->L);
  for (lua_Integer i = 1; i <= (lua_Integer)*count; i++) {
    if (single)
      lua_pushvalue(call->L, -2);
    else
      lua_rawgeti(call->L, -2, i);
    lua_rawseti(call->L, -2, i);
  }
  lua_remove(call->L, -2);
  return true;
}

static const clune_column *option_columns(Call *call, int options, const char *key, size_t *count) {
  if (!push_list(call, options, key, true, count)) return NULL;
  if (!*count) raise_error(call, "option '%s' is empty: list names or positions", key);
  clune_column *columns = push_buffer(call, *count, sizeof *columns);
  for (size_t i = 0; i < *count; i++) {
    lua_rawgeti(call->L, -2, (lua_Integer)i + 1);
    columns[i] = check_column(call, key);
    lua_pop(call->L, 1);
  }
  return columns;
}

/* The strings of the list on top of the stack, and then NULL. */
static const char *const *list_strings(Call *call, size_t count, const char *what) {
  const char **strings = push_buffer(call, count + 1, sizeof *strings);
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(call->L, -2, (lua_Integer)i + 1);
    strings[i] = check_string(call, -1, what, NULL);
    lua_pop(call->L, 1);
  }
  strings[count] = NULL;
  return strings;
}

static const char *const *option_marks(Call *call, int options) {
  size_t count = 0;
  if (!push_list(call, options, "missing", true, &count)) return NULL;
  for (lua_Integer i = 1; i <= (lua_Integer)count; i++) {
    if (lua_rawgeti(call->L, -1, i) == LUA_TNUMBER) lua_tostring(call->L, -1);
    lua_rawseti(call->L, -2, i);
  }
  return list_strings(call, count, "a mark in option 'missing'");
}

static clune_load_desc check_load_options(Call *call, int index) {
  static const char *const keys[] = {"dtype",  "delimiter", "decimal", "skip",
                                     "header", "columns",   "missing", "rows",
                                     "labels", "arrays",    "format",  NULL};
  int options = check_options(call, index, keys);
  clune_load_desc desc = {.dtype = option_dtype(call, options),
                          .delimiter = option_letter(call, options, "delimiter"),
                          .decimal = option_letter(call, options, "decimal"),
                          .format = option_string(call, options, "format", NULL)};
  if (push_option(call, options, "skip")) {
    desc.skip = check_integer_in(call, -1, "option 'skip'", 0, INT32_MAX);
    if (desc.skip == 0) desc.skip = CLUNE_SKIP_NONE;
  }
  if (push_option(call, options, "header"))
    desc.header = check_bool(call, -1, "option 'header'") ? CLUNE_ON : CLUNE_OFF;
  if (push_option(call, options, "rows"))
    desc.rows = check_integer_in(call, -1, "option 'rows'", 1, INT64_MAX);
  desc.columns = option_columns(call, options, "columns", &desc.column_count);
  desc.labels = option_columns(call, options, "labels", &desc.label_count);
  desc.missing = option_marks(call, options);
  size_t count = 0;
  if (push_list(call, options, "arrays", true, &count))
    desc.arrays = list_strings(call, count, "a name in option 'arrays'");
  return desc;
}

static void push_names(Call *call, const clune_names *names) {
  lua_newtable(call->L);
  for (size_t i = 0; i < names->count; i++) {
    lua_pushstring(call->L, names->names[i]);
    lua_rawseti(call->L, -2, (lua_Integer)i + 1);
  }
}

/* Each list of texts goes under the name or position by which its column was given. */
static void push_labels(Call *call, const clune_contents *contents, const clune_column *columns) {
  lua_newtable(call->L);
  for (size_t i = 0; i < contents->label_count; i++) {
    if (columns[i].name)
      lua_pushstring(call->L, columns[i].name);
    else
      lua_pushinteger(call->L, columns[i].position + (columns[i].position >= 0));
    push_names(call, contents->labels[i]);
    lua_rawset(call->L, -3);
  }
}

static void take_array(Call *call, clune_contents *contents, size_t index) {
  *push_array(call) = contents->arrays[index];
  contents->arrays[index] = NULL;
}

static int push_archive(Call *call, clune_contents *contents) {
  lua_newtable(call->L);
  for (size_t i = 0; i < contents->array_count; i++) {
    take_array(call, contents, i);
    lua_setfield(call->L, -2, contents->names->names[i]);
  }
  push_names(call, contents->names);
  return 2;
}

static void release_contents(void *contents) {
  clune_contents_release(contents);
}

static int load(Call *call) {
  static const FunctionRow no_methods[] = {{NULL}};
  static const ObjectType contents_type = {"contents", release_contents, no_methods};
  need_files(call);
  const char *path = check_string(call, 1, "the path", NULL);
  clune_load_desc desc = check_load_options(call, 2);
  clune_context *context = call_context(call);
  luaL_checkstack(call->L, 12, NULL);
  void **owner = push_object(call, &contents_type);
  clune_contents *contents = NULL;
  ENGINE(call, clune_load_contents(context, path, &desc, &contents));
  *owner = contents;
  if (contents->is_archive) return push_archive(call, contents);
  take_array(call, contents, 0);
  if (contents->rate)
    lua_pushinteger(call->L, contents->rate);
  else if (contents->names)
    push_names(call, contents->names);
  else if (contents->label_count)
    lua_pushnil(call->L);
  else
    return 1;
  if (!desc.labels || !contents->label_count) return 2;
  push_labels(call, contents, desc.labels);
  return 3;
}

static clune_save_desc check_save_options(Call *call, int index) {
  static const char *const keys[] = {"header", "format", "rate", "compressed", NULL};
  int options = check_options(call, index, keys);
  clune_save_desc desc = {.format = option_string(call, options, "format", NULL),
                          .compressed = option_bool(call, options, "compressed", false)};
  if (push_option(call, options, "rate"))
    desc.rate = check_integer_in(call, -1, "option 'rate'", 1, INT32_MAX);
  if (push_list(call, options, "header", false, &desc.header_count))
    desc.header = list_strings(call, desc.header_count, "a name in option 'header'");
  return desc;
}

/* {re = , im = } is a number, unless it holds arrays. */
static bool is_archive(Call *call, int index) {
  clune_scalar scalar;
  if (type_at(call, index) != LUA_TTABLE || lua_rawlen(call->L, index)) return false;
  lua_pushnil(call->L);
  if (!lua_next(call->L, index)) return false;
  lua_pop(call->L, 2);
  bool has_parts = lua_getfield(call->L, index, "re") == LUA_TNUMBER;
  lua_pop(call->L, 1);
  return !has_parts || !to_scalar(call, index, &scalar);
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted, so that the file does not depend on the order of Lua's table. */
static const char *const *push_keys(Call *call, int index, size_t *count) {
  lua_newtable(call->L);
  for (lua_pushnil(call->L); lua_next(call->L, index);) {
    lua_copy(call->L, -2, -1);
    lua_rawseti(call->L, -3, (lua_Integer)++ * count);
  }
  const char *const *names = list_strings(call, *count, "the name of an array");
  qsort((void *)names, *count, sizeof *names, compare_names);
  return names;
}

static int save_archive(Call *call, const char *path) {
  size_t count = 0;
  const char *const *names = push_keys(call, 2, &count);
  clune_array **arrays = push_buffer(call, count, sizeof(clune_array *));
  lua_newtable(call->L);
  int kept = lua_gettop(call->L);
  for (size_t i = 0; i < count; i++) {
    const char *what = lua_pushfstring(call->L, "the entry '%s'", names[i]);
    lua_pushstring(call->L, names[i]);
    lua_rawget(call->L, 2);
    call->beside = 0;
    arrays[i] = check_array_as(call, -1, what, CLUNE_AUTO);
    check_context(call, arrays[i]);
    lua_rawseti(call->L, kept, (lua_Integer)i + 1);
    lua_settop(call->L, kept);
  }
  clune_save_desc desc = check_save_options(call, 3);
  ENGINE(call, clune_save_archive(path, names, arrays, count, &desc));
  return 0;
}

static int save(Call *call) {
  need_files(call);
  const char *path = check_string(call, 1, "the path", NULL);
  if (is_archive(call, 2)) return save_archive(call, path);
  clune_array *array = check_array(call, 2, "the array");
  clune_save_desc desc = check_save_options(call, 3);
  ENGINE(call, clune_save(path, array, &desc));
  return 0;
}

TOPIC(files) = {{"load", load, 2, FUNCTION}, {"save", save, 3, FUNCTION}, {NULL}};
