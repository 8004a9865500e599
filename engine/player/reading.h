// SPDX-License-Identifier: ISC
// A source's files as they were read. [not audio], but for shaping_equal.
#ifndef PINFOLD_PLAYER_READING_H
#define PINFOLD_PLAYER_READING_H

#include "player/source.h"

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
