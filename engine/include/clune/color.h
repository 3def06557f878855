/* Pictures made on the device. Each is a uint8 array of shape {h, w, 4}: red, green, blue and
 * opacity, top row first. None of these calls waits. They work in float64 on float64 input, and in
 * float32 on any other. */
#ifndef CLUNE_COLOR_H
#define CLUNE_COLOR_H

#include "types.h"

typedef enum clune_colormap {
  CLUNE_VIRIDIS,
  CLUNE_MAGMA,
  CLUNE_GRAY,
  CLUNE_COOLWARM,
  CLUNE_RAINBOW,
  CLUNE_COLORMAP_END
} clune_colormap;

/* "viridis" and so on; NULL for a value that is no colour map. */
CLUNE_API const char *clune_colormap_name(clune_colormap colormap);

/* The lowest and the highest finite element, as an array of two; zeros if there is none. */
CLUNE_API clune_status clune_finite_range(clune_array *array, clune_array **result);

typedef struct clune_colorize_desc {
  clune_colormap colormap;
  /* Two different values, which get the map's first and last colour. By default they are those of
   * clune_finite_range. */
  const double *range;
  clune_array *range_array; /* instead of `range`: two values that are on the device */
  /* Shades the values as terrain lit from the top left. 1 is the usual height, 0 is flat. */
  double relief;
  /* Instead of `colormap`: {n, 3} colours, read as by clune_rgba and spread evenly over the range.
   */
  clune_array *colors;
  uint64_t reserved[3];
} clune_colorize_desc;

/* Colours a real {h, w} array. Values past the range take its ends, and NaN is transparent. `desc`
 * may be NULL. */
CLUNE_API clune_status clune_colorize(clune_array *array, const clune_colorize_desc *desc,
                                      clune_array **result);

/* Converts an {h, w, channels} image: gray, gray and opacity, RGB or RGBA. uint8 and uint16 span
 * their whole range; floats and bools run from 0 to 1, clamped, with NaN as 0. */
CLUNE_API clune_status clune_rgba(clune_array *image, clune_array **result);

#define CLUNE_MAX_POINT_SIZE 256

/* A view in perspective. The three directions are at right angles, and of length 1. */
typedef struct clune_camera {
  double eye[3], right[3], up[3], forward[3];
  double fov; /* the angle that the picture's height spans, in degrees; 45 by default */
  uint64_t reserved[4];
} clune_camera;

typedef struct clune_points_desc {
  clune_array *background;    /* an image for clune_rgba, which is not changed; by default black */
  int64_t width, height;      /* of the picture, if there is no background */
  double extent[4];           /* x at the left and right edges, then y at the bottom and top */
  double size;                /* a point's diameter in pixels; 2 by default */
  const double *color;        /* red, green, blue and strength, from 0 to 1; white by default */
  clune_array *colors;        /* instead of `color`: {n, 3} or {n, 4}, read as by clune_rgba */
  const clune_camera *camera; /* instead of `extent`, for points in space */
  uint64_t reserved[3];
} clune_points_desc;

/* Draws the rows of an {n, 2} array, or with a camera of an {n, 3} one, as discs whose light adds
 * up, so the picture does not depend on timing. A point that is not finite, or behind the eye, is
 * left out. */
CLUNE_API clune_status clune_draw_points(clune_array *points, const clune_points_desc *desc,
                                         clune_array **result);

#endif
