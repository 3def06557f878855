#include "runtime/device.h"

#include "runtime/process.h"
#include "runtime/quantity.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 64, MAX_DIMENSIONS = 16 };

typedef struct DeviceList {
  Device *devices;
  size_t count;
  cl_int failure; /* why a driver or a device was left out */
} DeviceList;

/* A run of queries that stops at its first failure. */
typedef struct Query {
  Device *device;
  cl_int code;
} Query;

static void ask(Query *query, cl_device_info what, size_t size, void *answer) {
  if (!query->code) query->code = clGetDeviceInfo(query->device->id, what, size, answer, NULL);
}

#define ASK(query, what, variable) ask(query, what, sizeof(variable), &(variable))

typedef enum Subject { OF_DEVICE, OF_PLATFORM } Subject;

/* Appends the answer to `text`, without the spaces that some drivers pad names with. */
static void ask_text(Query *query, Subject subject, cl_uint what, char *text, size_t size) {
  char answer[1024] = "";
  if (subject == OF_DEVICE)
    ask(query, what, sizeof answer - 1, answer);
  else if (!query->code)
    query->code = clGetPlatformInfo(query->device->platform, what, sizeof answer - 1, answer, NULL);
  const char *start = answer + strspn(answer, " ");
  size_t length = strlen(start), used = strlen(text);
  while (length && start[length - 1] == ' ') length--;
  snprintf(text + used, size - used, "%s%.*s", used ? " | " : "", (int)length, start);
}

static clune_device_type classify(cl_device_type types) {
  cl_device_type both = types & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU);
  if (both == CL_DEVICE_TYPE_GPU) return CLUNE_DEVICE_GPU;
  return both == CL_DEVICE_TYPE_CPU ? CLUNE_DEVICE_CPU : CLUNE_DEVICE_OTHER;
}

