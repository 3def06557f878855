/* Cutting zero-terminated text into rows and cells. */
#ifndef IO_CELLS_H
#define IO_CELLS_H

#include "io/number.h"

typedef struct Cursor {
  const char *at;
  int64_t line;
  char delimiter;             /* ' ' stands for any run of spaces and tabs */
  const char *const *missing; /* cells that read as NA; NULL, or ends in NULL */
} Cursor;

/* Without its quotes and the blanks around it. Quotes inside a quoted cell are still doubled. */
typedef struct Cell {
  const char *start, *end;
  bool quoted;
} Cell;

/* Moves past the next line end. */
void cursor_skip_line(Cursor *cursor);

/* Moves past comments and rows of empty cells. False if no row is left. */
bool cursor_find_row(Cursor *cursor);

/* False if the cell is the last of its row: the cursor is then on the next line. */
bool cursor_read_cell(Cursor *cursor, Cell *cell);

/* Whether it stands for one of a cursor's `missing`. */
bool cell_is_marked(const Cell *cell);

/* Empty or NA. */
bool cell_is_missing(const Cell *cell);

/* Whether the cell is a number with this decimal mark, in a table with this delimiter. */
bool cell_scan(const Cell *cell, char delimiter, char mark, Decimal *decimal);

/* The same with either mark. */
bool cell_is_number(const Cell *cell, char delimiter);

/* The start of the cell, on one line, for messages. */
typedef struct CellText {
  char text[48];
} CellText;
CellText cell_text(const Cell *cell);

#endif
