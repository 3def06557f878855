/* Finds the parts of a template's declaration, and files it under its name. */
#include "cuda/template.h"

static bool opens_arguments(Unit *unit, const Token *token) {
  if (!cu_is(token, "<") || token[-1].kind != TOKEN_WORD) return false;
  const Token *word = token - 1;
  if (cu_among(word, "template static_cast reinterpret_cast const_cast")) return true;
  return word->name->names_template &&
         (cu_among(word - 1, ":: . -> template") || !cu_find_local(unit, word->name));
}

const Token *cu_angle_end(Unit *unit, const Token *open) {
  int depth = 1;
  const Token *token = open + 1;
  for (; token->kind != TOKEN_END && !cu_among(token, "; ) ] }"); token = cu_skip(unit, token)) {
    depth += opens_arguments(unit, token) - cu_is(token, ">");
    if (depth == 0) return token;
  }
  return NULL;
}

const Token *cu_skip_angles(Unit *unit, const Token *token) {
  const Token *close = opens_arguments(unit, token) ? cu_angle_end(unit, token) : NULL;
  return close ? close + 1 : cu_skip(unit, token);
}

static Name *parameter_name(Unit *unit, const TemplateParameter *parameter) {
  const Token *last = parameter->end - 1;
  for (const Token *token = parameter->first; token < last; token = cu_skip_angles(unit, token))
    if (cu_is(token, "(") && cu_among(token + 1, "* &")) last = token + token->span - 1;
  bool is_name = last > parameter->first && last->kind == TOKEN_WORD && !last->name->specifier &&
                 !cu_is(last - 1, "::");
  return is_name ? last->name : NULL;
}

static TemplateParameter read_parameter(Unit *unit, Template *generic, const Token *close) {
  TemplateParameter parameter = {.first = unit->token, .kind = SYMBOL_VALUE};
  const Token *token = unit->token;
  for (; token < close && !cu_is(token, ","); token = cu_skip_angles(unit, token)) {
    if (cu_is(token, "=") && !parameter.fallback) parameter.fallback = token + 1;
    if (cu_is(token, "..."))
      generic->failure = cu_failure(unit, token, "variadic templates are not supported");
  }
  parameter.fallback_end = token;
  parameter.end = parameter.fallback ? parameter.fallback - 1 : token;
  if (cu_is(parameter.first, "template")) parameter.kind = SYMBOL_TEMPLATE;
  if (cu_among(parameter.first, "typename class") && parameter.end <= parameter.first + 2)
    parameter.kind = SYMBOL_TYPE;
  parameter.name = parameter_name(unit, &parameter);
  if (parameter.name && parameter.kind == SYMBOL_TEMPLATE) parameter.name->names_template = true;
  unit->token = token + 1;
  return parameter;
}

static void read_head(Unit *unit, Template *generic, const Token *close) {
  size_t capacity = 0;
  for (unit->token += 2; unit->token < close;) {
    TemplateParameter parameter = read_parameter(unit, generic, close);
    generic->parameters =
        cu_grow(unit, generic->parameters, generic->count, &capacity, sizeof parameter);
    generic->parameters[generic->count++] = parameter;
  }
}

/* The name of the struct, alias or variable, or NULL. */
static const Token *declared_word(Unit *unit, const Outline *outline) {
  const Token *word = NULL;
  for (const Token *token = outline->first; token < outline->end && !cu_among(token, "{ : ; = [");
       token = cu_skip_angles(unit, token))
    if (token->kind == TOKEN_WORD && !token->name->specifier && !cu_is(token, "final"))
      word = token;
  return word;
}

