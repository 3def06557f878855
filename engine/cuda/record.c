/* Structs, unions and enums. */
#include "cuda/template.h"

/* A tag lives under a name of its own, since a variable may have the same one. */
static Name *tag_name(Unit *unit, const Token *word) {
  return cu_name(unit, cu_format(unit, "struct %s", word->name->text));
}

static void declare_tag(Unit *unit, const Token *word, const Type *type) {
  cu_declare_type(unit, word, tag_name(unit, word), type);
  if (!cu_find_innermost(unit, word, word->name)) cu_declare_type(unit, word, word->name, type);
}

Record *cu_new_record(Unit *unit, const Token *keyword, const Token *word) {
  Record *record = CU_NEW(unit, Record);
  *record = (Record){keyword, word ? word->name : NULL, .outer = unit->frame->record};
  record->is_union = cu_is(keyword, "union");
  record->spelling = cu_format(unit, "%s %s", record->is_union ? "union" : "struct",
                               cu_unique_spelling(unit, record->name));
  return record;
}

static TypeKind kind_holding(int64_t least, int64_t most) {
  if (least >= INT32_MIN && most <= INT32_MAX) return TYPE_INT;
  return least >= 0 && most <= UINT32_MAX ? TYPE_UINT : TYPE_LONG;
}

static void parse_enumerators(Unit *unit, Type *type, bool scoped) {
  cu_expect(unit, "{");
  bool widens = type->kind == TYPE_INT;
  int64_t least = 0, most = 0;
  for (uint64_t next = 0; !cu_is(unit->token, "}"); next++) {
    const Token *word = cu_expect_word(unit);
    Record *outer = unit->frame->record;
    if (scoped) unit->frame->record = type->record;
    if (cu_accept(unit, "=")) next = (uint64_t)cu_parse_constant(unit, "an enumerator");
    unit->frame->record = outer;
    if ((int64_t)next < least) least = (int64_t)next;
    if ((int64_t)next > most) most = (int64_t)next;
    if (widens) type->kind = kind_holding(least, most);
    Value value = cu_integer(unit, word, type->kind, (int64_t)next);
    if (value.integer != (int64_t)next) cu_fail(unit, word, "this enumerator needs a wider type");
    cu_declare_member(unit, type->record, SYMBOL_VALUE, word, word->name)->value = value;
    if (!scoped) cu_declare(unit, SYMBOL_VALUE, word, word->name)->value = value;
    if (!cu_accept(unit, ",")) break;
  }
  cu_expect(unit, "}");
}

static const Type *parse_enum(Unit *unit, const Token *keyword, const Token *word, bool scoped) {
  Type *type = CU_NEW(unit, Type);
  *type = (Type){cu_accept(unit, ":") ? cu_parse_type(unit)->kind : TYPE_INT};
  if (!cu_is_integer(type)) cu_fail(unit, keyword, "an enum needs an integer type");
  type->record = cu_new_record(unit, keyword, word);
  type->record->complete = true;
  if (word) declare_tag(unit, word, type);
  if (!cu_is(unit->token, ";")) parse_enumerators(unit, type, scoped);
  return type;
}

static Field *add_field(Unit *unit, Record *record, Field field) {
  if (field.type->kind == TYPE_REFERENCE)
    cu_fail(unit, field.at, "references as fields are not supported");
  cu_size(unit, field.at, field.type);
  record->fields =
      cu_grow(unit, record->fields, record->field_count, &record->field_capacity, sizeof field);
  record->fields[record->field_count] = field;
  return &record->fields[record->field_count++];
}

static void declare_field(Unit *unit, Record *record, const Token *at, Name *name, const Type *type,
                          const char *spelling) {
  Symbol *symbol = cu_declare_member(unit, record, SYMBOL_FIELD, at, name);
  symbol->type = type;
  symbol->spelling = spelling;
}

