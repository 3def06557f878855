#include "io/table_parse.h"

#include "base/dtype.h"
#include "io/encoding.h"
#include "io/table_layout.h"
#include "io/table_names.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Reader {
  const clune_load_desc *desc;
  Error *error;
  TableLayout layout;
  char mark;
  Cell *cells;     /* of the current row */
  size_t *columns; /* the chosen ones */
  size_t column_count;
  unsigned char *row; /* their elements */
  int64_t line, rows_read;
  Text missing_numbers; /* those of the marks for a missing value that are doubles */
  size_t *labelled;     /* the column for each of the descriptor's labels */
  Words **labels;       /* for each column, its texts so far, or NULL if it has numbers */
  Words *texts;         /* where those lie */
  Text label;
} Reader;

typedef struct RowSize {
  size_t cells, filled; /* with and without the empty ones at the end */
} RowSize;

#define REFUSE_CELL(reader, column, format, ...)                                             \
  FAIL((reader)->error, CLUNE_FILE, "line %" PRId64 ", column %zu: " format, (reader)->line, \
       (column) + 1, __VA_ARGS__)

static RowSize read_cells(Reader *reader, Cursor *cursor) {
  RowSize size = {0};
  reader->line = cursor->line;
  for (bool more = true; more;) {
    Cell *cell =
        &reader->cells[size.cells < reader->layout.width ? size.cells : reader->layout.width];
    more = cursor_read_cell(cursor, cell);
    size.cells++;
    if (cell->start < cell->end) size.filled = size.cells;
  }
  return size;
}

static clune_status find_labels(Reader *reader, ColumnFinder *finder) {
  const clune_load_desc *desc = reader->desc;
  TRY(find_columns(finder, "labels", desc->labels, desc->label_count, reader->labelled,
                   reader->error));
  for (size_t i = 0; i < desc->label_count; i++)
    reader->labels[reader->labelled[i]] = &reader->texts[i];
  return CLUNE_OK;
}

static clune_status choose_columns(Reader *reader, const clune_names *names) {
  const clune_load_desc *desc = reader->desc;
  ColumnFinder finder = {names, reader->layout.width, reader->layout.header.line};
  clune_status status = find_columns(&finder, "columns", desc->columns, desc->column_count,
                                     reader->columns, reader->error);
  if (status == CLUNE_OK) status = find_labels(reader, &finder);
  column_finder_free(&finder);
  if (desc->column_count) reader->column_count = desc->column_count;
  return status;
}

static clune_status copy_names(const Reader *reader, Table *table) {
  free(table->names);
  table->names = NULL;
  if (!reader->layout.header.at) return CLUNE_OK;
  return names_of_cells(reader->cells, reader->columns, reader->column_count, &table->names,
                        reader->error);
}

static clune_status read_header(Reader *reader, Table *table) {
  Cursor header = reader->layout.header;
  reader->column_count = reader->layout.width;
  for (size_t i = 0; i < reader->column_count; i++) reader->columns[i] = i;
  if (header.at) read_cells(reader, &header);
  TRY(copy_names(reader, table));
  TRY(choose_columns(reader, table->names));
  return reader->desc->column_count ? copy_names(reader, table) : CLUNE_OK;
}

static bool wants_row(const Reader *reader, int64_t rows_before) {
  return !reader->desc->rows || rows_before < reader->desc->rows;
}

/* Files that were joined end to end repeat their header, with its units and byte order mark. */
static bool skip_repeated_header(const Reader *reader, Cursor *cursor) {
  const TableLayout *layout = &reader->layout;
  if (!layout->header.at) return false;
  Cursor names = layout->header, row = {cursor->at, cursor->line, cursor->delimiter};
  if (strncmp(row.at, "\xef\xbb\xbf", 3) == 0) row.at += 3;
  bool has_text = false;
  for (bool more = true; more;) {
    Cell name, cell;
    more = cursor_read_cell(&names, &name);
    if (cursor_read_cell(&row, &cell) != more || cell.end - cell.start != name.end - name.start ||
        memcmp(cell.start, name.start, (size_t)(name.end - name.start)) != 0)
      return false;
    has_text = has_text || !(cell_is_missing(&name) || cell_is_number(&name, names.delimiter));
  }
  if (!has_text) return false;
  size_t notes = (size_t)(layout->data.at - names.at);
  if (strncmp(row.at, names.at, notes) == 0) {
    row.at += notes;
    row.line += layout->data.line - names.line;
  }
  cursor->at = row.at;
  cursor->line = row.line;
  return true;
}

/* The first cell that only one mark can explain decides. Failing that, 1.234 means what it does in
 * a program, and 1,234 is anyone's guess. */
