/* Turns snippets into an operator. Each becomes a function, declared before the template and
 * defined after it; the macros that the template wants are calls to those. */
#include "base/lexer.h"
#include "ops/kernel/diagnostics.h"
#include "ops/snippet/operation.h"

#include <string.h>

extern const char embedded_fold_snippets_cl[];

enum { LENGTHY_CODE = 1000 };

#define FUNCTION "static inline __attribute__((always_inline))"

const char *const snippet_names[SNIPPET_COUNT] = {"preamble", "body",    "map",   "combine",
                                                  "neutral",  "segment", "store", "defines"};
static const char *const labels[SNIPPET_COUNT] = {
    "snippet_preamble", "snippet_body",    "snippet_map",   "snippet_combine",
    "snippet_neutral",  "snippet_segment", "snippet_store", "snippet_defines"};

static bool sees_elements(SnippetKind kind) {
  return kind != SNIPPET_COMBINE && kind != SNIPPET_NEUTRAL;
}

static bool is_expression(SnippetKind kind) {
  return kind != SNIPPET_BODY && kind != SNIPPET_STORE;
}

/* The snippets' own variables */

static const char *const *own_parameters(SnippetKind kind) {
  static const char *const pair[] = {"a", "b"}, *const results[] = {"item", "previous"};
  return kind == SNIPPET_COMBINE ? pair : kind == SNIPPET_STORE ? results : NULL;
}

/* An input gives way to those, and `i` and `n` give way to an input or a define. */
static bool is_own_parameter(SnippetKind kind, const char *name) {
  const char *const *own = own_parameters(kind);
  return own && (strcmp(name, own[0]) == 0 || strcmp(name, own[1]) == 0);
}

static bool is_taken(const clune_operation *operation, const char *name) {
  for (int k = 0; k < operation->inputs.count; k++)
    if (strcmp(operation->inputs.list[k].name, name) == 0) return true;
  const char *at = text_string(&operation->snippets[SNIPPET_DEFINES]);
  for (; (at = find_word(at, "define")); at = skip_line(at))
    if (word_is(skip_blanks(skip_word(at)), name)) return true;
  return false;
}

/* Parameters are: n, the pointers, [i, the values,] [the snippet's own two,] [the outputs]. */
static void write_signature(const clune_operation *operation, SnippetKind kind, Text *text) {
  const Variables *inputs = &operation->inputs;
  const char *type = operation->type.spelling;
  text_format(text, FUNCTION " %s clune_%s(long clune_n",
              kind == SNIPPET_SEGMENT ? "bool"
              : is_expression(kind)   ? type
                                      : "void",
              snippet_names[kind]);
  for (int k = 0; k < inputs->count; k++)
    if (inputs->list[k].pointer) text_format(text, ", __global void *clune_input%d", k);
  if (sees_elements(kind)) text_add(text, ", long clune_i");
  for (int k = 0; sees_elements(kind) && k < inputs->count; k++)
    if (!inputs->list[k].pointer)
      text_format(text, ", %s clune_input%d", inputs->list[k].type.spelling, k);
  if (own_parameters(kind)) text_format(text, ", %s clune_own0, %s clune_own1", type, type);
  for (int k = 0; k < operation->outputs.count; k++)
    text_format(text, ", %s *clune_output%d",
                dtype_kernel_type(operation->outputs.list[k].type.dtype, 1).text, k);
  text_add(text, ")");
}

static void write_variables(const clune_operation *operation, SnippetKind kind, Text *text) {
  if (!is_taken(operation, "n")) text_add(text, "  const long n = clune_n;\n");
  if (!is_taken(operation, "i") && sees_elements(kind))
    text_add(text, "  const long i = clune_i;\n");
  for (int k = 0; own_parameters(kind) && k < 2; k++)
    text_format(text, "  %s %s = clune_own%d;\n", operation->type.spelling, own_parameters(kind)[k],
                k);
  for (int k = 0; k < operation->inputs.count; k++) {
    const Variable *input = &operation->inputs.list[k];
    if (is_own_parameter(kind, input->name) || (!input->pointer && !sees_elements(kind))) continue;
    text_format(text, "  %s%s%s %s%s = clune_input%d;\n", input->pointer ? "__global " : "",
                input->pointer && !input->writable ? "const " : "", input->type.spelling,
                input->pointer ? "*" : "", input->name, k);
  }
}

