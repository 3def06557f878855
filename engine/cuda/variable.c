/* Variables: a thread's own, __shared__, constant tables, and those in the host's two blocks. */
#include "cuda/syntax.h"

static uint64_t bit(size_t index) {
  return (uint64_t)1 << index;
}

Symbol *cu_declare_local(Unit *unit, const Token *at, Name *name, const Type *type, Flow *flow) {
  Symbol *symbol = cu_declare(unit, SYMBOL_VALUE, at, name);
  symbol->spelling = cu_spelling(unit, name);
  symbol->loop = unit->frame->loop;
  symbol->value = (Value){at,
                          type,
                          cu_code(unit, "@", symbol->spelling),
                          cu_space(unit, REGION_PRIVATE),
                          .flow = flow,
                          .variable = flow};
  if (type->kind == TYPE_REFERENCE) symbol->value = cu_dereference(unit, at, symbol->value);
  return symbol;
}

/* The value has the variable's complete type. Its code is NULL if there is no initialiser. */
static Value parse_initial_value(Unit *unit, const Declarator *declarator) {
  const Type *type = declarator->type;
  if (!cu_has_auto(type))
    return cu_among(unit->token, "= { (") ? cu_parse_initializer(unit, type)
                                          : cu_default_value(unit, declarator->at, type);
  const char *close = cu_accept(unit, "{") ? "}" : cu_accept(unit, "(") ? ")" : NULL;
  if (!close) cu_expect(unit, "=");
  Value value = cu_parse_assignment(unit);
  if (close) cu_expect(unit, close);
  type = cu_deduce_auto(unit, type, value.type);
  if (!type) cu_fail(unit, declarator->at, "cannot deduce this 'auto'");
  value = cu_convert(unit, value, type);
  value.type = type;
  return value;
}

static void keep_if_constant(Symbol *symbol, const Value *initial) {
  bool fixed = initial->type->is_const && !initial->type->is_volatile;
  symbol->value.constant = initial->constant && fixed;
  symbol->value.is_real = initial->is_real && fixed;
  symbol->value.real = initial->real;
  symbol->value.integer = initial->integer;
}

static const Code *aligned(Unit *unit, const Code *declaration, int64_t alignment) {
  if (!alignment) return declaration;
  return cu_code(unit, "$ __attribute__((aligned(@)))", declaration,
                 cu_number(unit, (uint64_t)alignment));
}

static Statement *declare_private(Unit *unit, const Specifiers *specifiers,
                                  const Declarator *declarator) {
  const Token *at = declarator->at;
  if (specifiers->flags & SPECIFIER_EXTERN)
    cu_fail(unit, at, "'extern' inside a function is supported only for __shared__ arrays");
  if (specifiers->flags & SPECIFIER_STATIC && !declarator->type->is_const)
    cu_fail(unit, at, "'static' variables inside a function are supported only if const");
  if (cu_is(unit->token, "(") && cu_is(unit->token + 1, ")"))
    cu_fail(unit, at, "declaring a function inside another is not supported");
  Flow *flow = CU_NEW(unit, Flow);
  /* The name is in scope in its own initialiser, here as in the output. */
  cu_declare_local(unit, at, declarator->name, declarator->type, flow);
  Value initial = parse_initial_value(unit, declarator);
  cu_size(unit, at, initial.type);
  if (!initial.code && initial.type->kind == TYPE_REFERENCE)
    cu_fail(unit, at, "a reference needs an initialiser");
  Symbol *symbol = cu_declare_local(unit, at, declarator->name, initial.type, flow);
  keep_if_constant(symbol, &initial);
  cu_give_slot(unit, symbol, initial);
  flow->lane = initial.lane;
  flow->array = initial.array;
  if (initial.type->kind == TYPE_REFERENCE)
    symbol->value.array = initial.array, symbol->value.lane = initial.lane;
  flow->origin = initial.origin;
  cu_feed(unit, initial.flow, flow);
  /* Small arrays are often read as vectors, which CUDA's own placement allows. */
  int64_t alignment = declarator->alignment;
  if (initial.type->kind == TYPE_ARRAY && alignment < 16 &&
      cu_alignment(unit, at, initial.type) < 16)
    alignment = 16;
  const Code *code =
      aligned(unit, cu_spell(unit, initial.type, cu_code(unit, "@", symbol->spelling)), alignment);
  return cu_statement(unit, STATEMENT_PLAIN, at,
                      cu_code(unit, initial.code ? "$ = $" : "$", code, initial.code));
}

