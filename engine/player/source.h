// SPDX-License-Identifier: ISC
// Named files and how to read them. A source never changes, and is shared by reference.
// [not audio]
#ifndef PINFOLD_PLAYER_SOURCE_H
#define PINFOLD_PLAYER_SOURCE_H

#include "player/stash.h"

#include <stdatomic.h>

typedef struct {
  PinfoldIrOptions options; ///< Its layout and shaping are not used: controls change those.
  const char *origin;       ///< "" where the first file is the original.
  bool keep_name;
  atomic_uint references;
  Stash stash;
} Source;

/// Copies `options` and `origin`, which may be NULL. NULL for want of memory.
Source *source_new(const PinfoldIrOptions *options, const char *origin, bool keep_name);

/// A source that reads other files in the same way.
Source *source_with_files(const Source *like, const char *const *files, size_t count,
                          bool keep_name);

Source *source_ref(Source *source);
void source_unref(Source *source);

#endif
