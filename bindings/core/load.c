#include "load.h"

#include <clune.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool starts_with(const char *text, size_t length, const char *start) {
  return length >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

/* Gives the file's text, and an errno value unless that is all of it. */
static int read_to_end(lua_State *L) {
  FILE *file = lua_touserdata(L, 1);
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  for (size_t count = BUFSIZ; count == BUFSIZ; luaL_addsize(&text, count))
    count = fread(luaL_prepbuffsize(&text, BUFSIZ), 1, BUFSIZ, file);
  int failure = feof(file) ? 0 : errno;
  luaL_pushresult(&text);
  lua_pushinteger(L, failure);
  return 2;
}

/* Pushes the contents, or the reason why they could not be read. */
static int push_contents(lua_State *L, const char *path) {
  FILE *file = path ? fopen(path, "rb") : stdin;
  if (!file) {
    lua_pushfstring(L, "cannot open %s: %s", path, strerror(errno));
    return LUA_ERRFILE;
  }
  lua_pushcfunction(L, read_to_end);
  lua_pushlightuserdata(L, file);
  int status = lua_pcall(L, 1, 2, 0); /* running out of memory must not leave the file open */
  if (path) fclose(file);
  if (status != LUA_OK) return status;
  int failure = (int)lua_tointeger(L, -1);
  lua_pop(L, failure ? 2 : 1);
  if (!failure) return LUA_OK;
  lua_pushfstring(L, "cannot read %s: %s", path ? path : "the standard input", strerror(failure));
  return LUA_ERRFILE;
}

static int push_decoded(lua_State *L) {
  const clune_decoded *decoded = lua_touserdata(L, 1);
  lua_pushlstring(L, decoded->text, decoded->length);
  return 1;
}

/* Replaces the text on top by its UTF-8, or by an error. Bytes of any 8-bit encoding stay, since a
 * Lua string means its bytes. */
static int convert(lua_State *L, const char *path) {
  size_t length;
  const char *text = lua_tolstring(L, -1, &length);
  if (starts_with(text, length, LUA_SIGNATURE)) return LUA_OK;
  clune_decoded decoded;
  clune_status status = clune_decode_text(text, length, NULL, &decoded);
  if (!decoded.encoding) return LUA_OK;
  lua_pop(L, 1);
  if (status != CLUNE_OK || decoded.damaged || decoded.truncated) {
    clune_free(decoded.text);
    bool no_memory = status == CLUNE_HOST_MEMORY;
    lua_pushfstring(
        L, no_memory ? "%s: not enough memory" : "%s is neither UTF-8 nor valid UTF-16 text",
        path ? path : "stdin");
    return no_memory ? LUA_ERRMEM : LUA_ERRSYNTAX;
  }
  lua_pushcfunction(L, push_decoded);
  lua_pushlightuserdata(L, &decoded);
  int pushed = lua_pcall(L, 1, 1, 0); /* running out of memory must not leak the text */
  clune_free(decoded.text);
  return pushed;
}

/* Skips a byte order mark and a #! line, but not the line's end, so that numbers stay true. */
static size_t preamble_length(const char *text, size_t length) {
  size_t skipped = starts_with(text, length, "\xEF\xBB\xBF") ? 3 : 0;
  return text[skipped] == '#' ? skipped + strcspn(text + skipped, "\r\n") : skipped;
}

int load_script_text(lua_State *L, const char *path, const char *mode) {
  int converted = convert(L, path);
  if (converted != LUA_OK) return converted;
  size_t length;
  const char *text = lua_tolstring(L, -1, &length);
  size_t skipped = preamble_length(text, length);
  const char *name = path ? lua_pushfstring(L, "@%s", path) : lua_pushliteral(L, "=stdin");
  int status = luaL_loadbufferx(L, text + skipped, length - skipped, name, mode);
  lua_replace(L, -3);
  lua_pop(L, 1);
  return status;
}

int load_script(lua_State *L, const char *path, const char *mode) {
  int status = push_contents(L, path);
  return status == LUA_OK ? load_script_text(L, path, mode) : status;
}
