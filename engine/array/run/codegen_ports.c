/* The half of a generated kernel that touches memory. A vector takes the fast path when its lanes
 * lie in one row; otherwise each lane is located alone. */
#include "array/run/codegen.h"

#include "array/run/spelling.h"

#include <stdio.h>

static void write_locate(const Plan *plan, int index, Text *text) {
  const Part *part = &plan->parts[index];
  int ndim = part->by_coordinates ? part->shape.ndim : 0;
  text_add(text, "FUSED_INLINE FusedAt fused_locate(FUSED_PARAMS, Index i) {\n"
                 "  FusedAt at;\n  at.position = i;\n");
  for (int axis = ndim - 1; axis > 0; axis--) {
    if (plan->wide)
      text_format(text, "  Index rest%d = i / fused.length%d_%d;\n", axis, index, axis);
    else
      text_format(text,
                  "  Index rest%d = (i + (uint)((ulong)i * (uint)fused.magic%d_%d >> 32)) >> "
                  "fused.magic_shift%d_%d;\n",
                  axis, index, axis, index, axis);
    text_format(text, "  at.axis%d = i - rest%d * fused.length%d_%d;\n  i = rest%d;\n", axis, axis,
                index, axis, axis);
  }
  text_format(text, "%s  return at;\n}\n", ndim ? "  at.axis0 = i;\n" : "");
}

static bool has_border(const Plan *plan, const Port *port, int axis) {
  return port->border != NONE && axis >= 0 && plan->borders[port->border].axes >> axis & 1;
}

static bool has_constant(const Plan *plan, const Port *port) {
  return port_outside(plan, port) != NONE;
}

/* `function` is one of kernels/array/border.cl. */
static void write_border_call(const Plan *plan, int index, int axis, const char *function,
                              Text *text) {
  text_format(text, "%s(%d, at.axis%d + fused.shift%d_%d, fused.extent%d_%d)", function,
              plan->borders[plan->ports[index].border].kind, axis, index, axis, index, axis);
}

/* FUSED_PLACEk is the element's place in the memory, where FUSED_INSIDEk holds. A run has only its
 * head's. */
static void write_place(const Plan *plan, const Part *part, int index, Text *text) {
  const Port *port = &plan->ports[index];
  int last = part->shape.ndim - 1;
  if (port->distance) return;
  text_format(text, "#define FUSED_PLACE%d (fused.offset%d + (%s", index, index,
              port->access == ACCESS_DENSE ? "at.position" : "0");
  for (int axis = 0; port->access >= ACCESS_ROW && axis <= last; axis++) {
    if (axis == last && port->access == ACCESS_REPEAT) break;
    text_add(text, " + ");
    if (has_border(plan, port, axis))
      write_border_call(plan, index, axis, "fused_border", text);
    else
      text_format(text, "at.axis%d", axis);
    if (axis < last || port->access == ACCESS_STRIDED)
      text_format(text, " * fused.stride%d_%d", port->track, axis);
  }
  text_add(text, "))\n");
  if (!has_constant(plan, port)) return;
  text_format(text, "#define FUSED_INSIDE%d ((0", index);
  for (int axis = 0; axis <= last; axis++) {
    if (!has_border(plan, port, axis)) continue;
    text_add(text, " | ");
    write_border_call(plan, index, axis, "fused_border", text);
  }
  text_add(text, ") >= 0)\n");
}

void codegen_part(const Plan *plan, int index, Text *text) {
  const Part *part = &plan->parts[index];
  if (index) text_add(text, "#undef FUSED_SIZE\n#undef FUSED_COLUMN\n#undef FUSED_ROW_LENGTH\n");
  text_format(text, "#define FUSED_SIZE ((Index)fused.size%d)\n", index);
  if (part->by_coordinates)
    text_format(
        text, "#define FUSED_COLUMN axis%d\n#define FUSED_ROW_LENGTH ((Index)fused.length%d_%d)\n",
        part->shape.ndim - 1, index, part->shape.ndim - 1);
  write_locate(plan, index, text);
  for (int k = part->first_port; k < part->end_port; k++) write_place(plan, part, k, text);
}

/* A lane of a vector that lies evenly in the port. */
static Snippet lane_of(const Plan *plan, const Part *part, int index, int lane) {
  const Port *port = &plan->ports[index];
  char along[48] = "";
  if (lane && port->access == ACCESS_STRIDED)
    snprintf(along, sizeof along, " + %d * fused.stride%d_%d", (unsigned char)lane, port->track,
             (unsigned char)(part->shape.ndim - 1));
  else if (lane)
    snprintf(along, sizeof along, " + %d", lane);
  Snippet snippet;
  if (port_is_index(port))
    snprintf(snippet.text, sizeof snippet.text, "(long)(FUSED_PLACE%d%s)", index, along);
  else if (port->distance)
    snprintf(snippet.text, sizeof snippet.text, "(fused_memory%d + FUSED_PLACE%d)[%d]",
             port->memory, port->head, port->distance + lane);
  else
    snprintf(snippet.text, sizeof snippet.text, "fused_memory%d[FUSED_PLACE%d%s]", port->memory,
             index, along);
  return snippet;
}

