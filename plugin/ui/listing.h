// SPDX-License-Identifier: ISC
// What a folder holds: its folders, and then the files that may be IRs. [any one thread]
#ifndef PINFOLD_UI_LISTING_H
#define PINFOLD_UI_LISTING_H

#include <pinfold/ir.h>

#include <dirent.h>
#include <limits.h>

typedef struct {
  char folder[PATH_MAX];
  struct dirent **folders;
  int folder_count;
  PinfoldFileList *files;
} Listing;

/// Replaces `listing`, which starts as zeros. Returns 0, or an errno with the listing unchanged.
int listing_read(Listing *listing, const char *folder);

/// Frees the entries, and keeps the folder's name.
void listing_clear(Listing *listing);

int listing_count(const Listing *listing);
const char *listing_name(const Listing *listing, int entry);

/// False where it does not fit.
bool listing_path(const Listing *listing, const char *name, char path[PATH_MAX]);

#endif
