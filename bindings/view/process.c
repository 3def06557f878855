/* A program that is started without a shell and fed bytes: the video encoder. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for memfd_create */
#include "system.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 63, LOG_BYTES = 2048 };

typedef struct Process {
  pid_t id;  /* 0 once it has ended */
  int input; /* a socket, since writing to a broken pipe would raise SIGPIPE in the host */
  int log;   /* in memory, since the disk may be what fails */
} Process;

static const ObjectType process_type;

/* Ends its input, and waits for it. A host that ignores SIGCHLD leaves no status: that gives 0. */
static int await_end(Process *process) {
  int status = 0;
  if (process->input >= 0) {
    shutdown(process->input, SHUT_WR);
    close(process->input);
  }
  while (process->id && waitpid(process->id, &status, 0) < 0 && errno == EINTR) continue;
  process->id = 0;
  process->input = -1;
  return status;
}

static void release_process(void *handle) {
  Process *process = handle;
  await_end(process);
  if (process->log >= 0) close(process->log);
  free(process);
}

/* In a group of its own, so that Ctrl-C does not end it in the middle of a file. Gives an errno. */
static int start(Process *process, char *const *words) {
  int ends[2];
  process->log = memfd_create("log", MFD_CLOEXEC);
  if (process->log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return errno;
  process->input = ends[0];
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&files);
  posix_spawnattr_init(&attributes);
  int code = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  for (int stream = STDIN_FILENO; !code && stream <= STDERR_FILENO; stream++)
    code = posix_spawn_file_actions_adddup2(&files, stream == STDIN_FILENO ? ends[1] : process->log,
                                            stream);
  pid_t id = 0;
  if (!code) code = posix_spawnp(&id, words[0], &files, &attributes, words, environ);
  if (!code) process->id = id;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  return code;
}

/* spawn(words) gives a process; or nil, the cause, and whether that is a missing program. */
static int spawn(Call *call) {
  need_files(call);
  const char *words[MOST_WORDS + 1] = {0};
  size_t count = check_list(call, 1, "the command");
  if (count < 1 || count > MOST_WORDS) raise_type(call, 1, "the command", "a few words");
  for (size_t at = 0; at < count; at++) {
    lua_rawgeti(call->L, 1, (lua_Integer)at + 1);
    words[at] = check_string(call, -1, "a file's name", NULL);
    lua_pop(call->L, 1);
  }
  void **slot = push_object(call, &process_type);
  Process *process = *slot = malloc(sizeof *process);
  if (!process) raise_error(call, "out of host memory");
  *process = (Process){0, -1, -1};
  int code = start(process, (char *const *)words);
  if (!code) return 1;
  lua_pushnil(call->L);
  lua_pushstring(call->L, strerror(code));
  lua_pushboolean(call->L, code == ENOENT);
  return 3;
}

/* False if the program has stopped reading. */
static int feed(Call *call) {
  const Process *process = check_object(call, 1, &process_type);
  size_t left = 0;
  const char *bytes = check_string(call, 2, "the bytes", &left);
  while (left) {
    ssize_t sent = send(process->input, bytes, left, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) break;
    bytes += sent;
    left -= (size_t)sent;
  }
  lua_pushboolean(call->L, !left);
  return 1;
}

/* Waits for its end. Gives the start of what it printed, and how it failed if it did. */
static int finish(Call *call) {
  Process *process = check_object(call, 1, &process_type);
  int status = await_end(process);
  char log[LOG_BYTES];
  ssize_t length = pread(process->log, log, sizeof log, 0);
  lua_pushlstring(call->L, log, length > 0 ? (size_t)length : 0);
  if (!status) return 1;
  if (WIFSIGNALED(status))
    lua_pushstring(call->L, strsignal(WTERMSIG(status)));
  else
    lua_pushfstring(call->L, "exit status %d", WEXITSTATUS(status));
  return 2;
}

static const FunctionRow process_methods[] = {{"feed", feed, 2}, {"finish", finish, 1}, {NULL}};

static const ObjectType process_type = {"process", release_process, process_methods};

/* For a path that exists: where its links lead, whether that is a regular file, and why it may not
 * be written, if so. */
static int resolve(Call *call) {
  need_files(call);
  char target[PATH_MAX];
  struct stat file;
  if (!realpath(check_string(call, 1, "the path", NULL), target) || stat(target, &file) != 0)
    return 0;
  int refusal = access(target, W_OK) == 0 ? 0 : errno;
  lua_pushstring(call->L, target);
  lua_pushboolean(call->L, S_ISREG(file.st_mode));
  lua_pushstring(call->L, refusal ? strerror(refusal) : NULL);
  return 3;
}

const FunctionRow process_functions[] = {{"spawn", spawn, 1}, {"resolve", resolve, 1}, {NULL}};
