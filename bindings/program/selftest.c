/* clune selftest, which is written in Lua. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

extern const char embedded_program_selftest_lua[], embedded_program_known_answers_lua[];

static void push_chunk(lua_State *L, const char *source, const char *name) {
  if (luaL_loadbuffer(L, source, strlen(source), name) != LUA_OK) lua_error(L);
}

int run_selftest(lua_State *L, Arguments arguments) {
  push_chunk(L, embedded_program_selftest_lua, "=[clune] selftest");
  push_chunk(L, embedded_program_known_answers_lua, "=[clune] known_answers");
  lua_call(L, 0, 1);
  push_command_words(L, arguments);
  return call_and_report(L, 2, 1) ? (int)lua_tointeger(L, -1) : EXIT_FAILURE;
}
