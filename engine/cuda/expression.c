/* The grammar of expressions. The output keeps the source's parentheses, and whatever is rewritten
 * brings its own. */
#include "cuda/template.h"

enum { SHIFT_LEVEL = 8 };

static Value parse_unary(Unit *unit);

void cu_push_value(Unit *unit, Values *values, Value value) {
  values->items = cu_grow(unit, values->items, values->count, &values->capacity, sizeof value);
  values->items[values->count++] = value;
}

Values cu_parse_arguments(Unit *unit) {
  const char *close = cu_is(cu_next(unit), "{") ? "}" : ")";
  Values values = {0};
  while (!cu_accept(unit, close)) {
    if (cu_is(unit->token, "{"))
      cu_fail(unit, unit->token, "a braced list as an argument is not supported: name its type");
    cu_push_value(unit, &values, cu_parse_assignment(unit));
    if (!cu_is(unit->token, close)) cu_expect(unit, ",");
  }
  return values;
}

static Value index_part(Unit *unit, const Token *at, const Symbol *symbol, int axis) {
  bool of_thread = cu_is(at, "threadIdx");
  const Code *code =
      cu_code(unit, "((uint)@(@))", symbol->spelling, cu_number(unit, (uint64_t)axis));
  return (Value){at, cu_basic(TYPE_UINT), code, .flow = of_thread ? unit->file->thread : NULL,
                 .lane = of_thread && axis == 0};
}

static Value parse_index(Unit *unit, const Token *at, const Symbol *symbol) {
  if (!unit->frame->instance) cu_fail(unit, at, "'%s' is not a constant", at->name->text);
  cu_need_run_time(unit, at);
  if (cu_is(unit->token, ".") && cu_among(unit->token + 1, "x y z")) {
    unit->token += 2;
    return index_part(unit, at, symbol, unit->token[-1].name->text[0] - 'x');
  }
  const Type *type = cu_name(unit, strstr(at->name->text, "Dim") ? "dim3" : "uint3")->builtin->type;
  Value x = index_part(unit, at, symbol, 0);
  const Code *code =
      cu_code(unit, "(($){$, $, $})", cu_spell(unit, type, NULL), x.code,
              index_part(unit, at, symbol, 1).code, index_part(unit, at, symbol, 2).code);
  return (Value){at, type, code, .flow = x.flow};
}

/* False outside a member function. */
static bool find_object(Unit *unit, const Token *at, Value *object) {
  const Symbol *self = cu_find(unit, cu_name(unit, "this"));
  if (self) *object = cu_dereference(unit, at, self->value);
  return self;
}

static Value parse_call(Unit *unit, const Lookup *name, const Value *object) {
  const Token *at = name->word;
  const Bindings *arguments = NULL;
  if (cu_is(unit->token, "<") && name->symbol->functions->name->names_template)
    arguments = cu_parse_template_arguments(unit);
  if (cu_is(unit->token, "<<<"))
    cu_fail(unit, at, "device-side launches are not supported ('%.80s')", at->name->text);
  if (!cu_is(unit->token, "("))
    cu_fail(unit, at, "function pointers are not supported ('%.80s')", at->name->text);
  return cu_call(unit, name, arguments, object, cu_parse_arguments(unit));
}

static Value parse_name(Unit *unit) {
  Lookup found = cu_look_up(unit, unit->token);
  const Token *word = found.word;
  Symbol *symbol = found.symbol;
  if (word->kind != TOKEN_WORD) cu_fail_expected(unit, "an expression");
  unit->token = found.end - 1;
  cu_next(unit);
  if (!symbol && cu_is(word, "printf")) return cu_parse_printf(unit, word);
  if (!symbol || symbol->kind == SYMBOL_TEMPLATE) cu_fail_lookup(unit, &found);
  if (symbol->failure) cu_fail_use(unit, word, word->name, symbol->failure);
  if (symbol->kind == SYMBOL_INDEX) return parse_index(unit, word, symbol);
  Value object;
  if (symbol->kind == SYMBOL_FUNCTION)
    return parse_call(unit, &found, find_object(unit, word, &object) ? &object : NULL);
  if (symbol->kind != SYMBOL_FIELD) return cu_use_symbol(unit, word, symbol);
  bool has_object = find_object(unit, word, &object);
  if (has_object && found.owner && cu_derives(object.type, cu_record_type(unit, found.owner)))
    object = cu_as_base(unit, object, cu_record_type(unit, found.owner));
  if (!has_object || cu_find_member(unit, object.type->record, word->name) != symbol)
    cu_fail(unit, word, "the field '%.80s' needs an object", word->name->text);
  return cu_field(unit, word, object, symbol);
}

