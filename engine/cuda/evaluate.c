/* Runs a constexpr function on numbers. The parser folds its expressions as it folds any, with each
 * variable standing for its present value, and the statements here only move the cursor. */
#include "cuda/syntax.h"

enum { MOST_TURNS = 4096 };

typedef enum Outcome { OUTCOME_NEXT, OUTCOME_BREAK, OUTCOME_CONTINUE, OUTCOME_RETURN } Outcome;

typedef struct Evaluation {
  const Token *at;
  Function *function;
  Values values;
  Value result;
} Evaluation;

void cu_need_run_time(Unit *unit, const Token *at) {
  if (unit->frame->evaluating && !unit->frame->idle)
    cu_fail(unit, at, "a constexpr function that gives a constant may only work on numbers");
}

/* A float that could not be folded, such as infinity, is kept as its code: nothing in it varies. */
static Value as_number(Unit *unit, const Token *at, Value value, const Type *type) {
  if (!cu_is_arithmetic(type)) cu_need_run_time(unit, at);
  value = cu_convert(unit, value, type);
  if (value.is_real) return cu_real_literal(unit, value);
  if (!value.constant && !cu_is_float(type)) cu_need_run_time(unit, at);
  if (!value.constant) value.code = cu_code(unit, "($)", value.code);
  return value;
}

static void set_slot(Unit *unit, Symbol *symbol, const Type *type, Value value) {
  symbol->value = (Value){symbol->at,
                          type,
                          value.code,
                          cu_space(unit, REGION_PRIVATE),
                          .slot = symbol,
                          .integer = value.integer,
                          .real = value.real,
                          .is_real = value.is_real,
                          .constant = value.constant};
}

static bool is_tag(const Type *type) {
  return type->kind == TYPE_RECORD && !type->record->field_count;
}

void cu_give_slot(Unit *unit, Symbol *symbol, Value initial) {
  const Type *type = symbol->value.type;
  if (!unit->frame->evaluating || is_tag(type)) return;
  if (initial.type->kind == TYPE_REFERENCE) cu_need_run_time(unit, symbol->at);
  if (!initial.code) initial = cu_integer(unit, symbol->at, TYPE_INT, 0);
  set_slot(unit, symbol, type, as_number(unit, symbol->at, initial, type));
}

Value cu_evaluate_store(Unit *unit, const Token *at, const char *sign, Value target, Value source) {
  if (target.type->is_const) cu_fail(unit, at, "this is constant, and cannot be changed");
  if (unit->frame->idle) return target;
  if (sign) source = cu_binary(unit, at, sign, target, source);
  set_slot(unit, target.slot, target.type, as_number(unit, at, source, target.type));
  return target.slot->value;
}

static Outcome run_statement(Unit *unit, Evaluation *evaluation);

static Outcome run_scoped(Unit *unit, Evaluation *evaluation) {
  Symbol *outer = cu_open_scope(unit);
  Outcome outcome = run_statement(unit, evaluation);
  cu_close_scope(unit, outer);
  return outcome;
}

static Value parse_known(Unit *unit, const Token *first, const Type *type) {
  unit->token = first;
  return as_number(unit, first, cu_parse_expression(unit), type);
}

static bool holds(Unit *unit, const Token *first) {
  return cu_is(first, ";") || parse_known(unit, first, cu_basic(TYPE_BOOL)).integer;
}

static Outcome run_rest(Unit *unit, Evaluation *evaluation) {
  Outcome outcome = OUTCOME_NEXT;
  while (outcome == OUTCOME_NEXT && !cu_is(unit->token, "}"))
    outcome = run_statement(unit, evaluation);
  return outcome;
}

static Outcome run_if(Unit *unit, Evaluation *evaluation, const Token *open) {
  bool first = holds(unit, open + 1);
  unit->token = cu_skip(unit, open);
  if (first) return run_scoped(unit, evaluation);
  unit->token = cu_skip_statement(unit, unit->token);
  return cu_accept(unit, "else") ? run_scoped(unit, evaluation) : OUTCOME_NEXT;
}

