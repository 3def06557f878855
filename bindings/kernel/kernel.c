/* cl.kernel, cl.program and cl.scratch, and launching. */
#include "kernel/kernel.h"
#include "binding.h"
#include "kernel/description.h"

#include <stdlib.h>
#include <string.h>

#define SCRATCH_METATABLE "clune.scratch"

enum { ARGUMENTS_ON_STACK = 24, FIRST_ARGUMENT = 3 };

static void release_kernel(void *handle) {
  clune_kernel_release(handle);
}

static void release_program(void *handle) {
  clune_program_release(handle);
}

static BindingFunction launch, set_constant, describe, read_field;

static const FunctionRow kernel_methods[] = {{"__call", launch, ANY_COUNT},
                                             {"__tostring", describe, ANY_COUNT},
                                             {"constant", set_constant, 3},
                                             {NULL}};
static const char *const kernel_fields[] = {"name", "log", "max_group", NULL};
static const ObjectType kernel_type = {.name = "kernel",
                                       .release = release_kernel,
                                       .methods = kernel_methods,
                                       .field = read_field,
                                       .field_names = kernel_fields};
static const ObjectType program_type = {.name = "program", .release = release_program};

clune_kernel *to_kernel(Call *call, int index) {
  return to_object(call, index, &kernel_type);
}

/* From the number or list on top of the stack. */
static clune_extent read_extent(Call *call, const char *what) {
  int64_t sizes[CLUNE_MAX_AXES] = {0};
  int count = check_integers(call, -1, what, sizes);
  if (count < 1 || count > 3) raise_error(call, "%s needs 1 to 3 sizes, got %d", what, count);
  return (clune_extent){count, {sizes[0], sizes[1], sizes[2]}};
}

static _Noreturn void refuse_launch_key(Call *call, const char *key) {
  static const char *const keys[] = {"group", "offset", "round", "grid", "block", "shared", NULL};
  const char *nearest = nearest_name(key, keys);
  if (nearest) raise_error(call, "unknown launch option '%.60s'; did you mean '%s'?", key, nearest);
  raise_error(call,
              "unknown launch option '%.60s'; there are group, offset, round, grid, block "
              "and shared",
              key);
}

static void read_launch_option(Call *call, const char *key, clune_launch_desc *desc) {
  if (strcmp(key, "group") == 0 || strcmp(key, "block") == 0) {
    if (desc->group.ndim) raise_error(call, "the launch has both 'group' and 'block'");
    desc->group = read_extent(call, *key == 'g' ? "'group'" : "'block'");
  } else if (strcmp(key, "round") == 0) {
    desc->round = check_bool(call, -1, "'round'");
  } else if (strcmp(key, "grid") == 0) {
    desc->grid = read_extent(call, "'grid'");
  } else if (strcmp(key, "offset") == 0) {
    desc->offset = read_extent(call, "'offset'");
  } else if (strcmp(key, "shared") == 0) {
    desc->shared_bytes = (size_t)check_integer_in(call, -1, "'shared'", 0, INT32_MAX);
  } else {
    refuse_launch_key(call, key);
  }
}

static void read_launch_table(Call *call, clune_launch_desc *desc) {
  lua_State *L = call->L;
  lua_Integer last = 0;
  for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) {
    if (lua_type(L, -2) == LUA_TSTRING) {
      read_launch_option(call, lua_tostring(L, -2), desc);
      continue;
    }
    lua_Integer axis = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (axis < 1 || axis > 3) raise_error(call, "the launch takes 1 to 3 sizes");
    desc->items.dims[axis - 1] = check_integer(call, -1, "a size of the launch");
    desc->items.ndim++;
    if (axis > last) last = axis;
  }
  if (last != desc->items.ndim) raise_error(call, "a size of the launch is nil");
}

