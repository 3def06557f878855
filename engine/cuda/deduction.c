/* Finds a template's arguments by laying the tokens of a declaration over a type. What cannot be
 * told so is left open: parsing the declaration afterwards shows whether it all fits. */
#include "cuda/template.h"

typedef struct Deducer {
  Unit *unit;
  const Token *at;
  const Template *generic;
  Bindings *found;
  size_t given; /* so many were spelled out, and are not deduced */
} Deducer;

/* A type as it is written. */
typedef struct Pattern {
  const Token *word; /* a parameter, or a template before its arguments; else NULL */
  bool is_const, is_volatile, is_reference, is_bracketed;
  int pointers;
  const Token *axes; /* the first [ */
} Pattern;

static size_t parameter_index(const Template *generic, const Token *word) {
  size_t index = 0;
  while (index < generic->count && generic->parameters[index].name != word->name) index++;
  return index;
}

static void note(const Deducer *deducer, const Token *word, Symbol argument) {
  Unit *unit = deducer->unit;
  size_t index = parameter_index(deducer->generic, word);
  if (index == deducer->generic->count || index < deducer->given) return;
  Symbol **known = &deducer->found->symbols[index];
  if (!*known) *known = memcpy(CU_NEW(unit, Symbol), &argument, sizeof argument);
  if (cu_same_argument(*known, &argument)) return;
  if (argument.kind != SYMBOL_TYPE || (*known)->kind != SYMBOL_TYPE)
    cu_mismatch(unit, deducer->at, "'%.80s' would have two values", word->name->text);
  cu_mismatch(unit, deducer->at, "'%.80s' would be both '%s' and '%s'", word->name->text,
              cu_describe(unit, (*known)->type), cu_describe(unit, argument.type));
}

/* Up to the end of the type's name. Whatever is inside a struct tells nothing of that struct. */
static const Token *read_base(const Deducer *deducer, const Token *token, const Token *end,
                              Pattern *pattern) {
  bool named = false, nested = false;
  for (; token < end; token = cu_skip_angles(deducer->unit, token)) {
    unsigned bit = token->name->specifier;
    pattern->is_const |= bit == SPECIFIER_CONST;
    pattern->is_volatile |= bit == SPECIFIER_VOLATILE;
    if (cu_is(token, "::")) {
      nested |= cu_is(token - 1, ">") ||
                (named && parameter_index(deducer->generic, token - 1) < deducer->generic->count);
      named = false;
    } else if (token->kind == TOKEN_WORD && !bit && !named) {
      pattern->word = nested ? NULL : token;
      named = true;
    } else if (!bit && !cu_is(token, "<") &&
               !(cu_is(token, "(") &&
                 token[-1].name->specifier & (SPECIFIER_TYPEOF | SPECIFIER_ATTRIBUTE))) {
      break;
    }
    named |= bit == SPECIFIER_BASIC || bit == SPECIFIER_TYPEOF;
  }
  return token;
}

static Pattern read_pattern(const Deducer *deducer, const Token *first, const Token *end) {
  Pattern pattern = {0};
  for (const Token *token = read_base(deducer, first, end, &pattern);
       token < end && !cu_is(token, "=") && !pattern.axes; token = cu_skip(deducer->unit, token)) {
    pattern.pointers += cu_is(token, "*");
    pattern.is_reference |= cu_among(token, "& &&") || (cu_is(token, "(") && cu_is(token + 1, "&"));
    pattern.is_bracketed |= cu_is(token, "(") && cu_is(token + 1, "*");
    if (cu_is(token, "[")) pattern.axes = token;
  }
  return pattern;
}

static void match_arguments(const Deducer *deducer, const Token *open, const Bindings *arguments);

static void match_base(const Deducer *deducer, const Pattern *pattern, const Type *type) {
  Unit *unit = deducer->unit;
  const Token *word = pattern->word;
  if (!word) return;
  if (!cu_is(word + 1, "<")) {
    type = cu_qualified(unit, type, type->is_const && !pattern->is_const,
                        type->is_volatile && !pattern->is_volatile);
    note(deducer, word, (Symbol){SYMBOL_TYPE, word, .type = cu_fresh(unit, type)});
    return;
  }
  bool is_parameter = parameter_index(deducer->generic, word) < deducer->generic->count;
  const Record *record = type->kind == TYPE_RECORD ? type->record : NULL;
  while (record && !(record->generic && (is_parameter || record->name == word->name)))
    record = record->base;
  if (!record) return;
  note(deducer, word, (Symbol){SYMBOL_TEMPLATE, record->generic->at, .generic = record->generic});
  match_arguments(deducer, word + 1, record->arguments);
}

