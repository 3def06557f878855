/* What operators mean. C and C++ agree on arithmetic, so that is left to the compiler. */
#include "cuda/overload.h"

static _Noreturn void fail_operands(Unit *unit, const Token *at, const Value *left,
                                    const Value *right) {
  cu_fail(unit, at, "'%s' does not apply to '%s'%s", at->name->text, cu_describe(unit, left->type),
          right ? cu_format(unit, " and '%s'", cu_describe(unit, right->type)) : "");
}

static bool is_one_of(const char *sign, const char *signs) {
  return cu_among(&(Token){&(Name){sign, strlen(sign)}}, signs);
}

Value cu_unary(Unit *unit, const Token *sign, Value operand) {
  const char *text = cu_is(sign, "not") ? "!" : sign->name->text;
  Value result;
  if (cu_call_operator(unit, sign, text, (Values){&operand, 1, 1}, &result)) return result;
  if (*text == '&') return cu_address(unit, operand);
  if (*text == '*') return cu_dereference(unit, sign, operand);
  if (*text != '!') operand = cu_unwrap(unit, operand, NULL, false);
  operand = *text == '!' ? cu_condition(unit, operand) : cu_decay(unit, operand);
  if (!(*text == '~' ? cu_is_integer(operand.type) : cu_is_arithmetic(operand.type)))
    fail_operands(unit, sign, &operand, NULL);
  const Type *type = *text == '!' ? operand.type : cu_common_type(operand.type, operand.type);
  if (!operand.constant)
    return (Value){sign,
                   type,
                   cu_code(unit, "(@$)", text, operand.code),
                   .flow = operand.flow,
                   .real = *text == '-' ? -operand.real : operand.real,
                   .is_real = operand.is_real};
  uint64_t bits = (uint64_t)operand.integer;
  bits = *text == '!' ? !bits : *text == '~' ? ~bits : *text == '-' ? 0 - bits : bits;
  return cu_integer(unit, sign, type->kind, (int64_t)bits);
}

/* Checks that `target` may be written, and notes what it now depends on. */
static void note_write(Unit *unit, const Token *sign, const Value *target, Flow *source) {
  cu_need_run_time(unit, sign);
  if (!target->storage || target->type->kind == TYPE_ARRAY)
    cu_fail(unit, sign, "this cannot be assigned to");
  if (target->type->is_const || cu_region(target->storage) == REGION_CONSTANT)
    cu_fail(unit, sign, "this is constant, and cannot be changed");
  cu_feed(unit, source, target->variable);
  cu_feed(unit, target->flow, target->variable);
  cu_feed(unit, unit->frame->control, target->variable);
}

static Value count_in_lockstep(Unit *unit, const Token *sign, Value operand, bool postfix) {
  bool up = cu_is(sign, "++");
  Token *assignment = CU_NEW(unit, Token);
  *assignment = (Token){cu_name(unit, up ? "+=" : "-="), .place = sign->place, .kind = TOKEN_SIGN};
  Value result = cu_lockstep_store(unit, assignment, operand, cu_integer(unit, sign, TYPE_INT, 1));
  if (postfix)
    result.code = cu_code(unit, "(($)($ @ 1))", cu_spell(unit, result.type, NULL), result.code,
                          up ? "-" : "+");
  return result;
}

Value cu_increment(Unit *unit, const Token *sign, Value operand, bool postfix) {
  if (operand.slot) {
    Value one = cu_integer(unit, sign, TYPE_INT, 1);
    Value after = cu_evaluate_store(unit, sign, cu_is(sign, "++") ? "+" : "-", operand, one);
    return postfix ? cu_decay(unit, operand) : after;
  }
  operand = cu_lvalue(unit, operand);
  Value result, operands[] = {operand, cu_integer(unit, sign, TYPE_INT, 0)};
  if (cu_call_operator(unit, sign, sign->name->text, (Values){operands, 1 + (size_t)postfix, 2},
                       &result))
    return result;
  if (!cu_is_arithmetic(operand.type) && operand.type->kind != TYPE_POINTER)
    fail_operands(unit, sign, &operand, NULL);
  note_write(unit, sign, &operand, NULL);
  if (operand.type->is_volatile && cu_region(operand.storage) == REGION_SHARED &&
      cu_is_integer(operand.type) && !unit->frame->conditional && !unit->frame->branches)
    return count_in_lockstep(unit, sign, operand, postfix);
  /* OpenCL C leaves ++ and -- undefined for floats. */
  const char *step = cu_is(sign, "++") ? "+" : "-";
  const Code *code = postfix ? cu_code(unit, "($@)", operand.code, sign->name->text)
                     : cu_is_float(operand.type)
                         ? cu_code(unit, "($ @= 1)", operand.code, step)
                         : cu_code(unit, "(@$)", sign->name->text, operand.code);
  return (Value){operand.at, operand.type, code, .flow = operand.flow};
}

