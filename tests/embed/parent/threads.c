/* Contexts on separate threads, at once, for ThreadSanitizer to watch. With an argument it adds a
 * race of its own, to show that one would be seen. */
#include <clune_lua.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { THREADS = 3, ROUNDS = 3 };

static const char code[] =
    "local a = cl.range(20000, 1, -1, 'int32')\n"
    "cl.kernel 'kernel void k(global int *a) { a[get_global_id(0)] *= 2; }' (#a, a)\n"
    "assert(a:sort()[1] == 2 and a:cumsum()[-1] == 20000 * 20001)\n"
    "assert((a + 1):sum() == 20000 * 20002 and cl.fft(cl.ones(8))[1].re == 8)\n"
    "assert(not pcall(cl.zeros, -1))\n"
    "function spin()\n"
    "  while true do\n"
    "    local fetch = a:fetch()\n"
    "    repeat until fetch:ready()\n"
    "    assert(#fetch:get() == 80000)\n"
    "    cl.sync()\n"
    "  end\n"
    "end";

typedef struct Worker {
  pthread_t thread;
  clune_context *shared; /* wrongly, if not NULL */
  clune_message why;
  clune_status status;
} Worker;

static void *interrupt_soon(void *script) {
  do nanosleep(&(struct timespec){0, 30000000}, NULL);
  while (!clune_script_interrupt(script));
  return NULL;
}

static clune_status spin_until_interrupted(clune_script *script) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, interrupt_soon, script) != 0) return CLUNE_HOST_MEMORY;
  clune_status status = clune_script_call(script, "spin", NULL, 0, NULL, 0);
  if (!strstr(clune_script_error(script), "interrupted")) return status;
  pthread_join(thread, NULL);
  return CLUNE_OK;
}

static clune_status run_round(clune_message *why) {
  clune_context *context = NULL;
  clune_script *script = NULL;
  clune_status status = clune_open(NULL, &context, why);
  if (!status)
    status = clune_script_new(context, &(clune_script_desc){.time_limit = 600}, &script, why);
  if (!status) status = clune_script_load(script, "work", code, 0);
  if (!status) status = spin_until_interrupted(script);
  if (status && script) snprintf(why->text, sizeof why->text, "%s", clune_script_error(script));
  clune_script_release(script);
  clune_close(context);
  return status;
}

static void *work(void *data) {
  Worker *worker = data;
  if (worker->shared) return clune_retain(worker->shared);
  for (int round = 0; round < ROUNDS && !worker->status; round++)
    worker->status = run_round(&worker->why);
  return NULL;
}

int main(int count, char **words) {
  (void)words;
  clune_context *shared = NULL;
  if (count > 1 && clune_open(NULL, &shared, NULL) != CLUNE_OK) return 1;
  Worker workers[THREADS] = {0};
  for (int index = 0; index < THREADS; index++) {
    workers[index].shared = shared;
    if (pthread_create(&workers[index].thread, NULL, work, &workers[index]) != 0) return 1;
  }
  int failures = 0;
  for (int index = 0; index < THREADS; index++) {
    pthread_join(workers[index].thread, NULL);
    if (workers[index].status) fprintf(stderr, "%s\n", workers[index].why.text);
    failures += workers[index].status != CLUNE_OK;
  }
  return failures;
}
