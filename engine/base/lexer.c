#include "base/lexer.h"

#include <string.h>

static bool is_splice(const char *at) {
  return at[0] == '\\' && at[1] == '\n';
}

const char *skip_word(const char *at) {
  while (is_word_character(*at)) at++;
  return at;
}

static const char *skip_comment(const char *at) {
  bool block = at[1] == '*';
  for (at += 2; *at; at += is_splice(at) ? 2 : 1) {
    if (block && at[0] == '*' && at[1] == '/') return at + 2;
    if (!block && *at == '\n') break;
  }
  return at;
}

/* A quote with no partner, as in the prose of an #if 0, ends with its line. */
static const char *skip_literal(const char *at) {
  char quote = *at++;
  while (*at && *at != quote && *at != '\n') at += at[0] == '\\' && at[1] ? 2 : 1;
  return *at == quote ? at + 1 : at;
}

const char *skip_token(const char *at) {
  if (is_word_character(*at)) return skip_word(at);
  if (is_comment(at)) return skip_comment(at);
  if (*at == '"' || *at == '\'') return skip_literal(at);
  if (is_splice(at)) return at + 2;
  return *at ? at + 1 : at;
}

const char *skip_blanks(const char *at) {
  while ((*at && strchr(" \t\f\v", *at)) || is_comment(at) || is_splice(at)) at = skip_token(at);
  return at;
}

const char *skip_space(const char *at) {
  for (at = skip_blanks(at); *at == '\n';) at = skip_blanks(at + 1);
  return at;
}

const char *skip_line(const char *at) {
  while (*at && *at != '\n') at = skip_token(at);
  return at;
}

const char *skip_brackets(const char *at) {
  for (int depth = 0; *at;) {
    depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    at = skip_token(at);
    if (depth <= 0) break;
  }
  return at;
}

bool word_is(const char *at, const char *word) {
  size_t length = strlen(word);
  return strncmp(at, word, length) == 0 && !is_word_character(at[length]);
}

bool same_word(const char *a, const char *b) {
  size_t length = (size_t)(skip_word(a) - a);
  return length && strncmp(a, b, length) == 0 && !is_word_character(b[length]);
}

const char *find_word(const char *at, const char *word) {
  for (; *at; at = skip_token(at))
    if (*at == *word && word_is(at, word)) return at;
  return NULL;
}
