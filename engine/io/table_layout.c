#include "io/table_layout.h"

#include "io/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_ROWS = 500, LEAST_SAMPLE_ROWS = 16, SAMPLE_BYTES = 1 << 18 };

/* Earlier ones win a tie. */
static const char delimiters[] = "\t;|, ";

typedef struct Row {
  Cursor start;
  int64_t next_line;
  size_t cells, filled; /* with and without the empty ones at the end */
  size_t numbers, texts, quoted;
  size_t leading;     /* numbers before any other cell */
  size_t damaged;     /* texts such as n/a */
  bool broken_quotes; /* a sign of the wrong delimiter */
  bool must_quote;    /* a number in it has a comma, which explains the quotes */
  bool divisible; /* its one cell is a number only if a comma or a space in it is no delimiter */
} Row;

typedef struct Sample {
  const clune_load_desc *desc;
  Cursor end;
  size_t count;
  Row rows[SAMPLE_ROWS];
} Sample;

static bool cell_has(const Cell *cell, char letter) {
  return memchr(cell->start, letter, (size_t)(cell->end - cell->start)) != NULL;
}

static Row read_row(Cursor *cursor, char decimal) {
  Row row = {*cursor};
  Cell cell;
  for (bool more = true; more;) {
    more = cursor_read_cell(cursor, &cell);
    bool number = cell_is_number(&cell, cursor->delimiter);
    row.leading += row.leading == row.cells++ && number;
    row.damaged += !number && cell_stands_for_number(&cell);
    if (cell.start < cell.end) row.filled = row.cells;
    row.numbers += number;
    row.texts += !number && !cell_is_missing(&cell);
    row.quoted += cell.quoted;
    row.broken_quotes |= !cell.quoted && *cell.start == '"';
    row.must_quote |= cell.quoted && number && cell_has(&cell, ',');
  }
  row.divisible = row.cells == 1 && !cell.quoted &&
                  (cell_has(&cell, ' ') || (cell_has(&cell, ',') && decimal != ','));
  row.next_line = cursor->line;
  return row;
}

static void take_sample(Sample *sample, Cursor cursor) {
  const char *start = cursor.at;
  for (sample->count = 0; sample->count < SAMPLE_ROWS && cursor_find_row(&cursor);) {
    if (sample->count >= LEAST_SAMPLE_ROWS && cursor.at - start > SAMPLE_BYTES) break;
    Row row = read_row(&cursor, sample->desc->decimal);
    /* A lone "" is a missing value only in a column of numbers. */
    bool numbers_below = row.cells == 1 && !row.texts;
    while (!numbers_below && sample->count && !sample->rows[sample->count - 1].filled)
      sample->count--;
    sample->rows[sample->count++] = row;
  }
  sample->end = cursor;
}

/* Rows that are all numbers count most, then steady widths with some numbers, then steady widths.
 */
static int64_t score_sample(const Sample *sample) {
  int64_t plain = 0, mixed = 0, steady = 0;
  for (size_t i = 0; i < sample->count; i++) {
    const Row *row = &sample->rows[i];
    plain += !row->texts && !row->divisible;
    if (row->cells == 1 || row->broken_quotes) continue;
    if (i + 1 < sample->count && row->cells != row[1].cells) continue;
    mixed += row->numbers > 0;
    steady++;
  }
  if (sample->end.delimiter == ',' && sample->desc->decimal == ',' && plain) mixed = steady = 0;
  return (plain * (SAMPLE_ROWS + 1) + mixed) * (SAMPLE_ROWS + 1) + steady;
}

static char detect_delimiter(Sample *sample, Cursor start) {
  int64_t best_score = -1;
  char best = delimiters[0];
  for (const char *tried = delimiters; *tried; tried++) {
    start.delimiter = *tried;
    take_sample(sample, start);
    int64_t score = score_sample(sample);
    if (score > best_score) best = *tried;
    if (score > best_score) best_score = score;
  }
  return best;
}

