/* Libraries that are loaded on first use, so that start-up and hosts do not pay for them. */
#ifndef BASE_OPTIONAL_H
#define BASE_OPTIONAL_H

#include "base/error.h"

typedef struct OptionalLibrary {
  const char *soname, *packages;
  const char *const *functions; /* ends in NULL */
} OptionalLibrary;

/* For an X-macro list of functions: the fields of a struct of pointers, and their names. */
#define OPTIONAL_POINTER(name) __typeof__(&name) name; // NOLINT(bugprone-macro-parentheses)
#define OPTIONAL_NAME(name) #name,

/* Fills `pointers`, a struct with one for each function. The library is never unloaded. */
clune_status optional_load(const OptionalLibrary *library, void *pointers, Error *error);

/* The error for a library whose header was absent when clune was built. */
clune_status optional_missing(const char *packages, Error *error);

#endif
