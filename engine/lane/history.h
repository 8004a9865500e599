// SPDX-License-Identifier: ISC
// The input of a stream in the time domain, by 64-bit frame count. Every executor is fed and primed
// from it. One thread writes; others read frames below `end`.
#ifndef PINFOLD_LANE_HISTORY_H
#define PINFOLD_LANE_HISTORY_H

#include <pinfold/status.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  float *samples; ///< 64-byte aligned, as is each channel.
  size_t channel_stride;
  uint32_t channels;
  /// Frames kept: the plan's whole reach and over a second more. A multiple of every partition
  /// size, so that no block wraps.
  uint32_t capacity;
  _Atomic uint64_t begin; ///< Frames before this one count as silence, whatever is kept there.
  _Atomic uint64_t end;
} History;

/// Where `frame` of channel 0 lies. [any thread]
static inline float *history_at(const History *history, uint64_t frame) {
  return history->samples + frame % history->capacity;
}

/// Makes a silent history whose pages are all touched. [not audio]
PinfoldStatus history_init(History *history, uint32_t channels, uint32_t capacity,
                           PinfoldError *why);

/// [owner]
void history_free(History *history);

/// Makes `frame` the first of a history that is still empty. [owner]
void history_begin_at(History *history, uint64_t frame);

/// Ramps up the first `frames` frames, which it has. [owner]
void history_fade_in(History *history, uint32_t frames);

/// What history_append saw.
typedef struct {
  uint32_t bad_samples;
  bool sounded;
} Appended;

/// Appends `frames` frames from `skip` frames into `in`, with NaN and vast values as silence. They
/// must lie in one block. [writer]
Appended history_append(History *history, const float *const *in, size_t skip, uint32_t frames);

/// Appends `frames` frames of another history, from its frame `first`. [writer]
void history_copy(History *history, const History *from, uint64_t first, uint64_t frames);

/// Whether history_append would see nothing but silence. [any thread]
bool input_is_silent(const float *const *in, uint32_t channels, size_t frames);

#endif