static void match_type(const Deducer *deducer, const Pattern *pattern, const Type *type) {
  Unit *unit = deducer->unit;
  if (pattern->is_bracketed && type->kind != TYPE_POINTER) return;
  if (pattern->is_bracketed) type = type->target;
  for (const Token *axis = pattern->axes; axis && cu_is(axis, "["); axis = cu_skip(unit, axis)) {
    if (type->kind != TYPE_ARRAY && (axis != pattern->axes || type->kind != TYPE_POINTER)) return;
    if (axis->span == 2 && type->count)
      note(deducer, axis + 1,
           (Symbol){SYMBOL_VALUE, axis, .value = cu_integer(unit, axis, TYPE_LONG, type->count)});
    type = type->target;
  }
  for (int level = 0; level < pattern->pointers; level++, type = type->target)
    if (type->kind != TYPE_POINTER) return;
  match_base(deducer, pattern, type);
}

static const Token *end_of_item(Unit *unit, const Token *token, const Token *close) {
  while (token < close && !cu_is(token, ",")) token = cu_skip_angles(unit, token);
  return token;
}

static void match_arguments(const Deducer *deducer, const Token *open, const Bindings *arguments) {
  Unit *unit = deducer->unit;
  const Token *close = cu_angle_end(unit, open), *first = open + 1;
  cu_descend(unit, open);
  for (size_t i = 0; close && first < close && i < arguments->count; i++) {
    const Token *end = end_of_item(unit, first, close);
    const Symbol *argument = arguments->symbols[i];
    if (end == first + 1) {
      note(deducer, first, *argument);
    } else if (argument->kind == SYMBOL_TYPE) {
      Pattern pattern = read_pattern(deducer, first, end);
      const Type *type = argument->type;
      match_type(deducer, &pattern,
                 pattern.is_reference && type->kind == TYPE_REFERENCE ? type->target : type);
    }
    first = end + 1;
  }
  cu_ascend(unit);
}

void cu_deduce_pattern(Unit *unit, const Template *specialization, const Bindings *arguments,
                       Bindings *found) {
  match_arguments(&(Deducer){unit, specialization->at, specialization, found},
                  specialization->pattern, arguments);
}

void cu_deduce_call(Unit *unit, const Token *at, const Template *generic, const Token *parameters,
                    Values values, Bindings *found) {
  Deducer deducer = {unit, at, generic, found};
  while (deducer.given < found->count && found->symbols[deducer.given]) deducer.given++;
  const Token *close = parameters + parameters->span, *first = parameters + 1;
  for (size_t i = 0; first < close && i < values.count; i++) {
    const Token *end = end_of_item(unit, first, close);
    Pattern pattern = read_pattern(&deducer, first, end);
    const Type *type = values.items[i].type;
    if (!pattern.is_reference)
      type = cu_deduce_auto(unit, cu_basic(TYPE_AUTO), type);
    else if (!values.items[i].storage)
      type = cu_qualified(unit, type, false, false);
    if (type->kind != TYPE_VOID) match_type(&deducer, &pattern, type);
    first = end + 1;
  }
}

/* Pointers, axes, templates, plain types and each further use of a parameter all demand something.
 * Of two patterns that C++ can order, the more specialised has more of them. */
int cu_specificity(Unit *unit, const Template *generic, const Token *open) {
  bool is_call = cu_is(open, "(");
  const Token *close = is_call ? open + open->span : cu_angle_end(unit, open);
  bool *used = cu_allocate(unit, generic->count + 1);
  int demands = 0;
  for (const Token *token = open + 1; close && token < close; token++) {
    cu_spend(unit, 1 + generic->count);
    size_t index = parameter_index(generic, token);
    bool is_name = is_call && token->kind == TOKEN_WORD && !token->name->specifier &&
                   cu_among(token + 1, ", ) = [") && !cu_among(token - 1, ", ( < ::");
    if (index < generic->count)
      demands += 2 * used[index];
    else if (token->name->specifier & (SPECIFIER_CONST | SPECIFIER_VOLATILE))
      demands += 1;
    else if (cu_among(token, "* [") || (!is_call && cu_is(token, "&")) ||
             token->kind == TOKEN_NUMBER ||
             (token->kind == TOKEN_WORD && !is_name && !cu_is(token + 1, "::") &&
              !(token->name->specifier & ~(unsigned)SPECIFIER_BASIC)))
      demands += 3;
    used[index] = true;
  }
  return demands;
}

const Token *cu_parameter_list(Unit *unit, const Template *generic) {
  const Token *token = generic->at + 1;
  if (cu_is(generic->at, "operator")) token = cu_skip(unit, token);
  while (token < generic->outline.end && !cu_is(token, "(")) token = cu_skip(unit, token);
  return token;
}
