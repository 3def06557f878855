#include "clune/require.h"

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

static clune_status require(Held *held, clune_array *condition, const char *message) {
  clune_context *context = held->context;
  TRY(clune_reduce(condition, CLUNE_ALL, NULL, held_next(held)));
  clune_array *holds = held_last(held);
  const bool *known = array_host_values(holds);
  if (known) return *known ? CLUNE_OK : INVALID(context, "%s", message);

  cl_ulong site = hash_bytes(message, strlen(message), 0) | 1;
  cl_mem record;
  Region flag;
  Kernel *kernel;
  KernelRecipe recipe = {
      .name = "require", .source = embedded_runtime_require_cl, .group = 1, .write = write_prelude};
  TRY(register_message(context, message, site));
  TRY(deferred_record(context, &record));
  TRY(array_dense_region(holds, held_next(held), &flag));
  TRY(kernel_get(context, &recipe, &kernel));
  Argument arguments[] = {MEMORY_ARGUMENT(flag.memory), MEMORY_ARGUMENT(record), ARGUMENT(site)};
  TRY(launch_groups(context, kernel, arguments, COUNT_OF(arguments), 1));
  deferred_expect(context);
  return CLUNE_OK;
}

clune_status clune_require(clune_array *condition, const char *message) {
  TRY(array_check(condition));
  if (!message) return INVALID(condition->context, "the message is NULL");
  Held held = {condition->context};
  return held_release(&held, require(&held, condition, message));
}
