/* The subcommands, and the help that lists them. */
#include "program.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int usage_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("clune: ", stderr);
  vfprintf(stderr, format, arguments);
  fputs("\nTry 'clune --help'.\n", stderr);
  va_end(arguments);
  return EXIT_USAGE;
}

static int fail(const clune_message *why) {
  fprintf(stderr, "clune: %s\n", why->text);
  return EXIT_FAILURE;
}

static void print_device(size_t position, const clune_device_info *device, bool is_default) {
  const char *type = device->type == CLUNE_DEVICE_GPU   ? "gpu"
                     : device->type == CLUNE_DEVICE_CPU ? "cpu"
                                                        : "other";
  printf("%zu  %s%s\n", position, device->name, is_default ? "  (default)" : "");
  printf("   %s, %s, %.1f GiB, groups of up to %zu, %s\n", type, device->platform,
         (double)device->memory / (1 << 30), device->max_group,
         device->float64 ? "float64" : "no float64");
}

/* Opens the default context to see which device it takes, since the environment has a say. */
static size_t default_device(const clune_device_info *devices, size_t count) {
  clune_context *context = NULL;
  clune_message why;
  if (clune_open(NULL, &context, &why) != CLUNE_OK) {
    fail(&why);
    return count;
  }
  const char *choice = getenv("CLUNE_DEVICE");
  size_t chosen = choice ? strtoul(choice, NULL, 10) - 1 : count;
  if (chosen >= count || strcmp(devices[chosen].name, clune_device(context)->name) != 0) chosen = 0;
  while (chosen < count && strcmp(devices[chosen].name, clune_device(context)->name) != 0) chosen++;
  clune_close(context);
  return chosen;
}

static int list_devices(lua_State *L, Arguments arguments) {
  if (arguments.count > 2) return usage_error("devices takes no arguments");
  clune_message why, advice;
  size_t capacity = 0, count = 0;
  if (clune_devices(NULL, 0, &capacity, &why) != CLUNE_OK) return fail(&why);
  clune_device_info *devices = lua_newuserdatauv(L, capacity * sizeof *devices, 0);
  if (clune_devices(devices, capacity, &count, &why) != CLUNE_OK) return fail(&why);
  if (count > capacity) count = capacity;
  size_t chosen = default_device(devices, count);
  for (size_t i = 0; i < count; i++) print_device(i + 1, &devices[i], i == chosen);
  if (clune_hidden_driver(&advice)) printf("\n%s\n", advice.text);
  return EXIT_SUCCESS;
}

static int manage_cache(lua_State *L, Arguments arguments) {
  (void)L;
  bool clears = arguments.count > 2 && strcmp(arguments.words[2], "clear") == 0;
  if (arguments.count > 2 + clears)
    return usage_error("cache takes 'clear' or nothing, got '%s'", arguments.words[2 + clears]);
  clune_message why;
  clune_cache_info cache;
  if (clears && clune_cache_clear(NULL, &why) != CLUNE_OK) return fail(&why);
  if (clune_cache_describe(NULL, &cache, &why) != CLUNE_OK) return fail(&why);
  printf("folder   %s\nentries  %" PRIu64 "\nsize     %.1f MiB of at most %.1f MiB\n",
         cache.directory, cache.entries, (double)cache.bytes / (1 << 20),
         (double)cache.byte_limit / (1 << 20));
  return EXIT_SUCCESS;
}

void push_command_words(lua_State *L, Arguments arguments) {
  lua_newtable(L);
  for (int i = 2; i < arguments.count; i++) {
    lua_pushstring(L, arguments.words[i]);
    lua_rawseti(L, -2, i - 1);
  }
}

/* The viewer is a module that may not be installed; it returns the exit status. */
static int view_demo(lua_State *L, Arguments arguments) {
  lua_getglobal(L, "require");
  lua_pushliteral(L, "clune.view");
  if (lua_pcall(L, 1, 1, 0) != LUA_OK) {
    fprintf(stderr, "clune: cannot load the viewer: %s\n", lua_tostring(L, -1));
    return EXIT_FAILURE;
  }
  lua_getfield(L, -1, "main");
  push_command_words(L, arguments);
  lua_pushboolean(L, true);
  return call_and_report(L, 2, 1) ? (int)lua_tointeger(L, -1) : EXIT_FAILURE;
}

static int print_version(lua_State *L, Arguments arguments) {
  (void)L, (void)arguments;
  printf("clune %s (" LUA_RELEASE ")\n", clune_version());
  return EXIT_SUCCESS;
}

static Command print_help;

static const struct {
  const char *name, *alias;
  Command *run;
  const char *arguments, *help;
} commands[] = {
    {"view", NULL, view_demo,
     " DEMO [--set NAME=VALUE]... [--size WxH] [--out FILE.png] [--frames N] [--stats]",
     "show a demo in a window, or save its picture"},
    {"--check", NULL, check_script, " SCRIPT [ARGUMENT]...",
     "run a script under Oclgrind, to find its kernels' bad accesses and races"},
    {"devices", NULL, list_devices, "", "list the OpenCL devices"},
    {"selftest", NULL, run_selftest, " [FAMILY]...",
     "check the device in use against known answers"},
    {"cache", NULL, manage_cache, " [clear]", "show or empty the cache of built kernels"},
    {"--version", "-v", print_version, "", "print the version"},
    {"--help", "-h", print_help, "", "print this help"},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static int print_help(lua_State *L, Arguments arguments) {
  (void)L, (void)arguments;
  puts("Usage:\n"
       "  clune [-e CODE]... [-i] [SCRIPT | -] [ARGUMENT]...\n"
       "      run Lua 5.4 with clune loaded as `cl`: CODE, then SCRIPT or the standard input (-),\n"
       "      then a REPL with -i; with no arguments, a REPL");
  for (size_t i = 0; i < COMMAND_COUNT; i++)
    printf("  clune %s%s\n      %s\n", commands[i].name, commands[i].arguments, commands[i].help);
  puts("\nEnvironment:\n"
       "  CLUNE_DEVICE        gpu, cpu, part of a name, or a number from `clune devices`\n"
       "  CLUNE_MEMORY_LIMIT  the most device memory to use: bytes, 512M, 2G\n"
       "  CLUNE_MAX_GROUP     the largest work-group size\n"
       "  CLUNE_FUSE          0 runs each operation at once\n"
       "  CLUNE_CACHE_DIR     where built kernels are kept\n"
       "  CLUNE_HISTORY       the REPL's history file; empty for none");
  return EXIT_SUCCESS;
}

Command *find_command(Arguments arguments) {
  for (size_t i = 0; arguments.count > 1 && i < COMMAND_COUNT; i++) {
    const char *word = arguments.words[1], *alias = commands[i].alias;
    if (strcmp(word, commands[i].name) == 0 || (alias && strcmp(word, alias) == 0))
      return commands[i].run;
  }
  return run_scripts;
}
