#define _GNU_SOURCE /* for O_TMPFILE */

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 1000, MOST_LINKS = 40 };

clune_status file_fail(Error *error, const char *action, const char *path, int code) {
  if (code == ENOMEM) return FAIL_NO_MEMORY(error);
  char cause[128];
  return FAIL(error, CLUNE_FILE, "cannot %s '%s': %s", action, path,
              strerror_r(code, cause, sizeof cause));
}

clune_status file_open_regular(const char *path, int *descriptor, uint64_t *size, Error *error) {
  /* Without O_NONBLOCK, opening a named pipe would wait for ever. */
  *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (*descriptor < 0) return file_fail(error, "open", path, errno);
  struct stat file;
  int code = fstat(*descriptor, &file) == 0 ? 0 : errno;
  if (!code && S_ISREG(file.st_mode)) {
    *size = (uint64_t)file.st_size;
    return CLUNE_OK;
  }
  close(*descriptor);
  if (code) return file_fail(error, "read", path, code);
  return FAIL(error, CLUNE_FILE, "cannot read '%s': it is not a regular file", path);
}

clune_status file_read(const char *path, size_t limit, Text *contents, Error *error) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return file_fail(error, "open", path, errno);
  char chunk[16384];
  size_t total = 0;
  ssize_t got = 0;
  while (total <= limit && !contents->failed && (got = read(descriptor, chunk, sizeof chunk))) {
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) break;
    text_add_bytes(contents, chunk, (size_t)got);
    total += (size_t)got;
  }
  int code = errno;
  close(descriptor);
  if (got < 0) return file_fail(error, "read", path, code);
  if (total > limit)
    return FAIL(error, CLUNE_FILE, "'%s' is larger than the limit of %zu bytes", path, limit);
  return text_check(contents, error);
}

/* The way to a file that has no name. */
typedef struct DescriptorPath {
  char text[32];
} DescriptorPath;

static DescriptorPath descriptor_path(int descriptor) {
  DescriptorPath path;
  snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
  return path;
}

static int create_nameless(FileWriter *writer, unsigned mode) {
  char folder[PATH_MAX] = ".";
  const char *path = text_string(&writer->path), *slash = strrchr(path, '/');
  if (slash) snprintf(folder, sizeof folder, "%.*s", (int)(slash + 1 - path), path);
  int descriptor = writer->path.failed ? -1 : open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
  if (descriptor < 0 || access(descriptor_path(descriptor).text, F_OK) == 0) return descriptor;
  close(descriptor);
  return -1;
}

/* Gives an unused name to the file `nameless`, or to a new one if that is -1. */
static int name_temporary(FileWriter *writer, int nameless, unsigned mode) {
  int result = -1;
  for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
    writer->temporary.length = 0;
    text_format(&writer->temporary, "%s.%ld-%d.tmp", text_string(&writer->path), (long)getpid(),
                attempt);
    errno = ENOMEM;
    if (writer->path.failed || writer->temporary.failed) break;
    const char *name = writer->temporary.bytes;
    result = nameless < 0 ? open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
                          : linkat(AT_FDCWD, descriptor_path(nameless).text, AT_FDCWD, name,
                                   AT_SYMLINK_FOLLOW);
    if (result >= 0 || errno != EEXIST) break;
  }
  if (result < 0) writer->temporary.length = 0;
  return result;
}

static void remove_temporary(const FileWriter *writer) {
  if (writer->temporary.length) unlink(writer->temporary.bytes);
}

static void end_writer(FileWriter *writer) {
  text_free(&writer->path);
  text_free(&writer->temporary);
  writer->stream = NULL;
}

/* Unlike realpath, this follows a link to a file that is yet to be made. */
static void follow_links(Text *path) {
  char target[PATH_MAX];
  for (int links = 0; links < MOST_LINKS && !path->failed; links++) {
    ssize_t length = readlink(path->bytes, target, sizeof target);
    if (length <= 0) return;
    const char *slash = *target == '/' ? NULL : strrchr(path->bytes, '/');
    path->length = slash ? (size_t)(slash + 1 - path->bytes) : 0;
    text_add_bytes(path, target, (size_t)length);
  }
}

clune_status file_begin(FileWriter *writer, const char *path, unsigned mode, Error *error) {
  *writer = (FileWriter){0};
  struct stat existing;
  bool replaces = stat(path, &existing) == 0;
  if (!replaces && errno != ENOENT) return file_fail(error, "write", path, errno);
  if (replaces && !S_ISREG(existing.st_mode))
    return FAIL(error, CLUNE_FILE, "cannot write '%s': it is not a regular file", path);
  /* A rename asks only the folder's permission. */
  if (replaces && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0 && errno == EACCES)
    return file_fail(error, "write", path, errno);
  text_add(&writer->path, path);
  follow_links(&writer->path);
  int descriptor = create_nameless(writer, mode);
  if (descriptor < 0) descriptor = name_temporary(writer, -1, mode);
  if (descriptor >= 0 && replaces) fchmod(descriptor, existing.st_mode & 0777);
  if (descriptor >= 0) writer->stream = fdopen(descriptor, "wb");
  if (writer->stream) return CLUNE_OK;
  int code = errno;
  if (descriptor >= 0) {
    close(descriptor);
    remove_temporary(writer);
  }
  end_writer(writer);
  return file_fail(error, "write", path, code);
}

static void note_failure(FileWriter *writer, bool failed) {
  if (failed && !writer->failure) writer->failure = errno ? errno : EIO;
}

void file_write(FileWriter *writer, const void *bytes, size_t length) {
  if (writer->failure || !length) return;
  note_failure(writer, fwrite(bytes, 1, length, writer->stream) != length);
}

int64_t file_seek(FileWriter *writer, int64_t offset, int whence) {
  bool stays = offset == 0 && whence == SEEK_CUR;
  if (!stays) note_failure(writer, fseeko(writer->stream, offset, whence) != 0);
  return writer->failure ? -1 : ftello(writer->stream);
}

clune_status file_commit(FileWriter *writer, bool durable, Error *error) {
  note_failure(writer, fflush(writer->stream) != 0);
  if (durable) note_failure(writer, fsync(fileno(writer->stream)) != 0);
  if (!writer->failure && !writer->temporary.length)
    note_failure(writer, name_temporary(writer, fileno(writer->stream), 0) != 0);
  note_failure(writer, fclose(writer->stream) != 0);
  if (!writer->failure) note_failure(writer, rename(writer->temporary.bytes, writer->path.bytes));
  clune_status status = CLUNE_OK;
  if (writer->failure) {
    remove_temporary(writer);
    status = file_fail(error, "write", writer->path.bytes, writer->failure);
  }
  end_writer(writer);
  return status;
}

void file_cancel(FileWriter *writer) {
  if (!writer->stream) return;
  fclose(writer->stream);
  remove_temporary(writer);
  end_writer(writer);
}
