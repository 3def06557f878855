#include "cuda/syntax.h"

#include <stdlib.h>

/* clang-format off */
#define PRELUDE(FILE) \
  FILE(types) FILE(maths) FILE(intrinsics) FILE(standard) FILE(threads) FILE(half) FILE(warps) \
  FILE(groups) FILE(collectives) FILE(complex)
/* clang-format on */
#define DECLARE(name) extern const char embedded_cuda_##name##_cuh[];
PRELUDE(DECLARE)

/* In bytes of memory, or their like in time. Macros and helpers can multiply a source without
 * limit; one that needs more than this is refused. */
static const size_t base_budget = (size_t)192 << 20, budget_per_byte = 1024,
                    longest = (size_t)1 << 28;

/* What a translation assumes. If that turns out badly, the next one does without. */
typedef struct Assumptions {
  bool real_warps; /* which threads that wait at a barrier in a masked function would block */
  int architecture;
} Assumptions;

/* Code for bfloat16 is often behind a test for the first architecture that had it. */
enum { USUAL_ARCHITECTURE = 600, BFLOAT16_ARCHITECTURE = 800 };

static void preprocess_text(Unit *unit, const char *text, const char *file) {
  cu_preprocess(unit, text, strlen(text), file);
}

static size_t read_prelude(Unit *unit, const CudaRequest *request, Assumptions assumptions) {
  const char *settings = cu_format(
      unit,
      "#define __CUDA_ARCH__ %d\n#define __CLUNE_NVIDIA__ %d\n#define __CLUNE_WARPS__ %d\n"
      "#define __CLUNE_FENCE__ %s\n",
      assumptions.architecture, request->device == CUDA_NVIDIA, assumptions.real_warps,
      (const char *[]){"CUDA_NO_FENCE", "cuda_cpu_fence", "CUDA_BLOCK_FENCE",
                       "cuda_device_fence"}[request->device]);
  preprocess_text(unit, settings, "<cuda>");
#define READ(name) preprocess_text(unit, embedded_cuda_##name##_cuh, "<cuda/" #name ".cuh>");
  PRELUDE(READ)
  cu_split_shifts(unit, &unit->tokens);
  return unit->tokens.count;
}

/* It comes after the source, whose macros it may use. */
static const Token *read_name(Unit *unit, const CudaRequest *request) {
  if (!request->only) return NULL;
  Tokens source = unit->tokens;
  unit->tokens = (Tokens){0};
  preprocess_text(unit, request->only, request->file);
  Tokens name = unit->tokens;
  unit->tokens = source;
  for (size_t i = 0; i < name.count; i++) name.items[i].place = (Place){request->file, 1, 1};
  cu_pair_brackets(unit, &name);
  return name.items;
}

static void translate(Unit *unit, const CudaRequest *request, Assumptions assumptions,
                      CudaProgram *program) {
  unit->name_slots = 8191 + request->length / 8;
  unit->names = cu_allocate(unit, unit->name_slots * sizeof(Name *));
  unit->frame = CU_NEW(unit, Frame);
  unit->file = CU_NEW(unit, FileScope);
  unit->file->thread = CU_NEW(unit, Flow);
  unit->file->masks_branches = request->masks_branches;
  unit->file->has_real_warps = assumptions.real_warps;
  cu_mark_keywords(unit);
  size_t prelude_tokens = read_prelude(unit, request, assumptions);
  unit->user_place = (Place){request->file, 1, 1};
  cu_preprocess(unit, request->source, request->length, request->file);
  const Token *name = read_name(unit, request);
  cu_pair_brackets(unit, &unit->tokens);
  cu_spell_range_loops(unit);
  unit->prelude_tokens = prelude_tokens;
  cu_parse_file(unit);
  cu_write_program(unit, request, name, program);
}

static bool try_translate(Unit *unit, const CudaRequest *request, Assumptions assumptions,
                          CudaProgram *program) {
  jmp_buf failed;
  unit->abandon = unit->recover = &failed;
  bool done = false;
  if (setjmp(failed) == 0) {
    translate(unit, request, assumptions, program);
    done = true;
  }
  unit->abandon = unit->recover = NULL;
  return done;
}

static clune_status translate_once(const CudaRequest *request, Assumptions *assumptions,
                                   CudaProgram *program, Error *error) {
  cuda_free(program);
  Unit unit = {.budget = base_budget + budget_per_byte * request->length,
               .user_place = {request->file, 1, 1},
               .warnings = &program->warnings};
  bool done = try_translate(&unit, request, *assumptions, program);
  program->memory = unit.arena;
  if (unit.out_of_memory) return FAIL_NO_MEMORY(error);
  Place place = unit.failure.place;
  if (!done)
    return FAIL(error, CLUNE_BUILD, "%s:%u:%u: error: %s", place.file, place.line, place.column,
                unit.failure.cause);
  if (assumptions->real_warps && unit.file->uses_warps && unit.file->has_masked) {
    assumptions->real_warps = false;
    return translate_once(request, assumptions, program, error);
  }
  TRY(text_check(&program->warnings, error));
  return text_check(&program->source, error);
}

static bool mentions(const CudaRequest *request, const char *word) {
  for (size_t at = 0, length = strlen(word); at + length <= request->length; at++)
    if (memcmp(request->source + at, word, length) == 0) return true;
  return false;
}

clune_status cuda_translate(const CudaRequest *request, CudaProgram *program, Error *error) {
  *program = (CudaProgram){0};
  if (request->length > longest)
    return FAIL(error, CLUNE_BUILD, "%s:1:1: error: the source is too long", request->file);
  Assumptions assumptions = {request->device == CUDA_NVIDIA, BFLOAT16_ARCHITECTURE};
  if (mentions(request, "bfloat16") && mentions(request, "__CUDA_ARCH__")) {
    clune_status status = translate_once(request, &assumptions, program, error);
    if (status != CLUNE_BUILD) return status;
  }
  assumptions.architecture = USUAL_ARCHITECTURE;
  return translate_once(request, &assumptions, program, error);
}

void cuda_free(CudaProgram *program) {
  text_free(&program->source);
  text_free(&program->warnings);
  cu_free_arena(program->memory);
  *program = (CudaProgram){0};
}
