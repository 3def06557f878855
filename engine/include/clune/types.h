/* Statuses, dtypes, numbers and shapes: the values that every other header uses. */
#ifndef CLUNE_TYPES_H
#define CLUNE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CLUNE_API extern "C" __attribute__((visibility("default")))
#else
#define CLUNE_API extern __attribute__((visibility("default")))
#endif

#define CLUNE_VERSION "0.1.0"
#define CLUNE_MAX_AXES 8
#define CLUNE_MAX_ELEMENTS ((int64_t)1 << 48)

/* The version of the library in use, which may be later than CLUNE_VERSION. */
CLUNE_API const char *clune_version(void);

/* Monotonic seconds. */
CLUNE_API double clune_now(void);

/* For the results whose calls say so. NULL is allowed. */
CLUNE_API void clune_free(void *memory);

typedef struct clune_context clune_context;
typedef struct clune_array clune_array;

typedef enum clune_status {
  CLUNE_OK,
  CLUNE_INVALID,       /* a wrong argument: dtype, shape, index, option */
  CLUNE_UNSUPPORTED,   /* valid, but beyond this device or this build */
  CLUNE_HOST_MEMORY,   /* malloc failed */
  CLUNE_DEVICE_MEMORY, /* release some arrays and call again */
  CLUNE_NO_DEVICE,
  CLUNE_BUILD,  /* kernel source did not compile */
  CLUNE_DRIVER, /* an OpenCL call failed */
  CLUNE_FILE,   /* a file could not be read, parsed or written */
  CLUNE_CLOSED, /* the context was closed, or belongs to the parent of this process */
  CLUNE_SCRIPT, /* a Lua error, from clune_lua.h */
  CLUNE_STOPPED /* by the host, through a clune_budget */
} clune_status;

/* Receives the cause of a failure from calls that have no context to keep it on. */
typedef struct clune_message {
  char text[1024];
} clune_message;

typedef enum clune_kind {
  CLUNE_KIND_BOOL,
  CLUNE_KIND_SIGNED,
  CLUNE_KIND_UNSIGNED,
  CLUNE_KIND_FLOAT,
  CLUNE_KIND_COMPLEX
} clune_kind;

/* Columns: enumerator, name, kind, bytes, OpenCL C type that stores an element or its two parts.
 * Floats of 16 bits are computed as float32. Rows are only ever appended. */
#define CLUNE_DTYPE_TABLE(ROW)                                          \
  ROW(CLUNE_BOOL, "bool", CLUNE_KIND_BOOL, 1, "uchar")                  \
  ROW(CLUNE_INT8, "int8", CLUNE_KIND_SIGNED, 1, "char")                 \
  ROW(CLUNE_UINT8, "uint8", CLUNE_KIND_UNSIGNED, 1, "uchar")            \
  ROW(CLUNE_INT16, "int16", CLUNE_KIND_SIGNED, 2, "short")              \
  ROW(CLUNE_UINT16, "uint16", CLUNE_KIND_UNSIGNED, 2, "ushort")         \
  ROW(CLUNE_INT32, "int32", CLUNE_KIND_SIGNED, 4, "int")                \
  ROW(CLUNE_UINT32, "uint32", CLUNE_KIND_UNSIGNED, 4, "uint")           \
  ROW(CLUNE_INT64, "int64", CLUNE_KIND_SIGNED, 8, "long")               \
  ROW(CLUNE_UINT64, "uint64", CLUNE_KIND_UNSIGNED, 8, "ulong")          \
  ROW(CLUNE_FLOAT32, "float32", CLUNE_KIND_FLOAT, 4, "float")           \
  ROW(CLUNE_FLOAT64, "float64", CLUNE_KIND_FLOAT, 8, "double")          \
  ROW(CLUNE_COMPLEX64, "complex64", CLUNE_KIND_COMPLEX, 8, "float")     \
  ROW(CLUNE_COMPLEX128, "complex128", CLUNE_KIND_COMPLEX, 16, "double") \
  ROW(CLUNE_FLOAT16, "float16", CLUNE_KIND_FLOAT, 2, "ushort")          \
  ROW(CLUNE_BFLOAT16, "bfloat16", CLUNE_KIND_FLOAT, 2, "ushort")

#define CLUNE_ENUMERATOR(enumerator, ...) enumerator,

/* CLUNE_AUTO asks for the call's natural dtype: the default float, where nothing else decides. */
typedef enum clune_dtype {
  CLUNE_AUTO,
  CLUNE_DTYPE_TABLE(CLUNE_ENUMERATOR) CLUNE_DTYPE_END
} clune_dtype;

/* NULL and 0 for a value that is no dtype. */
CLUNE_API const char *clune_dtype_name(clune_dtype dtype);
CLUNE_API size_t clune_dtype_size(clune_dtype dtype);
CLUNE_API clune_kind clune_dtype_kind(clune_dtype dtype);
/* CLUNE_AUTO for an unknown name. */
CLUNE_API clune_dtype clune_dtype_named(const char *name);

/* A number without a dtype. Bools and both kinds of integer are in `integer`. */
typedef struct clune_scalar {
  clune_kind kind;
  int64_t integer;
  double real, imag;
} clune_scalar;

static inline clune_scalar clune_bool(bool value) {
  clune_scalar scalar = {CLUNE_KIND_BOOL, value, 0, 0};
  return scalar;
}

static inline clune_scalar clune_integer(int64_t value) {
  clune_scalar scalar = {CLUNE_KIND_SIGNED, value, 0, 0};
  return scalar;
}

static inline clune_scalar clune_real(double value) {
  clune_scalar scalar = {CLUNE_KIND_FLOAT, 0, value, 0};
  return scalar;
}

static inline clune_scalar clune_complex(double real, double imag) {
  clune_scalar scalar = {CLUNE_KIND_COMPLEX, 0, real, imag};
  return scalar;
}

/* The value of one element in host memory. */
CLUNE_API clune_scalar clune_scalar_load(clune_dtype dtype, const void *element);

/* Writes one element in host memory. CLUNE_INVALID, with the cause in `why` (which may be NULL),
 * for a fraction or an out-of-range value in an integer dtype, or a complex value in a real one.
 * A negative integer stands for its two's complement in uint64. */
CLUNE_API clune_status clune_scalar_store(clune_scalar value, clune_dtype dtype, void *element,
                                          clune_message *why);

/* An array, or when `array` is NULL a number, which adapts to the dtype of the arrays beside it. */
typedef struct clune_operand {
  clune_array *array;
  clune_scalar scalar;
} clune_operand;

static inline clune_operand clune_array_operand(clune_array *array) {
  clune_operand operand = {array, clune_bool(false)};
  return operand;
}

static inline clune_operand clune_scalar_operand(clune_scalar scalar) {
  clune_operand operand = {NULL, scalar};
  return operand;
}

typedef struct clune_shape {
  int ndim;
  int64_t dims[CLUNE_MAX_AXES];
} clune_shape;

/* A list of axes, from 0; -1 is the last. */
typedef struct clune_axes {
  int count;
  int axes[CLUNE_MAX_AXES];
} clune_axes;

#endif
