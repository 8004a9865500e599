// SPDX-License-Identifier: ISC
// Named files and how to read them. A source never changes, and is shared by reference.
#ifndef PINFOLD_PLAYER_SOURCE_H
#define PINFOLD_PLAYER_SOURCE_H

#include "player/arena.h"

#include <stdatomic.h>

typedef struct {
  PinfoldIrOptions options; ///< Its layout and shaping are not used: controls change those.
  const char *origin;       ///< "" where the first file is the original.
  bool keep_name;
  atomic_uint references;
  Arena arena;
} Source;

/// Copies `options` and `origin`, which may be NULL. NULL for want of memory.
Source *source_new(const PinfoldIrOptions *options, const char *origin, bool keep_name);

/// A source that reads other files in the same way.
Source *source_with_files(const Source *like, const char *const *files, size_t count,
                          bool keep_name);

Source *source_ref(Source *source);
void source_unref(Source *source);

/// Files as they were read.
typedef struct {
  Source *source;
  PinfoldIr *ir; ///< NULL where the source has no files.
  PinfoldLayout layout;
  PinfoldShaping shaping; ///< What the loader has applied already.
} Reading;

/// Reads the source. Shaping is left for later where that gives the same result.
PinfoldStatus reading_make(Source *source, PinfoldLayout layout, const PinfoldShaping *shaping,
                           Reading *reading, PinfoldError *why);

/// Reads the file that lies `steps` loadable files on from the source's, in its folder.
PinfoldStatus reading_step(Source *source, int64_t steps, PinfoldLayout layout,
                           const PinfoldShaping *shaping, Reading *reading, PinfoldError *why);

/// Whether reading_filter can give that shaping.
bool reading_can_shape(const Reading *reading, const PinfoldShaping *shaping);

/// A reference to the shaped filter, or NULL where there are no files.
PinfoldStatus reading_filter(const Reading *reading, const PinfoldShaping *shaping,
                             PinfoldFilter **filter, PinfoldError *why);

void reading_clear(Reading *reading);

bool shaping_equal(const PinfoldShaping *a, const PinfoldShaping *b);

#endif
