/* One translation: its memory, names, tokens and output fragments.
 *
 * Everything is allocated from one arena and charged to a budget that is linear in the input. A
 * failure unwinds by longjmp to cuda_translate, or to the declaration being tried; it never passes
 * through a caller's frames, and there is nothing to release on the way. */
#ifndef CUDA_UNIT_H
#define CUDA_UNIT_H

#include "cuda/cuda.h"

#include <setjmp.h>
#include <string.h>

typedef struct Unit Unit;
typedef struct Symbol Symbol;

typedef struct Place {
  const char *file;
  uint32_t line, column;
} Place;

typedef struct Failure {
  Place place;
  const char *cause;
  bool is_mismatch; /* one that C++ lets rule out a template, rather than be an error */
} Failure;

/* The spelling of a token, stored once, with all that it currently stands for. */
typedef struct Name {
  const char *text;
  size_t length;
  struct Name *next;
  struct Macro *macro;
  Symbol *local, *global, *builtin;
  const struct Name *alias; /* of a namespace */
  bool names_template, names_namespace;
  bool opened;            /* a namespace that a `using` has named */
  const Failure *skipped; /* why a file-scope declaration of it was left out */
  unsigned specifier;     /* its Specifier bit, if it is such a keyword */
} Name;

typedef enum TokenKind {
  TOKEN_END,
  TOKEN_WORD,
  TOKEN_NUMBER,
  TOKEN_STRING,
  TOKEN_CHARACTER,
  TOKEN_SIGN,
  TOKEN_MACRO_END /* where the named macro may be expanded again */
} TokenKind;

typedef struct Namespace {
  const Name *name;
  const struct Namespace *outer;
} Namespace;

typedef struct Token {
  Name *name;
  const Namespace *home; /* NULL outside any */
  Place place;
  uint32_t span; /* from an opening bracket to its partner */
  TokenKind kind;
  bool spaced, starts_line, painted;
  bool joined;           /* a > that is the first half of a >> */
  bool unrolled, packed; /* by a #pragma */
} Token;

typedef struct Tokens {
  Token *items;
  size_t count, capacity;
} Tokens;

struct Unit {
  struct ArenaBlock *arena;
  size_t budget;
  int depth;
  jmp_buf *abandon, *recover;
  bool out_of_memory;
  Failure failure;

  Name **names;
  size_t name_slots;
  Tokens tokens;              /* the prelude's, then the user's, preprocessed */
  size_t prelude_tokens;      /* how many are the prelude's */
  const Token *token;         /* the parser's cursor */
  const Token *stop;          /* the > that ends the template arguments in hand */
  Place user_place;           /* blamed for what fails inside the prelude */
  const char *missing_header; /* the first "header" that was skipped */
  bool in_directive;          /* integers are 64 bits wide in #if */
  Text *warnings;

  struct Frame *frame;
  struct FileScope *file;
};

/* unit.c */

/* Zeroed, and never NULL. */
void *cu_allocate(Unit *unit, size_t bytes);
#define CU_NEW(unit, Struct) ((Struct *)cu_allocate(unit, sizeof(Struct)))
/* Gives an array that holds `items` and has room for one more. */
void *cu_grow(Unit *unit, void *items, size_t count, size_t *capacity, size_t item_size);
void cu_free_arena(struct ArenaBlock *arena);
/* Charges for work that allocates nothing. */
void cu_spend(Unit *unit, size_t steps);
/* Brackets every recursion, to bound the stack. */
void cu_descend(Unit *unit, const Token *at);
void cu_ascend(Unit *unit);

char *cu_format(Unit *unit, const char *format, ...) PRINTF_LIKE(2, 3);
Name *cu_intern(Unit *unit, const char *text, size_t length);
Name *cu_name(Unit *unit, const char *text);
void cu_push(Unit *unit, Tokens *tokens, Token token);

_Noreturn void cu_fail(Unit *unit, const Token *at, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void cu_mismatch(Unit *unit, const Token *at, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void cu_raise(Unit *unit, const Failure *failure);
/* A failure to keep for later. */
const Failure *cu_failure(Unit *unit, const Token *at, const char *cause);
/* For a use of `name`, whose declaration failed with `failure`. */
_Noreturn void cu_fail_use(Unit *unit, const Token *at, const Name *name, const Failure *failure);
/* Runs `action` and gives its failure, or NULL. Running out of memory or budget is not caught. */
const Failure *cu_attempt(Unit *unit, void (*action)(Unit *unit, void *data), void *data);

static inline bool cu_is(const Token *token, const char *text) {
  return token->name->text[0] == text[0] && strcmp(token->name->text, text) == 0;
}

/* Whether the token is one of `words`, which are separated by spaces. */
bool cu_among(const Token *token, const char *words);

static inline bool cu_in_prelude(const Unit *unit, const Token *token) {
  return (uintptr_t)token - (uintptr_t)unit->tokens.items < unit->prelude_tokens * sizeof(Token);
}

/* lexer.c */

typedef struct Lexer {
  const char *at, *end, *line_start;
  Place place;
  bool starts_line;
} Lexer;

Lexer cu_lexer(Unit *unit, const char *source, size_t length, const char *file);
Token cu_lex(Unit *unit, Lexer *lexer);

/* macro.c and preprocess.c */

/* `line` is what follows `#define`, and ends in TOKEN_END. */
void cu_define(Unit *unit, const Token *line);
void cu_expand(Unit *unit, const Token *tokens, size_t count, Tokens *output);
/* Appends to unit->tokens. */
void cu_preprocess(Unit *unit, const char *source, size_t length, const char *file);
/* Makes two tokens of each >>, which may close two lists of template arguments. */
void cu_split_shifts(Unit *unit, Tokens *tokens);
/* Does that, sets every span, and appends TOKEN_END. */
void cu_pair_brackets(Unit *unit, Tokens *tokens);

/* code.c: output as a tree, so that wrapping costs nothing and parts can be decided late. */

typedef struct Code {
  const char *format;
  const void *parts[];
} Code;

/* In `format`, $ takes a Code (or NULL), @ a string, ` a Space, and ^ a Token whose line the output
 * moves to. All are read only when the code is printed. */
Code *cu_code(Unit *unit, const char *format, ...);
/* Empty until parts[0] is set to a Code. */
Code *cu_slot(Unit *unit);
void cu_append(Unit *unit, const Code **list, const Code *more);
void cu_append_item(Unit *unit, const Code **list, const Code *item);
const char *cu_number(Unit *unit, uint64_t number);
void cu_print(Unit *unit, const Code *code, Text *text);

#endif
