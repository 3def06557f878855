#include "runtime/budget.h"
#include "runtime/deferred.h"
#include "runtime/postponed.h"
#include "runtime/tape_state.h"

#include <stdlib.h>
#include <string.h>

static void drop_device_objects(Tape *tape) {
  const Command *commands = TEXT_ITEMS(tape->commands, Command);
  for (size_t k = 0; context_is_open(tape->context) && k < TEXT_COUNT(tape->commands, Command); k++)
    if (commands[k].kind == COMMAND_LAUNCH) clReleaseKernel(commands[k].kernel);
  for (size_t k = 0; k < TEXT_COUNT(tape->slots, Slot); k++)
    pool_give(tape->context, tape_slot(tape, (int)k)->held);
  tape->commands.length = tape->slots.length = 0;
  link_remove(&tape->in_context);
}

static void close_tapes(clune_context *context, void *state) {
  Link *tapes = state;
  while (!link_is_empty(tapes)) drop_device_objects(LINK_OWNER(tapes->next, Tape, in_context));
  context->tape = NULL;
  free(tapes);
}

clune_status tape_begin(clune_context *context, Tape **tape) {
  TRY(postponed_run(context));
  Attachment *attachment = &context->attachments[ATTACHMENT_TAPES];
  if (!attachment->state) {
    Link *tapes = malloc(sizeof *tapes);
    if (!tapes) return NO_MEMORY(context);
    link_init(tapes);
    *attachment = (Attachment){tapes, .close = close_tapes};
  }
  *tape = calloc(1, sizeof **tape);
  if (!*tape) return NO_MEMORY(context);
  (*tape)->context = context;
  link_push(attachment->state, &(*tape)->in_context);
  context->tape = *tape;
  return CLUNE_OK;
}

void tape_release(Tape *tape) {
  if (!tape) return;
  if (tape->context->tape == tape) tape->context->tape = NULL;
  drop_device_objects(tape);
  Text *lists[] = {&tape->commands, &tape->arguments, &tape->unlaunched,
                   &tape->slots,    &tape->homes,     &tape->bytes};
  for (size_t k = 0; k < COUNT_OF(lists); k++) text_free(lists[k]);
  budget_refund(tape->context, tape->charged);
  free(tape);
}

clune_status tape_pause(clune_context *context) {
  if (context->tape) {
    TRY(postponed_run(context));
    context->paused_tape = context->tape;
    context->tape = NULL;
  }
  context->pauses++;
  return CLUNE_OK;
}

clune_status tape_resume(clune_context *context, clune_status status) {
  if (--context->pauses || !context->paused_tape) return status;
  if (!status) status = postponed_run(context);
  /* It would be taken for part of the recording. */
  context->paused_tape->failed |= context->postponed != NULL;
  context->tape = context->paused_tape;
  context->paused_tape = NULL;
  return status;
}

clune_status tape_refuse_wait(clune_context *context, const char *what, const char *instead) {
  if (!context->tape) return CLUNE_OK;
  return INVALID(context, "%s waits for the device, which a compiled function cannot do; %s", what,
                 instead ? instead : "do it outside the function");
}

/* False once anything has failed. */
static bool append(Tape *tape, Text *list, const void *item, size_t size) {
  size_t before = list->capacity;
  if (!tape->failed) text_add_bytes(list, item, size);
  tape->charged += list->capacity - before;
  budget_charge(tape->context, list->capacity - before);
  tape->failed |= list->failed;
  return !tape->failed;
}

/* Slots */

static int add_slot(Tape *tape, Slot slot) {
  return append(tape, &tape->slots, &slot, sizeof slot) ? (int)TEXT_COUNT(tape->slots, Slot) - 1
                                                        : NO_SLOT;
}

/* A block that is given back and taken again has a new slot, so the latest counts. */
static int find_slot(Tape *tape, cl_mem memory) {
  if (!memory) return NO_SLOT;
  for (int slot = (int)TEXT_COUNT(tape->slots, Slot) - 1; slot >= 0; slot--)
    if (tape_slot(tape, slot)->memory == memory) return slot;
  int slot = add_slot(tape, (Slot){SLOT_FIXED, memory});
  if (slot != NO_SLOT) tape_slot(tape, slot)->held = pool_share(tape->context, memory);
  tape->may_fault |= deferred_is_record(tape->context, memory);
  return slot;
}

static void note_use(Tape *tape, int index) {
  Slot *slot = tape_slot(tape, index);
  slot->last_use = TEXT_COUNT(tape->commands, Command) + 1;
  if (!slot->first_use) slot->first_use = slot->last_use;
}

static int use_slot(Tape *tape, cl_mem memory) {
  int index = find_slot(tape, memory);
  if (index != NO_SLOT) note_use(tape, index);
  return index;
}

