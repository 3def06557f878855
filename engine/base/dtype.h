/* Facts about dtypes, from the table in clune/types.h, and how two of them combine. */
#ifndef BASE_DTYPE_H
#define BASE_DTYPE_H

#include "base/error.h"

/* How a float, or each part of a complex number, is coded and computed. */
typedef struct Coding {
  int fraction_bits, top_exponent;
  clune_dtype computed;     /* unless it is computed as it is stored */
  const char *load, *store; /* then, its functions in kernels/array/narrow.cl */
} Coding;

typedef struct DtypeInfo {
  const char *name;
  clune_kind kind;
  size_t size;
  const char *part; /* the OpenCL C type of an element, or of each half of a complex one */
  Coding coding;
} DtypeInfo;

extern const DtypeInfo dtype_table[CLUNE_DTYPE_END];

/* Room for one element of any dtype. */
typedef struct Element {
  _Alignas(8) unsigned char bytes[16];
} Element;

static inline bool dtype_valid(clune_dtype dtype) {
  return dtype > CLUNE_AUTO && dtype < CLUNE_DTYPE_END;
}

static inline size_t dtype_size(clune_dtype dtype) {
  return dtype_table[dtype].size;
}

static inline clune_kind dtype_kind(clune_dtype dtype) {
  return dtype_table[dtype].kind;
}

static inline const char *dtype_name(clune_dtype dtype) {
  return dtype_table[dtype].name;
}

static inline bool dtype_is_integer(clune_dtype dtype) {
  return dtype_kind(dtype) == CLUNE_KIND_SIGNED || dtype_kind(dtype) == CLUNE_KIND_UNSIGNED;
}

static inline bool dtype_is_complex(clune_dtype dtype) {
  return dtype_kind(dtype) == CLUNE_KIND_COMPLEX;
}

/* Float or complex. */
static inline bool dtype_is_inexact(clune_dtype dtype) {
  return dtype_kind(dtype) >= CLUNE_KIND_FLOAT;
}

/* A float of 16 bits. The graph only moves and converts these: operations widen them first. */
static inline bool dtype_is_narrow(clune_dtype dtype) {
  return dtype_table[dtype].coding.computed != CLUNE_AUTO;
}

static inline clune_dtype dtype_computed(clune_dtype dtype) {
  return dtype_is_narrow(dtype) ? dtype_table[dtype].coding.computed : dtype;
}

/* The bits of a float dtype's positive infinity. */
static inline uint64_t dtype_infinity_bits(clune_dtype dtype) {
  const Coding *coding = &dtype_table[dtype].coding;
  return (uint64_t)(2 * coding->top_exponent + 1) << coding->fraction_bits;
}

static inline bool dtype_needs_float64(clune_dtype dtype) {
  return dtype == CLUNE_FLOAT64 || dtype == CLUNE_COMPLEX128;
}

/* Orders the kinds by what they can hold: bool, integer, float, complex. */
static inline int kind_rank(clune_kind kind) {
  return kind >= CLUNE_KIND_UNSIGNED ? (int)kind - 1 : (int)kind;
}

/* CLUNE_AUTO if there is none; float16 rather than bfloat16. */
clune_dtype dtype_of(clune_kind kind, size_t size);
/* The dtype of a complex dtype's parts; any other dtype is its own. */
clune_dtype dtype_real(clune_dtype dtype);
/* The complex dtype with the precision of a float or complex one. */
clune_dtype dtype_complex(clune_dtype dtype);

clune_status dtype_promote(clune_dtype a, clune_dtype b, clune_dtype *result, Error *error);

/* The real part of a number of any kind. */
double scalar_real(clune_scalar value);
/* -1, 0 or 1: whether a real number is below, within or above the range of an integer dtype. */
int scalar_side(clune_scalar value, clune_dtype dtype);
/* clune_scalar_store with the message in `error`. */
clune_status scalar_store(clune_scalar value, clune_dtype dtype, void *element, Error *error);

/* The OpenCL C type of `width` elements: "float", "float8", or "float16" for 8 complex64. */
typedef struct TypeName {
  char text[16];
} TypeName;
TypeName dtype_kernel_type(clune_dtype dtype, int width);

/* The highest value of an integer dtype if `side` is above 0, else the lowest. */
clune_scalar dtype_limit(clune_dtype dtype, int side);

#endif
