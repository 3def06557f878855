/* Literals, integer arithmetic at translation time, and printf. */
#include "cuda/syntax.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static int bits_of(TypeKind kind) {
  return kind >= TYPE_LONG ? 64 : kind >= TYPE_INT ? 32 : kind >= TYPE_SHORT ? 16 : 8;
}

static int64_t wrap(TypeKind kind, uint64_t value) {
  if (kind == TYPE_BOOL) return value != 0;
  uint64_t sign = (uint64_t)1 << (bits_of(kind) - 1);
  value &= sign | (sign - 1);
  return (int64_t)(cu_is_unsigned(cu_basic(kind)) ? value : (value ^ sign) - sign);
}

Value cu_integer(Unit *unit, const Token *at, TypeKind kind, int64_t integer) {
  static const char *const suffixes[] = {"", "U", "L", "UL"};
  const Type *type = cu_basic(kind);
  integer = wrap(kind, (uint64_t)integer);
  const char *digits = cu_number(unit, (uint64_t)integer);
  const Code *code = kind >= TYPE_INT && integer >= 0
                         ? cu_code(unit, "@@", digits, suffixes[kind - TYPE_INT])
                         : cu_code(unit, "(($)@UL)", cu_spell(unit, type, NULL), digits);
  return (Value){at, type, code, .integer = integer, .constant = true};
}

static bool fold_comparison(const char *sign, bool is_unsigned, int64_t a, int64_t b) {
  bool less = is_unsigned ? (uint64_t)a < (uint64_t)b : a < b;
  if (sign[0] == '=' || sign[0] == '!') return (a == b) == (sign[0] == '=');
  return a == b ? sign[1] == '=' : less == (sign[0] == '<');
}

static bool fold_division(char sign, bool is_unsigned, int64_t a, int64_t b, int64_t *result) {
  if (b == 0 || (!is_unsigned && a == INT64_MIN && b == -1)) return false;
  if (is_unsigned)
    *result = (int64_t)(sign == '/' ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b);
  else
    *result = sign == '/' ? a / b : a % b;
  return true;
}

bool cu_fold(const char *sign, const Type *type, int64_t a, int64_t b, int64_t *result) {
  uint64_t x = (uint64_t)a, y = (uint64_t)b;
  bool is_unsigned = cu_is_unsigned(type), shift = sign[0] == sign[1] && sign[0] != '=';
  if (shift && y >= (uint64_t)bits_of(type->kind)) return false;
  switch (sign[0]) {
  case '+': x += y; break;
  case '-': x -= y; break;
  case '*': x *= y; break;
  case '&': x &= y; break;
  case '|': x |= y; break;
  case '^': x ^= y; break;
  case '/':
  case '%': return fold_division(sign[0], is_unsigned, a, b, result);
  default:
    x = !shift                  ? fold_comparison(sign, is_unsigned, a, b)
        : sign[0] == '<'        ? x << y
        : is_unsigned || a >= 0 ? x >> y
                                : ~(~x >> y);
  }
  *result = (int64_t)x;
  return true;
}

static unsigned digit_of(char c) {
  if (c >= '0' && c <= '9') return (unsigned)(c - '0');
  return (c | 32) >= 'a' && (c | 32) <= 'f' ? (unsigned)((c | 32) - 'a' + 10) : 99;
}

static Value parse_integer(Unit *unit, const Token *token, const char *text, unsigned base) {
  uint64_t value = 0;
  for (; digit_of(*text) < base; text++) {
    if (value > (UINT64_MAX - digit_of(*text)) / base)
      cu_fail(unit, token, "this number is too large");
    value = value * base + digit_of(*text);
  }
  if (text[strspn(text, "uUlL")])
    cu_fail(unit, token, "'%.80s' is not a number", token->name->text);
  bool is_unsigned = strpbrk(text, "uU");
  TypeKind kind = strpbrk(text, "lL") || unit->in_directive ? TYPE_LONG : TYPE_INT;
  for (; kind < TYPE_ULONG; kind++) {
    bool allowed = cu_is_unsigned(cu_basic(kind)) ? is_unsigned || base != 10 : !is_unsigned;
    if (allowed && wrap(kind, value) == (int64_t)value && value <= INT64_MAX) break;
  }
  return cu_integer(unit, token, kind, (int64_t)value);
}

