/* The declarations of functions, and their sets of overloads. */
#include "cuda/template.h"

enum { DEVICE_CODE = SPECIFIER_KERNEL | SPECIFIER_DEVICE | SPECIFIER_CONSTEXPR };

static void add_parameter(Unit *unit, Function *function, size_t *capacity, Parameter parameter) {
  function->parameters =
      cu_grow(unit, function->parameters, function->count, capacity, sizeof parameter);
  function->parameters[function->count++] = parameter;
}

static Parameter parse_parameter(Unit *unit) {
  if (cu_is(unit->token, "...")) cu_fail(unit, unit->token, "variadic functions are not supported");
  Specifiers specifiers = cu_parse_specifiers(unit);
  Declarator declarator = cu_parse_declarator(unit, &specifiers);
  if (cu_is(unit->token, "(")) cu_fail(unit, unit->token, "function pointers are not supported");
  Parameter parameter = {declarator.at, declarator.name, declarator.type, NULL,
                         declarator.restricted};
  if (parameter.type->kind == TYPE_ARRAY)
    parameter.type = cu_pointer(unit, TYPE_POINTER, parameter.type->target, NULL);
  if (cu_accept(unit, "=")) {
    parameter.fallback = unit->token;
    while (!cu_among(unit->token, ", )")) unit->token = cu_skip_angles(unit, unit->token);
  }
  return parameter;
}

static void parse_parameters(Unit *unit, Function *function) {
  size_t capacity = 0;
  if (function->has_this) {
    bool is_const = function->is_lambda, is_volatile = false;
    for (const Token *word = cu_skip(unit, unit->token); cu_among(word, "const volatile"); word++)
      *(cu_is(word, "const") ? &is_const : &is_volatile) = true;
    const Type *object =
        cu_qualified(unit, cu_record_type(unit, function->record), is_const, is_volatile);
    add_parameter(unit, function, &capacity,
                  (Parameter){function->at, NULL, cu_pointer(unit, TYPE_REFERENCE, object, NULL)});
  }
  if (function->is_lambda && !cu_is(unit->token, "(")) return;
  cu_expect(unit, "(");
  if (cu_is(unit->token, "void") && cu_is(unit->token + 1, ")")) cu_next(unit);
  if (cu_accept(unit, ")")) return;
  do add_parameter(unit, function, &capacity, parse_parameter(unit));
  while (cu_accept(unit, ","));
  cu_expect(unit, ")");
}

static void parse_function_tail(Unit *unit, Function *function) {
  while (cu_among(unit->token, "const volatile noexcept constexpr __device__ __host__"))
    if (cu_is(cu_next(unit), "noexcept") && cu_is(unit->token, "("))
      unit->token = cu_skip(unit, unit->token);
  cu_parse_attributes(unit, &(Specifiers){0});
  /* The parameters are not in scope here, and the body tells the same. */
  if (cu_is(unit->token, "->") && cu_is(unit->token + 1, "decltype"))
    unit->token = cu_skip(unit, unit->token + 2);
  if (cu_accept(unit, "->")) function->result = cu_parse_type(unit);
  const Type *result = function->result;
  /* A copy serves as well, and may come from any address space. */
  if (result->kind == TYPE_REFERENCE && result->target->is_const &&
      result->target->kind != TYPE_ARRAY)
    function->result = result->target;
  if (cu_accept(unit, "=")) {
    function->is_defaulted = cu_accept(unit, "default");
    if (!function->is_defaulted) cu_expect(unit, "delete");
  }
  if (cu_among(unit->token, "{ :"))
    function->body = unit->token;
  else
    cu_expect(unit, ";");
}

static bool same_parameter(const Type *a, const Type *b) {
  if (!cu_same_type(a, b)) return false;
  return !a->target || (a->target->is_const == b->target->is_const &&
                        a->target->is_volatile == b->target->is_volatile);
}

