#include "ops/kernel/defines.h"

#include "base/lexer.h"

#include <inttypes.h>
#include <string.h>

/* An identifier, which a list of parameters may follow. */
static bool is_macro_name(const char *name) {
  const char *rest = skip_word(name);
  if (rest == name || is_digit(*name)) return false;
  if (!*rest) return true;
  if (*rest++ != '(') return false;
  while (is_word_character(*rest) || (*rest && strchr(" ,.", *rest))) rest++;
  return strcmp(rest, ")") == 0;
}

/* A macro is one line: line ends become spaces, so comments that run to one have to go. */
static void write_code(Text *text, const char *code) {
  while (*code) {
    const char *end = skip_token(code);
    bool blank = *code == '\n' || *code == '\r' || is_comment(code) ||
                 (*code == '\\' && !code[1]) || (*code == '\\' && code[1] == '\n');
    text_add_bytes(text, blank ? " " : code, blank ? 1 : (size_t)(end - code));
    code = end;
  }
}

static void write_number(Text *text, clune_scalar value, clune_dtype real) {
  if (value.kind == CLUNE_KIND_FLOAT)
    text_add_literal(text, value.real, real != CLUNE_FLOAT64);
  else if (value.kind == CLUNE_KIND_UNSIGNED && value.integer < 0)
    text_format(text, "%" PRIu64 "UL", (uint64_t)value.integer);
  else if (value.integer == INT64_MIN)
    text_format(text, "(%" PRId64 " - 1)", INT64_MIN + 1);
  else
    text_format(text, value.integer < 0 ? "(%" PRId64 ")" : "%" PRId64, value.integer);
}

clune_status defines_write(Text *text, const clune_define *defines, size_t count, clune_dtype real,
                           Error *error) {
  if (count && !defines) return FAIL(error, CLUNE_INVALID, "the list of defines is NULL");
  for (size_t index = 0; index < count; index++) {
    const clune_define *define = &defines[index];
    if (!define->name || !is_macro_name(define->name))
      return FAIL(error, CLUNE_INVALID, "define '%s' is not the name of a macro",
                  define->name ? define->name : "");
    if (!define->code && define->value.kind >= CLUNE_KIND_COMPLEX)
      return FAIL(error, CLUNE_INVALID, "define '%s' needs code or a real number", define->name);
    if (!define->code && define->value.kind == CLUNE_KIND_BOOL && !define->value.integer) continue;
    text_format(text, "#define %s ", define->name);
    if (define->code)
      write_code(text, define->code);
    else
      write_number(text, define->value, real);
    text_add(text, "\n");
  }
  return text_check(text, error);
}
