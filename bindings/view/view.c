/* The clune.view module: its Lua files, and the little that they need from C. It has no use for
 * SDL, which only clune.window loads. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include "load.h"
#include "system.h"
#include "view_files.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_NAMES = 64, LISTING_BYTES = 65536 };

/* fail(name, message) raises at the script's line. */
static int fail(Call *call) {
  const char *message = check_string(call, 2, "the message", NULL);
  call->name = check_string(call, 1, "the name", NULL);
  raise_error(call, "%s", message);
}

static int describe(Call *call) {
  push_description(call, 1);
  return 1;
}

static int is_array(Call *call) {
  lua_pushboolean(call->L, to_array(call, 1) != NULL);
  return 1;
}

/* check_keys(name, table, keys) */
static int check_keys(Call *call) {
  const char *keys[MOST_NAMES + 1];
  check_names(call, 3, keys, MOST_NAMES);
  call->name = check_string(call, 1, "the name", NULL);
  check_options(call, 2, keys);
  return 0;
}

/* nearest(word, names) */
static int nearest(Call *call) {
  const char *names[MOST_NAMES + 1];
  check_names(call, 2, names, MOST_NAMES);
  lua_pushstring(call->L, nearest_name(check_string(call, 1, "the word", NULL), names));
  return 1;
}

/* Text that changes whenever the file does, then the seconds since it last did; or nothing. */
static int stamp(Call *call) {
  need_files(call);
  struct stat file;
  struct timespec now;
  if (stat(check_string(call, 1, "the path", NULL), &file) != 0 || S_ISDIR(file.st_mode)) return 0;
  clock_gettime(CLOCK_REALTIME, &now);
  lua_pushfstring(call->L, "%I %I %I %I", (lua_Integer)file.st_ino, (lua_Integer)file.st_size,
                  (lua_Integer)file.st_ctim.tv_sec, (lua_Integer)file.st_ctim.tv_nsec);
  lua_pushnumber(call->L, (double)(now.tv_sec - file.st_ctim.tv_sec) +
                              (double)(now.tv_nsec - file.st_ctim.tv_nsec) * 1e-9);
  return 2;
}

/* As loadfile, for source text however an editor has saved it. */
static int load(Call *call) {
  need_files(call);
  if (load_script(call->L, check_string(call, 1, "the path", NULL), "t") == LUA_OK) return 1;
  lua_pushnil(call->L);
  lua_insert(call->L, -2);
  return 2;
}

/* The names of a folder's entries, one a line; or nil and the cause. */
static int list(Call *call) {
  need_files(call);
  const char *path = check_string(call, 1, "the folder", NULL);
  /* Nothing may raise while the folder is open, so the room for its names comes first. */
  char *names = push_buffer(call, LISTING_BYTES, 1);
  size_t length = 0;
  DIR *folder = opendir(path);
  if (!folder) return luaL_fileresult(call->L, false, NULL);
  for (const struct dirent *entry; (entry = readdir(folder));)
    if (length + strlen(entry->d_name) + 2 <= LISTING_BYTES)
      length += (size_t)snprintf(names + length, LISTING_BYTES - length, "%s\n", entry->d_name);
  closedir(folder);
  lua_pushlstring(call->L, names, length);
  return 1;
}

static int is_terminal(Call *call) {
  lua_pushboolean(call->L, isatty(STDERR_FILENO));
  return 1;
}

/* Brings an array to the host as a window would, to time a frame without one. */
static int download(Call *call) {
  clune_array *array = check_target(call, 1, "the picture");
  const void *bytes = NULL;
  ENGINE(call, clune_read_pinned(array, &bytes));
  return 0;
}

/* Starts noting the files that kernels read, as the keys of a table; nil stops it. */
static int note_files(Call *call) {
  lua_settop(call->L, 1);
  lua_setfield(call->L, LUA_REGISTRYINDEX, "clune.files_read");
  return 0;
}

/* It does not open the default context, which a demo may have yet to configure. */
static int default_builds(Call *call) {
  const clune_counters *stats = clune_stats(opened_default_context(call));
  lua_pushinteger(call->L, stats ? (lua_Integer)stats->compiles : 0);
  return 1;
}

static const FunctionRow system_functions[] = {{"default_builds", default_builds, 0},
                                               {"fail", fail, 2},
                                               {"describe", describe, 1},
                                               {"is_array", is_array, 1},
                                               {"check_keys", check_keys, 3},
                                               {"nearest", nearest, 2},
                                               {"stamp", stamp, 1},
                                               {"load", load, 1},
                                               {"is_terminal", is_terminal, 0},
                                               {"download", download, 1},
                                               {"note_files", note_files, 1},
                                               {"list", list, 1},
                                               {NULL}};

/* The demos lie at a fixed place from this module, so an installed tree can be moved. */
static void push_demo_folder(lua_State *L) {
  static const char *const places[] = {"../demos", INSTALLED_DEMOS};
  char module[PATH_MAX], candidate[2 * PATH_MAX], folder[PATH_MAX];
  Dl_info self;
  if (dladdr(places, &self) && realpath(self.dli_fname, module)) {
    *strrchr(module, '/') = '\0';
    for (size_t at = 0; at < sizeof places / sizeof *places; at++) {
      snprintf(candidate, sizeof candidate, "%s/%s/julia.lua", module, places[at]);
      if (!realpath(candidate, folder)) continue;
      lua_pushlstring(L, folder, (size_t)(strrchr(folder, '/') - folder));
      return;
    }
  }
  lua_pushnil(L);
}

static int open_system(lua_State *L) {
  lua_newtable(L);
  add_functions(L, system_functions);
  add_functions(L, raster_functions);
  add_functions(L, process_functions);
  lua_pushcfunction(L, watch_call);
  lua_setfield(L, -2, "watch");
  lua_pushinteger(L, getpid());
  lua_setfield(L, -2, "process_id");
  push_demo_folder(L);
  lua_setfield(L, -2, "demo_folder");
  return 1;
}

#define DECLARE(name) extern const char embedded_##name##_lua[];
VIEW_FILES(DECLARE)

/* Compiles a file only when it is required: drawing into a file needs half of them. */
static int open_file(lua_State *L) {
  load_embedded(L, lua_touserdata(L, lua_upvalueindex(1)), lua_tostring(L, 1));
  lua_call(L, 0, 1);
  return 1;
}

static void preload(lua_State *L, const char *name, const char *source) {
  lua_pushlightuserdata(L, (void *)source);
  lua_pushcclosure(L, open_file, 1);
  lua_setfield(L, -2, name);
}

CLUNE_API int luaopen_clune_view(lua_State *L);

int luaopen_clune_view(lua_State *L) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, open_system);
  lua_setfield(L, -2, "clune.view.system");
#define PRELOAD(name) preload(L, "clune.view." #name, embedded_##name##_lua);
  VIEW_FILES(PRELOAD)
  load_embedded(L, embedded_module_lua, "clune.view");
  lua_call(L, 0, 1);
  return 1;
}
