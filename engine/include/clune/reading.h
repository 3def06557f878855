/* Reading without waiting: begin, ask once a frame whether it is ready, and end.
 *
 *   if (!reading) status = clune_read_begin(picture, &reading);
 *   else if (clune_read_ready(reading)) {
 *     status = clune_read_end(reading, pixels, sizeof pixels);
 *     reading = NULL;
 *   }
 */
#ifndef CLUNE_READING_H
#define CLUNE_READING_H

#include "types.h"

typedef struct clune_reading clune_reading;

/* Queues a download of the values that `array` has now, in row-major order, into pinned memory. The
 * array may then be written or released. Any number of reads may be under way, and each counts
 * towards the context's memory_limit until it ends. Pending values may first need a build. */
CLUNE_API clune_status clune_read_begin(clune_array *array, clune_reading **reading);

/* Whether the calls below would return without waiting, if only with an error. Never waits. */
CLUNE_API bool clune_read_ready(clune_reading *reading);

/* The size of all the elements. */
CLUNE_API size_t clune_read_bytes(const clune_reading *reading);

/* Waits, and gives the elements where they are, until the read ends or the context closes. */
CLUNE_API clune_status clune_read_wait(clune_reading *reading, const void **elements);

/* Waits, and copies the elements; `bytes` must be exactly their size. Releases `reading`, also on
 * failure. With NULL for `elements` it only releases: that never waits or fails, and takes NULL. */
CLUNE_API clune_status clune_read_end(clune_reading *reading, void *elements, size_t bytes);

#endif
