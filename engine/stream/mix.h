// SPDX-License-Identifier: ISC
// Dry and wet gains that glide, and the dry signal's way. For the audio thread, but where it says.
#ifndef PINFOLD_STREAM_MIX_H
#define PINFOLD_STREAM_MIX_H

#include "lane/filter.h"
#include "lane/history.h"
#include "stream/glide.h"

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
  Glide dry, wet;
  Glide lagged; ///< The share of the dry signal that has the filter's lag: none while wet is off.
  uint32_t glide_frames;
  uint32_t outputs;
} Mix;

/// [not audio]
void mix_init(Mix *mix, uint32_t outputs, uint32_t rate);

/// A gain that is not finite is ignored.
void mix_set(Mix *mix, float dry, float wet);

/// Moves the glide on.
void mix_advance(Mix *mix, size_t frames);

static inline bool mix_has_dry(const Mix *mix) {
  return !glide_is_at(&mix->dry, 0);
}

static inline bool mix_is_wet_only(const Mix *mix) {
  return !mix_has_dry(mix) && glide_is_at(&mix->wet, 1);
}

// For these two, the glide stands `skip` frames further on than it was advanced.

void mix_scale_wet(const Mix *mix, uint32_t skip, uint32_t frames, float *const *out);

/// Adds the history from `frame`.
void mix_add_dry(const Mix *mix, uint32_t skip, DryPath *path, const History *history,
                 uint64_t frame, uint32_t frames, float *const *out);

#endif
