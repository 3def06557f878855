/* Device time by kernel name. Timestamps slow every launch, so the usual queue takes none, and
 * another stands in for it while a profile runs. */
#include "runtime/postponed.h"
#include "runtime/tape.h"

#include <stdlib.h>
#include <string.h>

static bool note(Profile *profile, cl_int code) {
  if (!profile->failure) profile->failure = code;
  return code == CL_SUCCESS;
}

static cl_ulong read_time(Profile *profile, cl_event event, cl_profiling_info which) {
  cl_ulong nanoseconds = 0;
  note(profile, clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL));
  return nanoseconds;
}

static void add_sample(Profile *profile, const Sample *sample) {
  cl_ulong start = sample->before ? read_time(profile, sample->before, CL_PROFILING_COMMAND_END)
                                  : read_time(profile, sample->event, CL_PROFILING_COMMAND_START);
  cl_ulong end = read_time(profile, sample->event, CL_PROFILING_COMMAND_END);
  if (end > start) profile->entries[sample->entry].seconds += 1e-9 * (double)(end - start);
}

static void drop_samples(clune_context *context) {
  Profile *profile = &context->profile;
  for (size_t i = 0; i < profile->sample_count; i++) {
    flight_forget(context, &profile->samples[i].before);
    flight_forget(context, &profile->samples[i].event);
  }
  profile->sample_count = 0;
}

static void gather_samples(clune_context *context) {
  Profile *profile = &context->profile;
  if (note(profile, clFinish(context->queue)))
    for (size_t i = 0; i < profile->sample_count; i++) add_sample(profile, &profile->samples[i]);
  drop_samples(context);
}

static bool find_entry(Profile *profile, const char *name, size_t *index) {
  for (*index = 0; *index < profile->entry_count; ++*index)
    if (strcmp(profile->entries[*index].name, name) == 0) return true;
  clune_profile_entry *entries = realloc(profile->entries, (*index + 1) * sizeof *entries);
  if (!entries) return note(profile, CL_OUT_OF_HOST_MEMORY);
  profile->entries = entries;
  entries[*index] = (clune_profile_entry){strdup(name)};
  if (!entries[*index].name) return note(profile, CL_OUT_OF_HOST_MEMORY);
  profile->entry_count++;
  return true;
}

static void record(clune_context *context, const char *name, Sample sample) {
  Profile *profile = &context->profile;
  if (!sample.event || !find_entry(profile, name, &sample.entry)) {
    flight_forget(context, &sample.before);
    flight_forget(context, &sample.event);
    return;
  }
  profile->entries[sample.entry].calls++;
  profile->samples[profile->sample_count++] = sample;
  if (profile->sample_count == PROFILE_SAMPLES) gather_samples(context);
}

void profile_record(clune_context *context, const char *name, cl_event event) {
  record(context, name, (Sample){NULL, event});
}

static cl_event queue_marker(clune_context *context) {
  cl_event marker = NULL;
  note(&context->profile, clEnqueueMarkerWithWaitList(context->queue, 0, NULL, &marker));
  return marker;
}

void profile_foreign_begin(clune_context *context) {
  flight_forget(context, &context->profile.foreign_start);
  context->profile.foreign_start = queue_marker(context);
}

void profile_foreign_end(clune_context *context, const char *name) {
  Sample sample = {context->profile.foreign_start, queue_marker(context)};
  context->profile.foreign_start = NULL;
  record(context, name, sample);
}

static void drop_entries(Profile *profile) {
  for (size_t i = 0; i < profile->entry_count; i++) free((char *)profile->entries[i].name);
  free(profile->entries);
  profile->entries = NULL;
  profile->entry_count = 0;
}

/* A host orders its own work against ours through its queue, so that queue is never replaced. */
static clune_status check_borrowed_queue(clune_context *context) {
  cl_command_queue_properties properties = 0;
  cl_int code = clGetCommandQueueInfo(context->queue, CL_QUEUE_PROPERTIES, sizeof properties,
                                      &properties, NULL);
  TRY(context_check_call(context, code, "clGetCommandQueueInfo"));
  if (properties & CL_QUEUE_PROFILING_ENABLE) return CLUNE_OK;
  return FAIL(&context->error, CLUNE_UNSUPPORTED,
              "profiling needs the host's queue to be made with CL_QUEUE_PROFILING_ENABLE");
}

static clune_status replace_queue(clune_context *context) {
  TRY(tape_refuse_wait(context, "profiling", NULL));
  TRY(flight_finish(context));
  if (context->profile.resting_queue) return CLUNE_OK;
  cl_int code = CL_SUCCESS;
  cl_command_queue queue =
      clCreateCommandQueue(context->opencl, context->device, CL_QUEUE_PROFILING_ENABLE, &code);
  TRY(context_check_call(context, code, "clCreateCommandQueue"));
  context->profile.resting_queue = context->queue;
  context->queue = queue;
  process_move_guard(&context->exit_guard, queue);
  return CLUNE_OK;
}

/* The queue must be empty. */
static void restore_queue(clune_context *context) {
  if (!context->profile.resting_queue) return;
  process_move_guard(&context->exit_guard, context->profile.resting_queue);
  if (context_is_open(context)) clReleaseCommandQueue(context->queue);
  context->queue = context->profile.resting_queue;
  context->profile.resting_queue = NULL;
}

clune_status clune_profile_begin(clune_context *context) {
  TRY(context_check(context));
  Profile *profile = &context->profile;
  if (profile->active) return INVALID(context, "a profile is running, and profiles do not nest");
  TRY(postponed_run(context));
  TRY(context->borrowed_queue ? check_borrowed_queue(context) : replace_queue(context));
  drop_entries(profile);
  profile->failure = CL_SUCCESS;
  profile->active = true;
  return CLUNE_OK;
}

static int compare_entries(const void *left, const void *right) {
  const clune_profile_entry *a = left, *b = right;
  if (a->seconds != b->seconds) return a->seconds > b->seconds ? -1 : 1;
  return strcmp(a->name, b->name);
}

clune_status clune_profile_end(clune_context *context, const clune_profile_entry **entries,
                               size_t *count) {
  TRY(context_check(context));
  Profile *profile = &context->profile;
  if (!profile->active) return INVALID(context, "no profile is running");
  /* A failure comes again below. */
  (void)postponed_run(context);
  profile->active = false;
  gather_samples(context);
  flight_forget(context, &profile->foreign_start);
  /* If this fails, work may remain in the profiling queue, which therefore stays in use. */
  TRY(tape_refuse_wait(context, "profiling", NULL));
  TRY(flight_finish(context));
  restore_queue(context);
  TRY(context_check_call(context, profile->failure, "profiling"));
  if (profile->entry_count)
    qsort(profile->entries, profile->entry_count, sizeof *profile->entries, compare_entries);
  if (entries) *entries = profile->entries;
  if (count) *count = profile->entry_count;
  return CLUNE_OK;
}

void profile_close(clune_context *context) {
  drop_samples(context);
  flight_forget(context, &context->profile.foreign_start);
  drop_entries(&context->profile);
  if (context->profile.resting_queue && context_is_open(context)) clFinish(context->queue);
  restore_queue(context);
  context->profile.active = false;
}
