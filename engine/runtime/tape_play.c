#include "runtime/budget.h"
#include "runtime/deferred.h"
#include "runtime/postponed.h"
#include "runtime/tape_state.h"
#include "runtime/transfer.h"

/* A result takes its block away, so it must not get one that is far too large. */
static bool suits(const Home *home, const Slot *slot) {
  return home->busy_until < slot->first_use && home->bytes >= slot->bytes &&
         (slot->kind == SLOT_TEMPORARY || home->bytes <= slot->bytes + slot->bytes / 8);
}

/* Slots were taken in order, and so were first used nearly in order. The smallest home that is free
 * is taken, and of those the latest used, which is the likeliest to be in a cache. */
void tape_find_homes(Tape *tape) {
  for (size_t index = 0; index < TEXT_COUNT(tape->slots, Slot); index++) {
    Slot *slot = tape_slot(tape, (int)index);
    if (slot->kind > SLOT_RESULT || !slot->first_use) continue;
    Home *homes = TEXT_ITEMS(tape->homes, Home);
    size_t count = TEXT_COUNT(tape->homes, Home), best = count;
    for (size_t k = 0; k < count; k++)
      if (suits(&homes[k], slot) &&
          (best == count || homes[k].bytes < homes[best].bytes ||
           (homes[k].bytes == homes[best].bytes && homes[k].busy_until > homes[best].busy_until)))
        best = k;
    if (best == count) text_add_bytes(&tape->homes, &(Home){slot->bytes}, sizeof(Home));
    if (tape->homes.failed) return;
    TEXT_ITEMS(tape->homes, Home)
    [best].busy_until = slot->kind == SLOT_RESULT ? SIZE_MAX : slot->last_use;
    slot->home = (int)best;
  }
}

void tape_finish(Tape *tape) {
  Home *homes = TEXT_ITEMS(tape->homes, Home);
  for (size_t k = TEXT_COUNT(tape->homes, Home); k--;) {
    pool_give(tape->context, homes[k].block);
    homes[k].block = NULL;
  }
}

/* All memory is taken before any command, so that a shortage changes nothing. */
clune_status tape_prepare(Tape *tape) {
  Home *homes = TEXT_ITEMS(tape->homes, Home);
  for (size_t k = 0; k < TEXT_COUNT(tape->homes, Home); k++) {
    clune_status status = pool_take(tape->context, homes[k].bytes, &homes[k].block);
    if (status) tape_finish(tape);
    TRY(status);
  }
  for (size_t k = 0; k < TEXT_COUNT(tape->slots, Slot); k++) {
    Slot *slot = tape_slot(tape, (int)k);
    if (slot->kind <= SLOT_RESULT && slot->first_use)
      slot->memory = homes[slot->home].block->memory;
  }
  return CLUNE_OK;
}

void tape_bind(Tape *tape, int slot, cl_mem memory) {
  tape_slot(tape, slot)->memory = memory;
}

Block *tape_take(Tape *tape, int slot) {
  Home *home = &TEXT_ITEMS(tape->homes, Home)[tape_slot(tape, slot)->home];
  Block *block = home->block;
  home->block = NULL;
  return block;
}

static clune_status play_launch(const Tape *tape, const Command *command) {
  const TapedArgument *taped = TEXT_ITEMS(tape->arguments, TapedArgument) + command->first_argument;
  for (size_t k = 0; k < command->argument_count; k++, taped++) {
    Argument argument = {taped->size,
                         taped->value == NO_VALUE ? NULL : tape->bytes.bytes + taped->value};
    if (taped->slot != NO_SLOT) argument = MEMORY_ARGUMENT(tape_slot(tape, taped->slot)->memory);
    TRY(launch_set_argument(tape->context, command->kernel, taped->index, &argument));
  }
  TRY(budget_allow(tape->context, command->steps));
  return launch_range(tape->context, command->kernel, tape->bytes.bytes + command->value,
                      &command->range, NULL);
}

static clune_status play(const Tape *tape, const Command *command) {
  if (command->kind == COMMAND_LAUNCH) return play_launch(tape, command);
  cl_mem target = tape_slot(tape, command->target)->memory;
  if (command->kind == COMMAND_COPY)
    return transfer_copy(tape->context, tape_slot(tape, command->source)->memory,
                         command->source_offset, target, command->offset, command->length);
  const char *value = tape->bytes.bytes + command->value;
  if (command->kind == COMMAND_UPLOAD)
    return transfer_upload(tape->context, target, command->offset, value, command->length);
  return transfer_fill(tape->context, target, command->offset, command->length, value,
                       command->pattern_length);
}

clune_status tape_play(Tape *tape) {
  TRY(postponed_run(tape->context));
  const Command *commands = TEXT_ITEMS(tape->commands, Command);
  if (tape->may_fault) deferred_expect(tape->context);
  for (size_t k = 0; k < TEXT_COUNT(tape->commands, Command); k++) TRY(play(tape, &commands[k]));
  return CLUNE_OK;
}
