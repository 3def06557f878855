#include "ops/kernel/decode.h"

#include "clune/text.h"

#include <stdlib.h>
#include <string.h>

enum { DOS_END_OF_FILE = 0x1a };

static bool add_lines(Text *text, const char *bytes, size_t length) {
  for (; length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0; length -= 3) bytes += 3;
  while (length && (!bytes[length - 1] || bytes[length - 1] == DOS_END_OF_FILE)) length--;
  if (memchr(bytes, 0, length)) return false;
  const char *end = bytes + length;
  for (const char *ending; (ending = memchr(bytes, '\r', (size_t)(end - bytes)));) {
    text_add_bytes(text, bytes, (size_t)(ending - bytes));
    bytes = ending + 1;
    /* A file converted twice has \r\r\n. */
    if (end - bytes >= 2 && memcmp(bytes, "\r\n", 2) == 0) bytes++;
    if (bytes == end || *bytes != '\n') text_add(text, "\n");
  }
  text_add_bytes(text, bytes, (size_t)(end - bytes));
  return true;
}

bool decode_source(Text *text, const char *bytes, size_t length) {
  clune_decoded decoded;
  clune_status status = clune_decode_text(bytes, length, NULL, &decoded);
  text->failed |= status == CLUNE_HOST_MEMORY;
  if (status != CLUNE_OK) return text->failed;
  if (!decoded.text) return add_lines(text, bytes, length);
  bool is_text = add_lines(text, decoded.text, decoded.length);
  free(decoded.text);
  return is_text;
}
