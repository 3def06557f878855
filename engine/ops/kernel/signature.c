/* The notes are strings that end in zeros. A kernel has its name and its number of parameters; a
 * parameter has its name, its type and a Facts record. */
#include "ops/kernel/signature.h"

#include "base/dtype.h"
#include "base/lexer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char embedded_kernel_probe_cl[];

enum { LONGEST_NAME = 1024, CODE_STEP = 8, HALF_PLACE = 12 };

/* In the order of the codes in probe.cl. Arrays of halves are uint16. */
static const struct {
  const char *name;
  clune_dtype dtype;
} scalars[] = {{"void", CLUNE_AUTO},     {"char", CLUNE_INT8},      {"uchar", CLUNE_UINT8},
               {"short", CLUNE_INT16},   {"ushort", CLUNE_UINT16},  {"int", CLUNE_INT32},
               {"uint", CLUNE_UINT32},   {"long", CLUNE_INT64},     {"ulong", CLUNE_UINT64},
               {"float", CLUNE_FLOAT32}, {"double", CLUNE_FLOAT64}, {"bool", CLUNE_BOOL},
               {"half", CLUNE_UINT16}};

static const struct {
  const char *suffix;
  int lanes;
} widths[] = {{"", 1}, {"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}};

typedef struct Facts {
  uint8_t kind, read_only;
  uint8_t code;    /* as in probe.cl: 0 for a struct */
  uint8_t size[2]; /* of a struct passed by value, low byte first */
} Facts;

/* A parameter whose type only the compiler can resolve. Both are positions in the notes. */
typedef struct Question {
  size_t type_at, facts_at;
} Question;

typedef struct Describer {
  clune_context *context;
  const ProgramRequest *request;
  Text *notes;
  Text questions;
} Describer;

static void add_string(Text *notes, const char *string) {
  text_add_bytes(notes, string, strlen(string) + 1);
}

/* The code of a built-in type, or of an array of it; -1 for any other. */
static int builtin_code(const char *type) {
  if (strncmp(type, "atomic_", 7) == 0) type += 7;
  const char *rest = skip_space(skip_word(type));
  if (*rest && *rest != '[') return -1;
  for (size_t place = 0; place < COUNT_OF(scalars); place++) {
    size_t length = strlen(scalars[place].name);
    if (strncmp(type, scalars[place].name, length) != 0) continue;
    for (size_t width = 0; width < (place ? COUNT_OF(widths) : 1); width++)
      if (word_is(type + length, widths[width].suffix)) return (int)(place * CODE_STEP + width);
  }
  return -1;
}

static bool is_opaque(const char *type, cl_kernel_arg_access_qualifier access) {
  return access != CL_KERNEL_ARG_ACCESS_NONE || word_is(type, "sampler_t") ||
         word_is(type, "queue_t");
}

static bool needs_probe(const char *type, clune_parameter_kind kind) {
  if (kind == CLUNE_PARAMETER_OPAQUE || kind == CLUNE_PARAMETER_LOCAL) return false;
  if (strchr(type, '(') && !strstr(type, "__attribute__")) return false; /* it has no name */
  return kind == CLUNE_PARAMETER_VALUE || !(word_is(type, "struct") || word_is(type, "union"));
}

static clune_status ask_parameter(Describer *describer, cl_kernel kernel, cl_uint index,
                                  cl_kernel_arg_info what, size_t size, void *answer) {
  cl_int code = clGetKernelArgInfo(kernel, index, what, size, answer, NULL);
  return context_check_call(describer->context, code, "clGetKernelArgInfo");
}

static clune_status write_parameter(Describer *describer, cl_kernel kernel, cl_uint index) {
  char name[LONGEST_NAME] = "", type[LONGEST_NAME] = "";
  cl_kernel_arg_address_qualifier space = 0;
  cl_kernel_arg_access_qualifier access = 0;
  cl_kernel_arg_type_qualifier qualifiers = 0;
  TRY(ask_parameter(describer, kernel, index, CL_KERNEL_ARG_NAME, sizeof name - 1, name));
  TRY(ask_parameter(describer, kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type - 1, type));
  TRY(ask_parameter(describer, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                    &space));
  TRY(ask_parameter(describer, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access,
                    &access));
  TRY(ask_parameter(describer, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                    &qualifiers));
  size_t length = strlen(type);
  bool pointer = length && type[length - 1] == '*';
  if (pointer) type[--length] = '\0';
  while (length && type[length - 1] == ' ') type[--length] = '\0';

  Facts facts = {CLUNE_PARAMETER_POINTER};
  if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) facts.kind = CLUNE_PARAMETER_VALUE;
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) facts.kind = CLUNE_PARAMETER_LOCAL;
  int code = builtin_code(type);
  if (!pointer && code < 0 && is_opaque(type, access)) facts.kind = CLUNE_PARAMETER_OPAQUE;
  facts.read_only =
      facts.kind == CLUNE_PARAMETER_POINTER &&
      (space == CL_KERNEL_ARG_ADDRESS_CONSTANT || qualifiers & CL_KERNEL_ARG_TYPE_CONST);
  facts.code = code < 0 ? 0 : (uint8_t)code;

  add_string(describer->notes, name);
  Question question = {describer->notes->length, describer->notes->length + length + 1};
  add_string(describer->notes, type);
  text_add_bytes(describer->notes, &facts, sizeof facts);
  if (code < 0 && needs_probe(type, facts.kind))
    text_add_bytes(&describer->questions, &question, sizeof question);
  return CLUNE_OK;
}

