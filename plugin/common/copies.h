// SPDX-License-Identifier: ISC
// A session's own copies of its files. Hosts save often, and some into a new folder each time, so a
// file is copied once and later saves link to that copy. [not audio, one thread at a time]
#ifndef PINFOLD_COMMON_COPIES_H
#define PINFOLD_COMMON_COPIES_H

#include <stdint.h>

/// The copies that an instance knows of. It starts as zeros.
typedef struct {
  void *tree;
} Copies;

/// One save.
typedef struct {
  Copies *copies;
  /// The path for a file of that name in the session's folder, from malloc; or NULL.
  char *(*place)(void *context, const char *name);
  void *context;
  int64_t bytes_copied;
  unsigned namesakes; ///< How many names were found taken.
} Copying;

/// The path of a copy with a plain name, from malloc; NULL if none can be made. Where `path` has
/// gone, an earlier copy of it is used.
char *copies_make(Copying *copying, const char *path);

/// Notes that `path` is itself a session's copy.
void copies_adopt(Copies *copies, const char *path);

void copies_clear(Copies *copies);

#endif
