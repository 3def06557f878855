#include "cuda/syntax.h"

enum { TYPE_DEPTH_LIMIT = 32 };
static const int64_t size_limit = (int64_t)1 << 40;

static const struct {
  Type type;
  int size;
  const char *opencl, *cuda;
} basics[] = {{{TYPE_VOID}, 0, "void", "void"},    {{TYPE_BOOL}, 1, "bool", "bool"},
              {{TYPE_CHAR}, 1, "char", "char"},    {{TYPE_UCHAR}, 1, "uchar", "unsigned char"},
              {{TYPE_SHORT}, 2, "short", "short"}, {{TYPE_USHORT}, 2, "ushort", "unsigned short"},
              {{TYPE_INT}, 4, "int", "int"},       {{TYPE_UINT}, 4, "uint", "unsigned int"},
              {{TYPE_LONG}, 8, "long", "long"},    {{TYPE_ULONG}, 8, "ulong", "unsigned long"},
              {{TYPE_FLOAT}, 4, "float", "float"}, {{TYPE_DOUBLE}, 8, "double", "double"},
              {{TYPE_AUTO}, 0, "auto", "auto"}};

Space *cu_space(Unit *unit, Region region) {
  Space **known = &unit->file->spaces[region];
  if (!*known || region == REGION_UNKNOWN) *known = CU_NEW(unit, Space);
  (*known)->region = region;
  return *known;
}

static Space *root_of(Space *space) {
  for (; space->parent; space = space->parent)
    if (space->parent->parent) space->parent = space->parent->parent;
  return space;
}

Region cu_region(Space *space) {
  return root_of(space)->region;
}

const char *cu_space_keyword(Region region) {
  static const char *const keywords[] = {"__global ", "", "__global ", "__local ", "__constant "};
  return keywords[region];
}

void cu_unify(Unit *unit, const Token *at, Space *a, Space *b) {
  static const char *const words[] = {"", "a thread's own", "global", "__shared__", "constant"};
  a = root_of(a);
  b = root_of(b);
  if (a == b) return;
  if (a->region && b->region)
    cu_fail(unit, at, "a pointer to both %s and %s memory is not supported", words[a->region],
            words[b->region]);
  if (a->region)
    b->parent = a;
  else
    a->parent = b;
}

void cu_unify_types(Unit *unit, const Token *at, const Type *a, const Type *b) {
  for (; cu_is_indirect(a) && cu_is_indirect(b);
       a = cu_element(a->target), b = cu_element(b->target))
    cu_unify(unit, at, a->space, b->space);
}

const Type *cu_basic(TypeKind kind) {
  return &basics[kind].type;
}

static Type *copy_of(Unit *unit, Type type) {
  return memcpy(CU_NEW(unit, Type), &type, sizeof type);
}

static Type *derive(Unit *unit, TypeKind kind, const Type *target) {
  if (target->depth >= TYPE_DEPTH_LIMIT) cu_fail(unit, unit->token, "this type is too deep");
  if (target->kind == TYPE_REFERENCE)
    cu_fail(unit, unit->token, "a reference cannot be part of another type");
  return copy_of(unit, (Type){kind, .depth = target->depth + 1, .target = target});
}

const Type *cu_pointer(Unit *unit, TypeKind kind, const Type *target, Space *space) {
  Type *type = derive(unit, kind, target);
  type->space = space ? space : cu_space(unit, REGION_UNKNOWN);
  return type;
}

const Type *cu_array(Unit *unit, const Token *at, const Type *element, int64_t count) {
  if (count > size_limit / cu_size(unit, at, element)) cu_fail(unit, at, "this array is too large");
  Type *type = derive(unit, TYPE_ARRAY, element);
  type->count = count;
  type->is_const = element->is_const;
  type->is_volatile = element->is_volatile;
  return type;
}

const Type *cu_record_type(Unit *unit, Record *record) {
  return copy_of(unit, (Type){TYPE_RECORD, .record = record});
}

const Type *cu_qualified(Unit *unit, const Type *type, bool is_const, bool is_volatile) {
  if (type->is_const == is_const && type->is_volatile == is_volatile) return type;
  Type *copy = copy_of(unit, *type);
  copy->is_const = is_const;
  copy->is_volatile = is_volatile;
  if (type->kind == TYPE_ARRAY)
    copy->target = cu_qualified(unit, type->target, is_const, is_volatile);
  return copy;
}