static void write_element(const Plan *plan, const Part *part, int index, Text *text) {
  const Port *port = &plan->ports[index];
  if (has_constant(plan, port))
    text_format(text, "!FUSED_INSIDE%d ? %s : ", index,
                codegen_constant(plan, port_outside(plan, port)).text);
  text_add(text, lane_of(plan, part, index, 0).text);
}

static bool repeats(const Port *port) {
  return port->access == ACCESS_UNIFORM || port->access == ACCESS_REPEAT;
}

static void write_contiguous(const Plan *plan, int index, const char *qualifier, Text *text) {
  const Port *port = &plan->ports[index];
  text_format(text, "*(global %s%s%s *)(fused_memory%d + FUSED_PLACE%d + %d)", qualifier,
              port->aligned ? dtype_kernel_type(port->dtype, plan->width).text : "FusedLoose_",
              port->aligned ? "" : dtype_name(port->dtype), port->memory,
              port->distance ? port->head : index, port->distance);
}

/* The compiler loads each vector once for the run. None goes past what the run reads. */
static void write_shared_lanes(const Plan *plan, const Part *part, int index, Text *text) {
  const Port *port = &plan->ports[index];
  TypeName type = dtype_kernel_type(port->dtype, plan->width);
  text_format(text, "(%s)(", type.text);
  for (int lane = 0; lane < plan->width; lane++) {
    int vector = (port->distance + lane) / plan->width;
    if (lane) text_add(text, ", ");
    if (vector * plan->width >= port->run)
      text_add(text, lane_of(plan, part, index, lane).text);
    else
      text_format(text, "((global const %s *)(fused_memory%d + FUSED_PLACE%d))[%d]%s", type.text,
                  port->memory, port->head, vector,
                  spell_lane(port->dtype, plan->width, (port->distance + lane) % plan->width).text);
  }
  text_add(text, ")");
}

static void write_vector(const Plan *plan, const Part *part, int index, Text *text) {
  const Port *port = &plan->ports[index];
  if (port_shares_vectors(plan, part, port)) {
    write_shared_lanes(plan, part, index, text);
  } else if (port_is_contiguous(port)) {
    write_contiguous(plan, index, "const ", text);
  } else if (repeats(port)) {
    codegen_splat(text, lane_of(plan, part, index, 0).text, port->dtype, plan->width);
  } else {
    text_format(text, "(%s)(", dtype_kernel_type(port->dtype, plan->width).text);
    for (int lane = 0; lane < plan->width; lane++)
      text_format(text, "%s%s", lane ? ", " : "", lane_of(plan, part, index, lane).text);
    text_add(text, ")");
  }
}

/* A GPU must unroll to keep lanes in registers; on a CPU it would only slow the compile. */
static void open_lane_loop(const Plan *plan, Text *text) {
  text_format(text, "#pragma unroll%s\n    for (int lane = 0; lane < WIDTH; lane++) {\n",
              plan->context->traits.gpu_shaped ? "" : " 1");
}

/* Loads ports a lane at a time, each at the FusedAt that `locate` declares. */
static void write_lane_loads(const Plan *plan, const Part *part, int first, int end,
                             const char *locate, Text *text) {
  for (int k = first; k < end; k++)
    text_format(text, "    %s lanes%d[WIDTH];\n", dtype_kernel_type(plan->ports[k].dtype, 1).text,
                k);
  open_lane_loop(plan, text);
  text_add(text, locate);
  for (int k = first; k < end; k++) {
    text_format(text, "      lanes%d[lane] = ", k);
    write_element(plan, part, k, text);
    text_add(text, ";\n");
  }
  text_add(text, "    }\n");
  for (int k = first; k < end; k++) {
    text_format(text, "    v%d = (%s)(", plan->ports[k].step,
                dtype_kernel_type(plan->ports[k].dtype, plan->width).text);
    for (int lane = 0; lane < plan->width; lane++)
      text_format(text, "%slanes%d[%d]", lane ? ", " : "", k, lane);
    text_add(text, ");\n");
  }
}

static bool may_bend(const Plan *plan, const Part *part, int index) {
  const Port *port = &plan->ports[index];
  return has_constant(plan, port) || has_border(plan, port, part->shape.ndim - 1);
}

/* Continues a condition: that the vector lies evenly in a port with a border. */
static void write_straightness(const Plan *plan, const Part *part, int index, Text *text) {
  const Port *port = &plan->ports[index];
  if (has_constant(plan, port)) text_format(text, " && FUSED_INSIDE%d", index);
  if (!has_border(plan, port, part->shape.ndim - 1)) return;
  text_add(text, "\n      && ");
  write_border_call(plan, index, part->shape.ndim - 1, "fused_is_straight", text);
}