static Value parse_named_cast(Unit *unit) {
  const Token *at = cu_next(unit);
  cu_expect(unit, "<");
  const Type *type = cu_parse_type(unit);
  cu_expect(unit, ">");
  cu_expect(unit, "(");
  Value value = cu_parse_expression(unit);
  cu_expect(unit, ")");
  return cu_cast(unit, at, value, type);
}

static Value parse_functional_cast(Unit *unit) {
  const Token *at = unit->token;
  Specifiers specifiers = cu_parse_specifiers(unit);
  if (!specifiers.type || !cu_among(unit->token, "( {")) cu_fail_expected(unit, "an expression");
  if (specifiers.type->kind == TYPE_RECORD || cu_is(unit->token, "{") ||
      cu_is(unit->token + 1, ")"))
    return cu_parse_temporary(unit, specifiers.type);
  cu_next(unit);
  Value value = cu_parse_assignment(unit);
  cu_expect(unit, ")");
  return cu_cast(unit, at, value, specifiers.type);
}

static Value parse_primary(Unit *unit) {
  const Token *token = unit->token;
  if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER)
    return cu_parse_literal(unit);
  if (cu_accept(unit, "(")) {
    if (cu_is(unit->token, "{")) cu_fail(unit, token, "statement expressions are not supported");
    Value value = cu_parse_expression(unit);
    cu_expect(unit, ")");
    value.code = cu_code(unit, "($)", value.code);
    return value;
  }
  if (cu_is(token, "[")) return cu_parse_lambda(unit);
  if (cu_among(token, "true false nullptr")) {
    Value value = cu_integer(unit, cu_next(unit), TYPE_BOOL, cu_is(token, "true"));
    value.null = cu_is(token, "nullptr");
    return value;
  }
  if (cu_among(token, "static_cast reinterpret_cast const_cast")) return parse_named_cast(unit);
  return cu_starts_type(unit, token) ? parse_functional_cast(unit) : parse_name(unit);
}

static Value parse_member(Unit *unit, Value object) {
  cu_accept(unit, "template");
  const Token *word = cu_expect_word(unit);
  if (object.type->kind == TYPE_RECORD) cu_size(unit, word, object.type);
  Symbol *member = object.type->kind == TYPE_RECORD
                       ? cu_find_member(unit, object.type->record, word->name)
                       : NULL;
  if (!member && word->name->skipped) cu_fail_undeclared(unit, word);
  if (!member || member->kind == SYMBOL_TYPE || member->kind == SYMBOL_TEMPLATE)
    cu_mismatch(unit, word, "'%s' has no member '%.80s'", cu_describe(unit, object.type),
                word->name->text);
  if (member->kind == SYMBOL_FUNCTION) return parse_call(unit, &(Lookup){member, word}, &object);
  return member->kind == SYMBOL_FIELD ? cu_field(unit, word, object, member)
                                      : cu_use_symbol(unit, word, member);
}

static Value parse_object_call(Unit *unit, Value object) {
  const Token *at = unit->token;
  if (object.type->kind == TYPE_RECORD) cu_size(unit, at, object.type);
  Symbol *member = object.type->kind == TYPE_RECORD
                       ? cu_find_member(unit, object.type->record, cu_name(unit, "operator ("))
                       : NULL;
  if (!member) cu_fail(unit, at, "'%s' cannot be called", cu_describe(unit, object.type));
  return parse_call(unit, &(Lookup){member, at}, &object);
}

