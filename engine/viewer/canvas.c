/* Canvases, and the boxes and lines that are drawn on them. */
#include "canvas.h"

#include <clune.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void viewer_write_why(clune_message *why, const char *format, ...) {
  if (!why) return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(why->text, sizeof why->text, format, arguments);
  va_end(arguments);
}

clune_status canvas_reshape(clune_canvas *canvas, int width, int height, double scale,
                            clune_message *why) {
  if (!canvas) return REFUSE(why, CLUNE_INVALID, "the canvas is NULL");
  if (width < 1 || height < 1 || width > CLUNE_MAX_CANVAS_SIDE || height > CLUNE_MAX_CANVAS_SIDE)
    return REFUSE(why, CLUNE_INVALID, "a picture has 1 to %d pixels a side, got %d by %d",
                  CLUNE_MAX_CANVAS_SIDE, width, height);
  if (!(scale >= 0.5 && scale <= 8))
    return REFUSE(why, CLUNE_INVALID, "the scale must be from 0.5 to 8, got %g", scale);
  if (width != canvas->width || height != canvas->height) {
    Pixel *pixels = malloc((size_t)width * (size_t)height * sizeof *pixels);
    if (!pixels) return OUT_OF_MEMORY(why);
    free(canvas->pixels);
    canvas->pixels = pixels;
    canvas->width = width;
    canvas->height = height;
  }
  canvas->scale = scale;
  clune_canvas_clip(canvas, NULL);
  return CLUNE_OK;
}

static size_t pixel_bytes(const clune_canvas *canvas) {
  return (size_t)canvas->width * (size_t)canvas->height * sizeof(Pixel);
}

clune_status clune_canvas_resize(clune_canvas *canvas, int width, int height, double scale,
                                 clune_message *why) {
  clune_status status = canvas_reshape(canvas, width, height, scale, why);
  if (status == CLUNE_OK) memset(canvas->pixels, 0, pixel_bytes(canvas));
  return status;
}

clune_status clune_canvas_new(int width, int height, double scale, clune_canvas **result,
                              clune_message *why) {
  if (!result) return REFUSE(why, CLUNE_INVALID, "the result pointer is NULL");
  clune_canvas *canvas = calloc(1, sizeof *canvas);
  if (!canvas) return OUT_OF_MEMORY(why);
  canvas->fonts = fonts_new();
  clune_status status =
      canvas->fonts ? clune_canvas_resize(canvas, width, height, scale, why) : OUT_OF_MEMORY(why);
  if (status == CLUNE_OK)
    *result = canvas;
  else
    clune_canvas_release(canvas);
  return status;
}

void clune_canvas_release(clune_canvas *canvas) {
  if (!canvas) return;
  fonts_free(canvas->fonts);
  free(canvas->pixels);
  free(canvas);
}

static int side_of(int64_t size) {
  return size > INT32_MAX ? INT32_MAX : (int)size;
}

clune_status clune_canvas_load(clune_canvas *canvas, clune_array *image, clune_message *why) {
  if (!canvas || !image) return REFUSE(why, CLUNE_INVALID, "the canvas or the image is NULL");
  const clune_shape *shape = clune_array_shape(image);
  if (shape->ndim != 3 || shape->dims[2] != 4 || clune_array_dtype(image) != CLUNE_UINT8)
    return REFUSE(why, CLUNE_INVALID, "the image must be a uint8 array of shape {h, w, 4}");
  const void *bytes = NULL;
  clune_status status = clune_read_pinned(image, &bytes);
  if (status != CLUNE_OK) return REFUSE(why, status, "%s", clune_error(clune_array_context(image)));
  return clune_canvas_set_pixels(canvas, bytes, side_of(shape->dims[1]), side_of(shape->dims[0]),
                                 why);
}