/* Its fields become the record's own. */
static void add_nameless_field(Unit *unit, Record *record, const Type *type, const char *spelling) {
  add_field(unit, record, (Field){type->record->at, NULL, spelling, type});
  for (const Symbol *inner = type->record->members; inner; inner = inner->next)
    if (inner->kind == SYMBOL_FIELD)
      declare_field(unit, record, inner->at, inner->name, inner->type,
                    cu_format(unit, "%s.%s", spelling, inner->spelling));
}

static void parse_field(Unit *unit, Record *record, const Specifiers *specifiers) {
  Declarator declarator = cu_parse_declarator(unit, specifiers);
  if (cu_is(unit->token, ":")) cu_fail(unit, unit->token, "bit-fields are not supported");
  if (!declarator.name) cu_fail_expected(unit, "a name");
  if (specifiers->flags & (SPECIFIER_TYPEDEF | SPECIFIER_STATIC)) {
    cu_declare_variable(unit, specifiers, &declarator);
    return;
  }
  if (specifiers->packed) cu_fail(unit, declarator.at, "packing one field is not supported");
  const char *spelling = cu_spelling(unit, declarator.name);
  Field *field = add_field(
      unit, record,
      (Field){declarator.at, declarator.name, spelling, declarator.type, declarator.alignment});
  declare_field(unit, record, declarator.at, declarator.name, declarator.type, spelling);
  if (!cu_among(unit->token, "= {")) return;
  field->initializer = unit->token;
  while (!cu_among(unit->token, ", ; }")) unit->token = cu_skip_angles(unit, unit->token);
}

static void parse_member(Unit *unit, Record *record) {
  if (cu_among(unit->token, "public private protected") && cu_is(unit->token + 1, ":")) {
    unit->token += 2;
    return;
  }
  if (cu_accept(unit, ";") || cu_parse_using(unit)) return;
  if (cu_is(unit->token, "template") && !unit->frame->instance) {
    cu_declare_template(unit);
    return;
  }
  Outline outline = cu_outline(unit, unit->token);
  if (outline.flags & SPECIFIER_FRIEND && !outline.function) {
    unit->token = outline.end;
    return;
  }
  if (outline.function && !(outline.flags & SPECIFIER_TYPEDEF)) {
    if (unit->frame->instance)
      cu_fail(unit, outline.function, "functions in a local struct are not supported");
    cu_declare_function(unit, &outline);
    return;
  }
  Specifiers specifiers = cu_parse_specifiers(unit);
  const Type *type = specifiers.type;
  if (type && cu_accept(unit, ";")) {
    if (type->kind == TYPE_RECORD && !type->record->name && specifiers.flags & SPECIFIER_TAG)
      add_nameless_field(unit, record, type, cu_unique_spelling(unit, NULL));
    return;
  }
  do parse_field(unit, record, &specifiers);
  while (cu_accept(unit, ","));
  cu_expect(unit, ";");
}

typedef struct Definition {
  Record *record;
  Specifiers attributes;
} Definition;

/* The prelude's float4 and its kin are structs, as in CUDA, but kernels take them as vectors. */
static void note_lanes(Unit *unit, Record *record) {
  const Name *name = record->name;
  if (!name || !record->field_count) return;
  char last = name->text[name->length - 1];
  if (last >= '1' && last <= '4') record->lanes = last - '0';
  if (name == cu_name(unit, "complex")) record->lanes = 2;
  if (strstr(name->text, "_raw")) return;
  if (strstr(name->text, "half")) record->narrow = CLUNE_FLOAT16;
  if (strstr(name->text, "bfloat16")) record->narrow = CLUNE_BFLOAT16;
  if (record->narrow && !record->lanes) record->lanes = 1;
}

/* The base comes first, so a pointer to the struct is also one to it. An empty one takes no room.
 */
static void parse_base(Unit *unit, Record *record) {
  const Token *at = unit->token;
  if (cu_among(at, "public private protected")) cu_next(unit);
  const Type *base = cu_parse_type(unit);
  if (cu_is(unit->token, ","))
    cu_fail(unit, at, "inheritance from several structs is not supported");
  if (base->kind != TYPE_RECORD) cu_fail(unit, at, "'%s' is no struct", cu_describe(unit, base));
  cu_size(unit, at, base);
  if (base->record->depth >= record->depth) record->depth = base->record->depth + 1;
  record->base = base->record;
  if (base->record->field_count) add_nameless_field(unit, record, base, "cuda_base");
}