/* Excel's own way to name the delimiter is a first line such as sep=; */
static void read_delimiter_line(Cursor *cursor) {
  const char *at = cursor->at + (*cursor->at == '"');
  if (strncmp(at, "sep=", 4) != 0 || !at[4] || !strchr(delimiters, at[4])) return;
  if (!cursor->delimiter) cursor->delimiter = at[4];
  cursor_skip_line(cursor);
}

/* Whether trailing delimiters could explain any difference in width. */
static bool same_width(const Row *a, const Row *b) {
  return a->filled <= b->cells && b->filled <= a->cells;
}

/* No title looks like this, so such a row is never dropped, even if its delimiter is wrong. */
static bool holds_only_numbers(const Row *row) {
  for (const char *tried = delimiters; *tried && row->texts; tried++) {
    Cursor cursor = {row->start.at, 0, *tried, row->start.missing};
    if (!read_row(&cursor, 0).texts) return true;
  }
  return !row->texts;
}

static bool could_name(const Row *row, const Row *data) {
  bool lone_title = row->filled == 1 && data->filled > 1;
  return !row->numbers && !lone_title && same_width(row, data) && !holds_only_numbers(row);
}

static bool could_be_data(const Row *row, const Row *data) {
  if (!row->numbers) return false;
  if (row->leading > 1 || (row->start.delimiter != ' ' && (row->leading || row->numbers > 1)))
    return true;
  return same_width(row, data) || row->numbers > row->texts;
}

/* Whether it is a row like `data` that has its labels, but lacks all of its numbers. */
static bool lacks_numbers(const Row *row, const Row *data) {
  if (row->numbers || !row->texts || !data->numbers || !data->texts || row->cells != data->cells)
    return false;
  Cursor above = row->start, below = data->start;
  for (bool more = true; more;) {
    Cell cell, model;
    cursor_read_cell(&above, &cell);
    more = cursor_read_cell(&below, &model);
    if (cell_is_number(&model, below.delimiter) && !cell_is_missing(&cell)) return false;
  }
  return true;
}

static bool top_lacks_numbers(const Sample *sample, size_t top) {
  size_t data = top;
  while (data < sample->count && !sample->rows[data].numbers) data++;
  return data < sample->count && lacks_numbers(&sample->rows[top], &sample->rows[data]);
}

/* A table without numbers: its first full row is a header, and any rows after that are faults. */
static size_t first_row_of_text(const Sample *sample) {
  size_t header = 0;
  const Row *last = &sample->rows[sample->count - 1];
  while (last->start.delimiter != ' ' && last->filled > 1 && sample->rows[header].filled == 1)
    header++;
  return header + 1;
}

/* Taking a first row of nothing but n/a for names or a title would lose it. */
static bool is_all_damage(const Row *row) {
  return row->damaged && row->damaged == row->texts && !row->quoted;
}

/* A row with n/a inside the table is no header. Right below divided names, check_title sees it. */
static bool is_damaged_data(const Sample *sample, size_t index) {
  const Row *row = &sample->rows[index];
  if (index == 0) return is_all_damage(row) && same_width(row, row + 1);
  return row->damaged && same_width(row, row + 1) && same_width(row, row - 1) &&
         (row[-1].numbers || row->start.delimiter == ' ');
}

static size_t find_first_row(const Sample *sample) {
  const Row *rows = sample->rows, *typical = NULL;
  size_t first = 0;
  while (first < sample->count && !holds_only_numbers(&rows[first])) first++;
  if (first > 0 && first < sample->count && could_name(&rows[first - 1], &rows[first]) &&
      rows[first - 1].texts >= rows[first].filled && !is_damaged_data(sample, first - 1))
    return first;
  for (size_t i = 0; i < sample->count; i++)
    if (rows[i].numbers) typical = &rows[i];
  for (size_t i = 0; typical && i < first; i++)
    if (rows[i].numbers && same_width(&rows[i], typical)) first = i;
  if (first == sample->count) return first_row_of_text(sample);
  while (first > 0 && (could_be_data(&rows[first - 1], &rows[first]) ||
                       top_lacks_numbers(sample, first - 1) || is_damaged_data(sample, first - 1)))
    first--;
  return first;
}

