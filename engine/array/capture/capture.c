/* Recording. Only work on arrays that the step itself uses may reach the tape, so all that was
 * pending before is set aside, and nothing may be known of such an array's values. */
#include "array/capture/record.h"

#include "array/schedule/schedule.h"
#include "runtime/postponed.h"

#include <stdlib.h>

static clune_record *recording(const clune_context *context) {
  return context->attachments[ATTACHMENT_CAPTURE].state;
}

static clune_status append(clune_context *context, Text *list, const void *item, size_t size) {
  text_add_bytes(list, item, size);
  return text_check(list, &context->error);
}

clune_status storage_make_ready(clune_array *view, bool alone) {
  Storage *storage = view->storage;
  Buffer *replacement = NULL;
  TRY(storage_settle(storage));
  if (alone && storage->buffer->readers)
    TRY(schedule_clear_all_readers(storage->buffer, &replacement));
  if (replacement) storage_replace(storage, replacement);
  return buffer_flush(storage->buffer);
}

static int find_subject(const clune_record *record, const Storage *storage) {
  for (int k = record_subject_count(record) - 1; k >= 0; k--)
    if (record_subject(record, k)->view->storage == storage) return k;
  return NONE;
}

static clune_status add_subject(clune_record *record, clune_array *array, Subject subject) {
  subject.dtype = array->dtype;
  subject.size = array->storage->size;
  TRY(array_view(array, &array->layout, &subject.view));
  clune_status status = append(record->context, &record->subjects, &subject, sizeof subject);
  if (status)
    clune_array_release(subject.view);
  else if (subject.first_buffer)
    buffer_retain(subject.first_buffer);
  return status;
}

static clune_status take_in(clune_record *record, clune_array *array, int *index) {
  if ((*index = find_subject(record, array->storage)) != NONE) return CLUNE_OK;
  TRY(tape_pause(record->context));
  TRY(tape_resume(record->context, storage_make_ready(array, true)));
  Subject subject = {.first_buffer = array->storage->buffer};
  storage_forget(array->storage);
  buffer_forget_host(subject.first_buffer);
  subject.first_buffer->is_changed = false;
  subject.first_buffer->capture = record->serial;
  TRY(tape_declare(record->tape, subject.first_buffer->block->memory, &subject.slot));
  *index = record_subject_count(record);
  return add_subject(record, array, subject);
}

clune_status capture_use(const clune_array *array) {
  clune_record *record = recording(array->context);
  if (array->capture == record->serial) return CLUNE_OK;
  clune_array view = *array;
  int index = 0;
  TRY(take_in(record, &view, &index));
  Subject *subject = record_subject(record, index);
  return subject->captured ? CLUNE_OK : array_view(&view, &view.layout, &subject->captured);
}

/* Beginning and ending */

static void stop_recording(clune_record *record) {
  clune_context *context = record->context;
  Ledger *ledger = context->attachments[ATTACHMENT_LEDGER].state;
  if (ledger) ledger_move(ledger, &record->outside);
  context->attachments[ATTACHMENT_CAPTURE] = (Attachment){0};
  context->capture = 0;
  for (int k = 0; k < record_subject_count(record); k++) {
    Subject *subject = record_subject(record, k);
    clune_array_release(subject->view);
    buffer_release(subject->first_buffer);
    subject->view = NULL;
  }
}

static void abandon(clune_context *context, void *record) {
  (void)context;
  stop_recording(record);
  clune_record_release(record);
}

void clune_capture_cancel(clune_context *context) {
  if (context && recording(context)) abandon(context, recording(context));
}

static clune_status add_argument(clune_record *record, clune_array *array, clune_array **stand_in) {
  Place place = {0, (int)TEXT_COUNT(record->arguments, Place), array->layout, array->read_only};
  TRY(take_in(record, array, &place.subject));
  TRY(append(record->context, &record->arguments, &place, sizeof place));
  TRY(array_view(array, &array->layout, stand_in));
  (*stand_in)->capture = record->serial;
  (*stand_in)->argument = place.argument;
  return CLUNE_OK;
}

static clune_status start_recording(clune_context *context) {
  Ledger *ledger = ledger_of(context);
  clune_record *record = ledger ? calloc(1, sizeof *record) : NULL;
  if (!record) return NO_MEMORY(context);
  record->context = clune_retain(context);
  context->capture = record->serial = ++context->serial;
  ledger_start(&record->outside);
  ledger_move(&record->outside, ledger);
  context->attachments[ATTACHMENT_CAPTURE] = (Attachment){record, .close = abandon};
  return tape_begin(context, &record->tape);
}

