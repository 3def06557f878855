#include "runtime/context.h"

#include "base/dtype.h"
#include "runtime/deferred.h"
#include "runtime/device.h"
#include "runtime/options.h"
#include "runtime/tape.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool context_is_open(const clune_context *context) {
  return context->open && !process_is_forked();
}

clune_status context_check(clune_context *context) {
  if (!context) return CLUNE_INVALID;
  if (!context->open) return FAIL(&context->error, CLUNE_CLOSED, "the context is closed");
  if (process_is_forked()) return FAIL(&context->error, CLUNE_CLOSED, PROCESS_FORKED_MESSAGE);
  return CLUNE_OK;
}

clune_status context_resolve_dtype(clune_context *context, clune_dtype *dtype) {
  clune_dtype resolved = *dtype == CLUNE_AUTO ? context->settings.default_float : *dtype;
  if ((unsigned)resolved >= CLUNE_DTYPE_END) return INVALID(context, "%d is no dtype", resolved);
  if (dtype_needs_float64(resolved) && !context->info.float64)
    return FAIL(&context->error, CLUNE_UNSUPPORTED,
                "%s needs a device with float64, which '%s' lacks: use %s",
                clune_dtype_name(resolved), context->info.name,
                resolved == CLUNE_FLOAT64 ? "float32" : "complex64");
  *dtype = resolved;
  return CLUNE_OK;
}

void context_log(clune_context *context, clune_log_level level, const char *format, ...) {
  if (!context->log) return;
  clune_message line;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line.text, sizeof line.text, format, arguments);
  va_end(arguments);
  context->log(context->log_user, level, line.text);
}

static clune_status create_queue(clune_context *context, const Device *device) {
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                        (cl_context_properties)device->platform, 0};
  cl_int code = CL_SUCCESS;
  context->opencl = clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
  TRY(context_check_call(context, code, "clCreateContext"));
  context->queue = clCreateCommandQueue(context->opencl, device->id, 0, &code);
  TRY(context_check_call(context, code, "clCreateCommandQueue"));
  process_guard_exit(&context->exit_guard, context->queue);
  return CLUNE_OK;
}

static clune_status ask_queue(clune_context *context, cl_command_queue queue, cl_uint what,
                              size_t size, void *answer) {
  return context_check_call(context, clGetCommandQueueInfo(queue, what, size, answer, NULL),
                            "clGetCommandQueueInfo");
}

static clune_status borrow_queue(clune_context *context, cl_command_queue queue, Device *device) {
  cl_command_queue_properties properties = 0;
  cl_context opencl = NULL;
  cl_device_id id = NULL;
  TRY(ask_queue(context, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties));
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    return INVALID(context, "the OpenCL queue is out of order, but must be in order");
  TRY(ask_queue(context, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &opencl));
  TRY(ask_queue(context, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id));
  TRY(context_check_call(context, device_describe(id, device), "clGetDeviceInfo"));
  TRY(context_check_call(context, clRetainContext(opencl), "clRetainContext"));
  context->opencl = opencl;
  TRY(context_check_call(context, clRetainCommandQueue(queue), "clRetainCommandQueue"));
  context->queue = queue;
  context->borrowed_queue = true;
  return CLUNE_OK;
}

static void apply_traits(clune_context *context, const clune_context_desc *desc) {
  Traits *traits = &context->traits;
  if (desc->kernel_shape == CLUNE_DEVICE_CPU) traits->gpu_shaped = traits->nvidia = false;
  if (desc->kernel_shape == CLUNE_DEVICE_GPU && !traits->gpu_shaped) {
    /* A CPU that stands in for a GPU takes a GPU's transfer paths too. */
    traits->gpu_shaped = true;
    traits->unified_memory = traits->clang_cpu = false;
  }
  if (desc->max_group && desc->max_group < traits->max_group) traits->max_group = desc->max_group;
  for (size_t i = 0; i < COUNT_OF(traits->max_items); i++)
    if (traits->max_items[i] > traits->max_group) traits->max_items[i] = traits->max_group;
  context->info.max_group = traits->max_group;
}

static uint64_t default_memory_limit(const Device *device) {
  bool owns_memory = device->info.type == CLUNE_DEVICE_GPU;
  return owns_memory ? device->info.memory - device->info.memory / 16 : device->info.memory / 2;
}

