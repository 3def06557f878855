/* A record: a tape, and what its slots are to arrays. */
#ifndef ARRAY_CAPTURE_RECORD_H
#define ARRAY_CAPTURE_RECORD_H

#include "array/capture.h"
#include "array/graph/ledger.h"
#include "clune/capture.h"

/* A storage that the work reads or writes, or makes for a result. */
typedef struct Subject {
  clune_array *captured; /* a view that the record holds; NULL if only arguments reach it */
  bool is_made;
  clune_dtype dtype;
  int64_t size;
  int slot, final_slot; /* they differ if the storage has taken another buffer */
  bool is_changed_in_place;

  /* While recording or replaying. */
  clune_array *view;
  Buffer *first_buffer;
  bool is_staged; /* `view` is a stand-in for the arguments' own storage */
} Subject;

/* An argument or a result. */
typedef struct Place {
  int subject;
  int argument; /* the one that a result is a view of, or NONE */
  Layout layout;
  bool read_only;
} Place;

typedef struct Generator {
  clune_rng *rng;
  clune_array *state;
  uint64_t position; /* at the start, and once the capture has ended, how far it moved */
} Generator;

struct clune_record {
  clune_context *context;
  Tape *tape;
  Text subjects, arguments, results, generators; /* lists of the structs above */

  /* While recording. */
  uint64_t serial;
  Ledger outside;
};

static inline Subject *record_subject(const clune_record *record, int index) {
  return &TEXT_ITEMS(record->subjects, Subject)[index];
}

static inline int record_subject_count(const clune_record *record) {
  return (int)TEXT_COUNT(record->subjects, Subject);
}

static inline bool subject_is_written(const Subject *subject) {
  return subject->is_changed_in_place || subject->final_slot != subject->slot;
}

/* Computes and uploads the values, and with `alone` moves all that reads them out of the way. */
clune_status storage_make_ready(clune_array *view, bool alone);

#endif