static void ask_identity(Query *query, Device *device) {
  clune_device_info *info = &device->info;
  ask(query, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &device->platform);
  ASK(query, CL_DEVICE_TYPE, device->types);
  info->type = classify(device->types);
  ask_text(query, OF_DEVICE, CL_DEVICE_NAME, info->name, sizeof info->name);
  ask_text(query, OF_PLATFORM, CL_PLATFORM_NAME, info->platform, sizeof info->platform);
  ask_text(query, OF_DEVICE, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
  ask_text(query, OF_DEVICE, CL_DRIVER_VERSION, device->versions, sizeof device->versions);
  ask_text(query, OF_DEVICE, CL_DEVICE_VERSION, device->versions, sizeof device->versions);
  ask_text(query, OF_PLATFORM, CL_PLATFORM_VERSION, device->versions, sizeof device->versions);
}

static void ask_abilities(Query *query, Device *device) {
  cl_bool available = CL_FALSE, compiler = CL_FALSE, unified = CL_FALSE;
  cl_device_fp_config singles = 0, doubles = 0;
  ASK(query, CL_DEVICE_AVAILABLE, available);
  ASK(query, CL_DEVICE_COMPILER_AVAILABLE, compiler);
  ASK(query, CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
  ASK(query, CL_DEVICE_SINGLE_FP_CONFIG, singles);
  ASK(query, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
  ASK(query, CL_DEVICE_MAX_CLOCK_FREQUENCY, device->megahertz);
  device->usable = available && compiler;
  device->exact_division = (singles & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  device->info.float64 = doubles != 0;
  device->traits.unified_memory = unified;
  device->traits.gpu_shaped = device->info.type != CLUNE_DEVICE_CPU;
  device->traits.clang_cpu = device->info.type == CLUNE_DEVICE_CPU &&
                             strstr(device->info.platform, "Portable Computing Language");
  device->traits.nvidia = strstr(device->info.platform, "NVIDIA") != NULL;
  device->traits.nvidia_compiler = device->traits.nvidia;
  if (device->traits.nvidia)
    ASK(query, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, device->traits.generation);
  device->traits.quirks = quirks_of(&device->info);
  device->traits.checks_memory = strstr(device->info.platform, "Oclgrind") != NULL;
}

static void ask_limits(Query *query, Device *device) {
  Traits *traits = &device->traits;
  cl_uint units = 0;
  cl_ulong local_bytes = 0;
  size_t items[MAX_DIMENSIONS] = {1, 1, 1};
  ASK(query, CL_DEVICE_GLOBAL_MEM_SIZE, device->info.memory);
  ASK(query, CL_DEVICE_MAX_MEM_ALLOC_SIZE, traits->max_allocation);
  ASK(query, CL_DEVICE_MAX_WORK_GROUP_SIZE, traits->max_group);
  ASK(query, CL_DEVICE_MAX_WORK_ITEM_SIZES, items);
  ASK(query, CL_DEVICE_MAX_COMPUTE_UNITS, units);
  ASK(query, CL_DEVICE_LOCAL_MEM_SIZE, local_bytes);
  ASK(query, CL_DEVICE_MAX_PARAMETER_SIZE, traits->argument_bytes);
  memcpy(traits->max_items, items, sizeof traits->max_items);
  traits->compute_units = units ? (int)units : 1;
  traits->local_bytes = (size_t)local_bytes;
  device->info.max_group = traits->max_group;
}

cl_int device_describe(cl_device_id id, Device *device) {
  *device = (Device){.id = id};
  Query query = {device, CL_SUCCESS};
  ask_identity(&query, device);
  ask_abilities(&query, device);
  ask_limits(&query, device);
  return query.code;
}

/* A broken driver is left out, so that it does not take the working ones with it. */
static void add_platform(DeviceList *list, cl_platform_id platform) {
  cl_device_id ids[MAX_DEVICES];
  cl_uint count = 0;
  cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
  if (code != CL_SUCCESS) count = 0;
  if (code != CL_SUCCESS && code != CL_DEVICE_NOT_FOUND) list->failure = code;
  for (cl_uint i = 0; i < count && i < MAX_DEVICES && list->count < MAX_DEVICES; i++) {
    Device *device = &list->devices[list->count];
    code = device_describe(ids[i], device);
    if (code != CL_SUCCESS) list->failure = code;
    if (code == CL_SUCCESS && device->usable) list->count++;
  }
}

static clune_status explain_absence(const DeviceList *list, clune_message *why) {
  clune_message advice = {""};
  clune_hidden_driver(&advice);
  if (list->failure)
    message_write(why, "no OpenCL device answers: the driver failed with error %d", list->failure);
  else
    message_write(why,
                  "no OpenCL device was found: install your GPU's OpenCL driver, or "
                  "pocl-opencl-icd to run on the CPU (apt install pocl-opencl-icd)%s%s",
                  *advice.text ? ". " : "", advice.text);
  return CLUNE_NO_DEVICE;
}

/* Free list->devices afterwards, whatever the status. */
static clune_status list_devices(DeviceList *list, clune_message *why) {
  *list = (DeviceList){malloc(MAX_DEVICES * sizeof(Device))};
  if (!list->devices) {
    message_write(why, "out of host memory");
    return CLUNE_HOST_MEMORY;
  }
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
  if (code != CL_SUCCESS) count = 0;
  if (code != CL_PLATFORM_NOT_FOUND_KHR) list->failure = code;
  for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) add_platform(list, platforms[i]);
  return list->count ? CLUNE_OK : explain_absence(list, why);
}

clune_status clune_devices(clune_device_info *devices, size_t capacity, size_t *count,
                           clune_message *why) {
  if (count) *count = 0;
  TRY(process_lock(why));
  DeviceList list;
  clune_status status = list_devices(&list, why);
  process_unlock();
  for (size_t i = 0; devices && i < list.count && i < capacity; i++)
    devices[i] = list.devices[i].info;
  if (count) *count = list.count;
  free(list.devices);
  return status;
}

static bool matches(const DeviceList *list, size_t index, const char *wanted) {
  const Device *device = &list->devices[index];
  uint64_t position = 0;
  if (!wanted) return true;
  if (same_but_for_case(wanted, "gpu")) return (device->types & CL_DEVICE_TYPE_GPU) != 0;
  if (same_but_for_case(wanted, "cpu")) return (device->types & CL_DEVICE_TYPE_CPU) != 0;
  /* A number too large for any position is part of a name, as in "4090". */
  if (quantity_parse_count(wanted, &position) && position <= MAX_DEVICES)
    return position == index + 1;
  return contains_in_any_case(device->info.name, wanted) ||
         contains_in_any_case(device->info.platform, wanted);
}

static int rank(const Device *device) {
  if (quirks_have(device->traits.quirks, QUIRK_DECLINED)) return -1;
  if (device->info.type == CLUNE_DEVICE_GPU) return device->traits.unified_memory ? 2 : 3;
  return device->info.type == CLUNE_DEVICE_CPU;
}

static bool is_better(const Device *a, const Device *b) {
  if (rank(a) != rank(b)) return rank(a) > rank(b);
  return (int64_t)a->traits.compute_units * a->megahertz >
         (int64_t)b->traits.compute_units * b->megahertz;
}

static clune_status explain_mismatch(const DeviceList *list, const char *wanted,
                                     clune_message *why) {
  clune_message names = {""}, advice = {""};
  for (size_t i = 0; i < list->count; i++) {
    size_t used = strlen(names.text);
    snprintf(names.text + used, sizeof names.text - used, "%s%zu: %s", i ? ", " : "", i + 1,
             list->devices[i].info.name);
  }
  clune_hidden_driver(&advice);
  message_write(why, "no device matches '%.100s'; the devices are %s%s%s", wanted, names.text,
                *advice.text ? ". " : "", advice.text);
  return CLUNE_NO_DEVICE;
}

clune_status device_choose(const char *wanted, Device *device, clune_message *why) {
  DeviceList list;
  clune_status status = list_devices(&list, why);
  const Device *best = NULL;
  for (size_t i = 0; i < list.count; i++)
    if (matches(&list, i, wanted) && (!best || is_better(&list.devices[i], best)))
      best = &list.devices[i];
  if (best && rank(best) < 0) {
    message_write(why,
                  "clune declines the device '%s' of %s, which gives wrong results: use PoCL (apt "
                  "install pocl-opencl-icd)",
                  best->info.name, best->info.platform);
    status = CLUNE_NO_DEVICE;
  } else if (best) {
    *device = *best;
  } else if (status == CLUNE_OK) {
    status = explain_mismatch(&list, wanted, why);
  }
  free(list.devices);
  return status;
}
