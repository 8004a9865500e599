// SPDX-License-Identifier: ISC
// What render carries over from its input besides the samples. [main thread]
#ifndef PINFOLD_CLI_TAGS_H
#define PINFOLD_CLI_TAGS_H

#include "sound/sound.h"

typedef struct {
  char *bytes; ///< Whole chunks of WAV or AIFF, or FLAC's blocks up to the last.
  size_t size;
  char lost[256]; ///< The names of what the new file has no place for, each after a space.
} Tags;

/// Makes them for a file of the kind `to`, whose channel mask is `speakers`. Call it before the
/// first samples are read. Free `bytes`, also on failure.
bool tags_collect(Tags *tags, Sound *from, ContainerKind to, uint32_t speakers);

#endif
