#include "driver_layer.h"

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static DriverLayer layer;
static cl_icd_dispatch driver, dispatch;

static cl_int fault(const char *call) {
  layer.calls++;
  return layer.fault ? layer.fault(call) : CL_SUCCESS;
}

static void *refuse(cl_int *code, cl_int refusal) {
  if (code) *code = refusal;
  return NULL;
}

static void *count_new(HandleKind kind, void *handle) {
  if (handle) layer.references[kind]++;
  return handle;
}

static cl_int count_event(cl_int code, const cl_event *event) {
  if (code == CL_SUCCESS && event) layer.references[HANDLE_EVENT]++;
  return code;
}

static bool exceeds(uint64_t value, uint64_t limit) {
  return limit && value > limit;
}

#define LIST(...) __VA_ARGS__
#define MAY_FAIL(name)           \
  cl_int failure = fault(#name); \
  if (failure) return failure
#define MAY_REFUSE(name)         \
  cl_int failure = fault(#name); \
  if (failure) return refuse(code, failure)
#define EVENTS cl_uint waits, const cl_event *awaited, cl_event *event
#define ANSWER size_t size, void *answer, size_t *length

/* Calls that need nothing but failing and counting. Columns: name, parameters, arguments. */
// clang-format off
#define PLAIN_CALLS(ROW) \
  ROW(clGetDeviceIDs, (cl_platform_id p, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *n), (p, type, room, ids, n)) \
  ROW(clGetContextInfo, (cl_context c, cl_uint what, ANSWER), (c, what, size, answer, length)) \
  ROW(clGetCommandQueueInfo, (cl_command_queue q, cl_uint what, ANSWER), (q, what, size, answer, length)) \
  ROW(clGetMemObjectInfo, (cl_mem m, cl_uint what, ANSWER), (m, what, size, answer, length)) \
  ROW(clGetProgramInfo, (cl_program p, cl_uint what, ANSWER), (p, what, size, answer, length)) \
  ROW(clGetProgramBuildInfo, (cl_program p, cl_device_id d, cl_uint what, ANSWER), (p, d, what, size, answer, length)) \
  ROW(clGetKernelInfo, (cl_kernel k, cl_uint what, ANSWER), (k, what, size, answer, length)) \
  ROW(clGetKernelArgInfo, (cl_kernel k, cl_uint i, cl_uint what, ANSWER), (k, i, what, size, answer, length)) \
  ROW(clGetEventInfo, (cl_event e, cl_uint what, ANSWER), (e, what, size, answer, length)) \
  ROW(clGetEventProfilingInfo, (cl_event e, cl_uint what, ANSWER), (e, what, size, answer, length)) \
  ROW(clBuildProgram, (cl_program p, cl_uint n, const cl_device_id *d, const char *options, void (*notify)(cl_program, void *), void *user), (p, n, d, options, notify, user)) \
  ROW(clSetKernelArg, (cl_kernel k, cl_uint i, size_t size, const void *value), (k, i, size, value)) \
  ROW(clWaitForEvents, (cl_uint n, const cl_event *events), (n, events)) \
  ROW(clFlush, (cl_command_queue q), (q))

#define RECTANGLE const size_t *from, const size_t *to, const size_t *region, size_t r1, size_t s1, size_t r2, size_t s2
#define COMMANDS(ROW) \
  ROW(clEnqueueReadBuffer, (cl_command_queue q, cl_mem m, cl_bool block, size_t at, size_t n, void *host), (q, m, block, at, n, host)) \
  ROW(clEnqueueWriteBuffer, (cl_command_queue q, cl_mem m, cl_bool block, size_t at, size_t n, const void *host), (q, m, block, at, n, host)) \
  ROW(clEnqueueCopyBuffer, (cl_command_queue q, cl_mem a, cl_mem b, size_t from, size_t to, size_t n), (q, a, b, from, to, n)) \
  ROW(clEnqueueReadBufferRect, (cl_command_queue q, cl_mem m, cl_bool block, RECTANGLE, void *host), (q, m, block, from, to, region, r1, s1, r2, s2, host)) \
  ROW(clEnqueueWriteBufferRect, (cl_command_queue q, cl_mem m, cl_bool block, RECTANGLE, const void *host), (q, m, block, from, to, region, r1, s1, r2, s2, host)) \
  ROW(clEnqueueCopyBufferRect, (cl_command_queue q, cl_mem a, cl_mem b, RECTANGLE), (q, a, b, from, to, region, r1, s1, r2, s2)) \
  ROW(clEnqueueUnmapMemObject, (cl_command_queue q, cl_mem m, void *host), (q, m, host)) \
  ROW(clEnqueueMarkerWithWaitList, (cl_command_queue q), (q)) \
  ROW(clEnqueueBarrierWithWaitList, (cl_command_queue q), (q))

/* With the handle's kind and type. */
#define CREATORS(ROW) \
  ROW(clCreateContext, (const cl_context_properties *p, cl_uint n, const cl_device_id *d, void (*notify)(const char *, const void *, size_t, void *), void *user), (p, n, d, notify, user), HANDLE_CONTEXT, cl_context) \
  ROW(clCreateCommandQueue, (cl_context c, cl_device_id d, cl_command_queue_properties p), (c, d, p), HANDLE_QUEUE, cl_command_queue) \
  ROW(clCreateSubBuffer, (cl_mem m, cl_mem_flags flags, cl_uint type, const void *region), (m, flags, type, region), HANDLE_MEMORY, cl_mem) \
  ROW(clCreateKernel, (cl_program p, const char *name), (p, name), HANDLE_KERNEL, cl_kernel) \
  ROW(clCreateUserEvent, (cl_context c), (c), HANDLE_EVENT, cl_event)

#define HANDLES(ROW) \
  ROW(Context, HANDLE_CONTEXT, cl_context) \
  ROW(CommandQueue, HANDLE_QUEUE, cl_command_queue) \
  ROW(MemObject, HANDLE_MEMORY, cl_mem) \
  ROW(Program, HANDLE_PROGRAM, cl_program) \
  ROW(Kernel, HANDLE_KERNEL, cl_kernel) \
  ROW(Event, HANDLE_EVENT, cl_event)
// clang-format on

#define DEFINE_PLAIN(name, parameters, arguments) \
  static cl_int layer_##name parameters {         \
    MAY_FAIL(name);                               \
    return driver.name arguments;                 \
  }
PLAIN_CALLS(DEFINE_PLAIN)

#define DEFINE_COMMAND(name, parameters, arguments)                                \
  static cl_int layer_##name(LIST parameters, EVENTS) {                            \
    MAY_FAIL(name);                                                                \
    return count_event(driver.name(LIST arguments, waits, awaited, event), event); \
  }
