/* Starting and ending MPI. */
#include "job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

bool job_fail(Job *job, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(job->why.text, sizeof job->why.text, format, arguments);
  va_end(arguments);
  return false;
}

bool job_check(Job *job, int mpi_code) {
  if (mpi_code == MPI_SUCCESS) return true;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(mpi_code, text, &length);
  return job_fail(job, "MPI failed: %s", text);
}

bool job_begin_sharing(Job *job, const Header *mine, MPI_Request *request) {
  return job_check(job, MPI_Iallgather(mine, sizeof *mine, MPI_BYTE, job->headers, sizeof *mine,
                                       MPI_BYTE, job->world, request));
}

bool job_share_headers(Job *job, const Header *mine) {
  MPI_Request request = MPI_REQUEST_NULL;
  return job_begin_sharing(job, mine, &request) &&
         job_check(job, MPI_Wait(&request, MPI_STATUS_IGNORE));
}

static bool mpi_has_ended(void) {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended;
}

static Job *owner; /* the job that started MPI, which lasts as long as the process */

/* Only the exit status tells a script that failed from one that ended, whatever program ran it. */
static void end_mpi(int status, void *unused) {
  (void)unused;
  Job *job = owner;
  fflush(NULL);
  if (mpi_has_ended()) return;
  if (job->size == 1 || (status == 0 && !job->unfinished && farewell_part(job))) {
    MPI_Finalize();
    return;
  }
  fprintf(stderr, "clune.mpi: rank %d of %d failed, which ends the job\n", job->rank, job->size);
  /* A launcher drops the output that it has not yet passed on when the abort reaches it. */
  nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
  MPI_Abort(MPI_COMM_WORLD, status ? status : EXIT_FAILURE);
}

static bool start_mpi(Job *job) {
  int started = 0, provided = 0;
  if (mpi_has_ended()) return job_fail(job, "the host has already ended MPI");
  MPI_Initialized(&started);
  job->owns_mpi = !started;
  return started || job_check(job, MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided));
}

static bool find_place(Job *job) {
  MPI_Comm machine = MPI_COMM_NULL;
  return job_check(job, MPI_Comm_dup(MPI_COMM_WORLD, &job->world)) &&
         job_check(job, MPI_Comm_set_errhandler(job->world, MPI_ERRORS_RETURN)) &&
         job_check(job, MPI_Comm_rank(job->world, &job->rank)) &&
         job_check(job, MPI_Comm_size(job->world, &job->size)) &&
         job_check(job, MPI_Comm_split_type(job->world, MPI_COMM_TYPE_SHARED, job->rank,
                                            MPI_INFO_NULL, &machine)) &&
         job_check(job, MPI_Comm_rank(machine, &job->rank_on_machine)) &&
         job_check(job, MPI_Comm_free(&machine));
}

/* A library that cannot talk to the launcher makes each process a job of its own, without a word.
 */
static bool check_launcher(Job *job) {
  static const char *const sizes[] = {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    const char *size = getenv(sizes[i]);
    if (!size) continue;
    return job->size > 1 || strtol(size, NULL, 10) <= 1 ||
           job_fail(job,
                    "the launcher started %s processes (%s), but MPI makes this one rank 0 of 1: "
                    "the two do not speak the same protocol, as with Ubuntu 24.04's MPICH or srun "
                    "without --mpi. Use the launcher of the MPI that clune was built with, or "
                    "build it with another MPI",
                    size, sizes[i]);
  }
  return true;
}

static bool set_up(Job *job) {
  if (!start_mpi(job) || !find_place(job) || !check_launcher(job) ||
      !job_check(job, MPI_Op_create(keep_least, true, &job->least)) ||
      !job_check(job, MPI_Op_create(keep_greatest, true, &job->greatest)))
    return false;
  job->headers = calloc((size_t)job->size, sizeof *job->headers);
  job->peers = calloc((size_t)job->size, sizeof *job->peers);
  if (!job->headers || !job->peers || (job->owns_mpi && on_exit(end_mpi, NULL) != 0))
    return job_fail(job, "out of host memory");
  if (job->owns_mpi) owner = job;
  return true;
}

Job *job_join(clune_message *why) {
  Job *job = malloc(sizeof *job);
  *why = (clune_message){"out of host memory"};
  if (!job) return NULL;
  *job = (Job){MPI_COMM_NULL, MPI_OP_NULL, MPI_OP_NULL};
  job->out.request = job->in.request = job->listening = MPI_REQUEST_NULL;
  if (set_up(job)) return job;
  *why = job->why;
  job->owns_mpi = false;
  job_leave(job);
  return NULL;
}

void job_leave(Job *job) {
  bool running = !mpi_has_ended();
  if (running) transfer_recover(job);
  /* Requests that were left behind still use the job's memory, and a later job that reused its
   * communicator would get the stray messages. */
  if (running && job->unfinished) return;
  staging_free(&job->staging);
  if (running && job->least != MPI_OP_NULL) MPI_Op_free(&job->least);
  if (running && job->greatest != MPI_OP_NULL) MPI_Op_free(&job->greatest);
  if (job->owns_mpi) return; /* end_mpi needs the rest */
  if (running && job->world != MPI_COMM_NULL) MPI_Comm_free(&job->world);
  free(job->headers);
  free(job->peers);
  free(job);
}
