#include "array/run/builtin.h"

extern const char embedded_fold_arithmetic_cl[], embedded_fold_builtin_cl[];

FoldOperation builtin_operation_on(FoldOperation operation, clune_dtype dtype) {
  if (dtype == CLUNE_BOOL && operation == FOLD_ADD) return FOLD_GREATEST;
  if (dtype == CLUNE_BOOL && operation == FOLD_MULTIPLY) return FOLD_LEAST;
  return operation;
}

clune_dtype builtin_widened(clune_dtype dtype) {
  if (dtype_is_inexact(dtype)) return dtype;
  return dtype_kind(dtype) == CLUNE_KIND_UNSIGNED ? CLUNE_UINT64 : CLUNE_INT64;
}

static clune_dtype magnitude_dtype(clune_dtype dtype) {
  return dtype_needs_float64(dtype) ? CLUNE_FLOAT64 : CLUNE_FLOAT32;
}

static clune_dtype bits_dtype(clune_dtype dtype) {
  return dtype_of(CLUNE_KIND_UNSIGNED, dtype_size(dtype_real(dtype)));
}

static void write_extremes(Text *text, clune_dtype dtype) {
  const char *highest = "INFINITY", *lowest = "-INFINITY";
  if (!dtype_is_inexact(dtype)) {
    bool has_sign = dtype_kind(dtype) == CLUNE_KIND_SIGNED;
    highest = dtype == CLUNE_BOOL ? "1" : has_sign ? "(Bits)-1 >> 1" : "-1";
    lowest = has_sign ? "-HIGHEST - 1" : "0";
  }
  text_format(text, "#define HIGHEST ((T)(%s))\n#define LOWEST ((T)(%s))\n", highest, lowest);
}

void builtin_write_arithmetic(Text *text, clune_dtype dtype) {
#define FOLD_NAME(name) #name
  static const char *const operations[] = {FOLD_OPERATIONS(FOLD_NAME)};
  for (size_t i = 0; i < COUNT_OF(operations); i++)
    text_format(text, "#define %s %zu\n", operations[i], i);
  text_format(text, "#define KIND %d\n#define KIND_FLOAT %d\n#define KIND_COMPLEX %d\n",
              dtype_kind(dtype), CLUNE_KIND_FLOAT, CLUNE_KIND_COMPLEX);
  text_format(text, "typedef %s T;\ntypedef %s Real;\ntypedef %s Bits;\n",
              dtype_kernel_type(dtype, 1).text, dtype_kernel_type(magnitude_dtype(dtype), 1).text,
              dtype_kernel_type(bits_dtype(dtype), 1).text);
  write_extremes(text, dtype);
  text_add(text, embedded_fold_arithmetic_cl);
}

static void write_builtin(Text *text, const Operator *op, int width) {
  clune_dtype dtype = (clune_dtype)op->identity[1];
  builtin_write_arithmetic(text, dtype);
  text_format(text, "#define OPERATION %d\n#define REAL_VECTOR %s\n#define BITS_VECTOR %s\n",
              (int)op->identity[0], dtype_kernel_type(magnitude_dtype(dtype), width).text,
              dtype_kernel_type(bits_dtype(dtype), width).text);
  text_add(text, embedded_fold_builtin_cl);
}

static size_t value_bytes(FoldOperation operation, clune_dtype dtype) {
  size_t bytes = dtype_size(dtype);
  switch (operation) {
  case FOLD_FIRST_LEAST:
  case FOLD_FIRST_GREATEST: return 2 * (bytes > sizeof(cl_ulong) ? bytes : sizeof(cl_ulong));
  case FOLD_DEVIATIONS: return 2 * bytes;
  default: return bytes;
  }
}

static Argument pack_environment(const Builtin *builtin, BuiltinEnv *env) {
  if (dtype_needs_float64(builtin->dtype)) {
    *env = (BuiltinEnv){.precise = {builtin->count, builtin->divisor, builtin->option}};
    return ARGUMENT(env->precise);
  }
  *env = (BuiltinEnv){.single = {(float)builtin->count, (float)builtin->divisor, builtin->option}};
  return ARGUMENT(env->single);
}

void builtin_fold(clune_context *context, const Builtin *builtin, const clune_shape *shape,
                  size_t element_bytes, BuiltinEnv *env, Fold *fold) {
  clune_dtype dtype = builtin->dtype;
  FoldOperation operation = builtin_operation_on(builtin->operation, dtype);
  bool picks = operation == FOLD_LEAST || operation == FOLD_GREATEST ||
               operation == FOLD_FIRST_LEAST || operation == FOLD_FIRST_GREATEST;
  fold->context = context;
  fold->shape = shape;
  fold->op = (Operator){.label = builtin->label,
                        .identity = {operation, dtype},
                        .value_bytes = value_bytes(operation, dtype),
                        .rounds = dtype_is_inexact(dtype) && !picks,
                        .write = write_builtin};
  fold->element_bytes = element_bytes;
  fold->input_count = 0;
  fold->arguments[0] = pack_environment(builtin, env);
  fold->argument_count = 1;
}
