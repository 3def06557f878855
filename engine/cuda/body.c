/* Writes function bodies.
 *
 * A function whose barriers may not be reached by all threads is written "masked": every thread
 * passes every barrier, and those for which cuda_active is false skip what lies between. */
#include "cuda/syntax.h"

typedef struct Writer {
  Unit *unit;
  Instance *instance;
  bool masked;
  const char *skip; /* the label after the barrier-free statement in hand, when masked */
} Writer;

static const Code *write_plain(Writer *writer, const Statement *statement);
static const Code *write_masked(Writer *writer, const Statement *statement);

static const Code *write_all(Writer *writer, const Statement *list, bool masked) {
  const Code *code = NULL;
  for (const Statement *item = list->body; item; item = item->next)
    cu_append(writer->unit, &code, masked ? write_masked(writer, item) : write_plain(writer, item));
  return list->kind == STATEMENT_BLOCK ? cu_code(writer->unit, "{ $} ", code) : code;
}

static const Code *write_return(Writer *writer, const Statement *statement) {
  Unit *unit = writer->unit;
  const Code *value = statement->head.code;
  const Instance *instance = writer->instance;
  bool is_constructor = instance->function->is_constructor;
  bool gives = instance->result->kind != TYPE_VOID && !is_constructor;
  if (writer->masked)
    return cu_code(unit, "{ @$; cuda_active = false; goto @; } ", gives ? "cuda_result = " : "",
                   value, writer->skip);
  if (gives) return cu_code(unit, "return $; ", value);
  return cu_code(unit, "{ $; return@; } ", value, is_constructor ? " cuda_self" : "");
}

static const Code *write_leap(Writer *writer, const Statement *statement) {
  const char *word = statement->at->name->text;
  if (!writer->masked || !statement->target->meets) return cu_code(writer->unit, "@; ", word);
  return cu_code(writer->unit, "{ cuda_@@ = true; cuda_active = false; goto @; } ", word,
                 statement->target->id, writer->skip);
}

/* Whether the last thing in each turn of the loop is a barrier. */
static bool ends_in_barrier(const Statement *loop) {
  const Statement *last = loop->body;
  while (last && (last->kind == STATEMENT_BLOCK || last->kind == STATEMENT_LIST))
    for (last = last->body; last && last->next;) last = last->next;
  return last && last->kind == STATEMENT_PLAIN && last->meets && !last->head.meetings->target &&
         !loop->has_continue;
}

static const Code *write_unmarked(Writer *writer, const Statement *statement) {
  Unit *unit = writer->unit;
  const Code *head = statement->head.code;
  switch (statement->kind) {
  case STATEMENT_PLAIN: return cu_code(unit, "$; ", head);
  case STATEMENT_LIST:
  case STATEMENT_BLOCK: return write_all(writer, statement, false);
  case STATEMENT_BREAK:
  case STATEMENT_CONTINUE: return write_leap(writer, statement);
  case STATEMENT_CASE: return cu_code(unit, head ? "case $:; " : "default:; ", head);
  case STATEMENT_RETURN: return write_return(writer, statement);
  default: break;
  }
  const Code *body = write_plain(writer, statement->body);
  if (statement->kind == STATEMENT_SWITCH) return cu_code(unit, "switch ((long)($)) $", head, body);
  const Statement *otherwise = statement->otherwise, *inner = otherwise ? otherwise->body : NULL;
  /* Compilers limit the depth of braces, which a long chain of `else if` would pass. */
  if (inner && inner->kind == STATEMENT_IF && !inner->next) otherwise = inner;
  if (otherwise) return cu_code(unit, "if ($) $else $", head, body, write_plain(writer, otherwise));
  if (statement->kind == STATEMENT_IF) return cu_code(unit, "if ($) $", head, body);
  if (statement->tests_last)
    return cu_code(unit, "do $while (@$); ", body, statement->meets ? "CUDA_LOOP_END, " : "", head);
  const Code *step = statement->step.code;
  if (statement->meets && !(step && ends_in_barrier(statement)))
    cu_append_item(unit, &step, cu_code(unit, "CUDA_LOOP_END"));
  return cu_code(unit, "@for (; $; $) $", statement->at->unrolled ? "CUDA_UNROLL " : "", head, step,
                 body);
}

static const Code *write_plain(Writer *writer, const Statement *statement) {
  const Code *code = write_unmarked(writer, statement);
  return statement->kind == STATEMENT_LIST ? code
                                           : cu_code(writer->unit, "^$", statement->at, code);
}

static const Code *declare_temporary(Unit *unit, const Type *type, const char *name) {
  return cu_code(unit, "$ = {0}; ", cu_spell(unit, type, cu_code(unit, "@", name)));
}