static const Type *pointer_result(Unit *unit, const Token *at, const char *sign, Value *left,
                                  Value *right) {
  bool both = left->type->kind == right->type->kind;
  Value *pointer = left->type->kind == TYPE_POINTER ? left : right,
        *other = pointer == left ? right : left;
  if (both) cu_unify_types(unit, at, left->type, right->type);
  if (is_one_of(sign, "== != < > <= >=")) {
    if (!both) *other = cu_convert(unit, *other, pointer->type);
    return cu_basic(TYPE_BOOL);
  }
  if (both && is_one_of(sign, "-")) return cu_basic(TYPE_LONG);
  if (!cu_is_integer(other->type) || !is_one_of(sign, pointer == left ? "+ -" : "+"))
    fail_operands(unit, at, left, right);
  return pointer->type;
}

static Value logical(Unit *unit, const char *sign, Value left, Value right) {
  left = cu_condition(unit, left);
  right = cu_condition(unit, right);
  if (left.constant && (left.integer != 0) == (*sign == '|')) return left;
  if (left.constant && right.constant) return right;
  return (Value){left.at, left.type, cu_code(unit, "$ @ $", left.code, sign, right.code),
                 .flow = cu_join(unit, left.flow, right.flow)};
}

/* OpenCL takes a shift's count modulo the width; on NVIDIA's hardware all the bits leave, and
 * kernels count on it for masks such as (1 << n) - 1. */
static bool may_shift_out(Unit *unit, const char *sign, const Value *value, const Value *count) {
  if (!is_one_of(sign, "<< >>") || !unit->frame->instance) return false;
  uint64_t width = value->type->kind >= TYPE_LONG ? 64 : 32;
  return !count->constant || (uint64_t)count->integer >= width;
}

static const Code *wide_shift(Unit *unit, const char *sign, const Value *value, const Code *count) {
  const Code *type = cu_spell(unit, cu_common_type(value->type, value->type), NULL);
  return cu_code(unit, "cuda_@_$($, $)", *sign == '<' ? "left" : "right", type, value->code, count);
}

static const Code *wide_shift_in_place(Unit *unit, const char *sign, Value target,
                                       const Code *count) {
  const Code *place = target.code;
  const Code *pointer =
      cu_temporary(unit, target.at, cu_pointer(unit, TYPE_POINTER, target.type, target.storage));
  target.code = cu_code(unit, "*$", pointer);
  return cu_code(unit, "($ = &$, $ = $)", pointer, place, target.code,
                 wide_shift(unit, sign, &target, count));
}

static Value fold_reals(Unit *unit, Value result, const char *text, const Value *left,
                        const Value *right) {
  double a, b;
  char sign = *text;
  if (!cu_is_arithmetic(left->type) || !cu_is_arithmetic(right->type)) return result;
  const Type *type = cu_common_type(left->type, right->type);
  if (!cu_is_float(type) || !cu_real_of(left, type, &a) || !cu_real_of(right, type, &b) ||
      (sign == '/' && b == 0))
    return result;
  if (result.type->kind == TYPE_BOOL) {
    cu_fold(text, cu_basic(TYPE_INT), (a > b) - (a < b), 0, &result.integer);
    return cu_integer(unit, result.at, TYPE_BOOL, result.integer);
  }
  return cu_known_real(result, sign == '+'   ? a + b
                               : sign == '-' ? a - b
                               : sign == '*' ? a * b
                                             : a / b);
}

Value cu_binary(Unit *unit, const Token *at, const char *sign, Value left, Value right) {
  Value result;
  if (is_one_of(sign, "&& ||")) return logical(unit, sign, left, right);
  if (cu_call_operator(unit, at, sign, (Values){(Value[]){left, right}, 2, 2}, &result))
    return result;
  left = cu_decay(unit, cu_unwrap(unit, left, NULL, false));
  right = cu_decay(unit, cu_unwrap(unit, right, NULL, false));
  result = (Value){left.at, .array = left.array ? left.array : right.array,
                   .origin = left.origin ? left.origin : right.origin,
                   .flow = cu_join(unit, left.flow, right.flow)};
  result.lane = (left.lane || right.lane) && is_one_of(sign, "+ - & %");
  if (left.type->kind == TYPE_POINTER || right.type->kind == TYPE_POINTER) {
    result.type = pointer_result(unit, at, sign, &left, &right);
  } else {
    bool integers = cu_is_integer(left.type) && cu_is_integer(right.type),
         shift = is_one_of(sign, "<< >>");
    if (!cu_is_arithmetic(left.type) || !cu_is_arithmetic(right.type) ||
        (!integers && is_one_of(sign, "% & | ^ << >>")))
      fail_operands(unit, at, &left, &right);
    const Type *common = cu_common_type(left.type, shift ? left.type : right.type);
    result.type = is_one_of(sign, "== != < > <= >=") ? cu_basic(TYPE_BOOL) : common;
    if (left.constant && right.constant &&
        cu_fold(sign, common, cu_convert(unit, left, common).integer,
                shift ? right.integer : cu_convert(unit, right, common).integer, &result.integer))
      return cu_integer(unit, left.at, result.type->kind, result.integer);
  }
  result.code = may_shift_out(unit, sign, &left, &right)
                    ? wide_shift(unit, sign, &left, right.code)
                    : cu_code(unit, "$ @ $", left.code, sign, right.code);
  return fold_reals(unit, result, sign, &left, &right);
}

