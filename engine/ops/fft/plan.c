#include "ops/fft/plan.h"

#include "base/hash.h"
#include "ops/common/attachments.h"
#include "ops/fft/check.h"
#include "runtime/launch.h"
#include "runtime/pool.h"
#include "runtime/program.h"
#include "runtime/tape.h"
#include "runtime/transfer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
  MOST_PASSES = 8,
  TABLE_SHARE = 16, /* plans at rest hold at most this fraction of the memory limit */
  /* VkFFT's planner may never return if a group has fewer than 16 items for each of the columns
   * that it reads together: 4 for AMD and NVIDIA, and 8 for the others. */
  LEAST_GROUP = 64,
  LEAST_GENERIC_GROUP = 128,
  VENDOR_AMD = 0x1002,
  VENDOR_NVIDIA = 0x10de
};

typedef struct Pass {
  cl_kernel kernel;
  LaunchRange range;
  int arguments[FFT_MOST_ARGUMENTS], argument_count;
} Pass;

/* The last two: the plan is wrong, and the general path is right, or wrong as well. */
typedef enum Verdict { UNCHECKED, RIGHT, WRONG, HOPELESS } Verdict;

struct FftPlan {
  FftPlan *next; /* less recently used */
  FftProblem problem;
  Pass passes[MOST_PASSES];
  int pass_count; /* none records that VkFFT refused */
  Block *tables[FFT_MOST_MEMORIES];
  size_t scratch_bytes;
  uint64_t fingerprint; /* of the problem and all the steps */
  bool compiled;        /* from source, so that an earlier verdict does not hold */
  Verdict verdict;
};

static void empty_plan(clune_context *context, FftPlan *plan) {
  for (int i = 0; i < MOST_PASSES; i++)
    if (plan->passes[i].kernel) clReleaseKernel(plan->passes[i].kernel);
  for (int i = 0; i < FFT_MOST_MEMORIES; i++) pool_give(context, plan->tables[i]);
  *plan = (FftPlan){plan->next, plan->problem};
}

static void drop_plans(clune_context *context, FftPlan *first) {
  for (FftPlan *next = NULL; first; first = next) {
    next = first->next;
    empty_plan(context, first);
    free(first);
  }
}

static void drop_all_plans(clune_context *context, void *first) {
  drop_plans(context, first);
  context->attachments[ATTACHMENT_FFT].state = NULL;
}

static clune_status ask_size(clune_context *context, cl_kernel kernel, cl_uint what, size_t size,
                             void *answer) {
  return context_check_call(
      context, clGetKernelWorkGroupInfo(kernel, context->device, what, size, answer, NULL),
      "clGetKernelWorkGroupInfo");
}

/* CLUNE_UNSUPPORTED if the kernel is too large for the device. */
static clune_status check_fit(clune_context *context, const Pass *pass) {
  size_t most = 0, items = pass->range.group[0] * pass->range.group[1] * pass->range.group[2];
  cl_ulong local_bytes = 0;
  TRY(ask_size(context, pass->kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most));
  TRY(ask_size(context, pass->kernel, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes));
  bool fits = (items <= most || has_quirk(context, QUIRK_UNDERSTATES_GROUP)) &&
              local_bytes <= context->traits.local_bytes;
  return fits ? CLUNE_OK : CLUNE_UNSUPPORTED;
}

static clune_status build_pass(clune_context *context, const FftStep *step, Pass *pass) {
  *pass = (Pass){.range = {3}, .argument_count = step->argument_count};
  memcpy(pass->range.global, step->global, sizeof step->global);
  memcpy(pass->range.group, step->group, sizeof step->group);
  memcpy(pass->arguments, step->arguments, sizeof step->arguments);
  Text source = {0};
  text_add(&source, NO_WARNINGS);
  text_add(&source, step->source);
  Program program = {0};
  clune_status status = text_check(&source, &context->error);
  if (status == CLUNE_OK)
    status = program_build(context, &(ProgramRequest){source.bytes}, &program);
  text_free(&source);
  cl_int code = CL_SUCCESS;
  if (status == CLUNE_OK) pass->kernel = clCreateKernel(program.handle, step->name, &code);
  program_free(context, &program);
  TRY(status);
  TRY(context_check_call(context, code, "clCreateKernel"));
  return check_fit(context, pass);
}