static Value parse_postfix(Unit *unit, Value value) {
  for (;;) {
    const Token *sign = unit->token;
    if (cu_accept(unit, "[")) {
      value = cu_index(unit, sign, value, cu_parse_expression(unit));
      cu_expect(unit, "]");
    } else if (cu_accept(unit, ".")) {
      /* What is done to a member must reach the operand, not a copy of it. */
      value = parse_member(unit, cu_lvalue(unit, value));
    } else if (cu_accept(unit, "->")) {
      value = parse_member(unit, cu_dereference(unit, sign, value));
    } else if (cu_accept(unit, "++") || cu_accept(unit, "--")) {
      value = cu_increment(unit, sign, value, true);
    } else if (cu_is(sign, "(")) {
      value = parse_object_call(unit, value);
    } else {
      return value;
    }
  }
}

/* `(float)` holds a type; `(float(i) / n)` only starts with one. */
static bool holds_type(Unit *unit, const Token *open) {
  if (!cu_is(open, "(") || !cu_starts_type(unit, open + 1)) return false;
  for (const Token *token = open + 1; token < open + open->span;
       token = cu_skip_angles(unit, token))
    if (cu_is(token, "(")
            ? !cu_among(token + 1, "* &") && token[-1].name->specifier != SPECIFIER_TYPEOF
            : cu_is(token, "{"))
      return false;
  return true;
}

static const Type *parse_bracketed_type(Unit *unit) {
  cu_expect(unit, "(");
  const Type *type = cu_parse_type(unit);
  cu_expect(unit, ")");
  return type;
}

static Value parse_sizeof(Unit *unit) {
  const Token *word = cu_next(unit);
  const Type *type =
      holds_type(unit, unit->token) ? parse_bracketed_type(unit) : parse_unary(unit).type;
  if (type->kind == TYPE_REFERENCE) type = type->target;
  return cu_integer(unit, word, TYPE_ULONG,
                    cu_is(word, "sizeof") ? cu_size(unit, word, type)
                                          : cu_alignment(unit, word, type));
}

static Value parse_unary(Unit *unit) {
  const Token *token = unit->token;
  Value value;
  cu_descend(unit, token);
  if (cu_accept(unit, "++") || cu_accept(unit, "--")) {
    value = cu_increment(unit, token, parse_unary(unit), false);
  } else if (cu_among(token, "- + ! ~ * & not")) {
    cu_next(unit);
    value = cu_unary(unit, token, parse_unary(unit));
  } else if (cu_among(token, "sizeof alignof __alignof__")) {
    value = parse_sizeof(unit);
  } else if (holds_type(unit, token)) {
    const Type *type = parse_bracketed_type(unit);
    value = cu_is(unit->token, "{") ? parse_postfix(unit, cu_parse_temporary(unit, type))
                                    : cu_cast(unit, token, parse_unary(unit), type);
  } else {
    value = parse_postfix(unit, parse_primary(unit));
  }
  cu_ascend(unit);
  return value;
}

/* 0 for a token that is no binary operator. */
static int precedence_of(const Unit *unit, const Token *token) {
  static const char *const levels[] = {"|| or", "&& and",    "|",     "^ xor", "&",
                                       "== !=", "< > <= >=", "<< >>", "+ -",   "* / %"};
  if (token == unit->stop) return 0;
  if (token->joined && token + 1 != unit->stop) return SHIFT_LEVEL;
  for (size_t i = 0; i < COUNT_OF(levels); i++)
    if (cu_among(token, levels[i])) return (int)i + 1;
  return 0;
}

/* A part of an expression that only runs on a condition. */
typedef struct Branch {
  Flow *outer;
  bool is_idle;
} Branch;

