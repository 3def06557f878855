/* Reads "float x, const int *table" and the names of types. */
#include "base/lexer.h"
#include "ops/snippet/operation.h"

#include <stdio.h>
#include <string.h>

enum { MOST_ALIASES = 8 };

typedef struct Parser {
  clune_context *context;
  const clune_operation_desc *desc;
  const char *field, *text;
} Parser;

/* Some words, with one space between them. */
typedef struct Words {
  char text[2 * LONGEST_NAME + 2];
  bool constant, pointer;
} Words;

static const struct {
  const char *spelling;
  clune_dtype dtype;
} other_spellings[] = {
    {"signed char", CLUNE_INT8},      {"unsigned char", CLUNE_UINT8},
    {"unsigned short", CLUNE_UINT16}, {"unsigned", CLUNE_UINT32},
    {"unsigned int", CLUNE_UINT32},   {"unsigned long", CLUNE_UINT64},
    {"long long", CLUNE_INT64},       {"unsigned long long", CLUNE_UINT64},
};

static bool is_qualifier(const char *at) {
  static const char *const ignored[] = {"global", "__global", "restrict", "__restrict", "volatile"};
  for (size_t i = 0; i < COUNT_OF(ignored); i++)
    if (word_is(at, ignored[i])) return true;
  return false;
}

/* Stops at the first character that is no part of a declaration, or at a word with no room. */
static const char *read_words(const char *at, Words *words) {
  *words = (Words){0};
  size_t used = 0;
  for (at = skip_space(at); is_word_character(*at) || (*at == '*' && !words->pointer);
       at = skip_space(skip_token(at))) {
    size_t length = (size_t)(skip_token(at) - at);
    if (*at == '*') {
      words->pointer = true;
    } else if (word_is(at, "const")) {
      words->constant |= !words->pointer;
    } else if (!is_qualifier(at)) {
      if (length > LONGEST_NAME || used + length + 2 > sizeof words->text) break;
      if (used) words->text[used++] = ' ';
      memcpy(words->text + used, at, length);
      used += length;
    }
  }
  return at;
}

/* Cuts off the last word; NULL if there is only one. */
static const char *take_name(Words *words) {
  char *space = strrchr(words->text, ' ');
  if (!space) return NULL;
  *space = '\0';
  return space + 1;
}

static bool find_builtin_type(const char *spelling, Type *type) {
  static const int vector_sizes[] = {2, 3, 4, 8, 16};
  *type = (Type){clune_dtype_named(spelling)};
  /* OpenCL's vectors come first: its int8 and int16 are not the dtypes of those names. */
  for (clune_dtype dtype = CLUNE_INT8; dtype <= CLUNE_FLOAT64; dtype++) {
    if (strcmp(spelling, dtype_table[dtype].part) == 0) type->dtype = dtype;
    for (size_t i = 0; i < COUNT_OF(vector_sizes); i++)
      if (strcmp(spelling, dtype_kernel_type(dtype, vector_sizes[i]).text) == 0)
        *type = (Type){dtype, vector_sizes[i]};
  }
  for (size_t i = 0; i < COUNT_OF(other_spellings); i++)
    if (strcmp(spelling, other_spellings[i].spelling) == 0) type->dtype = other_spellings[i].dtype;
  return type->dtype != CLUNE_AUTO;
}

/* Replaces a name that a define, or a plain typedef in the preamble, gives to a type. */
static bool expand_alias(const clune_operation_desc *desc, Words *words) {
  Words found;
  for (size_t i = 0; i < desc->define_count; i++) {
    const clune_define *define = &desc->defines[i];
    if (!define->code || strcmp(define->name, words->text) != 0) continue;
    if (*read_words(define->code, &found) || found.pointer) return false;
    *words = found;
    return true;
  }
  for (const char *at = desc->preamble; at && (at = find_word(at, "typedef"));) {
    at = read_words(skip_word(at), &found);
    const char *name = take_name(&found);
    if (*at != ';' || found.pointer || !name || strcmp(name, words->text) != 0) continue;
    *words = found;
    return true;
  }
  return false;
}

static bool is_in_preamble(const clune_operation_desc *desc, const char *spelling) {
  const char *space = strrchr(spelling, ' ');
  return desc->preamble && find_word(desc->preamble, space ? space + 1 : spelling);
}