/* Whether it has the only quoted cells, as names would. */
static bool stands_out_quoted(const Sample *sample, size_t index) {
  for (size_t i = index + 1; i < sample->count; i++)
    if (sample->rows[i].quoted) return false;
  const Row *row = &sample->rows[index];
  return row->quoted == row->cells && row->filled &&
         (row->texts || (!row->must_quote && index + 1 < sample->count));
}

static bool has_after_delimiter(const Row *row, const char *letters) {
  for (const char *at = row->start.at; *at && *at != '\n' && *at != '\r'; at++)
    if (*at == row->start.delimiter && at[1] && strchr(letters, at[1])) return true;
  return false;
}

/* A title's commas are followed by spaces, where those of the row below are not. */
static bool is_prose(const Row *row) {
  return has_after_delimiter(row, " ") && !has_after_delimiter(row + 1, " ");
}

/* Refuses a line that would be dropped as a title though it looks like part of the table. */
static clune_status check_title(const Row *title, bool above_header, Error *error) {
  const Row *below = title + 1;
  bool divided = title->start.delimiter != ' ' && title->texts >= 2 && !title->numbers;
  bool one_column = above_header && title->cells == 1 && below->cells == 1;
  if (title->next_line != below->start.line || !(one_column || (divided && !is_prose(title))))
    return CLUNE_OK;
  if (!above_header)
    return FAIL(error, CLUNE_FILE,
                "line %" PRId64 ", column %zu: the row has %zu cells, and the header above has "
                "%zu; pass skip = %" PRId64 " to drop that line, and columns to load only some",
                below->start.line,
                (below->cells < title->filled ? below->cells : title->filled) + 1, below->cells,
                title->filled, title->next_line - 1);
  if (!same_width(title, below) || title->texts < below->filled) return CLUNE_OK;
  Cursor cursor = below->start;
  Cell cell;
  size_t column = 1;
  while (cursor_read_cell(&cursor, &cell) && cell_is_missing(&cell)) column++;
  return FAIL(error, CLUNE_FILE,
              "line %" PRId64 ", column %zu: '%s' is not a number, and line %" PRId64
              " looks like a header too; pass skip = %" PRId64
              " if this line has the names, skip = %" PRId64
              " to drop both lines, or columns to leave text out",
              below->start.line, column, cell_text(&cell).text, title->start.line,
              title->next_line - 1, below->next_line - 1);
}

static const char *first_wanted_name(const clune_load_desc *desc) {
  for (size_t i = 0; i < desc->column_count; i++)
    if (desc->columns[i].name) return desc->columns[i].name;
  for (size_t i = 0; i < desc->label_count; i++)
    if (desc->labels[i].name) return desc->labels[i].name;
  return NULL;
}

static bool wants_header(const clune_load_desc *desc) {
  return first_wanted_name(desc) || desc->header == CLUNE_ON;
}

static bool follows_at_once(const Sample *sample, size_t index) {
  return index < sample->count &&
         sample->rows[index - 1].next_line == sample->rows[index].start.line;
}

/* The first row after a header and after its units and underline, if it has them. */
static size_t end_of_header(const Sample *sample, size_t header) {
  const Row *rows = sample->rows;
  size_t next = header + 1;
  if (follows_at_once(sample, next) && same_width(&rows[header], &rows[next]) &&
      row_is_units(rows[next].start))
    next++;
  if (follows_at_once(sample, next) && row_is_rule(rows[next].start)) next++;
  return next;
}

/* Finds names that only units or an underline part from the first row of data. */
static bool find_annotated_header(const Sample *sample, size_t first, size_t *header) {
  if (first == sample->count) return false;
  for (size_t i = first < 3 ? 0 : first - 3; i + 1 < first; i++) {
    const Row *row = &sample->rows[i];
    if (end_of_header(sample, i) != first || !could_name(row, &sample->rows[first])) continue;
    if (row_is_rule(row->start) || (row->start.delimiter == ',' && is_prose(row))) continue;
    *header = i;
    return true;
  }
  return false;
}

