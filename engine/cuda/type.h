/* C++ types, with an address space on every pointer. */
#ifndef CUDA_TYPE_H
#define CUDA_TYPE_H

#include "cuda/unit.h"

typedef enum Region {
  REGION_UNKNOWN, /* global, if nothing ever decides */
  REGION_PRIVATE,
  REGION_GLOBAL,
  REGION_SHARED,
  REGION_CONSTANT,
  REGION_COUNT
} Region;

/* Pointers that are assigned to one another share a space: a union-find set. */
typedef struct Space {
  struct Space *parent;
  Region region;
} Space;

/* The arithmetic kinds are in order of rank, each signed one before its unsigned one. */
typedef enum TypeKind {
  TYPE_VOID,
  TYPE_BOOL,
  TYPE_CHAR,
  TYPE_UCHAR,
  TYPE_SHORT,
  TYPE_USHORT,
  TYPE_INT,
  TYPE_UINT,
  TYPE_LONG,
  TYPE_ULONG,
  TYPE_FLOAT,
  TYPE_DOUBLE,
  TYPE_AUTO,
  TYPE_POINTER,
  TYPE_REFERENCE,
  TYPE_ARRAY,
  TYPE_RECORD
} TypeKind;

typedef struct Record Record;

typedef struct Type {
  TypeKind kind;
  bool is_const, is_volatile; /* an array's are those of its elements */
  bool takes_temporaries;     /* a reference that is written && */
  int depth;
  const struct Type *target;
  Space *space;   /* of the target of a pointer or reference */
  int64_t count;  /* of an array; 0 if it is not given */
  Record *record; /* also for an enum, whose members are its enumerators */
} Type;

typedef struct Field {
  const Token *at;
  const Name *name; /* NULL for an anonymous struct or union */
  const char *spelling;
  const Type *type;
  int64_t alignment;        /* asked for, or 0 */
  const Token *initializer; /* the = or { of its default value */
} Field;

struct Record {
  const Token *at;
  const Name *name; /* may be NULL */
  const char *spelling;
  const char *title; /* with its template arguments, if it has any */
  Record *outer, *base;
  struct Template *generic;
  const struct Bindings *arguments; /* of `generic` */
  const struct Bindings *bindings;  /* the names that its definition sees */
  Symbol *members;
  Field *fields;
  size_t field_count, field_capacity;
  struct Function *constructors;
  const Failure *failure;
  int64_t size, alignment;
  int lanes;          /* of a built-in vector type, or 1 for a float of 16 bits */
  clune_dtype narrow; /* that of such a float, or of a pair of them */
  int depth;
  bool is_union, packed, complete, used;
  bool has_bool, has_pointer, has_defaults;
  Record *next_completed, *next_used;
};

Space *cu_space(Unit *unit, Region region);
Region cu_region(Space *space);
const char *cu_space_keyword(Region region);
void cu_unify(Unit *unit, const Token *at, Space *a, Space *b);
/* Unifies the spaces of two types, as far down as both are pointers. */
void cu_unify_types(Unit *unit, const Token *at, const Type *a, const Type *b);

const Type *cu_basic(TypeKind kind);
/* A pointer or reference into `space`, which is a new unknown one if NULL. */
const Type *cu_pointer(Unit *unit, TypeKind kind, const Type *target, Space *space);
const Type *cu_array(Unit *unit, const Token *at, const Type *element, int64_t count);
const Type *cu_record_type(Unit *unit, Record *record);
const Type *cu_qualified(Unit *unit, const Type *type, bool is_const, bool is_volatile);
/* A copy whose spaces are all new and unknown. */
const Type *cu_fresh(Unit *unit, const Type *type);
/* What is left under all of an array's axes. */
const Type *cu_element(const Type *type);
/* Ignores qualifiers and spaces. */
bool cu_same_type(const Type *a, const Type *b);
/* Ignores only spaces. */
bool cu_identical(const Type *a, const Type *b);
/* Whether the first is a struct that inherits from the second. */
bool cu_derives(const Type *derived, const Type *base);
/* Whether `auto` lies under its pointers. */
bool cu_has_auto(const Type *type);
/* Replaces `auto` in `pattern` by what a value of `type` has in its place. NULL if it cannot. */
const Type *cu_deduce_auto(Unit *unit, const Type *pattern, const Type *type);

static inline bool cu_is_integer(const Type *type) {
  return type->kind >= TYPE_BOOL && type->kind <= TYPE_ULONG;
}

static inline bool cu_is_float(const Type *type) {
  return type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE;
}

static inline bool cu_is_arithmetic(const Type *type) {
  return cu_is_integer(type) || cu_is_float(type);
}

static inline bool cu_is_unsigned(const Type *type) {
  return cu_is_integer(type) && (type->kind - TYPE_BOOL) % 2 == 0;
}

static inline bool cu_is_indirect(const Type *type) {
  return type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE;
}

/* C's usual arithmetic conversions. */
const Type *cu_common_type(const Type *a, const Type *b);

/* These fail for an incomplete type. */
int64_t cu_size(Unit *unit, const Token *at, const Type *type);
int64_t cu_alignment(Unit *unit, const Token *at, const Type *type);
void cu_lay_out(Unit *unit, Record *record);

/* Declares `declarator`, which may be NULL, in OpenCL C. Const is checked here, not spelled. */
const Code *cu_spell(Unit *unit, const Type *type, const Code *declarator);
/* The definitions of all records that were spelled. */
const Code *cu_spell_records(Unit *unit);
/* In CUDA's words, for messages. */
const char *cu_describe(Unit *unit, const Type *type);

#endif
