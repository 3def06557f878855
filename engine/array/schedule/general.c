#include "array/schedule/general.h"

#include "array/attachments.h"
#include "base/hash.h"

#include <stdlib.h>

enum {
  SMALL_SIZE = 1024,
  WORK_BEFORE_FUSING = 1 << 19, /* elements times steps */
  /* Fewer operations than this have few enough orders for all to be built. */
  LONG_OPERATIONS = 6,
  WORK_OF_A_BUILD = 1 << 27,
  WORK_OF_A_LAUNCH = 512,
  MOST_UNREPAID = 2,
  RUNS_BEFORE_FUSING = 3,
  TALLIES = 1024,
  FAMILIES = 64
};

/* A collision in any of these only moves a build. */
typedef struct Tally {
  uint64_t key, work;
} Tally;

typedef struct Sighting {
  uint64_t key;
  int runs;
  bool is_built, is_unrepaid;
} Sighting;

/* Plans of one size that are made of the same operations, in any order. */
typedef struct Family {
  uint64_t key;
  int unrepaid; /* builds that have been run only once */
} Family;

typedef struct History {
  Tally tallies[TALLIES];
  Sighting sightings[TALLIES];
  Family families[FAMILIES];
} History;

static void close_history(clune_context *context, void *state) {
  (void)context;
  free(state);
}

static bool is_small_and_rare(History *history, const Plan *plan) {
  uint64_t key = hash_bytes(plan->key, plan->key_size, 0);
  Tally *tally = &history->tallies[key % TALLIES];
  if (tally->key != key && tally->work >= WORK_BEFORE_FUSING) return true;
  if (tally->key != key) *tally = (Tally){key, 0};
  tally->work += (uint64_t)(plan->parts[0].size * plan->used.steps);
  return tally->work < WORK_BEFORE_FUSING;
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
static bool is_unlikely_to_return(History *history, const Plan *plan) {
  if (plan->used.steps <= LONG_OPERATIONS ||
      plan->parts[0].size * plan->used.steps > WORK_OF_A_BUILD)
    return false;
  uint64_t key = hash_bytes(plan->key, plan->key_size, 0);
  Sighting *sighting = &history->sightings[key % TALLIES];
  if (sighting->key != key) *sighting = (Sighting){key};
  if (sighting->is_built && !sighting->is_unrepaid) return false;
  Family *family = family_of(history, plan);
  if (family && sighting->is_built) {
    family->unrepaid -= family->unrepaid > 0;
    sighting->is_unrepaid = false;
  } else if (family && family->unrepaid < MOST_UNREPAID) {
    family->unrepaid++;
    sighting->is_unrepaid = true;
  } else if (family && ++sighting->runs < RUNS_BEFORE_FUSING) {
    return true;
  }
  sighting->is_built = true;
  return false;
}

bool general_kernel_wanted(const Plan *plan) {
  if (!plan->context->settings.small_arrays) return false;
  /* A compiled step is meant to be run often. */
  if (plan->context->tape) return plan->parts[0].size * plan->used.steps <= WORK_OF_A_LAUNCH;
  Attachment *attachment = &plan->context->attachments[ATTACHMENT_HISTORY];
  if (!attachment->state)
    *attachment = (Attachment){calloc(1, sizeof(History)), .close = close_history};
  bool is_small = plan->parts[0].size <= SMALL_SIZE;
  if (!attachment->state) return is_small;
  return is_small ? is_small_and_rare(attachment->state, plan)
                  : is_unlikely_to_return(attachment->state, plan);
}
