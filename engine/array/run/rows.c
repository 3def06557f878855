/* The body has a pass over the row for each round of totals, and a last one for the outputs. The
 * width and the team, and with them the order of a sum, depend on the row's length alone. */
#include "array/run/rows.h"

#include "array/graph/operations.h"
#include "array/run/codegen.h"
#include "array/run/launch.h"

#include <string.h>

extern const char embedded_array_rows_cl[];

enum {
  GPU_GROUP = 256,
  GPU_WIDTH = 4,
  GPU_RUN = 8,
  GPU_LEAST_TEAM = 8,
  GPU_UNROLLED_STEPS = 32,
  CPU_WIDTH = 8,
  CPU_RUN = 32,
  CPU_KEPT_VECTORS = 512,
  CPU_LEAST_WORK = 1 << 17,
  CPU_CHUNKS_PER_UNIT = 4,
  MOST_KEPT = 3
};

static int64_t row_length(const Plan *plan) {
  return plan->parts[0].shape.dims[plan->parts[0].shape.ndim - 1];
}

bool rows_arrange(Plan *plan) {
  int width = !plan->context->traits.gpu_shaped ? CPU_WIDTH
              : row_length(plan) % GPU_WIDTH    ? 1
                                                : GPU_WIDTH;
  plan_set_width(plan, width, false, true);
  return plan_seal(plan, 2 * sizeof(cl_ulong));
}

typedef struct Body {
  const Plan *plan;
  Text *text;
  int passes;
  bool varies[MAX_STEPS];
  bool kept[MAX_STEPS];   /* held from its first pass for later ones */
  bool wanted[MAX_STEPS]; /* in the present pass */
  short round[MAX_STEPS]; /* how many passes must be over before it is known */
  short first_pass[MAX_STEPS];
} Body;

static bool is_reloaded(const Body *body, int step) {
  return body->plan->steps[step].kind == STEP_LOAD && !body->plan->context->traits.gpu_shaped;
}

static bool is_from_earlier_pass(const Body *body, int step, int pass) {
  return body->first_pass[step] && body->first_pass[step] < pass && !is_reloaded(body, step);
}

static bool is_total_of(const Body *body, int step, int pass) {
  return body->plan->steps[step].kind == STEP_TOTAL && body->round[step] == pass;
}

static void find_wanted(Body *body, int pass, bool keeps) {
  const Plan *plan = body->plan;
  memset(body->wanted, 0, sizeof body->wanted);
  for (int k = plan->parts[0].first_output; pass == body->passes && k < plan->used.ports; k++)
    body->wanted[plan->ports[k].step] = true;
  for (int k = plan->used.steps - 1; k >= 0; k--) {
    body->wanted[k] &= body->varies[k];
    bool computed = body->wanted[k] && !(keeps && is_from_earlier_pass(body, k, pass));
    for (int operand = 0; operand < plan->steps[k].operand_count; operand++)
      body->wanted[plan->steps[k].operands[operand]] |= computed || is_total_of(body, k, pass);
  }
}

static void find_rounds(Body *body) {
  const Plan *plan = body->plan;
  for (int k = 0; k < plan->used.steps; k++) {
    const Step *step = &plan->steps[k];
    for (int operand = 0; operand < step->operand_count; operand++)
      if (body->round[step->operands[operand]] > body->round[k])
        body->round[k] = body->round[step->operands[operand]];
    body->round[k] = (short)(body->round[k] + (step->kind == STEP_TOTAL));
    if (body->round[k] >= body->passes) body->passes = body->round[k] + 1;
  }
}

/* Whether any step is kept, and few enough. */
static bool find_kept(Body *body) {
  int count = 0;
  for (int pass = 1; pass <= body->passes; pass++) {
    find_wanted(body, pass, true);
    for (int k = 0; k < body->plan->used.steps; k++) {
      if (!body->wanted[k]) continue;
      if (!body->first_pass[k]) body->first_pass[k] = (short)pass;
      if (!is_from_earlier_pass(body, k, pass) || body->kept[k]) continue;
      body->kept[k] = true;
      count++;
    }
  }
  return count > 0 && count <= MOST_KEPT;
}