static clune_launch_desc read_launch(Call *call) {
  clune_launch_desc desc = {0};
  if (type_at(call, 2) == LUA_TNUMBER)
    desc.items = (clune_extent){1, {check_integer(call, 2, "the launch")}};
  else if (type_at(call, 2) == LUA_TTABLE)
    read_launch_table(call, &desc);
  else
    raise_type(call, 2, "the launch, which comes first,", "a number of items or a table");
  return desc;
}

static _Noreturn void refuse_argument(Call *call, int index, const clune_parameter *parameter) {
  static const char *const needs[] = {[CLUNE_PARAMETER_POINTER] = "an array",
                                      [CLUNE_PARAMETER_LOCAL] = "cl.scratch(bytes)",
                                      [CLUNE_PARAMETER_VALUE] = "a number"};
  const char *need = needs[parameter->kind];
  bool value = parameter->kind == CLUNE_PARAMETER_VALUE;
  if (value && parameter->width > 1) need = "a list of numbers";
  if (value && parameter->dtype == CLUNE_AUTO) need = "a string from string.pack";
  raise_error(call, "parameter '%s' (%s%s) needs %s, got %s", parameter->name, parameter->type,
              value ? "" : " *", need, push_description(call, index));
}

static clune_argument read_vector(Call *call, int index, const clune_parameter *parameter) {
  lua_State *L = call->L;
  index = lua_absindex(L, index);
  size_t count = lua_rawlen(L, index);
  if (count != (size_t)parameter->width)
    raise_error(call, "parameter '%s' (%s) needs a list of %d numbers, got %zu", parameter->name,
                parameter->type, parameter->width, count);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  clune_scalar *numbers = push_buffer(call, count, sizeof *numbers);
  for (size_t lane = 0; lane < count; lane++) {
    lua_rawgeti(L, index, (lua_Integer)lane + 1);
    if (!to_scalar(call, -1, &numbers[lane])) refuse_argument(call, -1, parameter);
    lua_pop(L, 1);
  }
  return clune_vector_argument(numbers, count);
}

static clune_argument read_value(Call *call, int index, const clune_parameter *parameter) {
  clune_scalar scalar;
  int type = type_at(call, index);
  if (parameter->dtype == CLUNE_AUTO && type == LUA_TSTRING) {
    size_t length = 0;
    const char *bytes = lua_tolstring(call->L, index, &length);
    return clune_bytes_argument(bytes, length);
  }
  if (type == LUA_TTABLE && parameter->width > 1 && lua_rawlen(call->L, index))
    return read_vector(call, index, parameter);
  if (!to_scalar(call, index, &scalar)) refuse_argument(call, index, parameter);
  return clune_scalar_argument(scalar);
}

static clune_argument read_argument(Call *call, int index, const clune_parameter *parameter) {
  if (parameter->kind == CLUNE_PARAMETER_VALUE) return read_value(call, index, parameter);
  if (parameter->kind == CLUNE_PARAMETER_LOCAL) {
    const size_t *bytes = luaL_testudata(call->L, index, SCRATCH_METATABLE);
    if (!bytes) refuse_argument(call, index, parameter);
    return clune_scratch_argument(*bytes);
  }
  /* The engine says why an image or a sampler cannot be passed. */
  if (parameter->kind == CLUNE_PARAMETER_OPAQUE) return clune_array_argument(NULL);
  if (lua_islightuserdata(call->L, index) && !lua_touserdata(call->L, index))
    return (clune_argument){CLUNE_ARGUMENT_NULL};
  clune_array *array = to_array(call, index);
  if (!array) refuse_argument(call, index, parameter);
  return clune_array_argument(array);
}

/* The length of the name of the parameter that the source has: "m" of "m.width". */
static size_t root_length(const clune_parameter *parameter) {
  return strcspn(parameter->name, ".");
}

static bool is_field(const clune_parameter *parameter) {
  return parameter->name[root_length(parameter)] == '.';
}

static bool continues_struct(const clune_kernel_info *info, size_t index) {
  const clune_parameter *parameter = &info->parameters[index];
  return index > 0 && is_field(parameter) &&
         strncmp(parameter[-1].name, parameter->name, root_length(parameter) + 1) == 0;
}

