/* require "clune.mpi" */
#include "job.h"
#include "module.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char job_key[] = "clune.mpi.job", loan_key[] = "clune.mpi.loan";

static Job *check_job(Call *call) {
  lua_getfield(call->L, LUA_REGISTRYINDEX, job_key);
  Job **job = lua_touserdata(call->L, -1);
  lua_pop(call->L, 1);
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended || !job || !*job) raise_error(call, "MPI has been ended");
  /* A finalizer may have interrupted a transfer that is still going on. */
  if (lua_gc(call->L, LUA_GCISRUNNING) >= 0) transfer_recover(*job);
  if ((*job)->unfinished)
    raise_error(call, "an earlier transfer failed, and left the ranks out of step");
  return *job;
}

static void require(Call *call, const Job *job, bool succeeded) {
  if (!succeeded) raise_message(call, job->why.text);
}

static int check_rank(Call *call, const Job *job, int index, const char *what) {
  return (int)check_integer_in(call, index, what, 0, job->size - 1);
}

/* Arrays as regions of device memory */

static int end_loan(lua_State *L) {
  clune_opencl_release(lua_touserdata(L, 1));
  return 0;
}

/* The loan lasts until the binding returns or raises. */
static Region borrow(Call *call, Job *job, clune_array *array, clune_access access) {
  if (clune_array_size(array) == 0) return (Region){0};
  lua_State *L = call->L;
  clune_opencl_handles handles;
  ENGINE(call, clune_opencl_get(clune_array_context(array), &handles));
  require(call, job, staging_prepare(job, handles.queue));
  clune_opencl_loan *loan = lua_newuserdatauv(L, sizeof *loan, 0);
  *loan = (clune_opencl_loan){0};
  luaL_setmetatable(L, loan_key);
  lua_toclose(L, -1);
  if (clune_opencl_acquire(array, access, loan) != CLUNE_OK) {
    /* Only a dense array can be lent. */
    if (access == CLUNE_READ_ONLY) {
      clune_array **copy = push_array(call);
      ENGINE(call, clune_copy(array, copy));
      array = *copy;
    }
    ENGINE(call, clune_opencl_acquire(array, access, loan));
  }
  return (Region){loan->memory, loan->offset, loan->bytes};
}

/* Makes the array that `header` describes; `index` gets its place on the stack. */
static Region push_result(Call *call, Job *job, const Header *header, int *index) {
  clune_context *context = call_context(call);
  clune_array **result = push_array(call);
  *index = lua_gettop(call->L);
  ENGINE(call, clune_empty(context, &header->shape, header->dtype, result));
  return borrow(call, job, *result, CLUNE_READ_WRITE);
}

static int finish(Call *call, Job *job, int result) {
  job->unfinished = false;
  if (result)
    lua_pushvalue(call->L, result);
  else
    lua_pushnil(call->L);
  return 1;
}

static Region offer(Call *call, Job *job, clune_array *array, Header *header) {
  header->payload = AN_ARRAY;
  header->dtype = clune_array_dtype(array);
  header->shape = *clune_array_shape(array);
  return borrow(call, job, array, CLUNE_READ_ONLY);
}

/* Agreeing on a collective */

static const char *push_call_text(Call *call, const Header *header) {
  static const char *const actions[] = {"has ended its script",   "called barrier",
                                        "called allreduce (sum)", "called allreduce (min)",
                                        "called allreduce (max)", "called broadcast",
                                        "called gather"};
  lua_State *L = call->L;
  const char *text = actions[header->action];
  if (header->action >= BROADCAST) text = lua_pushfstring(L, "%s (root %d)", text, header->root);
  if (header->payload == A_NUMBER) return lua_pushfstring(L, "%s with a number", text);
  if (header->payload == NO_VALUE) return text;
  return lua_pushfstring(L, "%s with %s of shape %s", text, clune_dtype_name(header->dtype),
                         push_shape_text(call, &header->shape));
}