static clune_status run_pass(clune_context *context, const FftPlan *plan, const Pass *pass,
                             const cl_mem *roles) {
  for (int i = 0; i < pass->argument_count; i++) {
    int index = pass->arguments[i];
    cl_mem memory = index < FFT_TABLE ? roles[index] : plan->tables[index]->memory;
    TRY(launch_set_argument(context, pass->kernel, (size_t)i, &MEMORY_ARGUMENT(memory)));
  }
  return launch_range(context, pass->kernel, "fft", &pass->range, NULL);
}

static clune_status run_setup(clune_context *context, const FftRecording *recording,
                              const FftStep *step, const FftPlan *plan) {
  int target = step->arguments[1];
  if (!step->source)
    return transfer_upload(context, plan->tables[target]->memory, 0, step->bytes,
                           recording->memory_bytes[target]);
  Pass pass;
  const cl_mem none[FFT_TABLE] = {NULL};
  clune_status status = build_pass(context, step, &pass);
  if (status == CLUNE_OK) status = run_pass(context, plan, &pass, none);
  if (pass.kernel) clReleaseKernel(pass.kernel);
  return status;
}

static void mark_arguments(const FftStep *step, bool *marks) {
  for (int i = 0; i < step->argument_count; i++) marks[step->arguments[i]] = true;
}

/* VkFFT also prepares for an axis that it omits, so only the steps that lead somewhere are run. */
static clune_status fill_tables(clune_context *context, const FftRecording *recording,
                                FftPlan *plan) {
  bool kept[FFT_MOST_MEMORIES] = {false}, needed[FFT_MOST_MEMORIES];
  for (int i = recording->setup_count; i < recording->step_count; i++)
    mark_arguments(&recording->steps[i], kept);
  memcpy(needed, kept, sizeof needed);
  for (int i = recording->setup_count - 1; i >= 0; i--)
    if (needed[recording->steps[i].arguments[1]]) mark_arguments(&recording->steps[i], needed);

  for (int i = FFT_TABLE; i < recording->memory_count; i++)
    if (needed[i]) TRY(pool_take(context, recording->memory_bytes[i], &plan->tables[i]));
  for (int i = 0; i < recording->setup_count; i++)
    if (needed[recording->steps[i].arguments[1]])
      TRY(run_setup(context, recording, &recording->steps[i], plan));
  for (int i = FFT_TABLE; i < recording->memory_count; i++) {
    if (kept[i]) continue;
    pool_give(context, plan->tables[i]);
    plan->tables[i] = NULL;
  }
  return CLUNE_OK;
}

static uint64_t fingerprint_of(const FftProblem *problem, const FftRecording *recording) {
  const int64_t facts[] = {problem->outer,   problem->length, problem->inner,  problem->doubles,
                           problem->inverse, problem->real,   problem->divides};
  uint64_t hash = hash_bytes(facts, sizeof facts, 0);
  for (int i = 0; i < recording->step_count; i++) {
    const FftStep *step = &recording->steps[i];
    if (step->source) hash = hash_bytes(step->source, strlen(step->source), hash);
    hash = hash_bytes(step->global, sizeof step->global, hash);
  }
  return hash;
}

static clune_status realise(clune_context *context, const FftRecording *recording, FftPlan *plan) {
  uint64_t compiles = context->stats.compiles;
  plan->fingerprint = fingerprint_of(&plan->problem, recording);
  plan->pass_count = recording->step_count - recording->setup_count;
  plan->scratch_bytes = recording->memory_bytes[FFT_SCRATCH];
  if (plan->pass_count > MOST_PASSES) return CLUNE_UNSUPPORTED;
  for (int i = 0; i < plan->pass_count; i++)
    TRY(build_pass(context, &recording->steps[recording->setup_count + i], &plan->passes[i]));
  TRY(fill_tables(context, recording, plan));
  plan->compiled = context->stats.compiles != compiles;
  return CLUNE_OK;
}

