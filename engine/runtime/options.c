#include "runtime/options.h"

#include "base/error.h"
#include "runtime/quantity.h"

#include <stdlib.h>
#include <string.h>

const char *options_variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static clune_status refuse_variable(const char *name, const char *need, clune_message *why) {
  message_write(why, "%s is '%.200s', but must be %s", name, options_variable(name), need);
  return CLUNE_INVALID;
}

clune_status options_read_bytes(const char *name, uint64_t *bytes, clune_message *why) {
  const char *value = options_variable(name);
  if (*bytes || !value || (quantity_parse_bytes(value, bytes) && *bytes)) return CLUNE_OK;
  return refuse_variable(name, "a positive number of bytes, or a size such as 512M or 2G", why);
}

static clune_status read_count(const char *name, size_t *count, clune_message *why) {
  const char *value = options_variable(name);
  if (*count || !value) return CLUNE_OK;
  uint64_t parsed = 0;
  if (!quantity_parse_count(value, &parsed) || !parsed)
    return refuse_variable(name, "a positive whole number", why);
  *count = (size_t)parsed;
  return CLUNE_OK;
}

static clune_status read_switch(const char *name, clune_switch *setting, clune_message *why) {
  const char *value = options_variable(name);
  if (*setting || !value) return CLUNE_OK;
  if (strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
    return refuse_variable(name, "0 or 1", why);
  *setting = *value == '1' ? CLUNE_ON : CLUNE_OFF;
  return CLUNE_OK;
}

static clune_status read_shape(const char *name, clune_device_type *shape, clune_message *why) {
  const char *value = options_variable(name);
  if (*shape || !value) return CLUNE_OK;
  if (strcmp(value, "gpu") != 0 && strcmp(value, "cpu") != 0)
    return refuse_variable(name, "gpu or cpu", why);
  *shape = *value == 'g' ? CLUNE_DEVICE_GPU : CLUNE_DEVICE_CPU;
  return CLUNE_OK;
}

static clune_status read_float(const char *name, clune_dtype *dtype, clune_message *why) {
  const char *value = options_variable(name);
  if (*dtype || !value) return CLUNE_OK;
  if (strcmp(value, "float32") != 0 && strcmp(value, "float64") != 0)
    return refuse_variable(name, "float32 or float64", why);
  *dtype = strcmp(value, "float64") == 0 ? CLUNE_FLOAT64 : CLUNE_FLOAT32;
  return CLUNE_OK;
}

static const char *find_fault(const clune_context_desc *desc) {
  if (desc->default_float != CLUNE_AUTO && desc->default_float != CLUNE_FLOAT32 &&
      desc->default_float != CLUNE_FLOAT64)
    return "the default float must be float32 or float64";
  if ((unsigned)desc->disk_cache > CLUNE_OFF || (unsigned)desc->fuse > CLUNE_OFF ||
      (unsigned)desc->small_arrays > CLUNE_OFF)
    return "disk_cache, fuse and small_arrays must be CLUNE_DEFAULT, CLUNE_ON or CLUNE_OFF";
  if ((unsigned)desc->kernel_shape > CLUNE_DEVICE_CPU) return "kernel_shape must be gpu or cpu";
  if (desc->device && !*desc->device) return "the device name is empty";
  if (desc->cache_dir && !*desc->cache_dir) return "cache_dir is empty";
  if (desc->device && desc->opencl_queue) return "give a device or an OpenCL queue, not both";
  for (size_t i = 0; i < COUNT_OF(desc->reserved); i++)
    if (desc->reserved[i]) return "the descriptor's reserved fields must be zero";
  return NULL;
}

clune_status options_complete(clune_context_desc *desc, clune_message *why) {
  const char *fault = find_fault(desc);
  if (fault) {
    message_write(why, "%s", fault);
    return CLUNE_INVALID;
  }
  if (!desc->device) desc->device = options_variable("CLUNE_DEVICE");
  TRY(options_read_bytes("CLUNE_MEMORY_LIMIT", &desc->memory_limit, why));
  TRY(read_count("CLUNE_MAX_GROUP", &desc->max_group, why));
  TRY(read_float("CLUNE_FLOAT", &desc->default_float, why));
  TRY(read_switch("CLUNE_FUSE", &desc->fuse, why));
  TRY(read_switch("CLUNE_SMALL_ARRAYS", &desc->small_arrays, why));
  return read_shape("CLUNE_KERNEL_SHAPE", &desc->kernel_shape, why);
}
