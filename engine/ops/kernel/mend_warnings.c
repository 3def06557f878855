/* The source is read without expanding macros, so the compiler itself is made to give the warnings:
 * it leaves out the code that is switched off, and knows the places. */
#include "base/lexer.h"
#include "ops/kernel/mend.h"

#define WARNING                                                                                  \
  "_Pragma(\"message \\\"on PoCL, a barrier that this may skip can send all items the same way " \
  "at a branch near it: let every run reach the barrier\\\"\") "

enum { MOST_NAMES = 128 };

/* Functions and macros with a barrier in them, at any depth. */
typedef struct Waiters {
  const char *names[MOST_NAMES];
  size_t count;
} Waiters;

static bool waits(const Waiters *waiters, const char *at, const char *end) {
  for (; at < end; at = skip_token(at)) {
    if (word_is(at, "barrier") || word_is(at, "work_group_barrier")) return true;
    for (size_t index = 0; index < waiters->count; index++)
      if (same_word(waiters->names[index], at)) return true;
  }
  return false;
}

/* The end of the statement that starts at `at`, without an `else`. */
static const char *skip_statement(const char *at, const char *end) {
  while (at < end && *at != ';' && *at != '{') at = *at == '(' ? skip_brackets(at) : skip_token(at);
  if (*at == '{') at = skip_brackets(at);
  return at < end ? at : end;
}

typedef struct Checker {
  Text *text;
  const char *copied; /* the source up to here is done */
  Waiters waiters;
} Checker;

static void check_definition(Checker *checker, const char *name, const char *at, const char *end) {
  Waiters *waiters = &checker->waiters;
  if (!waits(waiters, at, end)) return;
  for (; at < end; at = skip_token(at)) {
    bool branches = word_is(at, "if") || word_is(at, "else") || word_is(at, "switch");
    if (!branches && !word_is(at, "return")) continue;
    const char *after = skip_statement(at, end);
    if (!(branches ? waits(waiters, at, after) : waits(waiters, after, end))) continue;
    text_add_bytes(checker->text, checker->copied, (size_t)(at - checker->copied));
    text_add(checker->text, WARNING);
    checker->copied = at;
    break;
  }
  if (waiters->count < MOST_NAMES) waiters->names[waiters->count++] = name;
}

void warn_of_skipped_barriers(Text *text, const char *source) {
  Checker checker = {text, source};
  const char *name = source; /* the latest word before a parenthesis */
  for (const char *at = source, *end; *at; at = end) {
    end = *at == '#'                 ? skip_line(at)
          : *at == '{' || *at == '(' ? skip_brackets(at)
                                     : skip_token(at);
    if (*at == '{') check_definition(&checker, name, at, end);
    if (*at == '#' && word_is(skip_blanks(at + 1), "define")) {
      const char *macro = skip_blanks(skip_word(skip_blanks(at + 1)));
      check_definition(&checker, macro, skip_word(macro), end);
    }
    if (is_word_character(*at) && *skip_space(end) == '(' && !word_is(at, "__attribute__"))
      name = at;
  }
  text_add(text, checker.copied);
}
