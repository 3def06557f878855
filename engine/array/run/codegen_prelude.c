/* The declarations of a generated kernel. */
#include "array/run/codegen.h"

#include "array/run/plan_key.h"
#include "array/run/spelling.h"

#include <stdio.h>

extern const char embedded_array_border_cl[];

static void declare_field(const Field *field, void *data) {
  Text *text = data;
  const char *type = field->element ? dtype_table[field->element->dtype].part : "FusedOffset";
  text_format(text, "  %s %s%d", type, field->name, field->first);
  if (field->second != NONE) text_format(text, "_%d", field->second);
  if (field->element) {
    clune_dtype dtype = field->element->dtype;
    text_format(text, "[%zu]", constant_bytes(dtype) / dtype_size(dtype_real(dtype)));
  }
  text_add(text, ";\n");
}

Snippet codegen_constant(const Plan *plan, int constant) {
  Snippet snippet;
  clune_dtype dtype = plan->constants[constant].dtype;
  if (dtype_is_complex(dtype))
    snprintf(snippet.text, sizeof snippet.text, "(%s)(fused.value%d[0], fused.value%d[1])",
             dtype_kernel_type(dtype, 1).text, constant, constant);
  else
    snprintf(snippet.text, sizeof snippet.text, "fused.value%d[0]", constant);
  return snippet;
}

void codegen_splat(Text *text, const char *element, clune_dtype dtype, int width) {
  text_format(text, "(%s)(%s", dtype_kernel_type(dtype, width).text, element);
  for (int lane = 1; dtype_is_complex(dtype) && lane < width; lane++)
    text_format(text, ", %s", element);
  text_add(text, ")");
}

static void write_parameters(const Plan *plan, Text *text) {
  /* Oclgrind cannot run what `restrict` leaves behind in an inlined function. */
  const char *unshared = plan->context->traits.checks_memory ? "" : "restrict ";
  text_add(text, "typedef struct __attribute__((aligned(8))) {\n");
  plan_list_fields(plan, declare_field, text);
  text_add(text, "} FusedValues;\n#define FUSED_PARAMS ");
  for (int k = 0; k < plan->used.memories; k++)
    text_format(text, "global %s%s *%sfused_memory%d, ", plan->memories[k].written ? "" : "const ",
                dtype_kernel_type(plan->memories[k].dtype, 1).text, unshared, k);
  text_add(text, "const FusedValues fused\n#define FUSED_ARGS ");
  for (int k = 0; k < plan->used.memories; k++) text_format(text, "fused_memory%d, ", k);
  text_add(text, "fused\n");
}

/* FusedLoose_DTYPE is a vector that may start at any element. */
static void write_loose_vectors(const Plan *plan, Text *text) {
  bool declared[CLUNE_DTYPE_END] = {false};
  for (int k = 0; plan->width > 1 && k < plan->used.memories; k++) {
    clune_dtype dtype = plan->memories[k].dtype;
    if (declared[dtype]) continue;
    declared[dtype] = true;
    text_format(text, "typedef %s __attribute__((aligned(%zu))) FusedLoose_%s;\n",
                dtype_kernel_type(dtype, plan->width).text, dtype_size(dtype_real(dtype)),
                dtype_name(dtype));
  }
}

static void write_coordinates(const Plan *plan, Text *text) {
  int ndim = 0;
  for (const Part *part = plan->parts; part < plan->parts + plan->used.parts; part++)
    if (part->by_coordinates && part->shape.ndim > ndim) ndim = part->shape.ndim;
  text_add(text, "typedef struct {\n  FusedOffset position");
  for (int axis = 0; axis < ndim; axis++) text_format(text, ", axis%d", axis);
  text_add(text, ";\n} FusedAt;\n");
}

void codegen_prelude(const Plan *plan, Text *text) {
  text_format(text, "#define WIDTH %d\ntypedef %s Index;\ntypedef %s FusedOffset;\n", plan->width,
              plan->wide ? "ulong" : "uint", plan->wide ? "long" : "int");
  text_add(text, "#define FUSED_INLINE static inline __attribute__((always_inline))\n");
  write_parameters(plan, text);
  write_loose_vectors(plan, text);
  write_coordinates(plan, text);
  if (plan->used.borders) text_add(text, embedded_array_border_cl);
  codegen_functions(plan, text);
}
