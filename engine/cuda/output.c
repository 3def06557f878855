/* The program as a whole: kernels with plain OpenCL signatures, their helpers, and the variables.
 */
#include "cuda/template.h"

extern const char embedded_cuda_preamble_cl[], embedded_array_narrow_cl[];

/* Unused __device__ variables above this size get no room. */
enum { SMALL_VARIABLE = 1 << 16 };
enum { MOST_PIECES = 1024 };

static const Code *parameter_name(Unit *unit, const Function *function, size_t index) {
  const Name *name = function->parameters[index].name;
  if (index == 0 && function->has_this) return cu_code(unit, "this_");
  return name ? cu_code(unit, "@_", name->text)
              : cu_code(unit, "cuda_unnamed@", cu_number(unit, index));
}

static const Code *write_helper(Unit *unit, Instance *instance) {
  const Function *function = instance->function;
  const Code *list = NULL;
  for (size_t i = 0; i < function->count; i++)
    cu_append_item(unit, &list,
                   cu_spell(unit, instance->parameters[i], parameter_name(unit, function, i)));
  cu_append_item(unit, &list, cu_hidden_list(unit, instance->hidden, true));
  if (instance->meets) cu_append_item(unit, &list, cu_code(unit, "bool cuda_active"));
  const Code *head = cu_code(unit, list ? "@($)" : "@(void)", instance->spelling, list);
  const Type *result = cu_qualified(unit, instance->result, false, false);
  bool shares = instance->hidden != 0;
  for (size_t i = 0; i < function->count; i++)
    shares |= cu_is_indirect(instance->parameters[i]) &&
              cu_region(instance->parameters[i]->space) == REGION_SHARED;
  return cu_code(unit, "^@ $ { $}", function->at, shares ? "CUDA_SHARING" : "static",
                 cu_spell(unit, result, head), cu_write_body(unit, instance));
}

/* 0 unless the type is one of CUDA's vectors. */
static int lanes_of(const Type *type) {
  return type->kind == TYPE_RECORD ? type->record->lanes : 0;
}

static const Type *lane_type(const Type *type) {
  while (lanes_of(type)) type = type->record->fields[0].type;
  return type;
}

/* CLUNE_AUTO unless it is made of floats of 16 bits. */
static clune_dtype narrow_dtype(const Type *type) {
  while (type->target) type = type->target;
  return type->kind == TYPE_RECORD ? type->record->narrow : CLUNE_AUTO;
}

/* A scalar, an OpenCL vector of `lanes`, or a struct. */
static const Code *plain_type(Unit *unit, const Type *type, int lanes) {
  type = lane_type(type);
  type = type->kind == TYPE_BOOL ? cu_basic(TYPE_UCHAR) : cu_qualified(unit, type, false, false);
  return cu_code(unit, "$@", cu_spell(unit, type, NULL),
                 lanes > 1 ? cu_number(unit, (uint64_t)lanes) : "");
}

/* What the host passes: a parameter or, for a struct that holds pointers, one of its fields. */
typedef struct Piece {
  const char *name;  /* as in the source: "m.width" */
  const Code *place; /* the same in the output */
  const Type *type;
  const Parameter *parameter;
} Piece;

typedef struct Entry {
  Piece *pieces;
  size_t count, capacity;
  const Code *types, *parameters, *prologue;
} Entry;

static void add_piece(Unit *unit, Entry *entry, Piece piece);

static void add_elements(Unit *unit, Entry *entry, Piece array) {
  for (uint64_t i = 0; i < (uint64_t)array.type->count; i++)
    add_piece(unit, entry,
              (Piece){cu_format(unit, "%s[%s]", array.name, cu_number(unit, i)),
                      cu_code(unit, "$[@]", array.place, cu_number(unit, i)), array.type->target,
                      array.parameter});
}

