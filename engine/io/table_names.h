/* The names in a table's header, and the columns that options pick by name or position. */
#ifndef IO_TABLE_NAMES_H
#define IO_TABLE_NAMES_H

#include "io/cells.h"
#include "io/words.h"

/* What a name would be taken for, once any leading apostrophes are gone. As in a spreadsheet, one
 * more apostrophe marks a formula or a value as text, and loading takes that one away. */
typedef enum NameKind { NAME_TEXT, NAME_FORMULA, NAME_VALUE } NameKind;
NameKind name_kind(const char *name);

/* Adds the text that the cell stands for, and a terminator. */
void text_add_cell(Text *text, const Cell *cell);

/* Of the cells at these positions. */
clune_status names_of_cells(const Cell *cells, const size_t *positions, size_t count,
                            clune_names **names, Error *error);

/* Where a name is, and how often. */
typedef struct NameIndex {
  Words words;
  Text places;
} NameIndex;

/* Starts with the first three fields. */
typedef struct ColumnFinder {
  const clune_names *names; /* NULL without a header */
  size_t width;
  int64_t line; /* of the header */
  NameIndex exact, any_case;
  Text folded;
} ColumnFinder;

/* Messages follow the file's name. */
clune_status find_columns(ColumnFinder *finder, const char *option, const clune_column *wanted,
                          size_t count, size_t *positions, Error *error);
void column_finder_free(ColumnFinder *finder);

#endif
