/* Without clune/mpi.so, `require` looks for the module in clune.so, and so finds this. */
#include "binding.h"

CLUNE_API int luaopen_clune_mpi(lua_State *L);

int luaopen_clune_mpi(lua_State *L) {
  return luaL_error(L, "clune.mpi was not built: install MPI (on Debian, the packages libmpich-dev "
                       "and mpich), then run cmake -B build -DCLUNE_MPI=ON and build again");
}
