// SPDX-License-Identifier: ISC
// Reads a folder, and then on request the folders below it, nearest first and a part at a time.
// [UI thread]
#ifndef PINFOLD_UI_WALK_H
#define PINFOLD_UI_WALK_H

#include "entries.h"
#include "task.h"

#include <limits.h>

/// Where it stops going down, as it would from the top of a whole disk.
enum { WALK_MOST_ENTRIES = 250000 };

/// Each run of the task adds to `found`, for the caller to take: first what the folder itself
/// holds, with its folders before the files that may be IRs.
typedef struct {
  Task task;
  char folder[PATH_MAX]; ///< With links followed, once it has been read.
  int failure;           ///< The errno, if it cannot be read.
  Entries found;
  size_t total;
  Entries queue; ///< Of folders, of which those before `next` have been read.
  size_t next;
  void *visited; ///< A tsearch tree of real paths, as links may form a ring.
} Walk;

/// Starts the first run. NULL where memory or threads have run out.
Walk *walk_start(const char *folder);

/// Whether another run would find more. Not while it runs.
bool walk_has_more(const Walk *walk);

#endif
