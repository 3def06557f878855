/* A user's code shares a program with a template, and may well have its own WIDTH or combine(). It
 * comes last, once the template's macros are undefined and any clashing names are redirected. */
#include "base/lexer.h"
#include "ops/snippet/operation.h"

#include <string.h>

static void undefine_macro(Text *lines, const char *directive) {
  const char *word = skip_blanks(directive + 1);
  if (!word_is(word, "define")) return;
  const char *name = skip_blanks(skip_word(word));
  text_format(lines, "#undef %.*s\n", (int)(skip_word(name) - name), name);
}

static void redirect_if_used(Text *lines, const char *name, const char *preamble) {
  char word[LONGEST_NAME + 1] = {0};
  size_t length = (size_t)(skip_word(name) - name);
  if (length > LONGEST_NAME || *name == '_' || strncmp(name, "clune_", strlen("clune_")) == 0)
    return;
  memcpy(word, name, length);
  if (find_word(preamble, word)) text_format(lines, "#define %s %s_\n", word, word);
}

/* Finds the functions, types and enumerators that `source` declares. */
static void write_lines(Text *lines, const char *source, const char *preamble) {
  int depth = 0;
  bool in_enum = false;
  char before = '\0';
  for (const char *at = source; *(at = skip_space(at)); at = skip_token(at)) {
    if (*at == '#') {
      undefine_macro(lines, at);
      at = skip_line(at);
      continue;
    }
    depth += (*at == '{' || *at == '(' || *at == '[') - (*at == '}' || *at == ')' || *at == ']');
    in_enum = word_is(at, "enum") || (in_enum && *at != '}');
    if (is_word_character(*at)) {
      char after = *skip_space(skip_word(at));
      bool declared = in_enum ? depth == 1 && (before == '{' || before == ',')
                              : depth == 0 && after && strchr("(;,[", after);
      if (declared) redirect_if_used(lines, at, preamble);
    }
    before = *at;
  }
}

void write_name_barrier(Text *source, const char *preamble) {
  Text lines = {0};
  write_lines(&lines, text_string(source), preamble);
  text_add(source, text_string(&lines));
  source->failed |= lines.failed;
  text_free(&lines);
}
