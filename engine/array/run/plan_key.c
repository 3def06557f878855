#include "array/run/plan_key.h"

#include <string.h>

static unsigned char *put_short(unsigned char *key, int number) {
  key[0] = (unsigned char)number;
  key[1] = (unsigned char)(number >> 8);
  return key + 2;
}

static unsigned char *put_step(unsigned char *key, const Plan *plan, const Step *step) {
  *key++ = (unsigned char)(step->kind << 5 | step->dtype);
  if (step->kind == STEP_OP || step->kind == STEP_TOTAL) *key++ = step->op;
  if (step->kind == STEP_GATHER) {
    *key++ = (unsigned char)plan->lookups[step->source].memory;
    *key++ = (unsigned char)plan->lookups[step->source].faults;
  }
  if (step->kind == STEP_CALL) {
    uintptr_t routine = (uintptr_t)step->routine;
    memcpy(key, &routine, sizeof routine);
    key += sizeof routine;
    *key++ = step->operand_count;
  }
  for (int k = 0; k < step->operand_count; k++) key = put_short(key, step->operands[k]);
  return key;
}

static unsigned char *put_port(unsigned char *key, const Plan *plan, const Port *port) {
  const PortBorder *border = port_border(plan, port);
  *key++ = (unsigned char)(port->access << 5 | port->dtype);
  *key++ = (unsigned char)port->memory;
  *key++ = (unsigned char)(port->track << 1 | port->aligned);
  *key++ = (unsigned char)(border ? border->axes : 0);
  *key++ = port->distance;
  if (port->distance) *key++ = port->head;
  if (border) *key++ = (unsigned char)border->kind;
  return put_short(key, port->step);
}

static unsigned char *put_part(unsigned char *key, const Plan *plan, const Part *part) {
  *key++ = (unsigned char)((part->by_coordinates ? part->shape.ndim << 3 : 0) |
                           part->is_whole << 2 | part->by_rows << 1 | part->rows_fit);
  key = put_short(key, part->end_step);
  *key++ = (unsigned char)part->first_output;
  *key++ = (unsigned char)part->end_port;
  for (int k = part->first_step; k < part->end_step; k++)
    key = put_step(key, plan, &plan->steps[k]);
  for (int k = part->first_port; k < part->end_port; k++)
    key = put_port(key, plan, &plan->ports[k]);
  return key;
}

void plan_write_key(Plan *plan) {
  unsigned char *key = plan->key;
  *key++ = (unsigned char)(plan->width << 2 | plan->wide << 1 | plan->has_totals);
  *key++ = (unsigned char)plan->used.parts;
  *key++ = (unsigned char)plan->input_count;
  for (int k = 0; k < plan->input_count; k++) key = put_short(key, plan->inputs[k]);
  for (int k = 0; k < plan->used.parts; k++) key = put_part(key, plan, &plan->parts[k]);
  plan->key_size = (size_t)(key - plan->key);
}

/* Below 2^31, n / divisor is (n + (n * magic >> 32)) >> shift. */
static void find_magic(int64_t divisor, int64_t *magic, int64_t *shift) {
  *shift = divisor > 1 ? 64 - __builtin_clzll((uint64_t)divisor - 1) : 0;
  *magic = (int64_t)(((((uint64_t)1 << *shift) - (uint64_t)divisor) << 32) / (uint64_t)divisor + 1);
}

typedef struct Lister {
  void (*visit)(const Field *field, void *data);
  void *data;
} Lister;

/* Inlined, so that packing, which every launch does, calls no function for a field. */
#define LISTING static inline __attribute__((always_inline)) void

LISTING list_number(Lister lister, const char *name, int first, int second, int64_t number) {
  lister.visit(&(Field){name, first, second, number, NULL}, lister.data);
}

LISTING list_axes(const Plan *plan, int index, Lister lister) {
  const clune_shape *shape = &plan->parts[index].shape;
  for (int axis = shape->ndim > 1; axis < shape->ndim; axis++) {
    list_number(lister, "length", index, axis, shape->dims[axis]);
    if (plan->wide || !axis) continue;
    int64_t magic, shift;
    find_magic(shape->dims[axis], &magic, &shift);
    list_number(lister, "magic", index, axis, magic);
    list_number(lister, "magic_shift", index, axis, shift);
  }
}

LISTING list_port(const Plan *plan, int ndim, int index, Lister lister) {
  const Port *port = &plan->ports[index];
  const PortBorder *border = port_border(plan, port);
  if (!port->distance) list_number(lister, "offset", index, NONE, port->offset);
  for (int axis = 0; port->access >= ACCESS_ROW && axis < ndim; axis++) {
    if (port->track == index && (axis < ndim - 1 || port->access == ACCESS_STRIDED))
      list_number(lister, "stride", index, axis, port->strides[axis]);
    if (!border || !(border->axes >> axis & 1)) continue;
    list_number(lister, "shift", index, axis, border->shift[axis]);
    list_number(lister, "extent", index, axis, border->extent[axis]);
  }
}

LISTING list_lookup(const PlanLookup *lookup, int index, Lister lister) {
  list_number(lister, "table_extent", index, NONE, lookup->extent);
  list_number(lister, "table_origin", index, NONE, lookup->origin);
  list_number(lister, "table_wrap", index, NONE, lookup->wrap);
  list_number(lister, "table_stride", index, NONE, lookup->stride);
}

/* Those whose size is a multiple of 8 bytes, or the others. */
LISTING list_constants(const Plan *plan, bool eights, Lister lister) {
  for (int k = 0; k < plan->used.constants; k++)
    if ((constant_bytes(plan->constants[k].dtype) >= 8) == eights)
      lister.visit(&(Field){"value", k, NONE, 0, &plan->constants[k]}, lister.data);
}

/* In this order no field needs padding before it. */
LISTING list_fields(const Plan *plan, Lister lister) {
  list_constants(plan, true, lister);
  for (int index = 0; index < plan->used.parts; index++) {
    const Part *part = &plan->parts[index];
    list_number(lister, "size", index, NONE, part->size);
    if (part->by_coordinates) list_axes(plan, index, lister);
    for (int k = part->first_port; k < part->end_port; k++)
      list_port(plan, part->shape.ndim, k, lister);
  }
  for (int k = 0; k < plan->used.lookups; k++) list_lookup(&plan->lookups[k], k, lister);
  list_constants(plan, false, lister);
}

void plan_list_fields(const Plan *plan, void (*visit)(const Field *field, void *data), void *data) {
  list_fields(plan, (Lister){visit, data});
}

static inline void pack_bytes(Plan *plan, const void *bytes, size_t size) {
  if (plan->value_bytes + size <= MAX_VALUE_BYTES)
    memcpy(plan->values + plan->value_bytes, bytes, size);
  plan->value_bytes += size;
}

static inline void pack_field(const Field *field, void *data) {
  Plan *plan = data;
  if (field->element)
    pack_bytes(plan, &field->element->value, constant_bytes(field->element->dtype));
  else if (plan->wide)
    pack_bytes(plan, &field->number, 8);
  else
    pack_bytes(plan, &(uint32_t){(uint32_t)field->number}, 4);
}

bool plan_pack_values(Plan *plan) {
  plan->value_bytes = 0;
  list_fields(plan, (Lister){pack_field, plan});
  /* The struct is aligned to 8 bytes, and its size must match. */
  if (plan->value_bytes % 8) pack_bytes(plan, &(uint32_t){0}, 4);
  return plan->value_bytes <= MAX_VALUE_BYTES;
}
