/* The loads and stores that a template calls. */
#include "array/run/codegen.h"

#include "array/run/spelling.h"

enum { MOST_SHORT_STEPS = 12 };

/* Defines NAMEk, NAMEkVector and NAMEkLane. */
static void write_types(const Plan *plan, const char *name, int index, clune_dtype dtype,
                        Text *text) {
  text_format(text, "typedef %s %s%d;\ntypedef %s %s%dVector;\n", dtype_kernel_type(dtype, 1).text,
              name, index, dtype_kernel_type(dtype, plan->width).text, name, index);
  const char *lane = plan->width == 1          ? "(v)"
                     : dtype_is_complex(dtype) ? "(v).FUSED_PAIR##n"
                                               : "(v).s##n";
  text_format(text, "#define %s%dLane(v, n) %s\n", name, index, lane);
}

static void write_lanes(const Plan *plan, Text *text) {
  text_add(text, "#define FOR_LANES(M)");
  for (int lane = 0; lane < plan->width; lane++) text_format(text, " M(%d)", lane);
  text_add(text, "\n");
  for (int lane = 0; plan->width > 1 && lane < plan->width; lane++)
    text_format(text, "#define FUSED_PAIR%d %s\n", lane,
                spell_lane(CLUNE_COMPLEX64, plan->width, lane).text + 1);
}

static void write_streams(const Plan *plan, Text *text) {
  text_add(text, "#define FOR_STREAMS(M)");
  for (int k = 0; k < plan->parts[0].first_output; k++)
    if (plan->ports[k].access == ACCESS_DENSE && !port_is_index(&plan->ports[k]) &&
        !plan->ports[k].distance)
      text_format(text, " M(fused_memory%d + fused.offset%d)", plan->ports[k].memory, k);
  text_add(text, "\n");
}

static void write_store(const Plan *plan, int output, Text *text) {
  int port = plan->parts[0].first_output + output;
  write_types(plan, "Out", output, plan->ports[port].dtype, text);
  text_format(text,
              "FUSED_INLINE void fused_store%d(FUSED_PARAMS, Index i, Out%dVector v, bool whole) "
              "{\n  const FusedAt at = fused_locate(FUSED_ARGS, i);\n",
              output, output);
  codegen_deliver(plan, plan->parts, port, port + 1, text);
  text_add(text, "}\n");
  for (int whole = 0; whole < 2; whole++)
    text_format(text,
                "FUSED_INLINE void store%d%s(FUSED_PARAMS, Index i, Out%dVector v) {\n"
                "  fused_store%d(FUSED_ARGS, i, v, %s);\n}\n",
                output, whole ? "_whole" : "", output, output, whole ? "true" : "false");
}

/* Ports from `first_kept` on are stored on the way. */
static void write_load(const Plan *plan, int first_kept, Text *text) {
  for (int k = 0; k < plan->input_count; k++)
    write_types(plan, "In", k, plan->steps[plan->inputs[k]].dtype, text);
  text_add(text, plan->input_count ? "typedef struct {\n" : "typedef struct {\n  char none;\n");
  for (int k = 0; k < plan->input_count; k++) text_format(text, "  In%dVector in%d;\n", k, k);
  text_add(text, "} Inputs;\nFUSED_INLINE Inputs fused_load(FUSED_PARAMS, Index i, bool whole) {\n"
                 "  const FusedAt at = fused_locate(FUSED_ARGS, i);\n");
  codegen_compute(plan, plan->parts, text);
  codegen_deliver(plan, plan->parts, first_kept, plan->used.ports, text);
  text_add(text, plan->input_count ? "  const Inputs inputs = {" : "  const Inputs inputs = {0");
  for (int k = 0; k < plan->input_count; k++)
    text_format(text, "%sv%d", k ? ", " : "", plan->inputs[k]);
  text_add(text, "};\n  return inputs;\n}\n");
  for (int whole = 0; whole < 2; whole++)
    text_format(text,
                "FUSED_INLINE Inputs load%s(FUSED_PARAMS, Index i) {\n"
                "  return fused_load(FUSED_ARGS, i, %s);\n}\n",
                whole ? "_whole" : "", whole ? "true" : "false");
}

void codegen_for_template(const Plan *plan, Text *text) {
  codegen_prelude(plan, text);
  codegen_part(plan, 0, text);
  bool is_lengthy = plan->used.borders || plan->used.steps > MOST_SHORT_STEPS;
  text_format(text, "#define FUSED_LENGTHY %d\n", is_lengthy && !plan->context->traits.gpu_shaped);
  write_lanes(plan, text);
  write_streams(plan, text);
  int first = plan->parts[0].first_output, port = first;
  for (; port < plan->used.ports && plan->ports[port].step == NONE; port++)
    write_store(plan, port - first, text);
  write_load(plan, port, text);
}
