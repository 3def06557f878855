#include "array/run/map.h"

#include "array/run/codegen.h"
#include "array/run/launch.h"

#include <stdlib.h>

extern const char embedded_array_map_cl[];

enum {
  GPU_GROUP = 256,
  GPU_VECTOR_BYTES = 16,
  GPU_SCALAR_ITEMS = 4, /* loads in flight for each item, where vectors cannot be used */
  GPU_TILE_LANES = 8,   /* neighbours along a row: one 32-byte sector of floats */
  GPU_LONG_STEPS = 64,  /* from here on an item has enough to do with one element */
  GPU_FEW_ELEMENTS = 1 << 17,
  CPU_WIDTH = 8,
  CPU_LEAST_WORK = 1 << 17, /* elements times steps, to be worth another core */
  CPU_CHUNK_MULTIPLE = 64,
  CPU_CHUNKS_PER_UNIT = 4,
  CPU_TILE_ROWS = 16, /* one cache line of floats */
  LEAST_TILED_SIDE = 256
};

/* Row by row, a transposed port would use one element of each cache line that it touches. */
static bool suits_tiles(const Plan *plan, const Part *part) {
  int last = part->shape.ndim - 1;
  if (last < 1 || part->shape.dims[last] < LEAST_TILED_SIDE) return false;
  if (plan->context->traits.gpu_shaped && plan->context->traits.max_group < GPU_GROUP) return false;
  for (int k = part->first_port; k < part->end_port; k++) {
    const Port *port = &plan->ports[k];
    if (!port_is_index(port) && llabs(port->strides[last - 1]) == 1 &&
        llabs(port->strides[last]) > 1)
      return part->shape.dims[last - 1] >= CPU_TILE_ROWS;
  }
  return false;
}

static bool is_long(const Plan *plan) {
  return plan->used.steps > GPU_LONG_STEPS * plan->used.parts;
}

static int gpu_vector_width(const Plan *plan) {
  if (is_long(plan) && plan->parts[0].size < GPU_FEW_ELEMENTS) return 1;
  size_t widest = 2;
  for (int k = 0; k < plan->used.memories; k++)
    if (dtype_size(plan->memories[k].dtype) > widest) widest = dtype_size(plan->memories[k].dtype);
  return (int)(GPU_VECTOR_BYTES / widest);
}

static bool takes_whole_vectors(const Plan *plan) {
  for (const Part *part = plan->parts; part < plan->parts + plan->used.parts; part++)
    for (const Port *port = plan->ports + part->first_port; port < plan->ports + part->end_port;
         port++) {
      bool repeats =
          port->access == ACCESS_UNIFORM || (port->access == ACCESS_REPEAT && part->rows_fit);
      if (!port->aligned && !repeats && !port_is_index(port) &&
          !port_shares_vectors(plan, part, port))
        return false;
    }
  return true;
}

static size_t own_bytes(const Map *map) {
  return sizeof(cl_uint) * (size_t)(map->plan->used.parts + 4) +
         (map->rim ? sizeof(cl_mem) + sizeof(Gaps) : 0);
}

bool map_arrange(const Map *map) {
  Plan *plan = map->plan;
  bool gpu = plan->context->traits.gpu_shaped;
  plan_set_width(plan, gpu ? gpu_vector_width(plan) : CPU_WIDTH, false, !gpu);
  /* A GPU moves 16 aligned bytes an item, or else single elements with neighbours side by side. */
  if (gpu && plan->width > 1 && !takes_whole_vectors(plan)) plan_set_width(plan, 1, false, false);
  return plan_seal(plan, own_bytes(map));
}

bool map_can_carry(const Map *map) {
  return riders_suit(map->plan) &&
         plan_has_room(map->plan, own_bytes(map) + riders_argument_bytes());
}

static int items_of(const Plan *plan) {
  return plan->width == 1 && !is_long(plan) ? GPU_SCALAR_ITEMS : 1;
}

/* Has no padding, since it is compared byte by byte. */
typedef struct MapKey {
  uint16_t tiled; /* a bit for each part */
  uint8_t ordered : 4, carries : 4, rim_bytes;
} MapKey;

typedef struct Assembly {
  const Plan *plan;
  MapKey key;
} Assembly;

static Assembly assemble(const Map *map) {
  Assembly assembly = {
      map->plan,
      {0, map->ordered, map->carrier != NULL, map->rim ? (uint8_t)map->rim->element_bytes : 0}};
  for (int k = 0; k < map->plan->used.parts; k++)
    assembly.key.tiled |= (uint16_t)(suits_tiles(map->plan, &map->plan->parts[k]) << k);
  return assembly;
}

