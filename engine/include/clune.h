/* clune: arrays, kernels, reductions and scans on an OpenCL device. C11 and C++17.
 *
 *   clune_context *context = NULL;
 *   clune_message why;
 *   if (clune_open(NULL, &context, &why) != CLUNE_OK) return report(why.text);
 *
 *   clune_array *x = NULL, *y = NULL;
 *   clune_scalar sum;
 *   clune_status status = clune_linspace(context, 0, 1, 1000000, CLUNE_FLOAT32, &x);
 *   clune_operand operand = clune_array_operand(x);
 *   if (!status) status = clune_apply(context, CLUNE_SIN, &operand, &y);
 *   if (!status) status = clune_reduce_scalar(y, CLUNE_SUM, NULL, &sum);
 *   if (status) report(clune_error(context));
 *
 *   clune_array_release(y);
 *   clune_array_release(x);
 *   clune_close(context);
 *
 * Build with `pkg-config --cflags --libs clune`, or link CMake's clune::engine. The rules below
 * hold for every call, and each header at the end is the manual of its topic: start with context.h
 * and array.h. For Lua, see clune_lua.h.
 *
 * Errors
 *   A call that can fail returns a clune_status, and CLUNE_OK is zero. clune_error gives the cause;
 *   a call with no context writes it to a clune_message. Results come last among the arguments, and
 *   their pointers must not be NULL unless the call says so. A failed call leaves them alone,
 *   changes no array and leaks nothing, so it can be tried again, as after releasing arrays on
 *   CLUNE_DEVICE_MEMORY. clune_write has one exception.
 *
 * Order
 *   Calls queue work and return; those that wait say so. Results are those of running each call at
 *   once, in order. Most work is put off and fused, so a wrong shape or dtype is reported at
 *   once, but a build or memory failure may come from the later call that needs the values.
 *
 * Ownership
 *   Handles are opaque. Each one that you get as a result is yours, to release once, in any order:
 *   views, pending results and queued work keep what they need. A release never fails and takes
 *   NULL. Arguments are only borrowed, and host memory may be reused as soon as the call returns.
 *   After clune_close the remaining handles must still be released, and any other use is
 *   CLUNE_CLOSED.
 *
 * Descriptors
 *   Options come in structs named *_desc. A zero field means its default, and a NULL descriptor all
 *   defaults. Start from {0} in C or {} in C++: later releases take new fields out of `reserved`,
 *   which must stay zero.
 *
 * Indices
 *   Positions and axes start at 0, and arrays are row-major. Calls that take or make an array of
 *   indices have an `origin` of 0 or 1.
 *
 * Threads
 *   A context and all that was made from it, releases included, may be used by any one thread at a
 *   time. Different contexts share nothing, and run at once. Callbacks run on the calling thread,
 *   and must not call clune. A child of fork can use clune only if its parent had not yet
 *   looked for a device; otherwise it gets an error.
 *
 * The process
 *   clune does not print, exit or abort, and neither changes the locale nor depends on it. It tells
 *   of builds and cache trouble through clune_context_desc.log. Unasked, it writes only to its disk
 *   cache. The OpenCL driver may start threads and set signal handlers of its own.
 *
 * Versions
 *   CLUNE_VERSION is that of this header, and clune_version() that of the library. A program works
 *   with any later library of the same soname. All exported names start with clune_ or luaopen_.
 */
#ifndef CLUNE_H
#define CLUNE_H

#include "clune/array.h"
#include "clune/budget.h"
#include "clune/capture.h"
#include "clune/color.h"
#include "clune/context.h"
#include "clune/elementwise.h"
#include "clune/fft.h"
#include "clune/files.h"
#include "clune/filters.h"
#include "clune/indexing.h"
#include "clune/kernel.h"
#include "clune/linalg.h"
#include "clune/matmul.h"
#include "clune/opencl.h"
#include "clune/operation.h"
#include "clune/random.h"
#include "clune/reading.h"
#include "clune/reduce.h"
#include "clune/require.h"
#include "clune/scan.h"
#include "clune/sort.h"
#include "clune/text.h"
#include "clune/types.h"
#include "clune/views.h"

#endif
