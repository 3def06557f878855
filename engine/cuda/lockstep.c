/* Finds where threads count on a warp moving in lockstep, and keeps that meaning with barriers. */
#include "cuda/syntax.h"

enum { LOOK_AHEAD = 300 };

static size_t common_length(Unit *unit, const Token *a, const Token *b, size_t limit) {
  size_t length = 0;
  while (length < limit && a[length].name == b[length].name) length++;
  cu_spend(unit, 1 + length);
  return length;
}

static bool names_barrier(Unit *unit, const Token *token) {
  cu_spend(unit, 1);
  return cu_among(token, "__syncthreads syncthreads __syncwarp sync synchronize __syncthreads_or "
                         "__syncthreads_and __syncthreads_count reduce") ||
         strncmp(token->name->text, "__shfl", strlen("__shfl")) == 0;
}

static bool names_lane(Unit *unit, const Token *token, const Token *end) {
  for (; token < end; token++) {
    cu_spend(unit, 1);
    const Symbol *local = token->name->local;
    if (cu_is(token, "threadIdx") ||
        (local && local->value.variable && local->value.variable->lane))
      return true;
  }
  return false;
}

/* The target of a store, such as `s[i].x`. */
typedef struct Element {
  const Token *first, *end;
} Element;

/* If `read` is that of another thread, as `s[i + 1].x`, `s[1 + i].x` or `s[i ^ 1].x` are: the sign
 * that leads there. A pointer that is itself a thread's own has other threads at other indices. */
static char neighbour_sign(Unit *unit, Element element, const Token *read) {
  const Token *first = element.first, *open = first;
  size_t length = (size_t)(element.end - first), same = common_length(unit, first, read, length);
  while (open < first + same && open + open->span < first + same) open = cu_skip(unit, open);
  if (same == length || open == first + same || !cu_is(open, "[")) return 0;
  const Token *close = open + open->span, *other = read + (open - first);
  const Token *other_close = other + other->span, *after = other_close + 1;
  while (cu_among(after, "[ .")) after = cu_skip(unit, after + cu_is(after, "."));
  if (cu_is(after, "=")) return 0;
  if (open == first + 1 && names_lane(unit, first, open)) return cu_is(other + 1, "-") ? '-' : '+';
  if (!names_lane(unit, open, close)) return 0;
  if (first + same == close && cu_among(read + same, "+ - ^")) return read[same].name->text[0];
  const Token *tail = other_close - open->span;
  return other->span > open->span && cu_is(tail, "+") &&
                 common_length(unit, open + 1, tail + 1, open->span) == open->span
             ? '+'
             : 0;
}

/* The sign of the latest read of a neighbour, from the last barrier to the cursor; or 0. */
static char read_before(Unit *unit, Element element) {
  const Token *body = unit->frame->instance->function->body, *token = unit->token - 1;
  for (; token > body && element.first - token < LOOK_AHEAD; token--) {
    if (names_barrier(unit, token) && token < element.first) break;
    char sign = token->name == element.first->name ? neighbour_sign(unit, element, token) : '\0';
    if (sign) return sign;
  }
  return 0;
}

/* After the subscripts and fields that follow a name. */
static const Token *end_of_element(Unit *unit, const Token *word) {
  const Token *after = word + 1;
  while (cu_among(after, "[ .")) after = cu_skip(unit, after + cu_is(after, "."));
  return after;
}

static const Token *next_lane(Unit *unit, const Token *token, const Token *end) {
  while (token < end && !names_lane(unit, token, token + 1)) token++;
  return token;
}

/* Whether two elements depend on the thread in different ways, as s[t] and s[n - t] or s[0] do. */
static bool lanes_differ(Unit *unit, Element a, Element b) {
  for (;; a.first++, b.first++) {
    a.first = next_lane(unit, a.first, a.end);
    b.first = next_lane(unit, b.first, b.end);
    if (a.first == a.end || b.first == b.end) return (a.first == a.end) != (b.first == b.end);
    if (a.first->name != b.first->name || cu_is(a.first - 1, "-") != cu_is(b.first - 1, "-"))
      return true;
  }
}

/* Whether the name starts a read of the same __shared__ array, at another thread's place. */
static bool reads_elsewhere(Unit *unit, Element element, const Value *target, const Token *word) {
  const Symbol *local = word->kind == TOKEN_WORD ? cu_find_local(unit, word->name) : NULL;
  const Flow *pointer = local ? local->value.variable : NULL;
  bool is_alias =
      target->array && local && (pointer ? pointer->array : local->value.array) == target->array;
  const Token *after = end_of_element(unit, word);
  bool is_read = (after > word + 1 || cu_is(word - 1, "*")) && !cu_among(word - 1, ". -> &") &&
                 !cu_among(after, "= += -= *= /= %= &= |= ^= <<= >>=");
  if (!is_read || (word->name != element.first->name && !is_alias)) return false;
  /* Pointers to the starts of an array's parts are as good as arrays of their own. */
  const Token *own = element.first + cu_is(element.first, "*");
  if (word->name != own->name && !names_lane(unit, word, word + 1) &&
      !names_lane(unit, own, own + 1))
    return false;
  return lanes_differ(unit, element, (Element){word, after});
}

