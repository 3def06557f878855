/* The parts of the `clune` program. */
#ifndef CLUNE_PROGRAM_H
#define CLUNE_PROGRAM_H

#include <clune_lua.h>
#include <lauxlib.h>
#include <lua.h>

enum { EXIT_USAGE = 2 };

/* The whole command line; a subcommand's name is words[1]. */
typedef struct Arguments {
  int count;
  char **words;
} Arguments;

/* Runs in protected mode, in a state that has `cl`, and returns the exit status. */
typedef int Command(lua_State *L, Arguments arguments);

/* The subcommand that the arguments name; else run_scripts. */
Command *find_command(Arguments arguments);

/* What `lua` does with its arguments: -e, a script, the REPL. */
Command run_scripts;

/* The same under Oclgrind, whose findings make it fail. */
Command check_script;

Command run_selftest;

/* Pushes a list of the words after the subcommand's name. */
void push_command_words(lua_State *L, Arguments arguments);

/* Prints "clune: message" and a pointer to --help. Returns EXIT_USAGE. */
int usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* As lua_call, but an error is printed with its traceback, and gives false. */
bool call_and_report(lua_State *L, int argument_count, int result_count);

bool run_repl(lua_State *L);

/* Ctrl-C raises "interrupted" in `L`. If Lua cannot take it promptly, as in a long kernel, the
 * process ends, unless `patient`: then a second Ctrl-C ends it. NULL only forgets the state. */
void catch_interrupts(lua_State *L);
void set_patient(bool patient);
/* Whether a Ctrl-C has come that Lua has not yet seen; forgets it. */
bool take_interrupt(void);
/* If Ctrl-C made the script fail, allows a moment to tidy up; or ends the process as it would. */
void hurry_if_interrupted(void);
void end_if_interrupted(void);

#endif
