/* Loading a script, however an editor has saved it. The program compiles this in too. */
#ifndef CLUNE_BINDING_LOAD_H
#define CLUNE_BINDING_LOAD_H

#include <lauxlib.h>

/* As luaL_loadfilex, also for UTF-16 and for lines that end in CR. NULL is the standard input. */
int load_script(lua_State *L, const char *path, const char *mode);

/* The same for the string on top of the stack, which the chunk or the error replaces. */
int load_script_text(lua_State *L, const char *path, const char *mode);

#endif
