/* Calls, and translating a function for the address spaces of one. */
#include "cuda/overload.h"

/* Decides what is still unknown, since a translation is for definite spaces. */
static void settle(Unit *unit, const Token *at, const Type *type) {
  for (; type; type = type->target)
    if (type->space && !cu_region(type->space))
      cu_unify(unit, at, type->space, cu_space(unit, REGION_GLOBAL));
}

static bool same_spaces(Unit *unit, const Instance *instance, const Type **types) {
  cu_spend(unit, 1 + instance->function->count);
  for (size_t i = 0; i < instance->function->count; i++)
    for (const Type *a = instance->parameters[i], *b = types[i]; a; a = a->target, b = b->target)
      if (a->space && cu_region(a->space) != cu_region(b->space)) return false;
  return true;
}

Instance *cu_instantiate(Unit *unit, const Token *at, Function *function, const Type **types) {
  const char *name = function->name->text;
  for (size_t i = 0; i < function->count; i++) settle(unit, at, types[i]);
  for (Instance *instance = function->instances; instance; instance = instance->next) {
    if (!instance->finished) cu_fail(unit, at, "recursion is not supported ('%.80s')", name);
    if (same_spaces(unit, instance, types)) return instance;
  }
  if (!function->body && !function->is_defaulted)
    cu_fail(unit, at, "'%.80s' is declared but not defined", name);
  Instance *instance = CU_NEW(unit, Instance);
  *instance = (Instance){function, cu_unique_spelling(unit, function->name), types,
                         cu_fresh(unit, function->result), .next = function->instances};
  function->instances = instance;
  cu_descend(unit, at);
  cu_parse_body(unit, instance);
  cu_ascend(unit);
  instance->finished = true;
  instance->earlier = unit->file->last_instance;
  return unit->file->last_instance = instance;
}

Value cu_default_argument(Unit *unit, const Function *function, const Parameter *parameter) {
  Frame frame = {unit->frame->instance, function->record, function->bindings};
  Bookmark bookmark = cu_visit(unit, frame, parameter->fallback);
  cu_descend(unit, parameter->at);
  const Type *type =
      parameter->type->kind == TYPE_REFERENCE ? parameter->type->target : parameter->type;
  Value value =
      cu_is(unit->token, "{") ? cu_parse_temporary(unit, type) : cu_parse_assignment(unit);
  cu_ascend(unit);
  if (unit->frame->meetings)
    cu_fail(unit, value.at, "a barrier in a default value is not supported");
  cu_return(unit, bookmark);
  return value;
}

static Values pass_arguments(Unit *unit, const Overloads *overloads, const Function *function,
                             const Type **types) {
  Values passed = {0};
  for (size_t i = 0, given = cu_first_taken(overloads, function); i < function->count;
       i++, given++) {
    const Parameter *parameter = &function->parameters[i];
    if (given >= overloads->values.count && !parameter->fallback)
      cu_fail_overloads(unit, overloads, function->name);
    Value value = given < overloads->values.count ? overloads->values.items[given]
                                                  : cu_default_argument(unit, function, parameter);
    const Type *type = types[i] = cu_fresh(unit, parameter->type);
    /* Any member function may be called on a temporary. */
    if (i == 0 && function->has_this && !value.storage)
      type = cu_pointer(unit, TYPE_REFERENCE, cu_qualified(unit, type->target, true, false),
                        type->space);
    cu_push_value(unit, &passed, cu_convert(unit, value, type));
  }
  return passed;
}

static const Code *call_builtin(Unit *unit, const Function *function, Meeting call,
                                const Code *arguments) {
  call.callee = function->opencl;
  if (strcmp(call.callee, "CUDA_NO_FENCE") == 0)
    cu_fail(unit, call.at,
            "'%s' is not supported on this device, whose fences cover only one block",
            function->name->text);
  const Code *code = cu_code(unit, "@($)", call.callee, arguments);
  bool exchanges = strncmp(call.callee, "CUDA_EXCHANGE", strlen("CUDA_EXCHANGE")) == 0;
  unit->file->uses_warps |=
      exchanges || strncmp(call.callee, "cuda_warp", strlen("cuda_warp")) == 0;
  if (exchanges || strcmp(call.callee, "CUDA_BARRIER") == 0) return cu_meet(unit, call, code);
  return cu_code(unit, "(($)$)", cu_spell(unit, call.result, NULL), code);
}

