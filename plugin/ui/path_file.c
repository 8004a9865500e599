// SPDX-License-Identifier: ISC
#include "path_file.h"

#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { MOST_BYTES = 64 << 20 };

typedef struct {
  char *bytes; ///< With a terminator after them.
  size_t size;
} Content;

static int read_content(const char *file, Content *content) {
  const int descriptor = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return errno == ENOENT ? 0 : errno;
  struct stat status;
  int failure = fstat(descriptor, &status)    ? errno
                : S_ISDIR(status.st_mode)     ? EISDIR
                : !S_ISREG(status.st_mode)    ? EINVAL
                : status.st_size > MOST_BYTES ? EFBIG
                                              : 0;
  if (!failure && !(content->bytes = calloc((size_t)status.st_size + 1, 1)))
    failure = ENOMEM;
  for (ssize_t got = 1; !failure && got > 0 && content->size < (size_t)status.st_size;) {
    got = read(descriptor, content->bytes + content->size, (size_t)status.st_size - content->size);
    failure = got < 0 ? errno : 0;
    content->size += got > 0 ? (size_t)got : 0;
  }
  close(descriptor);
  return failure;
}

/// Reads the line at `at`, with "" for one that is no path, and returns where the next starts.
/// Zeros end a line too, as a crash leaves runs of them.
static size_t read_line(const Content *content, size_t at, char path[PATH_MAX]) {
  char *line = content->bytes + at, *end = line + strcspn(line, "\r\n");
  const char *text = line + (strncmp(line, BYTE_ORDER_MARK, 3) ? 0 : 3), kept = *end;
  *end = '\0';
  if (!text_next_path(&text, path, PATH_MAX))
    *path = '\0';
  *end = kept;
  at = (size_t)(end - content->bytes);
  while (at < content->size && strchr("\r\n", content->bytes[at]))
    at++;
  return at;
}

int path_file_read(const char *file, Entries *paths) {
  Content content = {0};
  const int failure = read_content(file, &content);
  for (size_t at = 0; !failure && at < content.size;) {
    char path[PATH_MAX];
    at = read_line(&content, at, path);
    if (*path)
      entries_add(paths, path, false);
  }
  free(content.bytes);
  return failure;
}

/// A path with a line break in it is written as a URI.
static void write_path(FILE *to, const char *path) {
  const bool as_uri = strpbrk(path, "\r\n");
  fputs(as_uri ? "file://" : "", to);
  for (; *path; path++)
    fprintf(to, as_uri && strchr("\r\n%", *path) ? "%%%02X" : "%c", *path);
  fputc('\n', to);
}

static int write_changed(const char *file, const Content *content, const char *path, bool wanted,
                         size_t most) {
  FILE *to = fopen(file, "we");
  if (!to)
    return errno;
  if (wanted)
    write_path(to, path);
  for (size_t at = 0, next = 0, count = wanted; at < content->size; at = next) {
    char other[PATH_MAX];
    next = read_line(content, at, other);
    if (!*other || (strcmp(other, path) != 0 && (!most || count++ < most)))
      fwrite(content->bytes + at, 1, next - at, to);
  }
  const int failure = fflush(to) || fsync(fileno(to)) ? errno : ferror(to) ? EIO : 0;
  return fclose(to) && !failure ? errno : failure;
}

static void make_folders_of(const char *file) {
  for (const char *slash = file; (slash = strchr(slash + 1, '/'));) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(slash - file), file);
    mkdir(folder, 0700);
  }
}

int path_file_change(const char *file, const char *path, bool wanted, size_t most) {
  char real[PATH_MAX], lock_file[PATH_MAX + 8], draft[PATH_MAX + 8];
  make_folders_of(file);
  const char *final = realpath(file, real) ? real : file; // A link to it stays a link.
  snprintf(lock_file, sizeof lock_file, "%s.lock", final);
  snprintf(draft, sizeof draft, "%s.new", final);
  const int lock = open(lock_file, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (lock < 0)
    return errno;
  Content content = {0};
  int failure = flock(lock, LOCK_EX) ? errno : read_content(final, &content);
  if (!failure) {
    failure = write_changed(draft, &content, path, wanted, most);
    if (!failure && rename(draft, final))
      failure = errno;
    if (failure)
      unlink(draft);
  }
  free(content.bytes);
  flock(lock, LOCK_UN); // A child that the host forked meanwhile shares it.
  close(lock);
  return failure;
}
