#include "array/run/moves.h"

#include "array/run/spelling.h"
#include "runtime/launch.h"

#include <string.h>

extern const char embedded_array_move_cl[], embedded_array_moves_cl[];

/* These mirror kernels/array/moves.cl. */
enum { MOVES = 8, MEMORIES = 6 };
enum { GPU_GROUP = 256, CPU_SHARE = 1 << 16 };

static bool is_move(const Plan *plan, const Part *part) {
  const Step *step = &plan->steps[part->first_step];
  if (part->end_step != part->first_step + 1 || part->end_port != part->first_output + 1 ||
      part->shape.ndim > MOVE_AXES || dtype_size(step->dtype) != dtype_size(plan->steps[0].dtype))
    return false;
  if (step->kind == STEP_SCALAR) return true;
  const Port *port = &plan->ports[step->source];
  return !port_is_index(port) && port->border == NONE;
}

bool moves_can_run(const Plan *plan) {
  if (plan->wide || plan->used.parts > MOVES || plan->used.memories > MEMORIES) return false;
  for (int k = 0; k < plan->used.parts; k++)
    if (!is_move(plan, &plan->parts[k])) return false;
  return true;
}

static Side encode_side(const Port *port, int ndim) {
  Side side = {(cl_int)port->offset, .memory = port->memory};
  for (int axis = 0; axis < ndim; axis++)
    side.strides[MOVE_AXES - ndim + axis] = (cl_int)port->strides[axis];
  return side;
}

void move_encode(const Plan *plan, const Part *part, Move *move) {
  const Step *step = &plan->steps[part->first_step];
  int ndim = part->shape.ndim;
  if (step->kind == STEP_SCALAR) {
    memcpy(move->value, &plan->constants[step->source].value, sizeof move->value);
    move->from.memory = NONE;
  } else {
    move->from = encode_side(&plan->ports[step->source], ndim);
  }
  move->to = encode_side(&plan->ports[part->first_output], ndim);
  move->size = (cl_int)part->size;
  move->rows = ndim > 1 ? (cl_int)part->shape.dims[ndim - 2] : 1;
  move->columns = ndim ? (cl_int)part->shape.dims[ndim - 1] : 1;
}

void move_write_source(size_t element_bytes, Text *text) {
  text_format(text, "typedef %s __attribute__((may_alias)) Unit;\n%s", spell_unit(element_bytes),
              embedded_array_move_cl);
}

typedef struct MovesKey {
  size_t element_bytes, gpu_shaped;
} MovesKey;

static void write_prelude(Text *text, const void *data) {
  const MovesKey *key = data;
  move_write_source(key->element_bytes, text);
  if (key->gpu_shaped)
    text_add(text, "#define SHARE GROUP\n");
  else
    text_format(text, "#define SHARE %d\n", CPU_SHARE);
}

clune_status moves_launch(const Plan *plan, bool ordered) {
  MovesKey key = {dtype_size(plan->steps[0].dtype), plan->context->traits.gpu_shaped};
  KernelRecipe recipe = {.name = "move_boxes",
                         .source = embedded_array_moves_cl,
                         .key = &key,
                         .key_size = sizeof key,
                         .group = key.gpu_shaped ? GPU_GROUP : 1,
                         .write = write_prelude,
                         .data = &key};
  Kernel *kernel = NULL;
  TRY(kernel_get(plan->context, &recipe, &kernel));
  Move moves[MOVES] = {0};
  cl_int count = plan->used.parts, in_order = ordered, groups = 0;
  int64_t share = key.gpu_shaped ? (int64_t)kernel->group : CPU_SHARE;
  for (int k = 0; k < count; k++) {
    move_encode(plan, &plan->parts[k], &moves[k]);
    moves[k].first_group = groups;
    if (!ordered) groups += (cl_int)divide_up(moves[k].size, share);
  }
  Argument arguments[3 + MEMORIES] = {ARGUMENT(moves), ARGUMENT(count), ARGUMENT(in_order)};
  for (int k = 0; k < MEMORIES; k++)
    arguments[3 + k] = MEMORY_ARGUMENT(plan->memories[k < plan->used.memories ? k : 0].handle);
  return launch_groups(plan->context, kernel, arguments, COUNT_OF(arguments),
                       ordered ? 1 : (size_t)groups);
}
