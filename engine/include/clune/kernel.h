/* Your own kernels, in OpenCL C or CUDA C, with arguments checked against their signatures.
 *
 *   clune_program_desc desc = {.file = "blur.cl"};
 *   clune_kernel *blur = NULL;
 *   clune_kernel_build(context, &desc, "blur", &blur);
 *   clune_launch_desc launch = {.items = {2, {width, height}}};
 *   clune_argument arguments[] = {clune_array_argument(out), clune_array_argument(image),
 *                                 clune_scalar_argument(clune_integer(width))};
 *   clune_launch(blur, &launch, arguments, 3);
 */
#ifndef CLUNE_KERNEL_H
#define CLUNE_KERNEL_H

#include "types.h"

typedef struct clune_program clune_program;
typedef struct clune_kernel clune_kernel;

/* A macro. `name` may have a parameter list. It stands for `code`, or when that is NULL for
 * `value`: an integer literal, or an exact literal of the real type. True is 1, and false leaves
 * the name undefined. */
typedef struct clune_define {
  const char *name;
  const char *code;
  clune_scalar value;
} clune_define;

typedef enum clune_dialect {
  CLUNE_DIALECT_AUTO, /* CUDA for source with __global__, or a file named .cu */
  CLUNE_DIALECT_OPENCL,
  CLUNE_DIALECT_CUDA
} clune_dialect;

/* Give `source` or `file`. Nothing here is used after the call. */
typedef struct clune_program_desc {
  const char *source;
  size_t source_length; /* 0: up to the first zero byte */
  /* Where `source` stands, for errors: a file's name, and the line of it on which it starts. */
  const char *source_name;
  int source_line;
  const char *file;
  clune_dialect dialect;
  clune_dtype real; /* Real_t: float32 or float64 */
  const clune_define *defines;
  size_t define_count;
  const char *options; /* as for clBuildProgram */
  /* Folders to search for an #include, after the folder of the file that has it. */
  const char *const *include;
  size_t include_count;
  /* What relative paths in `file`, `include` and -I start from, if not the working directory. */
  const char *directory;
  bool no_files; /* refuse `file`, and find no #include */
  /* Told of each path that the build reads or looks for, also if it fails or is reused. */
  void (*on_file)(void *user, const char *path);
  void *on_file_user;
  uint64_t reserved[8];
} clune_program_desc;

/* Files are read on every call, and the build is reused if nothing has changed. After CLUNE_BUILD,
 * clune_error quotes each error's file, line and text. */
CLUNE_API clune_status clune_program_build(clune_context *context, const clune_program_desc *desc,
                                           clune_program **program);

/* Its kernels keep what they need. NULL is allowed. */
CLUNE_API void clune_program_release(clune_program *program);

/* The name of each kernel from index 0, and NULL after the last. It lasts as long as `program`. */
CLUNE_API const char *clune_program_kernel_name(const clune_program *program, size_t index);

/* `name` may be NULL if there is one kernel. */
CLUNE_API clune_status clune_program_kernel(clune_program *program, const char *name,
                                            clune_kernel **kernel);

/* clune_program_build and clune_program_kernel in one. */
CLUNE_API clune_status clune_kernel_build(clune_context *context, const clune_program_desc *desc,
                                          const char *name, clune_kernel **kernel);

/* NULL is allowed, and so is a kernel that is still queued. */
CLUNE_API void clune_kernel_release(clune_kernel *kernel);

typedef enum clune_parameter_kind {
  CLUNE_PARAMETER_POINTER, /* global or constant: takes an array */
  CLUNE_PARAMETER_LOCAL,   /* takes scratch bytes */
  CLUNE_PARAMETER_VALUE,   /* takes a scalar, a vector or packed bytes */
  CLUNE_PARAMETER_OPAQUE   /* an image or a sampler: the kernel cannot be launched */
} clune_parameter_kind;

/* A CUDA struct that holds pointers has one for each field, with names such as "m.size[0]". */
typedef struct clune_parameter {
  const char *name;
  const char *type; /* as the compiler spells it, without the star */
  clune_parameter_kind kind;
  clune_dtype dtype; /* of the value or of what it points to; CLUNE_AUTO for a struct or void */
  int width;         /* 4 for float4, 1 for float */
  size_t size;       /* the bytes of one value; 0 for a struct behind a pointer */
  bool read_only;    /* a pointer to const, or into constant memory */
  uint64_t reserved[4];
} clune_parameter;

