/* What tape_record.c leaves for tape_play.c. */
#ifndef RUNTIME_TAPE_STATE_H
#define RUNTIME_TAPE_STATE_H

#include "runtime/tape.h"

enum { NO_SLOT = -1 };

typedef enum SlotKind { SLOT_TEMPORARY, SLOT_RESULT, SLOT_DECLARED, SLOT_FIXED } SlotKind;

typedef struct Slot {
  SlotKind kind;
  cl_mem memory; /* in the recording, and then in the latest replay */
  size_t bytes;
  size_t first_use, last_use; /* commands, from 1; 0 if there is none */
  int home;                   /* of a temporary or a result */
  Block *held;                /* of a fixed one, if the pool has it */
} Slot;

/* A block of each replay, which slots take in turn. */
typedef struct Home {
  size_t bytes, busy_until;
  Block *block;
} Home;

typedef struct TapedArgument {
  cl_kernel kernel;
  cl_uint index;
  int slot;
  size_t size;
  size_t value; /* a place in `bytes`, or NO_VALUE */
} TapedArgument;

#define NO_VALUE SIZE_MAX

typedef enum CommandKind { COMMAND_LAUNCH, COMMAND_FILL, COMMAND_COPY, COMMAND_UPLOAD } CommandKind;

typedef struct Command {
  CommandKind kind;
  size_t value; /* a place in `bytes`: the name, the pattern or what is uploaded */
  union {
    struct {
      cl_kernel kernel;
      LaunchRange range;
      size_t first_argument, argument_count;
      double steps; /* announced to a budget */
    };
    struct {
      int source, target;
      size_t source_offset, offset, length, pattern_length;
    };
  };
} Command;

struct Tape {
  clune_context *context;
  Link in_context;
  bool failed, may_fault;
  /* Each of these is a list of the structs above. */
  Text commands, arguments, unlaunched, slots, homes;
  Text bytes;
  size_t charged; /* of the lists' memory, to the context's budget */
};

static inline Slot *tape_slot(const Tape *tape, int slot) {
  return &TEXT_ITEMS(tape->slots, Slot)[slot];
}

/* Gives each temporary and result a home. */
void tape_find_homes(Tape *tape);

#endif
