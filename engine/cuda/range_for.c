/* Spells out the head of each range-based `for`, before any parsing: later steps count on all
 * tokens lying in one run, in order. */
#include "cuda/syntax.h"

typedef struct Speller {
  Unit *unit;
  const Token *at;
  Tokens tokens;
} Speller;

static void add_text(Speller *speller, const char *text) {
  Unit *unit = speller->unit;
  Lexer lexer = cu_lexer(unit, text, strlen(text), speller->at->place.file);
  for (Token token = cu_lex(unit, &lexer); token.kind != TOKEN_END; token = cu_lex(unit, &lexer)) {
    token.place = speller->at->place;
    token.home = speller->at->home;
    cu_push(unit, &speller->tokens, token);
  }
}

static void add_tokens(Speller *speller, const Token *first, const Token *end) {
  for (; first < end; first++) cu_push(speller->unit, &speller->tokens, *first);
}

static void spell_head(Speller *speller, const Token *open, const Token *colon) {
  const Token *range = colon + 1, *close = open + open->span;
  speller->at = colon;
  add_text(speller, ":");
  if (cu_is(range, "{")) {
    const Token *second = range + 1;
    while (second < close && !cu_among(second, ", }")) second = cu_skip(speller->unit, second);
    add_text(speller, "const decltype(");
    add_tokens(speller, range + 1, second);
    add_text(speller, ") __range[] =");
  } else {
    add_text(speller, "auto &&__range =");
  }
  add_tokens(speller, range, close);
  add_text(speller, "; auto __at = __range_begin(__range); auto __end = __range_end(__range); "
                    "(__at != __end; ++__at)");
  add_tokens(speller, open + 1, colon);
  add_text(speller, "= *__at;");
}

static const Token *colon_of(Unit *unit, const Token *token) {
  if (!cu_is(token, "for") || !cu_is(token + 1, "(")) return NULL;
  for (token += 2; !cu_among(token, "; ) : ?");) token = cu_skip(unit, token);
  return cu_is(token, ":") ? token : NULL;
}

void cu_spell_range_loops(Unit *unit) {
  Speller speller = {unit};
  const Token *copied = unit->tokens.items, *token = copied;
  for (; token->kind != TOKEN_END; token++) {
    const Token *colon = colon_of(unit, token);
    if (!colon) continue;
    add_tokens(&speller, copied, token + 2);
    spell_head(&speller, token + 1, colon);
    token = copied = token + 1 + token[1].span;
  }
  if (!speller.at) return;
  add_tokens(&speller, copied, token);
  cu_pair_brackets(unit, &speller.tokens);
  unit->tokens = speller.tokens;
}
