#include "host/limits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  INSTRUCTIONS_PER_HOOK = 100,
  /* The engine's memory is freed by finalizers, which the allocator cannot run. So the hook looks
   * after it: it collects once this fraction of the limit has been added, lest it do nothing else.
   * The allocator refuses only what a script heaps on that by failing call after call. */
  GARBAGE_SHARE = 16,
  OVERSHOOT_SHARE = 4
};

static Limits *limits_of(lua_State *L) {
  void *limits = NULL;
  lua_getallocf(L, &limits);
  return limits;
}

static uint64_t least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

/* Growth is the script's only while it runs. A fall always is: the host releases its results. */
static uint64_t engine_bytes(Limits *limits) {
  EngineShare *share = &limits->engine;
  uint64_t total = clune_host_bytes(limits->context);
  if (total < share->total)
    share->bytes -= least(share->bytes, share->total - total);
  else if (limits->activity != ACTIVITY_IDLE)
    share->bytes += total - share->total;
  share->total = total;
  share->collected = least(share->collected, share->bytes);
  return share->bytes;
}

static bool fits(Limits *limits, size_t others, size_t size) {
  size_t limit = limits->memory_limit;
  if (size > limit - others) return false;
  size_t room = limit - others - size, overshoot = limit / OVERSHOOT_SHARE;
  if (limits->engine.collected > overshoot) engine_bytes(limits);
  return limits->engine.collected <= overshoot || limits->engine.collected - overshoot <= room;
}

/* After a refusal Lua collects and asks once more, so only a refusal that stands counts. */
static void *allocate(void *user, void *block, size_t old_size, size_t size) {
  Limits *limits = user;
  size_t held = block ? old_size : 0, others = limits->memory - held;
  if (!size) {
    free(block);
    limits->memory = others;
    return NULL;
  }
  if (limits->memory_limit && size > held && !fits(limits, others, size)) {
    limits->may_retry = !limits->refused;
    limits->refused = size;
    return NULL;
  }
  if (limits->may_retry && size == limits->refused) limits->refused = 0;
  limits->may_retry = false;
  void *moved = realloc(block, size);
  if (!moved) return NULL;
  limits->memory = others + size;
  return moved;
}

lua_State *limits_new_state(Limits *limits) {
  return lua_newstate(allocate, limits);
}

static void weigh_engine_memory(lua_State *L, Limits *limits) {
  if (!limits->memory_limit || limits->engine_overflowed) return;
  EngineShare *share = &limits->engine;
  uint64_t used = engine_bytes(limits) + limits->memory;
  if (used <= limits->memory_limit || used <= share->collect_at) return;
  lua_gc(L, LUA_GCCOLLECT);
  /* What had a finalizer is freed by the collection after that has run. */
  if (engine_bytes(limits) + limits->memory > limits->memory_limit) lua_gc(L, LUA_GCCOLLECT);
  share->collected = engine_bytes(limits);
  used = share->collected + limits->memory;
  share->collect_at = used + limits->memory_limit / GARBAGE_SHARE;
  limits->engine_overflowed = used > limits->memory_limit;
}

static bool is_late(Limits *limits) {
  if (limits->deadline && !limits->late) limits->late = clune_now() > limits->deadline;
  return limits->late;
}

static bool is_stopped_from_outside(const Limits *limits) {
  const clune_budget *outer = limits->outer_budget;
  return limits->activity == ACTIVITY_INTERRUPTED ||
         (outer && outer->stop && outer->stop(outer->user));
}

static bool must_stop(void *limits) {
  return is_late(limits) || is_stopped_from_outside(limits);
}

