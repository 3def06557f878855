#include "array/run/index_fault.h"

#include "runtime/deferred.h"

extern const char embedded_array_index_fault_cl[];

enum { SITE = 1 };

clune_status index_fault_record(clune_context *context, cl_mem *record) {
  TRY(deferred_register(
      context, SITE,
      "in a compiled function, index %0d is out of range for a size of %1d\n"
      "in a compiled function, index 0 is out of range for a size of %1d; indices start at 1"));
  return deferred_record(context, record);
}

void index_fault_write_source(Text *text) {
  text_format(text, "%s#define INDEX_SITE %d\n%s", embedded_runtime_deferred_cl, SITE,
              embedded_array_index_fault_cl);
}
