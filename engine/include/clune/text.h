/* Text as editors and spreadsheets save it. Tables, kernels and scripts all come in through this.
 */
#ifndef CLUNE_TEXT_H
#define CLUNE_TEXT_H

#include "types.h"

typedef struct clune_decoded {
  const char *encoding; /* iconv's name for it; NULL, like `text`, if the bytes need no change */
  char *text;           /* UTF-8 with a zero after it, and any byte order mark; for clune_free */
  size_t length;
  bool damaged;   /* something became U+FFFD */
  bool truncated; /* the last character was cut short, and is left out */
} clune_decoded;

/* Turns UTF-16 and UTF-32 into UTF-8. Other bytes that are not UTF-8 are taken to be in the
 * encoding `legacy`, or left alone if that is NULL. CLUNE_UNSUPPORTED: the system cannot convert
 * `decoded->encoding`. */
CLUNE_API clune_status clune_decode_text(const char *bytes, size_t length, const char *legacy,
                                         clune_decoded *decoded);

#endif