static clune_status detect_mark(Reader *reader) {
  Cursor cursor = reader->layout.data;
  reader->mark = '.';
  if (!strchr(cursor.at, cursor.delimiter == ',' ? '"' : ',')) return CLUNE_OK;
  clune_status doubt = CLUNE_OK;
  for (int64_t rows = 0; wants_row(reader, rows) && cursor_find_row(&cursor);) {
    if (skip_repeated_header(reader, &cursor)) continue;
    rows++;
    size_t cells = read_cells(reader, &cursor).cells;
    for (size_t i = 0; i < reader->column_count; i++) {
      const Cell *cell = &reader->cells[reader->columns[i]];
      Decimal decimal;
      if (reader->columns[i] >= cells || reader->labels[reader->columns[i]]) continue;
      bool point = cell_scan(cell, cursor.delimiter, '.', &decimal);
      bool comma = cell_scan(cell, cursor.delimiter, ',', &decimal);
      if (point != comma) {
        reader->mark = point ? '.' : ',';
        return CLUNE_OK;
      }
      if (point && doubt == CLUNE_OK && memchr(cell->start, ',', (size_t)(cell->end - cell->start)))
        doubt = REFUSE_CELL(reader, reader->columns[i],
                            "the comma in '%s' may mark decimals or thousands; pass decimal = "
                            "\",\" for decimals, or decimal = \".\" for thousands",
                            cell_text(cell).text);
    }
  }
  return doubt;
}

static clune_status refuse_text(const Reader *reader, size_t column) {
  const Cell *cell = &reader->cells[column];
  Decimal decimal;
  if (cell_scan(cell, reader->layout.data.delimiter, reader->mark == '.' ? ',' : '.', &decimal))
    return REFUSE_CELL(reader, column,
                       "'%s' is not a number with decimal = \"%c\"; set option decimal, or pass "
                       "columns to leave this column out",
                       cell_text(cell).text, reader->mark);
  bool first = reader->layout.doubtful_start && reader->line == reader->layout.data.line;
  CellText shown = cell_text(cell);
  return REFUSE_CELL(
      reader, column,
      "'%s' is not a number; pass missing = {\"%s\"} if it marks a missing value, labels to load "
      "text as codes, or columns to load only the numeric columns%s",
      shown.text, shown.text,
      first ? "; header = true if this line is a header, or skip if it is a title" : "");
}

static clune_status refuse_ragged(const Reader *reader, RowSize size) {
  size_t width = reader->layout.width, cells = size.cells < width ? size.cells : size.filled;
  const Cursor *top = reader->layout.header.at ? &reader->layout.header : &reader->layout.data;
  bool one_column = top->delimiter == ',' && width + cells == 3;
  return REFUSE_CELL(reader, cells < width ? cells : width,
                     "the row has %zu cell%s, and line %" PRId64
                     " has %zu; pass columns to load only those that every row has, skip to drop "
                     "titles, or %s",
                     cells, cells == 1 ? "" : "s", top->line, width,
                     one_column ? "decimal = \",\" for decimal commas" : "another delimiter");
}

static bool store_integer(const Decimal *decimal, clune_dtype dtype, void *element) {
  uint64_t magnitude = 0;
  if (!decimal_magnitude(decimal, &magnitude)) return false;
  bool negative = decimal->negative && magnitude;
  if (dtype == CLUNE_BOOL) {
    *(unsigned char *)element = (unsigned char)magnitude;
    return magnitude <= 1 && !negative;
  }
  if (dtype == CLUNE_UINT64 ? negative : magnitude > (uint64_t)INT64_MAX + negative) return false;
  clune_scalar value = clune_integer((int64_t)(negative ? 0 - magnitude : magnitude));
  return clune_scalar_store(value, dtype, element, NULL) == CLUNE_OK;
}

/* -999 marks -999.0 too. */
static bool marks_missing(const Reader *reader, const Decimal *decimal) {
  for (size_t i = 0; i < TEXT_COUNT(reader->missing_numbers, double); i++)
    if (TEXT_ITEMS(reader->missing_numbers, double)[i] == decimal_value(decimal)) return true;
  return false;
}