/* The table's top row, which `named` says is a header. The rows above it are titles. */
static size_t find_top(const Sample *sample, bool *named) {
  const Row *rows = sample->rows;
  size_t top = 0;
  if (sample->desc->skip) {
    *named = !rows[0].numbers && !holds_only_numbers(&rows[0]) && !top_lacks_numbers(sample, 0);
  } else if (find_annotated_header(sample, find_first_row(sample), &top)) {
    *named = true;
  } else {
    top = find_first_row(sample);
    *named = top == sample->count || (top > 0 && could_name(&rows[top - 1], &rows[top])) ||
             (top > 0 && !rows[top].numbers && !holds_only_numbers(&rows[top]) &&
              !top_lacks_numbers(sample, top));
    top -= *named;
  }
  *named =
      *named || wants_header(sample->desc) || (rows[top].texts && stands_out_quoted(sample, top));
  if (sample->desc->header == CLUNE_OFF) *named = false;
  return top;
}

/* 1,5 on every line is two columns, unless something else in the file speaks for one. */
static clune_status check_lone_commas(const Sample *sample, size_t top, Format format,
                                      Error *error) {
  bool suspect = format == FORMAT_TSV;
  if (top > 0)
    suspect |= sample->rows[top - 1].cells == 1 &&
               sample->rows[top - 1].next_line == sample->rows[top].start.line;
  Cell cell;
  for (size_t i = top; i < sample->count; i++) {
    Cursor cursor = {sample->rows[i].start.at, 0, '\t'};
    Decimal decimal;
    cursor_read_cell(&cursor, &cell);
    if (cell.quoted || !cell_scan(&cell, '\t', ',', &decimal) || cell_has(&cell, '.'))
      return CLUNE_OK;
    const char *comma = memchr(cell.start, ',', (size_t)(cell.end - cell.start));
    if (!comma) return CLUNE_OK;
    suspect |= comma[1] == '0' && comma[2] >= '0' && comma[2] <= '9';
  }
  if (!suspect) return CLUNE_OK;
  Cursor first = {sample->rows[top].start.at, 0, '\t'};
  cursor_read_cell(&first, &cell);
  return FAIL(error, CLUNE_FILE,
              "line %" PRId64 ": '%s' may be one number or two; pass decimal = \",\" for one, or "
              "delimiter = \",\" for two",
              sample->rows[top].start.line, cell_text(&cell).text);
}

/* The same for 1 000 on every line: no program pads a second column so. */
static clune_status check_lone_spaces(const Sample *sample, size_t top, Error *error) {
  bool suspect = false;
  Cell cell;
  for (size_t i = sample->count; i-- > top;) {
    Cursor cursor = {sample->rows[i].start.at, 0, '\t'};
    cursor_read_cell(&cursor, &cell);
    const char *space = memchr(cell.start, ' ', (size_t)(cell.end - cell.start));
    if (!space || !cell_is_number(&cell, '\t')) return CLUNE_OK;
    suspect |= space[1] == '0';
  }
  if (!suspect) return CLUNE_OK;
  return FAIL(error, CLUNE_FILE,
              "line %" PRId64 ": '%s' may be one number or several; pass delimiter = \";\" for "
              "one, or delimiter = \" \" for several",
              sample->rows[top].start.line, cell_text(&cell).text);
}

/* pandas names unnamed columns ,0,1,2 and starts the next row with its index, 0. */
static bool counts_columns(const Sample *sample, size_t top) {
  if (top + 1 == sample->count || sample->rows[top].cells < 2) return false;
  Cursor cursor = sample->rows[top + 1].start;
  Cell cell;
  cursor_read_cell(&cursor, &cell);
  if (strcmp(cell_text(&cell).text, "0") != 0) return false;
  cursor = sample->rows[top].start;
  cursor_read_cell(&cursor, &cell);
  if (cell.start < cell.end) return false;
  for (size_t column = 0; column + 1 < sample->rows[top].cells; column++) {
    char name[24];
    snprintf(name, sizeof name, "%zu", column);
    cursor_read_cell(&cursor, &cell);
    if (strcmp(cell_text(&cell).text, name) != 0) return false;
  }
  return true;
}

