/* Hints for misspelt functions. */
#ifndef CLUNE_MODULE_MISSES_H
#define CLUNE_MODULE_MISSES_H

#include <lua.h>

/* In the registry: takes an error's message, and gives it back, with a hint if there is one. */
#define HINT_FUNCTION "clune.add_hint"

/* For the table on top of the stack, and the tables in it. */
void watch_misses(lua_State *L);

#endif