static Outcome run_switch(Unit *unit, Evaluation *evaluation, const Token *open) {
  int64_t value = parse_known(unit, open + 1, cu_basic(TYPE_LONG)).integer;
  const Token *body = cu_skip(unit, open), *start = body + body->span;
  for (const Token *token = body + 1; token < body + body->span; token = cu_skip(unit, token)) {
    if (cu_is(token, "default")) start = token;
    if (!cu_is(token, "case")) continue;
    unit->token = token + 1;
    if (cu_parse_constant(unit, "a case") != value) continue;
    start = token;
    break;
  }
  if (!cu_is(body, "{")) cu_need_run_time(unit, body);
  unit->token = start;
  Outcome outcome = run_rest(unit, evaluation);
  return outcome == OUTCOME_BREAK ? OUTCOME_NEXT : outcome;
}

static void count_turn(Unit *unit, const Token *at) {
  if (++unit->file->turns > MOST_TURNS)
    cu_fail(unit, at, "a constant may take at most %d calls and turns of loops", MOST_TURNS);
}

/* `step` may be NULL. */
static Outcome run_loop(Unit *unit, Evaluation *evaluation, const Token *test, const Token *step,
                        const Token *body) {
  for (bool skips_test = test > body; skips_test || holds(unit, test); skips_test = false) {
    count_turn(unit, test);
    unit->token = body;
    Outcome outcome = run_scoped(unit, evaluation);
    if (outcome == OUTCOME_RETURN) return outcome;
    if (outcome == OUTCOME_BREAK) break;
    unit->token = step ? step : body;
    if (step && !cu_is(step, ")")) cu_parse_expression(unit);
  }
  return OUTCOME_NEXT;
}

static Outcome run_for(Unit *unit, Evaluation *evaluation, const Token *open) {
  unit->token = open + 1;
  run_statement(unit, evaluation);
  const Token *test = unit->token;
  return run_loop(unit, evaluation, test, cu_skip_statement(unit, test), cu_skip(unit, open));
}

static Outcome run_return(Unit *unit, Evaluation *evaluation) {
  const Token *at = cu_next(unit);
  const Type *type = evaluation->function->result;
  Value value =
      cu_is(unit->token, "{") ? cu_parse_temporary(unit, type) : cu_parse_expression(unit);
  evaluation->result =
      as_number(unit, at, value,
                type->kind == TYPE_AUTO
                    ? cu_basic(value.type->kind <= TYPE_DOUBLE ? value.type->kind : TYPE_VOID)
                    : type);
  return OUTCOME_RETURN;
}

/* These leave the cursor anywhere. */
static Outcome run_compound(Unit *unit, Evaluation *evaluation, const Token *at) {
  const Token *open = at + 1 + cu_is(at + 1, "constexpr");
  if (cu_accept(unit, "{")) return run_rest(unit, evaluation);
  if (cu_is(at, "do"))
    return run_loop(unit, evaluation, cu_skip_statement(unit, at + 1) + 2, NULL, at + 1);
  unit->token = open;
  cu_expect(unit, "(");
  if (cu_is(at, "if")) return run_if(unit, evaluation, open);
  if (cu_is(at, "switch")) return run_switch(unit, evaluation, open);
  if (cu_is(at, "for")) return run_for(unit, evaluation, open);
  return run_loop(unit, evaluation, open + 1, NULL, cu_skip(unit, open));
}

static Outcome run_statement(Unit *unit, Evaluation *evaluation) {
  while (cu_among(unit->token, "case default"))
    while (!cu_is(cu_next(unit), ":")) continue;
  const Token *at = unit->token;
  if (cu_is(at, "return")) return run_return(unit, evaluation);
  if (cu_among(at, "break continue")) return cu_is(at, "break") ? OUTCOME_BREAK : OUTCOME_CONTINUE;
  if (cu_among(at, "{ if switch for while do")) {
    const Token *end = cu_skip_statement(unit, at);
    Symbol *outer = cu_open_scope(unit);
    cu_descend(unit, at);
    Outcome outcome = run_compound(unit, evaluation, at);
    cu_ascend(unit);
    cu_close_scope(unit, outer);
    unit->token = end;
    return outcome;
  }
  if (cu_accept(unit, ";") || cu_parse_using(unit)) return OUTCOME_NEXT;
  if (cu_starts_declaration(unit)) {
    cu_parse_declaration(unit);
  } else {
    cu_parse_expression(unit);
    cu_expect(unit, ";");
  }
  return OUTCOME_NEXT;
}