static bool agree(const Header *a, const Header *b) {
  if (a->action != b->action || a->root != b->root) return false;
  if (a->payload == NO_VALUE || b->payload == NO_VALUE) return true;
  if (a->payload != b->payload || a->dtype != b->dtype || a->shape.ndim != b->shape.ndim)
    return false;
  for (int axis = a->action == GATHER; axis < a->shape.ndim; axis++)
    if (a->shape.dims[axis] != b->shape.dims[axis]) return false;
  return true;
}

/* Every rank raises the same error, so the job is still in step afterwards. */
static void meet(Call *call, Job *job, const Header *mine) {
  require(call, job, job_share_headers(job, mine));
  const Header *headers = job->headers;
  int model = headers[0].root;
  for (int rank = 0; rank < job->size; rank++) {
    if (agree(&headers[model], &headers[rank])) continue;
    const char *first = push_call_text(call, &headers[model]);
    raise_error(call, "the ranks disagree: rank %d %s, but rank %d %s", model, first, rank,
                push_call_text(call, &headers[rank]));
  }
}

/* Collectives */

static int barrier(Call *call) {
  meet(call, check_job(call), &(Header){BARRIER});
  return 0;
}

static clune_scalar as_real(clune_scalar number) {
  return number.kind < CLUNE_KIND_FLOAT ? clune_real((double)number.integer) : number;
}

static clune_scalar combine(Action action, clune_scalar a, clune_scalar b) {
  if (a.kind < CLUNE_KIND_FLOAT && b.kind < CLUNE_KIND_FLOAT) {
    if (action == SUM) return clune_integer((int64_t)((uint64_t)a.integer + (uint64_t)b.integer));
    return (b.integer < a.integer) == (action == MIN) ? b : a;
  }
  a = as_real(a);
  b = as_real(b);
  if (action == SUM)
    return (clune_scalar){a.kind > b.kind ? a.kind : b.kind, 0, a.real + b.real, a.imag + b.imag};
  return isnan(b.real) || (action == MIN ? b.real < a.real : b.real > a.real) ? b : a;
}

/* Numbers travel in the headers, and are combined in the order of the ranks. */
static int allreduce_number(Call *call, Job *job, Action action, clune_scalar number) {
  meet(call, job, &(Header){action, .payload = A_NUMBER, .number = number});
  clune_scalar result = action == SUM ? clune_integer(0) : job->headers[0].number;
  for (int rank = 0; rank < job->size; rank++)
    result = combine(action, result, job->headers[rank].number);
  push_scalar(call, result);
  return 1;
}

static int allreduce(Call *call) {
  static const char *const names[] = {"sum", "min", "max", NULL};
  Job *job = check_job(call);
  Header header = {given(call, 2) ? SUM + check_enum(call, 2, "the operation", names) : SUM};
  clune_operand operand = check_operand(call, 1, "the value");
  clune_array *array = operand.array;
  clune_kind kind = array ? clune_dtype_kind(clune_array_dtype(array)) : operand.scalar.kind;
  if (kind == CLUNE_KIND_COMPLEX && header.action != SUM)
    raise_error(call, "complex numbers have no min or max");
  if (!array) return allreduce_number(call, job, header.action, operand.scalar);
  clune_dtype dtype = clune_array_dtype(array);
  bool is_narrow = dtype == CLUNE_FLOAT16 || dtype == CLUNE_BFLOAT16;
  if (is_narrow || (kind == CLUNE_KIND_BOOL && header.action == SUM)) {
    clune_array **widened = push_array(call);
    ENGINE(call, clune_astype(array, is_narrow ? CLUNE_FLOAT32 : CLUNE_INT64, widened));
    array = *widened;
  }
  int result = 0;
  Region source = offer(call, job, array, &header),
         target = push_result(call, job, &header, &result);
  meet(call, job, &header);
  job->unfinished = true;
  require(call, job, transfer_reduce(job, header.action, header.dtype, source, target));
  finish(call, job, result);
  if (!is_narrow) return 1;
  clune_array *combined = to_array(call, result);
  ENGINE(call, clune_astype(combined, dtype, push_array(call)));
  return 1;
}