/* Whether the variable's value up to `at` can be needed, if at all, only further down. */
static bool is_done_with(Unit *unit, const Symbol *symbol, const Token *at) {
  const Frame *frame = unit->frame;
  const Token *body = frame->instance->function->body, *start = at;
  if (symbol->value.variable->addressed || frame->choice) return false;
  for (const Statement *loop = frame->loop; loop && loop != symbol->loop; loop = loop->outer)
    start = loop->at;
  for (const Token *token = body; token < body + body->span; token++) {
    cu_spend(unit, 1);
    if (cu_is(token, "goto") || (token >= start && token < at && token->name == at->name))
      return false;
  }
  return cu_is(body, "{");
}

static bool mentions(Unit *unit, const Token *first, const Name *name) {
  for (; first < unit->token; first++) {
    cu_spend(unit, 1);
    if (first->name == name) return true;
  }
  return false;
}

/* An OpenCL pointer keeps its address space, so the name passes to a new variable for the rest of
 * the block. The old one would be out of date after that, and may only be assigned again. */
static Statement *repoint(Unit *unit, const Token *at, Symbol *old, Value source) {
  const Type *type = cu_fresh(unit, old->value.type);
  source = cu_convert(unit, source, type);
  old->failure = cu_failure(
      unit, at, "a pointer into two kinds of memory is not supported where it may hold either");
  Flow *flow = CU_NEW(unit, Flow);
  flow->lane = source.lane;
  cu_feed(unit, source.flow, flow);
  Symbol *symbol = cu_declare_local(unit, at, at->name, type, flow);
  symbol->value.code = cu_code(unit, "@", cu_unique_spelling(unit, at->name));
  return cu_statement(
      unit, STATEMENT_PLAIN, at,
      cu_code(unit, "$ = $", cu_spell(unit, type, symbol->value.code), source.code));
}

Statement *cu_parse_repointing(Unit *unit) {
  const Token *at = unit->token;
  Symbol *symbol = at->kind == TOKEN_WORD && cu_is(at + 1, "=") && !cu_is(at + 2, "{")
                       ? cu_find(unit, at->name)
                       : NULL;
  if (!symbol || !symbol->value.variable || symbol->value.type->kind != TYPE_POINTER ||
      symbol->value.type->is_const)
    return NULL;
  unit->token += 2;
  Value target = symbol->value, source = cu_decay(unit, cu_parse_assignment(unit));
  Region from = cu_region(target.type->space);
  Region to = source.type->kind == TYPE_POINTER ? cu_region(source.type->space) : REGION_UNKNOWN;
  if ((symbol->failure || (from && to && from != to)) && is_done_with(unit, symbol, at) &&
      !mentions(unit, at + 1, at->name))
    return repoint(unit, at, symbol, source);
  if (symbol->failure) cu_fail_use(unit, at, at->name, symbol->failure);
  return cu_statement(unit, STATEMENT_PLAIN, at, cu_assign(unit, at + 1, target, source).code);
}

static const Code *pointer_to(Unit *unit, const Type *type, Region region, const Code *name) {
  return cu_spell(unit, cu_pointer(unit, TYPE_POINTER, type, cu_space(unit, region)), name);
}

/* Declares the variable itself in the region, rather than what it may point to. */
static const Code *declaration_in(Unit *unit, const Symbol *symbol, Region region) {
  const char *keyword = cu_space_keyword(region);
  if (cu_element(symbol->type)->kind == TYPE_POINTER)
    return cu_spell(unit, symbol->type, cu_code(unit, "@@", keyword, symbol->spelling));
  return cu_code(unit, "@$", keyword,
                 cu_spell(unit, symbol->type, cu_code(unit, "@", symbol->spelling)));
}

const Code *cu_shared_declaration(Unit *unit, const Symbol *symbol) {
  const Code *declaration = declaration_in(unit, symbol, REGION_SHARED);
  return cu_code(unit, "^$; ", symbol->at, aligned(unit, declaration, symbol->alignment));
}

static Symbol *declare_stored(Unit *unit, SymbolKind kind, const Declarator *declarator,
                              const Type *type) {
  Symbol *symbol = cu_declare(unit, kind, declarator->at, declarator->name);
  symbol->type = type;
  symbol->spelling = cu_unique_spelling(unit, declarator->name);
  int64_t natural = cu_alignment(unit, declarator->at, type);
  if (type->kind == TYPE_ARRAY && natural < 16) natural = 16;
  symbol->alignment = declarator->alignment > natural ? declarator->alignment : natural;
  return symbol;
}

