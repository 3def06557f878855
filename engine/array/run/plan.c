/* The geometry of a plan: its axes, and how each port is reached. */
#include "array/run/plan.h"

#include "array/run/plan_key.h"

#include <stdlib.h>
#include <string.h>

/* Fewer neighbours than this may be so by chance, which must not make a new key. */
enum { LEAST_RUN = 5 };

void plan_start(Plan *plan, clune_context *context) {
  plan->context = context;
  plan->used = (Extent){0};
  plan->wide = plan->has_totals = false;
  plan->input_count = 0;
}

static unsigned border_axes(const Plan *plan, const Port *port) {
  return port->border == NONE ? 0 : plan->borders[port->border].axes;
}

static bool can_join(const Plan *plan, const Part *part, int outer, int inner) {
  if (plan->has_totals && inner == part->shape.ndim - 1) return false;
  for (int k = part->first_port; k < part->end_port; k++) {
    const Port *port = &plan->ports[k];
    if (border_axes(plan, port) & (1u << outer | 1u << inner)) return false;
    if (port->strides[outer] != port->strides[inner] * part->shape.dims[inner]) return false;
  }
  return true;
}

static void move_axis(Plan *plan, Port *port, int from, int to) {
  port->strides[to] = port->strides[from];
  if (!(border_axes(plan, port) >> from & 1)) return;
  PortBorder *border = &plan->borders[port->border];
  border->axes = (border->axes & ~(1u << from)) | 1u << to;
  border->shift[to] = border->shift[from];
  border->extent[to] = border->extent[from];
}

static void join_axes(Plan *plan, Part *part) {
  int kept = 0;
  for (int axis = 1; axis < part->shape.ndim; axis++) {
    int64_t length = part->shape.dims[axis];
    if (!can_join(plan, part, kept, axis)) part->shape.dims[++kept] = 1;
    part->shape.dims[kept] *= length;
    for (int k = part->first_port; kept < axis && k < part->end_port; k++)
      move_axis(plan, &plan->ports[k], axis, kept);
  }
  if (part->shape.ndim) part->shape.ndim = kept + 1;
}

static bool is_far(int64_t place) {
  return place > INT32_MAX - 64;
}

static bool needs_wide(const Plan *plan, const Part *part, const Port *port) {
  const PortBorder *border = port_border(plan, port);
  int64_t reach = llabs(port->offset);
  for (int axis = 0; axis < part->shape.ndim; axis++) {
    bool bordered = border && border->axes >> axis & 1;
    reach +=
        llabs(port->strides[axis]) * ((bordered ? border->extent : part->shape.dims)[axis] - 1);
    if (bordered && is_far(2 * (2 * border->extent[axis] + llabs(border->shift[axis]))))
      return true;
  }
  return is_far(reach);
}

static Access choose_access(const Plan *plan, const Part *part, const Port *port) {
  bool dense = port->border == NONE, uniform = dense;
  int64_t stride = 1;
  for (int axis = part->shape.ndim - 1; axis >= 0; axis--) {
    dense &= port->strides[axis] == stride;
    uniform &= port->strides[axis] == 0;
    stride *= part->shape.dims[axis];
  }
  if (dense && !plan->has_totals) return ACCESS_DENSE;
  if (uniform) return ACCESS_UNIFORM;
  int64_t inner = port->strides[part->shape.ndim - 1];
  return inner == 1 ? ACCESS_ROW : inner == 0 ? ACCESS_REPEAT : ACCESS_STRIDED;
}

static bool is_aligned(const Plan *plan, const Part *part, const Port *port) {
  int64_t places = port->offset;
  if (port->access == ACCESS_ROW) {
    int last = part->shape.ndim - 1;
    if (!part->rows_fit || border_axes(plan, port) >> last) return false;
    for (int axis = 0; axis < last; axis++) places |= port->strides[axis];
  } else if (port->access != ACCESS_DENSE) {
    return false;
  }
  return (places & (plan->width - 1)) == 0;
}

/* Only ports of one memory share, so that a chance likeness of two arrays makes no new key. */
static short find_track(const Plan *plan, const Part *part, int index) {
  const Port *port = &plan->ports[index];
  for (int k = part->first_port; port->access >= ACCESS_ROW && k < index; k++) {
    const Port *other = &plan->ports[k];
    if (other->track == k && other->memory == port->memory &&
        (other->border == NONE) == (port->border == NONE) && other->access == port->access &&
        !memcmp(other->strides, port->strides, (size_t)part->shape.ndim * sizeof(int64_t)))
      return (short)k;
  }
  return (short)index;
}