static void write_passage(const clune_operation *operation, SnippetKind kind, const char *ending,
                          Text *text) {
  const char *code = text_string(&operation->snippets[kind]);
  bool needs_own_line = strstr(code, "//") || strchr(code, '#');
  text_format(text, "\n#line 1 \"%s\"\n%s%s%s\n#line 1 \"declarations\"\n", labels[kind], code,
              needs_own_line ? "\n" : "", ending);
}

/* A body may leave early by `return`, with its outputs as they stand. */
static void write_body(const clune_operation *operation, Text *text) {
  const Variables *outputs = &operation->outputs;
  text_add(text, "  {\n#define return goto clune_done\n");
  for (int k = 0; k < outputs->count; k++)
    text_format(text, "  %s %s = 0;\n", outputs->list[k].type.spelling, outputs->list[k].name);
  write_passage(operation, SNIPPET_BODY, ";", text);
  text_add(text, "#undef return\nclune_done:;\n");
  for (int k = 0; k < outputs->count; k++)
    text_format(text, "  *clune_output%d = %s;\n", k, outputs->list[k].name);
  text_add(text, "  }\n");
}

void write_definitions(const clune_operation *operation, Text *text) {
  text_format(text, "#define Real_t %s\n",
              dtype_table[operation->context->settings.default_float].part);
  write_passage(operation, SNIPPET_DEFINES, "", text);
  write_passage(operation, SNIPPET_PREAMBLE, "", text);
  for (SnippetKind kind = SNIPPET_BODY; kind <= SNIPPET_STORE; kind++) {
    if (!has_snippet(operation, kind)) continue;
    write_signature(operation, kind, text);
    text_add(text, " {\n");
    write_variables(operation, kind, text);
    if (kind == SNIPPET_BODY) {
      write_body(operation, text);
    } else {
      text_add(text, is_expression(kind) ? "  { return" : "  {");
      write_passage(operation, kind, "; }", text);
    }
    text_add(text, "}\n");
  }
}

/* The side that the template sees */

static bool stores_vectors(const clune_operation *operation) {
  return operation->info.kind == CLUNE_OPERATION_SCAN && operation->type.components &&
         !has_snippet(operation, SNIPPET_STORE);
}

/* Writes `prefix` and the number of each pointer; a scan of vectors has its result as one more. */
static void for_pointers(const clune_operation *operation, const char *prefix, bool with_result,
                         Text *text) {
  int count = with_result && stores_vectors(operation);
  for (int k = 0; k < operation->inputs.count; k++) count += operation->inputs.list[k].pointer;
  for (int k = 0; k < count; k++) text_format(text, "%s%d", prefix, k);
}

static void write_environment(const clune_operation *operation, bool indexed, Text *text) {
  text_add(text, "typedef struct {\n  long size");
  for_pointers(operation, ";\n  global void *pointer", true, text);
  text_add(text, ";\n} Env;\n#define ENV_PARAMS , long env_size");
  for_pointers(operation, ", global void *env_pointer", true, text);
  text_add(text, "\n#define ENV {env_size");
  for_pointers(operation, ", env_pointer", true, text);
  text_add(text, "}\n#define SHARED env->size");
  for_pointers(operation, ", env->pointer", false, text);

  int values = 0;
  for (int k = 0; k < operation->inputs.count; k++) values += !operation->inputs.list[k].pointer;
  text_add(text, "\n#define ELEMENT(in, n, position) SHARED, ");
  if (indexed)
    text_format(text, "In%dLane((in).in%d, n)", values, values);
  else
    text_add(text, "position");
  for (int k = 0; k < values; k++) text_format(text, ", In%dLane((in).in%d, n)", k, k);
  text_add(text, "\n");
}

static void write_map_macros(const Variables *outputs, Text *text) {
  text_add(text, "#define OUTPUTS");
  for (int k = 0; k < outputs->count; k++) text_format(text, " Out%dVector out%d = 0;", k, k);
  text_add(text, "\n#define APPLY(in, n, position) {");
  for (int k = 0; k < outputs->count; k++) text_format(text, " Out%d lane%d;", k, k);
  text_add(text, " clune_body(ELEMENT(in, n, position)");
  for (int k = 0; k < outputs->count; k++) text_format(text, ", &lane%d", k);
  text_add(text, ");");
  for (int k = 0; k < outputs->count; k++)
    text_format(text, " Out%dLane(out%d, n) = lane%d;", k, k, k);
  text_add(text, " }\n#define STORE_OUTPUTS(suffix, position)");
  for (int k = 0; k < outputs->count; k++)
    text_format(text, " store%d##suffix(FUSED_ARGS, position, out%d);", k, k);
  text_add(text, "\n");
}