static void add_fields(Unit *unit, Entry *entry, Piece whole) {
  const Record *record = whole.type->record;
  for (size_t i = 0; i < record->field_count; i++) {
    const Field *field = &record->fields[i];
    bool is_base = i == 0 && record->base && record->base->field_count;
    if (record->is_union || (!field->name && !is_base))
      cu_fail(unit, whole.parameter->at,
              "pointers beside a union or a nameless field are not supported in a kernel's "
              "parameter");
    add_piece(
        unit, entry,
        (Piece){is_base ? whole.name : cu_format(unit, "%s.%s", whole.name, field->name->text),
                cu_code(unit, "$.@", whole.place, field->spelling), field->type, whole.parameter});
  }
}

static void add_piece(Unit *unit, Entry *entry, Piece piece) {
  const Type *type = piece.type;
  const Token *at = piece.parameter->at;
  if (type->kind == TYPE_ARRAY) {
    add_elements(unit, entry, piece);
  } else if (type->kind == TYPE_RECORD && type->record->has_pointer) {
    add_fields(unit, entry, piece);
  } else {
    if (entry->count == MOST_PIECES)
      cu_fail(unit, at, "more than %d parameters and fields are not supported", MOST_PIECES);
    if (cu_is_indirect(type) && cu_element(type->target)->kind == TYPE_POINTER)
      cu_fail(unit, at, "a pointer to pointers is not supported as a kernel's parameter");
    if (cu_is_indirect(type)) cu_unify(unit, at, type->space, cu_space(unit, REGION_GLOBAL));
    entry->pieces = cu_grow(unit, entry->pieces, entry->count, &entry->capacity, sizeof piece);
    entry->pieces[entry->count++] = piece;
  }
}

static Entry list_pieces(Unit *unit, const Function *function, const Type **types) {
  Entry entry = {0};
  for (size_t i = 0; i < function->count; i++) {
    const Parameter *parameter = &function->parameters[i];
    add_piece(unit, &entry,
              (Piece){parameter->name ? parameter->name->text : "",
                      parameter_name(unit, function, i), types[i], parameter});
  }
  return entry;
}

/* This and pass_value declare `passed`, and give the piece's value. */
static const Code *pass_pointer(Unit *unit, Entry *entry, const Piece *piece, bool meets,
                                const Code *passed) {
  const Type *element = cu_element(piece->type->target);
  int lanes = lanes_of(element);
  /* A compiler may move accesses through a restrict pointer across a barrier. */
  bool restricted = piece->parameter->restricted && (element->is_const || !meets);
  cu_append_item(unit, &entry->parameters,
                 cu_code(unit, "__global @$ *@$", element->is_const ? "const " : "",
                         plain_type(unit, element, lanes == 3 ? 1 : lanes),
                         restricted ? "restrict " : "", passed));
  return cu_code(unit, "($)$", cu_spell(unit, piece->type, NULL), passed);
}

static const Code *pass_value(Unit *unit, Entry *entry, const Type *type, const Code *passed) {
  static const char *const unpack[] = {NULL, "($){$}", "($){$.x, $.y}", "($){$.x, $.y, $.z}",
                                       "($){$.x, $.y, $.z, $.w}"};
  const Record *record = type->kind == TYPE_RECORD ? type->record : NULL;
  int lanes = lanes_of(type);
  const Code *outer = plain_type(unit, type, lanes), *value = passed;
  if (lanes)
    value =
        cu_code(unit, record && record->narrow && lanes == 2 ? "($){{$.x}, {$.y}}" : unpack[lanes],
                cu_spell(unit, type, NULL), passed, passed, passed, passed);
  if (record && record->has_bool) {
    /* OpenCL allows no bool in a kernel's parameters, so the struct comes as bytes. */
    outer = cu_code(unit, "struct cuda_bytes@", cu_serial(unit));
    cu_append(unit, &entry->types,
              cu_code(unit, "$ { uchar bytes[@]; } __attribute__((aligned(@))); ", outer,
                      cu_number(unit, (uint64_t)record->size),
                      cu_number(unit, (uint64_t)record->alignment)));
    value =
        cu_code(unit, "((union { $ bytes; @ value; }){$}).value", outer, record->spelling, passed);
  }
  cu_append_item(unit, &entry->parameters, cu_code(unit, "$ $", outer, passed));
  return value;
}