static const Code *call_instance(Unit *unit, Meeting call, const Code *arguments) {
  Instance *instance = call.target;
  unit->frame->instance->hidden |= instance->hidden;
  cu_append_item(unit, &arguments, cu_hidden_list(unit, instance->hidden, false));
  if (!instance->meets) return cu_code(unit, "@($)", instance->spelling, arguments);
  for (size_t i = 0; i < call.arguments.count; i++)
    cu_feed(unit, call.arguments.items[i].flow, instance->parameter_flows[i]);
  call.callee = instance->spelling;
  return cu_meet(unit, call, cu_code(unit, "@($, true)", instance->spelling, arguments));
}

static bool differs_by_thread(const char *builtin) {
  static const char *const starts[] = {"atom", "cuda_warp", "CUDA_EXCHANGE"};
  for (size_t i = 0; i < COUNT_OF(starts); i++)
    if (strncmp(builtin, starts[i], strlen(starts[i])) == 0) return true;
  return false;
}

static Value make_call(Unit *unit, const Overloads *overloads, Function *function) {
  const Token *at = overloads->at;
  const Name *name = function->name;
  Value known;
  Values given = overloads->values;
  size_t objects = overloads->has_object || function->has_this;
  if (cu_evaluate_call(
          unit, at, function,
          (Values){objects ? given.items + objects : given.items, given.count - objects}, &known))
    return known;
  if (!unit->frame->instance || unit->frame->evaluating)
    cu_fail(unit, at, "calling '%.80s' for a constant is not supported", name->text);
  if (function->is_kernel)
    cu_fail(unit, at, "device-side launches are not supported ('%.80s')", name->text);
  const Type **types = cu_allocate(unit, function->count * sizeof *types);
  Meeting call = {at, .result = function->result,
                  .arguments = pass_arguments(unit, overloads, function, types)};
  const Code *arguments = NULL;
  Value result = {at};
  for (size_t i = 0; i < call.arguments.count; i++) {
    cu_append_item(unit, &arguments, call.arguments.items[i].code);
    result.flow = cu_join(unit, result.flow, call.arguments.items[i].flow);
  }
  if (function->opencl) {
    if (differs_by_thread(function->opencl)) result.flow = unit->file->thread;
    result.code = call_builtin(unit, function, call, arguments);
  } else {
    call.target = cu_instantiate(unit, at, function, types);
    call.result = call.target->result;
    result.flow = cu_join(unit, result.flow, call.target->result_flow);
    result.code = call_instance(unit, call, arguments);
  }
  result.type = call.result;
  for (size_t i = 0; i < call.arguments.count && cu_is_integer(result.type); i++)
    result.lane |= call.arguments.items[i].lane;
  result.lane |= cu_is_integer(result.type) && call.target && call.target->result_flow->lane;
  return result.type->kind == TYPE_REFERENCE ? cu_dereference(unit, at, result) : result;
}

Value cu_call_function(Unit *unit, const Token *at, Function *function, Values values) {
  return make_call(unit, &(Overloads){at, values, function->has_this},
                   cu_complete_function(unit, function, NULL));
}

Value cu_call(Unit *unit, const Lookup *name, const Bindings *arguments, const Value *object,
              Values values) {
  const Symbol *symbol = name->symbol;
  const Name *spelled = symbol->functions->name;
  bool is_member = symbol->functions->record;
  Overloads overloads = {name->word, .has_object = object && is_member,
                         .arguments = arguments ? arguments : symbol->arguments};
  if (overloads.has_object) cu_push_value(unit, &overloads.values, *object);
  for (size_t i = 0; i < values.count; i++) cu_push_value(unit, &overloads.values, values.items[i]);
  cu_consider(unit, &overloads, symbol->functions);
  /* A function that came as a template's argument is just that one. */
  bool has_rivals = !is_member && symbol->name == spelled && !cu_in_prelude(unit, name->word);
  for (const Symbol *rival = spelled->global; has_rivals && rival; rival = rival->rival)
    if (rival != symbol && !name->qualified && cu_reaches(rival->home, &values))
      cu_consider(unit, &overloads, rival->functions);
  if (has_rivals && spelled->builtin && spelled->builtin != symbol &&
      !(name->qualified && symbol->home))
    cu_consider(unit, &overloads, spelled->builtin->functions);
  return make_call(unit, &overloads, cu_resolve(unit, &overloads, spelled));
}

