/* What takes whole processes to show. Each part runs in a child, and the test itself never starts
 * the driver, so that its children can. */
#include "fixture.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120 };

#define REQUIRE(condition)                                                        \
  do {                                                                            \
    if (condition) break;                                                         \
    fprintf(stderr, "%s:%d: %s does not hold\n", __FILE__, __LINE__, #condition); \
    _exit(1);                                                                     \
  } while (0)

static pid_t start_child(void (*part)(void)) {
  fflush(NULL);
  pid_t child = fork();
  if (child) return child;
  /* cmocka's handlers would carry on with the tests here. */
  const int signals[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGSYS};
  for (size_t i = 0; i < COUNT_OF(signals); i++) signal(signals[i], SIG_DFL);
  alarm(PATIENCE_SECONDS);
  part();
  _exit(0);
}

static int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

static void assert_passes(void (*part)(void)) {
  assert_int_equal(status_of(start_child(part)), 0);
}

static void compute(void) {
  REQUIRE(clune_open(&(clune_context_desc){.cache_dir = scratch}, &context, NULL) == CLUNE_OK);
  REQUIRE(adds_up(context, 2));
}

static void compute_from_the_cache(void) {
  compute();
  REQUIRE(clune_stats(context)->compiles == 0);
}

static void eight_cold_processes_share_one_cache(void **state) {
  (void)state;
  pid_t children[8];
  for (size_t i = 0; i < COUNT_OF(children); i++) children[i] = start_child(compute);
  for (size_t i = 0; i < COUNT_OF(children); i++) assert_int_equal(status_of(children[i]), 0);
  assert_passes(compute_from_the_cache);
}

static const char *fatal_call;

static cl_int die_at_call(const char *call) {
  if (strcmp(call, fatal_call) == 0) raise(SIGKILL);
  return CL_SUCCESS;
}

static void die_while_building(void) {
  fatal_call = "clGetProgramBuildInfo";
  layer->fault = die_at_call;
  compute();
}

static cl_int limit_file_size(const char *call) {
  static int asked;
  /* The second question fetches the binary. What follows is the write of the entry. */
  if (strcmp(call, "clGetProgramInfo") == 0 && ++asked == 2) {
    signal(SIGXFSZ, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
  }
  return CL_SUCCESS;
}

static void die_while_writing(void) {
  layer->fault = limit_file_size;
  compute();
}

static void a_killed_builder_holds_nobody_up(void **state) {
  (void)state;
  assert_int_equal(WTERMSIG(status_of(start_child(die_while_building))), SIGKILL);
  assert_int_equal(WTERMSIG(status_of(start_child(die_while_writing))), SIGXFSZ);
  clune_cache_info info;
  assert_int_equal(clune_cache_describe(scratch, &info, NULL), CLUNE_OK);
  assert_true(info.entries == 0 && info.bytes == 0);
  assert_passes(compute);
  assert_passes(compute_from_the_cache);
}

static Block *inherited;

static void use_inherited_context(void) {
  long calls = layer->calls;
  clune_context *another = NULL;
  clune_message why;
  REQUIRE(clune_sync(context) == CLUNE_CLOSED && strstr(clune_error(context), "fork"));
  REQUIRE(clune_open(NULL, &another, &why) == CLUNE_CLOSED && strstr(why.text, "fork"));
  REQUIRE(clune_devices(NULL, 0, NULL, NULL) == CLUNE_CLOSED);
  pool_give(context, inherited);
  clune_close(context);
  REQUIRE(layer->calls == calls);
}

static void use_then_fork(void) {
  compute();
  REQUIRE(pool_take(context, MIB, &inherited) == CLUNE_OK);
  for (int i = 0; i < 500; i++) REQUIRE(launch_adder(context, inherited, 2) == CLUNE_OK);
  REQUIRE(status_of(start_child(use_inherited_context)) == 0);
  REQUIRE(adds_up(context, 2));
}

static void a_fork_after_use_gives_errors_and_spares_the_parent(void **state) {
  (void)state;
  assert_passes(use_then_fork);
}

static cl_event last_work;

static void require_finished_work(void) {
  cl_int status = CL_QUEUED;
  clGetEventInfo(last_work, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  REQUIRE(status == CL_COMPLETE);
}

static enum { NO_PROFILE, IN_PROFILE, AFTER_PROFILE, MOMENTS } moment;

static void exit_with_work_queued(void) {
  compute();
  if (moment != NO_PROFILE) REQUIRE(clune_profile_begin(context) == CLUNE_OK);
  if (moment == AFTER_PROFILE) REQUIRE(clune_profile_end(context, NULL, NULL) == CLUNE_OK);
  REQUIRE(pool_take(context, 64 * MIB, &inherited) == CLUNE_OK);
  for (int i = 0; i < 20; i++)
    REQUIRE(transfer_fill(context, inherited->memory, 0, 64 * MIB, &i, sizeof i) == CLUNE_OK);
  REQUIRE(clEnqueueMarkerWithWaitList(context->queue, 0, NULL, &last_work) == CL_SUCCESS);
  atexit(require_finished_work); /* runs before every handler of the driver's */
  exit(0);
}

static void exit_waits_for_the_queue_before_anything_is_destroyed(void **state) {
  (void)state;
  for (moment = NO_PROFILE; moment < MOMENTS; moment++) assert_passes(exit_with_work_queued);
}

static void *compute_on_thread(void *result) {
  clune_context *own = NULL;
  *(bool *)result = clune_open(&(clune_context_desc){.cache_dir = scratch}, &own, NULL) == CLUNE_OK;
  for (int i = 0; i < 200 && *(bool *)result; i++) *(bool *)result = adds_up(own, 2 + i % 2);
  clune_close(own);
  return NULL;
}

static void start_threads_together(void) {
  pthread_t threads[4];
  bool results[4] = {false};
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, compute_on_thread, &results[i]);
  for (int i = 0; i < 4; i++) REQUIRE(pthread_join(threads[i], NULL) == 0 && results[i]);
  REQUIRE(driver_layer_references() == 0);
}

static void threads_open_contexts_at_once(void **state) {
  (void)state;
  for (int i = 0; i < 5; i++) assert_passes(start_threads_together);
}

static void build_a_broken_kernel(void) {
  FILE *errors = tmpfile();
  int original = dup(STDERR_FILENO);
  compute();
  dup2(fileno(errors), STDERR_FILENO);
  Kernel *kernel = NULL;
  clune_status status = kernel_get(context, &(KernelRecipe){.name = "f", .source = "?"}, &kernel);
  dup2(original, STDERR_FILENO);
  /* NVIDIA's compiler counts its errors there, whatever it is told. */
  off_t allowed = strstr(context->info.platform, "NVIDIA") ? sizeof "1 error generated." : 0;
  REQUIRE(status == CLUNE_BUILD && lseek(fileno(errors), 0, SEEK_END) <= allowed);
}

static void a_failed_build_prints_nothing(void **state) {
  (void)state;
  assert_passes(build_a_broken_kernel);
}

static void open_without_a_platform(void) {
  setenv("OCL_ICD_VENDORS", scratch, 1);
  clune_message why;
  size_t count = 1;
  REQUIRE(clune_devices(NULL, 0, &count, NULL) == CLUNE_NO_DEVICE && count == 0);
  REQUIRE(clune_open(NULL, &context, &why) == CLUNE_NO_DEVICE);
  REQUIRE(strstr(why.text, "apt install pocl-opencl-icd"));
}

static void with_no_platform_the_error_names_a_package(void **state) {
  (void)state;
  assert_passes(open_without_a_platform);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(eight_cold_processes_share_one_cache),
      TEST(a_killed_builder_holds_nobody_up),
      TEST(a_fork_after_use_gives_errors_and_spares_the_parent),
      TEST(exit_waits_for_the_queue_before_anything_is_destroyed),
      TEST(threads_open_contexts_at_once),
      TEST(a_failed_build_prints_nothing),
      TEST(with_no_platform_the_error_names_a_package),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