void tape_note_block(clune_context *context, const Block *block, size_t bytes) {
  if (context->tape) {
    add_slot(context->tape, (Slot){SLOT_TEMPORARY, block->memory, bytes});
    return;
  }
  Tape *tape = context->paused_tape;
  for (size_t k = 0; tape && k < TEXT_COUNT(tape->slots, Slot); k++)
    if (tape_slot(tape, (int)k)->memory == block->memory) tape_slot(tape, (int)k)->memory = NULL;
}

clune_status tape_declare(Tape *tape, cl_mem memory, int *slot) {
  *slot = add_slot(tape, (Slot){SLOT_DECLARED, memory});
  return *slot == NO_SLOT ? NO_MEMORY(tape->context) : CLUNE_OK;
}

clune_status tape_keep(Tape *tape, const Block *block, int *slot, bool *is_temporary) {
  *slot = use_slot(tape, block->memory);
  if (*slot == NO_SLOT) return NO_MEMORY(tape->context);
  Slot *kept = tape_slot(tape, *slot);
  if (kept->kind == SLOT_TEMPORARY) kept->kind = SLOT_RESULT;
  *is_temporary = kept->kind == SLOT_RESULT;
  return CLUNE_OK;
}

clune_status tape_end(Tape *tape) {
  tape->context->tape = NULL;
  text_free(&tape->unlaunched);
  if (!tape->failed) tape_find_homes(tape);
  return tape->failed || tape->homes.failed ? NO_MEMORY(tape->context) : CLUNE_OK;
}

/* Commands */

static size_t add_value(Tape *tape, const void *value, size_t size) {
  size_t place = tape->bytes.length;
  append(tape, &tape->bytes, value, size);
  return place;
}

/* Another kernel may be launched before this one. */
void tape_note_argument(Tape *tape, cl_kernel kernel, cl_uint index, const Argument *argument) {
  TapedArgument taped = {kernel, index, NO_SLOT, argument->size, NO_VALUE};
  if (argument->value && argument->is_memory)
    taped.slot = find_slot(tape, *(const cl_mem *)argument->value);
  if (argument->value && taped.slot == NO_SLOT)
    taped.value = add_value(tape, argument->value, argument->size);
  append(tape, &tape->unlaunched, &taped, sizeof taped);
}

static void take_arguments(Tape *tape, Command *command) {
  TapedArgument *waiting = TEXT_ITEMS(tape->unlaunched, TapedArgument);
  size_t left = 0;
  command->first_argument = TEXT_COUNT(tape->arguments, TapedArgument);
  for (size_t k = 0; k < TEXT_COUNT(tape->unlaunched, TapedArgument); k++) {
    if (waiting[k].kernel != command->kernel) {
      waiting[left++] = waiting[k];
      continue;
    }
    if (waiting[k].slot != NO_SLOT) note_use(tape, waiting[k].slot);
    command->argument_count += append(tape, &tape->arguments, &waiting[k], sizeof *waiting);
  }
  tape->unlaunched.length = left * sizeof *waiting;
}

void tape_note_launch(Tape *tape, cl_kernel kernel, const char *name, const LaunchRange *range) {
  Command command = {COMMAND_LAUNCH, add_value(tape, name, strlen(name) + 1), .kernel = kernel,
                     .range = *range, .steps = budget_announced_steps(tape->context)};
  take_arguments(tape, &command);
  if (tape->failed || clRetainKernel(kernel) != CL_SUCCESS)
    tape->failed = true;
  else if (!append(tape, &tape->commands, &command, sizeof command))
    clReleaseKernel(kernel);
}

void tape_note_fill(Tape *tape, cl_mem target, size_t offset, size_t length, const void *pattern,
                    size_t pattern_length) {
  Command command = {COMMAND_FILL,
                     add_value(tape, pattern, pattern_length),
                     .target = use_slot(tape, target),
                     .offset = offset,
                     .length = length,
                     .pattern_length = pattern_length};
  append(tape, &tape->commands, &command, sizeof command);
}

void tape_note_copy(Tape *tape, cl_mem source, size_t source_offset, cl_mem target,
                    size_t target_offset, size_t length) {
  Command command = {COMMAND_COPY, .source = use_slot(tape, source), .source_offset = source_offset,
                     .offset = target_offset, .length = length};
  command.target = use_slot(tape, target);
  append(tape, &tape->commands, &command, sizeof command);
}

void tape_note_upload(Tape *tape, cl_mem target, size_t offset, const void *source, size_t length) {
  Command command = {COMMAND_UPLOAD, add_value(tape, source, length),
                     .target = use_slot(tape, target), .offset = offset, .length = length};
  append(tape, &tape->commands, &command, sizeof command);
}
