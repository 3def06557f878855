/* clune in a lua_State of Lua 5.4 that the host already has, or shares with a script. The rules in
 * clune.h hold here too. A state uses its context, so they share one thread at a time.
 *
 * Only luaopen_clune raises Lua errors; nothing else here jumps. The library links no Lua: it uses
 * the host's. */
#ifndef CLUNE_LUA_H
#define CLUNE_LUA_H

#include "clune_script.h"

struct lua_State;

/* Pushes the module, as require "clune" does. Its context opens on first use. */
CLUNE_API int luaopen_clune(struct lua_State *L);

typedef struct clune_lua_desc {
  clune_context *context; /* the module's, retained until lua_close; NULL: one opens on first use */
  /* These restrict the module alone, and cannot be lifted. See also clune_script_desc. */
  bool no_files;    /* cl.load, cl.save, kernel files and includes */
  bool no_source;   /* cl.kernel, cl.program, cl.map, cl.reduce and cl.scan */
  bool no_contexts; /* cl.open */
  uint64_t reserved[8];
} clune_lua_desc;

/* Pushes the module, and makes it what require "clune" gives. A failure pushes nothing. `desc` and
 * `why` may be NULL. Of the state's own libraries only os.exit changes: it first waits for queued
 * work. */
CLUNE_API clune_status clune_lua_open(struct lua_State *L, const clune_lua_desc *desc,
                                      clune_message *why);

/* Pushes a second handle to the same elements; the caller keeps its own. `why` may be NULL. */
CLUNE_API clune_status clune_lua_push_array(struct lua_State *L, clune_array *array,
                                            clune_message *why);

/* The array at `index`; NULL for any other value, or a freed array. The handle is Lua's, and good
 * while the value is on the stack and no Lua code runs. To keep it, take a clune_view. */
CLUNE_API clune_array *clune_lua_to_array(struct lua_State *L, int index);

/* The script's state, for adding the host's own functions. Leave its allocator and hook alone.
 * NULL from libclune-script, whose Lua the host cannot call. */
CLUNE_API struct lua_State *clune_script_lua(clune_script *script);

#endif
