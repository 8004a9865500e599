// SPDX-License-Identifier: ISC
#include "sound/speakers.h"

#include "base/numbers.h"

#include <string.h>

Speakers speakers_of(const uint32_t *each, uint32_t channels) {
  Speakers speakers = {0};
  channels = MIN(channels, MAX_ORDERED_CHANNELS);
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

Speakers speakers_of_core_audio(uint32_t tag) {
  enum {
    L = SPEAKER_FL,
    R = SPEAKER_FR,
    C = SPEAKER_FC,
    LFE = SPEAKER_LFE,
    LS = SPEAKER_BL,
    RS = SPEAKER_BR,
    CS = SPEAKER_BC,
    LC = SPEAKER_FLC,
    RC = SPEAKER_FRC
  };
  // Not 128, for 7.1, which Apple and ffmpeg order differently.
  static const struct {
    uint32_t layout, each[MAX_ORDERED_CHANNELS];
  } known[] = {
      {108, {L, R, LS, RS}},
      {113, {L, R, C}},
      {114, {C, L, R}},
      {115, {L, R, C, CS}},
      {116, {C, L, R, CS}},
      {117, {L, R, C, LS, RS}},
      {118, {L, R, LS, RS, C}},
      {119, {L, C, R, LS, RS}},
      {120, {C, L, R, LS, RS}},
      {121, {L, R, C, LFE, LS, RS}},
      {122, {L, R, LS, RS, C, LFE}},
      {123, {L, C, R, LS, RS, LFE}},
      {124, {C, L, R, LS, RS, LFE}},
      {125, {L, R, C, LFE, LS, RS, CS}},
      {126, {L, R, C, LFE, LS, RS, LC, RC}},
      {127, {C, LC, RC, L, R, LS, RS, LFE}},
      {129, {L, R, LS, RS, C, LFE, LC, RC}},
      {131, {L, R, CS}},
      {132, {L, R, LS, RS}},
      {133, {L, R, LFE}},
      {134, {L, R, LFE, CS}},
      {135, {L, R, LFE, LS, RS}},
      {136, {L, R, C, LFE}},
      {137, {L, R, C, LFE, CS}},
      {138, {L, R, LS, RS, LFE}},
      {139, {L, R, LS, RS, C, CS}},
      {141, {C, L, R, LS, RS, CS}},
      {142, {C, L, R, LS, RS, CS, LFE}},
  };
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (known[i].layout == tag >> 16)
      return speakers_of(known[i].each, tag & 0xffff);
  return (Speakers){0};
}

void speakers_reorder(const Speakers *speakers, uint32_t channels, float *samples, size_t frames) {
  for (size_t i = 0; speakers->reorders && i < frames; i++, samples += channels) {
    float frame[MAX_ORDERED_CHANNELS];
    memcpy(frame, samples, channels * sizeof *frame);
    for (uint32_t c = 0; c < channels; c++)
      samples[speakers->places[c]] = frame[c];
  }
}
