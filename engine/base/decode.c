#include "base/text.h"
#include "clune/text.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

static bool is_utf8(const char *bytes, size_t length) {
  const unsigned char *at = (const unsigned char *)bytes, *end = at + length;
  while (at < end) {
    uint64_t eight = UINT64_MAX;
    if (end - at >= 8) memcpy(&eight, at, sizeof eight);
    if (!(eight & 0x8080808080808080)) {
      at += sizeof eight;
      continue;
    }
    unsigned char lead = *at++;
    if (lead >= 0x80 && (lead < 0xc2 || lead > 0xf4)) return false;
    for (int rest = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0); rest > 0; rest--)
      if ((*at++ & 0xc0) != 0x80) return false;
  }
  return true;
}

/* Without a mark, UTF-16 shows in the zero halves of its ASCII characters. */
static bool has_zero_halves(const char *bytes, size_t length, size_t half) {
  if (length >= 4 && !bytes[half] && !bytes[half + 2] && bytes[!half] && bytes[!half + 2])
    return true;
  size_t sampled = length < 4096 ? length : 4096, zeros[2] = {0, 0};
  for (size_t i = 0; i < sampled; i++) zeros[i % 2] += !bytes[i];
  return zeros[half] > sampled / 4 && 2 * zeros[!half] < zeros[half];
}

typedef struct Encoding {
  const char *name;
  size_t unit;
} Encoding;

static Encoding find_encoding(const char *bytes, size_t length, const char *legacy) {
  static const struct {
    char mark[5];
    Encoding encoding;
  } wide[] = {{"\xff\xfe\0\0", {"UTF-32LE", 4}},
              {"\0\0\xfe\xff", {"UTF-32BE", 4}},
              {"\xff\xfe", {"UTF-16LE", 2}},
              {"\xfe\xff", {"UTF-16BE", 2}}};
  for (size_t i = 0; i < COUNT_OF(wide); i++)
    if (length >= wide[i].encoding.unit && memcmp(bytes, wide[i].mark, wide[i].encoding.unit) == 0)
      return wide[i].encoding;
  if (has_zero_halves(bytes, length, 1)) return wide[2].encoding;
  if (has_zero_halves(bytes, length, 0)) return wide[3].encoding;
  bool marked = length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0;
  return (Encoding){!legacy || marked || is_utf8(bytes, length) ? NULL : legacy, 1};
}

clune_status clune_decode_text(const char *bytes, size_t length, const char *legacy,
                               clune_decoded *decoded) {
  if (!decoded || (length && !bytes)) return CLUNE_INVALID;
  Encoding encoding = find_encoding(bytes, length, legacy);
  *decoded = (clune_decoded){encoding.name};
  if (!encoding.name) return CLUNE_OK;
  iconv_t converter = iconv_open("UTF-8", encoding.name);
  if ((intptr_t)converter == -1) return errno == ENOMEM ? CLUNE_HOST_MEMORY : CLUNE_UNSUPPORTED;
  Text text = {0};
  char *input = (char *)bytes, chunk[16384];
  for (int code = 0; length && code != EINVAL && !text.failed;) {
    char *output = chunk;
    size_t room = sizeof chunk;
    code = iconv(converter, &input, &length, &output, &room) == (size_t)-1 ? errno : 0;
    text_add_bytes(&text, chunk, sizeof chunk - room);
    if (code != EILSEQ) continue;
    text_add(&text, "\xef\xbf\xbd");
    decoded->damaged = true;
    input += encoding.unit;
    length -= encoding.unit;
  }
  iconv_close(converter);
  if (text.failed) {
    text_free(&text);
    return CLUNE_HOST_MEMORY;
  }
  decoded->text = text.bytes;
  decoded->length = text.length;
  decoded->truncated = length > 0;
  return CLUNE_OK;
}