/* A definition that follows a declaration keeps that one's defaults. */
static void redeclare(Template *known, const Template *later) {
  for (size_t i = 0; i < known->count && known->count == later->count; i++) {
    TemplateParameter *first = &known->parameters[i], *second = &later->parameters[i];
    TemplateParameter *bare = first->fallback ? second : first,
                      *full = first->fallback ? first : second;
    bare->fallback = full->fallback;
    bare->fallback_end = full->fallback_end;
  }
  if (!cu_is(later->outline.end - 2, "}")) return;
  known->parameters = later->parameters;
  known->count = later->count;
  known->outline = later->outline;
  known->at = later->at;
}

static void declare_named(Unit *unit, Template *generic) {
  const Token *word = generic->at;
  if (cu_is(word + 1, "<")) {
    const Symbol *primary = cu_find(unit, word->name);
    if (!primary || primary->kind != SYMBOL_TEMPLATE) return;
    generic->pattern = word + 1;
    generic->next = primary->generic->specializations;
    primary->generic->specializations = generic;
    return;
  }
  if (cu_is(word - 1, "::")) return;
  const Symbol *known = cu_find_innermost(unit, word, word->name);
  word->name->names_template = true;
  if (known && known->kind == SYMBOL_TEMPLATE)
    redeclare(known->generic, generic);
  else
    cu_declare(unit, SYMBOL_TEMPLATE, word, word->name)->generic = generic;
}

/* The template in `Box<T>::get`, or NULL. */
static Template *owning_template(Unit *unit, const Outline *outline) {
  const Token *word = outline->function;
  if (!cu_is(word - 1, "::") || !cu_is(word - 2, ">")) return NULL;
  for (const Token *token = outline->first; token < word; token = cu_skip(unit, token)) {
    if (!opens_arguments(unit, token) || cu_angle_end(unit, token) != word - 2) continue;
    const Symbol *symbol = cu_find(unit, token[-1].name);
    return symbol && symbol->kind == SYMBOL_TEMPLATE ? symbol->generic : NULL;
  }
  return NULL;
}

static void declare_function(Unit *unit, Template *generic) {
  const Outline *outline = &generic->outline;
  Template *owner = owning_template(unit, outline);
  if (owner) {
    generic->next = owner->members;
    owner->members = generic;
    return;
  }
  Function *function = cu_sketch_function(unit, outline);
  if (!function) {
    outline->function->name->names_template |=
        !cu_is(outline->function, "operator") && !generic->record;
    return;
  }
  if (cu_is(function->at - 1, "::")) {
    const Symbol *symbol = cu_find(unit, function->at[-2].name);
    if (!symbol || symbol->kind != SYMBOL_TYPE || symbol->type->kind != TYPE_RECORD) return;
    generic->record = function->record = symbol->type->record;
  }
  if (function->is_constructor && !function->record) return;
  function->generic = generic;
  function->has_this =
      function->record && !function->is_constructor && !(outline->flags & SPECIFIER_STATIC);
  if (!function->is_constructor) function->name->names_template = true;
  cu_add_function(unit, function);
}

void cu_declare_template(Unit *unit) {
  const Token *first = unit->token;
  const Token *close = cu_is(first + 1, "<") ? cu_angle_end(unit, first + 1) : NULL;
  Template *generic = CU_NEW(unit, Template);
  *generic = (Template){.record = unit->frame->record,
                        .bindings = unit->frame->bindings,
                        .outline = cu_outline(unit, close ? close + 1 : first + 1)};
  const Outline *outline = &generic->outline;
  if (close) read_head(unit, generic, close);
  generic->at = outline->function ? outline->function : declared_word(unit, outline);
  /* An explicit instantiation, or a friend struct, declares nothing that is needed. */
  bool declares = close && generic->at && !cu_is(outline->first, "template") &&
                  (outline->function || !(outline->flags & SPECIFIER_FRIEND));
  if (declares && outline->function && generic->count == 0) {
    Outline whole = *outline;
    whole.is_specialization = true;
    unit->token = outline->first;
    cu_declare_function(unit, &whole);
  } else if (declares) {
    (outline->function ? declare_function : declare_named)(unit, generic);
  }
  unit->token = outline->end;
}
