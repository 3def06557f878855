/* Just enough of C's lexical rules to tell code from comments and strings. Text ends in a zero. */
#ifndef BASE_LEXER_H
#define BASE_LEXER_H

#include <stdbool.h>

static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool is_word_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_comment(const char *at) {
  return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

const char *skip_word(const char *at);

/* Past one word, comment, quoted literal, backslash with its line end, or other character. */
const char *skip_token(const char *at);

/* Past spaces and comments, up to the end of the logical line; or past line ends too. */
const char *skip_blanks(const char *at);
const char *skip_space(const char *at);

/* To the line end that closes the logical line, or the end of the text. */
const char *skip_line(const char *at);

/* Past the bracket at `at` and its partner, or to the end of the text. */
const char *skip_brackets(const char *at);

/* Whether the word at `at` is exactly `word`. */
bool word_is(const char *at, const char *word);

/* Whether the same word starts at both. */
bool same_word(const char *a, const char *b);

/* The next use of `word` outside comments and literals, or NULL. */
const char *find_word(const char *at, const char *word);

#endif