bool limits_passed(lua_State *L, char *cause, size_t size) {
  Limits *limits = limits_of(L);
  if (limits->refused || limits->engine_overflowed)
    return snprintf(cause, size, "the script went past its limit of %zu bytes of Lua memory%s",
                    limits->memory_limit,
                    limits->engine.collected ? ", which counts pending expressions too" : "") > 0;
  if (limits->instruction_limit && limits->instructions > limits->instruction_limit)
    return snprintf(cause, size, "the script went past its limit of %" PRIu64 " instructions",
                    limits->instruction_limit) > 0;
  if (is_stopped_from_outside(limits))
    return snprintf(cause, size, "the script was interrupted") > 0;
  if (is_late(limits))
    return snprintf(cause, size, "the script went past its time limit of %.0f ms",
                    1e3 * limits->time_limit) > 0;
  return false;
}

static void hook(lua_State *L, lua_Debug *event);

static void set_hook(lua_State *L, int instructions) {
  lua_sethook(L, hook, LUA_MASKCOUNT | LUA_MASKRET, instructions);
}

/* One call of a library function can outlast many instructions, so returns are watched too. Those
 * raise nothing themselves: the function may be one that has handed results to the host. */
static void hook(lua_State *L, lua_Debug *event) {
  if (event->event == LUA_HOOKRET) {
    if (must_stop(limits_of(L))) set_hook(L, 1);
    return;
  }
  int count = lua_gethookcount(L);
  limits_of(L)->instructions += (uint64_t)count;
  limits_enforce(L);
  if (count != INSTRUCTIONS_PER_HOOK) set_hook(L, INSTRUCTIONS_PER_HOOK);
}

/* From here on every instruction raises the error again, so catching it gains nothing. */
void limits_enforce(lua_State *L) {
  char cause[160];
  weigh_engine_memory(L, limits_of(L));
  if (!limits_passed(L, cause, sizeof cause)) return;
  set_hook(L, 1);
  lua_pushstring(L, cause);
  lua_error(L);
}

/* A coroutine has a count of its own, and may end before its first hook. */
void limits_count_coroutine(lua_State *L) {
  limits_of(L)->instructions += INSTRUCTIONS_PER_HOOK;
  limits_enforce(L);
}

/* Setting a hook from another thread is not safe, so one is there even without a limit. It gives
 * way only to a debugger's. */
void limits_begin(lua_State *L) {
  Limits *limits = limits_of(L);
  engine_bytes(limits);
  limits->instructions = limits->refused = 0;
  limits->deadline = limits->time_limit ? clune_now() + limits->time_limit : 0;
  const clune_budget *outer = clune_budget_set(limits->context, &limits->budget);
  limits->outer_budget = outer;
  limits->budget = (clune_budget){must_stop, limits, limits->time_limit};
  if (outer && outer->seconds && (!limits->time_limit || outer->seconds < limits->time_limit))
    limits->budget.seconds = outer->seconds;
  bool limited = limits->memory_limit || limits->instruction_limit || limits->time_limit;
  if (limited || !lua_gethook(L) || lua_gethook(L) == hook) set_hook(L, INSTRUCTIONS_PER_HOOK);
  limits->activity = ACTIVITY_RUNNING;
}

void limits_end(lua_State *L) {
  Limits *limits = limits_of(L);
  /* String buffers are allocated with no collection first, so garbage would fail the next call. */
  if (limits->refused || limits->engine_overflowed) lua_gc(L, LUA_GCCOLLECT);
  uint64_t used = engine_bytes(limits) + limits->memory;
  limits->engine.collect_at =
      least(limits->engine.collect_at, used + limits->memory_limit / GARBAGE_SHARE);
  limits->activity = ACTIVITY_IDLE;
  clune_budget_set(limits->context, limits->outer_budget);
  limits->outer_budget = NULL;
  limits->deadline = 0;
  limits->late = limits->engine_overflowed = false;
}

bool limits_interrupt(Limits *limits) {
  Activity found = ACTIVITY_RUNNING;
  atomic_compare_exchange_strong(&limits->activity, &found, ACTIVITY_INTERRUPTED);
  return found != ACTIVITY_IDLE;
}