static void write_step(const Body *body, int step) {
  const Plan *plan = body->plan;
  codegen_step(plan, plan->parts, step, body->text);
  if (plan->steps[step].kind == STEP_LOAD)
    codegen_load(plan, plan->parts, plan->steps[step].source, body->text);
}

static void write_stores(const Body *body, bool varying) {
  const Plan *plan = body->plan;
  text_format(body->text, "  if (active && %s) {\n",
              varying ? "COLUMN < FUSED_ROW_LENGTH" : "member == 0");
  for (int k = plan->parts[0].first_output; k < plan->used.ports; k++)
    if ((plan->ports[k].access != ACCESS_UNIFORM && plan->ports[k].access != ACCESS_REPEAT) ==
        varying)
      codegen_store(plan, plan->parts, k, codegen_variable(plan->ports[k].step).text, body->text);
  text_add(body->text, "  }\n");
}

typedef enum Moment { BEFORE_ROW, BEFORE_BLOCK, IN_TURN, AFTER_BLOCK, AFTER_ROW } Moment;

static void write_totals(const Body *body, int pass, Moment moment) {
  const Plan *plan = body->plan;
  for (int k = 0; k < plan->used.steps; k++) {
    if (!is_total_of(body, k, pass)) continue;
    const Step *step = &plan->steps[k];
    const char *op = operation_table[step->op].name, *dtype = dtype_name(step->dtype);
    TypeName vector = dtype_kernel_type(step->dtype, plan->width);
    int value = step->operands[0], neutral = step->operands[1];
    if (moment == BEFORE_ROW || moment == BEFORE_BLOCK)
      text_format(body->text, "  %s %s%d = v%d;\n", vector.text, moment == BEFORE_ROW ? "v" : "run",
                  k, neutral);
    if (moment == IN_TURN)
      text_format(body->text, "  run%d = fused_%s_%s(run%d, FRESH(fused_where_%s, v%d, v%d));\n", k,
                  op, dtype, k, dtype, value, neutral);
    if (moment == AFTER_BLOCK)
      text_format(body->text, "  v%d = fused_%s_%s(v%d, run%d);\n", k, op, dtype, k, k);
    if (moment == AFTER_ROW)
      text_format(body->text,
                  "  JOIN_LANES(fused_%s_%s, v%d);\n  JOIN_TEAM(%s, %s, fused_%s_%s, v%d)\n", op,
                  dtype, k, dtype_kernel_type(step->dtype, 1).text, vector.text, op, dtype, k);
  }
}

static void write_turn(Body *body, int pass, bool keeps) {
  const Plan *plan = body->plan;
  find_wanted(body, pass, keeps);
  for (int k = 0; k < plan->used.steps; k++) {
    if (!body->wanted[k]) continue;
    if (keeps && is_from_earlier_pass(body, k, pass)) {
      text_format(body->text, "  const %s v%d = kept%d[KEPT_AT];\n",
                  dtype_kernel_type(plan->steps[k].dtype, plan->width).text, k, k);
      continue;
    }
    write_step(body, k);
    if (keeps && body->kept[k]) text_format(body->text, "  kept%d[KEPT_AT] = v%d;\n", k, k);
  }
  write_totals(body, pass, IN_TURN);
  if (pass == body->passes) write_stores(body, true);
}

static void write_pass(Body *body, int pass, bool keeps) {
  for (int k = 0; k < body->plan->used.steps; k++)
    if (!body->varies[k] && body->round[k] == pass - 1 && body->plan->steps[k].kind != STEP_TOTAL)
      write_step(body, k);
  write_totals(body, pass, BEFORE_ROW);
  text_add(body->text, "  FOR_BLOCKS {\n");
  write_totals(body, pass, BEFORE_BLOCK);
  text_add(body->text, "  FOR_TURNS {\n  START_TURN\n");
  write_turn(body, pass, keeps);
  text_add(body->text, "  }\n");
  write_totals(body, pass, AFTER_BLOCK);
  text_add(body->text, "  }\n");
  write_totals(body, pass, AFTER_ROW);
}

