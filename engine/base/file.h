/* Whole-file reads, and writes that replace a file completely or not at all. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/text.h"

#include <stdio.h>

/* Appends the file to `contents`. A file of more than `limit` bytes is an error. */
clune_status file_read(const char *path, size_t limit, Text *contents, Error *error);

/* Opens a regular file for reading, and gives its size. */
clune_status file_open_regular(const char *path, int *descriptor, uint64_t *size, Error *error);

/* CLUNE_FILE with "cannot ACTION 'PATH': " and the meaning of `code`, an errno value. */
clune_status file_fail(Error *error, const char *action, const char *path, int code);

/* A temporary file beside its destination. Where the file system allows, it has no name until the
 * commit, so that a killed process leaves nothing. The first failed write is kept for the commit.
 */
typedef struct FileWriter {
  FILE *stream;
  Text path, temporary; /* the latter is empty while the file has no name */
  int failure;
} FileWriter;

/* A new file gets `mode`, less the umask; an existing one keeps its own, and must be writable. A
 * link is followed. */
clune_status file_begin(FileWriter *writer, const char *path, unsigned mode, Error *error);
void file_write(FileWriter *writer, const void *bytes, size_t length);
/* As fseeko, but gives the new place, or -1. */
int64_t file_seek(FileWriter *writer, int64_t offset, int whence);
/* Renames the file into place, after waiting for the disk if `durable`. Ends the writer. */
clune_status file_commit(FileWriter *writer, bool durable, Error *error);
void file_cancel(FileWriter *writer);

#endif
