/* Launching a user's kernel: its arrays pass the write barrier, and views are made dense. */
#include "array/barrier.h"
#include "ops/kernel/arguments.h"
#include "ops/kernel/range.h"

#include <stdlib.h>

typedef struct Launch {
  const clune_kernel *kernel;
  const clune_argument *arguments;
  size_t count;
  clune_array **copies; /* NULL, or for each argument the dense copy that stands in for it */
} Launch;

static clune_array *array_at(const Launch *launch, size_t position) {
  const clune_argument *argument = &launch->arguments[position];
  return argument->kind == CLUNE_ARGUMENT_ARRAY ? argument->array : NULL;
}

static clune_array *copy_at(const Launch *launch, size_t position) {
  return launch->copies ? launch->copies[position] : NULL;
}

static bool is_written(const Launch *launch, size_t position) {
  return array_at(launch, position) && !launch->kernel->info.parameters[position].read_only;
}

static bool needs_copy(const clune_array *array) {
  return (array->layout.offset || !layout_is_dense(&array->layout)) && clune_array_size(array);
}

static clune_status check_overlap(const Launch *launch, size_t position) {
  const clune_array *array = array_at(launch, position);
  const clune_parameter *parameters = launch->kernel->info.parameters;
  for (size_t other = 0; other < launch->count; other++) {
    if (other == position || !is_written(launch, other)) continue;
    const clune_array *rival = array_at(launch, other);
    if (rival->storage == array->storage && layouts_may_overlap(&rival->layout, &array->layout))
      return INVALID(array->context,
                     "parameters '%s' and '%s' are both writable and overlap, and '%s' is a view "
                     "that has to be copied; make one const, or pass a copy",
                     parameters[position].name, parameters[other].name, parameters[position].name);
  }
  return CLUNE_OK;
}

/* Under Oclgrind the start of a larger array is copied too, so that an overrun is out of bounds. */
static bool copies_for_checking(const Launch *launch, size_t position) {
  const clune_array *array = array_at(launch, position);
  if (!array->context->traits.checks_memory || array_is_whole(array)) return false;
  for (size_t other = 0; other < launch->count; other++)
    if (other != position && array_at(launch, other) &&
        array_at(launch, other)->storage == array->storage)
      return false;
  return true;
}

static clune_status copy_view(Launch *launch, size_t position) {
  clune_array *array = array_at(launch, position);
  if (is_written(launch, position)) TRY(check_overlap(launch, position));
  if (!launch->copies) launch->copies = calloc(launch->count, sizeof(clune_array *));
  if (!launch->copies) return NO_MEMORY(array->context);
  TRY(clune_copy(array, &launch->copies[position]));
  Region region;
  return barrier_update(launch->copies[position], &region);
}

/* What is read is computed first, so that the barrier need not keep old values for it. A copied
 * view passes the barrier too, so that copying back needs no memory. */
static clune_status prepare_arrays(Launch *launch) {
  Region region;
  for (size_t position = 0; position < launch->count; position++) {
    clune_array *array = array_at(launch, position);
    if (array && (needs_copy(array) || copies_for_checking(launch, position)))
      TRY(copy_view(launch, position));
    else if (array && array->storage->pending)
      TRY(array_region(array, &region));
  }
  for (size_t position = 0; position < launch->count; position++)
    if (is_written(launch, position)) TRY(barrier_update(array_at(launch, position), &region));
  for (size_t position = 0; position < launch->count; position++) {
    clune_array *array = array_at(launch, position), *copy = copy_at(launch, position);
    if (!array) continue;
    TRY(array_region(copy ? copy : array, &region));
    TRY(argument_set_memory(launch->kernel, position, region.memory));
  }
  return CLUNE_OK;
}

/* The kernel has run by now, so a failure must not invite a retry. */
static clune_status copy_back(const Launch *launch) {
  for (size_t position = 0; launch->copies && position < launch->count; position++) {
    clune_array *copy = copy_at(launch, position);
    if (!copy || !is_written(launch, position)) continue;
    clune_status status = clune_assign(array_at(launch, position), clune_array_operand(copy));
    if (status != CLUNE_OK) return status == CLUNE_DEVICE_MEMORY ? CLUNE_DRIVER : status;
  }
  return CLUNE_OK;
}

clune_status clune_launch(clune_kernel *kernel, const clune_launch_desc *launch,
                          const clune_argument *arguments, size_t count) {
  if (!kernel) return CLUNE_INVALID;
  TRY(context_check(kernel->program->context));
  LaunchRange range;
  TRY(range_plan(kernel, launch, &range));
  TRY(arguments_set(kernel, arguments, count, launch->shared_bytes));
  if (range_is_empty(&range)) return CLUNE_OK;
  Launch state = {kernel, arguments, kernel->info.parameter_count};
  clune_status status = prepare_arrays(&state);
  if (status == CLUNE_OK) status = range_run(kernel, &range);
  if (status == CLUNE_OK) status = copy_back(&state);
  for (size_t position = 0; state.copies && position < state.count; position++)
    clune_array_release(state.copies[position]);
  free(state.copies);
  return status;
}