/* Whether a neighbour is read before the next barrier, or helper that may hold one. */
static bool read_after(Unit *unit, Element element, const Value *target) {
  const Token *body = unit->frame->instance->function->body, *token = unit->token;
  for (; token < body + body->span && token - unit->token < LOOK_AHEAD; token++) {
    const Symbol *symbol = token->name->global;
    if (names_barrier(unit, token) || (symbol && symbol->kind == SYMBOL_FUNCTION)) break;
    if (token->name == element.first->name && neighbour_sign(unit, element, token)) return true;
    if (cu_region(target->storage) == REGION_SHARED &&
        reads_elsewhere(unit, element, target, token))
      return true;
  }
  return false;
}

/* Whether the same element is written again before any barrier: later, or in a loop's next turn. */
static bool repeats_before_barrier(Unit *unit, const Token *first, const Token *sign) {
  const Statement *loop = unit->frame->loop;
  const Token *body = unit->frame->instance->function->body, *token = unit->token;
  if (loop) {
    for (token = loop->at; token < loop->end && token < unit->token + LOOK_AHEAD; token++) {
      if (names_barrier(unit, token)) return false;
    }
    return true;
  }
  size_t length = (size_t)(sign - first) + 1;
  for (int i = 0; i < LOOK_AHEAD && token < body + body->span; i++, token++) {
    if (names_barrier(unit, token)) return false;
    if (common_length(unit, first, token, length) == length) return true;
  }
  return false;
}

static bool is_suspect(Unit *unit, const Token *first, const Token *sign, const Value *target) {
  if (!target->lane || !unit->frame->instance->function->body) return false;
  if (read_after(unit, (Element){first, sign}, target)) return true;
  char neighbour = read_before(unit, (Element){first, sign});
  if (!neighbour) return false;
  /* Reading upwards between barriers is a tree reduction, which needs no help. */
  return target->type->is_volatile || unit->frame->in_lockstep || neighbour != '+' ||
         repeats_before_barrier(unit, first, sign);
}

static void warn_of_lockstep(Unit *unit, const Token *sign) {
  const char *line =
      cu_format(unit,
                "%.300s:%u:%u: warning: this store may count on a warp's lockstep, which "
                "is not kept here: add __syncwarp()\n",
                sign->place.file, sign->place.line, sign->place.column);
  cu_spend(unit, unit->warnings->length / 8);
  if (!strstr(text_string(unit->warnings), line)) text_add(unit->warnings, line);
}

bool cu_needs_lockstep(Unit *unit, const Token *first, const Token *sign, const Value *target) {
  if (!target->storage || !unit->frame->instance || cu_in_prelude(unit, sign)) return false;
  Region region = cu_region(target->storage);
  bool shared = region == REGION_SHARED, is_volatile = target->type->is_volatile;
  if (region == REGION_PRIVATE || (!shared && !is_volatile) || cu_is_indirect(target->type))
    return false;
  if (!(shared && is_volatile) && !is_suspect(unit, first, sign, target)) return false;
  const Token *body = unit->frame->instance->function->body;
  bool can_keep = !unit->frame->conditional && (cu_is_arithmetic(target->type) || cu_is(sign, "="));
  for (const Token *token = body; body && token < body + body->span; token++) {
    cu_spend(unit, 1);
    can_keep &= !cu_is(token, "goto");
  }
  if (!can_keep) warn_of_lockstep(unit, sign);
  return can_keep;
}

Value cu_lockstep_store(Unit *unit, const Token *sign, Value target, Value source) {
  if (target.type->kind == TYPE_RECORD) source = cu_convert(unit, source, target.type);
  cu_assign(unit, sign, target, source); /* only checks */
  Meeting store = {sign, .result = cu_qualified(unit, target.type, false, false)};
  Value pointer = cu_address(unit, target);
  cu_push_value(unit, &store.arguments, pointer);
  Code *old = cu_slot(unit);
  if (!cu_is(sign, "=")) {
    const char *plain = cu_format(unit, "%.*s", (int)sign->name->length - 1, sign->name->text);
    source = cu_decay(unit, source);
    source.code = cu_code(unit, "($)", source.code);
    source = cu_binary(unit, sign, plain, (Value){sign, store.result, old}, source);
  }
  cu_push_value(unit, &store.arguments, cu_convert(unit, source, store.result));
  store.old = old;
  cu_feed(unit, unit->file->thread, unit->frame->instance->divergent);
  return (Value){target.at, store.result, cu_meet(unit, store, NULL), .flow = unit->file->thread};
}