COMMANDS(DEFINE_COMMAND)

#define DEFINE_CREATOR(name, parameters, arguments, kind, Type) \
  static Type layer_##name(LIST parameters, cl_int *code) {     \
    MAY_REFUSE(name);                                           \
    return count_new(kind, driver.name(LIST arguments, code));  \
  }
CREATORS(DEFINE_CREATOR)

#define DEFINE_HANDLE(Name, kind, Type)              \
  static cl_int layer_clRetain##Name(Type handle) {  \
    MAY_FAIL(clRetain##Name);                        \
    count_new(kind, handle);                         \
    return driver.clRetain##Name(handle);            \
  }                                                  \
  static cl_int layer_clRelease##Name(Type handle) { \
    layer.calls++;                                   \
    if (handle) layer.references[kind]--;            \
    return driver.clRelease##Name(handle);           \
  }
HANDLES(DEFINE_HANDLE)

/* A real failure here means that the work has ended, one way or another. */
static cl_int layer_clFinish(cl_command_queue queue) {
  cl_int failure = fault("clFinish"), code = driver.clFinish(queue);
  return failure ? failure : code;
}

static void *layer_clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool block,
                                      cl_map_flags flags, size_t at, size_t size, EVENTS,
                                      cl_int *code) {
  MAY_REFUSE(clEnqueueMapBuffer);
  void *host =
      driver.clEnqueueMapBuffer(queue, memory, block, flags, at, size, waits, awaited, event, code);
  if (host) count_event(CL_SUCCESS, event);
  return host;
}

