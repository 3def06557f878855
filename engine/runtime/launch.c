#include "runtime/launch.h"

#include "runtime/postponed.h"
#include "runtime/tape.h"

/* Some drivers hold commands back until a flush. From this many items on, the flush costs little
 * beside the kernel, and the device works while the host goes on. NVIDIA's needs none. */
enum { FLUSH_ITEMS = 1 << 18 };

static size_t count_items(const LaunchRange *range) {
  size_t items = 1;
  for (cl_uint i = 0; i < range->dimensions; i++) items *= range->global[i];
  return items;
}

clune_status launch_range(clune_context *context, cl_kernel kernel, const char *name,
                          const LaunchRange *range, cl_int *refusal) {
  if (refusal) *refusal = CL_SUCCESS;
  size_t items = count_items(range);
  if (!items) return CLUNE_OK;
  TRY(flight_admit(context));
  bool has_offset = range->offset[0] || range->offset[1] || range->offset[2];
  cl_event event = NULL;
  cl_int code = clEnqueueNDRangeKernel(
      context->queue, kernel, range->dimensions, has_offset ? range->offset : NULL, range->global,
      range->group[0] ? range->group : NULL, 0, NULL, context->profile.active ? &event : NULL);
  if (refusal) *refusal = code;
  if (code != CL_SUCCESS) {
    clune_status status = context_check_call(context, code, "clEnqueueNDRangeKernel");
    return FAIL(&context->error, status, "cannot launch %s: %s", name, context->error.message);
  }
  if (context->tape) tape_note_launch(context->tape, kernel, name, range);
  context->stats.launches++;
  if (event) profile_record(context, name, event);
  /* The kernel is queued, so this call has succeeded. The next wait reports a failed flush. */
  if (items >= FLUSH_ITEMS && !context->traits.nvidia) clFlush(context->queue);
  return CLUNE_OK;
}

clune_status launch_set_argument(clune_context *context, cl_kernel kernel, size_t index,
                                 const Argument *argument) {
  cl_int code = clSetKernelArg(kernel, (cl_uint)index, argument->size, argument->value);
  if (code != CL_SUCCESS) return context_check_call(context, code, "clSetKernelArg");
  if (context->tape) tape_note_argument(context->tape, kernel, (cl_uint)index, argument);
  return CLUNE_OK;
}

clune_status launch_groups(clune_context *context, Kernel *kernel, const Argument *arguments,
                           size_t count, size_t groups) {
  if (!groups) return CLUNE_OK;
  /* That work may set the arguments of this very kernel. */
  TRY(postponed_run(context));
  for (size_t i = 0; i < count; i++) {
    clune_status status = launch_set_argument(context, kernel->handle, i, &arguments[i]);
    if (status == CLUNE_OK) continue;
    return FAIL(&context->error, status, "cannot set argument %zu of %s: %s", i, kernel->name,
                context->error.message);
  }
  LaunchRange range = {1, {0}, {groups * kernel->group}, {kernel->group}};
  return launch_range(context, kernel->handle, kernel->name, &range, NULL);
}

clune_status launch_foreign_begin(clune_context *context) {
  TRY(flight_admit(context));
  if (context->profile.active) profile_foreign_begin(context);
  return CLUNE_OK;
}

clune_status launch_foreign_end(clune_context *context, const char *name) {
  context->stats.launches++;
  if (context->profile.active) profile_foreign_end(context, name);
  clFlush(context->queue);
  return CLUNE_OK;
}
