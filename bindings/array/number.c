#include "array/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DECIMALS = 8, DOUBLE_DIGITS = 17 };

/* The magnitude digits[0].digits[1]... times ten to the exponent, without trailing zeros. */
typedef struct Decimal {
  char digits[DOUBLE_DIGITS + 8];
  int count, exponent;
} Decimal;

static int larger(int a, int b) {
  return a > b ? a : b;
}

__attribute__((format(printf, 2, 3))) static void append(Word *word, const char *format, ...) {
  size_t length = strlen(word->text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(word->text + length, sizeof word->text - length, format, arguments);
  va_end(arguments);
}

static Word rounded_text(double magnitude, int digits) {
  Word word = {""};
  append(&word, "%.*e", digits - 1, magnitude);
  return word;
}

static Decimal rounded(double value, int digits) {
  Word word = rounded_text(fabs(value), digits);
  Decimal decimal = {0};
  const char *at = word.text;
  for (; *at != 'e'; at++)
    if (*at >= '0' && *at <= '9') decimal.digits[decimal.count++] = *at;
  while (decimal.count > 1 && decimal.digits[decimal.count - 1] == '0') decimal.count--;
  decimal.exponent = (int)strtol(at + 1, NULL, 10);
  return decimal;
}

/* The fewest digits that read back as the value. */
static Decimal shortest(double value, clune_dtype dtype) {
  int digits = 1;
  for (; digits < DOUBLE_DIGITS; digits++) {
    Word word = rounded_text(fabs(value), digits);
    double element[2];
    clune_scalar_store(clune_real(strtod(word.text, NULL)), dtype, element, NULL);
    if (clune_scalar_load(dtype, element).real == fabs(value)) break;
  }
  return rounded(value, digits);
}

static Decimal shown_digits(const FloatFormat *format, double value) {
  Decimal decimal = shortest(value, format->dtype);
  int most = 1 + MOST_DECIMALS + (format->scientific ? 0 : decimal.exponent);
  if (!format->scientific && decimal.count <= decimal.exponent)
    return rounded(value, decimal.exponent + 1); /* no digit before the point is made up */
  return decimal.count > most ? rounded(value, most) : decimal;
}

static const char *sign_of(double value, bool plus) {
  return signbit(value) && !isnan(value) ? "-" : plus ? "+" : "";
}

static void append_digits(Word *word, const Decimal *decimal, int first, int end) {
  for (int i = first; i < end; i++)
    append(word, "%c", i >= 0 && i < decimal->count ? decimal->digits[i] : '0');
}

static void append_whole_part(Word *word, const Decimal *decimal) {
  append_digits(word, decimal, decimal->exponent < 0 ? decimal->exponent : 0,
                decimal->exponent + 1);
}

static int fraction_length(const Decimal *decimal) {
  return larger(decimal->count - decimal->exponent - 1, 0);
}

static void append_fraction(Word *word, const Decimal *decimal) {
  append_digits(word, decimal, decimal->exponent + 1, decimal->count);
}

/* One part of each element: the real ones, or the imaginary. */
typedef struct Column {
  clune_dtype dtype;
  const char *elements;
  size_t count;
  bool imaginary;
} Column;

static double value_at(const Column *column, size_t i) {
  clune_scalar value =
      clune_scalar_load(column->dtype, column->elements + i * clune_dtype_size(column->dtype));
  return column->imaginary ? value.imag : value.real;
}

static bool needs_exponents(const Column *column) {
  double least = INFINITY, most = 0;
  for (size_t i = 0; i < column->count; i++) {
    double magnitude = fabs(value_at(column, i));
    if (magnitude == 0 || !isfinite(magnitude)) continue;
    least = fmin(least, magnitude);
    most = fmax(most, magnitude);
  }
  if (column->dtype != CLUNE_FLOAT64 && column->dtype != CLUNE_COMPLEX128)
    return most >= 1e8 || (float)least < 1e-4F || (float)most / (float)least > 1000;
  return most >= 1e8 || least < 1e-4 || most / least > 1000;
}

static void widen_for(FloatFormat *format, double value) {
  Decimal decimal = shown_digits(format, value);
  int whole_digits = format->scientific ? 1 : larger(decimal.exponent + 1, 1);
  format->before = larger(format->before, (int)strlen(sign_of(value, format->plus)) + whole_digits);
  if (!format->scientific) {
    format->after = larger(format->after, fraction_length(&decimal));
    return;
  }
  format->decimals = larger(format->decimals, decimal.count - 1);
  format->exponent_digits = larger(format->exponent_digits, abs(decimal.exponent) < 100 ? 2 : 3);
  format->after = format->decimals + 2 + format->exponent_digits;
}

static FloatFormat choose_float_format(Column column) {
  FloatFormat format = {column.dtype, column.imaginary, needs_exponents(&column)};
  int special_width = 0;
  for (size_t i = 0; i < column.count; i++) {
    double value = value_at(&column, i);
    if (isfinite(value))
      widen_for(&format, value);
    else
      special_width = larger(special_width, 3 + (int)strlen(sign_of(value, format.plus)));
  }
  format.before = larger(format.before, special_width - format.after - 1);
  return format;
}

/* The suffix goes before the padding. */
static void append_float(Word *word, const FloatFormat *format, double value, const char *suffix) {
  Word left = {""};
  append(&left, "%s", sign_of(value, format->plus));
  if (!isfinite(value)) {
    append(&left, "%s", isnan(value) ? "nan" : "inf");
    append(word, "%*s%s", format->before + 1 + format->after, left.text, suffix);
  } else if (format->scientific) {
    Decimal decimal = rounded(value, format->decimals + 1);
    append(word, "%*s%c.", format->before - 1, left.text, decimal.digits[0]);
    append_digits(word, &decimal, 1, format->decimals + 1);
    append(word, "e%+0*d%s", format->exponent_digits + 1, decimal.exponent, suffix);
  } else {
    Decimal decimal = shown_digits(format, value);
    append_whole_part(&left, &decimal);
    append(word, "%*s.", format->before, left.text);
    append_fraction(word, &decimal);
    append(word, "%s%*s", suffix, format->after - fraction_length(&decimal), "");
  }
}

static Word format_integer(clune_scalar value, int width) {
  Word word = {""};
  if (value.kind == CLUNE_KIND_BOOL)
    append(&word, "%*s", width, value.integer ? "True" : "False");
  else if (value.kind == CLUNE_KIND_UNSIGNED)
    append(&word, "%*" PRIu64, width, (uint64_t)value.integer);
  else
    append(&word, "%*" PRId64, width, value.integer);
  return word;
}

NumberFormat choose_format(clune_dtype dtype, const char *elements, size_t count) {
  clune_kind kind = clune_dtype_kind(dtype);
  NumberFormat format = {dtype, kind == CLUNE_KIND_BOOL ? (int)strlen("False") : 0};
  if (kind >= CLUNE_KIND_FLOAT)
    format.real = choose_float_format((Column){dtype, elements, count, false});
  if (kind == CLUNE_KIND_COMPLEX)
    format.imag = choose_float_format((Column){dtype, elements, count, true});
  for (size_t i = 0; kind < CLUNE_KIND_FLOAT && i < count; i++) {
    Word word = format_integer(clune_scalar_load(dtype, elements + i * clune_dtype_size(dtype)), 0);
    format.width = larger(format.width, (int)strlen(word.text));
  }
  return format;
}

Word format_element(const NumberFormat *format, const void *element) {
  clune_scalar value = clune_scalar_load(format->dtype, element);
  if (value.kind < CLUNE_KIND_FLOAT) return format_integer(value, format->width);
  Word word = {""};
  append_float(&word, &format->real, value.real, "");
  if (value.kind == CLUNE_KIND_COMPLEX) append_float(&word, &format->imag, value.imag, "j");
  return word;
}

static void append_exact(Word *word, double value, clune_dtype dtype, bool plus,
                         const char *no_fraction) {
  append(word, "%s", sign_of(value, plus));
  if (!isfinite(value)) {
    append(word, "%s", isnan(value) ? "nan" : "inf");
    return;
  }
  Decimal decimal = shortest(value, dtype);
  int exponent = decimal.exponent;
  bool scientific = value != 0 && (fabs(value) < 1e-4 || fabs(value) >= 1e16);
  if (scientific) decimal.exponent = 0;
  append_whole_part(word, &decimal);
  append(word, "%s", fraction_length(&decimal) ? "." : scientific ? "" : no_fraction);
  append_fraction(word, &decimal);
  if (scientific) append(word, "e%+03d", exponent);
}

Word format_alone(clune_dtype dtype, const void *element) {
  clune_scalar value = clune_scalar_load(dtype, element);
  if (value.kind < CLUNE_KIND_FLOAT) return format_integer(value, 0);
  Word word = {""};
  if (value.kind == CLUNE_KIND_FLOAT) {
    append_exact(&word, value.real, dtype, false, ".0");
    return word;
  }
  bool has_real = value.real != 0 || signbit(value.real);
  if (has_real) {
    append(&word, "(");
    append_exact(&word, value.real, dtype, false, "");
  }
  append_exact(&word, value.imag, dtype, has_real, "");
  append(&word, "%s", has_real ? "j)" : "j");
  return word;
}
