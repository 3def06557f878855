/* Downloads that run while the host goes on, each into a stage of its own. */
#ifndef RUNTIME_DOWNLOAD_H
#define RUNTIME_DOWNLOAD_H

#include "runtime/context.h"

typedef struct Download Download;

/* The queue is in order, so later work on `source` does not show. `length` is not zero. */
clune_status download_begin(clune_context *context, cl_mem source, size_t offset, size_t length,
                            Download **download);

/* These two need an open context. The bytes last until download_end or the context's close. */
bool download_is_running(const Download *download);
clune_status download_wait(clune_context *context, Download *download, const void **bytes);

/* Never waits or fails. NULL is allowed, and so is a closed context. */
void download_end(clune_context *context, Download *download);

#endif