static void write_straight_load(const Plan *plan, const Part *part, int index, Text *text) {
  text_format(text, "    v%d = ", plan->ports[index].step);
  (plan->width > 1 ? write_vector : write_element)(plan, part, index, text);
  text_add(text, ";\n");
}

void codegen_load(const Plan *plan, const Part *part, int port, Text *text) {
  if (plan->width == 1 || !may_bend(plan, part, port)) {
    write_straight_load(plan, part, port, text);
    return;
  }
  text_add(text, "  if (true");
  write_straightness(plan, part, port, text);
  text_add(text, ") {\n");
  write_straight_load(plan, part, port, text);
  text_add(text, "  } else {\n    const FusedAt first = at;\n");
  write_lane_loads(plan, part, port, port + 1,
                   "      FusedAt at = first;\n      at.FUSED_COLUMN += lane;\n", text);
  text_add(text, "  }\n");
}

static void write_in_row(const Plan *plan, const Part *part, int first, int end, Text *text) {
  bool by_coordinates = false;
  text_add(text, "  if ((whole || i + WIDTH <= FUSED_SIZE)");
  for (int k = first; k < end; k++) {
    by_coordinates |= plan->ports[k].access >= ACCESS_ROW;
    write_straightness(plan, part, k, text);
  }
  if (by_coordinates && !part->rows_fit)
    text_add(text, " && at.FUSED_COLUMN + WIDTH <= FUSED_ROW_LENGTH");
  text_add(text, ") {\n");
}

void codegen_fetch(const Plan *plan, const Part *part, Text *text) {
  int first = part->first_port, end = part->first_output;
  for (int k = first; k < end; k++) codegen_step(plan, part, plan->ports[k].step, text);
  bool may_part = plan->width > 1 && !part->is_whole && first < end;
  if (may_part) write_in_row(plan, part, first, end, text);
  for (int k = first; k < end; k++) write_straight_load(plan, part, k, text);
  if (!may_part) return;
  text_add(text, "  } else {\n");
  write_lane_loads(plan, part, first, end,
                   "      const FusedAt at = fused_locate(FUSED_ARGS, i + lane < FUSED_SIZE ? i + "
                   "lane : FUSED_SIZE - 1);\n",
                   text);
  text_add(text, "  }\n");
}

void codegen_store(const Plan *plan, const Part *part, int index, const char *value, Text *text) {
  const Port *port = &plan->ports[index];
  if (port->access == ACCESS_UNIFORM && !plan->has_totals)
    text_add(text, "    if (at.position == 0)\n");
  if (plan->width > 1 && port_is_contiguous(port)) {
    text_add(text, "    ");
    write_contiguous(plan, index, "", text);
    text_format(text, " = %s;\n", value);
    return;
  }
  for (int lane = 0; lane < (repeats(port) ? 1 : plan->width); lane++)
    text_format(text, "    %s = %s%s;\n", lane_of(plan, part, index, lane).text, value,
                spell_lane(port->dtype, plan->width, lane).text);
}

Snippet codegen_variable(int step) {
  Snippet name = {"v"};
  if (step != NONE) snprintf(name.text, sizeof name.text, "v%d", step);
  return name;
}

void codegen_deliver(const Plan *plan, const Part *part, int first, int end, Text *text) {
  bool may_part = plan->width > 1 && !part->is_whole && first < end;
  if (may_part) write_in_row(plan, part, first, end, text);
  for (int k = first; k < end; k++)
    codegen_store(plan, part, k, codegen_variable(plan->ports[k].step).text, text);
  if (!may_part) return;
  text_add(text, "  } else {\n");
  for (int k = first; k < end; k++) {
    const Port *port = &plan->ports[k];
    text_format(text, "    %s lanes%d[WIDTH] = {", dtype_kernel_type(port->dtype, 1).text, k);
    for (int lane = 0; lane < plan->width; lane++)
      text_format(text, "%s%s%s", lane ? ", " : "", codegen_variable(port->step).text,
                  spell_lane(port->dtype, plan->width, lane).text);
    text_add(text, "};\n");
  }
  open_lane_loop(plan, text);
  text_add(text, "      if (i + lane >= FUSED_SIZE) continue;\n"
                 "      const FusedAt at = fused_locate(FUSED_ARGS, i + lane);\n");
  for (int k = first; k < end; k++)
    text_format(text, "      %s = lanes%d[lane];\n", lane_of(plan, part, k, 0).text, k);
  text_add(text, "    }\n  }\n");
}

void codegen_find_varying(const Plan *plan, const Part *part, bool *varies) {
  for (int k = part->first_step; k < part->end_step; k++) {
    const Step *step = &plan->steps[k];
    varies[k] = false;
    if (step->kind == STEP_LOAD) {
      const Port *port = &plan->ports[step->source];
      varies[k] = !repeats(port) || has_border(plan, port, part->shape.ndim - 1);
    }
    for (int operand = 0; step->kind != STEP_TOTAL && operand < step->operand_count; operand++)
      varies[k] |= varies[step->operands[operand]];
  }
}
