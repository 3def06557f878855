/* Building programs, through the disk cache. */
#ifndef RUNTIME_PROGRAM_H
#define RUNTIME_PROGRAM_H

#include "base/text.h"
#include "runtime/context.h"

/* Starts a source whose warnings nobody reads. The option -w would do, but NVIDIA's compiler keeps
 * that for the rest of the process, and would then hide the warnings of a user's kernel. */
#define NO_WARNINGS "#pragma clang diagnostic ignored \"-Weverything\"\n"

typedef struct ProgramRequest {
  const char *source;
  const char *options;      /* may be NULL */
  const Text *dependencies; /* whatever else decides the result, such as included files; or NULL */
  /* Called after a build from source, if not NULL, to add bytes to `notes`. They are kept in the
   * cache entry, for facts that a driver tells only about source builds. */
  clune_status (*describe)(clune_context *context, cl_program program, void *data, Text *notes);
  void *data;
  bool for_hopper; /* as runtime/hopper.h describes */
} ProgramRequest;

typedef struct Program {
  cl_program handle;
  Text log; /* warnings, also on a cache hit; after CLUNE_BUILD, the compiler's errors */
  Text notes;
} Program;

/* Call program_free afterwards, whatever the status. */
clune_status program_build(clune_context *context, const ProgramRequest *request, Program *program);
void program_free(clune_context *context, Program *program);

/* A finding about what this driver makes of some programs, kept beside their binaries. `subject` is
 * a hash of all that it depends on. 0 is recalled if there is none. */
void program_remember(clune_context *context, uint64_t subject, uint8_t finding);
uint8_t program_recall(clune_context *context, uint64_t subject);

#endif
