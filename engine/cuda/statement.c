/* Statements, as a tree: how they are written depends on what the whole program turns out to do. */
#include "cuda/syntax.h"

static Statement *parse_statement(Unit *unit);

static Step take_step(Unit *unit, const Code *code) {
  Frame *frame = unit->frame;
  Step step = {code, frame->meetings};
  frame->meetings = frame->last_meeting = NULL;
  return step;
}

Statement *cu_list(Unit *unit, const Token *at) {
  Statement *list = CU_NEW(unit, Statement);
  *list = (Statement){STATEMENT_LIST, at};
  return list;
}

Statement *cu_statement(Unit *unit, StatementKind kind, const Token *at, const Code *code) {
  Statement *statement = cu_list(unit, at);
  statement->kind = kind;
  statement->head = take_step(unit, code);
  statement->meets = statement->head.meetings;
  return statement;
}

void cu_add_statement(Statement *list, Statement **last, Statement *statement) {
  *(*last ? &(*last)->next : &list->body) = statement;
  *last = statement;
  list->meets |= statement->meets;
}

static Statement *parse_block(Unit *unit) {
  Statement *block = cu_list(unit, unit->token), *last = NULL;
  block->kind = STATEMENT_BLOCK;
  Symbol *outer = cu_open_scope(unit);
  cu_expect(unit, "{");
  while (!cu_accept(unit, "}")) cu_add_statement(block, &last, parse_statement(unit));
  cu_close_scope(unit, outer);
  return block;
}

/* The body of an if, loop or switch, run on `condition`. It is always written in braces. */
static Statement *parse_branch(Unit *unit, Statement *parent, Flow *condition) {
  Frame *frame = unit->frame;
  Flow *control = frame->control;
  frame->control = cu_join(unit, control, condition);
  Symbol *outer = cu_open_scope(unit);
  Statement *branch = parse_statement(unit);
  cu_close_scope(unit, outer);
  frame->control = control;
  parent->meets |= branch->meets;
  if (branch->kind == STATEMENT_BLOCK) return branch;
  Statement *block = cu_list(unit, branch->at), *last = NULL;
  block->kind = STATEMENT_BLOCK;
  cu_add_statement(block, &last, branch);
  return block;
}

bool cu_starts_declaration(Unit *unit) {
  if (!cu_starts_type(unit, unit->token)) return false;
  Lookup found = cu_look_up(unit, unit->token);
  if (found.word->name->specifier & ~(unsigned)SPECIFIER_BASIC) return true;
  return !cu_among(found.end, "( {") || (cu_is(found.end, "(") && cu_among(found.end + 1, "* &"));
}

const Token *cu_skip_statement(Unit *unit, const Token *first) {
  const Token *token = first;
  cu_descend(unit, first);
  if (cu_is(first, "if")) {
    token = cu_skip_statement(unit, cu_skip(unit, first + 1 + cu_is(first + 1, "constexpr")));
    if (cu_is(token, "else")) token = cu_skip_statement(unit, token + 1);
  } else if (cu_among(first, "for while switch")) {
    token = cu_skip_statement(unit, cu_skip(unit, first + 1));
  } else {
    if (cu_is(first, "do")) token = cu_skip_statement(unit, first + 1);
    while (!cu_is(first, "{") && !cu_among(token, "; }") && token->kind != TOKEN_END)
      token = cu_skip(unit, token);
    if (cu_is(token, "}") || token->kind == TOKEN_END) cu_fail(unit, token, "expected a statement");
    token = cu_skip(unit, token);
  }
  cu_ascend(unit);
  return token;
}

static Value parse_test(Unit *unit) {
  if (cu_starts_declaration(unit))
    cu_fail(unit, unit->token, "a declaration in a condition is not supported");
  return cu_parse_expression(unit);
}

/* The other branch is not read at all. */
static Statement *parse_chosen_branch(Unit *unit, const Token *at, bool first) {
  Statement *taken = cu_list(unit, at), parent = {0};
  if (first) taken = parse_branch(unit, &parent, NULL);
  if (!first) unit->token = cu_skip_statement(unit, unit->token);
  if (!cu_accept(unit, "else")) return taken;
  if (first) unit->token = cu_skip_statement(unit, unit->token);
  return first ? taken : parse_branch(unit, &parent, NULL);
}