Value cu_known_real(Value value, double real) {
  value.is_real = real >= -FLT_MAX && real <= FLT_MAX;
  if (value.is_real) value.real = value.type->kind == TYPE_FLOAT ? (float)real : real;
  return value;
}

Value cu_real_literal(Unit *unit, Value value) {
  int exponent = 0;
  uint64_t mantissa = (uint64_t)ldexp(frexp(fabs(value.real), &exponent), DBL_MANT_DIG);
  const char *text =
      cu_format(unit, "(%s0x%" PRIx64 "p%d%s)", signbit(value.real) ? "-" : "", mantissa,
                exponent - DBL_MANT_DIG, value.type->kind == TYPE_FLOAT ? "f" : "");
  return (Value){value.at, value.type, cu_code(unit, "@", text), .real = value.real,
                 .is_real = true};
}

bool cu_real_of(const Value *value, const Type *type, double *real) {
  if (!value->is_real && !(value->constant && value->integer == (int32_t)value->integer))
    return false;
  *real = value->is_real ? value->real : (double)value->integer;
  if (type->kind == TYPE_FLOAT) *real = (float)*real;
  return true;
}

/* Reads the digits without their point, which strtod would take from the locale. */
static Value read_decimal(Unit *unit, Value value, const char *text) {
  size_t whole = strspn(text, "0123456789");
  const char *fraction = text + whole + (text[whole] == '.');
  size_t places = strspn(fraction, "0123456789");
  long exponent = (fraction[places] | 32) == 'e' ? strtol(fraction + places + 1, NULL, 10) : 0;
  if (whole + places > 100 || labs(exponent / 100) > 0) return value;
  const char *plain = cu_format(unit, "%.*s%.*se%ld", (int)whole, text, (int)places, fraction,
                                exponent - (long)places);
  return cu_known_real(value,
                       value.type->kind == TYPE_FLOAT ? strtof(plain, NULL) : strtod(plain, NULL));
}

/* A float goes to the compiler as it was written, so no locale and no rounding of ours touch it. */
static Value parse_number(Unit *unit, const Token *token) {
  char *text = cu_allocate(unit, token->name->length + 1), *end = text;
  for (const char *c = token->name->text; *c; c++)
    if (*c != '\'') *end++ = *c;
  unsigned base = text[0] != '0' ? 10 : (text[1] | 32) == 'x' ? 16 : (text[1] | 32) == 'b' ? 2 : 8;
  if (!strpbrk(text, base == 16 ? ".pP" : ".eE"))
    return parse_integer(unit, token, text + (base == 16 || base == 2 ? 2 : 0), base);
  if ((end[-1] | 32) == 'l') end[-1] = '\0';
  Value value = {token, cu_basic((end[-1] | 32) == 'f' ? TYPE_FLOAT : TYPE_DOUBLE),
                 cu_code(unit, "@", text)};
  return base == 16 ? value : read_decimal(unit, value, text);
}

static unsigned read_character(const char **text) {
  static const char escapes[] = "n\nt\tr\ra\ab\bf\fv\ve\033";
  unsigned value = (unsigned char)*(*text)++;
  if (value != '\\' || !**text) return value;
  unsigned base = **text == 'x' ? 16 : 8;
  *text += base == 16;
  if (base == 8 && digit_of(**text) >= 8) {
    const char *escape = (unsigned char)**text >= 'a' ? strchr(escapes, **text) : NULL;
    return (unsigned char)(escape ? (++*text, escape[1]) : *(*text)++);
  }
  value = 0;
  for (int count = 0; digit_of(**text) < base && (base == 16 || count < 3); count++)
    value = value * base + digit_of(*(*text)++);
  return value & 255;
}

/* The bytes of the strings at the cursor, joined. */
static char *read_strings(Unit *unit, size_t *length) {
  size_t size = 1;
  for (const Token *token = unit->token; token->kind == TOKEN_STRING; token++)
    size += token->name->length;
  char *bytes = cu_allocate(unit, size), *out = bytes;
  while (unit->token->kind == TOKEN_STRING) {
    const Token *token = cu_next(unit);
    if (token->name->text[0] == 'R') cu_fail(unit, token, "raw strings are not supported");
    const char *text = token->name->text + 1;
    while (*text && *text != '"') *out++ = (char)read_character(&text);
    if (!*text) cu_fail(unit, token, "this string is never closed");
  }
  *length = (size_t)(out - bytes);
  return bytes;
}

