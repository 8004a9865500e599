// SPDX-License-Identifier: ISC
#ifndef PINFOLD_LANE_RING_H
#define PINFOLD_LANE_RING_H

#include <stddef.h>
#include <stdint.h>

/// A ring buffer of audio, in segments. Frame f of channel c lies at
/// samples[f / segment_frames % segments * segment_stride + c * channel_stride + f %
/// segment_frames].
typedef struct {
  float *samples;
  uint32_t segment_frames; ///< A power of two.
  uint32_t segments;       ///< A power of two.
  uint32_t segment_stride;
  uint32_t channel_stride;
} Ring;

/// Where `frame` of channel 0 lies. [any thread]
static inline float *ring_at(const Ring *ring, uint64_t frame) {
  const uint64_t segment = (frame >> __builtin_ctz(ring->segment_frames)) & (ring->segments - 1);
  return ring->samples + segment * ring->segment_stride + (frame & (ring->segment_frames - 1));
}

/// [any thread]
static inline uint64_t ring_frames(const Ring *ring) {
  return (uint64_t)ring->segments * ring->segment_frames;
}

#endif
