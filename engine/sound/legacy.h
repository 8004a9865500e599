// SPDX-License-Identifier: ISC
// The old formats whose stated length libsndfile ignores. [one thread at a time]
#ifndef PINFOLD_SOUND_LEGACY_H
#define PINFOLD_SOUND_LEGACY_H

#include "sound/bytes.h"

#include <sndfile.h>

/// The frames that the header states; else 0.
uint64_t legacy_stated_frames(Bytes *bytes, const SF_INFO *info);

/// Whether a MIDI sample dump has all its packets. libsndfile would play a bad one, and print to
/// standard output.
bool legacy_dump_is_whole(Bytes *bytes, const SF_INFO *info);

/// The offset at which the first block of a VOC file's samples ends.
uint64_t legacy_voc_block_end(Bytes *bytes);

#endif
