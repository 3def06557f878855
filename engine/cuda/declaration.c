/* Specifiers and declarators. */
#include "cuda/template.h"

static const struct {
  Specifier bit;
  const char *words;
} keywords[] = {
    {SPECIFIER_CONST, "const __const"},
    {SPECIFIER_VOLATILE, "volatile __volatile__"},
    {SPECIFIER_RESTRICT, "__restrict__ __restrict"},
    {SPECIFIER_TYPEDEF, "typedef"},
    {SPECIFIER_STATIC, "static"},
    {SPECIFIER_EXTERN, "extern"},
    {SPECIFIER_CONSTEXPR, "constexpr"},
    {SPECIFIER_KERNEL, "__global__"},
    {SPECIFIER_DEVICE, "__device__ __managed__"},
    {SPECIFIER_SHARED, "__shared__"},
    {SPECIFIER_CONSTANT, "__constant__"},
    {SPECIFIER_FRIEND, "friend"},
    {SPECIFIER_IGNORED,
     "__host__ __always_inline inline __inline __inline__ __forceinline__ __forceinline "
     "__noinline__ register mutable __grid_constant__ __extension__"},
    {SPECIFIER_ATTRIBUTE, "__attribute__ __align__ __builtin_align__ alignas __launch_bounds__ "
                          "__maxnreg__ __declspec __opencl__"},
    {SPECIFIER_BASIC, "void bool char short int long float double signed unsigned auto"},
    {SPECIFIER_TAG, "struct class union enum"},
    {SPECIFIER_TYPEOF, "decltype typeof __typeof__"},
    {SPECIFIER_REFUSED, "template virtual thread_local __cluster_dims__"},
    {SPECIFIER_EXPLICIT, "explicit"},
    {SPECIFIER_TYPENAME, "typename"},
};

void cu_mark_keywords(Unit *unit) {
  for (size_t i = 0; i < COUNT_OF(keywords); i++) {
    for (const char *word = keywords[i].words; *word;) {
      size_t length = strcspn(word, " ");
      cu_intern(unit, word, length)->specifier = keywords[i].bit;
      word += length + (word[length] == ' ');
    }
  }
}

bool cu_starts_type(Unit *unit, const Token *token) {
  if (token->name->specifier) return true;
  const Symbol *symbol = cu_look_up(unit, token).symbol;
  return symbol && symbol->kind == SYMBOL_TYPE;
}

static void parse_alignment(Unit *unit, Specifiers *specifiers) {
  const Token *at = unit->token;
  int64_t alignment = 16;
  if (cu_accept(unit, "(")) {
    alignment = cu_starts_type(unit, unit->token) ? cu_alignment(unit, at, cu_parse_type(unit))
                                                  : cu_parse_constant(unit, "an alignment");
    cu_expect(unit, ")");
  }
  if (alignment < 1 || alignment > 4096 || (alignment & (alignment - 1)))
    cu_fail(unit, at, "an alignment must be a power of two, up to 4096");
  if (alignment > specifiers->alignment) specifiers->alignment = alignment;
}

/* Looks for the attributes that change a layout. */
static void parse_attribute_list(Unit *unit, Specifiers *specifiers, const Token *end) {
  while (unit->token < end) {
    const Token *word = cu_next(unit);
    if (cu_among(word, "aligned __aligned__ align")) parse_alignment(unit, specifiers);
    specifiers->packed |= cu_among(word, "packed __packed__");
    if (cu_among(word, "vector_size ext_vector_type mode"))
      cu_fail(unit, word, "the attribute '%s' is not supported", word->name->text);
  }
}

void cu_parse_attributes(Unit *unit, Specifiers *specifiers) {
  for (;;) {
    if (cu_is(unit->token, "[") && cu_is(unit->token + 1, "[")) {
      unit->token = cu_skip(unit, unit->token);
      continue;
    }
    if (unit->token->name->specifier != SPECIFIER_ATTRIBUTE) return;
    const Token *word = cu_next(unit), *end = cu_skip(unit, unit->token);
    if (!cu_is(unit->token, "(")) cu_fail_expected(unit, "'('");
    if (cu_among(word, "__align__ __builtin_align__ alignas")) parse_alignment(unit, specifiers);
    if (cu_among(word, "__attribute__ __declspec")) parse_attribute_list(unit, specifiers, end);
    if (cu_is(word, "__opencl__") && cu_in_prelude(unit, word))
      specifiers->opencl = word[2].name->text;
    unit->token = end;
  }
}