static cl_int layer_clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                             cl_uint *count) {
  MAY_FAIL(clCreateKernelsInProgram);
  cl_uint created = 0;
  cl_int code = driver.clCreateKernelsInProgram(program, room, kernels, &created);
  if (code == CL_SUCCESS && kernels) layer.references[HANDLE_KERNEL] += created;
  if (count) *count = created;
  return code;
}

static void forget_buffer(cl_mem memory, void *size) {
  (void)memory;
  layer.buffer_bytes -= (long)(uintptr_t)size;
}

static cl_mem layer_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                                   cl_int *code) {
  MAY_REFUSE(clCreateBuffer);
  if (exceeds(size, layer.limits.allocation)) return refuse(code, CL_INVALID_BUFFER_SIZE);
  cl_mem memory = driver.clCreateBuffer(context, flags, size, host, code);
  if (memory && !(flags & CL_MEM_ALLOC_HOST_PTR)) {
    layer.buffer_bytes += (long)size;
    driver.clSetMemObjectDestructorCallback(memory, forget_buffer, (void *)(uintptr_t)size);
  }
  return count_new(HANDLE_MEMORY, memory);
}

static cl_int layer_clEnqueueFillBuffer(cl_command_queue queue, cl_mem memory, const void *pattern,
                                        size_t width, size_t at, size_t size, EVENTS) {
  MAY_FAIL(clEnqueueFillBuffer);
  if (exceeds((uint64_t)layer.buffer_bytes, layer.limits.memory))
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return count_event(
      driver.clEnqueueFillBuffer(queue, memory, pattern, width, at, size, waits, awaited, event),
      event);
}

static cl_program layer_clCreateProgramWithBinary(cl_context context, cl_uint count,
                                                  const cl_device_id *devices, const size_t *sizes,
                                                  const unsigned char **binaries, cl_int *statuses,
                                                  cl_int *code) {
  MAY_REFUSE(clCreateProgramWithBinary);
  if (layer.reject_binaries) return refuse(code, CL_INVALID_BINARY);
  return count_new(HANDLE_PROGRAM, driver.clCreateProgramWithBinary(context, count, devices, sizes,
                                                                    binaries, statuses, code));
}

static cl_program layer_clCreateProgramWithSource(cl_context context, cl_uint count,
                                                  const char **texts, const size_t *sizes,
                                                  cl_int *code) {
  MAY_REFUSE(clCreateProgramWithSource);
  static const char without_doubles[] =
      "#undef cl_khr_fp64\n#define double no_float64\n#define double2 no_float64\n"
      "#define double3 no_float64\n#define double4 no_float64\n#define double8 no_float64\n"
      "#define double16 no_float64\n#line 1\n";
  const char *parts[] = {without_doubles, texts[0]};
  size_t part_sizes[] = {0, sizes ? sizes[0] : 0};
  return count_new(HANDLE_PROGRAM,
                   layer.limits.no_float64 && count == 1
                       ? driver.clCreateProgramWithSource(context, 2, parts, part_sizes, code)
                       : driver.clCreateProgramWithSource(context, count, texts, sizes, code));
}

/* Every limit that is lowered here is 64 bits wide. */
static void lower(void *answer, size_t index, uint64_t limit) {
  uint64_t *values = answer;
  if (exceeds(values[index], limit)) values[index] = limit;
}