static Statement *parse_if(Unit *unit, const Token *at) {
  bool is_constexpr = cu_accept(unit, "constexpr");
  cu_expect(unit, "(");
  Value condition = cu_condition(unit, parse_test(unit));
  cu_expect(unit, ")");
  if (is_constexpr && !condition.constant)
    cu_fail(unit, at, "the condition of 'if constexpr' must be a constant");
  if (is_constexpr) return parse_chosen_branch(unit, at, condition.integer);
  Statement *statement = cu_statement(unit, STATEMENT_IF, at, condition.code);
  statement->body = parse_branch(unit, statement, condition.flow);
  if (cu_accept(unit, "else")) statement->otherwise = parse_branch(unit, statement, condition.flow);
  unit->frame->instance->meets_in_branch |= statement->meets && !condition.constant;
  return statement;
}

static Statement *parse_switch(Unit *unit, const Token *at) {
  Frame *frame = unit->frame;
  cu_expect(unit, "(");
  Value value = cu_decay(unit, parse_test(unit));
  if (!cu_is_integer(value.type)) cu_fail(unit, at, "a switch needs an integer");
  cu_expect(unit, ")");
  Statement *statement = cu_statement(unit, STATEMENT_SWITCH, at, value.code),
            *outer = frame->breakable;
  statement->control = CU_NEW(unit, Flow);
  cu_feed(unit, value.flow, statement->control);
  frame->breakable = statement;
  statement->id = cu_serial(unit);
  Statement *outer_choice = frame->choice;
  frame->choice = statement;
  statement->body = parse_branch(unit, statement, statement->control);
  frame->choice = outer_choice;
  /* PoCL takes minutes over barriers behind a switch, and masking lays them out in a line. */
  if (statement->meets) cu_feed(unit, unit->file->thread, frame->instance->divergent);
  frame->breakable = outer;
  return statement;
}

static void parse_loop_test(Unit *unit, Statement *loop, const char *end) {
  if (!cu_is(unit->token, end)) {
    Value condition = cu_condition(unit, parse_test(unit));
    cu_feed(unit, condition.flow, loop->control);
    loop->head = take_step(unit, condition.code);
  }
  cu_expect(unit, end);
}

/* Where a loop's body ends, give or take an `else`. */
static const Token *body_end(Unit *unit, const Token *token) {
  for (int i = 0; i < 200 && token->kind != TOKEN_END && !cu_among(token, "{ ;"); i++)
    token = cu_skip(unit, token);
  return token + token->span;
}

static Statement *parse_simple(Unit *unit);

/* The declaration of the element is next. */
static Statement *parse_range_body(Unit *unit, Statement *loop, const Token *body) {
  Statement *block = cu_list(unit, body), *last = NULL;
  block->kind = STATEMENT_BLOCK;
  Symbol *outer = cu_open_scope(unit);
  cu_add_statement(block, &last, parse_simple(unit));
  unit->token = body;
  cu_add_statement(block, &last, parse_branch(unit, loop, NULL));
  cu_close_scope(unit, outer);
  return block;
}

static void parse_loop_parts(Unit *unit, Statement *loop, const Token *range_body) {
  bool is_for = cu_is(loop->at, "for");
  if (!loop->tests_last) parse_loop_test(unit, loop, is_for ? ";" : ")");
  if (is_for && !cu_accept(unit, ")")) {
    loop->step = take_step(unit, cu_parse_expression(unit).code);
    cu_expect(unit, ")");
  }
  loop->end = body_end(unit, range_body ? range_body : unit->token);
  loop->body =
      range_body ? parse_range_body(unit, loop, range_body) : parse_branch(unit, loop, NULL);
  if (!loop->tests_last) return;
  cu_expect(unit, "while");
  cu_expect(unit, "(");
  parse_loop_test(unit, loop, ")");
  cu_expect(unit, ";");
}

static Statement *parse_loop(Unit *unit, const Token *at, const Token *range_body) {
  Frame *frame = unit->frame, outer = *frame;
  Statement *loop = cu_statement(unit, STATEMENT_LOOP, at, NULL);
  loop->tests_last = cu_is(at, "do");
  loop->id = cu_serial(unit);
  loop->outer = outer.loop;
  frame->loop = frame->breakable = loop;
  frame->control = loop->control = CU_NEW(unit, Flow);
  frame->exited = loop->exited = CU_NEW(unit, Flow);
  cu_feed(unit, outer.control, loop->control);
  parse_loop_parts(unit, loop, range_body);
  loop->meets |= loop->head.meetings || loop->step.meetings;
  /* A thread that returns in one turn misses the barriers of the next. */
  cu_feed(unit, outer.exited, loop->exited);
  cu_feed(unit, frame->exited, loop->exited);
  frame->loop = outer.loop;
  frame->breakable = outer.breakable;
  frame->control = outer.control;
  return loop;
}

