/* Template arguments, and the structs, aliases and variables that templates give for them. */
#include "cuda/template.h"

#include <inttypes.h>

static Symbol *copy_of(Unit *unit, Symbol symbol) {
  return memcpy(CU_NEW(unit, Symbol), &symbol, sizeof symbol);
}

static bool ends_argument(const Unit *unit, const Token *token) {
  return token == unit->stop || cu_is(token, ",");
}

/* A function or a template, by its name; or NULL. */
static Symbol *parse_named_argument(Unit *unit) {
  Lookup found = cu_look_up(unit, unit->token + cu_is(unit->token, "&"));
  if (!found.symbol) return NULL;
  bool is_function = found.symbol->kind == SYMBOL_FUNCTION;
  const Token *end = is_function ? cu_skip_angles(unit, found.end) : found.end;
  bool has_arguments = is_function && cu_is(found.end, "<") && end > found.end + 1;
  if ((!is_function && found.symbol->kind != SYMBOL_TEMPLATE) ||
      !ends_argument(unit, has_arguments ? end : found.end))
    return NULL;
  unit->token = found.end;
  Symbol *argument = copy_of(unit, *found.symbol);
  if (has_arguments) argument->arguments = cu_parse_template_arguments(unit);
  return argument;
}

/* `int(3)` and `Tag{}` only start with a type. */
static bool is_type(Unit *unit) {
  const Token *token = unit->token;
  if (!cu_starts_type(unit, token)) return false;
  if (token->name->specifier == SPECIFIER_TYPEOF) return !cu_is(cu_skip(unit, token + 1), "::");
  return !cu_among(token->name->specifier ? token + 1 : cu_look_up(unit, token).end, "( {");
}

static Symbol *parse_argument(Unit *unit) {
  const Token *at = unit->token;
  Symbol *named = parse_named_argument(unit);
  if (named) return named;
  if (is_type(unit)) return copy_of(unit, (Symbol){SYMBOL_TYPE, at, .type = cu_parse_type(unit)});
  Value value = cu_decay(unit, cu_unwrap(unit, cu_parse_assignment(unit), NULL, false));
  if (!value.constant)
    cu_fail(unit, at, "a template's argument must be a type, a function or an integer constant");
  return copy_of(unit, (Symbol){SYMBOL_VALUE, at, .value = value});
}

Bindings *cu_parse_template_arguments(Unit *unit) {
  const Token *open = unit->token, *close = cu_angle_end(unit, open), *outer = unit->stop;
  if (!close) cu_fail(unit, open, "this '<' is never closed");
  Bindings *arguments = CU_NEW(unit, Bindings);
  size_t capacity = 0;
  cu_descend(unit, cu_next(unit));
  for (unit->stop = close; unit->token != close;) {
    Symbol *argument = parse_argument(unit);
    arguments->symbols =
        cu_grow(unit, arguments->symbols, arguments->count, &capacity, sizeof(Symbol *));
    arguments->symbols[arguments->count++] = argument;
    if (unit->token != close) cu_expect(unit, ",");
  }
  cu_ascend(unit);
  unit->stop = outer;
  cu_next(unit);
  return arguments;
}

static const char *spell_tokens(Unit *unit, const Token *token, const Token *end) {
  const char *text = "";
  for (; token < end && strlen(text) < 300; token++)
    text = cu_format(unit, "%s%s%.80s", text, token->spaced && *text ? " " : "", token->name->text);
  return text;
}

const char *cu_describe_parameters(Unit *unit, const Template *generic) {
  if (!generic->count) return "";
  return spell_tokens(unit, generic->parameters->first,
                      generic->parameters[generic->count - 1].fallback_end);
}

const char *cu_describe_instance(Unit *unit, const Name *name, const Bindings *arguments) {
  const char *text = "";
  for (size_t i = 0; i < arguments->count && strlen(text) < 200; i++) {
    const Symbol *argument = arguments->symbols[i];
    const char *part = argument->kind == SYMBOL_TYPE ? cu_describe(unit, argument->type)
                       : argument->kind == SYMBOL_VALUE
                           ? cu_format(unit, "%" PRId64, argument->value.integer)
                           : argument->at->name->text;
    text = cu_format(unit, "%s%s%.100s", text, i ? ", " : "", part);
  }
  return cu_format(unit, "%.80s<%s>", name->text, text);
}

