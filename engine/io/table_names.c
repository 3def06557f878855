#include "io/table_names.h"

#include <inttypes.h>
#include <string.h>

typedef struct Place {
  size_t position, uses;
} Place;

NameKind name_kind(const char *name) {
  name += strspn(name, "'");
  name += strspn(name, " ");
  if ((*name && strchr("=+-@\t\r", *name)) || strncmp(name, "sep=", 4) == 0) return NAME_FORMULA;
  Cell cell = {name, name + strlen(name), true};
  while (cell.end > name && cell.end[-1] == ' ') cell.end--;
  return cell_is_missing(&cell) || cell_is_number(&cell, ' ') ? NAME_VALUE : NAME_TEXT;
}

void text_add_cell(Text *text, const Cell *cell) {
  size_t start = text->length;
  for (const char *at = cell->start; at < cell->end; at += 1 + (cell->quoted && *at == '"'))
    text_add_bytes(text, at, 1);
  text_add_bytes(text, "", 1);
  if (text->failed) return;
  char *name = text->bytes + start;
  if (*name == '\'' && name_kind(name) != NAME_TEXT)
    memmove(name, name + 1, text->length-- - start);
}

clune_status names_of_cells(const Cell *cells, const size_t *positions, size_t count,
                            clune_names **names, Error *error) {
  Text letters = {0};
  for (size_t i = 0; i < count; i++) text_add_cell(&letters, &cells[positions[i]]);
  clune_status status = names_new(&letters, count, names, error);
  text_free(&letters);
  return status;
}

/* Lasts until the next call. */
static const char *fold_case(ColumnFinder *finder, const char *name) {
  finder->folded.length = 0;
  text_add(&finder->folded, name);
  text_lower(&finder->folded);
  return text_string(&finder->folded);
}

static clune_status note_name(NameIndex *index, const char *name, size_t position, Error *error) {
  size_t number = 0;
  TRY(words_add(&index->words, name, &number, error));
  if (number == TEXT_COUNT(index->places, Place))
    text_add_bytes(&index->places, &(Place){position}, sizeof(Place));
  TRY(text_check(&index->places, error));
  TEXT_ITEMS(index->places, Place)[number].uses++;
  return CLUNE_OK;
}

static const Place *look_up(const NameIndex *index, const char *name) {
  size_t number = 0;
  return words_find(&index->words, name, &number) ? TEXT_ITEMS(index->places, Place) + number
                                                  : NULL;
}

static clune_status index_names(ColumnFinder *finder, Error *error) {
  for (size_t i = 0; i < finder->names->count; i++) {
    const char *name = finder->names->names[i];
    TRY(note_name(&finder->exact, name, i, error));
    TRY(note_name(&finder->any_case, fold_case(finder, name), i, error));
  }
  return CLUNE_OK;
}

static clune_status refuse_name(const ColumnFinder *finder, const char *name, Error *error) {
  Text list = {0};
  for (size_t i = 0; i < finder->names->count && list.length < 1000; i++)
    text_format(&list, "%s'%s'", i ? ", " : "", finder->names->names[i]);
  error_write(error, "has no column '%s': the header on line %" PRId64 " has %s", name,
              finder->line, text_string(&list));
  text_free(&list);
  return CLUNE_FILE;
}

/* Letter case counts only where it tells two names apart. */
static clune_status find_name(ColumnFinder *finder, const char *name, size_t *position,
                              Error *error) {
  if (!finder->names) return FAIL(error, CLUNE_FILE, "has no header in which to find '%s'", name);
  if (!finder->exact.places.length) TRY(index_names(finder, error));
  const Place *place = look_up(&finder->exact, name);
  if (!place) place = look_up(&finder->any_case, fold_case(finder, name));
  TRY(text_check(&finder->folded, error));
  if (!place) return refuse_name(finder, name, error);
  if (place->uses > 1)
    return FAIL(error, CLUNE_FILE, "has %zu columns named '%s': give a position instead",
                place->uses, name);
  *position = place->position;
  return CLUNE_OK;
}

clune_status find_columns(ColumnFinder *finder, const char *option, const clune_column *wanted,
                          size_t count, size_t *positions, Error *error) {
  int64_t width = (int64_t)finder->width;
  for (size_t i = 0; i < count; i++) {
    int64_t position = wanted[i].position;
    if (wanted[i].name)
      TRY(find_name(finder, wanted[i].name, &positions[i], error));
    else if (position >= -width && position < width)
      positions[i] = (size_t)(position < 0 ? position + width : position);
    else
      return FAIL(error, CLUNE_FILE,
                  "has %" PRId64 " columns, and entry %zu of option '%s' lies outside them", width,
                  i + 1, option);
  }
  return CLUNE_OK;
}

void column_finder_free(ColumnFinder *finder) {
  words_free(&finder->exact.words);
  words_free(&finder->any_case.words);
  text_free(&finder->exact.places);
  text_free(&finder->any_case.places);
  text_free(&finder->folded);
}
