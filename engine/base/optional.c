#include "base/optional.h"

#include <dlfcn.h>
#include <string.h>

clune_status optional_load(const OptionalLibrary *library, void *pointers, Error *error) {
  void *handle = dlopen(library->soname, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  bool found = handle != NULL;
  for (size_t i = 0; found && library->functions[i]; i++) {
    void *function = dlsym(handle, library->functions[i]);
    memcpy((void **)pointers + i, &function, sizeof function);
    found = function != NULL;
  }
  if (handle) dlclose(handle);
  if (found) return CLUNE_OK;
  return FAIL(error, CLUNE_UNSUPPORTED, "this needs %s, which did not load: install %s",
              library->soname, library->packages);
}

clune_status optional_missing(const char *packages, Error *error) {
  return FAIL(error, CLUNE_UNSUPPORTED,
              "this needs a library that clune was built without: install %s, and build again",
              packages);
}
