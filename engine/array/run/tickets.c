#include "array/run/tickets.h"

#include "array/attachments.h"
#include "array/run/template.h"

enum { FEW_TICKETS = 1024 };

static void close_tickets(clune_context *context, void *memory) {
  (void)context;
  clReleaseMemObject(memory);
}

/* The usual few are no block of the pool, so that they count against no limit. */
clune_status tickets_of(clune_context *context, int64_t count, cl_mem *tickets) {
  if (count > FEW_TICKETS)
    return template_lasting_memory(context, ATTACHMENT_REDUCE, (size_t)count * sizeof(cl_uint),
                                   tickets, NULL);
  Attachment *attachment = &context->attachments[ATTACHMENT_TICKETS];
  if (!attachment->state) {
    cl_uint zeros[FEW_TICKETS] = {0};
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(context->opencl, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                   sizeof zeros, zeros, &code);
    TRY(context_check_call(context, code, "clCreateBuffer"));
    *attachment = (Attachment){memory, .close = close_tickets};
  }
  *tickets = attachment->state;
  return CLUNE_OK;
}
