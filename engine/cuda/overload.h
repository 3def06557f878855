/* Choosing among the functions of one name. */
#ifndef CUDA_OVERLOAD_H
#define CUDA_OVERLOAD_H

#include "cuda/template.h"

typedef enum Rank {
  RANK_EXACT,
  RANK_QUALIFIED,
  RANK_PROMOTED,
  RANK_CONVERTED,
  RANK_CONSTRUCTED, /* and up, by what follows a conversion operator */
  RANK_NONE = 2 * RANK_CONSTRUCTED
} Rank;

typedef struct Candidate {
  Function *function, *siblings;
  Rank *ranks; /* of each argument; the object's, if there is one, comes first */
  struct Candidate *next;
} Candidate;

typedef struct Overloads {
  const Token *at;
  Values values; /* with the object first, if `has_object` */
  bool has_object;
  const Bindings *arguments; /* those given for a template, or NULL */
  Candidate *candidates;
  const Failure *unreadable; /* of an overload whose declaration failed */
  const Failure *mismatch;   /* why a template did not fit */
} Overloads;

/* The position of the first value that the function takes: only members take the object. */
static inline size_t cu_first_taken(const Overloads *overloads, const Function *function) {
  return overloads->has_object && !function->has_this;
}

/* Adds those of a list of overloads that can take the values. */
void cu_consider(Unit *unit, Overloads *overloads, Function *functions);
/* NULL if there is none, or no single one. */
const Candidate *cu_best(Unit *unit, const Overloads *overloads);
Function *cu_resolve(Unit *unit, const Overloads *overloads, const Name *name);
_Noreturn void cu_fail_overloads(Unit *unit, const Overloads *overloads, const Name *name);

/* The struct's conversion operator that best gives `type`, or for NULL its first; or NULL. */
Function *cu_find_conversion(Unit *unit, const Value *value, const Type *type, bool is_cast);

#endif