static int optional_root(Call *call, const Job *job) {
  return given(call, 2) ? check_rank(call, job, 2, "the root") : 0;
}

static int broadcast(Call *call) {
  Job *job = check_job(call);
  Header header = {BROADCAST, optional_root(call, job)};
  Region source = {0};
  if (job->rank == header.root || given(call, 1)) {
    clune_operand operand = check_operand(call, 1, "the value");
    header.payload = A_NUMBER;
    header.number = operand.scalar;
    if (operand.array) source = offer(call, job, operand.array, &header);
  }
  meet(call, job, &header);
  header = job->headers[header.root];
  if (header.payload == A_NUMBER) {
    push_scalar(call, header.number);
    return 1;
  }
  int result = 0;
  job->unfinished = true;
  Region target = push_result(call, job, &header, &result);
  require(call, job, transfer_broadcast(job, header.root, source, target));
  return finish(call, job, result);
}

static Stream stream(int rank, Region region) {
  return (Stream){rank, region, MPI_REQUEST_NULL};
}

static Stream no_stream(void) {
  return stream(MPI_PROC_NULL, (Region){0});
}

static int64_t rows_of(const Header *header) {
  return header->shape.ndim ? header->shape.dims[0] : 1;
}

static int gather_at_root(Call *call, Job *job, Header whole, Region source) {
  int64_t rows = 0;
  for (int rank = 0; rank < job->size; rank++) rows += rows_of(&job->headers[rank]);
  whole.shape.ndim += whole.shape.ndim == 0;
  whole.shape.dims[0] = rows;
  int result = 0;
  Region part = push_result(call, job, &whole, &result);
  size_t row_bytes = rows ? part.bytes / (size_t)rows : 0;
  for (int rank = 0; rank < job->size; rank++, part.offset += part.bytes) {
    part.bytes = row_bytes * (size_t)rows_of(&job->headers[rank]);
    job->out = rank == job->rank ? stream(rank, source) : no_stream();
    job->in = stream(rank, part);
    require(call, job, transfer_streams(job, TAG_GATHER));
  }
  return finish(call, job, result);
}

static int gather(Call *call) {
  Job *job = check_job(call);
  Header header = {GATHER, optional_root(call, job)};
  Region source = offer(call, job, check_array(call, 1, "the array"), &header);
  meet(call, job, &header);
  job->unfinished = true;
  if (job->rank == header.root) return gather_at_root(call, job, header, source);
  job->out = stream(header.root, source);
  job->in = no_stream();
  require(call, job, transfer_streams(job, TAG_GATHER));
  return finish(call, job, 0);
}

/* Between two ranks */

static int send_and_receive(Call *call, Job *job, int to, int from) {
  if ((to == job->rank) != (from == job->rank))
    raise_error(call, "rank %d would wait for itself; only exchange can be both to and from it",
                job->rank);
  Header mine = {SEND};
  Region source = {0};
  if (to != MPI_PROC_NULL) source = offer(call, job, check_array(call, 1, "the array"), &mine);
  job->sent = mine;
  job->out = stream(to, source);
  job->in = stream(from, (Region){0});
  int result = 0;
  job->unfinished = true;
  require(call, job, transfer_headers(job));
  if (job->in.rank != MPI_PROC_NULL) job->in.rest = push_result(call, job, &job->received, &result);
  require(call, job, transfer_streams(job, TAG_MESSAGE));
  int count = finish(call, job, result);
  if (job->absentee != MPI_PROC_NULL)
    raise_error(call, "the ranks disagree: rank %d is %s, but rank %d has ended its script",
                job->rank, job->absentee == to ? "sending" : "receiving", job->absentee);
  return count;
}

static int send_array(Call *call) {
  Job *job = check_job(call);
  send_and_receive(call, job, check_rank(call, job, 2, "the receiving rank"), MPI_PROC_NULL);
  return 0;
}

static int receive_array(Call *call) {
  Job *job = check_job(call);
  return send_and_receive(call, job, MPI_PROC_NULL, check_rank(call, job, 1, "the sending rank"));
}