/* Pushes what the table at `index` holds under a name such as "m.size[0]". */
static void push_field(Call *call, int index, const clune_parameter *parameter) {
  lua_State *L = call->L;
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  lua_pushvalue(L, index);
  for (const char *at = parameter->name + root_length(parameter); *at;) {
    if (type_at(call, -1) != LUA_TTABLE)
      raise_error(call, "parameter '%.*s' needs a table with '%s', got %s",
                  (int)(at - parameter->name), parameter->name, parameter->name,
                  push_description(call, -1));
    size_t length = strcspn(at + 1, ".[");
    if (*at == '.')
      lua_pushlstring(L, at + 1, length);
    else
      lua_pushinteger(L, strtol(at + 1, NULL, 10) + 1);
    lua_rawget(L, -2);
    lua_remove(L, -2);
    at += 1 + length;
  }
}

/* False if the kernel has no struct that the engine takes field by field, and a script as a table.
 */
static bool check_struct_count(Call *call, const clune_kernel_info *info, size_t given) {
  size_t wanted = 0;
  bool has_fields = false;
  for (size_t index = 0; index < info->parameter_count; index++) {
    has_fields |= is_field(&info->parameters[index]);
    wanted += !continues_struct(info, index);
  }
  if (has_fields && given != wanted)
    raise_error(call, "takes %zu argument%s, with one table for each struct of pointers, got %zu",
                wanted, wanted == 1 ? "" : "s", given);
  return has_fields;
}

static void read_arguments(Call *call, const clune_kernel_info *info, clune_argument *arguments) {
  int place = FIRST_ARGUMENT - 1;
  for (size_t index = 0; index < info->parameter_count; index++) {
    const clune_parameter *parameter = &info->parameters[index];
    bool field = is_field(parameter);
    place += !field || !continues_struct(info, index);
    if (field) push_field(call, place, parameter);
    arguments[index] = read_argument(call, field ? -1 : place, parameter);
  }
}

static int launch(Call *call) {
  clune_kernel *kernel = check_object(call, 1, &kernel_type);
  const clune_kernel_info *info = clune_kernel_describe(kernel);
  call->name = info->name;
  clune_launch_desc desc = read_launch(call);
  size_t count = (size_t)call->count + 1 - FIRST_ARGUMENT;
  if (check_struct_count(call, info, count)) count = info->parameter_count;
  clune_argument few[ARGUMENTS_ON_STACK];
  clune_argument *arguments =
      count <= ARGUMENTS_ON_STACK ? few : push_buffer(call, count, sizeof *arguments);
  /* With the wrong count the engine looks at none of them. */
  if (count == info->parameter_count) read_arguments(call, info, arguments);
  ENGINE(call, clune_launch(kernel, &desc, arguments, count));
  return 0;
}

/* The third argument, for a variable of `dtype`. */
static clune_array *read_constant(Call *call, const char *name, clune_dtype dtype) {
  clune_scalar scalar;
  clune_array *array = to_array(call, 3);
  if (array) return array;
  if (dtype != CLUNE_AUTO && !to_scalar(call, 3, &scalar))
    return check_array_as(call, 3, "the values", dtype);
  if (dtype == CLUNE_AUTO && type_at(call, 3) != LUA_TSTRING)
    raise_error(call, "the struct '%s' needs an array or a string from string.pack, got %s", name,
                push_description(call, 3));
  clune_context *context = call_context(call);
  clune_array **made = push_array(call);
  if (dtype == CLUNE_AUTO) {
    clune_shape shape = {1, {(int64_t)lua_rawlen(call->L, 3)}};
    ENGINE(call, clune_from_host(context, &shape, CLUNE_UINT8, lua_tostring(call->L, 3), made));
  } else {
    ENGINE(call, clune_full(context, &(clune_shape){1, {1}}, scalar, dtype, made));
  }
  return *made;
}