static void write_fold_macros(const clune_operation *operation, int width, Text *text) {
  const Type *type = &operation->type;
  TypeName result = dtype_kernel_type(type->dtype, 1);
  text_format(text, "typedef %s Value;\ntypedef %s Result;\n",
              type->components ? type->spelling : result.text, result.text);
  if (type->components)
    text_format(text, "#define PUT(value, result, at) vstore%d(value, at, result)\n",
                type->components);
  else
    text_add(text, "#define PUT(value, result, at) (result)[at] = (value)\n");
  if (!type->components && !dtype_is_complex(type->dtype))
    text_format(text, "#define VALUE_VECTOR %s\n", dtype_kernel_type(type->dtype, width).text);
  int pointers = 0;
  for (int k = 0; k < operation->inputs.count; k++) pointers += operation->inputs.list[k].pointer;
  if (stores_vectors(operation)) text_format(text, "#define SCANNED env->pointer%d\n", pointers);
  text_format(text, "#define MAY_COMPARE_INTEGERS %d\n", dtype_is_integer(type->dtype));
  text_add(text, embedded_fold_snippets_cl);
}

static void write_before(Text *text, const Operator *op, int width) {
  const clune_operation *operation = op->data;
  for (SnippetKind kind = SNIPPET_BODY; kind <= SNIPPET_STORE; kind++) {
    if (!has_snippet(operation, kind)) continue;
    write_signature(operation, kind, text);
    text_add(text, ";\n");
  }
  write_environment(operation, op->identity[1] & 1, text);
  if (operation->info.kind == CLUNE_OPERATION_MAP)
    write_map_macros(&operation->outputs, text);
  else
    write_fold_macros(operation, width, text);
}

static void write_after(Text *text, const Operator *op) {
  const clune_operation *operation = op->data;
  write_name_barrier(text, text_string(&operation->snippets[SNIPPET_PREAMBLE]));
  text_add(text, text_string(&operation->definitions));
}

Operator operation_operator(const clune_operation *operation, bool indexed) {
  const Type *type = &operation->type;
  bool maps = operation->info.kind == CLUNE_OPERATION_MAP;
  size_t components = type->components == 3 ? 4 : type->components ? (size_t)type->components : 1;
  size_t code = 0;
  for (SnippetKind kind = SNIPPET_PREAMBLE; kind <= SNIPPET_STORE; kind++)
    code += operation->snippets[kind].length;
  return (Operator){.label = operation->info.name,
                    .identity = {operation->hashes[0], operation->hashes[1] << 1 | indexed},
                    .value_bytes = maps ? 1 : components * dtype_size(type->dtype),
                    .rounds = !maps && dtype_is_inexact(type->dtype),
                    .has_segments = has_snippet(operation, SNIPPET_SEGMENT),
                    .stores = has_snippet(operation, SNIPPET_STORE),
                    .lengthy = code > LENGTHY_CODE,
                    .write = write_before,
                    .write_after = write_after,
                    .data = operation};
}

clune_status quote_snippets(const clune_operation *operation) {
  Error *error = &operation->context->error;
  Passage passages[SNIPPET_COUNT];
  for (SnippetKind kind = 0; kind < SNIPPET_COUNT; kind++)
    passages[kind] =
        (Passage){labels[kind], snippet_names[kind], text_string(&operation->snippets[kind])};
  Text report = {0};
  diagnostics_write(&report, error->message, passages, SNIPPET_COUNT);
  /* An unclosed bracket, say, is only noticed after its snippet has ended. */
  bool quoted = strstr(text_string(&report), "\n    ");
  for (SnippetKind kind = 0; !quoted && kind < SNIPPET_COUNT; kind++)
    if (has_snippet(operation, kind))
      text_format(&report, "\n%s:\n    %s", snippet_names[kind], passages[kind].text);
  if (!report.failed) error_write(error, "%s", text_string(&report));
  text_free(&report);
  return CLUNE_BUILD;
}
