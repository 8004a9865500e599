// SPDX-License-Identifier: ISC
// Levels and callback times: the audio thread adds to them, and one reader takes them.
#ifndef PINFOLD_PLAYER_METERS_H
#define PINFOLD_PLAYER_METERS_H

#include <pinfold/player.h>

#include <stdatomic.h>

typedef struct {
  _Atomic float input_peak, output_peak, worst_seconds, worst_share;
  _Atomic uint64_t total_ns, calls, clipped; ///< These only grow, so adding takes no bus lock.
  uint64_t taken_ns, taken_calls;            ///< Where they stood at the last reading.
} Meters;

/// The largest finite magnitude in the buffers that are not NULL. [audio thread]
float meters_peak(const float *const *buffers, uint32_t channels, size_t frames);

/// Adds a call that took `ns`, for audio that lasts `seconds`. [audio thread]
void meters_add(Meters *meters, float input_peak, float output_peak, int64_t ns, float seconds);

/// [the one reader]
PinfoldMeters meters_take(Meters *meters);

#endif
