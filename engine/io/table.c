#include "io/number.h"
#include "io/pieces.h"
#include "io/table_names.h"
#include "io/table_parse.h"
#include "io/units.h"

#include <inttypes.h>
#include <string.h>

clune_status table_load(clune_context *context, const char *path, Format format,
                        const clune_load_desc *desc, clune_contents *result) {
  Error *error = &context->error;
  clune_load_desc options = *desc;
  if (options.dtype == CLUNE_AUTO && !context->info.float64)
    return FAIL(error, CLUNE_UNSUPPORTED,
                "a table loads as float64, which this device lacks: pass dtype = \"float32\"");
  if (options.dtype == CLUNE_AUTO) options.dtype = CLUNE_FLOAT64;
  Text contents = {0};
  Table table = {0};
  clune_status status = file_read(path, SIZE_MAX, &contents, error);
  if (status == CLUNE_OK) {
    status = table_parse(&contents, format, &options, &table, error);
    if (status == CLUNE_FILE) error_write(error, "'%s' %s", path, error->message);
  }
  text_free(&contents);
  if (status == CLUNE_OK)
    status = clune_from_host(context, &table.shape, options.dtype, text_string(&table.elements),
                             result->arrays);
  if (status == CLUNE_OK) {
    result->names = table.names;
    result->labels = table.labels;
    result->label_count = table.label_count;
    table = (Table){.elements = table.elements};
  }
  table_free(&table);
  return status;
}

typedef struct TableWriter {
  FileWriter *file;
  clune_dtype dtype;
  char delimiter;
  int64_t width, column;
} TableWriter;

static size_t format_element(char text[NUMBER_LIMIT], clune_dtype dtype, const void *element) {
  clune_scalar value = clune_scalar_load(dtype, element);
  if (dtype_is_inexact(dtype)) return format_double(text, value.real);
  bool negative = value.integer < 0 && dtype != CLUNE_UINT64;
  uint64_t bits = (uint64_t)value.integer;
  return format_integer(text, negative ? 0 - bits : bits, negative);
}

static clune_status write_numbers(void *data, void *elements, size_t count) {
  TableWriter *writer = data;
  char text[8192];
  size_t length = 0, size = dtype_size(writer->dtype);
  for (size_t i = 0; i < count && !writer->file->failure; i++) {
    length += format_element(text + length, writer->dtype, (char *)elements + i * size);
    if (++writer->column == writer->width) writer->column = 0;
    text[length++] = (char)(writer->column ? writer->delimiter : '\n');
    if (i + 1 < count && length + NUMBER_LIMIT < sizeof text) continue;
    file_write(writer->file, text, length);
    length = 0;
  }
  return CLUNE_OK;
}

/* Whether the name, bare, is one cell of text to a reader that must detect the delimiter. */
static bool name_is_plain(const char *name, char delimiter) {
  if (!*name || strpbrk(name, "\"#,;|\t\r\n")) return false;
  if (strchr(name, ' ') && (delimiter == ' ' || strpbrk(name, "0123456789"))) return false;
  if (cell_stands_for_number(&(Cell){name, name + strlen(name)})) return false;
  return name_kind(name + (*name == '+' || *name == '-')) != NAME_VALUE;
}

/* Quotes around every name tell a header with years in it from a damaged row. A header of nothing
 * but numbers needs one marked as text too, and so does an empty last name. */
static void write_header(const TableWriter *writer, const char *const *names) {
  bool quoted = false, has_text = false;
  for (int64_t i = 0; i < writer->width; i++) {
    quoted |= !name_is_plain(names[i], writer->delimiter);
    has_text |= name_kind(names[i]) != NAME_VALUE;
  }
  for (int64_t i = 0; i < writer->width; i++) {
    NameKind kind = name_kind(names[i]);
    bool needs_text = (i == 0 && !has_text) || (i + 1 == writer->width && !*names[i]);
    bool marked = kind == NAME_VALUE ? needs_text || *names[i] == '\'' : kind == NAME_FORMULA;
    file_write(writer->file, "\"", quoted);
    file_write(writer->file, "'", marked);
    for (const char *at = names[i]; *at; at++) {
      file_write(writer->file, at, 1);
      file_write(writer->file, "\"", *at == '"');
    }
    file_write(writer->file, "\"", quoted);
    file_write(writer->file, i + 1 < writer->width ? &writer->delimiter : "\n", 1);
  }
}

static clune_status check_header(clune_context *context, const clune_save_desc *desc,
                                 int64_t width) {
  if (desc->header_count != (size_t)width)
    return INVALID(context, "the header has %zu names, and the table has %" PRId64 " columns",
                   desc->header_count, width);
  for (int64_t i = 0; i < width; i++)
    if (!desc->header[i]) return INVALID(context, "a name in the header is NULL");
  return CLUNE_OK;
}

clune_status table_save(FileWriter *writer, Format format, clune_array *array,
                        const clune_save_desc *desc) {
  const clune_shape *shape = &array->layout.shape;
  if (shape->ndim > 2)
    return INVALID(array->context, "a table has at most 2 axes, got shape %s: save it as .npy",
                   shape_text(shape).text);
  if (dtype_is_complex(array->dtype))
    return INVALID(array->context, "a table cannot hold %s: save it as .npy, or its real and imag",
                   dtype_name(array->dtype));
  TableWriter table = {writer, array->dtype, ' ', shape->ndim == 2 ? shape->dims[1] : 1};
  if (format != FORMAT_TXT) table.delimiter = format == FORMAT_CSV ? ',' : '\t';
  if (desc->header) {
    TRY(check_header(array->context, desc, table.width));
    write_header(&table, desc->header);
  }
  /* A file of no bytes would not load: it is what a failed copy leaves. */
  static const char nothing[] = "# empty table\n";
  if (shape_size(shape) == 0 && !(desc->header && table.width))
    file_write(writer, nothing, sizeof nothing - 1);
  return pieces_read(array, write_numbers, &table);
}