static bool is_first_store_of_step(const Plan *plan, const Part *part, int port) {
  for (int k = part->first_output; k < port; k++)
    if (plan->ports[k].step == plan->ports[port].step) return false;
  return true;
}

static void copy_results(const Plan *plan, const Part *part, const char *to, const char *from,
                         Text *text) {
  for (int k = part->first_output; k < part->end_port; k++)
    text_format(text, "  %sv%d = %sv%d;\n", to, plan->ports[k].step, from, plan->ports[k].step);
}

static void declare_results(const Plan *plan, const Part *part, Text *text) {
  for (int k = part->first_output; k < part->end_port; k++)
    if (is_first_store_of_step(plan, part, k))
      text_format(text, "  %s v%d;\n", dtype_kernel_type(plan->ports[k].dtype, plan->width).text,
                  plan->ports[k].step);
}

static void open_function(const Part *part, const char *head, const char *tail, Text *text) {
  text_format(text, "FUSED_INLINE %s(FUSED_PARAMS, %s%s) {\n", head,
              part->by_rows ? "const FusedAt at" : "Index i", tail);
  if (!part->by_rows)
    text_add(text,
             "  const bool whole = false;\n  const FusedAt at = fused_locate(FUSED_ARGS, i);\n");
}

static void write_part_functions(const Plan *plan, const Part *part, Text *text) {
  text_add(text, "typedef struct {\n");
  declare_results(plan, part, text);
  text_add(text, "} Results;\n");
  open_function(part, "Results fused_compute", "", text);
  codegen_compute(plan, part, text);
  text_add(text, "  Results results;\n");
  copy_results(plan, part, "results.", "", text);
  text_add(text, "  return results;\n}\n");
  open_function(part, "void fused_store", ", const Results results", text);
  declare_results(plan, part, text);
  copy_results(plan, part, "", "results.", text);
  if (!part->by_rows) codegen_deliver(plan, part, part->first_output, part->end_port, text);
  for (int k = part->first_output; part->by_rows && k < part->end_port; k++)
    codegen_store(plan, part, k, codegen_variable(plan->ports[k].step).text, text);
  text_add(text, "}\n");
}

static void write_part(const Assembly *assembly, int index, Text *text) {
  static const char *const own_names[] = {"fused_locate", "fused_compute", "fused_store",
                                          "Results",      "map_items",     "map_part"};
  const Plan *plan = assembly->plan;
  int tile = plan->context->traits.gpu_shaped ? GPU_TILE_LANES : CPU_TILE_ROWS;
  for (size_t k = 0; k < COUNT_OF(own_names); k++)
    text_format(text, "#undef %s\n#define %s %s%d\n", own_names[k], own_names[k], own_names[k],
                index);
  text_format(text, "#undef TILE\n#define TILE %d\n#undef BY_ROWS\n#define BY_ROWS %d\n",
              assembly->key.tiled >> index & 1 ? tile : 0, plan->parts[index].by_rows);
  codegen_part(plan, index, text);
  write_part_functions(plan, &plan->parts[index], text);
  text_add(text, embedded_array_map_cl);
}

static const Port *target_of(const Plan *plan) {
  return &plan->ports[plan->parts[0].first_output];
}

/* Part k has the groups from starts[k] to starts[k + 1], and the rim those before them all. */
static void write_kernel(const Assembly *assembly, Text *text) {
  int parts = assembly->plan->used.parts, target = target_of(assembly->plan)->memory;
  text_format(text,
              "typedef struct {\n  uint chunk, starts[%d];\n} Shares;\n"
              "kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void\n"
              "elementwise(FUSED_PARAMS, const Shares shares%s%s) {\n"
              "  const uint group = get_group_id(0);\n",
              parts + 1,
              assembly->key.rim_bytes ? ", global const GapUnit *from, const Gaps gaps" : "",
              assembly->key.carries ? ", const Riders riders, global uint *ticket" : "");
  if (assembly->key.carries) text_add(text, "  local uint last;\n");
  if (assembly->key.rim_bytes)
    text_format(text,
                "  if (group < shares.starts[0])\n"
                "    copy_gaps(from, (global GapUnit *)fused_memory%d, gaps, group);\n  else\n",
                target);
  for (int k = 0; k < parts; k++) {
    if (assembly->key.ordered)
      text_format(text,
                  "  for (uint group = shares.starts[%d]; group < shares.starts[%d]; group++)\n", k,
                  k + 1);
    else if (k < parts - 1)
      text_format(text, "  if (group < shares.starts[%d])\n", k + 1);
    text_format(text, "    map_part%d(FUSED_ARGS, group - shares.starts[%d], shares.chunk);\n", k,
                k);
    if (k < parts - 1)
      text_add(text, assembly->key.ordered ? "  if (GROUP > 1) barrier(CLK_GLOBAL_MEM_FENCE);\n"
                                           : "  else\n");
  }
  if (assembly->key.carries)
    text_format(text, "  ride(riders, (global Unit *)fused_memory%d, ticket, &last);\n", target);
  text_add(text, "}\n");
}

