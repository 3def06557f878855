#include "io/words.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static const char *word_at(const Words *words, size_t number) {
  return words->letters.bytes + TEXT_ITEMS(words->starts, size_t)[number];
}

/* The slot that has the word, or else the empty one where it belongs. */
static size_t *slot_of(const Words *words, const char *word) {
  for (size_t at = hash_bytes(word, strlen(word), 0);; at++) {
    size_t *slot = &words->slots[at & (words->slot_count - 1)];
    if (!*slot || strcmp(word_at(words, *slot - 1), word) == 0) return slot;
  }
}

bool words_find(const Words *words, const char *word, size_t *number) {
  size_t found = words->slot_count ? *slot_of(words, word) : 0;
  if (found) *number = found - 1;
  return found != 0;
}

static clune_status grow(Words *words, Error *error) {
  size_t count = words->slot_count ? 4 * words->slot_count : 16;
  size_t *slots = calloc(count, sizeof *slots);
  if (!slots) return FAIL_NO_MEMORY(error);
  free(words->slots);
  words->slots = slots;
  words->slot_count = count;
  for (size_t i = 0; i < words_count(words); i++) *slot_of(words, word_at(words, i)) = i + 1;
  return CLUNE_OK;
}

clune_status words_add(Words *words, const char *word, size_t *number, Error *error) {
  if (2 * words_count(words) >= words->slot_count) TRY(grow(words, error));
  size_t *slot = slot_of(words, word);
  if (!*slot) {
    text_add_bytes(&words->starts, &words->letters.length, sizeof(size_t));
    text_add_bytes(&words->letters, word, strlen(word) + 1);
    if (words->starts.failed || words->letters.failed) return FAIL_NO_MEMORY(error);
    *slot = words_count(words);
  }
  *number = *slot - 1;
  return CLUNE_OK;
}

clune_status words_list(const Words *words, clune_names **names, Error *error) {
  return names_new(&words->letters, words_count(words), names, error);
}

void words_free(Words *words) {
  text_free(&words->letters);
  text_free(&words->starts);
  free(words->slots);
  *words = (Words){0};
}

clune_status names_new(const Text *letters, size_t count, clune_names **result, Error *error) {
  TRY(text_check(letters, error));
  clune_names *names = malloc(sizeof *names + count * sizeof(char *) + letters->length);
  if (!names) return FAIL_NO_MEMORY(error);
  const char **list = (const char **)(names + 1);
  const char *next = memcpy(list + count, text_string(letters), letters->length);
  for (size_t i = 0; i < count; i++, next += strlen(next) + 1) list[i] = next;
  *names = (clune_names){count, list};
  *result = names;
  return CLUNE_OK;
}
