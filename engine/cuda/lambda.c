/* A lambda is a struct with a call operator. What it captures are its fields, by pointer or by
 * value, and the types and constants that it names are bound as a template's parameters are. */
#include "cuda/template.h"

typedef struct Closure {
  Record *record;
  const Token *list;
  Symbol *captures;
  Bindings *known;
  size_t capacity;
  const Code *values;
  Flow *flow;
} Closure;

/* '&', '=', or 0 if the list does not capture the name. */
static char capture_mode(Unit *unit, const Token *list, const Name *name) {
  char usual = 0;
  for (const Token *token = list + 1; token < list + list->span; token = cu_skip(unit, token)) {
    if (token->kind == TOKEN_WORD && !cu_among(token + 1, ", ]"))
      cu_fail(unit, token, "a capture with an initialiser is not supported");
    if (token->name == name) return cu_is(token - 1, "&") ? '&' : '=';
    if (cu_among(token, "& =") && token[1].kind != TOKEN_WORD) usual = token->name->text[0];
  }
  return usual;
}

static bool has_name(Unit *unit, const Closure *closure, const Name *name) {
  cu_spend(unit, 1 + closure->known->count + closure->record->field_count);
  for (size_t i = 0; i < closure->known->count; i++)
    if (closure->known->symbols[i]->name == name) return true;
  for (const Symbol *capture = closure->captures; capture; capture = capture->next)
    if (capture->name == name) return true;
  return false;
}

static void bind_known(Unit *unit, Closure *closure, Symbol *local) {
  Bindings *known = closure->known;
  if (local->kind == SYMBOL_VALUE) {
    Value value =
        local->value.is_real ? cu_real_literal(unit, local->value) : cu_decay(unit, local->value);
    local = memcpy(CU_NEW(unit, Symbol), local, sizeof *local);
    local->value = value;
  }
  known->symbols =
      cu_grow(unit, known->symbols, known->count, &closure->capacity, sizeof(Symbol *));
  known->symbols[known->count++] = local;
}

static void capture(Unit *unit, Closure *closure, const Token *at, Symbol *local) {
  Record *record = closure->record;
  bool is_shared = cu_region(local->value.storage) == REGION_SHARED && !local->value.variable &&
                   local->type->kind != TYPE_VOID;
  bool is_this = strcmp(local->name->text, "this") == 0;
  char mode = is_shared ? '&' : capture_mode(unit, closure->list, local->name);
  if (!mode || cu_has_auto(local->value.type)) return;
  bool is_array = local->value.type->kind == TYPE_ARRAY;
  if (mode == '=' && is_array && !local->value.type->is_const)
    cu_fail(unit, at, "capturing an array by value is not supported ('%.80s')", local->name->text);
  /* A copy of a constant serves as well, and keeps the variable from being thought to change. */
  bool by_pointer = is_array || (mode == '&' && !is_this &&
                                 !(local->value.type->is_const && local->value.variable));
  Value value = cu_use_symbol(unit, at, local);
  value = by_pointer ? cu_address(unit, value) : cu_decay(unit, value);
  Field field = {at, NULL, cu_spelling(unit, local->name),
                 cu_qualified(unit, value.type, false, false)};
  record->fields =
      cu_grow(unit, record->fields, record->field_count, &record->field_capacity, sizeof field);
  record->fields[record->field_count++] = field;
  Symbol *kept = CU_NEW(unit, Symbol);
  *kept = (Symbol){SYMBOL_FIELD,
                   at,
                   local->name,
                   .type = field.type,
                   .spelling = field.spelling,
                   .by_pointer = by_pointer,
                   .next = closure->captures};
  closure->captures = kept;
  cu_append_item(unit, &closure->values, value.code);
  closure->flow = cu_join(unit, closure->flow, value.flow);
}

static void take_name(Unit *unit, Closure *closure, const Token *at, const Name *name) {
  Symbol *local = cu_find_local(unit, name);
  if (!local || local->failure || has_name(unit, closure, name)) return;
  if (local->kind != SYMBOL_VALUE || local->value.constant || local->value.is_real ||
      !local->value.storage)
    bind_known(unit, closure, local);
  else
    capture(unit, closure, at, local);
}

Value cu_parse_lambda(Unit *unit) {
  const Token *list = unit->token;
  Record *record = cu_new_record(unit, list, NULL);
  record->title = "lambda";
  Closure closure = {record, list, .known = CU_NEW(unit, Bindings)};
  closure.known->outer = unit->frame->bindings;
  Function *function = CU_NEW(unit, Function);
  *function = (Function){list,
                         cu_name(unit, "operator ("),
                         cu_basic(TYPE_AUTO),
                         .record = record,
                         .bindings = closure.known,
                         .has_this = true,
                         .is_lambda = true};
  unit->token = cu_skip(unit, list);
  while (cu_among(unit->token, "__device__ __host__")) cu_next(unit);
  cu_parse_lambda_signature(unit, function);
  const Token *body = function->body;
  for (const Token *word = body; word < body + body->span; word++) {
    cu_spend(unit, 1);
    if (word->kind == TOKEN_WORD && !cu_among(word - 1, ". -> ::"))
      take_name(unit, &closure, word, word->name);
  }
  take_name(unit, &closure, list, cu_name(unit, "this"));
  function->captures = closure.captures;
  cu_declare_member(unit, record, SYMBOL_FUNCTION, list, function->name)->functions = function;
  cu_lay_out(unit, record);
  unit->token = cu_skip(unit, body);
  const Type *type = cu_record_type(unit, record);
  const char *format = closure.values ? "(($){$})" : "(($){0})";
  return (Value){list, type, cu_code(unit, format, cu_spell(unit, type, NULL), closure.values),
                 .flow = closure.flow};
}

void cu_declare_captures(Unit *unit, const Instance *instance) {
  const Type *self = instance->parameters[0];
  for (const Symbol *capture = instance->function->captures; capture; capture = capture->next) {
    Value value = {capture->at, cu_qualified(unit, capture->type, true, false),
                   cu_code(unit, "this_->@", capture->spelling), self->space,
                   .flow = instance->parameter_flows[0]};
    cu_declare(unit, SYMBOL_VALUE, capture->at, capture->name)->value =
        capture->by_pointer ? cu_dereference(unit, capture->at, value) : value;
  }
}
