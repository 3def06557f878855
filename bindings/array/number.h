/* Elements as text, in the columns that NumPy gives them. Nothing here follows the locale. */
#ifndef CLUNE_BINDING_NUMBER_H
#define CLUNE_BINDING_NUMBER_H

#include <clune.h>

typedef struct FloatFormat {
  clune_dtype dtype;
  bool plus; /* a sign on positive values too */
  bool scientific;
  int before, after;             /* the characters on each side of the point */
  int decimals, exponent_digits; /* when scientific */
} FloatFormat;

typedef struct NumberFormat {
  clune_dtype dtype;
  int width; /* of integers */
  FloatFormat real, imag;
} NumberFormat;

typedef struct Word {
  char text[96];
} Word;

/* A format in which all these elements line up. */
NumberFormat choose_format(clune_dtype dtype, const char *elements, size_t count);
Word format_element(const NumberFormat *format, const void *element);

/* One value on its own, with all its digits. */
Word format_alone(clune_dtype dtype, const void *element);

#endif