clune_status clune_canvas_set_pixels(clune_canvas *canvas, const void *pixels, int width,
                                     int height, clune_message *why) {
  if (!canvas || !pixels) return REFUSE(why, CLUNE_INVALID, "the canvas or the pixels are NULL");
  clune_status status = canvas_reshape(canvas, width, height, canvas->scale, why);
  if (status == CLUNE_OK) memcpy(canvas->pixels, pixels, pixel_bytes(canvas));
  return status;
}

double clune_canvas_inked(const clune_canvas *canvas, clune_rect rect, uint32_t paper) {
  enum { PLAIN_DIFFERENCE = 45 }; /* more than two grid lines make where they cross */
  if (!canvas) return 0;
  double scale = canvas->scale, inked = 0;
  Area area = canvas_area(canvas, rect.x * scale, rect.y * scale, (rect.x + rect.width) * scale,
                          (rect.y + rect.height) * scale);
  for (int y = area.top; y < area.bottom; y++)
    for (int x = area.left; x < area.right; x++) {
      const uint8_t *pixel = (const uint8_t *)&canvas_row(canvas, y)[x];
      bool differs = false;
      for (int part = 0; part < 3; part++)
        differs |= abs(pixel[part] - (uint8_t)(paper >> (24 - 8 * part))) > PLAIN_DIFFERENCE;
      inked += differs;
    }
  return inked ? inked / (area.right - area.left) / (area.bottom - area.top) : 0;
}

const uint8_t *clune_canvas_pixels(const clune_canvas *canvas, int *width, int *height) {
  if (!canvas) return NULL;
  if (width) *width = canvas->width;
  if (height) *height = canvas->height;
  return (const uint8_t *)canvas->pixels;
}

/* NaN gives `low`. */
static int confine(double value, int low, int high) {
  return value > low ? (value < high ? (int)value : high) : low;
}

Area canvas_area(const clune_canvas *canvas, double left, double top, double right, double bottom) {
  if (!isfinite(left + top + right + bottom)) return (Area){0};
  Area clip = canvas->clip;
  return (Area){
      confine(floor(left), clip.left, clip.right), confine(floor(top), clip.top, clip.bottom),
      confine(ceil(right), clip.left, clip.right), confine(ceil(bottom), clip.top, clip.bottom)};
}

void clune_canvas_clip(clune_canvas *canvas, const clune_rect *rect) {
  if (!canvas) return;
  canvas->clip = (Area){0, 0, canvas->width, canvas->height};
  if (!rect) return;
  double scale = canvas->scale;
  canvas->clip =
      canvas_area(canvas, round(rect->x * scale), round(rect->y * scale),
                  round((rect->x + rect->width) * scale), round((rect->y + rect->height) * scale));
}

/* Boxes */

/* In pixels. */
typedef struct Box {
  double left, top, right, bottom, radius;
} Box;

/* How far a pixel's centre lies inside the box. */
static double depth_in(const Box *box, int x, int y) {
  double across = box->radius - fmin(x + 0.5 - box->left, box->right - x - 0.5);
  double down = box->radius - fmin(y + 0.5 - box->top, box->bottom - y - 0.5);
  return box->radius - (across > 0 && down > 0 ? hypot(across, down) : fmax(across, down));
}

static double box_coverage(const Box *box, double line, int x, int y) {
  double depth = depth_in(box, x, y);
  return line > 0 ? fmin(depth + 0.5, line + 0.5 - depth) : depth + 0.5;
}

static void fill_span(Pixel *row, int left, int right, Ink ink, double coverage) {
  if (coverage >= 1 && ink.weight == 256)
    for (int x = left; x < right; x++) row[x] = ink.pixel;
  else if (coverage > 0)
    for (int x = left; x < right; x++) ink_apply(ink, &row[x], coverage);
}

