/* cl.map, cl.reduce and cl.scan, and calling what they make. */
#include "binding.h"
#include "kernel/defines.h"
#include "module/library.h"
#include "ops/axes.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_INPUT = 2 };

static void release_operation(void *handle) {
  clune_operation_release(handle);
}

static BindingFunction call_operation, describe, read_field;

static const FunctionRow operation_methods[] = {
    {"__call", call_operation, ANY_COUNT}, {"__tostring", describe, ANY_COUNT}, {NULL}};
static const char *const operation_fields[] = {"name", NULL};
static const ObjectType operation_type = {.name = "operation",
                                          .release = release_operation,
                                          .methods = operation_methods,
                                          .field = read_field,
                                          .field_names = operation_fields};

/* A neutral value may be written as an integer or a boolean instead of code. */
static const char *read_neutral(Call *call, int options) {
  if (!push_option(call, options, "neutral")) return NULL;
  if (lua_isboolean(call->L, -1)) return lua_toboolean(call->L, -1) ? "true" : "false";
  if (lua_isinteger(call->L, -1)) return lua_pushfstring(call->L, "%I", lua_tointeger(call->L, -1));
  if (type_at(call, -1) != LUA_TSTRING)
    raise_type(call, -1, "option 'neutral'", "code such as '-INFINITY', an integer or a boolean");
  return check_string(call, -1, "option 'neutral'", NULL);
}

static bool has_lua_functions(Call *call) {
  if (call->variant == CLUNE_OPERATION_MAP) return type_at(call, 1) == LUA_TFUNCTION;
  if (type_at(call, 1) != LUA_TTABLE) return false;
  lua_pushliteral(call->L, "combine");
  bool found = lua_rawget(call->L, 1) == LUA_TFUNCTION;
  lua_pop(call->L, 1);
  return found;
}

static int make_operation(Call *call) {
#define COMMON_KEYS "inputs", "preamble", "defines", "name"
#define FOLD_KEYS COMMON_KEYS, "type", "map", "combine", "neutral"
  static const char *const keys[][11] = {[CLUNE_OPERATION_MAP] = {COMMON_KEYS, "outputs", "body"},
                                         [CLUNE_OPERATION_REDUCE] = {FOLD_KEYS},
                                         [CLUNE_OPERATION_SCAN] = {FOLD_KEYS, "segment", "store"}};
  if (has_lua_functions(call)) return run_composite_method(call, "Extended");
  need_source(call);
  if (given(call, 2)) raise_error(call, "takes options only with Lua functions");
  if (type_at(call, 1) != LUA_TTABLE) raise_type(call, 1, "the description", "a table");
  int options = check_options(call, 1, keys[call->variant]);
  clune_operation_desc desc = {.kind = (clune_operation_kind)call->variant};
  const struct {
    const char *key, **text;
  } fields[] = {{"name", &desc.name},       {"preamble", &desc.preamble}, {"inputs", &desc.inputs},
                {"outputs", &desc.outputs}, {"body", &desc.body},         {"type", &desc.type},
                {"map", &desc.map},         {"combine", &desc.combine},   {"store", &desc.store},
                {"segment", &desc.segment}};
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
    *fields[i].text = option_string(call, options, fields[i].key, NULL);
  desc.neutral = read_neutral(call, options);
  desc.defines = read_defines(call, options, &desc.define_count);
  clune_context *context = call_context(call);
  void **handle = push_object(call, &operation_type);
  clune_operation *operation = NULL;
  ENGINE(call, clune_operation_new(context, &desc, &operation));
  *handle = operation;
  return 1;
}

typedef struct Inputs {
  clune_operation *operation;
  const clune_operation_info *info;
  clune_operand operands[CLUNE_MAX_OPERATION_INPUTS];
  int ndim; /* of the shape that the operation runs over */
  int options_index;
} Inputs;

static clune_operand read_input(Call *call, int index, const clune_operation_variable *input) {
  char what[80];
  snprintf(what, sizeof what, "input '%s'", input->name);
  if (input->writable) return clune_array_operand(check_target(call, index, what));
  clune_scalar number;
  if (!input->pointer && to_scalar(call, index, &number)) return clune_scalar_operand(number);
  return clune_array_operand(check_array_as(call, index, what, input->dtype));
}