static _Noreturn void fail_arguments(Unit *unit, const Token *at, const Template *generic,
                                     const char *cause) {
  cu_mismatch(unit, at, "%s: the parameters of '%.80s' are <%s>", cause, generic->at->name->text,
              cu_describe_parameters(unit, generic));
}

/* A number takes its parameter's type. Reading that is also how enable_if rules a template out. */
static Value convert_argument(Unit *unit, const TemplateParameter *parameter, Value value) {
  unit->token = parameter->first;
  unit->stop = parameter->end;
  Specifiers specifiers = cu_parse_specifiers(unit);
  const Type *type = cu_parse_declarator(unit, &specifiers).type;
  if (type->kind == TYPE_AUTO || (type->kind == TYPE_POINTER && cu_is_null(&value))) return value;
  if (!cu_is_integer(type))
    cu_fail(unit, parameter->first, "a template's parameter of type '%s' is not supported",
            cu_describe(unit, type));
  return cu_integer(unit, value.at, type->kind, value.integer);
}

static Symbol *bind_one(Unit *unit, const Token *at, const Template *generic, size_t index,
                        const Symbol *argument) {
  static const char *const kinds[] = {
      [SYMBOL_VALUE] = "a value", [SYMBOL_TYPE] = "a type", [SYMBOL_TEMPLATE] = "a template"};
  const TemplateParameter *parameter = &generic->parameters[index];
  if (!argument && !parameter->fallback)
    fail_arguments(unit, at, generic,
                   cu_format(unit, "template argument %zu is missing", index + 1));
  if (!argument) {
    unit->token = parameter->fallback;
    unit->stop = parameter->fallback_end;
    argument = parse_argument(unit);
    if (unit->token != unit->stop) cu_fail_expected(unit, "'>'");
  }
  if ((argument->kind == SYMBOL_FUNCTION ? SYMBOL_VALUE : argument->kind) != parameter->kind)
    fail_arguments(
        unit, at, generic,
        cu_format(unit, "template argument %zu must be %s", index + 1, kinds[parameter->kind]));
  Symbol *bound = copy_of(unit, *argument);
  if (bound->kind == SYMBOL_VALUE) bound->value = convert_argument(unit, parameter, bound->value);
  bound->name = parameter->name;
  return bound;
}

const Bindings *cu_bind(Unit *unit, const Token *at, const Template *generic,
                        const Bindings *given) {
  if (generic->failure) cu_fail_use(unit, at, generic->at->name, generic->failure);
  if (given->count > generic->count)
    fail_arguments(unit, at, generic, "there are too many template arguments");
  Bindings *bound = CU_NEW(unit, Bindings);
  *bound = (Bindings){cu_allocate(unit, generic->count * sizeof(Symbol *)), generic->count,
                      generic->bindings};
  Bookmark bookmark = cu_visit(unit, (Frame){NULL, generic->record, bound}, generic->at);
  for (size_t i = 0; i < generic->count; i++)
    bound->symbols[i] = bind_one(unit, at, generic, i, i < given->count ? given->symbols[i] : NULL);
  cu_return(unit, bookmark);
  return bound;
}

static bool same_arguments(const Bindings *a, const Bindings *b) {
  if (!a || !b || a->count != b->count) return a == b;
  for (size_t i = 0; i < a->count; i++)
    if (!cu_same_argument(a->symbols[i], b->symbols[i])) return false;
  return true;
}

bool cu_same_argument(const Symbol *a, const Symbol *b) {
  if (a->kind != b->kind) return false;
  if (a->kind == SYMBOL_TYPE) return cu_identical(a->type, b->type);
  if (a->kind == SYMBOL_VALUE) return a->value.integer == b->value.integer;
  return a->at == b->at && a->generic == b->generic && same_arguments(a->arguments, b->arguments);
}

Product *cu_product(Unit *unit, Template *generic, const Bindings *arguments) {
  for (Product *product = generic->products; product; product = product->next) {
    cu_spend(unit, 1 + arguments->count);
    if (same_arguments(product->arguments, arguments)) return product;
  }
  Product *product = CU_NEW(unit, Product);
  *product = (Product){arguments, .next = generic->products};
  return generic->products = product;
}

/* A template or one of its specialisations, with its own parameters bound. */
typedef struct Choice {
  const Template *generic, *primary;
  const Bindings *arguments; /* of the primary one */
  const Bindings *bindings;
} Choice;

