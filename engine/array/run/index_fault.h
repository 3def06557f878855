/* An index out of range that a kernel finds, and that the next wait reports. */
#ifndef ARRAY_RUN_INDEX_FAULT_H
#define ARRAY_RUN_INDEX_FAULT_H

#include "runtime/context.h"

/* The record of runtime/deferred.h, with words for this fault. */
clune_status index_fault_record(clune_context *context, cl_mem *record);

/* Defines report_index(record, index, extent, origin), unless the source has it already. */
void index_fault_write_source(Text *text);

#endif
