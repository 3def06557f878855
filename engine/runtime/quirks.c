#include "runtime/quirks.h"

#include <stdlib.h>
#include <string.h>

enum {
  NVIDIA = 1 << 0,
  POCL = 1 << 1,
  POCL_7 = 1 << 2,
  INTEL_CPU = 1 << 3,
  RUSTICL = 1 << 4,
  LLVMPIPE = 1 << 5
};

static const struct {
  unsigned driver;
  const char *platform; /* part of its name */
  clune_device_type type;
  long since; /* the first major version */
} drivers[] = {
    {NVIDIA, "NVIDIA"},
    {POCL, "Portable Computing Language"},
    {POCL_7, "Portable Computing Language", .since = 7},
    {INTEL_CPU, "Intel", CLUNE_DEVICE_CPU},
    {RUSTICL, "rusticl"},
    {LLVMPIPE, "rusticl", CLUNE_DEVICE_CPU},
};

#define QUIRK_ROW(quirk, drivers) {#quirk, drivers},
static const struct {
  const char *name;
  unsigned drivers;
} table[] = {QUIRK_TABLE(QUIRK_ROW)};

_Static_assert(QUIRK_END <= 8 * sizeof(Quirks), "a quirk needs a bit");

static unsigned recognize(const clune_device_info *device, long version) {
  unsigned found = 0;
  for (size_t i = 0; i < COUNT_OF(drivers); i++)
    if (strstr(device->platform, drivers[i].platform) && version >= drivers[i].since &&
        (!drivers[i].type || drivers[i].type == device->type))
      found |= drivers[i].driver;
  return found;
}

Quirks quirks_of(const clune_device_info *device) {
  unsigned driver = recognize(device, strtol(device->driver, NULL, 10));
  Quirks quirks = 0;
  for (int quirk = 0; quirk < QUIRK_END; quirk++)
    if (table[quirk].drivers & driver) quirks |= (Quirks)1 << quirk;
  return quirks;
}

/* No build option or spelling of the source stops it, and PoCL reads this at each compilation. */
bool quirks_prepare(Quirks quirks) {
  return !quirks_have(quirks, QUIRK_REPEATS_LOADS) ||
         setenv("POCL_PREGION_VALUE_REMAT", "0", true) == 0;
}

void quirks_write_options(Quirks quirks, Text *options) {
  for (int quirk = 0; quirk < QUIRK_END; quirk++)
    if (quirks_have(quirks, quirk)) text_format(options, "-DCLUNE_%s ", table[quirk].name);
}