bool cu_same_parameters(Unit *unit, const Function *a, const Function *b) {
  cu_spend(unit, 1 + a->count);
  if (a->failure || a->generic || b->generic || a->count - a->has_this != b->count - b->has_this)
    return false;
  if (strcmp(a->name->text, "operator conversion") == 0 && !same_parameter(a->result, b->result))
    return false;
  if (a->has_this && b->has_this && !same_parameter(a->parameters->type, b->parameters->type))
    return false;
  for (size_t i = 1; i <= a->count - a->has_this; i++)
    if (!same_parameter(a->parameters[a->count - i].type, b->parameters[b->count - i].type))
      return false;
  return true;
}

void cu_merge_function(Unit *unit, Function *known, const Function *function) {
  bool replaces = function->is_specialization && !known->is_specialization;
  if (known->body && function->body && !replaces) {
    /* `long` and `long long` are one type here, and a template treats both alike. */
    if (function->is_specialization) return;
    /* Perhaps for an enum and an int, or a long and a long long, which are one type here. */
    known->failure = cu_failure(
        unit, function->at,
        cu_format(unit, "'%.80s' is defined twice for the same types", known->name->text));
    return;
  }
  if (function->body) known->body = function->body;
  if (function->body) known->bindings = function->bindings;
  for (size_t i = 1; i <= known->count - known->has_this; i++) {
    Parameter *parameter = &known->parameters[known->count - i];
    Parameter later = function->parameters[function->count - i];
    if (!later.fallback) later.fallback = parameter->fallback;
    if (function->body) *parameter = later;
    parameter->fallback = later.fallback;
  }
}

static Function **overloads_of(Unit *unit, const Function *function) {
  Record *record = function->record;
  if (function->is_constructor) return &record->constructors;
  Record *open = unit->frame->record;
  unit->frame->record = record;
  Symbol *symbol = cu_find_innermost(unit, function->at, function->name);
  if (!symbol || symbol->kind != SYMBOL_FUNCTION)
    symbol = cu_declare(unit, SYMBOL_FUNCTION, function->at, function->name);
  unit->frame->record = open;
  return &symbol->functions;
}

static bool same_arguments(const Function *a, const Function *b) {
  size_t count = a->arguments ? a->arguments->count : 0;
  if (count != (b->arguments ? b->arguments->count : 0)) return false;
  for (size_t i = 0; i < count; i++)
    if (!cu_same_argument(a->arguments->symbols[i], b->arguments->symbols[i])) return false;
  return true;
}

/* A specialisation redeclares only another, or else a member of a template's struct. */
static bool redeclares(Unit *unit, const Function *function, const Function *known) {
  if (!cu_same_parameters(unit, known, function)) return false;
  if (known->is_specialization != function->is_specialization)
    return function->is_specialization && function->record && function->record->generic &&
           !function->arguments;
  return same_arguments(known, function) &&
         (!function->is_specialization || cu_same_type(known->result, function->result));
}

void cu_add_function(Unit *unit, Function *function) {
  Function **overloads = overloads_of(unit, function);
  for (Function *known = *overloads; known && !function->failure; known = known->next) {
    if (!redeclares(unit, function, known)) continue;
    if (!known->body && function->body && known->is_kernel) known->at = function->at;
    cu_merge_function(unit, known, function);
    return;
  }
  function->next = *overloads;
  *overloads = function;
  FileScope *file = unit->file;
  if (!function->is_kernel || function->is_specialization) return;
  *(file->kernels ? &file->last_kernel->next_kernel : &file->kernels) = function;
  file->last_kernel = function;
}

static bool copies_itself(const Function *function) {
  const Type *type = function->count == 1 ? function->parameters[0].type : NULL;
  if (type && type->kind == TYPE_REFERENCE) type = type->target;
  return function->is_constructor && type && type->record == function->record;
}

