#include "base/dtype.h"

#include <stdio.h>
#include <string.h>

/* Hosts expand the public table with its five columns, so the rest are added here. */
#define DTYPE_ROW(dtype, name_, kind_, size_, part_) \
  [dtype].name = (name_), [dtype].kind = (kind_), [dtype].size = (size_), [dtype].part = (part_),
const DtypeInfo dtype_table[CLUNE_DTYPE_END] = {
    [CLUNE_FLOAT16].coding = {10, 15, CLUNE_FLOAT32, "half_to_float", "half_from_float"},
    [CLUNE_BFLOAT16].coding = {7, 127, CLUNE_FLOAT32, "bfloat16_to_float", "bfloat16_from_float"},
    [CLUNE_FLOAT32].coding = {23, 127},
    [CLUNE_FLOAT64].coding = {52, 1023},
    [CLUNE_COMPLEX64].coding = {23, 127},
    [CLUNE_COMPLEX128].coding = {52, 1023},
    CLUNE_DTYPE_TABLE(DTYPE_ROW)};

const char *clune_dtype_name(clune_dtype dtype) {
  return dtype_valid(dtype) ? dtype_name(dtype) : NULL;
}

size_t clune_dtype_size(clune_dtype dtype) {
  return dtype_valid(dtype) ? dtype_size(dtype) : 0;
}

clune_kind clune_dtype_kind(clune_dtype dtype) {
  return dtype_valid(dtype) ? dtype_kind(dtype) : CLUNE_KIND_BOOL;
}

clune_dtype clune_dtype_named(const char *name) {
  for (clune_dtype dtype = CLUNE_BOOL; name && dtype < CLUNE_DTYPE_END; dtype++)
    if (strcmp(name, dtype_name(dtype)) == 0) return dtype;
  return CLUNE_AUTO;
}

clune_dtype dtype_of(clune_kind kind, size_t size) {
  for (clune_dtype dtype = CLUNE_BOOL; dtype < CLUNE_DTYPE_END; dtype++)
    if (dtype_kind(dtype) == kind && dtype_size(dtype) == size) return dtype;
  return CLUNE_AUTO;
}

clune_dtype dtype_real(clune_dtype dtype) {
  if (!dtype_is_complex(dtype)) return dtype;
  return dtype == CLUNE_COMPLEX64 ? CLUNE_FLOAT32 : CLUNE_FLOAT64;
}

clune_dtype dtype_complex(clune_dtype dtype) {
  return dtype_needs_float64(dtype) ? CLUNE_COMPLEX128 : CLUNE_COMPLEX64;
}

static clune_dtype promote_mixed_signs(clune_dtype with_sign, clune_dtype without) {
  if (dtype_size(with_sign) > dtype_size(without)) return with_sign;
  return dtype_of(CLUNE_KIND_SIGNED, 2 * dtype_size(without));
}

clune_status dtype_promote(clune_dtype a, clune_dtype b, clune_dtype *result, Error *error) {
  if (dtype_kind(a) > dtype_kind(b)) return dtype_promote(b, a, result, error);
  if (a != b && dtype_is_narrow(a) && dtype_is_narrow(b))
    *result = CLUNE_FLOAT32;
  else if (dtype_kind(a) == dtype_kind(b))
    *result = dtype_size(a) > dtype_size(b) ? a : b;
  else if (dtype_is_integer(a) && dtype_is_integer(b))
    *result = promote_mixed_signs(a, b);
  else
    *result = a == CLUNE_FLOAT64 ? CLUNE_COMPLEX128 : b;
  if (*result != CLUNE_AUTO) return CLUNE_OK;
  return FAIL(error, CLUNE_INVALID, "no dtype holds both %s and %s; convert one with astype",
              dtype_name(a), dtype_name(b));
}

TypeName dtype_kernel_type(clune_dtype dtype, int width) {
  TypeName name;
  unsigned char parts = (unsigned char)(dtype_is_complex(dtype) ? 2 * width : width);
  snprintf(name.text, sizeof name.text, "%s%.0d", dtype_table[dtype].part, parts > 1 ? parts : 0);
  return name;
}

clune_scalar dtype_limit(clune_dtype dtype, int side) {
  bool has_sign = dtype_kind(dtype) == CLUNE_KIND_SIGNED;
  uint64_t highest = UINT64_MAX >> (64 - 8 * dtype_size(dtype) + has_sign);
  return (clune_scalar){dtype_kind(dtype), (int64_t)(side > 0 ? highest : has_sign ? ~highest : 0)};
}