static int exchange(Call *call) {
  Job *job = check_job(call);
  if (call->count < 3)
    raise_error(
        call,
        "needs an array, the rank to send it to and the rank to receive from; a rank may be nil");
  int to = given(call, 2) ? check_rank(call, job, 2, "the receiving rank") : MPI_PROC_NULL;
  int from = given(call, 3) ? check_rank(call, job, 3, "the sending rank") : MPI_PROC_NULL;
  return send_and_receive(call, job, to, from);
}

/* The module */

static bool is_better(const clune_device_info *a, const clune_device_info *b) {
  return a->type == CLUNE_DEVICE_GPU && (b->type != CLUNE_DEVICE_GPU || a->memory > b->memory);
}

/* Ranks take in turn the devices of the same type and platform as the best one: that leaves out a
 * processor's own graphics, and a card that a second platform lists again. */
static void take_device(Call *call, const Job *job) {
  enum { MOST_DEVICES = 64 };
  Scope *scope = call->state->default_scope;
  const char *chosen = getenv("CLUNE_DEVICE");
  if (job->size == 1 || scope->context || (chosen && *chosen && strcmp(chosen, "gpu") != 0)) return;
  clune_device_info *devices = push_buffer(call, MOST_DEVICES, sizeof *devices), *best = devices;
  size_t count = 0, peers[MOST_DEVICES], peer_count = 0;
  if (clune_devices(devices, MOST_DEVICES, &count, NULL) != CLUNE_OK) return;
  if (count > MOST_DEVICES) count = MOST_DEVICES;
  for (size_t i = 0; i < count; i++)
    if (is_better(&devices[i], best)) best = &devices[i];
  for (size_t i = 0; i < count; i++)
    if (devices[i].type == best->type && strcmp(devices[i].platform, best->platform) == 0)
      peers[peer_count++] = i;
  if (peer_count < 2 || (chosen && *chosen && best->type != CLUNE_DEVICE_GPU)) return;
  const char *position =
      lua_pushfstring(call->L, "%d", (int)peers[(size_t)job->rank_on_machine % peer_count] + 1);
  clune_message why;
  if (clune_open(&(clune_context_desc){position}, &scope->context, &why) != CLUNE_OK)
    raise_message(call, why.text);
}

static int leave(lua_State *L) {
  Job **job = lua_touserdata(L, 1);
  if (*job) job_leave(*job);
  *job = NULL;
  return 0;
}

static Job *join(Call *call) {
  lua_State *L = call->L;
  if (lua_getfield(L, LUA_REGISTRYINDEX, job_key) != LUA_TNIL) return check_job(call);
  luaL_newmetatable(L, loan_key);
  luaL_setfuncs(L, (luaL_Reg[]){{"__close", end_loan}, {"__gc", end_loan}, {NULL}}, 0);
  Job **job = lua_newuserdatauv(L, sizeof(Job *), 0);
  *job = NULL;
  lua_newtable(L);
  luaL_setfuncs(L, (luaL_Reg[]){{"__gc", leave}, {NULL}}, 0);
  lua_setmetatable(L, -2);
  clune_message why;
  if (!(*job = job_join(&why))) raise_message(call, why.text);
  lua_setfield(L, LUA_REGISTRYINDEX, job_key);
  return *job;
}

CLUNE_API int luaopen_clune_mpi(lua_State *L);
int luaopen_clune_mpi(lua_State *L) {
  static const FunctionRow functions[] = {
      {"barrier", barrier, 0},     {"allreduce", allreduce, 2},
      {"broadcast", broadcast, 2}, {"gather", gather, 2},
      {"send", send_array, 2},     {"receive", receive_array, 1},
      {"exchange", exchange, 3},   {NULL}};
  Call call = plain_call(L, "clune.mpi");
  const Job *job = join(&call);
  take_device(&call, job);
  lua_newtable(L);
  add_functions(L, functions);
  lua_pushinteger(L, job->rank);
  lua_setfield(L, -2, "rank");
  lua_pushinteger(L, job->size);
  lua_setfield(L, -2, "size");
  return 1;
}