typedef struct BasicWords {
  TypeKind kind;
  bool seen, is_unsigned;
} BasicWords;

static void add_basic_word(BasicWords *words, const Token *word) {
  static const char *const names[] = {
      [TYPE_VOID] = "void",     [TYPE_BOOL] = "bool", [TYPE_CHAR] = "char",
      [TYPE_SHORT] = "short",   [TYPE_LONG] = "long", [TYPE_FLOAT] = "float",
      [TYPE_DOUBLE] = "double", [TYPE_AUTO] = "auto"};
  words->seen = true;
  words->is_unsigned |= cu_is(word, "unsigned");
  for (size_t kind = 0; kind < COUNT_OF(names); kind++)
    if (names[kind] && cu_is(word, names[kind]) && words->kind != TYPE_DOUBLE)
      words->kind = (TypeKind)kind;
}

static const Type *parse_typeof(Unit *unit) {
  cu_expect(unit, "(");
  Frame before = *unit->frame;
  const Token *at = unit->token;
  bool is_type = cu_starts_type(unit, at);
  Value value = is_type ? (Value){.type = cu_parse_type(unit)} : cu_parse_expression(unit);
  if (cu_is(at - 2, "decltype") && value.storage &&
      (unit->token[-1].kind != TOKEN_WORD || cu_is(at, "*")))
    value.type = cu_pointer(unit, TYPE_REFERENCE, value.type, NULL);
  unit->frame->meetings = before.meetings;
  unit->frame->last_meeting = before.last_meeting;
  if (before.last_meeting) before.last_meeting->next = NULL;
  cu_expect(unit, ")");
  return cu_fresh(unit, value.type);
}

/* NULL if the name is not a type's, or is a constructor's. */
static const Type *parse_type_name(Unit *unit) {
  Lookup found = cu_look_up(unit, unit->token);
  if (!found.symbol || found.symbol->kind != SYMBOL_TYPE || found.word == unit->frame->constructor)
    return NULL;
  /* The source has a thing of its own by that name, which could not be read. */
  if (found.symbol == found.word->name->builtin && found.symbol->home &&
      found.word->name->skipped && !found.qualified && !cu_in_prelude(unit, found.word))
    cu_fail_undeclared(unit, found.word);
  unit->token = found.end;
  return cu_fresh(unit, found.symbol->type);
}

static bool parse_specifier(Unit *unit, Specifiers *specifiers, BasicWords *words) {
  cu_parse_attributes(unit, specifiers);
  const Token *word = unit->token;
  unsigned bit = word->name->specifier;
  if (!bit) return !specifiers->type && !words->seen && (specifiers->type = parse_type_name(unit));
  cu_next(unit);
  specifiers->flags |= bit;
  if (bit == SPECIFIER_REFUSED) cu_fail(unit, word, "'%s' is not supported", word->name->text);
  if (bit == SPECIFIER_EXTERN && unit->token->kind == TOKEN_STRING) cu_next(unit);
  if (bit == SPECIFIER_BASIC) add_basic_word(words, word);
  if (bit == SPECIFIER_TAG) specifiers->type = cu_parse_tagged(unit, word);
  if (bit == SPECIFIER_TYPEOF) specifiers->type = parse_typeof(unit);
  return true;
}