static int set_constant(Call *call) {
  clune_kernel *kernel = check_object(call, 1, &kernel_type);
  const char *name = check_string(call, 2, "the variable's name", NULL);
  clune_dtype dtype = CLUNE_AUTO;
  ENGINE(call, clune_kernel_constant_dtype(kernel, name, &dtype));
  clune_array *values = read_constant(call, name, dtype);
  ENGINE(call, clune_kernel_constant(kernel, name, values));
  return 0;
}

static int describe(Call *call) {
  const clune_kernel_info *info = clune_kernel_describe(check_object(call, 1, &kernel_type));
  luaL_Buffer text;
  luaL_buffinit(call->L, &text);
  lua_pushfstring(call->L, "kernel %s(", info->name);
  luaL_addvalue(&text);
  for (size_t index = 0; index < info->parameter_count; index++) {
    const clune_parameter *parameter = &info->parameters[index];
    bool local = parameter->kind == CLUNE_PARAMETER_LOCAL;
    lua_pushfstring(call->L, "%s%s%s%s %s%s", index ? ", " : "", local ? "local " : "",
                    parameter->read_only ? "const " : "", parameter->type,
                    local || parameter->kind == CLUNE_PARAMETER_POINTER ? "*" : "",
                    parameter->name);
    luaL_addvalue(&text);
  }
  luaL_addchar(&text, ')');
  luaL_pushresult(&text);
  return 1;
}

static int read_field(Call *call) {
  const clune_kernel_info *info = clune_kernel_describe(check_object(call, 1, &kernel_type));
  const char *key = lua_tostring(call->L, 2);
  if (strcmp(key, "name") == 0)
    lua_pushstring(call->L, info->name);
  else if (strcmp(key, "log") == 0)
    lua_pushstring(call->L, info->log);
  else if (strcmp(key, "max_group") == 0)
    lua_pushinteger(call->L, (lua_Integer)info->max_group);
  else
    return 0;
  return 1;
}

/* Gives `status`, the result of a build that noted its files in `files`. */
static clune_status with_report(Call *call, FilesRead *files, clune_status status) {
  report_files(call->L, files);
  return status;
}

static int new_kernel(Call *call) {
  FilesRead files = {0};
  const char *name = NULL;
  clune_program_desc desc = read_description(call, &files, &name);
  clune_context *context = call_context(call);
  void **slot = push_object(call, &kernel_type);
  clune_kernel *kernel = NULL;
  ENGINE(call, with_report(call, &files, clune_kernel_build(context, &desc, name, &kernel)));
  *slot = kernel;
  return 1;
}

static int new_program(Call *call) {
  FilesRead files = {0};
  clune_program_desc desc = read_description(call, &files, NULL);
  clune_context *context = call_context(call);
  void **owner = push_object(call, &program_type);
  clune_program *program = NULL;
  ENGINE(call, with_report(call, &files, clune_program_build(context, &desc, &program)));
  *owner = program;
  lua_newtable(call->L);
  const char *name = NULL;
  for (size_t index = 0; (name = clune_program_kernel_name(program, index)); index++) {
    void **slot = push_object(call, &kernel_type);
    clune_kernel *kernel = NULL;
    ENGINE(call, clune_program_kernel(program, name, &kernel));
    *slot = kernel;
    lua_setfield(call->L, -2, name);
  }
  return 1;
}

static int new_scratch(Call *call) {
  size_t bytes = (size_t)check_integer_in(call, 1, "the number of bytes", 0, INT64_MAX);
  *(size_t *)lua_newuserdatauv(call->L, sizeof bytes, 0) = bytes;
  if (luaL_newmetatable(call->L, SCRATCH_METATABLE)) {
    lua_pushliteral(call->L, SCRATCH_METATABLE);
    lua_setfield(call->L, -2, "__metatable");
  }
  lua_setmetatable(call->L, -2);
  return 1;
}

TOPIC(kernel) = {{"kernel", new_kernel, 1, FUNCTION},
                 {"program", new_program, 1, FUNCTION},
                 {"scratch", new_scratch, 1, FUNCTION},
                 {NULL}};
