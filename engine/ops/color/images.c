/* Images as RGBA bytes, and points drawn on them. */
#include "ops/color/color.h"

#include <math.h>

extern const char embedded_color_points_cl[], embedded_color_rgba_cl[];

enum {
  CPU_RUN = 256,
  USUAL_FOV = 45,
  MOST_SIDE = 1 << 24 /* up to here, a float tells pixels apart */
};

static const ColorProgram program = {{embedded_color_rgba_cl, embedded_color_points_cl}, 64};
static const ColorKernel rgba_kernel = {"rgba", &program},
                         points_kernel = {"draw_points", &program};

static clune_status check_image(clune_array *image, const char *what) {
  const clune_shape *shape = &image->layout.shape;
  if (shape->ndim != 3 || shape->dims[2] < 1 || shape->dims[2] > 4)
    return INVALID(image->context, "%s must have shape {h, w, 1 to 4 channels}, got %s", what,
                   shape_text(shape).text);
  return check_channels(image, what);
}

/* An image or a list of colours as the kernels read it. All zeros stand for black. */
typedef struct Channels {
  Dense dense;
  cl_int bytes, count;
} Channels;

/* The last axis holds the channels. `array` may be NULL. */
static clune_status channels_of(clune_array *array, Channels *channels) {
  if (!array) return CLUNE_OK;
  clune_dtype dtype = dtype_is_integer(array->dtype) ? array->dtype : CLUNE_FLOAT32;
  channels->bytes = (cl_int)dtype_size(dtype);
  channels->count = (cl_int)array->layout.shape.dims[array->layout.shape.ndim - 1];
  return dense_as(array, dtype, &channels->dense);
}

typedef struct Sheet {
  clune_context *context;
  clune_dtype dtype; /* picks the program */
  int64_t width, height;
  cl_mem pixels;
} Sheet;

/* Makes the sheet black if `image` is NULL. */
static clune_status convert(clune_array *image, const Sheet *sheet) {
  cl_long count = sheet->width * sheet->height;
  cl_long run = sheet->context->traits.gpu_shaped ? 1 : CPU_RUN;
  if (!count) return CLUNE_OK;
  Channels source = {0};
  TRY(channels_of(image, &source));
  Argument arguments[] = {MEMORY_ARGUMENT(source.dense.memory),
                          ARGUMENT(source.bytes),
                          ARGUMENT(source.count),
                          ARGUMENT(count),
                          ARGUMENT(run),
                          MEMORY_ARGUMENT(sheet->pixels)};
  clune_status status = color_launch(sheet->context, &rgba_kernel, sheet->dtype, arguments,
                                     COUNT_OF(arguments), divide_up(count, run));
  clune_array_release(source.dense.holder);
  return status;
}

clune_status clune_rgba(clune_array *image, clune_array **result) {
  TRY(array_check(image));
  if (!result) return INVALID(image->context, "the result pointer is NULL");
  TRY(check_image(image, "the image"));
  const int64_t *dims = image->layout.shape.dims;
  clune_array *picture = NULL;
  Sheet sheet = {image->context, CLUNE_FLOAT32, dims[1], dims[0]};
  TRY(picture_new(image->context, dims[0], dims[1], &picture, &sheet.pixels));
  return array_deliver(convert(image, &sheet), picture, result);
}

static clune_status check_colors(clune_array *points, const clune_points_desc *desc) {
  clune_context *context = points->context;
  for (int part = 0; desc->color && part < 4; part++)
    if (!(desc->color[part] >= 0 && desc->color[part] <= 1))
      return INVALID(context, "a colour's parts run from 0 to 1, got %g", desc->color[part]);
  if (!desc->colors) return CLUNE_OK;
  if (desc->color) return INVALID(context, "give one colour or an array of them, not both");
  TRY(array_check_in(context, desc->colors));
  const clune_shape *shape = &desc->colors->layout.shape;
  long long count = points->layout.shape.dims[0];
  if (shape->ndim != 2 || shape->dims[0] != count || shape->dims[1] < 3 || shape->dims[1] > 4)
    return INVALID(context, "the colours must have shape {%lld, 3 or 4}, got %s", count,
                   shape_text(shape).text);
  return check_channels(desc->colors, "the colours");
}

static clune_status check_camera(clune_context *context, const clune_camera *camera) {
  for (int axis = 0; axis < 3; axis++)
    if (!isfinite(camera->eye[axis] + camera->right[axis] + camera->up[axis] +
                  camera->forward[axis]))
      return INVALID(context, "the camera's eye and directions must be finite");
  if (camera->fov >= 0 && camera->fov < 180) return CLUNE_OK;
  return INVALID(context, "the camera's fov must be between 0 and 180 degrees, got %g",
                 camera->fov);
}

static clune_status check_extent(clune_context *context, const double *extent, clune_dtype dtype) {
  if (ends_are_usable(dtype, extent[0], extent[1]) && ends_are_usable(dtype, extent[2], extent[3]))
    return CLUNE_OK;
  return INVALID(context, "the extent needs different finite %s ends, got {%g, %g, %g, %g}",
                 dtype_name(dtype), extent[0], extent[1], extent[2], extent[3]);
}