static clune_status resolve_type(const Parser *parser, const Words *written, Type *type) {
  Words words = *written;
  for (int depth = 0; depth < MOST_ALIASES && expand_alias(parser->desc, &words);) depth++;
  if (strcmp(words.text, "Real_t") == 0) {
    *type = (Type){parser->context->settings.default_float};
  } else if (strcmp(words.text, "bfloat16") == 0 ||
             (strcmp(words.text, "half") == 0 && !is_in_preamble(parser->desc, "half"))) {
    return INVALID(parser->context,
                   "%s: '%s' is computed as float: write that, which takes such arrays too",
                   parser->field, written->text);
  } else if (!find_builtin_type(words.text, type)) {
    if (!written->pointer || strlen(written->text) > LONGEST_NAME ||
        !is_in_preamble(parser->desc, written->text))
      return INVALID(parser->context,
                     "%s: '%s' is not a type such as float, int, long, uchar, bool or float2",
                     parser->field, written->text);
    memcpy(type->spelling, written->text, strlen(written->text) + 1);
    return CLUNE_OK;
  }
  TRY(context_resolve_dtype(parser->context, &type->dtype));
  TypeName name = dtype_kernel_type(type->dtype, type->components ? type->components : 1);
  snprintf(type->spelling, sizeof type->spelling, "%s",
           type->dtype == CLUNE_BOOL ? "bool" : name.text);
  return CLUNE_OK;
}

/* One element of an array is a scalar, or a pair of floats that is a complex number. */
static clune_status as_element(const Parser *parser, Variable *variable) {
  Type *type = &variable->type;
  if (type->components == 2 && dtype_is_inexact(type->dtype)) {
    type->dtype = dtype_complex(type->dtype);
    type->components = 0;
  }
  if (!type->components) return CLUNE_OK;
  return INVALID(parser->context,
                 "%s: '%s %s' is a vector of %d, and an element is one number; write %s for that, "
                 "or read vectors through a pointer",
                 parser->field, type->spelling, variable->name, type->components,
                 strcmp(type->spelling, "int8") == 0     ? "char"
                 : strcmp(type->spelling, "uint8") == 0  ? "uchar"
                 : strcmp(type->spelling, "int16") == 0  ? "short"
                 : strcmp(type->spelling, "uint16") == 0 ? "ushort"
                                                         : dtype_table[type->dtype].part);
}

static clune_status parse_variable(const Parser *parser, const char **at, Variable *variable) {
  const char *start = skip_space(*at);
  Words words;
  *at = read_words(start, &words);
  const char *name = take_name(&words);
  if ((**at && **at != ',') || !name || is_digit(*name))
    return INVALID(parser->context,
                   "%s: expected a type and a name, such as 'float x' or 'const int *table', at "
                   "'%.*s' in \"%.200s\"",
                   parser->field, (int)strcspn(start, ",\n"), start, parser->text);
  *variable = (Variable){.pointer = words.pointer, .writable = words.pointer && !words.constant};
  memcpy(variable->name, name, strlen(name) + 1);
  TRY(resolve_type(parser, &words, &variable->type));
  return variable->pointer ? CLUNE_OK : as_element(parser, variable);
}

clune_status parse_variables(clune_context *context, const clune_operation_desc *desc,
                             const char *field, const char *text, Variables *variables) {
  Parser parser = {context, desc, field, text};
  for (const char *at = text ? text : ""; *skip_space(at); at += *at == ',') {
    if (variables->count == CLUNE_MAX_OPERATION_INPUTS)
      return INVALID(context, "%s: there may be at most %d", field, CLUNE_MAX_OPERATION_INPUTS);
    TRY(parse_variable(&parser, &at, &variables->list[variables->count++]));
  }
  return CLUNE_OK;
}

clune_status parse_type(clune_context *context, const clune_operation_desc *desc, const char *text,
                        Type *type) {
  Words words;
  if (*read_words(text, &words) || words.pointer)
    return INVALID(context, "type: '%.200s' is not a type such as float, int or float2", text);
  return resolve_type(&(Parser){context, desc, "type", text}, &words, type);
}
