/* Initialisers. The output always has all its braces, whichever the source left out. */
#include "cuda/template.h"

/* A braced list that is being read. */
typedef struct Reader {
  Unit *unit;
  Value pending; /* read, but not yet placed; its type is NULL if there is none */
  Flow *flow;
} Reader;

static bool is_aggregate(const Type *type) {
  return type->kind == TYPE_ARRAY || (type->kind == TYPE_RECORD && !type->record->constructors);
}

static Value zero_value(Unit *unit, const Token *at, const Type *type) {
  Value value = cu_default_value(unit, at, type);
  if (value.code) return value;
  if (type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD)
    return (Value){at, type, cu_code(unit, "{0}")};
  return cu_convert(unit, cu_integer(unit, at, TYPE_INT, 0), type);
}

/* A field's own default sees its record's names, and no variable of the function in hand. */
static Value field_default(Unit *unit, const Token *at, Record *record, const Field *field) {
  if (!field->initializer) return zero_value(unit, at, field->type);
  Bookmark bookmark =
      cu_visit(unit, (Frame){unit->frame->instance, record, .conditional = 1}, field->initializer);
  cu_descend(unit, at);
  Value value = cu_parse_initializer(unit, field->type);
  cu_ascend(unit);
  if (unit->frame->meetings) cu_fail(unit, at, "a barrier in a default value is not supported");
  cu_return(unit, bookmark);
  return value;
}

static size_t part_count(const Type *type) {
  if (type->kind == TYPE_ARRAY) return type->count ? (size_t)type->count : SIZE_MAX;
  const Record *record = type->record;
  return record->is_union && record->field_count ? 1 : record->field_count;
}

bool cu_needs_default(Unit *unit, const Type *type) {
  type = cu_element(type);
  if (type->kind != TYPE_RECORD) return false;
  for (const Function *function = type->record->constructors; function; function = function->next) {
    cu_spend(unit, 1);
    bool empty = function->is_defaulted || (function->body && function->body->span == 1);
    if (function->count == 0 && !function->generic && empty && !function->failure)
      return type->record->has_defaults;
  }
  return type->record->has_defaults || type->record->constructors;
}

/* Closes a list that has `given` parts, with those of the rest that are not plain zeros. */
static Value finish_list(Reader *reader, const Token *at, const Type *type, const Code *parts,
                         size_t given) {
  Unit *unit = reader->unit;
  if (type->kind == TYPE_ARRAY && !type->count)
    type = cu_array(unit, at, type->target, (int64_t)given);
  cu_size(unit, at, type);
  for (size_t i = given; cu_needs_default(unit, type) && i < part_count(type); i++) {
    Value part = type->kind == TYPE_ARRAY
                     ? zero_value(unit, at, type->target)
                     : field_default(unit, at, type->record, &type->record->fields[i]);
    reader->flow = cu_join(unit, reader->flow, part.flow);
    cu_append_item(unit, &parts, part.code);
  }
  return (Value){at, type, cu_code(unit, parts ? "{$}" : "{0}", parts), .flow = reader->flow};
}

Value cu_default_value(Unit *unit, const Token *at, const Type *type) {
  if (!cu_needs_default(unit, type)) return (Value){at, type};
  if (!is_aggregate(type)) {
    Value value = cu_construct(unit, at, type, (Values){0});
    value.type = type;
    return value;
  }
  return finish_list(&(Reader){unit}, at, type, NULL, 0);
}

static bool is_text(const Type *type, const Token *token) {
  return type->kind == TYPE_ARRAY && token->kind == TOKEN_STRING &&
         (type->target->kind == TYPE_CHAR || type->target->kind == TYPE_UCHAR);
}

static Value parse_text(Unit *unit, const Type *type) {
  Value text = cu_parse_literal(unit);
  if (type->count && text.type->count > type->count)
    cu_fail(unit, text.at, "this string is too long");
  if (!type->count) type = cu_array(unit, text.at, type->target, text.type->count);
  return (Value){text.at, type, text.code};
}

static Value parse_braces(Unit *unit, const Type *type);
static Value read_parts(Reader *reader, const Type *type);

static Value read_part(Reader *reader, const Type *type) {
  Unit *unit = reader->unit;
  Value value = reader->pending;
  if (!value.type && cu_is(unit->token, "{")) {
    value = parse_braces(unit, type);
  } else if (!value.type && is_text(type, unit->token)) {
    value = parse_text(unit, type);
  } else {
    if (cu_is(unit->token, ".") && !value.type)
      cu_fail(unit, unit->token, "designated initialisers are not supported");
    if (!value.type) value = reader->pending = cu_parse_assignment(unit);
    if (is_aggregate(type) && (type->kind == TYPE_ARRAY || !cu_same_type(type, value.type))) {
      cu_size(unit, value.at, type);
      if (part_count(type) == 0) cu_fail(unit, value.at, "this initialiser has too many values");
      return read_parts(reader, type);
    }
    reader->pending.type = NULL;
    value = cu_convert(unit, value, type);
  }
  reader->flow = cu_join(unit, reader->flow, value.flow);
  if (!cu_is(unit->token, "}")) cu_expect(unit, ",");
  return value;
}