static Statement *parse_simple(Unit *unit) {
  const Token *at = unit->token;
  if (cu_accept(unit, ";") || cu_parse_using(unit)) return cu_list(unit, at);
  if (cu_starts_declaration(unit)) return cu_parse_declaration(unit);
  /* Each part of `a, b;` is a statement, so that barriers can come between them. */
  Statement *list = cu_list(unit, at), *last = NULL;
  do {
    Statement *part = cu_parse_repointing(unit);
    at = unit->token;
    if (!part) part = cu_statement(unit, STATEMENT_PLAIN, at, cu_parse_assignment(unit).code);
    cu_add_statement(list, &last, part);
  } while (cu_accept(unit, ","));
  cu_expect(unit, ";");
  return list;
}

static Statement *parse_for(Unit *unit, const Token *at) {
  Statement *block = cu_list(unit, at), *last = NULL;
  block->kind = STATEMENT_BLOCK;
  Symbol *outer = cu_open_scope(unit);
  cu_expect(unit, "(");
  const Token *range_body = cu_is(unit->token, ":") ? cu_skip(unit, unit->token - 1) : NULL;
  if (cu_accept(unit, ":")) {
    while (!cu_accept(unit, "(")) cu_add_statement(block, &last, parse_simple(unit));
  } else {
    cu_add_statement(block, &last, parse_simple(unit));
  }
  cu_add_statement(block, &last, parse_loop(unit, at, range_body));
  cu_close_scope(unit, outer);
  return block;
}

static Statement *parse_leap(Unit *unit, const Token *at) {
  bool is_break = cu_is(at, "break");
  Statement *statement =
      cu_statement(unit, is_break ? STATEMENT_BREAK : STATEMENT_CONTINUE, at, NULL);
  statement->target = is_break ? unit->frame->breakable : unit->frame->loop;
  if (!statement->target) cu_fail(unit, at, "'%s' is outside any loop", at->name->text);
  statement->target->has_continue |= !is_break;
  cu_feed(unit, unit->frame->control, statement->target->control);
  cu_expect(unit, ";");
  return statement;
}

static Statement *parse_return(Unit *unit, const Token *at) {
  Frame *frame = unit->frame;
  Instance *instance = frame->instance;
  Value value = {0};
  if (cu_is(unit->token, "{") && !cu_has_auto(instance->result))
    value = cu_parse_temporary(unit, instance->result);
  else if (!cu_is(unit->token, ";"))
    value = cu_parse_expression(unit);
  if (cu_has_auto(instance->result))
    instance->result =
        cu_deduce_auto(unit, instance->result, value.type ? value.type : cu_basic(TYPE_VOID));
  if (!instance->result) cu_fail(unit, at, "cannot deduce this 'auto'");
  bool gives = instance->result->kind != TYPE_VOID && !instance->function->is_constructor;
  if (gives && !value.type) cu_fail_expected(unit, "an expression");
  instance->result_flow->lane |= value.lane;
  if (gives) value = cu_convert(unit, value, instance->result);
  if (!gives && value.type && value.type->kind != TYPE_VOID)
    cu_fail(unit, at, "this function returns no value");
  cu_expect(unit, ";");
  cu_feed(unit, value.flow, instance->result_flow);
  cu_feed(unit, frame->control, instance->result_flow);
  Statement *statement = cu_statement(unit, STATEMENT_RETURN, at, value.code);
  frame->exited = cu_join(unit, frame->exited, frame->control);
  return statement;
}

/* A goto can make any part of its function conditional. */
static Statement *parse_goto(Unit *unit, const Token *at) {
  const char *label = cu_spelling(unit, cu_expect_word(unit)->name);
  cu_feed(unit, unit->frame->control, unit->frame->instance->jumps);
  unit->frame->instance->label = at;
  cu_expect(unit, ";");
  return cu_statement(unit, STATEMENT_PLAIN, at, cu_code(unit, "goto @", label));
}

static Statement *parse_label(Unit *unit) {
  const Token *word = unit->token;
  if (word->kind != TOKEN_WORD || (!cu_is(word, "case") && !cu_is(word + 1, ":"))) return NULL;
  cu_next(unit);
  const Code *code = NULL;
  bool is_case = cu_among(word, "case default");
  if (is_case && !unit->frame->choice)
    cu_fail(unit, word, "'%s' is outside any switch", word->name->text);
  if (is_case) unit->frame->choice->labels++;
  if (!is_case) code = cu_code(unit, "@:", cu_spelling(unit, word->name));
  if (cu_is(word, "case"))
    code = cu_integer(unit, word, TYPE_LONG, cu_parse_constant(unit, "a case")).code;
  cu_expect(unit, ":");
  return cu_statement(unit, is_case ? STATEMENT_CASE : STATEMENT_PLAIN, word, code);
}

