// SPDX-License-Identifier: ISC
// Says when the filter's files have changed and are whole again. [main thread]
#ifndef PINFOLD_JACK_WATCH_H
#define PINFOLD_JACK_WATCH_H

#include <pinfold/player.h>

typedef struct {
  char *folder;     ///< Owns the memory of `name` too.
  const char *name; ///< In the folder.
  int handle;       ///< Of the folder; -1 while that is missing.
  bool writing;     ///< Changed, and not yet closed.
} Watched;

typedef struct {
  int descriptor; ///< To poll; -1 with no watch.
  Watched *files;
  size_t count;
  PinfoldError error; ///< Of the last load. It may name a file that is yet to come.
  bool changed, quiet;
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

#endif