void cu_parse_signature(Unit *unit, Function *function) {
  unit->frame->constructor = function->is_constructor ? function->at : NULL;
  Specifiers specifiers = cu_parse_specifiers(unit);
  unit->frame->constructor = NULL;
  if (!specifiers.type && (function->is_constructor || cu_is(function->at, "operator")))
    specifiers.type = cu_basic(TYPE_VOID);
  Declarator declarator = cu_parse_declarator(unit, &specifiers);
  if (!declarator.name) cu_fail_expected(unit, "a name");
  if (declarator.owner) function->record = declarator.owner;
  if (function->is_constructor && !function->record) cu_fail_expected(unit, "a type");
  if (cu_is(unit->token, "<")) function->arguments = cu_parse_template_arguments(unit);
  function->name = declarator.name;
  function->opencl = specifiers.opencl;
  function->result =
      function->is_constructor ? cu_record_type(unit, function->record) : declarator.type;
  function->has_this =
      function->record && !function->is_constructor && !(specifiers.flags & SPECIFIER_STATIC);
  if (declarator.owner) unit->frame->record = declarator.owner;
  parse_parameters(unit, function);
  parse_function_tail(unit, function);
}

void cu_parse_lambda_signature(Unit *unit, Function *function) {
  parse_parameters(unit, function);
  if (cu_is(unit->token, "mutable"))
    cu_fail(unit, unit->token, "'mutable' lambdas are not supported");
  parse_function_tail(unit, function);
  if (!function->body || !cu_is(function->body, "{")) cu_fail_expected(unit, "'{'");
}

static void parse_function(Unit *unit, void *data) {
  Function *function = data;
  cu_parse_signature(unit, function);
  if ((!function->is_defaulted && !copies_itself(function)) || function->count == 0)
    cu_add_function(unit, function);
}

static bool has_empty_body(const Outline *outline) {
  return cu_is(outline->end - 2, "{") || cu_is(outline->end - 2, "default");
}

/* Whether the name is that of the struct before its ::, which may have template arguments. */
static bool repeats_qualifier(Unit *unit, const Outline *outline) {
  const Token *word = outline->function;
  for (const Token *token = outline->first; token < word - 1; token = cu_skip_angles(unit, token))
    if (token->name == word->name &&
        (token + 2 == word || cu_skip_angles(unit, token + 1) == word - 1))
      return true;
  return false;
}

Function *cu_sketch_function(Unit *unit, const Outline *outline) {
  const Token *word = outline->function;
  Record *open = unit->frame->record;
  bool qualified = word - outline->first >= 2 && cu_is(word - 1, "::");
  Function *function = CU_NEW(unit, Function);
  *function =
      (Function){word,
                 cu_is(word, "operator") ? cu_operator_name(unit, word + 1) : word->name,
                 .record = outline->flags & SPECIFIER_FRIEND ? NULL : open,
                 .bindings = open && outline->flags & SPECIFIER_FRIEND ? open->bindings
                                                                       : unit->frame->bindings,
                 .is_kernel = outline->flags & SPECIFIER_KERNEL,
                 .is_constructor = qualified ? repeats_qualifier(unit, outline)
                                             : open && open->name == word->name,
                 .is_constexpr = outline->flags & SPECIFIER_CONSTEXPR,
                 .is_explicit = outline->flags & SPECIFIER_EXPLICIT,
                 .is_specialization = outline->is_specialization};
  if (outline->flags & DEVICE_CODE || cu_in_prelude(unit, word) ||
      cu_is(outline->end - 2, "default"))
    return function;
  if (!function->name->skipped && !function->is_constructor)
    function->name->skipped = cu_failure(
        unit, word,
        cu_format(unit, "'%.80s' is a host function: it lacks __device__", function->name->text));
  return NULL;
}

void cu_declare_function(Unit *unit, const Outline *outline) {
  const Token *word = outline->function;
  Record *open = unit->frame->record;
  bool destructor = word > outline->first && cu_is(word - 1, "~");
  if (open && outline->flags & SPECIFIER_REFUSED)
    cu_fail(unit, word, "virtual functions are not supported");
  Function *function = cu_sketch_function(unit, outline);
  if (open && destructor && function && !has_empty_body(outline))
    cu_fail(unit, word, "destructors are not supported");
  if (function && !destructor) {
    function->failure = cu_attempt(unit, parse_function, function);
    unit->frame->record = open;
    unit->frame->constructor = NULL;
    if (function->failure && (function->record || !function->is_constructor))
      cu_add_function(unit, function);
    if (open && copies_itself(function) && function->body)
      cu_fail(unit, word, "copy constructors are not supported");
  }
  unit->token = outline->end;
}
