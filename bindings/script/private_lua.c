/* What differs when Lua is linked into the library. The linker sends Lua's uses of a NAME in the C
 * library to __wrap_NAME. */
#include <clune_lua.h>
#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* Distributions compile a static Lua for programs, which reach another library's variables in a
 * way that a shared library cannot. So it gets copies. */
FILE *__wrap_stdin, *__wrap_stdout, *__wrap_stderr;
extern FILE *__real_stdin, *__real_stdout, *__real_stderr;

__attribute__((constructor)) static void copy_streams(void) {
  __wrap_stdin = __real_stdin;
  __wrap_stdout = __real_stdout;
  __wrap_stderr = __real_stderr;
}

void *__wrap_dlopen(const char *path, int flags);
const char *__wrap_dlerror(void);

/* A C module would call the host's Lua with this one's state. */
void *__wrap_dlopen(const char *path, int flags) {
  (void)path;
  (void)flags;
  return NULL;
}

const char *__wrap_dlerror(void) {
  return "libclune-script has a private Lua, which cannot load C modules";
}

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

struct lua_State *clune_script_lua(clune_script *script) {
  (void)script;
  return NULL;
}
