/* Making, reading and writing arrays. */
#ifndef CLUNE_ARRAY_H
#define CLUNE_ARRAY_H

#include "types.h"

/* Making. CLUNE_AUTO gives the default float unless a call says otherwise. */

CLUNE_API clune_status clune_empty(clune_context *context, const clune_shape *shape,
                                   clune_dtype dtype, clune_array **result);

/* CLUNE_AUTO follows the value: bool, int64, the default float or its complex type. */
CLUNE_API clune_status clune_full(clune_context *context, const clune_shape *shape,
                                  clune_scalar value, clune_dtype dtype, clune_array **result);

/* Copies dense row-major elements, which the caller may change as soon as this returns. */
CLUNE_API clune_status clune_from_host(clune_context *context, const clune_shape *shape,
                                       clune_dtype dtype, const void *elements,
                                       clune_array **result);

/* The values that Lua's `for` takes, `last` included. CLUNE_AUTO gives int64 if `first` and
 * `step` are integers. */
CLUNE_API clune_status clune_range(clune_context *context, clune_scalar first, clune_scalar last,
                                   clune_scalar step, clune_dtype dtype, clune_array **result);

CLUNE_API clune_status clune_linspace(clune_context *context, double first, double last,
                                      int64_t count, clune_dtype dtype, clune_array **result);

/* The same for ends that no double holds. An integer dtype rounds down, exactly if both are whole.
 */
CLUNE_API clune_status clune_linspace_scalars(clune_context *context, clune_scalar first,
                                              clune_scalar last, int64_t count, clune_dtype dtype,
                                              clune_array **result);

CLUNE_API clune_status clune_eye(clune_context *context, int64_t side, clune_dtype dtype,
                                 clune_array **result);

/* Two arrays of shape {size of y, size of x}: x along every row, and y down every column. */
CLUNE_API clune_status clune_meshgrid(clune_array *x, clune_array *y, clune_array **x_grid,
                                      clune_array **y_grid);

/* New dense arrays with the values that `array` has now. Floats become integers by truncation,
 * and complex numbers become reals by dropping the imaginary part. */
CLUNE_API clune_status clune_copy(clune_array *array, clune_array **result);
CLUNE_API clune_status clune_astype(clune_array *array, clune_dtype dtype, clune_array **result);

/* A copy in another context. A failure is reported on `target`. */
CLUNE_API clune_status clune_copy_to(clune_array *array, clune_context *target,
                                     clune_array **result);

/* Releases one handle; views and pending results keep the values they need. NULL is allowed. */
CLUNE_API void clune_array_release(clune_array *array);

/* Asking. None of these touches the device. */

CLUNE_API clune_context *clune_array_context(const clune_array *array);
CLUNE_API clune_dtype clune_array_dtype(const clune_array *array);
CLUNE_API const clune_shape *clune_array_shape(const clune_array *array);
CLUNE_API int64_t clune_array_size(const clune_array *array);

/* Reading. These wait, unless the host already knows the values. */

/* Copies all elements in row-major order; `bytes` must be exactly their size. */
CLUNE_API clune_status clune_read(clune_array *array, void *elements, size_t bytes);

/* The same without a copy on the host, and fastest for a GPU: the elements stay in the context's
 * pinned memory, valid until the next call on the context or its arrays. */
CLUNE_API clune_status clune_read_pinned(clune_array *array, const void **elements);

/* The element at a row-major position. */
CLUNE_API clune_status clune_get(clune_array *array, int64_t position, clune_scalar *value);

/* Writing. Every view of the same elements sees the change; results made earlier do not. */

/* Broadcasts `source` into `target`, reading all of it first. An array of a wider kind (floats
 * into integers, complex into real, numbers into bool) is refused: convert it by clune_astype. */
CLUNE_API clune_status clune_assign(clune_array *target, clune_operand source);

CLUNE_API clune_status clune_set(clune_array *array, int64_t position, clune_scalar value);

/* Replaces all elements, in row-major order; `bytes` must be exactly their size. Over 64 KiB it may
 * wait, and a driver that keeps failing may leave only some replaced: write them again. */
CLUNE_API clune_status clune_write(clune_array *array, const void *elements, size_t bytes);

/* Evaluation. Results are computed when first needed. */

/* Queues the work for these arrays now, sharing kernels between those of one shape. */
CLUNE_API clune_status clune_eval(clune_array *const *arrays, size_t count);

/* The OpenCL C that would compute `array`. The text is the caller's, to clune_free. */
CLUNE_API clune_status clune_explain(clune_array *array, char **source);

#endif
