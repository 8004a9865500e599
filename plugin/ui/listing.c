// SPDX-License-Identifier: ISC
#include "listing.h"

#include "text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int may_be_folder(const struct dirent *entry) {
  return entry->d_name[0] != '.' && entry->d_type != DT_REG;
}

/// Natural order, in either case.
static int by_name(const struct dirent **a, const struct dirent **b) {
  char names[2][NAME_MAX + 1] = {{0}};
  for (int which = 0; which < 2; which++) {
    const char *name = (*(which ? b : a))->d_name;
    for (size_t i = 0; name[i]; i++)
      names[which][i] = ascii_lower(name[i]);
  }
  return strverscmp(names[0], names[1]);
}

static void keep_folders(Listing *listing) {
  int kept = 0;
  for (int i = 0; i < listing->folder_count; i++) {
    struct dirent *entry = listing->folders[i];
    char path[PATH_MAX];
    struct stat target;
    if (entry->d_type == DT_DIR || (listing_path(listing, entry->d_name, path) &&
                                    !stat(path, &target) && S_ISDIR(target.st_mode)))
      listing->folders[kept++] = entry;
    else
      free(entry);
  }
  listing->folder_count = kept;
}

int listing_read(Listing *listing, const char *folder) {
  Listing made = {0};
  if (!realpath(folder, made.folder))
    return errno;
  made.folder_count = scandir(made.folder, &made.folders, may_be_folder, by_name);
  if (made.folder_count < 0)
    return errno;
  keep_folders(&made);
  if (pinfold_ir_neighbours(made.folder, &made.files, NULL))
    made.files = NULL;
  listing_clear(listing);
  *listing = made;
  return 0;
}

void listing_clear(Listing *listing) {
  for (int i = 0; i < listing->folder_count; i++)
    free(listing->folders[i]);
  free(listing->folders);
  pinfold_file_list_free(listing->files);
  listing->folders = NULL;
  listing->folder_count = 0;
  listing->files = NULL;
}

int listing_count(const Listing *listing) {
  return listing->folder_count + (listing->files ? (int)listing->files->count : 0);
}

const char *listing_name(const Listing *listing, int entry) {
  return entry < listing->folder_count
             ? listing->folders[entry]->d_name
             : text_file_name(listing->files->paths[entry - listing->folder_count]);
}

bool listing_path(const Listing *listing, const char *name, char path[PATH_MAX]) {
  const char *folder = strcmp(listing->folder, "/") ? listing->folder : "";
  return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}
