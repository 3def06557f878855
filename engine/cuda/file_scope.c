/* The declarations of a file. Function bodies wait until a kernel needs them, and a declaration
 * that cannot be read is an error only where it is used: that is how host code is skipped. */
#include "cuda/template.h"

static bool takes_parentheses(const Token *word) {
  return word->name->specifier || cu_among(word, "noexcept throw static_assert");
}

/* `int n(8)` declares no function. */
static bool starts_value(Unit *unit, const Token *token) {
  if (token->kind != TOKEN_WORD) return !cu_among(token, ") :: [ ...");
  const Symbol *symbol =
      token->name->specifier || cu_among(token + 1, ":: <") ? NULL : cu_find(unit, token->name);
  bool is_value = symbol && (symbol->kind == SYMBOL_TABLE || symbol->kind == SYMBOL_VALUE);
  return (is_value && token[1].kind != TOKEN_WORD) || cu_among(token, "sizeof true false");
}

/* The word that a parameter list at `open` follows. `before` is the last one before any angles. */
static const Token *function_name(Unit *unit, const Token *before, const Token *open) {
  if (!before || cu_among(open + 1, "* &") || starts_value(unit, open + 1)) return NULL;
  bool leads_here = before + 1 == open || (cu_is(before + 1, "<") && cu_is(open - 1, ">"));
  return leads_here && !takes_parentheses(before) ? before : NULL;
}

Outline cu_outline(Unit *unit, const Token *first) {
  Outline outline = {first};
  bool initialized = false, named = false, in_initializers = false;
  const Token *token = first, *before = NULL;
  for (; token->kind != TOKEN_END && !cu_is(token, "}"); token = cu_skip_angles(unit, token)) {
    outline.flags |= token->name->specifier;
    if (cu_is(token, "operator") && token[1].kind != TOKEN_END && !initialized) {
      outline.function = token++;
      token += token->span;
      named = true;
      continue;
    }
    /* An unknown macro may come first, so the last name before parentheses is taken. */
    const Token *name = cu_is(token, "(") ? function_name(unit, before, token) : NULL;
    if (!cu_is(token, "<")) before = token->kind == TOKEN_WORD ? token : NULL;
    if (name && !initialized && !named) outline.function = name;
    initialized |= cu_is(token, "=");
    if (outline.function && cu_is(token, ":")) in_initializers = true;
    named |= outline.function && cu_among(token, ": ->");
    bool body = cu_is(token, "{") && outline.function && !initialized &&
                !(in_initializers && (token[-1].kind == TOKEN_WORD || cu_is(token - 1, ">")));
    if (body || cu_is(token, ";")) {
      token = cu_skip(unit, token);
      break;
    }
  }
  outline.end = token;
  return outline;
}

static void parse_declaration(Unit *unit, void *data) {
  (void)data;
  if (!cu_parse_using(unit)) cu_parse_declaration(unit);
}

/* Gives the failure to each word that the declaration may have been about. */
static void remember_failure(Unit *unit, const Outline *outline, const Failure *failure) {
  bool in_value = false;
  for (const Token *token = outline->first; token < outline->end; token = cu_skip(unit, token)) {
    if (cu_among(token, "= ,")) in_value = cu_is(token, "=");
    const Token *word = cu_is(token, "(") && cu_is(token + 1, "*") ? token + 2 : token;
    if (word->kind == TOKEN_WORD && !in_value && !word->name->skipped &&
        cu_among(word + 1, "[ = ; , { : ) __align__ __attribute__"))
      word->name->skipped = failure;
  }
}

static void parse_declarations(Unit *unit, const Token *end);

/* Each is made once, however often it is entered. */
static const Namespace *namespace_in(Unit *unit, const Namespace *outer, Name *name) {
  Name *path = cu_name(unit, cu_format(unit, "%p::%s", (const void *)outer, name->text));
  if (!path->builtin) {
    Namespace *home = CU_NEW(unit, Namespace);
    *home = (Namespace){name, outer};
    path->builtin = CU_NEW(unit, Symbol);
    path->builtin->home = home;
  }
  name->names_namespace = true;
  return path->builtin->home;
}

/* Enters a namespace or an `extern "C"` block, if one is next. */
static bool parse_group(Unit *unit) {
  const Token *first = unit->token + cu_is(unit->token, "inline"), *open = first + 1;
  bool is_namespace = cu_is(first, "namespace");
  if (!is_namespace && !(cu_is(first, "extern") && open++->kind == TOKEN_STRING)) return false;
  while (is_namespace && (open->kind == TOKEN_WORD || cu_is(open, "::")))
    open = cu_skip(unit, open);
  if (!cu_is(open, "{")) return false;
  const Namespace *home = open->home;
  for (const Token *word = first + 1; is_namespace && word < open; word = cu_skip(unit, word))
    if (word->kind == TOKEN_WORD && !word->name->specifier && first == unit->token)
      home = namespace_in(unit, home, word->name);
  cu_spend(unit, open->span);
  for (Token *token = &unit->tokens.items[open - unit->tokens.items]; token < open + open->span;
       token++)
    token[1].home = home;
  unit->token = open + 1;
  cu_descend(unit, open);
  parse_declarations(unit, open + open->span);
  cu_ascend(unit);
  unit->token = cu_skip(unit, open);
  return true;
}

static void parse_declarations(Unit *unit, const Token *end) {
  while (unit->token < end) {
    if (cu_accept(unit, ";") || parse_group(unit)) continue;
    if (cu_is(unit->token + cu_is(unit->token, "extern"), "template")) {
      cu_accept(unit, "extern");
      cu_declare_template(unit);
      continue;
    }
    Outline outline = cu_outline(unit, unit->token);
    if (outline.end > end || outline.end == outline.first) cu_fail_expected(unit, "a declaration");
    if (outline.function && !(outline.flags & SPECIFIER_TYPEDEF) &&
        !cu_is(outline.first, "using")) {
      cu_declare_function(unit, &outline);
      continue;
    }
    const Failure *failure = cu_attempt(unit, parse_declaration, NULL);
    unit->frame->record = NULL;
    if (failure && (cu_in_prelude(unit, outline.first) || outline.flags & SPECIFIER_KERNEL))
      cu_fail_use(unit, outline.first, outline.first->name, failure);
    if (failure) remember_failure(unit, &outline, failure);
    unit->token = outline.end;
  }
}

void cu_parse_file(Unit *unit) {
  static const char *const indices[][2] = {{"threadIdx", "get_local_id"},
                                           {"blockIdx", "get_group_id"},
                                           {"blockDim", "get_local_size"},
                                           {"gridDim", "get_num_groups"}};
  unit->token = unit->tokens.items;
  for (size_t i = 0; i < COUNT_OF(indices); i++)
    cu_declare(unit, SYMBOL_INDEX, unit->token, cu_name(unit, indices[i][0]))->spelling =
        indices[i][1];
  parse_declarations(unit, &unit->tokens.items[unit->tokens.count - 1]);
}
