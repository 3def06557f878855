/* Lvalues, pointers and conversions. */
#include "cuda/syntax.h"

bool cu_is_null(const Value *value) {
  return value->constant && value->integer == 0;
}

static Value pointer_to(Unit *unit, Value value, const Type *target, const Code *code) {
  /* What is written through a pointer is not followed, so the variable may now hold anything. */
  if (value.slot) cu_need_run_time(unit, value.at);
  if (!target->is_const) cu_feed(unit, unit->file->thread, value.variable);
  if (value.variable) value.variable->addressed = true;
  Space *space = value.storage ? value.storage : cu_space(unit, REGION_PRIVATE);
  return (Value){value.at,
                 cu_pointer(unit, TYPE_POINTER, target, space),
                 code,
                 .flow = value.flow,
                 .array = value.array,
                 .lane = value.lane && value.array};
}

Value cu_decay(Unit *unit, Value value) {
  if (value.type->kind == TYPE_ARRAY)
    return pointer_to(unit, value, value.type->target, value.code);
  if (value.constant && value.storage)
    return cu_integer(unit, value.at, value.type->kind, value.integer);
  value.storage = NULL;
  value.variable = NULL;
  value.slot = NULL;
  value.operands = NULL;
  return value;
}

Value cu_lvalue(Unit *unit, Value value) {
  const Value *operands = value.operands;
  if (!operands || value.storage) return value;
  if (!value.sign)
    return cu_dereference(
        unit, value.at,
        cu_choose(unit, operands[0], cu_address(unit, operands[1]), cu_address(unit, operands[2])));
  Value pointer = cu_address(unit, operands[0]);
  const Code *address = pointer.code, *name = cu_temporary(unit, value.at, pointer.type);
  pointer.code = name;
  Value stored = cu_assign(unit, value.sign, cu_dereference(unit, value.at, pointer), operands[1]);
  pointer.code = cu_code(unit, "($ = $, $, $)", name, address, stored.code, name);
  pointer.flow = value.flow;
  return cu_dereference(unit, value.at, pointer);
}

Value cu_address(Unit *unit, Value value) {
  value = cu_lvalue(unit, value);
  if (!value.storage) cu_fail(unit, value.at, "this value has no address");
  return pointer_to(unit, value, value.type, cu_code(unit, "(&$)", value.code));
}

Value cu_dereference(Unit *unit, const Token *at, Value pointer) {
  pointer = cu_decay(unit, cu_unwrap(unit, pointer, NULL, false));
  if (!cu_is_indirect(pointer.type))
    cu_fail(unit, at, "'%s' is not a pointer", cu_describe(unit, pointer.type));
  return (Value){at,
                 pointer.type->target,
                 cu_code(unit, "(*$)", pointer.code),
                 pointer.type->space,
                 .flow = pointer.flow,
                 .array = pointer.array,
                 .lane = pointer.lane && pointer.array};
}

Value cu_condition(Unit *unit, Value value) {
  value = cu_decay(unit, cu_unwrap(unit, value, cu_basic(TYPE_BOOL), true));
  if (value.is_real) return cu_integer(unit, value.at, TYPE_BOOL, value.real != 0);
  if (value.constant) return cu_integer(unit, value.at, TYPE_BOOL, value.integer);
  if (value.type->kind == TYPE_BOOL) return value;
  if (!cu_is_arithmetic(value.type) && value.type->kind != TYPE_POINTER)
    cu_fail(unit, value.at, "'%s' is not a condition", cu_describe(unit, value.type));
  return (Value){value.at, cu_basic(TYPE_BOOL), cu_code(unit, "(($) != 0)", value.code),
                 .flow = value.flow};
}

static Value retyped(Unit *unit, Value value, const Type *type) {
  const Code *code = cu_code(unit, "(($)($))", cu_spell(unit, type, NULL), value.code);
  return (Value){value.at,
                 type,
                 code,
                 .origin = value.origin,
                 .flow = value.flow,
                 .array = value.array,
                 .lane = value.lane};
}

