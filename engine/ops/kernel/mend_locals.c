#include "base/lexer.h"
#include "ops/kernel/mend.h"

#include <string.h>

/* PoCL's prefetch is opaque to the first optimiser, and empty once the kernel has been linked. */
static const char share_function[] =
    "static void clune_share(size_t at) { prefetch((__global const char *)at, 0); }\n";

enum { MOST_ALIASES = 32 };

/* The words that mean `local`: the keywords, then the source's macros and typedefs for them. */
typedef struct Aliases {
  const char *words[MOST_ALIASES];
  size_t count;
} Aliases;

static bool means_local(const Aliases *aliases, const char *word) {
  for (size_t index = 0; index < aliases->count; index++)
    if (same_word(aliases->words[index], word)) return true;
  return false;
}

static void add_alias(Aliases *aliases, const char *word) {
  if (aliases->count < MOST_ALIASES && !means_local(aliases, word))
    aliases->words[aliases->count++] = word;
}

/* Notes a macro that stands for words alone, `local` among them. Gives where to read on. */
static const char *read_directive(Aliases *aliases, const char *at) {
  at = skip_blanks(at + 1);
  if (!word_is(at, "define")) return skip_line(at);
  const char *name = skip_blanks(skip_word(at)), *body = skip_word(name);
  if (*body == '(') return body + strcspn(body, ")\n");
  bool local = false;
  for (at = skip_blanks(body); is_word_character(*at); at = skip_blanks(skip_word(at)))
    local |= means_local(aliases, at);
  if (*at && *at != '\n') return body;
  if (local) add_alias(aliases, name);
  return at;
}

/* Reads on while the text could be a declaration, and adds to `calls` one for each variable of it
 * that is in local memory. They count only if it stops at a semicolon. */
static const char *read_declaration(Aliases *aliases, const char *at, const char *end,
                                    Text *calls) {
  bool is_typedef = false, local = false, pointer = false, sized = false;
  for (const char *name = NULL; at < end; at = skip_space(at)) {
    if (word_is(at, "__attribute__")) {
      at = skip_brackets(skip_space(skip_word(at)));
    } else if (is_word_character(*at)) {
      is_typedef |= word_is(at, "typedef");
      if (means_local(aliases, at))
        local = true, pointer = false;
      else if (!sized)
        name = at;
      at = skip_word(at);
    } else if (local && (*at == '[' || *at == '{')) {
      sized |= *at == '[';
      at = skip_brackets(at);
    } else if (*at == '*') {
      pointer = true;
      at++;
    } else if (local && (*at == ',' || *at == ';')) {
      if (name && !pointer && is_typedef) add_alias(aliases, name);
      if (name && !pointer && !is_typedef)
        text_format(calls, " clune_share((size_t)&%.*s);", (int)(skip_word(name) - name), name);
      if (*at == ';') return at;
      name = NULL;
      pointer = sized = false;
      at++;
    } else {
      return at;
    }
  }
  return end;
}

void mend_local_variables(Text *text, const char *source) {
  Aliases aliases = {{"local", "__local"}, 2};
  Text calls = {0};
  const char *copied = source, *directive_end = source, *end = source + strlen(source);
  for (const char *at = source; *(at = skip_space(at));) {
    if (*at == '#') {
      if (at >= directive_end) directive_end = skip_line(at);
      at = read_directive(&aliases, at);
      continue;
    }
    calls.length = 0;
    at = read_declaration(&aliases, at, at < directive_end ? directive_end : end, &calls);
    if (*at == ';' && calls.length) {
      if (copied == source) text_add(text, share_function);
      text_add_bytes(text, copied, (size_t)(at + 1 - copied));
      text_add_bytes(text, calls.bytes, calls.length);
      copied = at + 1;
    }
    if (*at != '#') at = skip_token(at);
  }
  text_add(text, copied);
  text->failed |= calls.failed;
  text_free(&calls);
}
