/* The parser's cursor, and declaring names. */
#include "cuda/syntax.h"

/* What CUDA has and this translator does not, by the start of its names. */
static const struct {
  const char *what, *prefixes;
} refusals[] = {
    {"textures", "tex1D tex2D tex3D texCubemap texture cudaTextureObject_t CUtexObject"},
    {"surfaces", "surf1D surf2D surf3D surfCubemap surface cudaSurfaceObject_t CUsurfObject"},
    {"floats of 8 bits or fewer", "__nv_fp8 __nv_fp6 __nv_fp4"},
    {"clusters and asynchronous copies", "this_cluster cluster_group memcpy_async __pipeline_"},
    {"CUB's scans, loads and sorts", "BlockScan BlockLoad BlockStore BlockRadixSort WarpScan"},
    {"cuRAND's generators", "curand"},
    {"tensor cores", "wmma fragment"},
    {"device-side allocations", "malloc free new delete alloca cudaMalloc cudaFree"},
    {"device-side launches", "cudaStream cudaEvent cudaDeviceSynchronize cudaLaunch"},
    {"device clocks", "clock __nanosleep"},
    {"exceptions", "try throw"},
};

const Token *cu_next(Unit *unit) {
  const Token *token = unit->token;
  cu_spend(unit, 1);
  if (token->kind == TOKEN_END) cu_fail(unit, token, "the source ends too early");
  if (!cu_in_prelude(unit, token)) unit->user_place = token->place;
  return unit->token++;
}

bool cu_accept(Unit *unit, const char *text) {
  return cu_is(unit->token, text) && cu_next(unit);
}

void cu_fail_expected(Unit *unit, const char *what) {
  const Token *token = unit->token;
  if (token->kind == TOKEN_END) cu_fail(unit, token, "expected %s at the end", what);
  cu_fail(unit, token, "expected %s before '%.80s'", what, token->name->text);
}

void cu_expect(Unit *unit, const char *text) {
  if (!cu_accept(unit, text)) cu_fail_expected(unit, cu_format(unit, "'%s'", text));
}

const Token *cu_expect_word(Unit *unit) {
  if (unit->token->kind != TOKEN_WORD) cu_fail_expected(unit, "a name");
  return cu_next(unit);
}

const Token *cu_skip(Unit *unit, const Token *token) {
  cu_spend(unit, 1);
  return token->kind == TOKEN_END ? token : token + token->span + 1;
}

/* A plain word such as `half` must match whole, or `halfway` would be blamed on it. */
static bool matches_prefix(const Name *name, const char *prefixes) {
  while (*prefixes) {
    size_t length = strcspn(prefixes, " ");
    bool plain = strspn(prefixes, "abcdefghijklmnopqrstuvwxyz") == length;
    if (strncmp(name->text, prefixes, length) == 0) {
      char next = name->text[length];
      if (!plain || next < 'a' || next > 'z') return true;
    }
    prefixes += length + (prefixes[length] == ' ');
  }
  return false;
}

void cu_fail_undeclared(Unit *unit, const Token *word) {
  const Name *name = word->name;
  if (name->skipped) cu_fail_use(unit, word, name, name->skipped);
  if (cu_among(word, "asm __asm __asm__"))
    cu_fail(unit, word, "inline PTX ('asm') is not supported");
  for (size_t i = 0; i < COUNT_OF(refusals); i++)
    if (matches_prefix(name, refusals[i].prefixes) ||
        (word > unit->tokens.items + 1 && word < unit->tokens.items + unit->tokens.count &&
         cu_is(word - 1, "::") && matches_prefix(word[-2].name, refusals[i].prefixes)))
      cu_fail(unit, word, "%s are not supported ('%.80s')", refusals[i].what, name->text);
  if (unit->missing_header)
    cu_fail(unit, word, "'%.80s' is not declared, and %.200s was not found", name->text,
            unit->missing_header);
  cu_fail(unit, word, "'%.80s' is not declared, or not supported", name->text);
}

const char *cu_serial(Unit *unit) {
  return cu_number(unit, ++unit->file->serial);
}

const char *cu_spelling(Unit *unit, const Name *name) {
  return cu_format(unit, "%s_", name->text);
}

