/* Only a loop that is sure to reach a barrier is changed: all items take each turn of that one. */
#include "base/lexer.h"
#include "ops/kernel/mend.h"

#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE)"

enum { DEEPEST = 32, MOST_MACROS = 32 };

typedef struct Mender {
  Text *text;
  const char *copied;              /* the source up to here is done */
  const char *macros[MOST_MACROS]; /* the names of those that start with a barrier */
  size_t macro_count;
  const char *tests[DEEPEST]; /* of the open `do` loops that need a barrier, innermost last */
  size_t test_count;
} Mender;

static bool is_barrier(const Mender *mender, const char *at) {
  for (size_t index = 0; index < mender->macro_count; index++)
    if (same_word(mender->macros[index], at)) return true;
  return word_is(at, "barrier");
}

static void note_macro(Mender *mender, const char *directive) {
  if (!word_is(directive, "define") || mender->macro_count == MOST_MACROS) return;
  const char *name = skip_blanks(skip_word(directive)), *body = skip_word(name);
  if (*body == '(') body = skip_brackets(body);
  if (is_barrier(mender, skip_blanks(body))) mender->macros[mender->macro_count++] = name;
}

/* Past a keyword and the parentheses after it. */
static const char *skip_head(const char *at) {
  return skip_brackets(skip_space(skip_word(at)));
}

/* Gives the end of the statement, or NULL if it cannot be told. Sets `waits` if it has a barrier
 * that is under no `if` or `switch`. */
static const char *read_statement(const Mender *mender, const char *at, int depth, bool *waits) {
  at = skip_space(at);
  while (*at == '#' && word_is(skip_blanks(at + 1), "pragma")) at = skip_space(skip_line(at));
  if (depth++ == DEEPEST) return NULL;
  if (*at == '{') {
    for (at++; at && *(at = skip_space(at)) != '}';) at = read_statement(mender, at, depth, waits);
    return at ? at + 1 : NULL;
  }
  if (word_is(at, "for") || word_is(at, "while"))
    return read_statement(mender, skip_head(at), depth, waits);
  if (word_is(at, "do")) {
    at = read_statement(mender, skip_word(at), depth, waits);
    return at ? read_statement(mender, at, depth, waits) : NULL;
  }
  if (word_is(at, "if") || word_is(at, "switch")) {
    bool ignored = false;
    at = read_statement(mender, skip_head(at), depth, &ignored);
    if (!at || !word_is(skip_space(at), "else")) return at;
    return read_statement(mender, skip_word(skip_space(at)), depth, &ignored);
  }
  *waits |= is_barrier(mender, at);
  while (*at && *at != ';' && *at != '}' && *at != '#')
    at = *at == '(' || *at == '{' ? skip_brackets(at) : skip_token(at);
  return *at == ';' ? at + 1 : NULL;
}

/* Whether each turn of the body from `at` to `end` has a barrier last, so that it needs no other.
 */
static bool ends_in_barrier(const Mender *mender, const char *at, const char *end) {
  at = skip_space(at);
  if (*at != '{') return false;
  for (const char *word = at; word < end; word = skip_token(word))
    if (word_is(word, "continue")) return false;
  bool last = false, ignored = false;
  for (at++; at && *(at = skip_space(at)) != '}'; at = read_statement(mender, at, 1, &ignored))
    last = is_barrier(mender, at);
  return last;
}

/* Whether the loop with this body needs a barrier. Sets `end` as read_statement gives it. */
static bool needs_barrier(const Mender *mender, const char *body, const char **end) {
  bool waits = false;
  *end = read_statement(mender, body, 0, &waits);
  return waits && !(*end && ends_in_barrier(mender, body, *end));
}

static void insert(Mender *mender, const char *at, const char *code) {
  text_add_bytes(mender->text, mender->copied, (size_t)(at - mender->copied));
  text_add(mender->text, code);
  mender->copied = at;
}

static void note_do(Mender *mender, const char *at) {
  const char *end = NULL;
  if (needs_barrier(mender, skip_word(at), &end) && end && word_is(skip_space(end), "while") &&
      mender->test_count < DEEPEST)
    mender->tests[mender->test_count++] = skip_space(end);
}

/* `at` is a `for` or a `while`. Gives the end of its parentheses. */
static const char *mend_head(Mender *mender, const char *at) {
  const char *open = skip_space(skip_word(at)), *end = skip_head(at), *last = open;
  if (*open != '(' || end[-1] != ')') return skip_word(at);
  if (mender->test_count && mender->tests[mender->test_count - 1] == at) {
    mender->test_count--;
    insert(mender, open + 1, BARRIER ", ");
    return end;
  }
  const char *body_end = NULL;
  if (!needs_barrier(mender, end, &body_end)) return end;
  if (word_is(at, "while")) {
    insert(mender, at, "for (;");
    mender->copied = skip_word(at);
    insert(mender, end, "; " BARRIER ")");
  } else {
    for (at = open; at < end - 1; at = skip_space(skip_token(at))) last = at;
    insert(mender, end - 1, *last == ';' ? BARRIER : ", " BARRIER);
  }
  return end;
}

void mend_barrier_loops(Text *text, const char *source) {
  Mender mender = {text, source};
  for (const char *at = source; *at;) {
    if (*at == '#') {
      note_macro(&mender, skip_blanks(at + 1));
      at = skip_line(at);
    } else if (word_is(at, "for") || word_is(at, "while")) {
      at = mend_head(&mender, at);
    } else {
      if (word_is(at, "do")) note_do(&mender, at);
      at = skip_token(at);
    }
  }
  text_add(text, mender.copied);
}
