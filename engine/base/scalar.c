/* Numbers without a dtype, to and from elements in host memory. */
#include "base/dtype.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define LOAD(type, element) (*(type *)memcpy(&(type){0}, element, sizeof(type)))
#define STORE(type, element, value) memcpy(element, &(type){(type)(value)}, sizeof(type))

static int64_t load_integer(clune_dtype dtype, const void *element) {
  switch (dtype) {
  case CLUNE_INT8: return LOAD(int8_t, element);
  case CLUNE_UINT8: return LOAD(uint8_t, element);
  case CLUNE_INT16: return LOAD(int16_t, element);
  case CLUNE_UINT16: return LOAD(uint16_t, element);
  case CLUNE_INT32: return LOAD(int32_t, element);
  case CLUNE_UINT32: return LOAD(uint32_t, element);
  default: return LOAD(int64_t, element);
  }
}

enum { NARROW_SIGN = 0x8000 };

static double narrow_value(clune_dtype dtype, unsigned bits) {
  const Coding *coding = &dtype_table[dtype].coding;
  unsigned size = bits % NARROW_SIGN, infinity = (unsigned)dtype_infinity_bits(dtype);
  /* Subnormal numbers go on from the lowest exponent's, with the same spacing. */
  unsigned doublings = size >> coding->fraction_bits > 1 ? (size >> coding->fraction_bits) - 1 : 0;
  double value = ldexp(size - (doublings << coding->fraction_bits),
                       (int)doublings + 1 - coding->top_exponent - coding->fraction_bits);
  if (size >= infinity) value = size > infinity ? NAN : INFINITY;
  return bits & NARROW_SIGN ? -value : value;
}

/* A long double holds every integer, so that each number is rounded once. */
static uint16_t narrow_bits(clune_dtype dtype, long double value) {
  const Coding *coding = &dtype_table[dtype].coding;
  uint64_t infinity = dtype_infinity_bits(dtype), bits = infinity;
  if (isnan(value)) bits |= 1U << (coding->fraction_bits - 1);
  if (isfinite(value)) {
    int lowest = 1 - coding->top_exponent;
    int exponent = fabsl(value) < ldexpl(1, lowest) ? lowest : ilogbl(value);
    bits = ((uint64_t)(exponent - lowest) << coding->fraction_bits) +
           (uint64_t)nearbyintl(ldexpl(fabsl(value), coding->fraction_bits - exponent));
    if (bits > infinity) bits = infinity;
  }
  return (uint16_t)(bits | (signbit(value) ? NARROW_SIGN : 0));
}

static double load_real(clune_dtype dtype, const void *element, size_t part) {
  if (dtype_is_narrow(dtype)) return narrow_value(dtype, LOAD(uint16_t, element));
  if (dtype_needs_float64(dtype)) return LOAD(double, (const char *)element + 8 * part);
  return LOAD(float, (const char *)element + 4 * part);
}

clune_scalar clune_scalar_load(clune_dtype dtype, const void *element) {
  if (!dtype_valid(dtype) || !element) return clune_bool(false);
  switch (dtype_kind(dtype)) {
  case CLUNE_KIND_BOOL: return clune_bool(LOAD(uint8_t, element));
  case CLUNE_KIND_FLOAT: return clune_real(load_real(dtype, element, 0));
  case CLUNE_KIND_COMPLEX:
    return clune_complex(load_real(dtype, element, 0), load_real(dtype, element, 1));
  default: return (clune_scalar){dtype_kind(dtype), load_integer(dtype, element), 0, 0};
  }
}

double scalar_real(clune_scalar value) {
  if (value.kind >= CLUNE_KIND_FLOAT) return value.real;
  return value.kind == CLUNE_KIND_UNSIGNED ? (double)(uint64_t)value.integer
                                           : (double)value.integer;
}

