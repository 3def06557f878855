/* Replaying. The tape has the recorded offsets built in, so an argument that lies elsewhere in its
 * storage is staged: copied to the recorded place in another, and back if it is written. */
#include "array/capture/record.h"

#include "array/barrier.h"
#include "array/schedule/schedule.h"
#include "clune/elementwise.h"
#include "runtime/transfer.h"

#include <stdlib.h>

static const Place *argument_at(const clune_record *record, size_t index) {
  return &TEXT_ITEMS(record->arguments, Place)[index];
}

static bool is_alike(const clune_record *record, const Place *place, const clune_array *array) {
  if (!array || array->context != record->context || array->read_only != place->read_only ||
      array->dtype != record_subject(record, place->subject)->dtype ||
      !shape_equal(&array->layout.shape, &place->layout.shape))
    return false;
  for (int axis = 0; axis < place->layout.shape.ndim; axis++)
    if (place->layout.shape.dims[axis] > 1 &&
        array->layout.strides[axis] != place->layout.strides[axis])
      return false;
  return true;
}

static bool relate_alike(const Place *a, const Place *b, const clune_array *now_a,
                         const clune_array *now_b) {
  if ((a->subject == b->subject) != (now_a->storage == now_b->storage)) return false;
  return a->subject != b->subject ||
         a->layout.offset - b->layout.offset == now_a->layout.offset - now_b->layout.offset ||
         (!layouts_may_overlap(&a->layout, &b->layout) &&
          !layouts_may_overlap(&now_a->layout, &now_b->layout));
}

static bool meets_captured_alike(const clune_record *record, const Place *place,
                                 const clune_array *array) {
  for (int k = 0; k < record_subject_count(record); k++) {
    const clune_array *captured = record_subject(record, k)->captured;
    if (captured && (captured->storage == array->storage) != (k == place->subject)) return false;
  }
  return !record_subject(record, place->subject)->captured ||
         array->layout.offset == place->layout.offset;
}

bool clune_record_suits(const clune_record *record, clune_array *const *arguments, size_t count) {
  if (!record || count != TEXT_COUNT(record->arguments, Place) || (count && !arguments))
    return false;
  for (size_t k = 0; k < count; k++) {
    const Place *place = argument_at(record, k);
    if (!is_alike(record, place, arguments[k]) ||
        !meets_captured_alike(record, place, arguments[k]))
      return false;
    for (size_t earlier = 0; earlier < k; earlier++)
      if (!relate_alike(place, argument_at(record, earlier), arguments[k], arguments[earlier]))
        return false;
  }
  return true;
}

size_t clune_record_result_count(const clune_record *record) {
  return record ? TEXT_COUNT(record->results, Place) : 0;
}

typedef struct Replay {
  clune_record *record;
  clune_array *const *arguments;
  size_t count;
} Replay;

/* Before the commands */

/* In another capture, the state is itself worked out on the device. */
static clune_status set_generator(const Generator *generator) {
  const clune_rng *rng = generator->rng;
  clune_context *context = generator->state->context;
  uint64_t moved = 0, words[GENERATOR_WORDS] = {rng->seed, rng->stream, rng->position};
  clune_array *outer = capture_find_generator(context, rng, &moved), *step = NULL, *sum = NULL;
  if (!outer) return clune_write(generator->state, words, sizeof words);
  TRY(clune_from_host(context, &outer->layout.shape, CLUNE_UINT64,
                      (uint64_t[GENERATOR_WORDS]){0, 0, moved}, &step));
  clune_operand operands[] = {clune_array_operand(outer), clune_array_operand(step)};
  clune_status status = clune_apply(context, CLUNE_ADD, operands, &sum);
  if (!status) status = clune_assign(generator->state, clune_array_operand(sum));
  clune_array_release(sum);
  clune_array_release(step);
  return status;
}

