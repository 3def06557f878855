/* Compiled steps: record the device work between two calls, and run it again for other arrays.
 *
 *   clune_array *in = NULL, *out = NULL;
 *   clune_record *record = NULL;
 *   clune_capture_begin(context, &u, 1, &in);
 *   step(in, &out);                                  any calls that do not wait
 *   clune_capture_end(context, &out, 1, &record);
 *   clune_replay(record, &v, 1, &next);              as step(v, &next)
 *
 * The work is also done as it is recorded. An array from before the capture that is used in it,
 * other than through a stand-in, is captured: each replay reads and writes it afresh, and the
 * record keeps it alive. Numbers and host memory are recorded as they were, so pass a number that
 * changes as an array with no axes.
 *
 * A call that would wait is CLUNE_INVALID during a capture. An index out of range selects nothing,
 * and is reported by the next call that waits. */
#ifndef CLUNE_CAPTURE_H
#define CLUNE_CAPTURE_H

#include "random.h"

typedef struct clune_record clune_record;

/* Gives a view of each argument, which the work must use in its place. Captures do not nest, but
 * a replay may be captured. */
CLUNE_API clune_status clune_capture_begin(clune_context *context, clune_array *const *arguments,
                                           size_t count, clune_array **stand_ins);

/* Each replay will draw new numbers from this generator, and move it on, so it must stay where it
 * is for as long as the record. Call before drawing. Any other generator's numbers repeat. */
CLUNE_API clune_status clune_capture_generator(clune_context *context, clune_rng *rng);

/* Computes the results. The capture is over unless the status is CLUNE_DEVICE_MEMORY, after which
 * the call may be tried again. */
CLUNE_API clune_status clune_capture_end(clune_context *context, clune_array *const *results,
                                         size_t count, clune_record **record);

/* Ends a capture, if there is one, with no record. What it has done stays done. */
CLUNE_API void clune_capture_cancel(clune_context *context);

/* Whether the arguments have the recorded shapes, dtypes and strides, and overlap one another and
 * the captured arrays as the recorded ones did. */
CLUNE_API bool clune_record_suits(const clune_record *record, clune_array *const *arguments,
                                  size_t count);

CLUNE_API size_t clune_record_result_count(const clune_record *record);

/* `results` has room for that count. Running out of memory changes no array. After any other
 * failure, such as CLUNE_STOPPED, some of the writes may have been made. */
CLUNE_API clune_status clune_replay(clune_record *record, clune_array *const *arguments,
                                    size_t count, clune_array **results);

CLUNE_API void clune_record_release(clune_record *record);

#endif
