#include "cuda/unit.h"

#include "base/hash.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The fuzzer gives each allocation a block of its own, so that a sanitizer can see its ends. */
#ifdef CUDA_EXACT_ARENA
enum { BLOCK_BYTES = 8 };
#else
enum { BLOCK_BYTES = 1 << 18 };
#endif
enum { STEP_COST = 8, DEPTH_LIMIT = 400 };

typedef struct ArenaBlock {
  struct ArenaBlock *next;
  size_t used, size;
  _Alignas(8) char bytes[];
} ArenaBlock;

static void charge(Unit *unit, size_t cost) {
  if (cost > unit->budget) {
    unit->failure = (Failure){unit->user_place, "the source expands to too much code"};
    longjmp(*unit->abandon, 1);
  }
  unit->budget -= cost;
}

void cu_spend(Unit *unit, size_t steps) {
  charge(unit, steps * STEP_COST);
}

void *cu_allocate(Unit *unit, size_t bytes) {
  bytes = (bytes + 7) & ~(size_t)7;
  charge(unit, bytes);
  ArenaBlock *block = unit->arena;
  if (!block || bytes > block->size - block->used) {
    size_t size = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
    block = malloc(sizeof *block + size);
    if (!block) {
      unit->out_of_memory = true;
      longjmp(*unit->abandon, 1);
    }
    *block = (ArenaBlock){unit->arena, 0, size};
    unit->arena = block;
  }
  block->used += bytes;
  return memset(block->bytes + block->used - bytes, 0, bytes);
}

void *cu_grow(Unit *unit, void *items, size_t count, size_t *capacity, size_t item_size) {
  if (count < *capacity) return items;
  *capacity = 2 * count + 4;
  void *larger = cu_allocate(unit, *capacity * item_size);
  return count ? memcpy(larger, items, count * item_size) : larger;
}

void cu_free_arena(ArenaBlock *arena) {
  while (arena) {
    ArenaBlock *next = arena->next;
    free(arena);
    arena = next;
  }
}

void cu_descend(Unit *unit, const Token *at) {
  if (++unit->depth > DEPTH_LIMIT) cu_fail(unit, at, "this is nested too deeply");
}

void cu_ascend(Unit *unit) {
  unit->depth--;
}

char *cu_format(Unit *unit, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = cu_allocate(unit, size);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

Name *cu_intern(Unit *unit, const char *text, size_t length) {
  cu_spend(unit, length / STEP_COST);
  Name **slot = &unit->names[hash_bytes(text, length, 0) % unit->name_slots];
  for (Name *name = *slot; name; name = name->next) {
    cu_spend(unit, 1 + length / 64);
    if (name->length == length && memcmp(name->text, text, length) == 0) return name;
  }
  Name *name = CU_NEW(unit, Name);
  *name = (Name){memcpy(cu_allocate(unit, length + 1), text, length), length, *slot};
  return *slot = name;
}

Name *cu_name(Unit *unit, const char *text) {
  return cu_intern(unit, text, strlen(text));
}

void cu_push(Unit *unit, Tokens *tokens, Token token) {
  cu_spend(unit, 1);
  tokens->items = cu_grow(unit, tokens->items, tokens->count, &tokens->capacity, sizeof token);
  tokens->items[tokens->count++] = token;
}

bool cu_among(const Token *token, const char *words) {
  const Name *name = token->name;
  while (*words) {
    size_t length = 0;
    while (words[length] && words[length] != ' ') length++;
    if (length == name->length && memcmp(words, name->text, length) == 0) return true;
    words += length + (words[length] == ' ');
  }
  return false;
}

void cu_raise(Unit *unit, const Failure *failure) {
  unit->failure = *failure;
  longjmp(*unit->recover, 1);
}

PRINTF_LIKE(3, 0)
static Failure make_failure(Unit *unit, const Token *at, const char *format, va_list arguments) {
  char cause[512];
  vsnprintf(cause, sizeof cause, format, arguments);
  bool blame_user = cu_in_prelude(unit, at) && unit->user_place.column;
  return (Failure){blame_user ? unit->user_place : at->place, cu_format(unit, "%s", cause)};
}

void cu_fail(Unit *unit, const Token *at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Failure failure = make_failure(unit, at, format, arguments);
  va_end(arguments);
  cu_raise(unit, &failure);
}

void cu_mismatch(Unit *unit, const Token *at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Failure failure = make_failure(unit, at, format, arguments);
  va_end(arguments);
  failure.is_mismatch = true;
  cu_raise(unit, &failure);
}

const Failure *cu_failure(Unit *unit, const Token *at, const char *cause) {
  Failure *failure = CU_NEW(unit, Failure);
  *failure = (Failure){at->place, cause};
  return failure;
}

void cu_fail_use(Unit *unit, const Token *at, const Name *name, const Failure *failure) {
  const char *cause =
      cu_format(unit, "%.2000s\n%.1000s:%u:%u: note: '%.80s' is needed here", failure->cause,
                at->place.file, at->place.line, at->place.column, name->text);
  bool is_noted = strstr(failure->cause, "is needed here") && strlen(failure->cause) > 600;
  cu_raise(unit, is_noted ? failure : &(Failure){failure->place, cause});
}

const Failure *cu_attempt(Unit *unit, void (*action)(Unit *unit, void *data), void *data) {
  jmp_buf here, *outer = unit->recover;
  struct Frame *frame = unit->frame;
  const Token *stop = unit->stop;
  int depth = unit->depth;
  unit->recover = &here;
  if (setjmp(here) == 0) {
    action(unit, data);
    unit->recover = outer;
    return NULL;
  }
  unit->recover = outer;
  unit->frame = frame;
  unit->stop = stop;
  unit->depth = depth;
  return memcpy(CU_NEW(unit, Failure), &unit->failure, sizeof(Failure));
}
