#include "io/cells.h"

#include <string.h>

static bool ends_line(char letter) {
  return letter == '\n' || letter == '\r' || letter == '\0';
}

static bool is_blank(char letter) {
  return letter == ' ' || letter == '\t';
}

/* The length of a blank or a no-break space that is not the delimiter. */
static int padding_at(const char *at, char delimiter) {
  if (is_blank(*at)) return *at == ' ' || delimiter != '\t';
  return at[0] == '\xc2' && at[1] == '\xa0' ? 2 : 0;
}

static const char *skip_padding(const char *at, char delimiter) {
  for (int length = 0; (length = padding_at(at, delimiter)) > 0;) at += length;
  return at;
}

static void trim(Cell *cell) {
  while (cell->start < cell->end && padding_at(cell->start, ' '))
    cell->start += padding_at(cell->start, ' ');
  while (cell->start < cell->end) {
    if (is_blank(cell->end[-1]))
      cell->end--;
    else if (cell->end - cell->start >= 2 && padding_at(cell->end - 2, ' ') == 2)
      cell->end -= 2;
    else
      break;
  }
}

/* A spreadsheet's #N/A or #DIV/0! is a cell, and taking it for a comment would lose its row. */
static bool starts_comment(const char *at) {
  if (*at != '#') return false;
  size_t length = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
  bool error_value = length >= 2 && (at[length + 1] == '!' || at[length + 1] == '?');
  bool too_narrow = strncmp(at, "###", 3) == 0 && strcspn(at + strspn(at, "#"), ",;") == 0 &&
                    at[strspn(at, "#")] != '\0';
  return !error_value && !too_narrow && strncmp(at, "#N/A", 4) != 0 && strncmp(at, "#NV", 3) != 0;
}

void cursor_skip_line(Cursor *cursor) {
  const char *at = cursor->at;
  while (!ends_line(*at)) at++;
  if (at[0] == '\r' && at[1] == '\r' && at[2] == '\n') at++; /* CRLF, translated twice */
  if (at[0] == '\r' && at[1] == '\n') at++;
  cursor->at = at + (*at != '\0');
  cursor->line++;
}

/* A lone "" is a row: it is how a single column shows a missing value. */
static bool row_is_blank(const char *at, char delimiter) {
  bool quoted = false, delimited = false;
  for (;; at++, delimited = true) {
    at = skip_padding(at, delimiter);
    if (at[0] == '"' && at[1] == '"') {
      quoted = true;
      at = skip_padding(at + 2, delimiter);
    }
    if (*at != delimiter) return ends_line(*at) && (delimited || !quoted);
  }
}

bool cursor_find_row(Cursor *cursor) {
  while (*cursor->at && (starts_comment(skip_padding(cursor->at, ' ')) ||
                         row_is_blank(cursor->at, cursor->delimiter)))
    cursor_skip_line(cursor);
  return *cursor->at != '\0';
}

/* Quotes that do not enclose a whole cell are plain text. */
static bool read_quoted(Cursor *cursor, Cell *cell) {
  const char *close = cursor->at + 1;
  int64_t lines = 0;
  for (; *close && (*close != '"' || close[1] == '"'); close += 1 + (*close == '"'))
    lines += *close == '\n' || (*close == '\r' && close[1] != '\n');
  if (!*close) return false;
  const char *next = skip_padding(close + 1, cursor->delimiter);
  bool separated = cursor->delimiter == ' ' ? next > close + 1 : *next == cursor->delimiter;
  if (!separated && !ends_line(*next)) return false;
  *cell = (Cell){cursor->at + 1, close, true};
  cursor->at = cursor->delimiter == ' ' ? close + 1 : next;
  cursor->line += lines;
  return true;
}

/* A comment may follow a number. In other text, # is a letter like any other. */
static bool ends_number(const char *start, const char *hash) {
  Cell cell = {start, hash};
  trim(&cell);
  return cell_is_number(&cell, ' ');
}

static void read_plain(Cursor *cursor, Cell *cell) {
  const char *at = cursor->at;
  char delimiter = cursor->delimiter, also = delimiter == ' ' ? '\t' : '\n';
  for (bool first_hash = true;; at++) {
    while ((unsigned char)*at > '#' && *at != delimiter) at++;
    if (*at == delimiter || *at == also || ends_line(*at)) break;
    if (*at != '#') continue;
    if (first_hash && at > cursor->at && is_blank(at[-1]) && ends_number(cursor->at, at)) break;
    first_hash = false;
  }
  *cell = (Cell){cursor->at, at, false};
  cursor->at = at;
}

static const char marked[] = "NA";

static void replace_mark(const char *const *marks, Cell *cell) {
  size_t length = (size_t)(cell->end - cell->start);
  for (; *marks; marks++) {
    if (strlen(*marks) != length || memcmp(*marks, cell->start, length) != 0) continue;
    if (length) *cell = (Cell){marked, marked + strlen(marked)};
    return;
  }
}

bool cell_is_marked(const Cell *cell) {
  return cell->start == marked;
}

bool cursor_read_cell(Cursor *cursor, Cell *cell) {
  cursor->at = skip_padding(cursor->at, cursor->delimiter);
  if (*cursor->at != '"' || !read_quoted(cursor, cell)) read_plain(cursor, cell);
  trim(cell);
  if (cursor->missing) replace_mark(cursor->missing, cell);
  if (cursor->delimiter == ' ') {
    cursor->at = skip_padding(cursor->at, ' ');
    if (!ends_line(*cursor->at) && !starts_comment(cursor->at)) return true;
  } else if (*cursor->at == cursor->delimiter) {
    cursor->at++;
    return true;
  }
  cursor_skip_line(cursor);
  return false;
}

bool cell_is_missing(const Cell *cell) {
  return cell->start == cell->end ||
         (cell->end - cell->start == 2 && memcmp(cell->start, "NA", 2) == 0);
}

bool cell_scan(const Cell *cell, char delimiter, char mark, Decimal *decimal) {
  if (!decimal_scan(cell->start, cell->end, mark, decimal)) return false;
  /* Cut at its commas, "1,5 200,5" would pass for three numbers. */
  return !decimal->spaced || delimiter != ',' || cell->quoted;
}

bool cell_is_number(const Cell *cell, char delimiter) {
  Decimal decimal;
  return cell_scan(cell, delimiter, '.', &decimal) || cell_scan(cell, delimiter, ',', &decimal);
}

CellText cell_text(const Cell *cell) {
  CellText shown = {{0}};
  size_t length = (size_t)(cell->end - cell->start), room = sizeof shown.text - sizeof "...";
  if (length > room) {
    for (length = room; length && (cell->start[length] & 0xc0) == 0x80;) length--;
    memcpy(shown.text + length, "...", sizeof "...");
  }
  for (size_t i = 0; i < length; i++)
    shown.text[i] = (char)((unsigned char)cell->start[i] < ' ' ? ' ' : cell->start[i]);
  return shown;
}