/* NA may well be a label, so only an empty cell or a given mark is missing here. */
static clune_status store_label(Reader *reader, size_t column, void *element) {
  const Cell *cell = &reader->cells[column];
  clune_dtype dtype = reader->desc->dtype;
  clune_scalar code = clune_real(NAN);
  if (cell->start < cell->end && !cell_is_marked(cell)) {
    size_t number = 0;
    reader->label.length = 0;
    text_add_cell(&reader->label, cell);
    TRY(text_check(&reader->label, reader->error));
    TRY(words_add(reader->labels[column], reader->label.bytes, &number, reader->error));
    code = clune_integer((int64_t)number + 1);
  }
  bool stored = (dtype_is_inexact(dtype) || code.kind != CLUNE_KIND_FLOAT) &&
                clune_scalar_store(code, dtype, element, NULL) == CLUNE_OK;
  if (stored && code.kind != CLUNE_KIND_FLOAT) {
    clune_scalar kept = clune_scalar_load(dtype, element);
    stored =
        dtype_is_inexact(dtype) ? kept.real == (double)code.integer : kept.integer == code.integer;
  }
  return stored ? CLUNE_OK
                : REFUSE_CELL(reader, column, "%s cannot hold a code for '%s'; pass another dtype",
                              dtype_name(dtype), cell_text(cell).text);
}

static clune_status store_cell(Reader *reader, size_t column, void *element) {
  if (reader->labels[column]) return store_label(reader, column, element);
  const Cell *cell = &reader->cells[column];
  clune_dtype dtype = reader->desc->dtype;
  Decimal decimal;
  bool number = cell_scan(cell, reader->layout.data.delimiter, reader->mark, &decimal);
  if (!number && !cell_is_missing(cell)) return refuse_text(reader, column);
  if (!number || marks_missing(reader, &decimal)) decimal = (Decimal){.special = NAN};
  if (dtype == CLUNE_FLOAT64)
    *(double *)element = decimal_value(&decimal);
  else if (dtype == CLUNE_FLOAT32)
    *(float *)element = (float)decimal_value(&decimal);
  else if (dtype_is_inexact(dtype))
    clune_scalar_store(clune_real(decimal_value(&decimal)), dtype, element, NULL);
  else if (!store_integer(&decimal, dtype, element))
    return REFUSE_CELL(reader, column, "%s cannot hold '%s'; pass another dtype", dtype_name(dtype),
                       cell_text(cell).text);
  return CLUNE_OK;
}

/* With chosen columns, a row need only have those. */
static clune_status store_row(Reader *reader, RowSize size) {
  if (size.filled > reader->layout.width && !reader->desc->column_count)
    return refuse_ragged(reader, size);
  for (size_t i = 0; i < reader->column_count; i++) {
    if (reader->columns[i] >= size.cells) return refuse_ragged(reader, size);
    TRY(store_cell(reader, reader->columns[i], reader->row + i * dtype_size(reader->desc->dtype)));
  }
  return CLUNE_OK;
}

/* Most rows hold only numbers of the usual kind, and are much faster read in one pass. */
static bool read_usual_row(const Reader *reader, Cursor *cursor) {
  const char *at = cursor->at;
  for (size_t i = 0; i < reader->column_count; i++) {
    double value = 0;
    if (i > 0 && *at++ != cursor->delimiter) return false;
    while (*at == ' ') at++;
    at = scan_usual_number(at, reader->mark, &value);
    if (!at) return false;
    if (reader->desc->dtype == CLUNE_FLOAT64)
      ((double *)reader->row)[i] = value;
    else
      ((float *)reader->row)[i] = (float)value;
  }
  if (*at != '\n' && *at != '\r') return false;
  cursor->at = at;
  cursor_skip_line(cursor);
  return true;
}

/* Text under the numbers, such as a note or a second table, is cut off by option rows. */
static clune_status suggest_rows(const Reader *reader, clune_status status) {
  if (status != CLUNE_FILE || !reader->rows_read) return status;
  return FAIL(reader->error, status, "%s; if the table ends above this line, pass rows = %" PRId64,
              reader->error->message, reader->rows_read);
}

static clune_status read_rows(Reader *reader, Table *table) {
  const clune_load_desc *desc = reader->desc;
  Cursor cursor = reader->layout.data;
  bool usual = (desc->dtype == CLUNE_FLOAT32 || desc->dtype == CLUNE_FLOAT64) &&
               !desc->column_count && !desc->label_count && !reader->missing_numbers.length &&
               reader->mark != cursor.delimiter;
  while (wants_row(reader, reader->rows_read) && cursor_find_row(&cursor)) {
    if (!usual || !read_usual_row(reader, &cursor)) {
      if (skip_repeated_header(reader, &cursor)) continue;
      RowSize size = read_cells(reader, &cursor);
      if (!size.filled && reader->layout.width > 1) continue;
      TRY(suggest_rows(reader, store_row(reader, size)));
    }
    text_add_bytes(&table->elements, reader->row, reader->column_count * dtype_size(desc->dtype));
    TRY(text_check(&table->elements, reader->error));
    reader->rows_read++;
  }
  table->shape = (clune_shape){2, {reader->rows_read, (int64_t)reader->column_count}};
  return CLUNE_OK;
}

