/* Device memory to MPI and back, a chunk at a time, so that no count passes an int's range. */
#include "job.h"

#include <math.h>

static bool check_opencl(Job *job, cl_int code) {
  if (code == CL_SUCCESS) return true;
  const char *cause = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ? ": out of device memory"
                      : code == CL_OUT_OF_HOST_MEMORY          ? ": out of host memory"
                                                               : "";
  return job_fail(job, "a transfer failed with OpenCL error %d%s", code, cause);
}

void staging_free(Staging *staging) {
  if (staging->bytes) {
    clEnqueueUnmapMemObject(staging->queue, staging->memory, staging->bytes, 0, NULL, NULL);
    clFinish(staging->queue);
  }
  if (staging->memory) clReleaseMemObject(staging->memory);
  if (staging->queue) clReleaseCommandQueue(staging->queue);
  *staging = (Staging){0};
}

bool staging_prepare(Job *job, cl_command_queue queue) {
  Staging *staging = &job->staging;
  if (staging->queue == queue && staging->bytes) return true;
  staging_free(staging);
  cl_context context = NULL;
  cl_int code = clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
  if (!check_opencl(job, code) || !check_opencl(job, clRetainCommandQueue(queue))) return false;
  size_t size = (size_t)2 * CHUNK;
  staging->queue = queue;
  staging->memory = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
  if (!check_opencl(job, code)) return false;
  staging->bytes = clEnqueueMapBuffer(queue, staging->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                      0, size, 0, NULL, NULL, &code);
  return check_opencl(job, code);
}

static unsigned char *outbox(const Job *job) {
  return job->staging.bytes;
}

static unsigned char *inbox(const Job *job) {
  return job->staging.bytes + CHUNK;
}

static size_t chunk_of(const Region *region) {
  return region->bytes < CHUNK ? region->bytes : CHUNK;
}

static Region take_chunk(Region *region) {
  Region chunk = {region->memory, region->offset, chunk_of(region)};
  region->offset += chunk.bytes;
  region->bytes -= chunk.bytes;
  return chunk;
}

static bool download(Job *job, Region chunk) {
  return check_opencl(job,
                      clEnqueueReadBuffer(job->staging.queue, chunk.memory, CL_TRUE, chunk.offset,
                                          chunk.bytes, outbox(job), 0, NULL, NULL));
}

static bool upload(Job *job, Region chunk, const void *bytes) {
  return check_opencl(job, clEnqueueWriteBuffer(job->staging.queue, chunk.memory, CL_TRUE,
                                                chunk.offset, chunk.bytes, bytes, 0, NULL, NULL));
}

/* Starts the next chunk, if there is one and the last has gone. */
static bool feed(Job *job, int tag) {
  Stream *out = &job->out;
  if (out->request != MPI_REQUEST_NULL || !out->rest.bytes) return true;
  Region chunk = take_chunk(&out->rest);
  return download(job, chunk) &&
         job_check(job, MPI_Isend(outbox(job), (int)chunk.bytes, MPI_BYTE, out->rank, tag,
                                  job->world, &out->request));
}

/* A farewell ends the wait too. */
static bool wait_for_either(Job *job) {
  if (!farewell_listen(job)) return false;
  MPI_Request requests[] = {job->in.request, job->out.request, job->listening};
  int which = 0;
  MPI_Status status;
  int code = MPI_Waitany(3, requests, &which, &status);
  job->in.request = requests[0];
  job->out.request = requests[1];
  job->listening = requests[2];
  if (code == MPI_SUCCESS && which == 2) farewell_note(job, status.MPI_SOURCE);
  return job_check(job, code);
}

static const Peer *ended_peer(const Job *job, const Stream *stream) {
  bool waits = stream->request != MPI_REQUEST_NULL && stream->rank != MPI_PROC_NULL;
  return waits && job->peers[stream->rank].has_ended ? &job->peers[stream->rank] : NULL;
}

static bool give_up(Job *job, Stream *stream) {
  job->absentee = stream->rank;
  stream->rank = MPI_PROC_NULL;
  stream->rest.bytes = 0;
  return job_check(job, MPI_Wait(&stream->request, MPI_STATUS_IGNORE));
}

/* A small message leaves whether or not it is ever received, and so is no cause for an error. */
static bool give_up_sending(Job *job) {
  int gone = 0;
  Stream *out = &job->out;
  if (!job_check(job, MPI_Test(&out->request, &gone, MPI_STATUS_IGNORE))) return false;
  return gone || (job_check(job, MPI_Send(NULL, 0, MPI_BYTE, out->rank, TAG_LAST, job->world)) &&
                  give_up(job, out));
}

/* A rank that has ended may have done its part first: its farewell can overtake a message. */
static bool wait_unless_futile(Job *job, int tag) {
  const Peer *receiver = ended_peer(job, &job->out), *sender = ended_peer(job, &job->in);
  if (tag == TAG_MESSAGE && receiver && receiver->farewell.taken < receiver->mine.sent)
    return give_up_sending(job);
  if (tag == TAG_MESSAGE && sender && sender->farewell.sent < sender->mine.taken)
    return job_check(job, MPI_Cancel(&job->in.request)) && give_up(job, &job->in);
  return wait_for_either(job);
}

/* The other side may take the whole array before it answers, as `receive` then `send` does. */
bool transfer_headers(Job *job) {
  Stream *out = &job->out, *in = &job->in;
  job->absentee = MPI_PROC_NULL;
  if (out->rank != MPI_PROC_NULL) job->peers[out->rank].mine.sent++;
  if (in->rank != MPI_PROC_NULL) job->peers[in->rank].mine.taken++;
  if (!job_check(job, MPI_Isend(&job->sent, sizeof(Header), MPI_BYTE, out->rank, TAG_MESSAGE,
                                job->world, &out->request)) ||
      !job_check(job, MPI_Irecv(&job->received, sizeof(Header), MPI_BYTE, in->rank, TAG_MESSAGE,
                                job->world, &in->request)))
    return false;
  while (in->request != MPI_REQUEST_NULL)
    if (!feed(job, TAG_MESSAGE) || !wait_unless_futile(job, TAG_MESSAGE)) return false;
  return true;
}

