/* Directives. The translator sees what they leave, so no macro can hide a keyword from it. */
#include "cuda/syntax.h"

extern const char embedded_cuda_vectors_cuh[];

typedef struct Conditional {
  Token start;
  bool live, decided;
} Conditional;

typedef struct Preprocessor {
  Unit *unit;
  Lexer lexer;
  Token next;     /* the first token that has not been handled */
  Tokens line;    /* the directive in hand, after its # */
  Tokens pending; /* text that waits for expansion */
  Conditional *conditionals;
  size_t depth, capacity;
  bool unrolled, packed;
} Preprocessor;

static void push_end(Unit *unit, Tokens *tokens, Place place) {
  cu_push(unit, tokens, (Token){.name = cu_name(unit, ""), .place = place});
}

void cu_split_shifts(Unit *unit, Tokens *tokens) {
  Name *shift = cu_name(unit, ">>"), *half = cu_name(unit, ">");
  size_t count = tokens->count;
  for (size_t i = 0; i < count; i++)
    if (tokens->items[i].name == shift) cu_push(unit, tokens, (Token){0});
  for (size_t from = count, to = tokens->count; from < to;) {
    Token token = tokens->items[--from];
    if (token.name == shift) {
      token.name = half;
      tokens->items[--to] = token;
      token.joined = true;
    }
    tokens->items[--to] = token;
  }
}

void cu_pair_brackets(Unit *unit, Tokens *tokens) {
  static const char brackets[] = "()[]{}";
  cu_split_shifts(unit, tokens);
  size_t *open = cu_allocate(unit, tokens->count * sizeof *open), depth = 0;
  for (size_t i = 0; i < tokens->count; i++) {
    const Token *token = &tokens->items[i];
    const char *bracket = token->kind == TOKEN_SIGN ? strchr(brackets, token->name->text[0]) : NULL;
    if (!bracket) continue;
    if ((bracket - brackets) % 2 == 0) {
      open[depth++] = i;
      continue;
    }
    Token *partner = depth ? &tokens->items[open[--depth]] : NULL;
    if (!partner) cu_fail(unit, token, "this '%c' closes nothing", *bracket);
    if (partner->name->text[0] != bracket[-1])
      cu_fail(unit, partner, "this '%s' is never closed", partner->name->text);
    partner->span = (uint32_t)(token - partner);
  }
  const Token *unclosed = depth ? &tokens->items[open[depth - 1]] : NULL;
  if (unclosed) cu_fail(unit, unclosed, "this '%s' is never closed", unclosed->name->text);
  push_end(unit, tokens, tokens->count ? tokens->items[tokens->count - 1].place : unit->user_place);
}

static bool is_live(const Preprocessor *state) {
  return state->depth == 0 || state->conditionals[state->depth - 1].live;
}

static void flush(Preprocessor *state) {
  cu_expand(state->unit, state->pending.items, state->pending.count, &state->unit->tokens);
  state->pending.count = 0;
}

static Token truth_token(Unit *unit, const Token *at, bool truth) {
  return (Token){cu_name(unit, truth ? "1" : "0"), .place = at->place, .kind = TOKEN_NUMBER};
}

/* Replaces `defined X` by a number and, once macros are `expanded`, every other word too. */
static Tokens resolve_words(Unit *unit, const Token *token, bool expanded) {
  Tokens result = {0};
  for (; token->kind != TOKEN_END; token++) {
    Token item = *token;
    if (cu_is(token, "defined")) {
      bool bracketed = cu_is(++token, "(");
      token += bracketed;
      if (token->kind != TOKEN_WORD || (bracketed && !cu_is(token + 1, ")")))
        cu_fail(unit, token, "expected a macro name after 'defined'");
      item = truth_token(unit, token, token->name->macro);
      token += bracketed;
    } else if (expanded && token->kind == TOKEN_WORD && !cu_among(token, "and or not")) {
      item = truth_token(unit, token, cu_is(token, "true"));
      token += token[1].span + (token[1].span > 0); /* a query such as __has_include(...) */
    }
    cu_push(unit, &result, item);
  }
  return result;
}

static bool evaluate(Unit *unit, const Token *directive) {
  if (!cu_among(directive, "if elif")) {
    if (directive[1].kind != TOKEN_WORD) cu_fail(unit, directive, "expected a macro name");
    return (directive[1].name->macro != NULL) == cu_is(directive, "ifdef");
  }
  Tokens raw = resolve_words(unit, directive + 1, false), expanded = {0};
  cu_expand(unit, raw.items, raw.count, &expanded);
  if (expanded.count == 0) cu_fail(unit, directive, "expected a condition");
  cu_pair_brackets(unit, &expanded);
  Tokens numbers = resolve_words(unit, expanded.items, true);
  cu_pair_brackets(unit, &numbers);
  unit->token = numbers.items;
  unit->in_directive = true;
  bool truth = cu_parse_constant(unit, "a condition of #if") != 0;
  unit->in_directive = false;
  if (unit->token->kind != TOKEN_END) cu_fail_expected(unit, "the end of the condition");
  return truth;
}

static bool handle_conditional(Preprocessor *state, const Token *directive) {
  Unit *unit = state->unit;
  if (cu_among(directive, "if ifdef ifndef")) {
    bool outer = is_live(state), live = outer && evaluate(unit, directive);
    state->conditionals =
        cu_grow(unit, state->conditionals, state->depth, &state->capacity, sizeof(Conditional));
    state->conditionals[state->depth++] = (Conditional){*directive, live, live || !outer};
    return true;
  }
  if (!cu_among(directive, "elif else endif")) return false;
  if (state->depth == 0) cu_fail(unit, directive, "#%s without #if", directive->name->text);
  Conditional *top = &state->conditionals[state->depth - 1];
  top->live = !top->decided && (!cu_is(directive, "elif") || evaluate(unit, directive));
  top->decided |= top->live;
  state->depth -= cu_is(directive, "endif");
  return true;
}

