/* A growing string. A failed allocation is remembered, so a writer checks once, at the end. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/error.h"

/* Starts as {0}. It may hold any bytes, and a zero always follows them. */
typedef struct Text {
  char *bytes;
  size_t length, capacity;
  bool failed;
} Text;

void text_add_bytes(Text *text, const void *bytes, size_t length);
void text_add(Text *text, const char *string);
/* Not for floats, which printf spells by the host's locale: use text_add_literal. */
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* An exact OpenCL C expression for a float, or for a double unless `single`. */
void text_add_literal(Text *text, double value, bool single);

/* A text may be a growing list of structs of one type. */
#define TEXT_ITEMS(text, Type) ((Type *)(void *)(text).bytes)
#define TEXT_COUNT(text, Type) ((text).length / sizeof(Type))

/* Never NULL. */
const char *text_string(const Text *text);
clune_status text_check(const Text *text, Error *error);
void text_free(Text *text);

/* These know the case of ASCII letters alone. The C library's rules would follow the locale. */
void text_lower(Text *text);
bool same_but_for_case(const char *a, const char *b);
bool contains_in_any_case(const char *text, const char *part);

#endif
