/* What names mean. A `using` opens its namespace to the whole file. */
#include "cuda/template.h"

Symbol *cu_find_member(Unit *unit, const Record *record, const Name *name) {
  for (; record; record = record->base)
    for (Symbol *member = record->members; member; member = member->next) {
      cu_spend(unit, 1);
      if (member->name == name) return member;
    }
  return NULL;
}

Symbol *cu_find_local(Unit *unit, const Name *name) {
  Symbol *local = name->local;
  for (; local && local->frame != unit->frame; local = local->shadowed) cu_spend(unit, 1);
  return local;
}

static Symbol *find_bound(Unit *unit, const Bindings *bindings, const Name *name) {
  for (; bindings; bindings = bindings->outer) {
    cu_spend(unit, 1 + bindings->count);
    for (size_t i = 0; i < bindings->count; i++)
      if (bindings->symbols[i] && bindings->symbols[i]->name == name) return bindings->symbols[i];
  }
  return NULL;
}

static Symbol *find_in(Unit *unit, const Name *name, const Namespace *home) {
  Symbol *symbol = name->global;
  for (; symbol && symbol->home != home; symbol = symbol->rival) cu_spend(unit, 1);
  return symbol;
}

static bool is_opened(const Namespace *home) {
  return home && home->name->opened;
}

static bool mean_the_same(const Symbol *a, const Symbol *b) {
  return a->kind == b->kind &&
         (a->kind == SYMBOL_FUNCTION || (a->kind == SYMBOL_TYPE && cu_identical(a->type, b->type)));
}

/* The one in any of the namespaces that are opened, or that are not. */
static Symbol *find_elsewhere(Unit *unit, const Name *name, bool opened) {
  Symbol *found = NULL;
  for (Symbol *symbol = name->global; symbol; symbol = symbol->rival) {
    cu_spend(unit, 1);
    if (is_opened(symbol->home) != opened) continue;
    if (found && !mean_the_same(found, symbol))
      cu_fail(unit, unit->token, "'%.80s' is in two namespaces: say which is meant", name->text);
    if (!found) found = symbol;
  }
  return found;
}

static Symbol *find_global(Unit *unit, const Name *name) {
  if (!name->global || cu_in_prelude(unit, unit->token)) return name->builtin;
  for (const Namespace *home = unit->token->home;; home = home->outer) {
    Symbol *symbol = find_in(unit, name, home);
    if (symbol) return symbol;
    if (!home) break;
  }
  Symbol *symbol = find_elsewhere(unit, name, true);
  return symbol ? symbol : name->builtin ? name->builtin : find_elsewhere(unit, name, false);
}

/* A namespace that the source does not have is one of CUDA's, such as `std` or `cg`. */
static Symbol *find_qualified(Unit *unit, const Name *qualifier, const Name *name) {
  if (cu_in_prelude(unit, unit->token)) return name->builtin;
  if (qualifier->alias) qualifier = qualifier->alias;
  Symbol *found = NULL;
  for (Symbol *symbol = name->global; symbol; symbol = symbol->rival) {
    cu_spend(unit, 1);
    if (!symbol->home || symbol->home->name != qualifier) continue;
    for (const Namespace *home = unit->token->home; home; home = home->outer)
      if (home == symbol->home->outer) return symbol;
    if (!found || !symbol->home->outer) found = symbol;
  }
  if (found) return found;
  bool is_standard = !strcmp(qualifier->text, "std") || !strcmp(qualifier->text, "thrust");
  bool is_own = qualifier->names_namespace && !is_standard;
  /* The prelude's are those of cooperative groups, which mean something else. */
  if (is_standard && (!strcmp(name->text, "less") || !strcmp(name->text, "greater"))) return NULL;
  return !is_own && name->builtin ? name->builtin : find_global(unit, name);
}

