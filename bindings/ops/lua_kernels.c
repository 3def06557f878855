/* What the Lua kernels of bindings/lib need of Lua's internals and of the engine. */
#include "binding.h"
#include "module/library.h"

extern const char embedded_kernels_array_narrow_cl[];

static int narrow_source(Call *call) {
  lua_pushstring(call->L, embedded_kernels_array_narrow_cl);
  return 1;
}

static int is_lua_function(Call *call) {
  lua_pushboolean(call->L, lua_isfunction(call->L, 1) && !lua_iscfunction(call->L, 1));
  return 1;
}

/* (function, position from 1) */
static int upvalue(Call *call) {
  if (!lua_getupvalue(call->L, 1, (int)lua_tointeger(call->L, 2))) lua_pushnil(call->L);
  return 1;
}

static int name_of(Call *call) {
  lua_pushstring(call->L, function_name(call->L, 1));
  return 1;
}

static int context_key(Call *call) {
  lua_pushlightuserdata(call->L, call_context(call));
  return 1;
}

/* (whether the kernel is checked) gives whether its loops must be bounded, or raises. */
static int bounds_loops(Call *call) {
  need_source(call);
  if (call->state->forbid_source && !lua_toboolean(call->L, 1))
    raise_error(call, "the host has forbidden kernels without checks");
  lua_pushboolean(call->L, call->state->forbid_source);
  return 1;
}

static int report(Call *call) {
  clune_array *record = check_array(call, 1, "the record");
  const char *messages = check_string(call, 2, "the messages", NULL);
  ENGINE(call, clune_report(record, messages));
  return 0;
}

/* (name, source, loops, the result's dtype, a list of the operands' dtypes, operand...) */
static int apply_function(Call *call) {
  enum { DTYPES = 5 };
  clune_dtype inputs[CLUNE_MAX_FUNCTION_INPUTS];
  clune_operand operands[CLUNE_MAX_FUNCTION_INPUTS];
  clune_function_desc desc = {check_string(call, 1, "the name", NULL),
                              check_string(call, 2, "the source", NULL),
                              inputs,
                              check_list(call, DTYPES, "the dtypes"),
                              check_dtype(call, 4),
                              lua_toboolean(call->L, 3)};
  for (int k = 0; k < (int)desc.input_count && k < CLUNE_MAX_FUNCTION_INPUTS; k++) {
    lua_rawgeti(call->L, DTYPES, k + 1);
    inputs[k] = clune_dtype_named(lua_tostring(call->L, -1));
    lua_pop(call->L, 1);
    operands[k] = check_operand(call, DTYPES + 1 + k, "an input");
  }
  clune_context *context = call_context(call);
  clune_array **result = push_array(call);
  ENGINE(call, clune_apply_function(context, &desc, operands, result));
  return 1;
}

static int call_operation(Call *call) {
  return run_composite_method(call, "Called");
}

TOPIC(lua_kernels) = {
    {"is_lua_function", is_lua_function, 1, INTERNAL},
    {"narrow_source", narrow_source, 0, INTERNAL},
    {"upvalue", upvalue, 2, INTERNAL},
    {"name_of", name_of, 1, INTERNAL},
    {"context_key", context_key, 0, INTERNAL},
    {"bounds_loops", bounds_loops, 1, INTERNAL},
    {"report", report, 2, INTERNAL},
    {"apply_function", apply_function, ANY_COUNT, INTERNAL},
    {"map", call_operation, ANY_COUNT, INTERNAL},
    {"reduce", call_operation, ANY_COUNT, INTERNAL},
    {"scan", call_operation, ANY_COUNT, INTERNAL},
    {NULL},
};
