// SPDX-License-Identifier: ISC
// Favourites, bookmarks and recent files, which all of a user's editors share. Each list has a file
// of its own, so damage to one costs the others nothing. [UI thread]
#ifndef PINFOLD_UI_USER_LISTS_H
#define PINFOLD_UI_USER_LISTS_H

#include "entries.h"

#include <pinfold/status.h>

typedef enum { LIST_FAVOURITES, LIST_RECENT, LIST_BOOKMARKS, LIST_COUNT } UserList;

enum { MOST_RECENT_FILES = 50 };

/// Starts as zeros.
typedef struct {
  Entries paths[LIST_COUNT];      ///< As last read, the newest first.
  Entries changes[LIST_COUNT][2]; ///< Still to be written: what goes, and what comes.
  struct ListsVisit *visit;       ///< Under way, or NULL.
  double read_at;
  PinfoldError trouble; ///< Why a list could not be read or changed, or "".
} UserLists;

/// Writes what is still to be written.
void user_lists_close(UserLists *lists);

bool user_lists_has(const UserLists *lists, UserList list, const char *path);
void user_lists_set(UserLists *lists, UserList list, const char *path, bool wanted);

/// Writes changes, and reads those of others every few seconds. True if it has anything new.
bool user_lists_tick(UserLists *lists, double now);

#endif