/* Refuses to drop a header together with the damaged rows that part it from the rest. */
static clune_status check_dropped_header(const Sample *sample, size_t top, Error *error) {
  const Row *rows = sample->rows;
  for (size_t i = top; i > 0 && follows_at_once(sample, i); i--) {
    const Row *row = &rows[i - 1];
    if (i == top || row->start.delimiter == ' ' || row->texts < 2 || is_prose(row)) continue;
    if (could_name(row, &rows[top]) && rows[i].cells == row->cells)
      return FAIL(error, CLUNE_FILE,
                  "line %" PRId64 " has no numbers, though line %" PRId64 " looks like a header; "
                  "pass skip = %" PRId64 " to start below them",
                  rows[i].start.line, row->start.line, rows[top].start.line - 1);
  }
  return CLUNE_OK;
}

/* Refuses to drop a labelled table as titles, for the sake of a shorter summary below it. */
static clune_status check_dropped_table(const Sample *sample, size_t top, Error *error) {
  const Row *rows = sample->rows;
  for (size_t i = 0; i < top && !*sample->end.at; i++) {
    size_t end = i + 1;
    while (end < top && rows[end].numbers && rows[end].cells == rows[i].cells) end++;
    if (end - i > sample->count - top && end - i > 2 && could_name(&rows[i], &rows[i + 1]))
      return FAIL(error, CLUNE_FILE,
                  "lines %" PRId64 " and %" PRId64 " both start a table; pass skip = %" PRId64
                  " for the second, or skip = %" PRId64 " and rows = %zu for the first",
                  rows[i].start.line, rows[top].start.line, rows[top].start.line - 1,
                  rows[i].start.line - 1, end - i - 1);
  }
  return CLUNE_OK;
}

/* Refuses to take the top row for data where it may as well be something else. */
static clune_status check_unnamed(const Sample *sample, size_t top, Error *error) {
  int64_t line = sample->rows[top].start.line;
  if (stands_out_quoted(sample, top) || counts_columns(sample, top))
    return FAIL(error, CLUNE_FILE,
                "line %" PRId64 " %s, so they may be names; pass header = true if they are, or "
                "header = false",
                line,
                counts_columns(sample, top) ? "counts the columns from 0"
                                            : "has the only quoted numbers");
  if (!sample->desc->skip && top_lacks_numbers(sample, top))
    return FAIL(error, CLUNE_FILE,
                "line %" PRId64 " may be a title, or a row whose numbers are missing; pass skip = "
                "%" PRId64 " to drop it, or header = false to load it",
                line, sample->rows[top].next_line - 1);
  return CLUNE_OK;
}

static bool has_name(const Row *row, const char *name) {
  Cursor cursor = row->start;
  for (bool more = true; more;) {
    Cell cell;
    more = cursor_read_cell(&cursor, &cell);
    if (same_but_for_case(cell_text(&cell).text, name)) return true;
  }
  return false;
}

/* Such names may have slipped against their columns, so they must not pick any. */
static clune_status check_narrow_header(const Row *title, const char *name, Error *error) {
  const Row *below = title + 1;
  if (!name || title->filled >= below->filled || !below->numbers || !has_name(title, name) ||
      has_name(below, name))
    return CLUNE_OK;
  return FAIL(
      error, CLUNE_FILE,
      "has a header that is narrower than its rows: line %" PRId64 " has %zu names, and "
      "line %" PRId64 " has %zu cells; pass skip = %" PRId64 " and give columns by position",
      title->start.line, title->filled, below->start.line, below->filled, below->start.line - 1);
}

