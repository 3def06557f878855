/* Text to preprocessing tokens. */
#include "base/lexer.h"
#include "cuda/unit.h"

static bool is_word_part(char c) {
  return is_word_character(c) || c == '$' || (unsigned char)c >= 0x80;
}

static bool starts_with(const char *at, const char *end, const char *prefix) {
  size_t length = strlen(prefix);
  return (size_t)(end - at) >= length && memcmp(at, prefix, length) == 0;
}

static size_t newline_length(const char *at, const char *end) {
  if (at == end || (*at != '\n' && *at != '\r')) return 0;
  return starts_with(at, end, "\r\n") ? 2 : 1;
}

/* Byte order marks and no-break spaces come with text that was pasted or included. */
static size_t space_length(const char *at, const char *end) {
  if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v' || *at == '\x1a') return 1;
  if (starts_with(at, end, "\xEF\xBB\xBF")) return 3;
  return starts_with(at, end, "\xC2\xA0") ? 2 : 0;
}

static size_t splice_length(const char *at, const char *end) {
  if (*at != '\\') return 0;
  const char *after = at + 1;
  while (after < end && (*after == ' ' || *after == '\t')) after++;
  size_t newline = newline_length(after, end);
  return newline ? (size_t)(after - at) + newline : 0;
}

/* Joins continued lines, and puts the newlines that this removes after the joined line. */
Lexer cu_lexer(Unit *unit, const char *source, size_t length, const char *file) {
  char *text = cu_allocate(unit, length + 1), *out = text;
  size_t owed = 0;
  for (const char *at = source, *end = source + length; at < end;) {
    size_t splice = splice_length(at, end), newline = newline_length(at, end);
    if (splice) {
      owed++;
    } else if (newline) {
      out = (char *)memset(out, '\n', owed + 1) + owed + 1;
      owed = 0;
    } else {
      *out++ = (char)(*at ? *at : ' ');
    }
    at += splice + newline ? splice + newline : 1;
  }
  return (Lexer){text, out, text, {file, 1, 1}, true};
}

static const char *raw_string_end(const char *at, const char *end) {
  const char *tag = at + 2;
  size_t length = 0;
  while (tag + length < end && length < 16 && tag[length] != '(') length++;
  for (at = tag + length; at + length + 1 < end; at++)
    if (*at == ')' && memcmp(at + 1, tag, length) == 0 && at[length + 1] == '"')
      return at + length + 2;
  return end;
}

static const char *number_end(const char *at, const char *end) {
  for (at++; at < end; at++) {
    bool exponent_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
    bool separator = *at == '\'' && at + 1 < end && is_word_part(at[1]);
    if (!is_word_part(*at) && *at != '.' && !exponent_sign && !separator) break;
  }
  return at;
}

static const char *sign_end(const char *at, const char *end) {
  static const char signs[][4] = {"<<<", "<<=", ">>=", "...", "::", "->", "++", "--", "<<",
                                  ">>",  "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                  "*=",  "/=",  "%=",  "&=",  "|=", "^=", "##"};
  for (size_t i = 0; i < COUNT_OF(signs); i++)
    if (*at == signs[i][0] && starts_with(at, end, signs[i])) return at + strlen(signs[i]);
  return at + 1;
}

static const char *token_end(const char *at, const char *end, TokenKind *kind) {
  *kind = *at == '\'' ? TOKEN_CHARACTER : TOKEN_STRING;
  if (*at == '"' || *at == '\'') return skip_token(at);
  if (*at == 'R' && starts_with(at, end, "R\"")) return raw_string_end(at, end);
  *kind = TOKEN_NUMBER;
  if (is_digit(*at) || (*at == '.' && at + 1 < end && is_digit(at[1]))) return number_end(at, end);
  *kind = is_word_part(*at) ? TOKEN_WORD : TOKEN_SIGN;
  if (*kind == TOKEN_SIGN) return sign_end(at, end);
  while (at < end && is_word_part(*at) && ((unsigned char)*at < 0x80 || !space_length(at, end)))
    at++;
  return at;
}

static void advance(Lexer *lexer, const char *to) {
  for (; lexer->at < to; lexer->at++) {
    if (*lexer->at != '\n') continue;
    lexer->place.line++;
    lexer->line_start = lexer->at + 1;
  }
}

static const char *skip_blank(const char *at, const char *end) {
  return is_comment(at) ? skip_token(at) : at + space_length(at, end);
}

static void skip_to_token(Lexer *lexer) {
  while (lexer->at < lexer->end) {
    const char *after = skip_blank(lexer->at, lexer->end);
    if (*lexer->at == '\n') {
      lexer->starts_line = true;
      after++;
    }
    if (after == lexer->at) return;
    advance(lexer, after);
  }
}

Token cu_lex(Unit *unit, Lexer *lexer) {
  const char *before = lexer->at;
  skip_to_token(lexer);
  const char *start = lexer->at;
  lexer->place.column = (uint32_t)(start - lexer->line_start) + 1;
  Token token = {.place = lexer->place, .spaced = start != before};
  token.starts_line = lexer->starts_line || start == lexer->end;
  lexer->starts_line = false;
  if (start < lexer->end) advance(lexer, token_end(start, lexer->end, &token.kind));
  token.name = cu_intern(unit, start, (size_t)(lexer->at - start));
  return token;
}

bool cuda_detect(const char *source) {
  static const char mark[] = "__global__";
  for (const char *at = source, *end = source + strlen(source); at < end;) {
    TokenKind kind;
    const char *after = skip_blank(at, end);
    if (after == at) after = token_end(at, end, &kind);
    if ((size_t)(after - at) == strlen(mark) && starts_with(at, end, mark)) return true;
    at = after;
  }
  return false;
}
