/* Bounds the work in flight. A driver keeps host memory for every queued command, and a wait at
 * exit or on an interrupt lasts as long as the queue does. */
#include "runtime/budget.h"
#include "runtime/postponed.h"

#include <math.h>
#include <sched.h>
#include <time.h>

/* A wait that can be stopped polls: at first without a pause, then with pauses of a sixteenth of
 * the time so far, so that it ends at most that much late. */
static const double spin_seconds = 200e-6, longest_pause = 1e-3;

void flight_forget(clune_context *context, cl_event *event) {
  if (*event && context_is_open(context)) clReleaseEvent(*event);
  *event = NULL;
}

cl_int flight_wait(cl_event *event) {
  if (!*event) return CL_SUCCESS;
  cl_int code = clWaitForEvents(1, event);
  /* If the wait itself failed, the command may yet be running: a later call must wait again. */
  if (code != CL_SUCCESS && code != COMMAND_FAILED) return code;
  clReleaseEvent(*event);
  *event = NULL;
  return code;
}

bool flight_is_running(cl_event event) {
  cl_int state = CL_COMPLETE;
  if (event) clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return state > CL_COMPLETE;
}

clune_status flight_watch(clune_context *context, cl_event event) {
  if (!context->spending.budget) return CLUNE_OK;
  for (double start = clune_now(); flight_is_running(event);) {
    TRY(budget_check(context));
    double waited = clune_now() - start;
    if (waited < spin_seconds)
      sched_yield();
    else
      nanosleep(&(struct timespec){0, (long)(1e9 * fmin(waited / 16, longest_pause))}, NULL);
  }
  return CLUNE_OK;
}

clune_status flight_await(clune_context *context, cl_event *event) {
  TRY(flight_watch(context, *event));
  return context_check_call(context, flight_wait(event), "clWaitForEvents");
}

clune_status flight_mark(clune_context *context, cl_event *marker) {
  TRY(context_check_call(context, clEnqueueMarkerWithWaitList(context->queue, 0, NULL, marker),
                         "clEnqueueMarkerWithWaitList"));
  clune_status status = context_check_call(context, clFlush(context->queue), "clFlush");
  if (status != CLUNE_OK) flight_forget(context, marker);
  return status;
}

static clune_status pass_marker(clune_context *context, unsigned index) {
  TRY(flight_await(context, &context->flight.markers[index]));
  context->flight.seconds[index] = 0;
  return CLUNE_OK;
}

static clune_status advance_markers(clune_context *context) {
  Flight *flight = &context->flight;
  TRY(pass_marker(context, flight->oldest));
  TRY(flight_mark(context, &flight->markers[flight->oldest]));
  flight->seconds[flight->oldest] = flight->unmarked_seconds;
  flight->oldest = (flight->oldest + 1) % FLIGHT_MARKERS;
  flight->commands = 0;
  flight->unmarked_seconds = 0;
  return CLUNE_OK;
}

static double queued_seconds(const Flight *flight) {
  double seconds = flight->unmarked_seconds;
  for (size_t i = 0; i < FLIGHT_MARKERS; i++) seconds += flight->seconds[i];
  return seconds;
}

/* Keeps the queue to the budget's backlog and one command more. */
static clune_status pace(clune_context *context) {
  Flight *flight = &context->flight;
  double backlog = budget_backlog(context);
  TRY(budget_check(context));
  if (flight->unmarked_seconds > backlog / FLIGHT_MARKERS) TRY(advance_markers(context));
  for (unsigned age = 0; age < FLIGHT_MARKERS && queued_seconds(flight) > backlog; age++)
    TRY(pass_marker(context, (flight->oldest + age) % FLIGHT_MARKERS));
  flight->unmarked_seconds += budget_next_command(context);
  return CLUNE_OK;
}

clune_status flight_admit(clune_context *context) {
  TRY(postponed_run(context));
  if (++context->flight.commands >= FLIGHT_INTERVAL) TRY(advance_markers(context));
  return context->spending.budget ? pace(context) : CLUNE_OK;
}

void flight_landed(clune_context *context) {
  for (size_t i = 0; i < FLIGHT_MARKERS; i++) flight_forget(context, &context->flight.markers[i]);
  context->flight = (Flight){0};
  context->pool.lingering = 0;
}

clune_status flight_before_blocking(clune_context *context) {
  TRY(postponed_run(context));
  if (!context->spending.budget) return CLUNE_OK;
  cl_event marker = NULL;
  TRY(budget_check(context));
  TRY(flight_mark(context, &marker));
  clune_status status = flight_watch(context, marker);
  flight_forget(context, &marker);
  return status;
}

clune_status flight_finish(clune_context *context) {
  TRY(flight_before_blocking(context));
  TRY(context_check_call(context, clFinish(context->queue), "clFinish"));
  flight_landed(context);
  return CLUNE_OK;
}
