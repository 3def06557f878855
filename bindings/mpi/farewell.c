/* Ranks that end their scripts while others go on. */
#include "job.h"

#include <stdlib.h>
#include <time.h>

bool farewell_listen(Job *job) {
  if (!job->owns_mpi || job->listening != MPI_REQUEST_NULL || job->ended_count == job->size - 1)
    return true;
  return job_check(job, MPI_Irecv(&job->farewell, sizeof(Tally), MPI_BYTE, MPI_ANY_SOURCE,
                                  TAG_FAREWELL, job->world, &job->listening));
}

void farewell_note(Job *job, int rank) {
  job->peers[rank].farewell = job->farewell;
  job->peers[rank].has_ended = true;
  job->ended_count++;
}

bool discard_messages(Job *job, int rank, void *room) {
  bool fine = true;
  for (MPI_Status status = {.MPI_TAG = TAG_MESSAGE}; fine && status.MPI_TAG != TAG_LAST;)
    fine = job_check(
        job, MPI_Recv(room, room ? CHUNK : 0, MPI_BYTE, rank, MPI_ANY_TAG, job->world, &status));
  return fine;
}

/* A send cannot be cancelled, so a rank that gives one up needs this one to take it away. */
static bool relieve_senders(Job *job) {
  int asked = 0;
  MPI_Status status;
  if (!job_check(job, MPI_Iprobe(MPI_ANY_SOURCE, TAG_LAST, job->world, &asked, &status)))
    return false;
  if (!asked) return true;
  void *room = malloc(CHUNK);
  bool fine = room && discard_messages(job, status.MPI_SOURCE, room);
  free(room);
  return fine;
}

/* A rank that still calls a collective learns from this that the others have gone. */
static bool share_finish(Job *job) {
  static const Header finish = {FINISH};
  MPI_Request request = MPI_REQUEST_NULL;
  bool fine = job_begin_sharing(job, &finish, &request);
  for (int done = 0; fine && !done;) {
    fine = relieve_senders(job) && job_check(job, MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    if (!done) nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
  }
  return fine;
}

static bool settle_farewells(Job *job) {
  for (MPI_Status status; job->ended_count < job->size - 1; farewell_note(job, status.MPI_SOURCE))
    if (!farewell_listen(job) || !job_check(job, MPI_Wait(&job->listening, &status))) return false;
  for (int rank = 0; rank < job->size; rank++)
    if (!job_check(job, MPI_Wait(&job->peers[rank].parting, MPI_STATUS_IGNORE))) return false;
  return true;
}

bool farewell_part(Job *job) {
  for (int rank = 0; rank < job->size; rank++) {
    Peer *peer = &job->peers[rank];
    int to = rank == job->rank ? MPI_PROC_NULL : rank;
    if (!job_check(job, MPI_Isend(&peer->mine, sizeof(Tally), MPI_BYTE, to, TAG_FAREWELL,
                                  job->world, &peer->parting)))
      return false;
  }
  for (int finished = 0; finished < job->size;) {
    if (!share_finish(job)) return false;
    finished = 0;
    for (int rank = 0; rank < job->size; rank++) finished += job->headers[rank].action == FINISH;
  }
  return settle_farewells(job);
}
