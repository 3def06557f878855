/* Text in DejaVu Sans, which is built into the library so that it looks the same everywhere. */
#include "canvas.h"

#include <math.h>
#include <stb_truetype.h>
#include <stdlib.h>

/* The assembler takes in a megabyte at once, where an initialiser would take seconds. */
#define EMBED(symbol, path)                                                               \
  __asm__(".pushsection .rodata\n.hidden " #symbol "\n.globl " #symbol "\n" #symbol ":\n" \
          ".incbin \"" path "\"\n.popsection");                                           \
  extern const unsigned char symbol[]

EMBED(viewer_sans_font, SANS_FONT_PATH);
EMBED(viewer_mono_font, MONO_FONT_PATH);

enum {
  PHASES = 3, /* places inside a pixel at which a glyph may start */
  CACHED_GLYPHS = 2048,
  REPLACEMENT = 0xfffd
};

typedef struct GlyphKey {
  int face, index, phase;
  float scale;
} GlyphKey;

typedef struct Glyph {
  GlyphKey key;
  Area area; /* around the start of the baseline */
  unsigned char *coverage;
} Glyph;

struct Fonts {
  stbtt_fontinfo faces[2];
  Glyph glyphs[CACHED_GLYPHS];
};

Fonts *fonts_new(void) {
  Fonts *fonts = calloc(1, sizeof *fonts);
  if (!fonts) return NULL;
  stbtt_InitFont(&fonts->faces[0], viewer_sans_font, 0);
  stbtt_InitFont(&fonts->faces[1], viewer_mono_font, 0);
  return fonts;
}

void fonts_free(Fonts *fonts) {
  if (!fonts) return;
  for (int slot = 0; slot < CACHED_GLYPHS; slot++) free(fonts->glyphs[slot].coverage);
  free(fonts);
}

/* NULL if memory ran out. */
static const Glyph *find_glyph(Fonts *fonts, GlyphKey key) {
  uint32_t hash = (uint32_t)(key.index * PHASES + key.phase) + 331 * (uint32_t)key.face +
                  661 * (uint32_t)(key.scale * 2048);
  Glyph *glyph = &fonts->glyphs[hash % CACHED_GLYPHS];
  if (glyph->coverage && glyph->key.face == key.face && glyph->key.index == key.index &&
      glyph->key.phase == key.phase && glyph->key.scale == key.scale)
    return glyph;

  const stbtt_fontinfo *face = &fonts->faces[key.face];
  float shift = (float)key.phase / PHASES;
  Area area;
  stbtt_GetGlyphBitmapBoxSubpixel(face, key.index, key.scale, key.scale, shift, 0, &area.left,
                                  &area.top, &area.right, &area.bottom);
  int width = area.right - area.left, height = area.bottom - area.top;
  unsigned char *coverage = calloc((size_t)width * (size_t)height + 1, 1);
  if (!coverage) return NULL;
  stbtt_MakeGlyphBitmapSubpixel(face, coverage, width, height, width, key.scale, key.scale, shift,
                                0, key.index);
  free(glyph->coverage);
  *glyph = (Glyph){key, area, coverage};
  return glyph;
}

static void draw_glyph(clune_canvas *canvas, const Glyph *glyph, double x, double y, bool upward,
                       Ink ink) {
  Area own = glyph->area;
  Area lies = upward ? (Area){own.top, -own.right, own.bottom, -own.left} : own;
  double left = x + lies.left, top = y + lies.top;
  int width = own.right - own.left;
  Area area = canvas_area(canvas, left, top, x + lies.right, y + lies.bottom);
  /* Blending without gamma thins light text on a dark ground: this gives the weight back. */
  double boost = (ink.pixel & 0x808080) ? 0.4 : 0;
  for (int row = area.top; row < area.bottom; row++)
    for (int column = area.left; column < area.right; column++) {
      int down = row - (int)top, across = column - (int)left;
      double part =
          glyph->coverage[upward ? across * width + width - 1 - down : down * width + across] /
          255.0;
      ink_apply(ink, &canvas_row(canvas, row)[column], part * (1 + boost - boost * part));
    }
}

/* Moves past one character. A byte that is not UTF-8 is one replacement character. */
static int next_character(const char **text) {
  int first = (unsigned char)*(*text)++;
  if (first < 0x80) return first < ' ' ? ' ' : first;
  int more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : first >= 0xc0 ? 1 : 0;
  int code = first & (0x3f >> more);
  for (int at = 0; at < more; at++) {
    int byte = (unsigned char)(*text)[at];
    if ((byte & 0xc0) != 0x80) return REPLACEMENT;
    code = code << 6 | (byte & 0x3f);
  }
  *text += more;
  return more ? code : REPLACEMENT;
}

/* Walks along a line of text. `x` and `advance` are in pixels. */
typedef struct Pen {
  const stbtt_fontinfo *face;
  const char *rest;
  GlyphKey key;
  double x, advance;
} Pen;

static Pen pen_for(const clune_canvas *canvas, const char *text, const clune_text_desc *desc) {
  int face = desc && desc->monospace;
  double size = desc && desc->size > 0 ? fmin(desc->size, 200) : 13;
  Pen pen = {&canvas->fonts->faces[face], text, {.face = face}};
  pen.key.scale = stbtt_ScaleForMappingEmToPixels(pen.face, (float)(size * canvas->scale));
  return pen;
}

static bool pen_step(Pen *pen) {
  pen->x += pen->advance;
  if (!*pen->rest) return false;
  int advance = 0;
  pen->key.index = stbtt_FindGlyphIndex(pen->face, next_character(&pen->rest));
  stbtt_GetGlyphHMetrics(pen->face, pen->key.index, &advance, NULL);
  pen->advance = advance * (double)pen->key.scale;
  return true;
}

clune_status clune_canvas_text(clune_canvas *canvas, double x, double y, const char *text,
                               const clune_text_desc *desc, uint32_t color, clune_message *why) {
  if (!canvas || !text) return REFUSE(why, CLUNE_INVALID, "the canvas or the text is NULL");
  if (!isfinite((x + y) * canvas->scale)) return CLUNE_OK;
  Pen pen = pen_for(canvas, text, desc);
  bool upward = desc && desc->upward;
  x = round(x * canvas->scale);
  y = round(y * canvas->scale);
  while (pen_step(&pen) &&
         (upward ? y - pen.x > canvas->clip.top : x + pen.x < canvas->clip.right)) {
    double whole = floor(pen.x);
    pen.key.phase = (int)((pen.x - whole) * PHASES);
    const Glyph *glyph = find_glyph(canvas->fonts, pen.key);
    if (!glyph) return OUT_OF_MEMORY(why);
    draw_glyph(canvas, glyph, upward ? x : x + whole, upward ? y - whole : y, upward,
               ink_of(color));
  }
  return CLUNE_OK;
}

double clune_canvas_text_width(const clune_canvas *canvas, const char *text,
                               const clune_text_desc *desc) {
  if (!canvas || !text) return 0;
  Pen pen = pen_for(canvas, text, desc);
  while (pen_step(&pen)) continue;
  return pen.x / canvas->scale;
}