const char *cu_unique_spelling(Unit *unit, const Name *name) {
  const char *text = !name ? "anonymous" : strchr(name->text, ' ') ? "operator" : name->text;
  return cu_format(unit, "%.80s_c%s", text, cu_serial(unit));
}

static Symbol *new_symbol(Unit *unit, SymbolKind kind, const Token *at, Name *name) {
  Symbol *symbol = CU_NEW(unit, Symbol);
  *symbol = (Symbol){kind, at, name, at->home};
  return symbol;
}

Symbol *cu_declare_member(Unit *unit, Record *record, SymbolKind kind, const Token *at,
                          Name *name) {
  Symbol *symbol = new_symbol(unit, kind, at, name);
  symbol->next = record->members;
  return record->members = symbol;
}

static Symbol *declare_global(Unit *unit, Symbol *symbol) {
  Name *name = symbol->name;
  if (cu_in_prelude(unit, symbol->at)) return name->builtin = symbol;
  Symbol **link = &name->global;
  for (; *link && (*link)->home != symbol->home; link = &(*link)->rival) cu_spend(unit, 1);
  if (*link) symbol->rival = (*link)->rival;
  return *link = symbol;
}

static bool in_record_scope(const Frame *frame) {
  return frame->record && (!frame->instance || !frame->record->complete);
}

static Symbol *declare(Unit *unit, SymbolKind kind, const Token *at, Name *name, const Type *type) {
  Frame *frame = unit->frame;
  Symbol *symbol = in_record_scope(frame) ? cu_declare_member(unit, frame->record, kind, at, name)
                                          : new_symbol(unit, kind, at, name);
  symbol->type = type;
  if (in_record_scope(frame)) return symbol;
  if (!frame->instance) return declare_global(unit, symbol);
  symbol->frame = frame;
  symbol->shadowed = name->local;
  symbol->next = frame->locals;
  return frame->locals = name->local = symbol;
}

Symbol *cu_declare(Unit *unit, SymbolKind kind, const Token *at, Name *name) {
  return declare(unit, kind, at, name, cu_basic(TYPE_VOID));
}

void cu_declare_type(Unit *unit, const Token *at, Name *name, const Type *type) {
  declare(unit, SYMBOL_TYPE, at, name, type);
}

Symbol *cu_find_innermost(Unit *unit, const Token *at, const Name *name) {
  const Frame *frame = unit->frame;
  if (in_record_scope(frame)) {
    Symbol *member = frame->record->members;
    for (; member && member->name != name; member = member->next) cu_spend(unit, 1);
    return member;
  }
  if (!frame->instance && cu_in_prelude(unit, at)) return name->builtin;
  if (!frame->instance) {
    Symbol *symbol = name->global;
    for (; symbol && symbol->home != at->home; symbol = symbol->rival) cu_spend(unit, 1);
    return symbol;
  }
  if (!cu_find_local(unit, name)) return NULL;
  for (Symbol *local = frame->locals; local != frame->scope_start; local = local->next) {
    cu_spend(unit, 1);
    if (local->name == name) return local;
  }
  return NULL;
}

Symbol *cu_open_scope(Unit *unit) {
  Symbol *outer = unit->frame->scope_start;
  unit->frame->scope_start = unit->frame->locals;
  return outer;
}

void cu_close_scope(Unit *unit, Symbol *outer) {
  Frame *frame = unit->frame;
  for (; frame->locals != frame->scope_start; frame->locals = frame->locals->next)
    frame->locals->name->local = frame->locals->shadowed;
  frame->scope_start = outer;
}

/* The frame is in the arena, since the locals of one that fails go on pointing to it. */
Bookmark cu_visit(Unit *unit, Frame frame, const Token *token) {
  Bookmark bookmark = {unit->frame, unit->token, unit->stop};
  unit->frame = memcpy(CU_NEW(unit, Frame), &frame, sizeof frame);
  unit->token = token;
  unit->stop = NULL;
  return bookmark;
}

void cu_return(Unit *unit, Bookmark bookmark) {
  unit->frame->scope_start = NULL;
  cu_close_scope(unit, NULL);
  unit->frame = bookmark.frame;
  unit->token = bookmark.token;
  unit->stop = bookmark.stop;
}
