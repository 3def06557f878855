/* A host whose loop never stalls: a worker thread runs the script, kernel builds and all, and the
 * loop takes a result whenever there is one. Quitting interrupts whatever the script is doing.
 *
 *   cc worker.c $(pkg-config --cflags --libs clune-script) -pthread -o worker
 *   ./worker rules.lua [STEPS] */
#ifndef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#endif

#include <clune_script.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CELLS = 64, FRAME_NANOSECONDS = 16000000 };

/* While `busy` is set, everything else here is the worker's. Otherwise it is the loop's. */
typedef struct Worker {
  atomic_bool busy;
  sem_t wake;
  clune_script *script;
  clune_array *rod;
  const char *path; /* to load before the next step */
  bool quit;
  float cells[CELLS];
  const char *error;
} Worker;

static const char *step(Worker *worker) {
  clune_script *script = worker->script;
  if (worker->path && clune_script_load_file(script, worker->path) != CLUNE_OK)
    return clune_script_error(script);
  worker->path = NULL;
  clune_operand rod = clune_array_operand(worker->rod);
  if (clune_script_call(script, "step", &rod, 1, NULL, 0) != CLUNE_OK)
    return clune_script_error(script);
  if (clune_read(worker->rod, worker->cells, sizeof worker->cells) != CLUNE_OK)
    return clune_error(clune_array_context(worker->rod));
  return NULL;
}

static void *work(void *data) {
  Worker *worker = data;
  for (;;) {
    while (sem_wait(&worker->wake) != 0) continue;
    if (worker->quit) return NULL;
    worker->error = step(worker);
    worker->busy = false;
  }
}

static void hand_over(Worker *worker) {
  worker->busy = true;
  sem_post(&worker->wake);
}

static void draw_frame(void) {
  nanosleep(&(struct timespec){0, FRAME_NANOSECONDS}, NULL);
}

static bool run_loop(Worker *worker, long steps) {
  hand_over(worker);
  for (long frame = 1, done = 0; done < steps; frame++) {
    draw_frame();
    if (worker->busy) continue;
    if (worker->error) {
      fprintf(stderr, "%s\n", worker->error);
      return false;
    }
    printf("frame %ld: step %ld leaves %.3f in the middle\n", frame, ++done,
           worker->cells[CELLS / 2]);
    hand_over(worker);
  }
  return true;
}

/* An interrupt does nothing between calls, so it is repeated. */
static void stop(Worker *worker, pthread_t thread) {
  for (; worker->busy; draw_frame()) clune_script_interrupt(worker->script);
  worker->quit = true;
  hand_over(worker);
  pthread_join(thread, NULL);
}

static void need(bool succeeded, const char *cause) {
  if (succeeded) return;
  fprintf(stderr, "worker: %s\n", cause);
  exit(EXIT_FAILURE);
}

int main(int count, char **words) {
  need(count > 1, "usage: worker RULES.lua [STEPS]");
  Worker worker = {.path = words[1], .cells[CELLS / 2] = 1};
  clune_context *context = NULL;
  clune_message why;
  need(!clune_open(&(clune_context_desc){.memory_limit = 64 << 20}, &context, &why), why.text);
  clune_script_desc desc = {.restricted = true, .time_limit = 60};
  need(!clune_script_new(context, &desc, &worker.script, &why), why.text);
  clune_shape shape = {1, {CELLS}};
  need(!clune_from_host(context, &shape, CLUNE_FLOAT32, worker.cells, &worker.rod),
       clune_error(context));
  pthread_t thread;
  need(!sem_init(&worker.wake, 0, 0) && !pthread_create(&thread, NULL, work, &worker),
       "cannot start a thread");

  bool succeeded = run_loop(&worker, count > 2 ? strtol(words[2], NULL, 10) : 100);

  stop(&worker, thread);
  sem_destroy(&worker.wake);
  clune_script_release(worker.script);
  clune_array_release(worker.rod);
  clune_close(context);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