bool transfer_streams(Job *job, int tag) {
  Stream *out = &job->out, *in = &job->in;
  while (in->rest.bytes || out->rest.bytes || out->request != MPI_REQUEST_NULL) {
    if (in->request == MPI_REQUEST_NULL && in->rest.bytes &&
        !job_check(job, MPI_Irecv(inbox(job), (int)chunk_of(&in->rest), MPI_BYTE, in->rank, tag,
                                  job->world, &in->request)))
      return false;
    if (!feed(job, tag) || !wait_unless_futile(job, tag)) return false;
    if (in->request == MPI_REQUEST_NULL && in->rest.bytes &&
        !upload(job, take_chunk(&in->rest), inbox(job)))
      return false;
  }
  return true;
}

/* Messages arrive in order, so one more that is sent now marks the end of those left behind. */
static bool discard_own_messages(Job *job) {
  MPI_Request *request = &job->in.request;
  if (*request != MPI_REQUEST_NULL && !(job_check(job, MPI_Cancel(request)) &&
                                        job_check(job, MPI_Wait(request, MPI_STATUS_IGNORE))))
    return false;
  return job_check(job, MPI_Isend(NULL, 0, MPI_BYTE, 0, TAG_LAST, job->world, request)) &&
         discard_messages(job, 0, job->staging.bytes ? inbox(job) : NULL) && wait_for_either(job) &&
         wait_for_either(job);
}

void transfer_recover(Job *job) {
  if (job->unfinished && job->size == 1) job->unfinished = !discard_own_messages(job);
}

bool transfer_broadcast(Job *job, int root, Region source, Region target) {
  while (target.bytes) {
    Region chunk = take_chunk(&target);
    if ((job->rank == root && !download(job, take_chunk(&source))) ||
        !job_check(job, MPI_Bcast(outbox(job), (int)chunk.bytes, MPI_BYTE, root, job->world)) ||
        !upload(job, chunk, outbox(job)))
      return false;
  }
  return true;
}

/* Columns: dtype, C type, MPI type. */
#define REAL_TYPES(ROW)                     \
  ROW(CLUNE_INT8, int8_t, MPI_INT8_T)       \
  ROW(CLUNE_UINT8, uint8_t, MPI_UINT8_T)    \
  ROW(CLUNE_INT16, int16_t, MPI_INT16_T)    \
  ROW(CLUNE_UINT16, uint16_t, MPI_UINT16_T) \
  ROW(CLUNE_INT32, int32_t, MPI_INT32_T)    \
  ROW(CLUNE_UINT32, uint32_t, MPI_UINT32_T) \
  ROW(CLUNE_INT64, int64_t, MPI_INT64_T)    \
  ROW(CLUNE_UINT64, uint64_t, MPI_UINT64_T) \
  ROW(CLUNE_FLOAT32, float, MPI_FLOAT)      \
  ROW(CLUNE_FLOAT64, double, MPI_DOUBLE)

/* MPI_MIN and MPI_MAX may drop a NaN, which clune's own min and max never do. */
#define DEFINE_KEEP(dtype, Number, mpi_type)                                       \
  static void keep_##Number(const void *from, void *into, int count, bool least) { \
    for (int i = 0; i < count; i++) {                                              \
      Number offered = ((const Number *)from)[i], kept = ((Number *)into)[i];      \
      if (isnan((double)offered) || (least ? offered < kept : offered > kept))     \
        ((Number *)into)[i] = offered;                                             \
    }                                                                              \
  }
REAL_TYPES(DEFINE_KEEP)

static void keep(const void *from, void *into, int count, MPI_Datatype type, bool least) {
#define TRY_KEEP(dtype, Number, mpi_type) \
  if (type == (mpi_type)) keep_##Number(from, into, count, least);
  REAL_TYPES(TRY_KEEP)
}

/* NOLINTBEGIN(readability-non-const-parameter): MPI fixes the signature. */
void keep_least(void *from, void *into, int *count, MPI_Datatype *type) {
  keep(from, into, *count, *type, true);
}

void keep_greatest(void *from, void *into, int *count, MPI_Datatype *type) {
  keep(from, into, *count, *type, false);
}
/* NOLINTEND(readability-non-const-parameter) */

bool transfer_reduce(Job *job, Action action, clune_dtype dtype, Region source, Region target) {
#define TYPE_ROW(dtype, Number, mpi_type) [dtype] = (mpi_type),
  const MPI_Datatype types[CLUNE_DTYPE_END] = {REAL_TYPES(TYPE_ROW)};
  clune_dtype part = dtype == CLUNE_BOOL         ? CLUNE_UINT8
                     : dtype == CLUNE_COMPLEX64  ? CLUNE_FLOAT32
                     : dtype == CLUNE_COMPLEX128 ? CLUNE_FLOAT64
                                                 : dtype;
  MPI_Op operation = action == SUM ? MPI_SUM : action == MIN ? job->least : job->greatest;
  while (target.bytes) {
    Region chunk = take_chunk(&target);
    int count = (int)(chunk.bytes / clune_dtype_size(part));
    if (!download(job, take_chunk(&source)) ||
        !job_check(job, MPI_Allreduce(outbox(job), inbox(job), count, types[part], operation,
                                      job->world)) ||
        !upload(job, chunk, inbox(job)))
      return false;
  }
  return true;
}