static clune_status write_kernel(Describer *describer, cl_program program, const char *symbol) {
  cl_int code = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, symbol, &code);
  TRY(context_check_call(describer->context, code, "clCreateKernel"));
  cl_uint count = 0;
  code = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
  clune_status status = context_check_call(describer->context, code, "clGetKernelInfo");
  add_string(describer->notes, symbol);
  text_add_bytes(describer->notes, &count, sizeof count);
  for (cl_uint index = 0; index < count && status == CLUNE_OK; index++)
    status = write_parameter(describer, kernel, index);
  clReleaseKernel(kernel);
  return status;
}

static clune_status write_kernels(Describer *describer, cl_program program) {
  clune_context *context = describer->context;
  size_t count = 0, size = 0;
  cl_int code = clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
  if (code == CL_SUCCESS && count)
    code = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
  TRY(context_check_call(context, code, "clGetProgramInfo"));
  if (!count) return CLUNE_OK;
  char *names = calloc(size + 1, 1), *rest = NULL;
  if (!names) return NO_MEMORY(context);
  code = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
  clune_status status = context_check_call(context, code, "clGetProgramInfo");
  for (char *name = strtok_r(names, ";", &rest); name && status == CLUNE_OK;
       name = strtok_r(NULL, ";", &rest))
    status = write_kernel(describer, program, name);
  free(names);
  return status;
}

static size_t question_count(const Describer *describer) {
  return describer->questions.length / sizeof(Question);
}

static Facts *question_facts(const Describer *describer, size_t index, const char **type) {
  Question question;
  memcpy(&question, describer->questions.bytes + index * sizeof question, sizeof question);
  *type = describer->notes->bytes + question.type_at;
  return (Facts *)(describer->notes->bytes + question.facts_at);
}

static void write_probes(const Describer *describer, Text *source) {
  text_format(source, "%s\n%s", describer->request->source, embedded_kernel_probe_cl);
  for (size_t index = 0; index < question_count(describer); index++) {
    const char *type = NULL;
    const Facts *facts = question_facts(describer, index, &type);
    text_format(source, "typedef __typeof__(%s) clune_type_%zu;\n", type, index);
    text_format(source, "CLUNE_PROBE(clune_probe_%zu_0, CLUNE_TYPE_CODE(clune_type_%zu))\n", index,
                index);
    for (int byte = 0; byte < 2 && facts->kind == CLUNE_PARAMETER_VALUE; byte++)
      text_format(source, "CLUNE_PROBE(clune_probe_%zu_%d, sizeof(clune_type_%zu) >> %d & 255)\n",
                  index, byte + 1, index, 8 * byte);
  }
}

static clune_status read_probe(clune_context *context, cl_program program, size_t index, int part,
                               uint8_t *answer) {
  char name[64];
  snprintf(name, sizeof name, "clune_probe_%zu_%d", index, part);
  cl_int code = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, name, &code);
  TRY(context_check_call(context, code, "clCreateKernel"));
  size_t group[3] = {0};
  code = clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                  sizeof group, group, NULL);
  clReleaseKernel(kernel);
  *answer = (uint8_t)(group[0] ? group[0] - 1 : 0);
  return context_check_call(context, code, "clGetKernelWorkGroupInfo");
}