typedef struct clune_kernel_info {
  const char *name;
  const char *log; /* the compiler's warnings */
  const clune_parameter *parameters;
  size_t parameter_count;
  size_t
      max_group; /* the largest group that the driver promises to run, within the context's cap */
  uint64_t reserved[8];
} clune_kernel_info;

/* Both last as long as the kernel. */
CLUNE_API const clune_kernel_info *clune_kernel_describe(const clune_kernel *kernel);
CLUNE_API clune_context *clune_kernel_context(const clune_kernel *kernel);

/* Copies `values` into a CUDA __constant__ variable, for every kernel of the same clune_program. */
CLUNE_API clune_status clune_kernel_constant(clune_kernel *kernel, const char *name,
                                             clune_array *values);

/* The dtype that such a variable takes; CLUNE_AUTO for a struct, which takes any. */
CLUNE_API clune_status clune_kernel_constant_dtype(clune_kernel *kernel, const char *name,
                                                   clune_dtype *dtype);

/* Sizes along x, y and z. With no dimensions, it was not given. */
typedef struct clune_extent {
  int ndim;
  int64_t dims[3];
} clune_extent;

/* Give `items`, or `grid` and `group`. Exactly those items run; if there are none, nothing does. */
typedef struct clune_launch_desc {
  clune_extent items;
  clune_extent grid;   /* groups, as CUDA counts */
  clune_extent group;  /* CUDA's block. If not given, one that fits the kernel and the device */
  clune_extent offset; /* added to get_global_id */
  bool round;          /* round `items` up to whole groups */
  size_t shared_bytes; /* for CUDA's extern __shared__ */
  uint64_t reserved[4];
} clune_launch_desc;

typedef enum clune_argument_kind {
  CLUNE_ARGUMENT_ARRAY,
  CLUNE_ARGUMENT_SCALAR,  /* converted to the parameter's type; a complex one fills a float2 */
  CLUNE_ARGUMENT_VECTOR,  /* `count` clune_scalar at `data`, each converted */
  CLUNE_ARGUMENT_BYTES,   /* `count` bytes at `data`, as the kernel lays them out */
  CLUNE_ARGUMENT_SCRATCH, /* `count` bytes of local memory */
  CLUNE_ARGUMENT_NULL     /* a null pointer */
} clune_argument_kind;

typedef struct clune_argument {
  clune_argument_kind kind;
  clune_array *array;
  clune_scalar scalar;
  const void *data;
  size_t count;
} clune_argument;

static inline clune_argument clune_array_argument(clune_array *array) {
  clune_argument argument = {CLUNE_ARGUMENT_ARRAY, array, clune_bool(false), NULL, 0};
  return argument;
}

static inline clune_argument clune_scalar_argument(clune_scalar scalar) {
  clune_argument argument = {CLUNE_ARGUMENT_SCALAR, NULL, scalar, NULL, 0};
  return argument;
}

static inline clune_argument clune_vector_argument(const clune_scalar *values, size_t count) {
  clune_argument argument = {CLUNE_ARGUMENT_VECTOR, NULL, clune_bool(false), values, count};
  return argument;
}

static inline clune_argument clune_bytes_argument(const void *bytes, size_t count) {
  clune_argument argument = {CLUNE_ARGUMENT_BYTES, NULL, clune_bool(false), bytes, count};
  return argument;
}

static inline clune_argument clune_null_argument(void) {
  clune_argument argument = {CLUNE_ARGUMENT_NULL, NULL, clune_bool(false), NULL, 0};
  return argument;
}

static inline clune_argument clune_scratch_argument(size_t bytes) {
  clune_argument argument = {CLUNE_ARGUMENT_SCRATCH, NULL, clune_bool(false), NULL, bytes};
  return argument;
}

/* Queues the kernel. A view with an offset or gaps is copied to a dense array, and back unless the
 * pointer is const; two writable arguments may overlap only if neither needs that. The kernel's
 * own memory accesses are not checked. */
CLUNE_API clune_status clune_launch(clune_kernel *kernel, const clune_launch_desc *launch,
                                    const clune_argument *arguments, size_t count);

#endif