const Type *cu_fresh(Unit *unit, const Type *type) {
  if (!type->target) return type;
  Type *copy = copy_of(unit, *type);
  copy->target = cu_fresh(unit, type->target);
  if (copy->space) copy->space = cu_space(unit, REGION_UNKNOWN);
  return copy;
}

const Type *cu_element(const Type *type) {
  while (type->kind == TYPE_ARRAY) type = type->target;
  return type;
}

bool cu_same_type(const Type *a, const Type *b) {
  if (a->kind != b->kind || (a->count && b->count && a->count != b->count)) return false;
  if (a->target) return cu_same_type(a->target, b->target);
  return a->kind != TYPE_RECORD || a->record == b->record;
}

bool cu_identical(const Type *a, const Type *b) {
  if (a->kind != b->kind || a->count != b->count || a->record != b->record ||
      a->is_const != b->is_const || a->is_volatile != b->is_volatile)
    return false;
  return !a->target || cu_identical(a->target, b->target);
}

bool cu_derives(const Type *derived, const Type *base) {
  if (derived->kind != TYPE_RECORD || base->kind != TYPE_RECORD) return false;
  const Record *record = derived->record->base;
  while (record && record != base->record) record = record->base;
  return record != NULL;
}

bool cu_has_auto(const Type *type) {
  while (type->target) type = type->target;
  return type->kind == TYPE_AUTO;
}

static const Type *replace_auto(Unit *unit, const Type *pattern, const Type *type) {
  if (pattern->kind == TYPE_AUTO)
    return cu_qualified(unit, type, pattern->is_const || type->is_const, type->is_volatile);
  if (pattern->kind == TYPE_POINTER && type->kind == TYPE_POINTER)
    type = type->target;
  else if (pattern->kind != TYPE_REFERENCE)
    return NULL;
  const Type *target = replace_auto(unit, pattern->target, type);
  if (!target) return NULL;
  Type *result = copy_of(unit, *cu_pointer(unit, pattern->kind, target, NULL));
  result->takes_temporaries = pattern->takes_temporaries;
  return result;
}

const Type *cu_deduce_auto(Unit *unit, const Type *pattern, const Type *type) {
  if (pattern->kind != TYPE_REFERENCE)
    type = type->kind == TYPE_ARRAY ? cu_pointer(unit, TYPE_POINTER, type->target, NULL)
                                    : cu_qualified(unit, type, false, false);
  return replace_auto(unit, pattern, cu_fresh(unit, type));
}

const Type *cu_common_type(const Type *a, const Type *b) {
  TypeKind kind = a->kind > b->kind ? a->kind : b->kind;
  return cu_basic(kind < TYPE_INT ? TYPE_INT : kind);
}

int64_t cu_size(Unit *unit, const Token *at, const Type *type) {
  const Record *record = type->kind == TYPE_RECORD ? type->record : NULL;
  if (record && record->failure)
    cu_fail_use(unit, at, record->name ? record->name : at->name, record->failure);
  int64_t size = cu_is_indirect(type)       ? 8
                 : type->kind == TYPE_ARRAY ? type->count * cu_size(unit, at, type->target)
                 : record                   ? record->size
                                            : basics[type->kind].size;
  if (size == 0) cu_fail(unit, at, "the size of '%s' is not known", cu_describe(unit, type));
  return size;
}

int64_t cu_alignment(Unit *unit, const Token *at, const Type *type) {
  type = cu_element(type);
  int64_t size = cu_size(unit, at, type);
  return type->kind == TYPE_RECORD ? type->record->alignment : size;
}

static void inherit_traits(Unit *unit, Record *record, const Field *field) {
  const Type *element = cu_element(field->type);
  const Record *inner = element->kind == TYPE_RECORD ? element->record : &(Record){0};
  record->has_bool |= element->kind == TYPE_BOOL || inner->has_bool;
  record->has_pointer |= element->kind == TYPE_POINTER || inner->has_pointer;
  record->has_defaults |= field->initializer || cu_needs_default(unit, element);
  if (inner->depth >= record->depth) record->depth = inner->depth + 1;
  if (record->depth > TYPE_DEPTH_LIMIT) cu_fail(unit, field->at, "this type is too deep");
}

