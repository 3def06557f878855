/* Different strings, numbered in the order of their first coming, and found in constant time. */
#ifndef IO_WORDS_H
#define IO_WORDS_H

#include "base/text.h"
#include "clune/files.h"

/* Starts as {0}. */
typedef struct Words {
  Text letters;  /* each word with its terminator */
  Text starts;   /* a size_t for each */
  size_t *slots; /* a word's number plus 1, or 0 */
  size_t slot_count;
} Words;

static inline size_t words_count(const Words *words) {
  return TEXT_COUNT(words->starts, size_t);
}

bool words_find(const Words *words, const char *word, size_t *number);
/* Gives the number of the word, new or not. */
clune_status words_add(Words *words, const char *word, size_t *number, Error *error);
clune_status words_list(const Words *words, clune_names **names, Error *error);
void words_free(Words *words);

/* `letters` has `count` strings, each with its terminator. They need not differ. */
clune_status names_new(const Text *letters, size_t count, clune_names **result, Error *error);

#endif