static Statement *parse_unlabelled(Unit *unit) {
  cu_parse_attributes(unit, &(Specifiers){0});
  const Token *at = unit->token;
  if (cu_is(at, "{")) return parse_block(unit);
  if (!cu_among(at, "if for while do switch break continue return goto")) return NULL;
  cu_next(unit);
  if (cu_is(at, "if")) return parse_if(unit, at);
  if (cu_is(at, "for")) return parse_for(unit, at);
  if (cu_is(at, "switch")) return parse_switch(unit, at);
  if (cu_is(at, "return")) return parse_return(unit, at);
  if (cu_is(at, "goto")) return parse_goto(unit, at);
  if (cu_is(at, "while")) cu_expect(unit, "(");
  return cu_among(at, "while do") ? parse_loop(unit, at, NULL) : parse_leap(unit, at);
}

static Statement *parse_statement(Unit *unit) {
  Statement *list = cu_list(unit, unit->token), *last = NULL;
  cu_descend(unit, list->at);
  for (Statement *label; (label = parse_label(unit));) cu_add_statement(list, &last, label);
  const Token *first = unit->token;
  Statement *statement = last && cu_is(first, "}") ? cu_list(unit, first) : parse_unlabelled(unit);
  if (!statement) {
    /* Attributes belong to a declaration, and to nothing else. */
    if (cu_starts_declaration(unit)) unit->token = first;
    statement = parse_simple(unit);
  }
  cu_ascend(unit);
  if (!last) return statement;
  cu_add_statement(list, &last, statement);
  return list;
}

static void declare_this(Unit *unit, const Instance *instance) {
  const Function *function = instance->function;
  const Type *type = function->is_constructor ? cu_pointer(unit, TYPE_POINTER, instance->result,
                                                           cu_space(unit, REGION_PRIVATE))
                                              : instance->parameters[0];
  type = cu_pointer(unit, TYPE_POINTER, type->target, type->space);
  Flow *flow = function->is_constructor ? unit->file->thread : instance->parameter_flows[0];
  cu_declare_local(unit, function->at, cu_name(unit, "this"), type, flow);
  if (function->is_constructor) cu_feed(unit, flow, instance->result_flow);
}

static void declare_parameters(Unit *unit, Instance *instance) {
  const Function *function = instance->function;
  instance->parameter_flows = cu_allocate(unit, function->count * sizeof(Flow *));
  for (size_t i = 0; i < function->count; i++) instance->parameter_flows[i] = CU_NEW(unit, Flow);
  if (function->is_lambda) cu_declare_captures(unit, instance);
  for (size_t i = 0; i < function->count; i++) {
    const Parameter *parameter = &function->parameters[i];
    Flow *flow = instance->parameter_flows[i];
    cu_size(unit, parameter->at, instance->parameters[i]);
    if (!parameter->name) continue;
    Symbol *symbol =
        cu_declare_local(unit, parameter->at, parameter->name, instance->parameters[i], flow);
    /* A helper's integer may well be the caller's thread index. */
    flow->lane = !function->is_kernel && cu_is_integer(symbol->value.type);
  }
  if ((function->has_this && !function->is_lambda) || function->is_constructor)
    declare_this(unit, instance);
}

void cu_parse_body(Unit *unit, Instance *instance) {
  const Function *function = instance->function;
  Bookmark bookmark = cu_visit(unit, (Frame){instance, function->record, function->bindings},
                               function->body ? function->body : function->at);
  if (function->record) cu_size(unit, function->at, cu_record_type(unit, function->record));
  if (instance->result->kind != TYPE_VOID && !cu_has_auto(instance->result))
    cu_size(unit, function->at, instance->result);
  instance->result_flow = CU_NEW(unit, Flow);
  instance->divergent = CU_NEW(unit, Flow);
  unit->frame->control = instance->jumps = CU_NEW(unit, Flow);
  declare_parameters(unit, instance);
  Statement *last = NULL;
  instance->body = cu_list(unit, unit->token);
  if (function->is_constructor)
    cu_add_statement(instance->body, &last, cu_parse_field_initializers(unit));
  if (function->body) cu_add_statement(instance->body, &last, parse_block(unit));
  if (cu_has_auto(instance->result)) instance->result = cu_basic(TYPE_VOID);
  instance->meets = instance->body->meets;
  if (instance->meets) instance->hidden |= 1 << HIDDEN_VOTE;
  if (instance->meets && instance->label) unit->file->masks_branches = false;
  cu_return(unit, bookmark);
}
