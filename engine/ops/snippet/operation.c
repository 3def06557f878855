/* Making a user's operation: what each kind needs, and its defaults. */
#include "ops/snippet/operation.h"

#include "base/hash.h"
#include "base/lexer.h"
#include "ops/kernel/defines.h"

#include <stdlib.h>
#include <string.h>

enum {
  MAP = 1 << CLUNE_OPERATION_MAP,
  REDUCE = 1 << CLUNE_OPERATION_REDUCE,
  SCAN = 1 << CLUNE_OPERATION_SCAN
};

static const char *const kind_names[] = {"map", "reduce", "scan"};

static bool has_code(const char *text) {
  return text && *skip_space(text);
}

static clune_status check_fields(clune_context *context, const clune_operation_desc *desc) {
  if (!desc) return INVALID(context, "the description of the operation is NULL");
  if ((unsigned)desc->kind >= COUNT_OF(kind_names))
    return INVALID(context, "%d is not a kind of operation", desc->kind);
  const struct {
    const char *name, *text;
    int allowed, needed;
  } fields[] = {
      {"inputs", desc->inputs, MAP | REDUCE | SCAN, MAP | REDUCE | SCAN},
      {"outputs", desc->outputs, MAP, 0},
      {"body", desc->body, MAP, MAP},
      {"type", desc->type, REDUCE | SCAN, 0},
      {"map", desc->map, REDUCE | SCAN, 0},
      {"combine", desc->combine, REDUCE | SCAN, REDUCE | SCAN},
      {"neutral", desc->neutral, REDUCE | SCAN, REDUCE | SCAN},
      {"segment", desc->segment, SCAN, 0},
      {"store", desc->store, SCAN, 0},
  };
  for (size_t i = 0; i < COUNT_OF(fields); i++) {
    if (fields[i].text && !(fields[i].allowed >> desc->kind & 1))
      return INVALID(context, "a %s takes no '%s'", kind_names[desc->kind], fields[i].name);
    if (!has_code(fields[i].text) && fields[i].needed >> desc->kind & 1)
      return INVALID(context, "'%s' is %s", fields[i].name, fields[i].text ? "empty" : "missing");
  }
  return CLUNE_OK;
}

static const Variable *variable_at(const clune_operation *operation, int k) {
  int inputs = operation->inputs.count;
  return k < inputs ? &operation->inputs.list[k] : &operation->outputs.list[k - inputs];
}

static clune_status check_variables(const clune_operation *operation) {
  clune_context *context = operation->context;
  bool writes = false;
  for (int k = 0; k < operation->inputs.count + operation->outputs.count; k++) {
    const Variable *variable = variable_at(operation, k);
    writes |= variable->writable;
    if (k >= operation->inputs.count && variable->pointer)
      return INVALID(context,
                     "outputs: '%s' is a pointer; an array to write to is one of the inputs",
                     variable->name);
    for (int earlier = 0; earlier < k; earlier++)
      if (strcmp(variable_at(operation, earlier)->name, variable->name) == 0)
        return INVALID(context, "'%s' is declared twice", variable->name);
  }
  if (operation->outputs.count > CLUNE_MAX_OPERATION_OUTPUTS)
    return INVALID(context, "outputs: there may be at most %d", CLUNE_MAX_OPERATION_OUTPUTS);
  if (!writes && has_snippet(operation, SNIPPET_STORE))
    return INVALID(context, "'store' needs an input to write through, such as 'int *out'");
  if (!writes && has_snippet(operation, SNIPPET_BODY) && !operation->outputs.count)
    return INVALID(context, "'outputs' is missing, and no input is a pointer to write through");
  return CLUNE_OK;
}

static clune_status choose_type(const clune_operation_desc *desc, clune_operation *operation) {
  const Variable *first = &operation->inputs.list[0];
  if (!has_snippet(operation, SNIPPET_MAP))
    text_format(&operation->snippets[SNIPPET_MAP], "%s%s", first->name,
                first->pointer ? "[i]" : "");
  if (desc->type) return parse_type(operation->context, desc, desc->type, &operation->type);
  operation->type = first->type;
  return first->type.dtype ? CLUNE_OK : INVALID(operation->context, "'type' is missing");
}