static const char *new_name(Unit *unit) {
  return cu_format(unit, "cuda_t%s", cu_serial(unit));
}

/* Moves the call out of its expression: all threads make it, with arguments that only the active
 * ones have evaluated. */
static const Code *write_meeting(Unit *unit, Meeting *meeting) {
  if (meeting->conditional)
    cu_fail(
        unit, meeting->at,
        "a barrier or a warp operation after a comma is not supported where threads may diverge");
  const Code *active = cu_code(unit, "cuda_active");
  for (const Meeting *inner = meeting; inner->test; inner = inner->test)
    active = cu_code(unit, inner->wanted ? "$ && $" : "$ && !$", active, inner->test->slot);
  if (meeting->is_test) {
    meeting->slot->parts[0] = cu_code(unit, "@", new_name(unit));
    return cu_code(unit, "bool $ = $ && ($); ", meeting->slot, active,
                   meeting->arguments.items->code);
  }
  const Code *code = meeting->callee ? NULL : cu_code(unit, "CUDA_BARRIER(); "), *arguments = NULL;
  const char *first = NULL, *name = NULL;
  for (size_t i = 0; i < meeting->arguments.count; i++) {
    const Value *argument = &meeting->arguments.items[i];
    name = new_name(unit);
    if (i == 0) first = name;
    cu_append(unit, &code,
              cu_code(unit, "$(void)($ && (@ = $, true)); ",
                      declare_temporary(unit, argument->type, name), active, name, argument->code));
    cu_append_item(unit, &arguments, cu_code(unit, "@", name));
  }
  if (!meeting->callee) {
    meeting->old->parts[0] = cu_code(unit, "(*@)", first);
    meeting->slot->parts[0] = cu_code(unit, "@", name);
    return cu_code(unit, "$CUDA_BARRIER(); if ($) *@ = @; CUDA_BARRIER(); ", code, active, first,
                   name);
  }
  if (meeting->target) {
    meeting->target->entered_masked = true;
    cu_append_item(
        unit, &arguments,
        cu_code(unit, "$, $", cu_hidden_list(unit, meeting->target->hidden, false), active));
  }
  const Code *call = cu_code(unit, "@($); ", meeting->callee, arguments);
  bool gives = meeting->result->kind != TYPE_VOID;
  meeting->slot->parts[0] = cu_code(unit, "@", gives ? new_name(unit) : "((void)0)");
  if (!gives) return cu_code(unit, "$$", code, call);
  return cu_code(unit, "$$ = $", code, cu_spell(unit, meeting->result, meeting->slot), call);
}

static const Code *write_meetings(Unit *unit, const Statement *statement, Step step) {
  const Code *code = cu_code(unit, "^", statement->at);
  for (Meeting *meeting = step.meetings; meeting; meeting = meeting->next)
    cu_append(unit, &code, write_meeting(unit, meeting));
  return code;
}

static const Code *write_masked_if(Writer *writer, const Statement *statement) {
  Unit *unit = writer->unit;
  const char *other = new_name(unit), *done = new_name(unit);
  const Code *test =
      cu_code(unit, "$bool @ = cuda_active && !($); cuda_active = cuda_active && !@; ",
              write_meetings(unit, statement, statement->head), other, statement->head.code, other);
  const Code *yes = write_masked(writer, statement->body);
  const Code *no = statement->otherwise ? write_masked(writer, statement->otherwise) : NULL;
  return cu_code(unit,
                 "{ $$bool @ = cuda_active; cuda_active = @; $cuda_active = cuda_active || @; } ",
                 test, yes, done, other, no, done);
}

static const Code *write_masked_loop(Writer *writer, const Statement *loop) {
  Unit *unit = writer->unit;
  const char *id = loop->id;
  const Code *test = NULL;
  if (loop->head.code)
    test = cu_code(unit, "$if (cuda_active && !($)) cuda_active = false, cuda_break@ = true; ",
                   write_meetings(unit, loop, loop->head), loop->head.code, id);
  /* The loop runs until no thread is left in it, which takes a vote unless all agree anyway. */
  bool votes = loop->control->varies || loop->exited->varies || writer->instance->entered_masked;
  const char *any = votes ? "cuda_any(cuda_vote, cuda_active)" : "cuda_active";
  const Code *body = write_masked(writer, loop->body);
  const Code *step = cu_code(unit, "$if (cuda_active) { $; } ",
                             write_meetings(unit, loop, loop->step), loop->step.code);
  return cu_code(
      unit,
      "{ bool cuda_break@ = false; for (;;) { bool cuda_continue@ = false; $if (!@) break; "
      "$cuda_active = cuda_active || cuda_continue@; $CUDA_LOOP_END; } cuda_active = cuda_break@; "
      "} ",
      id, id, loop->tests_last ? NULL : test, any, body, id, loop->tests_last ? test : step, id);
}