clune_status clune_capture_begin(clune_context *context, clune_array *const *arguments,
                                 size_t count, clune_array **stand_ins) {
  TRY(context_check(context));
  if (recording(context)) return INVALID(context, "a capture has already begun");
  if (count && (!arguments || !stand_ins))
    return INVALID(context, "the arguments or their stand-ins are missing");
  for (size_t k = 0; k < count; k++) TRY(array_check_in(context, arguments[k]));
  TRY(clune_eval(arguments, count));
  clune_array **made = calloc(count + 1, sizeof(clune_array *));
  clune_status status = made ? start_recording(context) : NO_MEMORY(context);
  for (size_t k = 0; k < count && !status; k++)
    status = add_argument(recording(context), arguments[k], &made[k]);
  for (size_t k = 0; made && k < count; k++) array_deliver(status, made[k], &stand_ins[k]);
  free(made);
  if (status) clune_capture_cancel(context);
  return status;
}

/* Everything here may be done twice. */
static clune_status finish_work(clune_record *record, clune_array *const *results, size_t count) {
  for (size_t k = 0; k < count; k++) TRY(array_check_in(record->context, results[k]));
  TRY(clune_eval(results, count));
  for (int k = 0; k < record_subject_count(record); k++)
    TRY(storage_make_ready(record_subject(record, k)->view, false));
  return postponed_run(record->context);
}

static clune_status add_result(clune_record *record, clune_array *array) {
  Place place = {find_subject(record, array->storage),
                 array->capture == record->serial ? array->argument : NONE, array->layout,
                 array->read_only};
  if (place.subject == NONE) {
    place.subject = record_subject_count(record);
    TRY(add_subject(record, array, (Subject){.is_made = true}));
  }
  return append(record->context, &record->results, &place, sizeof place);
}

static clune_status describe_ending(clune_record *record, clune_array *const *results,
                                    size_t count) {
  for (size_t k = 0; k < count; k++) TRY(add_result(record, results[k]));
  for (int k = 0; k < record_subject_count(record); k++) {
    Subject *subject = record_subject(record, k);
    const Buffer *buffer = subject->view->storage->buffer;
    bool is_temporary = true;
    subject->final_slot = subject->slot;
    if (buffer != subject->first_buffer)
      TRY(tape_keep(record->tape, buffer->block, &subject->final_slot, &is_temporary));
    if (!is_temporary)
      return INVALID(record->context, "a result cannot be a host program's own buffer");
    subject->is_changed_in_place = !subject->is_made && subject->first_buffer->is_changed;
  }
  Generator *generators = TEXT_ITEMS(record->generators, Generator);
  for (size_t k = 0; k < TEXT_COUNT(record->generators, Generator); k++)
    generators[k].position = generators[k].rng->position - generators[k].position;
  return tape_end(record->tape);
}

clune_status clune_capture_end(clune_context *context, clune_array *const *results, size_t count,
                               clune_record **result) {
  TRY(context_check(context));
  clune_record *record = recording(context);
  if (!record) return INVALID(context, "no capture has begun");
  clune_status status =
      !result || (count && !results)
          ? INVALID(context, "the results or the place for the record are missing")
          : finish_work(record, results, count);
  if (status == CLUNE_DEVICE_MEMORY) return status;
  if (!status) status = describe_ending(record, results, count);
  if (status) {
    abandon(context, record);
    return status;
  }
  stop_recording(record);
  context->stats.traces++;
  *result = record;
  return CLUNE_OK;
}

void clune_record_release(clune_record *record) {
  if (!record) return;
  tape_release(record->tape);
  for (int k = 0; k < record_subject_count(record); k++)
    clune_array_release(record_subject(record, k)->captured);
  for (size_t k = 0; k < TEXT_COUNT(record->generators, Generator); k++)
    clune_array_release(TEXT_ITEMS(record->generators, Generator)[k].state);
  Text *lists[] = {&record->subjects, &record->arguments, &record->results, &record->generators};
  for (size_t k = 0; k < COUNT_OF(lists); k++) text_free(lists[k]);
  clune_release(record->context);
  free(record);
}

/* Generators */

clune_array *capture_find_generator(const clune_context *context, const clune_rng *rng,
                                    uint64_t *moved) {
  const clune_record *record = context->tape ? recording(context) : NULL;
  for (size_t k = 0; record && k < TEXT_COUNT(record->generators, Generator); k++) {
    const Generator *generator = &TEXT_ITEMS(record->generators, Generator)[k];
    if (generator->rng != rng) continue;
    *moved = rng->position - generator->position;
    return generator->state;
  }
  return NULL;
}

clune_status clune_capture_generator(clune_context *context, clune_rng *rng) {
  TRY(context_check(context));
  clune_record *record = recording(context);
  if (!record) return INVALID(context, "no capture has begun");
  if (!rng) return INVALID(context, "the generator is NULL");
  uint64_t moved = 0, words[GENERATOR_WORDS] = {rng->seed, rng->stream, rng->position};
  if (capture_find_generator(context, rng, &moved)) return CLUNE_OK;
  Generator generator = {rng, NULL, rng->position};
  TRY(tape_pause(context));
  clune_status status =
      tape_resume(context, clune_from_host(context, &(clune_shape){1, {GENERATOR_WORDS}},
                                           CLUNE_UINT64, words, &generator.state));
  if (!status) status = capture_use(generator.state);
  if (!status) status = append(context, &record->generators, &generator, sizeof generator);
  if (status) clune_array_release(generator.state);
  return status;
}
