// SPDX-License-Identifier: ISC
// Says when the filter's files have changed and are whole again. [main thread]
#ifndef PINFOLD_JACK_WATCH_H
#define PINFOLD_JACK_WATCH_H

#include <pinfold/player.h>

#include <sys/types.h>

typedef struct {
  char *path;
  dev_t device; ///< This and the next are of the file that the path last led to.
  ino_t inode;
  char *real;   ///< That file's own path, or NULL.
  int handle;   ///< Of its folder, or -1.
  bool writing; ///< Changed, and not yet closed.
} Watched;

typedef struct {
  int descriptor; ///< To poll; -1 with no watch.
  Watched *files;
  size_t count;
  size_t next; ///< Whose path is looked up next.
  bool changed, quiet;
  bool failed; ///< The last load did.
  unsigned ticks_to_retry;
} Watch;

/// False leaves the cause in errno.
bool watch_open(Watch *watch);

void watch_close(Watch *watch);

/// Watches the report's files in place of those before.
void watch_follow(Watch *watch, const PinfoldReport *report);

/// Call when the descriptor is readable.
void watch_read(Watch *watch);

/// Call on each tick. True once for a change, when no file is half written and a whole tick has
/// passed in quiet: a program may write several.
bool watch_due(Watch *watch);

/// Call on each other tick, saying whether a load is under way. True now and then after a failure:
/// the files that a failed load needed are not known, and one may be yet to come.
bool watch_retry_due(Watch *watch, bool loading);

#endif
