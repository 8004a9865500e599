// SPDX-License-Identifier: ISC
// A source's files as they were read. [not audio], but for shaping_equal.
#ifndef PINFOLD_PLAYER_READING_H
#define PINFOLD_PLAYER_READING_H

#include "player/source.h"

/// What the controls say of how to read a source.
typedef struct {
  PinfoldLayout layout;
  uint32_t channel, latency;
  PinfoldShaping shaping;   ///< What the loader applies.
  bool moves, interpolates; ///< Whatever the source's own motion says.
  bool strict;              ///< Files are not fitted to the stream.
} ReadingOptions;

typedef struct {
  Source *source;
  PinfoldIr *ir; ///< NULL where the source has no files.
  ReadingOptions options;
} Reading;

/// Reads the source. What has not changed since `earlier`, which may be NULL, is used again.
PinfoldStatus reading_make(Source *source, const ReadingOptions *options, const PinfoldIr *earlier,
                           Reading *reading, PinfoldError *why);

/// Reads the file that lies `steps` loadable files on from the source's, in its folder.
PinfoldStatus reading_step(Source *source, int64_t steps, const ReadingOptions *options,
                           Reading *reading, PinfoldError *why);

/// If `strict`, refuses files that have other channels than the stream.
PinfoldStatus reading_check(const Reading *reading, bool strict, PinfoldError *why);

void reading_clear(Reading *reading);

bool shaping_equal(const PinfoldShaping *a, const PinfoldShaping *b);

#endif
