/* cl.load and cl.save. */
#include "binding.h"

static char option_letter(Call *call, int options, const char *key) {
  const char *text = option_string(call, options, key, NULL);
  if (!text) return 0;
  if (!text[0] || text[1])
    raise_error(call, "option '%s' must be one ASCII character, got '%s'", key, text);
  return text[0];
}

static clune_column check_column(Call *call) {
  if (lua_type(call->L, -1) == LUA_TSTRING)
    return (clune_column){check_string(call, -1, "a column's name", NULL)};
  if (lua_type(call->L, -1) != LUA_TNUMBER)
    raise_type(call, -1, "an entry of option 'columns'", "a name or a position");
  int64_t position = check_integer(call, -1, "a column's position");
  if (position == 0) raise_error(call, "option 'columns' has a 0, but positions start at 1");
  return (clune_column){NULL, position > 0 ? position - 1 : position};
}

/* Pushes a private copy of the list on top of the stack: it keeps the strings alive. */
static size_t copy_list(Call *call, const char *what) {
  size_t count = check_list(call, -1, what);
  lua_newtable(call->L);
  for (lua_Integer i = 1; i <= (lua_Integer)count; i++) {
    lua_rawgeti(call->L, -2, i);
    lua_rawseti(call->L, -2, i);
  }
  return count;
}

static void option_columns(Call *call, int options, clune_load_desc *desc) {
  if (!push_option(call, options, "columns")) return;
  bool listed = lua_istable(call->L, -1);
  size_t count = listed ? copy_list(call, "option 'columns'") : 1;
  if (!count) raise_error(call, "option 'columns' is empty: list names or positions");
  clune_column *columns = push_buffer(call, count, sizeof *columns);
  for (size_t i = 0; i < count; i++) {
    if (listed)
      lua_rawgeti(call->L, -2, (lua_Integer)i + 1);
    else
      lua_pushvalue(call->L, -2);
    columns[i] = check_column(call);
    lua_pop(call->L, 1);
  }
  desc->columns = columns;
  desc->column_count = count;
}

static clune_load_desc check_load_options(Call *call, int index) {
  static const char *const keys[] = {"dtype",  "delimiter", "decimal", "skip",
                                     "header", "columns",   NULL};
  int options = check_options(call, index, keys);
  clune_load_desc desc = {.dtype = option_dtype(call, options),
                          .delimiter = option_letter(call, options, "delimiter"),
                          .decimal = option_letter(call, options, "decimal")};
  if (push_option(call, options, "skip")) {
    desc.skip = check_integer_in(call, -1, "option 'skip'", 0, INT32_MAX);
    if (desc.skip == 0) desc.skip = CLUNE_SKIP_NONE;
  }
  if (push_option(call, options, "header"))
    desc.header = check_bool(call, -1, "option 'header'") ? CLUNE_ON : CLUNE_OFF;
  option_columns(call, options, &desc);
  return desc;
}

static int load(Call *call) {
  static const FunctionRow no_methods[] = {{NULL}};
  static const ObjectType names_type = {"names", clune_free, no_methods};
  need_files(call);
  const char *path = check_string(call, 1, "the path", NULL);
  clune_load_desc desc = check_load_options(call, 2);
  clune_context *context = call_context(call);
  void **owner = push_object(call, &names_type);
  clune_array **result = push_array(call);
  clune_names *names = NULL;
  ENGINE(call, clune_load(context, path, &desc, result, &names));
  *owner = names;
  if (!names) return 1;
  lua_newtable(call->L);
  for (size_t i = 0; i < names->count; i++) {
    lua_pushstring(call->L, names->names[i]);
    lua_rawseti(call->L, -2, (lua_Integer)i + 1);
  }
  return 2;
}

static clune_save_desc check_save_options(Call *call, int index) {
  static const char *const keys[] = {"header", NULL};
  if (!push_option(call, check_options(call, index, keys), "header")) return (clune_save_desc){0};
  size_t count = copy_list(call, "option 'header'");
  const char **names = push_buffer(call, count + 1, sizeof *names);
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(call->L, -2, (lua_Integer)i + 1);
    names[i] = check_string(call, -1, "a name in option 'header'", NULL);
    lua_pop(call->L, 1);
  }
  return (clune_save_desc){names, count};
}

static int save(Call *call) {
  need_files(call);
  const char *path = check_string(call, 1, "the path", NULL);
  clune_array *array = check_array(call, 2, "the array");
  clune_save_desc desc = check_save_options(call, 3);
  ENGINE(call, clune_save(path, array, &desc));
  return 0;
}

TOPIC(files) = {{"load", load, 2, FUNCTION}, {"save", save, 3, FUNCTION}, {NULL}};
