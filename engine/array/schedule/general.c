#include "array/schedule/general.h"

#include "array/attachments.h"
#include "array/run/moves.h"
#include "array/run/strips.h"
#include "base/hash.h"

#include <stdlib.h>

enum {
  SMALL_SIZE = 1024,
  WORK_BEFORE_FUSING = 1 << 19,       /* elements times steps */
  STRIP_WORK_BEFORE_FUSING = 1 << 26, /* about a thirtieth of the time of a build */
  FORESEEN_RUNS = 4,                  /* of a plan that has come back */
  PLANS_BEFORE_STRIPS = 3,            /* a short script does better to build its own few kernels */
  /* A plan that reads so many arrays is bound by memory, and loses little when run in pieces. */
  MANY_MEMORIES = 16,
  /* Fewer operations than this have few enough orders for all to be built. */
  LONG_OPERATIONS = 6,
  WORK_OF_A_BUILD = 1 << 27,
  WORK_OF_A_LAUNCH = 512,
  MOST_UNREPAID = 2,
  RUNS_BEFORE_FUSING = 3,
  SIGHTINGS = 2048,
  PROBES = 8,
  FAMILIES = 64
};

/* Losing one of these or of the next only moves a build. */
typedef struct Sighting {
  uint64_t key;
  int64_t work, strip_work;
  int runs;
  bool is_built, is_unrepaid;
} Sighting;

/* Plans of one size that are made of the same operations, in any order. */
typedef struct Family {
  uint64_t key;
  int unrepaid; /* builds that have been run only once */
} Family;

typedef struct History {
  Sighting sightings[SIGHTINGS];
  Family families[FAMILIES];
  int strip_plans[CLUNE_DTYPE_END]; /* that strips could have run, up to PLANS_BEFORE_STRIPS */
} History;

static const Interpretation own_kernel = {CLUNE_AUTO, NONE};

static void close_history(clune_context *context, void *state) {
  (void)context;
  free(state);
}

static Sighting *sighting_of(History *history, const Plan *plan) {
  uint64_t key = hash_bytes(plan->key, plan->key_size, 0);
  Sighting *sighting = NULL;
  for (int probe = 0; probe < PROBES; probe++) {
    sighting = &history->sightings[(key + (uint64_t)probe) % SIGHTINGS];
    if (sighting->key == key) return sighting;
    if (!sighting->key) break;
  }
  *sighting = (Sighting){key};
  return sighting;
}

static bool has_strips(const History *history, clune_dtype dtype) {
  return history->strip_plans[dtype] == PLANS_BEFORE_STRIPS;
}

static bool is_small(const Plan *plan) {
  return plan->parts[0].size <= SMALL_SIZE;
}

/* This and the next count the run. */
static bool is_small_and_rare(Sighting *sighting, const Plan *plan) {
  return is_small(plan) &&
         (sighting->work += plan->parts[0].size * plan->used.steps) < WORK_BEFORE_FUSING;
}

/* A build takes a CPU so long that work on large arrays can be rare too. */
static bool is_rare_on_cpu(Sighting *sighting, const Plan *plan) {
  if (plan->context->traits.gpu_shaped) return false;
  int64_t work = strips_work(plan), foreseen = sighting->strip_work ? FORESEEN_RUNS * work : 0;
  return (sighting->strip_work += work) + foreseen < STRIP_WORK_BEFORE_FUSING;
}

static bool is_rare_in_strips(History *history, Sighting *sighting, const Plan *plan,
                              Interpretation choice) {
  if (!choice.fits && !is_small(plan) && plan->used.memories <= MANY_MEMORIES) return false;
  if (!is_rare_on_cpu(sighting, plan)) return false;
  history->strip_plans[choice.dtype] += !has_strips(history, choice.dtype);
  return has_strips(history, choice.dtype);
}

/* NULL for a short plan. */
static Family *family_of(History *history, const Plan *plan) {
  uint64_t traits[3] = {(uint64_t)plan->parts[0].size};
  int operations = 0;
  for (const Step *step = plan->steps; step < plan->steps + plan->used.steps; step++) {
    if (step->kind != STEP_OP) continue;
    operations++;
    traits[1] |= (uint64_t)1 << step->op % 64;
    traits[2] |= (uint64_t)1 << step->dtype;
  }
  if (operations < LONG_OPERATIONS) return NULL;
  uint64_t key = hash_bytes(traits, sizeof traits, 0);
  Family *family = &history->families[key % FAMILIES];
  if (family->key != key) *family = (Family){key, 0};
  return family;
}

/* A loop that branches at random gives a new plan each time. */
static bool is_unlikely_to_return(History *history, Sighting *sighting, const Plan *plan) {
  if (plan->parts[0].size * plan->used.steps > WORK_OF_A_BUILD) return false;
  Family *family = family_of(history, plan);
  if (!family) return false;
  if (family->unrepaid >= MOST_UNREPAID) return ++sighting->runs < RUNS_BEFORE_FUSING;
  family->unrepaid++;
  sighting->is_unrepaid = true;
  return false;
}

static void repay(History *history, Sighting *sighting, const Plan *plan) {
  Family *family = family_of(history, plan);
  if (family) family->unrepaid -= family->unrepaid > 0;
  sighting->is_unrepaid = false;
}

static bool suits_strips(const Plan *plan, Interpretation choice) {
  return choice.dtype && choice.first == NONE && strips_can_run(plan, choice.dtype);
}

static Interpretation choose_by_history(History *history, const Plan *plan) {
  Sighting *sighting = sighting_of(history, plan);
  if (sighting->is_unrepaid) repay(history, sighting, plan);
  if (sighting->is_built) return own_kernel;
  Interpretation choice = interpreter_examine(plan);
  if (choice.dtype && plan->parts[0].size > LARGEST_MOVE && plan_is_dense_copy(plan) &&
      is_rare_on_cpu(sighting, plan))
    return (Interpretation){choice.dtype, NONE, true, BY_DRIVER};
  bool may_strip = suits_strips(plan, choice);
  if (!(may_strip && has_strips(history, choice.dtype)) && is_small_and_rare(sighting, plan))
    return choice;
  if ((may_strip && is_rare_in_strips(history, sighting, plan, choice)) ||
      (choice.dtype && !is_small(plan) && is_unlikely_to_return(history, sighting, plan))) {
    if (may_strip && has_strips(history, choice.dtype)) choice.runner = BY_STRIPS;
    return choice;
  }
  sighting->is_built = true;
  return own_kernel;
}

Interpretation general_choice_for_piece(const Plan *plan) {
  const History *history = plan->context->attachments[ATTACHMENT_HISTORY].state;
  Interpretation choice = interpreter_examine(plan);
  if (history && has_strips(history, choice.dtype) && suits_strips(plan, choice))
    choice.runner = BY_STRIPS;
  return choice;
}

Interpretation general_choice(const Plan *plan) {
  clune_context *context = plan->context;
  if (!context->settings.small_arrays) return own_kernel;
  /* A compiled step is meant to be run often. */
  if (context->tape)
    return plan->parts[0].size * plan->used.steps <= WORK_OF_A_LAUNCH
               ? general_choice_for_piece(plan)
               : own_kernel;
  Attachment *attachment = &context->attachments[ATTACHMENT_HISTORY];
  if (!attachment->state)
    *attachment = (Attachment){calloc(1, sizeof(History)), .close = close_history};
  if (attachment->state) return choose_by_history(attachment->state, plan);
  return is_small(plan) ? interpreter_examine(plan) : own_kernel;
}