static Value read_parts(Reader *reader, const Type *type) {
  Unit *unit = reader->unit;
  const Token *at = unit->token;
  const Code *parts = NULL;
  size_t given = 0;
  cu_descend(unit, at);
  for (; given < part_count(type) && (reader->pending.type || !cu_is(unit->token, "}")); given++) {
    const Type *part = type->kind == TYPE_ARRAY ? type->target : type->record->fields[given].type;
    cu_append_item(unit, &parts, read_part(reader, part).code);
  }
  cu_ascend(unit);
  return finish_list(reader, at, type, parts, given);
}

/* From ( or {: a constructor's arguments, or at most one value. */
static Value parse_construction(Unit *unit, const Type *type) {
  const Token *at = unit->token;
  Values values = cu_parse_arguments(unit);
  if (values.count == 0) return zero_value(unit, at, type);
  if (type->kind == TYPE_RECORD && type->record->constructors)
    return cu_construct(unit, at, type, values);
  if (values.count > 1) cu_fail(unit, at, "'%s' takes one value", cu_describe(unit, type));
  return cu_convert(unit, cu_unwrap(unit, values.items[0], type, true), type);
}

static Value parse_braces(Unit *unit, const Type *type) {
  if (type->kind == TYPE_RECORD) cu_size(unit, unit->token, type);
  if (!is_aggregate(type)) return parse_construction(unit, type);
  cu_expect(unit, "{");
  Reader reader = {unit};
  bool whole = is_text(type, unit->token);
  if (type->kind == TYPE_RECORD && !cu_among(unit->token, "{ } .") &&
      unit->token->kind != TOKEN_STRING) {
    reader.pending = cu_parse_assignment(unit);
    whole = cu_same_type(type, reader.pending.type);
  }
  Value value = whole ? read_part(&reader, type) : read_parts(&reader, type);
  if (reader.pending.type || !cu_accept(unit, "}"))
    cu_fail(unit, unit->token, "this initialiser has too many values");
  return value;
}

Value cu_parse_initializer(Unit *unit, const Type *type) {
  bool assigned = cu_accept(unit, "=");
  Value value = cu_is(unit->token, "{")      ? parse_braces(unit, type)
                : !assigned                  ? parse_construction(unit, type)
                : is_text(type, unit->token) ? parse_text(unit, type)
                                             : cu_convert(unit, cu_parse_assignment(unit), type);
  if (type->kind != TYPE_ARRAY) value.type = type;
  return value;
}

Value cu_parse_temporary(Unit *unit, const Type *type) {
  Value value = cu_parse_initializer(unit, type);
  if (value.code->format[0] == '{')
    value.code = cu_code(unit, "(($)$)", cu_spell(unit, value.type, NULL), value.code);
  return value;
}

/* The ( or { that follows a name in a constructor's list. */
static const Token *skip_name(Unit *unit, const Token *token) {
  while (token->kind == TOKEN_WORD || cu_among(token, ":: <")) token = cu_skip_angles(unit, token);
  return token;
}

/* The same for the entry of this field, or NULL. Whatever names no field is the base. */
static const Token *find_in_list(Unit *unit, const Token *list, const Field *field) {
  const Record *record = unit->frame->record;
  bool is_base = record->base && field->type->record == record->base && !field->name;
  for (; cu_among(list, ": ,"); list = cu_skip(unit, skip_name(unit, list + 1))) {
    const Symbol *member = cu_find_member(unit, record, list[1].name);
    if (is_base ? !member || member->kind != SYMBOL_FIELD : list[1].name == field->name)
      return skip_name(unit, list + 1);
  }
  return NULL;
}

static const Token *check_list(Unit *unit, const Record *record) {
  while (cu_accept(unit, ":") || cu_accept(unit, ",")) {
    const Token *word = unit->token;
    const Symbol *member = cu_find_member(unit, record, word->name);
    if (!member || member->kind != SYMBOL_FIELD) member = cu_look_up(unit, word).symbol;
    bool is_base = member && member->kind == SYMBOL_TYPE && record->base &&
                   member->type->record == record->base;
    if (!is_base && (!member || member->kind != SYMBOL_FIELD || strchr(member->spelling, '.')))
      cu_fail(unit, word,
              "a constructor's list may only name its struct's own fields and its base");
    unit->token = skip_name(unit, word);
    if (!cu_among(unit->token, "( {")) cu_fail_expected(unit, "'('");
    unit->token = cu_skip(unit, unit->token);
  }
  return unit->token;
}

Statement *cu_parse_field_initializers(Unit *unit) {
  Record *record = unit->frame->record;
  const Token *first = unit->token, *end = check_list(unit, record);
  Statement *list = cu_list(unit, first), *last = NULL;
  for (size_t i = 0; i < record->field_count; i++) {
    const Field *field = &record->fields[i];
    const Token *given = find_in_list(unit, first, field);
    unit->token = given ? given : first;
    Value value = given                ? cu_parse_initializer(unit, field->type)
                  : field->initializer ? field_default(unit, first, record, field)
                                       : cu_default_value(unit, first, field->type);
    if (!value.code) continue;
    const char *copy = field->type->kind == TYPE_ARRAY
                           ? "do { $ = $; CUDA_COPY(, &cuda_self.@, , cuda_value); } while (0)"
                           : "do { $ = $; cuda_self.@ = cuda_value; } while (0)";
    const Code *variable = cu_spell(unit, field->type, cu_code(unit, "cuda_value"));
    cu_add_statement(list, &last,
                     cu_statement(unit, STATEMENT_PLAIN, first,
                                  cu_code(unit, copy, variable, value.code, field->spelling)));
  }
  unit->token = end;
  return list;
}