static clune_status read_probes(const Describer *describer, cl_program program) {
  for (size_t index = 0; index < question_count(describer); index++) {
    const char *type = NULL;
    Facts *facts = question_facts(describer, index, &type);
    TRY(read_probe(describer->context, program, index, 0, &facts->code));
    for (int byte = 0; byte < 2 && facts->kind == CLUNE_PARAMETER_VALUE; byte++)
      TRY(read_probe(describer->context, program, index, byte + 1, &facts->size[byte]));
  }
  return CLUNE_OK;
}

/* Not through the cache: fetching a binary would make PoCL compile every kernel again. */
static clune_status run_probes(const Describer *describer, const char *source,
                               const char *options) {
  clune_context *context = describer->context;
  cl_int code = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(context->opencl, 1, &source, NULL, &code);
  TRY(context_check_call(context, code, "clCreateProgramWithSource"));
  code = clBuildProgram(program, 1, &context->device, options, NULL, NULL);
  clune_status status = context_check_call(context, code, "resolving the parameters' types");
  if (status == CLUNE_OK) status = read_probes(describer, program);
  clReleaseProgram(program);
  return status;
}

static clune_status resolve_types(const Describer *describer) {
  Text source = {0};
  text_add(&source, NO_WARNINGS);
  write_probes(describer, &source);
  clune_status status = source.failed
                            ? NO_MEMORY(describer->context)
                            : run_probes(describer, source.bytes, describer->request->options);
  text_free(&source);
  return status;
}

clune_status signatures_write(clune_context *context, cl_program program, void *request,
                              Text *notes) {
  Describer describer = {context, request, notes};
  clune_status status = write_kernels(&describer, program);
  if (notes->failed || describer.questions.failed) status = NO_MEMORY(context);
  if (status == CLUNE_OK && question_count(&describer)) status = resolve_types(&describer);
  text_free(&describer.questions);
  return status;
}

static const char *take_string(const Text *notes, size_t *position) {
  if (*position >= notes->length) return "";
  const char *string = notes->bytes + *position;
  *position += strlen(string) + 1;
  return string;
}

static bool take_bytes(const Text *notes, size_t *position, void *bytes, size_t length) {
  if (*position + length > notes->length) return false;
  memcpy(bytes, notes->bytes + *position, length);
  *position += length;
  return true;
}

static bool read_parameter(const Text *notes, size_t *position, clune_parameter *parameter) {
  parameter->name = take_string(notes, position);
  parameter->type = take_string(notes, position);
  Facts facts;
  if (!take_bytes(notes, position, &facts, sizeof facts)) return false;
  size_t place = facts.code / CODE_STEP, width = facts.code % CODE_STEP;
  if (place >= COUNT_OF(scalars) || width >= COUNT_OF(widths)) return false;
  parameter->kind = facts.kind;
  parameter->read_only = facts.read_only;
  parameter->dtype = scalars[place].dtype;
  parameter->width = widths[width].lanes;
  size_t slots = parameter->width == 3 ? 4 : (size_t)parameter->width;
  parameter->size =
      place ? dtype_size(parameter->dtype) * slots : facts.size[0] + 256 * (size_t)facts.size[1];
  /* A number converted to uint16 would not be that half. */
  if (place == HALF_PLACE && facts.kind == CLUNE_PARAMETER_VALUE) parameter->dtype = CLUNE_AUTO;
  return true;
}

clune_status signature_read(const Text *notes, size_t *position, Signature *signature,
                            Error *error) {
  cl_uint count = 0;
  *signature = (Signature){.symbol = take_string(notes, position)};
  bool sound = take_bytes(notes, position, &count, sizeof count) && count < notes->length;
  if (sound) signature->parameters = calloc(count + 1, sizeof *signature->parameters);
  if (sound && !signature->parameters) return FAIL_NO_MEMORY(error);
  for (; sound && signature->count < count; signature->count++)
    sound = read_parameter(notes, position, &signature->parameters[signature->count]);
  return sound ? CLUNE_OK : FAIL(error, CLUNE_BUILD, "a cached signature is damaged");
}
