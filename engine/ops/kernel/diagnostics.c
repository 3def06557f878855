#include "ops/kernel/diagnostics.h"

#include "base/lexer.h"

#include <string.h>

enum { LONGEST_QUOTE = 240, LARGEST_NUMBER = 100000000 };

/* Some characters of a longer string. */
typedef struct Slice {
  const char *start, *end;
} Slice;

typedef struct Place {
  const Passage *passage;
  int line, column; /* the column is 0 if the log has none */
  Slice spelling;
} Place;

typedef struct Passages {
  const Passage *list;
  size_t count;
} Passages;

static const char *const severities[] = {"fatal error: ", "error: ", "warning: ", "note: "};

static Slice line_at(const char *start) {
  return (Slice){start, start + strcspn(start, "\n")};
}

static Slice next_line(Slice line) {
  return line_at(*line.end ? line.end + 1 : line.end);
}

static void add_slice(Text *text, const char *start, const char *end) {
  text_add_bytes(text, start, (size_t)(end - start));
}

static bool starts_with(Slice slice, const char *prefix) {
  size_t length = strlen(prefix);
  return (size_t)(slice.end - slice.start) >= length && memcmp(slice.start, prefix, length) == 0;
}

static const char *find(Slice slice, const char *wanted) {
  for (; slice.start < slice.end; slice.start++)
    if (*slice.start == *wanted && starts_with(slice, wanted)) return slice.start;
  return NULL;
}

/* Reads ":NUMBER", or gives 0. */
static int read_number(const char **at) {
  if (**at != ':' || !is_digit((*at)[1])) return 0;
  int number = 0;
  for (++*at; is_digit(**at); ++*at)
    if (number < LARGEST_NUMBER) number = number * 10 + (**at - '0');
  return number;
}

/* The first LABEL:LINE or LABEL:LINE:COLUMN. */
static bool find_place(Slice slice, Passages passages, Place *place) {
  for (; slice.start < slice.end; slice.start++) {
    for (size_t index = 0; index < passages.count; index++) {
      const Passage *passage = &passages.list[index];
      if (*slice.start != *passage->label || !starts_with(slice, passage->label)) continue;
      const char *end = slice.start + strlen(passage->label);
      int line = read_number(&end);
      if (!line) continue;
      int column = read_number(&end);
      *place = (Place){passage, line, column, {slice.start, end}};
      return true;
    }
  }
  return false;
}

static void write_place(Text *report, const Place *place) {
  text_format(report, "%s:%lld", place->passage->name,
              (long long)place->passage->lines_before + place->line);
  if (place->column) text_format(report, ":%d", place->column);
}

static void write_renamed(Text *report, Slice slice, Passages passages) {
  for (Place place; find_place(slice, passages, &place); slice.start = place.spelling.end) {
    add_slice(report, slice.start, place.spelling.start);
    write_place(report, &place);
  }
  add_slice(report, slice.start, slice.end);
}

static bool continues_character(char byte) {
  return ((unsigned char)byte & 0xc0) == 0x80;
}

static void write_quote(Text *report, const Place *place) {
  Slice line = line_at(place->passage->text);
  for (int number = 1; number < place->line && *line.start; number++) line = next_line(line);
  if (line.start == line.end) return;
  bool in_line = place->column && place->column - 1 <= line.end - line.start;
  const char *mark = in_line ? line.start + place->column - 1 : NULL;
  if (mark && mark - line.start > LONGEST_QUOTE) line.start = mark - LONGEST_QUOTE / 2;
  if (line.end - line.start > LONGEST_QUOTE) line.end = line.start + LONGEST_QUOTE;
  text_add(report, "    ");
  add_slice(report, line.start, line.end);
  text_add(report, mark ? "\n    " : "\n");
  if (!mark) return;
  for (const char *at = line.start; at < mark; at++)
    if (!continues_character(*at)) text_add(report, *at == '\t' ? "\t" : " ");
  text_add(report, "^\n");
}

/* Takes a leading "error: " or the like off `slice`. */
static const char *take_severity(Slice *slice) {
  for (size_t index = 0; index < COUNT_OF(severities); index++) {
    if (!starts_with(*slice, severities[index])) continue;
    slice->start += strlen(severities[index]);
    return severities[index];
  }
  return "";
}

/* Clang says "PLACE: error: text"; PoCL says "error: PLACE <Spelling=PLACE>: text". */
static void write_diagnostic(Text *report, Slice line, Passages passages) {
  const char *severity = take_severity(&line);
  Place place, macro;
  if (!find_place(line, passages, &place) || place.spelling.start != line.start) {
    text_add(report, severity);
    write_renamed(report, line, passages);
    text_add(report, "\n");
    return;
  }
  line.start = place.spelling.end;
  const char *closing = starts_with(line, " <Spelling=") ? find(line, ">: ") : NULL;
  bool in_macro = closing && find_place((Slice){line.start, closing}, passages, &macro) &&
                  (macro.passage != place.passage || macro.line != place.line);
  if (closing) line.start = closing + 1;
  if (starts_with(line, ": ")) line.start += 2;
  write_place(report, &place);
  text_format(report, ": %s", severity);
  write_renamed(report, line, passages);
  text_add(report, "\n");
  write_quote(report, &place);
  if (!in_macro) return;
  write_place(report, &macro);
  text_add(report, ": note: in this macro\n");
  write_quote(report, &macro);
}

static bool is_caret_line(Slice line) {
  return line.start + strspn(line.start, " \t~^|") == line.end && find(line, "^");
}

/* From Clang 17 on, quotes and suggestions have a margin. */
static bool has_margin(Slice line) {
  return *line.start == ' ' && line.start[strspn(line.start, " 0123456789")] == '|';
}

static bool is_chatter(Slice line) {
  return line.start == line.end || has_margin(line) || starts_with(line, "In file included from") ||
         find(line, "failed to build the program") || find(line, " generated.");
}

void diagnostics_write(Text *report, const char *log, const Passage *passages, size_t count) {
  for (Slice line = line_at(log); *line.start; line = next_line(line)) {
    if (is_chatter(line) || is_caret_line(line) || is_caret_line(next_line(line))) continue;
    write_diagnostic(report, line, (Passages){passages, count});
  }
  if (report->length && report->bytes[report->length - 1] == '\n')
    report->bytes[--report->length] = '\0';
}
