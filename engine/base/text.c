#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(Text *text, size_t extra) {
  if (text->failed) return false;
  if (extra < text->capacity - text->length) return true;
  size_t capacity = 2 * (text->length + extra) + 64;
  char *bytes = extra < SIZE_MAX / 4 ? realloc(text->bytes, capacity) : NULL;
  if (!bytes) {
    text->failed = true;
    return false;
  }
  text->bytes = bytes;
  text->capacity = capacity;
  return true;
}

void text_add_bytes(Text *text, const void *bytes, size_t length) {
  if (!make_room(text, length)) return;
  if (length) memcpy(text->bytes + text->length, bytes, length);
  text->length += length;
  text->bytes[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
  text_add_bytes(text, string, strlen(string));
}

void text_format(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  if (length < 0) text->failed = true;
  if (!make_room(text, (size_t)length)) return;
  va_start(arguments, format);
  vsnprintf(text->bytes + text->length, (size_t)length + 1, format, arguments);
  va_end(arguments);
  text->length += (size_t)length;
}

void text_add_literal(Text *text, double value, bool single) {
  if (single) value = (float)value;
  const char *sign = signbit(value) ? "-" : "";
  if (!isfinite(value)) {
    text_format(text, "(%s(%s)%s)", sign, single ? "float" : "double",
                isnan(value) ? "NAN" : "INFINITY");
    return;
  }
  /* A whole hexadecimal mantissa is exact and has no decimal point for a locale to change. */
  int exponent = 0;
  uint64_t mantissa = (uint64_t)ldexp(frexp(fabs(value), &exponent), 53);
  for (exponent -= 53; mantissa && mantissa % 2 == 0; mantissa /= 2) exponent++;
  text_format(text, "(%s0x%" PRIx64 "p%d%s)", sign, mantissa, mantissa ? exponent : 0,
              single ? "f" : "");
}

const char *text_string(const Text *text) {
  return text->bytes ? text->bytes : "";
}

clune_status text_check(const Text *text, Error *error) {
  return text->failed ? FAIL_NO_MEMORY(error) : CLUNE_OK;
}

void text_free(Text *text) {
  free(text->bytes);
  *text = (Text){0};
}

static int lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

void text_lower(Text *text) {
  for (size_t i = 0; i < text->length; i++) text->bytes[i] = (char)lower(text->bytes[i]);
}

static bool starts_in_any_case(const char *text, const char *start) {
  while (*start && lower(*text) == lower(*start)) text++, start++;
  return !*start;
}

bool same_but_for_case(const char *a, const char *b) {
  return strlen(a) == strlen(b) && starts_in_any_case(a, b);
}

bool contains_in_any_case(const char *text, const char *part) {
  for (; *text; text++)
    if (starts_in_any_case(text, part)) return true;
  return false;
}
