#include "base/lexer.h"
#include "ops/kernel/mend.h"

/* The place of the empty parameter list in the declaration at `at`, or NULL. */
static const char *empty_parameter_list(const char *at) {
  const char *list = NULL;
  for (int depth = 0; *at && *at != '{' && *at != ';' && *at != '#'; at = skip_token(at)) {
    if (!depth && word_is(at, "__attribute__")) {
      at = skip_space(skip_word(at));
      depth++;
    } else if (!depth && *at == '(') {
      list = skip_space(at + 1);
      const char *end = word_is(list, "void") ? skip_space(skip_word(list)) : list;
      return *end == ')' ? list : NULL;
    } else {
      depth += (*at == '(') - (*at == ')');
    }
  }
  return NULL;
}

void mend_empty_parameters(Text *text, const char *source) {
  for (const char *at = source; *at; at = skip_token(at)) {
    if (!word_is(at, "__kernel") && !word_is(at, "kernel")) continue;
    const char *list = empty_parameter_list(at);
    if (!list) continue;
    text_add_bytes(text, source, (size_t)(list - source));
    text_add(text, "int " PLACEHOLDER_PARAMETER);
    source = at = skip_word(list);
  }
  text_add(text, source);
}
