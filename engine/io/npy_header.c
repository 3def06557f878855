#include "io/npy_header.h"

#include "base/layout.h"

#include <inttypes.h>
#include <string.h>

#define SIGNATURE "\x93NUMPY"
#define HOST_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')
#define REFUSE(parser, ...) FAIL((parser)->error, CLUNE_FILE, __VA_ARGS__)

enum { SIGNATURE_LENGTH = sizeof SIGNATURE - 1, ALIGNMENT = 64, WORD_LIMIT = 32 };

/* In the order of clune_kind. */
static const char kind_letters[] = "biufc";

typedef struct Parser {
  const char *at, *end;
  NpyHeader *header;
  Error *error;
} Parser;

static clune_status expected(Parser *parser, const char *what) {
  return REFUSE(parser, "has a damaged header: expected %s", what);
}

static void skip_space(Parser *parser) {
  while (parser->at < parser->end && *parser->at && strchr(" \t\r\n", *parser->at)) parser->at++;
}

static bool accept(Parser *parser, const char *token) {
  skip_space(parser);
  size_t length = strlen(token);
  if (length > (size_t)(parser->end - parser->at) || memcmp(parser->at, token, length) != 0)
    return false;
  parser->at += length;
  return true;
}

static bool accept_string(Parser *parser, char word[WORD_LIMIT]) {
  if (!accept(parser, "'") && !accept(parser, "\"")) return false;
  char quote = parser->at[-1];
  for (int length = 0; length < WORD_LIMIT && parser->at < parser->end; length++) {
    char letter = *parser->at++;
    if (letter < ' ' || letter > '~') return false;
    word[length] = letter;
    if (letter != quote) continue;
    word[length] = '\0';
    return true;
  }
  return false;
}

static bool at_digit(const Parser *parser) {
  return parser->at < parser->end && *parser->at >= '0' && *parser->at <= '9';
}

static bool accept_size(Parser *parser, int64_t *size) {
  skip_space(parser);
  if (!at_digit(parser)) return false;
  for (*size = 0; at_digit(parser); parser->at++)
    *size = *size > CLUNE_MAX_ELEMENTS ? *size : *size * 10 + (*parser->at - '0');
  accept(parser, "L"); /* from Python 2 */
  return true;
}

static const char *foreign_dtype_name(char letter) {
  switch (letter) {
  case 'O': return "pickled Python objects";
  case 'V': return "a structured dtype";
  case 'S':
  case 'U': return "strings";
  case 'M': return "datetime64 values";
  case 'm': return "timedelta64 values";
  case 'f':
  case 'c': return "long double values";
  default: return "an unknown dtype";
  }
}

static clune_status parse_descr(Parser *parser) {
  char descr[WORD_LIMIT];
  if (accept(parser, "[") || accept(parser, "("))
    return REFUSE(parser, "holds a structured dtype: save each field as an array of its own");
  if (!accept_string(parser, descr) || !descr[0]) return expected(parser, "a dtype after 'descr'");
  const char *code = strchr("<>|=", descr[0]) ? descr + 1 : descr;
  const char *letter = *code ? strchr(kind_letters, *code) : NULL;
  NpyHeader *header = parser->header;
  Parser rest = {code + (*code != 0), code + strlen(code)};
  int64_t size = 0;
  header->dtype = CLUNE_AUTO;
  if (letter && accept_size(&rest, &size) && rest.at == rest.end)
    header->dtype = dtype_of((clune_kind)(letter - kind_letters), (size_t)size);
  if (header->dtype == CLUNE_AUTO)
    return REFUSE(parser, "holds %s ('%s'): only bool, integer, float and complex arrays load",
                  foreign_dtype_name(*code), descr);
  header->swapped = (descr[0] == '<' || descr[0] == '>') && descr[0] != HOST_ORDER;
  return CLUNE_OK;
}

static clune_status parse_order(Parser *parser) {
  parser->header->fortran_order = accept(parser, "True");
  if (parser->header->fortran_order || accept(parser, "False")) return CLUNE_OK;
  return expected(parser, "True or False after 'fortran_order'");
}

static clune_status parse_shape(Parser *parser) {
  clune_shape *shape = &parser->header->shape;
  if (!accept(parser, "(")) return expected(parser, "a tuple after 'shape'");
  shape->ndim = 0;
  for (bool more = true; !accept(parser, ")"); more = accept(parser, ",")) {
    int64_t size = 0;
    if (!more || !accept_size(parser, &size)) return expected(parser, "a size in 'shape'");
    if (shape->ndim == CLUNE_MAX_AXES)
      return REFUSE(parser, "has more than the %d axes that an array may have", CLUNE_MAX_AXES);
    shape->dims[shape->ndim++] = size;
  }
  return CLUNE_OK;
}