/* Rows of nothing but labels look just like names. */
static clune_status check_only_labels(const Sample *sample, size_t top, Error *error) {
  const clune_load_desc *desc = sample->desc;
  if (!desc->label_count || desc->header || wants_header(desc)) return CLUNE_OK;
  for (size_t i = top; i < sample->count; i++)
    if (sample->rows[i].numbers) return CLUNE_OK;
  return FAIL(error, CLUNE_FILE,
              "has only text, so line %" PRId64 " may be names or labels; pass header = true for "
              "names, or header = false",
              sample->rows[top].start.line);
}

/* numpy.savetxt writes its header as a comment, right above the first row. */
static bool find_commented_header(Cursor cursor, const Row *data, Cursor *header) {
  while (cursor.line + 1 < data->start.line && *cursor.at) cursor_skip_line(&cursor);
  if (cursor.at >= data->start.at || *cursor.at != '#' || !data->numbers) return false;
  cursor.at++;
  *header = cursor;
  Row names = read_row(&cursor, 0);
  return names.cells == data->cells && names.texts == names.cells;
}

/* An empty cell at the end of the top row is a column only if some row fills it. */
static size_t find_width(const Row *top) {
  size_t width = top->filled ? top->filled : 1;
  for (Cursor cursor = top->start; width < top->cells && cursor_find_row(&cursor);) {
    Cell cell;
    for (size_t column = 1, more = 1; more; column++) {
      more = cursor_read_cell(&cursor, &cell);
      if (cell.start < cell.end && column > width && column <= top->cells) width = column;
    }
  }
  return width;
}

static clune_status find_layout(Sample *sample, Cursor start, Format format, TableLayout *layout,
                                Error *error) {
  const clune_load_desc *desc = sample->desc;
  if (!desc->skip) read_delimiter_line(&start);
  bool detected = !start.delimiter;
  if (detected) start.delimiter = detect_delimiter(sample, start);
  take_sample(sample, start);
  *layout = (TableLayout){.data = sample->end};
  if (!sample->count) return CLUNE_OK;

  bool named = false;
  size_t top = find_top(sample, &named);
  const Row *row = &sample->rows[top];
  if (top > 0) TRY(check_narrow_header(row - 1, first_wanted_name(desc), error));
  if (top > 0) TRY(check_title(row - 1, named, error));
  TRY(check_dropped_table(sample, top, error));
  TRY(check_only_labels(sample, top, error));
  if (!named) TRY(check_dropped_header(sample, top, error));
  if (!named && !desc->header) TRY(check_unnamed(sample, top, error));
  if (detected && start.delimiter == ',' && !desc->decimal && !named)
    TRY(check_lone_commas(sample, top, format, error));
  if (detected && start.delimiter == ' ' && format != FORMAT_TXT && !named)
    TRY(check_lone_spaces(sample, top, error));
  if (is_all_damage(row) && !wants_header(desc)) named = false;
  layout->width = find_width(row);
  layout->doubtful_start = !named;
  layout->data = row->start;
  Cursor comment;
  if (named && !row->texts && find_commented_header(start, row, &comment)) {
    layout->header = comment;
  } else if (named) {
    layout->header = row->start;
    layout->data = sample->rows[end_of_header(sample, top) - 1].start;
    read_row(&layout->data, 0);
  }
  layout->header.missing = NULL;
  return CLUNE_OK;
}

clune_status table_find_layout(const char *text, Format format, const clune_load_desc *desc,
                               TableLayout *layout, Error *error) {
  Cursor start = {text, 1, desc->delimiter, desc->missing};
  if (!text[strspn(text, " \t\r\n")]) return FAIL(error, CLUNE_FILE, "is empty");
  while (start.line <= desc->skip && *start.at) cursor_skip_line(&start);
  if (desc->skip > 0 && !*start.at)
    return FAIL(error, CLUNE_FILE, "has nothing left after skip = %" PRId64, desc->skip);
  Sample *sample = malloc(sizeof *sample);
  if (!sample) return FAIL_NO_MEMORY(error);
  sample->desc = desc;
  clune_status status = find_layout(sample, start, format, layout, error);
  free(sample);
  return status;
}
