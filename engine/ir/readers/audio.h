// SPDX-License-Identifier: ISC
// Audio files and raw samples, through libsndfile.
#ifndef PINFOLD_IR_READERS_AUDIO_H
#define PINFOLD_IR_READERS_AUDIO_H

#include "ir/readers/clip.h"

/// A part of a clip.
typedef struct {
  uint64_t first, frames;
  uint32_t channel, channels;
} Region;

/// Reads the header.
PinfoldStatus audio_open(Clip *clip, PinfoldError *why);

/// Decodes a region into `samples`, one channel after another.
PinfoldStatus audio_read(const Clip *clip, const Region *region, float *samples, PinfoldError *why);

#endif
