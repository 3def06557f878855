/* A tape is a list of commands that can be queued again, over other memory. While one records,
 * commands are queued as usual, and anything that would wait for a value is refused.
 *
 * Each memory that the commands use is a slot. A block that was taken during the recording is
 * temporary, and so is taken anew by each replay; one that was declared is bound by each replay;
 * any other is kept alive by the tape. */
#ifndef RUNTIME_TAPE_H
#define RUNTIME_TAPE_H

#include "runtime/launch.h"
#include "runtime/pool.h"

typedef struct Tape Tape;

clune_status tape_begin(clune_context *context, Tape **tape);
/* A slot for memory that each replay binds. */
clune_status tape_declare(Tape *tape, cl_mem memory, int *slot);
/* The slot of a block that is in use. A temporary one becomes a result of each replay. */
clune_status tape_keep(Tape *tape, const Block *block, int *slot, bool *is_temporary);
/* Stops recording. The tape must be released whatever the status. */
clune_status tape_end(Tape *tape);
/* NULL is allowed, and so is a closed context. Stops a recording. */
void tape_release(Tape *tape);

/* Work between these is done once, for the first run alone. Pairs may be nested. */
clune_status tape_pause(clune_context *context);
/* Returns `status`, or its own failure. */
clune_status tape_resume(clune_context *context, clune_status status);

/* A replay is tape_prepare, tape_bind for each declared slot, tape_play, tape_take for each result
 * and tape_finish. After a failure of the first there is nothing to finish. */
clune_status tape_prepare(Tape *tape);
void tape_bind(Tape *tape, int slot, cl_mem memory);
clune_status tape_play(Tape *tape);
Block *tape_take(Tape *tape, int slot);
void tape_finish(Tape *tape);

/* CLUNE_INVALID during a recording. `instead` names a form that does not wait, or is NULL. */
clune_status tape_refuse_wait(clune_context *context, const char *what, const char *instead);

/* For the runtime, once the driver has taken the call. A failure is reported by tape_end. The first
 * is also for a paused tape. */
void tape_note_block(clune_context *context, const Block *block, size_t bytes);
void tape_note_argument(Tape *tape, cl_kernel kernel, cl_uint index, const Argument *argument);
void tape_note_launch(Tape *tape, cl_kernel kernel, const char *name, const LaunchRange *range);
void tape_note_fill(Tape *tape, cl_mem target, size_t offset, size_t length, const void *pattern,
                    size_t pattern_length);
void tape_note_copy(Tape *tape, cl_mem source, size_t source_offset, cl_mem target,
                    size_t target_offset, size_t length);
void tape_note_upload(Tape *tape, cl_mem target, size_t offset, const void *source, size_t length);

#endif
