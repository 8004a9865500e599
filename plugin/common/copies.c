// SPDX-License-Identifier: ISC
#include "common/copies.h"

#include "base/ascii.h"
#include "common/saved.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  /// In one save, files past this total get a hard link or stay where they are.
  COPY_BYTES = 256 << 20,
  MOST_NAMESAKES = 1 << 20,
};

typedef struct {
  char *path, *copy;
  struct stat original, copied; ///< As they were when the copy was made.
} Copy;

static int by_path(const void *a, const void *b) {
  return strcmp(((const Copy *)a)->path, ((const Copy *)b)->path);
}

static void free_copy(void *entry) {
  Copy *copy = entry;
  free(copy->path);
  free(copy->copy);
  free(copy);
}

void copies_clear(Copies *copies) {
  tdestroy(copies->tree, free_copy);
  copies->tree = NULL;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_unchanged(const struct stat *now, const struct stat *then) {
  return is_same_file(now, then) && now->st_size == then->st_size &&
         now->st_mtim.tv_sec == then->st_mtim.tv_sec &&
         now->st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

/// Without memory for this, the next save only copies again.
static void remember(Copies *copies, const char *path, const char *copy) {
  Copy *made = malloc(sizeof *made);
  if (!made)
    return;
  *made = (Copy){.path = strdup(path), .copy = strdup(copy)};
  Copy **found =
      made->path && made->copy && stat(path, &made->original) == 0 && stat(copy, &made->copied) == 0
          ? tsearch(made, &copies->tree, by_path)
          : NULL;
  if (!found) {
    free_copy(made);
  } else if (*found != made) {
    free_copy(*found);
    *found = made;
  }
}

void copies_adopt(Copies *copies, const char *path) {
  remember(copies, path, path);
}

/// NULL unless it is still there, and the original has not changed since.
static const char *earlier_copy(const Copies *copies, const char *path) {
  Copy *const *found = tfind(&(Copy){.path = (char *)path}, &copies->tree, by_path);
  struct stat now;
  if (!found || (stat(path, &now) == 0 && !is_unchanged(&now, &(*found)->original)))
    return NULL;
  return stat((*found)->copy, &now) == 0 && is_unchanged(&now, &(*found)->copied) ? (*found)->copy
                                                                                  : NULL;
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
  return is_same_file(&found, original) || have_same_bytes(target, path);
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

static int link_file(const char *target, const char *path) {
  return linkat(AT_FDCWD, path, AT_FDCWD, target, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

/// An original is copied if it can be, as a link would follow later edits to it.
static int bring(Copying *copying, const char *target, const char *path, bool is_own, off_t size) {
  const bool fits = size <= COPY_BYTES - copying->bytes_copied;
  if (is_own || !fits) {
    const int error = link_file(target, path);
    if (!error || error == EEXIST || !fits)
      return error;
  }
  const int error = copy_file(target, path, size);
  copying->bytes_copied += error ? 0 : size;
  return error;
}

/// A long name loses its start, as the extension tells the format. Hosts keep files of their own in
/// the folder, which end in .ttl.
static void name_copy(char name[NAME_MAX + 1], const char *path, unsigned number) {
  enum { LONGEST = NAME_MAX - 16 };
  const char *base = basename(path), *extension = strrchr(base, '.');
  base += strlen(base) > LONGEST ? strlen(base) - LONGEST : 0;
  const int prefix = number ? snprintf(name, NAME_MAX, "%u-", number) : 0;
  (void)snprintf(name + prefix, (size_t)(NAME_MAX + 1 - prefix), "%s%s", base,
                 extension && ascii_equal(extension, ".ttl") ? "_" : "");
  saved_name_make_plain(name);
}

char *copies_make(Copying *copying, const char *path) {
  const char *earlier = earlier_copy(copying->copies, path), *source = earlier ? earlier : path;
  struct stat original;
  if (stat(source, &original) != 0 || !S_ISREG(original.st_mode))
    return NULL;
  // Numbers go on from the last file's, or a thousand namesakes would each try all before them.
  for (unsigned number = 0; number < MOST_NAMESAKES; number = ++copying->namesakes + 1) {
    char name[NAME_MAX + 1];
    name_copy(name, path, number);
    char *target = copying->place(copying->context, name);
    if (!target)
      return NULL;
    const int error = is_copy(target, source, &original)
                          ? 0
                          : bring(copying, target, source, earlier, original.st_size);
    // The earlier copy stays the one to link to: a host may drop a save that changes nothing.
    if (!error && !earlier)
      remember(copying->copies, path, target);
    if (!error)
      return target;
    free(target);
    if (error != EEXIST)
      break;
  }
  return NULL;
}
