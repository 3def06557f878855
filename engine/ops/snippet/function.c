/* A user's OpenCL C function as a node of the graph. */
#include "array/node.h"
#include "base/hash.h"
#include "base/lexer.h"
#include "clune/operation.h"
#include "ops/common/arguments.h"
#include "ops/common/attachments.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(CLUNE_MAX_FUNCTION_INPUTS <= MAX_CALL_OPERANDS, "a node must hold them");

/* Nodes, plans and records refer to a routine by its address, so each lasts as long as the context.
 */
typedef struct Kept {
  Routine routine;
  uint64_t hash;
  struct Kept *next;
  char text[];
} Kept;

static void free_routines(clune_context *context, void *first) {
  (void)context;
  for (Kept *kept = first, *next = NULL; kept; kept = next) {
    next = kept->next;
    free(kept);
  }
}

static const Routine *keep_routine(clune_context *context, const clune_function_desc *desc) {
  Attachment *routines = &context->attachments[ATTACHMENT_FUNCTIONS];
  size_t name_bytes = strlen(desc->name) + 1, source_bytes = strlen(desc->source) + 1;
  uint64_t hash = hash_bytes(desc->source, source_bytes, hash_bytes(desc->name, name_bytes, 0));
  Kept **link = (Kept **)&routines->state;
  while (*link && ((*link)->hash != hash || strcmp((*link)->routine.sources[0], desc->source) != 0))
    link = &(*link)->next;
  Kept *kept = *link;
  if (kept) {
    *link = kept->next;
  } else {
    if (!(kept = malloc(sizeof *kept + name_bytes + source_bytes))) return NULL;
    *kept = (Kept){{kept->text, {kept->text + name_bytes}, .loops = desc->loops}, hash};
    memcpy(kept->text, desc->name, name_bytes);
    memcpy(kept->text + name_bytes, desc->source, source_bytes);
  }
  kept->next = routines->state;
  *routines = (Attachment){kept, NULL, free_routines};
  return &kept->routine;
}

static clune_status check_dtype(clune_context *context, clune_dtype dtype) {
  if (dtype == CLUNE_AUTO) return INVALID(context, "a function's dtypes must be given");
  TRY(context_resolve_dtype(context, &dtype));
  if (!dtype_is_narrow(dtype)) return CLUNE_OK;
  return INVALID(context, "%s is computed as float32: give that", dtype_name(dtype));
}

static clune_status make_operands(clune_context *context, const clune_function_desc *desc,
                                  const clune_operand *operands, Node **nodes) {
  for (size_t k = 0; k < desc->input_count; k++) {
    TRY(check_dtype(context, desc->inputs[k]));
    if (operands[k].array) TRY(array_check_in(context, operands[k].array));
    TRY(node_of_operand(context, &operands[k], desc->inputs[k], &nodes[k]));
  }
  return CLUNE_OK;
}

clune_status clune_apply_function(clune_context *context, const clune_function_desc *desc,
                                  const clune_operand *operands, clune_array **result) {
  TRY(context_check(context));
  TRY(result_check(context, result));
  if (!desc || !desc->name || !desc->source || !desc->inputs || !operands)
    return INVALID(context, "a function needs a name, a source, and inputs");
  if (!*desc->name || *skip_word(desc->name))
    return INVALID(context, "'%.80s' is not a function's name", desc->name);
  if (desc->input_count < 1 || desc->input_count > CLUNE_MAX_FUNCTION_INPUTS)
    return INVALID(context, "a function takes 1 to %d inputs, not %zu", CLUNE_MAX_FUNCTION_INPUTS,
                   desc->input_count);
  TRY(check_dtype(context, desc->result));
  const Routine *routine = keep_routine(context, desc);
  if (!routine) return NO_MEMORY(context);
  Node *nodes[MAX_CALL_OPERANDS] = {NULL}, *call = NULL;
  clune_status status = make_operands(context, desc, operands, nodes);
  if (!status) status = node_call(routine, desc->result, nodes, (int)desc->input_count, &call);
  nodes_release(nodes, MAX_CALL_OPERANDS);
  TRY(status);
  return array_from_node(call, result);
}
