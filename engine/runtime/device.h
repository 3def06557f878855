/* Finding, describing and choosing OpenCL devices. */
#ifndef RUNTIME_DEVICE_H
#define RUNTIME_DEVICE_H

#include "runtime/context.h"

typedef struct Device {
  cl_platform_id platform;
  cl_device_id id;
  cl_device_type types; /* a simulator may claim several */
  clune_device_info info;
  Traits traits; /* before any setting is applied */
  cl_uint megahertz;
  bool usable, exact_division;
  char versions[768]; /* of the driver, the device and the platform */
} Device;

cl_int device_describe(cl_device_id id, Device *device);

/* `wanted` is as in clune_context_desc, or NULL for the best. Needs the process lock. */
clune_status device_choose(const char *wanted, Device *device, clune_message *why);

#endif