static void write_map(Text *text, const void *data) {
  const Assembly *assembly = data;
  const Plan *plan = assembly->plan;
  codegen_prelude(plan, text);
  if (plan->context->traits.gpu_shaped) text_format(text, "#define ITEMS %d\n", items_of(plan));
  for (int k = 0; k < plan->used.parts; k++) write_part(assembly, k, text);
  if (assembly->key.rim_bytes) gaps_write_source(plan->context, assembly->key.rim_bytes, text);
  if (assembly->key.carries) riders_write_source(dtype_size(target_of(plan)->dtype), text);
  write_kernel(assembly, text);
}

static KernelRecipe recipe_of(const Assembly *assembly) {
  return (KernelRecipe){.name = "elementwise",
                        .key = &assembly->key,
                        .key_size = sizeof assembly->key,
                        .group = assembly->plan->context->traits.gpu_shaped ? GPU_GROUP : 1,
                        .write = write_map,
                        .data = assembly};
}

void map_write_source(const Map *map, Text *text) {
  Assembly assembly = assemble(map);
  KernelRecipe recipe = recipe_of(&assembly);
  kernel_write_source(map->plan->context, &recipe, text);
}

static int64_t cpu_chunk(const Plan *plan) {
  int64_t size = 0, least = CPU_LEAST_WORK * plan->used.parts / plan->used.steps;
  for (int k = 0; k < plan->used.parts; k++) size += plan->parts[k].size;
  int64_t share =
      divide_up(size, (int64_t)plan->context->traits.compute_units * CPU_CHUNKS_PER_UNIT);
  if (share > INT32_MAX / 2) share = INT32_MAX / 2;
  return divide_up(share > least ? share : least, CPU_CHUNK_MULTIPLE) * CPU_CHUNK_MULTIPLE;
}

static int64_t groups_of(const Plan *plan, const Part *part, bool tiled, int64_t group,
                         int64_t chunk) {
  bool gpu = plan->context->traits.gpu_shaped;
  if (!tiled) return divide_up(part->size, gpu ? group * plan->width * items_of(plan) : chunk);
  int64_t columns = part->shape.dims[part->shape.ndim - 1], rows = part->size / columns;
  if (!gpu) return divide_up(rows, CPU_TILE_ROWS);
  int64_t lanes = group < GPU_TILE_LANES ? group : GPU_TILE_LANES;
  return divide_up(rows, group / lanes) * divide_up(columns, lanes * items_of(plan));
}

clune_status map_launch(const Map *map) {
  const Plan *plan = map->plan;
  Assembly assembly = assemble(map);
  KernelRecipe recipe = recipe_of(&assembly);
  Kernel *kernel = NULL;
  TRY(plan_kernel(plan, &recipe, &kernel));
  cl_uint shares[MAX_PARTS + 2], *starts = shares + 1;
  shares[0] = (cl_uint)cpu_chunk(plan);
  starts[0] = map->rim ? (cl_uint)gaps_groups(plan->context, map->rim, kernel) : 0;
  for (int k = 0; k < plan->used.parts; k++)
    starts[k + 1] =
        starts[k] + (cl_uint)groups_of(plan, &plan->parts[k], assembly.key.tiled >> k & 1,
                                       (int64_t)kernel->group, shares[0]);
  Argument arguments[3] = {{(size_t)(plan->used.parts + 2) * sizeof(cl_uint), shares}};
  if (map->rim) {
    arguments[1] = MEMORY_ARGUMENT(map->rim->from->block->memory);
    arguments[2] = ARGUMENT(map->rim->gaps);
  }
  size_t count = map->rim ? 3 : 1, groups = map->ordered ? 1 : starts[plan->used.parts];
  if (!map->carrier) return fusion_launch(plan, kernel, arguments, count, groups);
  map->carrier->target = plan->memories[target_of(plan)->memory].handle;
  fusion_hold(plan, kernel, arguments, count, groups, &map->carrier->launch);
  return CLUNE_OK;
}