static const Value *keep(Unit *unit, const Value *values, size_t count) {
  return memcpy(cu_allocate(unit, count * sizeof *values), values, count * sizeof *values);
}

/* An integer variable may hold addresses in one kind of memory. */
static void note_origin(Unit *unit, const Token *at, Flow *variable, Space *origin) {
  if (variable->origin) cu_unify(unit, at, variable->origin, origin);
  variable->origin = origin;
}

static Value store(Unit *unit, const Token *sign, Value target, Value source) {
  const char *text = sign->name->text;
  note_write(unit, sign, &target, source.flow);
  if (source.origin && target.variable) note_origin(unit, sign, target.variable, source.origin);
  if (target.variable) target.variable->lane |= source.lane && !cu_is_float(target.type);
  if (target.variable && source.array) target.variable->array = source.array;
  if (cu_is(sign, "=")) {
    source = cu_convert(unit, source, target.type);
  } else {
    if (target.type->kind == TYPE_RECORD) fail_operands(unit, sign, &target, &source);
    const char *plain = cu_format(unit, "%.*s", (int)sign->name->length - 1, text);
    source = cu_unwrap(unit, source, NULL, false);
    cu_convert(unit, cu_binary(unit, sign, plain, target, source), target.type); /* only checks */
    source = cu_decay(unit, source);
    if (may_shift_out(unit, plain, &target, &source))
      return (Value){target.at, target.type, wide_shift_in_place(unit, plain, target, source.code),
                     .flow = cu_join(unit, target.flow, source.flow)};
  }
  const Instance *instance = unit->frame->instance;
  if (instance && instance->function->is_constructor && target.type->kind == TYPE_POINTER &&
      !target.variable && cu_region(target.type->space) == REGION_PRIVATE)
    cu_fail(unit, sign,
            "a constructor that keeps a pointer to a thread's own memory is not supported");
  return (Value){target.at, target.type, cu_code(unit, "($ @ $)", target.code, text, source.code),
                 .flow = cu_join(unit, target.flow, source.flow)};
}

Value cu_assign(Unit *unit, const Token *sign, Value target, Value source) {
  if (target.slot) {
    const char *plain = cu_format(unit, "%.*s", (int)sign->name->length - 1, sign->name->text);
    return cu_evaluate_store(unit, sign, *plain ? plain : NULL, target, source);
  }
  Value result, operands[] = {cu_lvalue(unit, target), source};
  if (cu_call_operator(unit, sign, sign->name->text, (Values){operands, 2, 2}, &result))
    return result;
  result = store(unit, sign, operands[0], source);
  result.operands = keep(unit, operands, COUNT_OF(operands));
  result.sign = sign;
  return result;
}

static const Type *choice_type(Unit *unit, const Value *yes, const Value *no) {
  if (yes->type->kind == TYPE_POINTER || no->type->kind == TYPE_POINTER) {
    const Type *type = yes->type->kind == TYPE_POINTER ? yes->type : no->type;
    return no->type->kind == TYPE_POINTER && no->type->target->is_const ? no->type : type;
  }
  if (cu_same_type(yes->type, no->type)) return cu_qualified(unit, yes->type, false, false);
  if (cu_is_arithmetic(yes->type) && cu_is_arithmetic(no->type))
    return cu_common_type(yes->type, no->type);
  const Value *whole = yes->type->kind == TYPE_RECORD ? yes : no, *other = whole == yes ? no : yes;
  return cu_is_arithmetic(other->type) && cu_find_conversion(unit, whole, other->type, false) &&
                 cu_is_float(other->type)
             ? other->type
             : whole->type;
}

/* Whether one pointer could reach either. */
static bool lie_together(const Value *a, const Value *b) {
  return a->storage && b->storage && !a->slot && !b->slot && cu_region(a->storage) &&
         cu_region(a->storage) == cu_region(b->storage) && cu_same_type(a->type, b->type) &&
         a->type->kind != TYPE_ARRAY && !a->type->is_const && !b->type->is_const;
}

Value cu_choose(Unit *unit, Value condition, Value yes, Value no) {
  const Value *operands =
      lie_together(&yes, &no) ? keep(unit, (Value[]){condition, yes, no}, 3) : NULL;
  condition = cu_condition(unit, condition);
  yes = cu_decay(unit, yes);
  no = cu_decay(unit, no);
  const Type *type = choice_type(unit, &yes, &no);
  if (type->kind != TYPE_VOID) {
    yes = cu_convert(unit, yes, type);
    no = cu_convert(unit, no, type);
  }
  const Value *chosen = condition.integer ? &yes : &no;
  if (condition.constant && (chosen->constant || chosen->is_real)) {
    Value known = *chosen;
    known.code = cu_code(unit, "($)", known.code);
    return known;
  }
  return (Value){condition.at, type,
                 cu_code(unit, "($ ? $ : $)", condition.code, yes.code, no.code),
                 .flow = cu_join(unit, condition.flow, cu_join(unit, yes.flow, no.flow)),
                 .operands = operands};
}