static cl_int tell_version(cl_device_id device, ANSWER) {
  char version[256] = "";
  driver.clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version / 2, version, NULL);
  if (layer.driver_version) snprintf(version, sizeof version / 2, "%s", layer.driver_version);
  /* Another compiler, as far as a cache is concerned. */
  size_t used = strlen(version);
  snprintf(version + used, sizeof version - used, "%s%s",
           layer.limits.no_float64 ? " without float64" : "", layer.limits.lost);
  if (length) *length = strlen(version) + 1;
  if (answer && size <= strlen(version)) return CL_INVALID_VALUE;
  if (answer) memcpy(answer, version, strlen(version) + 1);
  return CL_SUCCESS;
}

static void hide_float64(cl_uint what, void *answer) {
  if (what == CL_DEVICE_DOUBLE_FP_CONFIG) *(cl_device_fp_config *)answer = 0;
  char *extension = what == CL_DEVICE_EXTENSIONS ? strstr(answer, "cl_khr_fp64") : NULL;
  if (extension) memset(extension, ' ', strlen("cl_khr_fp64"));
}

static cl_int layer_clGetPlatformInfo(cl_platform_id platform, cl_uint what, ANSWER) {
  MAY_FAIL(clGetPlatformInfo);
  cl_int code = driver.clGetPlatformInfo(platform, what, size, answer, length);
  if (answer && what == CL_PLATFORM_NAME && *layer.limits.platform)
    snprintf(answer, size, "%s", layer.limits.platform);
  return code;
}

static cl_int layer_clGetDeviceInfo(cl_device_id device, cl_uint what, ANSWER) {
  MAY_FAIL(clGetDeviceInfo);
  if (what == CL_DRIVER_VERSION) return tell_version(device, size, answer, length);
  cl_int code = driver.clGetDeviceInfo(device, what, size, answer, length);
  if (code != CL_SUCCESS || !answer) return code;
  const DeviceLimits *limits = &layer.limits;
  if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE) lower(answer, 0, limits->group);
  if (what == CL_DEVICE_MAX_WORK_ITEM_SIZES)
    for (size_t i = 0; i < 3; i++) lower(answer, i, limits->group);
  if (what == CL_DEVICE_LOCAL_MEM_SIZE) lower(answer, 0, limits->local);
  if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) lower(answer, 0, limits->allocation);
  if (what == CL_DEVICE_GLOBAL_MEM_SIZE) lower(answer, 0, limits->memory);
  if (what == CL_DEVICE_TYPE && limits->gpu) *(cl_device_type *)answer = CL_DEVICE_TYPE_GPU;
  if (what == CL_DEVICE_HOST_UNIFIED_MEMORY && limits->gpu) *(cl_bool *)answer = CL_FALSE;
  if (limits->no_float64) hide_float64(what, answer);
  return CL_SUCCESS;
}

static cl_int layer_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint what,
                                             ANSWER) {
  MAY_FAIL(clGetKernelWorkGroupInfo);
  cl_int code = driver.clGetKernelWorkGroupInfo(kernel, device, what, size, answer, length);
  if (code == CL_SUCCESS && answer && what == CL_KERNEL_WORK_GROUP_SIZE) {
    lower(answer, 0, layer.limits.group);
    lower(answer, 0, layer.limits.kernel_group);
  }
  return code;
}

static uint64_t local_bytes_of(cl_command_queue queue, cl_kernel kernel) {
  cl_device_id device = NULL;
  cl_ulong bytes = 0;
  driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
  driver.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                                  NULL);
  return bytes;
}

static bool is_lost(cl_kernel kernel) {
  char name[64] = "", wanted[sizeof name + 2];
  if (!*layer.limits.lost) return false;
  driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  snprintf(wanted, sizeof wanted, "+%s+", name);
  return strstr(layer.limits.lost, wanted) != NULL;
}