static void parse_members(Unit *unit, void *data) {
  Definition *definition = data;
  Record *record = definition->record;
  if (cu_accept(unit, ":")) parse_base(unit, record);
  if (unit->token->packed) cu_fail(unit, record->at, "#pragma pack is not supported");
  cu_expect(unit, "{");
  while (!cu_accept(unit, "}")) parse_member(unit, record);
  cu_parse_attributes(unit, &definition->attributes);
  record->alignment = definition->attributes.alignment;
  record->packed = definition->attributes.packed;
  if (cu_in_prelude(unit, record->at)) note_lanes(unit, record);
  cu_lay_out(unit, record);
}

/* A record that fails stays declared, and gives its failure to whatever needs its contents. */
static void define_record(Unit *unit, Record *record, Specifiers attributes) {
  const Token *open = unit->token;
  while (open->kind != TOKEN_END && !cu_is(open, "{")) open = cu_skip(unit, open);
  Record *outer = unit->frame->record;
  unit->frame->record = record;
  record->failure = cu_attempt(unit, parse_members, &(Definition){record, attributes});
  unit->frame->record = outer;
  if (!record->failure) return;
  if (unit->frame->instance) cu_size(unit, record->at, cu_record_type(unit, record));
  unit->token = cu_skip(unit, open);
}

void cu_define_instance(Unit *unit, Record *record) {
  Specifiers attributes = {0};
  cu_next(unit);
  cu_parse_attributes(unit, &attributes);
  while (!cu_among(unit->token, "{ : ;") && unit->token->kind != TOKEN_END)
    unit->token = cu_skip_angles(unit, unit->token);
  if (cu_is(unit->token, ";")) return;
  record->bindings = unit->frame->bindings;
  define_record(unit, record, attributes);
}

static const Type *find_tag(Unit *unit, const Token *word, bool defining) {
  Name *tag = tag_name(unit, word);
  const Symbol *symbol = defining ? cu_find_innermost(unit, word, tag) : cu_find(unit, tag);
  if (!symbol) return NULL;
  if (symbol->failure) cu_fail_use(unit, word, word->name, symbol->failure);
  const Record *record = symbol->type->record;
  bool is_open = record == unit->frame->record;
  if (defining && (record->complete || record->members || record->failure || is_open))
    cu_fail(unit, word, "'%.80s' is defined twice", word->name->text);
  return symbol->type;
}

const Type *cu_parse_tagged(Unit *unit, const Token *keyword) {
  bool is_enum = cu_is(keyword, "enum");
  bool scoped = is_enum && (cu_accept(unit, "class") || cu_accept(unit, "struct"));
  Specifiers attributes = {0};
  cu_parse_attributes(unit, &attributes);
  if (unit->token->kind == TOKEN_WORD && cu_among(unit->token + 1, "< ::"))
    return cu_parse_specifiers(unit).type;
  const Token *word = unit->token->kind == TOKEN_WORD ? cu_next(unit) : NULL;
  cu_accept(unit, "final");
  bool defining = cu_among(unit->token, "{ :");
  if (!word && !defining) cu_fail_expected(unit, "'{'");
  const Type *type = word ? find_tag(unit, word, defining) : NULL;
  if (type && !defining) return type;
  if (is_enum) return parse_enum(unit, keyword, word, scoped);
  if (!type) {
    /* `struct node *next` in a struct declares the tag outside it. */
    Record *outer = unit->frame->record;
    if (!defining) unit->frame->record = NULL;
    type = cu_record_type(unit, cu_new_record(unit, keyword, word));
    if (word) declare_tag(unit, word, type);
    unit->frame->record = outer;
  }
  if (defining) define_record(unit, type->record, attributes);
  return type;
}
