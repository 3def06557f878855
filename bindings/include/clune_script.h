/* Lua 5.4 scripts that a host drives with numbers and arrays. The rules in clune.h hold here too. A
 * script uses its context, so they share one thread at a time.
 *
 *   clune_script *script = NULL;
 *   clune_script_new(context, NULL, &script, NULL);
 *   clune_operand arguments[] = {clune_array_operand(field), clune_scalar_operand(clune_real(dt))};
 *   clune_operand energy;
 *   if (clune_script_load_file(script, "rules.lua") != CLUNE_OK ||
 *       clune_script_call(script, "step", arguments, 2, &energy, 1) != CLUNE_OK)
 *     report(clune_script_error(script));
 *
 * A script has a Lua state of its own, with the module as `cl` and a table `state` that lasts
 * across loads. Its functions are its globals, or the fields of a table that it returns.
 *
 * Two libraries have these calls: link one. libclune-script has a private Lua 5.4, whatever Lua the
 * host has. libclune-lua uses the host's Lua 5.4, and so can share it: see clune_lua.h. */
#ifndef CLUNE_SCRIPT_H
#define CLUNE_SCRIPT_H

#include <clune.h>

typedef struct clune_script clune_script;

typedef void clune_print_function(void *user, const char *line, size_t length);

typedef struct clune_script_desc {
  /* For code that the host did not write: no files, os, io, debug, other modules, bytecode,
   * finalizers, further contexts or device source. Its device memory is bounded by the context's
   * memory_limit. docs/embedding.md says what this does not cover. */
  bool restricted;
  /* Lets a restricted script give kernels and snippets. On a CPU device they are native code. */
  bool allow_source;
  /* Going past either fails the load or call, whatever the script catches. Zero is 64 MiB and 100
   * million for a restricted script, and no limit for any other. An unrestricted script can lift
   * the instruction limit. The memory includes what the engine keeps on the host for the script,
   * such as pending expressions. */
  size_t lua_memory_limit;
  uint64_t instruction_limit; /* for each load or call */
  /* Gets what `print` would write, without the line end. If NULL, a restricted script's is dropped.
   */
  clune_print_function *print;
  void *print_user;
  /* Seconds for each load or call, builds and waits included; zero is no limit. It ends the call as
   * clune_script_interrupt does. Device work that would by itself take longer is refused. */
  double time_limit;
  /* Lets a restricted script use cl.each, and functions in cl.map, cl.reduce and cl.scan. They are
   * always checked, and their loops are bounded. */
  bool allow_lua_kernels;
  uint64_t reserved[6];
} clune_script_desc;

/* `desc` and `why` may be NULL. The script holds a reference to the context. */
CLUNE_API clune_status clune_script_new(clune_context *context, const clune_script_desc *desc,
                                        clune_script **script, clune_message *why);

/* NULL is allowed. Not from inside one of the script's own calls. */
CLUNE_API void clune_script_release(clune_script *script);

/* Makes the running load or call fail with CLUNE_SCRIPT, whatever the script catches, within 100 ms
 * or after the build in progress. Work that is queued still runs, and the script can be called
 * again. Any thread or signal handler may call this, until the script is released. It does not
 * wait. If nothing is running it does nothing, and gives false. */
CLUNE_API bool clune_script_interrupt(clune_script *script);

/* The cause of the latest failure, with a traceback if the script was running. */
CLUNE_API const char *clune_script_error(const clune_script *script);

/* These run the code with fresh globals, which replace the earlier ones only if it succeeds: after
 * a failure the earlier functions still work. `name` stands for the file in errors, and a `length`
 * of 0 means up to the first zero byte. The code is UTF-8 or UTF-16, and may start with #!. */
CLUNE_API clune_status clune_script_load(clune_script *script, const char *name, const char *code,
                                         size_t length);
CLUNE_API clune_status clune_script_load_file(clune_script *script, const char *path);

/* Loads again the file last given to clune_script_load_file, whether or not that succeeded. */
CLUNE_API clune_status clune_script_reload(clune_script *script);

/* Sets a global that this and every later load can see. An array is shared, not copied. */
CLUNE_API clune_status clune_script_set(clune_script *script, const char *name,
                                        clune_operand value);

/* Lua's own functions, such as `load`, do not count, here or for a call. */
CLUNE_API bool clune_script_has(clune_script *script, const char *function);

/* Arrays are shared, not copied, both ways; those in `results` are the caller's to release. A
 * result that is missing, or is no number, boolean or array, is an error. What the function did
 * before an error stays done. */
CLUNE_API clune_status clune_script_call(clune_script *script, const char *function,
                                         const clune_operand *arguments, size_t argument_count,
                                         clune_operand *results, size_t result_count);

/* The same, but gives all the results that there are, and counts them. More than `capacity` is an
 * error. */
CLUNE_API clune_status clune_script_call_any(clune_script *script, const char *function,
                                             const clune_operand *arguments, size_t argument_count,
                                             clune_operand *results, size_t capacity,
                                             size_t *count);

#endif
