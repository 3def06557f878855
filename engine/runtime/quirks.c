#include "runtime/quirks.h"

#include <string.h>

enum { NVIDIA = 1 << 0, POCL = 1 << 1, INTEL_CPU = 1 << 2 };

static const struct {
  unsigned driver;
  const char *platform; /* part of its name */
  clune_device_type type;
} drivers[] = {
    {NVIDIA, "NVIDIA"},
    {POCL, "Portable Computing Language"},
    {INTEL_CPU, "Intel", CLUNE_DEVICE_CPU},
};

#define QUIRK_ROW(quirk, drivers) {#quirk, drivers},
static const struct {
  const char *name;
  unsigned drivers;
} table[] = {QUIRK_TABLE(QUIRK_ROW)};

_Static_assert(QUIRK_END <= 8 * sizeof(Quirks), "a quirk needs a bit");

static unsigned recognize(const clune_device_info *device) {
  for (size_t i = 0; i < COUNT_OF(drivers); i++)
    if (strstr(device->platform, drivers[i].platform) &&
        (!drivers[i].type || drivers[i].type == device->type))
      return drivers[i].driver;
  return 0;
}

Quirks quirks_of(const clune_device_info *device) {
  unsigned driver = recognize(device);
  Quirks quirks = 0;
  for (int quirk = 0; quirk < QUIRK_END; quirk++)
    if (table[quirk].drivers & driver) quirks |= (Quirks)1 << quirk;
  return quirks;
}

void quirks_write_options(Quirks quirks, Text *options) {
  for (int quirk = 0; quirk < QUIRK_END; quirk++)
    if (quirks_have(quirks, quirk)) text_format(options, "-DCLUNE_%s ", table[quirk].name);
}