static FftTarget describe_target(const clune_context *context, size_t max_group) {
  const Traits *traits = &context->traits;
  FftTarget target = {.max_group = max_group, .local_bytes = traits->local_bytes};
  if (traits->nvidia) target.vendor = VENDOR_NVIDIA;
  if (max_group < LEAST_GENERIC_GROUP) target.vendor = VENDOR_AMD;
  for (int i = 0; i < 3; i++)
    target.max_items[i] = traits->max_items[i] < max_group ? traits->max_items[i] : max_group;
  uint64_t most_local = max_group < 1024 ? 32 << 10 : 64 << 10;
  if (target.local_bytes > most_local) target.local_bytes = most_local;
  /* Tables are worked out on the host, beside some megabytes for each kernel's text. */
  uint64_t limit = context->settings.memory_limit, most_host = (uint64_t)4 << 30;
  target.host_bytes = (limit < most_host ? limit : most_host) + (128 << 20);
  return target;
}

static clune_status plan_for_group(clune_context *context, size_t max_group, FftPlan *plan) {
  FftTarget target = describe_target(context, max_group);
  FftRecording recording;
  FftOutcome outcome = vkfft_record(&plan->problem, &target, &recording);
  clune_status status = outcome == FFT_NO_MEMORY ? NO_MEMORY(context) : CLUNE_OK;
  if (outcome == FFT_RECORDED) status = realise(context, &recording, plan);
  vkfft_forget(&recording);
  if (status != CLUNE_OK) empty_plan(context, plan);
  return status;
}

static clune_status make_plan(clune_context *context, const FftProblem *problem, FftPlan **result) {
  FftPlan *plan = calloc(1, sizeof *plan);
  if (!plan) return NO_MEMORY(context);
  plan->problem = *problem;
  size_t group = 1024;
  while (group > context->traits.max_group) group /= 2;
  clune_status status = CLUNE_UNSUPPORTED;
  for (; group >= LEAST_GROUP && status == CLUNE_UNSUPPORTED; group /= 2)
    status = plan_for_group(context, group, plan);
  if (status == CLUNE_BUILD)
    context_log(context, CLUNE_LOG_WARNING, "VkFFT's kernel did not build: using a slower one");
  if (status != CLUNE_OK && status != CLUNE_UNSUPPORTED && status != CLUNE_BUILD) {
    free(plan);
    return status;
  }
  *result = plan;
  return CLUNE_OK;
}

static clune_status check(clune_context *context, const FftPlan *plan, Verdict *verdict) {
  bool right = false, has_way_round = true;
  TRY(fft_check_plan(context, &plan->problem, plan, &right));
  /* A real transform falls back on a complex one, which has its own verdict. */
  if (!right && !plan->problem.real)
    TRY(fft_check_general(context, &plan->problem, &has_way_round));
  *verdict = right ? RIGHT : has_way_round ? WRONG : HOPELESS;
  return CLUNE_OK;
}

/* The pool may round each block up by an eighth. */
static bool has_room_to_check(const clune_context *context, const FftPlan *plan) {
  uint64_t bytes = fft_check_bytes(&plan->problem) + plan->scratch_bytes;
  return context->stats.bytes_live + bytes + bytes / 8 < context->settings.memory_limit;
}

/* Stands in for a check that does not fit: one line has nearly the same kernels. */
static clune_status check_one_line(clune_context *context, FftProblem problem, Verdict *verdict) {
  FftPlan *line = NULL;
  problem.outer = 1;
  TRY(fft_plan_get(context, &problem, &line));
  if (!line) *verdict = WRONG;
  return CLUNE_OK;
}