/* What was deduced is checked by reading the pattern with it. */
static void match_specialization(Unit *unit, void *data) {
  Choice *choice = data;
  const Template *generic = choice->generic;
  Bindings found = {cu_allocate(unit, generic->count * sizeof(Symbol *)), generic->count};
  if (generic->failure) cu_raise(unit, generic->failure);
  cu_deduce_pattern(unit, generic, choice->arguments, &found);
  choice->bindings = cu_bind(unit, generic->at, generic, &found);
  Bookmark bookmark =
      cu_visit(unit, (Frame){NULL, generic->record, choice->bindings}, generic->pattern);
  const Bindings *spelled = cu_parse_template_arguments(unit);
  if (!same_arguments(cu_bind(unit, generic->at, choice->primary, spelled), choice->arguments))
    cu_mismatch(unit, generic->at, "this specialisation is for other arguments");
  cu_return(unit, bookmark);
}

static Choice choose(Unit *unit, const Token *at, const Template *primary,
                     const Bindings *arguments) {
  const Token *resume = unit->token;
  Choice best = {primary, primary, arguments, arguments};
  int most = -1;
  bool tied = false;
  for (const Template *generic = primary->specializations; generic; generic = generic->next) {
    Choice choice = {generic, primary, arguments};
    const Failure *failure = cu_attempt(unit, match_specialization, &choice);
    /* One that names a type which is unknown here cannot be for these arguments. */
    if (failure && !failure->is_mismatch && generic->count)
      cu_fail_use(unit, at, at->name, failure);
    if (failure) continue;
    int specificity = generic->count ? cu_specificity(unit, generic, generic->pattern) : INT32_MAX;
    if (specificity >= most) tied = specificity == most && generic->count;
    if (specificity > most) best = choice;
    if (specificity > most) most = specificity;
  }
  if (tied) cu_fail(unit, at, "two specialisations of '%.80s' fit equally", at->name->text);
  unit->token = resume;
  return best;
}

static void make_struct(Unit *unit, Template *generic, Product *product) {
  if (!product->symbol) {
    Record *record = cu_new_record(unit, unit->token, generic->at);
    record->title = cu_describe_instance(unit, record->name, product->arguments);
    record->generic = generic;
    record->arguments = product->arguments;
    product->symbol = copy_of(unit, (Symbol){SYMBOL_TYPE, generic->at, generic->at->name,
                                             .type = cu_record_type(unit, record)});
  }
  cu_define_instance(unit, product->symbol->type->record);
}

static Symbol *make_alias(Unit *unit) {
  const Token *word = unit->token + 1;
  unit->token += 2;
  cu_expect(unit, "=");
  const Type *type = cu_parse_type(unit);
  return copy_of(unit, (Symbol){SYMBOL_TYPE, word, word->name, .type = type});
}

/* It is declared in a struct of its own, which nothing else sees. */
static Symbol *make_variable(Unit *unit) {
  Record *holder = CU_NEW(unit, Record);
  holder->outer = unit->frame->record;
  unit->frame->record = holder;
  Specifiers specifiers = cu_parse_specifiers(unit);
  Declarator declarator = cu_parse_declarator(unit, &specifiers);
  if (!declarator.name) cu_fail_expected(unit, "a name");
  if (cu_is(unit->token, "<")) unit->token = cu_skip_angles(unit, unit->token);
  cu_declare_variable(unit, &specifiers, &declarator);
  return holder->members;
}

/* A struct that was only declared when it was first named may have its definition by now. */
static bool is_made(const Product *product, bool is_struct) {
  return product->symbol && (!is_struct || product->symbol->type->record->bindings);
}

Symbol *cu_apply_template(Unit *unit, const Token *at, Template *generic, const Bindings *given) {
  bool is_struct = generic->outline.first->name->specifier == SPECIFIER_TAG;
  Product *product = cu_product(unit, generic, cu_bind(unit, at, generic, given));
  if (is_made(product, is_struct)) return product->symbol;
  cu_descend(unit, at);
  Choice choice = choose(unit, at, generic, product->arguments);
  const Token *first = choice.generic->outline.first;
  Bookmark bookmark = cu_visit(unit, (Frame){NULL, generic->record, choice.bindings}, first);
  if (is_struct)
    make_struct(unit, generic, product);
  else
    product->symbol = cu_is(first, "using") ? make_alias(unit) : make_variable(unit);
  cu_return(unit, bookmark);
  cu_ascend(unit);
  return product->symbol;
}
