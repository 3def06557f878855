/* The half of a generated kernel that computes: one variable a step. */
#include "array/run/codegen.h"

#include "array/run/index_fault.h"
#include "array/run/spelling.h"

#include <stdio.h>

extern const char embedded_array_gather_cl[];

/* GPU-shaped kernels vary their width with alignment, which must not change a result's last bits:
 * there, maths functions are always the scalar ones. */
static bool takes_vectors(const Plan *plan, const Step *step) {
  if (step->kind == STEP_CALL) return step->routine->vectors;
  if (step->kind == STEP_GATHER) return false;
  clune_dtype dtype = step_operand_dtype(plan, step);
  if (step->kind == STEP_CAST)
    return cast_takes_vectors(&plan->context->traits, dtype, step->dtype);
  if (plan->context->traits.gpu_shaped && operation_table[step->op].rule & COSTLY) return false;
  return spelling_takes_vectors(step->op, dtype);
}

static bool has_source(const Routine *routine, const char *source) {
  for (size_t k = 0; k < COUNT_OF(routine->sources); k++)
    if (routine->sources[k] == source) return true;
  return false;
}

static void include_routine(const Plan *plan, const Step *step, Text *text) {
  const Routine *routine = step->routine;
  for (size_t k = 0; k < COUNT_OF(routine->sources) && routine->sources[k]; k++) {
    bool included = false;
    for (const Step *earlier = plan->steps; earlier < step; earlier++)
      included |= earlier->kind == STEP_CALL && has_source(earlier->routine, routine->sources[k]);
    if (!included) text_add(text, routine->sources[k]);
  }
}

static void write_lookups(const Plan *plan, Text *text) {
  if (plan->used.lookups) text_add(text, embedded_array_gather_cl);
  for (int k = 0; k < plan->used.lookups; k++) {
    int faults = plan->lookups[k].faults;
    if (faults != NONE) index_fault_write_source(text);
    text_format(text, "#define FUSED_MISS%d(index) ", k);
    if (faults != NONE)
      text_format(
          text, "report_index(fused_memory%d, index, fused.table_extent%d, fused.table_origin%d)\n",
          faults, k, k);
    else
      text_add(text, "(void)0\n");
  }
}

void codegen_functions(const Plan *plan, Text *text) {
  Speller speller = {text, &plan->context->traits};
  write_lookups(plan, text);
  for (const Step *step = plan->steps; step < plan->steps + plan->used.steps; step++) {
    if (step->kind == STEP_CALL) include_routine(plan, step, text);
    if (step->kind == STEP_CAST &&
        (dtype_is_narrow(step->dtype) || dtype_is_narrow(step_operand_dtype(plan, step))))
      spell_narrow_functions(&speller, takes_vectors(plan, step) ? plan->width : 1);
    if (step->kind == STEP_OP || step->kind == STEP_TOTAL)
      spell_function(&speller, step->op, step_operand_dtype(plan, step),
                     takes_vectors(plan, step) ? plan->width : 1);
    if (step->kind == STEP_TOTAL) spell_function(&speller, CLUNE_WHERE, step->dtype, plan->width);
  }
}

/* A lane of NONE stands for the whole vector. */
static Snippet operand_name(const Plan *plan, const Step *step, int operand, int lane) {
  Snippet name;
  LaneName suffix = {""};
  if (lane != NONE)
    suffix = spell_lane(plan->steps[step->operands[operand]].dtype, plan->width, lane);
  snprintf(name.text, sizeof name.text, "v%d%s", step->operands[operand], suffix.text);
  return name;
}

static void write_gather(const Plan *plan, const Step *step, const char *type, int lane,
                         Text *text) {
  text_format(text, "FUSED_GATHER(%s, fused_memory%d, %d, %s, %s, FUSED_MISS%d)", type,
              plan->lookups[step->source].memory, step->source,
              operand_name(plan, step, 0, lane).text, operand_name(plan, step, 1, lane).text,
              step->source);
}

/* Whether the lanes share an index, and lie side by side in the table. */
static bool gathers_row(const Plan *plan, const Part *part, const Step *step) {
  if (plan->width == 1 || !(part->by_rows || part->rows_fit)) return false;
  bool varies[MAX_STEPS];
  codegen_find_varying(plan, part, varies);
  const Port *base = &plan->ports[plan->steps[step->operands[1]].source];
  return !varies[step->operands[0]] && base->access == ACCESS_ROW;
}

static void write_application(const Plan *plan, const Step *step, int lane, Text *text) {
  clune_dtype dtype = step_operand_dtype(plan, step);
  if (step->kind == STEP_GATHER) {
    write_gather(plan, step, dtype_kernel_type(step->dtype, 1).text, lane, text);
    return;
  }
  if (step->kind == STEP_CAST) {
    spell_cast(text, operand_name(plan, step, 0, lane).text, dtype, step->dtype,
               lane == NONE ? plan->width : 1);
    return;
  }
  if (step->kind == STEP_CALL)
    text_format(text, "%s(", step->routine->name);
  else
    text_format(text, "fused_%s_%s(", operation_table[step->op].name, dtype_name(dtype));
  for (int k = 0; k < step->operand_count; k++)
    text_format(text, "%s%s", k ? ", " : "", operand_name(plan, step, k, lane).text);
  text_add(text, ")");
}

static void write_value(const Plan *plan, const Part *part, const Step *step, Text *text) {
  if (step->kind == STEP_SCALAR) {
    codegen_splat(text, codegen_constant(plan, step->source).text, step->dtype, plan->width);
  } else if (step->kind == STEP_GATHER && gathers_row(plan, part, step)) {
    Snippet type;
    snprintf(type.text, sizeof type.text, "FusedLoose_%s", dtype_name(step->dtype));
    write_gather(plan, step, type.text, 0, text);
  } else if (plan->width == 1 || takes_vectors(plan, step)) {
    write_application(plan, step, NONE, text);
  } else {
    text_format(text, "(%s)(", dtype_kernel_type(step->dtype, plan->width).text);
    for (int lane = 0; lane < plan->width; lane++) {
      if (lane) text_add(text, ",\n      ");
      write_application(plan, step, lane, text);
    }
    text_add(text, ")");
  }
}

void codegen_step(const Plan *plan, const Part *part, int index, Text *text) {
  const Step *step = &plan->steps[index];
  TypeName type = dtype_kernel_type(step->dtype, plan->width);
  if (step->kind == STEP_LOAD || step->kind == STEP_TOTAL) {
    text_format(text, "  %s v%d;\n", type.text, index);
    return;
  }
  text_format(text, "  const %s v%d = ", type.text, index);
  write_value(plan, part, step, text);
  text_add(text, ";\n");
}

void codegen_compute(const Plan *plan, const Part *part, Text *text) {
  if (!part->by_rows) codegen_fetch(plan, part, text);
  for (int k = part->first_step; k < part->end_step; k++) {
    bool loads = plan->steps[k].kind == STEP_LOAD;
    if (part->by_rows || !loads) codegen_step(plan, part, k, text);
    if (part->by_rows && loads) codegen_load(plan, part, plan->steps[k].source, text);
  }
}