static Value string_value(Unit *unit, const Token *at, const char *bytes, size_t length) {
  char *text = cu_allocate(unit, 4 * length + 1), *out = text;
  for (size_t i = 0; i < length; i++) {
    unsigned char c = (unsigned char)bytes[i];
    bool plain = c >= ' ' && c < 127 && !strchr("\"\\?", c);
    *out++ = (char)(plain ? c : '\\');
    for (int shift = 6; !plain && shift >= 0; shift -= 3) *out++ = (char)('0' + (c >> shift & 7));
  }
  const Type *character = cu_qualified(unit, cu_basic(TYPE_CHAR), true, false);
  return (Value){at, cu_array(unit, at, character, (int64_t)length + 1),
                 cu_code(unit, "\"@\"", text), cu_space(unit, REGION_CONSTANT)};
}

Value cu_parse_literal(Unit *unit) {
  const Token *token = unit->token;
  if (token->kind == TOKEN_NUMBER) return parse_number(unit, cu_next(unit));
  if (token->kind == TOKEN_STRING) {
    size_t length;
    const char *bytes = read_strings(unit, &length);
    return string_value(unit, token, bytes, length);
  }
  const char *text = cu_next(unit)->name->text + 1;
  unsigned character = *text ? read_character(&text) : 0;
  if (strcmp(text, "'") != 0) cu_fail(unit, token, "expected one character between these quotes");
  return cu_integer(unit, token, TYPE_CHAR, character);
}

typedef struct Format {
  const char *in;
  char *out;
} Format;

/* Copies up to the end of the next conversion, and gives the kind that it prints; void at the end.
 * OpenCL has `l` for all 64-bit integers, and no length for floats. */
static TypeKind next_conversion(Unit *unit, const Token *at, Format *format) {
  while (*format->in && (*format->in != '%' || format->in[1] == '%'))
    for (int count = *format->in == '%' ? 2 : 1; count; count--) *format->out++ = *format->in++;
  if (!*format->in) return TYPE_VOID;
  do *format->out++ = *format->in++;
  while (*format->in && strchr("-+ #.0123456789", *format->in));
  bool wide = false;
  for (; *format->in && strchr("hlzjtL", *format->in); format->in++) {
    if (*format->in == 'h') *format->out++ = 'h';
    wide = *format->in != 'h';
  }
  char letter = *format->in++;
  if (!letter || !strchr("diuoxXcfFeEgGaAsp", letter))
    cu_fail(unit, at, "this conversion in printf's format is not supported");
  bool integer = strchr("diuoxXc", letter);
  if (integer && wide) *format->out++ = 'l';
  *format->out++ = letter;
  return integer ? (wide ? TYPE_LONG : TYPE_INT) : strchr("sp", letter) ? TYPE_POINTER : TYPE_FLOAT;
}

Value cu_parse_printf(Unit *unit, const Token *at) {
  cu_expect(unit, "(");
  if (unit->token->kind != TOKEN_STRING) cu_fail(unit, at, "printf needs a literal as its format");
  size_t length;
  char *text = read_strings(unit, &length);
  Format format = {text, text};
  const Code *arguments = NULL;
  for (TypeKind kind; (kind = next_conversion(unit, at, &format)) != TYPE_VOID;) {
    if (!cu_accept(unit, ",")) cu_fail(unit, at, "printf has too few arguments for its format");
    Value value = cu_decay(unit, cu_unwrap(unit, cu_parse_assignment(unit), NULL, false));
    if (kind == TYPE_POINTER && value.type->kind != kind)
      cu_fail(unit, value.at, "printf's format needs a pointer here, not '%s'",
              cu_describe(unit, value.type));
    if (kind != TYPE_POINTER && (kind != TYPE_FLOAT || !cu_is_float(value.type)))
      value = cu_cast(unit, at, value, cu_basic(kind));
    cu_append(unit, &arguments, cu_code(unit, ", $", value.code));
  }
  while (cu_accept(unit, ","))
    cu_append(unit, &arguments, cu_code(unit, ", $", cu_parse_assignment(unit).code));
  cu_expect(unit, ")");
  const Code *literal = string_value(unit, at, text, (size_t)(format.out - text)).code;
  return (Value){at, cu_basic(TYPE_INT), cu_code(unit, "printf($$)", literal, arguments)};
}