/* The load that lies `gap` elements from another, or NONE. */
static int find_neighbour(const Plan *plan, const Part *part, const Port *port, int gap) {
  for (int k = part->first_port; k < part->first_output; k++) {
    const Port *other = &plan->ports[k];
    if (other->offset == port->offset + gap && other->memory == port->memory &&
        other->access == port->access && other->border == NONE &&
        (port->access == ACCESS_DENSE || other->track == port->track))
      return k;
  }
  return NONE;
}

/* The taps of a filter then share an address, and on a GPU their loads. */
static void find_runs(Plan *plan, const Part *part) {
  for (int head = part->first_port; head < part->first_output; head++) {
    const Port *port = &plan->ports[head];
    if (!port_is_contiguous(port) || port->border != NONE || dtype_is_complex(port->dtype) ||
        port->run || find_neighbour(plan, part, port, LEAST_RUN - 1) == NONE ||
        find_neighbour(plan, part, port, -1) != NONE)
      continue;
    int members[MAX_PORTS + 1], length = 0;
    while ((members[length] = find_neighbour(plan, part, port, length)) != NONE) length++;
    for (int k = 0; length >= LEAST_RUN && k < length; k++) {
      plan->ports[members[k]].head = (unsigned char)head;
      plan->ports[members[k]].distance = (unsigned char)k;
      plan->ports[members[k]].run = (unsigned char)length;
    }
  }
}

static void choose_accesses(Plan *plan, Part *part) {
  part->by_coordinates = plan->has_totals;
  for (int k = part->first_port; k < part->end_port; k++) {
    plan->ports[k].access = (unsigned char)choose_access(plan, part, &plan->ports[k]);
    plan->ports[k].track = find_track(plan, part, k);
    plan->ports[k].distance = plan->ports[k].run = 0;
    part->by_coordinates |= plan->ports[k].access >= ACCESS_ROW;
  }
  if (!plan->has_totals && part->first_output - part->first_port >= LEAST_RUN)
    find_runs(plan, part);
}

void plan_finish_part(Plan *plan) {
  Part *part = &plan->parts[plan->used.parts - 1];
  part->size = shape_size(&part->shape);
  join_axes(plan, part);
  choose_accesses(plan, part);
  plan->wide |= is_far(part->size);
  for (int k = part->first_port; k < part->end_port; k++)
    plan->wide |= needs_wide(plan, part, &plan->ports[k]);
  for (int k = 0; k < plan->used.lookups; k++) plan->wide |= is_far(plan->lookups[k].reach);
}

void plan_set_width(Plan *plan, int width, bool unaligned, bool by_rows) {
  /* A CPU loads vectors from anywhere at the same speed, so alignment would only cost compiles. */
  bool may_align = !unaligned && width > 1 && plan->context->traits.gpu_shaped;
  plan->width = width;
  for (Part *part = plan->parts; part < plan->parts + plan->used.parts; part++) {
    int ndim = part->shape.ndim;
    int64_t row = ndim ? part->shape.dims[ndim - 1] : 1;
    /* A row's last vector steps back, which takes less to build than a loop over its lanes. */
    part->by_rows = by_rows && row >= width;
    part->by_coordinates |= part->by_rows;
    part->rows_fit =
        !part->by_coordinates || ndim == 1 || width == 1 || (may_align && row % width == 0);
    bool has_run = false, has_border = false;
    for (Port *port = plan->ports + part->first_port; port < plan->ports + part->end_port; port++) {
      port->aligned = may_align && is_aligned(plan, part, port);
      has_run |= port->run > 0;
      has_border |= port->border != NONE;
    }
    part->is_whole =
        may_align && !has_border && !plan->has_totals && row % width == 0 && (ndim > 1 || has_run);
  }
}

bool plan_has_room(const Plan *plan, size_t own_bytes) {
  return own_bytes + plan->value_bytes + (size_t)plan->used.memories * sizeof(cl_mem) <=
         plan->context->traits.argument_bytes;
}

bool plan_seal(Plan *plan, size_t own_bytes) {
  plan_write_key(plan);
  return plan_pack_values(plan) && plan_has_room(plan, own_bytes);
}