static void declare_shared(Unit *unit, const Specifiers *specifiers, const Declarator *declarator) {
  if (cu_among(unit->token, "= { ("))
    cu_fail(unit, declarator->at, "a __shared__ variable cannot have an initialiser");
  Symbol *symbol = declare_stored(unit, SYMBOL_SHARED, declarator, declarator->type);
  symbol->is_dynamic = specifiers->flags & SPECIFIER_EXTERN;
  symbol->owner = unit->frame->instance ? unit->frame->instance->function : NULL;
  if (symbol->is_dynamic) return;
  cu_size(unit, declarator->at, declarator->type);
  Instance *instance = unit->frame->instance;
  if (!instance || !instance->function->is_kernel) return;
  cu_append(unit, &instance->shared, cu_shared_declaration(unit, symbol));
  symbol->kind = SYMBOL_VALUE;
  symbol->value = (Value){symbol->at, symbol->type, cu_code(unit, "@", symbol->spelling),
                          cu_space(unit, REGION_SHARED), .array = symbol->at};
}

static void declare_static(Unit *unit, const Specifiers *specifiers, const Declarator *declarator) {
  bool on_device = specifiers->flags & (SPECIFIER_CONSTANT | SPECIFIER_DEVICE);
  const Token *at = declarator->at;
  const char *name = declarator->name->text;
  if (!on_device && !declarator->type->is_const)
    cu_fail(unit, at, "'%.80s' is a host variable: it lacks __device__, __constant__ or const",
            name);
  /* No function runs before a kernel does. */
  Frame *frame = unit->frame;
  Instance *instance = frame->instance;
  frame->instance = NULL;
  Value initial = parse_initial_value(unit, declarator);
  frame->instance = instance;
  cu_size(unit, at, initial.type);
  bool is_table = initial.code && initial.type->is_const;
  if (!on_device && !is_table) cu_fail(unit, at, "the value of '%.80s' is not given", name);
  if (instance && !is_table)
    cu_fail(unit, at, "__device__ and __constant__ variables inside a function are not supported");
  const Type *element = cu_element(initial.type);
  if (cu_is_indirect(element) || (element->kind == TYPE_RECORD && element->record->has_pointer))
    cu_fail(unit, at, "a pointer at file scope is not supported: pass the array as an argument");
  Symbol *symbol =
      declare_stored(unit, is_table ? SYMBOL_TABLE : SYMBOL_VARIABLE, declarator, initial.type);
  symbol->initializer = initial.code;
  symbol->block = specifiers->flags & SPECIFIER_CONSTANT ? CUDA_CONSTANTS : CUDA_GLOBALS;
  keep_if_constant(symbol, &initial);
  if (is_table) return;
  FileScope *file = unit->file;
  *(file->variables ? &file->last_variable->next_variable : &file->variables) = symbol;
  file->last_variable = symbol;
}

void cu_declare_variable(Unit *unit, const Specifiers *specifiers, const Declarator *declarator) {
  if (specifiers->flags & SPECIFIER_TYPEDEF) {
    const Type *type = declarator->type;
    if (cu_is(unit->token, "(")) cu_fail(unit, unit->token, "function types are not supported");
    if (declarator->alignment && declarator->alignment != cu_alignment(unit, declarator->at, type))
      cu_fail(unit, declarator->at,
              "an alignment on a typedef is not supported: put it on the struct");
    if (type->kind == TYPE_RECORD && !type->record->name) type->record->name = declarator->name;
    cu_declare_type(unit, declarator->at, declarator->name, type);
  } else if (specifiers->flags & SPECIFIER_SHARED) {
    declare_shared(unit, specifiers, declarator);
  } else {
    declare_static(unit, specifiers, declarator);
  }
}

Statement *cu_parse_declaration(Unit *unit) {
  enum { STORED = SPECIFIER_TYPEDEF | SPECIFIER_SHARED | SPECIFIER_CONSTANT | SPECIFIER_DEVICE };
  Statement *list = cu_list(unit, unit->token), *last = NULL;
  Specifiers specifiers = cu_parse_specifiers(unit);
  if (specifiers.type && cu_accept(unit, ";")) return list;
  do {
    Declarator declarator = cu_parse_declarator(unit, &specifiers);
    if (!declarator.name || declarator.owner) cu_fail(unit, declarator.at, "expected a plain name");
    if (specifiers.flags & SPECIFIER_CONSTEXPR)
      declarator.type = cu_qualified(unit, declarator.type, true, false);
    bool is_table = specifiers.flags & SPECIFIER_STATIC && declarator.type->is_const &&
                    declarator.type->kind == TYPE_ARRAY;
    if (unit->frame->instance && !(specifiers.flags & STORED) && !is_table)
      cu_add_statement(list, &last, declare_private(unit, &specifiers, &declarator));
    else
      cu_declare_variable(unit, &specifiers, &declarator);
  } while (cu_accept(unit, ","));
  cu_expect(unit, ";");
  return list;
}