static const char *unquote(Unit *unit, const Name *string) {
  char *text = cu_allocate(unit, string->length), *out = text;
  for (const char *c = string->text + 1; *c && *c != '"'; c++) {
    if (*c == '\\' && (c[1] == '\\' || c[1] == '"')) c++;
    *out++ = *c;
  }
  return text;
}

/* The token after the directive has been read already, so it moves too. */
static void handle_line(Preprocessor *state, const Token *number) {
  if (number->kind != TOKEN_NUMBER) cu_fail(state->unit, number, "expected a line number");
  uint32_t line = 0;
  for (const char *c = number->name->text; *c; c++) line = line * 10 + (uint32_t)(*c - '0');
  uint32_t shift = line - (number->place.line + 1);
  if (number[1].kind == TOKEN_STRING)
    state->lexer.place.file = unquote(state->unit, number[1].name);
  state->lexer.place.line += shift;
  state->next.place.line += shift;
  state->next.place.file = state->lexer.place.file;
}

static const char *line_text(Unit *unit, const Token *token) {
  const char *text = "";
  for (; token->kind != TOKEN_END && strlen(text) < 200; token++)
    text = cu_format(unit, "%s%s%.200s", text, token->spaced ? " " : "", token->name->text);
  return text;
}

static void warn(Unit *unit, const Token *at, const char *what, const char *detail) {
  text_format(unit->warnings, "%.300s:%u:%u: warning: %s%s\n", at->place.file, at->place.line,
              at->place.column, what, detail);
}

/* The SDK's header of vector arithmetic is device code, so ours stands in when it is missing. */
static bool supply_header(Preprocessor *state, const Token *header) {
  const char *name = line_text(state->unit, header);
  if (!strstr(name, "helper_math.h") && !strstr(name, "cutil_math.h")) return false;
  flush(state);
  warn(state->unit, header, "used the built-in vector arithmetic for", name);
  cu_preprocess(state->unit, embedded_cuda_vectors_cuh, strlen(embedded_cuda_vectors_cuh),
                "<cuda/vectors.cuh>");
  return true;
}

static void handle_include(Preprocessor *state, const Token *header) {
  Unit *unit = state->unit;
  if (supply_header(state, header)) return;
  if (header->kind != TOKEN_STRING ||
      cu_among(header, "\"cuda.h\" \"cuda_runtime.h\" "
                       "\"cuda_fp16.h\" \"cuda_bf16.h\" "
                       "\"cooperative_groups.h\" \"device_launch_parameters.h\""))
    return;
  if (!unit->missing_header) unit->missing_header = header->name->text;
  warn(unit, header, "skipped a header that was not found: ", header->name->text);
}

/* Packing is only noticed, so that a struct under it can be refused. */
static void handle_pragma(Preprocessor *state, const Token *word) {
  if (cu_is(word, "unroll")) state->unrolled = word[1].kind == TOKEN_END;
  if (cu_is(word, "pack") && cu_is(word + 1, "(")) state->packed = !cu_among(word + 2, ") pop");
}

static void handle_directive(Preprocessor *state, const Token *directive) {
  Unit *unit = state->unit;
  const Token *operand = directive + 1;
  if (handle_conditional(state, directive) || !is_live(state) || directive->kind == TOKEN_END)
    return;
  if (cu_among(directive, "define undef")) flush(state);
  if (cu_is(directive, "define"))
    cu_define(unit, operand);
  else if (cu_is(directive, "undef"))
    operand->name->macro = NULL;
  else if (cu_is(directive, "line") || directive->kind == TOKEN_NUMBER)
    handle_line(state, directive->kind == TOKEN_NUMBER ? directive : operand);
  else if (cu_is(directive, "include"))
    handle_include(state, operand);
  else if (cu_is(directive, "pragma"))
    handle_pragma(state, operand);
  else if (cu_is(directive, "warning"))
    warn(unit, directive, "#warning", line_text(unit, operand));
  else
    cu_fail(unit, directive, "%s#%.80s%s", cu_is(directive, "error") ? "" : "unknown directive ",
            directive->name->text, line_text(unit, operand));
}

static void read_directive(Preprocessor *state) {
  Place place = state->next.place;
  state->line.count = 0;
  while (!(state->next = cu_lex(state->unit, &state->lexer)).starts_line)
    cu_push(state->unit, &state->line, state->next);
  push_end(state->unit, &state->line, place);
  handle_directive(state, state->line.items);
}

void cu_preprocess(Unit *unit, const char *source, size_t length, const char *file) {
  Preprocessor state = {unit, cu_lexer(unit, source, length, file)};
  state.next = cu_lex(unit, &state.lexer);
  while (state.next.kind != TOKEN_END) {
    if (state.next.starts_line && cu_is(&state.next, "#")) {
      read_directive(&state);
      continue;
    }
    state.next.unrolled = state.unrolled;
    state.next.packed = state.packed;
    state.unrolled = false;
    if (is_live(&state)) cu_push(unit, &state.pending, state.next);
    state.next = cu_lex(unit, &state.lexer);
  }
  if (state.depth) cu_fail(unit, &state.conditionals[state.depth - 1].start, "#if without #endif");
  flush(&state);
}
