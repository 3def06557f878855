/* The functions written in Lua, in bindings/lib. docs/architecture.md says how to add one. */
#ifndef CLUNE_BINDING_LIBRARY_H
#define CLUNE_BINDING_LIBRARY_H

#include "binding.h"

/* Sets `name`, which may be "table.name", in the table below the value on top, and pops that. */
void set_function(lua_State *L, const char *name);

/* These add the functions whose kinds have a bit in `kinds` to the table on top of the stack. */
void add_topics(lua_State *L, int scope_index, unsigned kinds);
void add_composites(lua_State *L, int scope_index, unsigned kinds);

/* The body of a method that the library defines as `function Owner.name`. */
int run_composite_method(Call *call, const char *owner);

#endif
