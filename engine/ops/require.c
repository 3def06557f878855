#include "clune/require.h"

#include "array/barrier.h"
#include "base/hash.h"
#include "clune/reduce.h"
#include "ops/common/held.h"
#include "runtime/deferred.h"
#include "runtime/launch.h"

#include <string.h>

extern const char embedded_runtime_require_cl[];

static clune_status register_message(clune_context *context, const char *message, cl_ulong site) {
  Text line = {0};
  for (const char *at = message; *at; at++) {
    if (*at == '%' || *at == '\n')
      text_add(&line, *at == '%' ? "%%" : "%n");
    else
      text_add_bytes(&line, at, 1);
  }
  clune_status status = text_check(&line, &context->error);
  if (status == CLUNE_OK) status = deferred_register(context, site, text_string(&line));
  text_free(&line);
  return status;
}

static void write_prelude(Text *text, const void *unused) {
  (void)unused;
  text_add(text, embedded_runtime_deferred_cl);
}

static clune_status launch_check(clune_context *context, const char *name, cl_mem checked,
                                 cl_ulong site) {
  cl_mem record;
  Kernel *kernel;
  KernelRecipe recipe = {
      .name = name, .source = embedded_runtime_require_cl, .group = 1, .write = write_prelude};
  TRY(deferred_record(context, &record));
  TRY(kernel_get(context, &recipe, &kernel));
  Argument arguments[] = {MEMORY_ARGUMENT(checked), MEMORY_ARGUMENT(record), ARGUMENT(site)};
  TRY(launch_groups(context, kernel, arguments, COUNT_OF(arguments), 1));
  deferred_expect(context);
  return CLUNE_OK;
}

static clune_status require(Held *held, clune_array *condition, const char *message) {
  clune_context *context = held->context;
  TRY(clune_reduce(condition, CLUNE_ALL, NULL, held_next(held)));
  clune_array *holds = held_last(held);
  const bool *known = array_host_values(holds);
  if (known) return *known ? CLUNE_OK : INVALID(context, "%s", message);

  cl_ulong site = hash_bytes(message, strlen(message), 0) | 1;
  Region flag;
  TRY(register_message(context, message, site));
  TRY(array_dense_region(holds, held_next(held), &flag));
  return launch_check(context, "require", flag.memory, site);
}

clune_status clune_require(clune_array *condition, const char *message) {
  TRY(array_check(condition));
  if (!message) return INVALID(condition->context, "the message is NULL");
  Held held = {condition->context};
  return held_release(&held, require(&held, condition, message));
}

clune_status clune_report(clune_array *record, const char *messages) {
  TRY(array_check(record));
  clune_context *context = record->context;
  if (!messages) return INVALID(context, "the messages are NULL");
  if (clune_array_dtype(record) != CLUNE_INT64 || clune_array_size(record) != 6 ||
      !array_is_whole(record))
    return INVALID(context, "the record must be a whole int64 array of 6");
  cl_ulong site = hash_bytes(messages, strlen(messages), 1) | 1;
  Region region;
  TRY(deferred_register(context, site, messages));
  TRY(barrier_update(record, &region));
  return launch_check(context, "report", region.memory, site);
}
