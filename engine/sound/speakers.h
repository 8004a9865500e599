// SPDX-License-Identifier: ISC
// Which loudspeaker each channel is for. Pinfold's order is that of a WAV file's channel mask.
// [any thread]
#ifndef PINFOLD_SOUND_SPEAKERS_H
#define PINFOLD_SOUND_SPEAKERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  SPEAKER_FL = 0x1,
  SPEAKER_FR = 0x2,
  SPEAKER_FC = 0x4,
  SPEAKER_LFE = 0x8,
  SPEAKER_BL = 0x10,
  SPEAKER_BR = 0x20,
  SPEAKER_FLC = 0x40,
  SPEAKER_FRC = 0x80,
  SPEAKER_BC = 0x100,
  SPEAKER_SL = 0x200,
  SPEAKER_SR = 0x400,
  SPEAKERS_5_1 = 0x3f,
  SPEAKERS_5_1_SIDE = 0x60f,
  SPEAKERS_7_1 = 0x63f,
  SPEAKERS_7_1_4 = 0x2d63f,
};

/// No format that has an order of its own names more.
#define MAX_ORDERED_CHANNELS 8u

typedef struct {
  uint32_t mask; ///< 0: the file does not say.
  bool reorders;
  uint8_t places[MAX_ORDERED_CHANNELS]; ///< Where each channel of the file goes.
} Speakers;

/// From the speaker of each of at most MAX_ORDERED_CHANNELS channels.
Speakers speakers_of(const uint32_t *each, uint32_t channels);

/// For Vorbis, and for Opus's surround family.
Speakers speakers_of_vorbis(uint32_t channels);

/// For a layout tag of CAF or AIFF, which holds the number of channels.
Speakers speakers_of_core_audio(uint32_t tag);

/// Puts interleaved frames into the order of the mask.
void speakers_reorder(const Speakers *speakers, uint32_t channels, float *samples, size_t frames);

/// The channel that `speaker` has in `mask`, from 0.
static inline uint32_t speaker_place(uint32_t mask, uint32_t speaker) {
  return (uint32_t)__builtin_popcount(mask & (speaker - 1));
}

/// The speaker of a channel; 0 if the mask has too few.
static inline uint32_t speaker_at(uint32_t mask, uint32_t channel) {
  for (; channel && mask; channel--)
    mask &= mask - 1;
  return mask & -mask;
}

#endif
