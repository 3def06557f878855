/* Scans, and nonzero. */
#include "binding.h"
#include "ops/axes.h"

static int cumulate(Call *call) {
  static const char *const keys[] = {"axis", "exclusive", "segments", "dtype", "out", NULL};
  clune_array *array = check_array(call, 1, "the input");
  int options = check_options(call, 2, keys), axis = 0;
  clune_scan_desc desc = {.dtype = option_dtype(call, options)};
  if (push_option(call, options, "segments"))
    desc.segments = check_array(call, -1, "option 'segments'");
  read_scan_options(call, options, clune_array_shape(array)->ndim, &axis, &desc);
  clune_array **result = push_option(call, options, "out") ? NULL : push_array(call);
  ENGINE(call, clune_scan(array, (clune_cumulative)call->variant, &desc, result));
  return 1;
}

static int nonzero(Call *call) {
  static const char *const keys[] = {"size", NULL};
  clune_array *array = check_array(call, 1, "the input");
  if (!push_option(call, check_options(call, 2, keys), "size")) {
    clune_array **result = push_array(call);
    ENGINE(call, clune_nonzero(array, 1, result));
    return 1;
  }
  int64_t size = check_integer_in(call, -1, "option 'size'", 0, CLUNE_MAX_ELEMENTS);
  clune_array **result = push_array(call), **count = push_array(call);
  ENGINE(call, clune_nonzero_sized(array, size, 1, result, count));
  return 2;
}

TOPIC(scan) = {
    {"cumsum", cumulate, 2, METHOD, CLUNE_CUMSUM},
    {"cumprod", cumulate, 2, METHOD, CLUNE_CUMPROD},
    {"cummin", cumulate, 2, METHOD, CLUNE_CUMMIN},
    {"cummax", cumulate, 2, METHOD, CLUNE_CUMMAX},
    {"nonzero", nonzero, 2, METHOD},
    {NULL},
};
