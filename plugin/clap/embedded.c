// SPDX-License-Identifier: ISC
#include "embedded.h"

#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static bool has_folder(Embedded *embedded) {
  if (embedded->folder)
    return true;
  const char *parent = secure_getenv("TMPDIR");
  char *folder;
  // /tmp is cleaned sooner than some projects are closed.
  if (asprintf(&folder, "%s/pinfold-XXXXXX", parent && *parent == '/' ? parent : "/var/tmp") < 0)
    return false;
  embedded->folder = mkdtemp(folder);
  if (!embedded->folder)
    free(folder);
  return embedded->folder;
}

static char *place(void *context, const char *name) {
  Embedded *embedded = context;
  char *path;
  return has_folder(embedded) && asprintf(&path, "%s/%s", embedded->folder, name) >= 0 ? path
                                                                                       : NULL;
}

static void *read_file(const char *path, size_t most, size_t *size) {
  struct stat about;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || (uint64_t)about.st_size > most)
    return NULL;
  *size = (size_t)about.st_size;
  FILE *file = fopen(path, "rbe");
  void *bytes = file ? malloc(*size + 1) : NULL;
  const bool is_whole = bytes && fread(bytes, 1, *size, file) == *size;
  if (file)
    (void)fclose(file);
  if (!is_whole)
    free(bytes);
  return is_whole ? bytes : NULL;
}

void *embedded_pack(Embedded *embedded, const char *path, size_t most, size_t *size) {
  struct stat about;
  if (stat(path, &about) == 0 && (uint64_t)about.st_size > most)
    return NULL;
  char *copy = copies_make(&(Copying){&embedded->copies, place, embedded, 0, 0}, path);
  void *bytes = read_file(copy ? copy : path, most, size);
  free(copy);
  return bytes;
}

/// Leaves no part of a file.
static bool write_file(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "wbxe");
  if (!file)
    return false;
  const bool is_written = fwrite(bytes, 1, size, file) == size;
  if (fclose(file) == 0 && is_written)
    return true;
  unlink(path);
  return false;
}

char *embedded_unpack(Embedded *embedded, const char *path, const void *bytes, size_t size) {
  // Hosts load a state for each undo, so equal bytes share a folder.
  char *copy;
  if (!has_folder(embedded) ||
      asprintf(&copy, "%s/%016llx/%s", embedded->folder,
               (unsigned long long)XXH3_64bits(bytes, size), basename(path)) < 0)
    return NULL;
  char *slash = strrchr(copy, '/');
  *slash = '\0';
  (void)mkdir(copy, S_IRWXU);
  *slash = '/';
  if (access(copy, F_OK) != 0 && !write_file(copy, bytes, size)) {
    free(copy);
    return NULL;
  }
  copies_adopt(&embedded->copies, copy);
  return copy;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
  (void)about, (void)kind, (void)walk;
  (void)remove(path);
  return 0;
}

void embedded_clear(Embedded *embedded) {
  if (embedded->folder)
    (void)nftw(embedded->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  free(embedded->folder);
  copies_clear(&embedded->copies);
}