static Value convert_number(Unit *unit, Value value, TypeKind kind) {
  const Type *type = cu_basic(kind);
  if (value.constant && cu_is_integer(type)) return cu_integer(unit, value.at, kind, value.integer);
  if (value.type->kind == kind) return value;
  if (kind == TYPE_BOOL) return cu_condition(unit, value);
  double real;
  if (cu_real_of(&value, type, &real)) {
    if (cu_is_float(type)) return cu_known_real(retyped(unit, value, type), real);
    if (real >= (cu_is_unsigned(type) ? 0 : INT32_MIN) && real <= INT32_MAX)
      return cu_integer(unit, value.at, kind, (int64_t)real);
  }
  if (cu_is_float(value.type) && cu_is_integer(type) && unit->frame->instance) {
    const Type *wide = cu_basic(kind >= TYPE_INT       ? kind
                                : cu_is_unsigned(type) ? TYPE_UINT
                                                       : TYPE_INT);
    value.code = cu_code(unit, "CUDA_SATURATE($, $)", cu_spell(unit, wide, NULL), value.code);
  }
  return retyped(unit, value, type);
}

static _Noreturn void fail_conversion(Unit *unit, Value value, const Type *type) {
  cu_fail(unit, value.at, "cannot convert '%s' to '%s'", cu_describe(unit, value.type),
          cu_describe(unit, type));
}

static Value convert_pointer(Unit *unit, Value value, const Type *type) {
  if (cu_is_null(&value)) return retyped(unit, cu_integer(unit, value.at, TYPE_INT, 0), type);
  const Type *from = value.type->kind == TYPE_POINTER ? value.type->target : NULL;
  if (!from ||
      (type->target->kind != TYPE_VOID && !cu_same_type(from, type->target) &&
       !cu_derives(from, type->target)) ||
      (from->is_const && !type->target->is_const))
    fail_conversion(unit, value, type);
  cu_unify_types(unit, value.at, value.type, type);
  return retyped(unit, value, type);
}

const Code *cu_temporary(Unit *unit, const Token *at, const Type *type) {
  Instance *instance = unit->frame->instance;
  if (!instance) cu_fail(unit, at, "references at file scope are not supported");
  const Code *name = cu_code(unit, "cuda_t@", cu_serial(unit));
  cu_append(unit, &instance->temporaries, cu_code(unit, "$; ", cu_spell(unit, type, name)));
  return name;
}

/* Compilers disagree about the address space of a compound literal, so this uses a variable. */
static Value materialize(Unit *unit, Value value, const Type *type) {
  const Code *name = cu_temporary(unit, value.at, type);
  return (Value){value.at, type, cu_code(unit, "(*($ = $, &$))", name, value.code, name),
                 cu_space(unit, REGION_PRIVATE), .flow = value.flow};
}

Value cu_as_base(Unit *unit, Value value, const Type *base) {
  if (!value.storage) value = materialize(unit, value, value.type);
  value.type = cu_qualified(unit, base, value.type->is_const, value.type->is_volatile);
  const Type *pointer = cu_pointer(unit, TYPE_POINTER, value.type, value.storage);
  value.code = cu_code(unit, "(*($)&$)", cu_spell(unit, pointer, NULL), value.code);
  return value;
}

static Value bind_reference(Unit *unit, Value value, const Type *type) {
  const Type *target = type->target;
  if (!target->is_const) value = cu_lvalue(unit, value);
  if (cu_derives(value.type, target)) value = cu_as_base(unit, value, target);
  if (!value.storage || !cu_same_type(value.type, target)) {
    if (!(target->is_const || type->takes_temporaries) || target->kind == TYPE_ARRAY)
      fail_conversion(unit, value, type);
    value = materialize(unit, cu_convert(unit, value, target), target);
  }
  if (target->is_const) value.type = cu_qualified(unit, value.type, true, value.type->is_volatile);
  return convert_pointer(unit, cu_address(unit, value),
                         cu_pointer(unit, TYPE_POINTER, target, type->space));
}

