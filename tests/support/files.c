// SPDX-License-Identifier: ISC
#include "support/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Path {
  struct Path *next;
  char *text;
} Path;

static Path *paths; // Keeps them reachable, so that none counts as a leak.
static char *folder;
static pid_t folder_owner;

static char *join(const char *parent, const char *name) {
  Path *path = test_zeros(1, sizeof *path);
  *path = (Path){paths, test_format("%s/%s", parent, name)};
  paths = path;
  return path->text;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static void remove_folder(void) {
  if (getpid() == folder_owner) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  }
}

const char *test_scratch(const char *name) {
  if (!folder) {
    const char *parent = getenv("TMPDIR");
    folder = join(parent && *parent ? parent : "/tmp", "pinfold-test-XXXXXX");
    if (!mkdtemp(folder)) {
      test_die("%s: %s", folder, strerror(errno));
    }
    folder_owner = getpid();
    atexit(remove_folder);
  }
  return join(folder, name);
}

const char *test_scratch_bytes(const char *name, const void *bytes, size_t size) {
  const char *path = test_scratch(name);
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
    test_die("%s: %s", path, strerror(errno));
  }
  return path;
}

const char *test_scratch_text(const char *name, const char *text) {
  return test_scratch_bytes(name, text, strlen(text));
}

char *test_file_bytes(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  struct stat status;
  if (!file || fstat(fileno(file), &status) != 0) {
    test_die("%s: %s", path, strerror(errno));
  }
  char *bytes = test_zeros((size_t)status.st_size + 1, 1);
  *size = fread(bytes, 1, (size_t)status.st_size, file);
  fclose(file);
  return bytes;
}

const char *test_corpus(const char *name) {
  const char *corpus = getenv("PINFOLD_CORPUS");
  const char *path = corpus ? join(corpus, name) : NULL;
  return path && access(path, R_OK) == 0 ? path : NULL;
}
