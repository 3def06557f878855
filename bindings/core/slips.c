/* Finding the name that was meant. A hint that led to another result would be worse than none, so
 * only a slip of one key or an abbreviation gets one: "clip" is not "skip", nor "int" "int8". */
#include "binding.h"

#include <string.h>

typedef enum Likeness { UNLIKE, ABBREVIATED, ONE_SLIP, SAME_BUT_FOR_CASE } Likeness;

static int lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static size_t shared_length(const char *a, const char *b) {
  size_t length = 0;
  while (a[length] && lower_case(a[length]) == lower_case(b[length])) length++;
  return length;
}

static bool same_letters(const char *a, const char *b) {
  size_t length = shared_length(a, b);
  return !a[length] && !b[length];
}

/* Digits carry meaning, as in log2 and int16. */
static bool is_slippery(char letter) {
  return letter && (letter < '0' || letter > '9');
}

/* The two differ in their first letters: by a swap, an addition, an omission or a replacement? */
static bool one_slip_apart(const char *a, const char *b) {
  if (*a && *b && a[0] == b[1] && a[1] == b[0] && same_letters(a + 2, b + 2)) return true;
  if (is_slippery(*a) && same_letters(a + 1, b)) return true;
  if (is_slippery(*b) && same_letters(a, b + 1)) return true;
  return is_slippery(*a) && is_slippery(*b) && same_letters(a + 1, b + 1);
}

static Likeness compare(const char *word, const char *name) {
  size_t shared = shared_length(word, name);
  if (!word[shared] && !name[shared]) return SAME_BUT_FOR_CASE;
  if (word[0] && word[1] && one_slip_apart(word + shared, name + shared)) return ONE_SLIP;
  return !word[shared] && shared >= 3 && !strpbrk(name + shared, "0123456789") ? ABBREVIATED
                                                                               : UNLIKE;
}

const char *nearest_name(const char *word, const char *const *names) {
  Likeness best = UNLIKE;
  const char *nearest = NULL;
  for (; *names; names++) {
    Likeness likeness = compare(word, *names);
    if (likeness == best && nearest && strcmp(nearest, *names) != 0) nearest = NULL;
    if (likeness <= best) continue;
    best = likeness;
    nearest = *names;
  }
  return nearest;
}
