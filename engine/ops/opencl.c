#include "clune/opencl.h"

#include "array/barrier.h"
#include "ops/common/arguments.h"
#include "runtime/postponed.h"

/* That of the widest vector. A CPU device uses the host's own memory, and loads whole vectors. */
enum { HOST_ALIGNMENT = 128 };

typedef struct MemoryFacts {
  cl_mem_object_type type;
  cl_mem_flags flags;
  size_t bytes;
  void *host;
} MemoryFacts;

clune_status clune_opencl_get(clune_context *context, clune_opencl_handles *handles) {
  TRY(context_check(context));
  if (!handles) return INVALID(context, "the place for the handles is NULL");
  *handles = (clune_opencl_handles){context->opencl, context->device, context->queue};
  return CLUNE_OK;
}

static clune_status ask(clune_context *context, cl_mem memory, cl_mem_info what, size_t size,
                        void *answer) {
  cl_int code = clGetMemObjectInfo(memory, what, size, answer, NULL);
  return context_check_call(context, code, "clGetMemObjectInfo");
}

static clune_status check_memory(clune_context *context, cl_mem memory, size_t needed,
                                 MemoryFacts *facts) {
  if (!memory) return INVALID(context, "the OpenCL buffer is NULL");
  TRY(ask(context, memory, CL_MEM_TYPE, sizeof facts->type, &facts->type));
  TRY(ask(context, memory, CL_MEM_FLAGS, sizeof facts->flags, &facts->flags));
  TRY(ask(context, memory, CL_MEM_SIZE, sizeof facts->bytes, &facts->bytes));
  TRY(ask(context, memory, CL_MEM_HOST_PTR, sizeof facts->host, &facts->host));
  if (facts->type != CL_MEM_OBJECT_BUFFER)
    return INVALID(context, "only an OpenCL buffer can be wrapped, not an image");
  if (facts->flags & CL_MEM_WRITE_ONLY)
    return INVALID(context, "a CL_MEM_WRITE_ONLY buffer cannot be wrapped");
  if (facts->bytes < needed)
    return INVALID(context, "the array needs %zu bytes, but the OpenCL buffer has %zu", needed,
                   facts->bytes);
  if (context->info.type == CLUNE_DEVICE_CPU && facts->flags & CL_MEM_USE_HOST_PTR &&
      (uintptr_t)facts->host % HOST_ALIGNMENT)
    return INVALID(context,
                   "on a CPU device, CL_MEM_USE_HOST_PTR memory must be aligned to %d bytes",
                   HOST_ALIGNMENT);
  return CLUNE_OK;
}

static void lend(Buffer *buffer) {
  buffer->loans++;
  buffer->shared = true;
}

clune_status clune_opencl_wrap(clune_context *context, cl_mem memory, const clune_shape *shape,
                               clune_dtype dtype, clune_array **result) {
  TRY(context_check(context));
  TRY(result_check(context, result));
  TRY(shape_check(shape, &context->error));
  TRY(context_resolve_dtype(context, &dtype));
  MemoryFacts facts = {0};
  TRY(check_memory(context, memory, (size_t)shape_size(shape) * dtype_size(dtype), &facts));
  Block *block = NULL;
  Buffer *buffer = NULL;
  TRY(pool_adopt(context, memory, &block));
  TRY(buffer_around(context, block, dtype, shape_size(shape), &buffer));
  lend(buffer);
  TRY(array_from_buffer(buffer, shape, result));
  (*result)->capture = 0;
  (*result)->read_only = facts.flags & CL_MEM_READ_ONLY;
  return CLUNE_OK;
}

static clune_status reach(clune_array *holder, clune_access access, Region *region) {
  TRY(array_region(holder, region));
  if (access == CLUNE_READ_ONLY) return CLUNE_OK;
  /* Read-only for kernels is not read-only for the host whose buffer it is. */
  if (holder->storage->buffer->shared) holder->read_only = false;
  return barrier_update(holder, region);
}

clune_status clune_opencl_acquire(clune_array *array, clune_access access,
                                  clune_opencl_loan *loan) {
  TRY(array_check(array));
  clune_context *context = array->context;
  if (!loan) return INVALID(context, "the place for the loan is NULL");
  if (context->tape) return INVALID(context, "a host's own OpenCL work cannot be captured");
  if (access != CLUNE_READ_WRITE && access != CLUNE_READ_ONLY)
    return INVALID(context, "%d is no kind of access", (int)access);
  if (!layout_is_dense(&array->layout))
    return INVALID(context, "a view with gaps or in another order cannot be lent; lend a copy");
  clune_array *holder = NULL;
  TRY(clune_view(array, &holder));
  Region region;
  clune_status status = reach(holder, access, &region);
  if (status == CLUNE_OK) status = postponed_run(context);
  if (status != CLUNE_OK) clune_array_release(holder);
  TRY(status);
  buffer_forget_host(holder->storage->buffer);
  lend(holder->storage->buffer);
  size_t size = dtype_size(array->dtype);
  *loan = (clune_opencl_loan){region.memory, (size_t)region.layout.offset * size,
                              (size_t)clune_array_size(array) * size, holder};
  return CLUNE_OK;
}

void clune_opencl_release(clune_opencl_loan *loan) {
  if (!loan || !loan->holder) return;
  Storage *storage = loan->holder->storage;
  storage->buffer->shared = --storage->buffer->loans > 0;
  storage_forget(storage);
  clune_array_release(loan->holder);
  *loan = (clune_opencl_loan){0};
}
