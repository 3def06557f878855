#include "io/encoding.h"

#include "clune/text.h"

#include <string.h>

static bool starts_with(const Text *text, const char *bytes, size_t length) {
  return text->length >= length && memcmp(text->bytes, bytes, length) == 0;
}

/* U+FFFD only matters in a cell that must be a number, so damage is no error here. */
static clune_status recode(Text *text, Error *error) {
  clune_decoded decoded;
  clune_status status = clune_decode_text(text->bytes, text->length, "WINDOWS-1252", &decoded);
  if (status == CLUNE_UNSUPPORTED)
    return FAIL(error, CLUNE_FILE, "is in %s, which this system cannot convert: save it as UTF-8",
                decoded.encoding);
  if (status != CLUNE_OK) return FAIL_NO_MEMORY(error);
  if (!decoded.encoding) return CLUNE_OK;
  text_free(text);
  *text = (Text){decoded.text, decoded.length, decoded.length + 1};
  if (!decoded.truncated) return CLUNE_OK;
  return FAIL(error, CLUNE_FILE, "is truncated inside a %s character", decoded.encoding);
}

static size_t count_lines(const char *text) {
  size_t lines = 1;
  for (; *text; text++) lines += *text == '\n' || (*text == '\r' && text[1] != '\n');
  return lines;
}

clune_status encoding_to_utf8(Text *text, Error *error) {
  if (starts_with(text, "PK\3\4", 4) || starts_with(text, "\xd0\xcf\x11\xe0", 4))
    return FAIL(error, CLUNE_FILE, "is a workbook or an archive, not text: export it as CSV");
  TRY(recode(text, error));
  if (strlen(text_string(text)) != text->length)
    return FAIL(error, CLUNE_FILE, "is not text: it has zero bytes, the first on line %zu",
                count_lines(text_string(text)));
  size_t marks = 0;
  while (strncmp(text_string(text) + marks, "\xef\xbb\xbf", 3) == 0) marks += 3;
  text->length -= marks;
  if (marks) memmove(text->bytes, text->bytes + marks, text->length + 1);
  /* DOS programs end a file with Ctrl-Z. */
  if (text->length && text->bytes[text->length - 1] == '\x1a') text->bytes[--text->length] = '\0';
  return CLUNE_OK;
}
