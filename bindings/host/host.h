/* What the two ways of embedding share. These raise Lua errors. */
#ifndef CLUNE_BINDING_HOST_H
#define CLUNE_BINDING_HOST_H

#include "module.h"

#include <clune_lua.h>

void push_hosted_module(lua_State *L, const clune_lua_desc *desc);

/* Pushes a second handle to the array, and returns its place. */
clune_array **push_shared_array(Call *call, clune_array *array);

/* Writes the cause, if `why` is not NULL, and gives `status`. */
clune_status fail_with(clune_message *why, clune_status status, const char *cause);

lua_State *script_state(clune_script *script);

#endif