static clune_status note_missing_numbers(Reader *reader) {
  for (const char *const *mark = reader->desc->missing; mark && *mark; mark++) {
    const char *end = *mark + strlen(*mark);
    Decimal decimal;
    if (decimal_scan(*mark, end, '.', &decimal) || decimal_scan(*mark, end, ',', &decimal))
      text_add_bytes(&reader->missing_numbers, &(double){decimal_value(&decimal)}, sizeof(double));
  }
  return text_check(&reader->missing_numbers, reader->error);
}

static clune_status list_labels(const Reader *reader, Table *table) {
  table->labels = calloc(reader->desc->label_count + 1, sizeof(clune_names *));
  if (!table->labels) return FAIL_NO_MEMORY(reader->error);
  for (size_t i = 0; i < reader->desc->label_count; i++, table->label_count++)
    TRY(words_list(reader->labels[reader->labelled[i]], &table->labels[i], reader->error));
  return CLUNE_OK;
}

static clune_status read_table(Reader *reader, Table *table) {
  if (!reader->cells || !reader->columns || !reader->row || !reader->labelled || !reader->labels ||
      !reader->texts)
    return FAIL_NO_MEMORY(reader->error);
  TRY(read_header(reader, table));
  TRY(note_missing_numbers(reader));
  reader->mark = reader->desc->decimal;
  if (!reader->mark) TRY(detect_mark(reader));
  TRY(read_rows(reader, table));
  return list_labels(reader, table);
}

static clune_status check_options(const clune_load_desc *desc, Error *error) {
  char delimiter = desc->delimiter;
  if (delimiter && !strchr("\t !$%&*,/:;<=>?@\\^_`|~\x1f", delimiter))
    return FAIL(error, CLUNE_INVALID,
                "option 'delimiter' must be a tab, a space, or punctuation that is no part of a "
                "number, a quote or a comment, got '%c'",
                delimiter);
  if (desc->decimal && desc->decimal != '.' && desc->decimal != ',')
    return FAIL(error, CLUNE_INVALID, "option 'decimal' must be '.' or ',', got '%c'",
                desc->decimal);
  if (desc->skip < CLUNE_SKIP_NONE)
    return FAIL(error, CLUNE_INVALID, "option 'skip' must be a number of lines, got %" PRId64,
                desc->skip);
  if ((unsigned)desc->header > CLUNE_OFF)
    return FAIL(error, CLUNE_INVALID, "option 'header' is not a clune_switch");
  if (desc->column_count && !desc->columns)
    return FAIL(error, CLUNE_INVALID, "column_count is set, and columns is NULL");
  if (desc->label_count && !desc->labels)
    return FAIL(error, CLUNE_INVALID, "label_count is set, and labels is NULL");
  if (desc->rows < 0)
    return FAIL(error, CLUNE_INVALID, "option 'rows' must not be negative, got %" PRId64,
                desc->rows);
  return CLUNE_OK;
}

clune_status table_parse(Text *contents, Format format, const clune_load_desc *desc, Table *table,
                         Error *error) {
  *table = (Table){0};
  Reader reader = {desc, error};
  TRY(check_options(desc, error));
  TRY(encoding_to_utf8(contents, error));
  TRY(table_find_layout(text_string(contents), format, desc, &reader.layout, error));
  size_t most = reader.layout.width > desc->column_count ? reader.layout.width : desc->column_count;
  reader.cells = calloc(reader.layout.width + 1, sizeof(Cell));
  reader.columns = calloc(most + 1, sizeof(size_t));
  reader.row = calloc(most + 1, dtype_size(desc->dtype));
  reader.labelled = calloc(desc->label_count + 1, sizeof(size_t));
  reader.labels = calloc(reader.layout.width + 1, sizeof(Words *));
  reader.texts = calloc(desc->label_count + 1, sizeof(Words));
  clune_status status = read_table(&reader, table);
  for (size_t i = 0; reader.texts && i < desc->label_count; i++) words_free(&reader.texts[i]);
  text_free(&reader.missing_numbers);
  text_free(&reader.label);
  free(reader.labelled);
  free(reader.labels);
  free(reader.texts);
  free(reader.cells);
  free(reader.columns);
  free(reader.row);
  return status;
}

void table_free(Table *table) {
  text_free(&table->elements);
  for (size_t i = 0; i < table->label_count; i++) free(table->labels[i]);
  free(table->labels);
  free(table->names);
}
