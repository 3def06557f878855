/* A Lua state with bounds on its memory, instructions and time, which any thread can interrupt. */
#ifndef CLUNE_BINDING_HOST_LIMITS_H
#define CLUNE_BINDING_HOST_LIMITS_H

#include "binding.h"

#include <stdatomic.h>

typedef enum Activity { ACTIVITY_IDLE, ACTIVITY_RUNNING, ACTIVITY_INTERRUPTED } Activity;

/* The script's part of clune_host_bytes, which is known only from how that changes. */
typedef struct EngineShare {
  uint64_t bytes;
  uint64_t total;      /* of the context, when last seen */
  uint64_t collected;  /* `bytes` after the last full collection */
  uint64_t collect_at; /* with Lua's own memory */
} EngineShare;

/* A limit of zero is none. */
typedef struct Limits {
  clune_context *context;
  size_t memory_limit, memory;
  size_t refused; /* the size of a block that was refused, and not granted on a retry */
  bool may_retry;
  EngineShare engine;
  bool engine_overflowed;
  uint64_t instruction_limit, instructions;
  double time_limit, deadline;
  bool late;
  _Atomic Activity activity;
  clune_budget budget;
  const clune_budget *outer_budget; /* the host's, or that of a script which led to this call */
} Limits;

/* NULL without memory. `limits` must last until the state is closed. */
lua_State *limits_new_state(Limits *limits);

/* These go round each load or call. */
void limits_begin(lua_State *L);
void limits_end(lua_State *L);

/* Any thread may call this. False if nothing is running. */
bool limits_interrupt(Limits *limits);

/* Whether a limit has been passed since the beginning, with a message in `cause`. */
bool limits_passed(lua_State *L, char *cause, size_t size);

/* Raises an error if so. It may collect garbage. */
void limits_enforce(lua_State *L);

/* Call for each new coroutine. Enforces the limits. */
void limits_count_coroutine(lua_State *L);

#endif