static const struct {
  const char *key;
  clune_status (*parse)(Parser *parser);
} fields[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};

static clune_status parse_dictionary(Parser *parser) {
  bool seen[COUNT_OF(fields)] = {false};
  if (!accept(parser, "{")) return expected(parser, "'{'");
  for (bool more = true; !accept(parser, "}"); more = accept(parser, ",")) {
    char key[WORD_LIMIT];
    if (!more || !accept_string(parser, key) || !accept(parser, ":"))
      return expected(parser, "a key or '}'");
    size_t field = 0;
    while (field < COUNT_OF(fields) && strcmp(key, fields[field].key) != 0) field++;
    if (field == COUNT_OF(fields)) return expected(parser, "'descr', 'fortran_order' or 'shape'");
    TRY(fields[field].parse(parser));
    seen[field] = true;
  }
  for (size_t field = 0; field < COUNT_OF(fields); field++)
    if (!seen[field]) return REFUSE(parser, "has a damaged header: no '%s'", fields[field].key);
  return CLUNE_OK;
}

/* Narrows the parser to the dictionary. */
static clune_status parse_preamble(Parser *parser, uint64_t file_size) {
  const unsigned char *bytes = (const unsigned char *)parser->at;
  size_t length = (size_t)(parser->end - parser->at);
  if (length >= 2 && memcmp(bytes, "PK", 2) == 0)
    return REFUSE(parser, "is a zip archive (.npz): pass format = \"npz\"");
  if (length &&
      memcmp(bytes, SIGNATURE, length < SIGNATURE_LENGTH ? length : SIGNATURE_LENGTH) != 0)
    return REFUSE(parser, "is not a .npy file: it lacks NumPy's signature");
  if (length < SIGNATURE_LENGTH + 6) return REFUSE(parser, "is truncated inside its header");
  int major = bytes[SIGNATURE_LENGTH], minor = bytes[SIGNATURE_LENGTH + 1];
  if (major < 1 || major > 3 || minor != 0)
    return REFUSE(parser, "has .npy version %d.%d; 1.0, 2.0 and 3.0 can be read", major, minor);
  size_t start = SIGNATURE_LENGTH + 2;
  uint64_t end = 0;
  for (int byte = 0; byte < (major == 1 ? 2 : 4); byte++)
    end |= (uint64_t)bytes[start++] << 8 * byte;
  end += start;
  if (end > file_size) return REFUSE(parser, "is truncated inside its header");
  parser->header->data_offset = (size_t)end;
  if (end < length) parser->end = parser->at + end;
  parser->at += start;
  return CLUNE_OK;
}

clune_status npy_header_parse(const char *bytes, size_t length, uint64_t file_size,
                              NpyHeader *header, Error *error) {
  Parser parser = {bytes, bytes + length, header, error};
  TRY(parse_preamble(&parser, file_size));
  TRY(parse_dictionary(&parser));
  uint64_t held = file_size - header->data_offset;
  if (shape_check(&header->shape, error) != CLUNE_OK)
    return REFUSE(&parser,
                  "is damaged: its header promises more elements than an array may have, and it "
                  "holds %" PRIu64 " bytes",
                  held);
  uint64_t promised = (uint64_t)shape_size(&header->shape) * dtype_size(header->dtype);
  if (promised <= held) return CLUNE_OK;
  return REFUSE(&parser,
                "is truncated: its header promises %" PRIu64
                " bytes for shape %s, and it holds %" PRIu64,
                promised, shape_text(&header->shape).text, held);
}

void npy_header_write(Text *text, clune_dtype dtype, const clune_shape *shape) {
  static const char preamble[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, 0, 0};
  text_add_bytes(text, preamble, sizeof preamble);
  text_format(text, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
              dtype_size(dtype) == 1 ? '|' : HOST_ORDER, kind_letters[dtype_kind(dtype)],
              dtype_size(dtype));
  for (int axis = 0; axis < shape->ndim; axis++)
    text_format(text, "%s%" PRId64, axis ? ", " : "", shape->dims[axis]);
  text_add(text, shape->ndim == 1 ? ",), }" : "), }");
  text_format(text, "%*s\n", (int)(ALIGNMENT - 1 - text->length % ALIGNMENT), "");
  if (text->failed) return;
  size_t length = text->length - sizeof preamble;
  text->bytes[sizeof preamble - 2] = (char)(length & 0xff);
  text->bytes[sizeof preamble - 1] = (char)(length >> 8);
}