static clune_status judge(clune_context *context, FftPlan *plan) {
  Verdict verdict = plan->compiled ? UNCHECKED : program_recall(context, plan->fingerprint);
  if (!verdict && has_room_to_check(context, plan)) {
    TRY(check(context, plan, &verdict));
    program_remember(context, plan->fingerprint, (uint8_t)verdict);
  }
  if (!verdict && plan->problem.outer > 1) TRY(check_one_line(context, plan->problem, &verdict));
  if (verdict >= WRONG) {
    context_log(context, CLUNE_LOG_WARNING,
                "VkFFT's kernels for %" PRId64 " points give wrong answers: using slower ones",
                plan->problem.length);
    empty_plan(context, plan);
  }
  plan->verdict = verdict;
  return CLUNE_OK;
}

static bool same_problem(const FftProblem *a, const FftProblem *b) {
  return a->outer == b->outer && a->length == b->length && a->inner == b->inner &&
         a->doubles == b->doubles && a->inverse == b->inverse && a->real == b->real &&
         a->divides == b->divides;
}

static FftPlan *take_plan(Attachment *plans, const FftProblem *problem) {
  FftPlan *before = NULL, *plan = plans->state;
  for (; plan && !same_problem(&plan->problem, problem); plan = plan->next) before = plan;
  if (plan && before) before->next = plan->next;
  if (plan && !before) plans->state = plan->next;
  return plan;
}

static uint64_t table_bytes(const FftPlan *plan) {
  uint64_t bytes = 0;
  for (int i = 0; i < FFT_MOST_MEMORIES; i++) bytes += plan->tables[i] ? plan->tables[i]->bytes : 0;
  return bytes;
}

static void drop_oldest_plans(clune_context *context, FftPlan *last_kept) {
  uint64_t bytes = 0;
  for (int count = 1; last_kept->next && count < FFT_MOST_PLANS; count++) {
    bytes += table_bytes(last_kept->next);
    if (bytes > context->settings.memory_limit / TABLE_SHARE) break;
    last_kept = last_kept->next;
  }
  drop_plans(context, last_kept->next);
  last_kept->next = NULL;
}

static clune_status find_plan(clune_context *context, const FftProblem *problem, FftPlan **result) {
  Attachment *plans = &context->attachments[ATTACHMENT_FFT];
  FftPlan *plan = take_plan(plans, problem);
  bool is_new = !plan;
  if (is_new) TRY(make_plan(context, problem, &plan));
  /* Out of the list meanwhile, because the general path may need plans of its own. */
  clune_status status = plan->pass_count && !plan->verdict ? judge(context, plan) : CLUNE_OK;
  plan->next = plans->state;
  *plans = (Attachment){plan, drop_all_plans, drop_all_plans};
  if (is_new) drop_oldest_plans(context, plan);
  TRY(status);
  if (plan->verdict == HOPELESS)
    return FAIL(&context->error, CLUNE_UNSUPPORTED,
                "the driver of '%s' gives wrong answers for transforms of %" PRId64 " points",
                context->info.name, problem->length);
  *result = plan->pass_count ? plan : NULL;
  return CLUNE_OK;
}

clune_status fft_plan_get(clune_context *context, const FftProblem *problem, FftPlan **result) {
  TRY(tape_pause(context));
  return tape_resume(context, find_plan(context, problem, result));
}

bool fft_plan_spoils_input(const FftPlan *plan) {
  for (int i = 0; i < plan->pass_count; i++)
    if (plan->passes[i].arguments[1] == FFT_INPUT) return true;
  return false;
}

clune_status fft_plan_run(clune_context *context, const FftPlan *plan, cl_mem input,
                          cl_mem output) {
  Block *scratch = NULL;
  if (plan->scratch_bytes) TRY(pool_take(context, plan->scratch_bytes, &scratch));
  const cl_mem roles[FFT_TABLE] = {input, output, scratch ? scratch->memory : NULL};
  clune_status status = CLUNE_OK;
  for (int i = 0; i < plan->pass_count && status == CLUNE_OK; i++)
    status = run_pass(context, plan, &plan->passes[i], roles);
  pool_give(context, scratch);
  return status;
}
