/* The standard libraries of a restricted script, for a state from limits_new_state. */
#ifndef CLUNE_BINDING_SANDBOX_H
#define CLUNE_BINDING_SANDBOX_H

#include <lua.h>

void open_restricted_libraries(lua_State *L);

#endif