static clune_status check_points(clune_array *points, const clune_points_desc *desc,
                                 clune_dtype dtype) {
  clune_context *context = points->context;
  const clune_shape *shape = &points->layout.shape;
  if (shape->ndim != 2 || shape->dims[1] != (desc->camera ? 3 : 2))
    return INVALID(context, "the points must have shape {n, 2}, or with a camera {n, 3}, got %s",
                   shape_text(shape).text);
  TRY(desc->camera ? check_camera(context, desc->camera)
                   : check_extent(context, desc->extent, dtype));
  if (!(desc->size >= 0 && desc->size <= CLUNE_MAX_POINT_SIZE))
    return INVALID(context, "a point's size must be up to %d pixels, got %g", CLUNE_MAX_POINT_SIZE,
                   desc->size);
  if (desc->background) {
    TRY(array_check_in(context, desc->background));
    TRY(check_image(desc->background, "the background"));
  }
  return check_colors(points, desc);
}

/* As in points.cl. */
typedef union Projection {
  float single[4][3];
  double full[4][3];
} Projection;

static void project_space(const clune_camera *camera, const Sheet *sheet, Projection *projection) {
  double middle_x = (double)sheet->width / 2, middle_y = (double)sheet->height / 2;
  double focal = middle_y / tan((camera->fov > 0 ? camera->fov : USUAL_FOV) * M_PI / 360);
  for (int axis = 0; axis < 3; axis++) {
    projection->full[0][axis] = middle_x * camera->forward[axis] + focal * camera->right[axis];
    projection->full[1][axis] = middle_y * camera->forward[axis] - focal * camera->up[axis];
    projection->full[2][axis] = camera->forward[axis];
    projection->full[3][axis] = camera->eye[axis];
  }
}

static Projection projection_for(const clune_points_desc *desc, const Sheet *sheet) {
  Projection exact = {.full = {{0}}}, rounded;
  const double *extent = desc->extent;
  if (desc->camera) {
    project_space(desc->camera, sheet, &exact);
  } else {
    exact.full[0][0] = (double)sheet->width / (extent[1] - extent[0]);
    exact.full[1][1] = (double)sheet->height / (extent[2] - extent[3]);
    exact.full[3][0] = extent[0];
    exact.full[3][1] = extent[3];
  }
  if (sheet->dtype == CLUNE_FLOAT64) return exact;
  for (int row = 0; row < 4; row++)
    for (int axis = 0; axis < 3; axis++) rounded.single[row][axis] = (float)exact.full[row][axis];
  return rounded;
}

static clune_status launch_points(const Region *points, const clune_points_desc *desc,
                                  const Channels *colors, const Sheet *sheet) {
  const Layout *layout = &points->layout;
  cl_int coordinates = (cl_int)layout->shape.dims[1];
  cl_int width = (cl_int)sheet->width, height = (cl_int)sheet->height;
  float size = desc->size > 0 ? (float)desc->size : 2, color[4] = {1, 1, 1, 1};
  for (int part = 0; desc->color && part < 4; part++) color[part] = (float)desc->color[part];
  Projection projection = projection_for(desc, sheet);
  Argument arguments[] = {
      MEMORY_ARGUMENT(points->memory),
      ARGUMENT(layout->shape.dims[0]),
      ARGUMENT(coordinates),
      ARGUMENT(layout->offset),
      ARGUMENT(layout->strides[0]),
      ARGUMENT(layout->strides[1]),
      {sheet->dtype == CLUNE_FLOAT64 ? sizeof projection.full : sizeof projection.single,
       &projection},
      ARGUMENT(size),
      ARGUMENT(color),
      MEMORY_ARGUMENT(colors->dense.memory),
      ARGUMENT(colors->bytes),
      ARGUMENT(colors->count),
      ARGUMENT(width),
      ARGUMENT(height),
      MEMORY_ARGUMENT(sheet->pixels)};
  return color_launch(sheet->context, &points_kernel, sheet->dtype, arguments, COUNT_OF(arguments),
                      layout->shape.dims[0]);
}

/* The points are read where they lie: they are often some columns of a wider array. */
static clune_status draw(clune_array *points, const clune_points_desc *desc, const Sheet *sheet) {
  TRY(convert(desc->background, sheet));
  if (!clune_array_size(points)) return CLUNE_OK;
  Channels colors = {0};
  clune_array *converted = NULL;
  Region region;
  clune_status status = channels_of(desc->colors, &colors);
  if (status == CLUNE_OK && points->dtype != sheet->dtype)
    status = clune_astype(points, sheet->dtype, &converted);
  if (status == CLUNE_OK) status = array_region(converted ? converted : points, &region);
  if (status == CLUNE_OK) status = launch_points(&region, desc, &colors, sheet);
  clune_array_release(converted);
  clune_array_release(colors.dense.holder);
  return status;
}

clune_status clune_draw_points(clune_array *points, const clune_points_desc *desc,
                               clune_array **result) {
  clune_dtype dtype = CLUNE_AUTO;
  TRY(array_check(points));
  clune_context *context = points->context;
  if (!desc || !result) return INVALID(context, "the descriptor or the result pointer is NULL");
  TRY(color_precision(points, &dtype));
  TRY(check_points(points, desc, dtype));
  long long height = desc->background ? desc->background->layout.shape.dims[0] : desc->height;
  long long width = desc->background ? desc->background->layout.shape.dims[1] : desc->width;
  if (width < 1 || height < 1 || width > MOST_SIDE || height > MOST_SIDE)
    return INVALID(context, "the picture needs 1 to %d pixels a side, got shape {%lld, %lld}",
                   MOST_SIDE, height, width);

  Sheet sheet = {context, dtype, width, height};
  clune_array *picture = NULL;
  TRY(picture_new(context, height, width, &picture, &sheet.pixels));
  return array_deliver(draw(points, desc, &sheet), picture, result);
}