static Branch enter_branch(Unit *unit, const Value *condition, bool wanted) {
  Frame *frame = unit->frame;
  Branch branch = {frame->control, condition->constant && (condition->integer != 0) != wanted};
  frame->control = cu_join(unit, frame->control, condition->flow);
  frame->branches++;
  frame->idle += branch.is_idle;
  return branch;
}

static void leave_branch(Unit *unit, Branch branch) {
  unit->frame->control = branch.outer;
  unit->frame->branches--;
  unit->frame->idle -= branch.is_idle;
}

static Value parse_binary(Unit *unit, int lowest);

static Value parse_logical(Unit *unit, const Token *sign, Value left, int level) {
  bool wanted = level == 2;
  left = cu_condition(unit, left);
  Meeting *before = unit->frame->last_meeting;
  Branch branch = enter_branch(unit, &left, wanted);
  Value right = cu_condition(unit, parse_binary(unit, level + 1));
  leave_branch(unit, branch);
  return cu_binary(unit, sign, wanted ? "&&" : "||",
                   cu_test_meetings(unit, left, before, NULL, wanted), right);
}

static Value parse_binary(Unit *unit, int lowest) {
  Value left = parse_unary(unit);
  for (int level; (level = precedence_of(unit, unit->token)) >= lowest;) {
    const Token *sign = cu_next(unit);
    bool is_right_shift = sign->joined && level == SHIFT_LEVEL;
    if (is_right_shift) cu_next(unit);
    const char *text = is_right_shift ? ">>" : level == 4 ? "^" : sign->name->text;
    cu_descend(unit, sign);
    left = level <= 2 ? parse_logical(unit, sign, left, level)
                      : cu_binary(unit, sign, text, left, parse_binary(unit, level + 1));
    cu_ascend(unit);
  }
  return left;
}

static Value parse_choice(Unit *unit, Value condition) {
  condition = cu_condition(unit, condition);
  Meeting *before = unit->frame->last_meeting;
  Branch branch = enter_branch(unit, &condition, true);
  Value yes = cu_parse_expression(unit);
  leave_branch(unit, branch);
  cu_expect(unit, ":");
  Meeting *middle = unit->frame->last_meeting;
  branch = enter_branch(unit, &condition, false);
  Value no = cu_parse_assignment(unit);
  leave_branch(unit, branch);
  return cu_choose(unit, cu_test_meetings(unit, condition, before, &middle, true), yes, no);
}

static Value parse_stored(Unit *unit, const Token *first, Value target) {
  const Token *sign = cu_next(unit);
  Value source =
      cu_is(unit->token, "{") ? cu_parse_temporary(unit, target.type) : cu_parse_assignment(unit);
  return cu_needs_lockstep(unit, first, sign, &target)
             ? cu_lockstep_store(unit, sign, target, source)
             : cu_assign(unit, sign, target, source);
}

Value cu_parse_assignment(Unit *unit) {
  const Token *first = unit->token;
  cu_descend(unit, first);
  Value value = parse_binary(unit, 1);
  if (cu_accept(unit, "?"))
    value = parse_choice(unit, value);
  else if (cu_among(unit->token, "= += -= *= /= %= &= |= ^= <<= >>="))
    value = parse_stored(unit, first, value);
  cu_ascend(unit);
  return value;
}

Value cu_parse_expression(Unit *unit) {
  Value value = cu_parse_assignment(unit);
  while (cu_accept(unit, ",")) {
    unit->frame->conditional++;
    Value right = cu_decay(unit, cu_parse_assignment(unit));
    unit->frame->conditional--;
    value = (Value){value.at, right.type, cu_code(unit, "($, $)", value.code, right.code),
                    .origin = right.origin, .flow = right.flow};
  }
  return value;
}

int64_t cu_parse_constant(Unit *unit, const char *purpose) {
  const Token *at = unit->token;
  Value value = cu_unwrap(unit, cu_parse_assignment(unit), NULL, true);
  if (!value.constant) cu_fail(unit, at, "%s must be an integer constant", purpose);
  return value.integer;
}