Value cu_convert(Unit *unit, Value value, const Type *type) {
  if (type->kind == TYPE_REFERENCE) return bind_reference(unit, value, type);
  value = cu_derives(value.type, type) ? cu_as_base(unit, value, type)
                                       : cu_unwrap(unit, value, type, false);
  value = cu_decay(unit, value);
  if (type->kind == TYPE_POINTER) return convert_pointer(unit, value, type);
  if (type->kind == TYPE_BOOL) return cu_condition(unit, value);
  if (cu_is_arithmetic(type) && cu_is_arithmetic(value.type))
    return convert_number(unit, value, type->kind);
  if (type->kind != TYPE_RECORD) fail_conversion(unit, value, type);
  cu_size(unit, value.at, type);
  if (cu_same_type(value.type, type)) return value;
  if (!type->record->constructors) fail_conversion(unit, value, type);
  return cu_construct(unit, value.at, type, (Values){&value, 1, 1});
}

static Value cast_to_pointer(Unit *unit, const Token *at, Value value, const Type *type) {
  if (cu_is_null(&value)) return convert_pointer(unit, value, type);
  if (value.type->kind == TYPE_POINTER) {
    if (value.type->target->is_const && !type->target->is_const)
      value.flow = cu_region(value.type->space) == REGION_PRIVATE ? unit->file->thread : value.flow;
    cu_unify_types(unit, at, value.type, type);
  } else if (cu_is_integer(value.type) && value.origin) {
    cu_unify(unit, at, value.origin, type->space);
  } else {
    cu_fail(unit, at, "making a pointer from '%s' is not supported", cu_describe(unit, value.type));
  }
  return retyped(unit, value, type);
}

Value cu_cast(Unit *unit, const Token *at, Value value, const Type *type) {
  if (type->kind == TYPE_REFERENCE && value.storage) {
    const Type *pointer = cu_pointer(unit, TYPE_POINTER, type->target, type->space);
    return cu_dereference(unit, at, cast_to_pointer(unit, at, cu_address(unit, value), pointer));
  }
  if (type->kind == TYPE_REFERENCE)
    return cu_dereference(unit, at, bind_reference(unit, value, type));
  if (type->kind != TYPE_VOID && type->kind != TYPE_RECORD) {
    value = cu_unwrap(unit, value, type, true);
    if (type->kind == TYPE_POINTER) value = cu_unwrap(unit, value, NULL, true);
  }
  value = cu_decay(unit, value);
  if (type->kind == TYPE_VOID) return retyped(unit, value, type);
  if (type->kind == TYPE_POINTER) return cast_to_pointer(unit, at, value, type);
  if (value.type->kind == TYPE_POINTER && cu_is_integer(type) && type->kind != TYPE_BOOL) {
    value.origin = value.type->space;
    value = retyped(unit, value, cu_basic(TYPE_ULONG));
  }
  return cu_convert(unit, value, type);
}

Value cu_index(Unit *unit, const Token *at, Value base, Value index) {
  Value result;
  if (cu_call_operator(unit, at, "[", (Values){(Value[]){base, index}, 2, 2}, &result))
    return result;
  base = cu_unwrap(unit, base, NULL, false);
  index = cu_decay(unit, cu_unwrap(unit, index, cu_basic(TYPE_LONG), false));
  bool is_array = base.type->kind == TYPE_ARRAY;
  if (!is_array && base.type->kind != TYPE_POINTER)
    cu_fail(unit, at, "'%s' is not an array or a pointer", cu_describe(unit, base.type));
  if (!cu_is_integer(index.type)) cu_fail(unit, index.at, "an index must be an integer");
  cu_size(unit, at, base.type->target);
  return (Value){base.at,
                 base.type->target,
                 cu_code(unit, "$[$]", base.code, index.code),
                 is_array ? base.storage : base.type->space,
                 .flow = cu_join(unit, base.flow, index.flow),
                 .variable = is_array ? base.variable : NULL,
                 .array = base.array,
                 .lane = index.lane || base.lane};
}

Value cu_field(Unit *unit, const Token *at, Value object, const Symbol *field) {
  const Type *type = cu_qualified(unit, field->type, field->type->is_const || object.type->is_const,
                                  field->type->is_volatile || object.type->is_volatile);
  return (Value){at,
                 type,
                 cu_code(unit, "$.@", object.code, field->spelling),
                 object.storage,
                 .flow = object.flow,
                 .variable = object.variable,
                 .array = object.array,
                 .lane = object.lane};
}