static bool simulates_warps(const Unit *unit) {
  return unit->file->uses_warps && !unit->file->has_real_warps;
}

static const Code *write_shared(Unit *unit, const Instance *instance) {
  const Code *code = instance->shared;
  if (instance->meets)
    cu_append(unit, &code,
              cu_code(unit, "__local int cuda_vote[@]; bool cuda_active = true; ",
                      cu_number(unit, 1 + (simulates_warps(unit) ? CUDA_LARGEST_BLOCK : 0))));
  for (size_t i = 0; i < unit->file->shared_count; i++) {
    const Symbol *symbol = unit->file->shared[i];
    uint64_t mask = (uint64_t)1 << (HIDDEN_SHARED + i);
    if (instance->hidden & mask)
      cu_append(unit, &code,
                cu_code(unit, "$$ = (__local void *)&@; ", cu_shared_declaration(unit, symbol),
                        cu_hidden_list(unit, mask, true), symbol->spelling));
  }
  return code;
}

static const Code *write_kernel(Unit *unit, Instance *instance) {
  const Function *function = instance->function;
  Entry entry = list_pieces(unit, function, instance->parameters);
  for (size_t i = 0; i < function->count; i++)
    cu_append(unit, &entry.prologue,
              cu_code(unit, "$; ",
                      cu_spell(unit, instance->parameters[i], parameter_name(unit, function, i))));
  for (size_t i = 0; i < entry.count; i++) {
    const Piece *piece = &entry.pieces[i];
    const Code *passed = cu_code(unit, "cuda_argument@", cu_number(unit, i));
    const Code *value = cu_is_indirect(piece->type)
                            ? pass_pointer(unit, &entry, piece, instance->meets, passed)
                            : pass_value(unit, &entry, piece->type, passed);
    cu_append(unit, &entry.prologue, cu_code(unit, "$ = $; ", piece->place, value));
  }
  cu_append_item(unit, &entry.parameters,
                 cu_hidden_list(unit, instance->hidden & ((1 << HIDDEN_VOTE) - 1), true));
  return cu_code(unit, "^$__kernel void @($) { $$$}", function->at, entry.types, instance->spelling,
                 entry.parameters, entry.prologue, write_shared(unit, instance),
                 cu_write_body(unit, instance));
}

static CudaKernel translate_kernel(Unit *unit, Function *function, const char *name) {
  const Token *at = function->at;
  if (function->failure) cu_raise(unit, function->failure);
  if (function->result->kind != TYPE_VOID || function->record)
    cu_fail(unit, at, "a kernel must be a plain function that returns void");
  const Type **types = cu_allocate(unit, function->count * sizeof *types);
  for (size_t i = 0; i < function->count; i++)
    types[i] = cu_fresh(unit, function->parameters[i].type);
  Entry entry = list_pieces(unit, function, types);
  const char **names = cu_allocate(unit, entry.count * sizeof *names);
  clune_dtype *dtypes = cu_allocate(unit, entry.count * sizeof *dtypes);
  for (size_t i = 0; i < entry.count; i++) {
    names[i] = entry.pieces[i].name;
    dtypes[i] = narrow_dtype(entry.pieces[i].type);
  }
  const Instance *instance = cu_instantiate(unit, at, function, types);
  return (CudaKernel){
      cu_format(unit, "%s", name),
      instance->spelling,
      entry.count,
      names,
      dtypes,
      {instance->hidden >> HIDDEN_CONSTANTS & 1, instance->hidden >> HIDDEN_GLOBALS & 1},
      instance->hidden >> HIDDEN_DYNAMIC & 1};
}