static cl_int layer_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel,
                                           cl_uint dimensions, const size_t *offset,
                                           const size_t *global, const size_t *group, EVENTS) {
  MAY_FAIL(clEnqueueNDRangeKernel);
  uint64_t items = 1;
  for (cl_uint i = 0; group && i < dimensions; i++) items *= group[i];
  if (exceeds(items, layer.limits.group) || exceeds(items, layer.limits.kernel_group))
    return CL_INVALID_WORK_GROUP_SIZE;
  if (layer.limits.local && local_bytes_of(queue, kernel) > layer.limits.local)
    return CL_OUT_OF_RESOURCES;
  if (is_lost(kernel))
    return count_event(driver.clEnqueueMarkerWithWaitList(queue, waits, awaited, event), event);
  return count_event(driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, group,
                                                   waits, awaited, event),
                     event);
}

static void set_limit(const char *name, const char *text) {
  uint64_t value = strtoull(text, NULL, 10);
  DeviceLimits *limits = &layer.limits;
  const struct {
    const char *name;
    uint64_t *limit;
  } sizes[] = {{"group", &limits->group},
               {"kernel_group", &limits->kernel_group},
               {"local", &limits->local},
               {"allocation", &limits->allocation},
               {"memory", &limits->memory}};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    if (strcmp(name, sizes[i].name) != 0) continue;
    *sizes[i].limit = value;
    return;
  }
  if (strcmp(name, "float64") == 0) {
    limits->no_float64 = !value;
  } else if (strcmp(name, "gpu") == 0) {
    limits->gpu = value;
  } else if (strcmp(name, "platform") == 0) {
    snprintf(limits->platform, sizeof limits->platform, "%.*s", (int)strcspn(text, ","), text);
  } else if (strcmp(name, "lose") == 0) {
    snprintf(limits->lost, sizeof limits->lost, "+%.*s+", (int)strcspn(text, ","), text);
  } else {
    fprintf(stderr, "CLUNE_TEST_DEVICE: no limit is called '%s'\n", name);
    _Exit(2);
  }
}

void driver_layer_limit(const char *text) {
  layer.limits = (DeviceLimits){0};
  while (*text) {
    char name[32] = "";
    size_t length = strcspn(text, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    set_limit(name, text + length + (text[length] != 0));
    text += strcspn(text, ",");
    text += *text == ',';
  }
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
  cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
    return CL_INVALID_VALUE;
  if (param_value) memcpy(param_value, &version, sizeof version);
  if (param_value_size_ret) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

#define INSTALL(name) dispatch.name = layer_##name;
#define INSTALL_ROW(name, ...) INSTALL(name)
#define INSTALL_HANDLE(Name, ...) INSTALL(clRetain##Name) INSTALL(clRelease##Name)

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
  size_t entries = sizeof dispatch / sizeof(void *);
  if (num_entries < entries) entries = num_entries;
  memcpy(&driver, target_dispatch, entries * sizeof(void *));
  dispatch = driver;
  PLAIN_CALLS(INSTALL_ROW)
  COMMANDS(INSTALL_ROW)
  CREATORS(INSTALL_ROW)
  HANDLES(INSTALL_HANDLE)
  INSTALL(clFinish)
  INSTALL(clEnqueueMapBuffer)
  INSTALL(clCreateKernelsInProgram)
  INSTALL(clCreateBuffer)
  INSTALL(clEnqueueFillBuffer)
  INSTALL(clCreateProgramWithBinary)
  INSTALL(clCreateProgramWithSource)
  INSTALL(clGetPlatformInfo)
  INSTALL(clGetDeviceInfo)
  INSTALL(clGetKernelWorkGroupInfo)
  INSTALL(clEnqueueNDRangeKernel)
  const char *limits = getenv("CLUNE_TEST_DEVICE");
  if (limits) driver_layer_limit(limits);
  *num_entries_ret = (cl_uint)entries;
  *layer_dispatch_ret = &dispatch;
  return CL_SUCCESS;
}

DriverLayer *driver_layer_install(void) {
  setenv("OPENCL_LAYERS", LAYER_PATH, 1);
  unsetenv("CLUNE_TEST_DEVICE");
  return &layer;
}

long driver_layer_references(void) {
  long total = 0;
  for (int kind = 0; kind < HANDLE_KINDS; kind++) total += layer.references[kind];
  return total;
}