static void read_inputs(Call *call, Inputs *inputs) {
  const clune_operation_info *info = inputs->info;
  int wanted = (int)info->input_count, got = call->count - 1;
  inputs->options_index = FIRST_INPUT + wanted;
  bool has_options = info->kind != CLUNE_OPERATION_MAP && got == wanted + 1 &&
                     type_at(call, inputs->options_index) != LUA_TUSERDATA;
  if (got - has_options != wanted)
    raise_error(call, "expected %d input%s, got %d", wanted, wanted == 1 ? "" : "s", got);
  for (int k = 0; k < wanted; k++)
    inputs->operands[k] = read_input(call, FIRST_INPUT + k, &info->inputs[k]);
  clune_shape shape;
  ENGINE(call,
         clune_operation_shape(inputs->operation, inputs->operands, info->input_count, &shape));
  inputs->ndim = shape.ndim;
}

static int call_map(Call *call, const Inputs *inputs) {
  int count = (int)inputs->info->result_count;
  clune_array **places[CLUNE_MAX_OPERATION_OUTPUTS], *results[CLUNE_MAX_OPERATION_OUTPUTS];
  luaL_checkstack(call->L, count + LUA_MINSTACK, NULL);
  for (int k = 0; k < count; k++) places[k] = push_array(call);
  ENGINE(call, clune_operation_map(inputs->operation, inputs->operands, inputs->info->input_count,
                                   results));
  for (int k = 0; k < count; k++) *places[k] = results[k];
  return count;
}

static int call_reduce(Call *call, const Inputs *inputs) {
  static const char *const keys[] = {"axis", "keepdims", NULL};
  clune_axes axes;
  clune_reduce_desc desc = {0};
  int options = check_options(call, inputs->options_index, keys);
  bool as_array = read_reduced_axes(call, options, inputs->ndim, &axes, &desc);
  clune_array **result = push_array(call);
  ENGINE(call, clune_operation_reduce(inputs->operation, inputs->operands,
                                      inputs->info->input_count, &desc, result));
  if (as_array || inputs->info->components) return 1;
  clune_scalar value;
  ENGINE(call, clune_get(*result, 0, &value));
  clune_array_release(*result);
  *result = NULL;
  push_scalar(call, value);
  return 1;
}

static int call_scan(Call *call, const Inputs *inputs) {
  static const char *const keys[] = {"axis", "exclusive", "out", NULL};
  int options = check_options(call, inputs->options_index, keys), axis = 0;
  clune_scan_desc desc = {0};
  read_scan_options(call, options, inputs->ndim, &axis, &desc);
  int count = (int)inputs->info->result_count;
  clune_array **result = !count || push_option(call, options, "out") ? NULL : push_array(call);
  ENGINE(call, clune_operation_scan(inputs->operation, inputs->operands, inputs->info->input_count,
                                    &desc, result));
  return count;
}

static int call_operation(Call *call) {
  Inputs inputs = {check_object(call, 1, &operation_type)};
  inputs.info = clune_operation_describe(inputs.operation);
  call->name = inputs.info->name;
  read_inputs(call, &inputs);
  if (inputs.info->kind == CLUNE_OPERATION_MAP) return call_map(call, &inputs);
  return (inputs.info->kind == CLUNE_OPERATION_REDUCE ? call_reduce : call_scan)(call, &inputs);
}

static int describe(Call *call) {
  const clune_operation_info *info =
      clune_operation_describe(check_object(call, 1, &operation_type));
  lua_pushfstring(call->L, "operation %s(", info->name);
  for (size_t k = 0; k < info->input_count; k++) {
    lua_pushfstring(call->L, "%s%s", k ? ", " : "", info->inputs[k].name);
    lua_concat(call->L, 2);
  }
  lua_pushliteral(call->L, ")");
  lua_concat(call->L, 2);
  return 1;
}

static int read_field(Call *call) {
  const clune_operation_info *info =
      clune_operation_describe(check_object(call, 1, &operation_type));
  if (strcmp(lua_tostring(call->L, 2), "name") != 0) return 0;
  lua_pushstring(call->L, info->name);
  return 1;
}

TOPIC(operation) = {
    {"map", make_operation, 2, FUNCTION, CLUNE_OPERATION_MAP},
    {"reduce", make_operation, 2, FUNCTION, CLUNE_OPERATION_REDUCE},
    {"scan", make_operation, 2, FUNCTION, CLUNE_OPERATION_SCAN},
    {NULL},
};