/* The labels of a switch that have been written. */
typedef struct Cases {
  const Statement *owner;
  const Code *any; /* whether the value has a label of its own */
  size_t count;
} Cases;

static const Code *write_cases(Writer *writer, const Statement *list, Cases *cases, Code *any) {
  Unit *unit = writer->unit;
  const char *id = cases->owner->id;
  const Code *code = NULL;
  for (const Statement *item = list->body; item; item = item->next) {
    if (item->kind != STATEMENT_CASE) {
      cu_append(unit, &code,
                item->kind == STATEMENT_LIST ? write_cases(writer, item, cases, any)
                                             : write_masked(writer, item));
      continue;
    }
    const Code *test = item->head.code ? cu_code(unit, "cuda_value@ == $", id, item->head.code)
                                       : cu_code(unit, "!($)", any);
    cases->any = cu_code(unit, "$ || $", cases->any, item->head.code ? test : cu_code(unit, "0"));
    cases->count++;
    cu_append(unit, &code,
              cu_code(unit, "if (cuda_waits@ && $) cuda_active = true, cuda_waits@ = false; ", id,
                      test, id));
  }
  return code;
}

/* All threads walk through all the cases, and each wakes at its label. */
static const Code *write_masked_switch(Writer *writer, const Statement *statement) {
  Unit *unit = writer->unit;
  const char *id = statement->id;
  const Code *meetings = write_meetings(unit, statement, statement->head);
  Cases cases = {statement, cu_code(unit, "0")};
  Code *any = cu_slot(unit);
  const Code *body = write_cases(writer, statement->body, &cases, any);
  any->parts[0] = cases.any;
  if (cases.count != statement->labels)
    cu_fail(unit, statement->at,
            "a switch that holds a barrier and nested labels is not supported where threads may "
            "diverge");
  return cu_code(unit,
                 "{ $long cuda_value@ = cuda_active ? (long)($) : 0; "
                 "CUDA_MASK cuda_break@ = false, cuda_waits@ = cuda_active; cuda_active = false; "
                 "$cuda_active = cuda_active || cuda_break@ || cuda_waits@; } ",
                 meetings, id, statement->head.code, id, id, body, id, id);
}

/* C may jump past a declaration, so the names that a skipped statement declares stay in scope. */
static const Code *write_masked(Writer *writer, const Statement *statement) {
  Unit *unit = writer->unit;
  if (statement->meets) {
    switch (statement->kind) {
    case STATEMENT_LIST:
    case STATEMENT_BLOCK: return write_all(writer, statement, true);
    case STATEMENT_IF: return write_masked_if(writer, statement);
    case STATEMENT_LOOP: return write_masked_loop(writer, statement);
    case STATEMENT_SWITCH: return write_masked_switch(writer, statement);
    default: break;
    }
  }
  const char *skip = writer->skip = new_name(unit);
  return cu_code(unit, "$if (!cuda_active) goto @; $@:; ",
                 write_meetings(unit, statement, statement->head), skip,
                 write_plain(writer, statement), skip);
}

const Code *cu_write_body(Unit *unit, Instance *instance) {
  const Function *function = instance->function;
  bool masked = instance->divergent->varies || instance->entered_masked ||
                (instance->meets_in_branch && unit->file->masks_branches);
  Writer writer = {unit, instance, instance->meets && masked};
  unit->file->has_masked |= writer.masked;
  if (writer.masked && instance->label)
    cu_fail(unit, instance->label,
            "'goto' is not supported in a function whose threads may diverge at a barrier");
  const Code *body =
      cu_code(unit, "$$", instance->temporaries, write_all(&writer, instance->body, writer.masked));
  if (writer.masked)
    body = cu_code(
        unit, "bool cuda_entered = cuda_active; { CUDA_MASK cuda_active = cuda_entered; $} ", body);
  if (function->is_constructor)
    return cu_code(unit, "$$ = &cuda_self; $return cuda_self; ",
                   declare_temporary(unit, instance->result, "cuda_self"),
                   cu_spell(unit, instance->result, cu_code(unit, "*this_")), body);
  if (!writer.masked || instance->result->kind == TYPE_VOID) return body;
  return cu_code(unit, "$$return cuda_result; ",
                 declare_temporary(unit, instance->result, "cuda_result"), body);
}