Value cu_construct(Unit *unit, const Token *at, const Type *type, Values values) {
  cu_size(unit, at, type);
  if (values.count == 1 && cu_same_type(values.items[0].type, type))
    return cu_decay(unit, values.items[0]);
  Overloads overloads = {at, values};
  cu_consider(unit, &overloads, type->record->constructors);
  if (values.count == 1 && !overloads.candidates &&
      cu_find_conversion(unit, values.items, type, true))
    return cu_decay(unit, cu_unwrap(unit, values.items[0], type, true));
  return make_call(unit, &overloads, cu_resolve(unit, &overloads, type->record->name));
}

Value cu_unwrap(Unit *unit, Value value, const Type *type, bool is_cast) {
  if (type && cu_same_type(value.type, type)) return value;
  Function *function = cu_find_conversion(unit, &value, type, is_cast);
  return function ? cu_call_function(unit, value.at, function, (Values){&value, 1, 1}) : value;
}

static Function *functions_of(const Symbol *symbol) {
  return symbol ? symbol->functions : NULL;
}

/* Whether `half * float` and the like are better done on what the struct converts to. */
static bool prefers_builtin(Unit *unit, const char *sign, const Overloads *overloads) {
  const Value *values = overloads->values.items;
  if (overloads->values.count != 2 || !strchr("+-*/<>=!", *sign) ||
      (sign[1] ? sign[1] == '=' && strchr("+-*/", *sign) : *sign == '='))
    return false;
  size_t plain = cu_is_arithmetic(values[1].type);
  if (!cu_is_arithmetic(values[plain].type) ||
      !cu_find_conversion(unit, &values[!plain], values[plain].type, false))
    return false;
  for (const Candidate *candidate = overloads->candidates; candidate; candidate = candidate->next)
    if (candidate->ranks[0] < RANK_CONSTRUCTED && candidate->ranks[1] < RANK_CONSTRUCTED)
      return false;
  return true;
}

bool cu_call_operator(Unit *unit, const Token *at, const char *sign, Values values, Value *result) {
  const Type *first = values.items[0].type, *last = values.items[values.count - 1].type;
  if (!first->record && !last->record) return false;
  Name *name = cu_name(unit, cu_format(unit, "operator %s", sign));
  Overloads members = {at, values, true}, overloads = {at, values};
  if (first->kind == TYPE_RECORD)
    cu_consider(unit, &members, functions_of(cu_find_member(unit, first->record, name)));
  for (const Symbol *symbol = name->global; symbol; symbol = symbol->rival)
    cu_consider(unit, &overloads, symbol->functions);
  cu_consider(unit, &overloads, functions_of(name->builtin));
  if (first->kind != TYPE_RECORD && last->kind != TYPE_RECORD) {
    /* Enums are ints here, so an operator for them could not be told from the built-in one. */
    for (const Candidate *c = overloads.candidates; c; c = c->next)
      for (size_t i = 0; i < c->function->count; i++) {
        const Type *type = c->function->parameters[i].type;
        type = type->kind == TYPE_REFERENCE ? type->target : type;
        if (type->record && type->kind != TYPE_RECORD)
          cu_fail(unit, at, "operators on enums are not supported");
      }
    return false;
  }
  /* A member's object is its first operand, so both kinds are ranked alike. */
  for (const Candidate *c = members.candidates; c; c = c->next) {
    Candidate *copy = CU_NEW(unit, Candidate);
    *copy = (Candidate){c->function, c->siblings, c->ranks, overloads.candidates};
    overloads.candidates = copy;
  }
  if (members.unreadable) overloads.unreadable = members.unreadable;
  bool is_copy = strcmp(sign, "=") == 0 && cu_same_type(first, last);
  const Candidate *best = is_copy ? cu_best(unit, &overloads) : NULL;
  if (is_copy && !overloads.unreadable && (!best || best->ranks[1] > RANK_QUALIFIED)) return false;
  if (!overloads.candidates && !overloads.unreadable) return false;
  if (prefers_builtin(unit, sign, &overloads)) return false;
  *result = make_call(unit, &overloads, cu_resolve(unit, &overloads, name));
  return true;
}