static void translate_kernels(Unit *unit, const CudaRequest *request, const Token *name,
                              CudaProgram *program) {
  const Token *start = &(Token){.place = {request->file, 1, 1}};
  size_t capacity = 0;
  Function *function = cu_choose_kernels(unit, start, name);
  for (; function; function = function->next_chosen) {
    CudaKernel kernel =
        translate_kernel(unit, function, name ? request->only : function->name->text);
    program->kernels =
        cu_grow(unit, program->kernels, program->kernel_count, &capacity, sizeof kernel);
    program->kernels[program->kernel_count++] = kernel;
  }
}

static clune_dtype dtype_of_variable(const Type *type) {
  static const clune_dtype dtypes[] = {CLUNE_AUTO,  CLUNE_BOOL,   CLUNE_INT8,    CLUNE_UINT8,
                                       CLUNE_INT16, CLUNE_UINT16, CLUNE_INT32,   CLUNE_UINT32,
                                       CLUNE_INT64, CLUNE_UINT64, CLUNE_FLOAT32, CLUNE_FLOAT64};
  if (narrow_dtype(type)) return narrow_dtype(type);
  type = lane_type(cu_element(type));
  return cu_is_arithmetic(type) ? dtypes[type->kind] : CLUNE_AUTO;
}

/* Gives the kernel that sets the variables' initial values, or NULL. */
static const Code *list_variables(Unit *unit, CudaProgram *program) {
  const Code *copies = NULL;
  size_t capacity = 0;
  for (Symbol *symbol = unit->file->variables; symbol; symbol = symbol->next_variable) {
    int64_t size = cu_size(unit, symbol->at, symbol->type);
    if (!symbol->used && (symbol->name->global != symbol || size > SMALL_VARIABLE)) continue;
    cu_place_variable(unit, symbol);
    program->variables =
        cu_grow(unit, program->variables, program->variable_count, &capacity, sizeof(CudaVariable));
    program->variables[program->variable_count++] =
        (CudaVariable){symbol->name->text, symbol->block, (size_t)symbol->offset, (size_t)size,
                       dtype_of_variable(symbol->type)};
    if (symbol->initializer)
      cu_append(unit, &copies,
                cu_code(unit, "CUDA_COPY(__global, cuda_block@ + @, __constant, @);\n",
                        cu_number(unit, symbol->block), cu_number(unit, (uint64_t)symbol->offset),
                        symbol->spelling));
  }
  const Code *blocks = NULL;
  for (size_t i = 0; i < CUDA_BLOCK_COUNT; i++) {
    program->block_bytes[i] = (size_t)(unit->file->block_bytes[i] + 15) / 16 * 16;
    if (program->block_bytes[i])
      cu_append_item(unit, &blocks,
                     cu_code(unit, "__global uchar *cuda_block@", cu_number(unit, i)));
  }
  program->initializer = copies ? "cuda_initialize" : NULL;
  return copies ? cu_code(unit, "\n__kernel void @($) {\n$}", program->initializer, blocks, copies)
                : NULL;
}

void cu_write_program(Unit *unit, const CudaRequest *request, const Token *name,
                      CudaProgram *program) {
  translate_kernels(unit, request, name, program);
  program->simulates_warps = simulates_warps(unit);
  cu_spread_variance(unit);
  const Code *functions = list_variables(unit, program);
  for (Instance *instance = unit->file->last_instance; instance; instance = instance->earlier)
    functions = cu_code(unit, "$$",
                        instance->function->is_kernel ? write_kernel(unit, instance)
                                                      : write_helper(unit, instance),
                        functions);
  cu_print(unit,
           cu_code(unit, "@@$$$\n", embedded_cuda_preamble_cl, embedded_array_narrow_cl,
                   cu_spell_records(unit), unit->file->tables, functions),
           &program->source);
}