Specifiers cu_parse_specifiers(Unit *unit) {
  const Token *at = unit->token;
  Specifiers specifiers = {0};
  BasicWords words = {TYPE_INT};
  cu_descend(unit, at);
  while (parse_specifier(unit, &specifiers, &words)) continue;
  cu_ascend(unit);
  bool takes_sign = words.kind >= TYPE_CHAR && words.kind <= TYPE_LONG;
  if (words.seen && (specifiers.type || (words.is_unsigned && !takes_sign)))
    cu_fail(unit, at, "these words do not make a type");
  if (words.seen) specifiers.type = cu_basic(words.kind + words.is_unsigned);
  const Type *type = specifiers.type;
  if (type && type->kind != TYPE_REFERENCE)
    specifiers.type = cu_qualified(unit, type, type->is_const || specifiers.flags & SPECIFIER_CONST,
                                   type->is_volatile || specifiers.flags & SPECIFIER_VOLATILE);
  return specifiers;
}

static const Type *parse_pointers(Unit *unit, const Type *type, Declarator *declarator) {
  while (cu_among(unit->token, "* & &&")) {
    const Token *sign = cu_next(unit);
    if (type->kind == TYPE_REFERENCE && !cu_is(sign, "*")) continue;
    Type *pointer = CU_NEW(unit, Type);
    *pointer = *cu_pointer(unit, cu_is(sign, "*") ? TYPE_POINTER : TYPE_REFERENCE, type, NULL);
    pointer->takes_temporaries = cu_is(sign, "&&");
    type = pointer;
    unsigned flags = 0;
    while (unit->token->name->specifier &
           (SPECIFIER_CONST | SPECIFIER_VOLATILE | SPECIFIER_RESTRICT))
      flags |= cu_next(unit)->name->specifier;
    declarator->restricted = flags & SPECIFIER_RESTRICT;
    type = cu_qualified(unit, type, flags & SPECIFIER_CONST, flags & SPECIFIER_VOLATILE);
  }
  /* As in `float *__device__ f()`. */
  while (unit->token->name->specifier & (SPECIFIER_DEVICE | SPECIFIER_IGNORED)) cu_next(unit);
  return type;
}

static const Type *parse_axes(Unit *unit, const Type *element) {
  const Token *at = unit->token;
  if (!cu_accept(unit, "[")) return element;
  int64_t count = 0;
  if (!cu_is(unit->token, "]") && (count = cu_parse_constant(unit, "an array's length")) <= 0)
    cu_fail(unit, at, "an array's length must be positive");
  cu_expect(unit, "]");
  cu_descend(unit, at);
  element = parse_axes(unit, element);
  cu_ascend(unit);
  return cu_array(unit, at, element, count);
}

Name *cu_operator_name(Unit *unit, const Token *sign) {
  const char *text = sign->kind != TOKEN_SIGN ? "conversion"
                     : sign->joined           ? ">>"
                                              : sign->name->text;
  return cu_name(unit, cu_format(unit, "operator %s", text));
}

static void parse_operator_name(Unit *unit, Declarator *declarator) {
  const Token *sign = unit->token;
  declarator->name = cu_operator_name(unit, sign);
  declarator->converts = sign->kind != TOKEN_SIGN;
  if (cu_among(sign, "-> , && || new delete"))
    cu_fail(unit, sign, "overloading '%s' is not supported", sign->name->text);
  if (declarator->converts) return;
  cu_next(unit);
  if (sign->span || sign->joined) cu_next(unit);
}

/* The word after the last :: of the name at the cursor, or NULL if it has none. */
static const Token *qualified_word(Unit *unit) {
  const Token *word = unit->token;
  for (const Token *next; word->kind == TOKEN_WORD; word = next + 1) {
    next = cu_is(word + 1, "<") ? cu_skip_angles(unit, word + 1) : word + 1;
    if (!cu_is(next, "::")) break;
  }
  return word == unit->token ? NULL : word;
}

static void parse_declared_name(Unit *unit, Declarator *declarator) {
  const Token *word = qualified_word(unit);
  if (word) declarator->owner = cu_look_up(unit, unit->token).owner;
  if (word && !declarator->owner) cu_fail_undeclared(unit, unit->token);
  declarator->at = unit->token = word ? word : unit->token;
  if (unit->token->kind != TOKEN_WORD || unit->token->name->specifier) return;
  if (cu_accept(unit, "operator"))
    parse_operator_name(unit, declarator);
  else
    declarator->name = cu_next(unit)->name;
}

