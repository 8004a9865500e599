// SPDX-License-Identifier: ISC
#include "sound/speakers.h"

#include <sndfile.h>
#include <string.h>

static Speakers speakers_of(const uint32_t *each, uint32_t channels) {
  Speakers speakers = {0};
  for (uint32_t c = 0; c < channels; c++) {
    if (!each[c] || speakers.mask & each[c])
      return (Speakers){0};
    speakers.mask |= each[c];
  }
  for (uint32_t c = 0; c < channels; c++) {
    speakers.places[c] = (uint8_t)speaker_place(speakers.mask, each[c]);
    speakers.reorders |= speakers.places[c] != c;
  }
  return speakers;
}

Speakers speakers_of_vorbis(uint32_t channels) {
  static const uint32_t orders[MAX_ORDERED_CHANNELS + 1][MAX_ORDERED_CHANNELS] = {
      [3] = {SPEAKER_FL, SPEAKER_FC, SPEAKER_FR},
      [4] = {SPEAKER_FL, SPEAKER_FR, SPEAKER_BL, SPEAKER_BR},
      [5] = {SPEAKER_FL, SPEAKER_FC, SPEAKER_FR, SPEAKER_BL, SPEAKER_BR},
      [6] = {SPEAKER_FL, SPEAKER_FC, SPEAKER_FR, SPEAKER_BL, SPEAKER_BR, SPEAKER_LFE},
      [7] = {SPEAKER_FL, SPEAKER_FC, SPEAKER_FR, SPEAKER_SL, SPEAKER_SR, SPEAKER_BC, SPEAKER_LFE},
      [8] = {SPEAKER_FL, SPEAKER_FC, SPEAKER_FR, SPEAKER_SL, SPEAKER_SR, SPEAKER_BL, SPEAKER_BR,
             SPEAKER_LFE},
  };
  return channels <= MAX_ORDERED_CHANNELS ? speakers_of(orders[channels], channels) : (Speakers){0};
}

Speakers speakers_of_map(const int *map, uint32_t channels) {
  static const uint32_t named[SF_CHANNEL_MAP_MAX] = {
      [SF_CHANNEL_MAP_LEFT] = SPEAKER_FL,        [SF_CHANNEL_MAP_RIGHT] = SPEAKER_FR,
      [SF_CHANNEL_MAP_CENTER] = SPEAKER_FC,      [SF_CHANNEL_MAP_LFE] = SPEAKER_LFE,
      [SF_CHANNEL_MAP_REAR_LEFT] = SPEAKER_BL,   [SF_CHANNEL_MAP_REAR_RIGHT] = SPEAKER_BR,
      [SF_CHANNEL_MAP_REAR_CENTER] = SPEAKER_BC, [SF_CHANNEL_MAP_SIDE_LEFT] = SPEAKER_SL,
      [SF_CHANNEL_MAP_SIDE_RIGHT] = SPEAKER_SR,
  };
  if (channels > MAX_ORDERED_CHANNELS)
    return (Speakers){0};
  uint32_t each[MAX_ORDERED_CHANNELS];
  for (uint32_t c = 0; c < channels; c++)
    each[c] = (unsigned)map[c] < SF_CHANNEL_MAP_MAX ? named[map[c]] : 0;
  return speakers_of(each, channels);
}

void speakers_reorder(const Speakers *speakers, uint32_t channels, float *samples, size_t frames) {
  for (size_t i = 0; speakers->reorders && i < frames; i++, samples += channels) {
    float frame[MAX_ORDERED_CHANNELS];
    memcpy(frame, samples, channels * sizeof *frame);
    for (uint32_t c = 0; c < channels; c++)
      samples[speakers->places[c]] = frame[c];
  }
}