static clune_status configure(clune_context *context, const clune_context_desc *desc,
                              const Device *device) {
  context->device = device->id;
  context->info = device->info;
  context->traits = device->traits;
  apply_traits(context, desc);
  if (!quirks_prepare(device->traits.quirks)) return NO_MEMORY(context);
  context->settings = (Settings){
      .default_float = desc->default_float ? desc->default_float : CLUNE_FLOAT32,
      .fuse = desc->fuse != CLUNE_OFF,
      .small_arrays = desc->small_arrays != CLUNE_OFF,
      .memory_limit = desc->memory_limit ? desc->memory_limit : default_memory_limit(device)};
  TRY(context_resolve_dtype(context, &context->settings.default_float));
  clune_memory_collected(context, 0);
  context->build_options = device->exact_division ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
  text_format(&context->driver_identity, "%s\n%s\n%s\n%x\n", device->info.platform,
              device->info.name, device->versions, device->traits.quirks);
  return text_check(&context->driver_identity, &context->error);
}

/* Needs the process lock. */
static clune_status connect_device(clune_context *context, const clune_context_desc *desc,
                                   clune_message *why) {
  Device device;
  if (!desc->opencl_queue) TRY(device_choose(desc->device, &device, why));
  clune_status status = desc->opencl_queue ? borrow_queue(context, desc->opencl_queue, &device)
                                           : create_queue(context, &device);
  if (status == CLUNE_OK) status = configure(context, desc, &device);
  if (status != CLUNE_OK) message_write(why, "%s", context->error.message);
  return status;
}

static clune_status start(clune_context *context, const clune_context_desc *desc,
                          clune_message *why) {
  context->references = 1;
  context->open = true;
  context->log = desc->log;
  context->log_user = desc->log_user;
  link_init(&context->kernels.recent);
  pool_open(context);
  downloads_open(context);
  if (desc->disk_cache != CLUNE_OFF) TRY(cache_open(&context->cache, desc->cache_dir, why));
  TRY(process_lock(why));
  clune_status status = connect_device(context, desc, why);
  process_unlock();
  return status;
}

clune_status clune_open(const clune_context_desc *desc, clune_context **context,
                        clune_message *why) {
  if (!context) {
    message_write(why, "clune_open needs a place for its result");
    return CLUNE_INVALID;
  }
  clune_context_desc complete = desc ? *desc : (clune_context_desc){0};
  TRY(options_complete(&complete, why));
  clune_context *opened = calloc(1, sizeof *opened);
  if (!opened) {
    message_write(why, "out of host memory");
    return CLUNE_HOST_MEMORY;
  }
  clune_status status = start(opened, &complete, why);
  if (status == CLUNE_OK)
    *context = opened;
  else
    clune_release(opened);
  return status;
}

static void close_attachments(clune_context *context) {
  for (int slot = ATTACHMENT_COUNT - 1; slot >= 0; slot--) {
    Attachment attachment = context->attachments[slot];
    context->attachments[slot] = (Attachment){0};
    if (attachment.close) attachment.close(context, attachment.state);
  }
}

/* In a forked child this frees host memory alone. */
static void shut_down(clune_context *context) {
  if (!context->open) return;
  bool driver_alive = context_is_open(context);
  if (driver_alive && context->queue) {
    clFinish(context->queue);
    close_attachments(context);
  }
  process_drop_guard(&context->exit_guard);
  flight_landed(context);
  transfer_trim(context);
  downloads_close(context);
  profile_close(context);
  kernel_table_close(context);
  pool_close(context);
  if (driver_alive && context->queue) {
    clFinish(context->queue);
    clReleaseCommandQueue(context->queue);
  }
  if (driver_alive && context->opencl) clReleaseContext(context->opencl);
  context->queue = NULL;
  context->opencl = NULL;
  context->open = false;
  text_free(&context->driver_identity);
  cache_close(&context->cache);
}

void clune_close(clune_context *context) {
  if (context) shut_down(context);
  clune_release(context);
}

clune_context *clune_retain(clune_context *context) {
  if (context) context->references++;
  return context;
}

void clune_release(clune_context *context) {
  if (!context) return;
  if (context->references == 1) shut_down(context);
  if (--context->references == 0) free(context);
}

const char *clune_error(const clune_context *context) {
  return context ? context->error.message : "the context is NULL";
}

const clune_device_info *clune_device(const clune_context *context) {
  return context ? &context->info : NULL;
}

clune_dtype clune_default_float(const clune_context *context) {
  return context ? context->settings.default_float : CLUNE_AUTO;
}

const clune_counters *clune_stats(const clune_context *context) {
  return context ? &context->stats : NULL;
}

clune_status clune_sync(clune_context *context) {
  TRY(context_check(context));
  TRY(tape_refuse_wait(context, "this call", NULL));
  TRY(flight_finish(context));
  return deferred_check(context);
}

clune_status clune_trim(clune_context *context) {
  TRY(clune_sync(context));
  for (int slot = 0; slot < ATTACHMENT_COUNT; slot++) {
    const Attachment *attachment = &context->attachments[slot];
    if (attachment->trim) attachment->trim(context, attachment->state);
  }
  transfer_trim(context);
  downloads_trim(context);
  pool_trim(context);
  return CLUNE_OK;
}