typedef struct Assembly {
  const Plan *plan;
  bool row_fits; /* a team can hold it between passes */
} Assembly;

static void write_rows(Text *text, const void *data) {
  const Assembly *assembly = data;
  const Plan *plan = assembly->plan;
  bool gpu = plan->context->traits.gpu_shaped;
  bool unrolled = gpu && plan->used.steps <= GPU_UNROLLED_STEPS;
  Body body = {.plan = plan, .text = text};
  codegen_find_varying(plan, plan->parts, body.varies);
  find_rounds(&body);
  bool keeps = assembly->row_fits && unrolled == gpu && find_kept(&body);
  codegen_prelude(plan, text);
  codegen_part(plan, 0, text);
  text_format(text, "#define GPU_SHAPED %d\n#define UNROLLED %d\n#define RUN %d\n%s", gpu, unrolled,
              gpu ? GPU_RUN : CPU_RUN, embedded_array_rows_cl);
  text_add(text, "kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void\n"
                 "along_rows(FUSED_PARAMS, ulong rows, ulong share) {\n  BEGIN_ROWS\n");
  for (int k = 0; keeps && k < plan->used.steps; k++)
    if (body.kept[k])
      text_format(text, "  %s kept%d[%d];\n",
                  dtype_kernel_type(plan->steps[k].dtype, plan->width).text, k,
                  gpu ? GPU_RUN : CPU_KEPT_VECTORS);
  for (int pass = 1; pass <= body.passes; pass++) write_pass(&body, pass, keeps);
  write_stores(&body, false);
  text_add(text, "  END_ROWS\n}\n");
}

static int64_t team_of(const Plan *plan, int64_t group) {
  int64_t turns = divide_up(row_length(plan), plan->width), team = 1;
  while (2 * team <= group && (team < GPU_LEAST_TEAM || team * GPU_RUN < turns)) team *= 2;
  return team;
}

static bool row_fits(const Plan *plan, int64_t group) {
  int64_t vectors =
      plan->context->traits.gpu_shaped ? team_of(plan, group) * GPU_RUN : CPU_KEPT_VECTORS;
  return row_length(plan) <= vectors * plan->width;
}

static KernelRecipe recipe_of(const Assembly *assembly, const char *label) {
  return (KernelRecipe){.name = "along_rows",
                        .label = label,
                        .key = &assembly->row_fits,
                        .key_size = sizeof assembly->row_fits,
                        .group = assembly->plan->context->traits.gpu_shaped ? GPU_GROUP : 1,
                        .write = write_rows,
                        .data = assembly};
}

void rows_write_source(const Plan *plan, Text *text) {
  Assembly assembly = {plan, row_fits(plan, GPU_GROUP)};
  KernelRecipe recipe = recipe_of(&assembly, NULL);
  kernel_write_source(plan->context, &recipe, text);
}

static int64_t cpu_share(const Plan *plan, int64_t rows) {
  int64_t least = divide_up(CPU_LEAST_WORK, row_length(plan) * plan->used.steps);
  int64_t share =
      divide_up(rows, (int64_t)plan->context->traits.compute_units * CPU_CHUNKS_PER_UNIT);
  return share > least ? share : least;
}

clune_status rows_launch(const Plan *plan, const char *label) {
  Assembly assembly = {plan, row_fits(plan, GPU_GROUP)};
  KernelRecipe recipe = recipe_of(&assembly, label);
  Kernel *kernel = NULL;
  TRY(plan_kernel(plan, &recipe, &kernel));
  if (assembly.row_fits && !row_fits(plan, (int64_t)kernel->group)) {
    assembly.row_fits = false;
    TRY(plan_kernel(plan, &recipe, &kernel));
  }
  bool gpu = plan->context->traits.gpu_shaped;
  cl_long rows = plan->parts[0].size / row_length(plan);
  cl_long share = gpu ? team_of(plan, (int64_t)kernel->group) : cpu_share(plan, rows);
  int64_t groups = divide_up(rows, gpu ? (int64_t)kernel->group / share : share);
  return fusion_launch(plan, kernel, (Argument[]){ARGUMENT(rows), ARGUMENT(share)}, 2,
                       (size_t)groups);
}