void cu_lay_out(Unit *unit, Record *record) {
  int64_t size = 0, largest = record->alignment ? record->alignment : 1;
  for (size_t i = 0; i < record->field_count; i++) {
    const Field *field = &record->fields[i];
    int64_t alignment = record->packed ? 1 : cu_alignment(unit, field->at, field->type);
    if (field->alignment > alignment) alignment = field->alignment;
    if (alignment > largest) largest = alignment;
    int64_t offset = record->is_union ? 0 : (size + alignment - 1) & -alignment;
    int64_t end = offset + cu_size(unit, field->at, field->type);
    if (end > size_limit) cu_fail(unit, field->at, "this struct is too large");
    if (end > size) size = end;
    inherit_traits(unit, record, field);
  }
  record->alignment = largest;
  record->size = ((size ? size : 1) + largest - 1) & -largest;
  record->complete = true;
  FileScope *file = unit->file;
  *(file->completed ? &file->last_completed->next_completed : &file->completed) = record;
  file->last_completed = record;
}

static void use_record(Unit *unit, Record *record) {
  if (record->used) return;
  record->used = true;
  record->next_used = unit->file->used;
  unit->file->used = record;
  cu_append(unit, &unit->file->forward_records, cu_code(unit, "@;\n", record->spelling));
}

/* `space` is where the declared thing lies, if that is to be said. */
static const Code *spell_in(Unit *unit, const Type *type, Space *space, const Code *declarator) {
  if (type->kind == TYPE_ARRAY) {
    const char *count = type->count ? cu_number(unit, (uint64_t)type->count) : "";
    return spell_in(unit, type->target, space, cu_code(unit, "$[@]", declarator, count));
  }
  const Code *qualifiers = cu_code(unit, "`@", space ? space : cu_space(unit, REGION_PRIVATE),
                                   type->is_volatile ? "volatile " : "");
  if (cu_is_indirect(type)) {
    const char *format = type->target->kind == TYPE_ARRAY ? "(*$$)" : "*$$";
    return spell_in(unit, type->target, type->space, cu_code(unit, format, qualifiers, declarator));
  }
  if (type->kind == TYPE_RECORD) use_record(unit, type->record);
  const char *name = type->kind == TYPE_RECORD ? type->record->spelling : basics[type->kind].opencl;
  return cu_code(unit, declarator ? "$@ $" : "$@", qualifiers, name, declarator);
}

const Code *cu_spell(Unit *unit, const Type *type, const Code *declarator) {
  return spell_in(unit, type, NULL, declarator);
}

static const Code *spell_fields(Unit *unit, const Record *record) {
  const Code *fields = record->field_count ? NULL : cu_code(unit, "char cuda_empty; ");
  for (size_t i = 0; i < record->field_count; i++) {
    const Field *field = &record->fields[i];
    const char *format = field->alignment ? "$ __attribute__((aligned(@))); " : "$; ";
    const Code *declaration = cu_spell(unit, field->type, cu_code(unit, "@", field->spelling));
    const char *alignment = cu_number(unit, (uint64_t)field->alignment);
    cu_append(unit, &fields, cu_code(unit, format, declaration, alignment));
  }
  return fields;
}

const Code *cu_spell_records(Unit *unit) {
  FileScope *file = unit->file;
  while (file->used) {
    const Record *record = file->used;
    file->used = record->next_used;
    if (record->complete) spell_fields(unit, record); /* which marks the records that they use */
  }
  const Code *definitions = file->forward_records;
  for (const Record *record = file->completed; record; record = record->next_completed) {
    if (!record->used) continue;
    /* Kernels read one struct as another. The typedef stops the build if the device lays the record
     * out differently from CUDA. */
    cu_append(unit, &definitions,
              cu_code(unit,
                      "^@ { $} __attribute__((@may_alias, aligned(@))); "
                      "typedef char cuda_same_size_as_in_cuda_@[sizeof(@) == @ ? 1 : -1];",
                      record->at, record->spelling, spell_fields(unit, record),
                      record->packed ? "packed, " : "",
                      cu_number(unit, (uint64_t)record->alignment), cu_serial(unit),
                      record->spelling, cu_number(unit, (uint64_t)record->size)));
  }
  return definitions;
}

const char *cu_describe(Unit *unit, const Type *type) {
  if (type->target) {
    const char *suffix = type->kind == TYPE_ARRAY ? "[]" : type->kind == TYPE_POINTER ? " *" : " &";
    return cu_format(unit, "%s%s", cu_describe(unit, type->target), suffix);
  }
  const char *name = type->kind == TYPE_RECORD ? "struct" : basics[type->kind].cuda;
  if (type->record && type->record->name) name = type->record->name->text;
  if (type->record && type->record->title) name = type->record->title;
  return cu_format(unit, "%s%.80s", type->is_const ? "const " : "", name);
}
