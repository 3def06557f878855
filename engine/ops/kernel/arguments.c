#include "ops/kernel/arguments.h"

#include "array/barrier.h"
#include "runtime/launch.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { WIDEST_VECTOR = 16 };

/* CLUNE_INVALID, with the parameter's name and type before the cause. */
PRINTF_LIKE(3, 4)
static clune_status refuse(clune_context *context, const clune_parameter *parameter,
                           const char *format, ...) {
  char cause[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  bool pointer =
      parameter->kind == CLUNE_PARAMETER_POINTER || parameter->kind == CLUNE_PARAMETER_LOCAL;
  return INVALID(context, "parameter '%s' (%s%s%s) %s", parameter->name,
                 parameter->kind == CLUNE_PARAMETER_LOCAL ? "local " : "", parameter->type,
                 pointer ? " *" : "", cause);
}

static clune_message describe_need(const clune_parameter *parameter) {
  clune_message need;
  bool typed = parameter->dtype != CLUNE_AUTO;
  if (parameter->kind == CLUNE_PARAMETER_LOCAL)
    message_write(&need, "scratch memory");
  else if (parameter->kind == CLUNE_PARAMETER_POINTER)
    message_write(&need, "an array%s%s", typed ? " of " : "",
                  typed ? dtype_name(parameter->dtype) : "");
  else if (!typed)
    message_write(&need, "a packed string of %zu bytes", parameter->size);
  else if (parameter->width > 1)
    message_write(&need, "a list of %d numbers", parameter->width);
  else
    message_write(&need, "a number");
  return need;
}

static clune_message describe_argument(const clune_argument *argument) {
  clune_message got;
  if (argument->kind == CLUNE_ARGUMENT_ARRAY && argument->array)
    message_write(&got, "an array of %s", dtype_name(argument->array->dtype));
  else if (argument->kind == CLUNE_ARGUMENT_SCALAR)
    message_write(&got, argument->scalar.kind == CLUNE_KIND_BOOL ? "a boolean" : "a number");
  else if (argument->kind == CLUNE_ARGUMENT_VECTOR && argument->data)
    message_write(&got, "a list of %zu", argument->count);
  else if (argument->kind == CLUNE_ARGUMENT_BYTES && argument->data)
    message_write(&got, "a string of %zu bytes", argument->count);
  else if (argument->kind == CLUNE_ARGUMENT_NULL)
    message_write(&got, "a null pointer");
  else
    message_write(&got, argument->kind == CLUNE_ARGUMENT_SCRATCH ? "scratch memory" : "nothing");
  return got;
}

static clune_status mismatch(clune_context *context, const clune_parameter *parameter,
                             const clune_argument *argument) {
  bool convertible = parameter->kind == CLUNE_PARAMETER_POINTER &&
                     argument->kind == CLUNE_ARGUMENT_ARRAY && argument->array;
  return refuse(context, parameter, "needs %s, got %s%s", describe_need(parameter).text,
                describe_argument(argument).text, convertible ? "; convert it with astype" : "");
}

/* OpenCL has no bool in memory, so kernels take masks as bytes. */
static bool points_to(const clune_parameter *parameter, clune_dtype dtype) {
  if (parameter->dtype == CLUNE_AUTO || parameter->dtype == dtype) return true;
  /* Floats of 16 bits may come as their bits, and go as them. */
  if (dtype == CLUNE_UINT16) return dtype_is_narrow(parameter->dtype);
  if (dtype_is_narrow(dtype))
    return parameter->dtype == CLUNE_UINT16 &&
           (dtype == CLUNE_FLOAT16 || strncmp(parameter->type, "half", strlen("half")) != 0);
  if (dtype == CLUNE_BOOL) return dtype_size(parameter->dtype) == 1;
  return dtype_real(dtype) == parameter->dtype && parameter->width % 2 == 0;
}

static clune_status check_pointer(clune_context *context, const clune_parameter *parameter,
                                  const clune_argument *argument) {
  const clune_array *array = argument->array;
  if (argument->kind != CLUNE_ARGUMENT_ARRAY || !array || !points_to(parameter, array->dtype))
    return mismatch(context, parameter, argument);
  if (array_check_in(context, array) != CLUNE_OK ||
      (!parameter->read_only && barrier_check_writable(array) != CLUNE_OK))
    return refuse(context, parameter, "cannot take this array: %s", context->error.message);
  const clune_shape *shape = &array->layout.shape;
  if (parameter->width == 3 && shape->ndim && shape->dims[shape->ndim - 1] == 3)
    return refuse(context, parameter,
                  "has 4 numbers an element, the last unused, but the array's shape is %s",
                  shape_text(shape).text);
  return CLUNE_OK;
}

static clune_status argument_set(const clune_kernel *kernel, size_t position, size_t size,
                                 const void *value) {
  return launch_set_argument(kernel->program->context, kernel->entry->handle, position,
                             &(Argument){size, value});
}

clune_status argument_set_memory(const clune_kernel *kernel, size_t position, cl_mem memory) {
  return launch_set_argument(kernel->program->context, kernel->entry->handle, position,
                             &MEMORY_ARGUMENT(memory));
}

static clune_status set_numbers(const clune_kernel *kernel, size_t position,
                                const clune_scalar *numbers) {
  const clune_parameter *parameter = &kernel->info.parameters[position];
  _Alignas(double) unsigned char bytes[WIDEST_VECTOR * sizeof(double)] = {0};
  clune_message why;
  for (int lane = 0; lane < parameter->width; lane++)
    if (clune_scalar_store(numbers[lane], parameter->dtype,
                           bytes + (size_t)lane * dtype_size(parameter->dtype), &why) != CLUNE_OK)
      return refuse(kernel->program->context, parameter, "cannot take this value: %s", why.text);
  return argument_set(kernel, position, parameter->size, bytes);
}

static clune_status set_value(const clune_kernel *kernel, size_t position,
                              const clune_argument *argument) {
  const clune_parameter *parameter = &kernel->info.parameters[position];
  bool typed = parameter->dtype != CLUNE_AUTO, listed = argument->data != NULL;
  const clune_scalar *scalar = &argument->scalar;
  if (typed && argument->kind == CLUNE_ARGUMENT_SCALAR && parameter->width == 1)
    return set_numbers(kernel, position, scalar);
  if (typed && argument->kind == CLUNE_ARGUMENT_SCALAR && parameter->width == 2 &&
      scalar->kind == CLUNE_KIND_COMPLEX)
    return set_numbers(kernel, position,
                       (clune_scalar[]){clune_real(scalar->real), clune_real(scalar->imag)});
  if (typed && argument->kind == CLUNE_ARGUMENT_VECTOR && listed && parameter->width > 1 &&
      argument->count == (size_t)parameter->width)
    return set_numbers(kernel, position, argument->data);
  if (!typed && argument->kind == CLUNE_ARGUMENT_BYTES && listed &&
      (argument->count == parameter->size || !parameter->size))
    return argument_set(kernel, position, argument->count, argument->data);
  return mismatch(kernel->program->context, parameter, argument);
}

/* PoCL aborts the process when a kernel's local memory does not fit. */
static clune_status claim_local(clune_context *context, size_t bytes, size_t *claimed) {
  *claimed = bytes > SIZE_MAX - *claimed ? SIZE_MAX : *claimed + bytes;
  if (*claimed <= context->traits.local_bytes) return CLUNE_OK;
  return INVALID(context, "the launch needs %zu bytes of local memory, but the limit is %zu",
                 *claimed, context->traits.local_bytes);
}

static clune_status set_one(const clune_kernel *kernel, size_t position,
                            const clune_argument *argument, size_t *local_bytes) {
  clune_context *context = kernel->program->context;
  const clune_parameter *parameter = &kernel->info.parameters[position];
  switch (parameter->kind) {
  case CLUNE_PARAMETER_POINTER:
    if (argument->kind == CLUNE_ARGUMENT_NULL) return argument_set_memory(kernel, position, NULL);
    return check_pointer(context, parameter, argument);
  case CLUNE_PARAMETER_VALUE: return set_value(kernel, position, argument);
  case CLUNE_PARAMETER_LOCAL:
    if (argument->kind != CLUNE_ARGUMENT_SCRATCH) return mismatch(context, parameter, argument);
    TRY(claim_local(context, argument->count, local_bytes));
    return argument_set(kernel, position, argument->count ? argument->count : 1, NULL);
  default:
    refuse(context, parameter, "cannot be passed: images and samplers are not supported");
    return CLUNE_UNSUPPORTED;
  }
}

static clune_status set_hidden(const clune_kernel *kernel, size_t shared_bytes,
                               size_t *local_bytes) {
  clune_context *context = kernel->program->context;
  const Entry *entry = kernel->entry;
  size_t position = entry->visible;
  for (int block = 0; entry->cuda && block < CUDA_BLOCK_COUNT; block++) {
    const Block *variables = kernel->program->variables[block];
    if (entry->cuda->takes_block[block])
      TRY(argument_set_memory(kernel, position++, variables ? variables->memory : NULL));
  }
  if (entry->cuda && entry->cuda->takes_shared) {
    if (!shared_bytes)
      return INVALID(context, "the kernel has extern __shared__ memory: the launch needs 'shared'");
    TRY(claim_local(context, shared_bytes, local_bytes));
    TRY(argument_set(kernel, position++, shared_bytes, NULL));
  }
  if (!entry->cuda && shared_bytes)
    return INVALID(context, "'shared' is for CUDA kernels; a local pointer takes scratch memory");
  if (position == entry->signature.count) return CLUNE_OK;
  return argument_set(kernel, position, sizeof(cl_int), &(cl_int){0}); /* the placeholder */
}

static clune_status wrong_count(const clune_kernel *kernel, size_t count) {
  Error *error = &kernel->program->context->error;
  const clune_kernel_info *info = &kernel->info;
  error_write(error, "takes %zu argument%s (", info->parameter_count,
              info->parameter_count == 1 ? "" : "s");
  for (size_t index = 0; index < info->parameter_count; index++)
    error_write(error, "%s%s%s", error->message, index ? ", " : "", info->parameters[index].name);
  error_write(error, "%s), got %zu", error->message, count);
  if (count < info->parameter_count)
    error_write(error, "%s: '%s' is missing", error->message, info->parameters[count].name);
  return CLUNE_INVALID;
}

clune_status arguments_set(const clune_kernel *kernel, const clune_argument *arguments,
                           size_t count, size_t shared_bytes) {
  if (!arguments) count = 0;
  if (count != kernel->info.parameter_count) return wrong_count(kernel, count);
  size_t local_bytes = 0;
  TRY(claim_local(kernel->program->context, kernel->entry->local_bytes, &local_bytes));
  for (size_t position = 0; position < count; position++)
    TRY(set_one(kernel, position, &arguments[position], &local_bytes));
  return set_hidden(kernel, shared_bytes, &local_bytes);
}
