// SPDX-License-Identifier: ISC
// Dry and wet gains that glide. For the audio thread, but for mix_init.
#ifndef PINFOLD_STREAM_MIX_H
#define PINFOLD_STREAM_MIX_H

#include "lane/history.h"

#include <pinfold/filter.h>

typedef struct {
  float value, target;
} Gain;

typedef struct {
  uint16_t input, output;
  float gain;
} DryRoute;

typedef struct {
  Gain dry, wet;
  uint32_t frames_left; ///< Until both have their targets.
  uint32_t glide_frames;
  uint32_t outputs;
  uint32_t route_count;
  DryRoute routes[PINFOLD_MAX_CHANNELS];
} Mix;

void mix_init(Mix *mix, uint32_t inputs, uint32_t outputs, uint32_t rate);

/// A gain that is not finite is ignored.
void mix_set(Mix *mix, float dry, float wet);

/// Moves the glide on.
void mix_advance(Mix *mix, size_t frames);

static inline bool mix_is_wet_only(const Mix *mix) {
  return mix->frames_left == 0 && mix->dry.value == 0.0F && mix->wet.value == 1.0F;
}

/// Scales the wet signal in `out` and adds the history from `frame`. The glide stands `skip`
/// frames further on than it was advanced.
void mix_apply(const Mix *mix, uint32_t skip, const History *history, uint64_t frame,
               uint32_t frames, float *const *out);

#endif