static void pass_value(Unit *unit, const Parameter *parameter, Value value) {
  const Type *type = parameter->type;
  if (type->kind == TYPE_REFERENCE && type->target->is_const) type = type->target;
  if (!parameter->name) return;
  Symbol *symbol = cu_declare_local(unit, parameter->at, parameter->name, type, NULL);
  cu_give_slot(unit, symbol, cu_decay(unit, value));
}

static void run_function(Unit *unit, void *data) {
  Evaluation *evaluation = data;
  Function *function = evaluation->function;
  Instance *instance = CU_NEW(unit, Instance);
  instance->function = function;
  Frame frame = {instance, function->record, function->bindings, .evaluating = true};
  /* A struct that is still open would take the declarations as its members. */
  if (frame.record && !frame.record->complete) {
    frame.record = memcpy(CU_NEW(unit, Record), function->record, sizeof(Record));
    frame.record->complete = true;
  }
  Bookmark bookmark = cu_visit(unit, frame, function->body);
  cu_descend(unit, evaluation->at);
  count_turn(unit, evaluation->at);
  for (size_t i = 0; i + function->has_this < function->count; i++) {
    const Parameter *parameter = &function->parameters[i + function->has_this];
    pass_value(unit, parameter,
               i < evaluation->values.count ? evaluation->values.items[i]
                                            : cu_default_argument(unit, function, parameter));
  }
  if (run_statement(unit, evaluation) != OUTCOME_RETURN)
    cu_fail(unit, function->at, "'%.80s' ends without a value", function->name->text);
  cu_ascend(unit);
  cu_return(unit, bookmark);
}

/* CUDA's min, max and abs are not constexpr, but those of the standard library are. */
static bool fold_builtin(Unit *unit, const Token *at, const Function *function, Values values,
                         Value *result) {
  bool is_abs = strcmp(function->opencl, "abs") == 0, is_min = strcmp(function->opencl, "min") == 0;
  if (!is_abs && !is_min && strcmp(function->opencl, "max") != 0) return false;
  Value a = cu_convert(unit, values.items[0], function->result);
  Value b = is_abs ? cu_binary(unit, at, "-", cu_integer(unit, at, TYPE_INT, 0), a)
                   : cu_convert(unit, values.items[1], function->result);
  if (!a.constant || !b.constant) return false;
  *result = cu_binary(unit, at, is_min ? "<" : ">", a, b).integer ? a : b;
  return true;
}

static bool are_known(const Unit *unit, Values values) {
  for (size_t i = 0; i < values.count; i++) {
    const Value *value = &values.items[i];
    if (!value->constant && !value->is_real && !is_tag(value->type) &&
        !(unit->frame->evaluating && cu_is_float(value->type)))
      return false;
  }
  return true;
}

bool cu_evaluate_call(Unit *unit, const Token *at, Function *function, Values values,
                      Value *result) {
  const Frame *frame = unit->frame;
  const Type *type = function->result;
  bool is_needed = !frame->instance || frame->evaluating;
  if (is_needed && frame->idle) {
    type = type->kind == TYPE_AUTO        ? cu_basic(TYPE_INT)
           : type->kind == TYPE_REFERENCE ? type->target
                                          : type;
    *result = (Value){at, type, cu_code(unit, "0")};
    return true;
  }
  if (!are_known(unit, values)) return false;
  if (function->opencl) return fold_builtin(unit, at, function, values, result);
  if (!function->is_constexpr || !function->body || function->is_constructor ||
      (!cu_is_arithmetic(type) && type->kind != TYPE_AUTO) ||
      (function->has_this && function->record->field_count) ||
      (function->is_too_long && !is_needed))
    return false;
  const Token *resume = unit->token;
  Evaluation evaluation = {at, function, values};
  if (!frame->evaluating) unit->file->turns = 0;
  const Failure *failure = cu_attempt(unit, run_function, &evaluation);
  unit->token = resume;
  if (failure && is_needed) cu_raise(unit, failure);
  function->is_too_long |= unit->file->turns > MOST_TURNS;
  *result = evaluation.result;
  result->at = at;
  return !failure;
}
