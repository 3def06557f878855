/* One Lua state's part in an MPI job, and moving arrays between ranks. Nothing here raises a Lua
 * error: a function that returns false has left the cause in `why`. */
#ifndef MPI_JOB_H
#define MPI_JOB_H

#include <CL/cl.h>
#include <clune.h>
#include <mpi.h>

typedef enum Action { FINISH, BARRIER, SUM, MIN, MAX, BROADCAST, GATHER, SEND } Action;
typedef enum Payload { NO_VALUE, A_NUMBER, AN_ARRAY } Payload;

/* Goes before any data. In a collective every rank sees all of them, so all reach one verdict. */
typedef struct Header {
  Action action;
  int root;
  Payload payload;
  clune_scalar number;
  clune_dtype dtype;
  clune_shape shape;
} Header;

/* Pinned memory for one chunk each way, in the context that was used last. */
typedef struct Staging {
  cl_command_queue queue;
  cl_mem memory;
  unsigned char *bytes;
} Staging;

/* Part of a device buffer. */
typedef struct Region {
  cl_mem memory;
  size_t offset, bytes;
} Region;

/* One direction of a message. The rank is MPI_PROC_NULL if there is none. */
typedef struct Stream {
  int rank;
  Region rest;
  MPI_Request request;
} Stream;

/* The messages of `send` and `exchange` between two ranks, as one of them counts. */
typedef struct Tally {
  int64_t sent, taken;
} Tally;

/* A rank that ends its script sends each of the others its tally, as a farewell. */
typedef struct Peer {
  Tally mine, farewell;
  bool has_ended;
  MPI_Request parting; /* of this rank's own farewell */
} Peer;

typedef struct Job {
  MPI_Comm world; /* a copy, so that a host's own messages never meet these */
  MPI_Op least, greatest;
  int rank, size, rank_on_machine;
  bool owns_mpi;
  bool unfinished; /* a transfer was cut short, so the other ranks are out of step */
  Header *headers; /* by rank, from the latest collective */
  Peer *peers;     /* by rank */
  int ended_count; /* of the peers */
  int absentee;    /* the rank that the latest message was given up for, or MPI_PROC_NULL */
  /* A failed call leaves requests behind, so nothing that they refer to may be on the stack. */
  Stream out, in;
  Header sent, received;
  Tally farewell;
  MPI_Request listening; /* for the next farewell */
  Staging staging;
  clune_message why;
} Job;

/* NULL on failure. Starts MPI unless the host has, and then also ends it when the process exits. */
Job *job_join(clune_message *why);
void job_leave(Job *job);

bool job_fail(Job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool job_check(Job *job, int mpi_code);
bool job_begin_sharing(Job *job, const Header *mine, MPI_Request *request);
bool job_share_headers(Job *job, const Header *mine);

enum { TAG_MESSAGE, TAG_GATHER, TAG_LAST, TAG_FAREWELL };

/* Small enough to stay in a CPU's cache between the copy in and the copy out. */
enum { CHUNK = 4 << 20 };

/* Starts to listen, if a farewell is still to come. Only a job that ends MPI itself gives any. */
bool farewell_listen(Job *job);
void farewell_note(Job *job, int rank);
/* Gives the farewells, and waits until all the other ranks have ended too. */
bool farewell_part(Job *job);
/* Receives from a rank until its TAG_LAST. `room` holds a chunk, or is NULL if none has been sent.
 */
bool discard_messages(Job *job, int rank, void *room);

bool staging_prepare(Job *job, cl_command_queue queue);
void staging_free(Staging *staging);

/* Sends `sent` and then `out` until `received` has come from the rank of `in`, if it has one. */
bool transfer_headers(Job *job);
/* Runs both streams to their ends, each at its own pace. Here and above, a stream that would wait
 * for a rank that has ended is given up, and that rank becomes the absentee. */
bool transfer_streams(Job *job, int tag);
/* Clears `unfinished` in a job of one rank, by discarding what it was sending to itself. */
void transfer_recover(Job *job);
/* `source` is read on the root alone. */
bool transfer_broadcast(Job *job, int root, Region source, Region target);
bool transfer_reduce(Job *job, Action action, clune_dtype dtype, Region source, Region target);

MPI_User_function keep_least, keep_greatest;

#endif
