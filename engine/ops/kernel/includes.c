/* Puts included files in place without evaluating any condition: only the driver's compiler knows
 * its own macros. A problem with an #include becomes an #error, which counts only if reached. */
#include "base/lexer.h"
#include "ops/kernel/sources.h"

#include <string.h>

enum { LARGEST_PROGRAM = 128 << 20, DEEPEST_NESTING = 64, DEEPEST_RECURSION = 4 };

/* A line that starts with #. `name` and `operand` point into it, and `end` at its line end. */
typedef struct Directive {
  const char *start, *name, *operand, *end;
} Directive;

/* One file on the stack of includes. */
typedef struct Reader {
  Sources *sources;
  SourceFile *file;
  int depth;
  bool certain;       /* reached whichever way the conditions go */
  int conditions;     /* how many are open, less the file's guard */
  bool renumbers;     /* a #line has been written, which a false condition may skip */
  const char *copied; /* the text up to here is done, and `line` is its line */
  int line;
} Reader;

static clune_status expand(Reader reader);

static bool next_directive(const char *at, Directive *directive) {
  for (at = skip_space(at); *at && *at != '#';) at = skip_space(skip_line(at));
  if (!*at) return false;
  const char *name = skip_blanks(at + 1);
  *directive = (Directive){at, name, skip_blanks(skip_word(name)), skip_line(at)};
  return true;
}

static bool opens_condition(const Directive *directive) {
  return word_is(directive->name, "if") || word_is(directive->name, "ifdef") ||
         word_is(directive->name, "ifndef");
}

static bool starts_branch(const Directive *directive) {
  return word_is(directive->name, "else") || strncmp(directive->name, "elif", 4) == 0;
}

static bool is_pragma_once(const Directive *directive) {
  return word_is(directive->name, "pragma") && word_is(directive->operand, "once");
}

/* The macro of an #ifndef, #define and #endif around the whole text, or NULL. */
static const char *enclosing_guard(const char *text) {
  Directive first, next;
  if (!next_directive(text, &first) || first.start != skip_space(text)) return NULL;
  if (!word_is(first.name, "ifndef") || !next_directive(first.end, &next)) return NULL;
  if (!word_is(next.name, "define") || !same_word(first.operand, next.operand)) return NULL;
  for (int depth = 1; next_directive(next.end, &next);) {
    depth += opens_condition(&next) - word_is(next.name, "endif");
    if (depth == 1 && starts_branch(&next)) return NULL;
    if (depth == 0) return *skip_space(next.end) ? NULL : first.operand;
  }
  return NULL;
}

static void find_guard(const Sources *sources, SourceFile *file) {
  if (file->guard.length) return;
  const char *text = text_string(&file->text), *guard = enclosing_guard(text);
  if (guard) {
    text_add_bytes(&file->guard, guard, (size_t)(skip_word(guard) - guard));
    return;
  }
  for (Directive line = {.end = text}; !file->once && next_directive(line.end, &line);)
    file->once = is_pragma_once(&line);
  size_t number = 0;
  for (const SourceFile *other = sources->files; other; other = other->next) number += other->once;
  if (file->once) text_format(&file->guard, "CLUNE_ONCE_%zu", number);
}

static void advance(Reader *reader, const char *to, bool copy) {
  if (copy) text_add_bytes(&reader->sources->whole, reader->copied, (size_t)(to - reader->copied));
  for (; reader->copied < to; reader->copied++) reader->line += *reader->copied == '\n';
}

/* Called at a line end, to number the line after it. */
static void renumber(Reader *reader) {
  text_format(&reader->sources->whole, "\n#line %d \"%s\"", reader->line + 1,
              text_string(&reader->file->label));
  reader->renumbers = true;
}

/* The text of the macro's definition, if the program so far has exactly one. */
static const char *sole_definition(const Sources *sources, const char *macro) {
  const char *found = NULL;
  for (Directive line = {.end = text_string(&sources->whole)}; next_directive(line.end, &line);) {
    if (!word_is(line.name, "define") || !same_word(macro, line.operand)) continue;
    if (found) return NULL;
    found = skip_blanks(skip_word(line.operand));
  }
  return found;
}