static void fill_info(clune_operation *operation) {
  clune_operation_info *info = &operation->info;
  for (int k = 0; k < operation->inputs.count; k++) {
    const Variable *input = &operation->inputs.list[k];
    operation->described[k] =
        (clune_operation_variable){input->name, input->type.dtype, input->pointer, input->writable};
  }
  info->name = text_string(&operation->name);
  info->inputs = operation->described;
  info->input_count = (size_t)operation->inputs.count;
  info->result_count = info->kind == CLUNE_OPERATION_MAP ? (size_t)operation->outputs.count
                                                         : !has_snippet(operation, SNIPPET_STORE);
  info->components = operation->type.components;
}

/* Equal descriptions get equal hashes, and so share their kernels. */
static clune_status finish_text(clune_operation *operation) {
  Error *error = &operation->context->error;
  const Text *name = &operation->name, *definitions = &operation->definitions;
  write_definitions(operation, &operation->definitions);
  for (SnippetKind kind = 0; kind < SNIPPET_COUNT; kind++)
    TRY(text_check(&operation->snippets[kind], error));
  TRY(text_check(name, error));
  TRY(text_check(definitions, error));
  for (uint64_t k = 0; k < COUNT_OF(operation->hashes); k++) {
    uint64_t traits = (uint64_t)operation->type.dtype << 8 | operation->info.kind << 1 | k;
    uint64_t seed = hash_bytes(name->bytes, name->length, traits);
    operation->hashes[k] = hash_bytes(definitions->bytes, definitions->length, seed);
  }
  return CLUNE_OK;
}

static clune_status read_description(const clune_operation_desc *desc, clune_operation *operation) {
  clune_context *context = operation->context;
  const char *const given[] = {desc->preamble, desc->body,    desc->map,  desc->combine,
                               desc->neutral,  desc->segment, desc->store};
  for (size_t kind = 0; kind < COUNT_OF(given); kind++)
    if (has_code(given[kind])) text_add(&operation->snippets[kind], given[kind]);
  text_add(&operation->name, desc->name && *desc->name ? desc->name : kind_names[desc->kind]);
  TRY(defines_write(&operation->snippets[SNIPPET_DEFINES], desc->defines, desc->define_count,
                    context->settings.default_float, &context->error));
  TRY(parse_variables(context, desc, "inputs", desc->inputs, &operation->inputs));
  TRY(parse_variables(context, desc, "outputs", desc->outputs, &operation->outputs));
  TRY(check_variables(operation));
  operation->info.kind = desc->kind;
  if (desc->kind != CLUNE_OPERATION_MAP) TRY(choose_type(desc, operation));
  fill_info(operation);
  return finish_text(operation);
}

clune_status clune_operation_new(clune_context *context, const clune_operation_desc *desc,
                                 clune_operation **operation) {
  TRY(context_check(context));
  if (!operation) return INVALID(context, "the place for the operation is NULL");
  TRY(check_fields(context, desc));
  clune_operation *made = calloc(1, sizeof *made);
  if (!made) return NO_MEMORY(context);
  made->context = clune_retain(context);
  clune_status status = read_description(desc, made);
  if (status == CLUNE_OK)
    *operation = made;
  else
    clune_operation_release(made);
  return status;
}

void clune_operation_release(clune_operation *operation) {
  if (!operation) return;
  for (SnippetKind kind = 0; kind < SNIPPET_COUNT; kind++) text_free(&operation->snippets[kind]);
  text_free(&operation->definitions);
  text_free(&operation->name);
  clune_release(operation->context);
  free(operation);
}

const clune_operation_info *clune_operation_describe(const clune_operation *operation) {
  return operation ? &operation->info : NULL;
}
