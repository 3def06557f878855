/* A table is refused with a message, or is whole; and its numbers are what strtod makes of them. */
#include "base/dtype.h"
#include "base/layout.h"
#include "io/number.h"
#include "io/table_parse.h"

#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static clune_load_desc choose_options(unsigned first, unsigned second) {
  static const clune_dtype dtypes[] = {CLUNE_FLOAT64, CLUNE_COMPLEX64, CLUNE_INT8, CLUNE_UINT64};
  static const clune_column columns[] = {{NULL, -1}, {"y"}, {NULL, 0}};
  static const char *const marks[] = {"?", "-1", "", NULL};
  return (clune_load_desc){.missing = second & 32 ? marks : NULL,
                           .rows = (second >> 6 & 1) * 2L,
                           .labels = columns,
                           .label_count = second >> 7,
                           .dtype = dtypes[second & 3],
                           .delimiter = "\0,; "[first & 3],
                           .decimal = "\0\0.,"[first >> 2 & 3],
                           .header = (first >> 4 & 3) % 3,
                           .columns = columns,
                           .column_count = first >> 6,
                           .skip = (int)((second >> 2 & 3) + 1) % 4 - 1};
}

static void check_first_number(const char *text) {
  const char *end = text + strspn(text, "0123456789.e+-");
  Decimal decimal;
  double usual = 0;
  const char *usual_end = scan_usual_number(text, '.', &usual);
  assert(!usual_end ||
         (decimal_scan(text, usual_end, '.', &decimal) && decimal_value(&decimal) == usual));
  if (!decimal_scan(text, end, '.', &decimal)) return;
  char *strtod_end = NULL, written[NUMBER_LIMIT + 1] = {0};
  double value = decimal_value(&decimal), expected = strtod(text, &strtod_end);
  assert(strtod_end != end || value == expected);
  format_double(written, value);
  assert(strtod(written, NULL) == value);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  if (length < 2) return 0;
  clune_load_desc desc = choose_options(bytes[0], bytes[1]);
  Text contents = {0};
  text_add_bytes(&contents, bytes + 2, length - 2);
  check_first_number(contents.bytes);

  Error error = {{0}};
  Table table;
  Format format = bytes[1] & 16 ? FORMAT_TSV : FORMAT_CSV;
  if (table_parse(&contents, format, &desc, &table, &error) == CLUNE_OK) {
    assert(table.elements.length == (size_t)shape_size(&table.shape) * dtype_size(desc.dtype));
    assert(!table.names || table.names->count == (size_t)table.shape.dims[1]);
    for (size_t i = 0; table.names && i < table.names->count; i++)
      assert(strlen(table.names->names[i]) <= contents.length);
  } else {
    assert(error.message[0]);
  }
  table_free(&table);
  text_free(&contents);
  return 0;
}