void clune_canvas_box(clune_canvas *canvas, clune_rect rect, double radius, double line,
                      uint32_t color) {
  if (!canvas || !(rect.width > 0 && rect.height > 0)) return;
  double scale = canvas->scale;
  Box box = {round(rect.x * scale), round(rect.y * scale), round((rect.x + rect.width) * scale),
             round((rect.y + rect.height) * scale)};
  box.right = fmax(box.right, box.left + 1);
  box.bottom = fmax(box.bottom, box.top + 1);
  box.radius = fmin(fmax(radius * scale, 0), fmin(box.right - box.left, box.bottom - box.top) / 2);
  line *= scale;

  /* Away from its two ends, every pixel of a row is covered alike. */
  Area area = canvas_area(canvas, box.left, box.top, box.right, box.bottom);
  double end = ceil(fmax(box.radius, line));
  int first = confine(box.left + end, area.left, area.right);
  int last = confine(box.right - end, first, area.right);
  Ink ink = ink_of(color);
  for (int y = area.top; y < area.bottom; y++) {
    Pixel *row = canvas_row(canvas, y);
    for (int x = area.left; x < first; x++) ink_apply(ink, &row[x], box_coverage(&box, line, x, y));
    fill_span(row, first, last, ink, box_coverage(&box, line, first, y));
    for (int x = last; x < area.right; x++) ink_apply(ink, &row[x], box_coverage(&box, line, x, y));
  }
}

/* Lines */

typedef struct Segment {
  double x, y, dx, dy;
} Segment;

static Segment segment_at(const double *points, size_t index, double scale) {
  const double *start = points + 2 * index;
  return (Segment){start[0] * scale, start[1] * scale, (start[2] - start[0]) * scale,
                   (start[3] - start[1]) * scale};
}

/* `reach` is half the line's width, and half a pixel. From 0 to 1, also for a broken segment. */
static double segment_coverage(const Segment *segment, double reach, int column, int row) {
  double x = column + 0.5 - segment->x, y = row + 0.5 - segment->y;
  double square = segment->dx * segment->dx + segment->dy * segment->dy;
  double along = square > 0 ? fmin(fmax((x * segment->dx + y * segment->dy) / square, 0), 1) : 0;
  x -= along * segment->dx;
  y -= along * segment->dy;
  return fmin(fmax(reach - sqrt(x * x + y * y), 0), 1);
}

/* Adds only what the segment before has not covered, so that joints are no darker. */
static void draw_segment(clune_canvas *canvas, const Segment *segment, const Segment *before,
                         double reach, Ink ink) {
  double x = segment->x, y = segment->y, dx = segment->dx, dy = segment->dy;
  Area area = canvas_area(canvas, x + fmin(dx, 0) - reach, y + fmin(dy, 0) - reach,
                          x + fmax(dx, 0) + reach, y + fmax(dy, 0) + reach);
  for (int row = area.top; row < area.bottom; row++) {
    int left = area.left, right = area.right;
    if (fabs(dy) > 1) {
      double centre = x + (row + 0.5 - y) * dx / dy, spread = reach * (1 + fabs(dx / dy)) + 1;
      left = confine(centre - spread, area.left, area.right);
      right = confine(centre + spread, area.left, area.right);
    }
    for (int column = left; column < right; column++) {
      double coverage = segment_coverage(segment, reach, column, row);
      double covered = before ? segment_coverage(before, reach, column, row) : 0;
      if (coverage > covered)
        ink_apply(ink, &canvas_row(canvas, row)[column], (coverage - covered) / (1 - covered));
    }
  }
}

void clune_canvas_line(clune_canvas *canvas, const double *points, size_t count, double width,
                       uint32_t color) {
  if (!canvas || !points || !(width > 0)) return;
  double reach = (width * canvas->scale + 1) / 2;
  Segment before = {0};
  bool joined = false;
  for (size_t index = 0; index + 1 < count; index++) {
    Segment segment = segment_at(points, index, canvas->scale);
    bool whole = isfinite(segment.x + segment.y + segment.dx + segment.dy);
    if (whole) draw_segment(canvas, &segment, joined ? &before : NULL, reach, ink_of(color));
    before = segment;
    joined = whole;
  }
}
