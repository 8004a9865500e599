// SPDX-License-Identifier: ISC
#include "session_files.h"

#include <lv2/core/lv2_util.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  /// Hosts save often, so files past this total get a hard link or stay where they are.
  COPY_BYTES = 256 << 20,
  /// How many different files of one name a session can hold.
  NAMESAKES = 4096,
};

SessionFiles session_files(const LV2_Feature *const *features) {
  return (SessionFiles){.map = lv2_features_data(features, LV2_STATE__mapPath),
                        .make = lv2_features_data(features, LV2_STATE__makePath),
                        .release = lv2_features_data(features, LV2_STATE__freePath),
                        .room = COPY_BYTES};
}

/// Turns a path that the host allocated into one of our own.
static char *adopt(const SessionFiles *session, char *path) {
  if (!path || !session->release)
    return path;
  char *copy = strdup(path);
  session->release->free_path(session->release->handle, path);
  return copy;
}

static bool have_same_bytes(const char *one, const char *other) {
  FILE *a = fopen(one, "rbe");
  FILE *b = fopen(other, "rbe");
  bool same = a && b;
  while (same && !feof(a)) {
    char from_a[BUFSIZ];
    char from_b[BUFSIZ];
    const size_t count = fread(from_a, 1, sizeof from_a, a);
    same = fread(from_b, 1, sizeof from_b, b) == count && !ferror(a) &&
           memcmp(from_a, from_b, count) == 0;
  }
  if (a)
    (void)fclose(a);
  if (b)
    (void)fclose(b);
  return same;
}

static bool is_copy(const char *target, const char *path, const struct stat *original) {
  struct stat found;
  if (lstat(target, &found) != 0 || !S_ISREG(found.st_mode) || found.st_size != original->st_size)
    return false;
  return (found.st_dev == original->st_dev && found.st_ino == original->st_ino) ||
         have_same_bytes(target, path);
}

/// Never replaces a file, and leaves no part of one. Gives 0 or an errno.
static int copy_file(const char *target, const char *path, off_t size) {
  const int to = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (to < 0)
    return errno;
  const int from = open(path, O_RDONLY | O_CLOEXEC);
  off_t done = 0;
  while (from >= 0 && done < size && sendfile(to, from, &done, (size_t)(size - done)) > 0) {
  }
  if (from >= 0)
    close(from);
  if (close(to) == 0 && done == size)
    return 0;
  unlink(target);
  return EIO;
}

static int bring(SessionFiles *session, const char *target, const char *path, off_t size) {
  if (size > session->room)
    return linkat(AT_FDCWD, path, AT_FDCWD, target, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
  const int error = copy_file(target, path, size);
  session->room -= error ? 0 : size;
  return error;
}

/// NULL if no copy can be made.
static char *copy_into(SessionFiles *session, const char *path) {
  struct stat original;
  if (!session->make || stat(path, &original) != 0 || !S_ISREG(original.st_mode))
    return NULL;
  int error = EEXIST;
  for (unsigned number = 1; error == EEXIST && number <= NAMESAKES; number++) {
    char numbered[NAME_MAX + 1];
    (void)snprintf(numbered, sizeof numbered, "%u-%s", number, basename(path));
    const char *name = number == 1 ? basename(path) : numbered;
    char *target = adopt(session, session->make->path(session->make->handle, name));
    if (!target)
      return NULL;
    error = is_copy(target, path, &original) ? 0 : bring(session, target, path, original.st_size);
    if (!error)
      return target;
    free(target);
  }
  return NULL;
}

char *session_keep(SessionFiles *session, const char *path) {
  if (!session->map || !*path)
    return strdup(path);
  char *copy = copy_into(session, path);
  char *saved =
      adopt(session, session->map->abstract_path(session->map->handle, copy ? copy : path));
  free(copy);
  return saved ? saved : strdup(path);
}

char *session_find(const SessionFiles *session, const char *saved) {
  char *path = session->map
                   ? adopt(session, session->map->absolute_path(session->map->handle, saved))
                   : NULL;
  return path ? path : strdup(saved);
}