static void write_table(Unit *unit, const Symbol *symbol) {
  const Code *declaration =
      aligned(unit, declaration_in(unit, symbol, REGION_CONSTANT), symbol->alignment);
  cu_append(unit, &unit->file->tables,
            cu_code(unit, "^const $ = $;", symbol->at, declaration, symbol->initializer));
}

void cu_place_variable(Unit *unit, Symbol *symbol) {
  if (symbol->used) return;
  symbol->used = true;
  if (symbol->initializer) write_table(unit, symbol);
  if (symbol->kind == SYMBOL_TABLE) return;
  int64_t *bytes = &unit->file->block_bytes[symbol->block];
  symbol->offset = (*bytes + symbol->alignment - 1) & -symbol->alignment;
  *bytes = symbol->offset + cu_size(unit, symbol->at, symbol->type);
  if (*bytes > (int64_t)1 << 40) cu_fail(unit, symbol->at, "the variables are too large");
}

/* Every translation of a function shares the variables that it declares. Each function that a
 * template gives has its own. */
static size_t shared_index(Unit *unit, const Token *at, Symbol *symbol) {
  FileScope *file = unit->file;
  size_t index = 0;
  while (index < file->shared_count &&
         (file->shared[index]->at != symbol->at || file->shared[index]->owner != symbol->owner))
    index++;
  if (index == COUNT_OF(file->shared))
    cu_fail(unit, at, "more than %zu __shared__ variables outside kernels are not supported",
            index);
  if (index == file->shared_count) file->shared[file->shared_count++] = symbol;
  return index;
}

static const char *hidden_name(Unit *unit, size_t index) {
  static const char *const names[] = {"cuda_constants", "cuda_globals", "cuda_dynamic",
                                      "cuda_vote"};
  return index < HIDDEN_SHARED ? names[index]
                               : cu_format(unit, "cuda_shared%zu", index - HIDDEN_SHARED);
}

const Code *cu_hidden_list(Unit *unit, uint64_t mask, bool declared) {
  static const char *const types[] = {"__constant uint4 *", "__global uint4 *", "__local uint4 *",
                                      "__local int *", "__local void *"};
  const Code *list = NULL;
  for (size_t i = 0; i < HIDDEN_COUNT; i++) {
    const char *type = declared ? types[i < HIDDEN_SHARED ? i : HIDDEN_SHARED] : "";
    if (mask & bit(i)) cu_append_item(unit, &list, cu_code(unit, "@@", type, hidden_name(unit, i)));
  }
  return list;
}

static Value use_hidden(Unit *unit, const Token *at, Symbol *symbol) {
  Instance *instance = unit->frame->instance;
  if (!instance) cu_fail(unit, at, "'%.80s' is not a constant", symbol->name->text);
  cu_need_run_time(unit, at);
  bool shared = symbol->kind == SYMBOL_SHARED;
  Region region = shared                            ? REGION_SHARED
                  : symbol->block == CUDA_CONSTANTS ? REGION_CONSTANT
                                                    : REGION_GLOBAL;
  size_t index = !shared              ? (size_t)symbol->block
                 : symbol->is_dynamic ? HIDDEN_DYNAMIC
                                      : HIDDEN_SHARED + shared_index(unit, at, symbol);
  if (!shared) cu_place_variable(unit, symbol);
  instance->hidden |= bit(index);
  const Code *code = cu_code(unit, "(*($)((@char *)@ + @))",
                             pointer_to(unit, symbol->type, region, NULL), cu_space_keyword(region),
                             hidden_name(unit, index), cu_number(unit, (uint64_t)symbol->offset));
  return (Value){at, symbol->type, code, cu_space(unit, region),
                 .array = shared ? symbol->at : NULL};
}

Value cu_use_symbol(Unit *unit, const Token *at, Symbol *symbol) {
  if (symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_SHARED)
    return use_hidden(unit, at, symbol);
  Value value = symbol->value;
  value.at = at;
  if (value.variable) value.lane = value.variable->lane, value.origin = value.variable->origin;
  if (value.variable && value.variable->array) value.array = value.variable->array;
  if (symbol->kind == SYMBOL_VALUE) return value;
  if (value.constant) return cu_integer(unit, at, symbol->type->kind, value.integer);
  /* One constant cannot be named in another's initialiser in C, but its value can. */
  if (cu_is_arithmetic(symbol->type))
    return (Value){at, cu_basic(symbol->type->kind), cu_code(unit, "($)", symbol->initializer),
                   .real = value.real, .is_real = value.is_real};
  if (!unit->frame->instance)
    cu_fail(unit, at, "'%.80s' is not a constant number", symbol->name->text);
  cu_need_run_time(unit, at);
  cu_place_variable(unit, symbol);
  return (Value){at, symbol->type, cu_code(unit, "@", symbol->spelling),
                 cu_space(unit, REGION_CONSTANT)};
}
