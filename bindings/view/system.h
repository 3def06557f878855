/* The functions of clune.view.system that have files of their own. */
#ifndef VIEW_SYSTEM_H
#define VIEW_SYSTEM_H

#include "binding.h"

extern const FunctionRow raster_functions[], process_functions[];

int watch_call(lua_State *L);

#endif