static void find_views(const Replay *replay) {
  for (int k = 0; k < record_subject_count(replay->record); k++) {
    Subject *subject = record_subject(replay->record, k);
    subject->view = subject->captured;
    subject->first_buffer = NULL;
    subject->is_staged = false;
  }
  for (size_t k = 0; k < replay->count; k++) {
    const Place *place = argument_at(replay->record, k);
    Subject *subject = record_subject(replay->record, place->subject);
    subject->view = replay->arguments[k];
    subject->is_staged |=
        subject->view->layout.offset != place->layout.offset ||
        (subject->view->storage->size != subject->size && subject_is_written(subject));
  }
  for (int k = 0; k < record_subject_count(replay->record); k++)
    if (record_subject(replay->record, k)->is_staged)
      record_subject(replay->record, k)->view = NULL;
}

/* Work that only reads never leaves the arguments' places. */
static int64_t stage_size(const Replay *replay, int index) {
  const Subject *subject = record_subject(replay->record, index);
  int64_t size = subject_is_written(subject) ? subject->size : 0, low, high;
  for (size_t k = 0; k < replay->count; k++) {
    const Place *place = argument_at(replay->record, k);
    if (place->subject != index || !shape_size(&place->layout.shape)) continue;
    layout_bounds(&place->layout, &low, &high);
    if (high >= size) size = high + 1;
  }
  return size;
}

/* The same elements of an argument and of its stage, each once. */
static clune_status copy_staged(const Replay *replay, size_t index, bool back) {
  const Place *place = argument_at(replay->record, index);
  clune_array own = *replay->arguments[index],
              staged = *record_subject(replay->record, place->subject)->view;
  staged.layout = layout_canonical(&place->layout);
  own.layout = layout_canonical(&own.layout);
  return back ? clune_assign(&own, clune_array_operand(&staged))
              : clune_assign(&staged, clune_array_operand(&own));
}

static clune_status stage_arguments(const Replay *replay) {
  for (size_t k = 0; k < replay->count; k++) {
    int index = argument_at(replay->record, k)->subject;
    Subject *subject = record_subject(replay->record, index);
    if (!subject->is_staged) continue;
    if (!subject->view)
      TRY(array_new(replay->record->context, &(clune_shape){1, {stage_size(replay, index)}},
                    subject->dtype, &subject->view, NULL));
    TRY(copy_staged(replay, k, false));
    Region region;
    /* So that copying back needs no memory. */
    if (subject_is_written(subject) && !replay->arguments[k]->read_only)
      TRY(barrier_update(replay->arguments[k], &region));
  }
  return CLUNE_OK;
}

static clune_status prepare_subjects(const Replay *replay) {
  const clune_record *record = replay->record;
  for (size_t k = 0; k < TEXT_COUNT(record->generators, Generator); k++)
    TRY(set_generator(&TEXT_ITEMS(record->generators, Generator)[k]));
  TRY(clune_eval(replay->arguments, replay->count));
  TRY(stage_arguments(replay));
  for (int k = 0; k < record_subject_count(record); k++) {
    Subject *subject = record_subject(record, k);
    if (subject->is_made) continue;
    TRY(array_check(subject->view));
    TRY(storage_settle(subject->view->storage));
    bool is_shared = subject->view->storage->buffer->shared;
    TRY(storage_make_ready(subject->view,
                           is_shared ? subject_is_written(subject) : subject->is_changed_in_place));
  }
  return CLUNE_OK;
}

/* Gives each result's block a buffer, in `first_buffer`, and each new storage an array. */
static clune_status bind_subjects(clune_record *record) {
  for (int k = 0; k < record_subject_count(record); k++) {
    Subject *subject = record_subject(record, k);
    if (!subject->is_made)
      tape_bind(record->tape, subject->slot, subject->view->storage->buffer->block->memory);
    if (!subject->is_made && subject->final_slot == subject->slot) continue;
    TRY(buffer_around(record->context, tape_take(record->tape, subject->final_slot), subject->dtype,
                      subject->size, &subject->first_buffer));
    if (subject->is_made)
      TRY(array_from_buffer(buffer_retain(subject->first_buffer),
                            &(clune_shape){1, {subject->size}}, &subject->view));
  }
  return CLUNE_OK;
}