int scalar_side(clune_scalar value, clune_dtype dtype) {
  bool has_sign = dtype_kind(dtype) == CLUNE_KIND_SIGNED;
  int bits = dtype == CLUNE_BOOL ? 1 : 8 * (int)dtype_size(dtype) - has_sign;
  if (value.kind >= CLUNE_KIND_FLOAT) {
    double limit = ldexp(1, bits);
    return value.real >= limit ? 1 : value.real < (has_sign ? -limit : 0) ? -1 : 0;
  }
  uint64_t highest = UINT64_MAX >> (64 - bits);
  if (value.integer >= 0 || value.kind == CLUNE_KIND_UNSIGNED)
    return (uint64_t)value.integer > highest;
  return has_sign && ~(uint64_t)value.integer <= highest ? 0 : -1;
}

static void store_inexact(clune_scalar value, clune_dtype dtype, void *element) {
  if (dtype_is_narrow(dtype)) {
    long double exact = scalar_real(value);
    if (value.kind == CLUNE_KIND_SIGNED) exact = value.integer;
    if (value.kind == CLUNE_KIND_UNSIGNED) exact = (uint64_t)value.integer;
    STORE(uint16_t, element, narrow_bits(dtype, exact));
    return;
  }
  double parts[2] = {scalar_real(value), value.kind == CLUNE_KIND_COMPLEX ? value.imag : 0};
  float singles[2] = {(float)parts[0], (float)parts[1]};
  /* Going through a double would round a large integer twice. */
  if (value.kind == CLUNE_KIND_SIGNED) singles[0] = (float)value.integer;
  memcpy(element, dtype_needs_float64(dtype) ? (void *)parts : (void *)singles, dtype_size(dtype));
}

static void store_bits(uint64_t bits, size_t size, void *element) {
  switch (size) {
  case 1: STORE(uint8_t, element, bits); break;
  case 2: STORE(uint16_t, element, bits); break;
  case 4: STORE(uint32_t, element, bits); break;
  default: STORE(uint64_t, element, bits);
  }
}

static clune_status refuse_range(clune_scalar value, clune_dtype dtype, clune_message *why) {
  if (value.kind == CLUNE_KIND_FLOAT)
    message_write(why, "%.0f does not fit in %s", value.real, dtype_name(dtype));
  else if (value.kind == CLUNE_KIND_UNSIGNED)
    message_write(why, "%" PRIu64 " does not fit in %s", (uint64_t)value.integer,
                  dtype_name(dtype));
  else
    message_write(why, "%" PRId64 " does not fit in %s", value.integer, dtype_name(dtype));
  return CLUNE_INVALID;
}

static clune_status store_whole(clune_scalar value, clune_dtype dtype, void *element,
                                clune_message *why) {
  bool is_float = value.kind == CLUNE_KIND_FLOAT;
  if (is_float && (!isfinite(value.real) || floor(value.real) != value.real)) {
    message_write(why, "%s cannot hold a float that is not whole; round it, or convert with astype",
                  dtype_name(dtype));
    return CLUNE_INVALID;
  }
  bool wraps = dtype == CLUNE_UINT64 && !is_float;
  if (!wraps && scalar_side(value, dtype)) return refuse_range(value, dtype, why);
  uint64_t bits = (uint64_t)value.integer;
  if (is_float) bits = value.real < 0 ? (uint64_t)(int64_t)value.real : (uint64_t)value.real;
  store_bits(bits, dtype_size(dtype), element);
  return CLUNE_OK;
}

clune_status clune_scalar_store(clune_scalar value, clune_dtype dtype, void *element,
                                clune_message *why) {
  if (!dtype_valid(dtype) || !element || (unsigned)value.kind > CLUNE_KIND_COMPLEX) {
    message_write(why, "storing a number needs a dtype, a kind of number and a place");
    return CLUNE_INVALID;
  }
  if (value.kind == CLUNE_KIND_COMPLEX && !dtype_is_complex(dtype)) {
    message_write(why, "%s cannot hold a complex number; convert with astype", dtype_name(dtype));
    return CLUNE_INVALID;
  }
  if (!dtype_is_inexact(dtype)) return store_whole(value, dtype, element, why);
  store_inexact(value, dtype, element);
  return CLUNE_OK;
}

clune_status scalar_store(clune_scalar value, clune_dtype dtype, void *element, Error *error) {
  clune_message why;
  clune_status status = clune_scalar_store(value, dtype, element, &why);
  return status ? FAIL(error, status, "%s", why.text) : CLUNE_OK;
}
