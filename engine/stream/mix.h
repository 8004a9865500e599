// SPDX-License-Identifier: ISC
// Dry and wet gains that glide, and the dry signal's way. For the audio thread, but where it says.
#ifndef PINFOLD_STREAM_MIX_H
#define PINFOLD_STREAM_MIX_H

#include "lane/filter.h"
#include "lane/history.h"

typedef struct {
  float value, target;
} Gain;

typedef struct {
  uint16_t input, output;
  float gain;
  AllpassState state;
} DryRoute;

/// From the history to the outputs, to match one filter.
typedef struct {
  DryMatch match;
  uint64_t next_frame; ///< The routes' states stand before this frame
  uint64_t begin;      ///< of a history that began at this one.
  uint32_t route_count;
  DryRoute routes[];
} DryPath;

/// NULL if there is no memory. Release it with free. [not audio]
DryPath *dry_path_new(uint32_t inputs, uint32_t outputs, const DryMatch *match);

typedef struct {
  Gain dry, wet;
  Gain lagged; ///< The share of the dry signal that has the filter's lag: none while wet is off.
  uint32_t frames_left; ///< Until all have their targets.
  uint32_t glide_frames;
  uint32_t outputs;
} Mix;

/// [not audio]
void mix_init(Mix *mix, uint32_t outputs, uint32_t rate);

/// A gain that is not finite is ignored.
void mix_set(Mix *mix, float dry, float wet);

/// Moves the glide on.
void mix_advance(Mix *mix, size_t frames);

static inline bool mix_is_wet_only(const Mix *mix) {
  return mix->frames_left == 0 && mix->dry.value == 0.0F && mix->wet.value == 1.0F;
}

/// Scales the wet signal in `out` and adds the history from `frame`. The glide stands `skip`
/// frames further on than it was advanced.
void mix_apply(const Mix *mix, uint32_t skip, DryPath *path, const History *history, uint64_t frame,
               uint32_t frames, float *const *out);

#endif
