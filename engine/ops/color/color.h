/* What the picture operations share. */
#ifndef OPS_COLOR_COLOR_H
#define OPS_COLOR_COLOR_H

#include "array/array.h"
#include "clune/color.h"
#include "runtime/launch.h"

/* An input as the kernels want it: dense, and of one dtype. Release `holder` after the launch. */
typedef struct Dense {
  clune_array *holder;
  cl_mem memory;
} Dense;

clune_status dense_as(clune_array *array, clune_dtype dtype, Dense *dense);

/* float64 for float64, else float32. Refuses a complex array. */
clune_status color_precision(clune_array *array, clune_dtype *dtype);

/* A kernel argument of such a dtype. */
typedef union RealValue {
  float single;
  double full;
} RealValue;

Argument color_argument(clune_dtype dtype, double value, RealValue *room);

/* Whether two ends of a range are still finite and different in such a dtype. */
bool ends_are_usable(clune_dtype dtype, double first, double last);

/* Refuses a dtype that cannot hold an image's channels. */
clune_status check_channels(clune_array *array, const char *what);

/* Kernels that are used together share a program, and so one build. */
typedef struct ColorProgram {
  const char *sources[3]; /* in order */
  size_t cpu_group;
} ColorProgram;

typedef struct ColorKernel {
  const char *name;
  const ColorProgram *program;
} ColorKernel;

/* Builds the kernel with Real and Real8 standing for `dtype`. */
clune_status color_kernel(clune_context *context, const ColorKernel *which, clune_dtype dtype,
                          Kernel **kernel);

/* The same, and runs at least `items` items of it. */
clune_status color_launch(clune_context *context, const ColorKernel *which, clune_dtype dtype,
                          const Argument *arguments, size_t count, int64_t items);

/* A new {height, width, 4} array. */
clune_status picture_new(clune_context *context, int64_t height, int64_t width,
                         clune_array **picture, cl_mem *memory);

#endif