Symbol *cu_find(Unit *unit, const Name *name) {
  Symbol *symbol = cu_find_local(unit, name);
  if (!symbol) symbol = find_bound(unit, unit->frame->bindings, name);
  for (const Record *record = unit->frame->record; record && !symbol; record = record->outer) {
    symbol = find_bound(unit, record->bindings, name);
    if (!symbol) symbol = cu_find_member(unit, record, name);
  }
  return symbol ? symbol : find_global(unit, name);
}

/* Inside a struct that a template has made, the template's bare name means that struct. */
static Symbol *find_own_struct(Unit *unit, Symbol *symbol) {
  for (const Record *record = unit->frame->record; record; record = record->outer)
    for (const Record *own = record; own; own = own->base)
      if (own->generic == symbol->generic)
        return cu_product(unit, own->generic, own->arguments)->symbol;
  return symbol;
}

static void take_arguments(Unit *unit, Lookup *found) {
  Symbol *symbol = found->symbol;
  found->end = found->word + 1;
  if (!symbol || symbol->kind != SYMBOL_TEMPLATE) return;
  if (!cu_is(found->end, "<")) {
    found->symbol = find_own_struct(unit, symbol);
    return;
  }
  unit->token = found->end;
  const Bindings *arguments = cu_parse_template_arguments(unit);
  found->end = unit->token;
  found->symbol = cu_apply_template(unit, found->word, symbol->generic, arguments);
}

static void find_inside(Unit *unit, Lookup *found, const Token *word) {
  const Symbol *outer = found->symbol;
  bool is_type = outer && outer->kind == SYMBOL_TYPE;
  Record *record = is_type ? outer->type->record : NULL;
  if (is_type && !record)
    cu_mismatch(unit, word, "'%s' has no member '%.80s'", cu_describe(unit, outer->type),
                word->name->text);
  if (record && record->failure) cu_fail_use(unit, found->word, found->word->name, record->failure);
  unit->token = word;
  Symbol *symbol = record ? cu_find_member(unit, record, word->name)
                          : find_qualified(unit, found->word->name, word->name);
  *found = (Lookup){symbol, word, .owner = record, .qualified = true};
}

Lookup cu_look_up(Unit *unit, const Token *first) {
  const Token *resume = unit->token, *word = first + cu_is(first, "::");
  Lookup found = {NULL, word, word, .qualified = word != first};
  if (word->kind != TOKEN_WORD) return found;
  unit->token = word;
  if (found.qualified && !cu_in_prelude(unit, word)) found.symbol = find_in(unit, word->name, NULL);
  if (!found.symbol) found.symbol = (found.qualified ? find_global : cu_find)(unit, word->name);
  if (found.qualified && found.symbol && found.symbol->home && word->name->builtin)
    found.symbol = word->name->builtin;
  for (take_arguments(unit, &found); cu_is(found.end, "::"); take_arguments(unit, &found)) {
    word = found.end + 1 + cu_is(found.end + 1, "template");
    if (word->kind != TOKEN_WORD) break;
    cu_spend(unit, 1);
    find_inside(unit, &found, word);
  }
  unit->token = resume;
  return found;
}

bool cu_reaches(const Namespace *home, const Values *arguments) {
  for (size_t i = 0; i < arguments->count; i++) {
    const Type *type = arguments->items[i].type;
    while (type->target) type = type->target;
    if (type->record && type->record->at->home == home) return true;
  }
  return is_opened(home);
}

void cu_fail_lookup(Unit *unit, const Lookup *found) {
  const Token *word = found->word;
  if (found->symbol)
    cu_fail(unit, word, "'%.80s' needs template arguments: <%s>", word->name->text,
            cu_describe_parameters(unit, found->symbol->generic));
  if (!found->owner || (word->name->skipped && !found->owner->generic))
    cu_fail_undeclared(unit, word);
  cu_mismatch(unit, word, "'%s' has no member '%.80s'",
              cu_describe(unit, cu_record_type(unit, found->owner)), word->name->text);
}
