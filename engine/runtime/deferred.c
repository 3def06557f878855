#include "runtime/deferred.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { VALUES = 14, BUCKETS = 64 };

/* Mirrors kernels/runtime/deferred.cl. */
typedef struct Fault {
  uint32_t taken, line;
  uint64_t site;
  int64_t values[VALUES];
} Fault;

typedef struct Site {
  struct Site *next;
  uint64_t number;
  char lines[];
} Site;

typedef struct Deferred {
  cl_mem record;
  bool expected;
  Site *sites[BUCKETS];
} Deferred;

static const Fault no_fault;

static Deferred *state_of(const clune_context *context) {
  return context->attachments[ATTACHMENT_DEFERRED].state;
}

static void close_state(clune_context *context, void *state) {
  (void)context;
  Deferred *deferred = state;
  for (size_t k = 0; k < BUCKETS; k++)
    for (Site *site = deferred->sites[k], *next = NULL; site; site = next) {
      next = site->next;
      free(site);
    }
  clReleaseMemObject(deferred->record);
  free(deferred);
}

/* The record is no block of the pool, so that it counts against no limit and outlasts a trim. */
static clune_status open_state(clune_context *context) {
  if (state_of(context)) return CLUNE_OK;
  Deferred *deferred = calloc(1, sizeof *deferred);
  if (!deferred) return NO_MEMORY(context);
  Fault empty = no_fault;
  cl_int code = CL_SUCCESS;
  deferred->record = clCreateBuffer(context->opencl, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                    sizeof empty, &empty, &code);
  if (code == CL_SUCCESS)
    context->attachments[ATTACHMENT_DEFERRED] = (Attachment){deferred, NULL, close_state};
  else
    free(deferred);
  return context_check_call(context, code, "clCreateBuffer");
}

static const Site *find_site(const Deferred *deferred, uint64_t number) {
  const Site *site = deferred->sites[number % BUCKETS];
  while (site && site->number != number) site = site->next;
  return site;
}

clune_status deferred_register(clune_context *context, uint64_t site, const char *lines) {
  TRY(open_state(context));
  Deferred *deferred = state_of(context);
  if (find_site(deferred, site)) return CLUNE_OK;
  size_t size = strlen(lines) + 1;
  Site *added = malloc(sizeof *added + size);
  if (!added) return NO_MEMORY(context);
  added->next = deferred->sites[site % BUCKETS];
  added->number = site;
  memcpy(added->lines, lines, size);
  deferred->sites[site % BUCKETS] = added;
  return CLUNE_OK;
}

clune_status deferred_record(clune_context *context, cl_mem *record) {
  TRY(open_state(context));
  *record = state_of(context)->record;
  return CLUNE_OK;
}

bool deferred_is_record(const clune_context *context, cl_mem memory) {
  return state_of(context) && state_of(context)->record == memory;
}

void deferred_expect(clune_context *context) {
  if (state_of(context)) state_of(context)->expected = true;
}

cl_mem deferred_suspect(const clune_context *context) {
  const Deferred *deferred = state_of(context);
  return deferred && deferred->expected ? deferred->record : NULL;
}

static const char *find_line(const Deferred *deferred, const Fault *fault) {
  const Site *site = find_site(deferred, fault->site);
  const char *line = site ? site->lines : NULL;
  for (uint32_t k = 0; line && k < fault->line; k++)
    if ((line = strchr(line, '\n'))) line++;
  return line ? line : "a kernel reported a fault";
}

/* Returns what follows the directive, which starts after its per cent sign. */
static const char *write_directive(Text *text, const char *directive, const Fault *fault) {
  char *letter = NULL;
  union {
    int64_t integer;
    double wide;
  } value = {fault->values[strtoul(directive, &letter, 10) % VALUES]};
  union {
    uint32_t bits;
    float narrow;
  } low = {(uint32_t)value.integer};
  if (*letter == 'd') text_format(text, "%" PRId64, value.integer);
  if (*letter == 'f') text_format(text, "%.7g", low.narrow);
  if (*letter == 'g') text_format(text, "%.14g", value.wide);
  if (*letter == 'n') text_add(text, "\n");
  if (*letter == '%') text_add(text, "%");
  return *letter ? letter + 1 : letter;
}

static clune_status raise_fault(clune_context *context, const Fault *fault) {
  Text text = {0};
  for (const char *at = find_line(state_of(context), fault); *at && *at != '\n';) {
    size_t plain = strcspn(at, "%\n");
    text_add_bytes(&text, at, plain);
    at += plain;
    if (*at == '%') at = write_directive(&text, at + 1, fault);
  }
  clune_status status = text_check(&text, &context->error);
  if (status == CLUNE_OK) status = INVALID(context, "%s", text.bytes);
  text_free(&text);
  return status;
}

/* The record is cleared last, so that a failure on the way does not lose the fault. */
clune_status deferred_check(clune_context *context) {
  Deferred *deferred = state_of(context);
  if (!deferred || !deferred->expected) return CLUNE_OK;
  Fault fault;
  cl_int code = clEnqueueReadBuffer(context->queue, deferred->record, CL_TRUE, 0, sizeof fault,
                                    &fault, 0, NULL, NULL);
  TRY(context_check_call(context, code, "clEnqueueReadBuffer"));
  clune_status status = fault.taken ? raise_fault(context, &fault) : CLUNE_OK;
  if (status == CLUNE_HOST_MEMORY) return status;
  if (fault.taken)
    code = clEnqueueWriteBuffer(context->queue, deferred->record, CL_TRUE, 0, sizeof no_fault,
                                &no_fault, 0, NULL, NULL);
  TRY(context_check_call(context, code, "clEnqueueWriteBuffer"));
  deferred->expected = false;
  return status;
}