static const Type *parse_converted_type(Unit *unit, Declarator *declarator) {
  const Type *type = cu_parse_specifiers(unit).type;
  if (!type) cu_fail_expected(unit, "a type");
  return parse_pointers(unit, type, declarator);
}

static void parse_declarator(Unit *unit, const Type *type, Declarator *declarator) {
  type = parse_pointers(unit, type, declarator);
  const Token *open = unit->token;
  if (!cu_is(open, "(") || !cu_among(open + 1, "* &")) {
    parse_declared_name(unit, declarator);
    declarator->type =
        declarator->converts ? parse_converted_type(unit, declarator) : parse_axes(unit, type);
    return;
  }
  unit->token = cu_skip(unit, open);
  if (cu_is(unit->token, "(")) cu_fail(unit, open, "function pointers are not supported");
  type = parse_axes(unit, type);
  const Token *end = unit->token;
  unit->token = open + 1;
  parse_declarator(unit, type, declarator); /* as deep as a type may be */
  cu_expect(unit, ")");
  unit->token = end;
}

Declarator cu_parse_declarator(Unit *unit, const Specifiers *specifiers) {
  if (!specifiers->type) {
    Lookup found = cu_look_up(unit, unit->token);
    const Symbol *symbol = found.symbol;
    if (symbol && symbol->failure) cu_fail_use(unit, found.word, found.word->name, symbol->failure);
    if ((symbol && symbol->kind != SYMBOL_TEMPLATE) || found.word->kind != TOKEN_WORD)
      cu_fail_expected(unit, "a type");
    cu_fail_lookup(unit, &found);
  }
  Declarator declarator = {0};
  parse_declarator(unit, cu_fresh(unit, specifiers->type), &declarator);
  Specifiers trailing = *specifiers;
  cu_parse_attributes(unit, &trailing);
  declarator.alignment = trailing.alignment;
  if (specifiers->flags & SPECIFIER_CONSTEXPR && !cu_is(unit->token, "("))
    declarator.type = cu_qualified(unit, declarator.type, true, false);
  return declarator;
}

const Type *cu_parse_type(Unit *unit) {
  Specifiers specifiers = cu_parse_specifiers(unit);
  Declarator declarator = cu_parse_declarator(unit, &specifiers);
  if (declarator.name) cu_fail(unit, declarator.at, "expected a type without a name");
  return declarator.type;
}

static void parse_static_assert(Unit *unit) {
  const Token *at = cu_next(unit), *end = cu_skip(unit, unit->token);
  cu_expect(unit, "(");
  if (!cu_parse_constant(unit, "a static assertion"))
    cu_fail(unit, at, "static assertion failed%s%.200s", end[-2].kind == TOKEN_STRING ? ": " : "",
            end[-2].kind == TOKEN_STRING ? end[-2].name->text : "");
  unit->token = end;
}

/* After `namespace a = b`, `using namespace b` or `using b::name`. */
static void open_namespace(Unit *unit, const Token *first) {
  const Token *last = unit->token - 1;
  if (cu_is(first, "namespace"))
    first[1].name->alias = last->name;
  else if (cu_is(first + 1, "namespace"))
    last->name->opened = true;
  else if (last - first >= 3)
    last[-2].name->opened = true;
}

bool cu_parse_using(Unit *unit) {
  const Token *first = unit->token;
  if (cu_is(first, "static_assert")) {
    parse_static_assert(unit);
  } else if (!cu_among(first, "using namespace")) {
    return false;
  } else if (cu_is(first, "using") && first[1].kind == TOKEN_WORD && cu_is(first + 2, "=")) {
    unit->token += 3;
    cu_declare_type(unit, first + 1, first[1].name, cu_parse_type(unit));
  } else {
    while (unit->token->kind == TOKEN_WORD || cu_among(unit->token, ":: = < > ,")) cu_next(unit);
    open_namespace(unit, first);
  }
  cu_expect(unit, ";");
  return true;
}
