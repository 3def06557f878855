#include "array/fusion.h"

#include "array/schedule/schedule.h"

enum { DEFAULT_TEMPLATE_BYTES = 128 };

clune_status fusion_plan(clune_context *context, const FusionRequest *request, Plan *plan) {
  if (request->input_count > MAX_FUSED_INPUTS || request->output_count > MAX_FUSED_OUTPUTS)
    return INVALID(context, "a kernel takes at most %d inputs and %d outputs", MAX_FUSED_INPUTS,
                   MAX_FUSED_OUTPUTS);
  Request reading = {TO_READ,          0,
                     request->shape,   request->order,
                     request->inputs,  request->input_count,
                     request->outputs, request->output_count};
  size_t own = request->argument_bytes > DEFAULT_TEMPLATE_BYTES ? request->argument_bytes
                                                                : DEFAULT_TEMPLATE_BYTES;
  return schedule_read(context, &reading, (TemplateShape){request->width, request->unaligned, own},
                       plan);
}
