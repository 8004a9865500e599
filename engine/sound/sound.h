// SPDX-License-Identifier: ISC
// Reads audio from a file or a pipe through libsndfile, and goes round what that would misread
// or pass over. The loader and `pinfold render` share it. [not audio; one thread at a time]
#ifndef PINFOLD_SOUND_SOUND_H
#define PINFOLD_SOUND_SOUND_H

#include "sound/container.h"
#include "sound/ogg.h"
#include "sound/speakers.h"

#include <pinfold/ir.h>

#include <sndfile.h>

#define UNKNOWN_FRAMES UINT64_MAX

/// Describes samples that have no header.
typedef struct {
  PinfoldRawFormat format; ///< None: there is a header.
  uint32_t channels, rate;
  const char *flag; ///< The one that gives the format, for messages.
} RawSamples;

typedef struct {
  const char *name; ///< For messages.
  uint32_t channels, rate;
  uint64_t frames; ///< UNKNOWN_FRAMES where only decoding tells, as from a pipe.
  uint64_t frames_read;
  int format; ///< libsndfile's.
  Speakers speakers;
  Bytes bytes;
  Container container;
  SNDFILE *header; ///< For the tags.

  SNDFILE *decoder; ///< `header`, or plain samples that are read without it.
  RawSamples raw;
  OggPages pages;
  uint64_t stated_frames;        ///< At least so many must come.
  uint64_t first, end, position; ///< The bytes that libsndfile sees, and where it is.
} Sound;

/// The descriptor stays the caller's. The Sound must not move afterwards; close it also on failure.
PinfoldStatus sound_open(Sound *sound, int descriptor, const char *name, const RawSamples *raw,
                         PinfoldError *why);

/// Reads interleaved frames, with loudspeakers in WAV's order; fewer than `frames` only at the end.
PinfoldStatus sound_read(Sound *sound, float *samples, size_t frames, size_t *got,
                         PinfoldError *why);

/// Not for a pipe.
PinfoldStatus sound_seek(Sound *sound, uint64_t frame, PinfoldError *why);

void sound_close(Sound *sound);

#endif
