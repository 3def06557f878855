/* Running scripts and statements, as the `lua` program does. */
#include "core/load.h"
#include "module/misses.h"
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Options {
  int script; /* its position among the words; the count, if there is none */
  bool interactive, has_statements;
} Options;

static int add_traceback(lua_State *L) {
  const char *message = lua_tostring(L, 1);
  if (!message && luaL_callmeta(L, 1, "__tostring")) message = lua_tostring(L, -1);
  if (!message) message = lua_pushfstring(L, "the error is a %s value", luaL_typename(L, 1));
  lua_getfield(L, LUA_REGISTRYINDEX, HINT_FUNCTION);
  lua_pushstring(L, message);
  if (lua_pcall(L, 1, 1, 0) == LUA_OK) message = lua_tostring(L, -1);
  luaL_traceback(L, L, message, 1);
  return 1;
}

static bool report(lua_State *L, int status) {
  if (status == LUA_OK) return true;
  fflush(stdout);
  fprintf(stderr, "clune: %s\n", lua_tostring(L, -1));
  lua_pop(L, 1);
  return false;
}

bool call_and_report(lua_State *L, int argument_count, int result_count) {
  int handler = lua_gettop(L) - argument_count;
  lua_pushcfunction(L, add_traceback);
  lua_insert(L, handler);
  int status = lua_pcall(L, argument_count, result_count, handler);
  lua_remove(L, handler);
  return report(L, status);
}

static bool is_option(const char *word) {
  return word[0] == '-' && word[1] != '\0';
}

static int read_options(Arguments arguments, Options *options) {
  int at = 1;
  while (at < arguments.count && is_option(arguments.words[at])) {
    const char *word = arguments.words[at++];
    if (strcmp(word, "--") == 0) break;
    if (strcmp(word, "-i") == 0) {
      options->interactive = true;
    } else if (word[1] == 'e') {
      options->has_statements = true;
      if (word[2] == '\0' && at++ == arguments.count) return usage_error("-e needs code to run");
    } else {
      return usage_error("unknown option '%s'", word);
    }
  }
  options->script = at;
  return EXIT_SUCCESS;
}

static void set_arg_table(lua_State *L, Arguments arguments, int script) {
  int origin = script < arguments.count ? script : 0;
  lua_newtable(L);
  for (int i = 0; i < arguments.count; i++) {
    lua_pushstring(L, arguments.words[i]);
    lua_rawseti(L, -2, i - origin);
  }
  lua_setglobal(L, "arg");
}

static bool run_statements(lua_State *L, Arguments arguments, int script) {
  for (int at = 1; at < script; at++) {
    const char *word = arguments.words[at];
    if (word[1] != 'e') continue;
    const char *code = word[2] ? word + 2 : arguments.words[++at];
    if (!report(L, luaL_loadbuffer(L, code, strlen(code), "=(command line)"))) return false;
    if (!call_and_report(L, 0, 0)) return false;
  }
  return true;
}

static bool run_file(lua_State *L, const char *path, char **words, int count) {
  if (!report(L, load_script(L, path, NULL))) return false;
  luaL_checkstack(L, count + 2, "too many arguments");
  for (int i = 0; i < count; i++) lua_pushstring(L, words[i]);
  return call_and_report(L, count, 0);
}

static bool run_in_order(lua_State *L, Arguments arguments, Options options) {
  if (!run_statements(L, arguments, options.script)) return false;
  if (options.script < arguments.count) {
    char **script = arguments.words + options.script;
    bool is_input = strcmp(script[0], "-") == 0 && strcmp(script[-1], "--") != 0;
    if (!run_file(L, is_input ? NULL : script[0], script + 1, arguments.count - options.script - 1))
      return false;
  } else if (!options.has_statements && !options.interactive) {
    return isatty(STDIN_FILENO) ? run_repl(L) : run_file(L, NULL, NULL, 0);
  }
  return !options.interactive || run_repl(L);
}

int run_scripts(lua_State *L, Arguments arguments) {
  Options options = {0};
  int status = read_options(arguments, &options);
  if (status != EXIT_SUCCESS) return status;
  set_arg_table(L, arguments, options.script);
  return run_in_order(L, arguments, options) ? EXIT_SUCCESS : EXIT_FAILURE;
}