/* Reads "name" or <name>, with Windows' separators put right. */
static bool read_header_name(const char *operand, Text *name) {
  if (*operand != '"' && *operand != '<') return false;
  size_t length = strcspn(operand + 1, *operand == '"' ? "\"\n" : ">\n");
  for (const char *at = operand + 1; at <= operand + length; at++)
    text_add_bytes(name, *at == '\\' ? "/" : at, 1);
  return length && operand[length + 1] && operand[length + 1] != '\n';
}

static clune_status insert_file(const Reader *reader, SourceFile *file) {
  Text *whole = &reader->sources->whole;
  if (file->guard.length && (file->included || file->open)) {
    text_format(whole, "#ifndef %s\n#error cannot include this file again\n#endif",
                file->guard.bytes);
    return CLUNE_OK;
  }
  if (file->open >= DEEPEST_RECURSION || reader->depth >= DEEPEST_NESTING) {
    text_add(whole, "#error #include is nested too deeply");
    return CLUNE_OK;
  }
  return expand((Reader){reader->sources, file, reader->depth + 1,
                         reader->certain && reader->conditions == 0});
}

static clune_status include(Reader *reader, const Directive *directive) {
  Sources *sources = reader->sources;
  advance(reader, directive->start, true);
  const char *operand = directive->operand;
  if (is_word_character(*operand)) operand = sole_definition(sources, operand);
  Text name = {0};
  SourceFile *file = NULL;
  bool named = operand && read_header_name(operand, &name);
  clune_status status = text_check(&name, &sources->context->error);
  if (named && status == CLUNE_OK)
    status = sources_find(sources, reader->file, name.bytes, *operand == '"', &file);
  /* The CUDA translator skips what is left, as the host's. */
  bool kept = named && !file && sources->cuda;
  if (!named)
    text_add(&sources->whole, "#error #include needs a file name, or a macro with one definition");
  else if (!file && !kept)
    text_format(&sources->whole, "#error cannot find \"%s\": list its folder in 'include'",
                text_string(&name));
  text_free(&name);
  TRY(status);
  if (file) TRY(insert_file(reader, file));
  advance(reader, directive->end, kept);
  renumber(reader);
  return CLUNE_OK;
}

static void forget_guard(Sources *sources, const char *macro) {
  for (SourceFile *file = sources->files; file; file = file->next)
    if (same_word(macro, text_string(&file->guard))) file->included = false;
}

static clune_status obey(Reader *reader, const Directive *directive) {
  if (word_is(directive->name, "include")) return include(reader, directive);
  if (word_is(directive->name, "undef")) forget_guard(reader->sources, directive->operand);
  bool closes = word_is(directive->name, "endif"), once = is_pragma_once(directive);
  reader->conditions += opens_condition(directive) - closes;
  if (once || (reader->renumbers && (closes || starts_branch(directive)))) {
    advance(reader, directive->start, true);
    advance(reader, directive->end, !once);
    renumber(reader);
  }
  return CLUNE_OK;
}

static clune_status expand(Reader reader) {
  SourceFile *file = reader.file;
  Text *whole = &reader.sources->whole;
  Error *error = &reader.sources->context->error;
  if (whole->length + file->text.length > LARGEST_PROGRAM)
    return FAIL(error, CLUNE_BUILD, "with its includes the program is larger than %d MiB",
                LARGEST_PROGRAM >> 20);
  find_guard(reader.sources, file);
  TRY(text_check(&file->guard, error));
  if (file->once)
    text_format(whole, "#ifndef %s\n#define %s\n", file->guard.bytes, file->guard.bytes);
  text_format(whole, "#line 1 \"%s\"\n", text_string(&file->label));
  const char *text = text_string(&file->text);
  reader.copied = text;
  reader.line = 1;
  reader.conditions = file->guard.length && !file->once ? -1 : 0;
  file->included |= reader.certain;
  file->open++;
  for (Directive line = {.end = text}; next_directive(line.end, &line);) TRY(obey(&reader, &line));
  file->open--;
  /* The second line end is for a file that ends in a backslash. */
  text_format(whole, "%s\n\n%s", reader.copied, file->once ? "#endif\n" : "");
  return text_check(whole, error);
}

clune_status sources_expand(Sources *sources, SourceFile *file) {
  return expand((Reader){.sources = sources, .file = file, .certain = true});
}