static clune_status view_result(const Replay *replay, const Place *place, clune_array **result) {
  clune_array *source = record_subject(replay->record, place->subject)->view;
  Layout layout = place->layout;
  if (place->argument != NONE) {
    source = replay->arguments[place->argument];
    layout.offset +=
        source->layout.offset - argument_at(replay->record, (size_t)place->argument)->layout.offset;
  } else if (!record_subject(replay->record, place->subject)->is_made) {
    source = record_subject(replay->record, place->subject)->captured;
  }
  TRY(array_view(source, &layout, result));
  (*result)->read_only = place->read_only;
  return CLUNE_OK;
}

/* After them */

static clune_status take_up(const Subject *subject, clune_status status) {
  Storage *storage = subject->view->storage;
  Buffer *old = storage->buffer, *replacement = subject->first_buffer;
  storage_forget(storage);
  if (subject->is_changed_in_place || (replacement && old->shared)) {
    old->is_changed = true;
    buffer_forget_host(old);
  }
  if (status || !replacement) return status;
  if (old->shared)
    return transfer_copy(old->context, replacement->block->memory, 0, old->block->memory, 0,
                         buffer_bytes(old));
  buffer_retain(old);
  storage_replace(storage, buffer_retain(replacement));
  schedule_relieve_swapped(old);
  buffer_release(old);
  return CLUNE_OK;
}

/* Once a command has been queued, a failure must not invite a retry. */
static clune_status play(const Replay *replay) {
  clune_record *record = replay->record;
  clune_status status = tape_play(record->tape);
  for (int k = 0; k < record_subject_count(record); k++) {
    const Subject *subject = record_subject(record, k);
    if (!subject->is_made && subject_is_written(subject)) status = take_up(subject, status);
  }
  for (size_t k = 0; k < replay->count && !status; k++) {
    const Subject *subject = record_subject(record, argument_at(record, k)->subject);
    if (subject->is_staged && subject_is_written(subject) && !replay->arguments[k]->read_only)
      status = copy_staged(replay, k, true);
  }
  const Generator *generators = TEXT_ITEMS(record->generators, Generator);
  for (size_t k = 0; k < TEXT_COUNT(record->generators, Generator) && !status; k++)
    generators[k].rng->position += generators[k].position;
  return status == CLUNE_DEVICE_MEMORY ? CLUNE_DRIVER : status;
}

static clune_status run(const Replay *replay, clune_array **results) {
  clune_record *record = replay->record;
  TRY(prepare_subjects(replay));
  TRY(tape_prepare(record->tape));
  clune_status status = bind_subjects(record);
  for (size_t k = 0; k < clune_record_result_count(record) && !status; k++)
    status = view_result(replay, &TEXT_ITEMS(record->results, Place)[k], &results[k]);
  if (!status) status = play(replay);
  tape_finish(record->tape);
  return status;
}

clune_status clune_replay(clune_record *record, clune_array *const *arguments, size_t count,
                          clune_array **results) {
  if (!record) return CLUNE_INVALID;
  TRY(context_check(record->context));
  size_t result_count = clune_record_result_count(record);
  if (result_count && !results)
    return INVALID(record->context, "the place for the results is NULL");
  if (!clune_record_suits(record, arguments, count))
    return INVALID(record->context, "the arguments differ from the recorded ones in number, "
                                    "context, shape, dtype, strides or overlap");
  clune_array **made = calloc(result_count + 1, sizeof(clune_array *));
  if (!made) return NO_MEMORY(record->context);
  Replay replay = {record, arguments, count};
  schedule_relieve(record->context);
  find_views(&replay);
  clune_status status = run(&replay, made);
  for (int k = 0; k < record_subject_count(record); k++) {
    const Subject *subject = record_subject(record, k);
    if (subject->is_made || subject->is_staged) clune_array_release(subject->view);
    buffer_release(subject->first_buffer);
  }
  for (size_t k = 0; k < result_count; k++) array_deliver(status, made[k], &results[k]);
  free(made);
  return status;
}
